"""The keyword planner and the published strategies, on SQLite FTS5 over real text.

paper    Figures 2 and 3 of Siphon++: coverage by the number of crawling terms
capped   Result pages to 90% and 99% coverage, on engines that cap their lists
open     The same with no cap, as a multiple of the floor (documents / page size)
range    How much a run gets by its own end, and how often its coverage range holds the truth

The planner's constants were tuned on FOLDOC, WordNet, the Jargon File and the fortunes, and not
on 20 Newsgroups or Debian's package descriptions, except for the priors on a word's spelling.
"""

import argparse
import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from math import ceil, inf
from statistics import median

from benchmarks.corpora import corpus
from hwcrawl.query import EVERYTHING
from hwcrawl.sandbox.engine import BOX, LUCENE_STOP_WORDS, Engine, EngineOptions
from hwcrawl.strategies.keywords import KeywordPlanner
from hwcrawl.strategies.keywords.box import Box
from hwcrawl.strategies.keywords.published import PUBLISHED, Published, crawling_terms
from hwcrawl.strategies.planner import Planner, Stepwise
from hwcrawl.text import words

UNTUNED = ("newsgroups", "descriptions")
COMPACT = EngineOptions(stemming=True, stop_words=LUCENE_STOP_WORDS)
MOST_FLOORS = 30
TERMS = (1, 5, 10, 20, 50)


def planner_for(name: str, engine: Engine, seed: int) -> Planner:
    """Every strategy gets the same entry page: one of the documents."""
    entry = words(random.Random(seed).choice(engine.documents))
    if name == "ours":
        return KeywordPlanner(engine.interface, BOX, seed=seed, seed_words=entry)
    return Published(name, engine.interface, BOX, seed, entry)


def floor(engine: Engine) -> int:
    return ceil(len(engine.documents) / engine.options.page_size)


def coverages(engine: Engine, planner: Planner) -> Iterator[float]:
    """The share of the documents held after each result page."""
    held: set[str] = set()
    for answer in islice(engine.run(planner), MOST_FLOORS * floor(engine)):
        held.update(record.id for record in answer.records)
        yield len(held) / len(engine.documents)


def cost(engine: Engine, name: str, seeds: int) -> tuple[float, float]:
    """The median floors to 90% and to 99%; infinite where a run ends short of it."""
    runs = []
    for seed in range(seeds):
        reached = {}
        for page, share in enumerate(coverages(engine, planner_for(name, engine, seed)), 1):
            reached |= {goal: page for goal in (0.9, 0.99) if share >= goal and goal not in reached}
            if 0.99 in reached:
                break
        runs.append([reached.get(goal, inf) / floor(engine) for goal in (0.9, 0.99)])
    return median(run[0] for run in runs), median(run[1] for run in runs)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def show(costs: Iterable[float]) -> str:
    return " / ".join("-" if each == inf else f"{each:.2f}" for each in costs)


def terms_of(name: str, engine: Engine, seed: int) -> tuple[list[str], int]:
    """A strategy's first crawling terms, and the result pages that it spent on a sample."""
    box = Box(engine.interface[BOX], EVERYTHING)
    if name == "ntoulas":
        asks = (answer.ask for answer in engine.run(planner_for(name, engine, seed)))
        terms = (box.keys_in(ask.query)[0] for ask in asks if ask.page == 0)
        return list(islice(terms, TERMS[-1])), 0
    entry = words(random.Random(seed).choice(engine.documents))
    steps = Stepwise(crawling_terms(box, entry, seed, probe_stems=name == "siphon++"))
    pages = sum(1 for _ in engine.run(steps))
    return steps.result, pages


def paper(size: int, seeds: int) -> None:
    row("Corpus", "Index", "Strategy", *(f"{n} terms" for n in TERMS), "Sampling queries")
    for name in ("newsgroups", "foldoc"):
        for index, behaviour in (
            ("stems, no stop words", COMPACT),
            ("every word", EngineOptions()),
        ):
            engine = Engine(corpus(name, size), replace(behaviour, page_size=size))
            box = Box(engine.interface[BOX], EVERYTHING)
            for strategy in PUBLISHED:
                runs = [terms_of(strategy, engine, seed) for seed in range(seeds)]
                found = [[engine.matches(box.query([t])) for t in ts[:50]] for ts, _ in runs]
                held = (median(len(set().union(*each[:n])) for each in found) for n in TERMS)
                shares = (f"{count / len(engine.documents):.1%}" for count in held)
                row(name, index, strategy, *shares, median(pages for _, pages in runs))


