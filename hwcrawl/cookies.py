"""The user's own cookies, from a `cookies.txt` file as browsers' extensions and curl write it.

Such a file often holds every site's cookies. Only those for the given host are taken, and no
message quotes the file, since its values are secrets. The standard library's reader does quote a
line that it cannot read, so it is not used.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import time
from typing import NamedTuple
from urllib.parse import urlsplit

from hwcrawl.addresses import read_text
from hwcrawl.outcome import UsageError
from hwcrawl.site import host_of

_LINE = re.compile(
    r"(?P<domain>\S+)\t(?P<subdomains>TRUE|FALSE)\t(?P<path>[^\t]*)\t(?P<secure>TRUE|FALSE)"
    # Trimming a line takes the last tab from an empty value.
    r"\t(?P<expires>-?\d+(?:\.\d+)?)?\t(?P<name>[^\x00-\x1f]*)(?:\t(?P<value>[^\x00-\x1f]*))?",
    re.IGNORECASE,
)


class Cookie(NamedTuple):
    domain: str
    is_for_subdomains: bool
    path: str
    is_secure: bool
    expires: float
    """As a Unix time; 0 or less for a session's cookie."""
    name: str
    value: str

    @property
    def has_expired(self) -> bool:
        return 0 < self.expires < time()

    def is_for_host(self, host: str) -> bool:
        # Cookies ignore the port. As everywhere here, a host and its `www.` form are one.
        own = _host_name(f"http://{self.domain}")
        return host == own or (self.is_for_subdomains and host.endswith(f".{self.domain}"))


def cookies_by_site(path: Path, urls: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each address, the values of its host's cookies by name."""
    cookies = list(_read(path))
    by_site = {url: _usable(cookies, url) for url in urls}
    if any(by_site.values()):
        return by_site
    # Otherwise the harvest would go on signed out, and take the public part for the whole.
    host = _host_name(urls[0])
    if any(cookie.is_for_host(host) for cookie in cookies):
        cause = f"its cookies for {host} have expired, or are for https only"
    else:
        cause = f"it has no cookie for {host}"
    raise UsageError(f"Cannot use {path}: {cause}. Sign in there, and export it again")


def _usable(cookies: Sequence[Cookie], url: str) -> dict[str, str]:
    host, parts = _host_name(url), urlsplit(url)
    usable = [
        cookie
        for cookie in cookies
        if cookie.name
        and cookie.is_for_host(host)
        and not cookie.has_expired
        and (parts.scheme == "https" or not cookie.is_secure)
    ]
    # Of those with one name, the last wins: the one with the longest path that leads to `url`.
    usable.sort(key=lambda cookie: ((parts.path or "/").startswith(cookie.path), len(cookie.path)))
    return {cookie.name: cookie.value for cookie in usable}


def _read(path: Path) -> Iterator[Cookie]:
    for number, text in enumerate(read_text(path).splitlines(), 1):
        line = text.strip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        if "\t" not in line:  # Pasting may turn the tabs into spaces.
            line = "\t".join(line.split(maxsplit=6))
        if not (found := _LINE.fullmatch(line)):
            raise UsageError(
                f"{path}, line {number}: this is not a cookie. Export the file in the "
                "Netscape format, which has seven fields a line, with tabs between them"
            )
        yield Cookie(
            domain=found["domain"].lower().removeprefix("."),
            is_for_subdomains=found["subdomains"].upper() == "TRUE",
            path=found["path"],
            is_secure=found["secure"].upper() == "TRUE",
            expires=float(found["expires"] or 0),
            name=found["name"],
            value=found["value"] or "",
        )


def _host_name(url: str) -> str:
    return re.sub(r":\d+$", "", host_of(url) or "")
