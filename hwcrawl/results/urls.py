"""What the form of an address says about where a link leads."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote_plus, urljoin, urlsplit

from w3lib.url import add_or_replace_parameter, url_query_cleaner

from hwcrawl.results.words import is_page_param

_SESSION = re.compile(r";jsessionid=[^/?#]*|/\([A-Z]\(\w+\)\)", re.IGNORECASE)
_LAST_PART = re.compile(
    r"\w+://[^/]+/(?:[^/?]*/)*?([^/?]*\?[^=&]*=|[^/?]+/(?![^?]*/)(?![^?]*\?.*=))"
)
_HOLDS_ADDRESS = re.compile(r"[?&][^=&]+=[^&]*(?:[/=]|%2F|%3D)", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_PLAIN_PATH = re.compile(r"(?:/[\w%~+,:@=-][\w%~+,:@=.-]*)+/?(?:\?[^\s#]+)?", re.ASCII)


def resolve(base: str, href: str) -> str | None:
    """The absolute address of a link to a web page; None for scripts, mail and bare fragments."""
    href = href.strip()
    if not href or href.startswith("#"):
        return None
    if _PLAIN_PATH.fullmatch(href):  # most links, at a tenth of urljoin's cost
        return _origin(base) + href
    if href.startswith(origin := _origin(base)) and _PLAIN_PATH.fullmatch(href, len(origin)):
        return href
    try:
        url = urljoin(base, href)
        return url if urlsplit(url).scheme in ("http", "https") else None
    except ValueError:
        return None


@lru_cache(maxsize=16)
def _origin(url: str) -> str:
    return urljoin(url, "/").removesuffix("/")


@lru_cache(maxsize=256)  # A page's own address and its next link are each looked at many times.
def _split(url: str) -> tuple[str, str, list[tuple[str, str]]]:
    parts = urlsplit(_SESSION.sub("", url))
    # Perl CGI programs still part their parameters with semicolons.
    return parts.netloc, parts.path, parse_qsl(parts.query.replace(";", "&"))


class Address(NamedTuple):
    host: str
    path: str
    params: dict[str, str]

    @classmethod
    def of(cls, url: str) -> Address:
        host, path, pairs = _split(url)
        return cls(host, path, dict(pairs))

    @property
    def shape(self) -> str:
        """The same for the pages of like records: `/ticket/*`, `/show_bug.cgi?id`."""
        if self.params:
            return f"{_DIGITS.sub('0', self.path).rpartition('/')[0]}/*?{min(self.params)}"
        first, _, rest = self.path.strip("/").partition("/")
        return f"/{_DIGITS.sub('0', first)}/*" if rest else "/*"

    @property
    def outline(self) -> str:
        """The path and the names of the parameters."""
        return f"{self.path}?{'&'.join(sorted(self.params))}"

    def refines(self, search: Address) -> bool:
        """Whether this is the page `search` again with some change: a facet, a sort, a page."""
        kept = sum(self.params.get(name) == value for name, value in search.params.items())
        return self.path == search.path and 2 * kept > len(search.params) - (not search.params)


def common_mark(urls: Collection[str]) -> str:
    """The last whole part that the addresses begin with: `ticket/`, or `show.php?id=`."""
    if len(urls) < 2:
        return ""
    first, last = min(urls), max(urls)
    shared = "".join(
        a for a, _ in takewhile(lambda p: p[0] == p[1], zip(first, last, strict=False))
    )
    found = _LAST_PART.match(shared)
    return found[1] if found else ""


def first_page(url: str) -> str:
    """A list's address, less the number of a page or of a row to start from."""
    params = Address.of(url).params
    numbers = [name for name, value in params.items() if is_page_param(name) and value.isdecimal()]
    return url_query_cleaner(url, numbers, remove=True, unique=False) if numbers else url


def page_one(url: str, links: Iterable[str], rows: int) -> str | None:
    """For an address with no page number whose links count pages down, that of page 1.

    >>> [page_one("http://a.test/", [f"http://a.test/?page={n}"], rows=12) for n in (17, 12, 2)]
    ['http://a.test/?page=1', None, None]
    """
    if first_page(url) != url:
        return None
    here = Address.of(url)
    numbers = {
        (name, int(value))
        for link in links
        if Address.of(first_page(link)) == here
        for name, value in Address.of(link).params.items()
        if is_page_param(name) and "pag" in name.lower() and re.fullmatch("[0-9]{1,6}", value)
    }
    names = {name for name, _ in numbers}
    highest = max((number for _, number in numbers), default=0)
    # A list that opens on its first page links to page 1 or 2, or counts rows under that name.
    may_count_rows = highest in (rows, rows + 1) or highest % 10 == 0
    opens_later = len(names) == 1 and highest > 2 and not may_count_rows
    return add_or_replace_parameter(url, names.pop(), "1") if opens_later else None


def without_way_back(url: str, listed_at: str) -> str:
    """A record's address, less any parameter that holds the address or the query of its list."""
    if not _HOLDS_ADDRESS.search(url):
        return url
    here, parts = urlsplit(listed_at), urlsplit(url)
    asked = set(parse_qsl(here.query, keep_blank_values=True))

    def leads_back(pair: str) -> bool:
        held = unquote_plus(pair.partition("=")[2])
        place, _, query = held.rpartition("?")
        if (place or held).removeprefix(_origin(listed_at)) == here.path != "/":
            return True
        return "=" in query and not place and set(parse_qsl(query, True)) <= asked

    kept = "&".join(pair for pair in parts.query.split("&") if not leads_back(pair))
    return parts._replace(query=kept).geturl()


def carries(url: str, typed: tuple[str, ...]) -> bool:
    """Whether any typed text is a parameter's value or a part of the path."""
    address = Address.of(url)
    parts = {*address.params.values(), *map(unquote_plus, address.path.split("/"))}
    return not {part.strip().casefold() for part in parts}.isdisjoint(
        text.strip().casefold() for text in typed if text.strip()
    )
