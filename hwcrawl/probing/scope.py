"""Makes the scope whole: finds out what each restriction hides, and how to get past it.

Each other setting of a restriction is sent, and compared with the usual search. One of four things
follows:

- It is *lifted*. A setting holds all that the others list, and goes into the base values.
- It is *walked*. No setting is shown to hold the rest, so the restriction becomes an attribute that
  every query must set, and the planner reads each of its options.
- It *adds nothing*: counts and first pages show each setting to list a part of the usual search.
- It stays a *doubt*.

Where the replies leave it open whether one list holds another, both are read. That costs requests,
and never a record. One case can wait: a facet's first page often lists records that the usual
search has further down. They are looked for after the harvest, and only if they are missing is the
restriction walked.

Lifting or walking one restriction changes what the others must be compared with, and further pages
show further siblings, so all are gone through again until nothing changes.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from hwcrawl.forms import Field, Option
from hwcrawl.languages import phrases, plain_words
from hwcrawl.probing.alternatives import (
    FEW_ALTERNATIVES,
    UNANSWERED,
    AlternativeReply,
    are_limits,
    are_telling,
    other_than,
    outcome_of_no_gain,
    worth_asking,
    worth_reading,
)
from hwcrawl.probing.comparison import Relation, compare
from hwcrawl.probing.filters import AlternativesFilter
from hwcrawl.probing.inventory import Inventory
from hwcrawl.probing.prober import Probe, Prober
from hwcrawl.probing.restrictions import Alternative, Restriction, Shape, says_it_includes
from hwcrawl.proof.facts import Narrower, ScopeCheck, Widening
from hwcrawl.query import Query
from hwcrawl.results import Row
from hwcrawl.sources.fetched_page import FetchedPage
from hwcrawl.sources.form_values import NO_VALUES, FormValues

# A chain of "previous year" links takes a round for each year.
_MOST_ROUNDS = 300
# Every combination of the walked restrictions is read, so each one multiplies the work.
_MOST_WALKED = 4
_MOST_PARTS = 40
_MAY_ADD = frozenset({Relation.WIDER, Relation.CROSSING, Relation.UNTOLD})
_PARTS = frozenset({Relation.NARROWER, Relation.APART})


@dataclass(frozen=True)
class Scope:
    checks: tuple[ScopeCheck, ...] = ()
    walked: tuple[AlternativesFilter, ...] = ()
    asked: tuple[Query, ...] = ()
    """The options of open lists that were tried, as queries."""
    required: frozenset[str] = frozenset()
    """Lists of a column's values that have no "any", so that every query must set them."""
    fixed: frozenset[str] = frozenset()
    """Controls whose widest setting is in the base values, which planners must leave alone."""


@dataclass(frozen=True)
class Hindsight:
    """What a harvest of the usual search has shown."""

    are_held: Callable[[tuple[str, ...], Sequence[Row]], bool]
    """Whether the rows that came for these typed texts are all among the records."""
    totals_are_exact: bool
    falls_short: bool
    """Whether the site counts more records than are held."""
    where: FormValues | None
    last_page: FetchedPage | None
    """The last that was read of the widest search, if that is not its first."""


@dataclass(frozen=True)
class _Finding:
    outcome: Widening
    walked: tuple[Alternative, ...] = ()
    """The alternatives to read besides the usual setting."""
    is_required: bool = False
    rests_on: frozenset[Relation] = frozenset()
    """The replies that showed it to add nothing."""


