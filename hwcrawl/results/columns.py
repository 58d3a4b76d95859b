"""Learning a record template: the fields, their names, and which link is the record's own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean

from hwcrawl.results.cells import addresses_in, cell_text
from hwcrawl.results.content import has_date, kind_of_text
from hwcrawl.results.fragments import Fragment
from hwcrawl.results.listed import ABOVE, AFTER, ListOnPage, heading_parts
from hwcrawl.results.naming import name_for, numbered
from hwcrawl.results.own_link import LinkColumn, choose_own_link, is_in_heading
from hwcrawl.results.page import Element, lines_of, text_of
from hwcrawl.results.records import ListItem
from hwcrawl.results.rows import (
    LONGEST_LINKED_TEXT,
    MOST_LINKS,
    PAGE_DATE,
    FragmentSource,
    absolute,
)
from hwcrawl.results.splitting import learn_splitter
from hwcrawl.results.template import (
    IMAGE,
    URL_SUFFIX,
    LearnedField,
    Profile,
    RecordTemplate,
    line_up,
    places_by_path,
    traits_of,
)
from hwcrawl.results.xpaths import path_to, select, value
from hwcrawl.urls import looks_like_file

Example = tuple[ListOnPage, ListItem]
_CONTROLS = "(ancestor::* | descendant-or-self::*)[self::a or self::button or self::label]"
_LONGEST_JOINING_TEXT = 20
_NEARLY_ALL = 0.85
_RARE = 0.2


@dataclass(eq=False)
class _Draft:
    """A field while it is being learned."""

    label: str = ""
    is_cell: bool = False
    path: str = ""
    traits: Counter[str] = field(default_factory=Counter)
    fragments: dict[int, Fragment] = field(default_factory=dict)
    """By the number of the example."""
    links: list[LinkColumn] = field(default_factory=list)
    name: str = ""

    @property
    def profile(self) -> Profile:
        least = max(_NEARLY_ALL * len(self.fragments), 2)
        typical = (trait for trait, count in self.traits.items() if count >= least)
        return Profile(frozenset(self.traits), frozenset(typical))

    @property
    def texts(self) -> list[str]:
        return [fragment.text for fragment in self.fragments.values() if fragment.text]

    @cached_property
    def usual_text(self) -> str:
        """The text that nearly every record has here, if there is one."""
        texts = self.texts
        text, count = Counter(texts).most_common(1)[0] if texts else ("", 0)
        return text if count > 1 and count >= _NEARLY_ALL * len(texts) else ""


def learn_template(
    examples: Sequence[Example],
    typed: Sequence[str],
    previous: RecordTemplate | None,
    *,
    is_run: bool,
) -> RecordTemplate:
    """Fields keep the names that they had in `previous`, so that a feed's columns stay even."""
    cells = _cells(examples)
    compound = frozenset(draft.label for draft in cells if _is_compound(draft))
    parts = [[*listed.parts(item, compound), *heading_parts(item)] for listed, item in examples]
    template = RecordTemplate(splitter=learn_splitter(parts, typed), compound=compound)
    template = replace(template, has_page_date=_lacks_date(examples))
    sources = {listed: FragmentSource(listed, template) for listed in dict(examples)}
    drafts = _in_order(cells, _line_up([sources[listed].of(item) for listed, item in examples]))
    for draft in drafts:
        draft.links = list(_link_columns(draft, examples))
    links = [link for draft in drafts for link in draft.links]
    own = choose_own_link(links, [item for _, item in examples], examples[0][0].page.base)
    return _Namer(template, examples, own, is_run=is_run).finish(drafts, previous)


def _cells(examples: Sequence[Example]) -> list[_Draft]:
    """A field for each title in the records' headers."""
    drafts: dict[str, _Draft] = {}
    for number, (listed, item) in enumerate(examples):
        row = item.element
        for title, cell in zip(listed.header_of.get(row, ()), listed.cells(row), strict=False):
            if title:
                draft = drafts.get(title) or drafts.setdefault(title, _Draft(title, is_cell=True))
                draft.fragments[number] = Fragment(
                    cell_text(cell), addresses_in(cell), "", "", cell
                )
    return list(drafts.values())


