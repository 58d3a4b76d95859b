"""Labelled result pages. Each label follows from the query that was sent."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode
from urllib.request import urlopen

from scrapy.http import HtmlResponse

from benchmarks.acceptance.libraries import LIBRARIES, Errors, Values, count_line, nothing_line
from hwcrawl.results import Sample
from tests.results.gallery import CHROMES, GALLERY
from tests.results.site import WORDS, book, response


@dataclass(frozen=True)
class Site:
    name: str
    probes: list[Sample]
    """The form, a nonsense query, and two that match: what a crawl has seen when it starts."""
    pages: list[tuple[Sample, bool]]
    """Other pages, and whether the site accepted each."""


ERROR_STYLES = {
    "list": '<ul class="errorlist"><li>{}</li></ul>',
    "feedback": '<div class="invalid-feedback">{}</div>',
    "red": '<font color="red">{}</font><br>',
    "plain list": "<ul><li>{}</li></ul>",
    "plain": "<p>{}</p>",
    "silent": "",
}
BLANK = {"q": "", "year": "", "day": ""}


def _queries(rng: random.Random) -> Iterator[tuple[Values, int | None]]:
    """Queries with their numbers of matches. None marks one that breaks the form's rules."""
    yield BLANK | {"q": "zqxjkvwq"}, 0
    for matches in (57, 7, 1, 2, 9, 10, 31, 480):
        yield BLANK | {"q": rng.choice(WORDS)}, matches
    for other in ({}, {}, {}, {"year": "1801"}, {"year": "2029"}, {"day": "2001-02-03"}):
        yield BLANK | {"q": "".join(rng.sample("bcdfghjkwxz", 6))} | other, 0
    for wrong in ({"q": ""}, {"q": "ab"}, {"q": "x" * 30}, {"year": "12"}, {"year": "soon"}):
        yield BLANK | {"q": "river"} | wrong, None
    yield BLANK | {"q": "river", "day": "31.31.31"}, None
    yield {"q": "", "year": "9999", "day": "x"}, None


class _Renderer:
    """One site's habits, drawn at random."""

    def __init__(self, language: str, rng: random.Random) -> None:
        self.language = language
        self.error = rng.choice(list(ERROR_STYLES))
        silent = self.error == "silent"
        # A site that says nothing in either case gives a reader nothing to tell them by.
        self.nothing = rng.choice(
            [count_line(language, 0), nothing_line(language)] + [""] * (not silent)
        )
        self.nothing_under_errors = not silent and rng.random() < 0.3
        self.own_error_page = not silent and rng.random() < 0.2
        self.status = rng.choice([200, 200, 200, 400])
        self.help = rng.choice(["", "<p>Please enter at least 3 letters. A word is required.</p>"])
        self.chrome = rng.choice(list(CHROMES.values()))
        self.template = rng.choice(list(GALLERY.values()))

    def page(self, values: Values, matches: int | None, errors: Errors) -> Sample:
        said = {
            name: "".join(ERROR_STYLES[self.error].format(escape(str(text))) for text in texts)
            for name, texts in errors.items()
        }
        fields = "".join(
            f"<div>{said.get(name, '')}<label>{name}</label>"
            f'<input name="{name}" value="{text}"></div>'
            for name, text in values.items()
        )
        form = f"<form>{self.help}{fields}<button>OK</button></form>"
        says_nothing = matches == 0 or (errors and self.nothing_under_errors)
        nothing = f"<p>{self.nothing}</p>" if says_nothing else ""
        template = replace(
            self.template,
            chrome=self.chrome.replace("{form}", form),
            count=f"<p>{count_line(self.language, matches or 0)}</p>",
            nothing=nothing,
        )
        first = sum(map(ord, values["q"]))
        books = [book(first + n) for n in range(min(matches or 0, 10))]
        body = template.render(values["q"], books, matches or 0).text
        if errors and self.own_error_page:
            body = "".join(said.values()) + '<a href="javascript:history.back()">«</a>'
        page = response(body, f"/search?{urlencode(values)}", self.status if errors else 200)
        return Sample(page, tuple(filter(None, values.values())), values["q"] == "zqxjkvwq")


def library_sites(languages: list[str], styles: int, seed: int) -> Iterator[Site]:
    rng = random.Random(seed)
    for library, validate in LIBRARIES.items():
        for language in languages * styles:
            renderer, asked = _Renderer(language, rng), list(_queries(rng))
            replies = validate(language, [values for values, _ in asked])
            pages = []
            for (values, matches), errors in zip(asked, replies, strict=True):
                assert bool(errors) == (matches is None), (library, values, errors)
                pages.append((renderer.page(values, matches, errors), matches is not None))
            probes = [renderer.page(BLANK, None, {}), *(page for page, _ in pages[:3])]
            yield Site(f"{library} {language} {renderer.error}", probes, pages[3:])


# For each application: the form's path, the probes, then other accepted and rejected queries.
APPLICATIONS = {
    "django-filter": (
        "/flights/?",
        "tailnum=zqxjkvwq carrier=UA carrier=HA",
        "origin=JFK tailnum=N14228 carrier=HA&origin=EWR tailnum=XYZ distance_min=9999 dest=ORD",
        "carrier= tailnum=a date_after=x distance_min=far carrier=ZZ dep_delay_max=1..2",
    ),
    "datasette": (
        "/airports/airports?",
        "_search=zqxjkvwq country__exact=US _search=london",
        "icao__exact=KJFK _search=error _search=wwkk elevation__gt=99999 country__exact=IS",
        "_size=x _size=-1 _size=99999",
    ),
    "trac": (
        "/search?",
        "q=zqxjkvwq q=library q=python",
        "q=4g8 q=error q=invalid q=wwkk q=required q=perl+zzyy",
        "q=a q=ab q=7",
    ),
    "omega": (
        "/cgi-bin/omega/omega?",
        "P=zqxjkvwq P=vacuum P=sepgsql",
        "P=error P=invalid P=wwkk P=earthdistance P=table+zzyy P=syntax",
        "P= P=a+AND P=NOT+NOT P=table+OR",
    ),
    "mediawiki": (
        "/index.php?title=Special:Search&fulltext=1&",
        "search=zqxjkvwq search=compiler search=lisp",
        "search=error search=invalid search=wwkk search=required search=lisp+zzyy",
        "search=",
    ),
}


def application_site(name: str, origin: str) -> Site:
    path, probes, accepted, rejected = APPLICATIONS[name]

    def fetch(query: str) -> Sample:
        try:
            reply = urlopen(origin + path + query)
        except HTTPError as refusal:
            reply = refusal
        with reply:
            page = HtmlResponse(reply.url, status=reply.status, body=reply.read(), encoding="utf-8")
        return Sample(page, tuple(text for _, text in parse_qsl(query)), "zqxjkvwq" in query)

    pages = [(fetch(query), True) for query in accepted.split()]
    pages += [(fetch(query), False) for query in rejected.split()]
    return Site(name, [fetch(query) for query in ["", *probes.split()]], pages)
