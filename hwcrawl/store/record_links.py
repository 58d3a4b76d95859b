"""Which parts of a link name its record, and which only the query, the session or the clock.

A link's parts are its parameters by name, its path's segments as "/3", and its fragment as "#".
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote_plus

from hwcrawl.urls import without_session

_TOKEN = re.compile(
    r"(?=.*\d)(?=.*[a-z])(?:[\da-f]{16,}|(?=.*(?-i:[A-Z]))[\w+/=.-]{20,})"  # A hash or a signature.
    r"|[12]\d{9}(?:\d{3})?",  # A Unix time, in seconds or milliseconds.
    re.IGNORECASE,
)
_STILL_APART = 0.8
"""The share of a list's links that must still differ. The rest may be one record shown twice."""


@dataclass(frozen=True)
class SeenLink:
    """A link in a list that a probe returned."""

    url: str
    look: Hashable
    """The rest of its row."""
    typed: Sequence[str] = ()

    @cached_property
    def parts(self) -> dict[str, str]:
        return _parts(self.url)


@dataclass(frozen=True)
class LinkRule:
    """How to treat the links of one column. A part is kept unless there is a reason to drop it."""

    passing: frozenset[str] = frozenset()
    """Parts that were seen to change, or to echo the query."""
    tokens: frozenset[str] = frozenset()
    """Parts that only look as if they change. The address may need them; the id does not."""
    spare: frozenset[str] = frozenset()
    """Parts without which the links of each list still differed."""
    known: tuple[str, ...] = ()
    """All the parts that were seen, in order."""
    constants: dict[str, str] = field(default_factory=dict)
    """The parameters that all links had alike, with their values as written."""

    def address(self, url: str) -> str:
        """The link as the feed shows it. A path cannot do without any of its segments."""
        return _without(url, [name for name in self.passing if not name.startswith("/")])

    def identifying(self, url: str) -> str:
        """The link as an id sees it."""
        url = _without(url, self.passing | self.tokens)
        pinned = {n: v for n, v in self.constants.items() if n in self.passing and n != "#"}
        if not pinned:
            return url
        # A constant that turned out to change is in earlier runs' ids, so it is put back.
        parts = _parts(url) | pinned
        names = (
            n for n in dict.fromkeys([*self.known, *parts]) if n in parts and n[:1] not in "/#"
        )
        query = "&".join(f"{name}={parts[name]}" for name in names)
        return re.split("[?#]", url)[0] + "?" + query + "".join(url.partition("#")[1:])

    def essential(self, url: str) -> str:
        """What any two links to one record have in common."""
        return _without(url, self.passing | self.tokens | self.spare)

    def without_echoes(self, urls: Sequence[str], typed: Sequence[str], page: int) -> list[str]:
        """A page's links, less echoes of its query or its number that no probe showed."""
        restored: dict[str, str] = {}
        for name, value in _common_parameters(urls).items():
            usual = self.constants.get(name)
            if usual is None:
                if name not in self.known and echoes_query(value, typed):
                    restored[name] = ""
            elif _is_place(value, usual, page, len(urls)) or _extends(value, usual, typed):
                restored[name] = f"{name}={usual}"
        if restored:
            urls = [_rewritten(url, restored) for url in urls]
        return [self._without_highlighting(url, typed) for url in urls] if typed else list(urls)

    def _without_highlighting(self, url: str, typed: Sequence[str]) -> str:
        """Only some of a page's links may carry the query, for their pages to highlight it."""
        parts, needed = _parts(url), set(self.known) - self.spare - self.passing
        if not needed or needed - parts.keys():
            return url
        asked = {text.casefold() for text in typed}
        further = (name for name in parts.keys() - needed if not name.startswith("/"))
        echoes = [name for name in further if unquote_plus(parts[name]).casefold() in asked]
        is_named_by_rest = any(not name.startswith("/") for name in needed) or not self.spare
        return _without(url, echoes) if echoes and is_named_by_rest else url


