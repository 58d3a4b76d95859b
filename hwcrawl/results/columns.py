"""Learning a record template: the fields, their names, and which link is the record's own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from statistics import fmean

from hwcrawl.results.alignment import FieldDraft, align, earlier_names
from hwcrawl.results.cells import addresses_in, cell_text
from hwcrawl.results.content import has_date, kind_of_text
from hwcrawl.results.fragments import Fragment
from hwcrawl.results.list_on_page import (
    ABOVE,
    AFTER,
    TEXT_ABOVE,
    TITLE_ABOVE,
    ListOnPage,
    heading_parts,
)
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
    RecordTemplate,
)
from hwcrawl.results.xpaths import path_to, select, value
from hwcrawl.urls import looks_like_file

Example = tuple[ListOnPage, ListItem]
_CONTROLS = "(ancestor::* | descendant-or-self::*)[self::a or self::button or self::label]"
_ROW_MARK = "self::*[not(preceding-sibling::*)]//input[@type='checkbox'][@name]"
_LONGEST_JOINING_TEXT = 20
_MOSTLY = 0.7
_SHORT_WORD = 4
_RARE = 0.2
"""A trailer after fewer of the records than this may be an advert or a notice."""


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
    template = replace(template, page_date=_page_date(examples))
    sources = {listed: FragmentSource(listed, template) for listed in dict(examples)}
    drafts = _in_order(cells, align([sources[listed].of(item) for listed, item in examples]))
    for draft in drafts:
        draft.links = list(_link_columns(draft, examples))
    links = [link for draft in drafts for link in draft.links]
    own = choose_own_link(links, [item for _, item in examples], examples[0][0].page.base)
    return _Namer(template, examples, own, is_run=is_run).finish(drafts, previous)


def _cells(examples: Sequence[Example]) -> list[FieldDraft]:
    """A field for each title in the records' headers."""
    drafts: dict[str, FieldDraft] = {}
    for number, (listed, item) in enumerate(examples):
        row = item.element
        for title, cell in zip(listed.header_of.get(row, ()), listed.cells(row), strict=False):
            if title:
                draft = drafts.get(title) or drafts.setdefault(
                    title, FieldDraft(title, is_cell=True)
                )
                draft.fragments[number] = Fragment(
                    cell_text(cell), addresses_in(cell), "", "", cell
                )
    return list(drafts.values())


def _is_compound(draft: FieldDraft) -> bool:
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


def _page_date(examples: Sequence[Example]) -> str:
    """Records with no date take any above them. Others take only one that titles the page."""
    some = examples[:30]
    if any(listed.day_of or any(b.is_dated for b in item.headings) for listed, item in some):
        return ""

    def is_dated(item: ListItem) -> bool:
        blocks = (item.block, *item.trailers)
        lines = ([block.text] if block.is_line else lines_of(block.elements[0]) for block in blocks)
        return any(kind_of_text(line) != "prose" and has_date(line) for line in chain(*lines))

    texts = TITLE_ABOVE if fmean(is_dated(item) for _, item in some) >= 0.5 else TEXT_ABOVE
    return texts if any(listed.date_above(texts) for listed in dict(examples)) else ""


def _ditto(drafts: Sequence[FieldDraft], examples: Sequence[Example]) -> str:
    """The first column, if it has a date atop each page, is often blank and never repeats."""
    first = drafts[0]
    if not first.texts or not all(kind_of_text(text) == "date" for text in first.texts):
        return ""
    pages: dict[ListOnPage, list[str]] = {}
    for number, (listed, _) in enumerate(examples):
        pages.setdefault(listed, []).append(
            first.fragments[number].text if number in first.fragments else ""
        )
    is_once = all(
        page[0] and len(set(page) - {""}) == sum(map(bool, page)) for page in pages.values()
    )
    is_table = examples[0][1].element.tag == "tr"
    return (
        first.name if is_table and is_once and len(first.texts) <= _MOSTLY * len(examples) else ""
    )


