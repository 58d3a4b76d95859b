"""Replies in JSON: the array of records, the total and the next page."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from scrapy.http import HtmlResponse, Response, TextResponse
from w3lib.url import add_or_replace_parameter

from hwcrawl.query import Acceptance, Total
from hwcrawl.results import words
from hwcrawl.results.arrays import PREFIX, array_at, record_path
from hwcrawl.results.cells import addresses_in, cell_text
from hwcrawl.results.naming import numbered
from hwcrawl.results.page import markup_in_json, visible
from hwcrawl.results.reading import Link, Reading, Row
from hwcrawl.results.reply_facts import (
    bare,
    facts_in,
    next_links,
    says_it_is_cut,
    total_in,
    total_names,
    whole_number,
)
from hwcrawl.results.table_lines import column_names, is_heading
from hwcrawl.results.urls import Address, resolve
from hwcrawl.results.xmlreply import load_xml

_MAX_DEPTH = 6
_SAMPLE = 50
_OPENING = re.compile(r"\s*[\[{]")
_WRAPPER = re.compile(
    r"\s*(?:(?:/\*\*/ ?)?(?:typeof [^&]{1,99}&& ?)?[\w$.]*\(|\)\]\}',?|for ?\(;;\);|while ?\(1\);)"
    r"\s*(?=[\[{])"
)
"""A JSONP call, or one of the prefixes that keep JSON from running as a script."""
_XML_STRING = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<string\b[^>]*>([\[{][^<]*)</string>")
_COLUMN_LIST = re.compile(r"(?:col(?:umn)?|field|header)s?(?:_?names)?$", re.IGNORECASE)
_HEADERS = re.compile(r"HTTP \d{3} .*\n(?:[\w-]+: .*\n)+\n")
_CURSOR = re.compile(r"next_?(\w*(?:cursor|token|offset|page)\w*)$|^(cursor|after)$", re.IGNORECASE)
_OWN_URL = re.compile(r"(?:^|\.)(?:(?:html|web|absolute|detail)?url|link|permalink|href|self|uri)$")
_MARKUP = re.compile(
    r"^(?!\[[\[{]).*?(?:</(?:a|b|i|u|s|p|em|strong|span|mark|div|font|sup|del|td|li|h\d|time)>|<(?:br|img)\b[^<>]*>)",
    re.IGNORECASE | re.DOTALL,
)
"""HTML in a value, but not in an array that was kept as JSON."""
_ERROR = re.compile(r"^errors?\b|^detail$|^message$")


def load(response: Response) -> Any:
    """The reply's object or array, or None if it is not JSON."""
    if not isinstance(response, TextResponse):
        return None
    text = _unwrapped(response)
    data = _parse(text)
    if isinstance(data, dict) and not any(isinstance(x, list) and x for x in data.values()):
        if markup_in_json(text):
            return None  # It is a page in a wrapper.
        data = {key: _parse(x) or x if _is_encoded(x) else x for key, x in data.items()}
    return data


def load_data(response: Response) -> Any:
    """The data of a reply in JSON or XML."""
    data = load(response)
    return load_xml(response) if data is None else data


def _unwrapped(response: TextResponse) -> str:
    """The JSON in a reply, which may stand in a call, behind a guard or in a string."""
    text = response.text
    if _OPENING.match(text):
        return text
    if wrapper := _WRAPPER.match(text):
        return text[wrapper.end() :].rstrip("); \t\r\n")
    if text.startswith(('"{', '"[')) and isinstance(inner := _parse(text), str):
        return inner
    if element := _XML_STRING.match(text):
        return html.unescape(element[1])
    return _quoted_reply(response)


def _parse(text: str) -> Any:
    try:
        # Keep the site's digits, and forgive a raw line break in a text.
        return json.loads(text, parse_float=str, parse_int=str, strict=False)
    except (ValueError, RecursionError):
        return None


def _is_encoded(value: Any) -> bool:
    """ASP.NET services put their JSON into a string."""
    return isinstance(value, str) and value.startswith(("[{", '{"'))


def _quoted_reply(response: TextResponse) -> str:
    """The body of the one reply, headers and all, that an API shows to a browser."""
    is_page = isinstance(response, HtmlResponse)
    if not (is_page and "<pre" in response.text and "application/json" in response.text):
        return ""
    blocks = (pre.xpath("string()").get("") for pre in response.xpath("//pre"))
    replies = [block[found.end() :] for block in blocks if (found := _HEADERS.match(block))]
    return replies[0] if len(replies) == 1 else ""


def flatten(data: Any, path: str = "", depth: int = 0) -> dict[str, str]:
    """Nested values as cells named by their paths. A list is one cell."""
    if isinstance(data, dict) and depth < _MAX_DEPTH:
        cells: dict[str, str] = {}
        for key, inner in data.items():
            name = f"{path}.{key}".lstrip("._")
            if name and isinstance(inner, str):  # most are, and a call for each is slow
                cells[name] = inner
            else:
                cells |= flatten(inner, name, depth + 1)
        return cells
    if isinstance(data, list) and all(isinstance(item, str) for item in data):
        return {path or "value": "; ".join(data)}
    text = (
        data
        if isinstance(data, str)
        else ""
        if data is None
        else json.dumps(data, ensure_ascii=False)
    )
    return {path or "value": text}


