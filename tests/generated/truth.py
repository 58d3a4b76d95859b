"""What can be had from a generated site, and what can be proved of it.

Both are worked out from the database before any request, and owe nothing to the crawler.
"""

from dataclasses import replace
from math import ceil

from tests.generated.database import Search


def is_reachable(site):
    """Whether a patient person could see every record.

    A narrower search never moves a record down its list, so the narrowest one decides.
    """
    design = site.design
    if design.errors == "one page for good":
        return False
    return all(_is_listed(site, record) for record in site.database.records)


def proof_of(site):
    """How a run could show the scope, the list and the rows to be whole. None if it could not."""
    design = site.design
    rows_are_unclear = design.is_keyless and (
        design.unstable_cell == "views" or design.intruder == "featured repeat" or design.has_twins
    )
    if design.change or design.default_filter == "hidden for good":
        return None
    if rows_are_unclear or not is_reachable(site):
        return None
    is_cut = design.cap and any(len(part) > design.cap for part in _whole_lists(site))
    shows_whole = not design.refuses_blank and not (is_cut and design.cap_is == "refusal")
    # With no control, a total or an end that is only a cap looks just like a true one.
    if not design.controls:
        return None
    if design.total == "exact" and shows_whole:
        return "total"
    # Splitting a cut or refused list proves nothing without a total. A twin of this site, with
    # further records whose fields are blank, would answer every request alike.
    is_whole = shows_whole and not is_cut and design.ties != "reshuffled"
    return "uncut list" if is_whole else None


def request_floor(site):
    """The first page, and then full pages of the largest size."""
    design = site.design
    size = 120 if design.larger_pages else design.page_size or design.size
    size = min(size, design.cap or size)
    pages = sum(max(1, ceil(len(part) / size)) for part in _whole_lists(site))
    return pages + (not design.lists_at_first)


def _whole_lists(site):
    siblings = [] if site.design.has_all_link else site.form.siblings
    searches = (site.form.within_sibling(Search(), sibling) for sibling in siblings or [None])
    return map(site.database.select, searches)


def _is_listed(site, record):
    design, search = site.design, _narrowest(site, record)
    if design.default_filter == "hidden for good" and not record.is_live:
        return False
    if design.default_filter == "assumed box" and not record.day:
        return False
    if design.refuses_blank and search == Search():
        return False
    found = site.database.select(search)
    if design.ties == "reshuffled":  # Only a list of one page is sure to show all its rows.
        return len(found) <= min(design.page_size or len(found), design.cap or len(found))
    if design.cap_is == "refusal":
        return len(found) <= design.cap
    return record in found[: design.cap]


def _narrowest(site, record):
    design, day = site.design, record.day
    days = (day, day)
    if day and design.time_is == "year":
        days = (day.replace(month=1, day=1), day.replace(month=12, day=31))
    terms = {
        "name": {"name": record.name},
        "kind": {"kind": record.kind if record.kind in site.database.kinds else None},
        "area": {"area": record.area},
        "time": {"days": days},
        "seats": {"seats": (record.seats, record.seats)},
    }
    search = Search()
    for control in design.controls:
        search = replace(search, **terms[control])
    own = {"letters": record.name[0], "years": day and str(day.year), "tabs": record.kind}
    return site.form.within_sibling(search, own.get(design.siblings))
