"""Find the searches on a page, and say why its other forms are left alone."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from scrapy import Request
from scrapy.http import Response

from hwcrawl.forms.candidates import Candidate, Purpose, candidates_of, is_page_wide
from hwcrawl.forms.classifier import shipped_classifier
from hwcrawl.forms.controls import Control
from hwcrawl.forms.dom import Node
from hwcrawl.forms.entries import Values
from hwcrawl.forms.errors import FormError
from hwcrawl.forms.form import Form, read_forms
from hwcrawl.forms.form_words import Kind
from hwcrawl.forms.hazards import Objection, find_hazard, is_anonymous
from hwcrawl.forms.model import Field, Role
from hwcrawl.forms.screening import acts
from hwcrawl.forms.verdict import judge
from hwcrawl.safety import caption_acts, may_press
from hwcrawl.urls import without_session

_NO_FORM = -1


@dataclass(frozen=True, slots=True, eq=False)
class Search:
    """A button that searches, with the fields that it searches by."""

    form: Form
    button: Control | None
    fields: tuple[Field, ...] = field(repr=False)
    score: float
    """Higher is likelier to reach the site's database; it compares across pages."""
    signature: str
    """The same wherever and whenever this search is shown, whatever its tokens and values."""
    is_main: bool = True
    """False for a box in the site's header, menus or footer."""

    @property
    def action(self) -> str:
        return self.form.action_of(self.button)

    @property
    def method(self) -> str:
        return self.form.method_of(self.button)

    @property
    def filters(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.role.filters)

    @property
    def is_lone_box(self) -> bool:
        """Whether it is one text box, at most with a list of places to search, as a site's is."""
        roles = [field.role for field in self.filters]
        has_places = roles.count(Role.CHOICE) == 1 and not self.is_main
        return roles.count(Role.TEXT) == 1 and len(roles) == 1 + has_places

    @property
    def blank(self) -> Values:
        """The values that lift every filter that can be lifted."""
        harmless = (field for field in self.filters if not acts(field))
        return {name: v for field in harmless for name, v in (field.blank or {}).items()}

    def request(
        self, values: Values | None = None, omit: Collection[str] = (), strict: bool = True
    ) -> Request:
        """See `Form.request`. A control that acts cannot be set, and is sent unticked."""
        sent = dict(values or {})
        for acting in filter(acts, self.fields):
            if acting.name in sent or acting.name in omit:
                raise FormError(f"{acting.name!r} stores or sends something, so it is left alone")
            if acting.role is Role.FLAG:
                sent[acting.name] = []
        return self.form.request(sent, button=self.button, omit=omit, strict=strict)

    @property
    def other_buttons(self) -> list[Control]:
        """The form's further buttons that may be pressed, and might search more widely."""
        return list(filter(self._may_press, self._rival_buttons()))

    @property
    def untouched_buttons(self) -> list[Control]:
        """Those that might search more widely, but show nothing to say that they only search."""
        return [button for button in self._rival_buttons() if not self._may_press(button)]

    def _rival_buttons(self) -> list[Control]:
        """The buttons that send this search's fields, and that the site can tell from its own."""
        names = {field.name for field in self.filters}
        rivals = (
            candidate.button
            for candidate in candidates_of(self.form)
            if names & {field.name for field in candidate.filters} and not find_hazard(candidate)
        )
        others = (button for button in rivals if button and button is not self.button)
        distinct = (b for b in others if not (is_anonymous(b) and is_anonymous(self.button)))
        return [b for b in distinct if self._may_press(b) or not caption_acts(b.label)]

    def _may_press(self, button: Control) -> bool:
        beside = self.button.label if self.button else ""
        return may_press(button.label, button.name, button.node.attributes, beside)

    @classmethod
    def of_address(cls, url: str) -> Search:
        """A list that stands on a page with no form, as a search with nothing to fill in."""
        form = Form(Node("form"), _NO_FORM, url, url, "utf-8")
        for name, value in parse_qsl(urlsplit(url).query, keep_blank_values=True):
            form.controls.append(Control(Node("input"), "hidden", name, value))
        return cls(form, None, (), 0.0, hashlib.sha256(url.encode()).hexdigest()[:16], False)

    @property
    def addressed(self) -> set[str]:
        """The parameters in its page's address, which say what database is meant."""
        return set(dict(parse_qsl(urlsplit(self.form.page_url).query)))

    @property
    def has_form(self) -> bool:
        return self.form.index != _NO_FORM

    def found_on(self, response: Response) -> Search | None:
        """This search as a newer page shows it, with that page's tokens and values."""
        if not self.has_form:
            return self
        for form in read_forms(response):
            for candidate in candidates_of(form):
                if _signature(candidate) == self.signature and not find_hazard(candidate):
                    return replace(
                        self, form=form, button=candidate.button, fields=candidate.fields
                    )
        return None


class Refusal(NamedTuple):
    """A form that is not submitted. `reason` follows "because"."""

    form: Form
    kind: Kind
    reason: str


def find_searches(response: Response) -> list[Search]:
    """The page's searches, best first, each once."""
    found = [search for form in read_forms(response) for search in _examine(form)]
    searches = sorted((s for s in found if isinstance(s, Search)), key=lambda s: -s.score)
    best: dict[str, Search] = {}
    for search in searches:
        best.setdefault(search.signature, search)
    return list(best.values())


def refusals(response: Response) -> list[Refusal]:
    """The forms that hold no search, in page order."""
    found = (item for form in read_forms(response) for item in _examine(form))
    return [item for item in found if isinstance(item, Refusal)]


def _examine(form: Form) -> Iterator[Search | Refusal]:
    """Each search in the form, or else one refusal."""
    objections: list[Objection] = []
    claimed: set[str] = set()
    for candidate in candidates_of(form):
        # A second button for the same fields does something else with them: "Go", "Export".
        if claimed and (
            candidate.purpose is not Purpose.SEARCH
            or claimed.intersection(field.name for field in candidate.filters)
        ):
            continue
        verdict = judge(candidate, shipped_classifier())
        if isinstance(verdict, Objection):
            objections.append(verdict)
        else:
            claimed.update(field.name for field in candidate.filters)
            score, signature = _score(candidate, verdict), _signature(candidate)
            is_main = candidate.prominence >= 0
            yield Search(form, candidate.button, candidate.fields, score, signature, is_main)
    if not claimed:
        yield Refusal(form, *objections[0])


def _score(candidate: Candidate, probability: float) -> float:
    richness = sum(0.3 if field.role is Role.FLAG else 1.0 for field in candidate.filters)
    richness += 0.5 * sum(
        bool(f.operator or f.subject or not f.role.filters) for f in candidate.fields
    )
    return round(probability + 1.5 * math.sqrt(richness) + 0.75 * candidate.prominence, 3)


def _signature(candidate: Candidate) -> str:
    form = candidate.form
    target = urlsplit(without_session(candidate.action))
    # A site-wide box that is sent to whichever page shows it is still one search.
    follows_page = is_page_wide(form) or not form.node.get("action").partition("#")[0].strip()
    is_site_wide = candidate.prominence < (1 if len(candidate.fields) == 1 else 0)
    path = "" if follows_page and is_site_wide else target.path.partition(";")[0]
    names = sorted(name for f in candidate.fields if not f.is_hidden for name in f.names)
    pressed = candidate.button.name if candidate.button else ""
    parts = (candidate.method, target.netloc.removeprefix("www."), path, names, pressed)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
