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
from urllib.parse import urlsplit

from scrapy.http import Response

from hwcrawl.languages import pattern
from hwcrawl.results.details import cells_of, details, labelled, main_content, unmarked_pair
from hwcrawl.results.jsonreply import load
from hwcrawl.results.naming import numbered
from hwcrawl.results.page import ENTERED, HEADINGS, Element, Page, text_of
from hwcrawl.results.preformatted import writable
from hwcrawl.results.tables import heads_the_rest, squared, titles
from hwcrawl.results.urls import resolve
from hwcrawl.results.xpaths import select
from hwcrawl.safety import RowLink, may_open_rows
from hwcrawl.urls import looks_like_file, parameters_of

Block = list[dict[str, str]]
_LIKE_TAGS = ("div", "dl", "li", "section", "article", "fieldset", "table", "p")
_OFFERS_FILE = re.compile(rf"\b{pattern('offers_file')}\b", re.IGNORECASE)
_VALUE_CONTROLS = "select | textarea | input[not(@type) or @type='text' or @type='date']"
_LONGEST_NAME = 60
_LARGEST_MEMBER = 200


class RecordPage(NamedTuple):
    cells: dict[str, str]
    blocks: dict[str, Block]
    files: list[str]
    unmarked: frozenset[str] = frozenset()
    """The labels that only a colon marks. They may be a part of the prose."""


def read_record_page(response: Response) -> RecordPage:
    if load(response) is not None:
        return RecordPage(details(response), {}, [])
    page = Page(response)
    main, title = main_content(page)
    _drop_other_records(main, page)
    _show_entered_values(main)
    unmarked = frozenset(pair[0] for item in main.iter("li") if (pair := unmarked_pair(item)))
    files = list(dict.fromkeys(_files(main, page.base)))
    blocks: dict[str, Block] = {}
    runs = list(_runs(main))
    for first, rows in chain(_tables(main, page.base), _members(runs, page.base)):
        blocks[numbered(_name(first, main) or "rows", blocks)] = rows
    return RecordPage(cells_of(main, title, apart=chain(*runs)), blocks, files, unmarked)


def _drop_other_records(main: Element, page: Page) -> None:
    """Teasers such as "recently viewed" are about other records, and change with each visit."""
    half = len(text_of(main)) / 2
    for teaser in select(".//article[not(.//h1 | .//article)]", main):
        if len(text_of(teaser)) > half:  # It is the record, under a link to itself.
            continue
        links = select(".//*[self::h2 or self::h3 or self::h4]/a[@href]", teaser)
        addresses = filter(None, (resolve(page.base, link.get("href", "")) for link in links))
        urls = (address.partition("#")[0] for address in addresses)
        if any(url != page.url and _pattern_of(url) == _pattern_of(page.url) for url in urls):
            teaser.clear(keep_tail=True)


def _pattern_of(url: str) -> tuple[str, set[str]]:
    """What the addresses of one kind of record share."""
    parts, names = urlsplit(url), {name for name, _ in parameters_of(url)}
    return parts.path if names else parts.path.rstrip("/").rpartition("/")[0], names


def _show_entered_values(main: Element) -> None:
    """A record may be shown as a sheet of filled controls, with a link to a picker beside each."""
    for cell in list(main.iter("td", "dd")):
        controls = select(_VALUE_CONTROLS, cell)
        if len(controls) != 1:
            continue
        for picker in select(".//a[@onclick or starts-with(@href, 'javascript:')]", cell):
            picker.clear(keep_tail=True)
        control = controls[0]
        control.text = writable(control.get(ENTERED) or control.get("value", ""))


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
