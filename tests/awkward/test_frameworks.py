"""Sites that post their whole state back, as ASP.NET Web Forms does."""

import json
from base64 import b64decode, b64encode

import pytest

from hwcrawl.forms import limits
from hwcrawl.outcome import Status
from tests.awkward.court import (
    TOWNS,
    Court,
    Reply,
    assert_admits_loss,
    assert_complete,
    hidden,
    select,
)
from tests.crawl.harness import crawl

SERVER_ERROR = Reply("<html><body><h1>Server Error in '/' Application.</h1></body></html>", 500)
MAIN = "ctl00$Main$"
WINDOW = 3


def pack(state):
    return b64encode(json.dumps(state).encode()).decode()


class WebForms(Court):
    """One form holds a login, the search and a grid. Only what was shown may be posted."""

    def serve(self, visit):
        assert "ctl00$Login" not in visit.fields
        self.events = []
        if visit.method == "GET":
            return self.render({}, {})
        sent = visit.fields
        state, valid = (
            json.loads(b64decode(sent[n])) for n in ("__VIEWSTATE", "__EVENTVALIDATION")
        )
        typed = {name.removeprefix(MAIN): text for name, text in sent.items() if MAIN in name}
        event = sent["__EVENTARGUMENT"]
        if event and event not in valid:
            return SERVER_ERROR
        if "btnSearch" in typed:
            return self.render(typed, {"asked": typed, "page": 1})
        return self.render(typed, {**state, "page": int(event[5:])} if event else {})

    def render(self, typed, state):
        court = select(f"{MAIN}court", "Court", TOWNS, typed.get("court"))
        controls = f'<label>Party <input name="{MAIN}party"></label>{court}'
        grid = self.results(state["asked"], state["page"]) if state else ""
        return self.page(
            f'<form method="post" action="./search" id="aspnetForm">{hidden("__EVENTTARGET", "")}'
            f"{hidden('__EVENTARGUMENT', '')}{hidden('__VIEWSTATE', pack(state))}"
            f"{hidden('__EVENTVALIDATION', pack(self.events))}"
            '<div id="header"><input name="ctl00$User"><input type="password" name="ctl00$Pass">'
            '<input type="submit" name="ctl00$Login" value="Log in"></div>'
            f'<div>{controls}<input type="submit" name="{MAIN}btnSearch" value="Search"></div>'
            f"{grid}</form>"
        )

    def pager(self, asked, page, pages):
        first = (page - 1) // WINDOW * WINDOW + 1
        cells = ""
        for number in range(max(1, first - 1), min(pages, first + WINDOW) + 1):
            self.events.append(f"Page${number}")
            call = f"javascript:__doPostBack(&#39;{MAIN}grid&#39;,&#39;Page${number}&#39;)"
            text = number if first <= number < first + WINDOW else "..."
            link = f"<span>{number}</span>" if number == page else f'<a href="{call}">{text}</a>'
            cells += f"<td>{link}</td>"
        return f"<table><tr>{cells}</tr></table>" * (pages > 1)


@pytest.mark.parametrize("cap", [None, 40])
def test_postbacks_page_through_a_window_of_numbers(tmp_path, cap):
    site = WebForms(cap=cap)
    assert_complete(crawl(site, tmp_path, width=4), site)


def test_a_resumed_run_posts_the_stored_view_state(tmp_path):
    site = WebForms(count=207)
    whole = crawl(site, tmp_path / "whole").summary.requests
    first = crawl(site, tmp_path, budget=whole - 10)
    assert first.summary.status is Status.BUDGET and 0 < len(first.items) < 207
    assert_complete(outcome := crawl(site, tmp_path), site)
    # The cross-check starts new searches, and each new session loads the form for those.
    assert outcome.summary.requests <= 10 + 2


def test_a_result_page_with_too_large_a_form_is_reported(tmp_path, monkeypatch):
    class Crowded(WebForms):
        def matches(self, asked):
            return [] if asked["party"] else self.cases

        def table(self, shown):
            return super().table(shown) + hidden("row", "") * 40

    monkeypatch.setattr(limits, "MAX_CONTROLS", 30)
    outcome = crawl(site := Crowded(), tmp_path)
    assert_admits_loss(outcome, site)
    assert "more than 30 controls" in outcome.summary.missing[0].reason


def test_a_script_that_sets_a_hidden_page_number(tmp_path):
    class Scripted(Court):
        method = "post"

        def pager(self, asked, page, pages):
            fields = "".join(hidden(*pair) for pair in {**asked, "page": str(page)}.items())
            link = f'<a href="javascript:go({page + 1})">Next</a>' * (page < pages)
            return f'<form method="post" action="/search">{fields}</form>{link}'

    assert_complete(crawl(site := Scripted(cap=30), tmp_path), site)
