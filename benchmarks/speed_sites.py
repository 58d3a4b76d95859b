"""The generated sites of `benchmarks.speed`. Each is a WSGI application that answers at /search."""

import csv
import io
import json
import random
from datetime import date
from urllib.parse import parse_qsl

from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, Overflow
from hwcrawl.sandbox.site import DatabaseSite

HIGHEST = 10**7
PAGE_SIZE = 25
ATTRIBUTES = (
    Attribute("title", Match.PREFIX),
    Attribute("office", Match.EQUAL, options=tuple(f"Office {n}" for n in range(12))),
    Attribute("filed", Match.RANGE, is_date=True),
    Attribute("value", Match.RANGE),
)


def permits(count):
    dice, first_day = random.Random(0), date(2000, 1, 1).toordinal()
    for n in range(count):
        yield {
            "title": f"{dice.choice(['Claim', 'Deed', 'Lease', 'Permit'])} {n * 7919 % 99991}",
            "office": dice.choice(ATTRIBUTES[1].options),
            "filed": first_day + dice.randrange(9000),
            "value": min(int(dice.lognormvariate(13, 1)), HIGHEST),
        }


def register(records, page_size=PAGE_SIZE, cap=None):
    """A search form with four fields, and a table of five columns."""
    behaviour = Behaviour(cap=cap, overflow=Overflow.NUMBERED)
    interface = Interface(ATTRIBUTES, page_size)
    return DatabaseSite(HiddenDatabase(permits(records), interface, behaviour))


def archive(documents):
    """A keyword site whose words follow Zipf's law."""
    dice = random.Random(0)
    made_up = ("".join(dice.choices("abcdeghilmnoprstu", k=6)) for _ in range(5000))
    words = ["the", "of", "and", "computer", "health", *made_up]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    rows = ({"keywords": " ".join(dice.choices(words, weights, k=40))} for _ in range(documents))
    interface = Interface((Attribute("keywords", Match.WORDS),), 25)
    return DatabaseSite(
        HiddenDatabase(rows, interface, Behaviour(cap=200, overflow=Overflow.NUMBERED))
    )


class Rows:
    """The register's records, served without the sandbox. A subclass says how to show them."""

    def __init__(self, records, page_size=PAGE_SIZE, columns=5):
        self.page_size = page_size
        self.rows = [
            {"id": n, **row, "filed": str(date.fromordinal(row["filed"]))}
            | {f"reading {c}": n * c * 7919 % 9973 for c in range(5, columns)}
            for n, row in enumerate(permits(records), start=1)
        ]

    def __call__(self, environ, start_response):
        kind, text = self.reply(environ)
        start_response("200 OK" if text else "404 Not Found", [("Content-Type", kind)])
        return [text.encode()]

    def reply(self, environ):
        if environ["PATH_INFO"] != "/search":
            return "text/plain", ""
        page = dict(parse_qsl(environ["QUERY_STRING"])).get("page", "")
        number = max(int(page), 1) if page.isdecimal() else 1
        end = number * self.page_size
        following = f"http://{environ['HTTP_HOST']}/search?page={number + 1}"
        has_more = end < len(self.rows)
        rows = self.rows[end - self.page_size : end]
        return self.show(rows, len(self.rows), following if has_more else None)


class Api(Rows):
    """Its page size is fixed, so that no client saves requests by asking for more."""

    def show(self, rows, total, following):
        reply = {"count": total, "next": following, "results": rows}
        return "application/json", json.dumps(reply)


class List(Rows):
    above = ""

    def show(self, rows, total, following):
        head = "".join(f"<th>{name.title()}</th>" for name in self.rows[0])
        lines = "".join(
            f'<tr><td><a href="/records/{key:05}">{key:05}</a></td>'
            f"{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>\n"
            for key, *cells in map(dict.values, rows)
        )
        onward = f'<a href="{following}">Next</a>' if following else ""
        return "text/html; charset=utf-8", (
            f"<html><title>Permits</title><body><main><p>{total:,} records found.</p>"
            f"{self.above}<table><thead><tr>{head}</tr></thead><tbody>{lines}</tbody></table>"
            f"<p>{onward}</p></main></body></html>"
        )


class ListWithExport(List):
    above = '<p><a href="/permits.csv">Download as CSV</a></p>'

    def reply(self, environ):
        if environ["PATH_INFO"] != "/permits.csv":
            return super().reply(environ)
        table = csv.writer(text := io.StringIO())
        table.writerow(name.title() for name in self.rows[0])
        table.writerows([f"{key:05}", *cells] for key, *cells in map(dict.values, self.rows))
        return "text/csv", text.getvalue()


class ListBehindForm(List):
    """All the matches stand on one page, so each probe's reply is large too."""

    above = '<form><label>Title <input name="title"></label><button>Search</button></form>'

    def reply(self, environ):
        if environ["PATH_INFO"] != "/search":
            return super().reply(environ)
        asked = dict(parse_qsl(environ["QUERY_STRING"], keep_blank_values=True))
        if "title" not in asked:
            return "text/html", f"<html><body><main>{self.above}</main></body></html>"
        if rows := [row for row in self.rows if asked["title"].lower() in row["title"].lower()]:
            return self.show(rows, len(rows), None)
        return "text/html", f"<html><body><main>{self.above}<p>No records found.</main></html>"
