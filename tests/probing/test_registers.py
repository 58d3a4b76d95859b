"""A register of people beside a sidebar, which words its messages in a way of its own."""

import random
from html import escape
from urllib.parse import parse_qsl, urlencode

import pytest

from hwcrawl.outcome import Status
from tests.crawl.harness import ROOT, crawl

DICE = random.Random(5)
NAMES = ["Abbey", "Adder", "Alder", "Ash", "Baker", "Bell", "Birch", "Maple", "Marsh", "Stone"]
PEOPLE = [
    {"id": n, "name": DICE.choice(NAMES), "year": DICE.randrange(1990, 2021), "fee": 7 * n}
    for n in range(1, 74)
]
PEOPLE[3]["name"], PEOPLE[9]["year"] = "Azure", None
EVERYONE = sorted(f"{ROOT}/p/{person['id']}" for person in PEOPLE)


def link(person):
    return f'<a href="/p/{person["id"]}">{person["name"]} {person["id"]}</a>'


def listing(found, asked):
    start, listed = int(asked.get("start", 0)), found[:20]
    rows = (f"<tr><td>{link(p)}<td>{p['year'] or ''}<td>£{p['fee']}" for p in listed[start:][:10])
    onward = f'<a href="?{escape(urlencode({**asked, "start": start + 10}))}">next</a>'
    table = f"<table><tr><th>Name<th>Year<th>Fee{''.join(rows)}</table>"
    return f"<p>{len(found)} results</p>{table}" + onward * (start + 10 < len(listed))


def register(controls, matches):
    """A single match redirects to its own page, which holds a table too."""

    def content(path, asked):
        if path.startswith("/p/"):
            person = PEOPLE[int(path[3:]) - 1]
            fields = "".join(f"<tr><th>{name}<td>{value}" for name, value in person.items())
            return f"<h1>{person['name']}</h1><table>{fields}</table>", []
        form = f"<form>{controls}<input type=submit name=go value=Search></form>"
        try:
            found = [person for person in PEOPLE if asked and matches(person, asked)]
        except (KeyError, ValueError):
            return f"{form}<p class=error>Fill in the form.</p>", []
        if len(found) == 1:
            return "", [("Location", f"/p/{found[0]['id']}")]
        return form + (
            listing(found, asked) if found else "<p>Nobody, sorry.</p>" * bool(asked)
        ), []

    def app(environ, start_response):
        body, headers = content(environ["PATH_INFO"], dict(parse_qsl(environ["QUERY_STRING"])))
        start_response("302 Found" if headers else "200 OK", headers)
        recent = "".join(f"<li>{link(person)}" for person in PEOPLE[-5:])
        top = '<div><a href="/">Home</a> <a href="/about">About</a> <a href="/help">Help</a></div>'
        side = f"<div><h3>Lately added</h3><ul>{recent}</ul></div>"
        return [f"<meta charset=utf-8><body>{top}{side}<div>{body}</div></body>".encode()]

    return app


def by_name(person, asked):
    return person["name"].lower().startswith(asked["name"].lower())


NAME = "<label>Surname <input name=name></label>"


def test_neither_the_frame_nor_a_single_match_gives_junk(tmp_path):
    assert crawl(register(NAME, by_name), tmp_path).column("_url") == EVERYONE


def test_a_range_of_text_is_refused_rather_than_typed(tmp_path):
    summary = crawl(register(NAME, by_name), tmp_path, where="name=a..b").summary
    assert summary.status is Status.FAILED
    assert "not a range" in summary.reason


@pytest.mark.parametrize("may_be_left_out", [True, False])
def test_two_lists_of_years_do_not_hide_a_record_with_no_year(tmp_path, may_be_left_out):
    def matches(person, asked):
        if may_be_left_out and "from" not in asked:
            return True
        return int(asked["from"]) <= (person["year"] or 0) <= int(asked["to"])

    years = "".join(f"<option>{year}" for year in range(1990, 2021))
    controls = f"Year from <select name=from>{years}</select> to <select name=to>{years}</select>"
    outcome = crawl(register(controls, matches), tmp_path)
    expected = (Status.COMPLETE, 73) if may_be_left_out else (Status.EXHAUSTED, 72)
    assert (outcome.summary.status, len(outcome.items)) == expected


def test_two_boxes_in_one_label_are_a_range(tmp_path):
    def matches(person, asked):
        return int(asked.get("lo", 0)) <= person["fee"] <= int(asked.get("hi", 10**9))

    site = register("<label>Fee <input name=lo> to <input name=hi></label>", matches)
    outcome = crawl(site, tmp_path)
    assert (outcome.column("_url"), outcome.summary.status) == (EVERYONE, Status.COMPLETE)
