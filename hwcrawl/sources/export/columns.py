"""Writes an export's rows as the result page would show them.

Each of the page's columns, and the record's link, must follow from the export's values by one
formula: some fixed text around a few of them. A formula is drawn from one record that both show,
and must then hold for all such records. Where there is none, or the records cannot decide between
two, the export is of no use, since it would give cells that the page does not.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from hwcrawl.languages import phrases, plain_words
from hwcrawl.results import Row
from hwcrawl.safety.controls import says_it_shows
from hwcrawl.sources.export.spellings import Spelling, plain, spellings_of

Values = Mapping[str, str]
"""One row of an export."""
Look = tuple[str, ...]

_OWN_LINK = ""
_MOST_VALUES_IN_A_CELL = 3
_MOST_CANDIDATES = 8
_EXAMPLES = 3
_FEWEST_PAIRS = 3
_NEEDS_ESCAPE = re.compile(r"[^A-Za-z0-9_-]")


class Value(NamedTuple):
    column: str
    spell: Spelling

    def of(self, values: Values) -> str:
        return self.spell(values.get(self.column, ""))


class Formula(NamedTuple):
    parts: tuple[str | Value, ...]

    @property
    def values(self) -> list[Value]:
        return [part for part in self.parts if isinstance(part, Value)]

    def write(self, values: Values) -> str:
        """A page leaves out the text around a value that is missing."""
        if self.values and not any(value.of(values) for value in self.values):
            return ""
        return plain("".join(p if isinstance(p, str) else p.of(values) for p in self.parts))


class Pair(NamedTuple):
    """One record by both routes."""

    shown: Values
    exported: Values


@dataclass(frozen=True)
class ColumnMap:
    formulas: Mapping[str, Formula]
    """By the page's column."""
    exported_columns: tuple[str, ...]
    seen_in_links: frozenset[str]
    """The characters that links were seen to carry. The site may escape others in its own way."""

    @property
    def adds_columns(self) -> bool:
        return not self._shown_columns.issuperset(self.exported_columns)

    def row(self, values: Values) -> Row:
        """The page's row. Its further columns are only for the feed, so they are `wanted`."""
        cells = {name: formula.write(values) for name, formula in self.formulas.items()}
        url = cells.pop(_OWN_LINK, "")
        further = {
            f"{name} (export)" if name in cells else name: text
            for name, text in values.items()
            if name not in self._shown_columns
        }
        return Row(cells, url or None, further or None)

    def look(self, row: Row) -> Look:
        """What tells a row from others, and is the same by both routes."""
        cells = _with_link(row)
        return tuple(cells.get(name, "") for name in self.formulas)

    def can_write(self, values: Values) -> bool:
        return _characters_in_links(self.formulas, [values]) <= self.seen_in_links

    @cached_property
    def _shown_columns(self) -> set[str]:
        """Those that the page gives as they are. Its spelling of a date may lose the time."""
        in_cells = (formula for name, formula in self.formulas.items() if not _is_link(name))
        return {v.column for formula in in_cells for v in formula.values if v.spell is plain}


def learn_columns(
    first_page: Sequence[Row],
    further_rows: Sequence[Row],
    exported: Sequence[Values],
    volatile: frozenset[str],
) -> ColumnMap | None:
    """`further_rows` are from other pages, and need not be in the export."""
    pairs = _pairs(list(map(_with_link, first_page)), list(map(_with_link, further_rows)), exported)
    if len(pairs) < _FEWEST_PAIRS:
        return None
    formulas: dict[str, Formula] = {}
    for name in dict.fromkeys(name for pair in pairs for name in pair.shown):
        if name not in volatile:
            if (formula := _formula_for(name, pairs, exported)) is None:
                return None
            formulas[name] = formula
    seen = _characters_in_links(formulas, [pair.exported for pair in pairs])
    return ColumnMap(
        formulas, tuple(dict.fromkeys(c for v in exported for c in v)), frozenset(seen)
    )


def _pairs(
    first_page: Sequence[Values], further: Sequence[Values], exported: Sequence[Values]
) -> list[Pair]:
    """By a column whose values name the records in both, or else by their order."""
    for column in exported[0]:
        by_key = {plain(values.get(column, "")): values for values in exported}
        if len(by_key) < len(exported):
            continue
        for name in first_page[0]:
            keys = {row.get(name, "") for row in first_page}
            if len(keys & by_key.keys()) == min(len(first_page), len(exported)):
                rows = [*first_page, *further]
                return [Pair(row, by_key[row[name]]) for row in rows if row.get(name) in by_key]
    return list(map(Pair, first_page, exported))


