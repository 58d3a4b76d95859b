"""The addresses of a facade. They hold all that is needed to answer them, even in a later run."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from urllib.parse import parse_qs, urlencode, urlsplit

MARK = "_hwcrawl"
"""The hidden field whose value is the page that holds the real form."""
ROUTE = "_hwcrawl_route"
BROWSER, DIRECT, SHOWN = "browser", "direct", "shown"
_NUMBER, _SEEN, _CURSOR = "_hwcrawl_page", "_hwcrawl_seen", "_hwcrawl_key"

Values = dict[str, list[str]]


@dataclass(frozen=True)
class Place:
    """One page of one search, or with no `route`, the form itself."""

    page: str
    route: str = ""
    """How the form's searches are answered: `BROWSER` or `DIRECT`. With `SHOWN`, it is no form."""
    values: Values = field(default_factory=dict)
    number: int = 0
    seen: int = 0
    """How many records the pages before this one listed."""
    cursor: str = ""

    @classmethod
    def of(cls, url: str) -> Place | None:
        values = parse_qs(urlsplit(url).query, keep_blank_values=True) if MARK in url else {}
        if MARK not in values:
            return None
        page, route, number, seen, cursor = (
            values.pop(name, [""])[0] for name in (MARK, ROUTE, _NUMBER, _SEEN, _CURSOR)
        )
        return cls(page, route, values, int(number or 0), int(seen or 0), cursor)

    @property
    def action(self) -> str:
        return urlsplit(self.page)._replace(query="", fragment="").geturl()

    @property
    def url(self) -> str:
        own = {MARK: self.page, ROUTE: self.route}
        position = {_NUMBER: self.number, _SEEN: self.seen, _CURSOR: self.cursor}
        return f"{self.action}?{urlencode({**self.values, **own, **position}, doseq=True)}"

    def next(self, rows: int = 0, cursor: str = "") -> Place:
        return replace(self, number=self.number + 1, seen=self.seen + rows, cursor=cursor)
