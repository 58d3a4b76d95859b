"""Why a request got no reply, in words for the user.

The middlewares raise `RequestRefused`, which Scrapy hands to the request's errback.
"""

from __future__ import annotations

from urllib.parse import urlsplit

from scrapy import exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.exceptions import IgnoreRequest

from hwcrawl.middlewares.tls import tls_fault
from hwcrawl.outcome import Status
from hwcrawl.site import host_of, without_login


class RequestRefused(IgnoreRequest):
    """A request that was not sent. The message says why, and what to do."""

    status = Status.BLOCKED
    """How a run that cannot go on without this request ends."""
    ends_run = True
    """Whether the site's other requests will be refused too."""


class Stopped(RequestRefused):
    status = Status.INTERRUPTED

    def __init__(self) -> None:
        super().__init__("The run was stopped. The same command goes on from here.")


class BudgetSpent(RequestRefused):
    status = Status.BUDGET

    def __init__(self, budget: int) -> None:
        super().__init__(
            f"The budget of {budget:,} requests is spent. "
            "The same command goes on from here; raise budget= to go further in one run."
        )


class QuotaSpent(RequestRefused):
    status = Status.BUDGET

    def __init__(self, host: str, quota: int) -> None:
        super().__init__(
            f"Today's quota of {quota:,} requests to {host} is spent (HWCRAWL_DAILY_QUOTA). "
            "The same command goes on from here tomorrow."
        )


class Throttled(RequestRefused):
    """The host wants a longer pause than is worth waiting for."""


class Unreachable(RequestRefused):
    """The host does not answer at all."""

    status = Status.FAILED


class RobotsUnavailable(RequestRefused):
    def __init__(self, url: str, status: int) -> None:
        super().__init__(
            f"{url} answers with status {status}, which means that nothing may be crawled "
            "(RFC 9309). Try again later."
        )


class RobotsRefused(RequestRefused):
    ends_run = False

    def __init__(self, url: str) -> None:
        super().__init__(
            f"The site's robots.txt does not allow {without_login(url)}. "
            "Ask the site's owner for permission, or for a copy of the data."
        )
        self.url = url


class OffSite(RequestRefused):
    status = Status.FAILED
    ends_run = False

    def __init__(self, url: str) -> None:
        host, shown = host_of(url), without_login(url)
        super().__init__(
            f"The site leads to {shown}, on another host. To go there, add -a allow={host} "
            f"(with the hwcrawl command, --allow {host})."
            if host
            else f"The site leads to {shown}, which is not an http or https address."
        )
        self.url = url


class UnsafeRedirect(RequestRefused):
    ends_run = False

    def __init__(self, url: str) -> None:
        super().__init__(
            f"The site redirects to {without_login(url)}, which looks like a login or an address "
            "that changes something, so it was not followed. If the site needs a login, sign in "
            "with your browser and put its cookies in a site file."
        )
        self.url = url


class ProxyLoginNeeded(RequestRefused):
    status = Status.FAILED

    def __init__(self) -> None:
        super().__init__(
            "Your proxy asks for a login (HTTP 407), so the site was not reached. Put it in the "
            "variables http_proxy and https_proxy, as http://user:password@proxy:port."
        )


def is_proxy_login(exception: BaseException) -> bool:
    """Whether a proxy answered 407 when asked for a tunnel. Only the message holds the status."""
    return isinstance(exception, TunnelError) and "'status': 407" in str(exception)


def _is_about_size(exception: BaseException) -> bool:
    # Scrapy gives no message when it cancels a body that grows past the limit.
    is_bare = isinstance(exception, exceptions.DownloadCancelledError) and not str(exception)
    return is_bare or "size" in str(exception).lower()


def explain(exception: BaseException, url: str = "") -> str:
    """One plain sentence or two on why the request for `url` failed."""
    if isinstance(exception, RequestRefused):
        return str(exception)
    host = urlsplit(without_login(url)).netloc or "the site"
    if fault := tls_fault(exception):
        return f"No secure connection to {host} could be made. {fault}"
    match exception:
        case exceptions.CannotResolveHostError():
            return f"The name of {host} was not found. Check the address and your network."
        case exceptions.DownloadConnectionRefusedError():
            return f"The connection to {host} was refused. Check the address and any proxy."
        case exceptions.DownloadTimeoutError():
            return f"No reply came from {host} in time. Try again later."
        case exceptions.DownloadFailedError() | exceptions.ResponseDataLossError():
            return f"The connection to {host} broke before the reply was whole."
        case exceptions.DecompressionError():
            return (
                f"A compressed reply from {host} was cut short or damaged each time. "
                "To ask for plain replies, add -s COMPRESSION_ENABLED=0."
            )
        case exceptions.DownloadCancelledError() | IgnoreRequest() if _is_about_size(exception):
            return f"A reply from {host} is too large. To take it, raise DOWNLOAD_MAXSIZE."
        case IgnoreRequest() if "max redirections" in str(exception):
            return f"The redirects from {host} do not end (REDIRECT_MAX_TIMES)."
    return f"The request to {host} failed: {str(exception) or type(exception).__name__}"
