"""Choosing the record list among the places where the samples repeat themselves.

Each candidate's `features` are weighed by a linear model, which `benchmarks/list_model.py` fits.
One set of weights ranks the candidates. Every page has a best one, so a second set gives the log of
the odds that it is a list of records at all.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from math import exp
from typing import NamedTuple

from hwcrawl.results.candidates import candidate_selectors
from hwcrawl.results.features import features_of
from hwcrawl.results.list_candidate import ListCandidate
from hwcrawl.results.list_on_page import as_rows
from hwcrawl.results.weights import WeighedPage
from hwcrawl.results.xpaths import select

MODEL = "list_model.json"
_LEAST_CONFIDENCE = 0.2
"""Below this there is no list. It is low because probes go on to test any list that is found."""


class FoundList(NamedTuple):
    selector: str
    confirmed: bool
    confidence: float


def find_list(pages: Sequence[WeighedPage]) -> FoundList | None:
    described = ((candidate, features_of(candidate)) for candidate in candidates(pages))
    best = max(described, key=lambda pair: weighed(pair[1], _model()["rank"]), default=None)
    if best is None:
        return None
    candidate, features = best
    confidence = 1 / (1 + exp(-weighed(features, _model()["confidence"])))
    found = FoundList(candidate.selector, candidate.is_confirmed, confidence)
    return found if confidence >= _LEAST_CONFIDENCE else None


def candidates(pages: Sequence[WeighedPage]) -> Iterator[ListCandidate]:
    """Each different list in the samples, under the first selector that finds it."""
    tried, rows_of = set(), cache(as_rows)  # Most selectors find what an earlier one did.
    for selector in dict.fromkeys(candidate_selectors(pages)):
        found = (tuple(select(selector, page.page.root)) for page in pages)
        selected = tuple(tuple(rows_of(elements)) for elements in found)
        if selected not in tried:
            tried.add(selected)
            candidate = ListCandidate(selector, dict(zip(pages, selected, strict=True)))
            if candidate.is_possible:
                yield candidate


def weighed(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return weights.get("bias", 0) + sum(weights[name] * value for name, value in features.items())


@cache
def _model() -> dict[str, dict[str, float]]:
    model: dict[str, dict[str, float]] = json.loads(files(__package__).joinpath(MODEL).read_text())
    return model
