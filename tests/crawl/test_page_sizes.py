"""Page sizes and filters that a site offers by links alone, and may keep in its session."""

from http.cookies import SimpleCookie
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.crawl.harness import crawl

WOODS = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple"]
FORM = '<form action="/search"><input type="search" name="q"><button>Search</button></form>'


class Catalogue:
    """A keyword search with no count. Subclasses say how it is paged."""

    def __init__(self, count):
        self.titles = [f"{WOODS[n % 7]} plank {n * 37 + 1000}" for n in range(count)]
        self.sessions, self.requests = [], []

    def __call__(self, environ, start_response):
        query = dict(parse_qsl(environ["QUERY_STRING"]))
        self.requests.append(environ["PATH_INFO"])
        cookie = SimpleCookie(environ.get("HTTP_COOKIE", "")).get("sid")
        headers = [] if cookie else [("Set-Cookie", f"sid={len(self.sessions)}")]
        self.sessions += [] if cookie else [{}]
        session = self.sessions[int(cookie.value) if cookie else -1]
        if environ["PATH_INFO"] != "/search":
            session[environ["PATH_INFO"]] = query
            back = f"/search?{urlencode({'q': session.get('last', '')})}"
            start_response("302 Found", [*headers, ("Location", back)])
            return [b""]
        session["last"] = query.get("q", "")
        matches = [title for title in self.titles if session["last"].lower() in self.text(title)]
        shown, links = self.page(matches, query, session)
        rows = "".join(
            f'<tr><td><a href="/plank/{title[-5:].strip(" k")}">{title}</a></td><td>sawn</td></tr>'
            for title in shown
        )
        table = f"<table><tr><th>Title</th><th>Finish</th></tr>{rows}</table>"
        content = table + links if shown else "<p>No results found.</p>"
        start_response("200 OK", headers)
        return [f"<html><body><main>{FORM}{content}</main></body></html>".encode()]

    def text(self, title):
        return title.lower()

    def link(self, label, query, **changes):
        return f'<a href="/search?{urlencode(query | changes)}">{label}</a>'


class SessionSettings(Catalogue):
    def page(self, matches, query, session):
        matches = matches[:0] if "/unsawn-only" in session else matches
        size, number = int(session.get("/rows", {}).get("n", 10)), int(query.get("page", 1))
        links = '<div><span>Filters</span> <a href="/unsawn-only">Show unsawn only</a></div>'
        links += '<p><a href="/rows?n=10">10</a> <a href="/rows?n=40">40</a></p>'
        if number * size < len(matches):
            links += self.link("Next", query, page=number + 1)
        return matches[(number - 1) * size : number * size], links


class SizeInPager(Catalogue):
    most = 500

    def page(self, matches, query, session):
        start, size = int(query.get("start", 0)), int(query.get("pageLength", 10))
        has_more = start + min(size, self.most) < len(matches)
        onward = self.link("Next", query, start=start + size, pageLength=size)
        return matches[start : start + min(size, self.most)], onward if has_more else ""


class MoreLink(Catalogue):
    def page(self, matches, query, session):
        size = int(query.get("itemcount", 10))
        return matches[:size], self.link("more", query, itemcount=2 * size)


def test_a_filter_that_a_link_leaves_in_the_session_does_not_narrow_later_searches(tmp_path):
    site = SessionSettings(93)
    assert crawl(site, tmp_path).column("Title") == sorted(site.titles)
    assert "/unsawn-only" in site.requests


def test_a_remembered_parameter_does_not_narrow_later_searches(tmp_path):
    class Remembering(Catalogue):
        def page(self, matches, query, session):
            session["only"] = query.get("only") or session.get("only")
            if session["only"]:
                matches = [title for title in matches if int(title[-4:]) < 2000]
            number, search = int(query.get("page", 1)), {"q": query.get("q", "")}
            links = f"<div><span>Filters</span> {self.link('Show old only', search, only=1)}</div>"
            if number * 10 < len(matches):
                links += self.link("Next", search, page=number + 1)
            return matches[number * 10 - 10 : number * 10], links

    site = Remembering(43)
    assert crawl(site, tmp_path).column("Title") == sorted(site.titles)
    assert any(session.get("only") for session in site.sessions)


def test_a_page_size_is_set_again_in_a_session_that_has_lost_it(tmp_path):
    class Forgetful(SessionSettings):
        has_forgotten = False

        def page(self, matches, query, session):
            if query.get("page") == "3" and "/rows" in session and not self.has_forgotten:
                self.has_forgotten = bool(session.pop("/rows"))
            return super().page(matches, query, session)

    site = Forgetful(133)
    outcome = crawl(site, tmp_path)
    assert site.has_forgotten
    assert (outcome.summary.status, len(outcome.items)) == ("complete", 133)


@pytest.mark.parametrize(("most", "is_enlarged"), [(500, True), (30, False)])
def test_a_size_in_the_next_link_is_raised_unless_rows_would_be_skipped(
    tmp_path, most, is_enlarged
):
    site = SizeInPager(93)
    site.most = most
    outcome = crawl(site, tmp_path)
    assert outcome.column("Title") == sorted(site.titles)
    assert outcome.account.page_size == (93 if is_enlarged else 10)


def test_a_list_that_only_grows_is_asked_to_grow_again(tmp_path):
    outcome = crawl(MoreLink(503), tmp_path, budget=25)
    assert outcome.account.page_size == len(outcome.items) == 503


def test_a_cross_check_is_given_up_where_unseen_text_would_have_every_page_read_again(tmp_path):
    class UnseenText(Catalogue):
        def text(self, title):
            return title.lower() + " abcdefghijklmnopqrstuvwxyz 0123456789" * (title[-1] != "7")

        def page(self, matches, query, session):
            number = int(query.get("page", 1))
            onward = self.link("Next", query, page=number + 1) * (4 * number < len(matches))
            return matches[4 * number - 4 : 4 * number], onward

    outcome = crawl(UnseenText(150), tmp_path)
    assert (outcome.summary.status, len(outcome.items)) == ("exhausted", 150)
    assert outcome.summary.requests < 100
