"""The demo's data: a generated register of a city's street trees.

The form lists only the first 200 matches, so a harvest has to split its queries, and it counts them
all, so a harvest can be proved. Some trees have no planting date or height, which ranges miss.
"""

from __future__ import annotations

import random
from datetime import date

from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, HiddenDatabase, Overflow, Row
from hwcrawl.sandbox.site import DatabaseSite

TREES = 3000
# By common name: the botanical name, and the height of a grown tree in metres.
SPECIES = {
    "Érable de Norvège": ("Acer platanoides", 20),
    "Frêne rouge": ("Fraxinus pennsylvanica", 18),
    "Tilleul à petites feuilles": ("Tilia cordata", 21),
    "Févier d'Amérique": ("Gleditsia triacanthos", 19),
    "Érable argenté": ("Acer saccharinum", 26),
    "Micocoulier occidental": ("Celtis occidentalis", 16),
    "Chêne rouge": ("Quercus rubra", 24),
    "Orme de Sibérie": ("Ulmus pumila", 17),
    "Lilas japonais": ("Syringa reticulata", 8),
    "Épinette du Colorado": ("Picea pungens", 20),
    "Ginkgo": ("Ginkgo biloba", 18),
    "Amélanchier du Canada": ("Amelanchier canadensis", 7),
}
DISTRICTS = ("Centre", "Vieux-Port", "Côte-Nord", "Les Prés", "Île-Verte", "Belvédère")
STREET_KINDS = ("rue", "avenue", "boulevard", "chemin")
STREET_NAMES = (
    *("de l'Église", "du Marché", "des Écoles", "de la Gare", "du Moulin", "de la Rivière"),
    *("du Château", "des Carrières", "du Phare", "de l'Hôpital", "des Pêcheurs", "du Collège"),
)
CONDITIONS = ("Good", "Fair", "Poor", "Dead")
FIRST_DAY, LAST_DAY = date(1965, 4, 1).toordinal(), date(2024, 10, 31).toordinal()

ATTRIBUTES = (
    Attribute("address", Match.CONTAINS, min_length=3),
    Attribute("district", Match.EQUAL, options=tuple(sorted(DISTRICTS))),
    Attribute("species", Match.EQUAL, options=tuple(sorted(SPECIES))),
    Attribute("planted", Match.RANGE, is_date=True),
    Attribute("height", Match.RANGE),
)


def demo_site() -> DatabaseSite:
    dice = random.Random(1)
    database = HiddenDatabase(
        (_tree(dice) for _ in range(TREES)),
        Interface(ATTRIBUTES, page_size=50),
        Behaviour(cap=200, overflow=Overflow.NUMBERED),
    )
    return DatabaseSite(database, "Street tree register")


def _tree(dice: random.Random) -> Row:
    species = _skewed(dice, tuple(SPECIES))
    botanical_name, grown_height = SPECIES[species]
    planted = int(dice.triangular(FIRST_DAY, LAST_DAY, LAST_DAY))
    maturity = min((LAST_DAY - planted) / (35 * 365), 1)
    height = round(2 + (grown_height - 2) * maturity * dice.uniform(0.7, 1.1))
    street = f"{_skewed(dice, STREET_KINDS)} {dice.choice(STREET_NAMES)}"
    return {
        "address": f"{dice.randint(1, 900)}, {street}",
        "district": _skewed(dice, DISTRICTS),
        "species": species,
        "planted": planted if dice.random() > 0.06 else None,
        "height": height if dice.random() > 0.03 else None,
        "botanical_name": botanical_name,
        "condition": _skewed(dice, CONDITIONS),
    }


def _skewed(dice: random.Random, values: tuple[str, ...]) -> str:
    """A value by Zipf's law: the first is the most common."""
    return dice.choices(values, [1 / rank for rank in range(1, len(values) + 1)])[0]
