"""A `HiddenDatabase` as an ordinary web site, for the demo and for tests over real HTTP.

The search form stands among the things that a crawler must leave alone: a login box, a newsletter
form and a link that signs out. The site keeps every request, so that a test can show that it did.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from socketserver import ThreadingMixIn
from threading import Thread
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from hwcrawl.query import Acceptance, Answer, Ask, Match, Precision, Query, Total
from hwcrawl.sandbox.controls import Fields, cell_text, controls, label, read_query
from hwcrawl.sandbox.database import HiddenDatabase

PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title></head>
<body><header><nav><ul>
<li><a href="/">Home</a></li><li><a href="/search">Search</a></li>
<li><a href="/about">About</a></li><li><a href="/logout">Sign out</a></li></ul></nav>
<form action="/login" method="post"><label>User name <input name="user"></label>
<label>Password <input type="password" name="password"></label><button>Sign in</button></form>
</header><main><h1>{title}</h1>
{body}
</main><footer><form action="/subscribe"><label>Get our newsletter
<input type="email" name="email"></label><button>Subscribe</button></form></footer></body></html>
"""
ACTIONS = frozenset({"/login", "/logout", "/subscribe"})
PLAIN_PAGES = {
    "/": '<p>Welcome. You can <a href="/search">search the register</a>.</p>',
    "/about": "<p>The records on this site are generated.</p>",
    **dict.fromkeys(ACTIONS, "<p>Done.</p>"),
}
COUNT_WORDS = {Precision.STATED: "{:,}", Precision.ABOUT: "About {:,}", Precision.AT_LEAST: "{:,}+"}


class ReceivedRequest(NamedTuple):
    method: str
    path: str
    fields: Fields


class DatabaseSite:
    """A WSGI application. The form is at /search, and each keyed row has a page under /records/."""

    def __init__(self, database: HiddenDatabase, title: str = "Public register") -> None:
        self.database = database
        self.title = title
        self.visits: list[ReceivedRequest] = []
        attributes = database.interface.attributes
        self._dates = {attribute.name for attribute in attributes if attribute.is_date}
        self._listed = [attribute.name for attribute in attributes if attribute.shown]

    @property
    def unsafe_visits(self) -> list[ReceivedRequest]:
        """The requests that would have changed something on a real site."""
        return [visit for visit in self.visits if visit.path in ACTIONS]

    def cells(self, position: int) -> dict[str, str]:
        """What the result table shows of `database.rows[position]`, by header."""
        return self._texts(position, self._listed)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        fields = dict(parse_qsl(environ["QUERY_STRING"], keep_blank_values=True))
        visit = ReceivedRequest(environ["REQUEST_METHOD"], environ["PATH_INFO"], fields)
        self.visits.append(visit)
        body = self._body(visit)
        page = PAGE.format(title=escape(self.title), body=body or "<p>Page not found.</p>")
        status = "200 OK" if body else "404 Not Found"
        start_response(status, [("Content-Type", "text/html; charset=utf-8")])
        return [page.encode()]

    def _body(self, visit: ReceivedRequest) -> str | None:
        if visit.path == "/search":
            return self._form(visit.fields) + (self._search(visit.fields) if visit.fields else "")
        number = visit.path.removeprefix("/records/")
        if number.isdecimal() and 1 <= int(number) <= len(self.database.rows):
            return self._details(int(number) - 1)
        return PLAIN_PAGES.get(visit.path)

    def _form(self, fields: Fields) -> str:
        lines = (f"<p>{controls(a, fields)}</p>\n" for a in self.database.interface.attributes)
        return f'<form action="/search">\n{"".join(lines)}<button>Search</button></form>\n'

    def _search(self, fields: Fields) -> str:
        try:
            query = read_query(self.database.interface, fields)
        except ValueError as error:
            return _error(str(error))
        page = fields.get("page", "")
        answer = self.database.answer(Ask(query, max(int(page) - 1, 0) if page.isdecimal() else 0))
        if answer.acceptance is not Acceptance.ACCEPTED:
            return _error(self._refusal(query))
        if not answer.records and not answer.overflow:
            return "<p>No records match your search.</p>"
        return _count_line(answer) + self._table(answer) + _pager(answer, fields)

    def _refusal(self, query: Query) -> str:
        interface = self.database.interface
        if not interface.accepts(query):
            atoms = (" and ".join(map(label, sorted(atom))) for atom in interface.atomic_queries)
            return f"Please fill in {', or '.join(atoms)}."
        rules = []
        for attribute in (interface[name] for name in query):
            name = label(attribute.name)
            if attribute.min_length:
                rules.append(f"{name} needs at least {attribute.min_length} characters.")
            if attribute.max_width:
                unit = "days" if attribute.is_date else "values"
                rules.append(f"{name} may cover at most {attribute.max_width} {unit}.")
            if attribute.match is Match.RANGE and not attribute.open_ended:
                rules.append(f"{name} needs both ends.")
        return " ".join(["This search is not valid.", *rules])

    def _table(self, answer: Answer) -> str:
        if not answer.records:
            return ""
        keyed = self.database.behaviour.keyed
        start = answer.ask.page * self.database.interface.page_size
        matches = self.database.matches(answer.ask.query)
        headers = ["Record"] * keyed + [label(name) for name in self._listed]
        lines = ["<table><thead><tr>", *(f"<th>{escape(text)}</th>" for text in headers)]
        lines.append("</tr></thead><tbody>\n")
        for position in matches[start : start + len(answer.records)].tolist():
            link = f'<td><a href="/records/{position + 1}">{position + 1:05}</a></td>' * keyed
            cells = "".join(f"<td>{escape(text)}</td>" for text in self.cells(position).values())
            lines.append(f"<tr>{link}{cells}</tr>\n")
        return "".join([*lines, "</tbody></table>\n"])

    def _details(self, position: int) -> str:
        texts = self._texts(position, list(self.database.rows[position])).items()
        pairs = (f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>\n" for name, text in texts)
        return f"<h2>Record {position + 1:05}</h2><dl>\n{''.join(pairs)}</dl>"

    def _texts(self, position: int, names: list[str]) -> dict[str, str]:
        row = self.database.rows[position]
        return {label(name): cell_text(row.get(name), name in self._dates) for name in names}


def _error(message: str) -> str:
    return f'<p class="error">{escape(message)}</p>'


def _count_line(answer: Answer) -> str:
    sentences = [_count(answer.total)] if answer.total else []
    if answer.cap:
        sentences.append(f"Showing the first {answer.cap:,}.")
    elif answer.overflow:
        sentences.append("Too many results; please narrow your search.")
    return f"<p>{' '.join(sentences)}</p>\n"


def _count(total: Total) -> str:
    noun = "record" if total.number == 1 else "records"
    return f"{COUNT_WORDS[total.precision].format(total.number)} {noun} found."


def _pager(answer: Answer, fields: Fields) -> str:
    def link(text: str, number: int) -> str:
        return f'<a href="?{escape(urlencode({**fields, "page": number}))}">{text}</a>'

    number = answer.ask.page + 1
    back = link("Previous", number - 1) if number > 1 else ""
    forward = link("Next", number + 1) if answer.more else ""
    return f"<p>{back} Page {number} {forward}</p>"


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 64


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def serve(app: WSGIApplication) -> Iterator[str]:
    """Serve `app` from a thread on a free loopback port, and give the address of its root."""
    with make_server("127.0.0.1", 0, app, _Server, _QuietHandler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
