"""The commands that crawl. They use hwcrawl's own settings, whatever project the folder holds."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Mapping
from tempfile import TemporaryDirectory
from typing import Any

from scrapy import exceptions
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings
from scrapy.utils.conf import feed_process_params_from_cli

from hwcrawl.arguments import check_arguments
from hwcrawl.cli.crawl import Command, crawl, create_crawler
from hwcrawl.cli.exits import Exit
from hwcrawl.outcome import UsageError

DEMO_SETTINGS = {
    "DOWNLOAD_DELAY": 0,
    "AUTOTHROTTLE_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
}


def spider(options: Namespace) -> Exit:
    check_arguments(options.command, options.arguments)  # So that a refusal is all that is said.
    settings = _settings(options)
    if not settings.getdict("FEEDS") and options.command != "inspect":
        name = "%(source)s.csv" if options.command == "harvest" else "%(source)s-%(name)s.jsonl"
        settings.set("FEEDS", {name: {"mode": "append"}}, "cmdline")
        notice = "No -O FILE given: items go to a file in this folder, named after the site."
        print(notice, file=sys.stderr)
    return _crawl(settings, options.command, options.arguments)


def demo(options: Namespace) -> Exit:
    from hwcrawl.sandbox.demo import TREES, demo_site
    from hwcrawl.sandbox.site import serve

    settings = _settings(options)
    settings.setdict(DEMO_SETTINGS, "project")
    if not settings.getdict("FEEDS"):
        settings.set("FEEDS", {"demo.csv": {"mode": "overwrite"}}, "cmdline")
    site = demo_site()
    with serve(site) as root, TemporaryDirectory() as state:
        print(
            f"Serving a register of {TREES:,} street trees, behind a form that lists\n"
            f"only the first {site.database.behaviour.cap} matches. "
            f"Running, at full speed:\n\n    hwcrawl harvest {root}search\n",
            file=sys.stderr,
        )
        arguments = {"url": f"{root}search", "state": state, "report": "demo-report"}
        return _crawl(settings, "harvest", arguments | options.arguments)


def own_settings(overrides: Mapping[str, Any]) -> Settings:
    settings = Settings()
    settings.setdict(Command.default_settings, "command")
    settings.setmodule("hwcrawl.settings", "project")
    settings.setdict(dict(overrides), "cmdline")
    return settings


def _crawl(settings: Settings, spider: str, arguments: Mapping[str, object]) -> Exit:
    process = AsyncCrawlerProcess(settings)
    return crawl(process, create_crawler(process, spider), arguments)


def _settings(options: Namespace) -> Settings:
    settings = own_settings(dict(options.settings))
    if options.log_level:
        settings.set("LOG_LEVEL", options.log_level, "cmdline")
    if options.append or options.overwrite:
        settings.set("FEEDS", _feeds(settings, options), "cmdline")
    return settings


def _feeds(settings: Settings, options: Namespace) -> Mapping[str, object]:
    try:
        return feed_process_params_from_cli(
            settings, options.append, overwrite_output=options.overwrite
        )
    except exceptions.UsageError:
        names = ", ".join(options.append or options.overwrite)
        formats = ", ".join(sorted(settings.getwithbase("FEED_EXPORTERS")))
        raise UsageError(
            f"Cannot tell the format of {names}. End it with one of: {formats}"
        ) from None
