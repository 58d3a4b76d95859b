"""Goes from a query that lists records to the widest one that does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from hwcrawl.forms import Field, Role
from hwcrawl.probing.arrangement import enlarge_pages, sort_by_a_range
from hwcrawl.probing.columns import is_measure, likely_columns, likeness
from hwcrawl.probing.filters import plain
from hwcrawl.probing.guesses import Guess
from hwcrawl.probing.prober import Probe, Prober
from hwcrawl.probing.restrictions import all_ticked, is_preticked
from hwcrawl.probing.scope import ScopeProber
from hwcrawl.probing.seed import SeedQuery, text_boxes
from hwcrawl.probing.wildcards import match_everything
from hwcrawl.proof.facts import ScopeCheck
from hwcrawl.query import Query, Words
from hwcrawl.results import Row
from hwcrawl.sources.form_values import FormValues
from hwcrawl.text import words


@dataclass(frozen=True)
class WidestQuery:
    seed: SeedQuery
    takes_blank: bool
    """Whether a query with no term matches records."""
    has_matches: bool
    """False if the user's own search matched nothing, and no other was sent."""
    scope_prober: ScopeProber
    wildcard: ScopeCheck | None
    arranging: frozenset[str]
    """The lists that looked like filters, and only choose columns to show or to sort by."""
    asked: list[Query]
    """What the probes may have meant as queries."""


def blank_values(fields: Sequence[Field]) -> FormValues:
    """Every filter lifted that the form offers to lift, and every column shown."""
    flags = [field for field in fields if field.role is Role.FLAG]
    # A row of boxes that all come ticked names the places to search, and none may mean nowhere.
    are_places = len(flags) > 1 and all(flag.default.get(flag.name) for flag in flags)
    parts = []
    for field in fields:
        is_group = field.multiple and (field.role is Role.COLUMNS or is_preticked(field))
        if is_group or (are_places and field in flags):
            parts.append(all_ticked(field))
        elif field.role.filters and field.blank is not None:
            parts.append(FormValues(field.blank))
    return FormValues.join(parts)


async def widen(
    prober: Prober, found: SeedQuery, fields: Sequence[Field], named: Collection[str]
) -> WidestQuery:
    """From a first query to the widest. `named` are the fields that the user has set."""
    filters = [field for field in fields if field.role.filters]
    await prober.source.check_sessions(found.probe.form_values)
    guesses = {} if (await _blank(prober, found)).rows else found.guesses
    guesses = _keep_as_defaults(prober, guesses, filters, named)
    box = next(iter(text_boxes(fields)), None)
    wildcard = None
    if box and (box.is_keywords or box.name in guesses) and box.name not in named:
        is_needed = not (await prober.probe()).matched
        wildcard = await match_everything(prober, box) if is_needed else None
    context = SeedQuery({} if wildcard else guesses, found.probe).form_values()
    await enlarge_pages(prober, context, fields)
    await sort_by_a_range(prober, context, fields)
    arranging = frozenset(f.name for f in filters if _lists_columns(f, found.probe.rows))
    filtering = [field for field in fields if field.name not in arranging]
    scope_prober = ScopeProber(prober, filtering, context, named)
    await scope_prober.settle()
    blank = await _blank(prober, found)
    guesses = {} if blank.rows else guesses
    widened = await prober.probe(SeedQuery(guesses, found.probe).form_values())
    seed = SeedQuery(guesses, widened if widened.rows else found.probe)
    again = await _look_again(prober, seed, box) if box else {}
    prober.learn_only_from([seed.probe, *again.values()])
    asked = [Query({box.name: term}) for word in again if box for term in (word, Words((word,)))]
    has_matches = any(probe.matched for probe in prober.probes.values())
    takes_blank = not guesses or blank.matched
    return WidestQuery(seed, takes_blank, has_matches, scope_prober, wildcard, arranging, asked)


def _keep_as_defaults(
    prober: Prober, guesses: Mapping[str, Guess], fields: Sequence[Field], named: Collection[str]
) -> Mapping[str, Guess]:
    """The guesses that are left once those that only mend a default are in the base values.

    A list with no "any" is always set to something. Among several checkboxes, one that brought
    records names a kind of record to list.
    """
    flags = sum(field.role is Role.FLAG for field in fields)
    left = dict(guesses)
    for name, guess in guesses.items():
        field = guess.filter.field
        is_always_set = field.role is Role.CHOICE and field.blank is None
        names_a_kind = field.role is Role.FLAG and flags > 1 and len(guesses) == 1
        is_free = name not in named and name not in prober.source.cascades
        if is_free and (is_always_set or names_a_kind):
            prober.extend_base(FormValues(left.pop(name).form_values.values))
    return left


async def _blank(prober: Prober, found: SeedQuery) -> Probe:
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


async def _look_again(prober: Prober, seed: SeedQuery, box: Field) -> dict[str, Probe]:
    """Find known records by a common word and a rare one, to see what changes with the query."""
    rows = seed.probe.rows
    columns = likely_columns(box, rows)
    if columns and not box.is_keywords and likeness(columns[0], box.label, box.name):
        del columns[1:]
    columns = [column for column in columns if not is_measure(rows, column)] or columns
    texts = (" ".join(row.cells.get(column, "") for column in columns) for row in rows)
    seen = Counter(word for text in texts for word in dict.fromkeys(words(text)))
    long = [word for word, _ in seen.most_common() if len(word) > 4 and word.isalpha()]
    beside = seed.form_values(without=box.name)
    return {
        word: await prober.probe(beside | FormValues({box.name: word}, (word,)))
        for word in long[:1] + long[len(long) // 4 :][:1]
    }
