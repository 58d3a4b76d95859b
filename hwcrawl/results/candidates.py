"""Places where a page repeats itself, each written as a selector in several ways.

A *step* picks like children of one parent: `li`, `div` of some class, `tr` of five cells. A *scope*
picks the parents. Short selectors come first, because they survive more changes around the list.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from hwcrawl.results.cells import HIGHLIGHT
from hwcrawl.results.fragments import split_label
from hwcrawl.results.page import Element, lines_of, names_of, squeeze, tag_of, text_of
from hwcrawl.results.shapes import lasting_classes
from hwcrawl.results.weights import WeighedPage
from hwcrawl.results.xpaths import has_class, literal, name_test, select

RECORD_NAME = re.compile(r"result|item|hit|record|entry|card|product|post|row|teaser|document")
_ONE_RECORD = re.compile(rf"(?:{RECORD_NAME.pattern})(?![a-z_-])")
_NEVER_RECORDS = frozenset({"head", "body", "br", "hr", "input", "option", "thead", "th", "label"})
_LISTED_TAGS = frozenset({"tr", "li", "dt", "article"})
_FOLDER = re.compile(r"((?:https?://[^/]+)?.[^/?=]*[/?=])")
_FILE_TYPE = re.compile(r"[^?#]*(\.(?!html?|php|aspx?|jsp)[a-zA-Z]\w\w)(?:$|[?#])")
_FEW = 3
_MOST_REPETITIONS = 36


@dataclass
class _Repetition:
    """The children that one step picks under parents at one tag path."""

    step: str
    promise: float = 0
    parents: dict[Element, float] = field(default_factory=dict)

    def selectors(self, pages: Sequence[WeighedPage]) -> Iterator[str]:
        parent = max(self.parents, key=self.parents.__getitem__)
        scopes = list(dict.fromkeys(_scopes(parent)))
        scopes = [scope[1:] if scope.startswith("//html") else scope for scope in scopes]
        yield from (f"{scope}/{self.step}" for scope in scopes)
        members = select(self.step, parent)
        links = list(_link_marks(members))
        plain = f"{scopes[0]}/{self.step}"
        answers = [page.page.root for page in pages if not (page.is_form or page.sample.nonsense)]
        listing = [root for root in answers if len(select(plain, root)) > _FEW]
        for mark in (*_shared_marks(members), *links):
            # What one answer's records all hold, such as highlighting, another's may all lack.
            if all(select(f"{plain}[{mark}]", root) for root in listing):
                yield f"{plain}[{mark}]"
        # Unclosed tags leave the parts of one list at any depth.
        yield from (f"//{self.step}[{mark}]" for mark in links)
        if "has-class" in self.step or self.step.startswith("tr"):
            yield f"//{self.step}"


def candidate_selectors(pages: Sequence[WeighedPage]) -> Iterator[str]:
    """Selectors for the most promising repetitions in the samples, in the order of the page."""
    found: dict[tuple[int, str], _Repetition] = {}
    for page in pages:
        paths: dict[Element | None, int] = {None: 0}
        for parent in page.elements:
            paths[parent] = hash((paths[parent.getparent()], parent.tag))
            if page.is_empty or not len(parent) or not page.mass[parent]:
                continue
            for step, promise in _repetitions(parent, page):
                repetition = found.setdefault((paths[parent], step), _Repetition(step))
                repetition.promise += promise
                repetition.parents[parent] = promise
    best = set(sorted(found, key=lambda key: -found[key].promise)[:_MOST_REPETITIONS])
    for key, repetition in found.items():
        if key in best:
            yield from repetition.selectors(pages)


def _repetitions(parent: Element, page: WeighedPage) -> Iterator[tuple[str, float]]:
    """Each step that picks like children, and the mass that those records would have."""
    children = list(parent)
    masses = [page.mass[child] for child in children]
    places: dict[str, list[int]] = defaultdict(list)
    for place, child in enumerate(children):
        if child.tag not in _NEVER_RECORDS:
            for step in _steps(child):
                places[step].append(place)
    places.update(_first_label(children))
    tried: Counter[tuple[int, ...]] = Counter()
    for step, found in places.items():
        tried[tuple(found)] += 1
        if tried[tuple(found)] > 2 or (len(found) == 1 and not may_stand_alone(children[found[0]])):
            continue
        ends = [*found[1:], found[-1] + 1]
        promise = sum(sum(masses[a:b]) ** 0.8 for a, b in zip(found, ends, strict=True))
        # The cells and lines of a record repeat more than it does, and must not crowd it out.
        is_field = children[found[0]].tag == "td" or parent.tag in ("a", "span", "font")
        yield step, promise * (0.3 if is_field else 1)


def _first_label(children: Sequence[Element]) -> dict[str, list[int]]:
    """Where labelled lines come round and round with no wrapper, the first label opens a record."""
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, child in enumerate(children if len(children) > _FEW else ()):
        opening = squeeze(next(filter(str.strip, map(str, child.itertext())), ""))
        if label := split_label(opening)[0]:
            places[name_test(child), label].append(place)
    repeated = [(key, found) for key, found in places.items() if len(found) > 1]
    if len(repeated) < 2:
        return {}
    ((tag, label), found), (_, second) = repeated[:2]
    is_round = all(a < b for a, b in zip(second, found[1:], strict=False))
    first = children[found[0]]
    is_set_off = lines_of(first)[0] == label or text_of(first).startswith(f"{label}:")
    if not (is_round and is_set_off):
        return {}
    return {f"{tag}[starts-with(normalize-space(),{literal(label)})]": found}


def may_stand_alone(element: Element) -> bool:
    """Whether the markup calls this an item of a list, or it offers a file, even if it is alone."""
    if element.tag == "p" and any(_FILE_TYPE.match(a.get("href", "")) for a in element.iter("a")):
        return True
    return element.tag in _LISTED_TAGS or bool(_ONE_RECORD.search(names_of(element)))


def _steps(child: Element) -> list[str]:
    """Ways to pick `child` among its siblings, the safest first."""
    tag = name_test(child)
    named = [f"{tag}[{has_class(name)}]" for name in _telling_classes(child)[:3]]
    if tag == "tr":
        cells = len(child.findall("td"))
        if not cells:
            return []
        wide = ["tr[td][*[2]]"] if len(child) > 1 else []
        opened = ["tr[td[1][normalize-space()]][td[2]]"] if cells > 1 and text_of(child[0]) else []
        linked = [f"tr[td[{i}]//a]" for i, td in enumerate(child[:3], 1) if _has_link(td)]
        return [*wide, "tr[td]", f"tr[count(td)={cells}]", *named, *linked, *opened]
    holding = [f"{tag}[{_step(inner)}]" for inner in child[:2] if inner.tag != "br"]
    plain = [] if child.get("class") else [f"{tag}[not(@class)]"]
    wrapping = holding[:1] if len(child) == 1 and "@class" in "".join(holding) else []
    steps = [tag, *named] if tag in _LISTED_TAGS else [*named, *wrapping, tag]
    return list(dict.fromkeys(steps + holding + plain))


def _shared_marks(members: Sequence[Element]) -> list[str]:
    """Steps for what most members hold, which may tell them from their look-alikes."""
    held = [dict.fromkeys(map(_step, islice(m.iterdescendants(), 30))) for m in members[:12]]
    counts = Counter(step for steps in held for step in steps)
    shared = [step for step, count in counts.items() if count > 0.6 * len(held)]
    shared = [step for step in shared if step != "mark" and not HIGHLIGHT.search(step)]
    shared.sort(key=lambda step: not re.match(r"a\b|h\d|br|th", step))
    return ["not(.//input[@type='text' or not(@type)])", *(f".//{step}" for step in shared[:3])]


def _link_marks(members: Sequence[Element]) -> Iterator[str]:
    """Tests for the folder, and the type of file, that most members link to."""
    links = [
        link.get("href", "") for member in members[-12:] for link in islice(member.iter("a"), 1)
    ]
    for form, test in ((_FOLDER, "starts-with"), (_FILE_TYPE, "contains")):
        marks = Counter(found[1] for link in links if (found := form.match(link)))
        for mark, count in marks.most_common(1):
            if 2 * count > len(links):
                has_mark = f"{test}(@href,{literal(mark)})"
                yield has_mark if members[0].tag == "a" else f".//a[{has_mark}]"


def _has_link(element: Element) -> bool:
    return element.find(".//a") is not None


def _telling_classes(element: Element) -> list[str]:
    """An element's lasting classes, with any that names a record first."""
    names = lasting_classes(element.get("class", ""))
    return sorted(names, key=lambda name: not RECORD_NAME.search(name.lower()))


