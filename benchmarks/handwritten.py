"""The leanest spiders that an engineer would write for the sites of `benchmarks.speed`.

    python benchmarks/handwritten.py table|api URL CAP HIGHEST_VALUE

They know the site, so they send no probe. They use lxml and json directly, Scrapy's own cache and
CSV feed, and every setting and trick with which hwcrawl saves CPU.
"""

import gc
import json
import sys
from urllib.parse import urlencode, urljoin

import scrapy
from lxml import etree
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

COUNT_LINE = etree.XPath("string(/html/body/main/p)")
NEXT_LINK = etree.XPath("string(/html/body/main/p/a[.='Next']/@href)")
SETTINGS = {
    "SPIDER_MODULES": [],
    "LOG_LEVEL": "ERROR",
    "ADDONS": {},
    "LOG_FORMATTER": "scrapy.logformatter.LogFormatter",
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": None,
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
        "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware": None,
    },
    "EXTENSIONS": {"scrapy.extensions.feedexport.FeedExporter": 0},
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    "DOWNLOAD_DELAY": 0,
    "HTTPCACHE_ENABLED": True,
    "FEEDS": {"out.csv": {"format": "csv", "mode": "overwrite"}},
}


class Table(scrapy.Spider):
    """Cuts a range in halves until each part is under the cap, and follows its Next links."""

    name = "table"

    async def start(self):
        self.root = urljoin(self.url, "/")[:-1]
        yield self.search(0, self.highest)

    def search(self, low, high):
        url = f"{self.url}?{urlencode({'value_from': low, 'value_to': high})}"
        return scrapy.Request(url, self.split, cb_kwargs={"low": low, "high": high})

    def split(self, response, low, high):
        page = etree.HTML(response.body)
        count = COUNT_LINE(page).partition(" ")[0].replace(",", "")
        if self.cap and count.isdigit() and int(count) > self.cap and low < high:
            middle = (low + high) // 2
            return [self.search(low, middle), self.search(middle + 1, high)]
        return self.read(page)

    def parse(self, response):
        return self.read(etree.HTML(response.body))

    def read(self, page):
        if link := NEXT_LINK(page):
            yield scrapy.Request(self.url + link)
        if (table := page.find("body/main/table")) is None:
            return
        head, body = table
        key, *names = (cell.text for cell in head[0])
        for first, *cells in body:
            item = {key: first[0].text, "url": self.root + first[0].get("href")}
            item.update(zip(names, [cell.text for cell in cells], strict=True))
            yield item


class Api(scrapy.Spider):
    name = "api"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        reply = json.loads(response.body)
        if reply["next"]:
            yield scrapy.Request(reply["next"])
        yield from reply["results"]


if __name__ == "__main__":
    name, url, cap, highest = sys.argv[1:]
    settings = Settings()
    settings.setmodule("hwcrawl.settings")
    settings.setdict(SETTINGS, "cmdline")
    process = AsyncCrawlerProcess(settings)
    gc.freeze()
    gc.set_threshold(10_000)
    spider = {"table": Table, "api": Api}[name]
    process.crawl(spider, url=url, cap=int(cap), highest=int(highest))
    process.start()
