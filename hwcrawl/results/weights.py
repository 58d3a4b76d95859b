"""What the samples say about each piece of a page: how much of it answers the query.

Every text gets a weight. Text that all the samples share, or that the no-match page also shows, is
the site's boilerplate and weighs little. So does text in menus and sidebars, and in links that only
refine the search. An element's mass is the weight of the text in it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from hwcrawl.results import words
from hwcrawl.results.blocks import Block
from hwcrawl.results.cells import LINK_ATTRIBUTES, address_in
from hwcrawl.results.content import has_date, has_digit
from hwcrawl.results.page import Element, Page, loose_texts, names_of, squeeze, tag_of, text_of
from hwcrawl.results.reading import Sample
from hwcrawl.results.shapes import Shape, shape_of
from hwcrawl.results.totals import announced_rows, mentions
from hwcrawl.results.urls import Address, resolve

_BOILERPLATE_TAGS = frozenset({"nav", "aside", "footer", "header"})
_BOILERPLATE = re.compile(
    r"(?<![a-z])(?:nav(?:bar|igation)?|menu|side-?bar|facets?|filters?|refine\w*|breadcrumbs?|"
    r"pag(?:er|ination|ing)|footer|masthead|widget|tag-?cloud|recent|related|popular|suggest\w*|"
    r"recommend\w*|spell\w*|errors?|errorlist|alert|tips|calendar|toolbar|tabs|dropdown|"
    r"complementary|contentinfo|cookie\w*|debug\w*)(?![a-z])"
)
_SAYS_BESIDE = re.compile(r"(?<![a-z])(?:has|with|without|no|not|non)[-_]\S+")
_LONG_TABLE = 10
_CONTENT = re.compile(r"(?<![a-z])(?:(?:search)?results?|main|hits)(?![a-z])")
_COUNT = re.compile(r"[(\[]? ?\d[\d.,]* ?[)\]]?")
_NO_DATA = frozenset({"head", "label", "legend", "thead", "caption"})
_SHARED, _ON_EMPTY_PAGE, _ASIDE, _REFINING, _FACET = 0.1, 0.01, 0.15, 0.2, 0.05


_LONG_RUN, _KEPT_AT_START, _KEPT_AT_END = 90, 60, 15
_MOST_ELEMENTS = 400
"""Enough of a block to tell what it is."""


@dataclass(frozen=True, slots=True)
class BlockContent:
    mass: float
    shape: Shape
    texts: tuple[str, ...]
    links: tuple[tuple[str, str], ...]
    """The shape and address of each link that leads away from the search."""
    captions: tuple[str, ...]
    """The text of each of those links."""
    dates: frozenset[str]
    has_digits: bool
    unlinked: int
    """How many of the texts are in no link."""


class WeighedPage:
    """One sample, weighed."""

    def __init__(self, sample: Sample, page: Page, form: WeighedPage | None) -> None:
        self.sample = sample
        self.page = page
        self.is_form = form is None and not sample.typed and not sample.nonsense
        self.lines = set(self.page.lines())
        said = self.lines - form.lines if form and form.is_form else self.lines
        self.is_empty = sample.nonsense and (
            page.status == 404 or any(map(words.says_no_match, said))
        )
        """The page is known to list no match, whatever lists it shows."""
        self.announced = announced_rows(mentions(self.lines, sample.typed))
        _shorten_long_runs(page.root)
        self.elements = list(self.page.root.iter())
        self.texts = {element: tuple(loose_texts(element)) for element in self.elements}
        self.mass: dict[Element, float] = {}
        self._weight: dict[str, float] = {}
        self._standings: dict[Element, float] = {}
        self.aside: set[Element] = set()
        self._targets = self._link_targets()
        boxes = list(self._search_boxes(form.box_names if form else set()))
        self.box_names: set[str] = {box.get("name", "") for box in boxes} - {""}
        self.around_search_box = {element for box in boxes for element in box.iterancestors()}
        self._contents: dict[object, BlockContent] = {}
        self.addresses: dict[str, set[str]] = {}
        """The links outside menus and the like, by their shape."""

    def _link_targets(self) -> dict[Element, tuple[str, str] | None]:
        """Each link's shape and address, or None if it refines the search."""
        search = Address.of(self.page.url)
        targets: dict[Element, tuple[str, str] | None] = {}
        for link in self.elements:
            has_link = not LINK_ATTRIBUTES.isdisjoint(link.keys())
            if has_link and (url := resolve(self.page.base, address_in(link))):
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
        for link, target in self._targets.items():
            if target and link not in self.aside:
                self.addresses.setdefault(target[0], set()).add(target[1])
        self._weight = {
            text: _size(text) * novelty[text] for texts in self.texts.values() for text in texts
        }
        self._standings = standing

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
            elif element.tag == "main" or (
                _CONTENT.search(names) and not _BOILERPLATE.search(names)
            ):
                factor = 1.0  # a wrapper may be called "with-sidebar"
            elif _is_long_table(element):
                factor = 1.0
            elif parent in self.aside or _is_boilerplate(element, names):
                factor = min(factor, _ASIDE)
                self.aside.add(element)
            standing[element] = factor
        return standing

    def _is_facet(self, element: Element) -> bool:
        """A link that refines the search, with nothing beside it but a count."""
        links = [child for child in element[:3] if self._targets.get(child, True) is None]
        if len(links) != 1 or len(element) > 3:
            return False
        beside = [text_of(child) for child in element if child is not links[0]]
        return bool(_COUNT.fullmatch("".join([*self.texts[element], *beside])))

    def content(self, block: Block) -> BlockContent:
        key = block.opening, *block.elements
        if key not in self._contents:
            self._contents[key] = self._describe(block)
        return self._contents[key]

    def _describe(self, block: Block) -> BlockContent:
        tops = block.elements
        inside = [element for top in tops for element in islice(top.iter(), _MOST_ELEMENTS)]
        texts = [text for element in inside for text in self.texts[element]]
        mass = sum(self.mass[top] for top in tops)
        if block.is_line:
            loose = [
                text
                for each in (block.opening, *(top.tail for top in tops))
                if (text := squeeze(each))
            ]
            texts += loose
            mass += sum(self._weight.get(text, 0) for text in loose) * (
                self._standings[tops[0]] if tops else 1
            )
        texts = list(filter(_size, texts))
        linked = sum(
            bool(_size(t)) for a in inside if a.tag == "a" for e in a.iter() for t in self.texts[e]
        )
        return BlockContent(
            mass,
            shape_of(tops),
            tuple(texts),
            tuple(filter(None, map(self._targets.get, inside))),
            tuple(text_of(element) for element in inside if self._targets.get(element)),
            frozenset(text for text in texts if len(text) < 80 and has_date(text)),
            any(map(has_digit, texts)),
            max(len(texts) - linked, 0),
        )


