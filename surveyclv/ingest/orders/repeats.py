"""Whether an amount on each line of an order is the order's total, or that line's own."""

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats
from surveyclv.ingest.orders.columns import LogColumns
from surveyclv.ingest.orders.lines import Lines
from surveyclv.ingest.orders.values import numbers_in
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.totals import grows_with
from surveyclv.options import option

# Lines of one order may cost the same by chance, but not in nearly every order.
_NEARLY_ALL = 0.9
_FEWEST_ORDERS = 20


def is_order_total(column: Column | None) -> bool:
    """Return whether a heading says that its amounts are for whole orders."""
    pattern = "order|invoice|grand total|amount|value|revenue !line !product"
    return column is not None and terms_of(column.heading).fits(pattern)


def is_repeated(table: Table, columns: LogColumns, lines: Lines, amount: Floats) -> bool:
    """Return whether an order's lines each repeat its total, or else have their own amounts."""
    assert columns.amount is not None
    if table.options.amount_per is not None:
        return table.options.amount_per == "order"
    if columns.is_unit_price or terms_of(columns.amount.heading).has("line", "product", "unit"):
        return False
    if is_order_total(columns.amount):
        return True
    size = np.abs(np.where(table.kept, amount, np.nan))
    tally, is_level = lines.compare(size)
    several = tally > 1
    if not several.any() or is_level[several].mean() < _NEARLY_ALL:
        return False
    prices = len(pd.unique(size[~np.isnan(size)]))
    if prices == 1 or _is_priced_by_item(table, columns, size):
        return False
    orders, is_mixed = tally > 0, _products_differ(columns, lines, several)
    if several.sum() < _FEWEST_ORDERS:
        if is_mixed or columns.product is None:
            return True
    elif grows_with(tally[orders], lines.totals(size, repeated=True)[orders]):
        return True
    else:
        # Tickets come from a short list of prices. A few rows that were entered twice do not.
        is_price_list, is_common = prices < orders.sum() / 5, several.sum() > orders.sum() / 10
        if is_price_list and is_common:
            return False
        if is_mixed or not (is_price_list or is_common):
            return True
    raise table.error(
        "every row of an order has the same amount, which could be the order's total or the "
        f"price of one item, such as a ticket. Give {option('amount_per', 'order')} or "
        f"{option('amount_per', 'line')}.",
        columns.amount,
    )


def _is_priced_by_item(table: Table, columns: LogColumns, size: Floats) -> bool:
    """Return whether another column has the price of one item, and amounts follow from it."""
    quantity = 1 if columns.quantity is None else np.abs(numbers_in(table, columns.quantity))
    prices = (c for c in table.columns if terms_of(c.heading).fits("price !total"))
    return any(
        np.allclose((numbers_in(table, c) * quantity)[table.kept], size[table.kept], atol=0.011)
        for c in prices
        if c is not columns.amount
    )


def _products_differ(columns: LogColumns, lines: Lines, several: Bools) -> bool:
    """Return whether most orders are of different things, which would not all cost the same."""
    if columns.product is None:
        return False
    return bool(
        lines.compare(columns.product.distinct.codes.astype(float))[1][several].mean() < 0.5
    )
