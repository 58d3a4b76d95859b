"""Reasons to change a control of a search, to press one of its buttons, or to click an element."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from lxml.etree import _Element as Element

from hwcrawl.languages import pattern, phrases, plain_words
from hwcrawl.safety.commands import (
    caption_acts,
    chooses_the_action,
    is_command,
    is_safe_link,
    markup_acts,
    names_a_price,
)

# A menu of commands is short. The longest in common admin tools has about a dozen.
_MOST_COMMANDS = 14
_NOUN_PHRASE = 3
_SEQUENCE_LABEL = re.compile(r"\W*(?:[^\W\d]|\d{1,6})(?:\s*[-–/]\s*(?:[^\W\d]|\d{1,4}))?\W*|#")
_ARROW = re.compile(r"[<>«»‹›←→◀▶►▸❮❯⟨⟩…|.\s]+")
_UNIT = f"(?:{pattern('page')}|{pattern('results')})"
_PAGING = re.compile(rf"\W*(?:{pattern('page')} )?{pattern('next')}[\W\d]*{_UNIT}?\W*")
_FILTER_NAME = re.compile(r"^(?:show|hide|incl|excl|only)|(?:only|showall)$")
_COUNTED = re.compile(r"\D\s*(?:[(\[]\d[\d,. ]*[)\]]|\s\d[\d,.]*)$")


@dataclass(frozen=True, slots=True)
class Setting:
    """A control as a visitor sees it, whether it stands in a form or a script draws it."""

    kind: Literal["box", "flag", "choice"]
    label: str
    name: str = ""
    options: Sequence[str] = ()
    """The labels of a choice, with that of its "any" option."""
    values: Sequence[str] = ()
    """What each option sends; one of them is empty if the choice can be left unmade."""
    is_multiple: bool = False
    is_required: bool = False
    is_ticked: bool = False


def setting_acts(setting: Setting) -> bool:
    """Whether a control orders, stores or changes something, by what it says."""
    if setting.kind == "box":
        return False
    label = "" if setting.label == setting.name else setting.label
    if phrases("bulk_label").within(label, *setting.options[:1]):
        return True
    if setting.kind == "flag":
        is_price_limit = phrases("price_limit").within(label)  # "Under £5"
        is_paid = names_a_price(label) and not is_price_limit and not _widens_or_narrows(label)
        return is_paid or caption_acts(label)
    # "Transfer" and "Charge" are kinds of record too, so one verb among the options is no proof.
    verbs = _count_commands(setting)
    if verbs and chooses_the_action(setting.name):
        return True
    is_named_filter = _names_an_attribute(setting) or _offers_any(setting)
    return not is_named_filter and 2 * verbs >= len(setting.options) > 0


def may_change(setting: Setting, columns: Mapping[str, Collection[str]] | None = None) -> bool:
    """Whether a control of a search only filters. `columns` are the results seen so far."""
    if setting_acts(setting):
        return False
    if setting.kind == "box":
        return True  # What is typed into a search is a search term.
    if setting.kind == "flag":
        return _flag_filters(setting) or _is_in_results(setting, columns or {})
    # "Assign to" and "Delivery: free, £5" list values as a filter does.
    is_order = caption_acts(setting.label) and not phrases("filter_name").ends(setting.label)
    if is_order or _offers_a_purchase(setting):
        return _offers_any(setting) and _is_in_results(setting, columns or {})
    return _choice_filters(setting) or _is_in_results(setting, columns or {})


def may_press(
    label: str, name: str = "", attributes: Mapping[str, str] | None = None, beside: str = ""
) -> bool:
    """Whether a button searches, pages or exports. `beside` is the label of the search button."""
    attributes = attributes or {}
    if not is_safe_link(attributes.get("formaction", ""), "", attributes) or is_command(name):
        return False
    if beside and (phrases("apply").equals(label) or phrases("bare_go").equals(label)):
        return True  # In a search form, "Update" is said of the results.
    if caption_acts(label) or names_a_price(label) or (beside and acts_on_a_search(label, beside)):
        return False
    if phrases("and").within(label) and not _widens_or_narrows(label):
        return False  # "Search and ..." does something more.
    own_name = name.rpartition("$")[2].removeprefix("btn")
    is_named = says_it_shows(own_name) or phrases("apply").equals(own_name)
    searches = phrases("search").within(label) or phrases("include").within(label)
    widens = searches and _widens_or_narrows(label)
    return says_it_shows(label) or is_sequence_label(label) or is_named or widens


def may_click(element: Element) -> bool:
    """Whether an element that a script operates is a pager, a tab, or opens a search or a menu."""
    caption, attributes = caption_of(element), dict(element.attrib)
    href = attributes.get("href", "")
    address = "" if href.startswith("javascript:") else href
    if markup_acts(attributes) or not is_safe_link(address) or caption_acts(caption):
        return False
    role = attributes.get("role", "")
    opens_a_part = role in ("tab", "combobox", "option") or "aria-expanded" in attributes
    names = " ".join(attributes.get(name, "") for name in ("class", "id", "rel", "aria-label"))
    is_named = phrases("pager_name").within(names) or phrases("search").within(names)
    return opens_a_part or "aria-haspopup" in attributes or is_named or may_press(caption)


def says_it_shows(caption: str) -> bool:
    """Whether a caption with no verb of change asks to search, page, widen or show."""
    # A longer caption may be an order about searches: "Remember this for later searches".
    is_short = len(caption.split()) <= _NOUN_PHRASE
    return (
        phrases("show_leading").starts(caption)
        or phrases("show_trailing").ends(caption)
        or phrases("search").starts(caption)
        or (is_short and (phrases("search").ends(caption) or phrases("any").starts(caption)))
        or phrases("harmless_command").starts(caption)
        or phrases("include").starts(caption)
        or any(
            phrases(key).equals(_uncounted(caption)) for key in ("state", "show_noun", "advanced")
        )
        or bool(_PAGING.fullmatch(caption.lower()) or _ARROW.fullmatch(caption))
    )


def acts_on_a_search(caption: str, beside: str = "") -> bool:
    """Whether a search may be the object of a verb that we do not know: "Track this search".

    Its other words must say what kind of search it is, as in "Name search". So must those after
    it, as in "Suche beobachten", where the button `beside` it already says a plain "Search".
    """
    search = phrases("search")
    rest = search.removed_from(caption)
    is_the_verb = search.starts(caption) and not search.equals(beside)
    if not (rest and search.within(caption)) or is_the_verb:
        return False
    kinds = ("filter_name", "column_name", "collection", "advanced", "any", "include")
    names_a_kind = _widens_or_narrows(rest) or any(phrases(key).within(rest) for key in kinds)
    return not (names_a_kind or says_it_shows(rest) or phrases("apply").starts(rest))


def is_sequence_label(text: str) -> bool:
    """Whether a text is a letter, a number or a run of either, such as "A–D"."""
    is_ideograph = len(text) == 1 and "\u3400" <= text <= "\u9fff"  # A whole word.
    return bool(_SEQUENCE_LABEL.fullmatch(text)) and not is_ideograph


def caption_of(element: Element) -> str:
    """What a link or button says: its text and its images', or else its tooltip."""
    parts = (*element.itertext(), *(image.get("alt", "") for image in element.iter("img")))
    text = " ".join(" ".join(map(str, parts)).split())
    return text or element.get("title") or element.get("aria-label", "")


