"""Fetches the pages on the way to a source, and stops at a wall: a login, a CAPTCHA or a block."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response
from w3lib.url import safe_url_string

from hwcrawl.forms import Kind, find_searches, refusals
from hwcrawl.middlewares.cache_rule import CACHED, CacheRule, is_worth_keeping
from hwcrawl.outcome import Status, Stop
from hwcrawl.results import Wall, wall
from hwcrawl.sources.browser.finding import render_search_page
from hwcrawl.sources.consent import acceptance
from hwcrawl.sources.context import Context
from hwcrawl.sources.referrer import follow
from hwcrawl.tasks import fetch
from hwcrawl.urls import without_session

_OWN_COOKIES = "with your browser, export its cookies, and add --cookies cookies.txt"
_ADVICE = {
    "captcha": "hwcrawl solves none. The same command goes on once the site stops asking.",
    "block": "The same command goes on later; -s DOWNLOAD_DELAY=10 goes more slowly.",
    "login": f"If you have an account, sign in {_OWN_COOKIES}.",
    "consent": (
        "If you have read and accept them, add -a consent=true (with the hwcrawl command, "
        f"--consent). Where that is not enough, accept them {_OWN_COOKIES}."
    ),
}


class Barred(Stop):
    """A wall stands where a page was wanted."""


@dataclass(frozen=True)
class LoadedPage:
    url: str
    """The address as it was asked for, since a redirect may add a session."""
    response: Response
    is_live: bool
    """Whether it was fetched in this run, so that its tokens match our cookies."""
    is_rendered: bool = False
    referrer: str | None = None
    """The page that links to it or frames it."""

    @property
    def sets_cookie(self) -> bool:
        """A redirect may have set one too."""
        return "Set-Cookie" in self.response.headers or self.response.url != self.url


async def load_page(
    context: Context, url: str, referrer: str | None = None, *, in_browser: bool = False
) -> LoadedPage:
    """A page, from the cache if it is there. A browser shows it if the user named one."""
    if in_browser or context.arguments.render not in ("auto", "never"):
        return await _load_rendered(context, url)

    def send(request: Request) -> Awaitable[Response]:
        asks_for_it = request.method == "GET" and request.url == safe_url_string(url)

        def is_fit(response: Response) -> bool:
            # Accepting a site's terms may lead to some other page first.
            is_wanted = asks_for_it or without_session(response.url) == url
            return is_wanted and is_worth_keeping(response)

        return fetch(CacheRule(context.ledger, url, is_fit).apply_to(request))

    response = await enter(context, url, send, referrer)
    return LoadedPage(url, response, is_live=CACHED not in response.flags, referrer=referrer)


async def _load_rendered(context: Context, url: str) -> LoadedPage:
    key = f"rendered {url}"
    if stored := context.ledger.page(key):
        return LoadedPage(url, stored.response, is_live=False, is_rendered=True)
    response = await render_search_page(context.site, url)
    if is_worth_keeping(response):
        context.ledger.add_page(key, response)
    return LoadedPage(url, response, is_live=True, is_rendered=True)


async def enter(
    context: Context,
    url: str,
    send: Callable[[Request], Awaitable[Response]] = fetch,
    referrer: str | None = None,
) -> Response:
    """A page, past the site's terms if the user accepts them. `referrer` links to it."""
    response = await send(follow(referrer, url))
    for _ in range(2 if context.arguments.consent else 0):  # The session may end on the way.
        found = wall(response)
        if found and found.kind == "consent" and (agreement := acceptance(response)):
            response = await send(agreement)
            if without_session(response.url) != url:
                response = await send(follow(referrer, url))
    return response


def check_for_wall(response: Response) -> None:
    """Stop if this page, which lacks what we came for, is a login, a CAPTCHA or a block."""
    if found := wall(response):
        raise _blocked(response, found)


def check_for_guard(response: Response) -> None:
    """Stop if a page that has no usable search is a wall, or guards its search by a CAPTCHA."""
    check_for_wall(response)
    if any(refusal.kind is Kind.CAPTCHA for refusal in refusals(response)):
        raise _blocked(response, Wall("captcha", "the search form asks for a CAPTCHA"))


def is_guarded(page: LoadedPage) -> bool:
    """Whether `check_for_guard` would stop at a page, and it has no search to offer instead."""
    try:
        check_for_guard(page.response)
    except Barred:
        return not any(search.is_main for search in find_searches(page.response))
    return False


def _blocked(response: Response, found: Wall) -> Barred:
    place = without_session(response.url)
    return Barred(Status.BLOCKED, f"At {place}, {found.reason}. {_ADVICE[found.kind]}")
