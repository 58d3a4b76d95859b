"""Sites whose listings hide records without saying so."""

import random
from datetime import timedelta

import pytest

from hwcrawl.outcome import Status
from hwcrawl.sources import source
from tests.awkward.court import Court, assert_whole, cases, is_whole, select
from tests.crawl.harness import crawl


class TotalStops(Court):
    def total(self, number):
        return super().total(min(number, self.cap))


class TotalPlus(Court):
    def total(self, number):
        return super().total(number if number <= self.cap else f"{self.cap}+")


class TooMany(Court):
    def results(self, asked, page):
        if len(self.matches(asked)) > self.cap:
            return "<p>Too many results. Please narrow your search.</p>"
        return super().results(asked, page)


class LastPageForEver(Court):
    def window(self, listed, page):
        return super().window(listed, min(page, -(-len(listed) // self.size)))

    def pager(self, asked, page, pages):
        return super().pager(asked, page, page + 1)


class BackToTheFirst(LastPageForEver):
    def window(self, listed, page):
        return Court.window(self, listed, page) or Court.window(self, listed, 1)


class EmptyInTheMiddle(Court):
    def window(self, listed, page):
        return [] if page == 2 else super().window(listed, page - (page > 2))

    def pager(self, asked, page, pages):
        return super().pager(asked, page, pages + (pages > 1))


class LosesAPage(Court):
    def window(self, listed, page):
        return [] if page == 2 else super().window(listed, page)


class Ties(Court):
    """Sorted by court alone, so each request orders the tied rows anew."""

    def window(self, listed, page):
        dice = random.Random(len(self.visits))
        return super().window(sorted(listed, key=lambda case: (case.court, dice.random())), page)


class Promotes(Court):
    def window(self, listed, page):
        return self.cases[40:42] + super().window(listed, page)


class LowersTheSize(Court):
    def controls(self):
        sizes = '<select name="rows"><option>10<option>50<option>100</select>'
        return f"{super().controls()}<label>Results per page {sizes}</label>"

    def results(self, asked, page):
        self.size = min(int(asked.get("rows", 10)), 15)
        return super().results(asked, page)


class IgnoresAFilter(Court):
    def matches(self, asked):
        return super().matches({**asked, "court": ""})


class IgnoresTheOffset(Court):
    def window(self, listed, page):
        return super().window(listed, 1)


HIDERS = [
    *(Court, TotalStops, TotalPlus, TooMany, LastPageForEver, BackToTheFirst, EmptyInTheMiddle),
    *(LosesAPage, Ties, Promotes, LowersTheSize, IgnoresAFilter, IgnoresTheOffset),
]


@pytest.mark.parametrize(
    ("kind", "counts"),
    [
        *((kind, True) for kind in HIDERS),
        *((kind, False) for kind in (Court, TooMany, LastPageForEver, BackToTheFirst, Ties)),
    ],
)
def test_narrower_queries_get_what_a_listing_hides(tmp_path, kind, counts):
    site = kind(cap=30, counts=counts)
    assert_whole(crawl(site, tmp_path, width=2), site)


@pytest.mark.parametrize("counts", [True, False], ids=["counted", "uncounted"])
@pytest.mark.parametrize("kind", HIDERS)
def test_with_no_way_to_narrow_the_loss_is_admitted(tmp_path, kind, counts):
    site = kind(count=130, cap=30, counts=counts)
    site.controls = lambda: select("court", "Court", ["north", "south", "west"])
    outcome = crawl(site, tmp_path)
    assert not is_whole(outcome, site)
    assert outcome.summary.status in (Status.EXHAUSTED, Status.FAILED), outcome.summary


@pytest.mark.parametrize("counts", [True, False], ids=["counted", "uncounted"])
@pytest.mark.parametrize("kind", [LosesAPage, Ties, IgnoresTheOffset])
def test_an_uncapped_listing_that_loses_rows_is_not_taken_for_whole(tmp_path, kind, counts):
    site = kind(counts=counts, has_dates=False)
    outcome = crawl(site, tmp_path)
    assert is_whole(outcome, site) or outcome.summary.status is Status.EXHAUSTED, outcome.summary


@pytest.mark.parametrize("change", ["added", "removed"])
def test_data_that_changes_loses_no_lasting_record(tmp_path, change):
    class Changing(Court):
        def window(self, listed, page):
            if page == 4 and len(self.cases) == self.count:
                self.cases = self.cases[3:] if change == "removed" else cases(90)[87:] + self.cases
            return super().window(listed, page)

    outcome = crawl(site := Changing(has_dates=False), tmp_path)
    held = outcome.column("Number")
    assert len(set(held)) == len(held)
    assert {case.number for case in site.cases} <= set(held) or (
        outcome.summary.status is Status.EXHAUSTED and "changed" in outcome.summary.reason
    )


def test_a_deletion_in_an_uncounted_listing_is_noticed(tmp_path):
    class Shrinking(Court):
        def window(self, listed, page):
            if page == 15 and len(self.cases) == self.count:
                del self.cases[3], listed[3]
            return super().window(listed, page)

    summary = crawl(Shrinking(count=488, counts=False, has_dates=False), tmp_path).summary
    assert summary.status is Status.EXHAUSTED and "changed" in summary.reason


@pytest.mark.parametrize("changes", [False, True])
def test_a_change_during_a_pause_is_noticed_though_the_total_stays(tmp_path, monkeypatch, changes):
    crawl(site := Court(count=187, has_dates=False), tmp_path, budget=15)
    if changes:
        site.cases = [*site.cases[1:], cases(188)[-1]]
    monkeypatch.setattr(source, "age_of", lambda at: timedelta(days=1))
    assert (crawl(site, tmp_path).summary.status is Status.COMPLETE) != changes


class Keyless(Court):
    """Rows have no link and no number, and many are identical."""

    has_dates = False

    def table(self, shown):
        rows = "".join(f"<tr><td>{c.party[:3]}<td>{c.court}<td>{c.town}" for c in shown)
        return f"<table><tr><th>Party<th>Court<th>Town{rows}</table>"


def test_identical_rows_are_each_kept(tmp_path):
    outcome = crawl(site := Keyless(count=207), tmp_path)
    held = sorted((item["Party"], item["Town"]) for item in outcome.items)
    assert held == sorted((case.party[:3], case.town) for case in site.cases)