def _uncounted(caption: str) -> str:
    return re.sub(r"[\d\W]+$", "", caption)


def _widens_or_narrows(label: str) -> bool:
    excludes = phrases("exclude").starts(label) or phrases("exclude").ends(label)
    return excludes or phrases("state").within(label) or phrases("only").within(label)


def _flag_filters(flag: Setting) -> bool:
    if phrases("extra_service").within(flag.label, flag.name) and not _widens_or_narrows(
        flag.label
    ):
        return False  # "Include a certified copy"
    return (
        _widens_or_narrows(flag.label)
        or _widens_or_narrows(flag.name)
        or phrases("include").within(flag.label, flag.name)
        or says_it_shows(flag.label)
        or bool(_FILTER_NAME.search(flag.name.lower()))
        or says_it_shows(flag.name)
        or _names_an_attribute(flag)
        or _describes_records(flag)
        or any(phrases(key).within(flag.label) for key in ("operator_prefix", "operator_contains"))
        or bool(_COUNTED.search(flag.label))
        or flag.is_ticked  # Every visitor's search sends it, and clearing it only sends less.
    )


def _describes_records(flag: Setting) -> bool:
    """Whether a label is English, as the name shows, and shaped like "Wheelchair accessible"."""
    words = plain_words(flag.label).split()
    stems = tuple(stem for stem in plain_words(flag.name).split() if len(stem) > 2)
    is_echoed = len(words) == 1 or any(word.startswith(stems) for word in words)
    return is_echoed and phrases("property").within(flag.label)


