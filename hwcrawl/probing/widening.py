"""Makes each query list as much as it can: no hidden filter, and the largest page on offer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import parse_qsl, urlsplit

from hwcrawl.forms import Field, Role
from hwcrawl.languages import pattern, plain_words
from hwcrawl.probing.columns import likeness
from hwcrawl.probing.filters import plain
from hwcrawl.probing.guesses import WILDCARDS, Guess, is_range
from hwcrawl.probing.prober import NONSENSE, Probe, Prober
from hwcrawl.probing.tabs import lift_tabs
from hwcrawl.proof.facts import Narrower, ScopeCheck, Widening
from hwcrawl.query import Acceptance
from hwcrawl.results import ALL, Row
from hwcrawl.sources.form_values import NO_VALUES, FormValues
from hwcrawl.sources.resizing import resize_requests, sizes_of
from hwcrawl.text import words

_NEGATION = f"NOT {NONSENSE}"
_WILDCARDS = (*WILDCARDS, " ", f"-{NONSENSE}", _NEGATION)
_BOUND = re.compile(pattern("bound"))
_MOST_MODES = 4
_MOST_SWITCHES = 8
_MOST_SIZES = 4
_MOST_ROWS_AT_ONCE = 5000
"""Asking a site for more than this in one page could harm it."""


def starting_point(fields: Sequence[Field]) -> FormValues:
    """Every filter lifted that can be, and every column shown."""
    flags = [field for field in fields if field.role is Role.FLAG]
    # A row of boxes that all come ticked names the places to search, and none may mean nowhere.
    are_places = len(flags) > 1 and all(flag.default.get(flag.name) for flag in flags)
    parts = []
    for field in fields:
        is_group = field.multiple and (field.role is Role.COLUMNS or _is_preticked(field))
        if is_group or (are_places and field in flags):
            parts.append(_all_ticked(field))
        elif field.role.filters and field.blank is not None:
            parts.append(FormValues(field.blank))
    return FormValues.join(parts)


class Widener:
    """Each step changes `prober.base` only if a probe beside `context` shows a gain."""

    def __init__(self, prober: Prober, context: FormValues) -> None:
        self.unliftable: list[Field] = []
        """Fields that every query must set to one of their options."""
        self.settled: list[Field] = []
        """Fields now fixed in the base, which planners must leave alone."""
        self.checks: list[ScopeCheck] = []
        self.has_lifted = False
        """Whether a list was lifted, which may let the blank form match."""
        self._prober = prober
        self._context = context

    async def lift_filters(self, fields: Sequence[Field]) -> None:
        switches = [field for field in fields if field.role is Role.FLAG or _is_preticked(field)]
        for field in switches[:_MOST_SWITCHES]:
            await (self._flip(field) if field.role is Role.FLAG else self._untick(field))
        refused = []
        for field in fields:
            if field.blank is None and field.name in self._prober.source.cascades:
                self.unliftable.append(field)  # Without it, the lists under it would still filter.
            elif field.blank is None and field.role is Role.CHOICE:
                refused += [field] * (not await self._lift(field, may_wait=True))
            elif field.role is Role.RANGE and any((field.blank or {}).values()):
                await self._open_range(field)
            elif field.blank is None:
                self._note(field, Widening.STILL_FILTERS)
        for field in refused:  # Another list may have stood in the way, as a town does of a state.
            await self._lift(field, may_wait=False)
        self.checks += await lift_tabs(self._prober, self._context)

    def keep_ticked(self, guesses: Mapping[str, Guess]) -> bool:
        """Where a first box brought records and another added to them, each names a kind."""
        fields = [guess.filter.field for guess in guesses.values()]
        has_added = any(field.role is Role.FLAG for field in self.settled)
        if not (has_added and [field.role for field in fields] == [Role.FLAG]):
            return False
        self._prober.extend_base(self._context)
        self._context = NO_VALUES
        self.settled += fields
        return True

    async def leave_out(self, box: Field) -> bool:
        """A site that refuses an empty box, yet lists records beside its form, may take none."""
        prober, without = self._prober, FormValues(omitted=frozenset([box.name]))
        blank = (await prober.probe()).reading
        is_refused = blank and blank.acceptance is Acceptance.REJECTED
        if not (is_refused and prober.layout.read(prober.source.start_page).rows):
            return False
        probe = await prober.probe(without)
        if not probe.rows or any(other.exceeds(probe) for other in prober.probes.values()):
            return False
        prober.extend_base(without)
        self._context = NO_VALUES
        self._note(box, Widening.UNSETTLED)
        return True

    async def try_wildcards(self, box: Field) -> bool:
        """Look for a text that matches everything, where the blank form lists nothing."""
        for wildcard in _WILDCARDS:
            text = wildcard.ljust(box.hints.min_length or 1, wildcard[-1])
            probe = await self._prober.probe(FormValues({box.name: text}))
            shown = sum(text in " ".join(row.cells.values()) for row in probe.rows)
            is_literal = text.strip() and 2 * shown > len(probe.rows)
            if wildcard == _NEGATION and probe.rows:  # It may have been searched for as a word.
                is_literal = probe.repeats(await self._prober.probe(FormValues({box.name: "not"})))
            if (
                probe.rows
                and not is_literal
                and not any(t.exceeds(probe) for t in self._prober.probes.values())
            ):
                self._prober.extend_base(FormValues({box.name: text}))
                self._context = NO_VALUES
                self.checks.append(
                    ScopeCheck(Narrower.WILDCARD, box.label, Widening.UNSETTLED, text)
                )
                return True
        return False

    async def enlarge_pages(self, fields: Sequence[Field]) -> None:
        usual = await self._probe()
        paged = [t for t in (usual, *self._prober.hits) if t.reading and t.reading.next and t.rows]
        sample = paged[0] if paged else usual
        is_small = (sample.count or ALL) <= _MOST_ROWS_AT_ONCE and not self._context.values
        most = ALL if is_small else _MOST_ROWS_AT_ONCE
        offers = [offer for offer in _offers(fields, sample) if len(sample.rows) < offer[0] <= most]
        for _, offer in sorted(offers, key=lambda offer: -offer[0])[:_MOST_SIZES]:
            probe = await self._prober.probe(sample.form_values | offer)
            if len(probe.rows) >= len(sample.rows) + bool(paged):
                self._prober.extend_base(offer)
                return

    def note_hidden_filters(self, hidden: Mapping[str, str], rows: Sequence[Row]) -> None:
        """A hidden value that fills the column of its name is the site's to keep, so it stays."""
        for name, value in hidden.items():
            columns = (column for column in rows[0].cells if likeness(column, name) == 1)
            if _is_bound(name, value) or (
                value
                and any(
                    all(plain(r.cells.get(c, "")) == plain(value) for r in rows) for c in columns
                )
            ):
                self.checks.append(
                    ScopeCheck(Narrower.HIDDEN_VALUE, name, Widening.STILL_FILTERS, value)
                )

    async def sort_by_a_range(self, fields: Sequence[Field]) -> None:
        """Under a cap, a list sorted by a range field tells the planner where to go on from."""
        usual = await self._probe()
        if not (usual.reading and usual.reading.overflow):
            return
        ranges = [text for field in fields if is_range(field) for text in (field.label, field.name)]
        for field in fields:
            for option in field.options if field.role is Role.SORT else ():
                order = FormValues({field.name: option.value})
                names = (word for word in words(option.label) if len(word) > 3)
                if any(likeness(name, *ranges) == 1 for name in names):
                    if (await self._probe(order)).count == usual.count:
                        self._prober.extend_base(order)
                    return

    def _note(self, field: Field, outcome: Widening) -> None:
        self.checks.append(ScopeCheck(Narrower.CONTROL, field.label, outcome))

    async def _probe(self, change: FormValues = NO_VALUES) -> Probe:
        return await self._prober.probe(self._context | change)

    async def _flip(self, flag: Field) -> None:
        """A box such as "include closed cases" widens when ticked, or when cleared."""
        ticked = bool(self._prober.base.values.get(flag.name))
        flipped = FormValues({flag.name: []}) if ticked else _all_ticked(flag)
        usual = await self._probe()
        probe = await self._probe(flipped)
        if probe.failed:
            self._note(flag, Widening.UNTRIED)
        if probe.exceeds(usual):
            self._prober.extend_base(flipped)
            ticked = not ticked
        if ticked:
            self.settled.append(flag)

    async def _untick(self, group: Field) -> None:
        """Ticking every box misses records whose value has no box; ticking none may not."""
        usual, cleared = await self._probe(), FormValues({group.name: []})
        probe = await self._probe(cleared)
        if probe.exceeds(usual) or probe.repeats(usual):
            self._prober.extend_base(cleared)
        else:
            self._note(group, Widening.STILL_FILTERS)

    async def _open_range(self, field: Field) -> None:
        """Two lists at their widest still hide records with no value, or one beyond them."""
        usual = await self._probe()
        for lifted in (
            FormValues(omitted=frozenset(field.names)),
            FormValues(dict.fromkeys(field.names, "")),
        ):
            if (await self._probe(lifted)).exceeds(usual):
                self._prober.extend_base(lifted)
                return
        self._note(field, Widening.STILL_FILTERS)

    async def _lift(self, field: Field, may_wait: bool) -> bool:
        """A list with no "any" may be lifted by leaving it out, or may not be a filter at all.

        False if it is left for later, because the site refused another of its options.
        """
        usual = await self._probe()
        current = usual.form_values.values.get(field.name) or field.default.get(field.name) or ()
        chosen = {current} if isinstance(current, str) else set(current)
        others = [FormValues({field.name: o.value}) for o in field.options if o.value not in chosen]
        if not others:
            return True
        other = await self._probe(others[0])
        if may_wait and not other.accepted:
            return False
        if other.overlaps(usual) or not other.accepted:
            await self._choose_mode(field, usual, others)
            return True
        for lifted in FormValues(omitted=frozenset(field.names)), FormValues({field.name: ""}):
            probe = await self._probe(lifted)
            parts = (usual.count or 0) + (other.count or 0)
            if probe.exceeds(usual) and probe.exceeds(other) and (probe.count or parts) >= parts:
                self._prober.extend_base(lifted)
                self._context |= lifted
                self.has_lifted = True
                return True
        self.unliftable.append(field)
        return True

    async def _choose_mode(self, field: Field, usual: Probe, others: Sequence[FormValues]) -> None:
        """Options that share records, as "titles" and "full text" do: keep the widest."""
        best, choice, differ = usual, NO_VALUES, len(others) > _MOST_MODES
        for option in others[:_MOST_MODES]:
            probe = await self._probe(option)
            differ |= not probe.accepted or probe.count != usual.count
            if probe.exceeds(best):
                best, choice = probe, option
        self._prober.extend_base(choice)
        self.settled.append(field)
        if differ:
            self._note(field, Widening.UNSETTLED)


