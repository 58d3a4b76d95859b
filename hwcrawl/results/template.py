"""Giving each fragment of a record its field.

A table's cell goes to the column of its header, and a labelled text to that of its label. Other
texts are lined up with the fields at their path by what they hold as well as by their order, so a
line that some records lack shifts nothing.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hwcrawl.results.content import kind_of_text, pattern_of
from hwcrawl.results.fragments import Fragment, Splitter

URL_SUFFIX = " url"
IMAGE = f"image{URL_SUFFIX}"
_FIRST_WORD = re.compile(r"\W*([^\W\d]+)")
_FOLDER = re.compile(r"(?:\w+://[^/]+)?/?[^/?=\d]*[/?=]?")
_WEIGHTS = {
    "style": 1.5,
    "kind": 1.0,
    "link": 1.0,
    "word": 0.6,
    "form": 0.5,
    "length": 0.4,
    "after": 0.4,
}
"""The author's own class says most, then what sort of value it is, and least what it follows."""
_MOST_BUILDS = 1000
_SAME_PATH = 0.3
"""Any match beats none, but one good match beats several that share only their path."""


class Profile(NamedTuple):
    """What the fragments of one field have looked like."""

    seen: frozenset[str] = frozenset()
    typical: frozenset[str] = frozenset()
    """The traits that nearly all had, so that to lack one counts against a match."""
    share: float = 0
    """Of the records, how many had the field. Other things being equal, the commoner wins."""


@dataclass(frozen=True)
class LearnedField:
    name: str
    label: str = ""
    is_cell: bool = False
    """The label is a table's header."""
    path: str = ""
    profile: Profile = field(default_factory=Profile)
    boilerplate: str = ""
    """The template's own text at this place, such as "View"."""
    links: tuple[str, ...] = ()
    """The column of each of its links. An empty name drops a link that acts."""
    own_link: int | None = None
    """Which of them leads to the record's own page."""


@dataclass(frozen=True)
class RecordTemplate:
    fields: tuple[LearnedField, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    """The columns that every row gets, each with an XPath that finds it in a typical record.

    Any other field only repeated these in the samples, and gets a cell when it says more.
    """
    link: str = ""
    """The like XPath of the record's own link."""
    image: str = ""
    """The XPath of the address of the record's picture."""
    splitter: Splitter = field(default_factory=Splitter)
    compound: frozenset[str] = frozenset()
    """The headers whose cells are also split into their parts."""
    page_date: str = ""
    """Selects the texts above the list whose date belongs to its records."""
    ditto: str = ""
    """A first column that gives a date only where it changes."""
    volatile: frozenset[str] = frozenset()
    """The columns from around the records, which another query may show otherwise."""

    @cached_property
    def by_header(self) -> Mapping[str, LearnedField]:
        return {each.label: each for each in self.fields if each.is_cell}

    @cached_property
    def _by_label(self) -> Mapping[str, LearnedField]:
        return {each.label: each for each in self.fields if each.label and not each.is_cell}

    @cached_property
    def _by_path(self) -> Mapping[str, list[LearnedField]]:
        found: dict[str, list[LearnedField]] = {}
        for each in self.fields:
            if not each.label:
                found.setdefault(each.path, []).append(each)
        return found

    @cached_property
    def _placed(self) -> dict[tuple[str, ...], list[LearnedField | None]]:
        return {}

    def place(self, fragments: Sequence[Fragment]) -> Sequence[LearnedField | None]:
        """The field of each fragment, if it has one."""
        # Records that have every field at their paths are placed alike, whatever they hold.
        build = tuple([fragment.label or fragment.path for fragment in fragments])
        if known := self._placed.get(build):
            return known
        found = [self._by_label.get(fragment.label) for fragment in fragments]
        is_by_order = True
        for path, places in places_by_path(fragments).items():
            fields = self._by_path.get(path, ())
            if len(fields) == len(places):
                for place, each in zip(places, fields, strict=True):
                    found[place] = each
            elif fields:
                is_by_order = False
                given = [traits_of(fragments, place) for place in places]
                matches = line_up(given, [each.profile for each in fields])
                for place, match in zip(places, matches, strict=True):
                    found[place] = None if match is None else fields[match]
        if is_by_order and len(self._placed) < _MOST_BUILDS:
            self._placed[build] = found
        return found


def places_by_path(fragments: Sequence[Fragment]) -> dict[str, list[int]]:
    """Where the unlabelled fragments of each path are."""
    places: dict[str, list[int]] = {}
    for place, fragment in enumerate(fragments):
        if not fragment.label:
            places.setdefault(fragment.path, []).append(place)
    return places


def traits_of(fragments: Sequence[Fragment], place: int) -> frozenset[str]:
    """What one of a record's fragments looks like."""
    fragment, before = fragments[place], fragments[place - 1]
    traits = [
        f"kind {kind_of_text(fragment.text)}",
        f"form {pattern_of(fragment.text)[:12]}",
        f"length {fragment.text.count(' ').bit_length()}",
        f"after {before.label or before.place if place else ''}",
    ]
    if fragment.style:
        traits.append(f"style {fragment.style}")
    if word := _FIRST_WORD.match(fragment.text):
        traits.append(f"word {word[1]}")
    if fragment.links and (folder := _FOLDER.match(fragment.links[0])):
        traits.append(f"link {folder[0]}")
    return frozenset(traits)


def line_up(given: Sequence[Set[str]], wanted: Sequence[Profile]) -> list[int | None]:
    """For each of `given`, the place of its match in `wanted`: the likest that keep the order.

    >>> fields = [Profile(frozenset({f"kind {kind}"})) for kind in ("text", "date", "year")]
    >>> line_up([{"kind text"}, {"kind year"}], fields)
    [0, 2]
    """
    likeness = [[_likeness(one, other) for other in wanted] for one in given]
    best = [[0.0] * (len(wanted) + 1) for _ in range(len(given) + 1)]
    for i in reversed(range(len(given))):
        for j in reversed(range(len(wanted))):
            best[i][j] = max(best[i + 1][j + 1] + likeness[i][j], best[i + 1][j], best[i][j + 1])
    places: list[int | None] = []
    j = 0
    while (i := len(places)) < len(given):
        if j < len(wanted) and best[i][j] == best[i + 1][j + 1] + likeness[i][j]:
            places.append(j)
            j += 1
        elif best[i][j] == best[i + 1][j]:
            places.append(None)
        else:
            j += 1
    return places


def _likeness(given: Set[str], wanted: Profile) -> float:
    prior = _SAME_PATH + wanted.share / 4
    return prior + _weight(given & wanted.seen) - _weight(wanted.typical - given) / 2


def _weight(traits: Set[str]) -> float:
    return sum(_WEIGHTS[trait.partition(" ")[0]] for trait in sorted(traits))
