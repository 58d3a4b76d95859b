"""Finds the lists that the site fills once another is chosen from: state, county, town.

Each choice costs a request. A few show which lists depend on which; the rest are made only when a
job needs a list as a filter.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from hwcrawl.forms import Field, FormError, Option, Search
from hwcrawl.forms.controls import node_sends
from hwcrawl.outcome import Stop
from hwcrawl.probing.filters import ChoiceFilter, plain
from hwcrawl.probing.names import field_named
from hwcrawl.probing.prober import Prober
from hwcrawl.query import Menu
from hwcrawl.sources.cascades import View, view_of
from hwcrawl.sources.context import Context
from hwcrawl.tasks import Unanswered

_SUBMITS = re.compile(r"submit\(", re.IGNORECASE)
_TRIES = 2
_MOST_TRIES = 40
"""While a list stays empty, options are tried until the form has been seen this many ways."""


class CascadeExplorer:
    def __init__(self, context: Context, prober: Prober) -> None:
        self._context, self._prober = context, prober
        self._source = prober.source
        self.cascades = self._source.cascades
        search = self._source.search
        self._senders = _senders(search)
        self._empty = {
            c.name for c in search.form.controls if c.kind == "select" and len(c.options) < 2
        }

    async def discover(self, fields: Sequence[Field]) -> None:
        """Find out which lists these fields fill."""
        await self._sample({}, [field.name for field in fields if field.role.filters])

    async def explore(self, name: str) -> None:
        """Make every choice that this list depends on, and each of its own if it may fill one."""
        leads_on = self.cascades.children(name) or (name in self._senders and self._is_waiting)
        if chain := [*self.cascades.parents.get(name, ()), *[name] * bool(leads_on)]:
            await self._walk({}, chain)

    def complete(self, fields: Sequence[Field]) -> list[Field]:
        """The fields, with each dependent list and every option that it was seen to get."""
        found = {field.name: field for field in fields}
        for name in self.cascades.parents:
            lists = [field for _, field in self._lists(name) if field and field.options]
            options = tuple(dict.fromkeys(option for field in lists for option in field.options))
            if lists and (name not in found or found[name].role.filters):
                found[name] = replace(lists[0], options=options, blank={})
        return list(found.values())

    def required_by(self, name: str) -> list[str]:
        """The lists under this one that have no blank, and so filter whenever it is set."""
        children = self.cascades.children(name)
        return [c for c in children if any(menu.is_required for menu in self._menus(c).values())]

    def with_menus(self, found: ChoiceFilter) -> ChoiceFilter:
        name, options = found.field.name, found.field.options
        if name not in self.cascades.parents:
            return found
        if len({plain(option.label) for option in options}) < len(options):
            found = found.showing(None)  # A cell does not tell which of two namesakes it means.
        return found.having(parents=self.cascades.parents[name], menus=self._menus(name))

    def places_of(self, name: str, text: str) -> list[dict[str, str]]:
        """Each way to choose the option that the user calls `text`, within their `where`."""
        return [
            chosen | {name: option.value}
            for chosen, field in self._lists(name)
            for option in _called(field.options if field else (), text)
        ]

    @property
    def _is_waiting(self) -> bool:
        return not self._empty <= self.cascades.parents.keys()

    def _lists(self, name: str) -> list[tuple[dict[str, str], Field | None]]:
        """Leaves out placeholders, and what a list with no blank offers by its first option."""
        kept = []
        for chosen, field in self.cascades.lists(name):
            view = self.cascades.views[frozenset(chosen.items())] or {}
            unset = [view.get(p) for p in self.cascades.parents[name] if p not in chosen]
            is_placeholder = unset and field and len(field.options) < 2
            if not (is_placeholder or any(parent and parent.blank is None for parent in unset)):
                kept.append((chosen, field))
        return kept

    def _menus(self, name: str) -> dict[tuple[str, ...], Menu]:
        return {
            tuple(chosen.get(parent, "") for parent in self.cascades.parents[name]): (
                Menu(tuple(option.value for option in field.options), field.blank is None)
                if field
                else Menu((), is_required=True)
            )
            for chosen, field in self._lists(name)
        }

    async def _sample(self, chosen: Mapping[str, str], names: Sequence[str]) -> None:
        for name in (name for name in names if name in self._senders):
            view = await self._view(chosen)
            for tried, option in enumerate(self._options(view, name)):
                is_enough = tried >= _TRIES + (view[name].blank is None)
                if is_enough and not (self._is_waiting and len(self.cascades.views) < _MOST_TRIES):
                    break
                filled = await self._choose(chosen, name, option.value)
                await self._sample({**chosen, name: option.value}, filled)
            if name not in self.cascades:  # Nothing would undo the choice.
                self._source.forget_choices()

    async def _walk(self, chosen: Mapping[str, str], chain: Sequence[str]) -> None:
        if not chain:
            return
        name, *below = chain
        await self._walk(chosen, below)
        for option in self._options(await self._view(chosen), name):
            await self._choose(chosen, name, option.value)
            await self._walk({**chosen, name: option.value}, below)

    def _options(self, view: View, name: str) -> Sequence[Option]:
        """Those that `where` allows, with the site file's sample first."""
        options = view[name].options if name in view and not view[name].multiple else ()
        for condition in self._context.arguments.where:
            with suppress(Stop):
                if field_named(condition.field, list(view.values())).name == name:
                    return _called(options, condition.value)
        first = _called(options, self._context.corrections.samples.get(name, ""))
        return list(dict.fromkeys([*first, *options]))

    async def _choose(self, chosen: Mapping[str, str], name: str, value: str) -> list[str]:
        """Make one more choice. Gives the lists that it fills with new options."""
        before, after = await self._view(chosen), await self._view({**chosen, name: value})
        parents = self.cascades.parents
        chain = (*parents.get(name, ()), name)
        filled = [
            child
            for child, field in after.items()
            if child not in chain and not _marks(field) <= _marks(before.get(child))
        ]
        for child in filled:
            parents[child] = tuple(dict.fromkeys([*parents.get(child, ()), *chain]))
        return filled

    async def _view(self, chosen: Mapping[str, str]) -> View:
        views, key = self.cascades.views, frozenset(chosen.items())
        if key not in views:
            views[key] = None
            try:
                search = await self._search(chosen)
            except Unanswered as failure:
                if self.cascades.parents:  # Otherwise the choice may just lead to another form.
                    self._prober.failure = failure
            except FormError:  # The list no longer offers it.
                pass
            else:
                views[key] = view_of(search)
                self._senders |= _senders(search)
        return views[key] or {}

    async def _search(self, chosen: Mapping[str, str]) -> Search:
        first = self._source.search
        senders = (field for field in view_of(first).values() if field.name in self._senders)
        preset = [field.name for field in senders if field.blank not in (None, field.default)]
        if not (chosen or preset):
            return first
        return await self._source.choose(chosen, preset)


def _senders(search: Search) -> set[str]:
    """The lists whose script sends the form when they change."""
    lists = (c for c in search.form.controls if c.kind in ("select", "radio"))
    return {
        c.name
        for c in lists
        if node_sends(c.node) or _SUBMITS.search(c.node.describe("onchange", "onclick"))
    }


def _marks(field: Field | None) -> set[tuple[str, str]]:
    return {(o.value, plain(o.label)) for o in field.options} if field else set()


def _called(options: Sequence[Option], text: str) -> list[Option]:
    by_value = [option for option in options if option.value == text]
    return by_value or [option for option in options if plain(option.label) == plain(text)]
