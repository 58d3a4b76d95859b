"""Reads many small queries of one site, and has the proof judge each by itself.

They share what they show of the site's cap, so that most are proved whole by their first page.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from hwcrawl.crawl.searcher import Searcher
from hwcrawl.proof import Verdict, prove
from hwcrawl.proof.facts import Fact, Holdings, LookUp
from hwcrawl.query import Acceptance, Answer, Ask, Query
from hwcrawl.strategies.harvest import plan
from hwcrawl.strategies.limits import Limits
from hwcrawl.strategies.listing import Listing


class Listings:
    def __init__(self, searcher: Searcher, seed: int, longest_listing: int = 0) -> None:
        """`longest_listing` is what an earlier run has seen the site serve."""
        self._searcher, self._seed = searcher, seed
        model = searcher.model
        self._limits = Limits(replace(model.interface, largest_total=model.largest_total))
        self._limits.longest = longest_listing
        self._listings: defaultdict[Query, Listing] = defaultdict(Listing)
        self._matches: defaultdict[Query, dict[str, int]] = defaultdict(dict)
        """By query, each record's place among its matches."""
        self._by_planner: dict[Query, Verdict] = {}

    def ids(self, query: Query) -> list[str]:
        return list(self._matches[query])

    def count(self, query: Query) -> int | None:
        """The total that the site states for a query."""
        return self._listings[query].stated

    def has_more(self, query: Query) -> bool:
        """Whether a further page is worth asking for: a list that is cut has to be split."""
        listing = self._listings[query]
        is_cut = listing.pages > 0 and self._limits.overflows(listing)
        return listing.is_open and not is_cut and self._searcher.model.accepts(query)

    def was_asked(self, query: Query) -> bool:
        return self._listings[query].has(0)

    def was_refused(self, query: Query) -> bool:
        return self._listings[query].trouble is Acceptance.REJECTED

    def failure(self, query: Query) -> str:
        """Why its next page did not come, if it did not."""
        return self._searcher.failures.get(Ask(query, self._listings[query].pages), "")

    async def next_page(self, query: Query) -> Answer:
        listing = self._listings[query]
        answer = await self._searcher.ask(Ask(query, listing.pages))
        listing.add(answer, self._keep(query, answer))
        self._limits.learn(answer, listing)
        return answer

    async def read(self, query: Query) -> None:
        while self.has_more(query):
            await self.next_page(query)

    async def split(self, query: Query) -> None:
        """Leave a query to the planner, which narrows it or cross-checks it."""
        limits = self._limits
        known = {"cap": limits.cap, "largest_total": limits.largest_total}
        interface = replace(self._searcher.model.interface, **known)  # type: ignore[arg-type]
        words = self._searcher.model.seed_words
        planner = plan(interface, scope=query, seed=self._seed, seed_words=words)
        while asks := planner.propose(1):
            answer = await self._searcher.ask(asks[0])
            self._keep(query, answer)
            planner.observe(answer)
        self._by_planner[query] = planner.verdict()

    def verdict(self, query: Query) -> Verdict:
        if query in self._by_planner:
            return self._by_planner[query]
        listing = self._listings[query]
        facts: list[Fact] = [LookUp(), Holdings(len(listing), is_finished=listing.pages > 0)]
        return prove([*facts, *self._limits.evidence(listing, 0)])

    def _keep(self, query: Query, answer: Answer) -> list[int]:
        places = self._matches[query]
        return [places.setdefault(record.id, len(places)) for record in answer.records]