def capped(size: int, seeds: int) -> None:
    row("Corpus, cap", *PUBLISHED, "ours", "Ours over the best, at 99%")
    for name in UNTUNED:
        for cap in (100, 1000):
            engine = Engine(corpus(name, size), replace(COMPACT, cap=cap))
            *theirs, ours = (cost(engine, each, seeds) for each in (*PUBLISHED, "ours"))
            best = min(to_99 for _, to_99 in theirs)
            ratio = f"{'under ' * (best == inf)}{ours[1] / min(best, MOST_FLOORS):.2f}"
            row(f"{name}, {cap:,}", *map(show, (*theirs, ours)), ratio)


def open_ended(size: int, seeds: int) -> None:
    row("Corpus", "The site has", "siphon++", "ours")
    offers = {
        "OR": {"max_any_of": 32},
        "OR and prefix*": {"max_any_of": 32, "has_prefix": True},
        "a wildcard for everything": {"lists_all": True},
        "prefix* alone": {"has_prefix": True},
    }
    for name in UNTUNED:
        for offer, behaviour in offers.items():
            engine = Engine(corpus(name, size), replace(COMPACT, **behaviour))
            row(name, offer, *(show(cost(engine, each, seeds)) for each in ("siphon++", "ours")))


def random_engine(chance: random.Random, size: int) -> Engine:
    page_size = chance.choice([10, 20, 50])
    behaviour = EngineOptions(
        page_size=page_size,
        cap=chance.choice([None, 5 * page_size, 20 * page_size]),
        counts=chance.choice(["exact", "estimated", "capped", "absent"]),
        ranked=chance.random() < 0.7,
        snippet=chance.choice([None, 30]),
        stemming=chance.random() < 0.5,
        stop_words=chance.choice([frozenset(), LUCENE_STOP_WORDS]),
        min_length=chance.choice([0, 3, 4]),
        max_any_of=chance.choice([1, 1, 32]),
    )
    documents = corpus(chance.choice(UNTUNED), chance.randint(size // 10, size // 2))
    return Engine(documents, behaviour)


def reachable(engine: Engine, held: set[int]) -> set[int]:
    """The documents that a word of those held lists, and so on from theirs."""
    box, found = Box(engine.interface[BOX], EVERYTHING), set(held)
    asked: set[str] = set()
    while unasked := {word for n in found for word in words(engine.documents[n])} - asked:
        asked |= unasked
        for word in unasked:
            found.update((engine.matches(box.query([word])) or [])[: engine.options.cap])
    return found


def ranges(size: int, seeds: int) -> None:
    ends, cuts, floors = [], [], []
    for seed in range(20 * seeds):
        chance = random.Random(seed)
        engine = random_engine(chance, size)
        planner, cut = planner_for("ours", engine, seed), chance.uniform(1, 4) * floor(engine)
        held: set[int] = set()
        for page, answer in enumerate(engine.run(planner), 1):
            held.update(int(record.id) for record in answer.records)
            share = len(held) / len(engine.documents)
            if page == ceil(cut):
                cuts.append((*(planner.verdict().coverage or (0, 1)), share))
        ends.append((*(planner.verdict().coverage or (0, 1)), share))
        floors.append(page / floor(engine))
        if share < 0.99:
            most = len(reachable(engine, held)) / len(engine.documents)
            print(f"Engine {seed} ended at {share:.1%}, of {most:.1%} that words can reach.")
    print(f"A run takes {median(floors):.0f} floors at the median, and {max(floors):.0f} at most.")
    row("When", "Runs", "Range holds", "Median width", "Median coverage", "At 99% or more")
    for when, runs in (("at the end", ends), ("cut at 1 to 4 floors", cuts)):
        holds = sum(low <= share <= high for low, high, share in runs)
        width = median(high - low for low, high, _ in runs)
        shares = [share for *_, share in runs]
        high = sum(share >= 0.99 for share in shares)
        row(when, len(runs), holds, f"{width:.1%}", f"{median(shares):.1%}", high)


def main() -> None:
    parts = {"paper": paper, "capped": capped, "open": open_ended, "range": ranges}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--size", type=int, default=3000, help="documents in a corpus")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    parts[options.part](options.size, options.seeds)


if __name__ == "__main__":
    main()
