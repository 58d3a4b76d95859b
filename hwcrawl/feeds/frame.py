"""Records as a pandas DataFrame, typed as the Parquet feed is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from hwcrawl.feeds.columns import doubts, infer, with_currencies
from hwcrawl.feeds.evidence import CellType
from hwcrawl.feeds.exporter import Row, ours_last

if TYPE_CHECKING:
    import pandas

TYPES = {
    CellType.TEXT: "string",
    CellType.INTEGER: "Int64",
    CellType.DECIMAL: "float64",
    # Nanoseconds, the default before pandas 3, reach only from 1677 to 2262.
    CellType.DATE: "datetime64[s]",
    CellType.DATETIME: "datetime64[us]",
    CellType.BOOLEAN: "boolean",
}


def data_frame(
    rows: Sequence[Row], date_orders: Mapping[str, Mapping[str, str]]
) -> tuple[pandas.DataFrame, list[str]]:
    """The frame, and a sentence on each column that stays text as it can be read in two ways."""
    try:
        import pandas
    except ImportError:
        raise ImportError("to_pandas() needs pandas: run `pip install pandas`") from None

    names = ours_last(dict.fromkeys(name for row in rows for name in row))
    columns = with_currencies(infer(names, rows, date_orders))
    series = {
        column.name: pandas.Series(list(map(column.value, rows)), dtype=TYPES[column.format.type])
        for column in columns
    }
    return pandas.DataFrame(series), list(doubts(columns))
