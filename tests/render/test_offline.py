"""What rendering works out for itself, with no browser."""

import asyncio
import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import html
from scrapy import Request
from scrapy.http import JsonRequest, Response

from hwcrawl.forms import find_searches
from hwcrawl.middlewares.errors import OffSite
from hwcrawl.middlewares.scope import EMBEDDED_IN, ScopeMiddleware
from hwcrawl.results import Layout, Row
from hwcrawl.site import META_KEY, Site
from hwcrawl.sources.browser.form import RenderedForm
from hwcrawl.sources.browser.listing import drop_earlier
from hwcrawl.sources.browser.markup import search_opener, with_forms
from hwcrawl.sources.browser.network import Network
from hwcrawl.sources.browser.snapshot import DATA, Snapshot, View
from hwcrawl.sources.handover.records import PageLabels
from hwcrawl.sources.handover.template import NeedsBrowser
from hwcrawl.sources.slots import slots_of, with_slots

PAGE = "http://a.test/app?lang=en#/search"
quick = settings(derandomize=True, database=None, deadline=None)
scalars = st.none() | st.booleans() | st.integers() | st.text()
documents = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner))


def snapshot(body):
    """Marked as driver.js marks it, with each control named by its id."""
    root = html.document_fromstring(body)
    for index, element in enumerate(root.iter()):
        element.set("data-hwcrawl-n", str(index))
        if element.tag in ("input", "select", "button"):
            element.set("data-hwcrawl", element.get("id", f"c{index}"))
    return Snapshot(PAGE, PAGE, View(html.tostring(root, encoding="unicode")))


@quick
@given(st.dictionaries(st.text(), documents, min_size=1, max_size=3))
@example({"(query)": None, "((json))": {"(json)": "x"}})
def test_a_request_survives_being_taken_apart(data):
    request = JsonRequest("http://a.test/a%20b/c?x=1&x=2", data=data)
    again = with_slots(request, slots_of(request))
    assert json.loads(again.body) == data
    assert slots_of(again) == slots_of(request)


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("<input id=a type=search><p><input id=b><button>Subscribe</button></p>", {"a"}),
        ("<label>Name <input id=a></label><button type=button>Search</button>", {"a"}),
        ('<form action="javascript:;"><input id=a><button>Search</button></form>', {"a"}),
        ('<input id=a placeholder="What needs doing?"><button>Add</button>', None),
        ("<input id=search type=checkbox><form role=search><input id=a type=search></form>", {"a"}),
        (
            "<table><tr><th><input id=a type=text placeholder=filter><th><input id=b type=text"
            " placeholder=filter><input type=button title='Filter by case' value=Aa></table>",
            {"a", "b"},
        ),
        ("<table><tr><th><input id=a type=text><button>Add</button></table>", None),
        ("<input id=a><input id=b type=password><button>Go</button>", None),
        ('<form method=post action="/items/delete"><input id=a><button>Find</button></form>', None),
        (
            "<aside><form><input id=lo type=number> to <input id=hi type=number><button>Go</button>"
            "</form></aside><form role=search><input id=a type=search></form>",
            {"a", "lo", "hi"},
        ),
        (
            "<form><input id=n type=number><button>Add to basket</button></form>"
            "<form role=search><input id=a type=search></form>",
            {"a"},
        ),
    ],
)
def test_only_a_search_is_offered_as_a_form(body, names):
    page = snapshot(body)
    searches = find_searches(page.response(with_forms(page, {})))
    assert (set(RenderedForm(PAGE, searches[0]).defaults) if searches else None) == names


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("<button>Previous</button><button>»</button><button>›</button>", "›"),
        ("<ul><li class='disabled'><a href='#'>Next</a></li></ul>", None),
        ("<button disabled>Next</button>", None),
        ("<button disabled>Show more</button><p><span>1</span> <span>2</span></p>", "2"),
        ("<p><span>1</span> <span>2</span> <span>3</span></p>", "2"),
        ("<table><tr><td><span>1</span></td><td><span>2</span></td></tr></table>", None),
        ("<p><button>Show more</button></p>" * 5, None),
        ("<a href='/guide/install/'>Next</a>", None),
        ("<a href='/guide/part-2/'>Next</a>", None),
        ("<a href='/app/page/2/'>Next</a>", "Next"),
        ("<button data-hwcrawl-unseen>Show more</button>", None),
        ("<button aria-haspopup=true>More</button>", None),
        ("<div class='prev-next-area'></div>", None),
        ("<button>Next month</button>", None),
    ],
)
def test_the_way_to_the_next_page(body, wanted):
    page = snapshot(body)
    click = Layout().next_turn(page.response())
    assert (click and list(page.tree().iter())[click.element].text) == wanted


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("<button id=a>Menu</button><button id=b aria-label='Toggle search'></button>", "b"),
        ("<button id=a>Save search</button>", None),
        ("<form method=post><input type=password><button id=a>Search</button></form>", None),
    ],
)
def test_only_a_button_that_submits_nothing_may_open_a_search(body, name):
    opener = search_opener(with_forms(snapshot(body), {}))
    assert (None if opener is None else opener.get("id")) == name


