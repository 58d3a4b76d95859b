"""Sends probes, and keeps what they showed."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from hwcrawl.forms import FormError
from hwcrawl.outcome import Status
from hwcrawl.probing.filters import Filter
from hwcrawl.query import Acceptance, Query, Term, Total
from hwcrawl.results import Layout, Reading, Row, Sample
from hwcrawl.results.urls import Address
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form_values import NO_VALUES, FormValues
from hwcrawl.sources.source import Source
from hwcrawl.tasks import Unanswered

NONSENSE = "zqxjkvwq"
_LESSONS = 4
"""The layout is relearned from each probe until this many have listed records."""


@dataclass(frozen=True)
class ProbeResult:
    """What a probe showed, as it was read when a model was made."""

    form_values: FormValues
    page: FetchedPage | None
    reading: Reading | None
    rows: tuple[Row, ...]
    matched: bool


class Probe:
    """One search that was sent to learn from. Its page is read anew when the layout changes."""

    def __init__(
        self,
        form_values: FormValues,
        page: FetchedPage | None,
        source: Source,
        like: Probe | None = None,
    ) -> None:
        self.form_values = form_values
        self.page = page
        self._like = like
        self._is_dismissed = False
        self._source = source
        self._read: tuple[Layout, Reading] | None = None

    @property
    def result(self) -> ProbeResult:
        return ProbeResult(self.form_values, self.page, self.reading, self.rows, self.matched)

    @property
    def reading(self) -> Reading | None:
        layout = self._source.layout
        if self.page and not (self._read and self._read[0] is layout):
            self._read = layout, self._source.read(self.page.response, self.form_values)
        return self._read[1] if self._read else None

    @property
    def accepted(self) -> bool:
        reading = None if self._is_dismissed or self.lists_another_table else self.reading
        return bool(reading and reading.acceptance is Acceptance.ACCEPTED)

    @property
    def looks_like_results(self) -> bool:
        return bool(self.reading and (self.reading.total or self.reading.next))

    @property
    def failed(self) -> bool:
        return not self.reading or self.reading.acceptance is Acceptance.FAILED

    @property
    def message(self) -> str:
        return self.reading.message if self.reading else ""

    @property
    def rows(self) -> tuple[Row, ...]:
        return self.reading.rows if self.reading and self.accepted else ()

    @property
    def count(self) -> int | None:
        """The matches, by the site's total or by a list that ends on its first page."""
        if not (self.reading and self.accepted):
            return None
        if self.reading.total:
            return self.reading.total.number
        return None if self.reading.next or self.reading.overflow else len(self.rows)

    @property
    def matched(self) -> bool:
        """Whether something matched, even if the site found it too much to list."""
        return bool(
            self.rows or (self.reading and self.reading.overflow and not self._is_dismissed)
        )

    @property
    def marks(self) -> set[object]:
        """Something to recognise each row by in another probe."""
        volatile = self._source.layout.volatile
        return {row.look(volatile) for row in self.rows}

    def overlaps(self, other: Probe) -> bool:
        links = {row.url for row in self.rows if row.url}
        return bool(self.marks & other.marks or links & {row.url for row in other.rows})

    def repeats(self, other: Probe) -> bool:
        return self.count == other.count and self.marks == other.marks

    @property
    def says_no_match(self) -> bool:
        return bool(self.accepted and self.reading and self.reading.total == Total(0))

    @property
    def is_whole(self) -> bool:
        """Whether its first page lists all of its matches."""
        is_cut = self.reading and (self.reading.next or self.reading.overflow)
        return self.count == len(self.rows) and not is_cut

    @property
    def lists_another_table(self) -> bool:
        """Whether its rows are of another kind than those of the probe that it should be like."""
        if not (self._like and self._like.rows and self.reading and self.reading.rows):
            return False
        both = self.reading.rows, self._like.rows
        if self._source.layout.headers:
            ours, theirs = (
                {n for r in rows for n, cell in r.cells.items() if cell} for rows in both
            )
            return 2 * len(ours & theirs) < len(theirs)
        # Without headers, a page of news may read as records do. Its links lead elsewhere.
        ours, theirs = ({_outline(row.url) for row in rows if row.url} for rows in both)
        return bool(self.form_values.link and ours and theirs) and ours.isdisjoint(theirs)

    def exceeds(self, other: Probe) -> bool:
        """Whether this probe is known to match more."""
        if not (self.reading and self.matched) or other.count is None:
            return False
        if self.count is None:
            return self.reading.overflow or len(self.rows) >= other.count
        return self.count > other.count


