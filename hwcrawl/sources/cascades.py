"""What is known of lists that the site fills once another list is chosen from."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from hwcrawl.forms import Field, FormError, Role, Search
from hwcrawl.sources.form_values import FormValues

Choices = frozenset[tuple[str, str]]
"""The lists that are set, each with its value."""
View = Mapping[str, Field]
"""A form's lists, by name."""


class Cascades:
    def __init__(self, search: Search) -> None:
        self.parents: dict[str, tuple[str, ...]] = {}
        """For each such list, all the lists above it, from the top down."""
        self.views: dict[Choices, View | None] = {}
        """The lists after each set of choices; None if the site did not show them."""
        self._blanks = search.blank

    def __contains__(self, name: str) -> bool:
        return name in self.parents or bool(self.children(name))

    @property
    def leading(self) -> list[str]:
        """The lists that fill others, from the top down."""
        names = dict.fromkeys(name for above in self.parents.values() for name in above)
        return sorted(names, key=lambda name: len(self.parents.get(name, ())))

    def children(self, name: str) -> list[str]:
        return [child for child, above in self.parents.items() if name in above]

    def lists(self, name: str) -> Iterator[tuple[dict[str, str], Field | None]]:
        """A list as each set of choices above it leaves it; None where that is not known."""
        above = self.parents[name]
        for choices, view in self.views.items():
            chosen = dict(choices)
            if chosen.keys() <= set(above) and (view is None or name in view):
                yield chosen, view[name] if view else None

    def wanted(self, values: FormValues) -> dict[str, str]:
        """The value of each list in a chain; empty for one left blank.

        A list that is set alone gets the first choices above it that offer its value.
        """
        names = dict.fromkeys([*self.leading, *self.parents])
        given = {
            name: value
            for name, value in values.values.items()
            if name in names and isinstance(value, str) and value != self._blanks.get(name, "")
        }
        for name in reversed(names):
            if name in given and not given.keys() >= set(self.parents.get(name, ())):
                given |= self._first_offering(name, given)
        return {name: given.get(name, "") for name in names}

    def _first_offering(self, name: str, given: Mapping[str, str]) -> dict[str, str]:
        known = {parent: given[parent] for parent in self.parents[name] if parent in given}
        for chosen, field in self.lists(name):
            if field and known.items() <= chosen.items() and offers(field, given[name]):
                return chosen
        raise FormError(f"{name!r} does not offer {given[name]!r}")


def view_of(search: Search) -> View:
    return {field.name: field for field in search.fields if field.role is Role.CHOICE}


def offers(field: Field, value: str) -> bool:
    return any(option.value == value for option in field.options)


def setting(view: View, name: str, value: str) -> FormValues:
    """What sets a list to `value`, or leaves it blank. One with no blank shows its first option."""
    field = view.get(name)
    if value and not (field and offers(field, value)):
        raise FormError(f"{name!r} does not offer {value!r}")
    if field and (value or field.blank is None):
        return FormValues({name: value or field.options[0].value})
    return FormValues(field.blank or {}) if field else FormValues(omitted=frozenset([name]))
