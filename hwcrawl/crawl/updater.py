"""Finds what a site has gained and lost since a harvest, without reading it all again.

New records mostly head the list, end it, or have the latest dates, so those places are read. Where
the site counts its matches, a few parts' counts are then compared with the records held. A part
that differs is split until it is small enough to read, which finds back-dated additions and
removals. Whatever cannot be settled so is left to a whole harvest.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import ceil

from hwcrawl.crawl.listings import Listings
from hwcrawl.crawl.searcher import Searcher
from hwcrawl.outcome import Status, Stop
from hwcrawl.probing.filters import ChoiceFilter, Filter, RangeFilter, TextFilter
from hwcrawl.probing.guesses import widest
from hwcrawl.probing.scales import Dates, scales_of, ticks_of
from hwcrawl.query import Answer, Ask, Query, Span, Term
from hwcrawl.store.ledger import StoredRecord
from hwcrawl.where import ExactValue

_BRANCHES = 3
_PARTS_ALWAYS_COUNTED = 6
"""They show a removal that an addition hides from the total, within 10 requests in all."""
_PAGES_ALWAYS_READ = 9
"""Where the parts are more, a list this short shows the same at the same cost."""
_PAGES_TO_READ = 3
"""Splitting a shorter part would cost more than reading it."""
_LEAST_ALLOWANCE = 25
_NEW_TO_SHOW_THE_ORDER = 3
"""Fewer may head a list of names by chance."""

Values = Mapping[str, str | int | None]
Part = tuple[Query, list[str]]
"""A query, and the earlier records that match it."""


class Updater:
    def __init__(
        self, searcher: Searcher, listings: Listings, earlier: Iterable[StoredRecord]
    ) -> None:
        self.gone: set[str] = set()
        self.counts_compared = 0
        self._searcher, self._listings = searcher, listings
        self._model, self._scope = searcher.model, searcher.scope
        self._earlier: dict[str, Values] = {
            record.id: searcher.values_of(record.cells) for record in earlier
        }
        self._seen: dict[str, Values] = {}
        self._head: list[str] = []
        # Beyond half of its cost, a whole harvest is the better buy: it also shows every edit.
        self._allowance = _LEAST_ALLOWANCE + len(self._earlier) // self._model.page_size // 2
        shown = [found for found in self._model.filters.values() if found.column]
        ranges = [f for f in shown if isinstance(f, RangeFilter) and not f.attribute.lone_end]
        self._dated = next((f for f in ranges if f.attribute.present is not None), None)
        free = [found for found in ranges if found.attribute.max_width is None]
        self._splitters: list[Filter] = sorted(free, key=lambda found: found is not self._dated)
        self._splitters += [found for found in shown if type(found) is ChoiceFilter]
        self._boxes = {f.field.name: f for f in shown if isinstance(f, TextFilter)}

    async def read_head(self) -> None:
        """The whole list's first pages, for as long as they end in a new record."""
        while self._listings.has_more(self._scope):
            self._head += [record.id for record in (await self._next_page(self._scope)).records]
            if not self._head or self._head[-1] in self._earlier:
                return

    def can_compare_counts(self, has_total: bool) -> bool:
        return has_total or bool(self._parts(self._scope, list(self._earlier)))

    async def compare_counts(self, has_total: bool) -> bool:
        """Gives whether the counts came to agree. `has_total` if the whole list's is exact."""
        scope, held = self._scope, list(self._earlier)
        parts = self._parts(scope, held, latest=self._latest())
        if has_total and not (self._dated or self._agrees(scope, held)):
            await self._read_tail()
        if len(parts) <= _PARTS_ALWAYS_COUNTED or not has_total:
            for part, members in parts:
                if not await self._settle(part, members):
                    return False
        elif len(held) <= _PAGES_ALWAYS_READ * self._model.page_size:
            await self._read_through(scope)
        return await self._settle(scope, held) if has_total else True

    async def read_latest(self) -> bool:
        """Read from the latest date held onwards. Gives False if the form cannot ask for that."""
        if not self._dated or (latest := self._latest()) is None:
            return False
        whole = self._span(self._dated, self._scope)
        is_limited = self._dated.attribute.max_width is not None
        last = self._dated.attribute.present if is_limited else whole.high
        window = self._scope.where(self._dated.field.name, Span(latest, last))
        if not window.is_inside(self._scope):
            window = self._scope.where(self._dated.field.name, Span(latest, whole.high))
        if not is_limited:
            await self._listings.read(window)
        if not self._listings.verdict(window).complete:
            await self._listings.split(window)
        self._check_replies()
        return not self._listings.verdict(window).missing

    def is_newest_first(self, records: Mapping[str, StoredRecord]) -> bool:
        """Whether the head, whose `records` these are, shows that new ones come first."""
        are_new = [id_ not in self._earlier for id_ in self._head]
        if not are_new or are_new[-1]:
            return False
        if sum(are_new) >= _NEW_TO_SHOW_THE_ORDER and are_new == sorted(are_new, reverse=True):
            return True
        rows = [records[id_].cells for id_ in self._head]
        return any(_dates_fall([row.get(name, "") for row in rows]) for name in rows[0])

    async def _read_tail(self) -> None:
        """The pages from where the list ended before, if they can be asked for directly."""
        scope, size = self._scope, self._model.page_size
        last = ceil((self._listings.count(scope) or 0) / size)
        # A pager shows only on its second page that it numbers them.
        if self._listings.has_more(scope) and (await self._next_page(scope)).can_skip:
            for page in reversed(range(len(self._earlier) // size, last)):
                answer = self._take(await self._searcher.ask(Ask(scope, page)))
                if all(record.id in self._earlier for record in answer.records):
                    return

    async def _read_through(self, query: Query) -> None:
        while self._listings.has_more(query) and self._allowance > 0:
            await self._next_page(query)

    async def _settle(self, query: Query, members: list[str]) -> bool:
        """Look into a part until the site's count for it is the number of records held."""
        listings, size = self._listings, self._model.page_size
        if not listings.was_asked(query):
            if self._allowance <= 0:
                return False
            await self._next_page(query)
        if (count := listings.count(query)) is None:
            return False
        parts = self._parts(query, members)
        # On average, half of the parts are counted before the one that differs.
        is_cheaper_to_read = count / size <= min(len(parts) / 2, self._allowance)
        if is_cheaper_to_read and not self._agrees(query, members):
            await self._read_through(query)
        if not listings.has_more(query):
            # Only a narrower query can show that an unlisted record is gone, and not past a cap.
            parts.sort(key=lambda part: all(id_ in self._seen for id_ in part[1]))
        if len(members) > _PAGES_TO_READ * size or not listings.has_more(query):
            for part in parts:
                is_found = self._agrees(query, members) or listings.verdict(query).complete
                if not (is_found or await self._settle(*part)):
                    return False
        is_affordable = count / size <= self._allowance
        while is_affordable and listings.has_more(query) and not self._agrees(query, members):
            await self._next_page(query)
        if listings.verdict(query).complete:
            self.gone.update(id_ for id_ in members if id_ not in self._seen)
        elif len(listings.ids(query)) == count:
            await self._look_up_unlisted(query, members)
        return self._agrees(query, members)

    async def _look_up_unlisted(self, query: Query, members: Sequence[str]) -> None:
        """A list that has grown may have met a cap, so each record it lacks is searched for."""
        unlisted = [id_ for id_ in members if id_ not in self._seen and id_ not in self.gone]
        for id_ in unlisted if len(unlisted) <= self._allowance else ():
            searches = (
                query.where(name, box.term(ExactValue(name, str(text))))
                for name, box in self._boxes.items()
                if (text := self._earlier[id_].get(name))
            )
            if (search := next(filter(self._model.accepts, searches), None)) is None:
                return
            await self._read_through(search)
            if self._listings.verdict(search).complete and id_ not in self._seen:
                self.gone.add(id_)

    def _agrees(self, query: Query, members: Sequence[str]) -> bool:
        unread = sum(id_ not in self._seen and id_ not in self.gone for id_ in members)
        read = sum(self._matches(values, query) for values in self._seen.values())
        return unread + read == self._listings.count(query)

    def _matches(self, values: Values, query: Query) -> bool:
        narrower = (name for name in query if query[name] != self._scope.get(name))
        return all(_holds(query[name], values.get(name)) for name in narrower)

    def _parts(self, query: Query, members: list[str], latest: int | None = None) -> list[Part]:
        """By the first field that divides the members. From `latest` on is a part of its own."""
        for found in self._splitters:
            name = found.field.name
            values = {id_: self._earlier[id_].get(name) for id_ in members}
            terms: Sequence[Term] = () if name in query else found.attribute.offered(query)
            if isinstance(found, RangeFilter):
                ticks = sorted(tick for tick in values.values() if isinstance(tick, int))
                cut = latest if found is self._dated else None
                terms = _spans(self._span(found, query), ticks, cut)
            if len(terms) > 1 and self._model.accepts(query.where(name, terms[0])):
                return [
                    (query.where(name, term), [i for i in members if _holds(term, values[i])])
                    for term in terms
                ]
        return []

    def _span(self, found: RangeFilter, query: Query) -> Span:
        """What the query leaves of a range, with both ends where the form wants them."""
        span = query.get(found.field.name, Span())
        assert isinstance(span, Span)
        if found.attribute.open_ended:
            return span
        far = widest(found)
        return Span(
            far.low if span.low is None else span.low, far.high if span.high is None else span.high
        )

    def _latest(self) -> int | None:
        """The latest date held. One in the future is a slip, or says nothing of arrivals."""
        if not self._dated:
            return None
        past = Span(None, self._dated.attribute.present)
        ticks = (values.get(self._dated.field.name) for values in self._earlier.values())
        return max((tick for tick in ticks if isinstance(tick, int) and tick in past), default=None)

    async def _next_page(self, query: Query) -> Answer:
        answer = self._take(await self._listings.next_page(query))
        self.counts_compared += not answer.ask.page
        return answer

    def _take(self, answer: Answer) -> Answer:
        self._check_replies()
        self._allowance -= 1
        self._seen.update((record.id, record.values) for record in answer.records)
        return answer

    def _check_replies(self) -> None:
        """A site that is down is no cause for a whole harvest."""
        for failure in self._searcher.failures.values():
            reason = f"A search failed: {failure}. Run the same command later to go on."
            raise Stop(Status.FAILED, reason)


def _holds(term: Term, value: str | int | None) -> bool:
    return isinstance(value, int) and value in term if isinstance(term, Span) else value == term


def _spans(whole: Span, ticks: Sequence[int], cut: int | None) -> list[Span]:
    """Spans that cover `whole` with about equal shares of the sorted ticks, the last first."""
    if not ticks:
        return []
    cuts = {ticks[len(ticks) * step // _BRANCHES] for step in range(1, _BRANCHES)}
    starts = sorted(tick for tick in (*cuts, cut) if tick is not None and tick > ticks[0])
    starts = list(dict.fromkeys(starts))
    ends = [*(start - 1 for start in starts), whole.high]
    return [Span(*pair) for pair in zip([whole.low, *starts], ends, strict=True)][::-1]


def _dates_fall(cells: Sequence[str]) -> bool:
    columns = (ticks_of(scale, cells) for scale in scales_of(cells) if isinstance(scale, Dates))
    return any(
        len(set(days)) > 2 and all(one >= other for one, other in pairwise(days))
        for days in columns
    )
