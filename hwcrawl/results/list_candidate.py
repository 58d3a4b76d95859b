"""What one selector finds in the samples, and whether experiment shows it to be the answer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from hwcrawl.results import words
from hwcrawl.results.acceptance import without
from hwcrawl.results.blocks import Block
from hwcrawl.results.candidates import may_stand_alone
from hwcrawl.results.non_records import is_named_advert
from hwcrawl.results.page import Element
from hwcrawl.results.records import ListItem, Region, Stray, learn_grouping
from hwcrawl.results.shapes import Shape
from hwcrawl.results.totals import speaks_of_count
from hwcrawl.results.urls import Address
from hwcrawl.results.weights import BlockContent, WeighedPage
from hwcrawl.results.xpaths import compiled

_HAS_HEADER = compiled(
    "boolean((../tr[1] | ../tr[*[2]][1] | ../../thead/tr)[th[2] or ../../thead]"
    "[not(td[normalize-space()]) or ../../thead])"
)
MOSTLY_LINKED = 0.85


@dataclass(slots=True)
class Member:
    """A would-be record."""

    item: ListItem
    element: Element
    mass: float
    shape: Shape
    trailers: Sequence[BlockContent]
    texts: list[str]
    links: list[tuple[str, str]]
    captions: list[str]
    dates: int
    has_digits: bool
    unlinked: int

    @property
    def is_message(self) -> bool:
        tests = (words.says_no_match, words.says_too_many, speaks_of_count)
        return any(test(text) for text in self.texts[:3] for test in tests)


def _member(item: ListItem, page: WeighedPage, opening: Sequence[Block]) -> Member:
    """`opening` are the headings that stand over this member alone."""
    own, *trailers = (page.content(block) for block in (item.block, *item.trailers))
    contents = [own, *trailers, *map(page.content, opening)]
    return Member(
        item,
        item.element,
        sum(content.mass for content in contents),
        own.shape,
        trailers,
        [text for content in contents for text in content.texts],
        [link for content in contents for link in content.links],
        [caption for content in contents for caption in content.captions],
        sum(len(content.dates) for content in contents),
        any(content.has_digits for content in contents),
        sum(content.unlinked for content in contents),
    )


def _members(items: Sequence[ListItem], page: WeighedPage) -> list[Member]:
    items = [item for item in items if page.content(item.block).texts or item.block.links]
    headed = Counter(block for item in items for block in item.headings)
    own = {block for block, count in headed.items() if count == 1}
    if not len(own) >= len(items) > 1:  # These head small groups, and do not open each record.
        own = set()
    members = (_member(item, page, [b for b in item.headings if b in own]) for item in items)
    found = [member for member in members if member.texts]
    # A few adverts will be taken out, and must not count against the plain selector.
    plain = [member for member in found if not is_named_advert(member.element)]
    return plain if 2 * len(plain) > len(found) else found


class ListCandidate:
    def __init__(self, selector: str, selected: dict[WeighedPage, Sequence[Element]]) -> None:
        self.selector = selector
        regions = {page: Region(found, looks_above=False) for page, found in selected.items()}
        grouping = learn_grouping(region for page, region in regions.items() if not page.is_empty)
        self.shown: dict[WeighedPage, list[Member]] = {}
        self.strays: dict[WeighedPage, list[Stray]] = {}
        for page, region in regions.items():
            items, self.strays[page] = region.cut(grouping)
            self.shown[page] = _members(items, page)
        self.lists = {p: found for p, found in self.shown.items() if found and not p.is_empty}
        self.members = [member for found in self.lists.values() for member in found]
        self.longest = max(map(len, self.lists.values()), default=0)
        self.mass = sum(member.mass for member in self.members) or 1
        self.is_nested = sum(map(len, selected.values())) > sum(map(len, regions.values()))

    @cached_property
    def _link_counts(self) -> Counter[str]:
        """For each shape of address, how many members have one that no neighbour has."""
        counts: Counter[str] = Counter()
        for found in self.lists.values():
            # A record may stand in each of a few sections, such as matches by title and by text.
            parents = [member.element.getparent() for member in found]
            sections = parents if len(set(parents)) <= 3 else [None] * len(found)
            firsts = {
                (section, *link)
                for section, member in zip(sections, found, strict=True)
                for link in dict(reversed(member.links)).items()
            }
            counts.update(shape for _, shape, _ in firsts)
        return counts

    @cached_property
    def link_shape(self) -> str:
        return max(sorted(self._link_counts), key=self._link_counts.__getitem__, default="")

    @property
    def linked(self) -> float:
        """The share of the members that have a link of their own."""
        return self._link_counts[self.link_shape] / len(self.members)

    @cached_property
    def is_table(self) -> bool:
        first = self.members[0].element
        return first.tag == "tr" and bool(_HAS_HEADER(first))

    @cached_property
    def _keys(self) -> dict[WeighedPage, set[str]]:
        """What tells members apart: their links, or their texts without any query's echo."""
        typed = [text for page in self.shown for text in page.sample.typed]
        return {
            page: {
                dict(reversed(member.links)).get(self.link_shape)
                or without(" ".join(member.texts), typed)
                for member in found
            }
            for page, found in self.shown.items()
        }

    @cached_property
    def is_confirmed(self) -> bool:
        """Whether a real query listed something that another probe did not."""
        if self.is_restless and len(set(map(len, self.shown.values()))) == 1:
            return False
        shown = self._keys
        # An error page lacks the sidebar too, but a nonsense probe will have shown that.
        unmoved = {key for page, keys in shown.items() if page.sample.nonsense for key in keys}
        # What a real query shares with a nonsense one is no answer to it.
        moved = {
            page: keys - unmoved if page.sample.typed else keys for page, keys in shown.items()
        }
        return any(
            records - others and self._may_confirm(page, other)
            for page, records in moved.items()
            for other, others in shown.items()
            if others or other.sample.nonsense or (other.sample.typed and records - unmoved)
        )

    def _may_confirm(self, page: WeighedPage, other: WeighedPage) -> bool:
        if not page.is_form:
            return not page.sample.nonsense
        # Any front page has lists that a result page lacks.
        same_page = Address.of(page.page.url).path == Address.of(other.page.url).path
        return same_page and self.is_table

    @cached_property
    def is_restless(self) -> bool:
        """Whether it is there and changes with nothing to find, as a sidebar of picks does."""
        idle = [keys for page, keys in self._keys.items() if page.is_form or page.sample.nonsense]
        changes = all(idle) and len(set(map(frozenset, idle))) > 1
        is_counted = any(len(found) in page.announced for page, found in self.shown.items())
        return changes and not is_counted and not self.is_table

    @property
    def is_possible(self) -> bool:
        """Whether it is worth weighing. A lone member needs a header, a link or a count."""
        if not self.members or self._is_boilerplate():
            return False
        if self.longest > 2 or self.is_table:
            return True
        is_counted = any(len(found) in page.announced for page, found in self.lists.items())
        if is_counted:
            return True
        if self.longest == 1:
            return self.linked > MOSTLY_LINKED and may_stand_alone(self.members[0].element)
        return self.linked > MOSTLY_LINKED or not any(member.is_message for member in self.members)

    def _is_boilerplate(self) -> bool:
        """Whether the no-match page shows much the same, or other picks as every page does."""
        on_empty = {key for page, keys in self._keys.items() if page.is_empty for key in keys}
        if on_empty and self.is_restless and not self.is_confirmed:
            return True
        return fmean(key in on_empty for page in self.lists for key in self._keys[page]) >= 0.5
