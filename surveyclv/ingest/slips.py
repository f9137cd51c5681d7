"""Amounts that may be slips, such as a barcode or a phone number in a column of money."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.errors import InputError, name_rows
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.options import option

LARGEST_AMOUNT = 1e15
_FEWEST_AMOUNTS = 50
_NEARLY_ALL = 0.97
# A slip is this many times nearly all the amounts, and would by itself add this share to their sum.
_TIMES_USUAL, _SHARE_OF_SUM = 50, 0.1
_SMALLEST_BARCODE = 1e11
"""A UPC has 12 digits, and an EAN 13."""
_LARGEST_KEPT = 200


class LargestAmounts(NamedTuple):
    """The amounts in one part of an input, as far as slips are concerned."""

    number: int
    total: float
    usual: float
    """What nearly all are below. It is NaN if the largest is too small to matter."""
    largest: Floats
    rows: Ints
    buyers: Ints

    @classmethod
    def of(cls, sizes: Floats, rows: Ints, buyers: Ints) -> "LargestAmounts":
        is_given = sizes > 0
        number, total = np.count_nonzero(is_given), sizes.sum(where=is_given)
        if not number or np.fmax.reduce(sizes) < total / 1000:
            return cls(int(number), total, np.nan, sizes[:0], rows[:0], buyers[:0])
        top = np.flatnonzero(is_given)
        top = top[np.argsort(-sizes[top], kind="stable")[:_LARGEST_KEPT]]
        return cls(int(number), total, _usual(sizes), sizes[top], rows[top], buyers[top])


def refuse_slips(source: str, heading: str, parts: Sequence[LargestAmounts]) -> None:
    """Ask about a lone amount in the records that is far beyond the rest, and would sway the mean.

    It is real money if the same customer has another like it, or if several others do.
    """
    number, total = sum(part.number for part in parts), sum(part.total for part in parts)
    parts = [part for part in parts if len(part.largest)]
    if number < _FEWEST_AMOUNTS or not parts:
        return
    sizes = np.concatenate([part.largest for part in parts])
    rows = np.concatenate([part.rows for part in parts])
    buyers = np.concatenate([p.buyers + 1j * place for place, p in enumerate(parts)])
    usual = float(np.median([part.usual for part in parts]))
    is_far_out = sizes > _TIMES_USUAL * usual
    is_slip = is_far_out & (sizes > _SHARE_OF_SUM * (total - sizes[is_far_out].sum()))
    is_alike = (sizes[is_slip, None] < 5 * sizes) & (sizes < 5 * sizes[is_slip, None])
    is_confirmed = (is_alike & (buyers[is_slip, None] == buyers)).sum(axis=1) > 1
    is_slip[is_slip] = ~is_confirmed & (is_alike.sum(axis=1) < 3)
    if is_slip.any():
        least = sizes[is_slip].min()
        raise InputError(
            f"{source}, column {quote(heading)}: {least:,.2f} is far beyond the other amounts, and "
            f"would sway the mean ({name_rows(np.sort(rows[is_slip]))}). If it is a slip, correct "
            f"it or clear the cell. If it is real money, give {option('accept', 'amounts')}."
        )


def without_codes(table: Table, column: Column, amounts: Floats) -> Floats:
    """Return the amounts in a business's records, with any barcode or the like as NaN and noted."""
    if max(np.fmax.reduce(amounts), -np.fmin.reduce(amounts)) < _SMALLEST_BARCODE:
        return amounts
    sizes = np.abs(amounts, out=np.zeros(len(amounts)), where=table.kept & np.isfinite(amounts))
    if (is_huge := sizes > LARGEST_AMOUNT).any():
        raise table.error("an amount is too large to be money", column, is_huge, "Correct it.")
    if (is_code := (sizes >= _SMALLEST_BARCODE) & (sizes % 1 == 0)).any():
        table.notes.append(
            f"In {quote(column.heading)}, amounts far beyond all the others ({is_code.sum():,}) "
            f"are taken for slips, and read as not known: {name_rows(table.rows[is_code])}."
        )
    return np.where(is_code, np.nan, amounts)


def slip_limit(amounts: Floats, times: float) -> float | None:
    """Return the amount above which one that a respondent typed is a slip. None if too few show it.

    The whole survey has `times` as many amounts as these.
    """
    if np.count_nonzero(amounts) < _FEWEST_AMOUNTS:
        return None
    far_out = _TIMES_USUAL * _usual(amounts)
    return max(far_out, _SHARE_OF_SUM * times * float(amounts[amounts <= far_out].sum()))


def _usual(sizes: Floats) -> float:
    return float(np.quantile(sizes[sizes > 0], _NEARLY_ALL, method="lower"))
