"""Orders that take several rows, one for each item."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.ingest.orders import columns
from surveyclv.ingest.orders.record import first_places, total_by
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import MISSING, as_text

# Lines of one order may cost the same by chance, but not in nearly every order.
_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Lines:
    """Which rows make one order."""

    head: Ints
    """For each row, the first row of its order."""

    @classmethod
    def of(cls, codes: Ints) -> Lines:
        """From a code that the rows of an order share. A row with -1 stands alone."""
        alone = np.arange(len(codes))
        heads = first_places(codes + 1, int(codes.max()) + 2)[codes + 1]
        return cls(np.where(codes < 0, alone, heads))

    @property
    def is_extra(self) -> Bools:
        return self.head != np.arange(len(self.head))

    def split_by(self, *facts: Ints | Bools) -> Lines:
        """With the rows that differ in any of these facts no longer in one order."""
        codes = self.head
        for fact in facts:
            if (fact != fact[self.head]).any():
                numbers, distinct = pd.factorize(fact)
                codes = pd.factorize(codes * len(distinct) + numbers)[0]
        return self if codes is self.head else Lines.of(codes)

    def repeat_a_total(self, amount: Floats) -> bool:
        """Whether orders of several lines show one amount on all of them."""
        tally, is_level = self._compare(amount)
        is_one_price = np.fmin.reduce(np.abs(amount)) == np.fmax.reduce(np.abs(amount))
        several = tally > 1
        return bool(several.any() and is_level[several].mean() >= _NEARLY_ALL and not is_one_price)

    def totals(self, amount: Floats, *, repeated: bool) -> Floats:
        """Each order's amount on its first row, and 0 on the others. NaN if it has none."""
        tally, is_level = self._compare(amount)
        total = total_by(self.head, np.nan_to_num(amount), len(amount))
        if repeated:
            total[is_level] /= tally[is_level]
        total[tally[self.head] == 0] = np.nan
        return total

    def _compare(self, amount: Floats) -> tuple[Floats, Bools]:
        """By first row, how many amounts each order has, and whether they are all the same."""
        least, most = np.full((2, len(amount)), np.nan)
        np.fmin.at(least, self.head, amount)
        np.fmax.at(most, self.head, amount)
        return total_by(self.head, ~np.isnan(amount), len(amount)), least == most


def find_lines(table: Table) -> Lines | None:
    """The rows that share an order number, or None if each row is an order."""
    column = _order_column(table)
    if column is None:
        return None
    # Order 12 may be a number in one row and text in the next.
    is_mixed = pd.api.types.infer_dtype(column.cells).startswith("mixed")
    codes, numbers = pd.factorize(column.cells.map(as_text) if is_mixed else column.cells)
    if len(numbers) == len(codes):
        return None
    is_blank = numbers.isin([*MISSING, *map(str.upper, MISSING), " "])
    return Lines.of(np.where(is_blank[codes], -1, codes))


def _order_column(table: Table) -> Column | None:
    if table.options.order_column is not None:
        return table.find("order")
    # Shopify calls the order number its name.
    is_shopify = table.named("financial_status", "lineitem_quantity", "lineitem_name")
    return columns.usual(table, "order", columns.ORDER_IDS + (("name",) if is_shopify else ()))
