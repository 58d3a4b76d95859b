"""Values to try in a field whose column is not yet known.

They come from the user, records already seen, the control, its label and the page. A refused value
is not a refused field, so a date or a number is offered in one spelling and width after another.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from itertools import chain, count, filterfalse, islice
from string import printable
from typing import NamedTuple

from hwcrawl.forms import Field, Role, ValueType
from hwcrawl.probing.columns import likely_columns
from hwcrawl.probing.filters import (
    ISO,
    ChoiceFilter,
    Filter,
    RangeFilter,
    TextFilter,
    bounds_of,
    lenient_operator,
)
from hwcrawl.probing.scales import Dates, Numbers, Scale, Years
from hwcrawl.query import Match, Span, Term, Words
from hwcrawl.results import Row
from hwcrawl.sources.form_values import FormValues
from hwcrawl.where import Condition

_DATE_SPELLINGS = (
    ISO,
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%Y/%m/%d",
    "%Y%m%d",
    "%d %b %Y",
)
_PLACEHOLDER_PARTS = {
    "[yaj]{4}": "%Y",
    r"yy|(?<=mm[-/. ])(?:aa|jj)": "%y",
    r"\b(?:mon|mmm)\b": "%b",
    "mm": "%m",
    "dd|jj|tt|gg": "%d",
}
_BEGINNINGS = ("a", "ma", "mar", "s", "st", "con", "1", "an", "smith", "be", "pro", "e", "20")
_OTHER_INITIALS = ("m", "b", "d", "c", "j")
_STRICT_BEGINNINGS = ("S", "s*", "s%", "Mar", "MAR", "mar*", "mar%")
"""For a box that minds case, or that takes a beginning only with a wildcard."""
_MOST_SUBJECTS = 4
_OTHER_LANGUAGES = ("de", "и", "der", "的", "の", "i", "في")
"""A stock page is often in English, whatever language the records are in."""
_BY_TYPE = {
    ValueType.NUMBER: ("1", "10", "100", "1000", "2"),
    ValueType.CODE: ("1", "A", "10001", "100", "0001", "A1", "12345678", "9780306406157"),
    ValueType.EMAIL: ("a@example.org",),
    ValueType.TIME: ("12:00",),
    ValueType.MONTH: ("2020-01", "01/2020", "1"),
    ValueType.DATETIME: ("2020-01-01T00:00", "2020-01-01 00:00"),
}
_PATTERN_PART = re.compile(
    r"(?P<atom>\\.|\[[^\]^][^\]]*\]|[^\\\[()|{}+*?^$])(?:\{(?P<least>\d\d?)(?:,\d*)?\}|[+*?])?"
)
YEAR = re.compile(r"(?:19|20)\d\d")
# Databases refuse dates before 1753, 1900 or 1970. These are leap years, so any day is in them.
_EXTREME_YEARS = ((1004, 2096), (1904, 2096), (1972, 2036))
WILDCARDS = ("*", "%")
WIDTHS = (3650, 365, 90, 31, 28, 7, 1)
"""The usual limits, in ticks, on how much one range may cover."""


class Guess(NamedTuple):
    filter: Filter
    term: Term

    @property
    def form_values(self) -> FormValues:
        return self.filter.fill(self.term)


class Guesses:
    """One field's guesses: series of like values, each tried until the site refuses one."""

    def __init__(self, field: Field, given: str | None, words: Sequence[str]) -> None:
        self.field = field
        self.current: Guess | None = None
        self._all = partial(_series, field, given, words)
        self.restart()

    def restart(self, rows: Sequence[Row] = ()) -> None:
        """Begin again, with the cells of `rows` in the columns named most like the field."""
        columns = likely_columns(self.field, rows)[:3]
        cells = (next(cell for row in rows if (cell := row.cells.get(name))) for name in columns)
        self._series = list(self._all(seen=list(cells)))
        self.advance(refused=False)

    def first(self, n: int) -> list[Guess]:
        return list(islice(chain.from_iterable(self._all()), n))

    def advance(self, refused: bool) -> None:
        if refused and len(self._series) > 1:
            del self._series[0]
        elif refused and self._series and self.current and _is_small_word(self.current):
            # An index that refuses one stop word refuses the rest.
            self._series[0] = filterfalse(_is_small_word, self._series[0])
        while self._series and not (guess := next(self._series[0], None)):
            del self._series[0]
        self.current = guess if self._series else None


def _is_small_word(guess: Guess) -> bool:
    """One character of a script without spaces is a whole word."""
    word = "".join(guess.term.words) if isinstance(guess.term, Words) else ""
    return word.isalnum() and word.isascii() and len(word) <= 3


