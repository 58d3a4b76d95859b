"""Generated hidden databases, and what a fixed ranking lets any crawler reach."""

import random
from dataclasses import dataclass
from itertools import product

from hwcrawl.query import EVERYTHING, Attribute, Interface, Match, Query, Span
from hwcrawl.sandbox.database import Behaviour, Counts, HiddenDatabase, Overflow


@dataclass
class World:
    database: HiddenDatabase
    scope: Query

    @property
    def wanted(self):
        return set(map(str, self.database.matches(self.scope).tolist()))

    def reachable(self):
        """The wanted records that the narrowest query for each of them lists."""
        return {
            id for id in self.wanted if any(map(self._lists(int(id)), self._narrowest(int(id))))
        }

    @property
    def is_counted(self):
        """Whether the site gives a count of the scope that cannot be mistaken for its cap."""
        behaviour = self.database.behaviour
        is_exact = behaviour.counts is Counts.EXACT and len(self.wanted) != behaviour.cap
        return is_exact and self.database.accepts(self.scope)

    def findable(self):
        """The reachable records, less those with odd values if no count gives them away."""
        rows = self.database.rows
        return {
            id
            for id in self.reachable()
            if self.is_counted or not any(map(_is_odd, rows[int(id)].values()))
        }

    def _lists(self, position):
        behaviour = self.database.behaviour

        def lists(query):
            if not self.database.accepts(query):
                return False
            matches = self.database.matches(query).tolist()
            if behaviour.overflow is Overflow.NO_ROWS and len(matches) > (behaviour.cap or 1e9):
                return False
            return position in matches[: behaviour.cap]

        return lists

    def _narrowest(self, position):
        row, choices = self.database.rows[position], []
        for attribute in self.database.interface.attributes:
            terms = _terms(attribute, row[attribute.name])
            if attribute.name in self.scope and attribute.match is not Match.RANGE:
                terms = [self.scope[attribute.name]]
            choices.append([(attribute.name, term) for term in terms] or [None])
        return (Query(dict(filter(None, terms))) for terms in product(*choices))


def _is_odd(cell):
    return cell is None or "unlisted" in str(cell) or (isinstance(cell, str) and len(cell) == 1)


def _terms(attribute, cell):
    if cell is None:
        return []
    if attribute.match is Match.RANGE:
        return [Span(int(cell // 1), int(cell // 1) + attribute.continuous)]
    if attribute.match is Match.PREFIX:
        return [cell] if len(cell) >= attribute.min_length else []
    values = cell if isinstance(cell, tuple) else (cell,)
    return [value for value in values if value in attribute.options]


def _select(chance, name):
    options = tuple(f"{name}{i}" for i in range(chance.choice([2, 3, 5, 12])))
    values = options + ("unlisted",) * (chance.random() < 0.2)
    weights = [1 / (i + 1) ** chance.choice([0, 1, 2]) for i in range(len(values))]
    several = chance.random() < 0.15

    def cell():
        if several:
            return tuple(dict.fromkeys(chance.choices(values, weights, k=2)))
        return chance.choices(values, weights)[0]

    return Attribute(name, Match.EQUAL, options, shown=chance.random() < 0.85), cell


def _range(chance, name):
    low, width = chance.choice([0, -50, 1990]), chance.choice([3, 20, 300, 10**6])
    continuous, skew = chance.random() < 0.2, chance.choice([1, 1, 4])
    max_width = max(2, width // 5) if chance.random() < 0.15 else None
    attribute = Attribute(
        name,
        Match.RANGE,
        shown=chance.random() < 0.85,
        bounds=Span(low, low + width + 1) if max_width or chance.random() < 0.3 else Span(),
        open_ended=chance.random() < 0.7,
        max_width=max_width,
        continuous=continuous,
    )

    def cell():
        value = low + width * chance.random() ** skew
        return round(value * 2) / 2 if continuous else int(value)

    return attribute, cell


def _prefix(chance, name):
    def cell():
        return "".join(chance.choices("abc1", k=chance.choice([1, 3, 4, 4, 4, 4]))).title()

    return Attribute(name, Match.PREFIX, shown=chance.random() < 0.85, min_length=1), cell


def world(seed):
    chance = random.Random(seed)
    kinds = chance.choices([_select, _range, _prefix], [4, 4, 1], k=chance.choice([1, 2, 2, 3]))
    columns = [kind(chance, "abc"[i]) for i, kind in enumerate(kinds)]
    nulls = [chance.choice([0, 0, 0, 0.01, 0.2]) for _ in columns]
    rows = [
        {
            attribute.name: None if chance.random() < null else cell()
            for (attribute, cell), null in zip(columns, nulls, strict=True)
        }
        for _ in range(chance.choice([0, 1, 7, 50, 100, 123, 260]))
    ]
    attributes = tuple(attribute for attribute, _ in columns)
    names = [attribute.name for attribute in attributes]
    atoms = chance.choice([[[]], [[]], [[]], [[name] for name in names], [names[:1]], [names[:2]]])
    page_size = chance.choice([5, 10, 20])
    cap = chance.choice([None, page_size, 2 * page_size, 25, 50, 100])
    interface = Interface(
        attributes, page_size, cap if chance.random() < 0.2 else None, tuple(map(frozenset, atoms))
    )
    ranked_by = [a.name for a in attributes if a.match is not Match.EQUAL]
    behaviour = Behaviour(
        cap,
        chance.choice([Counts.EXACT, Counts.EXACT, Counts.ABSENT, *Counts]),
        chance.choice(list(Overflow)),
        sorted_by=chance.choice([None, *ranked_by]),
        descending=chance.random() < 0.5,
        seed=seed,
    )
    return World(HiddenDatabase(rows, interface, behaviour), _scope(chance, attributes[0], rows))


def _scope(chance, attribute, rows):
    if chance.random() < 0.75 or attribute.match is Match.PREFIX:
        return EVERYTHING
    if attribute.match is Match.EQUAL:
        return Query({attribute.name: attribute.options[0]})
    ticks = sorted(int(row[attribute.name]) for row in rows if row[attribute.name] is not None)
    if not ticks:
        return EVERYTHING
    return Query({attribute.name: Span(ticks[len(ticks) // 4], ticks[-1])})
