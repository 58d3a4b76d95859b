"""Small generated registers behind the sandbox's web site."""

import random
from datetime import date

from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, Overflow
from hwcrawl.sandbox.site import DatabaseSite

KINDS = ("barge", "ferry", "trawler", "yacht")
FIRST_DAY = date(2020, 1, 1).toordinal()
SYLLABLES = ("mar", "len", "tor", "avi", "sol", "bre", "dun", "cor", "eli", "pan")
ATTRIBUTES = (
    Attribute("name", Match.PREFIX),
    Attribute("kind", Match.EQUAL, options=KINDS),
    Attribute("built", Match.RANGE, is_date=True),
    Attribute("tons", Match.RANGE),
)


def vessels(count, seed=0):
    dice = random.Random(seed)
    return [
        {
            "name": "".join(dice.choices(SYLLABLES, k=3)).title(),
            "kind": dice.choice(KINDS),
            "built": FIRST_DAY + dice.randrange(400),
            "tons": dice.randrange(5, 900),
            "port": dice.choice(["Brest", "Cádiz", "Tromsø"]),
        }
        for _ in range(count)
    ]


def register(count=130, *, rows=None, attributes=ATTRIBUTES, atoms=((),), **behaviour):
    interface = Interface(attributes, 10, atomic_queries=tuple(map(frozenset, atoms)))
    behaviour = Behaviour(**{"cap": 30, "overflow": Overflow.NUMBERED, **behaviour})
    return DatabaseSite(
        HiddenDatabase(vessels(count) if rows is None else rows, interface, behaviour)
    )


def numbers(site, keep=lambda row: True):
    """The Record column that a whole harvest of the site gives."""
    return [f"{n:05}" for n, row in enumerate(site.database.rows, 1) if keep(row)]