def _choice_filters(choice: Setting) -> bool:
    labels = [label for label in choice.options if plain_words(label)]
    is_scale = _most(labels, [label for label in labels if re.search(r"\d|^\W*\w\W*$", label)])
    is_scope = _widens_or_narrows(choice.name) or _most(
        labels, [label for label in labels if _widens_or_narrows(label)]
    )
    if len(labels) > _MOST_COMMANDS or _offers_any(choice) or _names_an_attribute(choice):
        return True
    # A menu of commands takes one at a time, and must let a plain search go without any.
    is_list_of_values = choice.is_multiple or choice.is_required or _has_no_off_option(choice)
    is_about_dates = _most(labels, [label for label in labels if phrases("date").within(label)])
    has_reason = is_list_of_values or is_scale or is_scope or is_about_dates
    return (has_reason or _one_includes_another(labels)) and not _count_commands(choice)


def _count_commands(choice: Setting) -> int:
    """How many options have a verb of change. A value often has it in English."""
    texts = (choice.options[:_MOST_COMMANDS], choice.values[:_MOST_COMMANDS])
    return max(sum(map(caption_acts, each)) for each in texts)


def _has_no_off_option(choice: Setting) -> bool:
    def is_off(text: str) -> bool:
        return not plain_words(text) or phrases("off").starts(text) or says_it_shows(text)

    return bool(choice.values) and not any(map(is_off, (*choice.values, *choice.options)))


def _most(labels: Sequence[str], some: Sequence[str]) -> bool:
    return 2 * len(some) >= len(labels) > 0


def _offers_any(choice: Setting) -> bool:
    """Whether an option at either end says "All", which no command does."""
    ends = (*choice.options[:2], *choice.options[-1:])
    return any(phrases("any").starts(label) and not caption_acts(label) for label in ends)


def _offers_a_purchase(choice: Setting) -> bool:
    """Whether options have prices, and are not the bands of a price filter."""
    priced = [label for label in choice.options[:_MOST_COMMANDS] if names_a_price(label)]
    bands = [
        label
        for label in priced
        if phrases("price_limit").within(label) or not re.search(r"[^\W\d]{4}", label)
    ]
    is_extra = phrases("extra_service").ends(choice.label)
    return is_extra or len(priced) > 2 * len(bands)


def _names_an_attribute(setting: Setting) -> bool:
    # In a longer label, the attribute may be what an order is about: "Lock this topic".
    is_short = len(setting.label.split()) <= (1 if setting.kind == "flag" else _NOUN_PHRASE)
    is_named = phrases("filter_name").within(setting.name) and not is_command(setting.name)
    return is_named or (is_short and phrases("filter_name").within(setting.label))


def _one_includes_another(labels: Sequence[str]) -> bool:
    """As "Current and former licences" does "Current licences"."""
    word_sets = [set(plain_words(label).split()) for label in labels]
    return any(words < others for words in word_sets for others in word_sets)


def _is_in_results(setting: Setting, columns: Mapping[str, Collection[str]]) -> bool:
    """Whether the results have a column of that name, or show the options as values."""
    names = {plain_words(setting.label), plain_words(setting.name)} - {""}
    values = set(map(plain_words, setting.options or [setting.label])) - {""}
    for header, cells in columns.items():
        seen = set(map(plain_words, cells))
        if plain_words(header) in names or seen & values:
            return True
    return False
