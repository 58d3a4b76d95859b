"""Tells a register's form from the search of the whole site.

The signs are structural, so they hold in any language: a lone box is the site's if it stands in the
header or a menu, or on several pages. A fuller form is too, if it is that box with more fields.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from hwcrawl.forms.leads import is_home_page, names_a_search
from hwcrawl.sources.explorer import Explorer
from hwcrawl.sources.search_page import SearchPage


def registers_among(explorer: Explorer) -> list[SearchPage]:
    """The searches found that belong to their page, best first."""
    found = explorer.found
    boxes = [each for each in found if each.search.is_lone_box and not each.search.is_main]

    def is_register(each: SearchPage) -> bool:
        search, is_on_start_page = each.search, each.url == explorer.start_url
        if not search.is_main:  # A list's filters often stand in a sidebar.
            is_filter = not search.is_lone_box and is_sent_to(each, each.response.url)
            return is_on_start_page and is_filter
        if is_on_start_page:
            return True
        # A wiki's change log is served by the same script as its search.
        shares_script = any(is_sent_to(each, box.search.action) for box in boxes)
        is_site_tool = shares_script and each.url in explorer.unhinted
        return not (is_site_tool or any(_extends(each, box) for box in boxes))

    registers = best_first(filter(is_register, found))
    if is_home_page(explorer.start_url):
        return registers
    # The page's own box comes before a form to which no link's words were pointing.
    has_own = any(each.url == explorer.start_url for each in registers)
    return sorted(registers, key=lambda each: has_own and each.url in explorer.unhinted)


def site_searches(found: Sequence[SearchPage]) -> list[SearchPage]:
    """The searches outside the pages' content, and their advanced forms, best first."""
    boxes = [each for each in found if not each.search.is_main]
    in_content = [each for each in found if each.search.is_main]
    advanced = [form for form in in_content if any(_extends(form, box) for box in boxes)]
    return best_first([*advanced, *boxes])


def may_be_site_box(each: SearchPage) -> bool:
    """False for a form with several fields, and for a box on a page that is there to search."""
    if not each.search.is_main:
        return True
    is_self_contained = is_sent_to(each, each.response.url) and not is_home_page(each.url)
    return each.search.is_lone_box and not (is_self_contained or names_a_search(each.url))


def is_sent_to(each: SearchPage, url: str) -> bool:
    """Whether a form's action has the path of that address."""
    return _path(each.search.action) == _path(url)


def best_first(found: Iterable[SearchPage]) -> list[SearchPage]:
    return sorted(found, key=lambda each: -each.search.score)


def _extends(form: SearchPage, box: SearchPage) -> bool:
    """Whether a form is sent where the box is, and has the box among its fields."""
    names = {name for field in form.search.fields for name in field.names}
    has_the_box = any(field.name in names for field in box.search.filters)
    return has_the_box and is_sent_to(form, box.search.action)


def _path(url: str) -> str:
    return urlsplit(url).path.partition(";")[0].rstrip("/")