def _is_compound(draft: _Draft) -> bool:
    """Whether a column's cells hold several lines, or a link among other things."""
    cells = [f.element for f in draft.fragments.values() if f.element is not None and f.text]
    has_badge = any(
        select("a/../*[not(self::a)][@class][normalize-space()]", c) for c in cells if len(c) > 1
    )
    return has_badge or (bool(cells) and fmean(map(_has_parts, cells)) > 0.3)


def _has_parts(cell: Element) -> bool:
    if not len(cell):
        return False
    link = cell.find(".//a")
    if link is not None:
        return text_of(link) != text_of(cell)
    lines = lines_of(cell)
    are_labelled = sum(": " in line for line in lines) > 1
    return are_labelled or (len(lines) > 1 and any(child.tag != "br" for child in cell))


def _lacks_date(examples: Sequence[Example]) -> bool:
    """Whether the records have no date of their own, apart from any that a long text mentions."""

    def is_dated(item: ListItem) -> bool:
        blocks = (item.block, *item.trailers)
        lines = [
            line for b in blocks for line in ([b.text] if b.is_line else lines_of(b.elements[0]))
        ]
        is_headed = any(block.is_dated for block in item.headings)
        return is_headed or any(has_date(line) for line in lines if len(line) < 80)

    return fmean(is_dated(item) for _, item in examples[:30]) < 0.5


def _line_up(records: Sequence[Sequence[Fragment]]) -> list[_Draft]:
    """The fields of the records, in reading order."""
    places = [places_by_path(fragments) for fragments in records]
    by_label: dict[str, _Draft] = {}
    by_path: dict[str, list[_Draft]] = {path: [] for each in places for path in each}
    ordered: list[_Draft] = []
    # The fullest records come first, so that the others have something to be lined up with.
    for number in sorted(range(len(records)), key=lambda n: -len(records[n])):
        fragments = records[number]
        found_fields: dict[int, _Draft] = {}
        for path, found in places[number].items():
            traits = [traits_of(fragments, place) for place in found]
            fields = _merge(by_path[path], path, traits)
            found_fields.update(zip(found, fields, strict=True))
        before = None
        for place, fragment in enumerate(fragments):
            if fragment.label and fragment.label not in by_label:
                by_label[fragment.label] = _Draft(fragment.label, path=fragment.path)
            draft = by_label[fragment.label] if fragment.label else found_fields[place]
            if not draft.fragments:
                ordered.insert(ordered.index(before) + 1 if before else 0, draft)
            draft.fragments.setdefault(number, fragment)
            before = draft
    return ordered


def _merge(known: list[_Draft], path: str, traits: Sequence[frozenset[str]]) -> list[_Draft]:
    """The fields of one record's fragments at a path. New ones are inserted into `known`."""
    matches: Sequence[int | None] = line_up(traits, [draft.profile for draft in known])
    is_shifted = any(match not in (None, place) for place, match in enumerate(matches))
    if len(known) == len(traits) and not is_shifted:
        matches = range(len(known))  # An odd value, such as "Pending" for a date, is no new field.
    fields = [_Draft(path=path) if match is None else known[match] for match in matches]
    for place, (draft, seen) in enumerate(zip(fields, traits, strict=True)):
        if not draft.traits:
            known.insert(known.index(fields[place - 1]) + 1 if place else 0, draft)
        draft.traits.update(seen)
    return fields


def _in_order(cells: Sequence[_Draft], others: Sequence[_Draft]) -> list[_Draft]:
    """The parts of a cell follow it."""
    places = {f"/{draft.label}": place for place, draft in enumerate(cells)}

    def place(draft: _Draft) -> float:
        cell = "/".join(draft.path.split("/")[:2])
        return places.get(cell, int(cell[1:]) - 1 if cell[1:].isdecimal() else len(cells)) + 0.5

    ranked = [*enumerate(cells), *((place(draft), draft) for draft in others)]
    return [draft for _, draft in sorted(ranked, key=lambda pair: pair[0])]


def _link_columns(draft: _Draft, examples: Sequence[Example]) -> Iterator[LinkColumn]:
    links = {n: list(dict.fromkeys(f.links[:MOST_LINKS])) for n, f in draft.fragments.items()}
    for place in range(max(map(len, links.values()))):
        urls = {
            number: url
            for number, found in links.items()
            if place < len(found) and (url := absolute(found[place], examples[number][0].page))
        }
        yield LinkColumn(urls, draft.fragments, draft.label, place, draft.usual_text)


