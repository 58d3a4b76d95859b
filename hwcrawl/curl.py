"""Reads a request as a browser's "Copy as cURL" gives it, quoted for bash or for Windows' cmd.

Nothing is run, and no other file is read. Messages never quote the command, which holds secrets.
"""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from hwcrawl.addresses import address

MOST_BYTES = 1_000_000
_BASH_PART = re.compile(
    r"""\$'(?P<escaped>(?:[^'\\]|\\.)*+)'|'(?P<single>[^']*+)'|"(?P<double>(?:[^"\\]|\\.)*+)"
    |(?P<gap>\\\r?\n|\s)|\\(?P<one>.)|(?P<plain>[^'"\\])""",
    re.DOTALL | re.VERBOSE,
)
_CMD_PART = re.compile(r'"(?P<double>(?:[^"\\]|\\.|"")*+)"|(?P<gap>\s)|(?P<plain>[^"])', re.DOTALL)
_IS_CMD = re.compile(r'\Acurl\.exe|\Acurl\s+\^"|[ "]\^\r?$', re.MULTILINE)
_C_ESCAPE = re.compile(r"\\(?:x(\w\w)|u(\w{4})|([0-7]{1,3})|(.))", re.DOTALL)
_C_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}

_DATA = (
    "-d",
    "--data",
    "--data-raw",
    "--data-binary",
    "--data-ascii",
    "--data-urlencode",
    "--json",
)
_HEADER_OPTIONS = {"-b": "Cookie", "--cookie": "Cookie", "-e": "Referer", "--referer": "Referer"}
_WITH_VALUE = (
    *_DATA, *_HEADER_OPTIONS,
    "-H", "--header", "-X", "--request", "--url", "-u", "--user", "-A", "--user-agent",
)  # fmt: skip
_WITHOUT_EFFECT = re.compile(
    r"--(?:compressed|globoff|insecure|location|silent|http[\d.]+)|-[gkLsSiv]+"
)
_OF_THE_CONTENT = ("content-type", "accept")
# hwcrawl says who it is and manages its own connection. A condition would get an empty reply.
_OF_THE_BROWSER = re.compile(
    r"user-agent|accept-encoding|content-length|host|connection|te|range|priority|authority"
    r"|sec-.*|if-.*|proxy-.*"
)


@dataclass(frozen=True)
class CopiedRequest:
    url: str
    method: str = "GET"
    body: str = ""
    content_headers: Mapping[str, str] = field(default_factory=dict)
    """Those that say what is sent and what is wanted."""
    private_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """All others, cookies included. They go only to this host, and are never stored."""


def read_curl(path: Path) -> CopiedRequest:
    """Raises ValueError with the cause."""
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"it is over {MOST_BYTES:,} bytes long")
    data = path.read_bytes()
    try:
        return parse_curl(data.decode("utf-16" if data[:2] == b"\xff\xfe" else "utf-8-sig"))
    except UnicodeError:
        raise ValueError("it is not UTF-8 text; save it as UTF-8") from None


def parse_curl(command: str) -> CopiedRequest:
    """
    >>> parse_curl("curl 'https://example.org/api' --data-raw 'q=oak'").method
    'POST'
    """
    words = _words(command.strip().removeprefix("$ "))
    if words[:1] not in (["curl"], ["curl.exe"]):
        raise ValueError('it must start with curl; in the browser, choose "Copy as cURL"')
    urls, data, method, as_query = [], [], "", False
    headers: dict[str, str] = {}
    for option, value in _options(iter(words[1:])):
        if option == "--url":
            urls.append(value)
        elif option in ("-G", "--get"):
            as_query = True
        elif option in ("-X", "--request"):
            method = value.upper()
        elif option in _DATA:
            data.append(_data(option, value))
        if header := _header(option, value):
            headers[header[0].strip().title()] = header[1].strip()
    if len(urls) != 1:
        raise ValueError(f"it must hold one request with one address, and has {len(urls)}")
    if not all(f"{name}{value}".isprintable() for name, value in headers.items()):
        raise ValueError("each header must be one line of text")
    # Browsers escape the brackets that curl would take for a pattern.
    url, body = address(re.sub(r"\\([\[\]{}])", r"\1", urls[0])), "&".join(data)
    if as_query and body:
        url, body = f"{url}{'&' if '?' in url else '?'}{body}", ""
    if body:
        headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
    kept = {name: v for name, v in headers.items() if not _OF_THE_BROWSER.fullmatch(name.lower())}
    content = {name: value for name, value in kept.items() if name.lower() in _OF_THE_CONTENT}
    private = {name: value for name, value in kept.items() if name not in content}
    return CopiedRequest(url, method or ("POST" if body else "GET"), body, content, private)


def _options(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    for word in words:
        if not word.startswith("-"):
            yield "--url", word
        elif word in _WITH_VALUE:
            if (value := next(words, None)) is None:
                raise ValueError(f"{word} lacks its value")
            yield word, value
        elif word[:2] in _WITH_VALUE:
            yield word[:2], word[2:]
        elif word in ("-G", "--get"):
            yield word, ""
        elif not _WITHOUT_EFFECT.fullmatch(word):
            name = word.partition("=")[0] if word.startswith("--") else word[:2]
            raise ValueError(f"curl's option {name[:30]} is not supported")


def _data(option: str, value: str) -> str:
    if value.startswith("@") and option != "--data-raw":
        raise ValueError("it names a file for its body; put the body itself after --data-raw")
    if option == "--data-urlencode":
        name, equals, text = value.partition("=")
        return f"{name}={quote(text, safe='')}" if equals else quote(value, safe="")
    return value


def _header(option: str, value: str) -> tuple[str, str] | None:
    if option in ("-H", "--header") and not value.startswith(":") and ":" in value:
        name, _, text = value.partition(":")
        return name, text
    if option in ("-u", "--user"):
        return "Authorization", f"Basic {b64encode(value.encode()).decode()}"
    if option == "--json":
        return "Content-Type", "application/json"
    return (_HEADER_OPTIONS[option], value) if option in _HEADER_OPTIONS else None


def _words(command: str) -> list[str]:
    pattern = _BASH_PART
    if is_cmd := bool(_IS_CMD.search(command)):
        # A caret joins two lines, or stands before a character that cmd would act on.
        pattern, command = _CMD_PART, re.sub(r"\^(?:\r?\n|(.))", r"\1", command)
    words: list[list[str]] = [[]]
    position = 0
    while position < len(command):
        if not (part := pattern.match(command, position)):
            raise ValueError("a quotation mark is not closed")
        position, kind = part.end(), str(part.lastgroup)
        if kind == "gap":
            words.append([])
        else:
            words[-1].append(_unquoted(kind, part[kind], is_cmd))
    return ["".join(parts) for parts in words if parts]


def _unquoted(kind: str, text: str, is_cmd: bool) -> str:
    if kind == "escaped":
        utf16 = _C_ESCAPE.sub(_unescaped, text).encode("utf-16", "surrogatepass")
        return utf16.decode("utf-16")
    if kind == "double":
        return re.sub(r'\\([\\"])|"(")' if is_cmd else r'\\([\\"$`])()', r"\1\2", text)
    return text


def _unescaped(escape: re.Match[str]) -> str:
    byte, unit, octal, letter = escape.groups()
    if letter:
        return _C_LETTERS.get(letter, letter)
    return chr(int(octal, 8) if octal else int(byte or unit, 16))