def _outline(url: str) -> str:
    """What the addresses of one kind of record share, though they be filed by their initials."""
    return re.sub(r"^/\w/", "/a/", Address.of(url).shape)


class Prober:
    """Sends each distinct probe once, and teaches the reader from the replies."""

    def __init__(self, source: Source, base: FormValues) -> None:
        self.source = source
        self._base = base
        self.probes: dict[str, Probe] = {}
        self.failure: Unanswered | None = None

    @property
    def base(self) -> FormValues:
        """Sent with every probe: blank filters, and whatever was found to widen them."""
        return self._base

    @property
    def layout(self) -> Layout:
        return self.source.layout

    @property
    def hits(self) -> list[Probe]:
        return [probe for probe in self.probes.values() if probe.rows]

    @property
    def is_taught(self) -> bool:
        """Whether the layout is no longer learned anew from each probe."""
        return self.layout.confirmed and len(self.hits) >= _LESSONS

    async def probe(
        self,
        form_values: FormValues = NO_VALUES,
        *,
        nonsense: bool = False,
        like: Probe | None = None,
    ) -> Probe:
        """Where the values may lead to another table, `like` lists the records that are wanted."""
        whole = self.base | form_values
        if whole.key not in self.probes:
            page = await self._page(whole)
            may_lead_elsewhere = like is not None and self._leaves_the_form(form_values)
            is_lesson = not (self.is_taught or (may_lead_elsewhere and self.layout.confirmed))
            if page and (nonsense or is_lesson) and not page.reading.single:
                self.source.reader.learn(Sample(page.response, whole.typed, nonsense))
            self.probes[whole.key] = Probe(whole, page, self.source, like)
        return self.probes[whole.key]

    async def turn_page(self, probe: Probe) -> None:
        """Learn from a probe's second page: the list that changes with the page is the answer."""
        with suppress(Unanswered):
            page = await self.source.page(probe.form_values, 1)
            self.source.reader.learn(Sample(page.response, probe.form_values.typed))

    def learn_only_from(self, probes: Iterable[Probe]) -> None:
        hits = [Sample(p.page.response, p.form_values.typed) for p in probes if p.page and p.rows]
        if len(hits) > 1:
            self.source.reader.start_over(hits)

    def extend_base(self, form_values: FormValues) -> None:
        """Send these values with every later probe."""
        self._base |= form_values

    def dismiss(self, probe: Probe) -> None:
        """Take this probe as listing nothing: its list is no answer, as on a page of help."""
        probe._is_dismissed = True

    def _leaves_the_form(self, form_values: FormValues) -> bool:
        """Whether these values do more than fill in fields, and so may lead to another view."""
        in_fields = {name for field in self.source.fields for name in field.names}
        return bool(form_values.link or form_values.button or form_values.values.keys() - in_fields)

    async def _page(self, form_values: FormValues) -> FetchedPage | None:
        try:
            return await self.source.page(form_values, probing=True)
        except Unanswered as failure:
            # Being barred from the very first search is no finding about that search.
            if failure.status is Status.BLOCKED and not self.hits:
                raise
            self.failure = failure
            return None
        except FormError:  # One of the form's lists lacks the value.
            return None


@dataclass
class Experiment:
    """Tries one field's terms, beside a `context` that the site is known to accept."""

    prober: Prober
    context: FormValues
    known: Probe
    """A probe whose rows all match the context."""
    asked: list[Query] = field(default_factory=list)

    async def ask(self, filter_: Filter, term: Term, like: Probe | None = None) -> Probe:
        try:
            form_values = filter_.fill(term)
        except FormError:  # One of the form's lists lacks the value.
            return Probe(NO_VALUES, None, self.prober.source)
        self.asked.append(Query({filter_.attribute.name: term}))
        return await self.prober.probe(self.context | form_values, like=like)

    def column(self, name: str) -> list[str]:
        return [cell for row in self.known.rows if (cell := row.cells.get(name))]

    def was_ignored(self, probe: Probe) -> bool:
        """Whether a probe gave just what the context gives alone."""
        return bool(probe.rows and self.alone and probe.repeats(self.alone))

    def only_sorts(self, probe: Probe) -> bool:
        """Whether a probe has as many matches as the context alone, and may have the same."""
        if not (probe.count and self.alone and probe.count == self.alone.count):
            return False
        return probe.overlaps(self.alone) or not probe.is_whole

    @property
    def alone(self) -> Probe | None:
        """The probe of the context by itself, if there was one."""
        return self.prober.probes.get((self.prober.base | self.context).key)
