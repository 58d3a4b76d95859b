"""Finds where each control's value goes in a page's request.

Each control is changed in turn, in a dry run: the page makes its request, and nothing is sent. So
this costs the site nothing. The result must predict the request for all controls changed at once.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from hwcrawl.forms import Field, FormError, ValueType
from hwcrawl.sources.browser.form import Entries, RenderedForm
from hwcrawl.sources.browser.session import BrowserSession
from hwcrawl.sources.browser.snapshot import Exchange
from hwcrawl.sources.handover.edits import Change, Edit, edited, edits_between, is_within
from hwcrawl.sources.handover.exchanges import first_page_like
from hwcrawl.sources.handover.numbered import listed_parts
from hwcrawl.sources.handover.template import (
    DATE_FORMATS,
    NeedsBrowser,
    RequestTemplate,
    Rule,
    placeholders,
    with_patterns,
)
from hwcrawl.sources.slots import Slot

logger = logging.getLogger(__name__)
_CONJUNCTIONS = (None, " AND ", " and ", " && ", ",", ";", " ", "|")
_STAMP = re.compile(r"[\d.]+|[\w-]{16,}")
_MOST_CODED_OPTIONS = 100
"""Options that the page sends under other names are tried one by one, at 0.3 s each."""
_TYPED_DATE_FORMATS = DATE_FORMATS[:4]


class Rehearsal:
    def __init__(
        self, session: BrowserSession, form: RenderedForm, baseline: Entries, first: Exchange
    ) -> None:
        """`first` is the request that brought the records for `baseline`."""
        self._session, self._form, self._baseline, self._first = session, form, baseline, first
        self._samples: Entries = {}
        """An entry for each control that has a rule."""
        self._noise: set[Slot] | None = None
        """The slots that change with every request, such as counters and time stamps."""

    async def learn(self, fields: Sequence[Field]) -> RequestTemplate:
        """Controls that the page never sends get no rule. Raises `NeedsBrowser`."""
        rules: list[Rule] = []
        for field in fields:
            names = [name for name in field.names if name in self._form.controls]
            own = [rule for name in names for rule in await self._rules_for(name, field)]
            ends = tuple(rule.controls[0] for rule in own if rule.values is None)
            if field.low and field.high and len(ends) == 2:
                rules += await self._joint_rule(ends, own)
            rules += own
        template = RequestTemplate(self._first.request, self._baseline, rules)
        if len(self._samples) < 2:
            return template
        sent = await self._edits_for(self._samples)
        for conjunction in _CONJUNCTIONS:
            if self._predicts(
                joined := replace(template, conjunction=conjunction), self._samples, sent
            ):
                return joined
        raise NeedsBrowser("the controls do not each have a place of their own in the request")

    async def _rules_for(self, name: str, field: Field) -> list[Rule]:
        control, baseline = self._form.controls[name], self._baseline[name]
        options = self._form.options(name)
        if not options:
            return await self._box_rules(name, field)
        others = [[value] for value in options if [value] != baseline]
        whole = [self._form.defaults[name], *([[], options] if control.multiple else [])]
        rules = await self._listed_rules(name, [e for e in whole if e not in (baseline, *others)])
        named = [entry for entry in others if entry[0]]
        if len(named) > 1 and (rule := await self._open_rule(name, named[-1][0], named[0][0])):
            return rules + await self._listed_rules(name, [[""]] * ([""] in others)) + [rule]
        if not (others and await self._edits_for({name: others[-1]})):
            return rules
        if len(others) > _MOST_CODED_OPTIONS:
            raise NeedsBrowser(f"the page has codes of its own for the options of {name}")
        return rules + await self._listed_rules(name, others)

    async def _listed_rules(self, name: str, entries: Sequence[list[str]]) -> list[Rule]:
        rules = []
        for entry in entries:
            if (edits := await self._edits_for({name: entry})) is not None:
                rules.append(Rule((name,), edits, entry))
                self._samples |= {name: entry} if edits else {}
        return rules

    async def _box_rules(self, name: str, field: Field) -> list[Rule]:
        is_high = bool(field.high and name in field.high.names)
        node, kind = self._form.controls[name].node, self._form.controls[name].kind
        if kind == "date" or (field.value_type is ValueType.DATE and len(field.names) <= 2):
            return [await self._date_rule(name, date(2011 + is_high, 3, 23))]
        if kind == "month":
            samples = [f"{2011 + is_high}-03", f"{2011 + is_high}-04"]
        elif kind in ("number", "range") or field.low or field.high:
            samples = _numbers(node.get("min"), node.get("max"), node.get("step"), is_high)
        else:
            samples = [f"zq{list(self._baseline).index(name)}{end}" for end in ("xv", "kw")]
        if rule := await self._open_rule(name, *samples):
            return [rule]
        if await self._edits_for({name: samples[:1]}):
            raise NeedsBrowser(f"the page rewrites the value of {name}")
        return []

    async def _date_rule(self, name: str, day: date) -> Rule:
        """The page's own format is the one that it copies to the most places."""
        found = []
        is_typed = self._form.controls[name].kind != "date"
        for style in _TYPED_DATE_FORMATS if is_typed else DATE_FORMATS[:1]:
            texts = (day.strftime(style), day.replace(month=11, day=4).strftime(style))
            if rule := await self._open_rule(name, *texts, date_format=style):
                found.append((_count_placeholders(rule.edits), rule, self._samples[name]))
        if not found:
            raise NeedsBrowser(f"the page rewrites the date in {name}")
        _, rule, self._samples[name] = max(found, key=lambda each: each[0])
        return rule

    async def _open_rule(
        self, name: str, text: str, check: str, date_format: str = ""
    ) -> Rule | None:
        """A rule for any value, learned from `text`, if it foretells the request for `check`."""
        rule = await self._patterned({name: text}, date_format)
        if rule is None:
            return None
        template = RequestTemplate(self._first.request, self._baseline, [rule])
        if not self._predicts(template, {name: [check]}, await self._edits_for({name: [check]})):
            return None
        self._samples[name] = [text]
        return rule

    async def _joint_rule(self, ends: Sequence[str], singles: Sequence[Rule]) -> list[Rule]:
        """Both ends of a range may share one value, as in `year:[1990 TO 2000]`."""
        texts = {name: self._samples[name][0] for name in ends}
        rule = await self._patterned(texts, singles[0].date_format)
        return [rule] if rule else []

    async def _patterned(self, texts: dict[str, str], date_format: str) -> Rule | None:
        edits = await self._edits_for({name: [text] for name, text in texts.items()}) or []
        edits = [e._replace(content=with_patterns(e.content, texts, date_format)) for e in edits]
        return Rule(tuple(texts), edits, None, date_format) if _count_placeholders(edits) else None

    async def _edits_for(self, changed: Entries) -> list[Edit] | None:
        """How the request differs from the baseline's. None if the page makes none."""
        edits = await self._rehearse(self._baseline | changed)
        if edits is None:  # The page may have answered from its own cache.
            self._session.forget_page()
            edits = await self._rehearse(self._baseline | changed)
        if edits and self._noise is None:
            again = await self._rehearse(self._baseline) or []
            stamps = {e.slot for e in again if e not in edits and _STAMP.fullmatch(str(e.content))}
            self._noise = stamps & {edit.slot for edit in edits}
        logger.debug("In a dry run, %s changes the request by %s", changed, edits)
        return edits and [edit for edit in edits if edit.slot not in (self._noise or ())]

    async def _rehearse(self, entries: Entries) -> list[Edit] | None:
        try:
            sent = first_page_like(self._first, await self._session.rehearse(entries, self._first))
        except FormError:
            return None
        if sent is None:
            return None
        edits = list(edits_between(listed_parts(self._first.request), listed_parts(sent.request)))
        # A search engine's client adds queries to its batch, only to count each facet's values.
        batches = {edit.slot[:2] for edit in edits if edit.slot[2:3] == (0,) and edit.slot[3:]}
        return [e for e in edits if not (e.change is Change.APPEND and e.slot in batches)]

    def _predicts(
        self, template: RequestTemplate, changed: Entries, sent: list[Edit] | None
    ) -> bool:
        actual = edited(listed_parts(self._first.request), sent or ())
        predicted = listed_parts(template.request_for(self._baseline | changed))
        return sent is not None and is_within(predicted, actual)


def _count_placeholders(edits: Sequence[Edit]) -> int:
    return sum(1 for edit in edits for _ in placeholders(edit.content))


def _numbers(least: str, most: str, step: str, is_high: bool) -> list[str]:
    """Two numbers that a box will take. Those of a range's high end lie above its low end's."""
    try:
        low, high, unit = (
            float(least or 0),
            float(most or float(least or 0) + 2500),
            float(step or 1),
        )
    except ValueError:
        low, high, unit = 0, 2500, 1
    shares = (0.79, 0.8) if is_high else (0.77, 0.7)  # With no limits given, they may be years.
    return [f"{low + unit * round(share * (high - low) / unit):.10g}" for share in shares]
