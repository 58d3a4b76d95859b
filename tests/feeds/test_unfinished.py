import asyncio
import os
from types import SimpleNamespace

import pytest
from scrapy import signals as scrapy_signals

from hwcrawl import signals
from hwcrawl.arguments import Arguments
from hwcrawl.deliveries import Deliveries
from hwcrawl.feeds.extension import source_name
from hwcrawl.outcome import Status, Summary
from tests.feeds.exporting import SOURCE, export, open_feeds, read_csv, record

FORMATS = ["csv", "json", "jsonl", "xml", "sqlite", "xlsx", "parquet"]


def records(count):
    return [record(n, item=f"two\nlines {n}") for n in range(count)]


@pytest.mark.parametrize("kind", [*FORMATS, "pickle"])
def test_fewer_rows_go_beside_the_file_and_the_summary_says_so(tmp_path, kind):
    path, notes = tmp_path / f"out.{kind}", []
    export(path, records(5))
    before = path.read_bytes()
    assert export(path, records(4), status=Status.BLOCKED, notes=notes)
    assert path.read_bytes() == before
    assert (tmp_path / f"out.partial.{kind}").stat().st_size
    [note] = notes
    assert f"{path} was left" in note and f"out.partial.{kind}" in note


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("count", "status"), [(5, Status.BUDGET), (2, Status.EXHAUSTED)])
def test_as_many_rows_or_a_finished_run_replace_the_file(tmp_path, kind, count, status):
    path = tmp_path / f"out.{kind}"
    export(path, records(5))
    before = path.read_bytes()
    export(path, [record(f"new{n}") for n in range(count)], status=status)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() != before


def test_an_earlier_partial_file_is_spared_too(tmp_path):
    for count in 5, 4, 2, 3:
        export(tmp_path / "out.csv", records(count), status=Status.INTERRUPTED)
    sizes = {path.name: len(read_csv(path)) for path in tmp_path.iterdir()}
    assert sizes == {"out.csv": 5, "out.partial.csv": 4, "out.partial-2.csv": 3}


def test_an_item_that_cannot_be_written_fails_the_feed_and_spares_the_file(tmp_path):
    path = tmp_path / "out.jsonl"
    export(path, records(2))
    before = path.read_bytes()
    assert not export(path, [record(1), record(2, cell=object())], status=Status.COMPLETE)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("status", "items", "signal", "is_finished"),
    [
        (Status.BUDGET, 10, None, True),
        (Status.BUDGET, 9, None, False),
        (Status.BLOCKED, 10, None, False),
        (Status.COMPLETE, 10, scrapy_signals.item_dropped, True),
        (Status.COMPLETE, 10, scrapy_signals.item_error, False),
    ],
)
def test_what_counts_as_finished_under_a_limit(tmp_path, status, items, signal, is_finished):
    crawler = open_feeds(tmp_path / "out.csv").crawler
    crawler.spider = SimpleNamespace(arguments=Arguments(url=SOURCE, limit=10))
    deliveries = Deliveries(crawler)
    crawler.signals.send_catch_log(
        signals.site_ended, summary=Summary(SOURCE, status, "", items, 1)
    )
    if signal:
        crawler.signals.send_catch_log(signal, item={})
    [delivery] = deliveries.ended()
    assert (delivery.is_finished, delivery.summary.items) == (is_finished, items - bool(signal))


def test_a_sites_feed_is_closed_once_its_last_item_has_left_the_pipelines(tmp_path):
    feeds = open_feeds(tmp_path / "%(source)s.csv")
    spider, send = feeds.crawler.spider, feeds.crawler.signals.send_catch_log
    urls = [f"https://example.org/{n}" for n in range(30)]

    async def crawl():
        feeds.open_spider(spider)
        open_at_first = len(os.listdir("/dev/fd"))  # noqa: PTH208
        for url in urls:
            await feeds.item_scraped({"n": "1", "_source": url}, spider)
            send(signals.site_ended, summary=Summary(url, Status.COMPLETE, "", 2, 1))
            await feeds.item_scraped({"n": "2", "_source": url}, spider)
            await asyncio.sleep(0.001)
        assert len(os.listdir("/dev/fd")) < open_at_first + 10  # noqa: PTH208
        await feeds.close_spider(spider)

    asyncio.run(crawl())
    assert all(len(read_csv(tmp_path / f"{source_name(url)}.csv")) == 2 for url in urls)
