"""Lists what could keep records out of a search, each with the other ways in which it can be set.

A control, a button, a hidden value and a family of links all come out as one `Restriction`, so
that `scope` needs one experiment for them all. Nothing here sends a request.
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from urllib.parse import urlsplit

from hwcrawl.forms import Field, Role, Search
from hwcrawl.languages import phrases
from hwcrawl.probing.comparison import Relation
from hwcrawl.probing.filters import plain
from hwcrawl.probing.guesses import WILDCARDS, YEAR, extreme_values
from hwcrawl.proof.facts import Narrower
from hwcrawl.results import Row
from hwcrawl.results.series import SHORTEST_BAR, is_series_label
from hwcrawl.results.siblings import LinkFamily, Sibling, arranges, chooses_records
from hwcrawl.results.words import is_page_param
from hwcrawl.safety import Setting, is_token, may_change, may_press
from hwcrawl.safety.commands import chooses_the_action, is_command
from hwcrawl.sources.form_values import FormValues

_OFF_BY_ON = {"true": "false", "yes": "no", "y": "n", "on": "off", "1": "0"}
_ON_BY_OFF = {off: on for on, off in _OFF_BY_ON.items()}
_DAY_OR_YEAR = re.compile(r"(?:19|20)\d\d(?:-\d\d-\d\d)?|\d\d?[./]\d\d?[./](?:19|20)\d\d")
# A longer value is a token or the page's state, and no filter.
_LONGEST_HIDDEN_VALUE = 15
_ONLY_A_GAIN = frozenset({Relation.WIDER})


class Shape(Enum):
    """What its markup suggests of how the alternatives stand to the usual search."""

    OPEN = auto()
    """It is set to "any", so each should list a part of the usual search."""
    SWITCH = auto()
    """It adds or removes one condition, so one of its two lists holds the other."""
    ONE_OF = auto()
    """The usual search is one of several, and nothing says how they overlap."""


@dataclass(frozen=True)
class Alternative:
    value: str
    """Tells it from the restriction's other alternatives."""
    label: str
    form_values: FormValues = dataclasses.field(compare=False)


@dataclass(frozen=True)
class Restriction:
    kind: Narrower
    name: str
    label: str
    shape: Shape
    usual: str = ""
    """The label or the value that it has in the usual search."""
    alternatives: tuple[Alternative, ...] = ()
    """The other settings that the page offers."""
    lifts: tuple[FormValues, ...] = ()
    """Guesses at a setting that does not filter, such as leaving the control out."""
    preset: FormValues | None = None
    """What the form came with, where we have emptied it. The server may still assume that."""
    beyond: FormValues | None = None
    """A search for what the preset leaves out, which finds nothing if the server assumes it."""
    cleared_by: frozenset[Relation] | None = None
    """It is taken to hide records unless a lift gives one of these. None if there is no cause."""
    lists_values: bool = False
    """Whether its alternatives may be a column's values, so that records may have yet others."""
    may_be_unrelated: bool = False
    """Whether it may well lead to some other page, as a link in the text may."""
    is_forbidden: bool = False
    """Whether some of it may not be touched."""


def says_it_includes(label: str) -> bool:
    return phrases("any").within(label) or phrases("include").within(label)


def all_ticked(field: Field) -> FormValues:
    return FormValues({field.name: [option.value for option in field.options]})


def is_preticked(field: Field) -> bool:
    return field.role is Role.CHOICE and field.multiple and bool(field.default.get(field.name))


def of_control(field: Field, search: Search, sent: FormValues) -> Restriction | None:
    """None if the field is empty, or only arranges the results."""
    control = Restriction(Narrower.CONTROL, field.name, field.label, Shape.SWITCH)
    if field.role is Role.FLAG or (len(field.options) == 1 and _may_choose_records(field)):
        is_ticked = bool({**field.default, **sent.values}.get(field.name))
        flipped = FormValues({field.name: []}) if is_ticked else all_ticked(field)
        other = "off" if is_ticked else "on"
        alternative = Alternative(other, other, flipped)
        return replace(control, usual="on" if is_ticked else "off", alternatives=(alternative,))
    if is_preticked(field):
        # Ticking every box misses records whose value has no box; ticking none may not.
        no_loss = frozenset({Relation.SAME, Relation.UNTOLD, Relation.WIDER})
        return replace(control, lifts=(FormValues({field.name: []}),), cleared_by=no_loss)
    if field.role is Role.CHOICE or _may_choose_records(field):
        return _of_list(field, search, sent, control)
    if field.role is Role.RANGE and (field.blank is None or any(field.blank.values())):
        # Two lists at their widest still hide records with no value, or one beyond them.
        return replace(control, lifts=_left_out(field.names), cleared_by=_ONLY_A_GAIN)
    preset = {name: value for name, value in field.default.items() if any(value)}
    if not (field.role.filters and preset):
        return None
    if extremes := extreme_values(field):
        lifts, cleared_by = extremes, frozenset({Relation.SAME, Relation.NARROWER})
    else:
        lifts, cleared_by = [FormValues({field.name: text}) for text in WILDCARDS], _ONLY_A_GAIN
    usual = " ".join(map(str, preset.values()))
    return replace(
        control,
        usual=usual,
        preset=FormValues(preset),
        beyond=_before_preset(field),
        lifts=tuple(lifts),
        cleared_by=cleared_by,
    )


