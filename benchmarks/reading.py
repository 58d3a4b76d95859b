"""How well and how fast result pages are read: `python -m benchmarks.reading`.

Accuracy: a layout is learned from five pages of a made-up site and must then read four others with
no fault in records, links, cells, total or next page. Speed: CPU time for a page, as a ratio to a
parsel spider that was written by hand for that page and does less.
"""

import argparse
import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import process_time

from scrapy.http import HtmlResponse

from hwcrawl.results import learn_layout
from tests.results.gallery import CHROMES, GALLERY
from tests.results.generator import generate
from tests.results.site import book, faults, samples

ROUNDS = 7
COPIES = itertools.count()


def accuracy(seeds: range) -> None:
    suites = {
        "known shapes x frames": [
            replace(each, chrome=frame) for each in GALLERY.values() for frame in CHROMES.values()
        ],
        "random templates": [generate(seed) for seed in seeds],
    }
    for name, templates in suites.items():
        right = sum(not faults(template) for template in templates)
        print(f"{name:24}{right:5} of {len(templates)} sites without a fault")


def spider(
    response: HtmlResponse, record: str, fields: dict[str, str], link: str, count: str
) -> object:
    rows = [
        {name: row.xpath(f"normalize-space({path})").get() for name, path in fields.items()}
        | {"url": response.urljoin(row.xpath(link).get(""))}
        for row in response.css(record)
    ]
    total = response.css(count).re_first(r"(\d+)\D*$")
    return rows, total, response.xpath("//a[.='Next']/@href").get()


SPIDERS = {
    "bug list": partial(
        spider,
        record="tr.bz_bugitem",
        fields={str(place): f"td[{place}]" for place in range(1, 6)},
        link="td[1]/a/@href",
        count=".bz_result_count::text",
    ),
    "cms search": partial(
        spider,
        record="ol.search-results > li",
        fields={
            "title": "h3",
            "snippet": "div/p[1]",
            "author": "div/p[2]/span",
            "author url": "div/p[2]/span/a/@href",
            "date": "div/p[2]/text()",
        },
        link="h3/a/@href",
        count=".col-9 > p:contains(Results)::text",
    ),
}


def cpu(read: Callable[[HtmlResponse], object], page: HtmlResponse, repeats: int) -> float:
    """The best of several rounds, in milliseconds a page. Each read decodes and parses afresh."""
    rounds = []
    for _ in range(ROUNDS):
        # No two are alike, or the reader would remember the first.
        copies = [
            page.replace(body=b"%b<!--%d-->" % (page.body, next(COPIES))) for _ in range(repeats)
        ]
        start = process_time()
        for copy in copies:
            read(copy)
        rounds.append(process_time() - start)
    return 1000 * min(rounds) / repeats


def speed() -> None:
    print(f"{'page':12}{'rows':>6}{'ours ms':>9}{'parsel ms':>11}{'ratio':>7}")
    for name, by_hand in SPIDERS.items():
        template = replace(GALLERY[name], chrome=CHROMES["facets"])
        layout = learn_layout(samples(template))
        assert layout is not None
        for rows in (10, 50, 500, 5000):
            page = template.render("river", [*map(book, range(rows))], 3 * rows, size=rows)
            assert len(layout.read(page).rows) == rows
            ours, theirs = (cpu(read, page, 500 // rows + 1) for read in (layout.read, by_hand))
            print(f"{name:12}{rows:6}{ours:9.2f}{theirs:11.2f}{ours / theirs:7.2f}")
        for rows in (50, 500):
            pages = samples(template)
            page = template.render("river", [*map(book, range(rows))], 3 * rows, size=rows)
            pages[2] = replace(pages[2], response=page)
            start = process_time()
            learn_layout(pages)
            print(f"  learning from 5 pages, one of {rows} rows: {process_time() - start:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--templates", type=int, default=500, help="how many random templates")
    first = 10_000  # the tests, and so the development, use the seeds below this
    accuracy(range(first, first + parser.parse_args().templates))
    speed()
