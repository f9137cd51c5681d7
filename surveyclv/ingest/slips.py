"""Amounts that can only be slips, such as a barcode or a phone number in a column of money."""

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.errors import name_rows
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote

LARGEST_AMOUNT = 1e15
_FEWEST_AMOUNTS = 50
# A slip is this many times nearly all the amounts, and would by itself add this share to their sum.
_TIMES_USUAL, _SHARE_OF_SUM = 50, 0.1


def without_slips(table: Table, column: Column, amounts: Floats) -> Floats:
    """The amounts, with any slip as NaN and noted."""
    sizes = np.abs(amounts, out=np.zeros(len(amounts)), where=table.kept & np.isfinite(amounts))
    largest = sizes.max(initial=0)
    if largest > LARGEST_AMOUNT:
        is_huge = sizes > LARGEST_AMOUNT
        raise table.error("an amount is too large to be money", column, is_huge, "Correct it.")
    if np.count_nonzero(sizes) < _FEWEST_AMOUNTS or largest < sizes.sum() / 1000:
        return amounts
    is_far_out = sizes > _TIMES_USUAL * np.quantile(sizes[sizes > 0], 0.97, method="lower")
    is_slip = is_far_out & (sizes > _SHARE_OF_SUM * sizes[~is_far_out].sum())
    if not is_slip.any():
        return amounts
    table.notes.append(
        f"In {quote(column.heading)}, amounts far beyond all the others ({is_slip.sum():,}) are "
        f"taken for slips, and read as not known: {name_rows(table.rows[is_slip])}."
    )
    return np.where(is_slip, np.nan, amounts)
