from urllib.parse import parse_qs, unquote

import pytest
from scrapy.http import HtmlResponse

from hwcrawl.forms import Role, find_searches, read_forms
from hwcrawl.results import Layout
from tests.crawl.harness import crawl

YEARS = "<select name=y><option value=''>Any<option>1990<option>2000<option>2010</select>"


def page(html):
    return HtmlResponse("http://example.test/a/", body=html, encoding="utf-8")


def search(controls):
    return find_searches(page(f"<form>{controls}<button>Search</button></form>"))[0]


def sent(request):
    return unquote(request.url.partition("?")[2])


@pytest.mark.parametrize(
    "controls",
    [
        "Price <input name=p[]> - <input name=p[]>",
        "Size <input type=number name=p[]><input type=number name=p[]>",
        "<label>Price from <input name=p[]></label><label>to <input name=p[]></label>",
    ],
)
def test_two_boxes_of_one_name_are_a_range(controls):
    found = search(controls)
    (field,) = found.fields
    assert field.role is Role.RANGE
    assert sent(found.request(field.high.values("9"))) == "p[]=&p[]=9"
    assert sent(found.request({**field.high.values("9"), **field.low.values("1")})) == "p[]=1&p[]=9"


def test_two_lists_of_one_name_keep_their_order_with_an_unlisted_value():
    found = search(f"Year {YEARS} to {YEARS}")
    (field,) = found.fields
    values = {**field.low.values("1995"), **field.high.values("2010")}
    assert sent(found.request(values, strict=False)) == "y=1995&y=2010"


@pytest.mark.parametrize(
    "controls",
    [
        "Author <input name=t[]> Title <input name=t[]>",
        "<label>From <input name=airport></label><label>To <input name=airport></label>",
    ],
)
def test_other_namesakes_are_no_range(controls):
    assert [field.role for field in search(controls).fields] == [Role.TEXT]


def test_a_capped_site_is_harvested_through_a_range_of_one_name(tmp_path):
    def app(environ, start_response):
        html = "<form>Price <input name=p[]> - <input name=p[]><button>Search</button></form>"
        if ends := parse_qs(environ["QUERY_STRING"], keep_blank_values=True).get("p[]"):
            hits = [n for n in range(60) if float(ends[0] or 0) <= 3 * n <= float(ends[1] or 999)]
            rows = (f"<tr><td><a href=/lot/{n}>Lot {n}</a><td>{3 * n}" for n in hits[:20])
            html += f"<p>{len(hits)} results<table><tr><th>Name<th>Price{''.join(rows)}</table>"
        start_response("200 OK", [])
        return [html.encode()]

    assert len(crawl(app, tmp_path).items) == 60


def test_a_form_in_noscript_is_read_after_the_others():
    fallback = "<noscript><form action=find><input name=q><button>Search</button></form></noscript>"
    filler = "<p>words</p>" * 500
    response = page(f"<base href=/b/><body>{fallback}<form id=f></form>{filler}{fallback}")
    assert [(form.index, form.action) for form in read_forms(response)] == [
        (0, "http://example.test/a/"),
        (1, "http://example.test/b/find"),
        (2, "http://example.test/b/find"),
    ]
    assert find_searches(response)[0].request({"q": "x"}).url == "http://example.test/b/find?q=x"


def test_a_paging_button_is_found_in_the_right_form_after_one_in_noscript():
    response = page(
        "<body><noscript><form id=plain></form></noscript><p>40 results</p>"
        "<form id=pager><input type=submit name=next value=Next></form>"
    )
    press = Layout().read(response, page=0).next
    assert read_forms(response)[press.form_index].node.get("id") == "pager"
