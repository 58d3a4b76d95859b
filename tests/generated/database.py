"""A generated site's records, and which of them a search matches."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from tests.generated.design import Dice

ONSETS = [
    "b",
    "br",
    "c",
    "d",
    "f",
    "g",
    "h",
    "k",
    "l",
    "m",
    "n",
    "p",
    "r",
    "s",
    "st",
    "t",
    "v",
    "w",
]
ENDINGS = ["berg", "by", "court", "dal", "ez", "field", "ini", "man", "ot", "sen", "ton", "ville"]
TRADES = ["& Co", "Bros", "Foods", "Group", "Kitchen", "Partners", "Stores", "Trading"]
LAST_DAY = date(2024, 12, 31)


@dataclass(frozen=True)
class Business:
    number: int
    name: str
    """Its first word is in no other record's name, unless the two are twins."""
    kind: str | None
    area: str
    day: date | None
    seats: int
    is_live: bool

    @property
    def mark(self):
        return self.name.split()[0]


@dataclass(frozen=True)
class Search:
    """None leaves a field open. As in SQL, a NULL matches no condition."""

    name: str | None = None
    kind: str | None = None
    area: str | None = None
    days: tuple[date | None, date | None] = (None, None)
    seats: tuple[int | None, int | None] = (None, None)
    letter: str | None = None
    is_live: bool | None = None
    order: str | None = None


class Database:
    def __init__(self, design, words):
        self._design, self._dice = design, Dice(f"{design.seed} records")
        dice = self._dice
        self.kinds = sorted(dice.sample(words["kinds"].split("|"), dice.randint(3, 7)))
        self._unlisted = next(k for k in words["kinds"].split("|") if k not in self.kinds)
        self.areas = sorted(dice.sample(words["areas"].split("|"), dice.randint(3, 6)))
        self._years = dice.randint(4, 9) if design.siblings == "years" else dice.randint(4, 40)
        self._closed_share = dice.choice([0.03, 0.15, 0.4])
        self._null_share = dice.choice([0.02, 0.05, 0.15])
        self._busy_day = self._day()
        self._marks, self._number = set(), dice.choice([0, 1000, 52000])
        self._step = dice.choice([1, 9])
        self.records = [self._new() for _ in range(design.size)]
        for place in range(3 * design.has_twins):
            self.records[-1 - place] = replace(self.records[place], number=self._next_number())
        self.at_first = list(self.records)

    def select(self, search, shuffle=0):
        """`shuffle` picks the order of ties, on a site that leaves that to chance."""
        found = [record for record in self.records if self._matches(record, search)]
        order = search.order or self._design.order
        if self._design.ties == "reshuffled":
            Dice(shuffle).shuffle(found)
            order = search.order or "newest"
        keys = {
            "name": lambda record: record.name,
            "newest": lambda record: LAST_DAY - self._shown_day(record),
            "ref": lambda record: record.number,
            "entry": lambda record: -record.number,
        }
        return sorted(found, key=keys[order])

    def change(self, already_listed):
        """The change falls among the rows already listed, so that the later ones move."""
        if self._design.change != "insert":
            self.records.remove(already_listed[len(already_listed) // 2])
        if self._design.change == "insert":
            model = already_listed[0]
            name = f"{model.name[0]}{self._name().lower()}"
            self.records.append(replace(model, number=self._next_number(), name=name))
        elif self._design.change == "one out, one in":
            self.records.append(self._new())

    def _shown_day(self, record):
        day = record.day or date.min
        return day if self._design.time_is == "date" else day.replace(month=1, day=1)

    def _matches(self, record, search):
        name, typed = record.name.lower(), (search.name or "").lower()
        return (
            (name.startswith(typed) if self._design.name_match == "prefix" else typed in name)
            and search.kind in (None, record.kind)
            and search.area in (None, record.area)
            and search.letter in (None, record.name[0])
            and search.is_live in (None, record.is_live)
            and _within(record.day, *search.days)
            and _within(record.seats, *search.seats)
        )

    def _new(self):
        dice, design = self._dice, self._design
        kind = dice.choices(self.kinds, [1 / (n + 1) for n in range(len(self.kinds))])[0]
        if design.has_unlisted_kind and dice.chance(0.04):
            kind = self._unlisted
        day = self._busy_day if design.ties and dice.chance(0.25) else self._day()
        lacks = {name for name in design.nulls if dice.chance(self._null_share)}
        return Business(
            self._next_number(),
            self._name(),
            None if "kind" in lacks else kind,
            dice.choice(self.areas),
            None if "time" in lacks else day,
            round(dice.lognormvariate(3.5, 0.9)),
            not dice.chance(self._closed_share),
        )

    def _next_number(self):
        self._number += self._dice.randint(1, self._step)
        return self._number

    def _day(self):
        return LAST_DAY - timedelta(int(self._dice.triangular(0, 365 * self._years, 0)))

    def _name(self):
        dice = self._dice
        while True:
            start = dice.choice(["", "", "", "", "a", "e", "o"])
            syllables = (dice.choice(ONSETS) + dice.choice("aeiou") for _ in range(2))
            mark = f"{start}{''.join(syllables)}{dice.choice(ENDINGS)}".title()
            if mark not in self._marks:
                self._marks.add(mark)
                return f"{mark} {dice.choice(TRADES)}"


def _within(value, low, high):
    if value is None:
        return low is None and high is None
    return (low is None or low <= value) and (high is None or value <= high)
