"""One small database, and sites that serve it awkwardly."""

import random
from dataclasses import replace

from hwcrawl.query import Acceptance, Answer, Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, run
from hwcrawl.strategies.harvest import plan

PAGE = 10
KIND = Attribute("kind", Match.EQUAL, options=("book", "film", "game", "song"))
PRICE = Attribute("price", Match.RANGE)
NAME = Attribute("name", Match.PREFIX)
MAKER = Attribute("maker", Match.EQUAL)
TITLE = Attribute("name", Match.CONTAINS)
BLURB = Attribute("blurb", Match.WORDS)
WORDS = ["".join(random.Random(i).choices("abcdefgh", k=5)) for i in range(150)]


def rows(number=437):
    chance = random.Random(number)
    return [
        {
            "kind": chance.choice(KIND.options),
            "price": chance.randrange(1000),
            "name": chance.choice(WORDS).title(),
            "maker": chance.choice(WORDS[:30]),
            "blurb": " ".join(["the", *chance.sample(WORDS, 6)]),
        }
        for _ in range(number)
    ]


def shop(data=None, attributes=(KIND, PRICE), atoms=((),), site=HiddenDatabase, **behaviour):
    interface = Interface(attributes, PAGE, atomic_queries=tuple(map(frozenset, atoms)))
    return site(rows() if data is None else data, interface, Behaviour(**behaviour))


def harvest(database, concurrency=1, **options):
    planner = plan(database.interface, **options)
    result = run(planner, database, 5000, concurrency)
    assert result.finished
    return result, planner.verdict()


class RepeatsLastPage(HiddenDatabase):
    def answer(self, ask):
        if ask.page and not super().answer(ask).records:
            return replace(self.answer(ask._replace(page=ask.page - 1)), ask=ask)
        answer = super().answer(ask)
        return replace(answer, more=bool(answer.records))


class ReturnsToFirstPage(HiddenDatabase):
    def answer(self, ask):
        answer = super().answer(ask)
        if not answer.records:
            answer = super().answer(ask._replace(page=0))
        return replace(answer, ask=ask, more=bool(answer.records))


class AlwaysHasNextPage(HiddenDatabase):
    def answer(self, ask):
        return replace(super().answer(ask), more=True)


class IgnoresOffset(HiddenDatabase):
    def answer(self, ask):
        return replace(super().answer(ask._replace(page=0)), ask=ask)


class BlankThirdPage(HiddenDatabase):
    def answer(self, ask):
        answer = super().answer(ask)
        return replace(answer, records=()) if ask.page == 2 else answer


class ShufflesTies(HiddenDatabase):
    """Every third page starts with the row before it, in place of its own first."""

    def answer(self, ask):
        answer = super().answer(ask)
        if ask.page % 3 != 1 or not answer.records:
            return answer
        before = super().answer(ask._replace(page=ask.page - 1)).records[-1]
        return replace(answer, records=(before, *answer.records[1:]))


class Promotes(HiddenDatabase):
    def answer(self, ask):
        answer = super().answer(ask)
        promoted = (self.record(200), self.record(300))
        rest = tuple(record for record in answer.records if record not in promoted)
        return replace(answer, records=promoted + rest) if answer.records else answer


class FailsDeepPages(HiddenDatabase):
    def answer(self, ask):
        return Answer(ask, acceptance=Acceptance.FAILED) if ask.page > 2 else super().answer(ask)


class FailsAtRandom(HiddenDatabase):
    def answer(self, ask):
        fails = random.Random(repr(ask)).random() < 0.1
        return Answer(ask, acceptance=Acceptance.FAILED) if fails else super().answer(ask)


class RefusesNegatives(HiddenDatabase):
    def accepts(self, query):
        span = query.get("price")
        return super().accepts(query) and not (span and min(span.low or 0, span.high or 0) < 0)


class RefusesEverything(HiddenDatabase):
    def accepts(self, query):
        return False


class EmptySearchShowsNothing(HiddenDatabase):
    def answer(self, ask):
        return super().answer(ask) if ask.query else Answer(ask)
