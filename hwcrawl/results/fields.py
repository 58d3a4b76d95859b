"""Finding the fields of a record, by lining up the same place in many records.

Starting from the records themselves, the children of like elements are sorted into *kinds* (a tag,
a class, a label), and each kind is split again, until only running text is left. Highlighting and
other markup inside a sentence is no kind of its own: it varies from record to record and sits
between words. Every field comes out as an XPath from the record.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from hwcrawl.results.labels import labelled
from hwcrawl.results.page import (
    BLOCKS,
    HEADINGS,
    Element,
    classes_of,
    lines_of,
    loose_texts,
    squeeze,
    tag_of,
    text_of,
)
from hwcrawl.results.xpaths import has_class, name_test

HIGHLIGHT = re.compile(r"highl|hilit|match|(?<![a-z])(?:hl|hit|term\d*|keyword|searchword)\b", re.I)
_CONTROLS = frozenset({"button", "input", "select", "textarea", "script", "style", "svg"})
_MAX_DEPTH = 14
_MOST_OF_A_KIND = 40
_MOST_LINE_COUNTS = 3


@dataclass(frozen=True, slots=True)
class Field:
    xpath: str
    elements: Sequence[Element] = field(default=(), compare=False)
    """Where the field was seen. Empty for loose text."""
    label: str = ""
    node: str = ""
    """The XPath of the nodes that hold the field, if `xpath` gives only a part of their text."""


def split(
    group: Sequence[Element], path: str, stems: frozenset[str], depth: int = 0
) -> Iterator[Field]:
    """The fields in `group`, the elements found at `path`. `stems` begin the typed words."""
    if depth and _is_article(group):
        yield Field(path, group)
        return
    pairs, taken = labelled(group)
    kinds = _kinds(group, taken)
    prose = [kind for kind, found in kinds.items() if _is_prose(found, group, stems)]
    if depth > _MAX_DEPTH or _is_one_link(group) or (len(prose) == len(kinds) and not pairs):
        yield Field(path, group)
        return
    prefix = "" if path == "." else f"{path}/"
    # Loose text runs from one stop to the next, through any highlighting, seen yet or not.
    shared = {name_test(kinds[kind][0]) for kind in prose}
    tests = [
        kind if (tag := name_test(found[0])) in shared else tag
        for kind, found in kinds.items()
        if kind not in prose
    ]
    stop = " or ".join(f"self::{test}" for test in dict.fromkeys([*tests, *map(name_test, taken)]))
    loose, boundary = (
        f"node()[not({stop or 'self::br'})]",
        f"preceding-sibling::*[{stop or 'self::br'}]",
    )
    if not pairs.covers_text and (prose or any(squeeze(element.text) for element in group)):
        opening = f"{prefix}{loose}[not({boundary})]"
        yield Field(opening, group, node=path) if group[0].tag == "a" else Field(opening)
    for kind, found in kinds.items():
        if kind in prose:
            continue
        for place, elements in _places(found, group):
            step = f"{kind}[{place}]" if place else kind
            if not place:
                yield Field(prefix + step, elements)
            elif elements[0].tag not in _CONTROLS:
                yield from split(elements, prefix + step, stems, depth + 1)
            if place and not pairs.covers_text and (prose or _have_tails(elements)):
                after = f"[self::{kind}][count(preceding-sibling::{kind})={place - 1}]"
                yield Field(f"{prefix}{loose}[{boundary}[1]{after}]")
    for pair in pairs.found.values():
        yield Field(pair.value(prefix), pair.elements, pair.label, prefix + pair.step)


def _is_article(group: Sequence[Element]) -> bool:
    """Code, or any number of paragraphs, is one field."""
    lengths = {len(element.findall("p")) for element in group}
    titled = any(
        element.find(f".//{tag}/a") is not None for element in group[:3] for tag in HEADINGS
    )
    return group[0].tag == "pre" or (len(lengths) > 2 and not titled and not labelled(group)[0])


def _have_tails(elements: Sequence[Element]) -> bool:
    return any(squeeze(element.tail) for element in elements)


def _is_one_link(group: Sequence[Element]) -> bool:
    """A link's text stays whole, unless the link wraps a card."""
    return all(
        element.tag == "a"
        and not any(inner.tag in BLOCKS - {"br"} for inner in element.iterdescendants())
        and len(lines_of(element)) < 2
        and (
            sum(bool(text_of(child)) for child in element) < 2  # the others are icons
            or any(loose_texts(element))
            or not all(map(classes_of, element))
        )
        for element in group
    )


def _kinds(group: Sequence[Element], taken: dict[Element, str]) -> dict[str, list[Element]]:
    """The children of `group` by the step that selects them, in the order first seen."""
    if group[0].tag == "tr":
        cells = [cell for row in group for cell in row]
        return {"*": cells} if cells and not taken else {}
    by_tag: dict[str, list[Element]] = defaultdict(list)
    for child in (child for element in group for child in element):
        by_tag[name_test(child)].append(child)
    steps: dict[Element, str] = {}
    for tag, children in by_tag.items():
        free = [child for child in children if child not in taken]
        skips = dict.fromkeys(taken[child] for child in children if child in taken)
        steps |= _steps(tag + "".join(f"[not({test})]" for test in skips), free, len(group))
    kinds: dict[str, list[Element]] = defaultdict(list)
    for child in (child for element in group for child in element if child in steps):
        kinds[steps[child]].append(child)
    return kinds


