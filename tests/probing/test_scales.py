from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwcrawl.probing.scales import Dates, Numbers, Years, scales_of


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("2013-08-06", "mdy"),
        ("2013-08-06T23:59:00Z", "dmy"),
        ("06.08.2013", "dmy"),
        ("8/6/13 4:05 pm", "mdy"),
        ("Aug. 6, 2013", "dmy"),
        ("Tue, 6th August 2013", "mdy"),
        ("6 août 2013", "dmy"),
        ("6 de agosto de 2013", "dmy"),
        ("06-AUG-2013", "dmy"),
        ("2013年8月6日", "dmy"),
    ],
)
def test_dates_as_sites_write_them(text, order):
    assert Dates(order).tick(text) == date(2013, 8, 6).toordinal()


@pytest.mark.parametrize(
    ("text", "scale", "tick"),
    [
        ("1,234", Numbers(), 1234),
        ("1.234", Numbers(0, ","), 1234),
        ("1\u202f234,5 €", Numbers(2, ","), 123450),
        ("-$12.50", Numbers(2), -1250),
        ("−4", Numbers(), -4),
        ("N906XJ7", Numbers(), None),
        ("—", Numbers(), None),
        ("c. 1887, reprinted", Years(), 1887),
    ],
)
def test_numbers_as_sites_write_them(text, scale, tick):
    assert scale.tick(text) == tick


def test_a_column_allows_only_the_readings_that_fit_all_its_cells():
    assert scales_of(["01/02/2013", "03/04/2013"])[:2] == [Dates("dmy"), Dates("mdy")]
    assert scales_of(["01/02/2013"] * 9 + ["01/13/2013"]) == [Dates("mdy"), Years()]
    assert scales_of(["1.234,50", "17,00", ""]) == [Numbers(2, ",")]
    assert scales_of(["oak", "ash"]) == []


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**12), 10**12), st.integers(0, 6))
def test_a_tick_survives_being_written(tick, decimals):
    assert Numbers(decimals).tick(Numbers(decimals).text(tick)) == tick


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("0123456789-/.,: Janm年−$٣", max_size=30), max_size=5))
def test_any_cell_is_read_or_passed_over(cells):
    for scale in scales_of(cells):
        assert any(isinstance(scale.tick(cell), int) for cell in cells)
