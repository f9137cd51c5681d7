"""The sums of money on each row, as they are written."""

from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats
from surveyclv.ingest.apply.log.columns import LogColumns
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.numbers import numbers_in, parse_numbers
from surveyclv.ingest.slips import without_codes
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, quote
from surveyclv.numerics.log_value import quotient


def read_amounts(table: Table, columns: LogColumns, mapping: LogMapping) -> Floats:
    """Return each row's amount, less any share that is taken off. It is NaN if not known."""
    if (column := columns.money) is None:
        return np.broadcast_to(np.nan, len(table))
    values = without_codes(table, column, sums_in(table, column, mapping))
    if columns.quantity is not None:
        quantity = numbers_in(table, columns.quantity)
        if columns.price is not None:
            quantity = parse_numbers(table, columns.quantity, money=True)
            values = values * np.where(np.isnan(quantity), 1, np.abs(quantity))
            table.notes.append(f"Amounts are {quote(column.heading)} times the quantity.")
        values = np.where(quantity < 0, -np.abs(values), values)
    for cut, whole in ((columns.discount_percent, 100), (columns.discount_share, 1)):
        if cut is not None:
            share = np.nan_to_num(np.abs(figures_in(table, cut))) / whole
            if (is_over := (share > 1) & table.kept).any():
                raise table.error("a discount is over 100%", cut, is_over)
            values = values * (1 - share)
    return values


def sums_in(table: Table, column: Column, mapping: LogMapping) -> Floats:
    """Return a column of money in whole units of its currency."""
    values = parse_numbers(table, column, money=True)
    # Dividing by 100 is exact where multiplying by 0.01 is not.
    return values / (1 / mapping.scale) if mapping.scale else values


def figures_in(table: Table, column: Column) -> Floats:
    """Return a column's numbers, whether or not they have a percent sign."""
    if column.cells.dtype.kind == "O":
        codes, values = column.distinct
        bare = np.array([as_text(value).strip("% ") for value in values], object)[codes]
        column = replace(column, cells=pd.Series(bare, dtype=object))
    return numbers_in(table, column)


def read_tax(
    table: Table, columns: LogColumns, mapping: LogMapping, amount: Floats
) -> Floats | None:
    """Return the tax in each row's amount, or None if no column gives it."""
    if columns.tax_percent is None:
        return None if columns.tax is None else sums_in(table, columns.tax, mapping)
    rate = np.abs(figures_in(table, columns.tax_percent))
    rate = np.where(rate < 1, 100 * rate, rate)  # A spreadsheet keeps 20% as 0.2.
    return amount * rate / (100 + rate)


def read_refunds(
    table: Table, columns: LogColumns, mapping: LogMapping, amount: Floats
) -> Floats | None:
    """Return what a column says was refunded on each row, or None if there is no such column."""
    if columns.refund is not None:
        refunded = np.abs(sums_in(table, columns.refund, mapping))
        if columns.unconverted is not None:
            unconverted = sums_in(table, columns.unconverted, mapping)
            refunded = refunded * np.abs(quotient(amount, unconverted))
        return np.nan_to_num(refunded)
    if columns.adjusted is None:
        return None
    adjusted = sums_in(table, columns.adjusted, mapping)
    if mapping.zero_is_unadjusted:
        adjusted = np.where(adjusted == 0, np.nan, adjusted)
    return np.nan_to_num(np.maximum(amount - adjusted, 0))
