"""An API's parameters as the fields of a form, so that probing and the planners can use them.

A parameter that the user filled in is part of what they ask for, and stays. Those left blank are
fields, and so are the reply's facets. Where the end of the list is out of reach, the records' own
columns are offered as well. Probing then finds out which of them filter, as it does for any form.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lxml.html import builder, tostring
from scrapy import Request
from scrapy.http import HtmlResponse

from hwcrawl.forms import Field, Search, read_forms
from hwcrawl.forms.fields import read_fields
from hwcrawl.languages import phrases
from hwcrawl.results import Row
from hwcrawl.results.preformatted import writable
from hwcrawl.sources.api.client import identify
from hwcrawl.sources.api.conventions import Meaning, bare, name_of, new_slots, slots_meaning
from hwcrawl.sources.api.discovery import ApiModel
from hwcrawl.sources.api.facets import facets_in
from hwcrawl.sources.api.protocols import Constraint
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.payload import payload_of
from hwcrawl.sources.slots import Slot, altered, slots_of

_BLANKS: tuple[Any, ...] = ("", [], None)
_FILTER_LIST = re.compile(r"fq|refine\w*|\w*filters?(?:by)?|selectedfacets")
"""A parameter that takes terms such as `town:Salem`."""
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_LOW, _HIGH = "_from", "_to"
_MOST_GUESSES = 3
_MOST_VALUES = 60
"""A column with more on one page is rather a text than a category."""


class Parameters:
    """Spells form values as the request for their first page."""

    def __init__(self, request: Request, model: ApiModel, named: Collection[str]) -> None:
        """`named` are the fields that the user's `where` names."""
        self._request, self._protocol = request, model.protocol
        self._held = slots_of(request)
        self._slots: dict[str, Slot] = {}
        self._columns: dict[str, Constraint] = {}
        """The controls that the protocol spells."""
        self._filter_list: Slot | None = None
        self._limits: dict[str, tuple[str, str]] = {}
        """For each end of a range that the user gave, both ends."""
        payload, rows = payload_of(model.first.response), model.first.rows
        choices = facets_in(payload.data) if payload else {}
        # A list that is counted, and can be read to its end, needs no splitting.
        if not model.is_file and (model.has_window or named or not model.total):
            self._add_own(model, named)
            if model.has_window or named:
                choices = _categories(rows, named) | choices
            self._add_columns(choices, rows, named)
        self.search = self._as_search(choices)

    def __call__(self, values: FormValues) -> Request:
        given = {
            name: value if isinstance(value, str) else value[0]
            for name, value in values.values.items()
            if value and name not in values.omitted
        }
        slots = {self._slots[n]: self._spelt(n, v) for n, v in given.items() if n in self._slots}
        request = altered(self._request, slots)
        terms = [self._columns[n]._replace(value=v) for n, v in given.items() if n in self._columns]
        if terms and self._filter_list and not self._protocol.has_filters:
            is_list = self._held[self._filter_list] == []
            listed = [f"{term.column}:{term.value}" for term in terms]
            joined = " AND ".join(f"{term.column}:{json.dumps(term.value)}" for term in terms)
            return altered(request, {self._filter_list: listed if is_list else joined})
        return self._protocol.narrowed(request, terms) if terms else request

    def _add_own(self, model: ApiModel, named: Collection[str]) -> None:
        paging = {
            *(model.settings or ()),
            *(model.pager.slots if model.pager else ()),
            model.size_slot,
        }
        paging.update(slots_meaning(Meaning.CURSOR, self._request))
        paging.update(slots_meaning(Meaning.SORT, self._request))
        free = [slot for slot in self._held if slot[0] != "path" and slot not in paging]
        names = _control_names(free, self._held)
        for slot, name in names.items():
            is_query = name == "q" or phrases("search").within(name)
            is_blank = self._held[slot] in _BLANKS or (is_query and self._held[slot] == "*")
            if is_blank and _FILTER_LIST.fullmatch(bare(name)):
                self._filter_list = slot
            elif is_blank or name in named:
                self._slots[name] = slot
        by_name = {name: slot for slot, name in names.items()}
        for field in _fields_of({name: [] for name in by_name}) if model.has_window else ():
            if field.low and field.high and field.low.name != field.high.name:
                ends = field.low.name, field.high.name
                low, high = (str(self._held[by_name[end]] or "") for end in ends)
                if all(_NUMBER.fullmatch(e) or _DAY.fullmatch(e) for e in (low, high) if e):
                    self._slots |= {end: by_name[end] for end in ends}
                    self._limits |= dict.fromkeys(ends, (low, high))

    def _add_columns(
        self, choices: Mapping[str, list[str]], rows: Sequence[Row], named: Collection[str]
    ) -> None:
        own = {_column(name) for name in self._slots}
        filled = {_column(name_of(slot, self._held)) for slot in self._held} - own
        columns = [c for c in dict.fromkeys([*choices, *named]) if _column(c) not in own]
        if self._protocol.has_filters:
            for column in _measures(rows, named, choices):
                self._columns[column + _LOW] = Constraint(column, ">=", "")
                self._columns[column + _HIGH] = Constraint(column, "<=", "")
            ranged = {constraint.column for constraint in self._columns.values()}
            self._columns |= {c: Constraint(c, "=", "") for c in columns if c not in ranged}
            return
        # An empty object is where the page would put its filters.
        bags = [slot for slot, value in self._held.items() if value == {} and len(slot) > 1]
        for column in columns:
            if self._filter_list:
                self._columns[column] = Constraint(column, "=", "")
            elif _column(column) not in filled:
                slot = (*bags[0], column) if bags else new_slots(self._request, [column])[0]
                self._slots[column] = slot

    def _as_search(self, choices: Mapping[str, list[str]]) -> Search:
        options = {_column(column): values for column, values in choices.items()}
        controls = {name: options.get(_column(name), []) for name in (*self._slots, *self._columns)}
        plain = Search.of_address(self._request.url.partition("?")[0])
        plain.form.node.attributes = {"method": self._request.method}
        return replace(plain, fields=_fields_of(controls), signature=identify(self._request))

    def _spelt(self, name: str, text: str) -> object:
        """A value in the type of its slot, and inside the range that the user gave."""
        low, high = self._limits.get(name, ("", ""))
        if low and _is_before(text, low):
            text = low if self._held[self._slots[name]] in (low, _as_number(low)) else text
        elif high and _is_before(high, text):
            text = high if self._held[self._slots[name]] in (high, _as_number(high)) else text
        slot = self._slots[name]
        held = self._held.get(slot, "")
        if isinstance(held, list):
            return [text]
        is_number = slot[0] == "json" and not isinstance(held, str) and _NUMBER.fullmatch(text)
        return _as_number(text) if is_number else text


