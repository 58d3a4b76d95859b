"""Removes from a record's link the parts that change with the query or the session."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from hwcrawl.results import Row

_SESSION_PARAMETER = re.compile(
    r"(php|j|asp)?sess(ion)?_?id\w*|cf(id|token)|oscsid|zenid|utm_\w+", re.IGNORECASE
)
_SESSION_VALUE = re.compile(r"(s|sid|session|sess)=[0-9a-z]{24,}", re.IGNORECASE)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?#]*|/\((?:[A-Z]\(\w+\))+\)(?=/)", re.IGNORECASE)
Listed = tuple[Sequence[str], Sequence[Row]]
"""What was typed, and the rows that it listed."""


@dataclass(frozen=True)
class RecordLinks:
    """`passing` names the parameters to drop; "#" stands for the fragment."""

    passing: frozenset[str] = frozenset()

    @classmethod
    def learn(cls, listings: Sequence[Listed], volatile: frozenset[str]) -> RecordLinks:
        """Drop what echoes the query, or differs between two sightings of one record.

        A part stays if any list needs it to tell its rows apart.
        """
        links = cls(frozenset(_echoes(listings)))
        for name in sorted(_differences(listings, volatile)):
            without = cls(links.passing | {name})
            if all(without._distinct(rows) == links._distinct(rows) for _, rows in listings):
                links = without
        return links

    def clean(self, url: str) -> str:
        if ";" in url or "/(" in url:
            url = _SESSION_IN_PATH.sub("", url)
        if "?" not in url and "#" not in url:
            return url
        rest, mark, fragment = url.partition("#")
        path, _, query = rest.partition("?")
        kept = "&".join(pair for pair in query.split("&") if pair and self._stays(pair))
        tail = "" if "#" in self.passing else mark + fragment
        return f"{path}?{kept}{tail}" if kept else path + tail

    def _stays(self, pair: str) -> bool:
        name = unquote_plus(pair.partition("=")[0])
        is_session = _SESSION_PARAMETER.fullmatch(name) or _SESSION_VALUE.fullmatch(pair)
        return name not in self.passing and not is_session

    def _distinct(self, rows: Iterable[Row]) -> int:
        return len({self.clean(row.url) for row in rows if row.url})


def _parts(url: str) -> dict[str, str]:
    split = urlsplit(url)
    return {
        **dict(parse_qsl(split.query, keep_blank_values=True)),
        "#": unquote_plus(split.fragment),
    }


def _echoes(listings: Sequence[Listed]) -> set[str]:
    """Parts that hold typed text, and that never tell one list's rows apart."""
    echoing, telling = set(), set()
    for typed, rows in listings:
        values: dict[str, list[str]] = defaultdict(list)
        for name, value in (p for row in rows if row.url for p in _parts(row.url).items() if p[1]):
            values[name].append(value.casefold())
        texts = [text.casefold() for text in typed if len(text) > 2]
        for name, found in values.items():
            if len(set(found)) > 1:
                telling.add(name)
            elif len(found) > 1 and any(text in found[0] for text in texts):
                echoing.add(name)
    return echoing - telling


def _differences(listings: Sequence[Listed], volatile: frozenset[str]) -> Iterable[str]:
    """Parts that differ between lists, in links from rows that are otherwise the same."""
    sightings: dict[object, list[dict[str, str]]] = defaultdict(list)
    for _, rows in listings:
        links: dict[object, list[str]] = defaultdict(list)
        for row in rows:
            stable = (
                text
                for name, text in row.cells.items()
                if name not in volatile and "://" not in text
            )
            if row.url:
                links[urlsplit(_SESSION_IN_PATH.sub("", row.url)).path, *stable].append(row.url)
        for look, urls in links.items():
            if len(urls) == 1:
                sightings[look].append(_parts(urls[0]))
    again = [parts for parts in sightings.values() if len(parts) > 1]
    for name in {name for parts in again for link in parts for name in link}:
        # A rare difference is two records that look alike, not a passing part.
        if 3 * sum(len({link.get(name) for link in parts}) > 1 for parts in again) >= len(again):
            yield name