def _step(element: Element) -> str:
    tag, name = name_test(element), element.get("id", "")
    if name and not re.search(r"\d", re.sub(r"ctl\d+|(?<=[A-Za-z]{4})1(?!\d)", "", name)):
        return f"{tag}[@id={literal(name)}]"
    return _class_step(element)


def _class_step(element: Element) -> str:
    tag, classes = name_test(element), _telling_classes(element)
    return f"{tag}[{has_class(classes[0])}]" if classes and tag not in ("body", "html") else tag


def _scopes(parent: Element) -> Iterator[str]:
    chain = [parent, *islice(parent.iterancestors(), 30)]
    steps = [_step(element) for element in chain]
    tags = [name_test(element) for element in chain]
    named = [i for i, step in enumerate(steps) if step != tags[i] or step == "main"]
    anchor = named[0] if named else len(chain) - 1

    def path(top: int, below: Sequence[str]) -> str:
        return "//" + "/".join([steps[top], *reversed(below[:top])])

    # Sections of one list share its class, and each has its own id.
    by_class = _class_step(chain[anchor])
    nearest = [path(anchor, tags), path(anchor, tags).replace(steps[anchor], by_class, 1)]
    if by_class == tags[anchor] != "table":
        nearest.pop()
    yield from reversed(nearest) if re.search(r"list|result", by_class) else nearest
    for outer in named[1:4]:
        # As "//outer//inner", but that takes libxml2 quadratic time.
        yield path(anchor, tags).replace(
            steps[anchor], f"{steps[anchor]}[ancestor::{steps[outer]}]", 1
        )
        yield path(outer, tags)  # sections of one list may each have a name of their own
    yield "//" + "/".join(reversed(steps[: anchor + 3]))
    for i, element in enumerate(chain[: min(anchor + 1, 4)]):
        for test in _distinctions(element):
            marked = [*tags[:i], tags[i] + test, *tags[i + 1 :]]
            yield path(anchor, marked) + (test if i == anchor == 0 else "")


def _distinctions(element: Element) -> Iterator[str]:
    """Tests that tell a nameless container from its like neighbours."""
    if element.tag == "table":
        yield "[tr/th or */tr/th][not(.//select or .//input[@type='text'])]"
        for name in ("border", "cellpadding", "width"):
            if setting := element.get(name):
                yield f"[@{name}={literal(setting)}]"
    before = sum(1 for _ in element.itersiblings(tag_of(element), preceding=True))
    after = sum(1 for _ in element.itersiblings(tag_of(element)))
    if before or after:
        yield f"[{before + 1}]"
        yield f"[last()-{after}]"