def learn_link_rule(lists: Sequence[Sequence[SeenLink]]) -> LinkRule:
    every = [link for links in lists for link in links]
    names = dict.fromkeys(name for link in every for name in link.parts)
    values = {name: {link.parts.get(name) for link in every} for name in names}
    echoes = {name for links in lists for name in _echoed(links)} - _varying_within(lists)
    highlights = _optional_echoes(lists)
    passing = highlights | _droppable(sorted(echoes | _seen_to_change(lists)), lists, highlights)
    like_tokens = [n for n, seen in values.items() if all(v and _is_token(v) for v in seen)]
    tokens = _droppable([*like_tokens[::-1], *row_numbers(lists)], lists, passing)
    # Sites put the record's own number first, so later parameters are tried for dropping first.
    parameters = [name for name in reversed(values) if not name.startswith("/")]
    spare = _droppable(parameters, lists, passing | tokens)
    if len({link.look for link in every}) == 1:
        spare = _spare_by_shape(every[0].url)
    constants = {n: v for n in spare for v in values[n] if len(values[n]) == 1 and v is not None}
    return LinkRule(
        frozenset(passing), frozenset(tokens), frozenset(spare), tuple(values), constants
    )


def differ_by_page(earlier: str, url: str, page: Sequence[str]) -> bool:
    """Whether two links differ only in what all the links of the second one's page have alike."""
    common = _common_parameters(page) if len(set(page)) > 1 else {}
    return _without(earlier, common) == _without(url, common)


