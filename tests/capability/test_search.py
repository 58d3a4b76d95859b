from itertools import combinations
from string import ascii_lowercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.strategies.capability import Reply, levelwise, monotone


def sets(*words):
    return {frozenset(word) for word in words}


def run(search, atoms, named=""):
    """The atoms that a search finds on a form, and what it submitted."""
    sent = []
    try:
        query = next(search)
        while True:
            sent.append(query)
            accepted = any(atom <= query for atom in atoms)
            query = search.send(Reply(accepted, frozenset(named) - query))
    except StopIteration as stop:
        return stop.value, sent


@st.composite
def forms(draw):
    names = ascii_lowercase[: draw(st.integers(1, 8))]
    some = st.frozensets(st.sampled_from(names))
    family = draw(st.sets(some, max_size=6))
    atoms = {query for query in family if not any(other < query for other in family)}
    return names, atoms, draw(some), draw(some), draw(st.lists(some, max_size=3))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(forms())
def test_both_searches_find_exactly_the_atoms_whatever_the_hints(form):
    names, atoms, required, named, tried = form
    accepted = [query for query in tried if any(atom <= query for atom in atoms)]
    rejected = [query for query in tried if query not in accepted]
    published, baseline = run(levelwise(names), atoms)
    search = monotone(names, required=required, accepted=accepted, rejected=rejected)
    found, sent = run(search, atoms, named)
    assert set(published) == set(found) == atoms
    assert len(published) == len(found) == len(atoms)
    assert len(set(sent) - set(tried)) == len(sent) <= 2 * len(baseline)


def test_levelwise_skips_supersets_of_atoms_two_levels_down():
    found, sent = run(levelwise("abc"), sets("a"))
    assert found == [frozenset("a")]
    assert sent == [frozenset(word) for word in ("", "a", "b", "c", "bc")]


@pytest.mark.parametrize(
    ("size", "atoms"),
    [
        (9, sets("abcdefghi")),
        (12, sets("a", "e", "l")),
        (10, sets("abcd", "ghij")),
        (11, sets("ab", "cd", "jk")),
        (12, sets(*combinations("acegi", 2))),
    ],
)
def test_a_tenth_of_the_submissions_where_levelwise_needs_many(size, atoms):
    names = ascii_lowercase[:size]
    baseline = len(run(levelwise(names), atoms)[1])
    assert baseline > 500
    assert len(run(monotone(names), atoms)[1]) <= baseline / 10


def test_hints_save_submissions():
    atoms = sets("hq")
    blind = len(run(monotone(ascii_lowercase), atoms)[1])
    assert len(run(monotone(ascii_lowercase, required="hq"), atoms)[1]) < blind / 2
    assert len(run(monotone(ascii_lowercase), atoms, named="hq")[1]) < blind / 2


def test_limit_stops_at_the_earliest_names():
    found, sent = run(monotone(ascii_lowercase, limit=2), sets(*ascii_lowercase))
    assert found == [frozenset("a"), frozenset("b")]
    assert len(sent) < 10
