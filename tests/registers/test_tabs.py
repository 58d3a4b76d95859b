import pytest
from scrapy.http import HtmlResponse

from hwcrawl.results.record_tabs import further_tabs
from tests.crawl.harness import crawl
from tests.registers.court import Court

SUMMARY = "The tenant was found to have left the premises in good repair."


class Tabbed(Court):
    def reply(self, path, asked, is_search):
        if not path.startswith("/case/"):
            return super().reply(path, asked, is_search)
        number, _, tab = path[6:].partition("/")
        names = {"": "Summary", "/appeal": "Appeal", "/files": "Filings (2)", "/delete": "Delete"}
        bar = "".join(f'<li><a href="/case/{number}{to}">{text}</a>' for to, text in names.items())
        status = self.cases[int(number)]
        content = {
            "": f"<dl><dt>Name<dd>Ames {number} v Bell<dt>Date<dd>1 May"
            f"<dt>At first<dd>{status if number == '1' else 'Stayed'}</dl>"
            + f"<p>{SUMMARY}</p>"
            * (number == "2"),
            "appeal": f"<dl><dt>Date<dd>9 June<dt>Judge<dd>Judge {number}</dl>",
            "files": "<table><tr><th>Kind<th>By<tr><td>Claim<td>Ames<tr><td>Reply<td>Bell</table>",
        }
        return 200, "text/html", f'<main><ul class="nav nav-tabs">{bar}</ul>{content[tab]}</main>'


def test_a_record_gets_its_tabs_and_says_nothing_twice(tmp_path):
    court = Tabbed(6)
    court.replies["/case/6/appeal"] = 500, "text/html", "Oops"
    outcome = crawl(court, tmp_path, details=True)
    items = {item["_url"][-1]: item for item in outcome.items}
    assert {name: cell for name, cell in items["1"].items() if name[0] != "_"} == {
        "Case": "Ames 1 v Bell",
        "Status": "Open",
        "title": "Court",
        "Date": "1 May",
        "At first": "Open",
        "Date (Appeal)": "9 June",
        "Judge": "Judge 1",
        "Filings": [{"Kind": "Claim", "By": "Ames"}, {"Kind": "Reply", "By": "Bell"}],
    }
    assert SUMMARY in items["2"]["text"] and "1 May" not in items["2"]["text"]
    assert [gap.query[-14:] for gap in outcome.summary.missing] == ["/case/6/appeal"]
    assert "Filings" in items["6"] and outcome.summary.status == "exhausted"
    pages = [visit for visit in court.visits if visit.startswith("/case/")]
    assert len(pages) == len(set(pages)) == 18


@pytest.mark.parametrize("is_sheet", [True, False])
def test_a_bare_list_gives_columns_only_if_its_labels_recur(tmp_path, is_sheet):
    class Listed(Court):
        def reply(self, path, asked, is_search):
            if not path.startswith("/case/"):
                return super().reply(path, asked, is_search)
            items = f"<li>Room: {path[6:]}" * is_sheet + f"<li>Note{path[6:]}: Seen."
            return 200, "text/html", f"<main><dl><dt>Judge<dd>Coke</dl><ul>{items}</ul></main>"

    items = crawl(Listed(6), tmp_path, details=True).items
    item = next(item for item in items if item["_url"].endswith("/2"))
    expected = ("Seen.", None) if is_sheet else (None, "Note2: Seen.")
    assert (item.get("Note2"), item.get("text")) == expected


@pytest.mark.parametrize(
    ("own", "markup", "tabs"),
    [
        ("/v?id=7&tab=1", '<p><b>Main</b> | <a href="/v?id=7&tab=2">More details</a></p>', 1),
        (
            "/v?k=A1",
            '<div><a class="active" href="#">Akte</a><a href="/b?k=A1">Beteiligte</a></div>',
            1,
        ),
        ("/firm/acme", '<ul role="tablist"><li><a href="/firm/acme/people">People</a></ul>', 1),
        ("/c/2024/7", '<ul class="tabs"><li><a href="/c/2024/8">Next case</a></ul>', 0),
        ("/v?id=7&p=1", '<ul class="tabs"><li><a href="/v?id=8&p=1">Next case</a></ul>', 0),
        ("/v?id=7", '<ul class="tabs"><li><a href="/v?id=7&do=track">Track</a></ul>', 0),
        ("/c/7", '<p><b>Fees</b> <a href="/c/7/xyzzy">Xyzzy</a></p>', 0),
        ("/c/7", '<ul class="tabs"><li><a href="/about">About</a></ul>', 0),
    ],
)
def test_only_a_safe_view_of_the_same_record_is_a_tab(own, markup, tabs):
    page = HtmlResponse(f"http://example.test{own}", body=f"<body>{markup}".encode())
    assert len(list(further_tabs(page, page.url))) == tabs
