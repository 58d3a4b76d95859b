"""Sites that break, or that turn us away, in the middle of a run."""

import sqlite3
import zlib
from contextlib import closing

import pytest

from hwcrawl.forms.limits import MAX_CONTROLS
from hwcrawl.outcome import Status
from tests.awkward.court import (
    TOWNS,
    Court,
    Reply,
    assert_admits_loss,
    assert_complete,
    assert_whole,
    select,
)
from tests.awkward.test_sessions import Sessions
from tests.crawl.harness import crawl

WALLS = {
    "CAPTCHA": '<h1>One more step</h1><form method=post><div class="g-recaptcha"></div></form>',
    "login": "<h1>Sign in</h1><form method=post><input name=u><input type=password name=p></form>",
    "refuses": "<h1>Access denied</h1><p>We have seen unusual traffic from your network.</p>",
    "no longer": "<p>Ufikiaji wako umezuiwa kwa muda.</p>",
}


def stored_text(state):
    (path,) = state.glob("*/*/ledger.sqlite")
    with closing(sqlite3.connect(path)) as database:
        bodies = database.execute("SELECT body FROM pages").fetchall()
    return "".join(zlib.decompress(body).decode() for (body,) in bodies)


def turning(kind, reply, after, **attributes):
    """A site that gives only `reply` after so many requests, until `after` is raised."""

    class Turning(kind):
        def serve(self, visit):
            return reply if len(self.visits) > self.after else super().serve(visit)

    return Turning(after=after, **attributes)


@pytest.mark.parametrize(
    ("cause", "kind", "after"),
    [
        ("CAPTCHA", Court, 6),
        ("login", Sessions, 24),
        ("refuses", Court, 20),
        ("no longer", Court, 6),
        ("no longer", Court, 20),
        ("no longer", Sessions, 24),
    ],
)
def test_a_wall_in_mid_run_blocks_and_the_same_command_goes_on(tmp_path, cause, kind, after):
    site = turning(kind, Court().page(WALLS[cause]), after, count=160, cap=30)
    summary = crawl(site, tmp_path, width=2).summary
    assert summary.status is Status.BLOCKED and cause in summary.reason, summary
    assert len(site.visits) < after + 25
    assert WALLS[cause] not in stored_text(tmp_path)
    site.after = 10_000
    assert_complete(crawl(site, tmp_path, width=2), site)


def test_a_site_that_starts_to_find_nothing_is_not_believed(tmp_path):
    nothing = Court().page(Court().form() + Court().no_match())
    site = turning(Court, nothing, 25, count=160, cap=30, counts=False)
    assert crawl(site, tmp_path).summary.status is Status.BLOCKED
    site.after = 10_000
    assert_whole(crawl(site, tmp_path), site)


def test_a_block_that_starts_with_the_last_search_is_not_its_answer(tmp_path):
    class ByCourt(Court):
        size, counts = 50, False

        def controls(self):
            return select("court", "Court", [*TOWNS, "east"][::-1]).replace('value=""', "disabled")

        def matches(self, asked):
            return super().matches(asked) if asked.get("court") else []

    crawl(clean := ByCourt(), tmp_path / "clean")
    nothing = clean.page(clean.form() + clean.no_match())
    site = turning(ByCourt, nothing, len(clean.visits) - 1)
    assert crawl(site, tmp_path).summary.status is Status.BLOCKED


@pytest.mark.parametrize("lasts", [1, 99])
def test_a_message_in_place_of_a_later_page_does_not_end_the_list(tmp_path, lasts):
    class Hiccups(Court):
        since = None

        def serve(self, visit):
            if visit.fields.get("page") == "8" and self.since is None:
                self.since = len(self.visits)
            if self.since and len(self.visits) < self.since + lasts:
                return self.page(WALLS["no longer"])
            return super().serve(visit)

    outcome = crawl(site := Hiccups(counts=False, has_dates=False), tmp_path)
    assert outcome.summary.status is (Status.COMPLETE if lasts == 1 else Status.BLOCKED)
    site.since = 0
    assert_complete(crawl(site, tmp_path), site)


def test_a_search_form_with_a_captcha_blocks(tmp_path):
    class Guarded(Court):
        def controls(self):
            rows = "<tr><td>Monday<td>9 to 5" * 3
            return f'{super().controls()}<div class="g-recaptcha"></div><table>{rows}</table>'

    summary = crawl(site := Guarded(), tmp_path).summary
    assert (summary.status, len(site.visits)) == (Status.BLOCKED, 1)
    assert "CAPTCHA" in summary.reason


@pytest.mark.parametrize("budget", [4, 9])
def test_a_budget_spent_on_probes_gives_the_records_that_they_showed(tmp_path, budget):
    first = crawl(site := Court(), tmp_path, budget=budget)
    assert first.summary.status is Status.BUDGET and len(first.items) >= site.size
    assert_complete(whole := crawl(site, tmp_path), site)
    assert set(first.column("_id")) <= set(whole.column("_id"))


def test_an_error_page_is_not_kept(tmp_path):
    site = turning(Court, Reply("<html>Out of order</html>", 503), 4, cap=30)
    assert crawl(site, tmp_path).summary.status is not Status.COMPLETE
    assert "Out of order" not in stored_text(tmp_path)
    site.after = 10_000
    assert_complete(crawl(site, tmp_path), site)


class CutShort(Court):
    """The page that lists one case ends there, with no sign of it in HTTP."""

    counts, has_dates = False, False
    times = 1

    def page(self, main):
        reply = super().page(main)
        if "CV-000047" not in main or not self.times:
            return reply
        self.times -= 1
        return Reply(reply.body.partition("CV-000047")[0])


def test_a_body_that_is_cut_once_is_asked_for_again(tmp_path):
    assert_whole(crawl(site := CutShort(), tmp_path), site)


def test_a_body_that_is_always_cut_is_missing(tmp_path):
    outcome = crawl(site := CutShort(times=-1), tmp_path)
    assert_admits_loss(outcome, site)
    assert "cut short" in outcome.summary.missing[0].reason


def test_a_failed_probe_for_a_hidden_filter_is_not_complete(tmp_path):
    class Archive(Court):
        is_down = True

        def controls(self):
            box = '<label><input type="checkbox" name="old"> Archived cases</label>'
            return super().controls() + box

        def matches(self, asked):
            if "old" in asked and self.is_down:
                raise ConnectionResetError
            return [c for c in super().matches(asked) if "old" in asked or c.number[-1] != "7"]

    site = Archive()
    assert crawl(site, tmp_path).summary.status is Status.EXHAUSTED
    site.is_down = False
    assert_complete(crawl(site, tmp_path), site)


def test_a_form_past_a_limit_is_refused_by_name(tmp_path):
    site = Court()
    site.controls = lambda: "<input name=a>" * (MAX_CONTROLS + 1)
    summary = crawl(site, tmp_path).summary
    assert (summary.status, summary.requests) == (Status.FAILED, 1)
    assert "more than 20,000 controls" in summary.reason
