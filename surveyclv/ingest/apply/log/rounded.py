"""IDs that a spreadsheet has rounded, as it does long numbers."""

import re

import numpy as np

from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, is_missing
from surveyclv.options import option

_SCIENTIFIC = re.compile(r"\d(?:[.,](\d+))?E\+(\d\d)", re.IGNORECASE)
_ROWS_TRIED = 6_000


def refuse_rounded_ids(table: Table, column: Column) -> None:
    rows = np.arange(0, len(table), max(len(table) // _ROWS_TRIED, 1))
    if not table.options.accepts("ids") and are_rounded(column.at(rows)):
        raise table.error(
            "a spreadsheet has rounded these IDs, as it does with long numbers, so customers "
            "have merged. Export the log again and do not save it from Excel, or name another "
            f"column with {option('id_column')}. If the IDs are whole, give "
            f"{option('accept', 'ids')}.",
            column,
        )


def are_rounded(column: Column) -> bool:
    """Return whether a spreadsheet has cut IDs short, as in 6.10001E+12 or 6100010000000."""
    if column.cells.dtype == np.int64 and column.cells.max() < 10**11:
        return False
    codes, values = column.distinct
    texts = [as_text(value).strip() for value in values]
    is_cut = [
        match is not None and len(match[1] or "") < int(match[2])
        for match in map(_SCIENTIFIC.fullmatch, texts)
    ]
    if np.mean(np.array(is_cut)[codes]) > 0.01:
        return True
    long = [text for text in texts if len(text) > 11 and text.isdecimal()]
    if len(long) < max(5, sum(not is_missing(text) for text in texts) / 10):
        return False
    # Excel shows 6 digits of a long number, and keeps 15.
    return any(
        all(len(text) > kept and not text[kept:].strip("0") for text in long) for kept in (6, 15)
    )
