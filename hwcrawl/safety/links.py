"""Reasons to follow a link that stands on a page: in a menu, a pager, a bar of tabs or the text."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import IntEnum, auto
from functools import cached_property
from itertools import islice
from urllib.parse import unquote, urlsplit

from lxml.etree import _Element as Element

from hwcrawl.languages import phrases, plain_words
from hwcrawl.safety.commands import (
    SCRIPT_SUFFIX,
    caption_acts,
    chooses_the_action,
    chooses_the_page,
    is_command,
    is_safe_link,
    is_titled_page,
    names_a_price,
)
from hwcrawl.safety.controls import caption_of, is_sequence_label, says_it_shows
from hwcrawl.safety.rows import address_shows
from hwcrawl.urls import ends_in_month, looks_like_file, parameters_of, resolve, without_session

# Sites offer two or three commands side by side; a longer run of like links is a list of values.
_LONG_FAMILY = 5
# A class further out than this describes the page's layout, and not the link.
_NEAR = 5
_FILTER_BOX = re.compile(r"facet|filter|refine|sort|pag(?:er|ina|ing)|\btab(?:s|list)?\b")
_MENU_BOX = re.compile(r"\bnav|menu|breadcrumb|sidebar|\b(?:header|footer|aside|h[1-6])\b")
_BUTTON = re.compile(r"\b(?:btn|button|danger|actions?)\b")
_COUNTED = re.compile(r"\D\s*[(\[]\d[\d,. ]*[)\]]$")
_NUMBERED_PAGE = re.compile(
    r"(?:^|[/?&])(?:node|pages?|p|id|page_?id|content|section|article)[/=]\d+/?$", re.IGNORECASE
)


class Reason(IntEnum):
    """Why a link is thought to show something, the strongest first."""

    FRAME = auto()
    """A browser loads it without a click."""
    SAME_LIST = auto()
    """It only changes a query value of the page's own address, or is one of its tabs."""
    SEQUENCE = auto()
    """It is one of a family of letters, years or page numbers."""
    WORDS = auto()
    """Its text or its address says that it searches, lists or shows."""
    DOCUMENT = auto()
    """It names a file, a wiki's page or a folder above this page."""
    TITLE = auto()
    """It is one of many like links that each have their own text, or a noun that names a page."""
    SECTION = auto()
    """It stands in a menu or a sentence, or names a part of the site."""


