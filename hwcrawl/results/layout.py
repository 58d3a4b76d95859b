"""What has been learned of a site's result pages, and the reading of a page with it.

A page is read in two steps. The records are read and emptied. The total, the pager and any
message are then looked for in what is left.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

from scrapy.http import Response

from hwcrawl.query import Acceptance, Precision, Total
from hwcrawl.results import jsonreply, totals, words
from hwcrawl.results.acceptance import (
    Judgement,
    MessageKind,
    gist,
    judge,
    marked_errors,
    mask_suggestions,
    new_lines,
)
from hwcrawl.results.arrays import PREFIX
from hwcrawl.results.controls import Clickable
from hwcrawl.results.details import details
from hwcrawl.results.page import Page, text_of
from hwcrawl.results.paging import PagingControls
from hwcrawl.results.reading import Action, Link, Reading, Row
from hwcrawl.results.recent import RecentPages
from hwcrawl.results.record_list import RecordList
from hwcrawl.results.rows import count_links
from hwcrawl.results.urls import Address, resolve
from hwcrawl.results.walls import query_fault
from hwcrawl.results.xpaths import select, value

_FEW_LINKS = 2
_SHORT_MESSAGE = 3
"""The most new lines that can be a message. More may be records in a form not yet learned."""
_TAKEN_APART: RecentPages[tuple[Page, list[Row], bool]] = RecentPages()


@dataclass(frozen=True)
class Layout(RecordList):
    """Plain data. `Layout()` knows no site, and reads all but the records by general rules."""

    count: str = ""
    """The user's selector for the total. Without one it is found by its words."""
    next: str = ""
    """The user's selector for the next page's link or button."""
    others: tuple[Layout, ...] = ()
    """Further lists of records, in another markup."""
    standing_rows: frozenset[str] = frozenset()
    """The keys of rows that `record` selects on every page, and that are no records."""
    volatile: frozenset[str] = frozenset()
    confirmed: bool = False
    """Experiment has shown that `record` holds the answer to the query."""
    confidence: float = 0
    """From 0 to 1, how likely it is that `record` selects records, and not a menu or prose."""

    total_cues: frozenset[str] = frozenset()
    total_decoys: frozenset[str] = frozenset()
    usual_lines: frozenset[str] = frozenset()
    """The gist of what the site says whatever the query."""
    no_match_lines: frozenset[str] = frozenset()
    no_match_status: int = 0
    """The no-match page's HTTP status; 0 until one is seen."""
    suggests: bool = False
    """The no-match page lists other records in the place of the results."""
    own_page: str = ""
    """A pattern for the addresses of the records' own pages."""
    link_mark: str = ""
    """A text that those addresses share."""
    spare_links: int = 0
    """The most such links seen outside the records. More may be a list not yet learned."""

    @property
    def signature(self) -> list[object]:
        """Plain data that changes if stored pages would now give other records or totals."""
        selectors = [self.record, self.link, self.count, self.next, dict(self.columns)]
        learned = [
            sorted(each)
            for each in (
                self.standing_rows,
                self.total_cues,
                self.total_decoys,
                self.no_match_lines,
            )
        ]
        return [*selectors, *learned, *(other.signature for other in self.others)]

    def read(
        self, response: Response, typed: Sequence[str] = (), page: int | None = None
    ) -> Reading:
        """Read a result page. `page` is its number from 0, for pagers that do not show it."""
        if fault := query_fault(response):
            return Reading(acceptance=Acceptance.REJECTED, message=fault)
        if response.status >= 500 or response.status in (401, 403, 407, 408, 429):
            return Reading(acceptance=Acceptance.FAILED, message=f"HTTP {response.status}")
        if (data := jsonreply.load_data(response)) is not None:
            reading = jsonreply.read_json(data, self.record, response)
        else:
            reading = self._read_html(response, typed, page)
        if response.status < 400 or reading.rows or response.status == self.no_match_status:
            return reading
        if response.status in (404, 410) and not self.no_match_status and reading.total == Total(0):
            return reading
        message = reading.message or f"HTTP {response.status}"
        return Reading(acceptance=Acceptance.REJECTED, message=message, overflow=reading.overflow)

    def _read_html(self, response: Response, typed: Sequence[str], index: int | None) -> Reading:
        page, rows, whole = self.take_apart(response)
        if not rows or self.suggests:
            mask_suggestions(page, typed)
        lines = page.lines()
        if (not rows or self.suggests) and self._is_no_match_page(lines, typed):
            rows = []
        # A record's own page may hold a table of its fields where the list would stand.
        elif not (rows and (index or any(row.url for row in rows))) and self._is_own_page(page):
            return Reading((Row(details(response), page.url),), Total(1), single=True)
        if rows:
            whole &= count_links(page, self.link_mark) <= self.spare_links + _FEW_LINKS
            reading = self._with_rows(page, rows, lines, typed, index)
        else:
            reading = self._without_rows(page, lines, typed, index)
        return reading if whole and not page.truncated else replace(reading, fits=False)

    def next_turn(
        self, response: Response, typed: Sequence[str] = (), index: int | None = 0
    ) -> Action | None:
        """The way to the next page, even if the records cannot be read yet."""
        page, rows, _ = self.take_apart(response)
        return self._turn(page, typed, len(rows), index)

    def take_apart(self, response: Response) -> tuple[Page, list[Row], bool]:
        """A page without its records, followed by what `take_rows` gives."""

        def take_anew() -> tuple[Page, list[Row], bool]:
            page = Page(response)
            return page, *self.take_rows(page)

        variant = response.url, response.status, self._row_rules
        page, rows, whole = _TAKEN_APART.get_or_make(response, variant, take_anew)
        return page.copy(), rows.copy(), whole

    @cached_property
    def _row_rules(self) -> str:
        """All that `take_rows` depends on. A layout that is learned again often has the same."""
        of_list = [getattr(self, field.name) for field in fields(RecordList)]
        has_learned_columns = self.columns is self.template.columns
        others = [other._row_rules for other in self.others]
        return repr((of_list, has_learned_columns, self.standing_rows, others))

    def take_rows(self, page: Page) -> tuple[list[Row], bool]:
        """Take the records out of `page`. Also says whether none seems to have been missed."""
        if not self.record or self.record.startswith(PREFIX):
            return [], True
        rows, whole = self.take_list(page)
        for key in self.standing_rows:  # once each: a promoted record may also be a match
            if (row := next((row for row in rows if row.key == key), None)) is not None:
                rows.remove(row)
        for other in self.others:
            listed = {row.url for row in rows}
            rows += [row for row in other.take_rows(page)[0] if row.url not in listed]
        return rows, whole

    def _with_rows(
        self, page: Page, rows: list[Row], lines: list[str], typed: Sequence[str], index: int | None
    ) -> Reading:
        action = self._turn(page, typed, len(rows), index)
        more = action is not None
        mentions = totals.mentions(totals.counting_lines(lines, self.total_cues), typed)
        total = self._total(page, mentions, len(rows), more=more)
        cap = totals.read_cap(mentions, len(rows), more=more)
        if cap and total and total.precision is Precision.STATED and total.number < cap:
            cap = None  # a standing notice, which this query did not reach
        reached = cap and (more or index or len(rows) >= cap or total)
        new = [line for line in lines if gist(line) not in self.usual_lines]
        warning = next((line for line in new if words.says_too_many(line)), "")
        errors = marked_errors(page.root, new, fields_only=True) if new and not warning else []
        return Reading(
            tuple(rows),
            total,
            overflow=bool(warning or reached),
            cap=cap,
            acceptance=Acceptance.REJECTED if errors else Acceptance.ACCEPTED,
            message=errors[0] if errors else warning,
            next=action,
            # A selector learned from single matches may take a whole list for one record.
            fits=not (len(rows) == 1 and index == 0 and total and total.number > 1 and not more),
        )

    def _without_rows(
        self, page: Page, lines: list[str], typed: Sequence[str], index: int | None
    ) -> Reading:
        new = new_lines(lines, typed, self.usual_lines)
        verdict = judge(page, new, typed, self.no_match_lines)
        mentions = totals.mentions(totals.counting_lines(lines, self.total_cues), typed)
        if verdict.kind is MessageKind.REFUSED:
            return Reading(acceptance=Acceptance.REJECTED, message=verdict.message)
        total = self._total(page, mentions, 0, more=False)
        if verdict.kind is MessageKind.TOO_MANY:
            cap = totals.read_cap(mentions, 0, more=True)
            return Reading(total=total, overflow=True, cap=cap, message=verdict.message)
        if verdict.kind is MessageKind.NO_MATCH and not self._contradicts(new, typed):
            return Reading(total=Total(0), message=verdict.message)
        if total and total.number:  # an empty page in the middle still leads on
            return Reading(
                total=total, next=PagingControls(page, typed, 0, index).next(), fits=False
            )
        if total:
            return Reading(total=total)
        reading = self._unexplained(page, verdict, new, index)
        # A site that filters each page after cutting it may be left with an empty one.
        is_blank = bool(index) and reading.fits and not reading.message
        onward = self._turn(page, typed, 0, index) if is_blank else None
        return replace(reading, next=onward) if isinstance(onward, Link) else reading

    def _contradicts(self, new: Sequence[str], typed: Sequence[str]) -> bool:
        """Whether a page that says "no results" somewhere reports or lists some elsewhere."""
        other = [line for line in new if gist(line, typed) not in self.no_match_lines]
        counted = any(
            m.number and m.score(0) > 3 and not m.is_excluded for m in totals.mentions(other)
        )
        return counted or (bool(self.no_match_lines) and len(other) > 4 * _SHORT_MESSAGE)

    def _unexplained(
        self, page: Page, verdict: Judgement, new: Sequence[str], index: int | None
    ) -> Reading:
        """A page with no records that gives no reason in any words or markup that we know."""
        if not self.usual_lines:
            return Reading()
        titles = (text for link in page.root.iter("a") if len(text := text_of(link)) > 10)
        if len(new) > _SHORT_MESSAGE or any(line.startswith(t) for t in titles for line in new):
            return Reading(fits=False)
        # Unlike the site's no-match page, whether that has a message or has none.
        if self.no_match_status and (self.no_match_lines or verdict.message) and not index:
            return Reading(acceptance=Acceptance.REJECTED, message=verdict.message)
        return Reading(message=verdict.message)

    def _total(
        self, page: Page, mentions: Sequence[totals.Mention], rows: int, *, more: bool
    ) -> Total | None:
        if self.count:
            return totals.given_total(value(self.count, page.root))
        cues, decoys = self.total_cues, self.total_decoys
        return totals.read_total(mentions, rows, more=more, cues=cues, decoys=decoys)

    def _turn(
        self, page: Page, typed: Sequence[str], rows: int, index: int | None
    ) -> Action | None:
        return (
            self._given_next(page) if self.next else PagingControls(page, typed, rows, index).next()
        )

    def _given_next(self, page: Page) -> Action | None:
        if found := select(self.next, page.root):
            control = Clickable(next(found[0].iter("a", "button", "input"), found[0]), page)
            is_rendered = control.click.element is not None
            action = control.click if is_rendered else control.action() or control.click
            return None if control.is_disabled else action
        url = resolve(page.base, value(f"({self.next})[1]", page.root))
        return Link(url) if url else None

    def _is_no_match_page(self, lines: Sequence[str], typed: Sequence[str]) -> bool:
        telling = set(filter(words.says_no_match, self.no_match_lines)) or self.no_match_lines
        return bool(telling) and telling <= {gist(line, typed) for line in lines}

    def _is_own_page(self, page: Page) -> bool:
        if not self.own_page or page.status != 200:
            return False
        return bool(re.fullmatch(self.own_page, Address.of(page.url).outline))
