"""Selects and ranks quality pages, after Agarwal, Singhal and Sagar.

A quality page has three attributes: it has a form, that form is a query form, and the form is not
a repeat of one already seen on the site. Its efficiency is the probability that it has all three,
over its cost. docs/forms.md gives the reading chosen for each formula.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from hwcrawl.forms.entries import SECOND
from hwcrawl.forms.search import Search
from hwcrawl.site import host_of

_DIGITS = re.compile(r"[\W_]*\d+")
_LEAST_SCORE = 0.1


class Grade(StrEnum):
    """How far a page came through the three tests."""

    NO_FORM = "no_form"
    NO_QUERY_FORM = "no_query_form"
    REPEAT = "repeat"
    QUALITY = "quality"


def selection_table(grades: Counter[Grade]) -> dict[str, int]:
    """How many pages are left after each test."""
    return {
        "read": grades.total(),
        "with_form": grades.total() - grades[Grade.NO_FORM],
        "with_query_form": grades[Grade.REPEAT] + grades[Grade.QUALITY],
        "quality": grades[Grade.QUALITY],
    }


@dataclass(eq=False)
class QueryForm:
    """One distinct form, as the first page to show it did."""

    url: str
    action: str
    method: str
    fields: tuple[str, ...]
    score: float
    cost: int
    repeats: int = 0
    """How many later pages show it, its own result pages aside."""

    @classmethod
    def of(cls, search: Search, url: str, clicks: int) -> QueryForm:
        shown = [field for field in search.fields if not field.is_hidden]
        names = tuple(dict.fromkeys(n.removesuffix(SECOND) for f in shown for n in f.names))
        score = max(search.score, _LEAST_SCORE)
        return cls(url, search.action, search.method, names, score, _cost(search, clicks))

    def is_much_like(self, search: Search) -> bool:
        shared = sum(field.name in self.fields for field in search.fields)
        return shared > 1 and 2 * shared >= len(search.fields)

    def describe(self) -> dict[str, Any]:
        fields = list(self.fields)
        return {"url": self.url, "action": self.action, "method": self.method, "fields": fields}


class Selection:
    """The distinct query forms of one site. It keeps no page."""

    def __init__(self) -> None:
        self.forms: list[QueryForm] = []
        self.grades: Counter[Grade] = Counter()
        self._by_mark: dict[Hashable, QueryForm] = {}
        self._by_target: defaultdict[Hashable, list[QueryForm]] = defaultdict(list)

    def add(self, searches: list[Search], url: str, clicks: int) -> list[QueryForm]:
        """Take in the searches of a page that is `clicks` from the start, and give the new ones."""
        known = len(self.forms)
        shown = {self._identify(search, url, clicks): search for search in searches}
        new = self.forms[known:]
        for form, search in shown.items():
            is_own_results = search.is_main and urlsplit(search.action).path == urlsplit(url).path
            form.repeats += form not in new and not is_own_results
        return new

    def count_page(self, grade: Grade) -> None:
        self.grades[grade] += 1

    def ranked(self) -> list[dict[str, Any]]:
        """Each form with its cost, efficiency and rank, the most efficient first."""
        best = max((form.score for form in self.forms), default=1)
        efficiency = {
            form: form.score / best * (1 - form.repeats / self.grades.total()) / form.cost
            for form in self.forms
        }
        order = sorted(self.forms, key=lambda form: -efficiency[form])
        return [
            form.describe()
            | {"cost": form.cost, "efficiency": float(f"{efficiency[form]:.4g}"), "rank": rank}
            for rank, form in enumerate(order, 1)
        ]

    def _identify(self, search: Search, url: str, clicks: int) -> QueryForm:
        marks = list(_marks(search))
        namesakes = self._by_target[_target(search)]
        form = next(filter(None, map(self._by_mark.get, marks)), None)
        if form is None and _is_filled_from(search, url):
            form = next((each for each in namesakes if each.is_much_like(search)), None)
        if form is None:
            form = QueryForm.of(search, url, clicks)
            self.forms.append(form)
            namesakes.append(form)
        for mark in marks:
            self._by_mark.setdefault(mark, form)
        return form


def _target(search: Search) -> Hashable:
    return search.method, host_of(search.action), urlsplit(search.action).path.partition(";")[0]


def _is_filled_from(search: Search, url: str) -> bool:
    """Whether the form shows the search in its page's address. It may have grown to show it."""
    asked = {value for _, value in parse_qsl(urlsplit(url).query)}
    defaults = (value for field in search.filters for value in field.default.values())
    return any(
        asked.intersection([value] if isinstance(value, str) else value) for value in defaults
    )


def _marks(search: Search) -> Iterator[Hashable]:
    """Two searches that share any one of these are the same form."""
    yield search.signature
    # A form may number its rows, and grow a row with each filter in use.
    names = frozenset(_DIGITS.sub("", field.name) for field in search.filters)
    yield _target(search), names, search.is_main
    if not search.is_main:  # A relative action points somewhere else from each folder.
        yield search.method, search.form.node.get("action").partition("?")[0], names


def _cost(search: Search, clicks: int) -> int:
    """The requests from the start page to a first page of results: Cp + Cr + Cd."""
    may_need_token = search.method == "POST" and bool(search.form.hidden)
    return 1 + (1 + may_need_token) + clicks