def _formula_for(name: str, pairs: Sequence[Pair], exported: Sequence[Values]) -> Formula | None:
    texts = {pair.shown.get(name, "") for pair in pairs}
    if texts == {""}:
        namesakes = [column for column in exported[0] if _are_alike(name, column)]
        candidates = [Formula((Value(column, plain),)) for column in namesakes] or [Formula(())]
    else:
        candidates = list(_drawn_formulas(name, pairs))
    fitting = [
        formula
        for formula in candidates
        if all(formula.write(pair.exported) == pair.shown.get(name, "") for pair in pairs)
    ]
    # A formula with no value in it has only been fitted to rows that happen to be alike.
    fitting = [formula for formula in fitting if formula.values or not formula.parts]
    if fitting:
        return _least_doubtful(name, fitting, exported)
    # Any other text that happens to be the same in these rows is data that the export lacks.
    has_link = all(f"{name} url" in pair.shown for pair in pairs)
    is_caption = has_link and len(texts) == 1 and _is_link_caption(*texts)
    return Formula(tuple(texts)) if is_caption else None


def _drawn_formulas(name: str, pairs: Sequence[Pair]) -> Iterator[Formula]:
    """Guesses from a few records, made of the values that every record's cell holds."""
    filled = [pair for pair in pairs if pair.shown.get(name)]
    held = []
    for column in dict.fromkeys(column for pair in filled for column in pair.exported):
        example = next(filter(None, (pair.exported.get(column) for pair in filled)), None)
        spelt = (Value(column, spell) for spell in spellings_of(example)) if example else ()
        held += [v for v in spelt if all(v.of(p.exported) in p.shown[name] for p in filled)]
    # A long value is the least likely to stand in a cell by chance.
    held.sort(key=lambda value: -sum(len(value.of(pair.exported)) for pair in filled))
    examples = sorted(filled, key=lambda pair: -len(pair.shown[name]))[:_EXAMPLES]
    for size in range(1, _MOST_VALUES_IN_A_CELL + 1):
        for values in combinations(held[:_MOST_CANDIDATES], size):
            if len({value.column for value in values}) == size:
                yield from (_drawn(pair.shown[name], values, pair.exported) for pair in examples)


def _drawn(text: str, values: Sequence[Value], exported: Values) -> Formula:
    """The text, with each value put in the last place where it stands."""
    parts: list[str | Value] = [text]
    for value in values:
        spelt = value.of(exported)
        for place, part in reversed(list(enumerate(parts))):
            if spelt and isinstance(part, str) and spelt in part:
                before, _, after = part.rpartition(spelt)
                parts[place : place + 1] = before, value, after
                break
    return Formula(tuple(part for part in parts if part))


def _least_doubtful(
    name: str, fitting: Sequence[Formula], exported: Sequence[Values]
) -> Formula | None:
    """The simplest formula, unless one as simple takes another column and gives other cells."""

    def fixed_text(formula: Formula) -> int:
        return sum(len(part) for part in formula.parts if isinstance(part, str))

    least = min(map(fixed_text, fitting))
    simplest = [formula for formula in fitting if fixed_text(formula) == least]
    named = [f for f in simplest if any(_are_alike(name, value.column) for value in f.values)]
    best, *others = named or simplest
    # The plain spelling needs no defence against others of the same values.
    is_plain = all(value.spell is plain for value in best.values)
    rivals = [f for f in dict.fromkeys(others) if not (is_plain and _same_columns(f, best))]
    differ = any(f.write(values) != best.write(values) for f in rivals for values in exported)
    return None if differ else best


def _same_columns(one: Formula, other: Formula) -> bool:
    return [value.column for value in one.values] == [value.column for value in other.values]


def _characters_in_links(formulas: Mapping[str, Formula], rows: Sequence[Values]) -> set[str]:
    columns = [v.column for name, each in formulas.items() if _is_link(name) for v in each.values]
    texts = (values.get(column, "") for values in rows for column in columns)
    return {character for text in texts for character in _NEEDS_ESCAPE.findall(text)}


def _with_link(row: Row) -> Values:
    return row.cells | {_OWN_LINK: row.url} if row.url else row.cells


def _is_link(name: str) -> bool:
    return name == _OWN_LINK or name.endswith(" url")


def _is_link_caption(text: str) -> bool:
    """As "PDF" and "View" are. "Open" may as well be a record's state."""
    return says_it_shows(text) and not phrases("state").equals(text)


def _are_alike(name: str, column: str) -> bool:
    return plain_words(name) == plain_words(column)
