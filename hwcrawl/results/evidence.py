"""What the samples say about each piece of a page: how much of it answers the query.

Every text gets a weight. Text that all the samples share, or that the no-match page also shows, is
the site's furniture and weighs little. So does text in menus and sidebars, and in links that only
refine the search. An element's mass is the weight of the text in it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from hwcrawl.results import words
from hwcrawl.results.page import Element, Page, loose_texts, names_of, tag_of, text_of
from hwcrawl.results.reading import Sample
from hwcrawl.results.shapes import Shape, shape_of
from hwcrawl.results.totals import announced_rows, mentions
from hwcrawl.results.urls import Address, resolve

_FURNITURE_TAGS = frozenset({"nav", "aside", "footer", "header"})
_FURNITURE = re.compile(
    r"(?<![a-z])(?:nav(?:bar|igation)?|menu|side-?bar|facets?|filters?|refine\w*|breadcrumbs?|"
    r"pag(?:er|ination|ing)|footer|masthead|widget|tag-?cloud|recent|related|popular|suggest\w*|"
    r"recommend\w*|spell\w*|errors?|errorlist|alert|tips|calendar|toolbar|tabs|dropdown|"
    r"complementary|contentinfo|cookie\w*|debug\w*)(?![a-z])"
)
_SAYS_BESIDE = re.compile(r"(?<![a-z])(?:has|with|without|no|not|non)[-_]\S+")
_LONG_TABLE = 10
_CONTENT = re.compile(r"(?<![a-z])(?:(?:search)?results?|main|hits)(?![a-z])")
_COUNT = re.compile(r"[(\[]? ?\d[\d.,]* ?[)\]]?")
_NO_DATA = frozenset({"head", "label", "button", "legend", "thead", "caption"})
_SHARED, _BARREN, _ASIDE, _REFINING, _FACET = 0.1, 0.01, 0.15, 0.2, 0.05


@dataclass(frozen=True, slots=True)
class Piece:
    """A would-be record: one element, or a run of siblings."""

    nodes: tuple[Element, ...]
    mass: float
    shape: Shape
    texts: tuple[str, ...]
    links: dict[str, str]
    """The first address of each shape that leads away from the search."""
    aside: bool
    """It stands in a menu, a sidebar or the like."""
    searches: bool
    """It holds the search box, as no record does."""


class Evidence:
    """One sample, weighed."""

    def __init__(self, sample: Sample, page: Page, form: Evidence | None) -> None:
        self.sample = sample
        self.page = page
        self.is_form = form is None and not sample.typed and not sample.nonsense
        self.lines = set(self.page.lines())
        said = self.lines - form.lines if form and form.is_form else self.lines
        self.barren = sample.nonsense and (
            page.status == 404 or any(map(words.says_no_match, said))
        )
        """The page is known to list no match, whatever lists it shows."""
        self.announced = announced_rows(mentions(self.lines, sample.typed))
        self.elements = list(self.page.root.iter())
        self.texts = {element: tuple(loose_texts(element)) for element in self.elements}
        self.mass: dict[Element, float] = {}
        self._aside: set[Element] = set()
        self._targets = self._link_targets()
        boxes = list(self._search_boxes(form.box_names if form else set()))
        self.box_names: set[str] = {box.get("name", "") for box in boxes} - {""}
        self._around_search_box = {element for box in boxes for element in box.iterancestors()}
        self._pieces: dict[tuple[tuple[Element, ...], bool], Piece] = {}

    def _link_targets(self) -> dict[Element, tuple[str, str] | None]:
        """Each link's shape and address, or None if it refines the search."""
        search = Address.of(self.page.url)
        targets: dict[Element, tuple[str, str] | None] = {}
        for link in self.page.root.iter("a"):
            if url := resolve(self.page.base, link.get("href", "")):
                address = Address.of(url)
                refines = address.refines(search) and not _names_a_record(address, search, link)
                targets[link] = None if refines else (address.shape, url)
        return targets

    def _search_boxes(self, on_form: set[str]) -> Iterator[Element]:
        asked = Address.of(self.page.url).params.keys() | on_form
        for box in self.page.root.iter("input"):
            kind = box.get("type", "text").lower()
            is_asked = box.get("name") in asked or (self.is_form and not box.get("value"))
            if kind == "search" or (kind == "text" and is_asked):
                yield box

    def weigh(self, novelty: dict[str, float]) -> None:
        standing = self._standing()
        for element in reversed(self.elements):
            own = sum(_size(text) * novelty[text] for text in self.texts[element])
            self.mass[element] = own * standing[element] + sum(self.mass[c] for c in element)

    def _standing(self) -> dict[Element, float]:
        """How much text counts at each element, by where it stands."""
        standing: dict[Element, float] = {}
        for element in self.elements:
            parent = element.getparent()
            factor = 1.0 if parent is None else standing[parent]
            names = names_of(element) if element.tag not in ("html", "body") else ""
            if element.tag in _NO_DATA:
                factor = 0
            elif self._targets.get(element, True) is None:
                factor *= _REFINING
            elif self._is_facet(element):
                factor *= _FACET
            elif element.tag == "main" or (_CONTENT.search(names) and not _FURNITURE.search(names)):
                factor = 1.0  # a wrapper may be called "with-sidebar"
            elif _is_long_table(element):
                factor = 1.0
            elif parent in self._aside or _is_furniture(element, names):
                factor = min(factor, _ASIDE)
                self._aside.add(element)
            standing[element] = factor
        return standing

    def _is_facet(self, element: Element) -> bool:
        """A link that refines the search, with nothing beside it but a count."""
        links = [child for child in element[:3] if self._targets.get(child, True) is None]
        if len(links) != 1 or len(element) > 3:
            return False
        beside = [text_of(child) for child in element if child is not links[0]]
        return bool(_COUNT.fullmatch("".join([*self.texts[element], *beside])))

    def piece(self, nodes: tuple[Element, ...], *, run: bool = False) -> Piece:
        """A run also owns the loose text after its nodes."""
        if (nodes, run) not in self._pieces:
            self._pieces[nodes, run] = self._describe(nodes, run)
        return self._pieces[nodes, run]

    def _describe(self, nodes: tuple[Element, ...], run: bool) -> Piece:
        inside = [element for node in nodes for element in islice(node.iter(), 150)]
        texts = [text for element in inside for text in self.texts[element]]
        mass = sum(self.mass[node] for node in nodes)
        if run:
            tails = [text for node in nodes if (text := (node.tail or "").strip())]
            texts += tails
            mass += min(mass, sum(map(_size, tails)))
        links = dict(filter(None, map(self._targets.get, reversed(inside))))
        return Piece(
            nodes,
            mass,
            shape_of(nodes),
            tuple(filter(_size, texts)),
            links,
            aside=nodes[0] in self._aside,
            searches=not self._around_search_box.isdisjoint(nodes),
        )