class _Namer:
    """Decides which fields and links are regular columns, and what each is called."""

    def __init__(
        self,
        template: RecordTemplate,
        examples: Sequence[Example],
        own: LinkColumn | None,
        *,
        is_run: bool,
    ) -> None:
        self._template, self._examples, self._own, self._is_run = template, examples, own, is_run
        self._names: set[str] = set()
        self._selectors: set[str] = set()
        self._urls = {(n, url.partition("#")[0]) for n, url in own.urls.items()} if own else set()

    def finish(self, drafts: Sequence[_Draft], previous: RecordTemplate | None) -> RecordTemplate:
        regular = _regular(drafts)
        self._name_fields(drafts, regular, previous)
        columns: dict[str, str] = {}
        link, fields = "", []
        for draft in drafts:
            selector = self._selector(draft)
            if draft in regular:
                columns[draft.name] = selector
            names = []
            for column in draft.links:
                address = self._unique(f"({selector}//@href)[{column.place + 1}]")
                name = self._link_name(draft, column, is_regular=draft in regular)
                if column is self._own:
                    link = address
                elif name and self._is_further(column):
                    name = numbered(name.removesuffix(URL_SUFFIX), columns, URL_SUFFIX)
                    columns[name] = address
                elif _is_in_prose(column):
                    name = ""
                elif name in columns:
                    name = f"more {name}"
                names.append(name)
            own = self._own.place if self._own in draft.links else None
            known = draft.label, draft.is_cell, draft.path, draft.profile
            fields.append(LearnedField(draft.name, *known, draft.usual_text, tuple(names), own))
        if image := _image(self._examples):
            columns[IMAGE] = image
        volatile = frozenset(draft.name for draft in regular if self._is_volatile(draft))
        return replace(
            self._template,
            fields=tuple(fields),
            columns=columns,
            link=link,
            image=image,
            volatile=volatile,
        )

    def _name_fields(
        self, drafts: Sequence[_Draft], regular: dict[_Draft, None], previous: RecordTemplate | None
    ) -> None:
        earlier = _earlier_names(drafts, previous) if previous else {}
        title = _title(list(regular), self._own)
        for draft in sorted(
            drafts, key=lambda d: (not d.label, d not in earlier, d not in regular)
        ):
            fragments = list(draft.fragments.values())
            name = draft.label or earlier.get(draft) or name_for(fragments, is_title=draft is title)
            draft.name = numbered(name.lstrip("_") or "text", self._names)
            self._names.add(draft.name)

    def _selector(self, draft: _Draft) -> str:
        number, fragment = next(iter(draft.fragments.items()))
        listed, item = self._examples[number]
        row = item.element
        if draft.path == PAGE_DATE:
            return "(preceding::text()[contains(., '20')])[last()]"
        if draft.path.startswith(ABOVE):
            tag = draft.path.removeprefix(ABOVE).split()[0].replace("line", "text()")
            return self._unique(f"preceding::{tag}[1]")
        tops = [listed.cells(row), *(e for block in item.trailers for e in block.elements)]
        if item.block.is_line:
            tops[1:1] = row.itersiblings()
        text = fragment.text if fragment.is_loose else ""
        return self._unique(path_to(fragment.element, tops, text, is_run=self._is_run))

    def _unique(self, selector: str) -> str:
        while selector in self._selectors:
            selector = f"({selector})"
        self._selectors.add(selector)
        return selector

    def _link_name(self, draft: _Draft, column: LinkColumn, *, is_regular: bool) -> str:
        if not column.is_safe:
            return ""
        if is_regular or draft.label:
            return draft.name + URL_SUFFIX
        if all(map(looks_like_file, column.urls.values())):
            return "document" + URL_SUFFIX
        is_word = draft.usual_text.replace(" ", "").isalpha()
        return (draft.usual_text.lower()[:30] if is_word else "link") + URL_SUFFIX

    def _is_further(self, column: LinkColumn) -> bool:
        """Whether a link leads where no earlier one in its record does."""
        urls = {(number, url.partition("#")[0]) for number, url in column.urls.items()}
        is_new = not urls <= self._urls
        self._urls |= urls
        return is_new and not _is_in_prose(column)

    def _is_volatile(self, draft: _Draft) -> bool:
        """A group's count, and a note between two rows, may belong to this list alone."""
        is_shared = len({id(each) for each in draft.fragments.values()}) < len(draft.fragments)
        is_count = is_shared and all(text.isdecimal() and len(text) < 4 for text in draft.texts)
        is_rare = len(draft.fragments) < _RARE * len(self._examples)
        # One record may be listed under "Matches by title" and under "Matches by text".
        is_section = is_shared and self._own is not None and not any(map(has_date, draft.texts))
        return (
            draft.path == PAGE_DATE
            or is_count
            or is_section
            or (is_rare and draft.path.startswith(AFTER))
        )


