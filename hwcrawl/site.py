"""One site as the middlewares see it: where it ends, and what may still be sent to it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import unquote, urlsplit

import idna
from w3lib.http import basic_auth_header

from hwcrawl.outcome import UsageError

META_KEY = "hwcrawl_site"
"""The key of `Request.meta` that holds a request's `Site`."""

PROBE_KEY = "hwcrawl_probe"
"""Set in `Request.meta` where a server error may be the site's real answer."""

WAIT_KEY = "hwcrawl_wait"
"""In `Request.meta`: the seconds that the site has asked us to wait before this request."""

_DEFAULT_PORTS = {"http": 80, "https": 443}
_LOGIN = re.compile(r"^([^/?#]*//)[^/?#]*@")


def host_of(url: str) -> str | None:
    """The name shared by a host's http, https and `www.` forms; None if `url` is no web address.

    >>> host_of("https://www.Example.org/a"), host_of("http://example.org:8080/")
    ('example.org', 'example.org:8080')
    """
    try:
        parts = urlsplit(url)
        name, port = _ascii_name(parts.hostname or ""), parts.port
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not name or " " in name:
        return None
    name = f"[{name}]" if ":" in name else name.removeprefix("www.").removesuffix(".")
    return name if port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{name}:{port}"


def without_login(url: str) -> str:
    """`url`, less any user name and password."""
    return _LOGIN.sub(r"\1", url)


def _ascii_name(name: str) -> str:
    """A host name by IDNA 2008, as in browsers. Python's codec makes `faß.de` into `fass.de`."""
    encoded = name.encode("idna") if name.isascii() else idna.encode(name, uts46=True)
    return encoded.decode()


def _with_ascii_host(url: str) -> str:
    parts = urlsplit(url)
    if parts.netloc.isascii():
        return url
    port = f":{parts.port}" if parts.port else ""
    return url.replace(parts.netloc, _ascii_name(parts.hostname or "") + port, 1)


class Site:
    """A site's scope and request budget, and the user's own headers for it."""

    def __init__(
        self,
        url: str,
        budget: int,
        allow: Iterable[str] = (),
        headers: Mapping[str, str] | None = None,
        render: str = "never",
        folder: Path | None = None,
    ) -> None:
        host = host_of(url)
        if host is None:
            raise UsageError(f"{without_login(url)!r} is not an http:// or https:// address.")
        parts = urlsplit(url)
        self.host = host
        self.url = _with_ascii_host(without_login(url))
        """The address as given, less any user name and password, which move to `headers`."""
        self.budget = budget
        self.render = render
        self.folder = folder
        """Where to note a pause that the site asks for, so that later runs obey it too."""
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
