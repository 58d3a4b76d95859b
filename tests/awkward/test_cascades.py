"""Chains of lists, each filled once the one above it is chosen from."""

import json
from collections import Counter

import pytest
from hwcrawl.spiders.domains import Domains

from hwcrawl.outcome import Status
from tests.awkward.court import (
    TOWNS,
    Court,
    Reply,
    assert_complete,
    assert_whole,
    hidden,
    is_whole,
    select,
)
from tests.crawl.harness import crawl

ALL = '<option value="">All</option>'
LEVELS = ("state", "county", "town")
PLACES = [
    tuple(place.split("/"))
    for place in (
        *("Avon/Lake/Alby", "Avon/Lake/Brora", "Avon/Union/Corfe", "Avon/Union/Newton"),
        *("Bute/Lake/Dover", "Bute/Lake/Newton", "Bute/Wayne/Exton", "Bute/Wayne/Frome"),
        *("Clyde/York/Goole", "Clyde/York/Hythe", "Clyde/Pike/Ince"),
    )
]


class Chained(Court):
    """A choice that differs from the view state refills the lists under it, as in ASP.NET."""

    count = 66
    size = 5
    no_blank = ()
    hides_empty = False
    numbers_options = False
    needs_town = False
    broken = None

    def __init__(self, **attributes):
        super().__init__(**attributes)
        self.places = {case: PLACES[n % len(PLACES)] for n, case in enumerate(self.cases)}

    def serve(self, visit):
        sent = visit.fields
        shown, asked = json.loads(sent.get("__VIEWSTATE", "[[], null]"))
        chosen, is_stale = [], not sent
        for depth, level in enumerate(LEVELS):
            options = self.options(chosen)
            value = next(iter(options)) if is_stale else sent.get(level, shown[depth][0])
            if value not in options:
                return Reply("<html><body>Invalid postback argument.</body></html>", 500)
            chosen.append(options[value])
            is_stale = is_stale or value != shown[depth][0]
            shown[depth : depth + 1] = [(value, options)]
        if chosen[:2] == self.broken:
            return Reply("<html><body>Server Error</body></html>", 500)
        found = ""
        if "go" in sent and self.needs_town and not chosen[2]:
            found = '<p class="error">Please select a town.</p>'
        elif "go" in sent or sent.get("__EVENTARGUMENT"):
            asked = chosen if "go" in sent else asked
            found = self.results(asked, int(sent.get("__EVENTARGUMENT") or 1))
        return self.page(
            f'<form method="post">{hidden("__VIEWSTATE", json.dumps([shown, asked]))}'
            + "".join(self.list(level, *each) for level, each in zip(LEVELS, shown, strict=True))
            + f'<input type="submit" name="go" value="Search">{found}</form>'
        )

    def options(self, above):
        names = dict.fromkeys(p[len(above)] for p in PLACES if list(p[: len(above)]) == above)
        found = {str(n) if self.numbers_options else name: name for n, name in enumerate(names, 1)}
        return found if found and LEVELS[len(above)] in self.no_blank else {"": ""} | found

    def list(self, level, value, options):
        change = f""" onchange="__doPostBack('{level}','')" """ * (level != "town")
        items = "".join(
            f'<option value="{v}"{" selected" * (v == value)}>{name or "All"}</option>'
            for v, name in options.items()
        )
        label = f'<label>{level.title()} <select name="{level}"{change}>{items}</select></label>'
        return "" if self.hides_empty and len(options) == 1 and "" in options else label

    def matches(self, asked):
        pairs = ((case, zip(asked, place, strict=True)) for case, place in self.places.items())
        return [case for case, levels in pairs if all(a in ("", name) for a, name in levels)]

    def table(self, shown):
        head = "".join(f"<th>{name}</th>" for name in ("Number", "State", "County", "Town"))
        rows = ("</td><td>".join([case.number, *self.places[case]]) for case in shown)
        return f"<table><tr>{head}</tr>{''.join(f'<tr><td>{r}</td></tr>' for r in rows)}</table>"

    def pager(self, asked, page, pages):
        call = f"javascript:__doPostBack('grid','{page + 1}')"
        return f'<a href="{call}">Next</a>' * (page < pages)

    def numbers_in(self, *place):
        return [case.number for case in self.matches([*place, "", ""][:3])]


