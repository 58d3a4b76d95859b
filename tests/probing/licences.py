"""A register of licences, in which each test gives the form's controls and what they match."""

import random
from datetime import date, datetime, timedelta
from html import escape
from urllib.parse import parse_qsl, urlencode

TODAY = date.today()


class Refused(Exception):
    """The site shows this as an error, above its form."""


def _licences():
    dice = random.Random(3)
    return [
        {
            "Number": f"L-{number}",
            "Surname": "".join(dice.choice("bmst") + dice.choice("aeo") for _ in "123").title(),
            "Issued": TODAY - timedelta(days=1 + 15 * place),
        }
        for place, number in enumerate(dice.sample(range(1000, 9999), 45))
    ]


LICENCES = sorted(_licences(), key=lambda licence: licence["Surname"])
NUMBERS = sorted(licence["Number"] for licence in LICENCES)


def box(label, name, markup=""):
    return f'<p><label>{label} <input name="{name}" {markup}></label></p>'


def select(label, name, options):
    listed = "".join(f'<option value="{value}">{text}' for value, text in options.items())
    return f'<p><label>{label} <select name="{name}">{listed}</select></label></p>'


def needed(asked, name):
    if not asked.get(name, "").strip():
        raise Refused("Please fill in the form.")
    return asked[name]


def day(text, spelling="%d/%m/%Y"):
    try:
        return datetime.strptime(text, spelling).date()
    except ValueError:
        raise Refused("Invalid date.") from None


def register(controls, keeps, cap=20):
    def results(asked):
        found = [licence for licence in LICENCES if keeps(licence, asked)]
        if not found:
            return "<p>No results found.</p>"
        page = int(asked.get("page", 1))
        rows = "".join(
            f"<tr><td>{row['Number']}<td>{row['Surname']}<td>{row['Issued']}"
            for row in found[:cap][(page - 1) * 10 :][:10]
        )
        onward = escape(urlencode(asked | {"page": page + 1}))
        return (
            f"<p>{len(found)} results</p>"
            f"<table><tr><th>Number<th>Surname<th>Issued{rows}</table>"
            + f'<p><a href="/list?{onward}">Next</a></p>'
            * (page * 10 < len(found[:cap]))
        )

    def app(environ, start_response):
        app.asked.append(asked := dict(parse_qsl(environ["QUERY_STRING"])))
        try:
            main = results(asked) if environ["PATH_INFO"] == "/list" else ""
        except Refused as refusal:
            main = f'<p class="error">{refusal}</p>'
        form = f'<form action="/list">{controls}<button>Search</button></form>'
        start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
        return [f"<html><body><main>{main}{form}</main></body></html>".encode()]

    app.asked = []
    return app
