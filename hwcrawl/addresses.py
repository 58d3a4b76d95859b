"""Addresses as users type them, alone or in a file."""

from __future__ import annotations

import re
from importlib.resources.abc import Traversable
from pathlib import Path
from urllib.parse import urlsplit

from hwcrawl.outcome import UsageError

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", re.IGNORECASE)
_WRAPPING = "\"'<>“”‘’,;\u200b\ufeff"


def address(text: str) -> str:
    """The http or https URL that `text` means.

    >>> address("example.org/search")
    'https://example.org/search'
    """
    url = text if _SCHEME.match(text) else f"https://{text}"
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        raise ValueError("only http and https addresses can be crawled")
    if parts.username is not None:
        raise ValueError("hwcrawl reads public forms; leave the user name and password out")
    if not re.fullmatch(r"[\w.:-]+", parts.hostname or "") or parts.port == 0:
        raise ValueError("that is not a web address, such as https://example.org/search")
    return url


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
            raise UsageError(f"{path}, line {number}: {text!r}: {problem}") from None
    if not urls:
        raise UsageError(f"{path} holds no address")
    return list(dict.fromkeys(urls))
