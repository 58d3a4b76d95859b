"""One list of a site: where its records are, how they are cut, and what their cells are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hwcrawl.results import non_records
from hwcrawl.results.blocks import Block
from hwcrawl.results.content import has_digit
from hwcrawl.results.list_on_page import Header, ListOnPage
from hwcrawl.results.page import Page
from hwcrawl.results.reading import Row
from hwcrawl.results.records import Grouping, ListItem, Stray, remove
from hwcrawl.results.rows import OTHER_TEXT, RowReader, absolute, selected_cells
from hwcrawl.results.shapes import ALIKE, MeanShape, shape_of
from hwcrawl.results.tables import titles
from hwcrawl.results.template import RecordTemplate
from hwcrawl.results.urls import Address
from hwcrawl.results.xpaths import select

_LONGEST_REMARK = 40


@dataclass(frozen=True)
class RecordList:
    record: str = ""
    """Selects each record, or its first element. For JSON, the path of the array."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Selectors from the record. A name that ends in " url" is read as an address."""
    link: str = ""
    wanted: Mapping[str, str] = field(default_factory=dict)
    """Further selectors, whose cells play no part in telling what is a record."""
    headers: Header = ()
    """The titles of a table's columns."""
    grouping: Grouping = field(default_factory=Grouping)
    template: RecordTemplate = field(default_factory=RecordTemplate)
    is_run: bool = False
    """A record runs over several siblings, which selectors see inside one element."""

    def take_list(self, page: Page) -> tuple[list[Row], bool]:
        """Read the records and empty them. Also says whether they account for the whole list."""
        listed = ListOnPage(
            page, self.record, self.headers, looks_above=bool(self.grouping.headings)
        )
        items, strays = listed.region.cut(self.grouping)
        reader = RowReader(listed, self.template)
        rows = {item: reader.read(item) if self.template.fields else Row({}) for item in items}
        if (
            self.wanted
            or self.columns is not self.template.columns
            or self.link != self.template.link
        ):
            rows = {item: self._corrected(row, item, listed) for item, row in rows.items()}
        rows = _records_only(rows)
        if not rows:
            return [], True
        is_whole = not reader.has_other_text and not any(self._passed_over(items, strays))
        # A true match may be promoted.
        is_whole &= not any(
            _has_own_link(b, list(rows.values()), page) for b in listed.region.adverts
        )
        for stray in _between_records(strays, len(items)):
            is_whole = False
            if _has_own_link(stray.block, list(rows.values()), page):
                item = ListItem(stray.block.elements[0], stray.block)
                rows[item] = reader.read(item)
            elif row := rows.get(items[stray.records_before - 1]):
                row.cells[OTHER_TEXT] = (
                    f"{row.cells.get(OTHER_TEXT, '')} {stray.block.text}".strip()
                )
        remove(list(rows))
        return list(rows.values()), is_whole

    def _corrected(self, learned: Row, item: ListItem, listed: ListOnPage) -> Row:
        """The learned cells, as the user's selectors change them."""
        template, row = self.template, learned

        def cells(selectors: Mapping[str, str]) -> dict[str, str]:
            return selected_cells(selectors, learned, item, listed, template, is_run=self.is_run)

        if self.columns is not template.columns:
            row = replace(row, cells=cells(self.columns))
        if self.link != template.link:
            row = replace(row, url=(self.link and cells({" url": self.link})[" url"]) or None)
        return replace(row, wanted=cells(self.wanted)) if self.wanted else row

    def _passed_over(self, items: Sequence[ListItem], strays: Sequence[Stray]) -> Iterator[Block]:
        """The blocks that are built like the records, but were not selected."""
        known, tag = self.grouping.trailers, items[0].block.tag
        others = [block for item in items for block in item.trailers if block.kind not in known]
        others += (stray.block for stray in strays)
        usual = None
        for block in others:
            if block.tag == tag != "line" and len(element := block.elements[0]):
                usual = usual or MeanShape(shape_of(item.block.elements) for item in items[:10])
                is_header = element.find("th") is not None or titles(element) == self.headers
                if not is_header and usual.likeness(shape_of([element])) > ALIKE:
                    yield block


def _records_only(rows: dict[ListItem, Row]) -> dict[ListItem, Row]:
    pairs = [(item, row) for item, row in rows.items() if row.url or _says_something(item, row)]
    if pairs and non_records.is_sum(pairs[-1][1]):
        del pairs[-1]
    if len(pairs) == 1 and non_records.is_message(pairs[0][0].block, pairs[0][1]):
        return {}
    adverts = non_records.find_adverts([row for _, row in pairs], [item.block for item, _ in pairs])
    records = {item: row for place, (item, row) in enumerate(pairs) if place not in adverts}
    if not records:
        return {}
    plain = non_records.without_promotion(list(records.values()), next(iter(records)).block)
    return {item: row for item, row in zip(records, plain, strict=True) if row}


def _says_something(item: ListItem, row: Row) -> bool:
    """A spacer says nothing, though the headings above it fill some of its cells."""
    return any(row.cells.values()) and not (
        item.block.is_blank and not select(".//input", item.element)
    )


def _between_records(strays: Sequence[Stray], records: int) -> list[Stray]:
    """The strays inside the list that are not boilerplate, as a text that comes again is."""
    inside = [stray for stray in strays if 0 < stray.records_before < records]
    counts = Counter(stray.block.text for stray in inside)
    return [each for each in inside if counts[each.block.text] == 1 and not _is_remark(each.block)]


def _is_remark(block: Block) -> bool:
    """Whether it is only a group's count, or a link to the top of the page."""
    if block.links:
        return all(link.get("href", "").startswith("#") for link in block.links)
    is_count = has_digit(block.text) and not (block.is_dated or block.is_title)
    return is_count and len(block.text) <= _LONGEST_REMARK


def _has_own_link(block: Block, rows: Sequence[Row], page: Page) -> bool:
    """Whether a block links to a page like the records' own, and so is a record in other markup."""
    known = {row.url for row in rows if row.url}
    urls = {url for link in block.links if (url := absolute(link.get("href", ""), page))} - known
    return bool(known) and Address.of(min(known)).shape in {Address.of(url).shape for url in urls}
