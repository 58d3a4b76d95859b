"""What is known of how a site uses its sessions."""

from __future__ import annotations

import re
from enum import StrEnum

from scrapy.http import Response

from hwcrawl.forms import Search
from hwcrawl.sources.search_page import SearchPage
from hwcrawl.store.ledger import Ledger
from hwcrawl.urls import without_session

_TOKEN = re.compile(r"(?<![a-z\d])(?=[a-z]*\d)[a-z\d]{16,}", re.IGNORECASE)


class Trait(StrEnum):
    """What costs a request to find out, and so is kept in the ledger under this name."""

    TOKENS_LAST = "tokens last"
    """One copy of the form may be submitted many times."""
    KEEPS_FIELDS = "keeps fields"
    """A box left blank keeps the value of the session's last search."""
    KEEPS_PAGE = "keeps page"
    """A new search opens at the page that the session's last one had come to."""
    HIDES_EXPIRY = "hides expiry"
    """A search that has matches gets "no matches" once its session is gone."""
    NEEDS_NO_COOKIE = "needs no cookie"
    """A search gives the same from a session that has never loaded the form."""


class SessionTraits:
    def __init__(self, ledger: Ledger, signature: str, search_page: SearchPage) -> None:
        search, is_post = search_page.search, search_page.search.method == "POST"
        self._ledger, self._signature = ledger, signature
        self._found = {trait: ledger.note(f"{trait} {signature}") for trait in Trait}
        self.sets_cookie = search_page.sets_cookie
        """Whether the form's own page does."""
        self.posts_to_session = self.sets_cookie and is_post
        self.has_session = self.sets_cookie or is_post or _has_token(search)
        self.is_plain_get = not (is_post or _has_token(search))
        self.pages_in_session = False
        """Whether paging seems to need the session that started the search."""
        self._form_is_constant = not (self.has_session and search.form.hidden)

    def __getitem__(self, trait: Trait) -> bool | None:
        """None until it has been checked."""
        return None if self._found[trait] is None else bool(self._found[trait])

    @property
    def tokens_last(self) -> bool:
        return self._form_is_constant or bool(self[Trait.TOKENS_LAST])

    @property
    def remembers_searches(self) -> bool:
        """Whether one search bears on the next, so that each needs a session of its own."""
        return bool(self[Trait.KEEPS_FIELDS] or self[Trait.KEEPS_PAGE])

    def record(self, trait: Trait, holds: bool) -> None:
        self._found[trait] = holds
        self._ledger.set_note(f"{trait} {self._signature}", holds)

    def note_reply(self, response: Response) -> None:
        self.has_session |= "Set-Cookie" in response.headers

    def note_unchanged_form(self) -> None:
        """The form came with the same hidden values twice, so none of them is used up."""
        self._form_is_constant = True

    def note_paging(self, *, in_session: bool) -> None:
        self.pages_in_session = in_session


def _has_token(search: Search) -> bool:
    names_session = without_session(search.action) != search.action
    return names_session or any(map(_TOKEN.search, search.form.hidden.values()))
