"""The process in which `hwcrawl.harvest` crawls.

It reads its settings and arguments from standard input, and pickles a `HarvestResult` or an error
to the file that is named on its command line. It stops when its standard input is closed.
"""

from __future__ import annotations

import os
import pickle
import signal
import sys
from pathlib import Path
from threading import Thread
from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess

from hwcrawl.api import HarvestResult
from hwcrawl.cli.crawl import crawl, create_crawler
from hwcrawl.cli.run import own_settings
from hwcrawl.outcome import UsageError
from hwcrawl.report.extension import Reporter


def work() -> HarvestResult:
    try:
        overrides, arguments = pickle.load(sys.stdin.buffer)
    except (AttributeError, ImportError) as error:
        raise UsageError(
            f"A class or function in settings must be in a module that can be imported: {error}"
        ) from None
    Thread(target=_stop_with_caller, daemon=True).start()
    process = AsyncCrawlerProcess(own_settings(overrides))
    crawler = create_crawler(process, "harvest")
    records: list[dict[str, Any]] = []

    def keep(item: Any) -> None:
        records.append(item if type(item) is dict else ItemAdapter(item).asdict())

    crawler.signals.connect(keep, signals.item_scraped)
    crawl(process, crawler, arguments)
    reporter = crawler.get_extension(Reporter)
    if not (entries := reporter and reporter.entries()):
        sys.exit("No site's run began.")
    date_orders = {entry.summary.url: entry.report.date_orders for entry in entries}
    return HarvestResult(records, [entry.summary for entry in entries], date_orders)


def _stop_with_caller() -> None:
    """Standard input also closes if the caller dies, so no crawl goes on unseen."""
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    result: HarvestResult | UsageError
    try:
        result = work()
    except UsageError as error:
        result = error
    Path(sys.argv[1]).write_bytes(pickle.dumps(result))
