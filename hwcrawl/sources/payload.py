"""What a reply holds that is data and not a web page: JSON, XML, CSV or a workbook."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

from scrapy.http import Response, TextResponse

from hwcrawl.results import jsonreply
from hwcrawl.results.archives import unpacked
from hwcrawl.results.reply_facts import facts_in
from hwcrawl.results.table_lines import TableFile
from hwcrawl.results.tablereply import joined, load_table
from hwcrawl.results.xmlreply import load_xml

HEADER = "header."
"""Opens the name of a fact that came in a header."""
_TELLING_HEADER = re.compile(r"^link$|^content-range$|total|count|cursor|next|pag|continuation")
_parsed: WeakKeyDictionary[Response, Payload | None] = WeakKeyDictionary()


@dataclass(frozen=True)
class Payload:
    data: Any
    """Nested as in JSON, with numbers as text."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """What it says outside its lists, such as a total or a cursor, by dotted path."""
    is_xml: bool = False
    is_table: bool = False
    is_whole: bool = True
    """False if some of it was left out."""


def payload_of(response: Response) -> Payload | None:
    """None for a web page, or anything else that cannot be read. A reply is parsed only once."""
    if response not in _parsed:
        _parsed[response] = _parse(response)
    return _parsed[response]


def facts_of(response: Response) -> Mapping[str, str]:
    payload = payload_of(response)
    return payload.facts if payload else {}


def telling_headers(response: Response) -> dict[str, str]:
    """The headers that may hold a total or the way to the next page."""
    named = ((name.decode("latin-1").lower(), values) for name, values in response.headers.items())
    return {
        name: b", ".join(values).decode("latin-1")
        for name, values in named
        if _TELLING_HEADER.search(name) and "ratelimit" not in name.replace("-", "")
    }


def _parse(response: Response) -> Payload | None:
    if not (files := unpacked(response)):
        return _parse_file(response)
    payloads = {name: payload for name, file in files.items() if (payload := _parse_file(file))}
    tables = {name: TableFile(p.data, p.is_whole) for name, p in payloads.items() if p.is_table}
    if tables:
        table = joined(tables)
        return Payload(
            table.rows, is_table=True, is_whole=table.is_whole and tables.keys() == payloads.keys()
        )
    largest = max(payloads, key=lambda name: len(files[name].body), default=None)
    return replace(payloads[largest], is_whole=len(payloads) == 1) if largest else None


def _parse_file(response: Response) -> Payload | None:
    headers = {HEADER + name: text for name, text in telling_headers(response).items()}
    for load in jsonreply.load, load_xml, _load_json_lines:
        if (data := load(response)) is not None:
            data = _first_of_batch(data)
            return Payload(data, dict(facts_in(data)) | headers, is_xml=load is load_xml)
    if table := load_table(response):
        return Payload(table.rows, headers, is_table=True, is_whole=table.is_whole)
    return None


def _load_json_lines(response: Response) -> list[Any] | None:
    if not (isinstance(response, TextResponse) and response.body.startswith(b"{")):
        return None
    lines = filter(str.strip, response.text.split("\n"))
    try:
        return [json.loads(line, parse_float=str, parse_int=str) for line in lines]
    except (ValueError, RecursionError):
        return None


def _first_of_batch(data: Any) -> Any:
    """Search engines answer a batch of queries, of which the first lists and the rest count."""
    batch = data.get("results", data.get("responses")) if isinstance(data, dict) else None
    first = batch[0] if isinstance(batch, list) and batch else None
    is_answer = isinstance(first, dict) and isinstance(first.get("hits"), list | dict)
    return first if is_answer else data