def _shorten_long_runs(root: Element) -> None:
    """Drop the middle of each long list. Its ends show how it is built, at a fixed cost."""
    stack = [root]
    while stack:
        parent = stack.pop()
        if len(parent) > _LONG_RUN:
            counts = Counter(child.tag for child in parent)
            repeated = {tag for tag, count in counts.items() if count > _KEPT_AT_END}
            # Cut between two children of the rarest repeated tag, so that no record is halved.
            long = [tag for tag in repeated if counts[tag] > _LONG_RUN]
            rarest = min(long, key=counts.__getitem__, default=None)
            marks = [place for place, child in enumerate(parent) if child.tag == rarest]
            if marks:
                for child in parent[marks[_KEPT_AT_START] : marks[-_KEPT_AT_END]]:
                    if child.tag in repeated:
                        parent.remove(child)
        stack += parent


def weigh_pages(samples: Sequence[Sample], parsed: Sequence[Page]) -> list[WeighedPage]:
    pages: list[WeighedPage] = []
    for sample, tree in zip(samples, parsed, strict=True):
        pages.append(WeighedPage(sample, tree, pages[0] if pages else None))
    shown = [{text for texts in page.texts.values() for text in texts} for page in pages]
    counts = Counter(text for texts in shown for text in texts)
    novelty = {text: _SHARED if n == len(pages) > 1 else n**-0.5 for text, n in counts.items()}
    for page, texts in zip(pages, shown, strict=True):
        if page.is_empty:
            novelty.update(dict.fromkeys(texts, _ON_EMPTY_PAGE))
    for page in pages:
        page.weigh(novelty)
    return pages


def _is_boilerplate(element: Element, names: str) -> bool:
    if tag_of(element) in _BOILERPLATE_TAGS:
        return next(element.iterancestors("article", "li"), None) is None
    return bool(_BOILERPLATE.search(_SAYS_BESIDE.sub("", names)))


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


@lru_cache(maxsize=8192)
def _size(text: str) -> float:
    """Many short fields say more than one long one. Labels and an A to Z say nothing."""
    is_initial = len(text) == 1 and text.isupper()
    if is_initial or text.endswith(":") or not any(map(str.isalnum, text)):
        return 0
    return 8 + min(len(text), 100)
