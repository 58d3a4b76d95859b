"""Tells identical records from one record shown twice, where rows have no link and no key.

Identical rows are numbered within their query's listing: the second gets `ID-2` in whichever query
shows it, so they are kept as many times as the fullest listing had them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from hwcrawl.proof.facts import AmbiguousRepeats
from hwcrawl.query import Ask, Query
from hwcrawl.store.ledger import FROM_READINGS, Ledger

_REMEMBERED_LISTINGS = 32
_SEPARATOR = "-"
_HAS_TWINS = FROM_READINGS + "twins"
_OTHER_DOUBT = FROM_READINGS + "repeats in doubt"
"""The ledger's note of a doubt that finding identical records does not clear."""


@dataclass
class EarlierPages:
    """The ids on the pages of a listing that come before the one in hand."""

    pages: int = 0
    first: Sequence[str] = ()
    last: Sequence[str] = ()
    counts: Counter[str] = field(default_factory=Counter)
    """How many records with each plain id they listed."""
    pinned: set[str] = field(default_factory=set)
    """The rows that head every page."""

    def add(self, ids: Sequence[str]) -> None:
        if self.pages:
            self.pinned.update(self.head_of(list(map(_plain, ids))))
        self.first, self.last = self.first if self.pages else ids, ids
        self.pages += 1
        for id_ in ids:
            plain, _, rank = id_.partition(_SEPARATOR)
            self.counts[plain] = max(self.counts[plain], int(rank or 1))

    def same_page(self, ids: Sequence[str]) -> Sequence[str]:
        """The ids of the first or the last page, if the site has only served that again."""
        return next((p for p in (self.first, self.last) if list(map(_plain, p)) == ids), ())

    def head_of(self, ids: Sequence[str]) -> Sequence[str]:
        """The ids with which this page starts, just as the first and the last did."""
        threes = zip(ids, map(_plain, self.first), map(_plain, self.last), strict=False)
        return self.first[: len(list(takewhile(lambda three: len(set(three)) == 1, threes)))]

    def overlap_with(self, ids: Sequence[str]) -> Sequence[str]:
        """The ids with which the last page ended and this one starts."""
        last = list(map(_plain, self.last))
        start = next((n for n in range(len(last)) if last[n:] == ids[: len(last) - n]), len(last))
        return self.last[start:]


class Twins:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._listings: dict[Query, EarlierPages] = {}

    def numbered(self, ask: Ask, ids: list[str], keyless: set[str]) -> list[str]:
        """A page's ids, with a number on each further row that has one of the `keyless` ids."""
        earlier = self.earlier_pages(ask)
        repeats = list(self._leading_repeats(earlier, ids, keyless))
        pinned, rest = earlier.pinned | set(earlier.head_of(ids)), ids[len(repeats) :]
        if len(set(rest) & keyless) < sum(id_ in keyless for id_ in rest):
            self._note_twins()
        are_known = self._are_known
        # Twins would also meet on one page. Several that never do are ties in another order.
        from_last_page = keyless.intersection(rest, earlier.last)
        if len(from_last_page) > 1 and not are_known:
            self.doubt()
            pinned |= from_last_page
        seen: Counter[str] = Counter()
        numbered = repeats
        for id_ in rest:
            if id_ not in keyless or (id_ in pinned and not are_known):
                numbered.append(id_)
                continue
            if earlier.counts[id_] and not are_known:
                self._ledger.add_fact(AmbiguousRepeats())
            seen[id_] += 1
            rank = earlier.counts[id_] + seen[id_]
            numbered.append(id_ if rank == 1 else f"{id_}{_SEPARATOR}{rank}")
        return numbered

    def doubt(self) -> None:
        """Report rows that may or may not be one record, for the rest of the run."""
        self._ledger.set_note(_OTHER_DOUBT, True)
        self._ledger.add_fact(AmbiguousRepeats())

    def earlier_pages(self, ask: Ask) -> EarlierPages:
        """Kept from one page to the next, so that a long listing is not read again each time."""
        earlier = self._listings.pop(ask.query, None)
        if earlier is None or earlier.pages > ask.page:
            earlier = EarlierPages()
        for page in range(earlier.pages, ask.page):
            earlier.add(self._ledger.ids(Ask(ask.query, page)) or [])
        if ask.page:
            self._listings[ask.query] = earlier
        if len(self._listings) > _REMEMBERED_LISTINGS:
            del self._listings[next(iter(self._listings))]
        return earlier

    @property
    def _are_known(self) -> bool:
        return bool(self._ledger.note(_HAS_TWINS))

    def _leading_repeats(
        self, earlier: EarlierPages, ids: list[str], keyless: set[str]
    ) -> Sequence[str]:
        """The earlier ids of the rows at the top of a page that are no further records."""
        if max(Counter(ids).values()) > len(ids) // 2 > 0:
            return ()  # Among so many twins, the same row in the same place shows nothing.
        if page := earlier.same_page(ids):
            return page
        if head := earlier.head_of(ids):
            if keyless.intersection(head):  # Its place in the list may show it with other cells.
                self.doubt()
            return head
        # An insertion pushes rows on to the next page. But sorting also puts twins side by side.
        if not self._are_known and (overlap := earlier.overlap_with(ids)):
            self.doubt()
            return overlap
        return ()

    def _note_twins(self) -> None:
        """Once one page has identical records, the same row on two pages is no surprise."""
        if not self._are_known:
            self._ledger.set_note(_HAS_TWINS, True)
            if not self._ledger.note(_OTHER_DOUBT):
                self._ledger.replace_facts([AmbiguousRepeats], [])


def _plain(id_: str) -> str:
    return id_.partition(_SEPARATOR)[0]
