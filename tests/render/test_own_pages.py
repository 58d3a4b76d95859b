"""Whether records' own pages need a browser is found out once. The site stands in for one here."""

import pytest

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
def test_the_first_page_decides_for_the_site(tmp_path, sent, plain, rendered):
    court, visits = Court(), []

    def site(environ, start):
        if not environ["PATH_INFO"].startswith("/case/"):
            return court(environ, start)
        visits.append(is_rendered := "_hwcrawl_route=shown" in environ["QUERY_STRING"])
        start("200 OK", [])
        return [(case_page(4) if is_rendered else sent).encode()]

    outcome = crawl(site, tmp_path, details=True, render="auto")
    assert [len(item["Parties"]) for item in outcome.items] == [2] * 12
    assert (visits.count(False), visits.count(True)) == (plain, rendered)
