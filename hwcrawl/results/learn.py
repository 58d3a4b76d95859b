"""Learning a `Layout` from the pages that probes returned.

First the record list, then its columns and link; then, with those records taken out, any second
list; and last what the rest of the page says (see `boilerplate`).
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from hwcrawl.outcome import UsageError
from hwcrawl.results import jsonreply
from hwcrawl.results.arrays import PREFIX, record_path
from hwcrawl.results.boilerplate import with_boilerplate
from hwcrawl.results.columns import learn_template
from hwcrawl.results.layout import Layout
from hwcrawl.results.list_choice import FoundList, find_list
from hwcrawl.results.list_on_page import Header, ListOnPage, select_rows
from hwcrawl.results.page import Element, Page, text_of
from hwcrawl.results.reading import Row, Sample
from hwcrawl.results.records import TAKEN, ListItem, learn_grouping
from hwcrawl.results.rows import bears_mark, count_links
from hwcrawl.results.tables import header_above, heads_the_rest, squared, titles
from hwcrawl.results.urls import common_mark
from hwcrawl.results.volatile import find_volatile
from hwcrawl.results.weights import WeighedPage, weigh_pages
from hwcrawl.results.xpaths import from_user, select

SELECTORS = ("record", "columns", "link", "count", "next")
"""What a user may give."""
_RECORDS_A_PAGE = 60
"""Learned from, together with as many more that are built in some other way."""
_CELLS_A_PAGE = 5000
_LIKELY = 0.5
_RUN_SHARE = 0.2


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
    layout = _learn_list(samples, None, chosen, previous)
    if layout is None:
        return None
    if (layout.confirmed or len(samples) == 1) and "record" not in chosen:
        layout = _with_other_lists(layout, samples, previous)
    layout = replace(layout, count=chosen.get("count", ""), next=chosen.get("next", ""))
    return with_boilerplate(layout, samples)


def learn_messages(samples: Sequence[Sample]) -> Layout:
    """A layout without records, which tells rejections from "no match" before any is seen."""
    return with_boilerplate(Layout(), samples)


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
        elif key == "record" and str(selector).startswith(PREFIX):
            checked[key] = selector
        else:
            checked[key] = from_user(key, selector)
    return checked


def _learn_json(samples: Sequence[Sample], given: str | None) -> Layout | None:
    replies = [(s, data) for s in samples if (data := jsonreply.load_data(s.response)) is not None]
    paths = Counter(filter(None, (record_path(data) for _, data in replies)))
    is_json = given.startswith(PREFIX) if given else bool(paths)
    if not is_json:
        return None
    path = given or paths.most_common(1)[0][0]
    pages = [jsonreply.read_json(data, path, sample.response).rows for sample, data in replies]
    # A site that lists its matches as data may say in a web page that there are none.
    has_no_data = sum(bool(each.typed) for each in samples) > sum(bool(s.typed) for s, _ in replies)
    confirmed = any(rows != pages[0] for rows in pages) or (has_no_data and any(pages))
    listings = [(sample.typed, rows) for (sample, _), rows in zip(replies, pages, strict=True)]
    return Layout(path, confirmed=confirmed, confidence=1, volatile=find_volatile(listings))


def _learn_list(
    samples: Sequence[Sample],
    taken: Layout | None,
    chosen: Mapping[str, Any],
    previous: Layout | None,
) -> Layout | None:
    """The best list that is left once that of the layout `taken` has been read."""
    weighed = weigh_pages(samples, _parsed(samples, taken))
    found = FoundList(chosen["record"], True, 1) if "record" in chosen else find_list(weighed)
    if found is None:
        return None
    # Weighing has shortened the long lists, whose last records may have fields of their own.
    pages = {
        page: each
        for page, each in zip(_parsed(samples, taken), weighed, strict=True)
        if not each.is_empty
    }
    headers = _learn_header(found.selector, pages)
    lists = [ListOnPage(page, found.selector, headers, looks_above=True) for page in pages]
    # A front page may list something else in the same markup.
    answers = [each for each in lists if each.selected and not pages[each.page].is_form]
    lists = answers if answers and headers else lists
    typed = [text for sample in samples for text in sample.typed]
    grouping = learn_grouping((each.region for each in lists), typed)
    examples = [(each, item) for each in lists for item in _varied(each.region.cut(grouping)[0])]
    # A record that every probe has found again would make its own name look like boilerplate.
    if len({item.block.text for _, item in examples}) == 1:
        examples = [(each, item) for each, item in examples if each is examples[0][0]]
    layout = Layout(found.selector, confirmed=found.confirmed, confidence=found.confidence)
    if examples:
        with_siblings = sum(bool(i.trailers) or len(i.block.elements) > 1 for _, i in examples)
        is_run = with_siblings >= _RUN_SHARE * len(examples)
        template = learn_template(
            examples, typed, previous.template if previous else None, is_run=is_run
        )
        layout = replace(layout, grouping=grouping, template=template, is_run=is_run)
    link = _as_link(chosen["link"]) if "link" in chosen else layout.template.link
    layout = replace(
        layout, columns=chosen.get("columns", layout.template.columns), link=link, headers=headers
    )
    return layout if layout.columns or layout.link else None


def _parsed(samples: Sequence[Sample], taken: Layout | None) -> list[Page]:
    responses = (sample.response for sample in samples)
    return [taken.take_apart(each)[0] if taken else Page(each) for each in responses]


def _varied(items: Sequence[ListItem]) -> list[ListItem]:
    """The first records, and any later one that has a kind of element or line new to them."""
    width = len(items[0].element) if items else 0
    first = min(_RECORDS_A_PAGE, _CELLS_A_PAGE // (width + 1) + 2)
    chosen = [item for item in items[:first] if not item.block.is_blank]
    builds = set(map(_build, chosen))
    for item in items[first:]:
        build = _build(item)
        if build not in builds and len(builds) < 2 * first and not item.block.is_blank:
            builds.add(build)
            chosen.append(item)
    return chosen


def _build(item: ListItem) -> object:
    """A record's tags, and which of them have text."""
    blocks = (*item.headings, item.block, *item.trailers)
    elements = [inner for block in blocks for top in block.elements for inner in top.iter()]
    return tuple(
        (each.tag, bool(each.text and each.text.strip()), bool(each.tail and each.tail.strip()))
        for each in elements
    )