class ScopeProber:
    """`context` is a query that the site accepts. `named` are the fields in the user's `where`."""

    def __init__(
        self, prober: Prober, fields: Sequence[Field], context: FormValues, named: Collection[str]
    ) -> None:
        self._prober, self._context = prober, context
        self._inventory = Inventory(prober, fields, left_alone={*named, *context.values})
        self._has_where = bool(named)
        # Under a keyword of our own guessing, reading a second setting would double every search.
        self._is_sampled = (
            bool(context.typed)
            and not named
            and any(
                field.name in context.values and not field.options and field.is_keywords
                for field in fields
            )
        )
        self._restrictions: dict[str, Restriction] = {}
        self._findings: dict[str, _Finding] = {}
        self._lifted: dict[str, Widening] = {}
        self._fixed: set[str] = set()
        self._hindsight: Hindsight | None = None

    async def settle(self, hindsight: Hindsight | None = None) -> None:
        """With `hindsight` the base values stay as they are, since answers rest on them."""
        self._hindsight = hindsight
        if hindsight and hindsight.where:
            self._context = hindsight.where
        if hindsight and hindsight.last_page:
            self._inventory.read_last_page(await self._probe(), hindsight.last_page)
        for _ in range(_MOST_ROUNDS):
            before = self._prober.base.key, dict(self._findings)
            usual = await self._probe()
            walked = [await self._probe(each.form_values) for each in self._walked_links()]
            self._restrictions |= await self._inventory.restrictions(usual, worth_reading(walked))
            for name, restriction in self._restrictions.items():
                if not self._stands(name):
                    self._findings[name] = await self._examine(restriction)
            if before == (self._prober.base.key, self._findings):
                break

    @property
    def scope(self) -> Scope:
        checks, walked = [], []
        for name, finding in self._findings.items():
            each = self._restrictions[name]
            value = each.usual if each.kind is Narrower.HIDDEN_VALUE else ""
            checks.append(ScopeCheck(each.kind, each.label, finding.outcome, value))
            if finding.walked:
                settings = {Option(each.usual, each.usual): NO_VALUES}
                settings |= {Option(a.value, a.label): a.form_values for a in finding.walked}
                walked.append(AlternativesFilter.among(name, each.label, settings))
        asked = (
            Query({name: a.value})
            for name, each in self._restrictions.items()
            for a in each.alternatives[-FEW_ALTERNATIVES:]
        )
        required = frozenset(name for name, found in self._findings.items() if found.is_required)
        return Scope(tuple(checks), tuple(walked), tuple(asked), required, frozenset(self._fixed))

    def _stands(self, name: str) -> bool:
        """Whether hindsight has no bearing on an earlier finding."""
        if not (self._hindsight and (finding := self._findings.get(name))):
            return False
        rests_on_totals = Relation.SAME in finding.rests_on and not self._hindsight.totals_are_exact
        is_link = self._restrictions[name].kind is Narrower.LINK
        may_grow = is_link and (finding.walked or finding.outcome is Widening.UNSETTLED)
        was_left_open = Relation.APART in finding.rests_on or rests_on_totals
        return not (was_left_open or may_grow or self._splits_a_capped_list(name))

    def _splits_a_capped_list(self, name: str) -> bool:
        """Whether these links list parts of what a link to "All" has turned out to cut short."""
        if not (self._hindsight and self._hindsight.falls_short) or self._is_sampled:
            return False
        links = {n for n, each in self._restrictions.items() if each.kind is Narrower.LINK}
        finding = self._findings.get(name)
        lists_parts = finding and (finding.walked or finding.rests_on & _PARTS)
        return bool(name in links and lists_parts and not links.isdisjoint(self._lifted))

    async def _examine(self, restriction: Restriction) -> _Finding:
        name = restriction.name
        if self._splits_a_capped_list(name):
            return await self._walk(restriction, other_than(await self._probe(), restriction))
        if name not in self._lifted:
            finding = await self._examine_as_set(restriction)
            if name not in self._lifted:
                return finding
        if restriction.shape is Shape.SWITCH:
            return _Finding(self._lifted[name])
        # What lifted it may yet leave a sibling out, as an "All" that means "all open" does.
        opened = replace(restriction, shape=Shape.OPEN, lists_values=False)
        finding = await self._judge(opened, await self._ask_alternatives(opened))
        adds_nothing = finding.outcome is Widening.ADDS_NOTHING
        return replace(finding, outcome=self._lifted[name]) if adds_nothing else finding

    async def _examine_as_set(self, restriction: Restriction) -> _Finding:
        if await self._is_emptied(restriction):
            return _Finding(Widening.HARVESTED)
        replies = await self._ask_alternatives(restriction)
        if widest := await self._widest(restriction, replies):
            is_sure = not self._is_sampled or restriction.shape is Shape.SWITCH
            outcome = Widening.HARVESTED if is_sure else Widening.UNSETTLED
            if self._lift(restriction, widest.alternative.form_values, outcome):
                if restriction.kind is Narrower.CONTROL:
                    self._fixed.add(restriction.name)
                return _Finding(outcome)
        finding = await self._judge(restriction, replies)
        if are_limits(restriction, replies, await self._probe()):
            return await self._pass_the_limits(restriction, replies, finding)
        is_plain = finding.outcome is Widening.ADDS_NOTHING and restriction.kind is Narrower.CONTROL
        if is_plain and replies:
            return finding
        return await self._try_lifts(restriction, finding)

    async def _pass_the_limits(
        self, restriction: Restriction, replies: Sequence[AlternativeReply], finding: _Finding
    ) -> _Finding:
        """The widest limit still filters, so only a setting that lists more settles the matter."""
        offered = [await self._probe(), *(reply.probe for reply in replies)]
        for lift in restriction.lifts:
            probe = await self._probe(lift)
            if all(map(probe.exceeds, offered)) and self._lift(
                restriction, lift, Widening.HARVESTED
            ):
                return _Finding(Widening.HARVESTED)
        return replace(finding, outcome=Widening.UNSETTLED)

    async def _is_emptied(self, restriction: Restriction) -> bool:
        """Whether a box that came filled in is shown to filter no longer, now that it is empty."""
        if not restriction.preset:
            return False
        preset, usual = await self._probe(restriction.preset), await self._probe()
        relation = compare(preset, usual)
        if relation in (Relation.NARROWER, Relation.EMPTY) or usual.exceeds(preset):
            return True
        if relation is Relation.SAME or not restriction.beyond:
            return False
        return await self._relation(restriction.beyond) in (Relation.NARROWER, Relation.APART)

    async def _try_lifts(self, restriction: Restriction, finding: _Finding) -> _Finding:
        """Try the guesses at lifting it. `finding` is what its alternatives alone have shown."""
        cleared_by = restriction.cleared_by
        is_cleared, untold = cleared_by is None, []
        for lift in restriction.lifts:
            relation = await self._relation(lift)
            is_cleared = is_cleared or relation in (cleared_by or ())
            # An extreme bound gets the older records, but still none that has no value.
            gain = Widening.HARVESTED if is_cleared else Widening.UNSETTLED
            if relation is Relation.WIDER and self._lift(restriction, lift, gain):
                return _Finding(gain)
            # Keywords prove nothing anyway, and a search engine's form has much hidden state.
            is_bookkeeping = self._is_sampled and cleared_by is None and relation is Relation.UNTOLD
            if relation in _MAY_ADD and not (restriction.alternatives or is_bookkeeping):
                value = "..".join(map(str, lift.values.values())) if lift.values else "(left out)"
                untold.append(Alternative(value, value, lift))
            if restriction.preset and relation not in (*UNANSWERED, Relation.EMPTY):
                break  # The site took this spelling of the extreme.
        if untold:
            walked = await self._walk(restriction, untold, is_untold=True)
            return walked if is_cleared else replace(walked, outcome=Widening.UNSETTLED)
        return finding if is_cleared else replace(finding, outcome=Widening.STILL_FILTERS)

    async def _ask_alternatives(self, restriction: Restriction) -> list[AlternativeReply]:
        replies: list[AlternativeReply] = []
        for alternative in worth_asking(restriction, await self._probe()):
            relation = await self._relation(alternative.form_values)
            is_open_question = not any(reply.relation in _MAY_ADD for reply in replies)
            may_differ_elsewhere = relation in (Relation.SAME, Relation.EMPTY)
            if may_differ_elsewhere and is_open_question and restriction.shape is not Shape.OPEN:
                relation = await self._relation_in_parts(restriction, alternative, relation)
            probe = await self._probe(alternative.form_values)
            replies.append(AlternativeReply(alternative, probe, relation))
            if len(restriction.alternatives) > FEW_ALTERNATIVES and are_telling(replies):
                break
        return replies

    async def _widest(
        self, restriction: Restriction, replies: Sequence[AlternativeReply]
    ) -> AlternativeReply | None:
        """The reply that holds the usual search and, by some further sign, all the others."""
        usual = await self._probe()
        counts = [usual.count, *(reply.probe.count for reply in replies)]
        wider = [reply for reply in replies if reply.relation is Relation.WIDER]
        for reply in sorted(wider, key=lambda reply: -(reply.probe.count or 0)):
            label, count = reply.alternative.label, reply.probe.count
            is_the_sum = count and None not in counts and sum(filter(None, counts)) == 2 * count
            extends_usual = set(plain_words(restriction.usual).split() or [""]) < set(
                plain_words(label).split()
            )
            is_nested = restriction.shape is Shape.SWITCH or self._is_sampled
            if is_nested or is_the_sum or extends_usual or says_it_includes(label):
                return reply
        # "All" beside letters or tabs is taken at its word, since they are then tried against it.
        for reply in replies if restriction.shape is not Shape.SWITCH else ():
            is_no_shorter = reply.probe.matched and not usual.exceeds(reply.probe)
            says_all = phrases("any").equals(reply.alternative.label)
            if says_all and is_no_shorter and reply.relation is not Relation.SAME:
                return reply
        return None

    async def _judge(
        self, restriction: Restriction, replies: Sequence[AlternativeReply]
    ) -> _Finding:
        """What follows from the replies, where none of them is to be the base."""
        usual = await self._probe()
        adding = [reply for reply in replies if self._may_add(restriction, reply, usual)]
        if not adding:
            return _Finding(
                outcome_of_no_gain(restriction, replies),
                rests_on=frozenset(reply.relation for reply in replies),
            )
        are_disjoint = not any(reply.probe.overlaps(usual) for reply in replies)
        if restriction.lists_values and are_disjoint and not self._hindsight:
            return _Finding(Widening.HARVESTED, is_required=True)
        is_untold = all(reply.relation is Relation.UNTOLD for reply in adding)
        if is_untold:
            is_sample = (
                restriction.shape is not Shape.OPEN
                and len(restriction.alternatives) > FEW_ALTERNATIVES
            )
            finding = await self._walk(
                restriction, [reply.alternative for reply in adding], is_untold
            )
            return replace(finding, outcome=Widening.UNSETTLED) if is_sample else finding
        # One that lists nothing here may list records under another restriction's other settings.
        redundant = {Relation.SAME, Relation.OTHER_TABLE, Relation.NARROWER}
        if restriction.may_be_unrelated:
            redundant |= UNANSWERED - {Relation.FAILED}
        left = [r.alternative for r in replies if r.relation in redundant and r not in adding]
        return await self._walk(restriction, [a for a in restriction.alternatives if a not in left])

    def _may_add(self, restriction: Restriction, reply: AlternativeReply, usual: Probe) -> bool:
        """Whether an alternative is to be read, as it may list records that the usual one lacks."""
        is_one_of = restriction.shape is Shape.ONE_OF and not self._is_sampled
        if reply.relation is Relation.NARROWER:
            return is_one_of and not says_it_includes(restriction.usual)
        if reply.relation is not Relation.APART:
            return reply.relation in _MAY_ADD
        is_as_long = reply.probe.count is not None and reply.probe.count == usual.count
        may_be_reordered = is_as_long or reply.probe.overlaps(usual)
        if restriction.shape is Shape.ONE_OF and not may_be_reordered:
            return True
        hindsight, probe = self._hindsight, reply.probe
        return bool(hindsight and not hindsight.are_held(probe.form_values.typed, probe.rows))

    async def _walk(
        self, restriction: Restriction, alternatives: Sequence[Alternative], is_untold: bool = False
    ) -> _Finding:
        others = [found for name, found in self._findings.items() if name != restriction.name]
        is_too_dear = sum(bool(found.walked) for found in others) >= _MOST_WALKED
        is_too_dear |= is_untold and self._is_sampled
        if is_too_dear or not await self._heed_the_query(alternatives):
            return _Finding(Widening.UNSETTLED)
        outcome = Widening.UNTOUCHED if restriction.is_forbidden else Widening.HARVESTED
        return _Finding(outcome, tuple(alternatives))

    async def _heed_the_query(self, alternatives: Sequence[Alternative]) -> bool:
        """Whether pages at other addresses take the query too. If not, they list other records."""
        links = [each.form_values for each in alternatives if each.form_values.link]
        query = self._prober.base | self._context
        if not (links and (self._has_where or query.typed)):
            return True
        without_query = FormValues(omitted=frozenset(query.values))
        for link in links[:FEW_ALTERNATIVES] if query.typed else ():
            within = await self._probe(link)
            if within.accepted and not within.repeats(await self._probe(link | without_query)):
                return True
        return False

    def _lift(self, restriction: Restriction, form_values: FormValues, outcome: Widening) -> bool:
        """False if it cannot go into the base, as another address that may ignore the query."""
        has_query = self._has_where or bool(self._context.typed)
        if self._hindsight or (form_values.link and has_query):
            return False
        self._prober.extend_base(replace(form_values, typed=()))
        self._lifted[restriction.name] = outcome
        return True

    async def _relation_in_parts(
        self, restriction: Restriction, alternative: Alternative, relation: Relation
    ) -> Relation:
        """A box may add no record under the first letter, and some under another."""
        parts = list(self._parts(other_than=restriction.name))
        for part in parts[:_MOST_PARTS]:
            there = await self._relation(alternative.form_values, within=part)
            if there in _MAY_ADD or there is Relation.APART:
                return Relation.CROSSING if there is Relation.APART else there
        return Relation.UNTOLD if len(parts) > _MOST_PARTS else relation

    def _parts(self, other_than: str) -> Iterator[FormValues]:
        """The settings that are read besides the usual one, and can be combined with others."""
        for name, finding in self._findings.items():
            listed = (
                self._restrictions[name].alternatives if finding.is_required else finding.walked
            )
            if name != other_than:
                yield from (each.form_values for each in listed if not each.form_values.link)

    def _walked_links(self) -> Iterator[Alternative]:
        for name, finding in self._findings.items():
            if self._restrictions[name].kind is not Narrower.CONTROL:
                yield from finding.walked

    async def _relation(self, change: FormValues, within: FormValues = NO_VALUES) -> Relation:
        trust_totals = not self._hindsight or self._hindsight.totals_are_exact
        return compare(await self._probe(within | change), await self._probe(within), trust_totals)

    async def _probe(self, change: FormValues = NO_VALUES) -> Probe:
        usual = await self._prober.probe(self._context)
        return await self._prober.probe(self._context | change, like=usual)
