"""Sends an API's requests, and keeps their replies with what the ledger's pages lack."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response

from hwcrawl.middlewares.cache_rule import CACHED, CacheRule
from hwcrawl.site import PROBE_KEY
from hwcrawl.sources.pagers.base import request_of
from hwcrawl.sources.payload import payload_of, telling_headers
from hwcrawl.store.ledger import Ledger
from hwcrawl.store.state import digest
from hwcrawl.tasks import fetch

_PASSING = (401, 403, 407, 408, 429)


def identify(request: Request) -> str:
    return digest(request.method, request.url, request.body.decode("latin-1"))


async def send(
    request: Request, *, is_probe: bool = False, rule: CacheRule | None = None
) -> Response:
    """The reply, with this as its `request`: a pager goes on from that, not from a redirect."""
    sent = request.copy()
    sent.meta[PROBE_KEY] = is_probe
    response = await fetch(rule.apply_to(sent) if rule else sent)
    request.meta["seconds"] = response.meta.get("download_latency", 0.0)
    return response.replace(request=request)


def seconds_taken(response: Response) -> float:
    return float(request_of(response).meta.get("seconds", 0.0))


async def try_request(
    ledger: Ledger, request: Request, answered: Response | None = None
) -> Response:
    """The reply to an experiment, which a later run finds in the ledger.

    `answered` is its reply, if the caller has that already.
    """
    rule = CacheRule(ledger, f"api {identify(request)}", _is_lasting)
    if answered and not ledger.fetched_at(rule.key) and _is_lasting(answered):
        ledger.add_page(rule.key, answered)
        response = answered.replace(request=request)
    else:
        response = await send(request, is_probe=True, rule=rule)
    if CACHED in response.flags and ledger.note(f"exchange {rule.key}"):
        return restored(ledger, rule.key, response, request)
    if response.status < 400 and payload_of(response) is None:  # An error page, which may pass.
        response = await send(request, is_probe=True, rule=rule)
    keep_exchange(ledger, rule.key, response)
    return response


def _is_lasting(response: Response) -> bool:
    is_refusal = 400 <= response.status < 500 and response.status not in _PASSING
    return is_refusal or (response.status < 400 and payload_of(response) is not None)


def keep_exchange(ledger: Ledger, key: str, response: Response) -> None:
    """Note what a pager needs beside the stored page: the request, and some reply headers."""
    request = request_of(response)
    sent = {"url": request.url, "method": request.method, "body": request.body.decode("latin-1")}
    meta = {name: request.meta.get(name, 0) for name in ("seconds", "rows_before")}
    ledger.set_note(f"exchange {key}", [sent, meta, telling_headers(response)])


def restored(ledger: Ledger, key: str, stored: Response, model: Request) -> Response:
    """A stored reply as it came. `model` lends the headers of its request."""
    sent, meta, headers = ledger.note(f"exchange {key}")
    body = sent["body"].encode("latin-1")
    request = model.replace(url=sent["url"], method=sent["method"], body=body)
    request.meta.update(meta)
    response = stored.replace(request=request)
    response.headers.update(headers)
    return response