def _steps(tag: str, children: Sequence[Element], parents: int) -> dict[Element, str]:
    """Tell apart children of one tag: by class, or else by what they wrap."""
    counts = Counter(child.getparent() for child in children)
    regular = len(counts) == parents and len(set(counts.values())) == 1
    marks = {child: [has_class(name) for name in classes_of(child)] for child in children}
    if not regular and max(counts.values(), default=0) > 1:
        for child in children:
            if len(child) and not any(loose_texts(child)) and not child.get("class"):
                marks[child] = [name_test(child[0])]
    ranked = _telling(marks, parents, everywhere=regular)
    chosen = {child: next((m for m in ranked if m in marks[child]), "") for child in children}
    tests = {}
    for mark in set(chosen.values()):
        rivals = {chosen[child] for child in children if not mark or mark in marks[child]}
        excluded = "".join(f"[not({rival})]" for rival in sorted(rivals - {mark, ""}))
        tests[mark] = (f"{tag}[{mark}]" if mark else tag) + excluded
    return {child: tests[chosen[child]] for child in children}


def _telling(marks: dict[Element, list[str]], parents: int, *, everywhere: bool) -> list[str]:
    """The marks that name a field and not its state, the best first."""
    uses = Counter(mark for found in marks.values() for mark in found)
    spread = Counter(m for m, _ in {(m, c.getparent()) for c, ms in marks.items() for m in ms})
    fewest = {
        mark: parents if everywhere else parents / 4 if re.search(r"\d", mark) else 1
        for mark in uses
    }
    usable = [mark for mark in uses if spread[mark] >= fewest[mark]]
    # A class that one child alone has in its parent is best, unless it is as rare as a tag's name.
    return sorted(
        usable, key=lambda m: (spread[m] * 5 < parents, uses[m] > spread[m], -spread[m], uses[m])
    )[:_MOST_OF_A_KIND]


def _places(
    found: Sequence[Element], group: Sequence[Element]
) -> Iterator[tuple[int, list[Element]]]:
    """The first, second and later children of a kind; or place 0, for one repeated field."""
    seen: Counter[Element | None] = Counter()
    places: dict[int, list[Element]] = defaultdict(list)
    for child in found:
        seen[child.getparent()] += 1
        places[seen[child.getparent()]].append(child)
    first = found[0]
    listed = first.tag in ("a", "li") or (first.tag == "span" and first.get("class"))
    varies = len(set(seen.values())) > 1
    if len(places) > _MOST_OF_A_KIND or (listed and varies and not _opens(found, group)):
        yield 0, list(found)
    else:
        yield from places.items()


def _opens(found: Sequence[Element], group: Sequence[Element]) -> bool:
    """Whether links of this kind open their parents and lead on to other things, as titles do."""
    firsts = [child for child in found if child.tag == "a" and _is_first(child)]
    mixed = sum(map(len, group)) > len(found) or any(len(squeeze(c.tail)) > 5 for c in firsts)
    return mixed and len(firsts) >= 0.9 * len(group)


def _is_first(child: Element) -> bool:
    parent = child.getparent()
    return child.getprevious() is None and parent is not None and not _has_words(parent.text)


def _has_words(text: str | None) -> bool:
    return text is not None and any(map(str.isalpha, text))


def is_highlight(element: Element) -> bool:
    is_inline = element.tag != "a" and element.tag not in BLOCKS
    return element.tag == "mark" or (is_inline and bool(HIGHLIGHT.search(element.get("class", ""))))


def _is_prose(found: Sequence[Element], group: Sequence[Element], stems: frozenset[str]) -> bool:
    first = found[0]
    if first.tag in ("sub", "sup") or is_highlight(first):
        return True
    counts = Counter(child.getparent() for child in found)
    if first.tag == "br":  # Fields come in a few numbers, and the lines of a text in any.
        return len(set(counts.values())) > _MOST_LINE_COUNTS
    if tag_of(first) in BLOCKS | _CONTROLS | {"img", "time"}:
        return False
    around = {squeeze(text) for child in found for text in _neighbours(child) if _has_words(text)}
    if len(around) < min(3, len(group)):  # the same words each time are the template's
        return False
    if first.tag != "a" and fmean(is_typed(text_of(child), stems) for child in found) > 0.7:
        return True
    varies = len(counts) < 0.9 * len(group) or len(set(counts.values())) > 1
    return varies and not first.get("class") and sum(map(_is_first, found)) < 0.9 * len(group)


def _neighbours(child: Element) -> tuple[str | None, str | None]:
    before, parent = child.getprevious(), child.getparent()
    if before is None:
        return None if parent is None else parent.text, child.tail
    return before.tail, child.tail


def stems_of(typed: Sequence[str]) -> frozenset[str]:
    return frozenset(word[:4] for text in typed for word in re.findall(r"\w+", text.casefold()))


def is_typed(text: str, stems: frozenset[str]) -> bool:
    """Whether `text` is only words that were typed, or their inflections."""
    found = re.findall(r"\w+", text.casefold())
    return bool(found) and all(word.startswith(tuple(stems)) for word in found)
