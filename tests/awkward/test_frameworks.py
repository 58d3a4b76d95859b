"""Sites that post their whole state back, as ASP.NET Web Forms and JSF do."""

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
from tests.awkward.test_sessions import Sessions
from tests.crawl.harness import crawl

SERVER_ERROR = Reply("<html><body><h1>Server Error in '/' Application.</h1></body></html>", 500)
MAIN = "ctl00$Main$"
WINDOW = 3


def pack(state):
    return b64encode(json.dumps(state).encode()).decode()


class WebForms(Court):
    """One form holds a login, the search and a grid. Only what was shown may be posted."""

    has_towns = False
    needs_town = False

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
        if any(text and text not in valid for text in (event, typed.get("town"))):
            return SERVER_ERROR
        if "btnSearch" in typed:
            if self.needs_town and not typed.get("town"):
                return self.render(typed, {}, '<span class="error">Please select a town.</span>')
            return self.render(typed, {"asked": typed, "page": 1})
        return self.render(typed, {**state, "page": int(event[5:])} if event else {})

    def render(self, typed, state, error=""):
        towns = TOWNS.get(typed.get("court"), ())
        change = rf""" onchange="javascript:setTimeout('__doPostBack(\'{MAIN}court\',\'\')', 0)" """
        controls = f'<label>Party <input name="{MAIN}party"></label>' + select(
            f"{MAIN}court", "Court", TOWNS, typed.get("court"), change * self.has_towns
        )
        controls += select(f"{MAIN}town", "Town", towns, typed.get("town")) * self.has_towns
        grid = self.results(state["asked"], state["page"]) if state else ""
        return self.page(
            f'<form method="post" action="./search" id="aspnetForm">{hidden("__EVENTTARGET", "")}'
            f"{hidden('__EVENTARGUMENT', '')}{hidden('__VIEWSTATE', pack(state))}"
            f"{hidden('__EVENTVALIDATION', pack([*self.events, *towns]))}"
            '<div id="header"><input name="ctl00$User"><input type="password" name="ctl00$Pass">'
            '<input type="submit" name="ctl00$Login" value="Log in"></div>'
            f'<div>{controls}<input type="submit" name="{MAIN}btnSearch" value="Search"></div>'
            f"{error}{grid}</form>"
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
    first = crawl(site, tmp_path, budget=whole - 3)
    assert first.summary.status is Status.BUDGET
    assert_complete(outcome := crawl(site, tmp_path), site)
    assert outcome.summary.requests == 3


@pytest.mark.parametrize("needs_town", [False, True])
def test_a_list_that_another_fills_is_reached_by_postback(tmp_path, needs_town):
    site = WebForms(cap=20, has_towns=True, needs_town=needs_town)
    outcome = crawl(site, tmp_path, width=2)
    assert outcome.column("Number") == [case.number for case in site.cases]
    assert any(visit.fields.get(f"{MAIN}town") == "Frome" for visit in site.visits)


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


class Faces(Sessions):
    """The server keeps each session's last few views, and ids are generated."""

    def in_session(self, visit):
        views = self.session.setdefault("views", {})
        sent = {name.removeprefix("j_idt7:"): text for name, text in visit.fields.items()}
        asked, page = None, 1
        if sent:
            if sent["javax.faces.ViewState"] not in views:
                return self.expired(visit)
            asked, page = views[sent["javax.faces.ViewState"]]
            asked, page = (sent, 1) if "j_idt12" in sent else (asked, page + ("j_idt31" in sent))
        views[view := f"-{next(self.serial)}:42"] = asked, page
        self.session["views"] = dict(list(views.items())[-4:])
        return self.page(
            f'<form id="j_idt7" method="post" action="/search.xhtml">{hidden("j_idt7", "j_idt7")}'
            + self.controls().replace('name="', 'name="j_idt7:')
            + '<input type="submit" name="j_idt7:j_idt12" value="Search">'
            + ("" if asked is None else self.results(asked, page))
            + f"{hidden('javax.faces.ViewState', view)}</form>"
        )

    def expired(self, visit):
        return Reply("<html><body>javax.faces.application.ViewExpiredException</body></html>", 500)

    def pager(self, asked, page, pages):
        sends = "{'j_idt7:j_idt31':'j_idt7:j_idt31'}"
        call = f"mojarra.jsfcljs(document.getElementById('j_idt7'),{sends},'')"
        return f'<a href="#" onclick="{call};return false">Next</a>' * (page < pages)


@pytest.mark.parametrize("cap", [None, 30])
def test_jsf_views_that_expire_are_made_again(tmp_path, cap):
    site = Faces(cap=cap, restarts=[25])
    assert_complete(crawl(site, tmp_path, width=4), site)


def test_a_script_that_sets_a_hidden_page_number(tmp_path):
    class Scripted(Court):
        method = "post"

        def pager(self, asked, page, pages):
            fields = "".join(hidden(*pair) for pair in {**asked, "page": str(page)}.items())
            link = f'<a href="javascript:go({page + 1})">Next</a>' * (page < pages)
            return f'<form method="post" action="/search">{fields}</form>{link}'

    assert_complete(crawl(site := Scripted(cap=30), tmp_path), site)
