"""A plain register of court cases. Each awkward site overrides one part of it."""

import random
from datetime import date, timedelta
from html import escape
from http.cookies import SimpleCookie
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from hwcrawl.outcome import Status

TOWNS = {"north": ("Alby", "Brora"), "south": ("Corfe", "Dover"), "west": ("Exton", "Frome")}
SYLLABLES = ("mar", "len", "tor", "avi", "sol", "bre", "dun", "cor", "eli", "pan")
FILTERS = ("party", "court", "town", "filed_from", "filed_to")


class Case(NamedTuple):
    number: str
    party: str
    court: str
    town: str
    filed: date


class Visit(NamedTuple):
    method: str
    path: str
    fields: dict
    cookies: dict


class Reply(NamedTuple):
    body: str
    status: int = 200
    headers: tuple = ()


def cases(count, days=300):
    dice = random.Random(count)
    return [
        Case(
            f"CV-{number:06}",
            "".join(dice.choices(SYLLABLES, k=3)).title(),
            court := dice.choice(list(TOWNS)),
            dice.choice(TOWNS[court]),
            date(2021, 1, 1) + timedelta(dice.randrange(days)),
        )
        for number in range(1, count + 1)
    ]


def select(name, label, values, chosen=None, extra=""):
    options = "".join(f"<option{' selected' * (v == chosen)}>{v}</option>" for v in values)
    return (
        f'<label>{label} <select name="{name}"{extra}><option value="">All</option>{options}'
        "</select></label>"
    )


def hidden(name, value):
    return f'<input type="hidden" name="{name}" value="{escape(value)}">'


def redirect(url):
    return Reply("", 302, (("Location", url),))


class Court:
    """A WSGI application. Keyword arguments replace the attributes below."""

    count = 87
    size = 10
    cap = None
    counts = True
    method = "get"
    charset = "utf-8"
    has_dates = True

    def __init__(self, **attributes):
        vars(self).update(attributes)
        self.cases = cases(self.count)
        self.visits = []

    def __call__(self, environ, start_response):
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)).decode()
        fields = dict(parse_qsl(f"{environ['QUERY_STRING']}&{body}", True, encoding=self.charset))
        cookies = {n: c.value for n, c in SimpleCookie(environ.get("HTTP_COOKIE", "")).items()}
        visit = Visit(environ["REQUEST_METHOD"], environ["PATH_INFO"], fields, cookies)
        self.visits.append(visit)
        reply = Reply("", 404) if visit.path == "/robots.txt" else self.serve(visit)
        headers = {"Content-Type": f"text/html; charset={self.charset}", **dict(reply.headers)}
        start_response(f"{reply.status} Status", list(headers.items()))
        return [reply.body.encode(self.charset)]

    def serve(self, visit):
        if not visit.fields:
            return self.page(self.form())
        return self.page(self.form() + self.results(visit.fields, int(visit.fields.get("page", 1))))

    def page(self, main):
        head = '<html lang="en"><head><title>Case register</title></head>'
        return Reply(f"{head}<body><main>{main}</main></body></html>")

    def form(self, extra="", action="/search"):
        return (
            f'<form method="{self.method}" action="{action}">{extra}{self.controls()}'
            "<button>Search</button></form>"
        )

    def controls(self):
        dates = (
            '<label>Filed from <input type="date" name="filed_from"></label>'
            '<label>Filed to <input type="date" name="filed_to"></label>'
        )
        party = '<label>Party <input name="party"></label>'
        return party + select("court", "Court", TOWNS) + dates * self.has_dates

    def matches(self, asked):
        party, court, town, first, last = (asked.get(name) for name in FILTERS)
        return [
            case
            for case in self.cases
            if (not party or case.party.lower().startswith(party.lower()))
            and court in (None, "", case.court)
            and town in (None, "", case.town)
            and (first or "0") <= case.filed.isoformat() <= (last or "9")
        ]

    def results(self, asked, page):
        found = self.matches(asked)
        if not found:
            return self.no_match()
        listed = found[: self.cap]
        total = self.total(len(found)) if self.counts else ""
        pager = self.pager(asked, page, -(-len(listed) // self.size))
        return total + self.table(self.window(listed, page)) + pager

    def no_match(self):
        return "<p>No cases found.</p>"

    def total(self, number):
        return f"<p>{number} results found</p>"

    def window(self, listed, page):
        return listed[(page - 1) * self.size : page * self.size]

    def table(self, shown):
        head = "".join(f"<th>{name.title()}</th>" for name in Case._fields)
        return f"<table><tr>{head}</tr>{''.join(map(self.row, shown))}</table>"

    def row(self, case):
        link = f'<a href="{self.link(case)}">{case.number}</a>'
        return f"<tr>{''.join(f'<td>{cell}</td>' for cell in (link, *case[1:]))}</tr>"

    def link(self, case):
        return f"/case/{case.number}"

    def pager(self, asked, page, pages):
        return f'<a href="{escape(self.address(asked, page + 1))}">Next</a>' * (page < pages)

    def address(self, asked, page):
        return "?" + urlencode({**asked, "page": page}, encoding=self.charset)


def is_whole(outcome, site, column="Number"):
    return outcome.column(column) == sorted(case.number for case in site.cases)


def assert_complete(outcome, site, column="Number"):
    assert outcome.summary.status is Status.COMPLETE, outcome.summary
    assert is_whole(outcome, site, column), outcome.summary


def assert_whole(outcome, site):
    """Every record is held, though the site may give no way to prove it."""
    assert outcome.summary.status.is_finished and is_whole(outcome, site), outcome.summary


def assert_admits_loss(outcome, site):
    assert not is_whole(outcome, site)
    assert outcome.summary.status is Status.EXHAUSTED and outcome.summary.missing, outcome.summary
