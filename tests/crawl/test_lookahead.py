"""Later pages are fetched early where that costs nothing, and a wrong guess loses no record."""

import re

import pytest

from hwcrawl.sources.lookahead import MOST_UNCLAIMED
from hwcrawl.sources.numbering import following
from tests.crawl.harness import crawl
from tests.crawl.registers import numbers, register


def pages_asked(site):
    return [int(visit.fields["page"]) for visit in site.visits if "page" in visit.fields]


def with_cursors(site, cursor_of):
    """The site, paged by a cursor in place of a number. An unknown cursor starts from the top."""
    page_of = {str(cursor_of(page)): page for page in range(1, 100)}

    def app(environ, start_response):
        environ["QUERY_STRING"] = re.sub(
            r"after=(\d+)", lambda m: f"page={page_of.get(m[1], 1)}", environ["QUERY_STRING"]
        )
        (body,) = site(environ, start_response)
        return [re.sub(rb"page=(\d+)", lambda m: b"after=%d" % cursor_of(int(m[1])), body)]

    return app


def test_a_long_listing_is_fetched_side_by_side_with_no_extra_request(tmp_path):
    narrow, wide = register(437, cap=None), register(437, cap=None)
    one = crawl(narrow, tmp_path / "one")
    four = crawl(wide, tmp_path / "four", width=4)
    assert pages_asked(wide) != pages_asked(narrow)
    assert sorted(pages_asked(wide)) == sorted(pages_asked(narrow))
    assert (four.summary.status, four.summary.requests) == ("complete", one.summary.requests)
    assert [item["Record"] for item in four.items] == [item["Record"] for item in one.items]


@pytest.mark.parametrize("cursor_of", [lambda page: 10 * page + page // 7, lambda page: page**2])
def test_wrong_guesses_are_few_and_never_read(tmp_path, cursor_of):
    site = register(437, cap=None)
    one = crawl(with_cursors(site, cursor_of), tmp_path / "one")
    four = crawl(with_cursors(site, cursor_of), tmp_path / "four", width=4)
    assert (four.summary.status, four.column("Record")) == ("complete", numbers(site))
    assert 0 < four.summary.requests - one.summary.requests <= MOST_UNCLAIMED


def test_a_guess_that_gets_no_reply_is_asked_again_in_its_turn(tmp_path):
    site, dropped = register(437, cap=None), []

    def app(environ, start_response):
        if environ["QUERY_STRING"].endswith("page=5") and not dropped:
            dropped.append(True)
            raise ConnectionError
        return site(environ, start_response)

    outcome = crawl(app, tmp_path, width=4)
    assert dropped
    assert (outcome.summary.status, outcome.column("Record")) == ("complete", numbers(site))


def test_pages_of_a_site_with_sessions_are_fetched_in_order(tmp_path):
    site = register(437, cap=None)

    def app(environ, start_response):
        cookie = ("Set-Cookie", "id=1")
        return site(environ, lambda status, headers: start_response(status, [*headers, cookie]))

    assert crawl(app, tmp_path, width=4).summary.status == "complete"
    # The last page comes early, and a few come again, to show whether the list has moved.
    assert pages_asked(site)[:44] == [44, *range(2, 45)]


@pytest.mark.parametrize(
    ("first", "second", "guesses"),
    [
        ("/list/2/", "/list/3/", ["/list/4/", "/list/5/"]),
        ("/?n=2&from=10", "/?n=3&from=20", []),
        ("/?before=90", "/?before=80", []),
        ("/?after=a1", "/?after=b1", []),
        ("/?q=1", "/?q=1&page=2", []),
    ],
)
def test_only_one_growing_number_is_followed(first, second, guesses):
    assert following(first, second, 2) == guesses
