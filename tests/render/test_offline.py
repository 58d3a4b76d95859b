"""What rendering works out for itself, with no browser."""

import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from scrapy import Request
from scrapy.http import JsonRequest, TextResponse

from hwcrawl.forms import find_searches
from hwcrawl.middlewares.errors import OffSite
from hwcrawl.middlewares.scope import EMBEDDED_IN, ScopeMiddleware
from hwcrawl.site import META_KEY, Site
from hwcrawl.sources.browser.address import Place
from hwcrawl.sources.browser.form import RenderedForm, opener_of
from hwcrawl.sources.browser.network import DATA, Exchange
from hwcrawl.sources.browser.paging import drop_earlier, next_control
from hwcrawl.sources.browser.replies import Replies
from hwcrawl.sources.browser.shortcut import NoShortcut, Shortcut, Spelling, Turn
from hwcrawl.sources.browser.tab import Snapshot, View
from hwcrawl.sources.browser.watching import first_page, page_after, turn_between
from hwcrawl.sources.slots import slots_of, with_slots

PAGE = "http://a.test/app?lang=en#/search"
quick = settings(derandomize=True, database=None, deadline=None)
scalars = st.none() | st.booleans() | st.integers() | st.text()
documents = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner))
values = st.dictionaries(st.text(min_size=1), st.lists(st.text(), min_size=1, max_size=3))


def snapshot(body):
    """Marked as driver.js marks it, with each control named by its id."""
    root = html.document_fromstring(body)
    for index, element in enumerate(root.iter()):
        element.set("data-hwcrawl-n", str(index))
        if element.tag in ("input", "select", "button"):
            element.set("data-hwcrawl", element.get("id", f"c{index}"))
    return Snapshot(PAGE, PAGE, View(html.tostring(root, encoding="unicode")))


@quick
@given(st.dictionaries(st.text(), documents, min_size=1, max_size=3), values)
def test_a_request_survives_being_taken_apart(data, query):
    request = JsonRequest(Place("http://a.test/a%20b/c", values=query).url, data=data)
    again = with_slots(request, slots_of(request))
    assert json.loads(again.body) == data
    assert slots_of(again) == slots_of(request)


@quick
@given(values, st.integers(0, 99), st.text())
def test_an_address_holds_its_whole_place(query, number, cursor):
    place = Place(PAGE, "direct", query, number, number * 10, cursor)
    assert Place.of(Request(place.url).url) == place


@pytest.mark.parametrize(
    ("tried", "held", "given", "written"),
    [
        (["zq"], "%zq%", ["a\\1"], "%a\\1%"),
        (["zq"], "title:zq", [""], ""),
        (["1701"], 1701, ["-5"], -5),
        (["a", "b"], "a|b", ["x", "y", "z"], "x|y|z"),
        (["7"], [7], ["8"], ["8"]),
    ],
)
def test_a_value_is_spelled_as_the_page_spelled_it(tried, held, given, written):
    assert Spelling.learn(("query", "q"), held, tried).write(given) == written


def test_a_time_stamp_is_not_taken_for_a_value_that_it_holds():
    assert Spelling.learn(("query", "_"), "1798866201", ["2"]) is None


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("<input id=a type=search><p><input id=b><button>Subscribe</button></p>", {"a"}),
        ("<label>Name <input id=a></label><button type=button>Search</button>", {"a"}),
        ('<form action="javascript:;"><input id=a><button>Search</button></form>', {"a"}),
        ('<input id=a placeholder="What needs doing?"><button>Add</button>', None),
        ("<input id=search type=checkbox><form role=search><input id=a type=search></form>", {"a"}),
        ("<input id=a><input id=b type=password><button>Go</button>", None),
        ('<form method=post action="/items/delete"><input id=a><button>Find</button></form>', None),
    ],
)
def test_only_a_search_is_offered_as_a_form(body, names):
    form = RenderedForm.find(PAGE, snapshot(body))
    assert (form and set(form.defaults)) == names
    if form:
        (search,) = find_searches(form.page(Place(PAGE, "browser"), {}, ()))
        place = Place.of(search.request({"a": "é & ü"}).url)
        assert (place.page, form.complete(place.values)) == (PAGE, {"a": ["é & ü"]})


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("<button>Previous</button><button>»</button><button>›</button>", "›"),
        ("<ul><li class='disabled'><a href='#'>Next</a></li></ul>", None),
        ("<button disabled>Next</button><p><span>1</span> <span>2</span></p>", None),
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
    index = next_control(page, 0)
    assert (None if index is None else list(page.tree().iter())[index].text) == wanted


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("<button id=a>Menu</button><button id=b aria-label='Toggle search'></button>", "b"),
        ("<button id=a>Save search</button>", None),
        ("<form method=post><input type=password><button id=a>Search</button></form>", None),
    ],
)
def test_only_a_button_that_submits_nothing_may_open_a_search(body, name):
    assert opener_of(snapshot(body)) == name


