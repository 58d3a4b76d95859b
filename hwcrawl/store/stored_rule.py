"""Keeps a site's rule of identity from run to run, so that a record keeps its `_id`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations

from hwcrawl.results import Row
from hwcrawl.results.drift import is_varied
from hwcrawl.results.reading import ListedRows
from hwcrawl.store.identity_rule import (
    OWN_LINK,
    IdentityRule,
    choose_rule,
    witness,
)
from hwcrawl.store.ledger import Ledger, StoredRecord
from hwcrawl.store.renaming import Cells, new_names
from hwcrawl.store.serialization import from_plain, to_plain
from hwcrawl.store.state import FINISHED, earlier_ledgers

_NOTE = "identity rule"
_SAMPLE = 100
_MOST_VOLATILE = 3
"""Format 1 did not say which columns it left out of an id, so that many are tried for."""


def store_rule(ledger: Ledger, rule: IdentityRule) -> None:
    ledger.set_note(_NOTE, to_plain(rule))


def stored_rule(ledger: Ledger) -> IdentityRule | None:
    """The rule of this run, or else of the latest earlier run that had one."""
    for run in chain([ledger], earlier_ledgers(ledger.path.parent)):
        if plain := run.note(_NOTE):
            return from_plain(plain, IdentityRule)
        if rule := _rule_behind(run.records_after(0, _SAMPLE)):
            return rule
    return None


def rule_for(
    ledger: Ledger, listings: Sequence[ListedRows], volatile: frozenset[str]
) -> IdentityRule:
    """The stored rule, in today's names for the columns, unless it no longer fits the site."""
    fresh, stored = choose_rule(listings, volatile), stored_rule(ledger)
    if not stored:
        return fresh
    lists = [rows for _, rows in listings if rows]
    if not lists:
        return stored
    names = {name: name for name in (*fresh.columns, *fresh.volatile)}
    earlier = [Row(example.cells, example.url) for example in stored.examples]
    if pairs := list(_same_records(earlier, list(chain(*lists)))):
        names = new_names(pairs)
    rule = _renamed(stored, names)
    if not _fits(rule, fresh, lists):
        return fresh
    rule = replace(
        rule,
        volatile=(rule.volatile - _shared_by_rows(rule.volatile, lists[0])) | fresh.volatile,
        links=fresh.links | rule.links,
        links_name_places=fresh.links_name_places,
        examples=fresh.examples,
    )
    # Within a run the stored records must still be found, so only a new run takes in more.
    if ledger.record_count():
        return rule
    return _without_changing_parts(rule, choose_rule([*listings, ((), earlier)], rule.volatile))


def earlier_ids(ledger: Ledger, rule: IdentityRule) -> dict[str, str]:
    """By their fingerprints, the ids of the last finished run's records, and of any since.

    They matter where links have spare parts: one of those may have changed unnoticed.
    """
    ids: dict[str, str] = {}
    if not (rule.by_link and rule.link_rule(OWN_LINK).spare):
        return ids
    for run in earlier_ledgers(ledger.path.parent):
        for start in range(0, run.record_count(), _SAMPLE):
            for record in run.records_after(start, _SAMPLE):
                ids.setdefault(rule.fingerprint(Row(record.cells, record.url)), record.id)
        if run.note(FINISHED):
            break
    return ids


def _shared_by_rows(names: Iterable[str], rows: Sequence[Row]) -> set[str]:
    """A column such as a month tells records apart, even if it once passed for a counter."""
    columns = {name: [text for row in rows if (text := row.cells.get(name))] for name in names}
    return {name for name, cells in columns.items() if cells and not is_varied(cells)}


def _same_records(examples: Iterable[Row], rows: Sequence[Row]) -> Iterable[tuple[Cells, Cells]]:
    """Each example, with the row that has most of its values, if any has."""
    for example in examples:
        values = set(filter(None, example.cells.values()))
        best = max(rows, key=lambda row: len(values.intersection(row.cells.values())))
        if 3 * len(values.intersection(best.cells.values())) > 2 * len(values):
            yield example.cells, best.cells


def _renamed(rule: IdentityRule, names: Mapping[str, str]) -> IdentityRule:
    """A column that the examples lack may be an optional one, so it keeps its name."""

    def now(old: str) -> str:
        return names.get(old, old)

    return replace(
        rule,
        key_column=rule.key_column and now(rule.key_column),
        columns=tuple(map(now, rule.columns)),
        numeric=frozenset(map(now, rule.numeric)),
        volatile=frozenset(map(now, rule.volatile)),
        links={now(name): links for name, links in rule.links.items()},
    )


def _fits(rule: IdentityRule, fresh: IdentityRule, lists: Sequence[Sequence[Row]]) -> bool:
    """Whether what the rule rests on is still there, and still stays with its record."""
    present = {*fresh.columns, *fresh.volatile}
    if rule.by_link:
        has_links = any(row.url for rows in lists for row in rows)
        return has_links and witness(fresh, lists, OWN_LINK).is_steady
    if rule.key_column:
        return rule.key_column in present and witness(fresh, lists, rule.key_column).is_steady
    return 2 * len(present.intersection(rule.columns)) > len(rule.columns)


def _without_changing_parts(rule: IdentityRule, fresh: IdentityRule) -> IdentityRule:
    """The rule, less what is now known to change: that would change the ids in every run."""
    links = {
        name: replace(links, passing=links.passing | fresh.link_rule(name).passing)
        for name, links in rule.links.items()
    }
    return replace(rule, columns=tuple(rule.stable_names(rule.columns)), links=links)


def _rule_behind(records: Sequence[StoredRecord]) -> IdentityRule | None:
    """Format 1 stored no rule, so it is worked out from the ids that it gave."""
    if not records:
        return None
    rows = [Row(record.cells, record.url) for record in records]
    # A linked row shows whether links counted, and the fullest row the order of the columns.
    rows.sort(key=lambda row: (not row.url, -len(row.cells)))
    # Its repeats would make the part of a link that multiplied them look needed.
    once_each = list({row.look(frozenset()): row for row in reversed(rows)}.values())[::-1]
    seen = choose_rule([((), once_each)], frozenset())
    names = tuple(dict.fromkeys(name for row in rows for name in row.cells))
    # Its ids held whatever parts its stored links still have.
    links = {name: replace(rule, tokens=frozenset()) for name, rule in seen.links.items()}
    base = replace(seen, by_link=False, key_column=None, columns=names, links=links)
    candidates = chain(
        [replace(base, by_link=True)] if rows[0].url else [],
        (replace(base, key_column=name) for name in names if len(names) > 1),
        (
            replace(base, columns=tuple(n for n in names if n not in out), volatile=frozenset(out))
            for count in range(_MOST_VOLATILE + 1)
            for out in combinations(names, count)
        ),
    )
    ids = {record.id for record in records}
    return next((rule for rule in candidates if rule.id_of(rows[0]) in ids), None)
