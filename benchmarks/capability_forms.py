"""Generated search forms with known atomic queries, as one WSGI application.

Forms vary in their rule, their number of attributes and the way they refuse. Several boxes take
only one format, some without saying which, so a refused value looks like a refused query.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum
from html import escape
from itertools import combinations
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIEnvironment

Values = Mapping[str, str]
Atoms = frozenset[frozenset[str]]
PEOPLE = 240
SURNAMES = ("Marsh", "Martin", "Smith", "Stone", "Conway", "Abbott", "Bell", "Maddox", "Sato")
PLACES = ("Marlow", "Stanton", "Concord", "Ashby", "Bexley", "Proctor", "Andover")


@dataclass(frozen=True)
class Box:
    """One attribute. `parse` gives a test for a person's cell, or raises ValueError."""

    name: str
    label: str
    cell: Callable[[random.Random], str]
    parse: Callable[[Values], Callable[[str], bool]]
    markup: str
    controls: tuple[str, ...]


def text(
    name: str, label: str, shape: str = ".+", extra: str = "", cells: Iterable[str] = PLACES
) -> Box:
    def parse(values: Values) -> Callable[[str], bool]:
        if not re.fullmatch(shape, values[name]):
            raise ValueError(name)
        return lambda cell: cell.lower().startswith(values[name].lower())

    pool = tuple(cells)
    markup = f'<input id="{name}" name="{name}" {extra}>'
    return Box(name, label, lambda draw: draw.choice(pool), parse, markup, (name,))


def select(name: str, label: str, *options: str) -> Box:
    listed = "".join(f"<option>{option}</option>" for option in options)
    markup = f'<select id="{name}" name="{name}"><option value="">Any</option>{listed}</select>'
    return Box(
        name, label, lambda draw: draw.choice(options), lambda v: v[name].__eq__, markup, (name,)
    )


def dates(name: str, label: str, spelling: str, most_days: int = 10**6) -> Box:
    low, high = controls = f"{name}_from", f"{name}_to"

    def parse(values: Values) -> Callable[[str], bool]:
        first, last = (datetime.strptime(values.get(end, ""), spelling).date() for end in controls)
        if (last - first).days >= most_days:
            raise ValueError(name)
        return lambda cell: first <= date.fromisoformat(cell) <= last

    def cell(draw: random.Random) -> str:
        return str(date(date.today().year - 1, 12, 31) - timedelta(draw.randrange(200)))

    markup = f'from <input id="{name}" name="{low}"> to <input name="{high}">'
    return Box(name, label, cell, parse, markup, controls)


BOXES = {
    box.name: box
    for box in (
        text("surname", "Surname", r"\w{2,}", cells=SURNAMES),
        text("forename", "Forename", cells=("Ann", "Mary", "Stan", "Conor", "Bea")),
        text("town", "Town", r".{3,}"),
        text("street", "Street"),
        text("employer", "Employer", r".{4,}", 'minlength="4"'),
        text("school", "School"),
        text("parish", "Parish"),
        text("ship", "Ship"),
        text("zip", "ZIP code", r"\d{5}", cells=("10001", "13902", "60607")),
        text(
            "case",
            "Case number",
            r"[A-Z]{2}-\d{4}",
            r'pattern="[A-Z]{2}-\d{4}"',
            ("CV-1204", "CR-0071"),
        ),
        text("badge", "Badge", r"B\d{3}", 'placeholder="e.g. B204"', ("B204", "B871")),
        text("year", "Year", r"(19|20)\d\d", cells=[str(date.today().year - n) for n in (1, 2, 3)]),
        text("age", "Age", r"[2-9]\d", 'type="number" min="20" max="99"', ("20", "34", "71")),
        dates("filed", "Filing date", "%Y-%m-%d", most_days=31),
        dates("heard", "Hearing date", "%m/%d/%Y"),
        select("county", "County", "Kent", "Essex", "Devon"),
        select("trade", "Trade", "Baker", "Mason", "Clerk", "Weaver"),
        select("status", "Status", "Open", "Closed"),
        select("court", "Court", "Civil", "Family", "Probate"),
        select("language", "Language", "Welsh", "English"),
    )
}


class Refusal(StrEnum):
    NAMED = "names the fields"
    VAGUE = "one message for everything"
    MARKED = "marks the control"
    STATUS = "status 400"
    PLAIN = "unmarked text"


@dataclass(frozen=True)
class Form:
    rule: str
    names: tuple[str, ...]
    atoms: Atoms
    refusal: Refusal = Refusal.NAMED

    @property
    def atomic_queries(self) -> Atoms:
        """By control name."""
        return frozenset(
            frozenset(control for name in atom for control in BOXES[name].controls)
            for atom in self.atoms
        )


def _atoms(groups: Iterable[Iterable[str]]) -> Atoms:
    return frozenset(map(frozenset, groups))


