"""Gets a record's link anew from its list, once the token in the stored one has lapsed."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence

from hwcrawl.query import Ask
from hwcrawl.results import Row
from hwcrawl.store.identity import Identity
from hwcrawl.store.identity_rule import OWN_LINK, is_link, link_in
from hwcrawl.store.ledger import Ledger, StoredRecord
from hwcrawl.tasks import Unanswered

ListAgain = Callable[[Ask], Awaitable[Sequence[Row]]]
"""Gives a page's rows as the site shows them now."""
_PAGES_KEPT = 8
"""Records are taken in the order of their pages, so only the latest few are wanted again."""


class FreshLinks:
    def __init__(self, ledger: Ledger, identity: Identity, list_again: ListAgain) -> None:
        self._ledger, self._identity, self._list_again = ledger, identity, list_again
        self._listed_by: dict[str, Ask] = {}
        self._fresh_rows: dict[Ask, Sequence[Row]] = {}
        self._unchanging: set[Ask] = set()
        """The pages that gave a failed link again, so that their links are simply dead."""

    def latest(self, record: StoredRecord, url: str) -> str:
        """One of a record's links, as its list last gave it. This costs no request."""
        ask = self._listed_by.get(record.id)
        rows = self._fresh_rows.get(ask, ()) if ask else ()
        return self._link_among(rows, record, url) or record.as_given(url)

    async def renew(self, record: StoredRecord, url: str, failed: str) -> str | None:
        """A link to try in place of the one that has `failed`, if the list now gives another."""
        if (link := self.latest(record, url)) != failed:
            return link
        ask = self._ask_of(record)
        if ask is None or ask in self._unchanging or _column_of(record, url) is None:
            return None
        try:
            rows = list(await self._list_again(ask))
            if rows and not self._link_among(rows, record, url):  # Newer records have pushed it on.
                rows += await self._list_again(ask._replace(page=ask.page + 1))
        except Unanswered:
            return None
        self._fresh_rows.pop(ask, None)
        self._fresh_rows[ask] = rows
        for old in list(self._fresh_rows)[:-_PAGES_KEPT]:
            del self._fresh_rows[old]
        fresh = self._link_among(rows, record, url)
        if fresh == failed:
            self._unchanging.add(ask)
        return None if fresh == failed else fresh

    def _link_among(self, rows: Sequence[Row], record: StoredRecord, url: str) -> str | None:
        """The link in the same column of this record's row. Another's file must never be taken."""
        if (column := _column_of(record, url)) is None:
            return None
        rule = self._identity.rule
        texts = [name for name in rule.stable_names(record.cells) if not is_link(name)]
        alike = [r for r in rows if all(r.cells.get(n, "") == record.cells[n] for n in texts)]
        links = {link for row in alike if (link := link_in(row, column))}
        if len(links) > 1:
            essential = rule.link_rule(column).essential
            links = {link for link in links if essential(link) == essential(url)}
        return links.pop() if len(links) == 1 else None

    def _ask_of(self, record: StoredRecord) -> Ask | None:
        if record.id not in self._listed_by:
            answers = self._ledger.answers()
            self._listed_by = {id_: each.answer.ask for each in answers for id_ in each.ids}
        return self._listed_by.get(record.id)


def _column_of(record: StoredRecord, url: str) -> str | None:
    """None for a link that its own page gave, and not its list."""
    if url == record.url:
        return OWN_LINK
    return next(
        (name for name, cell in record.cells.items() if is_link(name) and cell == url), None
    )
