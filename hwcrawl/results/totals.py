"""The number of matches that a page reports, and what it says of a cap.

Each number outside the records is a `Mention`, scored by the words around it. The samples add what
no word list knows: a number that always agrees with the rows is the total, in any language, and
one that the no-match page shows too is a decoy. Both are remembered by their *cue*, the words on
either side.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hwcrawl.languages import pattern
from hwcrawl.query import Precision, Total
from hwcrawl.results import words

_LONGEST_LINE = 300
_NUMBER = re.compile(
    r"(?<![\d.,:a-z#$€£])(?:\d{1,3}(?:,\d\d)+,\d{3}|\d{1,3}(?:([.,'’ ])\d{3})(?:\1\d{3}){0,3}|"
    r"\d{1,12})(?!\d|[.,:]\d|%)"
)
_DIGIT = re.compile(r"\d")
_QUALIFIER = rf"(?:(?:{words.ABOUT}|{words.AT_LEAST}|{pattern('exactly')}|{words.FOUND}) ?)"
_TO = rf"(?:[-–—~～]|\.\.|{pattern('to')})"
_RANGE = rf"(?<![\d/])(\d[\d.,]*) ?{_TO} ?(\d[\d.,]*)"
_AFTER_RANGE = re.compile(
    rf"{_RANGE}\)? ?(?:\w+ ){{0,2}}\(?{_QUALIFIER}?{words.OF} ?{_QUALIFIER}{{0,2}}$"
)
_BEFORE_RANGE = re.compile(rf"\D{{1,30}}{_RANGE}\D*$")
"""Many languages put the total first, as in "of 300 items, 1-10 are shown"."""
_AFTER_OF = re.compile(rf"(\d+) (?:\w+ )?{words.OF} {_QUALIFIER}{{0,2}}$")
_AFTER_NOUN = re.compile(
    rf"(?:{words.RESULTS}(?: count)?(?: ?[:(\[：]|: ?\()|{words.FOUND} ?[:：]?) ?{_QUALIFIER}?$"
)
_BEFORE_NOUN = re.compile(
    rf"\+?\)? ?(?:[^\W\d]+ ){{0,2}}?(?:{words.RESULTS}|{words.FOUND})(?![a-z])"
)
_COUNT_LABEL = re.compile(
    rf"(?:(?:[^\W\d]+\.? ){{0,3}}(?:{words.RESULTS}|{words.FOUND}) "
    rf"(?!(?:{pattern('for')}|{pattern('per')}|on|with)\b)|{pattern('number_of')} )"
    r"(?:[^\W\d]+ ?){1,4}[:：] ?"
)
"""As in "Items in this collection: 1983", but not "Results for the year: 1983"."""
_IS_FOUND = re.compile(rf"{words.FOUND}|{pattern('matches')}")
_NOT_TOTAL_BEFORE = re.compile(
    rf"(?:{words.PAGE}:? ?(?:\d+ ?{words.OF} ?)?|(?:^|\W)(?:{words.FIRST}|{words.NEXT}|"
    rf"{pattern('not_a_total')}) ?|\d ?{_TO} ?)$"
)
_NOT_TOTAL_AFTER = re.compile(
    rf" ?(?:(?:\w+ )?{pattern('per')} ?{words.PAGE}|"
    rf"{words.PAGE}(?! (?:found|match))(?![a-z])|"
    rf"{pattern('time_or_size')}\b|"
    rf"{_TO} ?\d|{words.OF} ?\d)"
)
_MEASURE = re.compile(rf" ?{pattern('measure')}\b(?! (?:found|match))")
"""Units of a rule such as "at least 3 characters", unless the probes show them to be records."""
_OTHER_SUBJECT = re.compile(rf"\b{pattern('other_subject')}\b")
_ABOUT = re.compile(rf"(?<![a-z]){words.ABOUT} ?$")
_AT_LEAST = re.compile(rf"(?<![a-z]){words.AT_LEAST} ?$")
_OR_MORE = re.compile(rf" ?{words.OR_MORE}")
_CAP = re.compile(rf"(?<![a-z]){words.FIRST} ?$")
_CAP_AFTER = re.compile(rf" {words.FIRST} {words.RESULTS}")
"""The other word order, as in "les 20 premiers résultats"."""
_SHOWN = re.compile(f"{pattern('shown')}|{pattern('matches')}")
_ECHO = rf"""(["'“„«‘=] ?|\b(?:{pattern("for")}|query|search|results?):? )"""
_LAST_WORD = re.compile(r"([^\W\d]{1,20})\W{0,3}$")
_FIRST_WORD = re.compile(r"\W{0,3}([^\W\d]{1,20})")
_WORD = re.compile(r"[^\W\d]+|/")
_COUNTING = re.compile(f"{words.RESULTS}|{words.FOUND}|{words.OF}|{words.FIRST}|limited|most|up")
_ENOUGH = 2
_FULL_PAGE = 10


class Mention(NamedTuple):
    number: int
    before: str
    after: str

    @property
    def cue(self) -> str:
        before, after = _LAST_WORD.search(self.before[-24:]), _FIRST_WORD.match(self.after)
        return f"{before[1] if before else ''} # {after[1] if after else ''}".strip()

    @property
    def is_excluded(self) -> bool:
        """A page number, a page size, a time, a cap, or an end of the range on show."""
        is_told_after = _NOT_TOTAL_AFTER.match(self.after) or _CAP_AFTER.match(self.after)
        return bool(is_told_after or _NOT_TOTAL_BEFORE.search(self.before))

    @property
    def stands_alone(self) -> bool:
        """Unlike the number of pages in "1 / 24", or a facet's count in brackets."""
        return not _DIGIT.search(self.before + self.after) and not self.before.endswith("(")

    def score(self, rows: int) -> int:
        """From 0 to 5, how surely the words make this the total, on a page of so many rows."""
        if shown := _AFTER_RANGE.search(self.before):
            first, last = _integer(shown[1]), _integer(shown[2])
            if first <= last <= self.number and (not rows or last - first < 2 * rows):
                return 5
        if _OTHER_SUBJECT.search(self.before + self.after) or _MEASURE.match(self.after):
            return 0
        if (shown := _BEFORE_RANGE.match(self.after)) and not _DIGIT.search(self.before):
            first, last = _integer(shown[1]), _integer(shown[2])
            if last - first + 1 == rows > 1 and last <= self.number:
                return 4
        noun = bool(_BEFORE_NOUN.match(self.after) or _AFTER_NOUN.search(self.before))
        if (shown := _AFTER_OF.search(self.before)) and int(shown[1]) == rows > 1 - noun:
            return 4
        if noun and _IS_FOUND.search(self.before + self.after):
            return 3
        is_labelled = not self.after.strip(". ") and _COUNT_LABEL.fullmatch(self.before)
        if is_labelled:
            return _ENOUGH
        # "Books (120)" is as likely a facet.
        is_bracketed = self.before.endswith("(") and self.after.startswith(")")
        return 2 * (noun and len(self.before + self.after) < 50 and not is_bracketed)

    @property
    def is_cap(self) -> bool:
        counts_results = _BEFORE_NOUN.match(self.after) or not re.match(r" [^\W\d]", self.after)
        return bool(
            (_CAP.search(self.before) or _CAP_AFTER.match(self.after))
            and (counts_results or _SHOWN.search(self.after))
            and _SHOWN.search(self.before + self.after)
            and not _NOT_TOTAL_AFTER.match(self.after)
            and not _MEASURE.match(self.after)
            and not _OTHER_SUBJECT.search(self.before + self.after)
        )

    @property
    def total(self) -> Total:
        if _AT_LEAST.search(self.before) or _OR_MORE.match(self.after):
            return Total(self.number, Precision.AT_LEAST)
        return Total(
            self.number, Precision.ABOUT if _ABOUT.search(self.before) else Precision.STATED
        )


def mentions(lines: Iterable[str], typed: Sequence[str] = ()) -> list[Mention]:
    longest = _LONGEST_LINE + sum(map(len, typed))  # The line may repeat a long query.
    short = (line for line in lines if len(line) <= longest and _DIGIT.search(line))
    return [found for line in short if not line.isdigit() for found in _mentions(line, typed)]


def counting_lines(lines: Iterable[str], cues: Iterable[str]) -> Iterator[str]:
    """The lines with a word that may go with a total. Dates and facets are not worth scoring."""
    learned = frozenset(word for cue in cues for word in cue.split())
    return (line for line in lines if _may_count(line[:_LONGEST_LINE], learned))


@lru_cache(maxsize=4096)  # Every page of a site has the same menus.
def _may_count(line: str, learned: frozenset[str]) -> bool:
    found = _WORD.findall(line.lower()) if _DIGIT.search(line) else []
    has_counting_word = any(map(_is_counting_word, found)) or not learned.isdisjoint(found)
    return has_counting_word or bool(found and _BEFORE_RANGE.search(line))


def speaks_of_count(line: str) -> bool:
    """Whether a line tells how many records there are, and so is none of theirs."""
    found = mentions(counting_lines([line[:_LONGEST_LINE]], ())) if len(line) < 120 else []
    return any(mention.score(0) >= _ENOUGH for mention in found)


@lru_cache(maxsize=4096)
def _is_counting_word(word: str) -> bool:
    return bool(_COUNTING.fullmatch(word) if word.isascii() else _COUNTING.search(word))


def _mentions(line: str, typed: Sequence[str]) -> Iterator[Mention]:
    line = line.lower()
    for text in typed:
        # An echo of the query is quoted, or follows a word such as "for".
        if text.lower() in line and _DIGIT.search(text):
            line = re.sub(rf"{_ECHO}{re.escape(text.lower())}(?!\d)", r"\1…", line)
    for found in _NUMBER.finditer(line):
        before, after = line[: found.start()][-50:], line[found.end() :][:50]
        yield Mention(_integer(found[0]), before, after)


def _integer(text: str) -> int:
    return int("".join(_DIGIT.findall(text)))


def read_total(
    found: Iterable[Mention],
    rows: int,
    *,
    more: bool,
    cues: Collection[str] = (),
    decoys: Collection[str] = (),
) -> Total | None:
    """The best mention that the rows on the page do not contradict."""
    scored = []
    for mention in found:
        if mention.number >= rows and not mention.is_excluded and mention.cue not in decoys:
            total = mention.total
            if not (more and total == Total(rows)):  # that is only what this page shows
                # Once the total's wording is known, another must be clearer, but for "1 row".
                learned = _ENOUGH if mention.cue in cues else -bool(cues and mention.number != 1)
                scored.append((mention.score(rows) + learned, total))
    score, best = max(scored, key=lambda pair: (pair[0], pair[1].number), default=(0, None))
    return best if score >= _ENOUGH else None


def announced_rows(found: Iterable[Mention]) -> set[int]:
    """How many records the page may be saying that it lists: all its matches, or "11-20"."""
    numbers = set()
    for mention in found:
        if mention.score(0) > 2 and not mention.is_excluded:
            numbers.add(mention.number)
            if shown := _AFTER_RANGE.search(mention.before):
                numbers.add(_integer(shown[2]) - _integer(shown[1]) + 1)
    return numbers


def given_total(text: str) -> Total | None:
    """The total in the text that the user's selector finds."""
    found = list(_mentions(text[:_LONGEST_LINE], ()))
    best = max(found, key=lambda m: (not m.is_excluded, m.score(0), m.number), default=None)
    return best.total if best else None


def read_cap(found: Iterable[Mention], rows: int, *, more: bool) -> int | None:
    """The 200 of "showing the first 200", unless that is only the first of several pages."""
    for mention in found:
        possible = mention.number > rows if more else mention.number >= rows > 0
        if possible and mention.is_cap:
            return mention.number
    return None


class SeenCounts(NamedTuple):
    """What one sample showed."""

    mentions: Sequence[Mention]
    rows: int
    more: bool
    asked: bool
    """Whether the page answers a query."""


def learn_cues(pages: Sequence[SeenCounts]) -> tuple[frozenset[str], frozenset[str]]:
    """The cues of the total, and those of numbers that only look like it."""
    seen: dict[str, dict[int, Mention]] = defaultdict(dict)
    for index, page in enumerate(pages):
        for mention in page.mentions:
            if not mention.is_excluded and mention.cue != "#":
                seen[mention.cue].setdefault(index, mention)
    listed = {index for index, page in enumerate(pages) if page.rows}
    cues: set[str] = set()
    unproved: set[str] = set()
    decoys = set()
    for cue, found in seen.items():
        numbers = {mention.number for mention in found.values()}
        empty = [pages[index] for index in found.keys() - listed]
        standing = empty and (len(found) > 1 or not empty[0].asked)
        if standing and len(numbers) == 1 and numbers != {0}:
            decoys.add(cue)
        elif len(numbers) > 1 and _agrees([(m.number, pages[i]) for i, m in found.items()], listed):
            if any(m.number == pages[i].rows or m.score(0) for i, m in found.items()):
                cues.add(cue)
            elif all(mention.stands_alone for mention in found.values()):
                unproved.add(cue)
    # Of several numbers that were never seen to equal a list, none is known to be the total.
    return frozenset(cues or (unproved if len(unproved) == 1 else ())), frozenset(decoys)


def _agrees(found: Sequence[tuple[int, SeenCounts]], listed: Collection[int]) -> bool:
    """Whether a number varies from page to page as a total would.

    It stands on most pages, and is never below their rows. It equals the rows of a short list, and
    exceeds them only on a page that leads on or is as full as any.
    """
    if any(number < page.rows + page.more or (number and not page.rows) for number, page in found):
        return False
    fullest = max(page.rows for _, page in found)
    is_once_equal = any(number == page.rows for number, page in found)
    are_all_full = all(page.more or page.rows == fullest >= _FULL_PAGE for _, page in found)
    return 2 * len(found) > len(listed) and (is_once_equal or are_all_full)
