"""From an address or a copied request to an API source, if that is what it is."""

from __future__ import annotations

from collections.abc import Callable

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from hwcrawl.forms import Search
from hwcrawl.outcome import Status, Stop
from hwcrawl.query import Acceptance
from hwcrawl.results import Reading, Row
from hwcrawl.results.arrays import PREFIX
from hwcrawl.sources.api.client import try_request
from hwcrawl.sources.api.copied import objection_to
from hwcrawl.sources.api.discovery import discover
from hwcrawl.sources.api.file import FileSource
from hwcrawl.sources.api.parameters import Parameters
from hwcrawl.sources.api.protocols import NO_PROTOCOL, PROTOCOLS, ApiProtocol
from hwcrawl.sources.api.records import find_path, read_records
from hwcrawl.sources.api.source import ApiSource, Renewal, Template
from hwcrawl.sources.context import Context
from hwcrawl.sources.form_values import NO_VALUES, FormValues
from hwcrawl.sources.pagers.base import request_of
from hwcrawl.sources.payload import payload_of
from hwcrawl.sources.visits import LoadedPage, check_for_wall, load_page
from hwcrawl.tasks import Unanswered

_ACCEPT = "application/json, application/geo+json, application/xml;q=0.9, */*;q=0.5"


async def find_api(context: Context) -> ApiSource | LoadedPage:
    """The API at the user's address, or else what `load_page` gives for it."""
    url, copied = context.site.url, context.arguments.curl
    request = Request(url, headers={"Accept": _ACCEPT})
    if copied:
        request = request.replace(method=copied.method, body=copied.body)
        request.headers.update(copied.content_headers)
        if objection := objection_to(request):
            raise Stop(Status.FAILED, f"The copied request was not sent, because {objection}.")
    protocol = next((protocol for protocol in PROTOCOLS if protocol.is_address(url)), None)
    if protocol and (source := await _by_protocol(context, protocol, request)):
        return source
    if copied or protocol:
        reply = await try_request(context.ledger, request)
    else:
        loaded = await load_page(context, url)
        page = loaded.response
        if payload_of(page) is None:
            return loaded
        # Headers are not stored with a page, and a browser may have been sent another form of it.
        is_same = loaded.is_live and not isinstance(page, HtmlResponse)
        reply = await try_request(context.ledger, request, answered=page if is_same else None)
    if payload_of(reply) is None:
        if request.method == "GET":
            return await load_page(context, url)
        check_for_wall(reply)
        raise Stop(Status.FAILED, _no_data(reply))
    protocol = next((protocol for protocol in PROTOCOLS if protocol.is_reply(reply)), None)
    if protocol and (source := await _by_protocol(context, protocol, request)):
        return source
    # A server may have turned off what its protocol would add, such as OData's `$count`.
    is_listed = protocol and read_records(reply, _path(context, protocol, reply)).rows
    return await _open(context, protocol if protocol and is_listed else NO_PROTOCOL, reply)


async def _by_protocol(context: Context, protocol: ApiProtocol, given: Request) -> ApiSource | None:
    """None if the server does not answer as the protocol says."""
    request = protocol.prepared(given)
    try:
        reply = await try_request(context.ledger, request)
    except Unanswered:
        return None
    if not read_records(reply, _path(context, protocol, reply)).rows:
        return None
    return await _open(context, protocol, reply)


async def _open(context: Context, protocol: ApiProtocol, reply: Response) -> ApiSource:
    path = _path(context, protocol, reply)
    if not (reading := read_records(reply, path)).rows:
        is_barred = reply.status in (401, 403)
        raise Stop(Status.BLOCKED if is_barred else Status.FAILED, _no_records(reply, reading))
    model = await discover(context.ledger, reply, protocol, path)
    named = [condition.field for condition in context.arguments.where]
    parameters = Parameters(request_of(reply), model, named)
    url, start_page = context.site.url, model.first.response
    kind = FileSource if model.is_file else ApiSource
    return kind(context, parameters.search, parameters, model, url=url, start_page=start_page)


async def open_api(
    context: Context,
    search: Search,
    template: Template,
    *,
    url: str,
    start_page: Response,
    values: FormValues = NO_VALUES,
    second_request: Request | None = None,
    dress: Callable[[Row], Row] | None = None,
    renew: Renewal | None = None,
) -> ApiSource | None:
    """The API behind a page's own search, or None if `template(values)` lists no records.

    `second_request` is what the page sent for the second page of that search.
    """
    reply = await try_request(context.ledger, template(values))
    path = _path(context, NO_PROTOCOL, reply)
    if not read_records(reply, path).rows:
        return None
    model = await discover(context.ledger, reply, NO_PROTOCOL, path, second_request)
    return ApiSource(
        context, search, template, model, url=url, start_page=start_page, dress=dress, renew=renew
    )


def _path(context: Context, protocol: ApiProtocol, reply: Response) -> str:
    given = str(context.corrections.results.get("record", ""))
    if given.startswith(PREFIX):
        return given
    payload = payload_of(reply)
    return protocol.records or (payload and find_path(payload, reply.url)) or PREFIX + ".records"


def _no_data(reply: Response) -> str:
    return (
        f"The copied request got HTTP {reply.status}, and no JSON, XML or CSV. If it is a form's,"
        " give the address of the form's page; if it has lapsed, copy it again."
    )


def _no_records(reply: Response, reading: Reading) -> str:
    if reading.acceptance is Acceptance.ACCEPTED:
        return f"The reply from {reply.url} lists no records. Give the address of a list."
    advice = "If it needs a key or a cookie, copy the request from a browser and use curl."
    said = f'{reply.url} answered HTTP {reply.status}: "{reading.message}".'
    return f"{said} {advice}" if reply.status in (401, 403) else f"{said} Check the request."
