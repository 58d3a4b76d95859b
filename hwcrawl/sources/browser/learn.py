"""Learns by experiment how a page asks for its data, so that the browser can be dropped.

A search that lists records shows which request brings them, and turning its page shows what moves.
Changing one control at a time shows where each one goes. Last, the checks: the shortcut must
predict the request that the page makes with every control changed, and get the same records as the
page for a second page and a new search. If anything is in doubt, the crawl stays in the browser.
"""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms import Control
from hwcrawl.sources.browser.address import Place, Values
from hwcrawl.sources.browser.finding import commonest_word
from hwcrawl.sources.browser.form import RenderedForm
from hwcrawl.sources.browser.network import DATA, DOCUMENT, Exchange
from hwcrawl.sources.browser.replies import Replies, facts_of, records_of
from hwcrawl.sources.browser.shortcut import NoShortcut, Shortcut, Spelling
from hwcrawl.sources.browser.tab import Snapshot
from hwcrawl.sources.browser.visit import Visit
from hwcrawl.sources.browser.watching import (
    first_page,
    page_after,
    positions,
    source_of,
    turn_between,
)
from hwcrawl.sources.slots import Slot, changes, slots_of

_COMMON_TEXTS = ("a", "the")
_SAMPLES = {"date": "2011-03-{:02}", "month": "20{:02}-03", "number": "17{:02}"}


class _Baseline(NamedTuple):
    values: Values
    snapshot: Snapshot
    first: Exchange
    second: Exchange | None = None


@dataclass(frozen=True)
class Learned:
    shortcut: Shortcut
    replies: Replies | None
    """None where the request loads a whole page, which then needs no help."""
    unsent: frozenset[str]
    """The controls that act only within the page."""


