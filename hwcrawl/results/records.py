"""Cutting a list into records, so that everything in it belongs to one.

A selector finds one element of each record. What lies between two of them is either a *trailer*
of the first, such as a summary row, or a *heading* of those that follow, such as a date over a
day's cases. The ends of the list tell which: a heading also stands before the first record, and a
trailer after the last. A line that opens every record is just a heading with one record under it.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse, islice
from typing import NamedTuple

from hwcrawl.languages import words_of
from hwcrawl.results.blocks import Block, blocks_of
from hwcrawl.results.content import has_digit
from hwcrawl.results.non_records import is_advert, is_header_row
from hwcrawl.results.page import Element, names_of
from hwcrawl.results.totals import speaks_of_count

TAKEN = "data-taken"
"""The attribute that marks where a record stood."""
_LEVELS_ABOVE = 3
"""A page with one group has its heading outside the list: above a tbody, table and wrapper."""
_MOST_HEADINGS = 3
"""How many blocks before a group may be its headings: a month, a day and a kind, say."""
_MENU = re.compile(r"nav|menu|crumb")
_LONGEST_NAME = 60
_RARE = 0.6
"""What follows fewer of the records than this is no regular part of them."""


@dataclass(frozen=True)
class Grouping:
    """The parts that blocks of each kind play between a site's records."""

    headings: frozenset[str] = frozenset()
    trailers: Mapping[str, int] = field(default_factory=dict)
    """The most that were seen after one record. Nothing else marks the end of the last."""


@dataclass(slots=True, eq=False)
class ListItem:
    """The parts of the page that make up one record."""

    element: Element
    """The one that was selected."""
    block: Block
    headings: Sequence[Block] = ()
    trailers: Sequence[Block] = ()


class Stray(NamedTuple):
    """A block in or beside the list that belongs to no record."""

    block: Block
    records_before: int


@dataclass(slots=True)
class _Gap:
    """The blocks between two neighbours, each of which is a record or holds some."""

    blocks: list[Block]
    is_first: bool
    is_last: bool
    follows_record: bool
    is_beside_record: bool = False
    """A record comes next, or at the end came last. Otherwise a holder of records does."""

    def role_of(self, block: Block) -> str:
        return block.kind if self.is_beside_record else f"{block.kind} over a group"

    def may_head(self, block: Block) -> bool:
        """Beside a record it may be any of its lines. Over a group it is short, and no menu."""
        is_menu = len(block.links) > _MOST_HEADINGS or any(
            _MENU.search(names_of(e)) for e in block.elements
        )
        return self.is_beside_record or (block.is_short and not is_menu)


