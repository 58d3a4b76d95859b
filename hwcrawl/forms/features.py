"""Describe a candidate to the classifier, as a set of named features.

Three sorts: its shape (which controls, how many), which of our word lists each part of it matches,
and its own words and their letter groups. The first two carry over to languages that the training
forms lack; the third learns the habits of programmers, who name things in English everywhere.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from hwcrawl.forms import field_words, form_words
from hwcrawl.forms.candidates import Candidate, is_page_wide
from hwcrawl.forms.controls import BOX_KINDS, BUTTON_KINDS, TICK_KINDS
from hwcrawl.forms.dom import UNREAD
from hwcrawl.languages import words_of

_MOST_CONTROLS = 30
_GRAM = 4
_CONCEPTS = {
    "search": form_words.SEARCH,
    "keywords": field_words.KEYWORDS,
    "email": field_words.EMAIL,
    "personal": form_words.PERSONAL,
    "menu": form_words.MENU,
    "send": form_words.SEND,
    "login": form_words.COMMANDS[form_words.Kind.LOGIN],
    "subscribe": form_words.COMMANDS[form_words.Kind.SUBSCRIBE],
    "order": form_words.COMMANDS[form_words.Kind.ORDER],
}


def features_of(candidate: Candidate, without: Collection[str] = ()) -> set[str]:
    """`without` names zones to leave out, which training uses to imitate plainer markup."""
    features = {f"is:{trait}" for trait in _shape(candidate)}
    for zone, text in zones_of(candidate).items():
        if zone in without or not text:
            continue
        concepts = [name for name, phrases in _CONCEPTS.items() if phrases.within(text)]
        features.update(f"is:{where}-{name}" for name in concepts for where in (zone, "any"))
        for word in words_of(text).split():
            features.add(f"{zone}:{word}")
            if zone not in ("text", "hidden"):
                padded = f" {word} "
                features.update(f"~:{padded[i : i + _GRAM]}" for i in range(len(word) + 3 - _GRAM))
    return features


def zones_of(candidate: Candidate) -> dict[str, str]:
    """The candidate's words, by where they stand."""
    form = candidate.form.node
    inputs = candidate.inputs[:_MOST_CONTROLS]
    boxes = [control for control in inputs if control.kind in BOX_KINDS]
    pressed = [candidate.button] if candidate.button else candidate.controls[:_MOST_CONTROLS]
    buttons = [control for control in pressed if control.kind in BUTTON_KINDS]
    hidden = [control for control in candidate.controls if control.kind == "hidden"][:10]
    around = islice(
        (inputs[0].node if is_page_wide(candidate.form) and inputs else form).ancestors(), 2
    )
    texts = (item for item in islice(form.walk(UNREAD), 200) if isinstance(item, str))
    return {
        "action": form.get("action").split("//", 1)[-1].split("/", "//" in form.get("action"))[-1],
        "form": form.describe("id", "name", "class", "role", "aria-label", "onsubmit"),
        "around": " ".join(node.describe("id", "class", "role") for node in around),
        "button": " ".join(button.label for button in buttons),
        "button-markup": " ".join(b.node.describe("name", "id", "class", "src") for b in buttons),
        "name": " ".join(dict.fromkeys(control.name for control in inputs)),
        "markup": " ".join(control.node.describe("id", "class") for control in inputs),
        "label": " ".join(control.label for control in inputs if control.kind not in TICK_KINDS),
        "prompt": " ".join(box.node.describe("placeholder", "value", "title") for box in boxes),
        "hidden": " ".join(f"{control.name} {control.value[:20]}" for control in hidden),
        "text": " ".join(" ".join(texts).split()[:30]),
    }


def _shape(candidate: Candidate) -> Iterator[str]:
    yield candidate.method
    yield f"button-{candidate.purpose.name if candidate.button else 'none'}"
    yield f"place{candidate.prominence}"
    kinds = Counter(kind for kind, _ in {(c.kind, c.name) for c in candidate.inputs})
    boxes = kinds["text"] + kinds["search"]
    yield f"boxes-{min(boxes, 4)}"
    yield f"{candidate.method}-boxes-{min(boxes, 2)}-others-{min(kinds.total() - boxes, 2)}"
    for kind, count in kinds.items():
        yield from (kind, f"{kind}-{min(count, 3)}")
    yield f"filters-{min(len(candidate.filters), 4)}"
    yield f"nameless-{min(sum(not control.name for control in candidate.inputs), 2)}"
    for field in candidate.fields:
        yield f"role-{field.role}"
        yield f"{field.role}-{field.value_type}"
        traits = {
            "keywords": field.is_keywords,
            "keywords-name": field_words.KEYWORDS_NAME.equals(field.name),
            "qualified": field.operator or field.subject,
            "no-blank": field.blank is None,
            "required": field.hints.required,
        }
        yield from (trait for trait, holds in traits.items() if holds)
    if any(map(field_words.ANY.starts, first_options(candidate))):
        yield "any-option"


def first_options(candidate: Candidate) -> Iterator[str]:
    return (control.options[0].label for control in candidate.inputs if control.options)
