"""Sites that keep state for each visitor."""

import re
from itertools import count

import pytest

from hwcrawl.outcome import Status
from tests.awkward.court import Court, Reply, assert_complete, assert_whole, hidden, redirect
from tests.crawl.harness import ROOT, crawl


class Sessions(Court):
    """Holds each visitor's current search, so that its paging links name only a page.

    All sessions end at each request whose number is in `restarts`.
    """

    method = "post"
    restarts = ()

    def __init__(self, **attributes):
        super().__init__(**attributes)
        self.sessions, self.serial = {}, count(10**25)

    def serve(self, visit):
        if len(self.visits) in self.restarts:
            self.sessions.clear()
        if (name := self.name_in(visit)) in self.sessions:
            self.name, self.session = name, self.sessions[name]
            return self.in_session(visit)
        self.name = f"a{next(self.serial)}"
        self.session = self.sessions[self.name] = {}
        return self.welcome(self.expired(visit) if visit.fields else self.in_session(visit))

    def name_in(self, visit):
        return visit.cookies.get("sid")

    def welcome(self, reply):
        return reply._replace(headers=(*reply.headers, ("Set-Cookie", f"sid={self.name}; Path=/")))

    def expired(self, visit):
        return self.page(self.form())

    def in_session(self, visit):
        if "party" in visit.fields:
            self.session["asked"] = visit.fields
        if not visit.fields or "asked" not in self.session:
            return self.page(self.form())
        page = int(visit.fields.get("page", 1))
        return self.page(self.form() + self.results(self.session["asked"], page))

    def address(self, asked, page):
        return f"/search?page={page}"


class SaysExpired(Sessions):
    def expired(self, visit):
        return self.page("<p>Your session has expired. Please start a new search.</p>")


class GoesHome(Sessions):
    def expired(self, visit):
        return redirect("/search")


class ListsAll(Sessions):
    """Having forgotten the search, it pages through the whole register."""

    def expired(self, visit):
        self.session["asked"] = {}
        return self.in_session(visit)


class StartsOver(Sessions):
    def expired(self, visit):
        return self.page(self.form() + self.results(visit.fields, 1))


class Silent(Sessions):
    """No match and no session look alike: both get the bare form."""

    def no_match(self):
        return ""


class FindsNothing(Sessions):
    """Only the form's page opens a session, and without one nothing matches."""

    def serve(self, visit):
        if len(self.visits) in self.restarts:
            self.sessions.clear()
        if visit.fields and self.name_in(visit) not in self.sessions:
            return self.page(self.form() + self.no_match())
        return super().serve(visit)


@pytest.mark.parametrize("restart", [18, 25, 31])
def test_no_matches_from_a_lost_session_is_not_believed(tmp_path, restart):
    site = FindsNothing(count=160, cap=30, counts=False, restarts=[restart])
    assert_whole(crawl(site, tmp_path, width=3), site)


@pytest.mark.parametrize("method", ["get", "post"])
@pytest.mark.parametrize("cap", [None, 30])
def test_searches_held_in_the_session_do_not_mix(tmp_path, cap, method):
    site = Sessions(cap=cap, method=method)
    assert_complete(crawl(site, tmp_path, width=4), site)


@pytest.mark.parametrize(
    ("kind", "counts"),
    [
        *((kind, True) for kind in (Sessions, SaysExpired, GoesHome, ListsAll, StartsOver)),
        *((kind, False) for kind in (ListsAll, Silent)),
    ],
)
def test_sessions_that_expire_lose_nothing(tmp_path, kind, counts):
    site = kind(cap=30, counts=counts, restarts=range(9, 999, 13))
    (assert_complete if counts else assert_whole)(crawl(site, tmp_path, width=2), site)


@pytest.mark.parametrize("kind", [Silent, ListsAll, StartsOver])
def test_an_expiry_in_an_uncounted_part_is_not_its_end(tmp_path, kind):
    clean = kind(counts=False)
    crawl(clean, tmp_path / "clean", where="court=north")
    site = kind(counts=False, restarts=[1 + [v.fields for v in clean.visits].index({"page": "3"})])
    outcome = crawl(site, tmp_path, where="court=north")
    assert outcome.column("Number") == [c.number for c in site.cases if c.court == "north"]


@pytest.mark.parametrize("kind", [Sessions, ListsAll])
def test_a_resumed_run_starts_a_new_session(tmp_path, kind):
    site = kind(cap=30)
    for _ in range(12):
        if (outcome := crawl(site, tmp_path, kill_after=11)).summary.status.is_finished:
            break
    assert_complete(outcome, site)


