"""Controls that qualify a field: how its value is compared, and which column it searches."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hwcrawl.forms import field_words as words
from hwcrawl.forms.controls import Option
from hwcrawl.forms.model import Op, Operator, Subject
from hwcrawl.forms.widgets import Widget
from hwcrawl.languages import Phrases, phrases, plain_words

_SYMBOLS = {
    Op.EQUAL: ("=", "=="),
    Op.NOT_EQUAL: ("!=", "<>", "≠"),
    Op.AT_LEAST: (">=", "≥", "=>"),
    Op.AT_MOST: ("<=", "≤", "=<"),
    Op.ABOVE: (">",),
    Op.BELOW: ("<",),
    Op.BETWEEN: ("><",),
}
# Looked for anywhere in an option, in this order: "does not contain" must not read as "contain".
_PHRASES: dict[Op | None, Phrases] = {
    None: phrases("operator_other"),
    Op.NOT_EMPTY: phrases("operator_not_empty"),
    Op.IS_EMPTY: phrases("operator_is_empty"),
    Op.NOT_CONTAINS: phrases("operator_not_contains"),
    Op.NOT_EQUAL: phrases("operator_not_equal"),
    Op.ALL_WORDS: phrases("operator_all_words"),
    Op.ANY_WORD: phrases("operator_any_word"),
    Op.PHRASE: phrases("operator_phrase"),
    Op.PREFIX: phrases("operator_prefix"),
    Op.SUFFIX: phrases("operator_suffix"),
    Op.CONTAINS: phrases("operator_contains"),
    Op.AT_LEAST: phrases("operator_at_least"),
    Op.AT_MOST: phrases("operator_at_most"),
}
# These are common words, so they count only as the whole of an option.
_WORDS = {
    Op.EQUAL: phrases("operator_word_equal"),
    Op.ABOVE: phrases("operator_word_above"),
    Op.BELOW: phrases("operator_word_below"),
    Op.AT_LEAST: phrases("operator_word_at_least"),
    Op.AT_MOST: phrases("operator_word_at_most"),
    Op.BETWEEN: phrases("operator_word_between"),
    Op.LIKE: phrases("operator_word_like"),
    Op.ONE_OF: phrases("operator_word_one_of"),
    Op.IS_EMPTY: phrases("operator_word_is_empty"),
    Op.ALL_WORDS: phrases("operator_word_all_words"),
    Op.ANY_WORD: phrases("operator_word_any_word"),
}
_CONNECTIVE = phrases("connective")
_MOST_OPTIONS = 40


def op_in(label: str) -> Op | None:
    """The comparison that a label spells out."""
    return next((op for op, wording in _PHRASES.items() if wording.within(label)), None)


def as_operator(widget: Widget) -> Operator | None:
    if not widget.is_single_choice or len(widget.options) > _MOST_OPTIONS:
        return None
    ops = [(op, option.value) for option in widget.options if (op := _op_of(option))]
    options: dict[Op, str] = {}
    for op, value in ops:
        options.setdefault(op, value)
    if {Op.EQUAL, Op.CONTAINS, Op.PREFIX} & options.keys():
        # Among comparisons, a bare "any" or "all" lifts the filter.
        lifted = {option.value for option in widget.options if words.ANY.equals(option.label)}
        options = {op: value for op, value in options.items() if value not in lifted}
    if len(options) < 2 or 5 * len(ops) < 2 * len(widget.options):
        return None
    default = next((op for op, value in ops if value in widget.initial), None)
    if default in options:
        options[default] = widget.initial[0]
    return Operator(widget.name, options, default)


def is_connective(widget: Widget) -> bool:
    """Whether it is only AND, OR, NOT: between several boxes, that joins boxes and not words."""
    return len(widget.options) > 1 and all(_CONNECTIVE.equals(o.label) for o in widget.options)


def as_subject(widget: Widget) -> Subject | None:
    if not widget.is_single_choice or len(widget.choices) < 2:
        return None
    sample = widget.options[:_MOST_OPTIONS]
    columns = sum(words.COLUMN_NAME.within(option.label) for option in sample)
    is_named = words.SUBJECT_NAME.equals(widget.label) or (
        words.SUBJECT_NAME.within(widget.key) and (columns or _is_bare(widget))
    )
    if not is_named and (columns < 2 or 5 * columns < 2 * len(sample)):
        return None
    everything = widget.any_option
    if everything and not words.ANY.within(*everything) and not words.KEYWORDS.within(*everything):
        everything = None  # A prompt, such as "- column -".
    everything = everything or next((o for o in sample if words.ANY.starts(o.label)), None)
    everything = everything or _covering(sample)
    options = tuple(option for option in widget.choices if option != everything)
    default = widget.initial[0] if widget.initial else None
    return Subject(widget.name, options, everything.value if everything else None, default)


def _covering(options: Sequence[Option]) -> Option | None:
    """An option such as "Title and text", which takes in another."""
    named = {option: set(plain_words(option.label).split()) for option in options}
    joined = (o for o in options if re.search(r"[&+,]| (?:and|or|und|et|y) ", o.label))
    return next((o for o in joined if any(set() < n < named[o] for n in named.values())), None)


def _is_bare(widget: Widget) -> bool:
    """Whether no label says that it is something else, as with Drupal's `field_colour`."""
    return widget.label == widget.name or words.KEYWORDS.within(widget.label)


def _op_of(option: Option) -> Op | None:
    label = option.label or option.value
    for op, wording in _PHRASES.items():
        if wording.within(label):
            return op
    by_symbol = (op for op, symbols in _SYMBOLS.items() if label in symbols)
    by_word = (op for op, whole in _WORDS.items() if whole.equals(label))
    # Programmers name values in English, whatever the page's language.
    by_value = (op for op in (Op.ALL_WORDS, Op.ANY_WORD) if _is_logic(option.value, op))
    return next(by_symbol, None) or next(by_word, None) or next(by_value, op_in(option.value))


def _is_logic(value: str, op: Op) -> bool:
    return len(value) > 1 and _WORDS[op].equals(value)
