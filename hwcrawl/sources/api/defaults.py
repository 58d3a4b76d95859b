"""The filters that an API applies unasked, as far as its reply gives them away."""

from __future__ import annotations

import re

from hwcrawl.results.reply_facts import next_links
from hwcrawl.results.urls import Address
from hwcrawl.sources.api.conventions import Meaning, name_of
from hwcrawl.sources.api.experiments import Attempt
from hwcrawl.sources.payload import facts_of
from hwcrawl.sources.slots import slots_of

_ECHO = re.compile(r"(?:filters?|param(?:eter)?s|query|request|criteria)\.(\w+)$", re.IGNORECASE)


def assumed_values(first: Attempt) -> dict[str, str]:
    """What the reply echoes, or its next link carries, that the request did not say."""
    facts, slots = facts_of(first.response), slots_of(first.request)
    shown = {found[1]: text for name, text in facts.items() if (found := _ECHO.search(name))}
    for link in next_links(facts):
        # Its other parameters may be the position, under any name.
        shown |= {
            name: text
            for name, text in Address.of(link).params.items()
            if all(row.cells.get(name, "").lower() == text.lower() for row in first.rows)
        }
    given = {name_of(slot, slots) for slot in slots}
    in_path = {str(value).lower() for slot, value in slots.items() if slot[0] == "path"}
    return {
        name: text
        for name, text in shown.items()
        if name not in given and text.lower() not in in_path
        if not any(meaning.fits(name) for meaning in Meaning)
    }
