"""Learning a `Layout` from the pages that probes returned.

First the record list, then its columns and link, and last, with the records taken out of every
sample, what the rest of the page says: the total, the usual lines and the no-match message.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import Any

from hwcrawl.outcome import UsageError
from hwcrawl.results import jsonreply, totals, words
from hwcrawl.results.acceptance import Kind, gist, judge, new_lines
from hwcrawl.results.columns import Listing, as_link, keep_names, learn_columns
from hwcrawl.results.evidence import Evidence, gather
from hwcrawl.results.fields import stems_of
from hwcrawl.results.layout import Layout
from hwcrawl.results.lists import find_list, given_list
from hwcrawl.results.page import Element, Page, text_of
from hwcrawl.results.paging import Pager
from hwcrawl.results.reading import Row, Sample
from hwcrawl.results.records import as_elements
from hwcrawl.results.tables import header_above, heads_the_rest, titles
from hwcrawl.results.urls import Address
from hwcrawl.results.volatile import find_volatile
from hwcrawl.results.xpaths import from_user, select

SELECTORS = ("record", "columns", "link", "count", "next")
"""What a user may give."""
_RECORDS_A_PAGE = 60


def learn_layout(
    samples: Sequence[Sample],
    given: Mapping[str, Any] | None = None,
    previous: Layout | None = None,
) -> Layout | None:
    """The layout that the samples show, or None if they show no records.

    Selectors in `given` are kept. Columns keep the names that they had in `previous`.
    """
    chosen = check_selectors(given or {})
    samples = [sample for sample in samples if sample.response.status < 500]
    if layout := _learn_json(samples, chosen.get("record")):
        return layout
    pages = gather(samples)
    found = given_list(pages, chosen["record"]) if "record" in chosen else find_list(pages)
    if found is None:
        return None
    layout = Layout(found.xpath, found.span, confirmed=found.confirmed or "record" in chosen)
    layout = _with_columns(layout, pages, chosen, previous)
    if not layout.columns and not layout.link:
        return None
    layout = replace(layout, count=chosen.get("count", ""), next=chosen.get("next", ""))
    return _with_voice(layout, samples, [evidence.page for evidence in pages])


def learn_messages(samples: Sequence[Sample]) -> Layout:
    """A layout without records, which tells rejections from "no match" before any is seen."""
    return _with_voice(Layout(), samples, [Page(sample.response) for sample in samples])


def check_selectors(given: Mapping[str, Any]) -> dict[str, Any]:
    """The user's selectors as XPath. Raises `UsageError` for a wrong one."""
    checked: dict[str, Any] = {}
    for key, selector in given.items():
        if key not in SELECTORS:
            raise UsageError(f"{key!r} is not a selector; choose from {', '.join(SELECTORS)}")
        if not selector:
            continue
        if key == "columns":
            if not isinstance(selector, Mapping):
                raise UsageError("columns must be a table of names and selectors")
            checked[key] = {name: from_user(name, each) for name, each in selector.items()}
        elif key == "record" and str(selector).startswith(jsonreply.PREFIX):
            checked[key] = selector
        else:
            checked[key] = from_user(key, selector)
    return checked


def _learn_json(samples: Sequence[Sample], given: str | None) -> Layout | None:
    replies = [(s, data) for s in samples if (data := jsonreply.load(s.response)) is not None]
    paths = Counter(filter(None, (jsonreply.record_path(data) for _, data in replies)))
    is_json = given.startswith(jsonreply.PREFIX) if given else bool(paths)
    if not is_json:
        return None
    path = given or paths.most_common(1)[0][0]
    pages = [jsonreply.read_json(data, path, sample.response).rows for sample, data in replies]
    confirmed = any(rows != pages[0] for rows in pages)
    return Layout(path, confirmed=confirmed, volatile=find_volatile(pages))


def _with_columns(
    layout: Layout, pages: Sequence[Evidence], chosen: Mapping[str, Any], previous: Layout | None
) -> Layout:
    starts = {
        p: found for p in pages if not p.barren and (found := select(layout.record, p.page.root))
    }
    shown = {p: as_elements(found[:_RECORDS_A_PAGE], layout.span) for p, found in starts.items()}
    if layout.span == 1:
        by_page = _headers(starts, shown)
    else:
        by_page = {
            p: header_above(s[0], len(s[0])) if s[0].tag == "tr" else () for p, s in starts.items()
        }
        # The last run may have taken in whatever follows the list.
        shown = {page: found[:-1] for page, found in shown.items() if len(found) > 1} or shown
    # Pages whose columns differ are read by their own header, so learn from one kind.
    kinds = Counter(by_page.values())
    headers = max(kinds, key=lambda titles: (len(titles), kinds[titles]), default=())
    listings = [
        Listing(page.page.base, records)
        for page, found in shown.items()
        if by_page[page] in (headers, ())
        and (records := [r for r in found if text_of(r) and (not headers or titles(r) != headers)])
    ]
    records = [record for listing in listings for record in listing.records]
    stems = stems_of([text for page in pages for text in page.sample.typed])
    columns, link = learn_columns(listings, headers, stems) if records else ({}, "")
    if previous and not headers:
        columns = keep_names(columns, previous.columns, records)
    if "link" in chosen:
        link = as_link(chosen["link"], records)
    return replace(
        layout,
        columns=chosen.get("columns", columns),
        link=link,
        headers=headers if layout.span == 1 and "columns" not in chosen else (),
    )


