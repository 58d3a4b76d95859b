"""Finds out a site's `SessionTraits`, by sending a known search again."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress

from hwcrawl.forms import FormError, Search
from hwcrawl.query import Total
from hwcrawl.results import Reading
from hwcrawl.sources.form_values import FormValues
from hwcrawl.sources.session_traits import SessionTraits, Trait
from hwcrawl.sources.sessions import Session, SessionPool
from hwcrawl.tasks import Unanswered


class SessionChecks:
    """In each check, `known` has matches, and `first` is what its first page said."""

    def __init__(
        self,
        traits: SessionTraits,
        sessions: SessionPool,
        submit: Callable[[Session, FormValues], Awaitable[Reading]],
    ) -> None:
        self._traits, self._sessions, self._submit = traits, sessions, submit

    async def check_cookies(self, known: FormValues, first: Reading, search: Search) -> None:
        """Whether the site's cookie means nothing to its search, as is usual with a plain GET."""
        traits = self._traits
        if traits[Trait.NEEDS_NO_COOKIE] is None and traits.sets_cookie and traits.is_plain_get:
            with suppress(Unanswered, FormError):
                again = await self._submit(self._sessions.new_session(search), known)
                traits.record(Trait.NEEDS_NO_COOKIE, _content(again) == _content(first))
                traits.record(Trait.HIDES_EXPIRY, again.total == Total(0))

    async def check_reuse(self, known: FormValues, first: Reading) -> None:
        """Whether a used token still works, and whether a box left blank keeps its last value."""
        traits = self._traits
        if traits[Trait.TOKENS_LAST] is not None:
            return
        tokens_last, keeps_fields = traits.tokens_last, False
        if not tokens_last or traits.posts_to_session:
            with self._sessions.lend() as session:
                if not session.submitted:
                    await self._submit(session, known)
                session.reuse_form()
                again = await self._submit(session, known)
            was_run = bool(again.rows) or again.total == Total(0)
            keeps_fields = was_run and await self._is_stale(again, known, first)
            tokens_last = tokens_last or bool(again.rows)
        traits.record(Trait.TOKENS_LAST, tokens_last)
        traits.record(Trait.KEEPS_FIELDS, keeps_fields)

    async def check_paging(self, session: Session, known: FormValues, first: Reading) -> None:
        """Whether a new search opens at the page that this session's last one had come to."""
        self._traits.record(Trait.KEEPS_PAGE, True)  # Other sessions take care meanwhile.
        session.keep_cookies()
        with suppress(Unanswered, FormError):
            again = await self._submit(session, known)
            keeps_page = bool(again.rows) and await self._is_stale(again, known, first)
            self._traits.record(Trait.KEEPS_PAGE, keeps_page)

    async def hides_expiry(self, known: FormValues | None, search: Search) -> bool:
        """Whether `known` gets "no matches" when `search` is sent without its cookies."""
        traits = self._traits
        if traits[Trait.HIDES_EXPIRY] is None and known and traits.sets_cookie:
            traits.record(Trait.HIDES_EXPIRY, True)  # Other sessions take care meanwhile.
            with suppress(Unanswered, FormError):
                reading = await self._submit(self._sessions.new_session(search), known)
                traits.record(Trait.HIDES_EXPIRY, reading.total == Total(0))
        return bool(traits[Trait.HIDES_EXPIRY])

    async def _is_stale(self, again: Reading, known: FormValues, first: Reading) -> bool:
        """Whether a search gives something else in a used session, and only there."""
        if _content(again) == _content(first):
            return False
        return _content(await self._submit(self._sessions.new_session(), known)) == _content(first)


def _content(reading: Reading) -> object:
    return reading.total, [row.look(frozenset()) for row in reading.rows]
