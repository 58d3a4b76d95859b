"""A page's own request for its results, as a template that needs no browser."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from scrapy import Request

from hwcrawl.forms import FormError
from hwcrawl.sources.browser.form import Entries
from hwcrawl.sources.handover.edits import Edit, edited
from hwcrawl.sources.handover.numbered import listed_parts, with_listed_parts

DATE_FORMATS = ("%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d-%m-%Y", "%Y%m%d")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


class NeedsBrowser(Exception):
    """The message says why the page's request cannot be made without a browser."""


class Placeholder(NamedTuple):
    control: str
    style: str
    """One of the keys of `_spellings`."""


@dataclass(frozen=True)
class Pattern:
    """A value in a request that holds what was entered, such as `population >= 500`."""

    pieces: tuple[str | Placeholder, ...]
    is_number: bool
    date_format: str
    """How the page reads a date that is typed; empty if the control takes none."""

    def write(self, texts: Mapping[str, str]) -> str | float:
        if not any(texts.values()):
            return ""
        text = "".join(self._piece(piece, texts) for piece in self.pieces)
        number = _NUMBER.fullmatch(text) if self.is_number else None
        return text if not number else float(text) if number[1] else int(text)

    def _piece(self, piece: str | Placeholder, texts: Mapping[str, str]) -> str:
        if isinstance(piece, str):
            return piece
        spellings = _spellings(texts[piece.control], self.date_format)
        if piece.style not in spellings:
            raise FormError(f"the page reads {piece.control!r} only as {self.date_format}")
        return spellings[piece.style]


def with_patterns(content: Any, texts: Mapping[str, str], date_format: str = "") -> Any:
    """Part of a request, with a `Pattern` for each value in it that holds one of `texts`."""
    if isinstance(content, dict):
        return {key: with_patterns(inner, texts, date_format) for key, inner in content.items()}
    if isinstance(content, list):
        return [with_patterns(inner, texts, date_format) for inner in content]
    meanings: dict[str, Placeholder] = {}
    for control, text in texts.items():
        for style, spelt in _spellings(text, date_format).items():
            meanings.setdefault(spelt, Placeholder(control, style))
    choices = "|".join(map(re.escape, sorted(filter(None, meanings), key=len, reverse=True)))
    # "2" is not in a time stamp, nor "art" in "part"; but a date is in "2011-03-23T00:00".
    edge = r"(?!(?<=\d)\d|(?<=[^\W\d_])[^\W\d_])"
    pieces = re.split(f"{edge}({choices}){edge}", str(content))
    if len(pieces) == 1 or not choices or content is None or isinstance(content, bool):
        return content
    placed = tuple(meanings[piece] if n % 2 else piece for n, piece in enumerate(pieces))
    return Pattern(placed, not isinstance(content, str), date_format)


def placeholders(content: Any) -> Iterator[Placeholder]:
    if isinstance(content, Pattern):
        yield from (piece for piece in content.pieces if isinstance(piece, Placeholder))
    elif isinstance(content, dict | list):
        for inner in content.values() if isinstance(content, dict) else content:
            yield from placeholders(inner)


@dataclass(frozen=True)
class Rule:
    """What one control, or the two ends of a range together, do to the request."""

    controls: tuple[str, ...]
    edits: Sequence[Edit]
    values: Sequence[str] | None = None
    """The only entry that it is for; None if its edits have patterns, and so take any."""
    date_format: str = ""

    def fits(self, entries: Entries) -> bool:
        if not all(name in entries for name in self.controls):
            return False
        if self.values is not None:
            return sorted(self.values) == sorted(entries[self.controls[0]])
        return all(len(entries[name]) <= 1 for name in self.controls)

    def write(self, entries: Entries) -> list[Edit]:
        texts = {name: "".join(entries[name]) for name in self.controls}
        return [edit._replace(content=_written(edit.content, texts)) for edit in self.edits]


@dataclass(frozen=True)
class RequestTemplate:
    request: Request
    """What the page sent for `baseline`."""
    baseline: Entries
    rules: Sequence[Rule] = ()
    """The first that fits a control is used."""
    conjunction: str | None = None

    def request_for(self, entries: Entries) -> Request:
        """Raises `FormError` for an entry that the page was not seen to send."""
        changed = {name: new for name, new in entries.items() if new != self.baseline[name]}
        edits: list[Edit] = []
        for rule in self.rules:
            if rule.fits(changed):
                edits += rule.write({name: changed.pop(name) for name in rule.controls})
        if changed:
            raise FormError(f"it is not known how the page sends {changed}")
        parts = edited(listed_parts(self.request), edits, self.conjunction)
        return with_listed_parts(self.request, parts)


def _written(content: Any, texts: Mapping[str, str]) -> Any:
    if isinstance(content, dict):
        return {key: _written(inner, texts) for key, inner in content.items()}
    if isinstance(content, list):
        return [_written(inner, texts) for inner in content]
    return content.write(texts) if isinstance(content, Pattern) else content


def _spellings(text: str, date_format: str) -> dict[str, str]:
    """The ways in which a script may pass on what was entered."""
    found = {"as entered": text, "lower": text.lower(), "upper": text.upper()}
    with suppress(ValueError):
        if date_format:
            day = datetime.strptime(text, date_format).replace(tzinfo=UTC)
            found |= {style: day.strftime(style) for style in DATE_FORMATS}
            found |= {"s": f"{day.timestamp():.0f}", "ms": f"{day.timestamp() * 1000:.0f}"}
    return found
