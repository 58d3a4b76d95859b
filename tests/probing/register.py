"""A register of vessels, in which each test sets what stands above the list and what it hides."""

import random
from html import escape
from urllib.parse import parse_qsl, urlencode

PORTS = ["Bergen", "Kiel", "Nantes", "Turku"]
PORT_LIST = (
    '<label>Port <select name="port"><option value="">All</option>'
    + "".join(f"<option>{port}" for port in PORTS)
    + "</select></label>"
)


def _vessels():
    dice = random.Random(7)
    syllables = ["al", "bri", "cor", "del", "fal", "gan", "mer", "tor"]
    return [
        {
            "Mark": f"V-{number}",
            "Name": "".join(dice.choices(syllables, k=3)).title(),
            "Port": dice.choice(PORTS),
            "Year": 2024 - place // 4,
            "laid_up": place >= 64,
        }
        for place, number in enumerate(dice.sample(range(1000, 9999), 73))
    ]


VESSELS = _vessels()
"""Newest first. The last nine are laid up, which no column shows."""
INITIALS = sorted({vessel["Name"][0] for vessel in VESSELS})


def marks(keep=lambda vessel: True):
    return sorted(vessel["Mark"] for vessel in VESSELS if keep(vessel))


def register(keeps, *, controls="", above="", counted=True, method="get", has_form=True, cap=None):
    """`keeps(vessel, asked)` filters; `asked` has the path too. `above` may be a function."""

    def results(asked, path):
        found = [
            vessel
            for vessel in VESSELS
            if asked.get("port", vessel["Port"]) == vessel["Port"]
            and keeps(vessel, asked | {"path": path})
        ]
        top = above(asked | {"path": path}) if callable(above) else above
        if not found:
            return f"{top}<p>No results found.</p>"
        found.sort(key=lambda vessel: vessel.get(asked.get("order"), 0))
        page, listed = int(asked.get("page", 1)), found[:cap]
        columns = "Mark", "Name", "Port", "Year"
        rows = "".join(
            "<tr>" + "".join(f"<td>{vessel[column]}" for column in columns)
            for vessel in listed[(page - 1) * 10 :][:10]
        )
        heads = "".join(f'<th><a href="{path}?order={column}">{column}</a>' for column in columns)
        onward = escape(f"{path}?{urlencode(asked | {'page': page + 1})}")
        return (
            top
            + f"<p>{len(listed)} results</p>" * counted
            + f"<table><tr>{heads}{rows}</table>"
            + f'<p><a href="{onward}">Next</a></p>' * (page * 10 < len(listed))
        )

    def app(environ, start_response):
        path, body = environ["PATH_INFO"], environ["wsgi.input"].read().decode()
        asked = dict(parse_qsl(body if body and method == "post" else environ["QUERY_STRING"]))
        app.asked.append(asked | {"path": path})
        form = f'<form action="/list" method="{method}">{PORT_LIST}<button>Search</button>'
        form += f"{controls}</form>"
        main = "" if path == "/search" and has_form else results(asked, path)
        start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
        return [f"<html><body><main>{form * has_form}{main}</main></body></html>".encode()]

    app.asked = []
    return app


def bar(parameter, values, current, template='<a href="/list?{0}={1}">{1}</a>', mark="<b>{}</b>"):
    items = (mark.format(v) if v == current else template.format(parameter, v) for v in values)
    return f"<p>{' | '.join(items)}</p>"


def radios(name, **labels):
    return "".join(
        f'<label><input type="radio" name="{name}" value="{value}"{" checked" * (not place)}>'
        f" {label}</label>"
        for place, (value, label) in enumerate(labels.items())
    )
