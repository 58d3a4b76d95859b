"""Removes from a record's link the parts that change with the query or the session."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from hwcrawl.links import without_session
from hwcrawl.results import Row

Listed = tuple[Sequence[str], Sequence[Row]]
"""What was typed, and the rows that it listed."""
_FEW_ROWS = 3


class RecordLinks:
    """Drops what echoes the query, or differs between two sightings of one record."""

    def __init__(self, listings: Sequence[Listed], volatile: frozenset[str]) -> None:
        self.passing: set[str] = set()
        """The names of the parameters to drop; "#" stands for the fragment."""
        self._constant: dict[str, str] = {}
        """The parameters that every probe's links had alike, as they were written."""
        self._pinned: dict[str, str] = {}
        """Those that later turned out to echo the query, and so keep their first value."""
        self._kept = {name for _, rows in listings for name in _telling(rows)}
        for typed, rows in listings:
            self.notice_echoes(typed, rows)
        for name in sorted(set(_differences(listings, volatile)) - self.passing):
            before = [self._distinct(rows) for _, rows in listings]
            self.passing.add(name)
            if before != [self._distinct(rows) for _, rows in listings]:
                self.passing.remove(name)
        self.identify = self._agree_with_cells(listings, volatile)
        """False where a link names a place in one list of results, or holds a fresh token."""
        every = (row for _, rows in listings for row in rows)
        pairs = {(without_session(row.url), row.look(volatile)) for row in every if row.url}
        self._depend_on_session = not self.identify and len(dict(pairs)) < len(pairs)
        # From here on ids are given out, so a part that links have had stays in them.
        seen = {pair for _, rows in listings for row in rows for pair in _pairs(row.url or "")}
        names = Counter(map(_name, seen))
        self._constant = {_name(pair): pair for pair in seen if names[_name(pair)] == 1}
        self._kept |= {n for _, rows in listings for row in rows for n in _parts(row.url or "")}

    def notice_echoes(self, typed: Sequence[str], rows: Sequence[Row], page: int = 0) -> None:
        """Ignore from now on any part that holds typed text or the page's number in every row."""
        texts = [text.casefold() for text in typed if len(text) > 1]
        # Pages and rows are counted from 0 or from 1.
        places = {str(n + start) for n in (page, page * len(rows)) for start in (0, 1) if page}
        url = next((row.url for row in rows if row.url), "")
        for name, value in _parts(url).items() if "=" in url else ():
            is_constant = name in self._constant
            is_open = (is_constant or name not in self._kept) and name not in self.passing
            is_place = is_constant and value in places and self._constant[name][-2:] in ("=0", "=1")
            if is_open and (is_place or any(text in value.casefold() for text in texts)):
                self._settle(name, is_telling=name in _telling(rows))

    def _settle(self, name: str, *, is_telling: bool) -> None:
        constant = self._constant.pop(name, None)
        if is_telling:
            self._kept.add(name)
        elif constant:
            self._pinned[name] = constant
        else:
            self.passing.add(name)

    def own(self, url: str) -> str | None:
        """A record's address. None if it leads elsewhere once another search has been made."""
        if self.identify:
            return self.clean(url)
        return None if self._depend_on_session else without_session(url)

    def clean(self, url: str) -> str:
        url = without_session(url)
        if "?" not in url and "#" not in url:
            return url
        rest, mark, fragment = url.partition("#")
        path, named = rest.partition("?")[0], ((_name(pair), pair) for pair in _pairs(rest))
        kept = "&".join(self._pinned.get(n, pair) for n, pair in named if n not in self.passing)
        tail = "" if "#" in self.passing else mark + fragment
        return f"{path}?{kept}{tail}" if kept else path + tail

    def _agree_with_cells(self, listings: Sequence[Listed], volatile: frozenset[str]) -> bool:
        """Whether rows that come again in another list mostly do so with both link and cells."""
        seen: set[object] = set()
        agreements: Counter[bool] = Counter()
        lists = (
            frozenset((self.clean(row.url), row.look(volatile)) for row in rows if row.url)
            for _, rows in listings
        )
        for pairs in dict.fromkeys(lists):
            looks = Counter(look for _, look in pairs)
            telling = [(url, look) for url, look in pairs if looks[look] == 1 and len(look) > 1]
            agreements.update(pair in seen for pair in telling if not seen.isdisjoint(pair))
            seen.update(telling, *telling)
        return agreements[False] < max(_FEW_ROWS, agreements[True])

    def _distinct(self, rows: Iterable[Row]) -> int:
        return len({self.clean(row.url) for row in rows if row.url})


def _pairs(url: str) -> list[str]:
    return list(filter(None, url.partition("#")[0].partition("?")[2].split("&")))


def _name(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0])


def _parts(url: str) -> dict[str, str]:
    rest, _, fragment = url.partition("#")
    parts = dict(parse_qsl(rest.partition("?")[2]))
    return parts | {"#": unquote_plus(fragment)} if fragment else parts


def _telling(rows: Sequence[Row]) -> set[str]:
    """The parts that have several values in one list."""
    pairs = {pair for row in rows for pair in _parts(row.url or "").items()}
    return {name for name, count in Counter(name for name, _ in pairs).items() if count > 1}


def _differences(listings: Sequence[Listed], volatile: frozenset[str]) -> Iterable[str]:
    """Parts that differ between lists, in links from rows that are otherwise the same."""
    sightings: dict[object, list[dict[str, str]]] = defaultdict(list)
    for _, rows in listings:
        links: dict[object, list[str]] = defaultdict(list)
        for row in rows:
            stable = row.look(volatile)
            if row.url:
                links[urlsplit(without_session(row.url)).path, *stable].append(row.url)
        for look, urls in links.items():
            if len(urls) == 1:
                sightings[look].append(_parts(urls[0]))
    again = [parts for parts in sightings.values() if len(parts) > 1]
    for name in {name for parts in again for link in parts for name in link}:
        # A rare difference is two records that look alike, not a passing part.
        if 3 * sum(len({link.get(name) for link in parts}) > 1 for parts in again) >= len(again):
            yield name
