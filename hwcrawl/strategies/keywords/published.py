"""The published keyword strategies, written to read like their papers.

ntoulas    Ntoulas, Zerfos and Cho, "Downloading textual hidden web content through keyword
           queries" (2005), in the form that Siphon++ takes as its baseline
siphon     Barbosa and Freire, "Siphoning hidden-web data through keyword-based interfaces" (2004)
siphon++   Vieira, Barbosa, Freire and Silva, "Siphon++: a hidden-web crawler for keyword-based
           interfaces" (2008)

In the papers each goes on until its words run out, which can take fifty times as long as finding
every document. So `Published` adds an ending of our own.
"""

from __future__ import annotations

import heapq
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from hwcrawl.proof.facts import Fact
from hwcrawl.query import EVERYTHING, Answer, Ask, Interface, Record
from hwcrawl.strategies.keywords.box import Box
from hwcrawl.strategies.keywords.opening import first_guesses
from hwcrawl.strategies.keywords.results import KeywordResults
from hwcrawl.strategies.keywords.stems import Stem, stemmer_for
from hwcrawl.strategies.planner import Planner, Steps, Stepwise, read_all
from hwcrawl.text import common_words, guess_language

NONSENSE = "ewrwdwewdwddasd"
_TOP_K = 10
"""How many of each sampling query's results are downloaded: a usual first page."""
_LEADING_TERMS = 50
_STEADY_QUERIES = 5
"""The sample has converged when so many queries in a row hardly change its leading terms."""
_PROBES = 3
"""How many stop words, or stems, are tried before the site is taken not to index them."""
_LEAST_DRY_SPELL = 200
"""The run ends when no record has been new for as many pages as came before, and at least these."""


class DocumentSample:
    """Downloaded documents, and in how many of them each word occurs."""

    def __init__(self, box: Box) -> None:
        self.frequency: Counter[str] = Counter()
        self.documents: dict[str, list[str]] = {}
        self._box = box

    def add(self, records: Iterable[Record]) -> set[str]:
        """Returns the words whose frequency rose."""
        risen = set()
        for record in records:
            if record.id not in self.documents:
                found = self.documents[record.id] = self._box.keys(self._box.text_of(record))
                self.frequency.update(found)
                risen.update(found)
        return risen

    def leading(self) -> set[str]:
        return {word for word, _ in self.frequency.most_common(_LEADING_TERMS)}


def ntoulas(box: Box, seed_words: Sequence[str], seed: int) -> Steps[None]:
    """Always ask the unasked word that the most downloaded documents contain."""
    sample, asked = DocumentSample(box), set()
    queue = [(0, key) for key in dict.fromkeys(first_guesses(box, seed_words))]
    ranked: list[tuple[int, str]] = []
    while ranked or queue:
        _, word = heapq.heappop(ranked) if ranked else queue.pop(0)
        if word not in asked:
            asked.add(word)
            records = yield from read_all(box.query([word]))
            for risen in sample.add(records) - asked:
                heapq.heappush(ranked, (-sample.frequency[risen], risen))


def siphon(box: Box, seed_words: Sequence[str], seed: int, *, probe_stems: bool) -> Steps[None]:
    """Ask the words that are commonest in a sample, joined by OR where the site has it."""
    terms = iter((yield from crawling_terms(box, seed_words, seed, probe_stems=probe_stems)))
    while some := list(islice(terms, box.attribute.max_any_of)):
        yield from read_all(box.query(some))


def crawling_terms(
    box: Box, seed_words: Sequence[str], seed: int, *, probe_stems: bool
) -> Steps[list[str]]:
    """Siphon's probes and sampling phase; returns the terms to crawl with, best first."""
    error_page = yield Ask(box.query([NONSENSE]))
    search = partial(_search, box, {record.id for record in error_page.records})
    sample = yield from _draw_sample(box, search, seed_words, random.Random(seed))

    stop_words = common_words(guess_language(sample.leading()))
    if (yield from _finds_any(search, stop_words[:_PROBES])):
        stop_words = []

    stem: Stem = str
    if probe_stems:
        stemmer = stemmer_for(sample.leading())
        stems = (stemmer(word) for word, _ in sample.frequency.most_common())
        not_words = (form for form in stems if form not in sample.frequency and len(form) > 4)
        if (yield from _finds_any(search, islice(not_words, _PROBES))):
            stem = stemmer

    # Each stem is asked as its commonest word, which the site's own stemmer is sure to know.
    word_for = {stem(word): word for word, _ in reversed(sample.frequency.most_common())}
    frequency = Counter(
        term
        for document in sample.documents.values()
        for term in dict.fromkeys(stem(word) for word in document if word not in stop_words)
    )
    return [word_for[term] for term, _ in frequency.most_common()]


Search = Callable[[str], Steps[list[Record]]]


def _draw_sample(
    box: Box, search: Search, seed_words: Sequence[str], chance: random.Random
) -> Steps[DocumentSample]:
    sample, asked = DocumentSample(box), set()
    for word in first_guesses(box, seed_words):
        asked.add(word)
        if sample.add((yield from search(word))):
            break
    steady = 0
    while steady < _STEADY_QUERIES and (unasked := sorted(sample.frequency.keys() - asked)):
        asked.add(word := chance.choice(unasked))
        before = sample.leading()
        if sample.add((yield from search(word))):
            steady = steady + 1 if len(sample.leading() - before) <= 1 else 0
    return sample


def _search(box: Box, error_template: set[str], word: str) -> Steps[list[Record]]:
    """The top documents for a word, apart from those that even nonsense brings up."""
    answer = yield Ask(box.query([word]))
    return [record for record in answer.records if record.id not in error_template][:_TOP_K]


def _finds_any(search: Search, probes: Iterable[str]) -> Steps[bool]:
    for word in probes:
        if (yield from search(word)):
            return True
    return False


PUBLISHED: dict[str, Callable[[Box, Sequence[str], int], Steps[None]]] = {
    "siphon++": partial(siphon, probe_stems=True),
    "siphon": partial(siphon, probe_stems=False),
    "ntoulas": ntoulas,
}


class Published(Stepwise[None], Planner):
    """One of `PUBLISHED` as a `Planner`."""

    def __init__(
        self,
        name: str,
        interface: Interface,
        attribute_name: str,
        seed: int = 0,
        seed_words: Iterable[str] = (),
    ) -> None:
        box = Box(replace(interface[attribute_name], has_prefix=False), EVERYTHING)
        super().__init__(PUBLISHED[name](box, list(seed_words), seed))
        self._results = KeywordResults(interface, box)
        self._pages = self._pages_at_last_find = 0

    def propose(self, n: int) -> list[Ask]:
        return [] if self._is_dry else super().propose(n)

    def observe(self, answer: Answer) -> None:
        super().observe(answer)
        if page := self._results.read(answer):
            self._results.add(page)
            self._pages += 1
            self._pages_at_last_find = self._pages if page.new else self._pages_at_last_find

    @property
    def _is_dry(self) -> bool:
        dry_spell = self._pages - self._pages_at_last_find
        return dry_spell >= max(_LEAST_DRY_SPELL, self._pages_at_last_find)

    def evidence(self) -> Iterator[Fact]:
        return self._results.evidence(self.finished or self._is_dry)

    def expected_records(self) -> int | None:
        return self._results.expected_records()
