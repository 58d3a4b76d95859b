"""Typed columns, for the formats that have them and for DataFrames.

Each site's cells are judged on their own (`evidence`), since two sites in one feed may write dates
in different orders. A column gets a type if all its sites agree on one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from typing import IO, TYPE_CHECKING, Any

from hwcrawl.feeds.evidence import CellFormat, CellType, ColumnEvidence, as_text
from hwcrawl.feeds.exporter import Row, TableExporter

if TYPE_CHECKING:
    from hwcrawl.deliveries import Delivery

PLACEHOLDERS = frozenset({"-", "–", "—", "n/a", "N/A", "NULL"})
"""Among numbers or dates, these stand for no value."""
_WIDER = {
    frozenset({CellType.INTEGER, CellType.DECIMAL}): CellType.DECIMAL,
    frozenset({CellType.DATE, CellType.DATETIME}): CellType.DATETIME,
}


@dataclass(frozen=True, slots=True)
class TypedColumn:
    name: str
    format: CellFormat
    value: Callable[[Row], Any]
    """A row's cell in the column's type, or None."""


def infer(
    names: Sequence[str], rows: Iterable[Row], date_orders: Mapping[str, Mapping[str, str]]
) -> list[TypedColumn]:
    """`date_orders` holds what probes showed, by a site's address and a column's name."""
    sites: defaultdict[str, dict[str, ColumnEvidence]] = defaultdict(dict)
    for row in rows:
        columns = sites[_source(row)]
        for name, value in row.items():
            if not is_blank(value):
                if name not in columns:
                    columns[name] = ColumnEvidence(name)
                columns[name].see(value)

    formats: defaultdict[str, dict[str, CellFormat]] = defaultdict(dict)
    for source, columns in sites.items():
        points = {evidence.shown_point() for evidence in columns.values()} - {None}
        site_point = points.pop() if len(points) == 1 else None
        orders = date_orders.get(source, {})
        for name, evidence in columns.items():
            formats[name][source] = evidence.format(orders.get(name), site_point)
    return [_column(name, formats[name]) for name in names]


def with_currencies(columns: Sequence[TypedColumn]) -> list[TypedColumn]:
    """After each column of amounts, one named `<column> currency`."""
    added = {f"{c.name} currency": c for c in columns if c.format.currency}
    result = []
    for column in columns:
        # A file that is appended to has that column already, and its cells are kept.
        if column.name not in added:
            result.append(column)
        if column.format.currency:
            result.append(_currency_column(column))
    return result


def doubts(columns: Iterable[TypedColumn]) -> Iterator[str]:
    """A sentence on each column that stays text only because it can be read in two ways."""
    for column in columns:
        if column.format.doubt:
            yield f'The column "{column.name}" stays text: {column.format.doubt}.'


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and (not value or value in PLACEHOLDERS))


def _source(row: Row) -> str:
    return str(row.get("_source"))


def _column(name: str, formats: Mapping[str, CellFormat]) -> TypedColumn:
    shared = _shared_format(list(formats.values()))

    def text(row: Row) -> str | None:
        cell = row.get(name)
        return None if cell is None or cell == "" else as_text(cell)

    def typed(row: Row) -> Any:
        if is_blank(cell := row.get(name)):
            return None
        value = formats[_source(row)].read(cell)
        if shared.type is CellType.DATETIME and not isinstance(value, datetime):
            return datetime.combine(value, time())
        return float(value) if shared.type is CellType.DECIMAL else value

    return TypedColumn(name, shared, text if shared.type is CellType.TEXT else typed)


def _shared_format(formats: Sequence[CellFormat]) -> CellFormat:
    types = frozenset(each.type for each in formats)
    if CellType.TEXT in types or not formats:
        return CellFormat(doubt=max((each.doubt for each in formats), default=""))
    if len({each.currency for each in formats}) > 1:
        return CellFormat(doubt="its amounts are not all in one currency")
    if len(types) > 1:
        return (
            replace(formats[0], type=_WIDER[types], decimals=None)
            if types in _WIDER
            else CellFormat()
        )
    has_one_length = len({each.decimals for each in formats}) == 1
    return formats[0] if has_one_length else replace(formats[0], decimals=None)


def _currency_column(amounts: TypedColumn) -> TypedColumn:
    name = f"{amounts.name} currency"

    def currency(row: Row) -> str | None:
        if own := row.get(name):
            return as_text(own)
        return None if is_blank(row.get(amounts.name)) else amounts.format.currency

    return TypedColumn(name, CellFormat(), currency)


class TypedExporter(TableExporter):
    """`sites` gives the endings of the feed's sites, and `note` adds a sentence to the summary."""

    def __init__(
        self,
        file: IO[bytes],
        sites: Callable[[], list[Delivery]] = list,
        note: Callable[[str], None] = lambda sentence: None,
        **options: Any,
    ) -> None:
        super().__init__(file, **options)
        self.sites = sites
        self._note = note

    def columns(self, names: Sequence[str], rows: Iterable[Row]) -> list[TypedColumn]:
        orders = {site.summary.url: site.report.date_orders for site in self.sites()}
        columns = infer(names, rows, orders)
        for sentence in doubts(columns):
            self._note(sentence)
        return columns
