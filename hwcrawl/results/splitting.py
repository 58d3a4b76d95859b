"""Learning how a site's records fall into fragments, by comparing the same place in many."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean

from hwcrawl.results.blocks import Block
from hwcrawl.results.content import kind_of_text
from hwcrawl.results.fragments import Fragment, Splitter, label_place, split_label
from hwcrawl.results.page import HEADINGS, Element, squeeze, text_of

Parts = Sequence[tuple[str, Block]]
"""The blocks of one record, each with the start of its path."""

_LABEL_NAME = re.compile(r"(?<![a-z])(?:label|key|lbl)(?![a-z])")
_MOST, _OFTEN = 0.8, 0.15
_SENTENCE = 40
"""The mean length above which lines are prose, and not fields."""
_MOST_FIELDS_ALIKE = 16
"""More unlabelled texts in a row than this, in one markup, are a list."""


def learn_splitter(records: Sequence[Parts], typed: Sequence[str]) -> Splitter:
    inline: defaultdict[str, list[Element]] = defaultdict(list)
    containers: defaultdict[str, list[Element]] = defaultdict(list)
    for walk in map(Splitter().walk, records):
        for sort, element in walk.inline:
            inline[sort].append(element)
        for path, element in walk.containers:
            containers[path].append(element)
    stems = tuple(word[:4] for text in typed for word in re.findall(r"\w+", text.casefold()))
    splitter = Splitter(
        {sort: _is_field(found, len(records), stems) for sort, found in inline.items()},
        frozenset(path for path, found in containers.items() if path and _is_article(found)),
    )
    splitter = _with_labels(splitter, [splitter.walk(parts).fragments for parts in records])
    return replace(splitter, repeated=_repeated([splitter.split(parts) for parts in records]))


def _is_field(found: Sequence[Element], records: int, stems: tuple[str, ...]) -> bool:
    """Whether inline elements of one sort are a field, and not emphasis or links in a text."""
    first = found[0]
    if first.tag in ("time", "button", "img", "input", "select"):
        return True
    if first.tag != "a" and fmean(_is_typed(text_of(each), stems) for each in found) > 0.7:
        return False
    around = {squeeze(text) for each in found for text in _neighbours(each) if _has_words(text)}
    parents = Counter(each.getparent() for each in found)
    if around and all(parent is not None and parent.tag == "a" for parent in parents):
        return False  # A link's text stays whole.
    if len(around) < min(3, records):  # The same words each time are the template's.
        return bool(first.get("class")) or first.tag == "a" or len(found) > 2 or not around
    is_regular = len(parents) >= 0.9 * records and len(set(parents.values())) == 1
    opens = sum(not _has_words(_neighbours(each)[0]) for each in found) >= 0.9 * len(found)
    return is_regular or bool(first.get("class")) or (opens and len(found) > 2)


def _neighbours(element: Element) -> tuple[str | None, str | None]:
    before, parent = element.getprevious(), element.getparent()
    if before is None:
        return None if parent is None else parent.text, element.tail
    return before.tail, element.tail


def _has_words(text: str | None) -> bool:
    return text is not None and any(map(str.isalpha, text))


def _is_typed(text: str, stems: tuple[str, ...]) -> bool:
    """Whether `text` is only words that were typed, or their inflections."""
    found = re.findall(r"\w+", text.casefold())
    return bool(found) and all(word.startswith(stems) for word in found)


def _is_article(found: Sequence[Element]) -> bool:
    """Code, or any number of paragraphs, is one field."""
    if found[0].tag == "pre":
        return True
    paragraphs = [each.findall("p") for each in found]
    if len(set(map(len, paragraphs))) < 3:
        return False
    texts = [text_of(paragraph) for some in paragraphs[:20] for paragraph in some] or [""]
    are_labelled = fmean(all(split_label(text)) for text in texts) > 0.3
    is_titled = any(each.find(f".//{tag}/a") is not None for each in found[:3] for tag in HEADINGS)
    return fmean(map(len, texts)) > _SENTENCE and not (are_labelled or is_titled)


def _with_labels(splitter: Splitter, records: Sequence[Sequence[Fragment]]) -> Splitter:
    """A label comes again in other records. A title with a colon in it does not."""
    at_place: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    sizes = Counter(fragment.place for fragments in records for fragment in fragments)
    marked: set[str] = set()
    openings = {split_label(fragments[0].text)[0] for fragments in records if fragments}
    for fragments in records:
        for fragment, label, is_marked in _possible_labels(fragments, has_peers=len(records) > 1):
            home = label_place(fragment, has_colon=label != fragment.text)
            at_place[fragment.place, home][label] += 1
            if is_marked:
                marked.add(label)
    labels: set[str] = set()
    homes: set[str] = set()
    for (place, home), counts in at_place.items():
        recurring = {label for label, count in counts.items() if count >= min(2, len(records))}
        usual = {label for label in recurring if counts[label] >= _MOST * len(records)}
        fills_place = sum(counts[label] for label in recurring) >= _MOST * sizes[place]
        # With no mark, one constant text may be a value, but several in one markup are not.
        if fills_place and (recurring & marked or len(usual) > 1 < len(records)):
            labels |= recurring
            homes.add(home)
        elif usual & marked:
            labels |= recurring & marked
        elif home != place:  # "Re:" opens many a title, so such a word must come later.
            frequent = {label for label in recurring if counts[label] >= _OFTEN * len(records)}
            labels |= frequent - openings
    return replace(splitter, labels=frozenset(labels), label_places=frozenset(homes))


def _possible_labels(
    fragments: Sequence[Fragment], *, has_peers: bool
) -> Iterator[tuple[Fragment, str, bool]]:
    """Each text that may be a label, and whether its colon, tag or class marks it as one."""
    for fragment, following in zip(fragments, [*fragments[1:], None], strict=False):
        label, rest = split_label(fragment.text)
        element = fragment.element
        is_link = element is not None and element.tag == "a"
        if not label or is_link or not (rest or following):
            continue
        if label != fragment.text:
            yield fragment, label, True
        elif following and following.place != fragment.place and not fragment.links:
            is_term = fragment.path.endswith(("dt", "label")) or (
                has_peers and element is not None and element.tag == "dt"
            )
            is_row_header = element is not None and element.tag == "th"
            yield fragment, label, is_term or is_row_header or _is_called_label(fragment)


def _is_called_label(fragment: Fragment) -> bool:
    """A badge is often called a label too, but does not open its parent."""
    element = fragment.element
    opens = element is not None and element.getprevious() is None
    return opens and bool(_LABEL_NAME.search(fragment.style))


def _repeated(records: Sequence[Sequence[Fragment]]) -> frozenset[str]:
    runs: defaultdict[str, list[list[Fragment]]] = defaultdict(list)
    for fragments in records:
        for place, run in groupby(fragments, key=lambda each: "" if each.label else each.place):
            runs[place].append(list(run))
    return frozenset(place for place, found in runs.items() if place and _are_lists(found))


def _are_lists(runs: Sequence[Sequence[Fragment]]) -> bool:
    """Whether runs of fragments are lists of like things, and not fields of which some may lack."""
    lengths = set(map(len, runs))
    if len(lengths) == 1:
        return False
    fragments = [fragment for run in runs for fragment in run]
    is_prose = len(lengths) > 2 and fmean(len(each.text) for each in fragments) > _SENTENCE
    if max(lengths) > _MOST_FIELDS_ALIKE or (is_prose and len(lengths) > 3):
        return True
    kinds = Counter(kind_of_text(each.text) for each in fragments)
    are_alike = max(kinds.values()) >= _MOST * len(fragments)
    element = fragments[0].element
    is_item = (
        element is not None and element.tag in ("a", "li", "span") and not fragments[0].is_loose
    )
    return are_alike and (is_prose or (is_item and min(lengths) == 1))
