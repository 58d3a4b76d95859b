"""The sandbox's search engine as a web site, with several kinds of result page."""

from urllib.parse import parse_qsl, urlencode

from hwcrawl.query import Ask, Query, Words
from hwcrawl.sandbox.engine import BOX
from hwcrawl.text import words

LAYOUTS = {
    "list": ("<ol>{}</ol>", "<li>{link}<p>{text}</p></li>"),
    "table": (
        "<table><tr><th>Title<th>Extract</tr>{}</table>",
        "<tr><td>{link}</td><td>{text}</td></tr>",
    ),
    "cards": ("<div>{}</div>", "<article><h3>{link}</h3><div>{text}</div></article>"),
}
FORM = f'<form action="/search"><input type="search" name="{BOX}"><button>Search</button></form>'


class EngineSite:
    """A WSGI application. A document's first line is its title."""

    def __init__(self, engine, layout):
        self.engine = engine
        self.asks = []
        self._frame, self._row = LAYOUTS[layout]

    def __call__(self, environ, start_response):
        given = dict(parse_qsl(environ["QUERY_STRING"]))
        if (number := environ["PATH_INFO"].removeprefix("/doc/")).isdigit():
            title, text = self.engine.documents[int(number)].split("\n")
            body = f"<title>{title}</title><main><h1>{title}</h1><p>{text}</p></main>"
        else:
            results = self._results(given[BOX], int(given.get("page", 0))) if given else ""
            body = f"<title>Search</title><main>{FORM}{results}</main>"
        start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
        return [f'<html lang="en">{body}</html>'.encode()]

    def _results(self, typed, page):
        any_of = " OR " in typed and self.engine.options.max_any_of > 1
        sought = words(typed.replace(" OR ", " ") if any_of else typed)
        self.asks.append(ask := Ask(Query({BOX: Words(tuple(sought), any_of=any_of)}), page))
        answer = self.engine.answer(ask)
        if not answer.records:
            return "<p>No results found.</p>"
        count = f"<p>{answer.total.number} results</p>" if answer.total else ""
        rows = self._frame.format("".join(map(self._hit, answer.records)))
        address = urlencode({BOX: typed, "page": page + 1})
        return count + rows + f'<a rel="next" href="?{address}">Next</a>' * answer.more

    def _hit(self, record):
        title, text = record.text.split("\n")
        link = f'<a href="/doc/{record.id}">{title}</a>'
        return self._row.format(link=link, text=" ".join(text.split()[:8]))
