"""Decide whether a candidate may be submitted as a search.

The hard rules speak first. Then the classifier decides, with two corrections. It has seen few of
the filter forms that stand over tables, so those are recognised by their shape. And a POST may
change something whatever it looks like, so it must also say somewhere that it searches.
"""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from hwcrawl.forms import field_words, form_words
from hwcrawl.forms.candidates import Candidate, Purpose
from hwcrawl.forms.classifier import Classifier
from hwcrawl.forms.features import features_of, first_options, zones_of
from hwcrawl.forms.form_words import Kind
from hwcrawl.forms.model import Role
from hwcrawl.forms.safety import Objection, find_hazard

_CAPTCHA = re.compile("captcha|cf-turnstile", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://|/|\?|\S+\.(html?|php|aspx?)\b")


def judge(candidate: Candidate, classifier: Classifier) -> float | Objection:
    """The probability that the candidate is a search, or the reason not to submit it."""
    if hazard := find_hazard(candidate):
        return hazard
    probability = classifier.probability(features_of(candidate))
    objection = _why_unusable(candidate) or _why_doubted(candidate, probability)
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


def _why_doubted(candidate: Candidate, probability: float) -> Objection | None:
    zones = zones_of(candidate)
    target = " ".join(urlsplit(candidate.action)[2:4])
    if candidate.purpose is not Purpose.SEARCH and form_words.SETTINGS.within(
        target, zones["form"]
    ):
        return Objection(Kind.EDIT, "it changes settings")
    if candidate.method == "GET":
        is_search = probability >= 0.5 or _looks_like_filter(candidate, says_search=True)
    else:
        own = (zones[zone] for zone in ("form", "button-markup", "name", "prompt", "hidden"))
        says_search = candidate.purpose is Purpose.SEARCH or form_words.SEARCH.within(target, *own)
        if probability >= 0.5 and not says_search and not _looks_like_filter(candidate, False):
            return Objection(Kind.UNSURE, "it is sent by POST, and nothing in it says it searches")
        is_search = probability >= 0.5 or _looks_like_filter(candidate, says_search)
    if is_search:
        return None
    return Objection(Kind.UNSURE, f"it does not look like a search (likelihood {probability:.0%})")


def _looks_like_filter(candidate: Candidate, says_search: bool) -> bool:
    if candidate.purpose is Purpose.SEARCH and candidate.button:
        return form_words.SEARCH.within(candidate.button.label)
    has_filter_parts = any(map(field_words.ANY.starts, first_options(candidate))) or any(
        field.operator or field.subject or (field.low and field.high and candidate.method == "GET")
        for field in candidate.filters
    )
    if candidate.purpose is Purpose.APPLY:
        return says_search or has_filter_parts
    return says_search and has_filter_parts


def _why_captcha(candidate: Candidate) -> Objection | None:
    widgets = (node.get("class") for node in candidate.form.node.find("div"))
    if any(map(_CAPTCHA.search, (*(control.name for control in candidate.inputs), *widgets))):
        return Objection(Kind.CAPTCHA, "it asks to solve a CAPTCHA")
    return None
