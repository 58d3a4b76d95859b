"""From the address that the user gave to the search forms that it leads to."""

from __future__ import annotations

import heapq
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import FormError, Kind, Search, find_searches, leads, page_links, refusals
from hwcrawl.middlewares.errors import OffSite
from hwcrawl.outcome import Status, Stop
from hwcrawl.results import Sample, Wall, learn_layout, wall
from hwcrawl.results.urls import first_page
from hwcrawl.sources.browser.address import ROUTE, Place
from hwcrawl.sources.browser.signs import awaits_rows, has_scripts, is_shell
from hwcrawl.sources.consent import acceptance
from hwcrawl.sources.context import Context
from hwcrawl.tasks import Unanswered, fetch
from hwcrawl.urls import without_session

_MOST_PAGES = 12
_PAGES_FOR_A_BETTER_FORM = 2
_SPEAKS_OF_SEARCHING = 2
"""Beside a list, a link to some other collection is no way to this one's form."""
_OWN_COOKIES = "in your browser and put its cookies in a site file"
_ADVICE = {
    "captcha": "hwcrawl solves none. The same command goes on once the site stops asking.",
    "block": "The same command goes on later; -s DOWNLOAD_DELAY=10 goes more slowly.",
    "login": f"If you have an account, sign in {_OWN_COOKIES}.",
    "consent": (
        "If you have read and accept them, add -a consent=true (with the hwcrawl command, "
        f"--consent). Where that is not enough, accept them {_OWN_COOKIES}."
    ),
}


@dataclass(frozen=True)
class SearchPage:
    """A search, and the page that holds it."""

    search: Search
    response: Response
    url: str
    """The address to load the form from: as asked for, since a redirect may add a session."""
    sets_cookie: bool
    is_live: bool
    """Whether the page was fetched in this run, so that its token matches our cookies."""

    @property
    def route(self) -> str:
        """How a rendered form's searches are answered; empty for a plain form."""
        return self.search.form.hidden.get(ROUTE, "")


def check_for_wall(response: Response) -> None:
    """Stop if this page, which lacks what we came for, is a login, a CAPTCHA or a block."""
    if found := wall(response):
        raise _blocked(response, found)


def is_worth_keeping(response: Response) -> bool:
    """Whether a page is neither an error nor a wall."""
    return response.status < 400 and (not wall(response) or bool(find_searches(response)))


async def enter(
    context: Context, url: str, send: Callable[[Request], Awaitable[Response]] = fetch
) -> Response:
    """A page fetched now, past the site's terms if the user accepts them."""
    response = await send(Request(url))
    for _ in range(2 if context.arguments.consent else 0):  # The session may end on the way.
        found = wall(response)
        if found and found.kind == "consent" and (agreement := acceptance(response)):
            response = await send(agreement)
            if without_session(response.url) != url:
                response = await send(Request(url))
    return response


async def visit(context: Context, url: str) -> tuple[Response, bool]:
    """A page, from the ledger if it is there, and whether it was fetched just now."""
    if stored := context.ledger.page(url):
        return stored.response, False
    response = await enter(context, url)
    if response.request and "Cookie" in response.request.headers:  # An earlier reply set it.
        response.headers.setdefault("Set-Cookie", "")
    if is_worth_keeping(response):
        context.ledger.add_page(url, response)
    return response, True


async def find_search_pages(
    context: Context, first: tuple[Response, bool], *, or_list: bool = False
) -> list[SearchPage]:
    """The searches at or near the site's address, best first. Stops the run if there is none.

    `first` is what `load_page` gave for that address.
    With `or_list`, a paged list of records at that address will do where no search does.
    """
    try:
        start, _ = first
        found = _search_pages(context, context.site.url, *first)
        # A box in the site's header does not search the table that a script is to fill.
        is_aside = found and not found[0].search.is_main and awaits_rows(start)
        if is_aside or (not found and is_shell(start)):
            with suppress(Unanswered):
                rendered = await rendered_search_pages(context, context.site.url, start)
                found = [e for e in rendered if e.search.is_main or not found] or found
        if not found:
            _check_for_guard(start)
        if start.status >= 400 and not found:
            raise Stop(
                Status.FAILED, f"{start.url} answered HTTP {start.status}. Check the address."
            )
        if not (found and found[0].search.is_main):
            lists = _as_list(context, *first) if or_list else []
            least = _SPEAKS_OF_SEARCHING if lists else 0
            found += await _explore(context, start, bool(found or lists), least) + lists
        if not found:
            found = await _as_last_resort(context, start)
    except FormError as error:
        raise Stop(Status.FAILED, f"At or near {context.site.url}, {error}.") from None
    if not found:
        raise Stop(Status.FAILED, _why_none(context, start))
    found.sort(key=lambda search_page: -search_page.search.score)
    on_site = [
        search_page for search_page in found if context.site.contains(search_page.search.action)
    ]
    if not on_site or on_site[0].search.is_main < found[0].search.is_main:
        raise Stop(Status.FAILED, str(OffSite(found[0].search.action)))
    _check_field_names(context, on_site)
    return on_site


