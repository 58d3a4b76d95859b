"""What goes into a form."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from scrapy import Request
from w3lib.url import add_or_replace_parameters

from hwcrawl.forms import Field, Search
from hwcrawl.sources.referrer import follow
from hwcrawl.store.state import digest


@dataclass(frozen=True, eq=False)
class FormValues:
    """The meaning of a submission: no token or session is part of it."""

    values: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    typed: tuple[str, ...] = ()
    """The texts that narrow the search, which a result page may echo."""
    omitted: frozenset[str] = frozenset()
    """Controls left out of the request."""
    parameters: Mapping[str, str] = field(default_factory=dict)
    """Added to the address, as the site's own page-size links do."""
    resize: int | None = None
    """A page size that only the result page can ask for, by one more request."""
    button: tuple[str, str] | None = None
    """The name and value of the button to press, if it is not the search's own."""
    link: str | None = None
    """An address to send the values to in place of the form's, such as a letter's or a tab's."""

    def __or__(self, other: FormValues) -> FormValues:
        """Both, with `other` winning where they disagree."""
        kept = {name: value for name, value in self.values.items() if name not in other.omitted}
        return FormValues(
            {**kept, **other.values},
            self.typed + other.typed,
            self.omitted.difference(other.values) | other.omitted,
            {**self.parameters, **other.parameters},
            other.resize or self.resize,
            other.button or self.button,
            other.link or self.link,
        )

    @classmethod
    def join(cls, parts: Iterable[FormValues]) -> FormValues:
        whole = cls()
        for part in parts:
            whole |= part
        return whole

    def __str__(self) -> str:
        filled = (f"{name}={value!r}" for name, value in self.values.items() if value)
        lifted = (f"no {name}" for name in sorted(self.omitted))
        added = (f"{name}={value}" for name, value in self.parameters.items())
        resized = [f"{self.resize} a page"] if self.resize else []
        pressed = ["the button {}={}".format(*self.button)] if self.button else []
        opened = [self.link] if self.link else []
        return (
            ", ".join([*opened, *filled, *lifted, *added, *resized, *pressed]) or "the blank form"
        )

    @property
    def unsent(self) -> frozenset[str]:
        """The controls that the request says nothing of, as a checkbox that is clear."""
        return self.omitted.union(name for name, value in self.values.items() if value == [])

    @cached_property
    def key(self) -> str:
        route = filter(None, (self.button, self.link))
        return digest(self.values, sorted(self.omitted), self.parameters, self.resize, *route)

    def as_if_uncorrected(self, search: Search, recast: Iterable[Field]) -> FormValues:
        """The same submission, spelt as it would be if these fields had their guessed roles."""
        values, blank = dict(self.values), search.blank
        for name, default in (pair for each in recast for pair in each.default.items()):
            if name not in self.omitted and values.setdefault(
                name, default
            ) == default != blank.get(name):
                del values[name]
        return replace(self, values=values)

    def request(self, search: Search) -> Request:
        if self.button:
            search = replace(search, button=search.form.button(*self.button))
        if self.link:
            request = follow(search.form.page_url, self._link_with_values(self.link))
        else:
            request = search.request(self.values, omit=self.omitted, strict=False)
        if not self.parameters:
            return request
        return request.replace(url=add_or_replace_parameters(request.url, dict(self.parameters)))

    def _link_with_values(self, link: str) -> str:
        """A tab's page mostly takes the form's values as the form's own address does."""
        filled = {name: v for name, v in self.values.items() if v and isinstance(v, str)}
        return add_or_replace_parameters(link, filled) if filled else link


NO_VALUES = FormValues()
