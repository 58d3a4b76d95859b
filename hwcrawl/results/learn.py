"""Learning a `Layout` from the pages that probes returned.

First the record list, then its columns and link; then, with those records taken out, any second
list; and last what the rest of the page says (see `voice`).
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hwcrawl.outcome import UsageError
from hwcrawl.results import jsonreply
from hwcrawl.results.columns import Listing, as_link, keep_names, learn_columns
from hwcrawl.results.evidence import Evidence, gather
from hwcrawl.results.fields import stems_of
from hwcrawl.results.layout import Layout
from hwcrawl.results.lists import find_list, given_list
from hwcrawl.results.page import Element, Page, text_of
from hwcrawl.results.reading import Sample
from hwcrawl.results.records import TAKEN, as_elements
from hwcrawl.results.rows import bears_mark, count_links
from hwcrawl.results.tables import header_above, heads_the_rest, titles
from hwcrawl.results.urls import common_mark
from hwcrawl.results.voice import with_voice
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
    pages = [Page(sample.response) for sample in samples]
    layout = _learn_list(gather(samples, pages), chosen, previous)
    if layout is None:
        return None
    if layout.confirmed and "record" not in chosen:
        layout = _with_other_lists(layout, samples, pages, previous)
    layout = replace(layout, count=chosen.get("count", ""), next=chosen.get("next", ""))
    return with_voice(layout, samples)


def learn_messages(samples: Sequence[Sample]) -> Layout:
    """A layout without records, which tells rejections from "no match" before any is seen."""
    return with_voice(Layout(), samples)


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


def _learn_list(
    pages: Sequence[Evidence], chosen: Mapping[str, Any], previous: Layout | None
) -> Layout | None:
    found = given_list(pages, chosen["record"]) if "record" in chosen else find_list(pages)
    if found is None:
        return None
    layout = Layout(found.xpath, found.span, confirmed=found.confirmed or "record" in chosen)
    layout = _with_columns(layout, pages, chosen, previous)
    return layout if layout.columns or layout.link else None


def _with_other_lists(
    layout: Layout, samples: Sequence[Sample], pages: Sequence[Page], previous: Layout | None
) -> Layout:
    """Add the lists in another markup that hold further records, such as matches by title."""
    earlier = [previous, *previous.others] if previous else []
    unseen = [old for old in earlier if not any(select(old.record, page.root) for page in pages)]
    listed = [_addresses(layout, page) for page in pages]
    mark = common_mark(set().union(*listed))
    if not mark:
        return layout
    lists, spare = [layout], 0
    if len({count_links(page, mark) for page in pages}) > 1:
        lists += _second_list(gather(samples, pages), listed, mark, previous)
    if previous and previous.link_mark == mark:
        lists += [Layout(o.record, o.span, o.columns, link=o.link, confirmed=True) for o in unseen]
        spare = previous.spare_links
    first, *others = sorted(lists, key=lambda each: -len(each.columns))
    return replace(first, others=tuple(others), link_mark=mark, spare_links=spare)


def _second_list(
    pages: Sequence[Evidence], listed: Sequence[set[str]], mark: str, previous: Layout | None
) -> Iterator[Layout]:
    other = _learn_list(pages, {}, previous)
    if other is None or not other.confirmed or _holds_records(other, pages):
        return
    found = [_addresses(other, evidence.page) for evidence in pages]
    # Where the page's count agrees with the first list, a second is no part of the answer.
    adds = any(
        urls - first and len(first) not in page.announced and not page.is_form
        for urls, first, page in zip(found, listed, pages, strict=True)
    )
    elsewhere = any(urls for urls, page in zip(found, pages, strict=True) if page.barren)
    if adds and not elsewhere and all(bears_mark(url, mark) for urls in found for url in urls):
        yield other


def _holds_records(layout: Layout, pages: Sequence[Evidence]) -> bool:
    """Whether these are only wrappers, such as of the first list and its sort links."""
    members = (member for page in pages for member in select(layout.record, page.page.root))
    return any(member.find(f".//*[@{TAKEN}]") is not None for member in members)


def _addresses(layout: Layout, page: Page) -> set[str]:
    return {row.url for row in layout.take_rows(page)[0] if row.url}


def _with_columns(
    layout: Layout, pages: Sequence[Evidence], chosen: Mapping[str, Any], previous: Layout | None
) -> Layout:
    starts = {p: found for p in pages if not p.barren and (found := _starts(layout, p.page))}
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
    # The form's page may have other tables beside its list, so the answers' headers come first.
    answered = [names for page, names in by_page.items() if names and not page.is_form]
    kinds = Counter(answered or by_page.values())
    headers = max(kinds, key=lambda titles: (len(titles), kinds[titles]), default=())
    listings = [
        Listing(page.page.base, records)
        for page, found in shown.items()
        if (by_page[page] == headers or not (by_page[page] or page.is_form))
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


def _starts(layout: Layout, page: Page) -> list[Element]:
    """The records' first elements, without a pager that stands above a table's header."""
    found = select(layout.record, page.root)
    is_above = layout.span == 1 and len(found) > 1 and found[0].find("td[@colspan]") is not None
    return found[1:] if is_above and len(found[0]) == 1 < len(found[1]) else found


def _headers(
    starts: Mapping[Evidence, Sequence[Element]], shown: Mapping[Evidence, Sequence[Element]]
) -> dict[Evidence, tuple[str, ...]]:
    """Each page's column titles: from the row above the records, or from the first of them."""
    found = {page: header_above(starts[page][0], len(rows[0])) for page, rows in shown.items()}
    longest = max(shown.values(), key=len, default=None)
    if longest is None or any(found[page] for page, rows in shown.items() if rows is longest):
        return found
    names = titles(longest[0])
    alike = [rows for rows in shown.values() if len(rows[0]) == len(names)]
    # One wordy first row over many different second ones is a header, however it is marked up.
    seconds = {text_of(row) for rows in alike for row in rows[1:2]}
    wordy = longest[0].tag == "tr" and not re.search(r"\d", text_of(longest[0]))
    is_header = (wordy and len(seconds) > 2) or heads_the_rest(longest)
    if is_header and all(titles(rows[0]) == names for rows in alike):
        found |= {page: names for page, rows in shown.items() if rows in alike}
    return found