def _in_order(cells: Sequence[FieldDraft], others: Sequence[FieldDraft]) -> list[FieldDraft]:
    """The parts of a cell follow it."""
    places = {f"/{draft.label}": place for place, draft in enumerate(cells)}

    def place(draft: FieldDraft) -> float:
        cell = "/".join(draft.path.split("/")[:2])
        return places.get(cell, int(cell[1:]) - 1 if cell[1:].isdecimal() else len(cells)) + 0.5

    ranked = [*enumerate(cells), *((place(draft), draft) for draft in others)]
    return [draft for _, draft in sorted(ranked, key=lambda pair: pair[0])]


def _link_columns(draft: FieldDraft, examples: Sequence[Example]) -> Iterator[LinkColumn]:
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
        self._columns: dict[str, str] = {}
        self._link = ""
        self._names: set[str] = set()
        self._selectors: set[str] = set()
        self._urls = {(n, url.partition("#")[0]) for n, url in own.urls.items()} if own else set()

    def finish(
        self, drafts: Sequence[FieldDraft], previous: RecordTemplate | None
    ) -> RecordTemplate:
        regular = _regular(drafts)
        self._name_fields(drafts, regular, previous)
        columns, fields = self._columns, []
        for draft in drafts:
            selector = self._selector(draft)
            if draft in regular:
                columns[draft.name] = selector
            names = self._name_links(draft, selector, is_regular=draft in regular)
            own = self._own.place if self._own in draft.links else None
            known = draft.label, draft.is_cell, draft.path, draft.profile(len(self._examples))
            fields.append(LearnedField(draft.name, *known, draft.usual_text, names, own))
        if image := _image(self._examples):
            columns[IMAGE] = image
        pairs = zip(drafts, fields, strict=True)
        unstable = (each for draft, each in pairs if self._is_volatile(draft))
        volatile = frozenset(
            columns.keys() & {n for each in unstable for n in (each.name, *each.links)}
        )
        return replace(
            self._template,
            fields=tuple(fields),
            columns=columns,
            link=self._link,
            image=image,
            ditto=_ditto(list(regular), self._examples) if regular else "",
            volatile=volatile,
        )

    def _name_fields(
        self,
        drafts: Sequence[FieldDraft],
        regular: dict[FieldDraft, None],
        previous: RecordTemplate | None,
    ) -> None:
        earlier = earlier_names(drafts, previous) if previous else {}
        title = _title(list(regular), self._own)
        # Those with the best claim to a name choose first; the others get "name 2".
        claims = {
            each: (not each.label, each not in earlier, each not in regular) for each in drafts
        }
        for draft in sorted(drafts, key=claims.__getitem__):
            fragments = list(draft.fragments.values())
            name = draft.label or earlier.get(draft) or name_for(fragments, is_title=draft is title)
            draft.name = numbered(name.lstrip("_") or "text", self._names)
            self._names.add(draft.name)

    def _name_links(self, draft: FieldDraft, selector: str, *, is_regular: bool) -> tuple[str, ...]:
        names = []
        for column in draft.links:
            address = self._unique(f"({selector}//@href)[{column.place + 1}]")
            name = (
                ""
                if _is_in_prose(column)
                else self._link_name(draft, column, is_regular=is_regular)
            )
            if column is self._own:
                self._link = address
            elif name and self._is_further(column):
                name = numbered(name.removesuffix(URL_SUFFIX), self._columns, URL_SUFFIX)
                self._columns[name] = address
            elif name in self._columns:  # It has only repeated other links so far.
                name = f"more {name}"
            names.append(name)
        return tuple(names)

    def _selector(self, draft: FieldDraft) -> str:
        number, fragment = next(iter(draft.fragments.items()))
        listed, item = self._examples[number]
        row = item.element
        if draft.path == PAGE_DATE:
            return "preceding::text()[contains(., '20')][1]"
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

    def _link_name(self, draft: FieldDraft, column: LinkColumn, *, is_regular: bool) -> str:
        if not column.is_safe:
            return ""
        if is_regular or draft.label:
            return draft.name + URL_SUFFIX
        is_placeholder = len(column.urls) > 2 and len(set(column.urls.values())) == 1
        if is_placeholder:  # Only a script tells the records' buttons apart.
            return ""
        if all(map(looks_like_file, column.urls.values())):
            return "document" + URL_SUFFIX
        is_word = draft.usual_text.replace(" ", "").isalpha()
        return (draft.usual_text.lower()[:30] if is_word else "link") + URL_SUFFIX

    def _is_further(self, column: LinkColumn) -> bool:
        """Whether a link leads where no earlier one in its record does."""
        urls = {(number, url.partition("#")[0]) for number, url in column.urls.items()}
        is_new = not urls <= self._urls
        self._urls |= urls
        return is_new

    def _is_volatile(self, draft: FieldDraft) -> bool:
        """A group's count, and a note between two rows, may belong to this list alone."""
        is_shared = len({id(each) for each in draft.fragments.values()}) < len(draft.fragments)
        is_count = is_shared and all(text.isdecimal() and len(text) < 4 for text in draft.texts)
        is_note = draft.path.startswith(AFTER) and len(draft.fragments) < _RARE * len(
            self._examples
        )
        # One record may be listed under "Matches by title" and under "Matches by text".
        is_section = is_shared and self._own is not None and not any(map(has_date, draft.texts))
        return draft.path == PAGE_DATE or is_count or is_section or is_note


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


