"""What an engineer would write for the sandbox's site: selectors, and a range cut in halves.

`benchmarks.speed` runs it with `scrapy runspider`, outside the project.
"""

from urllib.parse import urlencode

import scrapy


class Handwritten(scrapy.Spider):
    name = "handwritten"

    def __init__(self, url, cap="0", high="0"):
        super().__init__()
        self.url, self.cap, self.high = url, int(cap), int(high)

    async def start(self):
        yield self.search(0, self.high)

    def search(self, low, high):
        url = f"{self.url}?{urlencode({'value_from': low, 'value_to': high})}"
        return scrapy.Request(url, self.split, cb_kwargs={"low": low, "high": high})

    def split(self, response, low, high):
        count = response.css("main > p::text").re_first(r"([\d,]+) records? found", "0")
        if self.cap and int(count.replace(",", "")) > self.cap and low < high:
            middle = (low + high) // 2
            yield from (self.search(low, middle), self.search(middle + 1, high))
        else:
            yield from self.parse(response)

    def parse(self, response):
        names = response.css("th::text").getall()
        for row in response.css("tbody tr"):
            item = dict(zip(names, row.css("td ::text").getall(), strict=True))
            yield item | {"url": response.urljoin(row.css("a::attr(href)").get())}
        if link := response.xpath("//a[.='Next']/@href").get():
            yield response.follow(link, self.parse)
