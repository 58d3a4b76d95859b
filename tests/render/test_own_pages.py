"""Whether records' own pages need a browser is found out once."""

import pytest
from scrapy.http import HtmlResponse

from hwcrawl.sources import own_pages
from tests.crawl.harness import crawl
from tests.registers.court import Court, case_page

SCRIPT = "<script src=/app.js></script>"


@pytest.mark.parametrize(
    ("sent", "plain", "rendered"),
    [
        (f"<noscript>Please turn JavaScript on.</noscript><div id=app></div>{SCRIPT}", 1, 12),
        (case_page(4) + SCRIPT, 12, 1),
        (case_page(4), 12, 0),
    ],
)
def test_the_first_page_decides_for_the_site(tmp_path, monkeypatch, sent, plain, rendered):
    court, visits = Court(), []

    async def render(url):
        visits.append("rendered")
        return HtmlResponse(url, body=case_page(4).encode())

    def site(environ, start):
        if not environ["PATH_INFO"].startswith("/case/"):
            return court(environ, start)
        visits.append("plain")
        start("200 OK", [])
        return [sent.encode()]

    monkeypatch.setattr(own_pages, "render", render)
    outcome = crawl(site, tmp_path, details=True, render="auto")
    assert [len(item["Parties"]) for item in outcome.items] == [2] * 12
    assert (visits.count("plain"), visits.count("rendered")) == (plain, rendered)
