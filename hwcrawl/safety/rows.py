"""Reasons to follow the link that each row of a list has.

A link whose text is the row's own data leads to the record. One that reads the same in every row
is a button, and may be "View" or "Revoke": its words or its address must say that it shows.
"""

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from hwcrawl.languages import phrases, plain_words
from hwcrawl.safety.commands import SCRIPT_SUFFIX, caption_acts, is_safe_link, names_a_price
from hwcrawl.urls import looks_like_file, parameters_of, without_session

# Rows are alike, so a few tell as much as all of them.
_SAMPLE = 20
# A button has at most a few captions, such as "Suspend" and "Restore".
_MOST_CAPTIONS = 3


class RowLink(NamedTuple):
    url: str
    text: str
    """With no text, that of its image or its `title`."""
    attributes: Mapping[str, str] = MappingProxyType({})


def may_open_rows(links: Sequence[RowLink], list_url: str) -> bool:
    """Whether a column of links, one from each row, leads to pages or files that only show."""
    links = links[:_SAMPLE]
    # A record may be titled "Delete", so one bad link does not condemn the column.
    safe = [link for link in links if is_safe_link(link.url, "", link.attributes)]
    if 2 * len(safe) <= len(links):
        return False
    if all(looks_like_file(urlsplit(link.url).path) for link in safe):
        return not all(_plainly_acts(link.text) for link in safe)  # A court's "Order" is a file.
    texts = list(dict.fromkeys(link.text for link in safe))
    is_repeated = len(texts) <= _MOST_CAPTIONS and len(texts) < len(safe)
    if is_repeated or not any(texts):
        return all(_button_shows(link, list_url) for link in safe)
    if caption := _shared_caption(texts):
        return _is_kind_of_record(caption, safe[0].url, list_url)
    return len(texts) > 1 or _is_data(safe[0]) or _button_shows(safe[0], list_url)


def _shared_caption(texts: Sequence[str]) -> str:
    """The words that several texts all have."""
    first, *others = (text.split() for text in texts)
    shared = [word for word in first if others and all(word in other for other in others)]
    return " ".join(shared)


def _is_kind_of_record(caption: str, url: str, list_url: str) -> bool:
    """Whether the words beside each key are as in "Case 17" or "Claim 17", and not "Revoke 17"."""
    if phrases("verb_anywhere").within(caption) or _names_an_operation(url, caption):
        return False
    is_filed_under_it = f"{plain_words(caption)}s" in _names_in(url)
    return not caption_acts(caption) or is_filed_under_it or address_shows(url, list_url)


def _plainly_acts(text: str) -> bool:
    return phrases("verb_anywhere").within(text) or names_a_price(text)


def _is_data(link: RowLink) -> bool:
    """Whether the text in a list's only row is a key or a title. Buttons have a word or two."""
    is_key_or_title = _has_digit(link.text) or len(link.text.split()) > 2
    return is_key_or_title and not caption_acts(link.text)


def _button_shows(link: RowLink, list_url: str) -> bool:
    if caption_acts(link.text) or names_a_price(link.text):
        return False
    has_verb = phrases("show_leading").starts(link.text) or phrases("show_trailing").ends(link.text)
    says_so = has_verb or phrases("show_noun").within(link.text)
    return says_so or address_shows(without_session(link.url), list_url)


def address_shows(url: str, list_url: str) -> bool:
    """Whether an address names a record, as `/licence/7` does, or a view of one: `/7/details`."""
    names = _names_in(url)
    own = set(_names_in(list_url))
    views, records = phrases("view_name"), phrases("record_name")
    if any(map(caption_acts, set(names) - own)):
        return False
    if any(views.within(name) for name in names if name not in own):
        return True
    # Any further word, as in /licence/7/peruuta, may be a verb that we do not know.
    list_nouns = {name.removesuffix("s") for name in own}
    others = (name for name in names if name.removesuffix("s") not in list_nouns)
    is_plain = all(records.equals(name) or phrases("collection").equals(name) for name in others)
    new_parameters = set(parameters_of(url)) - set(parameters_of(list_url))
    return is_plain and bool(names) and len(new_parameters) <= 1


def _names_an_operation(url: str, caption: str) -> bool:
    """Whether the caption comes again after the record's key, where REST puts a verb."""
    *before, last = urlsplit(url).path.rstrip("/").split("/")
    follows_key = bool(before) and _has_digit(before[-1])
    return follows_key and plain_words(unquote(last)) in plain_words(caption).split()


def _names_in(url: str) -> list[str]:
    """The words that a programmer put in an address, without the keys."""
    segments = [SCRIPT_SUFFIX.sub("", part) for part in unquote(urlsplit(url).path).split("/")]
    parameters = re.split("[/:]", "/".join(part for pair in parameters_of(url) for part in pair))
    parts = (re.sub(r"\.html?$", "", part) for part in (*segments, *parameters))
    return [name for part in parts if not _has_digit(part) and (name := plain_words(part))]


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))
