"""What APIs commonly call their parameters. A name only suggests: `discovery` checks each one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Enum

from scrapy import Request

from hwcrawl.results.reply_facts import bare, whole_number
from hwcrawl.sources.slots import Slot, Slots, slots_of


class Meaning(Enum):
    """Each is a pattern for a name in lower case, with its punctuation taken out."""

    SIZE = re.compile(
        r"(?:page|pagination|i?display|batch)?(?:size|limit|length)|\w*perpage|take|top|first|rows"
        r"|count|num|n|ps|pp|rpp|retmax|(?:max(?:imum)?|num|result)(?:results?|records?|items|rows"
        r"|features|hits|recordcount)?|(?:row|page|item)count"
    )
    OFFSET = re.compile(
        r"\w*offset|skip(?:count)?|from|retstart|first(?:result|row|record)"
        r"|(?:page|pagination|i?display)?start(?:at|index|row|position|pos|record)?"
    )
    END = re.compile(r"end(?:row|index|record)?|to|stop")
    PAGE = re.compile(
        r"(?:current|pagination)?page(?:number|num|no|nr|index|idx)?|p|pg|current|seite|pagina"
    )
    CURSOR = re.compile(
        r"\w*cursor(?:mark)?|(?:next|page|nextpage|continuation|resumption|skip|pagination)token"
        r"|next(?:page|key|offset|record|start)?|after|marker|bookmark|continuation|\w*continue"
        r"|searchafter|last(?:evaluated)?(?:key|index(?:es)?)"
    )
    KEY = re.compile(
        r"(?:since|after|min|last|from|start|max|before)(?:id|key)|since|\w*after|idgt"
    )
    """The key of the row to go on from."""
    SORT = re.compile(r"(?:sort|order)(?:ing|by|field|key|column)?")

    def fits(self, name: str) -> bool:
        return bool(self.value.fullmatch(bare(name)))


# By family, the likeliest first. An API keeps to one family, and may refuse another's names.
SIZE_NAMES = (
    ("limit", "per_page", "page_size", "pageSize", "size", "rows", "count", "perPage", "take"),
    ("_limit", "_size", "_per_page", "_count"),
    ("page[size]", "page[limit]", "$top", "$limit", "maxResults", "maximumRecords", "max_results"),
)
POSITION_NAMES = (
    ("offset", "page", "start", "skip", "from", "pageNumber", "p"),
    ("_page", "_start", "_offset"),
    ("page[number]", "page[offset]", "$skip", "$offset", "startIndex", "startRecord"),
)
SORT_NAMES = ("sort", "ordering", "order_by", "order", "sort_by", "orderBy", "sortBy")
KEY_NAMES = ("starting_after", "since_id", "after_id", "after", "max_id", "min_id", "last_id")
CURSOR_NAMES = ("cursor", "page_token", "pageToken", "after", "start_cursor", "page", "offset")


def name_of(slot: Slot, slots: Slots) -> str:
    """A number in a path is named by the part before it, and `range=[0,9]` has two ends."""
    kind, *keys = (key for key in slot if key not in ("(json)", "(query)"))
    if kind == "path":
        return str(slots.get((kind, int(keys[0]) - 1), ""))
    if keys[-2:] in (["range", 0], ["range", 1]):
        return "end" if keys[-1] else "start"
    if keys[-2:] == ["page", "number"]:
        return "page"
    return next((key for key in reversed(keys) if isinstance(key, str)), "")


def slots_meaning(meaning: Meaning, request: Request) -> list[Slot]:
    """The slots of a request that are named for this, and hold what such a slot would."""
    slots = slots_of(request)
    takes_text = meaning in (Meaning.CURSOR, Meaning.KEY, Meaning.SORT)
    found = [
        slot
        for slot, value in slots.items()
        if meaning.fits(name_of(slot, slots))
        and (slot[0] != "path" if takes_text else whole_number(value) is not None)
    ]
    # The size of a facet or an aggregation stands deeper than that of the page.
    return sorted(found, key=len)


def new_slots(request: Request, names: Iterable[str]) -> list[Slot]:
    """Where these parameters would go: beside the page size, or else where the others are."""
    slots = slots_of(request)
    kinds = {slot[0] for slot in slots}
    beside = [slot[:-1] for slot in slots_meaning(Meaning.SIZE, request) if slot[0] != "path"]
    part = next(iter(beside), None) or next(((k,) for k in ("json", "form") if k in kinds), None)
    return [(*(part or ("query",)), name) for name in names]
