"""Reads a site's result pages with a layout that it keeps learning."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from scrapy.http import Response

from hwcrawl.results import Layout, Reading, Sample, learn_layout, learn_messages

_RECENT_SAMPLES = 6
_MOST_RELEARNINGS = 50


class Reader:
    """`given` holds the user's own selectors, which are never relearned."""

    def __init__(self, form_page: Response, given: Mapping[str, Any]) -> None:
        self.layout = Layout()
        self._given = given
        self._fixed = [Sample(form_page)]
        self._hits: list[Sample] = []
        self._misses: list[Sample] = []
        self._relearnings = 0

    def learn(self, sample: Sample) -> None:
        recent = self._fixed if sample.nonsense else self._hits
        recent.append(sample)
        samples = [*self._fixed[:3], *self._misses[-2:], *self._hits[-_RECENT_SAMPLES:]]
        previous = self.layout if self.layout.confirmed else None
        learned = learn_layout(samples, self._given or None, previous=previous)
        self.layout = learned or (self.layout if self.layout.record else learn_messages(samples))
        if recent is self._hits and not self.layout.read(sample.response, sample.typed).rows:
            self._misses.append(self._hits.pop())
        del self._hits[:-_RECENT_SAMPLES], self._misses[:-2], self._fixed[3:]

    def start_over(self, hits: list[Sample]) -> None:
        """Learn from these pages alone, if they suffice: earlier ones showed other views."""
        learned = learn_layout([*self._fixed, *self._misses, *hits], self._given or None)
        if (
            learned
            and learned.confirmed
            and all(learned.read(h.response, h.typed).rows for h in hits)
        ):
            self.layout, self._hits = learned, hits

    def read(self, response: Response, typed: tuple[str, ...], page: int) -> Reading:
        reading = self.layout.read(response, typed, page)
        if reading.fits or not self.layout.confirmed or self._relearnings >= _MOST_RELEARNINGS:
            return reading
        self._relearnings += 1
        self.learn(Sample(response, typed))
        return self.layout.read(response, typed, page)
