"""A made-up catalogue that renders its result pages through any template, with the truth known."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from scrapy.http import HtmlResponse

from hwcrawl.results import Link, Sample, learn_layout

ORIGIN = "http://example.test"
WORDS = [
    "river", "stone", "garden", "winter", "harbour", "lantern", "meadow", "copper", "forest",
    "signal", "orchard", "valley", "thunder", "marble", "willow", "engine", "castle", "ember",
    "island", "ribbon", "canyon", "falcon", "timber", "violet", "anchor", "bridge",
]  # fmt: skip
FIRST_NAMES = [
    "Ada", "Bruno", "Chloé", "Dmitri", "Elena", "Farid", "Greta", "Hugo", "Ines", "Jonas", "Keiko",
    "Luis",
]  # fmt: skip
SURNAMES = [
    "Adler", "Brandt", "Costa", "Duval", "Eriksen", "Fuchs", "García", "Horvat", "Ito", "Jansen",
    "Kowal", "O'Neil",
]  # fmt: skip
GENRES = ["History", "Poetry", "Science", "Travel", "Cookery"]


def response(body, url="/search", status=200):
    return HtmlResponse(ORIGIN + url, body=body, status=status, encoding="utf-8")


def book(number):
    rng = random.Random(number)
    return {
        "id": str(1000 + number),
        "title": " ".join(rng.sample(WORDS, rng.randint(2, 5))).capitalize(),
        "author": f"{rng.choice(FIRST_NAMES)} {rng.choice(SURNAMES)}",
        "year": str(rng.randint(1890, 2020)),
        "date": f"20{rng.randint(10, 24)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        "price": f"${rng.randint(3, 90)}.{rng.randint(0, 99):02}",
        "genre": rng.choice(GENRES),
        "text": " ".join(rng.choices(WORDS, k=rng.randint(12, 30))).capitalize() + ".",
        "note": rng.choice(["", "", f"Signed by {rng.choice(SURNAMES)}"]),
        "tags": rng.sample(WORDS, rng.randint(1, 3)),
    }


@dataclass(frozen=True)
class Template:
    """`item` is formatted with a book. `[[...]]` is only for a book with a note, `[!...!]`
    only for one without.

    `((...))` is repeated for each `{tag}`, and `group` wraps each `per_group` items, under the
    `{day}` of the first; with 0, the groups vary in size.
    """

    page: str
    item: str
    wanted: str = "title"
    link: str = ""
    mark: str = "<b>{}</b>"
    group: str = "{items}"
    per_group: int = 4
    chrome: str = "<body>{form}{main}</body>"
    count: str = "<p>Results {first} - {last} of {total}</p>"
    pager: str = '<p class="pager">{numbers} <a href="{next}">Next</a></p>'
    nothing: str = "<p>No results for <i>{q}</i>.</p>"

    def render(self, q, books, total, page=1, size=10):
        url = f"/search?q={q}" + (f"&page={page}" if page > 1 else "") if q else "/search"
        first = (page - 1) * size + 1
        items = [self._item(q, each, rank) for rank, each in enumerate(books, first)]
        uneven = [i for i in range(len(items)) if i % 10 in (0, 3, 4, 8)]
        starts = range(0, len(items), self.per_group) if self.per_group else uneven
        groups = [
            self.group.format(
                items="".join(items[i:end]),
                name=GENRES[i % 5],
                day=books[i]["date"],
            )
            for i, end in pairwise([*starts, len(items)])
        ]
        count = self.count.format(first=first, last=first + len(books) - 1, total=total, q=q)
        main = self.page.format(
            items="".join(groups), count=count, pager=self._pager(q, page, total, size)
        )
        if not books:
            main = self.nothing.format(q=q) if q else ""
        form = f'<form action="/search"><input name="q" value="{q}"><button>Search</button></form>'
        rng = random.Random(q)
        facets = "".join(
            f'<li><a href="/search?q={q}&amp;by={name}">{name}</a> '
            f"<span>({rng.randint(1, 40)})</span></li>"
            for name in rng.sample(SURNAMES, 8 if books else 0)
        )
        body = self.chrome.format(form=form, main=main, facets=facets, q=q)
        return response(f"<html><head><title>Search {q}</title></head>{body}</html>", url)

    def _pager(self, q, page, total, size):
        pages = -(-total // size)
        numbers = " ".join(
            f"<b>{n}</b>" if n == page else f'<a href="/search?q={q}&amp;page={n}">{n}</a>'
            for n in range(max(1, page - 3), min(pages, page + 3) + 1)
        )
        if page >= pages:
            return f"<p>{numbers}</p>" if pages > 1 else ""
        return self.pager.format(numbers=numbers, next=f"/search?q={q}&amp;page={page + 1}")

    def _item(self, q, book, rank):
        item = re.sub(r"\[\[(.*?)\]\]", r"\1" if book["note"] else "", self.item, flags=re.S)
        item = re.sub(r"\[!(.*?)!\]", "" if book["note"] else r"\1", item, flags=re.S)
        item = re.sub(
            r"\(\((.*?)\)\)",
            lambda m: " ".join(m[1].replace("{tag}", t) for t in book["tags"]),
            item,
        )
        values = {name: escape(str(value)) for name, value in book.items()}
        for name in "title", "text":
            values[name] = re.sub(q[:4], lambda m: self.mark.format(m[0]), values[name], flags=re.I)
        parity = "odd" if rank % 2 else "even"
        slug = re.sub(r"\W", "", book["author"])
        return item.format(**values, url=self.url(book), rank=rank, parity=parity, q=q, slug=slug)

    def url(self, book):
        return self.link.format(id=book["id"])


def samples(template):
    probes = [("river", range(10), 57), ("stone", range(20, 27), 7), ("ember", range(40, 50), 1234)]
    return [
        Sample(template.render("", [], 0)),
        Sample(template.render("zqxjk", [], 0), ("zqxjk",), nonsense=True),
        *(Sample(template.render(q, [*map(book, ids)], total), (q,)) for q, ids, total in probes),
    ]


def faults(template, learned_from=None):
    """What a layout learned from a few pages gets wrong on four others."""
    layout = learn_layout(learned_from or samples(template))
    if layout is None or not layout.confirmed:
        return ["no confirmed layout"]
    found, pairs = [], []
    for q, ids, total, page in [
        ("valley", range(100, 110), 31, 2),
        ("valley", range(110, 113), 33, 4),
        ("anchor", range(120, 121), 1, 1),
        ("wwwww", range(0), 0, 1),
    ]:
        books = [*map(book, ids)]
        reading = layout.read(template.render(q, books, total, page), (q,))
        turn = Link(f"{ORIGIN}/search?q={q}&page={page + 1}") if page * 10 < total else None
        urls = [ORIGIN + template.url(each) if template.link else None for each in books]
        if "[!" in template.item:  # A book with a note has no such link.
            shown = zip(books, reading.rows, urls, strict=False)
            urls = [row.url if each["note"] else url for each, row, url in shown]
        checks = {
            "records": [row.url for row in reading.rows] == urls,
            "total": not template.count or (reading.total and reading.total.number == total),
            "next": reading.next == turn,
            "acceptance": reading.acceptance == "accepted" and reading.fits,
        }
        found += [f"{name} on {q} {page}" for name, right in checks.items() if not right]
        pairs += zip(reading.rows, books, strict=False)
    for column in template.wanted.split():
        filled = [(row, each[column]) for row, each in pairs if each[column]]
        right = Counter(
            n for row, value in filled for n, cell in row.cells.items() if cell == value
        )
        if max(right.values(), default=0) < len(filled):
            found.append(f"column {column}")
    return found
