"""Finds the families of links that lead to other views of a list: letters, years, tabs, facets.

Links are siblings if they set the same parameters of the list's own address, or if they stand side
by side and lead to like addresses. A family may have one member, as "Show closed cases too" does.
Markup only suggests that a family has to do with the list; a probe then shows what it lists.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, starmap, takewhile
from urllib.parse import parse_qsl, urlsplit

from scrapy.http import Response

from hwcrawl.languages import phrases
from hwcrawl.results import words
from hwcrawl.results.page import Element, Page, is_only_child, names_of, tag_of, text_of
from hwcrawl.results.reading import Row
from hwcrawl.results.series import (
    SHORTEST_BAR,
    YEAR,
    is_in_series,
    is_series_label,
    with_menus_as_links,
)
from hwcrawl.results.urls import Address
from hwcrawl.safety import PageLinks, caption_acts, caption_of, is_safe_link
from hwcrawl.safety.commands import chooses_the_action
from hwcrawl.urls import looks_like_file, resolve, without_session

_COUNT = re.compile(r"\s*[(\[](\d[\d,. ]*)[)\]]$")
_SMALL_NUMBER = re.compile(r"(?<!\d)\d{1,3}(?!\d)")
_ADDRESS_PART = re.compile(r"\d+|[^\W\d_]+|.")
_MARKED = re.compile(r"(?<![a-z])(?:active|current|selected|on)(?![a-z])")
_FILTER_BOX = re.compile(r"facet|filter|refine")
_SITE_MENU = re.compile(
    r"navbar|\wnav\b|masthead|breadcrumb|sidebar|menu|banner|\b(?:header|footer)\b"
)
_EMPHASIS = ("b", "strong", "span", "em")
# A class further out than this describes the page's layout, and not the link.
_NEAR = 5
# A label that is longer is a sentence or a title, and not a tab.
_LONGEST_LABEL = 80
# More links than this that differ only in a number are a list's entries, and not a row of tabs.
_MOST_TABS = 20
_LONGEST_ROW = 100
_HIGHEST_PAGER_START = 2


@dataclass(frozen=True)
class Sibling:
    label: str
    url: str
    parameters: Mapping[str, str]
    """What it sets in the list's own address. Empty if it leads to another path."""
    count: int | None
    """The number that stands beside it, as in "Maps (12)"."""
    may_follow: bool

    @property
    def target(self) -> object:
        """The same for two links that list the same."""
        return tuple(self.parameters.items()) or self.url


@dataclass(frozen=True)
class LinkFamily:
    name: str
    """The parameters that its links set, or else the start that their paths share."""
    members: tuple[Sibling, ...]
    current: str | None
    """The label that stands among them marked as the one shown."""
    is_series: bool
    """Whether its members are letters or years."""
    is_among_filters: bool
    is_in_rows: bool
    """Whether its links are cells of the records, as a town that leads to all of that town."""

    @property
    def is_in_path(self) -> bool:
        return not self.members[0].parameters


@dataclass(frozen=True)
class Listed:
    """The list that links are compared with."""

    url: str
    sent: Mapping[str, str]
    """The form's values, which its links may repeat."""
    next_url: str | None
    rows: Sequence[Row]


def link_families(response: Response, listed: Listed) -> list[LinkFamily]:
    """The families on a page, which is the list's own or its form's."""
    finder = _FamilyFinder(Page(with_menus_as_links(response)), listed)
    return [family for family in (*finder.by_parameters(), *finder.by_path()) if family.members]


def chooses_records(value: str) -> bool:
    """Whether a value names a kind of record, as in `view=current`, whatever its parameter is."""
    return phrases("state").equals(value)


def arranges(name: str, value: str) -> bool:
    """Whether a parameter chooses the order, the page size or the look."""
    # In show=50 it is a size, and in show=former a filter.
    may_be_filter = phrases("shown").equals(name) and not value.isdecimal()
    is_size = bool(words.SIZE_PARAM.search(name)) and not may_be_filter
    is_layout = phrases("display").within(name) and phrases("layout").equals(value)
    is_order = phrases("sort").within(name) or phrases("direction").equals(value)
    return is_size or is_layout or is_order or phrases("arranging_name").within(name)


