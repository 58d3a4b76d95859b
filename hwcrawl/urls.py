"""Reading the addresses that pages link to."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, quote, urldefrag, urljoin, urlsplit

from w3lib.url import safe_url_string

_FILE = re.compile(
    r"\.(?:pdf|docx?|rtf|od[tsp]|xlsx?|pptx?|csv|txt|xml|epub|zip|gz|7z|tiff?|jpe?g|png|mp[34])$",
    re.IGNORECASE,
)
_PLAIN_PATH = re.compile(r"(?:/[\w-][\w.-]*)+/?(?:\?[\w=&.-]+)?", re.ASCII)
"""From the root, with nothing to escape and no dots to fold."""
_ENDS_IN_MONTH = re.compile(
    r"(?<!\d)(?:19|20)\d\d(?:[/_-]|&\w+=)(?:0?[1-9]|1[0-2])(?:/|\.[a-z]+)?$"
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?#]*|/\((?:[A-Z]\(\w+\))+\)(?=/)", re.IGNORECASE)
_SESSION_PARAMETER = re.compile(
    r"(?:(?:php|j|asp)?sess(?:ion)?_?id\w*|cf(?:id|token)|oscsid|zenid|utm_\w+)(?:=.*)?"
    r"|(?:s|sid|session|sess)=[0-9a-z]{24,}",
    re.IGNORECASE,
)


def without_session(url: str) -> str:
    """An address less the parts that name the visitor.

    >>> without_session("/list;jsessionid=7A?page=2&PHPSESSID=9f#top")
    '/list?page=2#top'
    """
    if ";" in url or "/(" in url:
        url = _SESSION_IN_PATH.sub("", url)
    if "?" not in url:
        return url
    rest, mark, fragment = url.partition("#")
    path, _, query = rest.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _SESSION_PARAMETER.fullmatch(pair))
    return f"{path}{'?' if kept or not query else ''}{kept}{mark}{fragment}"


def resolve(base: str, reference: str, encoding: str = "utf-8") -> str:
    """The address that a browser makes of `reference`, less its fragment; empty if invalid."""
    if _PLAIN_PATH.fullmatch(reference) and (origin := _origin(base)):
        return origin + reference  # Most links, at a twentieth of the cost.
    path, mark, query = reference.strip().partition("?")
    # A query is written in the page's encoding, with character references for what that lacks.
    query = re.sub(r"[^\0-\x7f]+", lambda m: quote(m[0], "", encoding, "xmlcharrefreplace"), query)
    try:
        return safe_url_string(urldefrag(urljoin(base, path.replace("\\", "/") + mark + query)).url)
    except ValueError:
        return ""


@lru_cache(maxsize=16)
def _origin(url: str) -> str:
    return resolve(url, "/").removesuffix("/")


def looks_like_file(url: str) -> bool:
    """Whether a valid address names a document or the like, in its path or in a parameter."""
    path = urlsplit(url).path
    is_title = ":" in path  # A wiki's page about a file, such as /wiki/File:Map.png.
    names = [path] * (not is_title) + [value for _, value in parameters_of(url) if ":" not in value]
    return any(map(_FILE.search, names))


def parameters_of(url: str) -> list[tuple[str, str]]:
    """A valid address's query, whose pairs older programs part with semicolons."""
    return parse_qsl(urlsplit(url).query.replace(";", "&"), keep_blank_values=True)


def ends_in_month(url: str) -> bool:
    """
    >>> [ends_in_month(url) for url in ("/2021/03/", "/list?y=2021&m=3", "/2021/348")]
    [True, True, False]
    """
    return _ENDS_IN_MONTH.search(url) is not None
