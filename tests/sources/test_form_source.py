"""What a form's source does beyond submitting: skipping, asking again and waiting."""

import pytest

from hwcrawl.crawl.job import Job
from hwcrawl.outcome import Status
from hwcrawl.probing.survey import Survey
from hwcrawl.sources.numbering import Numbering
from tests.awkward.court import Court, Reply, assert_complete, assert_whole, is_whole
from tests.crawl.harness import ROOT, crawl


def with_source(site, state, steps):
    """Run `steps(source, blank values)` once the site is surveyed."""

    class Steps(Job):
        name = "harvest"

        async def work(self):
            survey = await Survey.open(self.context)
            site.visits.clear()
            await steps(survey.source, survey.model.base)

        def evidence(self):
            return []

    crawl(site, state, job=Steps)


def numbers(page):
    return [row.cells["Number"] for row in page.reading.rows]


def test_a_numbered_page_is_one_request_away(tmp_path):
    site, seen = Court(count=187, counts=False), []

    async def steps(source, blank):
        assert source.stored_page(blank).can_skip
        seen.extend(numbers(await source.page(blank, 17)))

    with_source(site, tmp_path, steps)
    assert seen == [case.number for case in site.cases[170:180]]
    assert len(site.visits) == 1


def test_fetching_again_leaves_the_stored_page(tmp_path):
    site, seen = Court(), []

    async def steps(source, blank):
        del site.cases[0]
        seen.extend(map(numbers, [await source.fetch_again(blank), source.stored_page(blank)]))

    with_source(site, tmp_path, steps)
    again, stored = seen
    assert again[:-1] == stored[1:]


@pytest.mark.parametrize(
    ("second", "tenth"),
    [
        ("/s?q=2&page=2", "/s?q=2&page=10"),
        ("/s?q=2&page=1", "/s?q=2&page=9"),
        ("/s?q=2&start=20", "/s?q=2&start=180"),
        ("/s?q=2&start=21", "/s?q=2&start=181"),
        ("/s/page/2?q=2", "/s/page/10?q=2"),
        ("/s?q=2&after=20", None),
        ("/s?q=2&page=2&last=oak", None),
        ("/s?q=2&sida=2", None),
    ],
)
def test_one_link_shows_a_numbering_only_if_it_is_plain(second, tenth):
    assert Numbering().address("/s?q=2", second, 20, 9) == tenth


def test_two_links_show_a_numbering_under_any_name_or_rule_it_out():
    numbering = Numbering()
    numbering.note("/s?q=a&sida=2", "/s?q=a&sida=3", 20)
    assert numbering.address("/s?q=2", "/s?q=2&sida=2", 20, 9) == "/s?q=2&sida=10"
    numbering.note("/s?sida=2&key=oak", "/s?sida=3&key=pine", 20)
    assert numbering.address("/s?q=2", "/s?q=2&sida=2", 20, 9) is None


class Faltering(Court):
    """Answers a page with `notice` and status 200, so many `times` in a row."""

    has_dates, counts, times = False, False, 1

    def results(self, asked, page):
        if page == 5 and not any(map(asked.get, ("party", "court"))) and self.times:
            self.times -= 1
            return self.notice
        return super().results(asked, page)


NOTICES = [
    "<p>Der Dienst ist gestört.</p>",
    '<p class="error">Oops</p>',
    "<p>No cases found.</p>",
    "",
]


@pytest.mark.parametrize("notice", NOTICES)
def test_a_passing_error_page_does_not_end_the_list(tmp_path, notice):
    assert_whole(crawl(site := Faltering(notice=notice), tmp_path), site)


def test_an_error_page_that_comes_twice_does_not_either(tmp_path):
    assert_whole(crawl(site := Faltering(notice=NOTICES[0], times=2), tmp_path), site)


def test_a_lasting_error_page_is_not_stored(tmp_path):
    class Bare(Faltering):
        def controls(self):
            return '<label>Party <input name="party"></label>'

    site = Bare(notice=NOTICES[0], times=-1)
    assert crawl(site, tmp_path, budget=25).summary.status is not Status.COMPLETE
    site.times = 0
    assert is_whole(crawl(site, tmp_path), site)


class Waiting(Court):
    """Keeps the search, and shows its results only at the third look."""

    has_dates, method, headers, head = False, "post", (), ""

    def __call__(self, environ, start_response):
        self.referrer = environ.get("HTTP_REFERER")
        return super().__call__(environ, start_response)

    def serve(self, visit):
        if visit.method == "POST":
            self.asked, self.looks = visit.fields, 0
        elif visit.path == "/search":
            return self.page(self.form(action="/find"))
        elif "page" in visit.fields:
            return super().serve(visit)
        elif self.referrer != f"{ROOT}/find":
            return Reply("", 403)
        self.looks += 1
        if self.looks < 3:
            return Reply(
                f"<html><head>{self.head}</head><p>Bitte warten</p></html>", 200, self.headers
            )
        return self.page(self.form(action="/find") + self.results(self.asked, 1))


@pytest.mark.parametrize(
    "way",
    [
        {"head": '<meta http-equiv="refresh" content="2">'},
        {"head": '<meta http-equiv="Refresh" content="15; URL=/find">'},
        {"head": "<script>setTimeout(() => location.href = '/find', 900)</script>"},
        {"headers": (("Refresh", "1; url=/find"),)},
    ],
)
def test_a_waiting_page_is_followed_with_its_referrer(tmp_path, way):
    assert_complete(crawl(site := Waiting(**way), tmp_path), site)


def test_a_framed_form_and_the_records_pages_get_a_browsers_referrer(tmp_path):
    referrers = {}

    class Framed(Court):
        count, has_dates = 7, False

        def __call__(self, environ, start_response):
            referrers.setdefault(environ["PATH_INFO"].split("/")[1], environ.get("HTTP_REFERER"))
            return super().__call__(environ, start_response)

        def serve(self, visit):
            if visit.path == "/":
                return self.page('<iframe src="/search"></iframe>')
            return super().serve(visit)

    crawl(Framed(), tmp_path, "/", details=True)
    assert (referrers[""], referrers["search"]) == (None, f"{ROOT}/")
    assert referrers["case"].startswith(f"{ROOT}/search?")
