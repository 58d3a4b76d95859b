import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import html

from hwcrawl.outcome import Status, Summary
from hwcrawl.report.contents import QueryNote, SiteReport
from hwcrawl.report.page import ReportEntry, render
from tests.report.example import entry


def test_the_verdict_comes_first_and_then_what_is_missing():
    page = html.fromstring(render([entry()]))
    assert page.xpath("//h1/text() | //h2/text()") == [
        "Exhausted (not proved complete)",
        "What is missing",
        "The form, as understood",
        "Sample records",
        "Records against requests",
        "How the queries split the database",
    ]
    assert page.xpath("(//table)[1]//tr[2]/td/text()")[:2] == ["origin=JFK", "42"]
    assert "at least 352 requests" in page.text_content()


@settings(derandomize=True, database=None, max_examples=30, deadline=None)
@given(st.text(st.characters()))
@example('"></title></svg></td><script>alert(1)</script><img src=x onerror=alert(1)>\0\ud800\uffff')
def test_no_text_changes_the_pages_structure(text):
    def structure(text):
        page = html.fromstring(render([entry(text), entry(text)]))
        return [(node.tag, dict(node.attrib)) for node in page.iter()]

    assert structure(text) == structure("plain")


@pytest.mark.parametrize("status", Status)
def test_only_a_complete_run_says_that_nothing_is_missing(status):
    page = render(
        [ReportEntry(Summary("http://a.test", status, "Why.", 0, 0), SiteReport(), [(0, 0)])]
    )
    assert ("<p>Nothing.</p>" in page) is (status is Status.COMPLETE)


def test_a_long_run_makes_a_small_file():
    queries = [QueryNote(f"id={n}", 1, 20) for n in range(50_000)]
    assert len(render([entry()._replace(report=SiteReport(queries=queries))])) < 100_000