def _headers(
    starts: Mapping[Evidence, Sequence[Element]], shown: Mapping[Evidence, Sequence[Element]]
) -> dict[Evidence, tuple[str, ...]]:
    """Each page's column titles: from the row above the records, or from the first of them."""
    found = {page: header_above(starts[page][0], len(rows[0])) for page, rows in shown.items()}
    firsts = {titles(rows[0]) for rows in shown.values()}
    if any(found.values()) or len(firsts) != 1:
        return found
    # One wordy first row over many different second ones is a header, however it is marked up.
    longest = max(shown.values(), key=len)
    seconds = {text_of(row) for rows in shown.values() for row in rows[1:2]}
    wordy = longest[0].tag == "tr" and not re.search(r"\d", text_of(longest[0]))
    is_header = (wordy and len(seconds) > 2) or heads_the_rest(longest)
    return dict.fromkeys(shown, firsts.pop() if is_header else ())


def _with_voice(layout: Layout, samples: Sequence[Sample], pages: Sequence[Page]) -> Layout:
    """Add what the pages say around their records. This takes the pages apart."""
    rows = [layout.take_rows(page)[0] for page in pages]
    lines = [page.lines() for page in pages]
    said = [
        {gist(line, s.typed) for line in found} for s, found in zip(samples, lines, strict=True)
    ]
    usual = _usual_lines(samples, rows, said)
    no_match: list[set[str]] = []
    for i, (sample, page) in enumerate(zip(samples, pages, strict=True)):
        new = new_lines(lines[i], sample.typed, usual)
        kind = judge(page, new, sample.typed, ()).kind if sample.nonsense else Kind.REFUSED
        if kind is Kind.NO_MATCH or (kind is Kind.UNKNOWN and not rows[i] and page.status < 400):
            no_match.append({gist(line, sample.typed) for line in new})
            suggests = bool(rows[i]) and any(found and found != rows[i] for found in rows)
            layout = replace(layout, no_match_status=page.status, suggests=suggests)
            rows[i] = []
    cues, decoys = totals.learn_cues(
        [
            totals.Observation(
                totals.mentions(lines[i], sample.typed),
                len(rows[i]),
                bool(rows[i])
                and Pager(pages[i], sample.typed, len(rows[i]), None).next() is not None,
                asked=bool(sample.typed),
            )
            for i, sample in enumerate(samples)
        ]
    )
    no_match_lines = frozenset(set.intersection(*no_match) if no_match else ())
    return replace(
        layout,
        volatile=find_volatile([found for found in rows if found]),
        total_cues=cues,
        total_decoys=decoys,
        usual_lines=frozenset(usual),
        no_match_lines=no_match_lines,
        suggests=layout.suggests and bool(no_match_lines),
        own_page=_own_page(rows, samples),
    )


def _usual_lines(
    samples: Sequence[Sample], rows: Sequence[Sequence[Row]], said: Sequence[set[str]]
) -> set[str]:
    """The lines of the form's page and of pages with records, which cannot be a refusal."""
    usual: set[str] = set()
    for sample, found, lines in zip(samples, rows, said, strict=True):
        if not sample.nonsense and (found or (sample is samples[0] and not sample.typed)):
            passing = words.says_too_many if found else words.says_no_match
            usual.update(filterfalse(passing, lines))
    return usual


def _own_page(rows: Sequence[Sequence[Row]], samples: Sequence[Sample]) -> str:
    """A pattern for the outlines of the records' addresses that no search page matches."""
    outlines = {Address.of(row.url).outline for found in rows for row in found if row.url}
    patterns = set()
    for outline in outlines:
        path, _, params = outline.partition("?")
        first, *rest = path.removeprefix("/").split("/")
        opening = re.escape(first) if (rest or params) and not first.isdigit() else "[^/]+"
        patterns.add(f"/{opening}{'/.+' if any(rest) else '/?'}\\?{re.escape(params)}")
    searches = [
        Address.of(sample.response.url).outline
        for sample, found in zip(samples, rows, strict=True)
        if found or sample.nonsense or not sample.typed
    ]
    usable = [p for p in sorted(patterns)[:5] if not any(re.fullmatch(p, s) for s in searches)]
    return "|".join(usable)