def _check_field_names(context: Context, found: list[SearchPage]) -> None:
    named = {*context.corrections.roles, *context.corrections.samples}
    known = dict.fromkeys(
        field.name for search_page in found for field in search_page.search.fields
    )
    if unknown := sorted(named - known.keys()):
        reason = f"The site file names the field {unknown[0]!r}, which the form lacks."
        raise Stop(Status.FAILED, f"{reason} It has: {', '.join(known)}.")


async def rendered_search_pages(context: Context, url: str, plain: Response) -> list[SearchPage]:
    """With `render=auto`, the search that a browser shows. Raises `Unanswered` if it fails."""
    if context.arguments.render != "auto" or not has_scripts(plain):
        return []
    return _search_pages(context, url, *await visit(context, Place(url).url))


async def _as_last_resort(context: Context, start: Response) -> list[SearchPage]:
    try:
        return await rendered_search_pages(context, context.site.url, start)
    except Unanswered as failure:
        raise Stop(failure.status, f"{_why_none(context, start)} {failure.reason}") from None


async def load_page(context: Context, url: str) -> tuple[Response, bool]:
    """A page that may hold a form, from a browser if the user named one."""
    is_plain = context.arguments.render in ("auto", "never")
    return await visit(context, url if is_plain else Place(url).url)


def _search_pages(
    context: Context, url: str, response: Response, is_live: bool
) -> list[SearchPage]:
    sets_cookie = "Set-Cookie" in response.headers or response.url != url
    form, button = context.corrections.form, context.corrections.button
    return [
        SearchPage(search, response, without_session(url), sets_cookie, is_live)
        for search in find_searches(response)
        if form in (None, search.form.index)
        and (
            button is None
            or (search.button and button in (search.button.name, search.button.label))
        )
    ]


def _as_list(context: Context, response: Response, is_live: bool) -> list[SearchPage]:
    """The page itself, if it pages through a table or through records that it counts."""
    is_free = context.corrections.form is None and context.corrections.button is None
    if not (is_free and (layout := learn_layout([Sample(response)]))):
        return []
    reading = layout.read(response)
    if not (reading.rows and reading.next and (layout.headers or reading.total)):
        return []
    url = context.site.url
    search = Search.of_address(first_page(without_session(response.url)))
    return [SearchPage(search, response, url, "Set-Cookie" in response.headers, is_live)]


async def _explore(
    context: Context, start: Response, has_one: bool, least_score: float
) -> list[SearchPage]:
    """Follow the likeliest links until a page has a main search form, not just a header box."""
    found: list[SearchPage] = []
    seen = {context.site.url, start.url}
    queue: list[tuple[float, int, str]] = []
    response, barred = start, None
    for visited in range(_MOST_PAGES):
        # With no form in hand, even a link that does not speak of searching is worth a look.
        for score, link in (leads if has_one or found else page_links)(response):
            url = without_session(link)
            if score >= least_score and url not in seen and context.site.contains(url):
                seen.add(url)
                heapq.heappush(queue, (-score, len(seen), url))
        if not queue or ((has_one or found) and visited >= _PAGES_FOR_A_BETTER_FORM):
            break
        promise, _, url = heapq.heappop(queue)
        try:
            response, is_live = await load_page(context, url)
            found += _search_pages(context, url, response, is_live)
            if promise and not (found or has_one) and response.status < 400:
                _check_for_guard(response)
        except _Barred as stop:
            barred = barred or stop
        except Unanswered:
            continue
        if any(search_page.search.is_main for search_page in found):
            break
    if barred and not found:
        raise barred
    return found


class _Barred(Stop):
    """A wall stands where a page was wanted."""


def _blocked(response: Response, found: Wall) -> Stop:
    place = without_session(response.url)
    return _Barred(Status.BLOCKED, f"At {place}, {found.reason}. {_ADVICE[found.kind]}")


def _check_for_guard(response: Response) -> None:
    """Stop if a page that has no usable search is a wall, or guards its search by a CAPTCHA."""
    check_for_wall(response)
    if any(refusal.kind is Kind.CAPTCHA for refusal in refusals(response)):
        raise _blocked(response, Wall("captcha", "the search form asks for a CAPTCHA"))


def _why_none(context: Context, start: Response) -> str:
    if find_searches(start):
        return f"No search form at {start.url} matches [form] in the site file."
    reasons = dict.fromkeys(refusal.reason for refusal in refusals(start))
    left_alone = f" Its forms were left alone because {'; '.join(reasons)}." if reasons else ""
    return (
        f"Found no query form at {start.url} or on the pages that it leads to.{left_alone}"
        " Give the address of the search form's own page."
    )
