"""The Scrapy add-on: `ADDONS = {"hwcrawl.addon.Addon": 0}`.

It installs the middlewares, pipelines, feeds and safe defaults. Whatever a project, a spider or the
command line sets wins over it.
"""

from __future__ import annotations

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from scrapy.settings import BaseSettings

from hwcrawl import feeds

SAFE_DEFAULTS: dict[str, Any] = {
    "USER_AGENT": f"hwcrawl/{version('hwcrawl')}",
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "DOWNLOAD_DELAY": 1.0,
    "DOWNLOAD_DELAY_JITTER": 0.0,  # Jitter would shorten half of the gaps.
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 1.0,
    "RETRY_TIMES": 5,
    "RETRY_GIVE_UP_LOG_LEVEL": "INFO",
    "RETRY_PRIORITY_ADJUST": 0,
    "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,  # So that a cut gzip body is retried.
    "DOWNLOAD_TIMEOUT": 90,
    "DOWNLOAD_MAXSIZE": 64 * 1024 * 1024,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "REDIRECT_MAX_TIMES": 10,
    "METAREFRESH_MAXDELAY": 10,  # A longer one is a session's time-out, not a redirect.
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "HWCRAWL_CONCURRENT_SITES": 150,
    "HWCRAWL_MAX_PAUSE": 900,
    "HWCRAWL_ROBOTS_TIMEOUT": 10,
    "HWCRAWL_DAILY_QUOTA": 0,
    "HWCRAWL_QUOTA_FILE": "~/.local/state/hwcrawl/quota.sqlite",
    "HWCRAWL_HOURS": "",
    "HWCRAWL_CACHE": "",
    "HWCRAWL_CACHE_MAX_AGE": 12 * 3600,
    "HWCRAWL_CHROMIUM": "",
    "HWCRAWL_DROP_BROWSER": True,
    "HWCRAWL_PROGRESS_INTERVAL": 30,
    "HWCRAWL_SUMMARY_WORDS": "auto",
}

COMPONENTS: dict[str, dict[str, Any]] = {
    "DOWNLOADER_MIDDLEWARES": {
        "hwcrawl.middlewares.cache.CacheMiddleware": 20,
        "hwcrawl.sources.browser.middleware.RenderMiddleware": 30,
        "hwcrawl.middlewares.scope.ScopeMiddleware": 40,
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "hwcrawl.middlewares.robots.RobotsMiddleware": 100,
        "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
        "hwcrawl.middlewares.stock.RetryMiddleware": 550,
        # After any cache, whose hits cost no time and no budget.
        "hwcrawl.middlewares.politeness.PolitenessMiddleware": 950,
        # Nearer the wire, so that a cut body slows the host down and reaches no cache.
        "hwcrawl.middlewares.compression.CutBodyMiddleware": 955,
        "hwcrawl.middlewares.scope.UserHeadersMiddleware": 960,
    },
    "EXTENSIONS": {"hwcrawl.report.extension.Reporter": 0},
    "ITEM_PIPELINES": {
        # First, so that no other pipeline or feed is given a response.
        "hwcrawl.pipelines.acceptance.AcceptancePipeline": 10,
        "hwcrawl.pipelines.quality.QualityPipeline": 20,
        "hwcrawl.pipelines.warc.WarcPipeline": 890,
        "hwcrawl.pipelines.summaries.SummaryPipeline": 900,
    },
}

_HANDLERS = dict.fromkeys(("http", "https"), "hwcrawl.middlewares.handler.DownloadHandler")

# Each of these behaves as Scrapy's own for any request that is not hwcrawl's.
_SUBCLASSES = [
    (
        "DOWNLOADER_MIDDLEWARES",
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware",
        "hwcrawl.middlewares.stock.CookiesMiddleware",
    ),
    (
        "SPIDER_MIDDLEWARES",
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware",
        "hwcrawl.middlewares.stock.UrlLengthMiddleware",
    ),
]


class Addon:
    def update_settings(self, settings: BaseSettings) -> None:
        for name, stock, ours in _SUBCLASSES:
            _replace(settings, name, stock, ours)
        if settings.getbool("TWISTED_REACTOR_ENABLED"):
            _add_entries(settings, "DOWNLOAD_HANDLERS", _HANDLERS)
        for defaults in (SAFE_DEFAULTS, COMPONENTS, feeds.SETTINGS):
            for name, value in defaults.items():
                if isinstance(value, Mapping):
                    _add_entries(settings, name, value)
                else:
                    settings.set(name, value, "addon")


def _replace(settings: BaseSettings, name: str, stock: str, ours: str) -> None:
    """Put our component in the place of Scrapy's, unless the project has turned that off."""
    order = settings.getwithbase(name).get(stock)
    if order is not None:
        entries = {ours: order, **settings.getdict(name), stock: None}
        settings.set(name, entries, settings.getpriority(name) or 0)


def _add_entries(settings: BaseSettings, name: str, entries: Mapping[str, Any]) -> None:
    """Add to a setting that is a table, keeping the entries that it already has."""
    settings.set(name, {**entries, **settings.getdict(name)}, settings.getpriority(name) or 0)
