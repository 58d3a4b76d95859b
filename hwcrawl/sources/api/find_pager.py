"""Finds how an API is paged.

What a protocol prescribes is tried first, then what the request and the reply show, and last the
widespread conventions. A way is taken only if its second page lists other records than the first.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from scrapy import Request

from hwcrawl.query import Acceptance
from hwcrawl.results.reply_facts import bare, has_more, has_previous_link, whole_number
from hwcrawl.results.urls import Address, resolve
from hwcrawl.sources.api.columns import is_sorted_by, keys
from hwcrawl.sources.api.conventions import (
    CURSOR_NAMES,
    KEY_NAMES,
    Meaning,
    new_slots,
    slots_meaning,
)
from hwcrawl.sources.api.experiments import Attempt, Experiments
from hwcrawl.sources.api.find_counter import Paged, first_counter, guess_counter, named_counters
from hwcrawl.sources.pagers import Pager
from hwcrawl.sources.pagers.continuation import ContinuationPager
from hwcrawl.sources.pagers.cursor import CursorPager
from hwcrawl.sources.pagers.keyset import KeysetPager
from hwcrawl.sources.pagers.numbered_file import NumberedFilePager, at_page, page_of
from hwcrawl.sources.pagers.offset import OffsetPager
from hwcrawl.sources.pagers.page_number import PageNumberPager
from hwcrawl.sources.pagers.reply_link import ReplyLinkPager
from hwcrawl.sources.payload import facts_of, payload_of
from hwcrawl.sources.slots import Slot, altered, changes, slots_of

_MOST_TRIALS = 6
"""Of one kind of pager."""
_NO_CURSOR = ("", "*", "0", "-1", "None", "true", "false")
_FILTER_VALUE = re.compile(r"\d{4}(?:-\d\d.*)?")
"""`after=2020-01-01` is the user's own filter, and no cursor."""


async def find_pager(
    experiments: Experiments, first: Attempt, second: Request | None, *, may_guess: bool
) -> tuple[Pager | None, Attempt]:
    """The pager and the list's first page. `second` is known to ask for the next page."""
    protocol = experiments.protocol
    if second and (pager := await _first_working(experiments, first, _shown_pagers(first, second))):
        return pager, first
    first = await _without_cursor(experiments, first)
    prescribed = new_slots(first.request, filter(None, [protocol.offset_name]))
    if found := await first_counter(experiments, first, prescribed):
        return found
    if pager := await _first_working(experiments, first, protocol.pagers(first.response)):
        return pager, first

    # The list may have been given at a later page, so a counter is wound back even if links serve.
    named = [slot for each in (second, first.request) if each for slot in named_counters(each)]
    counter = await first_counter(experiments, first, named)
    first = counter[1] if counter else first
    if (link := _lossy_link(first)) and not counter:
        counter = await first_counter(experiments, first, named_counters(link))
    if not (counter and link) and (pager := await _named_link(experiments, first)):
        return pager, first
    if counter:
        return counter
    if found := await _numbered_files(experiments, first):
        return found

    moved = list(changes(slots_of(first.request), slots_of(second))) if second else []
    if pager := await find_cursor(experiments, first, moved):
        return pager, first
    if pager := await _first_working(experiments, first, _unnamed_links(first)):
        return pager, first
    found = await first_counter(experiments, first, moved)
    if may_guess and not found:
        found = await guess_counter(experiments, first) or await _guess_key(experiments, first)
    return found or (None, first)


def _shown_pagers(first: Attempt, second: Request) -> Iterator[Pager]:
    """The pagers that would have made the second request. They need no guess at what is first."""
    before, facts = slots_of(first.request), facts_of(first.response)
    moves = {slot: str(value) for slot, value in changes(before, slots_of(second)).items()}
    numbers = {
        slot: start for slot in moves if (start := whole_number(before.get(slot))) is not None
    }
    steps = {slot: (whole_number(moves[slot]) or 0) - start for slot, start in numbers.items()}
    if offsets := sorted(
        (s for s in steps if steps[s] == len(first.rows)), key=numbers.__getitem__
    ):
        yield OffsetPager(offsets[0], numbers[offsets[0]], *offsets[1:2])
    yield from (PageNumberPager(slot, numbers[slot]) for slot in steps if steps[slot] == 1)
    for slot, text in moves.items():
        if not text.isdecimal():
            yield from (CursorPager(slot, name) for name, fact in facts.items() if fact == text)