class Region:
    """The part of a page around the selected elements."""

    def __init__(
        self, selected: Sequence[Element], header: Sequence[str] = (), *, looks_above: bool = True
    ) -> None:
        self.adverts: list[Block] = []
        self._header = header
        self._records = set(selected)
        self._holders = _ancestors(selected)
        self._records -= self._holders.keys()  # A table that lays out the page may match as well.
        self._units = self._records | self._holders.keys()
        self._gaps_in: dict[Element, list[tuple[_Gap, Block | None]]] = {}
        self._root = self._top = _common_ancestor([e for e in selected if e in self._records])
        if self._root is not None and looks_above:
            self._top = [self._root, *islice(self._root.iterancestors(), _LEVELS_ABOVE)][-1]

    def __len__(self) -> int:
        return len(self._records)

    def cut(self, grouping: Grouping) -> tuple[list[ListItem], list[Stray]]:
        """The records, and the blocks among or beside them that belong to none."""
        items: list[ListItem] = []
        strays: list[Stray] = []
        stack = [] if self._top is None else [self._cut(self._top, {}, grouping, items, strays)]
        while stack:  # Unclosed tags may nest a list too deeply for recursion.
            if (inner := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(self._cut(*inner, grouping, items, strays))
        return items, strays

    def _cut(
        self,
        parent: Element,
        headings: dict[str, list[Block]],
        grouping: Grouping,
        items: list[ListItem],
        strays: list[Stray],
    ) -> Iterator[tuple[Element, dict[str, list[Block]]]]:
        """Add the records directly in `parent`, and yield each holder of further ones."""
        above = [block for blocks in headings.values() for block in blocks]
        for gap, unit in self._gaps(parent):
            rest: Sequence[Block] = gap.blocks
            if rest and unit:
                rest = _take_headings(gap, grouping.headings, headings)
                above = [block for blocks in headings.values() for block in blocks]
            if rest and gap.follows_record:
                items[-1].trailers, rest = _take_trailers(rest, grouping, gap.is_last)
            if rest and self._root in (parent, *parent.iterancestors()):
                strays += (Stray(block, len(items)) for block in rest)
            if unit and unit.selected is not None and unit.selected in self._records:
                items.append(ListItem(unit.selected, unit, above))
            elif unit and unit.selected is not None:
                yield unit.selected, dict(headings)

    def _gaps(self, parent: Element) -> list[tuple[_Gap, Block | None]]:
        """Each gap in `parent`, with the record or holder that ends it."""
        if found := self._gaps_in.get(parent):
            return found
        found = self._gaps_in[parent] = []
        gap = _Gap([], is_first=True, is_last=False, follows_record=False)
        for block in blocks_of(parent, self._units):
            if block.selected is not None:
                gap.is_beside_record = block.selected in self._records
                found.append((gap, block))
                gap = _Gap([], is_first=False, is_last=False, follows_record=gap.is_beside_record)
            elif is_advert(block):
                self.adverts.append(block)
            elif not (is_header_row(block, self._header) or block.is_pager):
                gap.blocks.append(block)
        gap.is_last, gap.is_beside_record = True, gap.follows_record
        found.append((gap, None))
        return found

    def levels(self) -> Iterator[tuple[list[_Gap], bool]]:
        """The gaps of each element that holds records, and whether it holds only some of them."""
        outer = [] if self._root is None else [self._root, *self._root.iterancestors()]
        unseen = set() if self._top is None else set(self._top.iterancestors())
        for holder in self._holders:
            if holder not in unseen:
                yield [gap for gap, _ in self._gaps(holder)], holder not in outer


def _ancestors(elements: Iterable[Element]) -> dict[Element, None]:
    """In a fixed order, so that the same pages always teach the same layout."""
    found: dict[Element, None] = {}
    for element in elements:
        parent = element.getparent()
        while parent is not None and parent not in found:
            found[parent] = None
            parent = parent.getparent()
    return found


def _common_ancestor(elements: Sequence[Element]) -> Element | None:
    if not elements:
        return None
    around_last = set(elements[-1].iterancestors())
    return next((each for each in elements[0].iterancestors() if each in around_last), None)


def heading_level(block: Block) -> str:
    """Headings of one level replace each other, however their markup differs."""
    return f"{block.tag} {'dated' if block.is_dated else 'title' if block.is_title else ''}"


def _take_headings(
    gap: _Gap, kinds: frozenset[str], headings: dict[str, list[Block]]
) -> Sequence[Block]:
    """Put the gap's headings in force, and give the blocks that come before them."""
    reach = len(gap.blocks) - _MOST_HEADINGS if gap.is_first else 0
    places = [
        n
        for n, block in enumerate(gap.blocks)
        if n >= reach and gap.role_of(block) in kinds and gap.may_head(block)
    ]
    opened: dict[str, list[Block]] = {}
    for place, end in zip(places, [*places[1:], len(gap.blocks)], strict=False):
        blocks = list(filter(gap.may_head, gap.blocks[place:end][:_MOST_HEADINGS]))
        level = heading_level(gap.blocks[place])
        # Two lines may open a record, but of two days over a group the first had no records.
        is_further_line = gap.is_beside_record and not (blocks[0].is_dated or blocks[0].is_title)
        opened[level] = [*opened.get(level, ()), *blocks] if is_further_line else blocks
    for level, blocks in opened.items():
        while level in headings:  # A new month also ends the day under the old one.
            headings.popitem()
        headings[level] = blocks
    return gap.blocks[: places[0]] if places else gap.blocks


def _take_trailers(
    blocks: Sequence[Block], grouping: Grouping, is_last: bool
) -> tuple[Sequence[Block], Sequence[Block]]:
    """The blocks that belong to the record before them, and the rest."""
    if not is_last:
        return blocks, ()
    seen: Counter[str] = Counter()
    for place, block in enumerate(blocks):
        seen[block.kind] += 1
        is_foreign = seen[block.kind] > grouping.trailers.get(block.kind, 0) and block.tag != "dd"
        if is_foreign or speaks_of_count(block.text):
            return blocks[:place], blocks[place:]
    return blocks, ()


@dataclass(slots=True)
class _Places:
    """Where blocks of one kind were seen."""

    example: Block
    is_beside_record: bool
    levels: int = 0
    """In how many holders."""
    opening: int = 0
    closing: int = 0
    between_records: int = 0
    between_groups: int = 0
    just_before: int = 0
    """In how many gaps it was the last block."""
    opens_several: bool = False
    """It opens more than one holder on a page."""
    record_gaps: int = 0
    """How many gaps between records those holders have."""
    titles: list[str] = field(default_factory=list)
    """Its text wherever it was the last thing before a list, and could be a group's name."""

    def names_groups(self, typed: Sequence[str]) -> bool:
        """Whether it heads pages that each have one group. It then varies, and not as an echo."""
        if self.between_records or self.closing or len(set(self.titles)) < 2:
            return False
        titles = [set(words_of(title)) for title in self.titles]
        if not self.example.is_dated:  # "Results (12)" varies only by its count.
            titles = [set(filterfalse(has_digit, words)) for words in titles]
        shared, echoes = set.intersection(*titles), set(words_of(" ".join(typed)))
        own = [title - shared for title in titles]
        return all(words and (words <= echoes or not words & echoes) for words in own)

    def is_heading(self) -> bool:
        block = self.example
        opens = self.opening > 0 and 2 * self.opening >= self.levels
        if block.tag == "dd":
            return False
        if not self.between_records:
            if self.between_groups:
                return block.is_short and (opens or block.is_dated or block.is_title)
            is_banner = (
                self.is_beside_record
                and block.tag == "tr"
                and len(block.elements[0]) == 1
                and block.is_short
            )
            return opens and (is_banner or (self.opens_several and block.is_short))
        is_rare = self.between_records < _RARE * self.record_gaps
        if not is_rare:
            return opens and self.closing < self.opening
        stands_out = block.is_title or block.is_dated or block.tag == "tr" or " " in block.kind
        is_last_in_gap = 2 * self.just_before > self.between_records
        return stands_out and (opens or (block.is_title and is_last_in_gap and not self.closing))


def learn_grouping(regions: Iterable[Region], typed: Sequence[str] = ()) -> Grouping:
    places: dict[str, _Places] = {}
    gaps: list[_Gap] = []
    for region in regions:
        opened: Counter[str] = Counter()
        for level, is_group in region.levels():
            opening = _note_places(level, places)
            opened.update(opening if is_group else ())
            gaps += (gap for gap in level if gap.blocks and gap.follows_record and not gap.is_last)
        for kind, count in opened.items():
            places[kind].opens_several |= count > 1
    headings = frozenset(
        kind for kind, seen in places.items() if seen.is_heading() or seen.names_groups(typed)
    )
    trailers: Counter[str] = Counter()
    for gap in gaps:
        trailers |= Counter(block.kind for block in _take_headings(gap, headings, {}))
    return Grouping(headings, dict(trailers))


def _note_places(level: Sequence[_Gap], places: dict[str, _Places]) -> set[str]:
    """Count where each kind stands in one holder, and give the kinds that open it."""
    first, *inner, last = level
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def note(gap: _Gap, blocks: Sequence[Block], place: str) -> None:
        for kind, block in {gap.role_of(block): block for block in blocks}.items():
            places.setdefault(kind, _Places(block, gap.is_beside_record))
            counts[kind][place] += 1

    longest = max((len(gap.blocks) for gap in inner), default=0)
    opening = first.blocks[-min(longest or _MOST_HEADINGS, _MOST_HEADINGS) :]
    note(first, [block for block in opening if not speaks_of_count(block.text)], "opening")
    for block in opening[-1:]:
        is_name = block.is_title or block.is_dated or not has_digit(block.text)
        if (
            is_name
            and len(block.text) <= _LONGEST_NAME
            and not block.links
            and first.role_of(block) in places
        ):
            places[first.role_of(block)].titles.append(block.text)
    note(last, last.blocks[:longest], "closing")
    for gap in inner:
        if gap.blocks:
            note(gap, gap.blocks, "records" if gap.follows_record else "groups")
            note(gap, gap.blocks[-1:], "just before")
    record_gaps = sum(gap.follows_record for gap in inner)
    for kind, count in counts.items():
        seen = places[kind]
        seen.levels += 1
        seen.opening += count["opening"]
        seen.closing += count["closing"]
        seen.between_records += count["records"]
        seen.between_groups += count["groups"]
        seen.just_before += count["just before"]
        seen.record_gaps += record_gaps
    return {kind for kind, count in counts.items() if count["opening"]}


def remove(items: Sequence[ListItem]) -> None:
    """Empty the records, so that their words are not taken for the page's."""
    for item in items:
        for block in (item.block, *item.trailers):
            for element in block.elements:
                element.clear(keep_tail=not block.is_line)
        item.block.elements[0].set(TAKEN, "")
    for heading in {block for item in items for block in item.headings}:
        for element in heading.elements:
            element.clear(keep_tail=not heading.is_line)
