"""A page's own request for data, as a template that needs no browser."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request

from hwcrawl.sources.browser.address import Place, Values
from hwcrawl.sources.slots import Slot, Slots, slots_of, with_slots


class NoShortcut(Exception):
    """The message says what stands in the way."""


@dataclass(frozen=True)
class Spelling:
    """How a slot holds a control's values."""

    slot: Slot
    kind: type
    prefix: str = ""
    joiner: str = ","
    suffix: str = ""

    @classmethod
    def learn(cls, slot: Slot, held: Any, values: list[str]) -> Spelling | None:
        """The spelling by which `values` became `held`, if they did."""
        if isinstance(held, list):
            return cls(slot, list) if list(map(str, held)) == values else None
        found = re.fullmatch(f"(.*?){'(.{1,4}?)'.join(map(re.escape, values))}(.*)", str(held))
        if found is None or isinstance(held, bool) or (found[1] + found[found.re.groups]).isalnum():
            return None
        prefix, *joiners, suffix = found.groups()
        return cls(slot, type(held), prefix, joiners[0] if joiners else ",", suffix)

    def write(self, values: list[str]) -> Any:
        text = self.joiner.join(values)
        if self.kind is list:
            return [value for value in values if value]
        if self.kind is not str and re.fullmatch(r"-?\d+(\.\d+)?", text):
            return float(text) if "." in text else int(text)
        return f"{self.prefix}{text}{self.suffix}" if text else ""


@dataclass(frozen=True)
class Turn:
    """How a slot moves from page to page: by `step`, by the records listed, or to a cursor."""

    slot: Slot
    second: Any
    """What it holds for the second page."""
    step: int = 0
    first: int = 0
    cursor: str = ""
    """The name of the fact in a reply that is the next page's cursor."""
    end: Turn | None = None
    """What moves with it, where a request names both ends of its page."""

    def write(self, place: Place) -> Any:
        if self.cursor:
            return place.cursor
        position = self.first + (place.number * self.step if self.step else place.seen)
        return type(self.second)(position)


@dataclass
class Shortcut:
    request: Request
    """What the page sent for `baseline`."""
    baseline: Values
    spellings: dict[str, list[Spelling]] = field(default_factory=dict)
    switches: dict[str, Mapping[Slot, Any]] = field(default_factory=dict)
    """For a lone checkbox, the slots that change when it does. None removes a slot."""
    turn: Turn | None = None

    def slots(self, values: Values) -> Slots:
        slots = slots_of(self.request)
        for name, given in values.items():
            if given == self.baseline[name]:
                continue
            for spelling in self.spellings.get(name, ()):
                if any(given) or spelling.slot in slots:
                    slots[spelling.slot] = spelling.write(given)
            for slot, value in self.switches.get(name, {}).items():
                slots[slot] = value
                if value is None:
                    del slots[slot]
        return slots

    def request_for(self, place: Place) -> Request:
        slots = self.slots(place.values)
        turn = self.turn if place.number else None
        while turn:
            slots[turn.slot], turn = turn.write(place), turn.end
        return with_slots(self.request, slots)