def of_buttons(search: Search) -> Restriction | None:
    """The form's other ways to search, and any bar of letters or years that is made of buttons."""
    bar = [
        b for b in search.form.buttons if is_series_label(b.label) and may_press(b.label, b.name)
    ]
    buttons = dict.fromkeys([*search.other_buttons, *(bar if len(bar) >= SHORTEST_BAR else ())])
    alternatives = tuple(
        Alternative(b.label or b.name, b.label, FormValues(button=(b.name, b.value or b.label)))
        for b in buttons
        if b is not search.button
    )
    if not alternatives:
        return None
    usual = search.button.label if search.button else ""
    label = _summary([alternative.value for alternative in alternatives])
    return Restriction(
        Narrower.BUTTON, "button", label, Shape.ONE_OF, usual, alternatives, may_be_unrelated=True
    )


def of_side_control(field: Field, search: Search, base: FormValues) -> Restriction | None:
    """A list or checkbox of another form. Our search leaves it out, so its default may hold."""
    if field.role is Role.FLAG:
        return of_control(field, search, base)
    if field.role is not Role.CHOICE or field.multiple or field.default == field.blank:
        return None
    control = of_control(replace(field, blank=None), search, base)
    lifts = () if field.blank is None else (FormValues(field.blank),)
    return control and replace(control, lifts=lifts, lists_values=False)


def of_scripted_bar(labels: Sequence[str]) -> Restriction:
    label = _summary(labels)
    return Restriction(Narrower.LINK, label, label, Shape.OPEN, is_forbidden=True)


def of_hidden_values(search: Search, rows: Sequence[Row]) -> Iterator[Restriction]:
    """Those that may filter. One that the user's address gives says which database is meant."""
    in_fields = {name for field in search.fields for name in field.names}
    for name, value in search.form.hidden.items():
        is_ours_to_try = name not in in_fields and name not in search.addressed
        if is_ours_to_try and _may_filter(name, value):
            yield _of_hidden_value(name, value, search.method, rows)


def of_links(family: LinkFamily, as_links: bool) -> Restriction:
    """With `as_links`, each is opened as it stands, and not sent with the form's values."""

    def alternative(member: Sibling) -> Alternative:
        if as_links or not member.parameters:
            address = urlsplit(member.url)._replace(scheme="", netloc="").geturl()
            return Alternative(address, member.label, FormValues(link=member.url))
        values = FormValues(member.parameters)
        return Alternative("&".join(member.parameters.values()), member.label, values)

    others = [member for member in family.members if member.label != family.current]
    if family.current and not phrases("any").starts(family.current):
        shape = Shape.ONE_OF
    else:
        shape = Shape.SWITCH if len(others) == 1 and not family.is_series else Shape.OPEN
    return Restriction(
        Narrower.LINK,
        family.name,
        _summary([member.label for member in family.members]),
        shape,
        family.current or "",
        tuple(alternative(member) for member in others if member.may_follow),
        may_be_unrelated=not family.is_series,
        is_forbidden=not all(member.may_follow for member in others),
    )


def with_links(hidden: Restriction, links: Restriction) -> Restriction:
    """A hidden value for which links offer other values. They are all that the site has."""
    shape = Shape.SWITCH if hidden.shape is links.shape is Shape.SWITCH else Shape.ONE_OF
    offered = hidden.alternatives if not links.alternatives else links.alternatives
    usual = links.usual or hidden.usual
    return replace(
        hidden,
        shape=shape,
        usual=usual,
        alternatives=offered,
        cleared_by=None,
        is_forbidden=links.is_forbidden,
    )


