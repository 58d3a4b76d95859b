"""Addresses as users type them, alone or in a file."""

from __future__ import annotations

import re
from importlib.resources.abc import Traversable
from pathlib import Path
from urllib.parse import urlsplit

from hwcrawl.outcome import UsageError
from hwcrawl.site import host_of, without_login

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", re.IGNORECASE)
_HOST = re.compile(r"[\w.:\[\]-]+")
_LOGIN = re.compile(r"^(\w+://)?.*@", re.DOTALL)
_WRAPPING = "\"'<>“”‘’,;\u200b\ufeff"


def address(text: str) -> str:
    """The http or https URL that `text` means.

    >>> address("example.org/search")
    'https://example.org/search'
    """
    url = text if _SCHEME.match(text) else f"https://{text}"
    host = host_of(url)
    # A password with a slash in it leaves an address that cannot be parsed.
    has_login = without_login(url) != url or (host is None and masked(text) != text)
    if has_login:
        raise ValueError("hwcrawl reads public forms; leave the user name and password out")
    if not url.lower().startswith(("http:", "https:")):
        raise ValueError("only http and https addresses can be crawled")
    if host is None or not _HOST.fullmatch(host) or urlsplit(url).port == 0:
        raise ValueError("that is not a web address, such as https://example.org/search")
    return url


def masked(text: str) -> str:
    """What the user typed, for a message, with stars for whatever may be a login.

    >>> masked("https://ann:a/b@c@example.org")
    'https://***@example.org'
    """
    return _LOGIN.sub(r"\1***@", text)


def hosts(text: str) -> tuple[str, ...]:
    """Host names, each with its port if it has one, from a list of hosts or addresses."""
    return tuple(urlsplit(address(part)).netloc.lower() for part in text.replace(",", " ").split())


def read_text(path: Traversable) -> str:
    """A text file that the user wrote."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as problem:
        raise UsageError(f"Cannot read {path}: {problem.strerror}") from None


def read_addresses(path: Path) -> list[str]:
    """The distinct addresses in a file of one a line. Blank lines and `#` comments are skipped."""
    urls = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        text = re.sub(r"(^|\s)#.*", "", line).strip().strip(_WRAPPING).strip()
        if not text:
            continue
        try:
            # A heading such as "url" would otherwise pass for a host name.
            if text.isalpha() or re.search(r"[\s,;]\W*https?://|\t", text):
                raise ValueError("write one address a line, and nothing else")
            urls.append(address(text))
        except ValueError as problem:
            raise UsageError(f"{path}, line {number}: {masked(text)!r}: {problem}") from None
    if not urls:
        raise UsageError(f"{path} holds no address")
    return list(dict.fromkeys(urls))
