"""Parts a search's fields into those that may be changed and those that stay as they came."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from hwcrawl.forms import field_words
from hwcrawl.forms.model import Field, Role
from hwcrawl.languages import phrases, plain_words
from hwcrawl.safety import may_change, setting_acts


class Untouched(NamedTuple):
    field: Field
    might_filter: bool
    """Whether some records may be hidden while it stays at its default."""
    reason: str


class Screening(NamedTuple):
    allowed: tuple[Field, ...]
    untouched: tuple[Untouched, ...]


def screen(
    fields: Sequence[Field], rows: Iterable[Mapping[str, str]] = (), named: Collection[str] = ()
) -> Screening:
    """`rows` are the cells of the results seen so far, which may show what a list filters.

    `named` are the fields that the user has called filters, by name or label.
    """
    columns: dict[str, set[str]] = {}
    for row in rows:
        for header, cell in row.items():
            columns.setdefault(header, set()).add(cell)
    searched_by = _searched_by(fields)
    allowed, untouched = [], []
    for field in fields:
        is_vouched_for = field.name in named or field.label in named
        if acts(field):
            # "Archive" may be an order, or the place of further records.
            is_noun = phrases("collection").equals(field.label)
            untouched.append(Untouched(field, is_noun, "it looks as if it changes something"))
        elif is_vouched_for or field is searched_by or _only_shows(field, columns):
            allowed.append(field)
        else:
            reason = "nothing shows that it only filters"
            untouched.append(Untouched(field, not _is_left_open(field), reason))
    return Screening(tuple(allowed), tuple(untouched))


def acts(field: Field) -> bool:
    """Whether a field stores, sends, orders or changes something."""
    return field.role is Role.STORE or bool(field.setting and setting_acts(field.setting))


def _searched_by(fields: Sequence[Field]) -> Field | None:
    """A search searches by something: if by no other filter, then by its longest list."""
    filters = [field for field in fields if field.role.filters and not acts(field)]
    if any(field.role is not Role.FLAG and _only_shows(field, {}) for field in filters):
        return None
    lists = (field for field in filters if field.role is Role.CHOICE)
    return max(lists, key=lambda field: len(field.options), default=None)


def _only_shows(field: Field, columns: Mapping[str, Collection[str]]) -> bool:
    # Ranges, sort orders and the like were recognised by reasons of their own.
    if field.setting is None or field.role not in (Role.CHOICE, Role.FLAG):
        return True
    return may_change(field.setting, columns)


def _is_left_open(field: Field) -> bool:
    """Whether a list rests on an option that chooses nothing, such as "---" or "Select one"."""
    if field.role is not Role.CHOICE or field.default != field.blank or not field.setting:
        return False
    chosen = set(field.setting.options) - {option.label for option in field.options}
    return all(not plain_words(label) or field_words.PROMPT.within(label) for label in chosen)
