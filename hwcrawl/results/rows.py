"""Reading the records of a page, and checking that they account for the whole list."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from hwcrawl.results.blocks import Block
from hwcrawl.results.cells import (
    LINK_ATTRIBUTES,
    address_in,
    address_in_script,
    addresses_in,
    cell_text,
)
from hwcrawl.results.fragments import Fragment, split_label
from hwcrawl.results.list_on_page import ABOVE, ListOnPage, as_one_element, heading_parts
from hwcrawl.results.naming import numbered
from hwcrawl.results.page import Element, Page
from hwcrawl.results.reading import Row
from hwcrawl.results.records import ListItem
from hwcrawl.results.template import IMAGE, URL_SUFFIX, LearnedField, RecordTemplate
from hwcrawl.results.urls import resolve, without_way_back
from hwcrawl.results.xpaths import compiled, select, value
from hwcrawl.safety import is_safe_link

OTHER_TEXT = "other text"
"""The column for what a record holds that no field accounts for."""
PAGE_DATE = "page date"
"""The path of the date that stands above a whole list."""
MOST_LINKS = 20
"""In one cell. More are the links of a text, and no columns."""
LONGEST_LINKED_TEXT = 200
_PICTURE = LearnedField("", links=(IMAGE,))
_HREFS = compiled("descendant::a/@href")
_COUNT_OF_GROUP = re.compile(r" ?\(\d{1,3}(?: \w+)?\)$")


class RowReader:
    def __init__(self, listed: ListOnPage, template: RecordTemplate) -> None:
        self.has_other_text = False
        self._listed, self._template = listed, template
        self._fragments = FragmentSource(listed, template)
        self._day = ""
        self._blank: dict[tuple[str, ...], dict[str, str]] = {}

    def read(self, item: ListItem) -> Row:
        header = self._listed.header_of.get(item.element, ())
        row = _RowDraft(self._blank_cells(header), self._listed.page)
        if header:
            self._read_cells(header, self._listed.cells(item.element), row)
        if fragments := self._fragments.of(item):
            for fragment, field in zip(fragments, self._template.place(fragments), strict=True):
                if field:
                    row.add(field, fragment.text, fragment.links)
                else:
                    self.has_other_text |= row.add_unknown(fragment)
        if self._template.image:
            row.add(_PICTURE, "", [value(self._template.image, item.element)])
        finished = row.finish()
        if (ditto := self._template.ditto) in finished.cells:
            self._day = finished.cells[ditto] = finished.cells[ditto] or self._day
        return finished

    def _read_cells(self, header: Sequence[str], cells: Element, row: _RowDraft) -> None:
        fields = self._template.by_header
        for title, cell in zip(header, cells, strict=False):
            if title:
                has_links = len(cell) or not LINK_ATTRIBUTES.isdisjoint(cell.keys())
                field = fields.get(title) or LearnedField(title)
                row.add(field, cell_text(cell), addresses_in(cell) if has_links else ())

    def _blank_cells(self, header: tuple[str, ...]) -> dict[str, str]:
        """The columns of a row under this header: some sites drop the one that was filtered."""
        if header not in self._blank:
            fields, shown = self._template.by_header, set(header)
            absent = [field for title, field in fields.items() if title not in shown]
            gone = {name for field in absent for name in (field.name, *field.links)}
            names = [name for name in self._template.columns if name not in gone]
            names += [title for title in header if title and title not in fields]
            self._blank[header] = dict.fromkeys(names, "")
        return self._blank[header].copy()


class FragmentSource:
    """Gives all the fragments of a record, those of its headings included."""

    def __init__(self, listed: ListOnPage, template: RecordTemplate) -> None:
        self._listed, self._template = listed, template
        date = (
            listed.date_above(template.page_date) if template.page_date and listed.selected else ""
        )
        self._date = [Fragment(date, [], PAGE_DATE, "", None)] if date else []
        self._headings: Sequence[Block] = ()
        self._above: list[Fragment] = []

    def of(self, item: ListItem) -> list[Fragment]:
        splitter = self._template.splitter
        if item.headings != self._headings:
            self._headings, self._above = item.headings, splitter.split(heading_parts(item))
            for fragment in self._above:
                fragment.text = _COUNT_OF_GROUP.sub("", fragment.text)
        parts = self._listed.parts(item, self._template.compound)
        own = splitter.split(parts) if parts else []
        if link := self._link_around(item):
            own.append(Fragment("", [link], "around", "", None))
        if day := self._listed.day_of.get(item.element):
            own.append(Fragment(day, [], f"{ABOVE}th", "", None))
        return own + self._above + self._date

    def _link_around(self, item: ListItem) -> str:
        """The link of a whole row under a header, or of an element around the record."""
        around = (
            item.element if item.element in self._listed.header_of else item.element.getparent()
        )
        if around is None or LINK_ATTRIBUTES.isdisjoint(around.keys()) or around.tag == "form":
            return ""
        return address_in(around)


class _RowDraft:
    """Fills the regular columns, and adds a cell for anything else that is not in them yet."""

    def __init__(self, cells: dict[str, str], page: Page) -> None:
        self._cells, self._page = cells, page
        self._own = ""
        self._url: str | None = None
        self._texts: list[tuple[str, str]] = []
        self._links: list[tuple[str, str]] = []

    def add(self, field: LearnedField, text: str, links: Sequence[str]) -> None:
        cells = self._cells
        held = cells.get(field.name)
        if held is not None:
            cells[field.name] = f"{held}; {text}" if held else text
        elif text and text != field.boilerplate:
            self._texts.append((field.name, text))
        if links:
            self._add_links(field, links, is_long=len(text) > LONGEST_LINKED_TEXT)

    def _add_links(self, field: LearnedField, links: Sequence[str], *, is_long: bool) -> None:
        distinct = links if len(links) == 1 else dict.fromkeys(links[:MOST_LINKS])
        for place, link in enumerate(distinct):
            if place < len(field.links):
                name = field.links[place]
            else:
                name = "" if is_long and "" in field.links else field.name + URL_SUFFIX
            if place == field.own_link and not self._url:
                self._own, self._url = link, absolute(link, self._page)
            elif self._cells.get(name) == "":
                self._cells[name] = absolute(link, self._page) or ""
            elif name and link != self._own:
                self._links.append((name, link))

    def add_unknown(self, fragment: Fragment) -> bool:
        """Says whether the text had to go to `OTHER_TEXT`."""
        label, text = split_label(fragment.text)
        if fragment.label or not (label and text):
            label, text = fragment.label, fragment.text
        name = label.lstrip("_") or OTHER_TEXT
        is_new = bool(label) or self._is_new(text)
        if is_new:
            self._cells[name] = "; ".join(filter(None, (self._cells.get(name), text)))
        self._links += ((name + URL_SUFFIX, link) for link in fragment.links[:MOST_LINKS])
        return is_new and not label

    def finish(self) -> Row:
        cells = self._cells
        for name, text in self._texts:
            if self._is_new(text):
                cells[numbered(name, cells)] = text
        if further := [(name, link) for name, link in self._links if link != self._own]:
            seen = {url.partition("#")[0] for url in (*cells.values(), self._url or "")}
            for name, link in further:
                url = absolute(link, self._page)
                if url and (address := url.partition("#")[0]) not in seen and is_safe_link(url):
                    seen.add(address)
                    cells[numbered(name.removesuffix(URL_SUFFIX), cells, URL_SUFFIX)] = url
        return Row(cells, self._url)

    def _is_new(self, text: str) -> bool:
        return not any(text in cell for cell in self._cells.values())


def absolute(link: str, page: Page) -> str | None:
    url = resolve(page.base, link)
    return without_way_back(url, page.url) if url and "?" in url else url


def selected_cells(
    selectors: Mapping[str, str],
    row: Row,
    item: ListItem,
    listed: ListOnPage,
    template: RecordTemplate,
    *,
    is_run: bool,
) -> dict[str, str]:
    """The cells that selectors name. One that we wrote stands for its learned column."""
    learned = {selector: row.cells.get(name, "") for name, selector in template.columns.items()}
    learned[template.link] = row.url or ""
    record = None
    cells = {}
    for name, selector in selectors.items():
        if selector in learned:
            cells[name] = learned[selector]
            continue
        if record is None:
            record = as_one_element(item) if is_run else listed.cells(item.element)
        is_address = name.endswith(URL_SUFFIX) and "@" in selector
        cells[name] = (
            _address(selector, record, listed.page) if is_address else _text(selector, record)
        )
    return cells


def _text(selector: str, record: Element) -> str:
    found = select(selector, record)
    return (
        cell_text(found[0])
        if len(found) == 1 and "node()" not in selector
        else value(selector, record)
    )


def _address(selector: str, record: Element, page: Page) -> str:
    link = value(selector, record)
    return absolute(address_in_script(link) if selector.endswith("@onclick") else link, page) or ""


def count_links(page: Page, mark: str) -> int:
    """How many links that are left on the page lead to a record's page."""
    hrefs = _HREFS(page.root) if mark else ()
    return sum(bears_mark(href, mark) for href in hrefs)


def bears_mark(address: str, mark: str) -> bool:
    """A facet's or an export's address may share the records' folder, but it has parameters."""
    return mark in address and ("?" in mark or "?" not in address)
