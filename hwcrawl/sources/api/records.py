"""The records in an API's reply, under the column names that a user would expect."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from scrapy.http import Response

from hwcrawl.query import Acceptance
from hwcrawl.results import Reading, Row, jsonreply
from hwcrawl.results.arrays import PREFIX, array_at, record_path
from hwcrawl.results.table_lines import column_names
from hwcrawl.results.words import says_no_match
from hwcrawl.sources.payload import Payload, payload_of

_ENVELOPES = ("_source", "properties", "attributes", "fields", "node", "document")
"""Keys under which a protocol wraps the record's own columns."""
_OF_THE_QUERY = frozenset({
    "_formatted", "_highlightResult", "_snippetResult", "_rankingInfo", "_matchesPosition",
    "_rankingScore", "_score", "__position", "text_match", "text_match_info",
})  # fmt: skip
"""Keys that tell how a record matched, and so differ from query to query."""
_BESIDE_AN_ENVELOPE = frozenset({"highlight", "highlights", "sort", "cursor"})
_ERROR = re.compile(r"(?:^|\.)(?:errors?|exception\w*)(?:$|\.)|^(?:detail|message)$", re.IGNORECASE)
_NOT_AN_ANSWER = (401, 407, 408, 429)
_LONGEST_MESSAGE = 300


def find_path(payload: Payload, url: str = "") -> str | None:
    """Where the records are, as in `$.data.items`."""
    endpoint = PurePosixPath(urlsplit(url).path).stem
    return PREFIX if payload.is_table else record_path(payload.data, endpoint)


def items_at(payload: Payload, path: str) -> list[Any] | None:
    """None if the reply has no such place."""
    return array_at(payload.data, path, is_xml=payload.is_xml)


def read_records(response: Response, path: str) -> Reading:
    """The rows, or why there are none. The total and the next page are left to the caller."""
    status, payload = response.status, payload_of(response)
    if status >= 500 or status in _NOT_AN_ANSWER:
        return Reading(acceptance=Acceptance.FAILED, message=f"HTTP {status}")
    if status == 204:
        return Reading()
    if payload is None:
        refusal = Acceptance.REJECTED if 400 <= status != 403 else Acceptance.FAILED
        return Reading(acceptance=refusal, message=f"HTTP {status}, and no data")
    if status < 400 and (rows := _rows(payload, path, response)):
        return Reading(rows, fits=payload.is_whole)
    has_list = items_at(payload, path) is not None
    message = _error(payload)
    if status >= 400 or (message and not has_list and not says_no_match(message)):
        return Reading(acceptance=Acceptance.REJECTED, message=message or f"HTTP {status}")
    # A reply without records may leave their list out, but then holds none elsewhere.
    return Reading(fits=has_list or find_path(payload) is None)


def _rows(payload: Payload, path: str, response: Response) -> tuple[Row, ...]:
    if payload.is_table:
        return tuple(map(Row, payload.data))
    items = items_at(payload, path)
    if items and all(isinstance(item, dict) for item in items):
        return jsonreply.read_json([_unwrapped(i) for i in items], PREFIX, response).rows
    return jsonreply.read_json(payload.data, path, response).rows


def _unwrapped(item: dict[str, Any]) -> dict[str, Any]:
    cells = {key: value for key, value in item.items() if key not in _OF_THE_QUERY}
    if cells.keys() == {"id", "cell"} and isinstance(listed := cells["cell"], list):  # jqGrid
        return {"id": cells["id"]} | dict(zip(column_names([], len(listed)), listed, strict=True))
    envelope = next((key for key in _ENVELOPES if isinstance(cells.get(key), dict)), None)
    if envelope:
        inner = cells.pop(envelope)
        outer = {key: value for key, value in cells.items() if key not in _BESIDE_AN_ENVELOPE}
        cells = _merged(inner, outer)
    elif any(key.startswith("_") for key in cells):
        own = {key: value for key, value in cells.items() if key.startswith("_")}
        cells = _merged({k: v for k, v in cells.items() if k not in own}, own)
    return cells


def _merged(inner: dict[str, Any], outer: dict[str, Any]) -> dict[str, Any]:
    """Both sets of cells. Names lose a leading underscore later, so `_id` must not hide `id`."""
    cells = dict(inner)
    for key, value in outer.items():
        name = key.lstrip("_")
        if name not in inner:
            cells[key] = value
        elif inner[name] != value:
            cells[f"record {name}"] = value
    return cells


def _error(payload: Payload) -> str:
    if not isinstance(payload.data, dict):
        return ""
    cells = jsonreply.flatten(payload.data)
    said = [text for name, text in cells.items() if _ERROR.search(name)]
    return max((t for t in said if t not in ("false", "0")), key=len, default="")[:_LONGEST_MESSAGE]
