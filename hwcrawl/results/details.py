"""A record's own page: its title, its labelled values and its main text."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, takewhile

from scrapy.http import Response

from hwcrawl.results.jsonreply import flatten, load
from hwcrawl.results.naming import numbered
from hwcrawl.results.page import (
    BLOCKS,
    Element,
    Page,
    lines_of,
    names_of,
    raw_text,
    squeeze,
    text_of,
)
from hwcrawl.results.xpaths import select

_NAVIGATION = re.compile(
    r"(?<![\w-])(?:(?:main|meta|ctxt|site|top|mw)-?)?(?:nav(?:bar|igation|header|footer)?|menu|"
    r"sidebar|breadcrumbs?|crumbs|footer|masthead|banner|toolbar|cookie\S*|skip\S*|printfooter|"
    r"complementary|contentinfo)(?![\w-])"
)
_MAIN = (
    "//main",
    "//*[@role='main']",
    "//article",
    "//*[@id='content']",
    "//*[@id='main']",
    "body",
)
_LABEL_NAME = re.compile(r"(?<![a-z])(?:label|key|lbl)(?![a-z])")
_MOST_PAIRS = 200


def details(response: Response) -> dict[str, str]:
    """The cells of a record's own page. `title` and `text` are always there."""
    if (data := load(response)) is not None:
        return {"title": "", "text": ""} | flatten(data)
    return cells_of(*main_content(Page(response)))


def main_content(page: Page) -> tuple[Element, str]:
    """The part of the page that is about the record, and its title."""
    root = page.root
    page_title = squeeze(root.findtext(".//title"))
    _drop_navigation(root)
    main = next((found[0] for path in _MAIN if len(found := select(path, root)) == 1), root)
    return main, _title(main, page_title)


def cells_of(main: Element, title: str, apart: Iterable[Element] = ()) -> dict[str, str]:
    """The elements `apart` are read elsewhere, so they add only to `text`."""
    cells = {"title": title, "text": "\n".join(lines_of(main))}
    for element in apart:
        element.clear(keep_tail=True)
    return cells | labelled(main, taken=cells)


def labelled(element: Element, taken: Collection[str] = ()) -> dict[str, str]:
    """The values in an element by their labels, under names that are not `taken`."""
    cells: dict[str, str] = {}
    for label, value in islice(_pairs(element), _MOST_PAIRS):
        if value and (name := label.strip(":： ").lstrip("_")):
            cells[numbered(name, {*taken, *cells})] = value
    return cells


def _drop_navigation(root: Element) -> None:
    for element in list(root.iter()):
        if element.tag in ("header", "footer"):
            is_navigation = next(element.iterancestors("main", "article"), None) is None
        else:
            named = element.tag not in ("html", "body") and _NAVIGATION.search(names_of(element))
            is_navigation = bool(named) or element.tag in ("head", "nav", "aside", "button")
        if (is_navigation or _is_for_visitors(element)) and not _holds_the_record(element, root):
            element.clear(keep_tail=True)


def _is_for_visitors(element: Element) -> bool:
    """Whether it is a form for comments or logins. A record may well be shown in an edit form."""
    if element.tag != "form" or element.find(".//table") is not None:
        return False
    return bool(select(".//textarea[not(normalize-space())] | .//input[@type='password']", element))


def _holds_the_record(element: Element, root: Element) -> bool:
    """A wrapper of the whole page may be named after its sidebar, or be one large form."""
    if element.find(".//main") is not None:
        return True
    may_hold = element.tag == "form" or element.find(".//h1") is not None
    return may_hold and len(raw_text(element).split()) > 0.8 * len(raw_text(root).split())


def _title(main: Element, page_title: str) -> str:
    """The first heading that the page's title repeats; or else the first; or else that title."""
    headings = [text for heading in islice(main.iter("h1", "h2"), 10) if (text := text_of(heading))]
    repeated = [text for text in headings if text in page_title]
    opening = [text for text in repeated if page_title.startswith(text)]
    if not repeated and main.find(".//h1") is None:
        return page_title or next(iter(headings), "")
    return next(iter(opening + repeated + headings), page_title)


def _pairs(main: Element) -> Iterator[tuple[str, str]]:
    for element in main.iter("tr", "dt", "b", "strong", "span", "label", "div", "li", "p"):
        if element.tag == "tr":
            yield from _row_pairs(element)
        elif element.tag == "dt":
            values = takewhile(lambda sibling: sibling.tag == "dd", element.itersiblings())
            if label := _label_text(element):
                yield label, "; ".join(filter(None, map(text_of, values)))
        elif len(element) < 2 and (label := _label_text(element)):
            yield label, _value_after(element)
        elif element.tag == "li" and (pair := unmarked_pair(element)):
            yield pair


def unmarked_pair(item: Element) -> tuple[str, str] | None:
    """A list item of bare text that reads "label: value"."""
    if len(item):
        return None
    label, colon, value = text_of(item).partition(": ")
    return (label, value) if colon and len(label.split()) <= 3 else None


def _row_pairs(row: Element) -> Iterator[tuple[str, str]]:
    """Label and value side by side; or a table of one record under its header."""
    cells = [cell for cell in row if cell.tag in ("td", "th")]
    if cells and row.getprevious() is None and all(cell.tag == "th" for cell in cells):
        below = select("ancestor::table[1]/tr[td] | ancestor::table[1]/tbody/tr[td]", row)
        if len(below) == 1 and len(below[0]) == len(cells):
            yield from zip(map(text_of, cells), map(text_of, below[0]), strict=True)
    elif row.find("td") is not None and row.find(".//table") is None:
        for label, value in zip(cells[::2], cells[1::2], strict=False):
            text = text_of(label)
            if len(text) <= 40 and (label.tag == "th" or text.endswith(":") or _is_sheet(row)):
                yield text, text_of(value)


def _is_sheet(row: Element) -> bool:
    """Whether a row is one of a two-column table without a header."""
    parent = row.getparent()
    headed = parent is None or parent[0].find("td") is None or parent.find("../thead") is not None
    return len(row) == 2 and not headed


def _value_after(label: Element) -> str:
    parts = [label.tail or ""]
    for sibling in islice(label.itersiblings(), 30):
        if _label_text(sibling) or (sibling.tag in BLOCKS and "".join(parts).strip(": \t\n")):
            break
        parts += [raw_text(sibling), sibling.tail or ""]
    return squeeze("".join(parts)).lstrip(": ").rstrip(" ,;|·")


def _label_text(element: Element) -> str:
    """The text of an element that is only a label for what follows it."""
    if element.tag == "a" or element.find(".//a") is not None:
        return ""
    text = text_of(element)
    if not 0 < len(text) <= 40 or not any(map(str.isalpha, text)):
        return ""
    marked = element.tag in ("dt", "th", "label") or (
        _LABEL_NAME.search(names_of(element)) and element.getprevious() is None
    )
    if not (marked or text[-1] in ":：" or squeeze(element.tail)[:1] == ":"):
        return ""
    after = element.getnext()
    return text if squeeze(element.tail) or (after is not None and after.tag != "br") else ""
