"""The first probes: find a query that lists records, and make it as wide as it can be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hwcrawl.forms import Field, Role
from hwcrawl.probing.columns import is_measure, likely_columns, likeness
from hwcrawl.probing.filters import ChoiceFilter, plain
from hwcrawl.probing.opening import Anchor, Opening, text_boxes
from hwcrawl.probing.prober import Probe, Prober
from hwcrawl.probing.widening import Widener
from hwcrawl.query import Query, Words
from hwcrawl.results import Row
from hwcrawl.sources.form_values import FormValues
from hwcrawl.text import words

_MOST_LISTS = 4


@dataclass(frozen=True)
class Start:
    anchor: Anchor
    takes_blank: bool
    """Whether a query with no term matches records."""
    widening: Widener
    asked: list[Query]
    """What the probes may have meant as queries."""


async def find_start(
    prober: Prober, fields: Sequence[Field], given: Mapping[str, str], seed_words: Sequence[str]
) -> Start | None:
    """None if no query could be made to list records."""
    filters = [field for field in fields if field.role.filters]
    found = await Opening(prober, filters, given, seed_words).find()
    if found is None:
        return None
    await prober.source.check_sessions(found.probe.form_values)
    blank = await _blank(prober, found)
    guesses = {} if blank.rows else found.guesses
    box = next(iter(text_boxes(fields)), None)
    widening = Widener(prober, Anchor(guesses, found.probe).form_values())
    may_be_wild = box and not blank.matched and (box.is_keywords or box.name in guesses)
    if box and may_be_wild and (await widening.leave_out(box) or await widening.try_wildcards(box)):
        guesses = {}
    await widening.lift_filters(filters)
    if widening.keep_ticked(guesses):
        guesses = {}
    await widening.enlarge_pages(fields)
    await widening.sort_by_a_range(fields)
    if guesses and (blank.matched or widening.has_lifted):
        blank = await _blank(prober, found)
        guesses = {} if blank.rows else guesses
    widened = await prober.probe(Anchor(guesses, found.probe).form_values())
    anchor = Anchor(guesses, widened if widened.rows else found.probe)
    arranging = [field for field in filters if _lists_columns(field, anchor.probe.rows)]
    widening.settled += arranging
    filters = [field for field in filters if field not in arranging]
    asked = [] if guesses else await _look_past_blanks(prober, anchor.probe, filters)
    again = await _look_again(prober, anchor, box) if box else {}
    prober.learn_only_from([anchor.probe, *again.values()])
    asked += [Query({box.name: term}) for word in again if box for term in (word, Words((word,)))]
    if anchor.probe.rows:
        widening.note_hidden_filters(prober.source.hidden, anchor.probe.rows)
    return Start(anchor, not guesses or blank.matched, widening, asked)


async def _blank(prober: Prober, found: Anchor) -> Probe:
    """The blank search. If it only shows the form's page again, its lists are not results."""
    blank = await prober.probe()
    if found.guesses and not (blank.looks_like_results or blank.overlaps(found.probe)):
        form_page = prober.layout.read(prober.source.start_page)
        if blank.rows or blank.message == form_page.message:
            for same in [blank, *(hit for hit in prober.hits if hit.repeats(blank))]:
                prober.dismiss(same)
    return blank


def _lists_columns(field: Field, rows: Sequence[Row]) -> bool:
    """Whether a list offers the results' own columns, to show or sort by and not to filter."""
    columns = {plain(name) for row in rows[:1] for name in row.cells}
    named = sum(plain(option.label) in columns for option in field.options)
    return field.role is Role.CHOICE and named > max(2, len(field.options) / 2)


async def _look_past_blanks(prober: Prober, blank: Probe, fields: Sequence[Field]) -> list[Query]:
    """A list left blank may mean "current" rather than "any", so ask for an option not in sight.

    If the blank search turns out not to list what these probes found, it proves nothing.
    """
    if blank.reading and blank.reading.overflow:
        return []
    in_sight = {plain(cell) for row in blank.rows for cell in row.cells.values()}
    asked = []
    for field in [f for f in fields if f.role is Role.CHOICE and f.blank][:_MOST_LISTS]:
        for option in [o for o in field.options if plain(o.label) not in in_sight][-1:]:
            await prober.probe(ChoiceFilter.of(field).fill(option.value))
            asked.append(Query({field.name: option.value}))
    return asked


async def _look_again(prober: Prober, anchor: Anchor, box: Field) -> dict[str, Probe]:
    """Find known records by a common word and a rare one, to see what changes with the query."""
    rows = anchor.probe.rows
    columns = likely_columns(box, rows)
    if columns and not box.is_keywords and likeness(columns[0], box.label, box.name):
        del columns[1:]
    columns = [column for column in columns if not is_measure(rows, column)] or columns
    texts = (" ".join(row.cells.get(column, "") for column in columns) for row in rows)
    seen = Counter(word for text in texts for word in dict.fromkeys(words(text)))
    long = [word for word, _ in seen.most_common() if len(word) > 4 and word.isalpha()]
    beside = anchor.form_values(without=box.name)
    return {
        word: await prober.probe(beside | FormValues({box.name: word}, (word,)))
        for word in long[:1] + long[len(long) // 4 :][:1]
    }
