"""Reads a site's result pages with a layout that it keeps learning."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scrapy.http import Response

from hwcrawl.results import (
    Layout,
    Reading,
    Row,
    Sample,
    check_selectors,
    learn_layout,
    learn_messages,
)

_RECENT_SAMPLES = 6
_ODD_SAMPLES = 3
_MOST_RELEARNINGS = 50


class Reader:
    """`given` holds the user's own selectors, which are never relearned.

    The user's columns shape only the feed. Probes, plans and ids rest on the learned ones, so a
    change of columns leads to the same requests, whose pages are stored.
    """

    def __init__(self, form_page: Response, given: Mapping[str, Any]) -> None:
        self.layout = Layout()
        self.columns: Mapping[str, str] = given.get("columns", {})
        self._given = {key: selector for key, selector in given.items() if key != "columns"}
        chosen = {name: selector for name, selector in self.columns.items() if selector}
        self._wanted: Mapping[str, str] = check_selectors({"columns": chosen}).get("columns", {})
        self._fixed = [Sample(form_page)]
        self._hits: list[Sample] = []
        self._misses: list[Sample] = []
        self._odd: list[Sample] = []
        """Pages that did not fit at first, kept for longer since few others show their fields."""
        self._relearnings = 0

    def learn(self, sample: Sample) -> None:
        recent = self._fixed if sample.nonsense else self._hits
        recent.append(sample)
        hits = [*self._odd, *self._hits[-_RECENT_SAMPLES:]]
        samples = [*self._fixed[:3], *self._misses[-2:], *dict.fromkeys(hits)]
        previous = self.layout if self.layout.record else None
        learned = self._learn(samples, previous)
        if sample.nonsense and not learned:  # What looked like an answer may be a sidebar.
            self.layout = replace(self.layout, confirmed=False)
        self.layout = learned or (self.layout if self.layout.record else learn_messages(samples))
        if recent is self._hits and not self.layout.read(sample.response, sample.typed).rows:
            self._misses.append(self._hits.pop())
        del self._hits[:-_RECENT_SAMPLES], self._misses[:-2], self._fixed[3:]

    def start_over(self, hits: list[Sample]) -> None:
        """Learn from these pages alone, if they suffice: earlier ones showed other views."""
        learned = self._learn([*self._fixed, *self._misses, *hits], None)
        if (
            learned
            and learned.confirmed
            and all(learned.read(h.response, h.typed).rows for h in hits)
        ):
            self.layout, self._hits, self._odd = learned, hits, []

    def read(self, response: Response, typed: tuple[str, ...], page: int) -> Reading:
        reading = self.layout.read(response, typed, page)
        is_list = self.layout.confirmed or bool(reading.rows)
        is_learned_from = any(sample.response is response for sample in (*self._fixed, *self._hits))
        if reading.fits or not is_list or is_learned_from or self._relearnings >= _MOST_RELEARNINGS:
            return reading
        self._relearnings += 1
        sample = Sample(response, typed)
        self.learn(sample)
        reading = self.layout.read(response, typed, page)
        if reading.fits and reading.rows:
            self._odd = [*self._odd[1 - _ODD_SAMPLES :], sample]
        return reading

    def feed_cells(self, row: Row) -> dict[str, str]:
        """A row's cells, as the user's columns add to, rename, replace and drop them."""
        dropped = self.columns.keys() - self._wanted.keys()
        renamed = {n for n, xpath in self.layout.columns.items() if xpath in self.columns.values()}
        gone = (dropped | renamed) - self._wanted.keys()
        return {n: text for n, text in row.cells.items() if n not in gone} | (row.wanted or {})

    def _learn(self, samples: list[Sample], previous: Layout | None) -> Layout | None:
        layout = learn_layout(samples, self._given, previous=previous)
        if layout and self._takes_in_the_form(layout):
            kept = {**self._given, "record": self.layout.record}
            layout = learn_layout(samples, kept, previous=previous)
        return layout and replace(layout, wanted=self._wanted)

    def _takes_in_the_form(self, learned: Layout) -> bool:
        """Whether a new selector takes a form's rows for records, as the confirmed one does not."""
        known, form_page = self.layout, self._fixed[0].response
        if learned.record == known.record or not (known.confirmed and known.headers):
            return False
        return bool(learned.read(form_page).rows) and not known.read(form_page).rows
