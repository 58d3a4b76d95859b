"""Decide whether a candidate may be submitted as a search.

The hard rules speak first. Then the classifier decides, with two corrections. It has seen few of
the filter forms that stand over tables, so those are recognised by their shape. And a POST may
change something whatever it looks like, so it must also say somewhere that it searches.
"""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from hwcrawl.forms import field_words, form_words
from hwcrawl.forms.candidates import Candidate, Purpose, is_page_wide, purpose_of
from hwcrawl.forms.classifier import Classifier
from hwcrawl.forms.controls import Control
from hwcrawl.forms.features import features_of, first_options, zones_of
from hwcrawl.forms.form_words import Kind
from hwcrawl.forms.hazards import Objection, find_hazard
from hwcrawl.forms.model import Field, Role

_CAPTCHA = re.compile("captcha|cf-turnstile", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_ADDRESS = re.compile(r"https?://|/|\?|\S+\.(html?|php|aspx?)\b")


def judge(candidate: Candidate, classifier: Classifier) -> float | Objection:
    """The probability that the candidate is a search, or the reason not to submit it."""
    if hazard := find_hazard(candidate):
        return hazard
    probability = classifier.probability(features_of(candidate))
    objection = (
        _why_unusable(candidate) or _why_edit(candidate) or _why_doubted(candidate, probability)
    )
    return objection or _why_captcha(candidate) or probability


def _why_unusable(candidate: Candidate) -> Objection | None:
    if candidate.method == "DIALOG" or not candidate.action.startswith(("http://", "https://")):
        return Objection(Kind.SCRIPT, "it is not sent to a web address")
    filters = candidate.filters
    if not filters and any(not control.name for control in candidate.inputs):
        return Objection(Kind.SCRIPT, "its controls have no names, so only a script can send them")
    if not filters:
        return Objection(Kind.MENU, "it has nothing to search by")
    if candidate.purpose is Purpose.ASIDE and not any(field.is_keywords for field in filters):
        return Objection(Kind.MENU, "its buttons only export, page or clear")
    if len(filters) == 1 and filters[0].role is Role.CHOICE:
        menu = filters[0]
        if 2 * sum(bool(_ADDRESS.match(o.value)) for o in menu.options) > len(menu.options):
            return Objection(Kind.MENU, "its list jumps to other pages")
        is_named = form_words.MENU.within(menu.name, menu.label, candidate.form.node.get("id"))
        if is_named and candidate.purpose is not Purpose.SEARCH:
            return Objection(Kind.MENU, f"it only switches {menu.label!r}")
    return None


def _why_edit(candidate: Candidate) -> Objection | None:
    """Under "Update" or "OK", an edit form and a filter look much alike."""
    if candidate.purpose is Purpose.SEARCH:
        return None
    form = candidate.form
    place = _target(candidate), form.node.describe("id", "name", "class")
    is_box = all(field.is_keywords for field in candidate.filters) and _says_search(candidate)
    if form_words.SETTINGS.within(*place) and not is_box:
        return Objection(Kind.EDIT, "it changes settings or a basket")
    label = candidate.button.label if candidate.button else ""
    if candidate.method == "GET" and not form_words.UPDATE.within(label):
        return None
    if form.hidden.get("id") or Kind.DELETE in map(purpose_of, form.buttons):
        return Objection(Kind.EDIT, "it is about one record, which it may change")
    is_filled = any(
        field.role is Role.TEXT and field.default != field.blank for field in candidate.filters
    )
    if is_filled and not _has_filter_parts(candidate) and not _says_search(candidate):
        return Objection(Kind.EDIT, "it comes filled in, and does not say that it searches")
    return None


def _why_doubted(candidate: Candidate, probability: float) -> Objection | None:
    if candidate.button and form_words.SEARCH.within(candidate.button.label):
        is_search = candidate.purpose is Purpose.SEARCH or probability >= 0.5
    elif _is_optional_filter(candidate):
        return None
    elif candidate.method == "GET":
        is_filter = candidate.purpose is Purpose.APPLY or _has_filter_parts(candidate)
        is_search = probability >= 0.5 or is_filter or _is_plain_lookup(candidate)
    elif _is_posted_lookup(candidate):
        return None
    else:
        says, shaped = _says_search(candidate), _has_filter_parts(candidate)
        if not says and not shaped:
            return Objection(Kind.UNSURE, "it is sent by POST, and nothing in it says it searches")
        is_search = probability >= 0.5 or candidate.purpose is Purpose.APPLY or (says and shaped)
    if is_search:
        return None
    return Objection(Kind.UNSURE, f"it does not look like a search (likelihood {probability:.0%})")


def _target(candidate: Candidate) -> str:
    parts = urlsplit(candidate.action)
    return f"{parts.path} {parts.query}"


def _says_search(candidate: Candidate) -> bool:
    zones = zones_of(candidate)
    own = (zones[zone] for zone in ("form", "markup", "button-markup", "name", "prompt", "hidden"))
    legends = {control.legend for control in candidate.inputs}
    target = _target(candidate)
    return form_words.SEARCH.within(target, *own, *legends) or form_words.RESULTS.within(target)


def _is_search_box(control: Control) -> bool:
    return control.kind == "search" or control.name in ("q", "s", "query")


def _is_plain_lookup(candidate: Candidate) -> bool:
    """A search box, or boxes under a bare "Go" with no word of a purchase or a message."""
    if any(map(_is_search_box, candidate.inputs)):
        return True
    if not candidate.button or not form_words.GO.equals(candidate.button.label):
        return False
    if any(control.kind == "textarea" for control in candidate.inputs):
        return False
    boxes = [field for field in candidate.filters if field.role in (Role.TEXT, Role.RANGE)]
    return bool(boxes) and not form_words.TRANSACTION.within(*zones_of(candidate).values())


def _is_optional_filter(candidate: Candidate) -> bool:
    """Under a bare "Go", lists and ranges that may all be left blank. An order needs its values."""
    if not candidate.button or not form_words.BARE_GO.equals(candidate.button.label):
        return False
    filters = candidate.filters
    is_optional = all(field.blank is not None and not field.hints.required for field in filters)
    has_range = any(field.low and field.high for field in filters)
    has_list = any(field.role is Role.CHOICE for field in filters)
    may_be_poll = candidate.method == "POST" and len(filters) == 1
    is_shaped = has_range or (has_list and not may_be_poll)
    texts = zones_of(candidate).values()
    is_personal = form_words.TRANSACTION.within(*texts) or form_words.PERSONAL.within(*texts)
    return is_optional and is_shaped and not is_personal


def _is_posted_lookup(candidate: Candidate) -> bool:
    """A register of people asks for names as a contact form does, but sends them to its results.

    A form with nothing but a search box, under a bare "Go", may be sent anywhere.
    """
    is_bare_go = bool(candidate.button and form_words.BARE_GO.equals(candidate.button.label))
    if is_bare_go and len(candidate.inputs) == 1 and _is_search_box(candidate.inputs[0]):
        return True
    target = urlsplit(candidate.action).path.rstrip("/").rpartition("/")[2]
    is_named = form_words.RESULTS.within(target) or form_words.SEARCH.within(target)
    is_elsewhere = candidate.action != candidate.form.page_url
    return is_named and is_elsewhere and _is_plain_lookup(candidate)


def _has_filter_parts(candidate: Candidate) -> bool:
    """Whether it has operators, or lists that mostly start with "All", as only filters do."""
    if any(field.operator or field.subject for field in candidate.filters):
        return True
    firsts = list(first_options(candidate))
    open_lists = sum(map(field_words.ANY.starts, firsts))
    if candidate.method == "GET":
        lists = [field for field in candidate.filters if field.options and field.blank]
        only_lists = len(lists) == len(candidate.filters) > 1 and len(firsts) > 1
        is_dated = any((f.low and f.high) or _lists_years(f) for f in candidate.filters)
        return only_lists or open_lists > 0 or is_dated
    # "Visible to: all users" does not make a filter of an edit form.
    is_required = any(field.hints.required for field in candidate.filters)
    return (
        not is_required and open_lists > 0 and 2 * open_lists > len(candidate.filters) - open_lists
    )


def _lists_years(field: Field) -> bool:
    return len(field.options) > 1 and all(_YEAR.search(each.label) for each in field.options)


def _why_captcha(candidate: Candidate) -> Objection | None:
    names = [control.name for control in candidate.inputs]
    if not is_page_wide(candidate.form):
        names += [node.get("class") for node in candidate.form.node.find("div")]
    if any(map(_CAPTCHA.search, names)):
        return Objection(Kind.CAPTCHA, "it asks to solve a CAPTCHA")
    return None
