"""Controls that qualify a field: how its value is compared, and which column it searches."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hwcrawl.forms import field_words as words
from hwcrawl.forms.controls import Option
from hwcrawl.forms.model import Op, Operator, Subject
from hwcrawl.forms.vocabulary import Vocabulary
from hwcrawl.forms.widgets import Widget
from hwcrawl.links import plain_words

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
_PHRASES: dict[Op | None, Vocabulary] = {
    None: Vocabulary(
        """not like, not in, not between, not match*, doesn't match, not start*, not begin*,
        not end*, array"""
    ),
    Op.NOT_EMPTY: Vocabulary("not empty, not null, not blank, nicht leer, non vide, no está vacío"),
    Op.IS_EMPTY: Vocabulary("is empty, is null, is blank, ist leer, est vide, está vacío"),
    Op.NOT_CONTAINS: Vocabulary(
        """not contain*, doesn't contain, none of the, without the words, enthält nicht,
        ne contient pas, no contiene, não contém, non contiene, bevat niet, не содержит, 含まない"""
    ),
    Op.NOT_EQUAL: Vocabulary(
        "is not, not equal*, isn't, ist nicht, ungleich, n'est pas, différent de, no es, не равно"
    ),
    Op.ALL_WORDS: Vocabulary(
        """all words, all the words, all of the*, all these words, all terms, all keywords,
        all search terms, alle wörter*, alle begriffe*, allen begriffen, tous les mots,
        tous les termes, todas las palabras, todas as palavras, tutte le parole, alle woorden,
        wszystkie słowa, все слова, すべてを含む, すべて含む"""
    ),
    Op.ANY_WORD: Vocabulary(
        """any word*, any of the*, any term*, any keyword*, any search term*, at least one,
        eines der, ein wort, einem begriff, un des mots, n'importe quel*, cualquier palabra,
        alguna palabra, cualquiera de, qualquer palavra, almeno una, любое слово, любое из,
        いずれか"""
    ),
    Op.PHRASE: Vocabulary("phrase, expression exacte, frase, wortgruppe, fraza, фраз*, フレーズ"),
    Op.PREFIX: Vocabulary(
        """starts with, start with, starting with, begins with, begin with, beginning with, prefix,
        istartswith, beginnt mit, anfang, commence par, commençant par, empieza*, comienza*,
        começa*, inizia*, begint met, zaczyna*, začíná, начинается, 前方一致, で始まる, 开头,
        前方匹配"""
    ),
    Op.SUFFIX: Vocabulary(
        """ends with, ending with, suffix, iendswith, endet*, finit par, se termine, termina*,
        eindigt, заканчивается, 後方一致, で終わる, 结尾"""
    ),
    Op.CONTAINS: Vocabulary(
        """contain, contains, containing, icontains, substring, partial*, part of, enthält,
        contient, contiene, contém, bevat, zawiera, obsahuje, содержит, 部分一致, 中間一致, を含む,
        包含"""
    ),
    Op.AT_LEAST: Vocabulary(
        """at least, greater than or equal*, greater or equal, on or after, mindestens,
        größer oder gleich, au moins, supérieur ou égal, mayor o igual, не менее"""
    ),
    Op.AT_MOST: Vocabulary(
        """at most, less than or equal*, less or equal, on or before, höchstens,
        kleiner oder gleich, au plus, inférieur ou égal, menor o igual, не более"""
    ),
}
# These are common words, so they count only as the whole of an option.
_WORDS = {
    Op.EQUAL: Vocabulary(
        """is, equal, equals, equal to, is equal to, eq, exact, iexact, exactly, is exactly, on,
        exact match, matches exactly, ist, gleich, genau, exakt, est, égal, égal à, es, igual,
        igual a, exacto, uguale, равно, точно, 完全一致, 等しい, 等于, 精确"""
    ),
    Op.ABOVE: Vocabulary(
        """greater than, is greater than, more than, after, is after, above, gt, größer als, nach,
        supérieur à, après, mayor que, después de, больше, после, 大于"""
    ),
    Op.BELOW: Vocabulary(
        """less than, is less than, smaller than, before, is before, below, lt, kleiner als, vor,
        inférieur à, avant, menor que, antes de, меньше, 小于"""
    ),
    Op.AT_LEAST: Vocabulary("gte, ge, since, from, seit, ab, depuis, desde, 以上"),
    Op.AT_MOST: Vocabulary("lte, le, until, up to, bis, hasta, 以下"),
    Op.BETWEEN: Vocabulary("between, is between, range, zwischen, entre, tra, tussen, между"),
    Op.LIKE: Vocabulary("like, glob, wildcard*, regex*, matches regular expression"),
    Op.ONE_OF: Vocabulary("in, in list, one of, is one of"),
    Op.IS_EMPTY: Vocabulary("empty, blank"),
    Op.ALL_WORDS: Vocabulary("and, all, und, et, y, и"),
    Op.ANY_WORD: Vocabulary("or, any, oder, ou, o, или"),
}
_CONNECTIVE = Vocabulary(
    "and, or, not, and not, und, oder, nicht, und nicht, et, ou, sauf, y, o, no, и, или, не"
)
_MOST_OPTIONS = 40


def op_in(label: str) -> Op | None:
    """The comparison that a label spells out."""
    return next((op for op, phrases in _PHRASES.items() if phrases.within(label)), None)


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
    default = next((op for op, value in ops if value in widget.held), None)
    if default in options:
        options[default] = widget.held[0]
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
    default = widget.held[0] if widget.held else None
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
    for op, phrases in _PHRASES.items():
        if phrases.within(label):
            return op
    by_symbol = (op for op, symbols in _SYMBOLS.items() if label in symbols)
    by_word = (op for op, whole in _WORDS.items() if whole.equals(label))
    # Programmers name values in English, whatever the page's language.
    by_value = (op for op in (Op.ALL_WORDS, Op.ANY_WORD) if _is_logic(option.value, op))
    return next(by_symbol, None) or next(by_word, None) or next(by_value, op_in(option.value))


def _is_logic(value: str, op: Op) -> bool:
    return len(value) > 1 and _WORDS[op].equals(value)
