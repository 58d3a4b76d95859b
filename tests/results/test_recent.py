from dataclasses import replace

from scrapy.http import HtmlResponse

from hwcrawl.results import Press, Sample, learn_layout
from hwcrawl.results.page import Page
from hwcrawl.results.recent import RecentPages

ROWS = "".join(f'<tr><td><a href="r/{n}">R-{n}</a><td>Deed of {n} acres' for n in range(100, 108))
BODY = f"""<form><table><tr><th>Number<th>Title{ROWS}</table>
<input type="submit" name="go" value="Next"></form>"""


def response(url="http://one.test/"):
    return HtmlResponse(url, body=BODY, encoding="utf-8")


def made(sources, keep=list):
    cache, calls = RecentPages(), []
    for page in keep(HtmlResponse("http://a.test", body=s.encode()) for s in sources):
        cache.get_or_make(page, None, lambda text=page.text: calls.append(text))
    return calls


def test_the_latest_pages_are_kept_and_the_least_used_goes():
    first = [str(n) for n in range(16)]
    assert made([*first, "0", "new", "0", "1"]) == [*first, "new", "1"]


def test_a_huge_page_is_kept_only_until_the_next():
    huge = "x" * 17_000_000
    assert list(map(len, made([huge, huge, "a", huge]))) == [len(huge), 1, len(huge)]


def test_nothing_is_kept_of_a_page_that_is_no_longer_in_use():
    assert made("aba") == list("ab")
    assert made("aba", keep=iter) == list("aba")


def test_a_reader_that_takes_a_page_apart_spoils_it_for_no_other():
    layout = learn_layout([Sample(response())])
    kept = response()
    Page(kept).root.clear()
    page, rows, _ = layout.take_apart(kept)
    page.root.clear()
    rows.clear()
    reading = layout.read(response())
    assert len(reading.rows) == 8
    assert reading.next == Press(0, "go", "Next")


def test_the_same_source_is_read_anew_at_another_address_or_by_other_rules():
    kept = response()
    layout = learn_layout([Sample(kept)])
    assert layout.read(kept).rows[0].url == "http://one.test/r/100"
    assert layout.read(response("http://two.test/")).rows[0].url == "http://two.test/r/100"
    wanting = replace(layout, wanted={"second": "td[2]"})
    assert wanting.read(response()).rows[0].wanted == {"second": "Deed of 100 acres"}
