"""Choosing the record list among the places where the samples repeat themselves.

A candidate is worth the mass of its members (see `evidence`), each raised to a power below 1, so
that twelve cards beat the three grid rows that hold them. What stops the descent at the record,
above its fields, is that records are built alike, hold several texts, and have each its own link.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean, median

from hwcrawl.results import words
from hwcrawl.results.acceptance import without
from hwcrawl.results.candidates import may_stand_alone, seeds
from hwcrawl.results.evidence import Evidence, Piece
from hwcrawl.results.labels import opening_label
from hwcrawl.results.page import BLOCKS, HEADINGS, Element
from hwcrawl.results.records import left_out, runs, section_sizes
from hwcrawl.results.shapes import Norm, kind_of, shape_of
from hwcrawl.results.urls import Address
from hwcrawl.results.xpaths import compiled, select

_HEADED = compiled(
    "boolean((../tr[1] | ../tr[*[2]][1] | ../../thead/tr)[th][not(td[normalize-space()])])"
)
_IS_HEADER = compiled("boolean(self::tr[th[3]][not(td[normalize-space()])])")
_TITLE = ".//*[self::h1 or self::h2 or self::h3 or self::h4]/a"
_IN_TITLED_RECORD = compiled(
    f"not({_TITLE}) and boolean(ancestor::*[position() < 6]"
    f"[self::article or self::li or contains(@class, 'post')][count({_TITLE}) = 1]"
    f"[following-sibling::*[1]/{_TITLE} or preceding-sibling::*[1]/{_TITLE}])"
)
_POWER = 0.7
_ENOUGH_MEMBERS = 60


@dataclass(frozen=True, slots=True)
class RecordList:
    xpath: str
    span: int
    """How many siblings make one record."""
    confirmed: bool


def find_list(pages: Sequence[Evidence]) -> RecordList | None:
    best, best_score = None, 0.0
    tried = set()
    for seed in seeds(pages):
        for xpath in seed.selectors():
            starts = tuple(tuple(select(xpath, page.page.root)) for page in pages)
            if (starts, seed.run) not in tried:
                tried.add((starts, seed.run))
                candidate = _Candidate(pages, xpath, starts, run=seed.run)
                if (score := candidate.score()) > best_score:
                    best, best_score = candidate, score
    return best.result() if best and best.is_credible() else None


def given_list(pages: Sequence[Evidence], xpath: str) -> RecordList:
    """The user's selector, which may name the first of several siblings, such as a `dt`."""
    starts = [select(xpath, page.page.root) for page in pages]
    options = [_Candidate(pages, xpath, starts, run=run) for run in (False, True)]
    return max(options, key=_Candidate.score).result()


