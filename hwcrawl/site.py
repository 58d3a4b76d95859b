"""One site as the middlewares see it: where it ends, and what may still be sent to it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from urllib.parse import unquote, urlsplit

from w3lib.http import basic_auth_header

from hwcrawl.outcome import UsageError

META_KEY = "hwcrawl_site"
"""The key of `Request.meta` that holds a request's `Site`."""

PROBE_KEY = "hwcrawl_probe"
"""Set in `Request.meta` where a server error may be the site's real answer."""

_DEFAULT_PORTS = {"http": 80, "https": 443}


def host_of(url: str) -> str | None:
    """The name shared by a host's http, https and `www.` forms; None if `url` is no web address.

    >>> host_of("https://www.Example.org/a"), host_of("http://example.org:8080/")
    ('example.org', 'example.org:8080')
    """
    try:
        parts = urlsplit(url)
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not name or " " in name:
        return None
    name = f"[{name}]" if ":" in name else name.removeprefix("www.").removesuffix(".")
    return name if port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{name}:{port}"


class Site:
    """A site's scope and request budget, and the user's own headers for it."""

    def __init__(
        self,
        url: str,
        budget: int,
        allow: Iterable[str] = (),
        headers: Mapping[str, str] | None = None,
        render: str = "never",
    ) -> None:
        host = host_of(url)
        if host is None:
            raise UsageError(f"{url!r} is not an http:// or https:// address.")
        parts = urlsplit(url)
        self.host = host
        self.url = url.replace(parts.netloc, parts.netloc.rpartition("@")[2], 1)
        """The address as given, less any user name and password, which move to `headers`."""
        self.budget = budget
        self.render = render
        self.requests = 0
        """How many requests have gone on the wire."""
        self.stopped = False
        """Once true, the site's queued requests are refused unsent."""
        self.headers = dict(headers or {})
        if parts.username is not None:
            login = basic_auth_header(unquote(parts.username), unquote(parts.password or ""))
            self.headers.setdefault("Authorization", login.decode())
        self._hosts = {host, *map(_allowed_host, allow)}
        self._is_secure = parts.scheme == "https"

    def contains(self, url: str) -> bool:
        """Whether `url` is on the given host and port, in any form, or on an allowed host."""
        return host_of(url) in self._hosts

    def headers_for(self, url: str) -> Mapping[str, str]:
        """The user's headers, which go to no other host, and never from https down to http."""
        is_downgrade = self._is_secure and not url.startswith("https:")
        return self.headers if host_of(url) == self.host and not is_downgrade else {}

    def __repr__(self) -> str:
        return f"Site({self.url!r})"


def _allowed_host(entry: str) -> str:
    entry = entry.strip()
    scheme = "" if "://" in entry else "https://" if entry.endswith(":443") else "http://"
    host = host_of(scheme + entry)
    if host is None:
        raise UsageError(f"allow={entry!r} is not a host. Write it as host or host:port.")
    return host