@pytest.mark.parametrize(
    ("link", "third"),
    [("/{kind}/{n}", "http://a.test/fir/9"), ("#/{n}", f"{PAGE[:-8]}#/9"), ("/{name}-x", None)],
)
def test_a_link_is_made_of_its_cells_or_else_the_browser_stays(link, third):
    rows = [{"n": 7, "kind": "leaf", "name": "Aspen"}, {"n": 8, "kind": "leaf", "name": "Birch"}]
    shown = snapshot("".join(f"<a href='{link.format(**r).lower()}'>{r['name']}</a>" for r in rows))

    def reply(hits):  # As a search engine answers a batch of queries.
        return TextResponse(PAGE, body=json.dumps({"results": [{"hits": hits}]}).encode())

    if third is None:
        with pytest.raises(NoShortcut):
            Replies.learn(shown, reply(rows))
        return
    page = Replies.learn(shown, reply(rows)).page(
        reply([{"n": 9, "kind": "fir"}]), Place(PAGE), None
    )
    assert json.loads(page.text)["results"][0]["url"] == third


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


@pytest.mark.parametrize(("seen", "goes_on"), [(0, True), (3, False)])
def test_a_reply_gains_the_pages_links_and_headers(seen, goes_on):
    rows = [{"n": 7, "name": "Ash"}, {"n": 8, "name": "<b>Elm</b>"}]
    reply = TextResponse(PAGE, body=json.dumps({"data": rows, "total": 5}).encode())
    shown = "".join(f"<tr><td><a href='/t/{r['n']}/'>{r['name']}</a>" for r in rows)
    replies = Replies.learn(snapshot(f"<table><tr><th>Tree{shown}</table>"), reply)
    page = replies.page(reply, Place(PAGE, "direct", seen=seen), Turn(("query", "start"), "2"))
    content = json.loads(page.text)
    assert content["results"][1] == {"n": "8", "Tree": "Elm", "url": "http://a.test/t/8/"}
    assert bool(content["next"]) is goes_on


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


@pytest.mark.parametrize(
    ("queries", "third"),
    [
        (["page=0&draw=1", "page=1&draw=2"], "page=2&draw=1"),
        (["q=a", "q=a&page=2"], "q=a&page=3"),
        (["_start=0&_end=2&draw=1", "_start=2&_end=4&draw=2"], "_start=4&_end=6&draw=1"),
        (["from=0&_=100", "from=2&_=907"], "from=4&_=100"),
    ],
)
def test_paging_is_learned_from_the_first_page_when_two_load_at_once(queries, third):
    reply = TextResponse(PAGE, body=b'[{"name": "Ash"}, {"name": "Elm"}]')
    seen = [Exchange(DATA, Request(f"http://a.test/api?{query}"), reply) for query in queries]
    first = first_page(seen[-1], seen, {})
    shortcut = Shortcut(first.request, {}, turn=turn_between(first, page_after(first, seen)))
    assert shortcut.request_for(Place(PAGE)).url.endswith(queries[0])
    assert shortcut.request_for(Place(PAGE, number=2, seen=4)).url.endswith(third)