def gather(samples: Sequence[Sample], parsed: Sequence[Page]) -> list[Evidence]:
    pages: list[Evidence] = []
    for sample, tree in zip(samples, parsed, strict=True):
        pages.append(Evidence(sample, tree, pages[0] if pages else None))
    shown = [{text for texts in page.texts.values() for text in texts} for page in pages]
    counts = Counter(text for texts in shown for text in texts)
    novelty = {text: _SHARED if n == len(pages) > 1 else n**-0.5 for text, n in counts.items()}
    for page, texts in zip(pages, shown, strict=True):
        if page.barren:
            novelty.update(dict.fromkeys(texts, _BARREN))
    for page in pages:
        page.weigh(novelty)
    return pages


def _is_furniture(element: Element, names: str) -> bool:
    if tag_of(element) in _FURNITURE_TAGS:
        return next(element.iterancestors("article", "li"), None) is None
    return bool(_FURNITURE.search(_SAYS_BESIDE.sub("", names)))


def _is_long_table(element: Element) -> bool:
    """Under its column titles, no menu or calendar has so many rows, whatever wraps it."""
    is_headed = element.tag == "table" and len(element.findall("thead/tr/th")) > 2
    return is_headed and len(element.findall("tbody/tr")) >= _LONG_TABLE


def _names_a_record(link: Address, search: Address, element: Element) -> bool:
    """One script may serve the search and the records: `?q=oak&id=7`, or `?p=7` with a title."""
    if not search.params and all(map(str.isdecimal, link.params.values())):
        return not words.PAGER_TEXT.fullmatch(text_of(element))
    return any(
        words.RECORD_PARAM.search(name) for name in link.params.keys() - search.params.keys()
    )


def _size(text: str) -> float:
    """Many short fields say more than one long one. Labels and an A to Z say nothing."""
    is_initial = len(text) == 1 and text.isupper()
    if is_initial or text.endswith(":") or not any(map(str.isalnum, text)):
        return 0
    return 8 + min(len(text), 100)
