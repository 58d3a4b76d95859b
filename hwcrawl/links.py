"""Tell the links that only show something from those that may change something.

A link is judged by the places where sites put a verb: a path segment, the name of a parameter, the
value of a parameter such as `action`, and a text that is a command. A word elsewhere is only data,
so `/wiki/Delete_key`, `?q=logout` and a record titled "Vote for change" are all safe.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import parse_qsl, quote, unquote, urldefrag, urljoin, urlsplit

from w3lib.url import safe_url_string

from hwcrawl.languages import phrases, plain_words

_SESSION = phrases("link_session").pattern
_CHANGE = phrases("link_change").pattern
# Commands that are also everyday titles and folder names, so they count in fewer places.
_MAYBE_CHANGE = phrases("link_maybe_change").pattern
_THING = phrases("link_thing").pattern
_OBJECTS = rf"(?: ?{_THING}| \d+){{0,3}}"
_SUBJECT = rf"(?:(?:do|wp|special|ajax|{_THING}) ?){{0,2}}"
_COMMAND = re.compile(rf"{_SUBJECT}(?:{_SESSION}|{_CHANGE}){_OBJECTS}")
_MAYBE_COMMAND = re.compile(rf"{_SUBJECT}{_MAYBE_CHANGE}{_OBJECTS}")
_VERB = re.compile(
    rf"\b(?:do)?(?:{_SESSION}|{_CHANGE}|{_MAYBE_CHANGE})(?:{_OBJECTS}|search|query|filter)\b"
)
_NEW = re.compile(rf"(?:new|submit|enter) ?{_THING}")
_SESSION_TEXT = re.compile(rf"{_SESSION}(?: \w+)?")
_ACTION_PARAMETER = re.compile(
    r"(?:\w+ )?(?:action|act|do|op|cmd|command|task|mode|method|func|function|event|a|verb)"
)
_MILD_PARAMETER = re.compile(
    r"vote|watch|like|add|del|buy|follow|save|create|alter|insert|drop|truncate|rename|clone|import"
)
_ROUTE_PARAMETER = re.compile(r"route|r|page|module|controller|view")
_TOKEN_PARAMETER = re.compile(r"csrf|xsrf|nonce|sesskey|authenticity|^(?:form|sec) ?tok")
_SCRIPT_SUFFIX = re.compile(r"\.(?:php\d?|aspx?|jsp|cgi|pl|cfm|do|action|json)$", re.IGNORECASE)
_TITLE = r"/(?:(?:wiki|tags?|terms?|words?|categor(?:y|ies))/|index\.php/(?=[A-Z]))[^/:]+/?$"
_TITLED_PAGE = re.compile(rf"{_TITLE}|\.html?$")
_FILE = re.compile(
    r"\.(?:pdf|docx?|rtf|od[tsp]|xlsx?|pptx?|csv|txt|xml|epub|zip|gz|7z|tiff?|jpe?g|png|mp[34])$",
    re.IGNORECASE,
)
_CHANGING_ATTRIBUTES = ("data-confirm", "data-turbo-confirm", "hx-confirm", "hx-post", "hx-delete")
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
    path, mark, query = reference.strip().partition("?")
    # A query is written in the page's encoding, with character references for what that lacks.
    query = re.sub(r"[^\0-\x7f]+", lambda m: quote(m[0], "", encoding, "xmlcharrefreplace"), query)
    try:
        return safe_url_string(urldefrag(urljoin(base, path.replace("\\", "/") + mark + query)).url)
    except ValueError:
        return ""


def is_safe_link(url: str, text: str = "", attributes: Mapping[str, str] | None = None) -> bool:
    """Whether to follow a link, given its address, its text and its element's attributes."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    if parts.scheme not in ("", "http", "https") or _is_scripted(attributes or {}):
        return False
    words = plain_words(text)
    # A manual's page on DELETE has that word for its text, and a file or a title for its address.
    is_title = not parts.query and bool(_TITLED_PAGE.search(parts.path))
    if _COMMAND.fullmatch(words) or (_SESSION_TEXT.fullmatch(words) and "(" in text):
        return is_title and not address_acts(url)
    # "Watch" may be a record's title, or a button: then its address says so too.
    is_doubtful = _MAYBE_COMMAND.fullmatch(words) and not is_title
    if is_doubtful and _VERB.search(plain_words(unquote(f"{parts.path} {parts.query}"))):
        return False
    has_token = any(is_token(name) for name, _ in _parameters(url))
    return not has_token and not address_acts(url)


@lru_cache(maxsize=1024)
def is_token(name: str) -> bool:
    """Whether a parameter guards against forged requests."""
    return bool(_TOKEN_PARAMETER.search(plain_words(name)))


def looks_like_file(url: str) -> bool:
    """Whether a valid address names a document or the like, in its path or in a parameter."""
    path = urlsplit(url).path
    is_title = ":" in path  # A wiki's page about a file, such as /wiki/File:Map.png.
    names = [path] * (not is_title) + [value for _, value in _parameters(url) if ":" not in value]
    return any(map(_FILE.search, names))


def address_acts(url: str) -> bool:
    """Whether a valid address names a command, in its path or in a parameter."""
    return _path_acts(urlsplit(url).path) or any(parameter_acts(*p) for p in _parameters(url))


@lru_cache(maxsize=1024)
def parameter_acts(name: str, value: str) -> bool:
    """Whether a parameter is a command, as `action=delete` and `add-to-cart=7` are."""
    key = plain_words(name)
    if _ACTION_PARAMETER.fullmatch(key):
        return is_command(value)
    if _ROUTE_PARAMETER.fullmatch(key) or (key == "title" and ":" in value):
        return _path_acts(value)
    is_mild = _MILD_PARAMETER.fullmatch(key)
    return bool(_COMMAND.fullmatch(key) or (is_mild and value)) and value not in ("0", "false")


def is_command(text: str) -> bool:
    """Whether a name or value, such as `bulk_delete`, holds a verb that changes something."""
    words = plain_words(text)
    return bool(_VERB.search(words) or _NEW.fullmatch(words))


def _is_scripted(attributes: Mapping[str, str]) -> bool:
    method = attributes.get("data-method") or attributes.get("data-turbo-method") or "get"
    return (
        method.lower() != "get"
        or any(name in attributes for name in _CHANGING_ATTRIBUTES)
        or "confirm(" in attributes.get("onclick", "")
    )


@lru_cache(maxsize=1024)
def _path_acts(path: str) -> bool:
    path = re.sub(_TITLE, "", unquote(path))
    segments = [segment.partition(";")[0] for segment in path.split("/") if segment]
    for place, segment in enumerate(segments):
        name = _SCRIPT_SUFFIX.sub("", segment)
        words = plain_words(re.sub(r"\.html?$", "", name))
        if _COMMAND.fullmatch(words) or _NEW.fullmatch(words):
            return True
        if name != segment and _VERB.search(words) and not re.search("regist|search", words):
            return True
        # A milder verb counts when it is applied to something: /posts/7/like, /cart/add.
        # Wikis mark their commands with an underscore, to keep them apart from titles.
        neighbours = segments[max(place - 1, 0) : place] + segments[place + 1 : place + 2]
        is_applied = any(n.isdigit() or n in ("cart", "basket", "wishlist") for n in neighbours)
        if (is_applied or segment.startswith("_")) and _MAYBE_COMMAND.fullmatch(words):
            return True
    return False


def _parameters(url: str) -> list[tuple[str, str]]:
    return parse_qsl(urlsplit(url).query.replace(";", "&"), keep_blank_values=True)