def _walk(data: Any, path: str = PREFIX, depth: int = 0) -> Iterator[tuple[str, Any]]:
    if not isinstance(data, dict):
        yield path, data
    elif depth < _MAX_DEPTH:
        for key, inner in data.items():
            yield from _walk(inner, f"{path}.{key}", depth + 1)


def read_json(data: Any, path: str, response: Response) -> Reading:
    items = array_at(data, path, is_xml=response.body.lstrip().startswith(b"<")) if path else None
    rows = tuple(_row(item, response.url) for item in _with_names(items or [], data))
    facts = dict(facts_in(data))
    errors = [text for key, text in flatten(data).items() if _ERROR.search(key)] if not rows else []
    message = next((text for text in errors if text not in ("", "false", "0")), "")
    refused = message and not isinstance(items, list) and not words.says_no_match(message)
    total = _total(facts, len(rows))
    turn = _next(facts, response.url, len(rows), total) if rows else None
    return Reading(
        rows,
        total if total != Total(len(rows)) or not turn else None,
        overflow=says_it_is_cut(facts),
        acceptance=Acceptance.REJECTED if refused else Acceptance.ACCEPTED,
        message=message,
        next=turn,
        fits=bool(rows) or not (record_path(data) or (total and total.number)),
    )


def _with_names(items: list[Any], data: Any) -> list[Any]:
    """Rows that are arrays, as objects. The reply or its first row may name the columns."""
    if not (items and all(isinstance(item, list) for item in items)):
        return items
    lists = (value for path, value in _walk(data) if _COLUMN_LIST.search(path))
    listed = next((v for v in lists if isinstance(v, list) and len(v) == len(items[0])), [])
    header = [_column_name(column) for column in listed]
    lines = [[cell if isinstance(cell, str) else "" for cell in item] for item in items[:_SAMPLE]]
    if not header and is_heading(lines[0], lines[1:]):
        header, items = lines[0], items[1:]
    names = column_names(header, max(map(len, items)))
    return [dict(zip(names, item, strict=False)) for item in items]


def _column_name(column: Any) -> str:
    if not isinstance(column, dict):
        return str(column)
    return next((str(column[k]) for k in ("name", "title", "label", "id") if column.get(k)), "")


def _row(item: Any, base: str) -> Row:
    cells = flatten(item)
    own = _own_link(tuple(cells))
    for name in [name for name, text in cells.items() if "<" in text and _MARKUP.search(text)]:
        markup = visible(cells[name])
        cells[name] = cell_text(markup)
        for url in filter(
            None, (resolve(base, link) for link in dict.fromkeys(addresses_in(markup)))
        ):
            cells[numbered(name, cells, " url")] = url
    return Row(cells, resolve(base, cells[own]) if own else None)


@lru_cache(maxsize=64)
def _own_link(names: tuple[str, ...]) -> str | None:
    """The name of the cell that holds a record's address."""
    links = (n for n in names if _OWN_URL.search(bare(n)) and ("." not in n or "link" in n))
    return min(links, key=lambda name: name.count("."), default=None)


def _total(facts: Mapping[str, str], rows: int) -> Total | None:
    totals = (total_in(facts, name) for name in total_names(facts))
    return next((total for total in totals if total and total.number >= rows), None)


def _next(facts: Mapping[str, str], url: str, rows: int, total: Total | None) -> Link | None:
    if link := next(next_links(facts), None):
        return Link(target) if (target := resolve(url, link)) else None
    texts = {key: text for key, text in facts.items() if text not in ("", "true", "false")}
    for key, text in texts.items():
        if found := _CURSOR.search(key.rpartition(".")[2]):
            name = found[1] or found[2]
            return Link(add_or_replace_parameter(url, name[0].lower() + name[1:], text))
    return _count_on(texts, url, rows, total) if total else None


def _count_on(texts: dict[str, str], url: str, rows: int, total: Total) -> Link | None:
    """The next page by the offset or the page number that the address or the reply shows."""
    settings = {key.rpartition(".")[2]: text for key, text in texts.items()} | Address.of(
        url
    ).params
    numbers = {name: n for name, text in settings.items() if (n := whole_number(text)) is not None}
    size = next((n for name, n in numbers.items() if words.SIZE_PARAM.search(name)), rows)
    for name, number in numbers.items():
        if name in ("offset", "start", "from", "skip") and number + rows < total.number:
            return Link(add_or_replace_parameter(url, name, str(number + rows)))
        if name == "page" and rows >= size and max(number, 1) * size < total.number:
            return Link(add_or_replace_parameter(url, name, str(number + 1)))
    return None
