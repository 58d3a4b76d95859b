"""Describing a would-be list by numbers, for the model in `lists` to weigh.

The features answer three questions. Is this the page's content, and not a menu? Is each member
one record, and neither a field nor a group of records? Did the list answer the probes?
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log, log1p
from statistics import fmean, median

from hwcrawl.results import words
from hwcrawl.results.acceptance import without
from hwcrawl.results.candidates import may_stand_alone
from hwcrawl.results.content import kind_of_text
from hwcrawl.results.fragments import split_label
from hwcrawl.results.page import HEADINGS, Element
from hwcrawl.results.records import ListItem, Region, Stray, learn_grouping
from hwcrawl.results.shapes import MeanShape, Shape
from hwcrawl.results.tables import header_above, heads_the_rest
from hwcrawl.results.totals import speaks_of_count
from hwcrawl.results.urls import Address
from hwcrawl.results.weights import WeighedPage
from hwcrawl.results.xpaths import compiled
from hwcrawl.urls import looks_like_file

_HAS_HEADER = compiled(
    "boolean((../tr[1] | ../tr[*[2]][1] | ../../thead/tr)[th[2] or ../../thead]"
    "[not(td[normalize-space()]) or ../../thead])"
)
_TITLE = ".//*[self::h1 or self::h2 or self::h3 or self::h4]/a"
_IN_TITLED_RECORD = compiled(
    f"not({_TITLE}) and boolean(ancestor::*[position() < 6]"
    f"[self::article or self::li or contains(@class, 'post')][count({_TITLE}) = 1]"
    f"[following-sibling::*[1]/{_TITLE} or preceding-sibling::*[1]/{_TITLE}])"
)
_FULL_RECORD = 150
"""The mass of a few fields. To weigh more is no further sign of being a record."""
_ALIKE = 0.8


@dataclass(slots=True)
class _Member:
    """A would-be record."""

    item: ListItem
    element: Element
    mass: float
    trailer_mass: float
    shape: Shape
    texts: list[str]
    links: list[tuple[str, str]]
    dates: int
    has_digits: bool
    unlinked: int


def _member(item: ListItem, page: WeighedPage) -> _Member:
    own, *trailers = contents = [page.content(block) for block in (item.block, *item.trailers)]
    return _Member(
        item,
        item.element,
        sum(content.mass for content in contents),
        sum(content.mass for content in trailers),
        own.shape,
        [text for content in contents for text in content.texts],
        [link for content in contents for link in content.links],
        sum(len(content.dates) for content in contents),
        any(content.has_digits for content in contents),
        sum(content.unlinked for content in contents),
    )


class ListCandidate:
    """What one selector finds in the samples."""

    def __init__(self, selector: str, selected: dict[WeighedPage, Sequence[Element]]) -> None:
        self.selector = selector
        regions = {page: Region(found, looks_above=False) for page, found in selected.items()}
        grouping = learn_grouping(region for page, region in regions.items() if not page.is_empty)
        self.shown: dict[WeighedPage, list[_Member]] = {}
        self._strays: dict[WeighedPage, list[Stray]] = {}
        for page, region in regions.items():
            items, self._strays[page] = region.cut(grouping)
            members = (_member(item, page) for item in items)
            self.shown[page] = [member for member in members if member.texts]
        self._lists = {p: found for p, found in self.shown.items() if found and not p.is_empty}
        self.members = [member for found in self._lists.values() for member in found]
        self._is_nested = sum(map(len, selected.values())) > sum(map(len, regions.values()))

    def features(self) -> dict[str, float]:
        found = self._as_content() | self._as_records() | self._as_whole() | self._as_answer()
        return {name: float(value) for name, value in found.items()}

    def _as_content(self) -> dict[str, float]:
        members, lists = self.members, self._lists
        longest = max(map(len, lists.values()))
        page_mass = sum(page.mass[page.page.root] for page in self.shown if not page.is_empty)
        share = sum(member.mass for member in members) / (page_mass or 1)
        urls = [url for member in members[:20] for _, url in member.links[:3]]
        in_page = [(member, page) for page, found in lists.items() for member in found]
        return {
            "size of member": log1p(min(median(member.mass for member in members), _FULL_RECORD)),
            "share of page": share,
            "small share of page": -log(min(share + 0.005, 0.3) / 0.3),
            "length": log1p(min(longest, 30)),
            "one member": longest == 1,
            "one unnamed member": longest == 1 and not may_stand_alone(members[0].element),
            "two members": longest == 2,
            "aside": fmean(member.element in page.aside for member, page in in_page),
            "holds search box": any(m.element in page.around_search_box for m, page in in_page),
            "dated": fmean(
                m.dates > 0 or any(b.is_dated for b in m.item.headings) for m in members
            ),
            "numbered": fmean(member.has_digits for member in members),
            "links to files": any(urls) and fmean(map(looks_like_file, urls)) > 0.3,
            "only links": fmean(not member.unlinked for member in members),
            "message": longest < 5 and any(map(_is_message, members[:3])),
        }

    def _as_records(self) -> dict[str, float]:
        members, first = self.members, self.members[0].element
        likeness = self._likeness()
        masses = [member.mass for member in members]
        usual_mass = median(masses) or 1
        texts = median(len(member.texts) for member in members)
        own = [len({url for shape, url in m.links if shape == self._link_shape}) for m in members]
        some = members[:: len(members) // 10 + 1]
        is_bare = texts < 2
        return {
            "alike": median(likeness) - 1,
            "unlike members": fmean(each < 0.65 for each in likeness),
            "any unlike member": min(likeness) < 0.6 * median(likeness),
            "uneven": fmean(not 0.4 < mass / usual_mass < 2.5 for mass in masses),
            "all have own links": self._linked > 0.85,
            "some lack own links": 0.15 < self._linked < 1,
            "several like links": fmean(count > 1 for count in own),
            "many like links": fmean(count > 2 for count in own),
            "several dates": fmean(member.dates > 2 for member in members),
            "texts": log1p(min(texts, 8)),
            "many texts": log1p(max(texts - 12, 0)),
            "bare": is_bare,
            "bare without link": is_bare and self._linked < 0.85,
            "holds a list": fmean(map(_holds_list, some)),
            "under header": self._is_table or self._has_plain_header(),
            "cell": first.tag == "td",
            "row or item": first.tag in ("tr", "li", "article"),
            "inline": members[0].item.block.is_line,
            "named record": may_stand_alone(first),
            "labelled fields": self._labelled_share(),
            "in titled record": first.tag != "tr"
            and fmean(_IN_TITLED_RECORD(m.element) for m in some),
            "nested": self._is_nested,
        }

    def _as_whole(self) -> dict[str, float]:
        """Whether the selector finds every record, and finds each at its start."""
        members = self.members
        usual = MeanShape(member.shape for member in members[:30])
        tag, mass = members[0].item.block.tag, sum(member.mass for member in members) or 1
        swallowed, passed_over, stray_mass, heading_mass, offered, held = 0, 0, 0.0, 0.0, 0, 0
        for page, found in self._lists.items():
            trailers = [block for member in found for block in member.item.trailers]
            headings = {block for member in found for block in member.item.headings}
            strays = [stray.block for stray in self._strays[page]]
            is_alike = {
                block: block.tag == tag and usual.likeness(page.content(block).shape) > _ALIKE
                for block in (*trailers, *headings, *strays)
            }
            swallowed += sum(is_alike[block] for block in (*trailers, *headings))
            # A like row without digits above the list is its header.
            passed_over += sum(
                is_alike[s.block] and bool(s.records_before or page.content(s.block).has_digits)
                for s in self._strays[page]
            )
            inner = (s.block for s in self._strays[page] if 0 < s.records_before < len(found))
            stray_mass += sum(page.content(block).mass for block in inner)
            heading_mass += sum(page.content(block).mass for block in headings)
            addresses = page.addresses.get(self._link_shape, set())
            offered += len(addresses)
            held += len(addresses & {url for member in found for _, url in member.links})
        with_trailers = fmean(bool(member.item.trailers) for member in members)
        opens = members[0].element.tag in (*HEADINGS, "dt")
        parents = {member.element.getparent() for member in members}
        return {
            "swallows its like": min(swallowed / len(members), 1),
            "swallows any": swallowed > 0,
            "passes over its like": passed_over > 0,
            "text left between": min(stray_mass / mass, 1),
            "text in headings": min(heading_mass / mass, 1),
            "text in trailers": sum(member.trailer_mass for member in members) / mass,
            "some have trailers": 0 < with_trailers < 0.5,
            "heads like records": fmean(map(self._heads_records, members)),
            "opens with a date": with_trailers > 0.5
            and fmean(kind_of_text(m.item.block.text) == "date" for m in members[:10]),
            "opens with a title": opens and with_trailers > 0.5,
            "picked by link": "@href" in self.selector,
            "picked by content": "[.//" in self.selector,
            "share of like links": held / offered - 1 if offered else 0,
            "one to a parent": len(members) > len(self._lists)
            and len(parents) > 0.9 * len(members),
        }

    def _as_answer(self) -> dict[str, float]:
        answers = [page for page in self.shown if not (page.is_form or page.sample.nonsense)]
        counted = [
            len(self.shown[page]) in page.announced
            for page in self.shown
            if page.announced and not page.is_empty
        ]
        return {
            "missing from answers": bool(answers) and not any(map(self.shown.get, answers)),
            "agrees with count": fmean(counted or [0]),
            "on the no-match page": any(
                found for page, found in self.shown.items() if page.is_empty
            ),
            "confirmed": self.is_confirmed,
            "ignores queries": len(self._lists) > 1
            and any(page.sample.typed for page in answers)
            and not self.is_confirmed,
        }

    @cached_property
    def _link_counts(self) -> Counter[str]:
        """For each shape of address, how many members have one that no neighbour has."""
        counts: Counter[str] = Counter()
        for found in self._lists.values():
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
    def _link_shape(self) -> str:
        return max(self._link_counts, key=self._link_counts.__getitem__, default="")

    @property
    def _linked(self) -> float:
        return self._link_counts[self._link_shape] / len(self.members)

    @cached_property
    def _is_table(self) -> bool:
        first = self.members[0].element
        return first.tag == "tr" and bool(_HAS_HEADER(first))

    def _has_plain_header(self) -> bool:
        rows = [member.element for member in max(self._lists.values(), key=len)[:20]]
        return len(rows[0]) > 1 and bool(
            header_above(rows[0], len(rows[0])) or heads_the_rest(rows)
        )

    def _heads_records(self, member: _Member) -> bool:
        """Whether a member without a link is followed by several like blocks that have one each."""
        kinds = Counter(block.kind for block in member.item.trailers if block.links)
        return not member.item.block.links and max(kinds.values(), default=0) > 1

    def _likeness(self) -> list[float]:
        """How like the other members each one is built."""
        usual = MeanShape(member.shape for member in self.members)
        alike = {
            shape: usual.likeness(shape, included=True) for shape in {m.shape for m in self.members}
        }
        return [alike[member.shape] for member in self.members]

    def _labelled_share(self) -> float:
        """How many members are a label and its value, or open with words that others do too."""
        openings = Counter(member.texts[0] for member in self.members if not member.links)
        has_several = sum(count > 1 for count in openings.values()) > 1
        shared = sum(n for n in openings.values() if n > 1) if has_several else 0
        return max(
            fmean(map(_is_labelled, self.members)), shared / len(self.members) * self._are_short
        )

    @property
    def _are_short(self) -> bool:
        return median(len(member.texts) for member in self.members) < 3

    @cached_property
    def _keys(self) -> dict[WeighedPage, set[str]]:
        """What tells members apart: their links, or their texts without any query's echo."""
        typed = [text for page in self.shown for text in page.sample.typed]
        return {
            page: {
                dict(reversed(member.links)).get(self._link_shape)
                or without(" ".join(member.texts), typed)
                for member in found
            }
            for page, found in self.shown.items()
        }

    @cached_property
    def is_confirmed(self) -> bool:
        """Whether a real query listed something that another probe did not."""
        if self._is_restless and len(set(map(len, self.shown.values()))) == 1:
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
        return same_page and self._is_table

    @cached_property
    def _is_restless(self) -> bool:
        """Whether it is there and changes with nothing to find, as a sidebar of picks does."""
        idle = [keys for page, keys in self._keys.items() if page.is_form or page.sample.nonsense]
        changes = all(idle) and len(set(map(frozenset, idle))) > 1
        is_counted = any(len(found) in page.announced for page, found in self.shown.items())
        return changes and not is_counted and not self._is_table

    @property
    def is_possible(self) -> bool:
        """Whether it is worth weighing. A lone member needs a header, a link or a count."""
        if not self.members or self._is_boilerplate():
            return False
        if max(map(len, self._lists.values())) > 2 or self._is_table:
            return True
        is_counted = any(len(found) in page.announced for page, found in self._lists.items())
        is_lone = len(self.members) == len(self._lists)
        return (
            is_counted
            or self._linked > 0.85
            or not (is_lone or any(map(_is_message, self.members)))
        )

    def _is_boilerplate(self) -> bool:
        """Whether the no-match page shows much the same."""
        on_empty = {key for page, keys in self._keys.items() if page.is_empty for key in keys}
        return fmean(key in on_empty for page in self._lists for key in self._keys[page]) >= 0.5


def _is_message(member: _Member) -> bool:
    return any(
        words.says_no_match(t) or words.says_too_many(t) or speaks_of_count(t)
        for t in member.texts[:3]
    )


def _is_labelled(member: _Member) -> bool:
    """Whether this is one line of a form, or of a record's own page: "Year:" and a value."""
    element = member.element
    if element.tag == "tr" and len(element) == 2 and element[0].tag == "th":
        return True
    if len(member.texts) > 2:
        return False
    label, rest = split_label(member.item.block.text)
    is_labelled = bool(label and rest) or element.tag == "dt"
    return (is_labelled and not member.links) or element.find(".//label") is not None


def _holds_list(member: _Member) -> bool:
    """Whether a member holds several like elements, each with parts of its own and a link."""
    tops = [
        element
        for block in (member.item.block, *member.item.trailers)
        for element in block.elements
    ]
    return any(map(_HOLDS_LIST, tops))


_HOLDS_LIST = compiled(
    "boolean(descendant-or-self::*[count(tr[td[2]][.//a]) > 1 or count(li[.//a]) > 1"
    " or div[*[2]][.//a][@class = following-sibling::div[1]/@class] or count(tr[td[3]]) > 2])"
)