def _is_in_prose(column: LinkColumn) -> bool:
    """The links in a long text are no columns, but for its first and any to documents."""
    is_long = fmean(len(each.text) for each in column.fragments.values()) > LONGEST_LINKED_TEXT
    return column.place > 0 and is_long and not any(map(looks_like_file, column.urls.values()))


def _image(examples: Sequence[Example]) -> str:
    """The record's picture, if the records have different ones: an icon is not worth a column."""
    for xpath in ("(.//img/@data-src)[1]", "(.//img/@src)[1]"):
        found = {value(xpath, item.element) for _, item in examples}
        if len(found) > max(2, len(examples) / 2):
            return xpath
    return ""


def _regular(drafts: Sequence[_Draft]) -> dict[_Draft, None]:
    """The fields that hold the record's text, and not the template's, nor an earlier field's."""
    found: dict[_Draft, None] = {}
    seen: set[frozenset[tuple[int, str]]] = set()
    for draft in drafts:
        values = frozenset((number, each.text) for number, each in draft.fragments.items())
        is_repeat = values in seen and not draft.label and not draft.usual_text
        seen.add(values)
        if not is_repeat and not _is_boilerplate(draft):
            found[draft] = None
    return found


def _is_boilerplate(draft: _Draft) -> bool:
    """Whether a field's text is the template's: a button's, a decoration's, or a joining word."""
    if not draft.texts:
        return not draft.is_cell or bool(draft.links) or not draft.label[:1].isalpha()
    text = draft.usual_text
    if not text:
        return False
    first = next(fragment for fragment in draft.fragments.values() if fragment.text == text)
    if first.is_loose or first.element is None:
        return not draft.label and len(text) <= _LONGEST_JOINING_TEXT and len(set(draft.texts)) == 1
    shown = "".join(map(text_of, select(_CONTROLS, first.element)))
    # One link in every row is a value, such as the project that was asked for.
    is_one_link = bool(draft.links) and len(set(draft.links[0].urls.values())) == 1
    if len(text) / 2 < len(shown) <= len(text):
        return not (is_one_link and draft.label)
    is_icon = not text_of(first.element) and len(set(draft.texts)) == 1
    is_joining = (text.islower() and len(text) <= 4) or text.endswith(":")
    return not draft.label and (is_icon or is_joining)


def _title(drafts: Sequence[_Draft], own: LinkColumn | None) -> _Draft | None:
    """The worded field with the record's link, or in a heading; or else the first."""

    def rank(draft: _Draft) -> tuple[bool, bool, bool]:
        is_own = own is not None and any(link.urls == own.urls for link in draft.links)
        first = next(iter(draft.fragments.values()))
        return is_own, is_in_heading(first), is_own and not draft.is_cell

    def is_worded(draft: _Draft) -> bool:
        kinds = Counter(map(kind_of_text, draft.texts[:30]))
        is_text = 2 * (kinds["text"] + kinds["prose"]) > kinds.total()
        return is_text and 2 * len(set(draft.texts)) > len(draft.texts)

    most = max((len(draft.fragments) for draft in drafts), default=0)
    worded = [d for d in drafts if 2 * len(d.fragments) > most and is_worded(d)]
    return max(worded, key=rank, default=None)


def _earlier_names(drafts: Sequence[_Draft], previous: RecordTemplate) -> dict[_Draft, str]:
    names: dict[_Draft, str] = {}
    for path in {draft.path for draft in drafts if not draft.label}:
        now = [draft for draft in drafts if draft.path == path and not draft.label]
        before = [each for each in previous.fields if each.path == path and not each.label]
        matches = line_up([draft.profile.seen for draft in now], [each.profile for each in before])
        for draft, match in zip(now, matches, strict=True):
            if match is not None:
                names[draft] = before[match].name
    return names
