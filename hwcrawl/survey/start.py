"""The first probes: find a query that lists records, and make it as wide as it can be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hwcrawl.crawl.filling import Filling
from hwcrawl.forms import Field, Role
from hwcrawl.query import Query, Words
from hwcrawl.results import Row
from hwcrawl.survey.columns import is_measure, likely_columns, likeness
from hwcrawl.survey.filters import ChoiceFilter, plain
from hwcrawl.survey.lab import Lab, Trial
from hwcrawl.survey.opening import Anchor, Opening, text_boxes
from hwcrawl.survey.widening import Widening
from hwcrawl.text import words

_MOST_LISTS = 4


@dataclass(frozen=True)
class Start:
    anchor: Anchor
    takes_blank: bool
    """Whether a query with no term matches records."""
    widening: Widening
    asked: list[Query]
    """What the probes may have meant as queries."""


async def find_start(
    lab: Lab, fields: Sequence[Field], given: Mapping[str, str], seed_words: Sequence[str]
) -> Start | None:
    """None if no query could be made to list records."""
    filters = [field for field in fields if field.role.filters]
    found = await Opening(lab, filters, given, seed_words).find()
    if found is None:
        return None
    await lab.pages.check_tokens(found.trial.filling)
    blank = await _blank(lab, found)
    guesses = {} if blank.rows else found.guesses
    box = next(iter(text_boxes(fields)), None)
    widening = Widening(lab, Anchor(guesses, found.trial).filling())
    may_be_wild = box and not blank.matched and (box.is_keywords or box.name in guesses)
    if box and may_be_wild and (await widening.leave_out(box) or await widening.try_wildcards(box)):
        guesses = {}
    await widening.lift_filters(filters)
    if widening.keep_ticked(guesses):
        guesses = {}
    await widening.enlarge_pages(fields)
    await widening.sort_by_a_range(fields)
    if guesses and (blank.matched or widening.has_lifted):
        blank = await _blank(lab, found)
        guesses = {} if blank.rows else guesses
    widened = await lab.probe(Anchor(guesses, found.trial).filling())
    anchor = Anchor(guesses, widened if widened.rows else found.trial)
    arranging = [field for field in filters if _lists_columns(field, anchor.trial.rows)]
    widening.settled += arranging
    filters = [field for field in filters if field not in arranging]
    asked = [] if guesses else await _look_past_blanks(lab, anchor.trial, filters)
    again = await _look_again(lab, anchor, box) if box else {}
    lab.learn_only_from([anchor.trial, *again.values()])
    asked += [Query({box.name: term}) for word in again if box for term in (word, Words((word,)))]
    if anchor.trial.rows:
        widening.note_hidden_filters(lab.pages.lanes.entrance.search.form.hidden, anchor.trial.rows)
    return Start(anchor, not guesses or blank.matched, widening, asked)


async def _blank(lab: Lab, found: Anchor) -> Trial:
    """The blank search. If it only shows the form's page again, its lists are not results."""
    blank = await lab.probe()
    if found.guesses and not (blank.looks_like_results or blank.overlaps(found.trial)):
        form_page = lab.layout.read(lab.pages.lanes.entrance.response)
        if blank.rows or blank.message == form_page.message:
            lab.disown(blank)
    return blank


def _lists_columns(field: Field, rows: Sequence[Row]) -> bool:
    """Whether a list offers the results' own columns, to show or sort by and not to filter."""
    columns = {plain(name) for row in rows[:1] for name in row.cells}
    named = sum(plain(option.label) in columns for option in field.options)
    return field.role is Role.CHOICE and named > max(2, len(field.options) / 2)


async def _look_past_blanks(lab: Lab, blank: Trial, fields: Sequence[Field]) -> list[Query]:
    """A list left blank may mean "current" rather than "any", so ask for an option not in sight.

    If the blank search turns out not to list what these probes found, it proves nothing.
    """
    if blank.reading and blank.reading.overflow:
        return []
    in_sight = {plain(cell) for row in blank.rows for cell in row.cells.values()}
    asked = []
    for field in [f for f in fields if f.role is Role.CHOICE and f.blank][:_MOST_LISTS]:
        for option in [o for o in field.options if plain(o.label) not in in_sight][-1:]:
            await lab.probe(ChoiceFilter.of(field).fill(option.value))
            asked.append(Query({field.name: option.value}))
    return asked


async def _look_again(lab: Lab, anchor: Anchor, box: Field) -> dict[str, Trial]:
    """Find known records by a common word and a rare one, to see what changes with the query."""
    rows = anchor.trial.rows
    columns = likely_columns(box, rows)
    if columns and not box.is_keywords and likeness(columns[0], box.label, box.name):
        del columns[1:]
    columns = [column for column in columns if not is_measure(rows, column)] or columns
    texts = (" ".join(row.cells.get(column, "") for column in columns) for row in rows)
    seen = Counter(word for text in texts for word in dict.fromkeys(words(text)))
    long = [word for word, _ in seen.most_common() if len(word) > 4 and word.isalpha()]
    beside = anchor.filling(without=box.name)
    return {
        word: await lab.probe(beside | Filling({box.name: word}, (word,)))
        for word in long[:1] + long[len(long) // 4 :][:1]
    }
