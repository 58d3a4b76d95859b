"""All that a record's own page holds: its cells, its repeated blocks and its links to files.

A block is a table under a header row, or a run of like elements that carry the same labels, such
as the parties to a case. It is named after its caption or the heading above it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from scrapy.http import Response

from hwcrawl.languages import pattern
from hwcrawl.results.details import cells_of, details, labelled, main_content
from hwcrawl.results.jsonreply import load
from hwcrawl.results.naming import numbered
from hwcrawl.results.page import HEADINGS, Element, Page, text_of
from hwcrawl.results.tables import heads_the_rest, squared, titles
from hwcrawl.results.urls import resolve
from hwcrawl.results.xpaths import select
from hwcrawl.safety import RowLink, may_open_rows
from hwcrawl.urls import looks_like_file

Block = list[dict[str, str]]
_LIKE_TAGS = ("div", "dl", "li", "section", "article", "fieldset", "table", "p")
_OFFERS_FILE = re.compile(rf"\b{pattern('offers_file')}\b", re.IGNORECASE)
_LONGEST_NAME = 60
_LARGEST_MEMBER = 200


class RecordPage(NamedTuple):
    cells: dict[str, str]
    blocks: dict[str, Block]
    files: list[str]


def read_record_page(response: Response) -> RecordPage:
    if load(response) is not None:
        return RecordPage(details(response), {}, [])
    page = Page(response)
    main, title = main_content(page)
    files = list(dict.fromkeys(_files(main, page.base)))
    blocks: dict[str, Block] = {}
    runs = list(_runs(main))
    for first, rows in chain(_tables(main, page.base), _members(runs, page.base)):
        blocks[numbered(_name(first, main) or "rows", blocks)] = rows
    return RecordPage(cells_of(main, title, apart=chain(*runs)), blocks, files)


def _files(main: Element, base: str) -> Iterator[str]:
    for link in main.iter("a"):
        url, text = resolve(base, link.get("href", "")), text_of(link)
        is_offered = "download" in link.attrib or (len(text) < 40 and _OFFERS_FILE.search(text))
        is_file = url and (is_offered or looks_like_file(url))
        if url and is_file and may_open_rows([RowLink(url, text, dict(link.items()))], base):
            yield url


def _tables(main: Element, base: str) -> Iterator[tuple[Element, Block]]:
    for table in main.iter("table"):
        rows = squared(select("tr | thead/tr | tbody/tr | tfoot/tr", table))
        rows = [row for row in rows if text_of(row) or row.find(".//a") is not None]
        if len(rows) < 2 or table.find(".//table") is not None:
            continue
        is_marked = all(cell.tag == "th" for cell in rows[0]) or table.find("thead") is not None
        # One row under a header is the record itself, unless the table has a name of its own.
        is_list = len(rows) > 2 or _name(table, main)
        if is_list and (is_marked or (len(rows[0]) > 2 and heads_the_rest(rows))):
            header = titles(rows[0])
            yield table, [_row(header, row, base) for row in rows[1:] if titles(row) != header]


def _row(header: Sequence[str], row: Element, base: str) -> dict[str, str]:
    cells: dict[str, str] = {}
    for place, cell in enumerate(row):
        title = header[place].lstrip("_") if place < len(header) else ""
        name = numbered(title or f"column {place + 1}", cells)
        cells[name] = text_of(cell)
        _add_links(cells, name, cell, base)
    return cells


def _add_links(cells: dict[str, str], name: str, element: Element, base: str) -> None:
    for link in element.iter("a"):
        if url := resolve(base, link.get("href", "")):
            cells[numbered(name, cells, " url")] = url


def _runs(parent: Element) -> Iterator[list[Element]]:
    """The outermost runs of siblings that have one markup and start with the same label."""
    stack = [parent]
    while stack:
        children = list(stack.pop())
        alike: defaultdict[object, list[Element]] = defaultdict(list)
        for child in children if len(children) > 1 else ():
            if child.tag in _LIKE_TAGS and len(child) and _is_small(child):
                labels = list(labelled(child))
                if len(labels) > 1:
                    alike[child.tag, labels[0]].append(child)
        runs = [run for run in alike.values() if len(run) > 1]
        yield from runs
        taken = set(chain(*runs))
        stack += [child for child in reversed(children) if child not in taken]


def _is_small(element: Element) -> bool:
    return next(islice(element.iter(), _LARGEST_MEMBER, None), None) is None


def _members(runs: Sequence[list[Element]], base: str) -> Iterator[tuple[Element, Block]]:
    for run in runs:
        rows = [labelled(member) for member in run]
        for cells, member in zip(rows, run, strict=True):
            if heading := next(map(text_of, member.iter(*HEADINGS, "legend", "caption")), ""):
                cells[numbered("title", cells)] = heading
            _add_links(cells, "link", member, base)
        yield run[0], rows


def _name(first: Element, main: Element) -> str:
    """A table's caption, or the heading just above a block. The page's own title is neither."""
    candidates = first.findall("caption")
    for element in islice(chain([first], first.iterancestors()), 3):
        if element is main:
            break
        candidates += islice(element.itersiblings(preceding=True), 2)
        if element.getprevious() is not None:
            break
    for element in candidates:
        if element.tag in {*HEADINGS, "caption", "legend"} - {"h1"}:
            name = re.sub(r"\s*\(\d+\)$", "", text_of(element)).strip(":： ").lstrip("_")
            return name if len(name) <= _LONGEST_NAME else ""
    return ""