def _of_list(field: Field, search: Search, sent: FormValues, control: Restriction) -> Restriction:
    is_open = field.blank is not None and field.role is Role.CHOICE
    is_unset = is_open or field.name in sent.omitted
    chosen = () if is_unset else _as_set({**field.default, **sent.values}.get(field.name, ()))
    alternatives = tuple(
        Alternative(
            option.value, option.label, FormValues({field.name: option.value}, (option.value,))
        )
        for option in field.options
        if option.value not in chosen
    )
    controls = [each for each in search.form.controls if each.name == field.name]
    if is_open:
        blanks = _as_set((field.blank or {}).get(field.name, ()))
        labels = [o.label for each in controls for o in each.options if o.value in blanks]
        labels += [each.label for each in controls if each.kind == "radio" and each.value in blanks]
        return replace(control, shape=Shape.OPEN, usual="".join(labels), alternatives=alternatives)
    return replace(
        control,
        shape=Shape.ONE_OF,
        usual=next((option.label for option in field.options if option.value in chosen), ""),
        alternatives=alternatives,
        lifts=_left_out(field.names),
        lists_values=not any(each.kind == "radio" for each in controls),
    )


def _of_hidden_value(name: str, value: str, method: str, rows: Sequence[Row]) -> Restriction:
    hidden = Restriction(Narrower.HIDDEN_VALUE, name, name, Shape.SWITCH, usual=value)
    is_named_filter = may_change(Setting("flag", "", name))
    is_bound = bool(_DAY_OR_YEAR.fullmatch(value))
    fills_a_column = bool(rows) and any(
        all(plain(row.cells.get(column, "")) == plain(value) for row in rows)
        for column in rows[0].cells
    )
    is_filter = chooses_records(value) or (fills_a_column and not value.isdecimal())
    # Turning something off in a search asks for less of the site; turning it on may ask for more.
    opposite = _OFF_BY_ON.get(value.lower()) or (is_named_filter and _ON_BY_OFF.get(value.lower()))
    if method != "GET" and not (is_named_filter or is_filter or is_bound or opposite):
        return hidden
    if opposite:
        opposite = opposite.upper() if value.isupper() else opposite
        opposite = opposite.title() if value.istitle() else opposite
        flipped = Alternative(opposite, opposite, FormValues({name: opposite}))
        return replace(hidden, alternatives=(flipped,))
    lifts = [FormValues(omitted=frozenset([name]))]
    if is_bound:
        lifts += [FormValues({name: YEAR.sub(year, value)}) for year in ("1900", "2099")]
    elif is_filter or is_named_filter:
        lifts += [FormValues({name: "all"}), FormValues({name: ""})]
    return replace(hidden, lifts=tuple(lifts), cleared_by=_ONLY_A_GAIN if is_filter else None)


def _may_filter(name: str, value: str) -> bool:
    """Whether a hidden value is more than the form's own plumbing."""
    if not 0 < len(value) <= _LONGEST_HIDDEN_VALUE or name.startswith("_") or is_token(name):
        return False
    is_paging = is_page_param(name) and not _DAY_OR_YEAR.fullmatch(value)
    marks_a_search = any(phrases(key).equals(name) for key in ("search", "apply", "form_mark"))
    is_plumbing = is_paging or arranges(name, value) or marks_a_search
    is_plumbing |= phrases("route_name").equals(name)
    acts = chooses_the_action(name) or is_command(name) or phrases("store").within(name)
    return not acts and (chooses_records(value) or not is_plumbing)


def _may_choose_records(field: Field) -> bool:
    """Whether a control called "View" or "Display" offers kinds of record, and not layouts."""
    labels = [option.label for option in field.options]
    names_records = phrases("state").within(*labels) or any(map(says_it_includes, labels))
    return field.role is Role.DISPLAY and names_records


def _before_preset(field: Field) -> FormValues | None:
    """For a range that comes with only its start filled in, one that ends a year before that."""
    if not (field.low and field.high) or field.default.get(field.high.name):
        return None
    start = str(field.default.get(field.low.name, ""))
    earlier = YEAR.sub(lambda year: str(int(year[0]) - 1), start, count=1)
    return FormValues({field.high.name: earlier}, (earlier,)) if earlier != start else None


def _summary(labels: Sequence[str]) -> str:
    labels = list(dict.fromkeys(labels))
    if len(labels) <= 3:
        return ", ".join(labels)
    ends = labels[0], labels[-1]
    return (" to " if all(map(is_series_label, ends)) else ", ..., ").join(ends)


def _left_out(names: Sequence[str]) -> tuple[FormValues, ...]:
    return FormValues(omitted=frozenset(names)), FormValues(dict.fromkeys(names, ""))


def _as_set(chosen: str | Sequence[str]) -> Collection[str]:
    return {chosen} if isinstance(chosen, str) else set(chosen)


def sent_values(search: Search, form_values: FormValues) -> Mapping[str, str]:
    """The single values that a submission holds, which the links of its results may repeat."""
    defaults = {name: value for field in search.fields for name, value in field.default.items()}
    values = {**search.form.hidden, **defaults, **form_values.values}
    return {
        name: value if isinstance(value, str) else "".join(value[:1])
        for name, value in values.items()
    }
