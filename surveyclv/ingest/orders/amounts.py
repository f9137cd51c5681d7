"""The sums of money on each row, as they are written."""

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.ingest.currency import per_unit
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.orders.columns import LogColumns
from surveyclv.ingest.orders.values import numbers_in
from surveyclv.ingest.slips import without_codes
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import as_text, quote
from surveyclv.numerics.log_value import quotient
from surveyclv.options import option


def read_amounts(table: Table, columns: LogColumns) -> Floats:
    """Return each row's amount, which is NaN if not known."""
    column = columns.amount
    if column is None:
        if table.options.amount_column is None:
            table.notes.append(
                f"No amount column was found. If there is one, give {option('amount_column')}."
            )
        return np.broadcast_to(np.nan, len(table))
    values = without_codes(table, column, _money(table, column))
    if columns.quantity is None:
        return values
    quantity = numbers_in(table, columns.quantity)
    if columns.is_unit_price:
        values = values * np.where(np.isnan(quantity), 1, np.abs(quantity))
        table.notes.append(f"Amounts are {quote(column.heading)} times the quantity.")
        if columns.discount is not None:
            values = _discounted(table, columns.discount, values)
    return np.where(quantity < 0, -np.abs(values), values)


def _money(table: Table, column: Column) -> Floats:
    values, divisor = parse_numbers(table, column, money=True), per_unit(table, column)
    return values if divisor == 1 else values / divisor


def _discounted(table: Table, column: Column, values: Floats) -> Floats:
    """Return amounts less a discount, which may be a share, a percentage or a sum of money."""
    has_sign = any("%" in as_text(value) for value in column.distinct.values[:100])
    bare = column.cells.map(lambda cell: as_text(cell).rstrip("% ")) if has_sign else column.cells
    discount = np.nan_to_num(np.abs(numbers_in(table, replace(column, cells=bare))))
    heading, largest = terms_of(column.heading), discount.max(where=table.kept, initial=0)
    if not largest:
        return values
    is_sum = heading.has("amount", "value", "total", "line", "currency_code") or largest > 100
    if largest < 1 and not (is_sum or has_sign):
        how, cut = "a share", values * discount
    elif has_sign or heading.has("ratio"):
        how, cut = "a percentage", values * discount / 100
    elif is_sum or (discount % 1).any():
        how, cut = "a sum of money", np.sign(values) * np.minimum(discount, np.abs(values))
    elif table.options.accepts("amounts"):
        return values
    else:
        raise table.error(
            "these discounts could be percentages or sums of money. Add % or Amount to the "
            "heading or, if the prices are already net of them, give "
            f"{option('accept', 'amounts')}.",
            column,
        )
    table.notes.append(f"{quote(column.heading)} is taken off, as {how}.")
    return values - cut


def read_refunds(table: Table, columns: LogColumns, amount: Floats) -> Floats | None:
    """Return what a column says was refunded on each row, or None if there is no such column."""
    if columns.refund is not None:
        refunded = np.abs(_money(table, columns.refund))
        if columns.unconverted is not None:
            refunded = refunded * np.abs(quotient(amount, numbers_in(table, columns.unconverted)))
        return np.nan_to_num(refunded)
    if columns.adjusted is None:
        return None
    adjusted = numbers_in(table, columns.adjusted)
    # Some exports have 0 where nothing changed, and others a blank.
    if np.count_nonzero(adjusted == 0) > np.count_nonzero(np.isnan(adjusted)):
        adjusted = np.where(adjusted == 0, np.nan, adjusted)
    return np.nan_to_num(np.maximum(amount - adjusted, 0))