RULES: dict[str, Callable[[list[str]], Atoms]] = {
    "any one of several": lambda n: _atoms(zip(n[: max(2, len(n) // 3)])),
    "all required": lambda n: _atoms([n[: max(2, len(n) // 3)]]),
    "pairs": lambda n: _atoms(combinations(n[: max(3, len(n) // 4)], 2)),
    "either of two groups": lambda n: _atoms([n[:2], n[2 : 3 + len(n) // 6]]),
    "empty query accepted": lambda n: _atoms([()]),
}
SIZES = (3, 4, 5, 7, 9, 11, 13, 15, 17, 20)


def generate(seed: int = 0) -> list[Form]:
    """One form for each rule and size."""
    draw, forms = random.Random(seed), []
    for rule, atoms_of in RULES.items():
        for size in SIZES:
            names = draw.sample(list(BOXES), size)
            atoms = atoms_of(draw.sample(names, size))
            forms.append(Form(rule, tuple(names), atoms, draw.choice(list(Refusal))))
    return forms


class Registry:
    """Serves form n at /n/, over a table of invented people."""

    def __init__(self, forms: Iterable[Form], cap: int = PEOPLE) -> None:
        self.forms = list(forms)
        self.submissions: Counter[int] = Counter()
        draw = random.Random(0)
        self.people = [
            {"number": f"P{n:04}"} | {name: box.cell(draw) for name, box in BOXES.items()}
            for n in range(PEOPLE)
        ]
        self._cap = cap

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        status, body = "404 Not Found", ""
        if path := re.fullmatch(r"/(\d+)/(search)?", environ["PATH_INFO"]):
            form = self.forms[int(path[1])]
            status, body = "200 OK", _markup(form)
            if path[2]:
                self.submissions[int(path[1])] += 1
                status, body = self._search(form, dict(parse_qsl(environ["QUERY_STRING"])))
        start_response(status, [("Content-Type", "text/html; charset=utf-8")])
        return [f'<!doctype html><html lang="en"><title>Registry</title>{body}</html>'.encode()]

    def _search(self, form: Form, values: Values) -> tuple[str, str]:
        filled = [name for name in form.names if values.keys() & BOXES[name].controls]
        tests = {}
        for name in filled:
            try:
                tests[name] = BOXES[name].parse(values)
            except ValueError:
                return _refuse(form, [name], "Enter a valid value", "is not valid")
        if not any(atom.issubset(filled) for atom in form.atoms):
            lacking = min(
                (sorted(atom.difference(filled)) for atom in form.atoms), key=lambda a: (len(a), a)
            )
            return _refuse(form, lacking, "This field is required", "must be filled in")
        found = [row for row in self.people if all(test(row[n]) for n, test in tests.items())]
        return "200 OK", _markup(form) + self._results(form, found)

    def _results(self, form: Form, found: list[dict[str, str]]) -> str:
        if not found:
            return "<p>No records found.</p>"
        head = "".join(f"<th>{BOXES[name].label}</th>" for name in form.names)
        rows = "".join(
            f"<tr><td>{'</td><td>'.join(escape(row[n]) for n in ('number', *form.names))}</td></tr>"
            for row in found[: self._cap]
        )
        cut = f" Only the first {self._cap} are shown." if len(found) > self._cap else ""
        table = f"<table><tr><th>Number</th>{head}</tr>{rows}</table>"
        return f"<p>{len(found)} records found.{cut}</p>{table}"


def _markup(form: Form, invalid: Iterable[str] = ()) -> str:
    lines = []
    for box in (BOXES[name] for name in form.names):
        marked = (
            f'aria-invalid="true" id="{box.name}"' if box.name in invalid else f'id="{box.name}"'
        )
        control = box.markup.replace(f'id="{box.name}"', marked)
        lines.append(f'<p><label for="{box.name}">{box.label}</label> {control}</p>')
    lines.append("<button>Search</button>")
    return f'<h1>Search the registry</h1><form action="search">{"".join(lines)}</form>'


def _refuse(form: Form, names: list[str], beside: str, predicate: str) -> tuple[str, str]:
    sentence = f"{' and '.join(BOXES[name].label for name in names)} {predicate}."
    page = _markup(form)
    return {
        Refusal.NAMED: ("200 OK", f'{page}<p class="error">{sentence}</p>'),
        Refusal.VAGUE: ("200 OK", f'{page}<div class="alert-danger">Invalid search.</div>'),
        Refusal.MARKED: (
            "200 OK",
            f'{_markup(form, names)}<ul class="errorlist"><li>{beside}.</ul>',
        ),
        Refusal.STATUS: ("400 Bad Request", f"<h1>Bad request</h1><p>{beside}.</p>"),
        Refusal.PLAIN: ("200 OK", f"{page}<p>Please try again: {sentence}</p>"),
    }[form.refusal]
