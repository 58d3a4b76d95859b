"""Spares the suite two costs that check nothing."""

import gc
from copy import deepcopy

import pytest

from hwcrawl.results import learn_layout
from hwcrawl.sources import reader

_LAYOUTS_KEPT = 500
"""Tests of one site stand together in a file, so a few hundred recent layouts serve them."""


def pytest_collection_finish():
    """As the command does. Otherwise each full collection walks every module and test."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(autouse=True, scope="session")
def learn_each_layout_once():
    """Many tests send the same first probes to the same site, and `learn_layout` is pure."""
    learned = {}

    def learn_once(samples, given, previous):
        key = tuple(map(_contents, samples)), repr(given), repr(previous)
        if key not in learned:
            if len(learned) == _LAYOUTS_KEPT:
                del learned[next(iter(learned))]
            learned[key] = learn_layout(samples, given, previous)
        return deepcopy(learned[key])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "learn_layout", learn_once)
        yield


def _contents(sample):
    page = sample.response
    reading = type(page), page.headers.get("Content-Type"), getattr(page, "encoding", None)
    return page.url, page.status, page.body, reading, sample.typed, sample.nonsense
