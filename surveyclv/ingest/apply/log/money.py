"""What each order came to, net of discounts and tax, and what was refunded."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.ingest.apply.log.amounts import read_amounts, read_refunds, read_tax, sums_in
from surveyclv.ingest.apply.log.columns import LogColumns
from surveyclv.ingest.apply.log.lines import Lines
from surveyclv.ingest.apply.log.statuses import Statuses
from surveyclv.ingest.dates import Days
from surveyclv.ingest.mapping.log import Fate, LogMapping
from surveyclv.ingest.orders.record import has_opposite, total_by
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import quote
from surveyclv.numerics.log_value import quotient


class OrderMoney(NamedTuple):
    """By row, with each order's sums all on its first line."""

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
