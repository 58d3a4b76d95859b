"""Result pages: their records, total, next page, and whether the query was accepted.

`learn_layout` compares the pages that a few probes returned and gives a `Layout`, which then reads
any page of that site. Nothing here does I/O.
"""

from hwcrawl.results.details import details
from hwcrawl.results.facets import facets, sort_links
from hwcrawl.results.layout import Layout
from hwcrawl.results.learn import SELECTORS, check_selectors, learn_layout, learn_messages
from hwcrawl.results.reading import Action, Click, Link, Postback, Press, Reading, Row, Sample
from hwcrawl.results.sizes import ALL, page_sizes
from hwcrawl.results.walls import Wall, wall

__all__ = [
    "ALL",
    "SELECTORS",
    "Action",
    "Click",
    "Layout",
    "Link",
    "Postback",
    "Press",
    "Reading",
    "Row",
    "Sample",
    "Wall",
    "check_selectors",
    "details",
    "facets",
    "learn_layout",
    "learn_messages",
    "page_sizes",
    "sort_links",
    "wall",
]  # fmt: skip
