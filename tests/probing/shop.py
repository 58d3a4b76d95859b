"""A small hand-made catalogue whose form and filters each test chooses."""

import random
from datetime import date, timedelta
from html import escape
from urllib.parse import parse_qs, urlencode

WORDS = [
    *("amber", "birch", "copper", "drawing", "engraving", "fresco"),
    *("garden", "harbour", "island", "jungle", "lantern"),
]


def pictures(count=90):
    dice = random.Random(3)
    return [
        {
            "id": n,
            "title": " ".join(dice.sample(WORDS, 3)).capitalize(),
            "made": date(2013, 1, 1) + timedelta(dice.randrange(11)),
            "price": dice.randrange(100, 9000) / 100,
            "room": dice.choice(["north", "south", "east"]),
            "sold": dice.random() < 0.3,
        }
        for n in range(1, count + 1)
    ]


def catalogue(
    controls, matches, *, cap=None, day="%Y-%m-%d", link="/picture/{id}", size=None, announces=False
):
    """`matches(row, asked)` filters by the filled controls, or raises ValueError to refuse."""
    rows = pictures()

    def results(asked):
        try:
            found = [row for row in rows if matches(row, asked)]
        except ValueError:
            return '<ul class="errorlist"><li>Enter a valid value.</li></ul>'
        if not found:
            return "<p>No results found.</p>"
        page, step = int(asked.get("page", 1)), size(asked) if size else 10
        listed = sorted(found, key=lambda row: row[asked.get("sort", "id")])[:cap]
        notice = f", showing the first {cap}" * (announces and len(listed) < len(found))
        lines = "".join(line(row, asked) for row in listed[(page - 1) * step : page * step])
        url = escape(urlencode({**asked, "page": page + 1}))
        return (
            f"<p>{len(found)} results{notice}</p>"
            "<table><tr><th>Number<th>Title<th>Made<th>Price<th>Room"
            f"{lines}</table>" + f'<a href="?{url}">Next</a>' * (page * step < len(listed))
        )

    def line(row, asked):
        href = escape(link.format(id=row["id"], q=asked.get("q", ""), visit=len(app.asked)))
        cells = row["title"], row["made"].strftime(day), f"{row['price']:.2f}", row["room"]
        return f'<tr><td><a href="{href}">P{row["id"]}</a>' + "".join(f"<td>{c}" for c in cells)

    def app(environ, start_response):
        query = environ["QUERY_STRING"]
        asked = {name: ",".join(values) for name, values in parse_qs(query).items()}
        app.asked.append(asked)
        form = f"<form><input type=hidden name=go value=1>{controls}<button>Search</button></form>"
        start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
        main = f"{form}<p>Try amber or jungle.</p>{results(asked) if query else ''}"
        return [f"<html><body><main>{main}</main>".encode()]

    app.asked = []
    return app