class _FamilyFinder:
    def __init__(self, page: Page, listed: Listed) -> None:
        self._here = Address.of(listed.url)
        self._url = without_session(listed.url)
        self._safety = PageLinks(page.root, listed.url, listed.sent)
        known = {**listed.sent, **self._here.params}
        # The link to the next page spells out values that the server has assumed.
        onward = dict(_parameters(listed.next_url or ""))
        changed = {name for name in onward if onward[name] != known.get(name, "")}
        counting = {name for name in changed if onward[name].isdecimal()}
        self._paging = set(filter(words.is_page_param, changed)) or counting or changed
        self._known = known | onward
        self._next_url = listed.next_url or ""
        self._paths = {Address.of(url).path for url in (listed.url, listed.next_url or listed.url)}
        self._record_urls = {without_session(row.url) for row in listed.rows if row.url}
        self._in_rows = {cell for row in listed.rows for cell in row.cells.values()}
        self._links = dict(self._usable_links(page))

    def by_parameters(self) -> Iterator[LinkFamily]:
        families: dict[str, dict[Element, Mapping[str, str]]] = defaultdict(dict)
        for link, url in self._links.items():
            if self._is_here(url) and (changes := self._changes(url, _label(link))):
                families["&".join(changes)][link] = changes
        for name, links in families.items():
            yield self._family(name, links)

    def by_path(self) -> Iterator[LinkFamily]:
        """Series wherever they stand; then rows of tabs, and links that say that they show more."""
        groups: dict[object, list[Element]] = defaultdict(list)
        of_records = self._shapes_below_records()
        for link, url in self._links.items():
            if self._is_here(url) or url in self._in_rows or self._is_page_of_list(url):
                continue
            if _shape(url) in of_records:
                continue
            if is_in_series(label := _label(link), url) or self._is_next_in_series(url):
                groups[bool(YEAR.search(f"{label} {url}"))].append(link)
            elif not _is_in_site_menu(link):
                groups[row_of(link)].append(link)
        for key, links in groups.items():
            if chosen := links if isinstance(key, bool) else self._views_among(links):
                paths = [urlsplit(self._links[link]).path for link in chosen]
                yield self._family(_shared_start(paths), {link: {} for link in chosen})

    def _usable_links(self, page: Page) -> Iterator[tuple[Element, str]]:
        for link in page.root.xpath("//body//a[@href][not(ancestor::th)]"):
            url = without_session(resolve(page.base, link.get("href")))
            if url in self._record_urls or urlsplit(url).netloc != self._here.host:
                continue
            if not 0 < len(label := _label(link)) <= _LONGEST_LABEL:
                continue
            # A link that acts is no view, and so is no doubt either, but a year or a letter that
            # only seems to act may still hold records.
            is_number = label.isdecimal() and not YEAR.fullmatch(label)
            pages = is_number and (_may_be_pager(row_of(link)) or _sets_page_size(url, label))
            acts = not (is_safe_link(url, label, dict(link.attrib)) or is_series_label(label))
            if not (pages or acts or looks_like_file(url)):
                yield link, url

    def _shapes_below_records(self) -> set[str]:
        """Where the page lists records by a part of each, as /7/thread is of the record /7.

        Their labels are titles, which may say "include" or name a year by chance.
        """
        records = {_shape(url).rstrip("/") for url in self._record_urls}
        folders = tuple(f"{shape}/" for shape in records if "0" in shape)
        titled = {url for link, url in self._links.items() if not is_series_label(_label(link))}
        shapes = Counter(map(_shape, titled))
        return {
            shape
            for shape, count in shapes.items()
            if count > _MOST_TABS and shape.rstrip("/").startswith(folders)
        }

    def _is_here(self, url: str) -> bool:
        return Address.of(url).path in self._paths

    def _changes(self, url: str, label: str) -> dict[str, str]:
        """The values that a link sets anew, if they may filter."""
        pairs = sorted(_parameters(url))
        new = {name: value for name, value in pairs if self._known.get(name) != value}
        # From ?list=oaks, ?describe=oaks does something else with the same thing.
        dropped = {v for name, v in self._here.params.items() if name not in dict(pairs)}
        is_moved = any(value in dropped and not value.isdecimal() for value in new.values())
        if is_moved or any(starmap(_routes, new.items())):
            return {}
        for name, value in list(new.items()):
            is_page = name in self._paging or words.is_page_param(name)
            if arranges(name, value) or (is_page and value != label):
                del new[name]
        # Links repeat empty boxes, so an empty value counts only where nothing else is new.
        return {name: value for name, value in new.items() if value} or new

    def _is_page_of_list(self, url: str) -> bool:
        """Whether an address is that of the next page, but for a page number in its path."""
        ours, theirs = (
            _SMALL_NUMBER.sub("0", Address.of(each).path) for each in (self._next_url, url)
        )
        return bool(self._next_url) and ours == theirs

    def _is_next_in_series(self, url: str) -> bool:
        """Whether an address is the list's own with another year or initial in it."""
        ours, theirs = _ADDRESS_PART.findall(self._url), _ADDRESS_PART.findall(url)
        differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
        has_one_change = len(ours) == len(theirs) and len(differing) == 1
        return has_one_change and all(map(is_series_label, differing[0]))

    def _views_among(self, links: list[Element]) -> list[Element]:
        """Of the links in one row, those that may show other records of the same kind."""
        paths = [urlsplit(self._links[link]).path for link in links]
        folder = _folder(self._here.path)
        is_beside_this = folder != "/" and all(_folder(path) == folder for path in paths)
        # Where no form can filter the list, its index is a row of pages in one folder.
        is_index = not self._known and len(links) > 1 and _shared_start(paths) != "/"
        # A site's menu marks its current item too, and leads to other things altogether.
        row = row_of(links[0])
        near = [row, *row.iterancestors()][:_NEAR]
        may_be_menu = any("nav" in f"{tag_of(each)} {names_of(each)}" for each in near)
        shares_folder = _shared_start([*paths, self._here.path]).count("/") > 1
        are_below = all(path.startswith(f"{self._here.path}/") for path in paths)
        may_be_tabs = not may_be_menu or shares_folder or are_below or "tab" in names_of(row)
        has_current_tab = may_be_tabs and self._current_among(links) is not None
        # "District: North | South" says so, though none is marked. Tabs are then all of one shape.
        is_labelled = (row.text or "").rstrip().endswith(":") and len(links) > 1
        is_bar = is_labelled and not may_be_menu and len(set(map(_folder, paths))) == 1
        if is_beside_this or is_index or has_current_tab or (is_bar and not self._known):
            return links
        widening = phrases("include"), phrases("any"), phrases("state"), phrases("whole_list")
        return [link for link in links if any(kind.within(_label(link)) for kind in widening)]

    def _current_among(self, links: Sequence[Element]) -> str | None:
        """The label of the one item in the links' row that is marked as chosen."""
        row = row_of(links[0])
        like_items = {"a", *_EMPHASIS, *(tag_of(e) for e in links[0].iterancestors() if e in row)}
        items = (item for item in row if tag_of(item) in like_items and text_of(item))
        marked = [text_of(item) for item in items if is_marked(item)]
        return _COUNT.sub("", marked[0]) if len(marked) == 1 else None

    def _family(self, name: str, links: Mapping[Element, Mapping[str, str]]) -> LinkFamily:
        current = self._current_among(list(links))
        labels = [_label(link) for link in links]
        # Reasons to think that they only list, which a link by itself does not give.
        in_series = [is_in_series(_label(link), self._links[link]) for link in links]
        is_bar = len(labels) >= SHORTEST_BAR and all(in_series)
        is_choice = is_bar or current is not None or not self._in_rows.isdisjoint(labels)
        members: dict[object, Sibling] = {}
        for link, parameters in links.items():
            url, label = self._links[link], _label(link)
            may_follow = self._safety.may_follow(link, is_choice)
            if may_follow or not caption_acts(label):
                sibling = Sibling(label, url, parameters, _count(link), may_follow)
                members.setdefault(sibling.target, sibling)
        return LinkFamily(
            name,
            tuple(members.values()),
            current,
            is_series=2 * sum(in_series) > len(labels),
            is_among_filters=any(map(_stands_among_filters, links)),
            is_in_rows=all(self._links[link] in self._in_rows for link in links),
        )


