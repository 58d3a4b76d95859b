"""Recognise the widgets that filter nothing: they arrange the results, or store something."""

from __future__ import annotations

from hwcrawl.forms import field_words as words
from hwcrawl.forms import form_words
from hwcrawl.forms.controls import Control, Option
from hwcrawl.forms.model import Role
from hwcrawl.forms.widgets import Widget
from hwcrawl.languages import Phrases
from hwcrawl.safety.commands import is_command

_USUAL_SIZES = frozenset({10, 20, 25, 50, 100})


def functional_role(widget: Widget) -> Role | None:
    """The widget's role, unless it is a filter or a part of one."""
    if _stores(widget):
        return Role.STORE
    if _is_page_size(widget):
        return Role.PAGE_SIZE
    if _sorts(widget):
        return Role.SORT
    if widget.is_box:
        is_offset = words.OFFSET_NAME.equals(widget.key) and widget.first.value in ("0", "1")
        return Role.DISPLAY if is_offset else None
    if widget.first.multiple and words.COLUMNS.within(*widget.texts, widget.first.legend):
        return Role.COLUMNS
    return Role.DISPLAY if _displays(widget) or _turns_pages(widget) else None


def is_hidden_page_size(control: Control) -> bool:
    is_named = words.PAGE_SIZE.within(control.name) or words.HIDDEN_AMOUNT_NAME.equals(control.name)
    return (
        control.kind == "hidden" and not control.disabled and is_named and _is_size(control.value)
    )


def is_switched_on(store: Widget) -> bool:
    """Whether a widget that stores or sends something does so if it is left alone."""
    if store.is_box or store.first.multiple:
        return any(store.initial)
    chosen = [option for option in store.choices if option.value in store.initial]
    if any(_acts(store, option) for option in store.choices):
        return any(_acts(store, option) for option in chosen)
    return any(not words.OFF.starts(option.label) for option in chosen)


def _stores(widget: Widget) -> bool:
    texts = (*widget.texts, widget.first.node.get("placeholder"))
    if words.STORE.within(*(text for text in texts if not _is_search_by(text))):
        return True
    if words.STORE.starts(widget.first.legend):
        return True
    return len(widget.options) <= 20 and any(_acts(widget, option) for option in widget.choices)


def _is_search_by(text: str) -> bool:
    """ "Find by e-mail" is a filter, though "Get results by e-mail" is not."""
    return form_words.SEARCH.starts(text) and words.EMAIL.within(text) and len(text.split()) <= 3


def _acts(widget: Widget, option: Option) -> bool:
    if words.OFF.starts(option.label):
        return False
    if words.ACTION_NAME.within(*widget.texts) and any(map(is_command, option)):
        return True
    is_document_type = option.label.lower().rstrip("s") == "newsletter" and not widget.is_flag
    return len(widget.options) <= 5 and words.STORE.within(option.label) and not is_document_type


def _is_size(text: str) -> bool:
    return text.isdecimal() and len(text) < 7 and int(text) > 1


def _is_page_size(widget: Widget) -> bool:
    control = widget.first
    if widget.is_box:
        is_amount = words.AMOUNT_NAME.equals(widget.key) and _is_size(control.value)
        is_amount = is_amount and not words.NUMBER.within(control.before, control.legend)
        return is_amount or words.PAGE_SIZE.within(*widget.texts)
    if not widget.is_single_choice or not widget.numbers:
        return False
    shown = widget.choices[0].label
    if words.PAGE_SIZE.within(*widget.texts, control.after, shown):
        return True
    is_usual = len(_USUAL_SIZES.intersection(widget.numbers)) >= 2 and len(widget.numbers) <= 12
    is_named = words.AMOUNT_NAME.equals(widget.key) and not widget.any_option
    return is_usual and (is_named or words.SHOWN.within(*widget.texts, control.after, shown))


def _share(widget: Widget, vocabulary: Phrases) -> float:
    sample = widget.choices[:12]
    return sum(vocabulary.within(option.label) for option in sample) / max(len(sample), 1)


def _sorts(widget: Widget) -> bool:
    if widget.is_box:
        return False
    if widget.is_flag:
        reverses = words.SORT_NAME.equals(widget.key) and words.DIRECTION.within(widget.label)
        return reverses or words.SORT.within(*widget.texts) or words.DIRECTION.equals(widget.label)
    if words.SORT.within(*widget.texts) or words.SORT.starts(widget.options[0].label):
        return True
    directions = _share(widget, words.DIRECTION)
    # "Order" is also a rank in biology, but as a filter it has an "any" option.
    is_named = words.SORT_NAME.equals(*widget.texts) and (directions or not widget.any_option)
    return bool(is_named) or (directions >= 0.5 and len(widget.choices) > 1)


def _displays(widget: Widget) -> bool:
    if widget.is_flag:
        is_narrowing = words.ONLY.within(widget.label) or words.INCLUDE.within(widget.label)
        return not is_narrowing and words.DISPLAY.within(*widget.texts, widget.first.before)
    is_layout = all(words.LAYOUT.starts(option.label) for option in widget.choices)
    if is_layout and _share(widget, words.FILE_FORMAT) and not widget.any_option:
        return True
    if widget.any_option and words.ANY.starts(widget.any_option.label):
        return False  # "View: all, open, closed" is a filter.
    texts = (*widget.texts, widget.first.after)
    return any(words.DISPLAY.starts(text) for text in texts) or words.DISPLAY.within(widget.key)


def _turns_pages(widget: Widget) -> bool:
    """Whether it lists page numbers, each sent as the offset of its first record."""
    pairs = [(option.label, option.value) for option in widget.options]
    if len(pairs) < 3 or not _is_size(pairs[1][1]):
        return False
    size = int(pairs[1][1])
    return size in _USUAL_SIZES and pairs[:3] == [(f"{n + 1}", f"{n * size}") for n in range(3)]