class PageLinks:
    """A page's links, each judged together with those like it.

    `parameters` are the names of the search form's controls, which are known to filter.
    """

    def __init__(self, root: Element, url: str, parameters: Collection[str] = ()) -> None:
        self._root = root
        base = root.find(".//base[@href]")
        self._base = url if base is None else resolve(url, base.get("href", "")) or url
        self._url = without_session(url)
        self._path = urlsplit(self._url).path
        self._query = set(parameters_of(self._url))
        self._controls = set(parameters)

    def may_follow(self, link: Element, is_choice: bool = False) -> bool:
        """`is_choice`: the results show its text as a value, or a tab beside it is the current."""
        return self.reason_to_follow(link, is_choice) is not None

    def reason_to_follow(self, link: Element, is_choice: bool = False) -> Reason | None:
        """The strongest reason to follow a link or frame of this page, unless it may act."""
        url, text = self._address(link), caption_of(link)
        if not url or not is_safe_link(url, "", dict(link.attrib)):
            return None
        if link.tag in ("frame", "iframe"):
            return Reason.FRAME
        if self._only_lifts_filters(url):
            return Reason.SAME_LIST  # Whatever it says: "Remove filter".
        if not is_safe_link(url, text):
            return None
        # In a long list, "Transfer" is a kind of deed and "£5 to £10" a band of prices.
        is_data = is_titled_page(url) or self._family_key(link) in self._lists_of_values
        is_collection = phrases("collection").equals(text)  # "Archive"
        if not (is_data or is_collection) and (caption_acts(text) or names_a_price(text)):
            return None
        if is_choice and not any(map(_is_operation, self._new_words(url))):
            return Reason.SAME_LIST
        return next(self._reasons(link, url, text), None)

    def _reasons(self, link: Element, url: str, text: str) -> Iterator[Reason]:
        if self._filters_this_list(link, url):
            yield Reason.SAME_LIST
        if self._is_in_sequence(link, url, text):
            yield Reason.SEQUENCE
        asks_to_show = phrases("show_leading").starts(text) or phrases("search").equals(text)
        if asks_to_show or {"next", "prev"} & set(link.get("rel", "").split()):
            yield Reason.WORDS
        new_words = self._new_words(url)
        if any(map(_is_operation, new_words)) and not is_titled_page(url):
            return
        names_a_record = not self._is_here(url) and address_shows(url, self._url)
        if says_it_shows(text) or names_a_record or self._names_a_list(url, new_words):
            yield Reason.WORDS
        parts = urlsplit(url)
        is_above = not parts.query and self._path.startswith(parts.path.rstrip("/") + "/")
        if is_above or is_titled_page(url) or looks_like_file(url):
            yield Reason.DOCUMENT
        if self._family_key(link) in self._lists_of_values and not self._changes(url):
            yield Reason.TITLE
        yield from _reasons_of_a_page(link, url, text, new_words)

    def _names_a_list(self, url: str, new_words: list[str]) -> bool:
        """Whether an address is that of a search or list, with no parameter that may command."""
        values = [pair for pair in parameters_of(url) if not _is_a_route(*pair)]
        added = [pair for pair in values if pair not in self._query]
        if not all(self._is_a_filter(*pair) for pair in added):
            return False
        last = new_words[-1] if new_words else ""
        is_named = phrases("list_name").equals(last) or phrases("search_name").within(last)
        return is_named or any(phrases("filter_name").ends(name) for name, _ in added)

    def _only_lifts_filters(self, url: str) -> bool:
        return self._is_here(url) and set(parameters_of(url)) <= self._query

    def _filters_this_list(self, link: Element, url: str) -> bool:
        changed = self._changes(url)
        leads_away = any(_is_a_route(*pair) and not _is_scope(pair[1]) for pair in changed)
        if not changed or leads_away:
            return False
        if all(self._is_a_filter(name, value) for name, value in changed):
            return True
        # Any other parameter may be a command, unless its links look like a choice.
        texts = self._families[self._family_key(link)]
        is_choice = len(set(texts)) > 1 and (
            self._family_key(link) in self._lists_of_values
            or any(_COUNTED.search(text) or phrases("any").equals(text) for text in texts)
        )
        is_header = any(True for _ in link.iterancestors("th"))
        return is_choice or is_header or _stands_in(link, _FILTER_BOX)

    def _is_a_filter(self, name: str, value: str) -> bool:
        if name in self._controls or _names_a_filter(name):
            return True
        # A word may be a command that we do not know; another number or letter is not.
        is_in_use = any(name == own for own, _ in self._query)
        is_plain = is_sequence_label(value) or value.lower() in ("", "true", "false")
        return (is_in_use and is_plain) or _is_scope(value)

    def _is_in_sequence(self, link: Element, url: str, text: str) -> bool:
        if not is_sequence_label(text):
            return len(plain_words(text).split()) == 1 and ends_in_month(url)  # A month's name.
        others = set(self._families[self._family_key(link)]) - {text}
        is_in_address = plain_words(text) in plain_words(unquote(url))
        # Small numbers are also the stars of a rating, which is sent to another address.
        is_small_number = text.isdecimal() and len(text) < 4
        is_near = self._is_here(url) or _stands_in(link, _FILTER_BOX)
        if is_small_number:
            return is_near or phrases("page_name").within(*self._new_words(url))
        return is_near or (is_in_address and any(map(is_sequence_label, others)))

    def _is_here(self, url: str) -> bool:
        there = urlsplit(url)
        return there.netloc == urlsplit(self._url).netloc and there.path == self._path

    def _changes(self, url: str) -> list[tuple[str, str]]:
        """The parameters that a link to this page's own path sets anew."""
        return sorted(set(parameters_of(url)) - self._query) if self._is_here(url) else []

    def _new_words(self, url: str) -> list[str]:
        """The path segments and the commands that an address has and this page's lacks."""
        own = _route_of(self._url)
        return [words for words in _route_of(url) if words not in own]

    def _address(self, link: Element) -> str:
        reference = link.get("src" if link.tag in ("frame", "iframe") else "href")
        return "" if reference is None else without_session(resolve(self._base, reference))

    def _family_key(self, link: Element) -> tuple[str, ...]:
        return self._family_keys.get(link, ())

    @cached_property
    def _family_keys(self) -> dict[Element, tuple[str, ...]]:
        """Links are of one family if they stand in like places and their addresses are alike."""
        keys = {}
        for link in self._root.iter("a", "area"):
            url = self._address(link)
            place = "/".join(str(element.tag) for element in islice(link.iterancestors(), _NEAR))
            path = urlsplit(url).path
            # What differs is a query value, or else a key or the last segment of the path.
            names = sorted({name for name, _ in self._changes(url) or parameters_of(url)})
            shape = re.sub(r"[^/]*\d[^/]*", "*", path)
            if shape == path and not names:
                shape = path.rstrip("/").rpartition("/")[0]
            keys[link] = (place, shape, *names)
        return keys

    @cached_property
    def _families(self) -> dict[tuple[str, ...], list[str]]:
        """The texts of each family's links."""
        families = defaultdict(list)
        for link, key in self._family_keys.items():
            families[key].append(caption_of(link))
        return families

    @cached_property
    def _lists_of_values(self) -> set[tuple[str, ...]]:
        """The long families whose texts differ, and of which few read as commands."""
        return {key for key, texts in self._families.items() if _are_values(texts)}


