"""Tabs such as "Open" and "Closed" filter a search, though the form shows no control for them."""

import pytest

from hwcrawl.outcome import Status
from tests.crawl.harness import crawl
from tests.probing.shop import catalogue, pictures

BOX = '<label>Keywords <input name="q"></label> <a href="?go=1&state=closed">Closed</a>'
HELD = '<input type="hidden" name="state" value="open">'


def site(controls, everything):
    def matches(row, asked):
        state = asked.get("state", "open")
        in_tab = state == everything or row["sold"] == (state == "closed")
        return in_tab and asked.get("q", "") in row["title"].lower()

    return catalogue(controls, matches)


@pytest.mark.parametrize(
    ("controls", "everything"),
    [(BOX + HELD, "all"), (BOX, "all"), (f'{BOX}{HELD}<a href="?state=any">Any</a>', "any")],
)
def test_the_widest_tab_is_harvested(tmp_path, controls, everything):
    outcome = crawl(site(controls, everything), tmp_path)
    assert (len(outcome.items), outcome.summary.status) == (len(pictures()), Status.COMPLETE)


def test_tabs_that_cannot_be_lifted_are_each_read(tmp_path):
    outcome = crawl(site(BOX + HELD, everything=None), tmp_path)
    assert (len(outcome.items), outcome.summary.status) == (len(pictures()), Status.COMPLETE)
