"""However a site hides its overflow, a sweep never creeps along tick by tick."""

import random
from datetime import date

import pytest

from hwcrawl.query import Attribute, Interface, Match
from hwcrawl.sandbox.database import Behaviour, Counts, HiddenDatabase, Overflow, run
from hwcrawl.strategies.harvest import plan
from tests.strategies.harvest.shop import PAGE, harvest, rows, shop

RECORDS = 337
FIRST_DAY = date(1999, 9, 1).toordinal()
SPREADS = {
    "even": lambda dice: dice.randrange(3000),
    "growing": lambda dice: int(9000 * dice.random() ** 0.2),
    "two eras": lambda dice: dice.choice([0, 7000]) + dice.randrange(400),
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("order", [{}, {"sorted_by": "day", "descending": True}], ids=len)
@pytest.mark.parametrize("counts", [Counts.EXACT, Counts.CAPPED, Counts.ABSENT])
@pytest.mark.parametrize("overflow", [Overflow.NO_ROWS, Overflow.ANNOUNCED])
def test_the_cost_stays_near_the_floor(spread, order, counts, overflow):
    dice = random.Random(f"{spread}{order}{counts}")
    days = [{"day": FIRST_DAY + SPREADS[spread](dice)} for _ in range(RECORDS)]
    day = Attribute("day", Match.RANGE, is_date=True, open_ended=dice.random() < 0.5)
    atoms = dice.choice([((),), (("day",),)])
    site = shop(days, (day,), atoms, cap=2 * PAGE, counts=counts, overflow=overflow, **order)
    result, _ = harvest(site, concurrency=dice.choice([1, 4]))
    assert len(result.ids) == RECORDS
    spans = [answer.ask.query["day"] for answer in result.answers if answer.ask.query]
    assert all(date.fromordinal(end) for s in spans for end in (s.low, s.high) if end is not None)
    assert result.asks < 2 * RECORDS / PAGE + 40


def test_a_second_look_is_skipped_where_it_would_list_everything_again():
    data, atoms = rows(1337), (("kind",), ("price",))
    capped = {"cap": 200, "counts": Counts.AT_LEAST, "overflow": Overflow.NO_ROWS}
    result, verdict = harvest(shop(data, atoms=atoms, **capped))
    assert len(result.ids) == len(data) and not verdict.complete
    assert result.asks < 1.5 * len(data) / PAGE


@pytest.mark.parametrize("counts", [Counts.EXACT, Counts.ABSENT])
def test_records_that_come_in_waves_are_forecast_from_the_wave_before(counts):
    dice = random.Random(0)
    rates = [dice.choice([0, 0, 1, 8]) for _ in range(60)]
    data = [{"hour": hour} for hour in range(2400) for _ in range(rates[hour % len(rates)])]
    form = Interface((Attribute("hour", Match.RANGE),), page_size=40, cap=40)
    result = run(plan(form), HiddenDatabase(data, form, Behaviour(40, counts)))
    assert len(result.ids) == len(data)
    assert result.asks < 1.35 * len(data) / form.page_size
