"""The order in which a harvest learns a form's fields.

Learning a field costs requests, so it is put off until the fields already learned have failed to
prove the result. A site that lists everything needs one field, for the cross-check. Any other needs
its lists and ranges, then the filters beside the form, and last its text boxes and dependent lists.
"""

from __future__ import annotations

from typing import NamedTuple

from hwcrawl.forms import Field, Role, ValueType
from hwcrawl.probing.guesses import is_range
from hwcrawl.probing.model import SiteModel
from hwcrawl.probing.seed import text_boxes

# More fields of one kind than these cost more to learn than they save in splitting.
_MOST_RANGES, _MOST_LISTS, _MOST_BOUNDS, _MOST_BESIDE, _MOST_BOXES = 4, 8, 2, 4, 4
_COST_OF_A_RANGE, _COST_OF_A_BOUND, _COST_OF_A_BOX = 6, 9, 16
"""The usual requests to learn one and cross-check by it. A list takes one for each option."""


class Stage(NamedTuple):
    fields: list[Field]
    may_split: bool = True
    """False where the fields are too few to choose a good split among them."""


class _Kinds(NamedTuple):
    ranges: list[Field]
    bounds: list[Field]
    lists: list[Field]
    flags: list[Field]
    beside: list[Field]
    boxes: list[Field]

    @classmethod
    def of(cls, model: SiteModel) -> _Kinds:
        fields = model.filtering_fields
        # Beside a needed keyword, links only narrow that keyword's matches.
        beside = [] if model.needed else model.side_fields
        return cls(
            ranges=[field for field in fields if is_range(field)][:_MOST_RANGES],
            bounds=list(model.bounds)[:_MOST_BOUNDS],
            lists=[field for field in fields if field.role is Role.CHOICE][:_MOST_LISTS],
            flags=[field for field in fields if field.role is Role.FLAG][:_MOST_LISTS],
            beside=[f for f in beside if is_range(f) or f.role is Role.CHOICE][:_MOST_BESIDE],
            boxes=text_boxes(fields)[:_MOST_BOXES],
        )


def useful_fields(model: SiteModel) -> list[Field]:
    """All that a harvest might use, for a caller that does not learn them in stages."""
    kinds = _Kinds.of(model)
    lone_bounds = [field for field in kinds.bounds if not field.operator]
    return kinds.ranges + lone_bounds + kinds.lists + kinds.flags + kinds.beside + kinds.boxes


def stages_of(model: SiteModel, total_may_suffice: bool) -> list[Stage]:
    """`total_may_suffice` where the scope's total is likely to need no cross-check."""
    kinds = _Kinds.of(model)
    # A lone checkbox cannot ask for the records that it leaves out, so it splits poorly.
    flags = [] if kinds.ranges or kinds.boxes else kinds.flags
    # A chain of lists costs a request for each option on the way down.
    chained = [field for field in kinds.lists if field.name in model.dependent]
    lists = [field for field in kinds.lists if field not in chained]
    groups = kinds.ranges + kinds.bounds + lists + flags, kinds.beside, kinds.boxes + chained
    splitting = [Stage(fields) for fields in groups if fields] or [Stage([])]
    if not model.lists_everything:
        return splitting
    # A blank date range may quietly mean "lately", so it is never taken on trust.
    dates = [field for field in kinds.ranges if field.value_type is not ValueType.NUMBER]
    dates += [f for f in kinds.bounds if f.value_type is ValueType.DATE and not f.operator]
    for_cross_check = dates or _cheapest(kinds._replace(lists=lists))
    listing = [dates, for_cross_check] if total_may_suffice else [for_cross_check]
    return [Stage(fields, may_split=False) for fields in listing] + splitting


def cost_of_boxes(stages: list[Stage], number: int) -> int:
    """The usual requests for the text boxes that a stage is the first to learn."""
    known = {field.name for stage in stages[:number] for field in stage.fields}
    boxes = text_boxes(stages[number].fields)
    return _COST_OF_A_BOX * sum(field.name not in known for field in boxes)


def cost_of_cross_check(model: SiteModel) -> int:
    """The usual requests to show that the blank search met no cap."""
    return min((cost for cost, _ in _cross_check_costs(_Kinds.of(model))), default=0)


def _cheapest(kinds: _Kinds) -> list[Field]:
    costs = _cross_check_costs(kinds)
    return [min(costs, key=lambda pair: pair[0])[1]] if costs else []


def _cross_check_costs(kinds: _Kinds) -> list[tuple[int, Field]]:
    return [
        *((_COST_OF_A_RANGE, field) for field in kinds.ranges),
        *((_COST_OF_A_BOUND, field) for field in kinds.bounds),
        *((_COST_OF_A_BOX, field) for field in kinds.boxes),
        *((len(field.options), field) for field in kinds.lists if len(field.options) > 1),
    ]
