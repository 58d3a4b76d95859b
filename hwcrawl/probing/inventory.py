"""Gathers the restrictions on a form's page and on its result pages."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from scrapy.http import HtmlResponse, Response

from hwcrawl.forms import Field
from hwcrawl.languages import phrases
from hwcrawl.probing.prober import Probe, Prober
from hwcrawl.probing.restrictions import (
    Restriction,
    Shape,
    of_buttons,
    of_control,
    of_hidden_values,
    of_links,
    of_scripted_bar,
    of_side_control,
    says_it_includes,
    sent_values,
    with_links,
)
from hwcrawl.probing.sidebar import in_other_forms
from hwcrawl.results import Link
from hwcrawl.results.series import scripted_series
from hwcrawl.results.siblings import LinkFamily, Listed, link_families
from hwcrawl.sources.fetched_page import FetchedPage

_SERIES_OF_PAGES = "link"
# Those that may widen the base go first, so that fewer probes have to be sent again.
_ORDER = Shape.SWITCH, Shape.ONE_OF, Shape.OPEN


class Inventory:
    """`left_alone` are the fields that the user has set."""

    def __init__(
        self, prober: Prober, fields: Sequence[Field], left_alone: Collection[str]
    ) -> None:
        self._prober, self._fields, self._left_alone = prober, fields, left_alone
        self._search = prober.source.search
        self._families: dict[str, LinkFamily] = {}
        self._as_links: dict[str, bool] = {}
        self._read: set[str] = set()

    async def restrictions(self, usual: Probe, siblings: Sequence[Probe]) -> dict[str, Restriction]:
        """By name. `siblings` are other views of the list, whose pages may link to yet others."""
        found = {each.name: each for each in self._of_form(usual)}
        found |= {each.name: each for each in self._beside_form(usual)}
        for probe in usual, *siblings:
            self._read_links(probe, is_usual=probe is usual)
        for name, family in self._families.items():
            if self._is_about_scope(family, usual):
                if name not in self._as_links:
                    self._as_links[name] = await self._must_open_as_links(family, usual)
                links = of_links(family, self._as_links[name])
                found[name] = with_links(found[name], links) if name in found else links
        return dict(sorted(found.items(), key=lambda item: _ORDER.index(item[1].shape)))

    def read_last_page(self, usual: Probe, last: FetchedPage) -> None:
        """Only there may a site offer what it has left out, such as "similar results"."""
        if not (usual.page and isinstance(last.response, HtmlResponse)):
            return
        listed = self._listed(usual, usual.page.response)
        for family in link_families(last.response, replace(listed, rows=last.reading.rows)):
            is_offer = len(family.members) == 1 and says_it_includes(family.members[0].label)
            if is_offer and not family.is_in_path:
                self._add(family, is_usual=False)

    def _of_form(self, usual: Probe) -> Iterator[Restriction]:
        source = self._prober.source
        for field in self._fields:
            is_set = field.name in source.cascades or any(
                n in self._left_alone for n in (field.name, *field.names)
            )
            if not is_set and (control := of_control(field, self._search, self._prober.base)):
                yield control
        yield from of_hidden_values(self._search, usual.rows)
        yield from filter(None, [of_buttons(self._search)])

    def _beside_form(self, usual: Probe) -> Iterator[Restriction]:
        page = usual.page and usual.page.response
        if not isinstance(page, HtmlResponse):
            return
        for field in in_other_forms(self._search, page):
            is_set = field.name in self._left_alone or field.name in self._search.addressed
            if not is_set and (control := of_side_control(field, self._search, self._prober.base)):
                yield control
        pressable = {button.label for button in self._search.form.buttons}
        if (labels := scripted_series(page)) and not pressable.issuperset(labels):
            yield of_scripted_bar(labels)

    def _read_links(self, probe: Probe, is_usual: bool) -> None:
        source = self._prober.source
        if not probe.page or probe.form_values.key in self._read:
            return
        pages: list[Response] = [probe.page.response, *(() if self._read else source.index_pages)]
        self._read.add(probe.form_values.key)
        for page in dict.fromkeys(page for page in pages if isinstance(page, HtmlResponse)):
            for family in link_families(page, self._listed(probe, page)):
                # A sibling's page has a menu of its own, which leads ever further from the list.
                if is_usual or family.is_series or not family.is_in_path:
                    self._add(family, is_usual and page is probe.page.response)

    def _listed(self, probe: Probe, page: Response) -> Listed:
        """The form's page may list records too, and its pager is no family of links."""
        assert probe.page
        layout, rows = self._prober.source.layout, list(probe.rows)
        if page is not probe.page.response:
            # The same records' links may differ there, by a way back or by the query.
            looks = {row.look(layout.volatile) for row in rows}
            rows += [row for row in layout.read(page).rows if row.look(layout.volatile) in looks]
        onward = layout.next_turn(page, probe.form_values.typed)
        next_url = onward.url if isinstance(onward, Link) else None
        sent = sent_values(self._search, probe.form_values)
        return Listed(probe.page.response.url, sent, next_url, rows)

    def _add(self, family: LinkFamily, is_usual: bool) -> None:
        """Join it to a family that has any of its links. Each page sees them from its own path."""
        urls = {member.url for member in family.members}
        related = (f for f in self._families.values() if any(m.url in urls for m in f.members))
        name = _SERIES_OF_PAGES if family.is_in_path and family.is_series else family.name
        known = next(related, None) or self._families.get(name)
        known = known or replace(family, name=name, members=(), current=None)
        members = family.members
        if known.members and known.is_in_path:
            members = tuple(replace(member, parameters={}) for member in members)
        seen = {member.target for member in known.members}
        self._families[known.name] = replace(
            known,
            members=known.members + tuple(m for m in members if m.target not in seen),
            current=family.current if is_usual else known.current,
        )

    def _is_about_scope(self, family: LinkFamily, usual: Probe) -> bool:
        """False for links that set a field of the form, sort, or plainly list parts."""
        names = set(family.name.split("&"))
        in_fields = {name for field in self._search.fields for name in field.names}
        # A tab that the user's address names is the one wanted. An index has to open somewhere.
        addressed = set() if family.is_series else self._search.addressed
        is_set = names <= in_fields or not names.isdisjoint({*addressed, *self._left_alone})
        counts = [member.count for member in family.members]
        is_counted = family.current is None and len(counts) > 1 and None not in counts
        adds_up = is_counted and sum(filter(None, counts)) == usual.count
        # One link alone may name a category, such as "Sorting machines".
        labels = [member.label for member in family.members]
        only_sorts = len(labels) > 1 and all(map(phrases("sort").starts, labels))
        return not (is_set or adds_up or only_sorts or family.is_in_rows)

    async def _must_open_as_links(self, family: LinkFamily, usual: Probe) -> bool:
        """Whether a form that is posted ignores the parameters that the links set."""
        if self._search.method == "GET" or family.is_in_path:
            return False
        for sent, opened in zip(
            of_links(family, False).alternatives[:1],
            of_links(family, True).alternatives,
            strict=False,
        ):
            by_form = await self._prober.probe(usual.form_values | sent.form_values, like=usual)
            if by_form.repeats(usual) or not by_form.accepted:
                by_link = await self._prober.probe(
                    usual.form_values | opened.form_values, like=usual
                )
                return bool(by_link.rows) and not by_link.repeats(usual)
        return False
