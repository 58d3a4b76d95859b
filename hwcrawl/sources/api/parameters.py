"""An API's parameters as the fields of a form, so that probing and the planners can use them.

A parameter that the user filled in is part of what they ask for, and stays. Those left blank are
fields, and so are the reply's facets. Where the end of the list is out of reach, the records' own
columns are offered as well. Probing then finds out which of them filter, as it does for any form.
A filter that the server applies unasked is a hidden value, which probing tries to lift.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from lxml.html import builder, tostring
from scrapy import Request
from scrapy.http import HtmlResponse

from hwcrawl.forms import Field, FormError, Search, read_forms
from hwcrawl.forms.fields import read_fields
from hwcrawl.languages import phrases
from hwcrawl.results import Row
from hwcrawl.results.preformatted import writable
from hwcrawl.results.reply_facts import bare
from hwcrawl.safety import parameter_acts
from hwcrawl.sources.api.client import identify
from hwcrawl.sources.api.columns import DAY, NUMBER, categories, measures
from hwcrawl.sources.api.conventions import Meaning, name_of, new_slots, slots_meaning
from hwcrawl.sources.api.defaults import assumed_values
from hwcrawl.sources.api.discovery import ApiModel
from hwcrawl.sources.api.facets import facets_in
from hwcrawl.sources.api.protocols import Constraint
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.payload import payload_of
from hwcrawl.sources.slots import Slot, altered, slots_of

_BLANKS: tuple[Any, ...] = ("", [], None)
_FILTER_LIST = re.compile(r"fq|refine\w*|\w*filters?(?:by)?|selectedfacets")
"""A parameter that takes terms such as `town:Salem`."""
_LOW, _HIGH = "_from", "_to"


class Parameters:
    """Spells form values as the request for their first page."""

    def __init__(self, request: Request, model: ApiModel, named: Collection[str]) -> None:
        """`named` are the fields that the user's `where` names."""
        self._request, self._protocol = request, model.protocol
        self._given = slots_of(request)
        self._slots: dict[str, Slot] = {}
        self._columns: dict[str, Constraint] = {}
        """The controls that the protocol spells."""
        self._filter_list: Slot | None = None
        self._lowest: dict[str, str] = {}
        self._highest: dict[str, str] = {}
        """The ends of the ranges that the user gave. A query may narrow them, and never widen."""
        payload, rows = payload_of(model.first.response), model.first.rows
        choices = facets_in(payload.data) if payload else {}
        # A list that is counted, and can be read to its end, needs no splitting.
        if not model.is_file and (model.has_window or named or not model.total):
            self._add_own(model, named)
            if model.has_window or named:
                choices = categories(rows, named) | choices
            self._add_columns(choices, rows, named)
        assumed = {} if model.is_file else assumed_values(model.first)
        self._assumed = {name: text for name, text in assumed.items() if name not in named}
        self.search = self._as_search(choices)

    def __call__(self, values: FormValues) -> Request:
        """Raises `FormError` if a value would make a command of it, as `action=delete` does."""
        texts = {
            name: value if isinstance(value, str) else value[0]
            for name, value in values.values.items()
            if value and name not in values.omitted
        }
        for name, text in texts.items():
            if parameter_acts(name, text):
                raise FormError(f"{name}={text} may change something, so it is not sent")
        slots = {self._slots[n]: self._spelt(n, t) for n, t in texts.items() if n in self._slots}
        # A blank is sent too, as it may be what lifts a default.
        lifted = {n: str(values.values[n]) for n in self._assumed if n in values.values}
        slots |= zip(new_slots(self._request, lifted), lifted.values(), strict=True)
        terms = [self._columns[n]._replace(value=t) for n, t in texts.items() if n in self._columns]
        request = altered(self._request, slots)
        return self._narrowed(request, terms) if terms else request

    def _narrowed(self, request: Request, terms: Sequence[Constraint]) -> Request:
        if self._protocol.has_filters or not (slot := self._filter_list):
            return self._protocol.narrowed(request, terms)
        if self._given[slot] == []:
            return altered(request, {slot: [f"{term.column}:{term.value}" for term in terms]})
        quoted = (f"{term.column}:{json.dumps(term.value, ensure_ascii=False)}" for term in terms)
        return altered(request, {slot: " AND ".join(quoted)})

    def _add_own(self, model: ApiModel, named: Collection[str]) -> None:
        paging = {
            *(model.settings or ()),
            *(model.pager.slots if model.pager else ()),
            model.size_slot,
        }
        paging.update(slots_meaning(Meaning.CURSOR, self._request))
        paging.update(slots_meaning(Meaning.SORT, self._request))
        free = [slot for slot in self._given if slot[0] != "path" and slot not in paging]
        names = _control_names(free, self._given)
        for slot, name in names.items():
            is_query = name == "q" or phrases("search").within(name)
            is_blank = self._given[slot] in _BLANKS or (is_query and self._given[slot] == "*")
            if is_blank and _FILTER_LIST.fullmatch(bare(name)):
                self._filter_list = slot
            elif is_blank or name in named:
                self._slots[name] = slot
        if model.has_window:
            self._add_given_ranges({name: slot for slot, name in names.items()})

    def _add_given_ranges(self, slots: Mapping[str, Slot]) -> None:
        for field in _fields_of({name: [] for name in slots}):
            if not (field.low and field.high) or field.low.name == field.high.name:
                continue
            ends = field.low.name, field.high.name
            low, high = (str(self._given[slots[end]] or "") for end in ends)
            if all(NUMBER.fullmatch(end) or DAY.fullmatch(end) for end in (low, high) if end):
                self._slots |= {end: slots[end] for end in ends}
                self._lowest[field.low.name], self._highest[field.high.name] = low, high

    def _add_columns(
        self, choices: Mapping[str, list[str]], rows: Sequence[Row], named: Collection[str]
    ) -> None:
        own = {_column(name) for name in self._slots}
        filled = {_column(name_of(slot, self._given)) for slot in self._given} - own
        columns = [c for c in dict.fromkeys([*choices, *named]) if _column(c) not in own]
        if self._protocol.has_filters:
            for column in measures(rows, named, choices):
                self._columns[column + _LOW] = Constraint(column, ">=", "")
                self._columns[column + _HIGH] = Constraint(column, "<=", "")
            ranged = {constraint.column for constraint in self._columns.values()}
            self._columns |= {c: Constraint(c, "=", "") for c in columns if c not in ranged}
            return
        # An empty object is where the page would put its filters.
        bags = [slot for slot, value in self._given.items() if value == {} and len(slot) > 1]
        for column in columns:
            if self._filter_list:
                self._columns[column] = Constraint(column, "=", "")
            elif _column(column) not in filled:
                slot = (*bags[0], column) if bags else new_slots(self._request, [column])[0]
                self._slots[column] = slot

    def _as_search(self, choices: Mapping[str, list[str]]) -> Search:
        options = {_column(column): values for column, values in choices.items()}
        names = (name for name in (*self._slots, *self._columns) if name not in self._assumed)
        controls = {name: options.get(_column(name), []) for name in names}
        address = self._request.url.partition("?")[0]
        plain = Search.of_address(address)
        plain.form.controls += Search.of_address(f"?{urlencode(self._assumed)}").form.controls
        plain.form.node.attributes = {"method": self._request.method}
        return replace(plain, fields=_fields_of(controls), signature=identify(self._request))

    def _spelt(self, name: str, text: str) -> object:
        """A value in the type of its slot, and inside the range that the user gave."""
        if (lowest := self._lowest.get(name)) and _is_before(text, lowest):
            text = lowest
        if (highest := self._highest.get(name)) and _is_before(highest, text):
            text = highest
        slot = self._slots[name]
        given = self._given.get(slot, "")
        if isinstance(given, list):
            return [text]
        is_number = slot[0] == "json" and not isinstance(given, str) and NUMBER.fullmatch(text)
        if not is_number:
            return text
        return float(text) if "." in text else int(text)


def _control_names(slots: Sequence[Slot], given: Mapping[Slot, Any]) -> dict[Slot, str]:
    """A slot's own key, or its path where that alone would be unclear, as `min` is."""
    keys = {slot: name_of(slot, dict(given)) for slot in slots}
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


def _is_before(one: str, other: str) -> bool:
    are_numbers = NUMBER.fullmatch(one) and NUMBER.fullmatch(other)
    return float(one) < float(other) if are_numbers else one < other
