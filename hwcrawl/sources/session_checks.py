"""What a site does with its sessions, found out by sending a known search again.

Each finding is noted in the ledger, so it costs its request only once.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress

from hwcrawl.forms import FormError
from hwcrawl.query import Total
from hwcrawl.results import Reading
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.sessions import Session, SessionPool
from hwcrawl.store.ledger import Ledger
from hwcrawl.tasks import Unanswered

_TOKENS, _FIELDS, _PAGE = "tokens last", "keeps fields", "keeps page"
_EXPIRY = "hides expiry"


class SessionChecks:
    def __init__(
        self,
        ledger: Ledger,
        form: str,
        sessions: SessionPool,
        submit: Callable[[Session, FormValues], Awaitable[Reading]],
    ) -> None:
        self._ledger, self._form, self._sessions, self._submit = ledger, form, sessions, submit
        sessions.remembers = bool(self._known(_FIELDS) or self._known(_PAGE))

    async def check_reuse(self, known: FormValues, first: Reading) -> None:
        """Whether a used token still works, and whether a box left blank keeps its last value."""
        sessions = self._sessions
        if self._known(_TOKENS) is None:
            lasts, keeps = sessions.tokens_last, False
            if not lasts or sessions.posts_to_session:
                with sessions.lend() as session:
                    if not session.submitted:
                        await self._submit(session, known)
                    sessions.tokens_last = True
                    again = await self._submit(session, known)
                is_narrower = bool(again.rows) or again.total == Total(0)
                keeps = is_narrower and await self._is_stale(again, known, first)
                lasts = lasts or bool(again.rows)
            self._note(_TOKENS, lasts)
            self._note(_FIELDS, keeps)
            sessions.remembers |= keeps
        sessions.tokens_last = bool(self._known(_TOKENS))

    @property
    def knows_paging(self) -> bool:
        return self._known(_PAGE) is not None

    async def check_paging(self, session: Session, paged: FormValues, first: Reading) -> None:
        """Whether a new search opens at the page that this session's last one had come to."""
        sessions = self._sessions
        self._note(_PAGE, True)  # Other sessions take care until the reply is in.
        before, sessions.remembers = sessions.remembers, True
        session.dropped, keeps = None, True
        with suppress(Unanswered, FormError):
            again = await self._submit(session, paged)
            keeps = bool(again.rows) and await self._is_stale(again, paged, first)
        self._note(_PAGE, keeps)
        sessions.remembers = before or keeps

    async def hides_expiry(self, known: FormValues | None) -> bool:
        """Whether a search that has matches gets "no matches" once its session is gone."""
        if self._known(_EXPIRY) is None and known and self._sessions.search_page.sets_cookie:
            self._note(_EXPIRY, True)
            session = self._sessions.stranger()
            session.search = self._sessions.search_page.search
            with suppress(Unanswered, FormError):
                self._note(_EXPIRY, (await self._submit(session, known)).total == Total(0))
        return bool(self._known(_EXPIRY))

    async def _is_stale(self, again: Reading, form_values: FormValues, first: Reading) -> bool:
        """Whether a search gives something else in a used session, and only there."""
        if _look(again) == _look(first):
            return False
        return _look(await self._submit(self._sessions.stranger(), form_values)) == _look(first)

    def _known(self, habit: str) -> bool | None:
        found = self._ledger.note(f"{habit} {self._form}")
        return None if found is None else bool(found)

    def _note(self, habit: str, found: bool) -> None:
        self._ledger.set_note(f"{habit} {self._form}", found)


def _look(reading: Reading) -> object:
    return reading.total, [row.look(frozenset()) for row in reading.rows]
