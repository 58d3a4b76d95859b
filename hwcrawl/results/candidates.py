"""Places where a page repeats itself, each written as a selector in several ways.

A *step* picks like children of one parent: `li`, `div` of some class, `tr` of five cells. A *scope*
picks the parents. Short selectors come first, because they survive more changes around the list.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

from hwcrawl.results.evidence import Evidence
from hwcrawl.results.page import Element, classes_of, names_of, tag_of
from hwcrawl.results.xpaths import has_class, literal, name_test, select

RECORD_NAME = re.compile(r"result|item|hit|record|entry|card|product|post|row|teaser|document")
_ONE_RECORD = re.compile(rf"(?:{RECORD_NAME.pattern})(?![a-z_-])")
_NEVER_RECORDS = frozenset({"head", "body", "br", "hr", "input", "option", "thead", "th", "label"})
_LISTED_TAGS = frozenset({"tr", "li", "dt", "article"})
_CHANGING = re.compile(
    r"\d\d|(?<![a-z])(?:odd|even|alt|first|last|active|selected|open|closed|sorted|clearfix)|\d$"
)
_FOLDER = re.compile(r"(?:https?://[^/]+)?.[^/?=]*[/?=]")
_MOST_SEEDS = 24


@dataclass
class Seed:
    """The children that one step picks under parents at one tag path."""

    step: str
    run: bool
    """Each child only begins a record, which runs on through its next siblings."""
    promise: float = 0
    parents: dict[Element, float] = field(default_factory=dict)

    def selectors(self) -> Iterator[str]:
        parent = max(self.parents, key=self.parents.__getitem__)
        scopes = list(dict.fromkeys(_scopes(parent)))
        scopes = [scope[1:] if scope.startswith("//html") else scope for scope in scopes]
        yield from (f"{scope}/{self.step}" for scope in scopes)
        for mark in _shared_marks(select(self.step, parent)):
            yield f"{scopes[0]}/{self.step}[{mark}]"


def seeds(pages: Sequence[Evidence]) -> list[Seed]:
    """The most promising repetitions in the samples."""
    found: dict[tuple[int, str, bool], Seed] = {}
    for page in pages:
        paths: dict[Element | None, int] = {None: 0}
        for parent in page.elements:
            paths[parent] = hash((paths[parent.getparent()], parent.tag))
            if page.barren or not len(parent) or not page.mass[parent]:
                continue
            for step, run, promise in _repetitions(parent, page):
                seed = found.setdefault((paths[parent], step, run), Seed(step, run))
                seed.promise += promise
                seed.parents[parent] = promise
    ranked = sorted(found.values(), key=lambda seed: -seed.promise)
    # The fields of a record repeat more than it does, and must not crowd it out.
    best = [seed for seed in ranked if not seed.run][:_MOST_SEEDS]
    best += [seed for seed in ranked if seed.run][: _MOST_SEEDS // 2]
    chosen = set(map(id, best))
    return [seed for seed in found.values() if id(seed) in chosen]


def _repetitions(parent: Element, page: Evidence) -> Iterator[tuple[str, bool, float]]:
    children = list(parent)
    masses = [page.mass[child] for child in children]
    has_tails = len(page.texts[parent]) > 1
    places: dict[str, list[int]] = defaultdict(list)
    for place, child in enumerate(children):
        if child.tag not in _NEVER_RECORDS:
            for step in _steps(child):
                places[step].append(place)
    tried: Counter[tuple[int, ...]] = Counter()
    for step, found in places.items():
        tried[tuple(found)] += 1
        if tried[tuple(found)] > 2 or (len(found) == 1 and not may_stand_alone(children[found[0]])):
            continue
        yield step, False, sum(masses[place] ** 0.8 for place in found)
        between = (has_tails or any(masses[a + 1 : b]) for a, b in pairwise(found))
        if any(between):
            runs = pairwise([*found, found[-1] + found[1] - found[0]])
            yield step, True, sum(sum(masses[a:b]) ** 0.8 for a, b in runs)


def may_stand_alone(element: Element) -> bool:
    """Whether the markup calls this an item of a list, even when it is the only one."""
    return element.tag in _LISTED_TAGS or bool(_ONE_RECORD.search(names_of(element)))


def _steps(child: Element) -> list[str]:
    """Ways to pick `child` among its siblings, the safest first."""
    tag = name_test(child)
    named = [f"{tag}[{has_class(name)}]" for name in _lasting_classes(child)[:3]]
    if tag == "tr":
        cells = len(child.findall("td"))
        if not cells:
            return []
        wide = ["tr[td][*[2]]"] if len(child) > 1 else []
        linked = [f"tr[td[{i}]//a]" for i, td in enumerate(child[:3], 1) if _has_link(td)]
        return [*wide, "tr[td]", f"tr[count(td)={cells}]", *named, *linked]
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
    shared.sort(key=lambda step: not re.match(r"a\b|h\d|br|th", step))
    marks = ["not(.//input[@type='text' or not(@type)])", *(f".//{step}" for step in shared[:4])]
    links = [link.get("href", "") for m in members[-5:] for link in islice(m.iter("a"), 1)]
    folders = {found[0] if (found := _FOLDER.match(link)) else "" for link in links}
    if len(folders) == 1 and (folder := folders.pop()):
        marks.append(f"descendant-or-self::a[starts-with(@href,{literal(folder)})]")
    return marks


def _has_link(element: Element) -> bool:
    return element.find(".//a") is not None


def _lasting_classes(element: Element) -> list[str]:
    """An element's classes that are unlikely to differ on another page, the most telling first."""
    names = [name for name in classes_of(element) if not _CHANGING.search(name.lower())]
    return sorted(names, key=lambda name: not RECORD_NAME.search(name.lower()))


def _step(element: Element) -> str:
    tag, name = name_test(element), element.get("id", "")
    if name and not re.search(r"\d", re.sub(r"ctl\d+|(?<=[A-Za-z]{4})1(?!\d)", "", name)):
        return f"{tag}[@id={literal(name)}]"
    return _class_step(element)


def _class_step(element: Element) -> str:
    tag, classes = name_test(element), _lasting_classes(element)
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
        yield f"//{steps[outer]}{path(anchor, tags)}"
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
