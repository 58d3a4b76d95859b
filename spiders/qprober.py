"""Classifies a database by topic through its own search form, and samples its documents."""

from __future__ import annotations

from collections.abc import Iterator

from hwcrawl.crawl.account import account_of
from hwcrawl.crawl.documents import Documents, open_keyword_box
from hwcrawl.crawl.job import Job
from hwcrawl.crawl.searcher import Searcher
from hwcrawl.outcome import Stop
from hwcrawl.proof.facts import Checklist, Fact, OpenItem
from hwcrawl.report.contents import SiteReport
from hwcrawl.sources.context import Context
from hwcrawl.store.ledger import Item
from hwcrawl.strategies.planner import Stepwise
from hwcrawl.topics.classify import CategoryScore, Thresholds, classify
from hwcrawl.topics.hierarchy import ROOT, read_hierarchy
from hwcrawl.topics.probing import KeywordProber
from hwcrawl.topics.summary import SAMPLES_KEY

from .base import SiteSpider


class QProber(Job):
    name = "qprober"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._root = CategoryScore(context.arguments.probes or read_hierarchy(), ROOT)
        self._documents = Documents(context)
        self._sampled: dict[str, tuple[str, str]] = {}
        """The identity and text of each sampled record's document."""
        self._searcher: Searcher | None = None
        self._prober: KeywordProber | None = None

    async def work(self) -> None:
        arguments, ledger = self.context.arguments, self.context.ledger
        ledger.forget_items()  # Those of other thresholds, or of a run that was cut short.
        self.phase = "learning the site"
        searcher, box = await open_keyword_box(self.context)
        self._searcher, self._prober = searcher, (prober := KeywordProber(box))
        shown = (row.cells.values() for probe in searcher.model.hits for row in probe.rows)
        await searcher.drive(Stepwise(prober.learn_all_of(map(" ".join, shown))))
        self.phase = "probing"
        thresholds = Thresholds(arguments.tes, arguments.tec)
        await searcher.drive(Stepwise(classify(self._root, prober.send, thresholds)))
        self.phase, self.feed_is_ready = "sampling", True
        try:
            await self._sample()
        except Stop:  # The classification stands, even with a smaller sample.
            ledger.add_item(ROOT, self._item())
            raise
        ledger.add_item(ROOT, self._item())

    async def _sample(self) -> None:
        probed = self._root.probed_from_here_down().values()
        ids = [record.id for found in probed for record in found.top]
        for record in self.context.ledger.records(ids).values():
            if found := await self._documents.get(record):
                self._sampled[record.id] = found[0], found[1].text

    def _item(self) -> Item:
        root, *others = self._root.walk()
        return {
            "url": self.context.site.url,
            "categories": root.categories(),
            "coverage": {node.path: node.coverage for node in others},
            "specificity": {node.path: node.specificity for node in (root, *others)},
            SAMPLES_KEY: {
                node.category.name: self._sample_of(node) for node in root.walk() if node.children
            },
        }

    def _sample_of(self, node: CategoryScore) -> Item:
        probed = node.probed_from_here_down()
        ids = (record.id for found in probed.values() for record in found.top)
        texts = dict(self._sampled[id_] for id_ in ids if id_ in self._sampled)
        matches = {" ".join(probe): found.matches for probe, found in probed.items()}
        return {
            "texts": list(texts.values()),
            "matches": {probe: count for probe, count in matches.items() if count is not None},
        }

    def evidence(self) -> Iterator[Fact]:
        if not (self._searcher and self._prober):
            return
        probed = self._root.probed_from_here_down()
        for probe, found in probed.items():
            if found.matches is None:
                cause = "The site did not run this probe, so it counts as no matches."
                yield OpenItem(" ".join(probe), cause)
        # Counts got by intersecting capped lists may all be too low.
        undecided = len(self._searcher.failures) if self._prober.all_of else len(probed)
        yield Checklist(len(probed), undecided)
        yield from self._documents.missing

    def explain(self, reason: str) -> str:
        if not (self._searcher and self._prober):
            return reason
        probes, sampled = len(self._root.probed_from_here_down()), len(dict(self._sampled.values()))
        done = (
            f"Classified as {' and '.join(self._root.categories())} by {probes:,} probes,"
            f" and summarised from {sampled:,} documents."
        )
        if not self._prober.all_of:
            done += " The site cannot say AND, so each word's results were intersected."
        if self._searcher.failures:
            done += " Some searches failed, so their counts are too low; run again to retry."
        return f"{done} {reason}"

    @property
    def may_get_more(self) -> bool:
        return bool(self._documents.missing or (self._searcher and self._searcher.failures))

    def account(self) -> SiteReport | None:
        if not self._searcher:
            return None
        rows = [
            {"category": node.path, "coverage": node.coverage, "specificity": node.specificity}
            for node in self._root.walk()
        ]
        return account_of(self._searcher, self.context.ledger, rows)


class QProberSpider(SiteSpider):
    """Classifies a database by topic, and samples it for its content summaries."""

    name = "qprober"
    job = QProber