def _is_bound(name: str, value: str) -> bool:
    is_day = re.fullmatch(r"(?:19|20)\d\d-\d\d-\d\d|\d\d?[./]\d\d?[./](?:19|20)\d\d", value)
    return bool(is_day and _BOUND.search(plain_words(name)))


def _is_preticked(field: Field) -> bool:
    return field.role is Role.CHOICE and field.multiple and bool(field.default.get(field.name))


def _all_ticked(field: Field) -> FormValues:
    return FormValues({field.name: [option.value for option in field.options]})


def _offers(fields: Sequence[Field], probe: Probe) -> Iterator[tuple[int, FormValues]]:
    """Each page size on offer with the ways to ask for it, the cheapest way first."""
    for field in fields:
        if field.role is Role.PAGE_SIZE and not field.is_hidden:
            yield from ((size, FormValues({field.name: v})) for size, v in sizes_of(field).items())
    if probe.page:
        response = probe.page.response
        current = set(parse_qsl(urlsplit(response.url).query))
        for size, request in resize_requests(response, len(probe.rows)).items():
            new = dict(
                pair for pair in parse_qsl(urlsplit(request.url).query) if pair not in current
            )
            if named := {name: v for name, v in new.items() if v == str(size)} or new:
                yield size, FormValues(parameters=named)
            # Where a query fills many pages, one more request to enlarge them soon pays.
            if size > 2 * len(probe.rows):
                yield size, FormValues(resize=size)
