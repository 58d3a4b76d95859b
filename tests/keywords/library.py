"""Generated documents, and a small web site that searches them."""

import random
from html import escape
from itertools import accumulate, product
from urllib.parse import parse_qs, urlencode

from hwcrawl.text import words

_SYLLABLES = ["ba", "do", "fi", "gu", "ka", "lo", "mi", "nu", "po", "ri", "tu", "vo"]
_COINED = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
random.Random(0).shuffle(_COINED)
VOCABULARY = ["the", "of", "and", *_COINED]


def documents(count, seed=0, vocabulary=VOCABULARY):
    """Texts whose words follow Zipf's law."""
    chance = random.Random(seed)
    weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    return [
        " ".join(chance.choices(vocabulary, cum_weights=weights, k=chance.randint(8, 40)))
        for _ in range(count)
    ]


def pdf(text):
    stream = f"BT /F1 12 Tf 20 700 Td ({text}) Tj ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources "
        "<< /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
    ]
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{content}\nendobj\n"
    table = f"xref\n0 5\n0000000000 65535 f \n{''.join(offsets)}"
    return (
        f"{body}{table}trailer\n<< /Size 5 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF".encode()
    )


class Library:
    """A WSGI application. `all_of` is how it says AND: "space", "AND", "+" or None."""

    page_size = 10

    def __init__(self, texts, all_of="space", counts=True, cap=None):
        self.texts, self.all_of, self.counts, self.cap = texts, all_of, counts, cap
        self.replies = {}
        """By document number: a status, headers and a body to serve in place of its page."""
        self.downloads = []

    def __call__(self, environ, start_response):
        path, given = environ["PATH_INFO"], parse_qs(environ["QUERY_STRING"])
        status, headers = "200 OK", [("Content-Type", "text/html; charset=utf-8")]
        if path.startswith("/doc/"):
            self.downloads.append(number := int(path.removeprefix("/doc/")))
            status, headers, body = self.replies.get(number) or (status, headers, self.page(number))
        elif path == "/search":
            body = self._search(given.get("q", [""])[0], int(given.get("page", [0])[0]))
        else:
            status, body = "404 Not Found", b""
        start_response(status, headers)
        return [body]

    def page(self, number):
        return _html(f"Paper {number}", f"<h1>Paper {number}</h1><p>{self.texts[number]}</p>")

    def _matches(self, query):
        sought = set(words(query.replace(" AND ", " ")))
        needs_all = {"space": True, "AND": " AND " in query, "+": "+" in query}.get(self.all_of)
        shared = (sought.intersection(words(text)) for text in self.texts)
        return [n for n, some in enumerate(shared) if some and (some == sought or not needs_all)]

    def _search(self, query, page):
        form = (
            f'<form action="/search"><label>Keywords <input type="search" name="q" '
            f'value="{escape(query)}"></label><button>Search</button></form>'
        )
        if not query.strip():
            return _html("Search", form)
        if not (matches := self._matches(query)):
            return _html("Search", f"{form}<p>No results found.</p>")
        start, listed = page * self.page_size, matches[: self.cap]
        hits = "".join(
            f'<li><a href="/doc/{n}">Paper {n}</a><p>{escape(self._snippet(n, query))}</p></li>'
            for n in listed[start : start + self.page_size]
        )
        count = f"<p>{len(matches)} results</p>" * self.counts
        more = f'<a rel="next" href="?{escape(urlencode({"q": query, "page": page + 1}))}">Next</a>'
        more *= start + self.page_size < len(listed)
        return _html("Search", f"{form}{count}<ol>{hits}</ol>{more}")

    def _snippet(self, number, query):
        text, sought = self.texts[number].split(), words(query)
        first = next((place for place, word in enumerate(text) if word in sought), 0)
        return " ".join(text[max(0, first - 3) : first + 4])


def _html(title, main):
    return (
        f"<html><head><title>{title}</title></head><body>"
        f'<nav><a href="/search">Homepage</a></nav><main>{main}</main>'
        "<footer>Imprint</footer></body></html>"
    ).encode()
