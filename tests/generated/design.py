"""The behaviours that a seed gives a site. Each is drawn by itself, so that any two may meet."""

from dataclasses import dataclass, fields, replace
from random import Random


@dataclass(frozen=True)
class Design:
    """The defaults make the plainest site. Tests may name the behaviours that they want."""

    seed: int = 0
    size: int = 137
    language: str = "en"
    layout: str = "table"
    has_site_search: bool = False

    controls: tuple[str, ...] = ("kind", "time")
    """Of "name", "kind", "area", "time" and "seats". With none, the site is a bare list."""
    method: str = "get"
    time_is: str = "year"
    name_match: str = "contains"
    refuses_blank: bool = False
    lists_at_first: bool = False
    """Whether the form's own page shows results."""
    has_sort: bool = False
    default_filter: str | None = None
    siblings: str | None = None
    siblings_in_path: bool = False
    has_all_link: bool = False

    page_size: int | None = 20
    larger_pages: bool = False
    pager: str = "next"
    past_the_end: str = "empty"
    total: str | None = "exact"
    cap: int | None = None
    cap_is: str | None = None

    order: str = "name"
    nulls: tuple[str, ...] = ()
    has_unlisted_kind: bool = False
    ties: str | None = None
    change: str | None = None
    errors: str | None = None

    shows_ref: bool = True
    link: str | None = "plain"
    unstable_cell: str | None = None
    intruder: str | None = None
    has_twins: bool = False

    @property
    def is_keyless(self):
        return not self.shows_ref and self.link in (None, "position")

    @property
    def behaviours(self):
        """What sets it apart from the plainest site, as words for a report."""
        values = ((field, getattr(self, field.name)) for field in fields(self)[1:])
        return [_worded(field.name, value) for field, value in values if value != field.default]


def _worded(name, value):
    if value is True:
        return name
    return f"{name}={'+'.join(value) or None if isinstance(value, tuple) else value}"


class Dice(Random):
    def chance(self, share):
        return self.random() < share

    def one_of(self, weights):
        return self.choices(list(weights), list(weights.values()))[0]

    def sometimes(self, share, *choices):
        return self.choice(choices) if self.chance(share) else None


def draw(seed):
    design = Design(seed)
    # Each part has its own dice, so that a new behaviour in one leaves the others as they were.
    for part in _look, _form, _scope, _paging, _limits, _data, _rows:
        design = replace(design, **part(Dice(f"{seed} {part.__name__}"), design))
    return design


def _look(dice, design):
    return {
        "size": round(30 * (400 / 30) ** dice.random()),
        "language": dice.one_of({"en": 11, "de": 3, "fr": 3, "es": 3}),
        "layout": dice.one_of({"table": 6, "cards": 2, "list": 1, "definitions": 1}),
        "has_site_search": dice.chance(0.15),
    }


def _form(dice, design):
    odds = {"name": 0.55, "kind": 0.65, "area": 0.35, "time": 0.55, "seats": 0.15}
    controls = tuple(name for name, share in odds.items() if dice.chance(share))
    refuses_blank = bool(controls) and dice.chance(0.15)
    return {
        "controls": controls,
        "method": "post" if controls and dice.chance(0.3) else "get",
        "time_is": dice.one_of({"year": 3, "date": 2}),
        "name_match": dice.one_of({"contains": 2, "prefix": 1}),
        "refuses_blank": refuses_blank,
        "lists_at_first": not controls or (not refuses_blank and dice.chance(0.3)),
        "has_sort": bool(controls) and dice.chance(0.15),
    }


def _scope(dice, design):
    if siblings := dice.sometimes(0.13, "letters", "years", "tabs"):
        taken = {"letters": "name", "years": "time", "tabs": "kind"}[siblings]
        controls = tuple(c for c in design.controls if c != taken) if dice.chance(0.35) else ()
        return {
            "siblings": siblings,
            "siblings_in_path": dice.chance(0.4),
            "has_all_link": dice.chance(0.2),
            "controls": controls,
            "method": "get",
            "refuses_blank": False,
            "lists_at_first": True,
            "has_sort": False,
        }
    kinds = ["show also link"]
    if design.controls:
        kinds += ["radio", "checkbox", "preselected", "second button", "hidden for good"]
    if "time" in design.controls:
        kinds += ["filled box", "assumed box"]
    return {"default_filter": dice.sometimes(0.28, *kinds)}


def _paging(dice, design):
    page_size = dice.one_of({10: 3, 12: 1, 15: 1, 20: 4, 25: 3, 50: 2, None: 1})
    pagers = {"next": 3, "numbers": 3, "numbers only": 1, "offset": 2, "cursor": 1}
    return {
        "page_size": page_size,
        "larger_pages": bool(page_size and design.controls) and dice.chance(0.15),
        "pager": dice.one_of(pagers | {"button": 12 * (design.method == "post")}),
        "past_the_end": dice.one_of({"empty": 3, "last page": 2, "first page": 1}),
    }


def _limits(dice, design):
    total = dice.one_of({"exact": 10, None: 5, "capped": 2, "about": 1.5, "more than": 1.5})
    if not dice.chance(0.5):
        return {"total": "exact" if total == "capped" else total}
    size = design.size
    round_caps = [cap for cap in (20, 25, 50, 100, 150, 200, 250) if size / 8 <= cap < size]
    caps = dice.choice(round_caps), dice.randint(max(12, size // 6), size - 1)
    cap = dice.choices([*caps, size - dice.randint(1, 5)], [5, 3, 2])[0]
    cap_is = dice.one_of({"silent": 5, "announced": 4, "refusal": bool(design.controls)})
    if not design.controls and total == "capped":
        cap_is = "announced"  # Otherwise nothing at all could tell it from a smaller register.
    return {"total": total, "cap": cap, "cap_is": cap_is}


def _data(dice, design):
    may_lack = {"years": ["kind"], "tabs": ["time"]}.get(design.siblings, ["kind", "time"])
    return {
        "order": dice.one_of({"name": 3, "newest": 3, "ref": 2, "entry": 2}),
        "nulls": tuple(name for name in may_lack if dice.chance(0.12)),
        "has_unlisted_kind": design.siblings != "tabs" and dice.chance(0.06),
        "ties": dice.sometimes(0.14, "many", "many", "reshuffled"),
        "change": dice.sometimes(0.09, "insert", "delete", "one out, one in"),
        "errors": dice.sometimes(0.12, "once", "once", "now and then", "one page for good"),
    }


def _rows(dice, design):
    links = {"plain": 10, None: 6, "signed": 1.5, "search id": 1, "echo": 1, "position": 0.5}
    shows_ref, link = dice.chance(0.7), dice.one_of(links)
    cells = ["views", "clock", "row number", *["highlight"] * ("name" in design.controls)]
    return {
        "shows_ref": shows_ref,
        "link": link,
        "unstable_cell": dice.sometimes(0.2, *cells),
        "intruder": dice.sometimes(0.14, "advert", "advert like a record", "featured repeat"),
        "has_twins": not (shows_ref or link) and dice.chance(0.35),
    }
