"""Which links on a form's page may lead to other views of the list."""

import pytest
from scrapy.http import HtmlResponse

from hwcrawl.results import Row
from hwcrawl.results.siblings import Listed, link_families

SITE = "http://archive.test/mail"


def test_a_title_that_says_include_is_no_view_of_the_list():
    titles = "".join(f'<p><a href="{n}/thread">Include patch {n}</a></p>' for n in range(10, 40))
    body = f'<body>{titles}<p><a href="5">Include closed lists</a></p></body>'
    page = HtmlResponse(f"{SITE}/", body=body, encoding="utf-8")
    listed = Listed(f"{SITE}/?q=a", {"q": "a"}, None, [Row({"title": "A"}, f"{SITE}/77")])
    found = [member.url for family in link_families(page, listed) for member in family.members]
    assert found == [f"{SITE}/5"]


def test_a_long_bar_of_years_is_still_a_family():
    years = "".join(f'<a href="{year}/list">{year}</a> ' for year in range(1990, 2020))
    page = HtmlResponse(f"{SITE}/", body=f"<body><p>{years}</p></body>", encoding="utf-8")
    listed = Listed(f"{SITE}/?q=a", {"q": "a"}, None, [Row({"title": "A"}, f"{SITE}/77")])
    assert [len(family.members) for family in link_families(page, listed)] == [30]


@pytest.mark.parametrize(("script", "families"), [("rows-per-page", 0), ("volume", 1)])
def test_numbers_that_a_script_takes_for_the_page_size_are_no_views(script, families):
    links = "".join(f'<a href="/{script}?nb={n}">{n}</a> ' for n in (20, 50, 100))
    page = HtmlResponse(f"{SITE}/", body=f"<body><p>{links}</p></body>", encoding="utf-8")
    listed = Listed(f"{SITE}/", {}, None, [Row({"title": "A"}, f"{SITE}/77")])
    assert len(link_families(page, listed)) == families
