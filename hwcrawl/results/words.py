"""The words that result pages use, in many languages. Patterns expect lower-case text."""

from __future__ import annotations

import re

from hwcrawl.languages import pattern

RESULTS = pattern("results")
FOUND = pattern("found")
OF = pattern("of")
ABOUT = pattern("about")
AT_LEAST = pattern("at_least")
OR_MORE = pattern("or_more")
PAGE = pattern("page")
FIRST = pattern("first")

_TOO_MANY = re.compile(pattern("too_many"))
_NO_MATCH = re.compile(pattern("no_match"))
REFUSAL = re.compile(pattern("refusal"))
FAULTS_QUERY = re.compile(pattern("faults_query"), re.IGNORECASE)
"""A refusal that is plainly of the words typed, and not of the visitor."""
_ADVICE = re.compile(pattern("advice"))


def says_no_match(line: str) -> bool:
    return _says(_NO_MATCH, line)


def says_too_many(line: str) -> bool:
    return _says(_TOO_MANY, line)


def _says(wording: re.Pattern[str], line: str) -> bool:
    """Whether a line states it, and does not only say what to do if it happens."""
    text = line[:300].lower()
    found = wording.search(text)
    return found is not None and not _ADVICE.search(text, 0, found.end())


NEXT = pattern("next")
NOT_NEXT = re.compile(pattern("not_next"))
PAGER_TEXT = re.compile(
    rf"\W*(?:\d{{1,4}}|(?:{NEXT}|prev\w*|first|last|{PAGE})(?: \w+){{0,3}})\W*", re.IGNORECASE
)
ALL = re.compile(pattern("all"))

PAGE_PARAM = re.compile(
    r"(?:^|[^a-z])(?:p|pg|pn|pno|o|ofs|from|first|skip|pos|seite|strona)$|"
    r"^debut_|pag(?:e(?!_id)|ina)|offset|"
    r"start(?!.?(?:date|year|time))|cursor|after|next|topdoc",
    re.IGNORECASE,
)
SIZE_PARAM = re.compile(
    r"per.?page|size|limit|^(?:max|n|num|rows|count|show|results|pp|rpp|ps|hits|len(?:gth)?)$|"
    r"page.?len|max.?(?:res|rec|hit|row)|num.?(?:res|rec|hit|row)",
    re.IGNORECASE,
)


def is_page_param(name: str) -> bool:
    return bool(PAGE_PARAM.search(name)) and not SIZE_PARAM.search(name)


RECORD_PARAM = re.compile(r"(?:^|_)(?:id|key|record|item|doc|detail|view)$|[a-z]I[dD]$")
RETRY = re.compile(pattern("retry"))
"""Words of the advice that comes with "no results"."""
