"""The hard rules: what is never submitted, whatever the classifier makes of it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from hwcrawl.forms import field_words, form_words
from hwcrawl.forms.candidates import Candidate, Purpose, is_page_wide, purpose_of
from hwcrawl.forms.controls import BOX_KINDS, Control
from hwcrawl.forms.form_words import Kind
from hwcrawl.forms.model import Role
from hwcrawl.forms.roles import is_switched_on
from hwcrawl.forms.widgets import widgets_of
from hwcrawl.safety import address_acts, parameter_acts


class Objection(NamedTuple):
    kind: Kind
    reason: str


def find_hazard(candidate: Candidate) -> Objection | None:
    """The first sign that pressing the button would change something."""
    rules = (_in_controls, _in_button, _in_target, _in_letter, _in_stores)
    return next((objection for rule in rules for objection in rule(candidate)), None)


def _kind_named(text: str, otherwise: Kind) -> Kind:
    named = (kind for kind, phrases in form_words.COMMANDS.items() if phrases.within(text))
    return next(named, otherwise)


def _in_controls(candidate: Candidate) -> Iterator[Objection]:
    passwords = sum(map(_is_secret, candidate.inputs))
    if passwords:
        is_new = passwords > 1 or candidate.purpose is Kind.SIGN_UP
        yield Objection(Kind.SIGN_UP if is_new else Kind.LOGIN, "it asks for a password")
    for control in candidate.inputs:
        if control.kind == "file":
            yield Objection(Kind.UPLOAD, "it uploads a file")
        if form_words.PAYMENT.within(control.name, control.node.get("autocomplete")):
            yield Objection(Kind.ORDER, "it asks for payment details")


def _is_secret(control: Control) -> bool:
    return control.kind == "password" or (
        control.kind in BOX_KINDS
        and form_words.SECRET.within(control.name, control.node.get("autocomplete"))
    )


def _in_button(candidate: Candidate) -> Iterator[Objection]:
    button = candidate.button
    if isinstance(candidate.purpose, Kind):
        says = f"says {button.label or button.name!r}" if button else "is not for searching"
        yield Objection(candidate.purpose, f"its button {says}")
    if candidate.method == "POST" and is_anonymous(button):
        for other in filter(is_anonymous, candidate.form.buttons):
            if isinstance(kind := purpose_of(other), Kind):
                yield Objection(kind, f"the site cannot tell its button from {other.label!r}")
    for node in (candidate.form.node, *([button.node] if button else [])):
        if "data-confirm" in node or "confirm(" in node.describe("onsubmit", "onclick"):
            yield Objection(Kind.EDIT, "it asks for confirmation before it is sent")


def is_anonymous(button: Control | None) -> bool:
    return button is None or not (button.name or button.sends or "formaction" in button.node)


def _in_target(candidate: Candidate) -> Iterator[Objection]:
    form = candidate.form
    # A search box that is sent to its own page may stand on any page, even the login page.
    is_guest = candidate.purpose is Purpose.SEARCH and candidate.action == form.page_url
    is_guest = is_guest and (candidate.method == "GET" or is_page_wide(form))
    if not is_guest and address_acts(candidate.action):
        yield Objection(
            _kind_named(candidate.action, Kind.EDIT), f"it is sent to {candidate.action}"
        )
    place = f"{urlsplit(candidate.action).path} {form.node.describe('id', 'name', 'class')}"
    if candidate.purpose is not Purpose.SEARCH and not form_words.SEARCH.within(place):
        if form_words.MAILING.within(place):
            yield Objection(Kind.SUBSCRIBE, "its address or name speaks of a mailing list")
        if candidate.action.rstrip("/").endswith("/new"):
            yield Objection(Kind.EDIT, f"it is sent to {candidate.action}")
    for name, value in form.hidden.items():
        is_override = name == "_method" and value.upper() in ("PUT", "PATCH", "DELETE")
        if is_override or (value and parameter_acts(name, value)):
            yield Objection(_kind_named(f"{name} {value}", Kind.EDIT), f"it sends {name}={value}")


def _in_letter(candidate: Candidate) -> Iterator[Objection]:
    """A message or an e-mail address is a query only beside a button that plainly says so."""
    boxes = [control for control in candidate.inputs if control.kind in BOX_KINDS]
    addresses = [box for box in boxes if _is_address(box)]
    is_posted = candidate.method == "POST"
    searches = candidate.purpose is Purpose.SEARCH
    if is_posted and (addresses or not searches) and any(box.kind == "textarea" for box in boxes):
        yield Objection(Kind.CONTACT, "it posts a message")
    if searches and addresses == boxes and candidate.button:
        # "Find my account" sends mail.
        searches = form_words.SEARCH.equals(candidate.button.label)
    if addresses and not searches and (is_posted or candidate.purpose is not Purpose.APPLY):
        kind = Kind.SUBSCRIBE if len(boxes) <= 2 else Kind.CONTACT
        yield Objection(kind, "it asks for an e-mail address, and does not say that it searches")


def _is_address(box: Control) -> bool:
    is_named = field_words.EMAIL.within(box.name, box.label, box.value)
    return box.kind == "email" or (is_named and not form_words.SEARCH.within(box.name, box.label))


def _in_stores(candidate: Candidate) -> Iterator[Objection]:
    names = {field.name for field in candidate.fields if field.role is Role.STORE}
    stores = widgets_of(control for control in candidate.inputs if control.name in names)
    for store in stores:
        if candidate.purpose is not Purpose.SEARCH and field_words.ACTION_NAME.within(*store.texts):
            yield Objection(Kind.EDIT, f"its button carries out the chosen {store.label!r}")
    # A box for a name or an address does nothing while the switch beside it is off.
    for store in [store for store in stores if not store.is_box] or stores:
        if is_switched_on(store):
            yield Objection(Kind.EDIT, f"{store.label!r} is on, so each search would store or send")