KINDS = {
    "plain": {},
    "appearing lists": {"hides_empty": True},
    "ids that count from 1 in each list": {"numbers_options": True},
    "no blank county": {"no_blank": ("county",)},
    "no blank town": {"no_blank": ("town",), "hides_empty": True},
    "no blank at all": {"no_blank": LEVELS},
    "town demanded": {"needs_town": True},
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("counts", [True, False])
def test_a_chain_is_followed_to_its_end(tmp_path, kind, counts):
    site = Chained(cap=10, counts=counts, **KINDS[kind])
    outcome = crawl(site, tmp_path, width=2)
    counts_all = counts and not site.needs_town and "state" not in site.no_blank
    (assert_complete if counts_all else assert_whole)(outcome, site)
    assert not outcome.summary.missing


@pytest.mark.parametrize("kind", KINDS)
def test_where_gets_all_that_lies_under_a_choice(tmp_path, kind):
    site = Chained(**KINDS[kind])
    outcome = crawl(site, tmp_path, where="state=Bute")
    assert outcome.column("Number") == site.numbers_in("Bute")


@pytest.mark.parametrize("kind", ["plain", "ids that count from 1 in each list"])
def test_where_may_name_a_town_alone_unless_it_has_a_namesake(tmp_path, kind):
    site = Chained(**KINDS[kind])
    outcome = crawl(site, tmp_path, where="town=Hythe")
    assert outcome.summary.status is Status.COMPLETE
    assert outcome.column("Number") == site.numbers_in("Clyde", "York", "Hythe")
    assert (
        'choose "State" and "County"' in crawl(site, tmp_path, where="town=Newton").summary.reason
    )
    outcome = crawl(site, tmp_path, where="town=Newton&state=Bute")
    assert outcome.column("Number") == site.numbers_in("Bute", "Lake", "Newton")


@pytest.mark.parametrize("kind", ["appearing lists", "no blank county"])
def test_a_form_that_opens_with_a_choice_made(tmp_path, kind):
    class Preset(Chained):
        def serve(self, visit):
            opening = {"state": "Bute", "__VIEWSTATE": json.dumps([[["", {}]] * 3, None])}
            return super().serve(visit._replace(fields=visit.fields or opening))

    assert_complete(crawl(site := Preset(cap=10, **KINDS[kind]), tmp_path), site)


@pytest.mark.parametrize("needs_town", [False, True])
def test_lists_that_only_the_sites_own_script_refills_are_never_complete(tmp_path, needs_town):
    class Scripted(Court):
        def controls(self):
            lists = select("court", "Court", TOWNS) + select("town", "Town", TOWNS["north"])
            return '<label>Party <input name="party"></label>' + lists.replace(ALL, "")

        def results(self, asked, page):
            towns = [*TOWNS.get(asked.get("court"), ()), *[None] * (not needs_town)]
            if not asked.get("court") or asked.get("town") not in towns:
                return '<p class="error">Please select a court and one of its towns.</p>'
            return super().results(asked, page)

    outcome = crawl(site := Scripted(), tmp_path)
    assert outcome.summary.status is Status.EXHAUSTED
    assert is_whole(outcome, site) != needs_town


def test_a_chain_is_only_sampled_if_the_blank_form_lists_everything(tmp_path):
    assert_complete(crawl(site := Chained(), tmp_path), site)
    assert not any(visit.fields.get("county") == "Pike" for visit in site.visits)


@pytest.mark.parametrize("no_blank", [(), LEVELS])
def test_a_choice_that_fails_is_missing_until_it_works(tmp_path, no_blank):
    site = Chained(cap=10, counts=False, no_blank=no_blank, broken=["Bute", "Wayne"])
    outcome = crawl(site, tmp_path)
    assert outcome.summary.status is Status.EXHAUSTED and not is_whole(outcome, site)
    assert "county=Wayne&state=Bute" in [gap.query for gap in outcome.summary.missing]
    site.broken = None
    assert_whole(crawl(site, tmp_path), site)


def test_a_resumed_run_makes_no_choice_again_to_learn_a_list(tmp_path):
    whole = crawl(Chained(cap=10), tmp_path / "whole").summary.requests
    crawl(site := Chained(cap=10), tmp_path, budget=whole - 3)
    assert_complete(outcome := crawl(site, tmp_path), site)
    assert outcome.summary.requests < 10


def test_the_domains_of_a_chain(tmp_path):
    items = crawl(Chained(cap=10), tmp_path, job=Domains).items
    assert Counter(item["attribute"] for item in items) == {"state": 3, "county": 5, "town": 10}
