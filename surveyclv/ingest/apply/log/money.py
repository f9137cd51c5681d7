"""What each order came to, net of discounts and tax, and what was refunded."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.ingest.apply.log.columns import LogColumns
from surveyclv.ingest.apply.log.lines import Lines
from surveyclv.ingest.apply.log.statuses import Statuses
from surveyclv.ingest.dates import Days
from surveyclv.ingest.mapping.log import Fate, LogMapping
from surveyclv.ingest.numbers import numbers_in, parse_numbers
from surveyclv.ingest.orders.record import has_opposite, total_by
from surveyclv.ingest.slips import without_codes
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, quote
from surveyclv.numerics.log_value import quotient


class OrderMoney(NamedTuple):
    """The money on each row of a log, with an order's sums all on its first line."""

    amount: Floats
    is_refund: Bools
    refunded: Floats | None
    """What went back on an order, where that has no row of its own."""
    lines: Lines | None


def read_money(
    table: Table,
    columns: LogColumns,
    mapping: LogMapping,
    statuses: Statuses,
    customer: Ints,
    day: Days,
    lines: Lines | None,
) -> OrderMoney:
    written = read_amounts(table, columns, mapping)
    refunded = read_refunds(table, columns, mapping, written)
    amount, is_refund = _signed(written, statuses, refunded)
    is_marked, is_per_order = statuses.of(Fate.REFUNDED), mapping.amount_per == "order"
    marked = np.where(is_marked, amount, np.nan) if is_marked.any() else None
    if is_per_order and columns.product and not columns.order:
        # With no order numbers, the lines of an order are known by the total that they repeat.
        lines = Lines.of(pd.factorize(amount)[0])
    lines = lines and lines.split_by(customer, day.view(np.int64), is_refund, table.kept)

    def by_order(sums: Floats, role: str) -> Floats:
        sizes = np.where(np.abs(sums) > 0, np.abs(sums), np.nan)
        is_repeated = is_per_order or role in mapping.repeated
        return np.nan_to_num(lines.totals(sizes, repeated=is_repeated) if lines else sizes)

    if lines and columns.money:
        if (lines.compare(np.where(table.kept, amount, np.nan))[0] > 1).any():
            how = (
                "counted once for each order" if is_per_order else "added up over each order's rows"
            )
            table.notes.append(f"{quote(columns.money.heading)} is {how}.")
        amount = lines.totals(amount, repeated=is_per_order)
        marked = None if marked is None else lines.totals(marked, repeated=is_per_order)
    refunded = None if refunded is None else by_order(refunded, "refund")
    whole = (
        None if marked is None else _whole_refunds(customer, marked, is_refund & table.kept, amount)
    )

    discount = None if columns.discount is None else sums_in(table, columns.discount, mapping)
    for role, cut in (("discount", discount), ("tax", read_tax(table, columns, mapping, written))):
        if cut is not None:
            size = np.abs(amount)
            rest = np.maximum(size - by_order(cut, role), 0)
            share = np.where(size > 0, quotient(rest, size), 1)
            amount, whole = np.copysign(rest, amount), None if whole is None else whole * share
            # What went back included its tax, but never included the discount.
            refunded = refunded * share if refunded is not None and role == "tax" else refunded
    if whole is not None:
        refunded = whole if refunded is None else np.where(refunded > 0, refunded, whole)
    if table.options.tax:
        amount = amount / table.options.with_tax
        refunded = None if refunded is None else refunded / table.options.with_tax
    return OrderMoney(amount, is_refund, refunded, lines)


def _signed(written: Floats, statuses: Statuses, refunded: Floats | None) -> tuple[Floats, Bools]:
    """Return the amounts with every refund negative, and the rows that are refunds."""
    is_refund = (written < 0) | statuses.of(Fate.REFUND, Fate.REFUND_IF_NEGATIVE)
    if refunded is not None and (is_bare := ~(np.abs(written) > 0) & (refunded > 0)).any():
        # A refund in a column of its own may also have a row of its own.
        written, is_refund = np.where(is_bare, refunded, written), is_refund | is_bare
    return np.where(is_refund, -np.abs(written), written) if is_refund.any() else written, is_refund


def _whole_refunds(customer: Ints, marked: Floats, is_refund: Bools, amount: Floats) -> Floats:
    """Return the amounts that are `marked` as refunded, unless the refund has a row of its own."""
    has_marked_rows = total_by(customer, is_refund & (marked < 0), int(customer.max()) + 1) > 0
    has_its_row = has_opposite(customer, np.where(is_refund, amount, marked), is_refund)
    return np.where(has_marked_rows[customer] | has_its_row, 0, np.nan_to_num(marked))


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
