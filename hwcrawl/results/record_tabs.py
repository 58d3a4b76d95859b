"""The further tabs of a record's own page, and the one page that they make together.

A tab is a link that names this record and no other, in a bar where one entry is the page in view.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from scrapy.http import Response

from hwcrawl.languages import phrases
from hwcrawl.results.naming import numbered
from hwcrawl.results.page import Element, Page, names_of, text_of
from hwcrawl.results.record_page import RecordPage
from hwcrawl.results.siblings import is_marked, row_of
from hwcrawl.safety import PageLinks
from hwcrawl.safety.commands import chooses_the_action
from hwcrawl.urls import looks_like_file, parameters_of, resolve, without_session

_TAB_BAR = re.compile(r"(?<![a-z])(?:sub)?tab(?:s|list|bar|nav)?(?![a-z])")
_CHOOSES_A_TAB = re.compile(r"tab(?!le)|view|section|panel", re.IGNORECASE)
_BUTTON = re.compile(r"btn|button")
_COUNT = re.compile(r"\s*\(\d+\)$")


def further_tabs(response: Response, own_url: str) -> Iterator[tuple[str, str]]:
    """The label and address of each tab on this page of the record at `own_url`."""
    page = Page(response)
    links = PageLinks(page.root, page.url)
    for link in page.root.iterfind(".//a[@href]"):
        url, label = _address(page, link), _COUNT.sub("", text_of(link))
        if not (label and _names_only(url, own_url)) or _is_here(page, url):
            continue
        is_download = looks_like_file(url) or phrases("export").within(label)
        if not is_download and _is_tab(link, page, links):
            yield label, url


def _is_tab(link: Element, page: Page, links: PageLinks) -> bool:
    bar = row_of(link)
    others = [entry for entry in bar if link not in entry.iter("a")]
    if any(is_marked(entry) for entry in bar if entry not in others):
        return False
    beside = [other for entry in others for other in entry.iter("a")]
    has_marked_link = any(is_marked(entry) and list(entry.iter("a")) for entry in others)
    is_tab_bar = has_marked_link or bool(_TAB_BAR.search(names_of(bar)))
    leads_here = any(_is_here(page, _address(page, other)) for other in beside)
    if not (is_tab_bar or leads_here or any(map(is_marked, others))):
        return False
    # Standing among tabs is no reason for what is shaped like a command: that needs one of its own.
    names = (name for name, _ in parameters_of(_address(page, link)))
    may_command = any(map(chooses_the_action, names)) or _BUTTON.search(names_of(link))
    return links.may_follow(link, is_choice=is_tab_bar and not may_command)


def with_tab(page: RecordPage, label: str, tab: RecordPage) -> RecordPage:
    """What a tab repeats is left out. A label that has another value there gets the tab's name."""
    cells, blocks = dict(page.cells), dict(page.blocks)
    lines = (line for each in (page, tab) for line in each.cells.get("text", "").splitlines())
    for name, value in tab.cells.items():
        if name not in ("title", "text") and cells.setdefault(name, value) != value:
            cells[numbered(f"{name} ({label})", cells)] = value
    cells["text"] = "\n".join(dict.fromkeys(lines))
    for name, rows in tab.blocks.items():
        if rows not in blocks.values():
            blocks[numbered(label if name == "rows" else name, blocks)] = rows
    files = list(dict.fromkeys([*page.files, *tab.files]))
    return RecordPage(cells, blocks, files, page.unmarked | tab.unmarked)


def _address(page: Page, link: Element) -> str:
    return resolve(page.base, link.get("href", "")).partition("#")[0]


def _is_here(page: Page, url: str) -> bool:
    return without_session(url) == without_session(page.url)


def _names_only(url: str, own_url: str) -> bool:
    """Whether an address has a key of the record's, and none of them with another value."""
    own, there = urlsplit(without_session(own_url)), urlsplit(url)
    values = dict(parameters_of(url))
    parts = {*there.path.split("/"), *values.values()}
    segments = own.path.strip("/").split("/")
    in_path = {segment for segment in segments if re.search(r"\d", segment)}
    pairs = parameters_of(own.geturl())
    in_query = {name: value for name, value in pairs if not _CHOOSES_A_TAB.search(name)}
    keys = in_path | {value for value in in_query.values() if re.search(r"\d", value)}
    if not keys:  # It is known by a name.
        keys = set(in_query.values()) or {segments[-1]}
    is_another = any(
        values.get(name, value) != value for name, value in in_query.items() if value in keys
    )
    return there.netloc == own.netloc and in_path <= parts and bool(keys & parts) and not is_another