def _control_names(slots: Sequence[Slot], held: Mapping[Slot, Any]) -> dict[Slot, str]:
    """A slot's own key, or its path where that alone would be unclear, as `min` is."""
    keys = {slot: name_of(slot, dict(held)) for slot in slots}
    uses = Counter(keys.values())
    return {
        slot: key
        if uses[key] == 1 and not re.fullmatch(r"min|max|from|to|gte|lte|value", key)
        else "_".join(str(part) for part in slot[1:][-2:])
        for slot, key in keys.items()
    }


def _column(name: str) -> str:
    """What a column, its facet and its parameter have in common.

    >>> _column("County"), _column("selected_counties"), _column("filter[county][]")
    ('county', 'county', 'county')
    """
    stem = re.sub(
        r"^(?:selected|filter|facet|by)|(?:keyword|filter|facet|list|in)$", "", bare(name)
    )
    return re.sub(r"ies$", "y", stem).removesuffix("s")


def _fields_of(controls: Mapping[str, list[str]]) -> tuple[Field, ...]:
    """The fields that a form with these boxes and lists would be seen to have."""
    elements = [
        builder.SELECT(*(builder.OPTION(v, value=v) for v in ("", *options)), name=writable(name))
        if (options := list(map(writable, values)))
        else builder.INPUT(name=writable(name))
        for name, values in controls.items()
    ]
    html = tostring(builder.FORM(*map(builder.P, elements)), encoding="utf-8")
    forms = read_forms(HtmlResponse("http://api.invalid/", body=html, encoding="utf-8"))
    return read_fields(forms[0].controls)


def _categories(rows: Sequence[Row], named: Collection[str]) -> dict[str, list[str]]:
    """The columns whose few values repeat, the most varied first."""
    found = {}
    for column in rows[0].cells if rows else ():
        values = {row.cells.get(column, "") for row in rows} - {""}
        is_few = 1 < len(values) <= min(_MOST_VALUES, len(rows) // 4)
        if is_few and column not in named and "." not in column:
            found[column] = sorted(values)
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1]))[:_MOST_GUESSES])


def _measures(rows: Sequence[Row], named: Collection[str], faceted: Collection[str]) -> list[str]:
    """The columns that hold numbers or days. Those that the API has a facet for surely filter."""
    columns = [
        column
        for column in (rows[0].cells if rows else ())
        if (cells := [cell for row in rows if (cell := row.cells.get(column))])
        and all(_NUMBER.fullmatch(cell) or _DAY.match(cell) for cell in cells)
    ]
    columns.sort(key=lambda column: (column not in named, column not in faceted))
    return [c for c in columns[:_MOST_GUESSES] if c in named or c in faceted] or columns[:2]


def _is_before(one: str, other: str) -> bool:
    are_numbers = _NUMBER.fullmatch(one) and _NUMBER.fullmatch(other)
    return float(one) < float(other) if are_numbers else one < other


def _as_number(text: str) -> object:
    if not _NUMBER.fullmatch(text):
        return text
    return float(text) if "." in text else int(text)