async def find_cursor(
    experiments: Experiments, first: Attempt, moved: Sequence[Slot] = ()
) -> Pager | None:
    """A cursor or a keyset. `moved` are slots that are known to change from page to page."""
    tokens = _cursor_facts(facts_of(first.response))
    # Each token gets its likeliest slot before any gets its second.
    rounds = zip_longest(*(_cursor_pagers(first, token, moved) for token in tokens))
    cursors = filter(None, chain.from_iterable(rounds))
    for pagers in _continuations(first), cursors, _keyset_pagers(first, moved):
        if pager := await _first_working(experiments, first, pagers):
            return pager
    return None


async def _first_working(
    experiments: Experiments, first: Attempt, pagers: Iterable[Pager]
) -> Pager | None:
    for pager in islice(pagers, _MOST_TRIALS):
        if isinstance(pager, KeysetPager) and not is_sorted_by(first.rows, pager.column):
            continue
        request = pager.next_request(first.response, first.reading)
        if request and (await experiments.send(request)).follows(first):
            return pager
    return None


async def _without_cursor(experiments: Experiments, given: Attempt) -> Attempt:
    """The first page, if the request was copied from a later one."""
    slots = slots_of(given.request)
    cursors = [
        slot
        for slot in slots_meaning(Meaning.CURSOR, given.request)
        if str(slots[slot]) not in _NO_CURSOR and not _FILTER_VALUE.fullmatch(str(slots[slot]))
    ]
    onward = ReplyLinkPager().next_request(given.response, given.reading)
    if onward and not cursors and has_previous_link(facts_of(given.response)):
        # Under any name, the position is what the next link changes.
        moved = changes(slots, slots_of(onward)).keys() & slots.keys()
        cursors = [s for s in moved if s[0] == "query" and s not in named_counters(given.request)]
    if not cursors:
        return given
    first = await experiments.send(altered(given.request, {}, without=cursors))
    return first if first.rows else given


async def _named_link(experiments: Experiments, first: Attempt) -> Pager | None:
    plain = ReplyLinkPager()
    if not plain.next_request(first.response, first.reading):
        return None
    if first.request.method == "GET":
        return plain
    return await _first_working(experiments, first, [ReplyLinkPager(repeats_body=True), plain])


def _lossy_link(first: Attempt) -> Request | None:
    """The next link, if it forgets a parameter, and so may lead into another list."""
    link = ReplyLinkPager().next_request(first.response, first.reading)
    if not link or first.request.method != "GET":
        return None
    forgotten = Address.of(first.request.url).params.keys() - Address.of(link.url).params.keys()
    return link if any(not Meaning.SIZE.fits(name) for name in forgotten) else None


async def _numbered_files(experiments: Experiments, given: Attempt) -> Paged | None:
    if page_of(given.request) is None:
        return None
    for number in 0, 1:
        if (first := await experiments.send(at_page(given.request, number))).rows:
            return NumberedFilePager(), first
    return None


async def _guess_key(experiments: Experiments, first: Attempt) -> Paged | None:
    """Given the second row's key, a keyset's parameter makes the list begin there or just after."""
    columns = keys(first.rows)
    if not (columns and len(first.rows) > 3 and _seems_cut(first)):
        return None
    key, given = first.rows[1].cells.get(columns[0], ""), slots_of(first.request)
    slots = [slot for slot in new_slots(first.request, KEY_NAMES) if slot not in given]
    together = await experiments.vary(first, dict.fromkeys(slots, key))
    has_effect = (
        together.reading.acceptance is Acceptance.ACCEPTED and together.shift_from(first) != 0
    )
    for slot in slots if has_effect else ():
        if (await experiments.vary(first, {slot: key})).shift_from(first) in (1, 2):
            return KeysetPager(slot, columns[0]), first
    return None


