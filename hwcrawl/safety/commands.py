"""Evidence that a link, button or control changes something. Its absence proves nothing.

An address is judged by the places where sites put a verb: a path segment, the name of a parameter,
and the value of a parameter such as `action`. A word elsewhere is only data, so `/wiki/Delete_key`
and `?q=logout` are not commands.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from hwcrawl.languages import phrases, plain_words
from hwcrawl.urls import parameters_of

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
_ROUTE_PARAMETER = re.compile(r"route|r|page|module|controller|view")
_TOKEN_PARAMETER = re.compile(r"csrf|xsrf|nonce|sesskey|authenticity|^(?:form|sec) ?tok")
SCRIPT_SUFFIX = re.compile(r"\.(?:php\d?|aspx?|jsp|cgi|pl|cfm|do|action|json)$", re.IGNORECASE)
_TITLE = r"/(?:(?:wiki|tags?|terms?|words?|categor(?:y|ies))/|index\.php/(?=[A-Z]))[^/:]+/?$"
_TITLED_PAGE = re.compile(rf"{_TITLE}|\.html?$")
_OBJECT_SEGMENT = re.compile(r"(?:[A-Z]+[-_]?)?\d[\d-]*|cart|basket|wishlist|user|accounts?")
_SCRIPTED_CHANGE = re.compile(r"(?:data-)?(?:(?:turbo-|hx-)?confirm|hx-(?:post|put|patch|delete))")


def is_safe_link(url: str, text: str = "", attributes: Mapping[str, str] | None = None) -> bool:
    """Whether a link shows no sign of acting, in its address, its text or its attributes.

    The text may be a record's title, so only a bare command counts: not "Vote for change".
    """
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    if parts.scheme not in ("", "http", "https") or markup_acts(attributes or {}):
        return False
    if address_acts(url) or any(is_token(name) for name, _ in parameters_of(url)):
        return False
    if is_titled_page(url):
        return True
    words = plain_words(text)
    names_the_user = _SESSION_TEXT.fullmatch(words) and "(" in text  # "Log out (ann)"
    if _COMMAND.fullmatch(words) or names_the_user:
        return False
    # "Watch" may be a record's title, or a button: then its address says so too.
    address = plain_words(unquote(f"{parts.path} {parts.query}"))
    return not (_MAYBE_COMMAND.fullmatch(words) and _VERB.search(address))


def is_titled_page(url: str) -> bool:
    """Whether a valid address is a wiki's or a manual's page, which may be titled "Delete"."""
    parts = urlsplit(url)
    return not parts.query and bool(_TITLED_PAGE.search(parts.path))


def caption_acts(caption: str) -> bool:
    """Whether text that the site wrote, as opposed to a record's data, orders a change."""
    if phrases("harmless_command").starts(caption):
        return False
    leading = ("verb_leading", "link_change", "link_session")
    has_leading_verb = any(phrases(key).starts(caption) for key in leading)
    is_noun = phrases("noun_link").starts(plain_words(caption).partition(" ")[2])  # "Order of sale"
    return (has_leading_verb and not is_noun) or phrases("verb_anywhere").within(caption)


def names_a_price(label: str) -> bool:
    """Whether a label has a currency's sign or code, or speaks of a fee."""
    has_sign = any(unicodedata.category(character) == "Sc" for character in label)
    has_amount = any(map(str.isdecimal, label)) and phrases("currency").within(label)
    return has_sign or has_amount or phrases("fee").within(label)


def markup_acts(attributes: Mapping[str, str]) -> bool:
    """Whether an element asks for confirmation, or has a script send it by another method."""
    method = attributes.get("data-method") or attributes.get("data-turbo-method") or "get"
    asks_first = any("confirm(" in attributes.get(event, "") for event in ("onclick", "onsubmit"))
    return method.lower() != "get" or asks_first or any(map(_SCRIPTED_CHANGE.fullmatch, attributes))


@lru_cache(maxsize=1024)
def is_token(name: str) -> bool:
    """Whether a parameter guards against forged requests."""
    return bool(_TOKEN_PARAMETER.search(plain_words(name)))


def chooses_the_action(name: str) -> bool:
    """Whether a parameter's value says what the program is to do, as that of `action` does."""
    return bool(_ACTION_PARAMETER.fullmatch(plain_words(name)))


def chooses_the_page(name: str, value: str) -> bool:
    """Whether a parameter does the work of a path, on a site that has one script for all pages."""
    key = plain_words(name)
    is_named = _ROUTE_PARAMETER.fullmatch(key) and not value.isdecimal()
    return bool(is_named) or (key == "title" and ":" in value)


def address_acts(url: str) -> bool:
    """Whether a valid address names a command, in its path or in a parameter."""
    return _path_acts(urlsplit(url).path) or any(parameter_acts(*p) for p in parameters_of(url))


@lru_cache(maxsize=1024)
def parameter_acts(name: str, value: str) -> bool:
    """Whether a parameter is a command, as `action=delete` and `add-to-cart=7` are."""
    key = plain_words(name)
    if chooses_the_action(name):
        return is_command(value)
    if chooses_the_page(name, value):
        return _path_acts(value)
    is_verb = _COMMAND.fullmatch(key) or (value and phrases("parameter_verb").equals(name))
    return bool(is_verb) and value not in ("0", "false")


def is_command(text: str) -> bool:
    """Whether a name or value, such as `bulk_delete`, holds a verb that changes something."""
    words = plain_words(text)
    return bool(_VERB.search(words) or _NEW.fullmatch(words))


@lru_cache(maxsize=1024)
def _path_acts(path: str) -> bool:
    path = re.sub(_TITLE, "", unquote(path))
    segments = [segment.partition(";")[0] for segment in path.split("/") if segment]
    for place, segment in enumerate(segments):
        name = SCRIPT_SUFFIX.sub("", segment)
        words = plain_words(re.sub(r"\.html?$", "", name))
        if _COMMAND.fullmatch(words) or _NEW.fullmatch(words):
            return True
        is_script = name != segment
        if is_script and _VERB.search(words) and not re.search("regist|search", words):
            return True
        # A milder verb counts when it is applied to something: /posts/7/like, /cart/add.
        # Wikis mark their commands with an underscore, to keep them apart from titles.
        before, after = segments[max(place - 1, 0) : place], segments[place + 1 : place + 2]
        # In /register/7 the word is a noun: the folder that holds the record.
        neighbours = before if phrases("collection").equals(words) else before + after
        is_applied = any(map(_OBJECT_SEGMENT.fullmatch, neighbours))
        if (is_applied or segment.startswith("_")) and _MAYBE_COMMAND.fullmatch(words):
            return True
    return False
