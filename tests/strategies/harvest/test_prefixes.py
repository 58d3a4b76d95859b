"""Boxes that match the beginning of a name."""

import random
from itertools import islice

from hwcrawl.query import Ask, Attribute, Interface, Match, Query
from hwcrawl.sandbox.database import Behaviour, Counts, HiddenDatabase
from hwcrawl.strategies.harvest import plan
from hwcrawl.strategies.harvest.spelling import WordBeginnings

SYLLABLES = [first + second for first in "bdkmstvz" for second in ("a", "er", "o", "ul")]


def names(count):
    dice = random.Random(0)
    words = ("".join(dice.choices(SYLLABLES, k=3)) for _ in range(3 * count))
    return [{"name": " ".join(three)} for three in zip(words, words, words, strict=True)]


def test_three_letters_are_guessed_from_the_other_words_seen():
    box = Attribute("name", Match.PREFIX, min_length=3)
    form = Interface((box,), 25, atomic_queries=(frozenset(["name"]),))
    site, planner = HiddenDatabase(names(300), form, Behaviour(cap=50)), plan(form)
    planner.observe(site.answer(Ask(Query({"name": "mer"}))))
    held = set()
    for _ in range(400):  # Of 17,576 beginnings, about 130 have matches.
        planner.observe(answer := site.answer(planner.propose(1)[0]))
        held |= {record.id for record in answer.records}
    assert len(held) > 270


def test_unlikely_prefixes_wait_until_the_likely_ones_are_asked():
    form = Interface((Attribute("name", Match.PREFIX),), 25)
    rows = [*names(400), {"name": "b-side"}]
    behaviour = Behaviour(cap=25, counts=Counts.ABSENT, sorted_by="name")
    site, planner = HiddenDatabase(rows, form, behaviour), plan(form)
    held, growth = set(), []
    while asks := planner.propose(1):
        planner.observe(answer := site.answer(asks[0]))
        held |= {record.id for record in answer.records}
        growth.append(len(held))
    assert growth[-1] == len(rows)
    assert growth[len(growth) // 2] >= 400


def test_the_ends_of_words_do_not_make_a_space_likely_in_a_beginning():
    spelling = WordBeginnings()
    for row in names(300):
        spelling.learn(row["name"])
    assert sum(" " in guess for guess in islice(spelling.beginnings(3), 500)) < 20