def _regular(drafts: Sequence[FieldDraft]) -> dict[FieldDraft, None]:
    """The fields that hold the record's text, and not the template's, nor an earlier field's."""
    found: dict[FieldDraft, None] = {}
    seen: set[frozenset[tuple[int, str]]] = set()
    for draft in drafts:
        values = frozenset((number, each.text) for number, each in draft.fragments.items())
        is_repeat = values in seen and not draft.label and not draft.usual_text
        seen.add(values)
        if not is_repeat and not _is_boilerplate(draft):
            found[draft] = None
    return found


def _is_boilerplate(draft: FieldDraft) -> bool:
    """Whether a field's text is the template's: a button's, a decoration's, or a joining word."""
    if not draft.texts:
        cells = (each.element for each in draft.fragments.values() if each.element is not None)
        has_controls = bool(draft.links) or all(select(_ROW_MARK, cell) for cell in cells)
        return not draft.is_cell or has_controls or not draft.label[:1].isalpha()
    text = draft.usual_text
    if not text:
        return False
    first = next(fragment for fragment in draft.fragments.values() if fragment.text == text)
    if first.is_loose or first.element is None:
        # "Posted by" shares a line with its value. A line of its own is a value, though constant.
        shares_line = first.element is not None and first.element.find("br") is None
        is_joining = (text.islower() and len(text) <= _SHORT_WORD) or (
            shares_line and len(text) <= _LONGEST_JOINING_TEXT
        )
        return is_joining and not draft.label and len(set(draft.texts)) == 1
    shown = "".join(map(text_of, select(_CONTROLS, first.element)))
    # One link in every row is a value, such as the project that was asked for.
    is_one_link = bool(draft.links) and len(set(draft.links[0].urls.values())) == 1
    if len(text) / 2 < len(shown) <= len(text):
        return not (is_one_link and draft.label)
    is_icon = not text_of(first.element) and len(set(draft.texts)) == 1
    is_joining = (text.islower() and len(text) <= _SHORT_WORD) or text.endswith(":")
    return not draft.label and (is_icon or is_joining)


def _title(drafts: Sequence[FieldDraft], own: LinkColumn | None) -> FieldDraft | None:
    """The worded field with the record's link, or in a heading; or else the first."""

    def rank(draft: FieldDraft) -> tuple[bool, bool, bool]:
        is_own = own is not None and any(link.urls == own.urls for link in draft.links)
        first = next(iter(draft.fragments.values()))
        return is_own, is_in_heading(first), is_own and not draft.is_cell

    def is_worded(draft: FieldDraft) -> bool:
        kinds = Counter(map(kind_of_text, draft.texts[:30]))
        is_text = 2 * (kinds["text"] + kinds["prose"]) > kinds.total()
        return is_text and (rank(draft)[0] or 2 * len(set(draft.texts)) > len(draft.texts))

    most = max((len(draft.fragments) for draft in drafts), default=0)
    worded = [d for d in drafts if 2 * len(d.fragments) > most and is_worded(d)]
    return max(worded, key=rank, default=None)
