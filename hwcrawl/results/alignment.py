"""Finding the fields of a list, by lining up each record's fragments with those seen before."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from hwcrawl.results.fragments import Fragment
from hwcrawl.results.own_link import LinkColumn
from hwcrawl.results.template import (
    Profile,
    RecordTemplate,
    line_up,
    places_by_path,
    traits_of,
)

_NEARLY_ALL = 0.85


@dataclass(eq=False)
class FieldDraft:
    """A field while it is being learned."""

    label: str = ""
    is_cell: bool = False
    path: str = ""
    traits: Counter[str] = field(default_factory=Counter)
    fragments: dict[int, Fragment] = field(default_factory=dict)
    """By the number of the example."""
    links: list[LinkColumn] = field(default_factory=list)
    name: str = ""

    def profile(self, records: int) -> Profile:
        least = max(_NEARLY_ALL * len(self.fragments), 2)
        typical = (trait for trait, count in self.traits.items() if count >= least)
        return Profile(frozenset(self.traits), frozenset(typical), len(self.fragments) / records)

    @property
    def texts(self) -> list[str]:
        return [fragment.text for fragment in self.fragments.values() if fragment.text]

    @cached_property
    def usual_text(self) -> str:
        """The text that nearly every record has here, if there is one."""
        texts = self.texts
        text, count = Counter(texts).most_common(1)[0] if texts else ("", 0)
        return text if count > 1 and count >= _NEARLY_ALL * len(texts) else ""


def align(records: Sequence[Sequence[Fragment]]) -> list[FieldDraft]:
    """The fields of the records, in reading order."""
    places = [places_by_path(fragments) for fragments in records]
    by_label: dict[str, FieldDraft] = {}
    by_path: dict[str, list[FieldDraft]] = {path: [] for each in places for path in each}
    ordered: list[FieldDraft] = []
    # The fullest records come first, so that the others have something to be lined up with.
    for number in sorted(range(len(records)), key=lambda n: -len(records[n])):
        fragments = records[number]
        found_fields: dict[int, FieldDraft] = {}
        for path, found in places[number].items():
            traits = [traits_of(fragments, place) for place in found]
            fields = _merge(by_path[path], path, traits)
            found_fields.update(zip(found, fields, strict=True))
        before = None
        for place, fragment in enumerate(fragments):
            if fragment.label and fragment.label not in by_label:
                by_label[fragment.label] = FieldDraft(fragment.label, path=fragment.path)
            draft = by_label[fragment.label] if fragment.label else found_fields[place]
            if not draft.fragments:
                ordered.insert(ordered.index(before) + 1 if before else 0, draft)
            draft.fragments.setdefault(number, fragment)
            before = draft
    return ordered


def _merge(
    known: list[FieldDraft], path: str, traits: Sequence[frozenset[str]]
) -> list[FieldDraft]:
    """The fields of one record's fragments at a path. New ones are inserted into `known`."""
    most = max((len(draft.fragments) for draft in known), default=1)
    matches: Sequence[int | None] = line_up(traits, [draft.profile(most) for draft in known])
    is_shifted = any(match not in (None, place) for place, match in enumerate(matches))
    if len(known) == len(traits) and not is_shifted:
        matches = range(len(known))  # An odd value, such as "Pending" for a date, is no new field.
    fields = [FieldDraft(path=path) if match is None else known[match] for match in matches]
    for place, (draft, seen) in enumerate(zip(fields, traits, strict=True)):
        if not draft.traits:
            known.insert(known.index(fields[place - 1]) + 1 if place else 0, draft)
        draft.traits.update(seen)
    return fields


def earlier_names(drafts: Sequence[FieldDraft], previous: RecordTemplate) -> dict[FieldDraft, str]:
    """The names that the unlabelled fields had when the list was last learned."""
    names: dict[FieldDraft, str] = {}
    paths, earlier = {draft.path for draft in drafts}, {each.path for each in previous.fields}
    if 2 * len(paths & earlier) < len(paths):
        return names  # That was another list.
    for path in {draft.path for draft in drafts if not draft.label}:
        now = [draft for draft in drafts if draft.path == path and not draft.label]
        before = [each for each in previous.fields if each.path == path and not each.label]
        matches = line_up([set(draft.traits) for draft in now], [each.profile for each in before])
        for draft, match in zip(now, matches, strict=True):
            if match is not None:
                names[draft] = before[match].name
    return names
