"""What a site does with its sessions, found out by sending a known search again.

Each finding is noted in the ledger, so it costs its request only once.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress

from hwcrawl.crawl.errands import Unanswered
from hwcrawl.crawl.filling import Filling
from hwcrawl.crawl.lanes import Lane, Lanes
from hwcrawl.crawl.ledger import Ledger
from hwcrawl.forms import FormError
from hwcrawl.query import Total
from hwcrawl.results import Reading

_TOKENS, _FIELDS, _PAGE = "tokens last", "keeps fields", "keeps page"
_EXPIRY = "hides expiry"


class Habits:
    def __init__(
        self,
        ledger: Ledger,
        form: str,
        lanes: Lanes,
        submit: Callable[[Lane, Filling], Awaitable[Reading]],
    ) -> None:
        self._ledger, self._form, self._lanes, self._submit = ledger, form, lanes, submit
        lanes.remembers = bool(self._known(_FIELDS) or self._known(_PAGE))

    async def check_reuse(self, known: Filling, first: Reading) -> None:
        """Whether a used token still works, and whether a box left blank keeps its last value."""
        lanes = self._lanes
        if self._known(_TOKENS) is None:
            lasts, keeps = lanes.tokens_last, False
            if not lasts or lanes.posts_to_session:
                with lanes.lend() as lane:
                    if not lane.submitted:
                        await self._submit(lane, known)
                    lanes.tokens_last = True
                    again = await self._submit(lane, known)
                is_narrower = bool(again.rows) or again.total == Total(0)
                keeps = is_narrower and await self._is_stale(again, known, first)
                lasts = lasts or bool(again.rows)
            self._note(_TOKENS, lasts)
            self._note(_FIELDS, keeps)
            lanes.remembers |= keeps
        lanes.tokens_last = bool(self._known(_TOKENS))

    @property
    def knows_paging(self) -> bool:
        return self._known(_PAGE) is not None

    async def check_paging(self, lane: Lane, paged: Filling, first: Reading) -> None:
        """Whether a new search opens at the page that this lane's last one had come to."""
        lanes = self._lanes
        self._note(_PAGE, True)  # Other lanes take care until the reply is in.
        before, lanes.remembers = lanes.remembers, True
        lane.dropped, keeps = None, True
        with suppress(Unanswered, FormError):
            again = await self._submit(lane, paged)
            keeps = bool(again.rows) and await self._is_stale(again, paged, first)
        self._note(_PAGE, keeps)
        lanes.remembers = before or keeps

    async def hides_expiry(self, known: Filling | None) -> bool:
        """Whether a search that has matches gets "no matches" once its session is gone."""
        if self._known(_EXPIRY) is None and known and self._lanes.entrance.sets_cookie:
            self._note(_EXPIRY, True)
            lane = self._lanes.stranger()
            lane.search = self._lanes.entrance.search
            with suppress(Unanswered, FormError):
                self._note(_EXPIRY, (await self._submit(lane, known)).total == Total(0))
        return bool(self._known(_EXPIRY))

    async def _is_stale(self, again: Reading, filling: Filling, first: Reading) -> bool:
        """Whether a search gives something else in a used session, and only there."""
        if _look(again) == _look(first):
            return False
        return _look(await self._submit(self._lanes.stranger(), filling)) == _look(first)

    def _known(self, habit: str) -> bool | None:
        found = self._ledger.note(f"{habit} {self._form}")
        return None if found is None else bool(found)

    def _note(self, habit: str, found: bool) -> None:
        self._ledger.set_note(f"{habit} {self._form}", found)


def _look(reading: Reading) -> object:
    return reading.total, [row.look(frozenset()) for row in reading.rows]
