"""Finds out how a text box compares: whole value, prefix, substring or keywords.

A word from a known record is typed whole, without its ends, and without its tail. Which of these
still find something, and where the text stands in what they find, tells the kind of match.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from hwcrawl.forms import Field, Op
from hwcrawl.probing.columns import holds, is_measure, likely_columns, likeness
from hwcrawl.probing.filters import TextFilter, lenient_operator, plain
from hwcrawl.probing.guesses import WILDCARDS
from hwcrawl.probing.prober import NONSENSE, Experiment, Probe
from hwcrawl.query import Match, Term, Words
from hwcrawl.sources.form_values import NO_VALUES, FormValues
from hwcrawl.text import grams

_MOST_SAMPLES = 4
_LONG_ENOUGH = 6
_FIRST_WORD = re.compile(r"^\w+")
_LATER_WORD = re.compile(r"(?<= )[^\W\d_]+\b")
_MOST_ALTERNATIVES = 32


async def learn_text(experiment: Experiment, field: Field) -> tuple[TextFilter, Term] | None:
    """The filter, and a term that has matches."""
    columns = likely_columns(field, experiment.known.rows)
    if field.is_keywords or field.subject:
        columns.sort(
            key=lambda c: (is_measure(experiment.known.rows, c), -_wordiness(experiment, c))
        )
    columns.sort(key=lambda column: plain(column) != plain(field.label))
    samples = [(c, p) for c in columns for p in _patterns(field, experiment.column(c))]
    for column, pattern in samples[:_MOST_SAMPLES]:
        found = TextFilter.of(field, Match.EQUAL, _beside(field, column, experiment.known))
        cell, word = _sample(experiment.column(column), pattern)
        if not word:
            continue
        probe = await experiment.ask(found, word)
        cells = [row.cells.get(column, "") for row in probe.rows]
        only_starts = cells and all(text.casefold().startswith(word) for text in cells)
        if pattern is _LATER_WORD and only_starts:
            continue  # It found other records, that happen to start with it.
        if probe.matched and await is_heeded(experiment, found, probe):
            return await _classify(experiment, found, word, probe, is_first=pattern is _FIRST_WORD)
        if pattern is _FIRST_WORD and cell != word and not probe.rows:
            whole = await experiment.ask(found, cell)
            if whole.rows and not experiment.was_ignored(whole):
                return _shown(found, whole, cell.casefold().__eq__), cell
    return None


async def is_heeded(experiment: Experiment, found: TextFilter, probe: Probe) -> bool:
    """A word that every record holds looks ignored, but nonsense then tells."""
    if not (experiment.was_ignored(probe) or experiment.only_sorts(probe)):
        return True
    if (nonsense := await experiment.ask(found, NONSENSE)).matched and not experiment.was_ignored(
        nonsense
    ):
        # The box changes how records are shown, so these rows will not be seen again.
        experiment.prober.dismiss(probe)
        experiment.prober.dismiss(nonsense)
        return False
    return not (nonsense.reading and (nonsense.reading.rows or nonsense.reading.overflow))


def as_keywords(found: TextFilter) -> TextFilter:
    return found.showing(None).having(match=Match.WORDS)


async def learn_keyword_syntax(experiment: Experiment, found: TextFilter, word: str) -> TextFilter:
    """How to say OR and a prefix in a box that finds `word`."""
    operator = found.field.operator
    joiners = [(joiner, NO_VALUES) for joiner in (" OR ", " | ", " or ", " ")]
    if operator and Op.ANY_WORD in operator.options:
        joiners.insert(0, (" ", FormValues({operator.name: operator.options[Op.ANY_WORD]})))
    alone = await experiment.ask(found, Words((word,)))
    for any_of in joiners:
        joined = replace(found, any_of=any_of)
        probe = await experiment.ask(joined, Words((NONSENSE, word), any_of=True))
        # More matches than the word alone would mean that "OR" was searched for.
        if probe.rows and not (probe.exceeds(alone) and any_of[0].strip()):
            found = joined.having(max_any_of=_MOST_ALTERNATIVES)
            break
    head = _head(found, word)
    bare = await experiment.ask(found, Words((head,)))
    for wildcard in WILDCARDS if head != word and not found.attribute.has_prefix else ():
        starred = replace(found, wildcard=wildcard)
        if (await experiment.ask(starred, Words((head,), prefix=True))).exceeds(bare):
            return starred.having(has_prefix=True)
    return found


async def learn_wildcard(experiment: Experiment, found: TextFilter, value: str) -> TextFilter:
    """A box that takes only whole names may take their beginnings with a wildcard."""
    head = _head(found, value)
    for wildcard in WILDCARDS if found.column and head.isalpha() and head != value else ():
        starred = replace(found, wildcard=wildcard)
        probe = await experiment.ask(starred, head)
        if _shown(starred, probe, lambda text: text.startswith(head.casefold())).column:
            least = await _shortest_start(experiment, starred, head)
            return starred.having(match=Match.PREFIX, min_length=least)
    return found


async def _classify(
    experiment: Experiment, found: TextFilter, word: str, whole: Probe, is_first: bool
) -> tuple[TextFilter, Term]:
    shortest, folded = found.attribute.min_length, word.casefold()
    inner = word[1:-1] if len(word) >= max(_LONG_ENOUGH, shortest + 2) else word[1:]
    column = _shown(found, whole, folded.__eq__).column
    part = await experiment.ask(found, inner) if inner else whole
    is_piece = inner and not _lists_only_itself(part, inner, column)
    if is_piece and _finds_inside(whole, word, part, inner):
        shown = _shown(found, whole, lambda text: folded in text)
        if least := await _shortest_fragment(experiment, shown, inner):
            return shown.having(match=Match.CONTAINS, min_length=least), word
    head = _head(found, word)
    started = await experiment.ask(found, head) if head != word else whole
    if not started.accepted and head != word[:-1]:
        started = await experiment.ask(found, head := word[:-1])
    if started.matched and head != word and not _lists_only_itself(started, head, column):
        start = head.casefold()
        shown = _shown(
            found, started if started.rows else whole, lambda text: text.startswith(start)
        )
        if is_first and shown.column and shown.column not in experiment.prober.layout.volatile:
            least = await _shortest_start(experiment, found, head)
            return shown.having(match=Match.PREFIX, min_length=least), word
        found = found.having(has_prefix=_starts_longer_words(started, start))
    elif (shown := _shown(found, whole, folded.__eq__)).column:
        # A form's only box passes for one of keywords, even where it is labelled "Surname".
        is_own_column = plain(shown.column) == plain(found.field.label)
        has_single_words = all(" " not in cell for cell in experiment.column(shown.column))
        if not found.field.is_keywords or (is_own_column and has_single_words):
            return shown, word
    return as_keywords(found), Words((word,))


def _lists_only_itself(probe: Probe, piece: str, column: str | None) -> bool:
    """Whether a piece of a value found nothing longer. The 20 of 2000 is a whole number too."""
    cells = [row.cells.get(column, "") for row in probe.rows] if column else []
    return bool(cells) and all(len(cell) <= len(piece) for cell in cells)


def _finds_inside(whole: Probe, word: str, part: Probe, inner: str) -> bool:
    """Whether a piece of a word was found as such. A lenient engine finds something else for it."""

    def rows_showing(probe: Probe, text: str) -> int:
        return sum(text.casefold() in " ".join(row.cells.values()).casefold() for row in probe.rows)

    results_show_matches = 2 * rows_showing(whole, word) > len(whole.rows)
    # A few rows may show it by chance, since the whole word is one that the site has.
    is_seldom_shown = 4 * rows_showing(part, inner) < len(part.rows)
    return part.matched and not (results_show_matches and is_seldom_shown)


async def _shortest_fragment(experiment: Experiment, found: TextFilter, inner: str) -> int | None:
    """The shortest piece from inside a word that matches. A fuzzy engine matches none."""
    texts = experiment.column(found.column or "") or [
        " ".join(r.cells.values()) for r in experiment.known.rows
    ]
    insides = [word[1:] for text in texts for word in re.findall(r"\w+", text.casefold())]
    for length in range(max(1, found.attribute.min_length), min(len(inner), 4) + 1):
        pieces = Counter(piece for inside in insides for piece in grams(inside, length))
        piece = max(grams(inner.casefold(), length), key=pieces.__getitem__)
        if (await experiment.ask(found, piece)).matched:
            return length
    return None


async def _shortest_start(experiment: Experiment, found: TextFilter, head: str) -> int:
    for length in range(max(1, found.attribute.min_length), len(head)):
        if (await experiment.ask(found, head[:length])).matched:
            return length
    return len(head)


def _head(found: TextFilter, word: str) -> str:
    return word[: max(found.attribute.min_length, min(4, len(word) - 2), 1)]


def _starts_longer_words(probe: Probe, start: str) -> bool:
    """Whether the matches hold longer words only, which a stemmer alone would not explain."""
    text = " ".join(cell for row in probe.rows for cell in row.cells.values()).casefold()
    tails = re.findall(rf"\b{re.escape(start)}(\w*)", text)
    return bool(tails) and 2 * sum(len(tail) > 1 for tail in tails) > len(tails)


def _shown(found: TextFilter, probe: Probe, test: Callable[[str], bool]) -> TextFilter:
    """The filter, with the column whose cells all pass the test. A keyword box has none."""
    columns = likely_columns(found.field, probe.rows)
    passing = (c for c in columns if holds(probe.rows, c, lambda cell: test(cell.casefold())))
    return found.showing(next(passing, None))


def _wordiness(experiment: Experiment, column: str) -> float:
    """Titles score highest: they are words, and differ from row to row."""
    cells = experiment.column(column)
    worded = {cell for cell in cells if re.search(r"[^\W\d]{4}", cell) and "/" not in cell[:8]}
    return round(len(worded) / len(experiment.known.rows), 1) - 0.5 * (
        column in experiment.prober.layout.volatile
    )


def _patterns(field: Field, cells: list[str]) -> tuple[re.Pattern[str], ...]:
    """Which words to try. A later word that finds its record rules out a prefix match."""
    is_short = len(_sample(cells, _FIRST_WORD)[1]) < _LONG_ENOUGH
    return (_LATER_WORD, _FIRST_WORD) if field.is_keywords or is_short else (_FIRST_WORD,)


def _sample(cells: list[str], pattern: re.Pattern[str]) -> tuple[str, str]:
    """A cell, and a word of it that is long enough to cut."""
    found = [(cell, word) for cell in cells for word in pattern.findall(cell)]
    cell, word = max(
        found, key=lambda pair: min(len(pair[1]), 8) - (len(pair[1]) > 14), default=("", "")
    )
    # Some engines do not stem a capitalised word.
    return cell, word if pattern is _FIRST_WORD else word.lower()


def _beside(field: Field, column: str, known: Probe) -> FormValues:
    """The operator and the subject to send with the text."""
    if not (subject := field.subject):
        return lenient_operator(field)
    named = max(
        subject.options, key=lambda option: (likeness(column, option.label), -len(option.label))
    )
    usual = known.form_values.values.get(subject.name) or subject.default or named.value
    value = named.value if likeness(column, named.label) > 0.6 else usual
    chosen = value if subject.everything is None else subject.everything
    return lenient_operator(field) | FormValues({subject.name: chosen})
