"""Sites that are awkward in several ways at once, as real registers are."""

import pytest

from hwcrawl.outcome import Status
from tests.awkward.court import Court, assert_complete, assert_whole, is_whole, redirect
from tests.awkward.test_sessions import Disclaimer, Sessions
from tests.crawl.harness import crawl


class KeepsFields(Sessions):
    """A box that is left blank keeps its last value."""

    def in_session(self, visit):
        if "party" in visit.fields:
            filled = {name: text for name, text in visit.fields.items() if text}
            visit = visit._replace(fields=visit.fields | self.session.get("asked", {}) | filled)
        return super().in_session(visit)


class KeepsTheTick(Sessions):
    """The form lives in the session, and nothing tells it that a box was cleared."""

    def controls(self):
        box = "<label><input type=checkbox name=open> Open cases only</label>"
        return super().controls() + box

    def in_session(self, visit):
        self.session["open"] = self.session.get("open") or "open" in visit.fields
        return super().in_session(visit)

    def matches(self, asked):
        return [c for c in super().matches(asked) if not self.session["open"] or c.town == "Alby"]


class KeepsThePage(Sessions):
    """A new search opens at the page that the last one had come to."""

    def results(self, asked, page):
        if "page" in self.visits[-1].fields:
            self.session["page"] = page
        pages = -(-len(self.matches(asked)[: self.cap]) // self.size)
        return super().results(asked, min(self.session.get("page", 1), pages))


class SearchIds(Court):
    """Redirects to a numbered search. It keeps the last three, and finds nothing for older ones."""

    method = "post"
    kept = ()

    def serve(self, visit):
        if visit.method == "POST":
            self.kept = [*self.kept[-2:], (str(len(self.visits)), visit.fields)]
            return redirect(f"/results?id={len(self.visits)}")
        if not visit.fields:
            return self.page(self.form())
        asked, page = dict(self.kept).get(visit.fields["id"]), int(visit.fields.get("page", 1))
        return self.page(self.results(asked, page) if asked else self.no_match())

    def address(self, asked, page):
        return f"/results?id={self.visits[-1].fields['id']}&page={page}"


@pytest.mark.parametrize("kind", [KeepsFields, KeepsTheTick, KeepsThePage, SearchIds])
def test_one_search_does_not_bear_on_the_next(tmp_path, kind):
    assert_complete(crawl(site := kind(count=137, cap=40), tmp_path, width=3), site)


def test_terms_that_come_back_in_mid_paging_are_no_block(tmp_path):
    site = Disclaimer(count=157, restarts=range(15, 999, 21))
    assert_whole(crawl(site, tmp_path, width=3, consent=True), site)


class RowForEachParty(Court):
    """Counts and caps cases, and lists some of them twice."""

    def row(self, case):
        other = case._replace(party=f"{case.party} Ltd")
        return super().row(case) + super().row(other) * (case.number[-1] in "38")


@pytest.mark.parametrize("cap", [None, 50])
def test_each_row_of_a_case_is_kept_though_the_total_counts_cases(tmp_path, cap):
    outcome = crawl(site := RowForEachParty(count=187, cap=cap), tmp_path, width=3)
    assert len(outcome.items) == sum(site.row(case).count("<tr>") for case in site.cases)


def test_rows_withheld_after_a_silent_cut_do_not_disguise_it(tmp_path):
    class Seals(Court):
        def table(self, shown):
            return super().table([case for case in shown if case not in sealed])

    site = Seals(count=202, cap=200, counts=False)
    sealed = site.cases[12:190:34]
    outcome = crawl(site, tmp_path)
    site.cases = [case for case in site.cases if case not in sealed]
    assert is_whole(outcome, site) or outcome.summary.status is Status.EXHAUSTED