class _Candidate:
    def __init__(
        self,
        pages: Sequence[Evidence],
        xpath: str,
        starts: Sequence[Sequence[Element]],
        *,
        run: bool,
    ) -> None:
        self.xpath, self.run = xpath, run
        self.starts = dict(zip(pages, starts, strict=True))
        self.pieces = {
            page: [page.piece(nodes, run=run) for nodes in (runs(found) if run else zip(found))]
            for page, found in self.starts.items()
        }
        self.lists = [
            found
            for page, pieces in self.pieces.items()
            if not page.barren and (found := [piece for piece in pieces if piece.texts])
        ]
        self.members = [piece for pieces in self.lists for piece in pieces]
        self.aside = fmean([piece.aside for piece in self.members] or [0])
        self.link, self.linked = self._own_links()

    def _own_links(self) -> tuple[str, float]:
        """The shape of address that best tells the members apart, and the share that it does."""
        distinct: Counter[str] = Counter()
        for pieces in self.lists:
            rest = iter(pieces)
            for size in section_sizes([piece.nodes[0] for piece in pieces]):
                links = {link for piece in islice(rest, size) for link in piece.links.items()}
                distinct.update(shape for shape, _ in links)
        shape, count = distinct.most_common(1)[0] if distinct else ("", 0)
        return shape, count / max(len(self.members), 1)

    def score(self) -> float:
        if not self.members:
            return 0
        likeness = [each for pieces in self.lists for each in self._likeness(pieces)]
        usual = median(likeness)
        worth = [piece.mass**_POWER for piece in self.members]
        typical = median(worth)
        good = [
            min(value, 4 * typical)
            for piece, value, alike in zip(self.members, worth, likeness, strict=True)
            if self._belongs(piece, alike / (usual or 1), weak=value < typical / 2)
        ]
        purity = (len(good) / len(worth)) ** 2 * (0.2 if self._is_nested() else 1)
        regularity = min(1, usual / 0.7) ** 2
        return sum(good) * purity * regularity * self._form() * self._wholeness() * self._conduct()

    def _likeness(self, pieces: Sequence[Piece]) -> list[float]:
        """How like its neighbours each piece is.

        A lone one, or those on the form's own page, must be like the members on other pages.
        """
        on_form = any(page.is_form and pieces[0] in found for page, found in self.pieces.items())
        others = [p for found in self.lists if found is not pieces for p in found]
        apart = bool(others) and (on_form or len(pieces) == 1)
        norm = Norm(piece.shape for piece in (others if apart else pieces))
        alike = {s: norm.likeness(s, included=not apart) for s in {p.shape for p in pieces}}
        return [alike[piece.shape] for piece in pieces]

    def _belongs(self, piece: Piece, likeness: float, *, weak: bool) -> bool:
        """Whether a member is a record. The weaker its other claims, the more alike it must be."""
        if piece.searches or (piece.aside and self.aside < 0.5):
            return False
        if self.linked > 0.6 and self.link in piece.links:
            return likeness > (0.6 if weak else 0.3)
        doubtful = weak or self.linked > 0.8
        return likeness > (0.9 if doubtful else 0.65) and not _is_pager(piece)

    def _conduct(self) -> float:
        """How much the list behaves, from probe to probe, like the answer to a query."""
        answers = [page for page in self.pieces if not (page.is_form or page.sample.nonsense)]
        if answers and not any(self.pieces[page] for page in answers):
            return 0.05  # a front page's list, or advice on a no-match page
        counted = [len(self.pieces[page]) in page.announced for page in answers if page.announced]
        junk = any(found for page, found in self.pieces.items() if page.barren)
        changes = self._is_confirmed()
        idle = 0.3 if self._is_restless else 0.9 if junk else 1
        return (1 + fmean(counted or [0])) * idle * (1 if changes else 0.4)

    def _is_nested(self) -> bool:
        nodes = {node for found in self.pieces.values() for piece in found for node in piece.nodes}
        parents = {node.getparent() for node in nodes}
        return any(
            parent is not None and not nodes.isdisjoint((parent, *parent.iterancestors()))
            for parent in parents
        )

    def _form(self) -> float:
        """How much the members look like records, and not like their fields or wrappers."""
        first = self.members[0].nodes[0]
        factor = 0.6 + 0.4 * min(1, self.linked / 0.9) ** 3
        if self._is_table():
            factor *= 1.2
        elif self._is_bare():
            factor *= 0.7 if self.linked > 0.85 else 0.3
        if first.tag == "td" and (self.linked < 0.85 or self._is_bare() or self.run):
            factor *= 0.1
        if first.tag not in BLOCKS and not self.run:
            factor *= 0.9
        if self._are_labelled_fields() or self._are_contents():
            factor *= 0.1
        if max(map(len, self.lists)) == 1:
            factor *= 0.4 if may_stand_alone(first) else 0
        if self.run:
            factor *= self._opening(first)
        return factor

    def _opening(self, first: Element) -> float:
        """How much the start of a run looks like the start of a record."""
        kinds = Counter(kind_of(piece.nodes[0]) for piece in self.members)
        if first.tag != "tr" and max(kinds.values()) < 0.7 * kinds.total():
            return 0.5
        if first.tag in HEADINGS or first.tag == "dt":
            return 1.1
        if first.tag == "tr":
            # A row of the same kind above the first record shows that they head groups.
            above = first.getprevious()
            followers = {shape_of([node]) for piece in self.members for node in piece.nodes[1:]}
            return 0.8 if above is not None and shape_of([above]) in followers else 0.98
        return 0.95 if self.link in self._openers()[0].links else 0.8

    def _openers(self) -> list[Piece]:
        return [page.piece((start,)) for page, found in self.starts.items() for start in found]

    def _are_contents(self) -> bool:
        """Whether the members are the paragraphs or links in the text of titled records."""
        some = [piece.nodes[0] for piece in self.members[:: len(self.members) // 10 + 1]]
        return some[0].tag != "tr" and fmean(map(_IN_TITLED_RECORD, some)) > 0.7

    def _is_bare(self) -> bool:
        return median(len(piece.texts) for piece in self.members) < 2

    def _are_labelled_fields(self) -> bool:
        """Whether the members begin with the same few labels in one parent after another."""
        if self.linked > 0.85:
            return False
        if fmean(_has_label(piece) for piece in self.members) > 0.7:
            return True
        openings = Counter(opening_label(piece.nodes[0]) for piece in self.members)
        several = sum(count > 1 for label, count in openings.items() if label) > 1
        if several and openings[""] < openings.total() / 2 > max(openings.values()) - 1:
            return True
        groups: dict[Element | None, list[str]] = {}
        for piece in self.members:
            groups.setdefault(piece.nodes[0].getparent(), []).append(piece.texts[0])
        labels = {label for group in groups.values() for label in group}
        return (
            len(groups) > len(self.lists)
            and len(labels) <= 1.5 * max(map(len, groups.values()))
            and all(len(set(group)) == len(group) for group in groups.values())
        )

    def _wholeness(self) -> float:
        """Less than 1 if the selector passes over records, or a run swallows them or a header."""
        if not self.run:
            missed = (
                page.mass[other] > 0.2 * page.mass[found[0]] and not _is_pager(page.piece((other,)))
                for page, found in self.starts.items()
                if found
                for other in left_out(found)
            )
            return 0.5 if any(missed) else 1
        norm = Norm(piece.shape for piece in self._openers()[:_ENOUGH_MEMBERS])
        some = self.members[:_ENOUGH_MEMBERS]
        headed = [any(map(_IS_HEADER, piece.nodes[1:])) for piece in some]
        if any(headed) and not all(headed):  # as by a pager that stands above the header
            return 0.5
        swallowed = any(
            node.tag == piece.nodes[0].tag and norm.likeness(shape_of([node])) > 0.8
            for piece in some
            for node in piece.nodes[1:]
        )
        return 0.5 if swallowed and len({len(piece.nodes) for piece in some}) > 1 else 1

    def _is_confirmed(self) -> bool:
        """Whether a real query listed something that another probe did not."""
        shown = {page: {self._key(p) for p in pieces} for page, pieces in self.pieces.items()}
        if self._is_restless and len(set(map(len, self.pieces.values()))) == 1:
            return False
        # An error page lacks the sidebar too, but a nonsense probe will have shown that.
        unmoved = {key for page, keys in shown.items() if page.sample.nonsense for key in keys}
        # What a real query shares with a nonsense one is no answer to it.
        moved = {
            page: keys - unmoved if page.sample.typed else keys for page, keys in shown.items()
        }
        return any(
            records - others and self._may_confirm(page, other)
            for page, records in moved.items()
            for other, others in shown.items()
            if others or other.sample.nonsense or (other.sample.typed and records - unmoved)
        )

    @cached_property
    def _is_restless(self) -> bool:
        """Whether it is there and changes with nothing to find, as a sidebar of picks does."""
        idle = [found for p, found in self.pieces.items() if p.is_form or p.sample.nonsense]
        changes = all(idle) and len({frozenset(map(self._key, found)) for found in idle}) > 1
        is_counted = any(len(found) in page.announced for page, found in self.pieces.items())
        return changes and not is_counted and not self._is_table()

    def _key(self, piece: Piece) -> str:
        """What tells a member from others: its link, or its text without any query's echo.

        A typed word may also stand in the page's own text, so all pages lose the same words.
        """
        typed = [text for page in self.pieces for text in page.sample.typed]
        return piece.links.get(self.link) or without(" ".join(piece.texts), typed)

    def _may_confirm(self, page: Evidence, other: Evidence) -> bool:
        if not page.is_form:
            return not page.sample.nonsense
        # Any front page has lists that a result page lacks.
        same_page = Address.of(page.page.url).path == Address.of(other.page.url).path
        return same_page and self._is_table()

    def _is_table(self) -> bool:
        first = self.members[0].nodes[0]
        return first.tag == "tr" and bool(_HEADED(first))

    def is_credible(self) -> bool:
        """Whether the best candidate is good enough: every page has some list."""
        if self._are_labelled_fields() or self._is_furniture():
            return False
        if max(map(len, self.lists)) == 1 and not self._is_table():
            counted = any(1 in page.announced for page in self.pieces)
            return counted or (self.linked > 0.85 and not self.aside and self._is_confirmed())
        if not self._is_table() and self.linked < 0.5 and not self._is_substantial():
            return False
        if self._is_confirmed():
            return self.aside < 0.5 or not self._is_bare()
        answered = self.linked > 0.85 and any(
            p.sample.typed and found for p, found in self.pieces.items()
        )
        several = max(map(len, self.lists)) > (1 if answered else 3) or self._is_table()
        return self.aside < 0.5 and several and (not self._is_bare() or self._are_many_links())

    def _are_many_links(self) -> bool:
        return self.linked > 0.85 and max(map(len, self.lists)) >= 10

    def _is_substantial(self) -> bool:
        """Whether members without links or a header are more than a few lines of message."""
        if any(
            words.says_no_match(t) or words.says_too_many(t)
            for p in self.members[:3]
            for t in p.texts
        ):
            return max(map(len, self.lists)) > 4
        counted = any(len(found) in page.announced for page, found in self.pieces.items() if found)
        return counted or max(map(len, self.lists)) > (3 if self._is_bare() else 1)

    def _is_furniture(self) -> bool:
        """Whether the no-match page shows much the same."""
        barren = {self._key(p) for page, found in self.pieces.items() if page.barren for p in found}
        others = [
            self._key(p) for page, found in self.pieces.items() if not page.barren for p in found
        ]
        return fmean(key in barren for key in others) >= 0.5

    def result(self) -> RecordList:
        span = max([1 + self.run, *(len(piece.nodes) for piece in self.members)])
        return RecordList(self.xpath, span, self._is_confirmed())


def _has_label(piece: Piece) -> bool:
    """Whether this is one line of a form, or of a record's own page: "Year:" and a value."""
    first = piece.nodes[0]
    if first.tag == "tr" and len(first) == 2:
        return first[0].tag == "th" or "".join(first[0].itertext()).strip().endswith(":")
    return first.find(".//label") is not None and len(piece.texts) < 3


def _is_pager(piece: Piece) -> bool:
    turns = sum(bool(words.PAGER_TEXT.fullmatch(text)) for text in piece.texts)
    return not piece.links and turns == len(piece.texts) and "a" in piece.shape
