from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy.exceptions import CannotResolveHostError

from hwcrawl.middlewares.allowance import DailyQuota, Hours
from hwcrawl.middlewares.errors import QuotaSpent, explain
from hwcrawl.middlewares.pace import MAX_BACKOFF, Pace, retry_after
from hwcrawl.outcome import UsageError

NOW = datetime(2027, 1, 2, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("value", "sent", "seconds"),
    [
        (" 120 ", "", 120),
        ("Sat, 02 Jan 2027 12:00:30 GMT", "", 30),
        ("Saturday, 02-Jan-27 12:00:30 GMT", "", 30),
        ("Sat Jan  2 12:00:30 2027", "", 30),
        ("Sat, 02 Jan 2027 09:00:30 GMT", "Sat, 02 Jan 2027 09:00:00 GMT", 30),
        ("Sat, 02 Jan 2027 09:00:30 GMT", "", 0),
        ("-5", "", None),
        ("²", "", None),
        ("", "", None),
    ],
)
def test_retry_after(value, sent, seconds):
    assert retry_after(value, sent, NOW) == seconds


@settings(derandomize=True, database=None)
@given(st.lists(st.sampled_from(["Sat,", "02", "Jan", "9" * 20, "12:00:30", "+9999", "GMT", "é"])))
def test_retry_after_takes_any_text(parts):
    assert (retry_after(" ".join(parts), "", NOW) or 0) >= 0


@settings(derandomize=True, database=None)
@given(st.lists(st.booleans()), st.floats(0, 100))
def test_errors_widen_the_gap_within_bounds_and_successes_restore_it(failures, delay):
    pace = Pace(last=0)
    for failed in failures:
        before = pace.wait(0, delay)
        pace.fail(0) if failed else pace.succeed()
        after = pace.wait(0, delay)
        assert delay <= after <= max(delay, MAX_BACKOFF)
        assert after >= before if failed else after <= before
    for _ in range(4):
        pace.succeed()
    assert pace.wait(0, delay) == delay


@pytest.mark.parametrize(
    ("text", "hour", "wait"),
    [("22-6", 23, 0), ("22-6", 5, 0), ("22:30-06:00", 6, 16.5), ("9-17", 18, 15), ("0-24", 7, 0)],
)
def test_hours(text, hour, wait):
    assert Hours.parse(text).wait(NOW.replace(hour=hour)) == wait * 3600


@pytest.mark.parametrize("text", ["night", "25-3", "9:75-10", "9"])
def test_bad_hours_are_refused(text):
    with pytest.raises(UsageError, match="HWCRAWL_HOURS"):
        Hours.parse(text)


def test_each_host_has_its_own_quota_each_day(tmp_path):
    quota = DailyQuota(tmp_path / "quota", 1)
    for host, day in (("a", 1), ("b", 1), ("a", 2)):
        quota.spend(host, date(2027, 1, day))
    with pytest.raises(QuotaSpent):
        quota.spend("a", date(2027, 1, 2))
    quota.close()


def test_an_unknown_name_is_explained():
    assert "name of a.test was not found" in explain(CannotResolveHostError(), "http://a.test/x")