def _as_link(selector: str) -> str:
    """A user's link selector, which may name the link or its address."""
    names_address = re.search(r"@[\w-]+\)?(?:\[\d+\])?\)*$", selector)
    return selector if names_address else f"(({selector})/descendant-or-self::a/@href)[1]"


def _with_other_lists(layout: Layout, samples: Sequence[Sample], previous: Layout | None) -> Layout:
    """Add the lists in another markup that hold further records, such as matches by title."""
    taken = [layout.take_apart(sample.response) for sample in samples]
    pages = [page for page, _, _ in taken]
    listed = [_addresses(rows) for _, rows, _ in taken]
    mark = common_mark(set().union(*listed))
    if not mark:
        return layout
    lists, spare = [layout], 0
    if _may_answer([count_links(page, mark) for page in pages]):
        weighed = weigh_pages(samples, pages)
        is_in_content = _may_answer([_links_in_content(page, mark) for page in weighed])
        other = _learn_list(samples, layout, {}, previous) if is_in_content else None
        if (
            other
            and (other.confirmed or len(pages) == 1)
            and other.confidence >= _LIKELY
            and _adds_records(other, weighed, listed, mark)
        ):
            lists.append(other)
    if previous and previous.link_mark == mark:
        roots = [page.root for page in _parsed(samples, None)]
        earlier = [previous, *previous.others]
        unseen = [old for old in earlier if not any(select(old.record, root) for root in roots)]
        lists += [replace(old, others=(), standing_rows=frozenset()) for old in unseen]
        spare = previous.spare_links
    first, *others = sorted(lists, key=lambda each: -len(each.columns))
    return replace(first, others=tuple(others), link_mark=mark, spare_links=spare)


def _may_answer(links_left: Sequence[int]) -> bool:
    """Whether the links that each page has outside its list change with the query."""
    return len(set(links_left)) > 1 or (len(links_left) == 1 and links_left[0] > 0)


def _links_in_content(page: WeighedPage, mark: str) -> int:
    """A sidebar may change with the query and link as the records do, yet holds no matches."""
    is_list_aside = any(element.get(TAKEN) is not None for element in page.aside)
    links = (a for a in page.page.root.iter("a") if is_list_aside or a not in page.aside)
    return sum(bears_mark(link.get("href", ""), mark) for link in links)


def _adds_records(
    other: Layout, pages: Sequence[WeighedPage], listed: Sequence[set[str]], mark: str
) -> bool:
    """Whether a second list is part of the answer. `listed` are the first one's addresses."""
    members = (member for page in pages for member in select(other.record, page.page.root))
    if any(member.find(f".//*[@{TAKEN}]") is not None for member in members):
        return False  # These only wrap the first list, and its sort links.
    found = [_addresses(other.take_rows(page.page)[0]) for page in pages]
    # Where the page's count agrees with the first list, a second is no part of the answer.
    adds = any(
        urls - first and len(first) not in page.announced and not (page.is_form and len(pages) > 1)
        for urls, first, page in zip(found, listed, pages, strict=True)
    )
    elsewhere = any(urls for urls, page in zip(found, pages, strict=True) if page.is_empty)
    return adds and not elsewhere and all(bears_mark(url, mark) for urls in found for url in urls)


def _addresses(rows: Sequence[Row]) -> set[str]:
    return {row.url for row in rows if row.url}


def _learn_header(record: str, pages: Mapping[Page, WeighedPage]) -> Header:
    """The titles of the list's columns: from the row above the records, or from the first."""
    selected = {page: rows for page in pages if (rows := select_rows(record, page.root)[:20])}
    shown = {page: squared(rows) for page, rows in selected.items()}
    found = {page: header_above(selected[page][0], len(rows[0])) for page, rows in shown.items()}
    # The form's page may have other tables beside its list, so the answers' headers come first.
    answered = [names for page, names in found.items() if names and not pages[page].is_form]
    longest = max(shown.values(), key=len, default=None)
    if not answered and longest and _is_headed_by_first(longest, list(shown.values())):
        return titles(longest[0])
    kinds = Counter(answered or found.values())
    return max(kinds, key=lambda names: (len(names), kinds[names]), default=())


def _is_headed_by_first(longest: Sequence[Element], lists: Sequence[Sequence[Element]]) -> bool:
    names = titles(longest[0])
    alike = [rows for rows in lists if len(rows[0]) == len(names)]
    # One wordy first row over many different second ones is a header, however it is marked up.
    seconds = {text_of(row) for rows in alike for row in rows[1:2]}
    is_wordy = longest[0].tag == "tr" and not re.search(r"\d", text_of(longest[0]))
    is_header = (is_wordy and len(seconds) > 2) or heads_the_rest(longest)
    return is_header and all(titles(rows[0]) == names for rows in alike)
