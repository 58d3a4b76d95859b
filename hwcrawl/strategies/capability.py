"""The search for a form's atomic queries: the smallest sets of attributes that it accepts.

The model is that of Shu, Meng, He and Yu, "Querying Capability Modeling and Construction of Deep
Web Sources" (2007). A query is just a set of attribute names here; the caller picks the values.
Each search is a generator that yields a set, is sent the site's `Reply`, and returns the atoms.

Validity is monotone: a superset of an accepted set is accepted, and a subset of a rejected set is
rejected. `levelwise` uses only the first half, so it submits every rejected set there is.
`monotone` uses both. It takes any set that no reply decides yet and grows it as far as it stays
undecided. If the site rejects that, all its subsets are settled at once; if the site accepts it,
halving it leads to a new atom. When no undecided set is left, the atoms are all found.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple, TypeVar

Names = frozenset[str]


class Reply(NamedTuple):
    accepted: bool
    named: Names = frozenset()
    """The attributes that the error message mentions. A hint: a wrong one only costs requests."""


_Result = TypeVar("_Result")
Trials = Generator[Names, Reply, _Result]


def levelwise(names: Sequence[str]) -> Trials[list[Names]]:
    """The paper's search: every set by size, except those that contain an atomic query."""
    atoms: list[Names] = []
    level: list[tuple[int, ...]] = [()]
    while level:
        rejected = []
        for places in level:
            query = frozenset(names[place] for place in places)
            if any(atom < query for atom in atoms):
                continue
            if (yield query).accepted:
                atoms.append(query)
            else:
                rejected.append(places)
        level = [
            (*places, place)
            for places in rejected
            for place in range(max(places, default=-1) + 1, len(names))
        ]
    return atoms


def monotone(
    names: Sequence[str],
    *,
    required: Iterable[str] = (),
    accepted: Iterable[Names] = (),
    rejected: Iterable[Names] = (),
    limit: int | None = None,
) -> Trials[list[Names]]:
    """The same atoms as `levelwise`, or the first `limit` of them, favouring earlier `names`.

    `required` is what the markup demands, taken as a hint and checked. `accepted` and `rejected`
    are replies that the caller already has.
    """
    known = _Knowledge(names, required, accepted, rejected)
    if (yield from known.accepts(frozenset())):
        return [frozenset()]
    atoms: list[Names] = []
    # Atoms tend to come in families, so after a find the next smallest set is worth a try.
    has_just_found = False
    while limit is None or len(atoms) < limit:
        if unshrunk := [query for query in known.accepted if query not in atoms]:
            atom = yield from known.shrink(frozenset(), known.best_first(min(unshrunk, key=len)))
            atoms.append(atom)
            known.hinted |= atom
            has_just_found = True
        elif (query := known.undecided()) is None:
            break
        elif has_just_found:
            has_just_found = yield from known.accepts(known.smallest(query))
        else:
            largest = known.largest(query)
            if not (yield from known.accepts(largest & known.hinted)):
                yield from known.accepts(largest)
    return atoms


class _Knowledge:
    """The smallest sets known to be accepted and the largest known to be rejected."""

    def __init__(
        self,
        names: Sequence[str],
        hinted: Iterable[str],
        accepted: Iterable[Names],
        rejected: Iterable[Names],
    ) -> None:
        self.names = names
        self.hinted = set(hinted)
        self.accepted: list[Names] = []
        self.rejected: list[Names] = []
        for query in sorted(accepted, key=len):
            if not self._holds_accepted(query):
                self.accepted.append(query.intersection(names))
        # A rejected superset of an accepted set was refused for its values, not its attributes.
        self.rejected = [query for query in rejected if not self._holds_accepted(query)]

    def accepts(self, query: Names) -> Trials[bool]:
        """Whether the site accepts `query`, asking only if no earlier reply tells."""
        if self._holds_accepted(query):
            return True
        if self._inside_rejected(query):
            return False
        reply = yield query
        if reply.accepted:
            self.accepted = [other for other in self.accepted if not query < other] + [query]
        else:
            self.rejected = [other for other in self.rejected if not other < query] + [query]
            self.hinted |= reply.named
        return reply.accepted

    def shrink(self, kept: Names, spare: Sequence[str]) -> Trials[Names]:
        """A least part of `spare` that is accepted along with `kept`, given that all of it is.

        This is Junker's QuickXplain: it finds one name among n in about log n submissions.
        """
        if (yield from self.accepts(kept)):
            return frozenset()
        if len(spare) <= 1:
            return frozenset(spare)
        first, second = spare[: len(spare) // 2], spare[len(spare) // 2 :]
        needed = yield from self.shrink(kept.union(first), second)
        return needed | (yield from self.shrink(kept | needed, first))

    def undecided(self, chosen: Names = frozenset(), barred: Names = frozenset()) -> Names | None:
        """A superset of `chosen`, with nothing from `barred`, that no reply decides."""
        if self._holds_accepted(chosen):
            return None
        around = [query | barred for query in self.rejected if chosen <= query]
        if not around:
            return chosen
        for name in self.best_first(frozenset(self.names) - max(around, key=len)):
            if (found := self.undecided(chosen | {name}, barred)) is not None:
                return found
            barred |= {name}
        return None

    def smallest(self, query: Names) -> Names:
        """`query` with as many names taken out as leave it undecided."""
        for name in reversed(self.best_first(query)):
            if not self._inside_rejected(query - {name}):
                query -= {name}
        return query

    def largest(self, query: Names) -> Names:
        """`query` with as many names added as leave it undecided."""
        for name in self.best_first(frozenset(self.names)):
            if not self._holds_accepted(query | {name}):
                query |= {name}
        return query

    def best_first(self, query: Names) -> list[str]:
        in_order = (name for name in self.names if name in query)
        return sorted(in_order, key=lambda name: name not in self.hinted)

    def _holds_accepted(self, query: Names) -> bool:
        return any(other <= query for other in self.accepted)

    def _inside_rejected(self, query: Names) -> bool:
        return any(query <= other for other in self.rejected)
