from datetime import date
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import ProxyHandler, build_opener

import pytest
from lxml import html

from hwcrawl.query import Attribute, Interface, Match, Span
from hwcrawl.sandbox.database import Behaviour, Counts, HiddenDatabase, Overflow
from hwcrawl.sandbox.demo import TREES, demo_site
from hwcrawl.sandbox.site import DatabaseSite, serve

DAY = date(2020, 1, 1).toordinal()
ATTRIBUTES = (
    Attribute("kind", Match.EQUAL, options=("a", "b")),
    Attribute("name", Match.PREFIX, min_length=2),
    Attribute("day", Match.RANGE, is_date=True, bounds=Span(DAY, DAY + 99), max_width=10),
    Attribute("text", Match.WORDS, max_any_of=2, has_prefix=True, shown=False),
)
ROWS = [
    {"kind": "ab"[n % 2], "name": f"<b>é{n}", "day": DAY + n if n else None, "text": f"all w{n}"}
    for n in range(30)
]


def make_site(**behaviour):
    return DatabaseSite(HiddenDatabase(ROWS, Interface(ATTRIBUTES, 4), Behaviour(**behaviour)))


def get(url):
    with build_opener(ProxyHandler({})).open(url) as reply:
        return html.fromstring(reply.read())


def search(site, **fields):
    environ = {"REQUEST_METHOD": "GET", "PATH_INFO": "/search", "QUERY_STRING": urlencode(fields)}
    return html.fromstring(site(environ, lambda *_: None)[0])


def says(page):
    return page.xpath("normalize-space(//main/p)")


def test_the_pager_leads_through_the_capped_listing_and_rows_lead_to_their_pages():
    site = make_site(cap=10, sorted_by="day")
    with serve(site) as root:
        names, links = [], ["search?kind=b"]
        while links:
            page = get(urljoin(root + "search", links[0]))
            names += page.xpath("//tbody/tr/td[3]/text()")
            links = page.xpath("//a[.='Next']/@href")
        details = get(urljoin(root, page.xpath("//tbody//a/@href")[-1]))
        with pytest.raises(HTTPError, match="404"):
            get(root + "records/31")
    assert names == [f"<b>é{n}" for n in range(1, 20, 2)]
    assert details.xpath("//dd/text()") == ["b", "<b>é19", "2020-01-20", "all w19"]
    assert site.unsafe_visits == []


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        ({"kind": ""}, "30 records found."),
        ({"name": "<B>É1"}, "11 records found."),
        ({"day_from": "2020-01-01", "day_to": "2020-01-03"}, "2 records found."),
        ({"text": "w3 OR w4"}, "2 records found."),
        ({"text": "all w3"}, "1 record found."),
        ({"text": "w2*"}, "11 records found."),
        ({"text": "nothing"}, "No records match your search."),
        ({"kind": "c"}, "Kind: enter a valid value."),
        ({"day_from": "soon"}, "Day: enter a valid value."),
        ({"name": "x"}, "This search is not valid. Name needs at least 2 characters."),
        ({"day_to": "2020-01-03"}, "This search is not valid. Day may cover at most 10 days."),
    ],
)
def test_each_kind_of_control_filters_or_refuses(fields, line):
    assert says(search(make_site(), **fields)) == line


@pytest.mark.parametrize(
    ("counts", "overflow", "line", "rows"),
    [
        (Counts.EXACT, Overflow.NUMBERED, "15 records found. Showing the first 10.", 4),
        (Counts.AT_LEAST, Overflow.SILENT, "10+ records found.", 4),
        (Counts.ABSENT, Overflow.NO_ROWS, "Too many results; please narrow your search.", 0),
    ],
)
def test_an_overflow_is_worded_as_the_database_behaves(counts, overflow, line, rows):
    page = search(make_site(cap=10, counts=counts, overflow=overflow), kind="a")
    assert (says(page), len(page.xpath("//tbody/tr"))) == (line, rows)


def test_rows_without_keys_have_no_link_and_hidden_attributes_no_column():
    page = search(make_site(keyed=False), kind="a")
    assert page.xpath("//th/text()") == ["Kind", "Name", "Day"]
    assert not page.xpath("//table//a")


def test_a_refused_search_names_what_to_fill_in():
    interface = Interface(ATTRIBUTES, 4, atomic_queries=(frozenset({"kind", "day"}),))
    site = DatabaseSite(HiddenDatabase(ROWS, interface))
    assert says(search(site, kind="a")) == "Please fill in Day and Kind."


def test_the_newsletter_form_counts_as_unsafe():
    site = make_site()
    with serve(site) as root:
        get(root + "subscribe?email=")
    assert [visit.path for visit in site.unsafe_visits] == ["/subscribe"]


def test_the_demo_is_capped_and_is_the_same_each_time():
    site = demo_site()
    assert says(search(site, address="")) == "3,000 records found. Showing the first 200."
    assert len(site.database.rows) == TREES
    assert site.database.rows == demo_site().database.rows
