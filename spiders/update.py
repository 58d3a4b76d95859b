"""`update`: a harvest that starts from the last one.

The ledger is first copied, as the earlier run. The survey is then replayed from its stored probes,
a few searches are sent anew, and the records that they did not show are carried over from the copy.
If that cannot be done, the ledger is emptied and the site is harvested whole.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta

from hwcrawl.crawl.changes import compare_runs
from hwcrawl.crawl.details import LOOKED_UP, Details
from hwcrawl.crawl.exports import has_used_export
from hwcrawl.crawl.searcher import Searcher
from hwcrawl.probing.survey import Survey
from hwcrawl.proof import prove
from hwcrawl.proof.facts import (
    Evidence,
    Fact,
    Gap,
    ScopeCheck,
    ScopeListing,
    SiteLimits,
    Unfetched,
    Updated,
)
from hwcrawl.proof.rules import list_proof
from hwcrawl.query import stated
from hwcrawl.sources.context import Context
from hwcrawl.store.ledger import Ledger, age_of
from hwcrawl.store.state import FINISHED, HARVESTED, UPDATED, keep_copy
from hwcrawl.tasks import together

from .harvest import Harvest

_UNDER_WAY = "update under way"


@dataclass(frozen=True)
class _Basis:
    """What the last whole harvest showed. Every update after it starts from this."""

    fields: list[str]
    """Those that it searched by, so that their probes are stored."""
    longest_listing: int
    has_counts: bool
    """Whether the site's counts can be expected to equal the records held."""
    has_total: bool
    """Whether the whole list's did."""
    was_complete: bool

    @classmethod
    def of(cls, ledger: Ledger) -> _Basis:
        if note := ledger.note(UPDATED):
            return cls(**note)
        facts = [fact for fact in ledger.facts() if not isinstance(fact, Unfetched)]
        evidence, held = Evidence(facts), ledger.record_count()
        limits, listing = evidence.one(SiteLimits), evidence.one(ScopeListing)
        total = stated(listing.total) if listing else None
        is_out_of_reach = any(not gap.failure for gap in evidence.all(Gap))
        is_short = is_out_of_reach and not list_proof(evidence)
        has_counts = bool(limits and limits.largest_total and not limits.totals_were_wrong)
        return cls(
            fields=sorted(
                {name for stored in ledger.answers() for name in stored.answer.ask.query}
            ),
            longest_listing=limits.longest_listing if limits else 0,
            has_counts=has_counts and not is_short,
            has_total=total is not None and total >= held,
            was_complete=prove(facts).complete,
        )


def _is_from_pages(ledger: Ledger) -> bool:
    """A look-up has no list. An export has columns that the pages lack, and is cheap to repeat."""
    return ledger.record_count() > 0 and not (ledger.note(LOOKED_UP) or has_used_export(ledger))


class Update(Harvest):
    is_reusable = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._facts: list[Fact] = []
        self._is_whole_harvest = False
        self._has_fallen_back = False

    async def work(self) -> None:
        ledger = self.context.ledger
        if ledger.note(HARVESTED) or ledger.note(FINISHED):
            self.phase = "looking for changes"
            copy, edition = self._begin()
            with closing(Ledger(ledger.path.with_name(copy))) as earlier:
                is_updated = _is_from_pages(earlier) and await self._update(earlier, edition)
            if is_updated:
                ledger.set_note(_UNDER_WAY, None)
                ledger.commit()
                earlier.path.unlink()  # Daily copies would fill the disk.
                return
            ledger.clear()
            self._details = Details(self.context)
            self._searcher = None
            self._has_fallen_back = True
        self._is_whole_harvest = True
        await super().work()

    def _begin(self) -> tuple[str, str]:
        """The earlier run's file, and the name for today's pages. A stopped update keeps both."""
        ledger = self.context.ledger
        copy, edition = ledger.note(_UNDER_WAY) or (keep_copy(ledger).name, None)
        if not edition or age_of(edition) > timedelta(hours=self.context.arguments.max_age):
            edition = datetime.now(UTC).isoformat()
        ledger.set_note(UPDATED, asdict(_Basis.of(ledger)))
        ledger.set_note(_UNDER_WAY, (copy, edition))
        ledger.set_note(HARVESTED, True)
        ledger.set_note(FINISHED, None)
        return copy, edition

    async def _update(self, earlier: Ledger, edition: str) -> bool:
        # Scrapy loads every module in this folder, so NumPy is imported only if this job runs.
        from hwcrawl.crawl.listings import Listings
        from hwcrawl.crawl.updater import Updater

        ledger, basis = self.context.ledger, _Basis.of(self.context.ledger)
        if not (searcher := await self._recall_site(basis, edition)):
            return False
        listings = Listings(searcher, self.context.arguments.seed, basis.longest_listing)
        updater = Updater(searcher, listings, earlier.all_records())
        await updater.read_head()
        by_counts = basis.has_counts and updater.can_compare_counts(basis.has_total)
        if by_counts:
            is_done = await updater.compare_counts(basis.has_total)
        else:
            head = ledger.records(listings.ids(searcher.scope))
            is_done = await updater.read_latest() or updater.is_newest_first(head)
        if not is_done:
            return False
        read_again = ledger.record_count()
        self._carry_over(earlier, updater.gone)
        compared = updater.counts_compared if by_counts else 0
        self._facts = [
            Updated(read_again, ledger.record_count() - read_again, compared),
            *earlier.facts_of(ScopeCheck),
        ]
        self.feed_is_ready = True
        await together(self._details.next_task)
        knows_gone = by_counts and basis.has_total
        self._changes = compare_runs(self.context, earlier, basis.was_complete, knows_gone)
        return True

    async def _recall_site(self, basis: _Basis, edition: str) -> Searcher | None:
        """None if the site would now be read otherwise than the records held were."""
        context = self.context
        survey = await Survey.open(context, or_list=True, probers=self._probers)
        scope = await survey.scope(context.arguments.where)
        searcher = self._searcher = Searcher(context, survey.source, survey.model, scope)
        fields = {field.name: field for field in (*survey.model.fields, *survey.model.side_fields)}
        model = await survey.learn(fields[name] for name in basis.fields if name in fields)
        if not (searcher.reads_as_before and model.filters.keys() >= set(basis.fields)):
            return None
        context.ledger.forget_readings()
        searcher.catch_up(replace(model, asked=()))
        survey.source.read_anew(edition)
        self._details.renew_links_by(searcher.identity, searcher.list_again)
        return searcher

    def _carry_over(self, earlier: Ledger, gone: set[str]) -> None:
        """A record's own page is fetched again only if its row has changed."""
        ledger = self.context.ledger
        read_again = {record.id: record for record in ledger.all_records()}
        for record in earlier.all_records():
            if record.id in gone and record.id not in read_again:
                continue
            ledger.add_records([record])
            if read_again.get(record.id, record).cells != record.cells:
                ledger.forget_empty([record.url or ""])
            elif item := earlier.item(record.id):
                ledger.add_item(record.id, item)

    def wrap_up(self) -> None:
        if self._is_whole_harvest:
            super().wrap_up()

    def explain(self, reason: str) -> str:
        note = " A few searches would not show the changes, so the site was fetched anew."
        return super().explain(reason + note * self._has_fallen_back)

    def evidence(self) -> Iterator[Fact]:
        yield from self._facts
        yield from super().evidence()