def is_range(field: Field) -> bool:
    """Whether the field takes spans: a pair of bounds, or one box for a day or a year."""
    if field.role is Role.TEXT:
        return field.value_type in (ValueType.DATE, ValueType.YEAR) and not field.subject
    return field.role is Role.RANGE and bool(field.low and field.high)


def spellings(field: Field, scale: Scale) -> list[str]:
    """The ways in which the form may want a value written, likeliest first."""
    if isinstance(scale, Numbers):
        return [".", ","] if scale.decimals else ["."]
    bound = bounds_of(field)[0]
    if bound.parts:
        return [ISO]
    hint = f"{bound.hints.placeholder or ''} {field.label}".lower()
    for part, code in _PLACEHOLDER_PARTS.items():
        hint = re.sub(part, code, hint)
    hinted = re.findall(r"%[Yymbd](?:[-/. ]?%[Yymbd]){2}", hint)
    default = str(field.default.get(bound.name, ""))
    marks = set(re.sub(r"\d", "", default))
    hinted += [s.replace("%y", "%Y") for s in hinted]  # Date pickers write a whole year as "yy".
    hinted.sort(key=lambda spelling: "%y" in spelling)
    like_default = [s for s in _DATE_SPELLINGS if marks and marks <= set(s)]
    return list(dict.fromkeys([*hinted, *like_default, *_DATE_SPELLINGS]))


def blind_scales(field: Field) -> list[Scale]:
    """The scales that a range may have, by its markup alone."""
    if field.value_type in (ValueType.DATE, ValueType.DATETIME):
        # A box that is named for a date may take only a year.
        return [Dates()] if bounds_of(field)[0].parts else [Dates(), Years()]
    if field.value_type is ValueType.YEAR:
        return [Years()]
    return [Numbers()] if field.value_type is ValueType.NUMBER else [Numbers(), Dates()]


def widest(filter_: RangeFilter) -> Span:
    """A closed span that should hold every value."""
    low, high = 0, 10**9
    if isinstance(filter_.scale, Dates):
        low, high = date(1900, 1, 13).toordinal(), date(2099, 12, 31).toordinal()
    elif isinstance(filter_.scale, Years):
        low, high = 1000, 2099
    bounds = filter_.attribute.bounds
    return Span(
        low if bounds.low is None else bounds.low, high if bounds.high is None else bounds.high
    )


def extreme_values(field: Field) -> list[FormValues]:
    """For the bounds that come filled in, values beyond every record; the most extreme first."""
    ends = [(end, is_low) for end, is_low in ((field.low, True), (field.high, False)) if end]
    filled = [(end.name, str(field.default.get(end.name) or ""), is_low) for end, is_low in ends]
    tries = [
        {name: _moved(text, years[not is_low], is_low) for name, text, is_low in filled if text}
        for years in _EXTREME_YEARS
    ]
    distinct = {tuple(values.values()): values for values in tries if values}
    return [FormValues(values, tuple(values.values())) for values in distinct.values()]


def _moved(bound: str, year: int, is_low: bool) -> str:
    """A date keeps the form's own spelling, and only its year changes."""
    if YEAR.search(bound):
        return YEAR.sub(str(year), bound, count=1)
    return "0" if is_low else str(10**9)


def objection_to(field: Field, sample: str) -> str | None:
    """Why a user's sample cannot be put into a field, if it cannot."""
    scales = blind_scales(field) if is_range(field) else []
    filters: list[Filter] = [RangeFilter.of(field, scale, ISO) for scale in scales]
    objection = None
    for filter_ in filters or [ChoiceFilter.of(field)] * (field.role is Role.CHOICE):
        try:
            filter_.term(Condition(field.name, sample))
        except ValueError as problem:
            objection = objection or str(problem)
        else:
            return None
    return objection


def _series(
    field: Field, given: str | None, words: Sequence[str], seen: Sequence[str] = ()
) -> Iterator[Iterator[Guess]]:
    if is_range(field) or field.role is Role.RANGE:
        yield from _range_series(field, given)
    elif field.role is Role.TEXT:
        match = Match.WORDS if field.is_keywords else Match.PREFIX
        ways = [TextFilter.of(field, match, beside) for beside in _ways_to_search(field)]
        texts = [*seen, *_texts(field, words)]
        ours = (guess for text in texts for way in ways for guess in _as_guesses(way, [text]))
        yield chain(_as_guesses(TextFilter.of(field, match), filter(None, [given])), ours)
    else:
        options = [option.value for option in field.options]
        yield _as_guesses(ChoiceFilter.of(field), [*filter(None, [given]), *options])