@pytest.mark.parametrize(
    ("link", "third"),
    [("/{kind}/{n}", "http://a.test/fir/9"), ("#/{n}", f"{PAGE[:-8]}#/9"), ("/{name}-x", None)],
)
def test_a_link_is_made_of_its_cells_or_else_the_browser_stays(link, third):
    cells = [
        {"n": "7", "kind": "leaf", "name": "Aspen"},
        {"n": "8", "kind": "leaf", "name": "Birch"},
    ]
    shown = snapshot(
        "".join(f"<a href='{link.format(**c).lower()}'>{c['name']}</a>" for c in cells)
    )
    rows = list(map(Row, cells))
    if third is None:
        with pytest.raises(NeedsBrowser):
            PageLabels.learn(shown, rows)
    else:
        assert PageLabels.learn(shown, rows).apply(Row({"n": "9", "kind": "fir"})).url == third


def test_an_apis_records_gain_the_pages_links_and_headers():
    rows = [Row({"n": "7", "name": "Ash"}), Row({"n": "8", "name": "Elm"})]
    shown = "".join("<tr><td><a href='/t/{n}/'>{name}</a>".format(**row.cells) for row in rows)
    labels = PageLabels.learn(snapshot(f"<table><tr><th>Tree{shown}</table>"), rows)
    assert labels.apply(rows[1]) == Row({"n": "8", "Tree": "Elm"}, "http://a.test/t/8/")


@pytest.mark.parametrize(
    "table",
    [
        "<thead><tr><td><td>Tree</thead><tr><td><td>Ash<tr><td><td>Elm",
        "<tr><th>Row<th>Tree<tr><th>i<td>Ash<tr><th>ii<td>Elm",
        "<tr><th>Tree</table><table><tr><td><tr><td>Ash<tr><td>Elm",
    ],
)
def test_headers_are_found_whatever_their_tags(table):
    rows = [Row({"name": "Ash"}), Row({"name": "Elm"})]
    assert PageLabels.learn(snapshot(f"<table>{table}</table>"), rows).names == {"name": "Tree"}


@pytest.mark.parametrize(
    ("path", "has_ranges", "is_kept"),
    [
        ("/index/7f.part", True, True),
        ("/index/words.json", False, True),
        ("/next.php", False, False),
        ("/find.cgi?q=ash", True, False),
        ("/api/next", True, False),
    ],
)
def test_a_file_that_a_search_fetches_is_fetched_once(path, has_ranges, is_kept):
    request, network = Request(f"http://a.test{path}"), Network(None, Site(PAGE, 1))
    headers = {"Last-Modified": "Mon, 04 Jan 2021 10:00:00 GMT"}
    headers["Accept-Ranges"] = "bytes" if has_ranges else "none"
    network.keep(DATA, request, Response(request.url, headers=headers), is_loading=False)
    assert (network.recall(request) is not None) == is_kept


def test_a_growing_list_keeps_only_what_is_new_even_if_rows_repeat():
    def listing(rows):
        return snapshot(f"<div>{''.join(f'<p>{row}</p>' for row in rows)}<b>More</b></div>").tree()

    grown = listing("aabab")
    assert drop_earlier(grown, listing("aab"))
    assert grown.xpath("//p/text()") == ["a", "b"]
    assert not drop_earlier(listing("def"), listing("abc"))


def test_a_list_may_grow_by_whole_pages_but_not_by_a_message():
    def page(more):
        return snapshot(f"<main><ul><li>a<li>b</ul>{more}</main>").tree()

    assert drop_earlier(grown := page("<ul><li>c</ul>"), page(""))
    assert grown.xpath("//li/text()") == ["c"]
    assert not drop_earlier(page("<p>That is all.</p>"), page(""))


@pytest.mark.parametrize("host", ["127.0.0.1:81", "10.0.0.1", "[::1]"])
def test_a_public_page_may_not_use_a_private_address(host):
    def check(page):  # Only the addresses are compared; nothing is sent.
        meta = {META_KEY: Site(page, 1), EMBEDDED_IN: page}
        asyncio.run(ScopeMiddleware().process_request(Request(f"http://{host}/", meta=meta)))

    check("http://127.0.0.1/")
    with pytest.raises(OffSite):
        check("http://1.2.3.4/")


@pytest.mark.parametrize("page", ["react", "fragments"])
def test_with_no_renderer_the_message_says_what_to_install(library, run, page):
    done = run(f"{library.url}/{page}.html", settings={"HWCRAWL_CHROMIUM": "none-such"})
    assert done.summary["status"] == "failed"
    assert "pip install 'hwcrawl[playwright]'" in done.summary["reason"]
