"""What every spider shares: checked arguments, and one `SiteRun` for each address."""

from __future__ import annotations

import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, ClassVar

from hwcrawl.pipelines.acceptance import AcceptancePipeline
from hwcrawl.pipelines.quality import QualityPipeline
from scrapy import Request, Spider

from hwcrawl.addresses import read_addresses
from hwcrawl.arguments import Arguments, check_arguments
from hwcrawl.cookies import cookies_by_site
from hwcrawl.crawl.job import Job
from hwcrawl.crawl.run import SiteRun
from hwcrawl.items import PagePipelines
from hwcrawl.signals import site_ended
from hwcrawl.sitefile import SiteFile, read_site_file
from hwcrawl.store.ledger import Item
from hwcrawl.store.state import digest

_FILES_FOR_A_SITE = 6
"""Besides its connections: three of its ledger, two of its feed, and one of a feed beside that."""
_FILES_FOR_THE_PROCESS = 64


class SiteSpider(Spider):
    """Runs `job` at each address. A subclass in another project may have any `name`."""

    job: ClassVar[type[Job]]
    """The spider's steps at one site."""

    def __init__(self, name: str | None = None, **given: Any) -> None:
        # Names with an underscore come from the launcher, as scrapyd's `_job` does.
        launcher = {key: given.pop(key) for key in list(given) if key.startswith("_")}
        super().__init__(name, **launcher)
        self.arguments = arguments = check_arguments(self.job.name, given)
        job = self.job_for(arguments)
        self.job_name = job.name
        urls = read_addresses(arguments.urls) if arguments.urls else [str(arguments.url)]
        corrections = read_site_file(arguments.site) if arguments.site else SiteFile()
        corrections.check_private_to(urls)
        cookies = cookies_by_site(arguments.cookies, urls) if arguments.cookies else {}
        self.runs = [
            SiteRun(job, url, arguments, corrections.with_cookies(cookies.get(url, {})), self._send)
            for url in urls
        ]
        several = arguments.state / f"{job.name}-{digest(urls)}"
        self.report_folder: Path = arguments.report or (
            several if arguments.urls else self.runs[0].folder
        )

    def job_for(self, arguments: Arguments) -> type[Job]:
        return self.job

    async def start(self) -> AsyncIterator[Request | Item]:
        width = self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        if width > 1:  # One more waits in line, so that no connection idles while a page is read.
            width += 1
        most_sites = _sites_at_once(self.settings.getint("HWCRAWL_CONCURRENT_SITES"), width)
        pipelines = PagePipelines(
            self.crawler.get_item_pipeline(AcceptancePipeline),
            self.crawler.get_item_pipeline(QualityPipeline),
        )
        running: list[SiteRun] = []
        for run in self.runs:
            # Each site holds open files and sample pages, so a long list takes turns.
            while len(running := [each for each in running if not each.summary]) >= most_sites:
                await self.crawler.signals.wait_for(site_ended)
            running.append(run)
            for output in run.start(width, pipelines, is_closing=lambda: not self.crawler.crawling):
                yield output

    def closed(self, reason: str) -> None:
        for run in self.runs:
            run.interrupt()

    def _send(self, signal: object, **details: object) -> None:
        self.crawler.signals.send_catch_log(signal, **details)


def _sites_at_once(wanted: int, connections: int) -> int:
    """As many as wanted, if the system lets a process open enough files for them."""
    if sys.platform != "win32":
        import resource

        most_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        if most_files != resource.RLIM_INFINITY:
            spare = most_files - _FILES_FOR_THE_PROCESS
            wanted = min(wanted, spare // (_FILES_FOR_A_SITE + connections))
    return max(1, wanted)
