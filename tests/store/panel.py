"""A table of measurements, in which each station has one row for each period."""

import calendar
from dataclasses import dataclass
from random import Random
from urllib.parse import parse_qsl, urlencode

PAGE = 15
PERIODS = {
    "month number": [str(month) for month in range(1, 7)],
    "month name": calendar.month_name[1:7],
    "year": [str(year) for year in range(2011, 2017)],
    "day": [f"2024-03-{day:02}" for day in range(1, 7)],
}


@dataclass
class Panel:
    known_by: str
    """What a station has beside its name: nothing, a "code" or a "link"."""
    period: str
    filter_by: str = "Period"
    stations: int = 2 * PAGE
    cap: int | None = None
    has_total: bool = True

    def __post_init__(self):
        dice = Random(1)
        names = [
            "".join(dice.choice("bdfgklmnprst") + dice.choice("aeiou") for _ in range(3)).title()
            for _ in range(self.stations)
        ]
        self.rows = [
            self._row(number, name, period, dice.randint(20, 90))
            for period in PERIODS[self.period]
            for number, name in enumerate(names)
        ]

    def _row(self, number, name, period, rain):
        link = f'<a href="/station/{number + 40}">{name}</a>'
        return {
            **({"Code": f"ST-{number + 400}"} if self.known_by == "code" else {}),
            "Station": link if self.known_by == "link" else name,
            "Region": ("Coast", "Hills", "Lakes", "Moors", "Plain", "Vale")[number % 6],
            "Site": "Rooftop" if number % 4 else "Field",
            "Period": period,
            "Rain": str(rain),
        }

    def __call__(self, environ, start_response):
        asked = dict(parse_qsl(environ["QUERY_STRING"]))
        values = dict.fromkeys(row[self.filter_by] for row in self.rows)
        options = "".join(f"<option>{value}</option>" for value in values)
        form = (
            f'<form action="/search"><label>{self.filter_by} <select name="f">'
            f'<option value="">All</option>{options}</select></label><button>Search</button></form>'
        )
        results = self._results(asked) if environ["PATH_INFO"] == "/search" else ""
        start_response("200 OK", [("Content-Type", "text/html")])
        return [f"<html><body><h1>Rainfall</h1>{form}{results}</body></html>".encode()]

    def _results(self, asked):
        found = [row for row in self.rows if asked.get("f") in (None, row[self.filter_by])]
        listed, page = found[: self.cap], int(asked.get("page", 1))
        head = "".join(f"<th>{name}</th>" for name in self.rows[0])
        body = "".join(
            "<tr>" + "".join(f"<td>{cell}</td>" for cell in row.values()) + "</tr>"
            for row in listed[(page - 1) * PAGE : page * PAGE]
        )
        total = f"<p>{len(found)} results</p>" if self.has_total else ""
        onward = f'<a href="/search?{urlencode(asked | {"page": page + 1})}">Next</a>'
        pager = onward if page * PAGE < len(listed) else ""
        return f"{total}<table><tr>{head}</tr>{body}</table>{pager}"