def _ways_to_search(field: Field) -> list[FormValues]:
    """A guess is seldom a whole value, and the column that a box opens with may hold only codes."""
    operator, subject = lenient_operator(field), field.subject
    if subject is None:
        return [operator]
    columns = sorted(
        (option.value for option in subject.options), key=lambda v: v != subject.default
    )
    chosen = columns[:_MOST_SUBJECTS] if subject.everything is None else [subject.everything]
    return [operator | FormValues({subject.name: column}) for column in chosen]


def _as_guesses(filter_: Filter, texts: Iterable[str]) -> Iterator[Guess]:
    for text in texts:
        try:
            yield Guess(filter_, filter_.term(Condition(filter_.field.name, text)))
        except ValueError:
            continue


def _texts(field: Field, words: Sequence[str]) -> list[str]:
    hints = field.hints
    example = re.search(
        r"(?:e\.?g\.?|example|z\. ?b\.|ex\.|ej\.):? *([^,;)]+)", hints.placeholder or "", re.I
    )
    offered = [
        *hints.datalist[:3],
        *(example.groups() if example else ()),
        field.default.get(field.name),
        _made_to_fit(hints.pattern or ""),
        hints.min or hints.max,
        hints.placeholder if re.search(r"\d", hints.placeholder or "") else None,
    ]
    ours = [word for pair in zip(words, _BEGINNINGS, strict=False) for word in pair]
    ours[6:6] = _OTHER_LANGUAGES
    if not field.is_keywords:
        ours = [*_BY_TYPE.get(field.value_type, ()), *_BEGINNINGS, *_OTHER_INITIALS]
    ours[6:6] = WILDCARDS
    later = 8 + len(_OTHER_LANGUAGES) * field.is_keywords
    ours[later:later] = _STRICT_BEGINNINGS
    fitting = [
        text
        for text in [*offered, *ours, *words[:40], hints.placeholder]
        if isinstance(text, str)
        and (hints.min_length or 1) <= len(text) <= (hints.max_length or 99)
    ]
    return sorted(dict.fromkeys(fitting), key=lambda text: not _fits(text, hints.pattern))


def _made_to_fit(pattern: str) -> str:
    """A text that fits a pattern of characters, classes and counts; empty for any other."""
    pattern = pattern.removeprefix("^").removesuffix("$")[:200]
    if _PATTERN_PART.sub("", pattern):
        return ""
    text = ""
    for part in _PATTERN_PART.finditer(pattern):
        with suppress(re.error):
            fitting = (each for each in "1aA" + printable if re.fullmatch(part["atom"], each))
            text += next(fitting, "") * int(part["least"] or 1)
    return text


def _fits(text: str, pattern: str | None) -> bool:
    """Judges by a pattern's simple shape only: a site's own regex could run for ever."""
    shape = re.fullmatch(r"\^?(\\d|\[[\w-]+\])(\{\d{1,2}(,\d{0,2})?\}|[+*])\$?", pattern or "")
    try:
        return not shape or bool(re.fullmatch(shape[0], text))
    except re.error:
        return True


def _range_series(field: Field, given: str | None) -> Iterator[Iterator[Guess]]:
    filters = [
        RangeFilter.of(field, scale, spelling)
        for scale in blind_scales(field)
        for spelling in spellings(field, scale)[:4]
    ]
    rarer = [
        RangeFilter.of(field, scale, spelling)
        for scale in blind_scales(field)
        for spelling in spellings(field, scale)[4:]
    ]
    if given:
        yield from (_as_guesses(filter_, [given]) for filter_ in filters)
    if filters[0].attribute.max_width is None:
        yield from (iter([Guess(filter_, widest(filter_))]) for filter_ in filters)
    for width in (28, 1) if filters[0].attribute.max_width is None else (1,):
        with_rarer = [*filters, *rarer] if width > 1 else filters
        yield from (_windows(filter_, width) for filter_ in with_rarer)


def _windows(filter_: RangeFilter, width: int) -> Iterator[Guess]:
    """Narrow spans, ever further back from the present, or up from the least number."""
    span, today = widest(filter_), date.today()
    assert span.low is not None and span.high is not None
    # A site may keep only its last few days. A month ends alike for a run that is resumed.
    last_day = today.toordinal() - (1 if width == 1 else today.day)
    present = {Dates: last_day, Years: today.year - 1}
    start = present.get(type(filter_.scale))
    for step in count():
        distance = width * (step + int(1.3**step) - 1)
        high = (
            span.low + distance + width - 1 if start is None else min(start, span.high) - distance
        )
        if high not in span:
            return
        yield Guess(filter_, Span(max(span.low, high - width + 1), high))
