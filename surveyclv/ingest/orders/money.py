"""What each order came to, and what was refunded."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.ingest.dates import Days
from surveyclv.ingest.orders.amounts import read_amounts, read_refunds
from surveyclv.ingest.orders.columns import LogColumns
from surveyclv.ingest.orders.fates import Fate
from surveyclv.ingest.orders.lines import Lines
from surveyclv.ingest.orders.record import has_opposite, total_by
from surveyclv.ingest.orders.repeats import is_order_total, is_repeated
from surveyclv.ingest.orders.statuses import Statuses
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import quote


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
    statuses: Statuses,
    customer: Ints,
    day: Days,
    lines: Lines | None,
) -> OrderMoney:
    amount = read_amounts(table, columns)
    refunded = read_refunds(table, columns, amount)
    amount, is_refund = _signed(amount, statuses, refunded)
    is_marked = statuses.of(Fate.REFUNDED)
    marked = np.where(is_marked, amount, np.nan) if is_marked.any() else None

    if lines := lines or _lines_by_total(columns, amount):
        lines = lines.split_by(customer, day.view(np.int64), is_refund, table.kept)
    if lines and columns.amount:
        repeated = is_repeated(table, columns, lines, amount)
        if (lines.compare(np.where(table.kept, amount, np.nan))[0] > 1).any():
            how = "counted once for each order" if repeated else "added up over each order's rows"
            table.notes.append(f"{quote(columns.amount.heading)} is {how}.")
        amount = lines.totals(amount, repeated=repeated)
        marked = None if marked is None else lines.totals(marked, repeated=repeated)
        refunded = None if refunded is None else _refunds_by_order(lines, refunded, repeated)

    if marked is not None:
        whole = _whole_refunds(customer, marked, is_refund & table.kept, amount)
        refunded = whole if refunded is None else np.where(refunded > 0, refunded, whole)
    return OrderMoney(amount, is_refund, refunded, lines)


def _signed(written: Floats, statuses: Statuses, refunded: Floats | None) -> tuple[Floats, Bools]:
    """Return the amounts with every refund negative, and the rows that are refunds."""
    is_refund = (written < 0) | statuses.of(Fate.REFUND)
    if refunded is not None and (is_bare := (written == 0) & (refunded > 0)).any():
        # A refund in a column of its own may also have a row of its own.
        written, is_refund = np.where(is_bare, refunded, written), is_refund | is_bare
    return np.where(is_refund, -np.abs(written), written) if is_refund.any() else written, is_refund


def _lines_by_total(columns: LogColumns, amount: Floats) -> Lines | None:
    """Return lines grouped by the total they repeat, given products but no order numbers."""
    if columns.product and not columns.order and is_order_total(columns.amount):
        return Lines.of(pd.factorize(amount)[0])
    return None


def _refunds_by_order(lines: Lines, refunded: Floats, has_totals: bool) -> Floats:
    tally, is_level = lines.compare(given := np.where(refunded > 0, refunded, np.nan))
    repeated = has_totals or bool(is_level[tally > 1].all())
    return np.nan_to_num(lines.totals(given, repeated=repeated))


def _whole_refunds(customer: Ints, marked: Floats, is_refund: Bools, amount: Floats) -> Floats:
    """Return the amounts that are `marked` as refunded, unless the refund has a row of its own."""
    has_marked_rows = total_by(customer, is_refund & (marked < 0), int(customer.max()) + 1) > 0
    has_its_row = has_opposite(customer, np.where(is_refund, amount, marked), is_refund)
    return np.where(has_marked_rows[customer] | has_its_row, 0, np.nan_to_num(marked))
