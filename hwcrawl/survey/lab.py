"""Sends probes, and keeps what they showed."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from hwcrawl.crawl.entrance import Entrance
from hwcrawl.crawl.errands import Unanswered
from hwcrawl.crawl.filling import NOTHING, Filling
from hwcrawl.crawl.job import Context
from hwcrawl.crawl.pages import Page, Pages
from hwcrawl.crawl.reader import Reader
from hwcrawl.forms import FormError
from hwcrawl.outcome import Status
from hwcrawl.query import Acceptance, Query, Term
from hwcrawl.results import Layout, Reading, Row, Sample
from hwcrawl.survey.filters import Filter

NONSENSE = "zqxjkvwq"
_LESSONS = 4
"""The layout is relearned from each probe until this many have listed records."""


class Trial:
    """One probe. Its page is read anew whenever the layout has changed."""

    def __init__(self, filling: Filling, page: Page | None, reader: Reader) -> None:
        self.filling = filling
        self.page = page
        self.is_disowned = False
        """Set where the page's list turned out to be no answer, as on a page of help."""
        self.model: Trial | None = None
        """Set where a probe may lead elsewhere: a trial that lists the records wanted."""
        self._reader = reader
        self._read: tuple[Layout, Reading] | None = None

    @property
    def reading(self) -> Reading | None:
        layout = self._reader.layout
        if self.page and not (self._read and self._read[0] is layout):
            self._read = layout, layout.read(self.page.response, self.filling.typed, 0)
        return self._read[1] if self._read else None

    @property
    def accepted(self) -> bool:
        reading = None if self.is_disowned or self.is_another_table else self.reading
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
        return bool(self.rows or (self.reading and self.reading.overflow and not self.is_disowned))

    @property
    def marks(self) -> set[object]:
        """Something to recognise each row by in another trial."""
        volatile = self._reader.layout.volatile
        return {row.look(volatile) for row in self.rows}

    def overlaps(self, other: Trial) -> bool:
        links = {row.url for row in self.rows if row.url}
        return bool(self.marks & other.marks or links & {row.url for row in other.rows})

    def repeats(self, other: Trial) -> bool:
        return self.count == other.count and self.marks == other.marks

    @property
    def is_another_table(self) -> bool:
        """Whether it lacks most of its model's columns."""
        if not (self.model and self.reading and self._reader.layout.headers):
            return False
        ours, theirs = (
            {name for row in rows for name, cell in row.cells.items() if cell}
            for rows in (self.reading.rows, self.model.rows)
        )
        return bool(ours) and 2 * len(ours & theirs) < len(theirs)

    def exceeds(self, other: Trial) -> bool:
        """Whether this trial is known to match more."""
        if not (self.reading and self.matched) or other.count is None:
            return False
        if self.count is None:
            return self.reading.overflow or len(self.rows) >= other.count
        return self.count > other.count


class Lab:
    """`base` underlies every probe: blank filters, and whatever was found to widen them."""

    def __init__(self, context: Context, entrance: Entrance, base: Filling) -> None:
        self.pages = Pages(context, entrance)
        self.base = base
        self.trials: dict[str, Trial] = {}
        self.failure: Unanswered | None = None

    @property
    def layout(self) -> Layout:
        return self.pages.reader.layout

    @property
    def hits(self) -> list[Trial]:
        return [trial for trial in self.trials.values() if trial.rows]

    @property
    def is_taught(self) -> bool:
        """Whether the layout is no longer learned anew from each probe."""
        return self.layout.confirmed and len(self.hits) >= _LESSONS

    async def probe(self, filling: Filling = NOTHING, *, nonsense: bool = False) -> Trial:
        whole = self.base | filling
        if whole.key not in self.trials:
            page = await self._page(whole)
            if page and (nonsense or not self.is_taught) and not page.reading.single:
                self.pages.reader.learn(Sample(page.response, whole.typed, nonsense))
            self.trials[whole.key] = Trial(whole, page, self.pages.reader)
        return self.trials[whole.key]

    async def turn_page(self, trial: Trial) -> None:
        """Learn from a trial's second page: the list that changes with the page is the answer."""
        with suppress(Unanswered):
            page = await self.pages.get(trial.filling, 1)
            self.pages.reader.learn(Sample(page.response, trial.filling.typed))

    def learn_only_from(self, trials: Iterable[Trial]) -> None:
        hits = [Sample(t.page.response, t.filling.typed) for t in trials if t.page and t.rows]
        if len(hits) > 1:
            self.pages.reader.start_over(hits)

    def disown(self, trial: Trial) -> None:
        """Take this trial, and each that showed the same, as listing nothing."""
        for same in [trial, *(hit for hit in self.hits if hit.repeats(trial))]:
            same.is_disowned = True

    async def _page(self, filling: Filling) -> Page | None:
        try:
            return await self.pages.get(filling, probing=True)
        except Unanswered as failure:
            # Being barred from the very first search is no finding about that search.
            if failure.status is Status.BLOCKED and not self.hits:
                raise
            self.failure = failure
            return None
        except FormError:  # One of the form's lists lacks the value.
            return None


@dataclass
class Bench:
    """Tries one field's terms, beside a `context` that the site is known to accept."""

    lab: Lab
    context: Filling
    known: Trial
    """A trial whose rows all match the context."""
    asked: list[Query] = field(default_factory=list)

    async def ask(self, filter_: Filter, term: Term) -> Trial:
        try:
            filling = filter_.fill(term)
        except FormError:  # One of the form's lists lacks the value.
            return Trial(NOTHING, None, self.lab.pages.reader)
        self.asked.append(Query({filter_.attribute.name: term}))
        return await self.lab.probe(self.context | filling)

    def column(self, name: str) -> list[str]:
        return [cell for row in self.known.rows if (cell := row.cells.get(name))]

    def was_ignored(self, trial: Trial) -> bool:
        """Whether a trial gave just what the context gives alone."""
        return bool(trial.rows and self.alone and trial.repeats(self.alone))

    def only_sorts(self, trial: Trial) -> bool:
        """Whether a trial has as many matches as the context alone."""
        return bool(trial.count and self.alone and trial.count == self.alone.count)

    @property
    def alone(self) -> Trial | None:
        """The trial of the context by itself, if there was one."""
        return self.lab.trials.get((self.lab.base | self.context).key)