def row_numbers(lists: Sequence[Sequence[SeenLink]]) -> list[str]:
    """The parameters that count the rows of every list, from 0 or from 1."""
    every = [[link.parts for link in links] for links in lists if links]
    longest = max(every, key=len, default=[])

    def counts(name: str, parts: Sequence[dict[str, str]]) -> bool:
        values = [each[name] for each in parts if name in each]  # An advert's link lacks it.
        return any(values == [str(start + n) for n in range(len(values))] for start in (0, 1))

    uses = Counter(name for parts in longest for name in parts if not name.startswith("/"))
    names = [name for name, count in uses.items() if count > max(1, len(longest) // 2)]
    # A list in order of `id` counts from 1 as well.
    candidates = (name for name in names if not is_named_id(name))
    return [name for name in candidates if all(counts(name, parts) for parts in every)]


def _droppable(
    names: Iterable[str], lists: Sequence[Sequence[SeenLink]], gone: set[str]
) -> set[str]:
    """Those of the parts, tried in order, that no list needs to tell its rows apart."""

    def distinct(dropped: set[str]) -> list[int]:
        return [len({_without(link.url, dropped) for link in links}) for links in lists]

    def keeps_apart(dropped: set[str]) -> bool:
        return all(
            left >= _STILL_APART * all_
            for left, all_ in zip(distinct(dropped), needed, strict=True)
        )

    if all(len(links) < 2 for links in lists):  # Taken together, they still show different rows.
        lists = [list({link.look: link for links in lists for link in links}.values())]
    needed = distinct(gone)
    found: set[str] = set()
    # One row alone would let every part go.
    if any(len(links) > 1 for links in lists):
        for name in names:
            if name not in gone and keeps_apart(gone | found | {name}):
                found.add(name)
    return found


def _spare_by_shape(url: str) -> set[str]:
    """With only one record to go by: a number at the path's end names it, or else an `id`."""
    parts = _parts(url)
    parameters = {name for name in parts if not name.startswith("/")}
    ids = set(filter(is_named_id, parameters))
    last_segment = [text for name, text in parts.items() if name not in parameters][-1]
    return parameters - ids if ids or any(map(str.isdigit, last_segment)) else set()


def is_named_id(name: str) -> bool:
    return name.lower().endswith("id")


def _seen_to_change(lists: Sequence[Sequence[SeenLink]]) -> set[str]:
    """Parts that differ between lists, in links from rows that are otherwise the same."""
    sightings: dict[Hashable, list[dict[str, str]]] = defaultdict(list)
    for links in lists:
        looks = Counter(link.look for link in links)
        for link in links:
            if looks[link.look] == 1:
                sightings[link.look].append(link.parts)
    again = [seen for seen in sightings.values() if len(seen) > 1]
    names = {name for seen in again for parts in seen for name in parts}
    # A rare difference is two records that look alike, not a passing part.
    return {
        name
        for name in names
        if 3 * sum(len({parts.get(name) for parts in seen}) > 1 for seen in again) >= len(again)
    }


def _echoed(links: Sequence[SeenLink]) -> set[str]:
    common = _common_parameters([link.url for link in links])
    return {name for name, value in common.items() if echoes_query(value, links[0].typed)}


def _optional_echoes(lists: Sequence[Sequence[SeenLink]]) -> set[str]:
    """Parameters that never hold anything but the query, and that some links of a list lack."""
    optional: set[str] = set()
    otherwise_used: set[str] = set()
    for links in filter(None, lists):
        asked = {text.casefold() for text in links[0].typed}
        pairs = Counter(pair for link in links for pair in link.parts.items())
        for (name, value), count in pairs.items():
            if name.startswith("/") or unquote_plus(value).casefold() not in asked:
                otherwise_used.add(name)
            elif 1 < count < len(links):
                optional.add(name)
    return optional - otherwise_used


def _varying_within(lists: Sequence[Sequence[SeenLink]]) -> set[str]:
    return {
        name
        for links in lists
        for name in {name for link in links for name in link.parts}
        if len({link.parts.get(name) for link in links}) > 1
    }


def _is_token(value: str) -> bool:
    return bool(_TOKEN.fullmatch(unquote_plus(value).replace(" ", "+")))


def echoes_query(value: str, typed: Sequence[str]) -> bool:
    # One letter is found in most values by chance.
    plain = unquote_plus(value).casefold()
    return any(text.casefold() in plain for text in typed if len(text) > 1)


def _extends(value: str, usual: str, typed: Sequence[str]) -> bool:
    """Whether a value is the usual one with typed text put in, as `words:oak` is of `words:`."""
    plain = unquote_plus(value)
    return any(plain.replace(text, "", 1) == unquote_plus(usual) for text in typed)


def _is_place(value: str, first: str, page: int, rows: int) -> bool:
    """Whether a value counts pages or rows, from 0 or from 1."""
    return first in ("0", "1") and value in (str(int(first) + n) for n in (page, page * rows))


def _common_parameters(urls: Sequence[str]) -> dict[str, str]:
    """The parameters, and the fragment, that all these links have alike."""
    common = {n: v for url in urls[:1] for n, v in _parts(url).items() if not n.startswith("/")}
    for url in urls[1:]:
        if not common:
            break
        common = dict(common.items() & _parts(url).items())
    return common


def _parts(url: str) -> dict[str, str]:
    rest, _, fragment = without_session(url).partition("#")
    path, _, query = rest.partition("?")
    parts = {f"/{place}": segment for place, segment in enumerate(path.split("/"))}
    parts |= {name: value for name, _, value in (p.partition("=") for p in query.split("&") if p)}
    return parts | {"#": fragment} if fragment else parts


def _without(url: str, names: Collection[str]) -> str:
    return _rewritten(url, dict.fromkeys(names, "")) if names else without_session(url).rstrip("?#")


def _rewritten(url: str, texts: dict[str, str]) -> str:
    """The link, less any session, with these texts in place of the named parts."""
    rest, _, fragment = without_session(url).partition("#")
    path, _, query = rest.partition("?")
    if any(name.startswith("/") for name in texts):
        path = "/".join(texts.get(f"/{n}", segment) for n, segment in enumerate(path.split("/")))
    query = "&".join(filter(None, (texts.get(p.partition("=")[0], p) for p in query.split("&"))))
    fragment = "" if "#" in texts else fragment
    return path + (query and f"?{query}") + (fragment and f"#{fragment}")