def _parameters(url: str) -> list[tuple[str, str]]:
    return parse_qsl(urlsplit(url).query.replace(";", "&"), keep_blank_values=True)


def _routes(name: str, value: str) -> bool:
    """Whether a parameter chooses the program's page, and not what a list holds."""
    is_route = phrases("route_name").equals(name) and not chooses_records(value)
    return chooses_the_action(name) or is_route


def _label(link: Element) -> str:
    label = _COUNT.sub("", caption_of(link))
    return label.removesuffix(badge).strip() if (badge := _badge(link)) else label


def _badge(link: Element) -> str:
    """The number that an element of its own adds to the link's label."""
    last = text_of(link[-1]) if len(link) else ""
    is_number = re.fullmatch(r"\d[\d,. ]*", last) and not YEAR.fullmatch(last)
    return last if is_number and last != text_of(link) else ""


def _count(link: Element) -> int | None:
    found = _COUNT.search(text_of(link)) or _COUNT.search((link.tail or "").strip(" |\n"))
    digits = re.sub(r"\D", "", found[1] if found else _badge(link))
    return int(digits[:15]) if digits else None


def row_of(link: Element) -> Element:
    """The element in which a link stands beside its siblings."""
    parent, grandparent, *_ = link.iterancestors()
    is_wrapped = is_only_child(link) and tag_of(parent) in ("li", "td", *_EMPHASIS)
    return grandparent if is_wrapped else parent