def _seems_cut(first: Attempt) -> bool:
    return len(first.rows) % 5 == 0 or bool(has_more(facts_of(first.response), 0))


def _continuations(first: Attempt) -> Iterator[Pager]:
    """For each object or array that is named like a cursor."""

    def places(data: Any, outer: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        for key, inner in data.items() if isinstance(data, dict) and len(outer) < 2 else ():
            if isinstance(inner, dict | list) and Meaning.CURSOR.fits(key):
                yield *outer, key
            yield from places(inner, (*outer, key))

    payload = payload_of(first.response)
    for place in places(payload and payload.data, ()):
        for slot in new_slots(first.request, place[-1:]):
            yield ContinuationPager(place, slot)


def _unnamed_links(first: Attempt) -> Iterator[Pager]:
    """Links to this very list, under names in any language. The last page's sorts last."""
    here = first.response.url
    links = {
        name: url
        for name, text in facts_of(first.response).items()
        if "?" in text and (url := resolve(here, text)) and url != here
        if _is_same_search(Address.of(here), Address.of(url))
    }
    for name in sorted(links, key=lambda name: (len(links[name]), links[name])):
        yield ReplyLinkPager(fact=name, repeats_body=True)


def _is_same_search(here: Address, there: Address) -> bool:
    """Whether a link keeps every parameter, and changes at most the one that pages."""
    changed = here.params.items() - there.params.items()
    keeps_names = here.params.keys() <= there.params.keys()
    return here.path == there.path and keeps_names and len(changed) <= 1


def _cursor_facts(facts: Mapping[str, str]) -> list[str]:
    """The facts that are named like a cursor, those that say "next" first."""
    found = []
    for name, text in facts.items():
        own = _own_name(name)
        leads_back = re.search(r"prev|before|^start", bare(own))
        is_token = Meaning.OFFSET.fits(own) and whole_number(text) is None  # As Airtable's is.
        if (Meaning.CURSOR.fits(own) or is_token) and text not in _NO_CURSOR and not leads_back:
            found.append(name)
    return sorted(found, key=lambda name: ("next" not in name.lower(), name.count(".")))


def _counts(cursor: str, first: Attempt) -> bool:
    """Whether it is just what the second page's number or offset would be."""
    return whole_number(cursor) in (1, 2, len(first.rows), len(first.rows) + 1)


def _cursor_pagers(first: Attempt, fact: str, moved: Sequence[Slot]) -> Iterator[Pager]:
    """A fact in each slot that may take it. `nextPageToken` mostly goes into `pageToken`."""
    own = _own_name(fact)
    unprefixed = re.sub(r"^(?:next|end)_?(.)", lambda found: found[1].lower(), own)
    usual = ["after"] if bare(own) == "endcursor" else []
    # A page number or an offset under another name is found more cheaply as that.
    others = () if _counts(facts_of(first.response)[fact], first) else CURSOR_NAMES
    guessed = new_slots(first.request, [*usual, unprefixed, own, *others])
    for slot in dict.fromkeys([*moved, *slots_meaning(Meaning.CURSOR, first.request), *guessed]):
        yield CursorPager(slot, fact)


def _own_name(fact: str) -> str:
    return re.split(r"\.(?:x-)?", fact)[-1].replace("-", "_")


def _keyset_pagers(first: Attempt, moved: Sequence[Slot]) -> Iterator[Pager]:
    columns = [column for column in keys(first.rows) if is_sorted_by(first.rows, column)]
    for slot in dict.fromkeys([*moved, *slots_meaning(Meaning.KEY, first.request)]):
        yield from (KeysetPager(slot, column) for column in columns[:2])