class Tokens(Court):
    """Each copy of the form may be sent once."""

    refusal = Reply("<html><body><h1>Forbidden</h1>CSRF verification failed.</body></html>", 403)

    def __init__(self, **attributes):
        super().__init__(**attributes)
        self.unused = set()

    def form(self):
        self.unused.add(token := f"{hash((len(self.visits), 1)) % 16**15:015x}7f3a9c")
        return super().form(hidden("token", token))

    def serve(self, visit):
        if visit.fields and "page" not in visit.fields:
            if visit.fields.get("token") not in self.unused:
                return self.refusal or self.page(self.form())
            self.unused.remove(visit.fields["token"])
        return super().serve(visit)


@pytest.mark.parametrize("method", ["get", "post"])
@pytest.mark.parametrize("refusal", [Tokens.refusal, None], ids=["forbidden", "bare form"])
def test_one_use_tokens_are_fetched_anew(tmp_path, method, refusal):
    site = Tokens(cap=30, method=method, refusal=refusal)
    assert_complete(crawl(site, tmp_path, width=3), site)


class InAddresses(Sessions):
    """Sets no cookie: every address that it writes names the session."""

    method = "get"
    shape = "{path};jsessionid={name}"

    def name_in(self, visit):
        found = re.search(r"a\d{26}", f"{visit.path} {visit.fields}")
        return found and found[0]

    def welcome(self, reply):
        return reply

    def marked(self, path):
        return self.shape.format(path=path, name=self.name)

    def in_session(self, visit):
        if visit.path == "/":
            return self.page(f'<a href="{self.marked("/search")}">Search the register</a>')
        return super().in_session(visit)

    def form(self):
        carried = hidden("PHPSESSID", self.name) if "?" in self.shape else ""
        return super().form(carried, self.marked("/search"))

    def link(self, case):
        return self.marked(super().link(case))

    def address(self, asked, page):
        return f"{self.marked('/search')}{'&' if '?' in self.shape else '?'}page={page}"


@pytest.mark.parametrize(
    "shape", [InAddresses.shape, "/(S({name})){path}", "{path}?PHPSESSID={name}"]
)
def test_session_ids_in_addresses_are_no_part_of_a_record(tmp_path, shape):
    site = InAddresses(cap=30, shape=shape, restarts=[30])
    outcome = crawl(site, tmp_path, "/", width=4)
    assert_complete(outcome, site)
    assert outcome.column("_url") == [f"{ROOT}/case/{case.number}" for case in site.cases]


TICK = """<form method=post action=/terms><input type=hidden name=accepted value=1>
<label><input type=checkbox name=read> I have read and accept the terms of use</label>
<label><input type=checkbox name=news> I agree to receive the newsletter</label>
<button name=no>Decline</button><button name=yes>Continue</button></form>"""
PRESS = """<form method=post action=/terms><input type=submit name=no value="I do not agree">
<input type=submit name=accepted value="I agree"></form>"""
FOLLOW = '<a href="/">Leave</a> <a href="/terms?accepted=1">I accept</a>'


class Disclaimer(Sessions):
    offer = PRESS

    def in_session(self, visit):
        if visit.path == "/":
            return self.page('<a href="/search">Search the register</a>')
        if visit.path == "/terms" and "accepted" in visit.fields:
            assert not {"no", "news"} & visit.fields.keys()
            self.session["agreed"] = self.offer != TICK or "read" in visit.fields
            return redirect("/")
        if self.session.get("agreed"):
            return super().in_session(visit)
        terms = "<h1>Disclaimer</h1><p>These records are no legal advice.</p>"
        return self.page(terms + self.offer) if visit.path == "/terms" else redirect("/terms")

    expired = in_session


@pytest.mark.parametrize("path", ["/", "/search"])
def test_terms_are_not_accepted_unasked(tmp_path, path):
    summary = crawl(site := Disclaimer(), tmp_path, path).summary
    assert summary.status is Status.BLOCKED
    assert f"{ROOT}/terms" in summary.reason and "consent=true" in summary.reason
    assert not any(visit.fields for visit in site.visits)


@pytest.mark.parametrize("offer", [TICK, PRESS, FOLLOW], ids=["tick", "press", "follow"])
def test_with_consent_every_session_accepts_the_terms(tmp_path, offer):
    site = Disclaimer(cap=30, offer=offer, restarts=[12, 45])
    assert_complete(crawl(site, tmp_path, "/", width=3, consent=True), site)


def test_consent_fills_in_no_name(tmp_path):
    site = Disclaimer(offer=PRESS.replace("<input", "<input type=email name=mail><input", 1))
    assert crawl(site, tmp_path, consent=True).summary.status is Status.BLOCKED
    assert not any(visit.fields for visit in site.visits)