def _may_be_pager(row: Element) -> bool:
    """A first page's pager starts low, and so do the stars of a rating. Volumes and days do not."""
    words = " ".join(map(str, islice(row.itertext(), _LONGEST_ROW))).split()
    numbers = [int(word) for word in words if word.isdecimal() and len(word) < 7]
    return not 1 < len(numbers) <= _MOST_TABS or min(numbers) <= _HIGHEST_PAGER_START


def _sets_page_size(url: str, number: str) -> bool:
    """Whether a link sends its number under a size's name, or to a script of such a name."""
    address = Address.of(url)
    names = [name for name, value in address.params.items() if value == number]
    script = address.path.rpartition("/")[2]
    return bool(names) and any(map(words.SIZE_PARAM.search, [*names, script]))


def is_marked(item: Element) -> bool:
    inner = [item, *item[:1]]
    if any(_MARKED.search(names_of(e)) or e.get("aria-current") for e in inner):
        return True
    # Among links, the one that is shown is the one that is no link.
    has_link = any(element.get("href") for element in item.iter("a"))
    is_heading = text_of(item).endswith(":") or not re.search(r"\w", text_of(item))
    return item.tag in ("li", *_EMPHASIS) and not (has_link or is_heading)


def _stands_among_filters(link: Element) -> bool:
    near = [link, *link.iterancestors()][: _NEAR + 1]
    return _count(link) is not None or any(_FILTER_BOX.search(names_of(e)) for e in near)


def _is_in_site_menu(link: Element) -> bool:
    for element in link.iterancestors():
        if element.tag in ("main", "body"):
            return False
        if _SITE_MENU.search(f"{tag_of(element)} {names_of(element)}"):
            return True
    return False


def _shape(url: str) -> str:
    """The path, with every number made 0."""
    return re.sub(r"\d+", "0", urlsplit(url).path)


def _folder(path: str) -> str:
    return path.rstrip("/").rpartition("/")[0] + "/"


def _shared_start(paths: Sequence[str]) -> str:
    """What paths have in common, less the digits of a year that they only partly share."""
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*paths, strict=False))
    return "".join(column[0] for column in columns).rstrip("0123456789")