class Learner:
    def __init__(
        self,
        form: RenderedForm,
        options: dict[str, list[str]],
        visit: Visit,
        send: Callable[[Request, str | None], Awaitable[Response]],
    ) -> None:
        self._form, self._options, self._visit, self._send = form, options, visit, send
        self._controls = {control.name: control for control in reversed(form.controls)}
        self._boxes = form.boxes
        self._noise: set[Slot] = set()

    async def learn(self) -> Learned:
        """Raises `NoShortcut`."""
        values, snapshot, first, second = await self._baseline()
        shortcut = Shortcut(first.request, values, turn=second and turn_between(first, second))
        replies = Replies.learn(snapshot, first.response) if first.kind == DATA else None
        trials = {name: self._trial(name, values) for name in values}
        trials = {name: trial for name, trial in trials.items() if trial != values[name]}
        answers: list[tuple[Values, Exchange]] = []
        for name in sorted(trials, key=lambda name: name not in self._boxes):
            if sent := await self._search(first, values | {name: trials[name]}):
                answers.append((values | {name: trials[name]}, sent))
                self._map(shortcut, name, trials[name], sent.request)
        mapped = {name: trials[name] for name in (*shortcut.spellings, *shortcut.switches)}
        gist = _gist(first.response)
        answers = [(asked, sent) for asked, sent in answers if _gist(sent.response) != gist]
        if not (mapped and answers):
            raise NoShortcut("the search runs within the page")
        if len(mapped) > 1:
            sent = await self._search(first, values | mapped)
            self._check_request(shortcut, values | mapped, sent)
        other, sent = next(((a, s) for a, s in answers if records_of(s.response)), (values, None))
        if sent is None:
            other = self._other_search(shortcut, first.response)
            sent = await self._search(first, other)
        await self._check_records(shortcut, Place("", "", other), sent)
        if shortcut.turn:
            cursor = facts_of(first.response).get(shortcut.turn.cursor, "")
            place = Place("", "", values).next(len(records_of(first.response)), cursor)
            await self._check_records(shortcut, place, second)
        return Learned(shortcut, replies, frozenset(values.keys() - mapped.keys()))

    async def _baseline(self) -> _Baseline:
        """A search that has a second page, or failing that the one that lists most."""
        visit, found = self._visit, []
        for values in self._broad_searches():
            await visit.search_anew(values)
            snapshot = visit.snapshot
            if (first := source_of(snapshot, values)) is None:
                continue
            if first.kind == DOCUMENT:
                return _Baseline(values, snapshot, first)
            has_next = await visit.has_next()
            seen = snapshot.exchanges + ((await visit.turn()).exchanges if has_next else ())
            if second := page_after(first, seen):
                return _Baseline(values, snapshot, first, second)
            found.append(_Baseline(values, snapshot, first))
            if has_next:
                break
        if not found:
            raise NoShortcut("no request brings the records that the page shows")
        best = max(found, key=lambda trial: len(records_of(trial.first.response)))
        if positions(best.first, best.values):
            raise NoShortcut("no search asked for a second page")
        return best

    async def _search(self, like: Exchange, values: Values) -> Exchange | None:
        """A search's request for data, if it makes one."""
        return first_page(like, (await self._visit.search(values)).exchanges, values)

    def _broad_searches(self) -> Iterator[Values]:
        blank = self._form.defaults
        for name, lifted in self._form.search.blank.items():
            if name in blank:
                blank[name] = [lifted] if isinstance(lifted, str) else list(lifted)
        yield blank
        if self._boxes:
            yield from (blank | {self._boxes[0]: [text]} for text in _COMMON_TEXTS)
        choices = [name for name, listed in self._options.items() if listed and blank[name] == [""]]
        yield from (blank | {name: self._options[name][:1]} for name in choices[:2])

    def _trial(self, name: str, baseline: Values) -> list[str]:
        """Values for one control that can be recognised in a request."""
        control, number = self._controls[name], list(baseline).index(name) % 28 + 1
        if self._is_switch(control):
            return [] if baseline[name] else [control.value]
        if name in self._options:
            others = [value for value in self._options[name] if value not in baseline[name]]
            return others[-2 if control.multiple else -1 :] or baseline[name]
        sample = _SAMPLES.get(control.kind, "zq{:02}x").format(number)
        return [control.node.get("max") or sample]

    def _is_switch(self, control: Control) -> bool:
        return control.kind == "checkbox" and len(self._options[control.name]) == 1

    def _map(self, shortcut: Shortcut, name: str, trial: list[str], request: Request) -> None:
        before, after = slots_of(shortcut.request), slots_of(request)
        changed = {s: held for s, held in changes(before, after).items() if s not in self._noise}
        if self._is_switch(self._controls[name]):
            if switch := dict.fromkeys(before.keys() - after.keys()) | changed:
                shortcut.switches[name] = switch
            return
        learned = (Spelling.learn(slot, held, trial) for slot, held in changed.items())
        spellings = [spelling for spelling in learned if spelling]
        # Counters and time stamps change with every request, whatever it asks.
        rest = changed.keys() - {spelling.slot for spelling in spellings}
        counters = {s for s in rest if s in before and str(changed[s]).replace(".", "").isdigit()}
        if spellings:
            shortcut.spellings[name] = spellings
            self._noise |= counters
        elif changed:
            raise NoShortcut(f"the page rewrites the value of {name}")

    def _check_request(self, shortcut: Shortcut, values: Values, sent: Exchange | None) -> None:
        predicted, actual = shortcut.slots(values), slots_of(sent.request) if sent else {}
        if (changes(predicted, actual) | changes(actual, predicted)).keys() - self._noise:
            raise NoShortcut("the controls do not each have a place of their own in the request")

    def _other_search(self, shortcut: Shortcut, response: Response) -> Values:
        """A search other than the baseline that is likely to list records."""
        values = shortcut.baseline
        for name in shortcut.spellings:
            if others := [v for v in self._options.get(name, ()) if v not in values[name]]:
                return values | {name: others[:1]}
        text = " ".join(cell for record in records_of(response) for cell in record)
        common = commonest_word(text)
        boxes = [name for name in self._boxes if name in shortcut.spellings]
        return values | {boxes[0]: [common]} if boxes and common else values

    async def _check_records(self, shortcut: Shortcut, place: Place, sent: Exchange | None) -> None:
        page = self._form.snapshot.url if sent and sent.kind == DATA else None
        response = await self._send(shortcut.request_for(place), page)
        if sent is None or _gist(response) != _gist(sent.response):
            raise NoShortcut("without the browser, the request gets other records")


def _gist(response: Response) -> tuple[int, list[list[str]]]:
    """A reply's records, less decimals such as the time taken, which differs between replies."""
    records = records_of(response)
    return response.status, [[re.sub(r"\d*\.\d+", "", cell) for cell in cells] for cells in records]