def _are_values(texts: list[str]) -> bool:
    distinct = list(dict.fromkeys(texts))
    if len(distinct) < _LONG_FAMILY:
        return False
    sample = distinct[: 4 * _LONG_FAMILY]
    return _LONG_FAMILY * sum(map(caption_acts, sample)) <= len(sample)


def _is_a_route(name: str, value: str) -> bool:
    return chooses_the_action(name) or chooses_the_page(name, value)


def _is_scope(value: str) -> bool:
    return any(phrases(key).equals(value) for key in ("any", "state", "advanced", "file_format"))


def _route_of(url: str) -> list[str]:
    """The words of each path segment, and of the parameters that stand for some."""
    routes = (value for name, value in parameters_of(url) if _is_a_route(name, value))
    parts = re.split("[/:]", "/".join([unquote(urlsplit(url).path), *routes]))
    return [words for part in parts if (words := plain_words(SCRIPT_SUFFIX.sub("", part)))]


def _names_a_filter(parameter: str) -> bool:
    is_position = phrases("page_name").equals(parameter) or phrases("offset_name").equals(parameter)
    is_named = any(phrases(key).within(parameter) for key in ("filter_name", "any", "state"))
    is_named = is_named or phrases("keywords_name").equals(parameter)
    return is_position or (is_named and not is_command(parameter))


def _is_operation(words: str) -> bool:
    """Whether a path segment is a verb, or a folder of the kind that holds a site's commands."""
    has_verb = caption_acts(words) or caption_acts(words.split()[-1])  # "password change"
    is_verb = has_verb and not phrases("collection").ends(words)
    return is_verb or phrases("operations_folder").equals(words)


def _reasons_of_a_page(
    link: Element, url: str, text: str, new_words: list[str]
) -> Iterator[Reason]:
    """The weakest reasons: the link is shaped like a way to one of the site's own pages."""
    if "nofollow" in link.get("rel", ""):
        return
    parts = urlsplit(url)
    segments = parts.path.strip("/").split("/")
    has_key = any(re.search(r"\d", segment) for segment in segments)
    has_values = any(not chooses_the_page(*pair) for pair in parameters_of(url))
    is_named = not has_values and not has_key
    is_numbered = len(parameters_of(url)) <= 1 and _NUMBERED_PAGE.search(url)
    # In /table/empty the second name may be a verb; in /fr/permis the first is only a language.
    is_one_word = len(text.split()) == 1 and sum(len(words) > 2 for words in new_words) <= 1
    is_noun = phrases("collection").ends(text) or phrases("plural").ends(text)
    in_menu = _stands_in(link, _MENU_BOX)
    if (is_named or is_numbered) and (is_noun or is_one_word) and not _is_button(link):
        yield Reason.TITLE
    if (is_named or is_numbered) and (in_menu or _is_in_sentence(link)):
        yield Reason.SECTION
    if not parts.query and len(segments) == 1 and segments[0].isalpha():
        yield Reason.SECTION


def _stands_in(link: Element, box: re.Pattern[str]) -> bool:
    near = (link, *islice(link.iterancestors(), _NEAR))
    return any(box.search(_names(element)) for element in near if element.tag != "body")


def _is_button(link: Element) -> bool:
    return bool(_BUTTON.search(_names(link)))


def _is_in_sentence(link: Element) -> bool:
    parent = link.getparent()
    around = "" if parent is None else f"{parent.text or ''} {link.tail or ''}"
    return len(plain_words(around).split()) > 2


def _names(element: Element) -> str:
    names = (element.get(name, "") for name in ("class", "id", "role"))
    return f"{element.tag!s} {plain_words(' '.join(names))}"
