"""The report's two charts, as SVG elements."""

from __future__ import annotations

import math
from collections.abc import Sequence

from lxml.html import HtmlElement
from lxml.html.builder import E

from hwcrawl.report.contents import QueryNote
from hwcrawl.report.words import counted, inert

_WIDTH, _HEIGHT = 860, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 24, 28, 44
_STRIP_HEIGHT = 56
_MAX_PARTS = 300


def _svg(tag: str, *children: HtmlElement | str, **attributes: float | str) -> HtmlElement:
    names = {
        name.rstrip("_").replace("_", "-"): value if isinstance(value, str) else f"{value:.1f}"
        for name, value in attributes.items()
    }
    return E(tag, names, *children)


def _ticks(most: int) -> range:
    """Round numbers from 0 to just past `most`."""
    power = 10 ** max(math.floor(math.log10(max(most, 1) / 5)), 0)
    step = next(n * power for n in (1, 2, 5, 10) if n * power * 6 >= most)
    return range(0, max(most, 1) + step, step)


def growth(curve: Sequence[tuple[int, int]], page_size: int | None) -> HtmlElement:
    """Records against requests, beside the floor: a full page of new records for each request."""
    records = max(items for _, items in curve)
    floor = [(0.0, 0.0), (records / page_size, records)] if page_size else []
    across = _ticks(math.ceil(max(requests for requests, _ in (*curve, *floor))))
    up = _ticks(records)

    def x(requests: float) -> float:
        return _LEFT + requests / across[-1] * (_WIDTH - _LEFT - _RIGHT)

    def y(items: float) -> float:
        return _HEIGHT - _BOTTOM - items / up[-1] * (_HEIGHT - _TOP - _BOTTOM)

    parts = [
        _svg("text", "records", x=_LEFT - 8, y=12, text_anchor="end"),
        _svg("text", "requests", x=x(across[-1] / 2), y=_HEIGHT - 4, text_anchor="middle"),
    ]
    for tick in up:
        parts.append(_svg("line", x1=_LEFT, x2=x(across[-1]), y1=y(tick), y2=y(tick)))
        parts.append(_svg("text", f"{tick:,}", x=_LEFT - 8, y=y(tick) + 4, text_anchor="end"))
    for tick in across:
        parts.append(_svg("text", f"{tick:,}", x=x(tick), y=y(0) + 18, text_anchor="middle"))
    for name, points in (("floor", floor), ("run", curve)):
        path = " ".join(f"{x(requests):.1f},{y(items):.1f}" for requests, items in points)
        parts.append(_svg("polyline", points=path, class_=name))
    label = "Records against requests"
    return _svg("svg", *parts, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=label)


def split(queries: Sequence[QueryNote]) -> HtmlElement:
    """The database as one strip, cut into what each query brought first."""
    fruitful = [query for query in queries if query.new_records]
    scale = _WIDTH / sum(query.new_records for query in fruitful)
    size = math.ceil(len(fruitful) / _MAX_PARTS)
    parts, left = [], 0.0
    for start in range(0, len(fruitful), size):
        group = fruitful[start : start + size]
        records = sum(query.new_records for query in group)
        name = inert(group[0].query, 200) + (f" and {len(group) - 1} more" if group[1:] else "")
        title = E("title", f"{name}: {counted(records, 'record')}")
        kind = "capped" if any(query.capped for query in group) else "whole"
        width = records * scale
        parts.append(_svg("rect", title, x=left, width=width, height=_STRIP_HEIGHT, class_=kind))
        left += width
    box = f"0 0 {_WIDTH} {_STRIP_HEIGHT}"
    return _svg("svg", *parts, viewBox=box, role="img", aria_label="Records by query")
