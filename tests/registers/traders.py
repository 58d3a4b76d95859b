"""A register of traders that a test can change between runs."""

import random
from datetime import date, timedelta
from html import escape
from urllib.parse import parse_qsl, urlencode

TOWNS = ("Arles", "Brest", "Caen", "Dijon")
MANY_TOWNS = [f"{town}-{side}" for town in TOWNS for side in "ABCDEFGH"]
SYLLABLES = ("ba", "cel", "dor", "fi", "gon", "ha", "jun", "ke", "lim", "mo", "nar", "pu", "ris")
FIRST_DAY = date(2020, 1, 1)
PAGE_SIZE = 10
CONTROLS = {
    "name": '<label>Trader <input name="name"></label>',
    "number": '<label>Number <input name="number"></label>',
    "town": '<label>Town <select name="town"><option value="">Any{towns}</select></label>',
    "filed": '<label>Filed from <input type="date" name="from"></label>'
    '<label>Filed to <input type="date" name="to"></label>',
}


class Traders:
    """`order` is a column, with a minus sign for descending."""

    def __init__(
        self,
        count,
        fields=("name", "town"),
        order="-Filed",
        cap=None,
        counts=True,
        blank=True,
        towns=TOWNS,
    ):
        self.towns = towns
        self.fields, self.order, self.cap = fields, order, cap
        self.counts, self.takes_blank = counts, blank
        self.rows, self.searches, self.replies = [], [], {}
        self._dice, self._made = random.Random(1), 0
        for _ in range(count):
            self.add(day=self._dice.randrange(1000))

    def add(self, day, **cells):
        self._made += 1
        row = {
            "Number": f"T-{self._made * 7919 % 900_000 + 100_000}",
            "Trader": "".join(self._dice.choices(SYLLABLES, k=5)).title() + " Ltd",
            "Town": self._dice.choice(self.towns),
            "Filed": str(FIRST_DAY + timedelta(day)),
        }
        self.rows.append(row | cells)
        return self.rows[-1]

    @property
    def numbers(self):
        return sorted(row["Number"] for row in self.rows)

    def matches(self, asked):
        rows = [
            row
            for row in self.rows
            if asked.get("name", "").lower() in row["Trader"].lower()
            and asked.get("number", row["Number"]) == row["Number"]
            and asked.get("town", row["Town"]) == row["Town"]
            and asked.get("from", "0") <= row["Filed"] <= asked.get("to", "9")
        ]
        column = self.order.lstrip("-")
        return sorted(rows, key=lambda row: row[column], reverse=column != self.order)

    def __call__(self, environ, start_response):
        path, asked = environ["PATH_INFO"], dict(parse_qsl(environ["QUERY_STRING"]))
        towns = "".join(f"<option>{town}</option>" for town in self.towns)
        controls = "".join(CONTROLS[name] for name in self.fields).format(towns=towns)
        body = f'<form action="/found">{controls}<button>Search</button></form>'
        status = 200 if path in ("/search", "/found") else 404
        if path == "/found":
            self.searches.append(asked)
            status, results = self.replies.get(asked.get("name")) or (200, self._results(asked))
            body += results
        start_response(f"{status} Status", [("Content-Type", "text/html; charset=utf-8")])
        return [f"<html><title>Traders</title><body><main>{body}</main></body></html>".encode()]

    def _results(self, asked):
        if not (self.takes_blank or asked):
            return '<p class="error">Please fill in a field.</p>'
        if not (found := self.matches(asked)):
            return "<p>No traders match your search.</p>"
        page, listed = int(asked.get("page", 1)), found[: self.cap]
        head = "".join(f"<th>{name}</th>" for name in found[0])
        rows = "".join(
            "<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row.values()) + "</tr>"
            for row in listed[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        )
        onward = f'<a href="/found?{escape(urlencode(asked | {"page": page + 1}))}">Next</a>'
        count = f"<p>{len(found):,} results</p>" * self.counts
        has_more = page * PAGE_SIZE < len(listed)
        return f"{count}<table><tr>{head}</tr>{rows}</table>{onward * has_more}"
