import json
from collections import Counter
from dataclasses import dataclass

import pytest
import scrapy
from hwcrawl.pipelines.acceptance import AcceptancePipeline, Label
from hwcrawl.pipelines.quality import QualityPipeline
from hwcrawl.spiders.forms import Forms
from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem
from scrapy.http import HtmlResponse
from scrapy.utils.test import get_crawler

from hwcrawl.items import PagePipelines
from hwcrawl.sandbox.site import serve
from tests.cli.commands import FULL_SPEED, run, small_site
from tests.crawl.harness import crawl
from tests.quality.sites import CATALOGUE, LOGIN, Site, box, links

HELP = '<p class="error">Please enter at least two letters.</p>'
HITS = "<ul><li><a href=/1>Oak</a><li><a href=/2>Elm</a></ul>"


@dataclass
class Plain:
    form_page: object = None
    result_page: object = None


class Declared(scrapy.Item):
    form_page = scrapy.Field()
    result_page = scrapy.Field()


def page(html, url="http://example.test/", status=200):
    return HtmlResponse(url, status=status, body=f"<body>{html}", encoding="utf-8")


def opened(pipeline):
    crawler = get_crawler(settings_dict={"TWISTED_REACTOR": None})
    return pipeline.from_crawler(crawler), crawler.stats


@pytest.mark.parametrize("kind", [dict, Plain, Declared])
def test_result_pages_are_labelled_and_counted(kind):
    pipeline, stats = opened(AcceptancePipeline)
    pages = [page(HITS), page("<p>No results found.</p>"), page(HELP), page("Oops", status=500)]
    items = [pipeline.process_item(kind(result_page=each)) for each in pages]
    labels = [ItemAdapter(item)["result_page"] for item in items]
    assert labels == ["with_matches", "without_matches", "rejected", "failed"]
    pipeline.close_spider()
    assert stats.get_value("hwcrawl/submission_efficiency/strict") == 0.25
    assert stats.get_value("hwcrawl/submission_efficiency/lenient") == 0.5


def test_a_notice_that_also_stands_over_matches_is_no_rejection():
    pipeline, _ = opened(AcceptancePipeline)
    pipeline.process_item({"result_page": page(HELP + HITS), "matches": 2})
    item = pipeline.process_item({"result_page": page(HELP), "matches": 0})
    assert item["result_page"] == "without_matches"


@pytest.mark.parametrize("kind", [dict, Plain, Declared])
def test_only_quality_pages_pass(kind):
    pipeline, stats = opened(QualityPipeline)
    first = pipeline.process_item(kind(form_page=page(box())))
    assert ItemAdapter(first)["form_page"][0]["fields"] == ["q"]
    for html in "<p>Hello</p>", LOGIN, box():
        with pytest.raises(DropItem):
            pipeline.process_item(kind(form_page=page(html, "http://example.test/b")))
    pipeline.process_item(kind(form_page=page(box(), "http://other.test/")))
    pipeline.close_spider()
    steps = "read", "with_form", "with_query_form", "quality"
    assert [stats.get_value(f"hwcrawl/pages/{step}") for step in steps] == [5, 4, 3, 2]


@pytest.mark.parametrize("kind", [AcceptancePipeline, QualityPipeline])
def test_other_items_pass_untouched_and_leave_no_stats(kind):
    pipeline, stats = opened(kind)
    record = {"form_page": "12", "result_page": "13"}
    assert pipeline.process_item(dict(record)) == record
    pipeline.close_spider()
    assert not stats.get_stats()


def test_every_submission_of_a_harvest_is_counted_by_what_it_found(tmp_path):
    site, found = small_site(), Counter()

    def app(environ, start_response):
        body = b"".join(site(environ, start_response))
        query = environ["QUERY_STRING"]
        if query and "page=" not in query:
            found[b"oak tree n" in body] += 1
        return [body]

    counted = crawl(app, tmp_path, "/").pipelines.acceptance.submissions
    assert counted.total() == found.total()
    assert counted["with_matches"] == found[True]
    assert counted["without_matches"]


def test_a_harvest_goes_by_the_acceptance_pipelines_label(tmp_path):
    class RejectsAll(AcceptancePipeline):
        def label(self, response, reading):
            return Label.REJECTED

    assert crawl(small_site(), tmp_path / "stock", "/").summary.status == "complete"
    outcome = crawl(small_site(), tmp_path / "own", "/", pipelines=PagePipelines(RejectsAll()))
    assert outcome.summary.status != "complete"
    assert not outcome.items


def test_the_forms_spider_lists_only_what_the_quality_pipeline_keeps(tmp_path):
    class NoBooks(QualityPipeline):
        def process_item(self, item):
            if item["form_page"].url.endswith("/books"):
                raise DropItem("not wanted")
            return super().process_item(item)

    site = Site({"/": box() + links("/books"), "/books": CATALOGUE})
    outcome = crawl(site, tmp_path, "/", job=Forms, pipelines=PagePipelines(quality=NoBooks()))
    assert outcome.column("fields") == [["q"]]


def test_the_pipelines_of_a_real_crawl_get_its_pages(tmp_path):
    def command(spider, root):
        words = [spider, root, "-O", "out.jsonl", "-s", "LOG_LEVEL=INFO", *FULL_SPEED]
        log = run("hwcrawl", *words, cwd=tmp_path).stderr
        return log, list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))

    with serve(Site({"/": box() + links("/books"), "/books": CATALOGUE})) as root:
        log, items = command("forms", root)
    assert [item["rank"] for item in items] == [1, 2]
    assert "'hwcrawl/pages/quality': 2" in log
    assert "'hwcrawl/submission_efficiency/strict': None" in log
    with serve(small_site(20)) as root:
        log, items = command("harvest", root)
    assert len(items) == 20
    assert "'hwcrawl/submission_efficiency/strict': 0." in log
    assert "'hwcrawl/submission_efficiency/lenient': 1.0" in log


FOREIGN_SPIDER = """
import scrapy

class Pages(scrapy.Spider):
    name = "pages"
    start_urls = [{root!r} + path for path in ("", "about", "members")]

    def parse(self, response):
        yield {{"url": response.url, "form_page": response}}
"""


def test_another_project_gets_the_pipelines_from_the_add_on(tmp_path):
    with serve(Site({"/": box(), "/about": box(), "/members": LOGIN})) as root:
        (tmp_path / "pages.py").write_text(FOREIGN_SPIDER.format(root=root))
        words = "-s", 'ADDONS={"hwcrawl.addon.Addon": 0}', "-O", "out.json", *FULL_SPEED
        done = run("scrapy", "runspider", "pages.py", *words, cwd=tmp_path)
    (item,) = json.loads((tmp_path / "out.json").read_text())
    assert [form["action"] for form in item["form_page"]] == [f"{root}find"]
    assert "'hwcrawl/pages/read': 3" in done.stderr
