"""Guessing whether a sum on each line of an order is the whole order's, or that line's own."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats
from surveyclv.errors import InputError
from surveyclv.ingest.apply.log.copies import overlaps_in
from surveyclv.ingest.apply.log.lines import Lines, find_lines
from surveyclv.ingest.apply.log.rows import sort_rows
from surveyclv.ingest.dates import day_codes
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.numbers import numbers_in
from surveyclv.ingest.options import AmountPer
from surveyclv.ingest.suggest.log.draft import LogDraft
from surveyclv.ingest.suggest.sample import key_codes
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import quote
from surveyclv.ingest.totals import grows_with

# Lines of one order may cost the same by chance, but not in nearly every order.
_NEARLY_ALL = 0.9
_FEWEST_ORDERS = 20


def guess_repeats(draft: LogDraft) -> None:
    if (money := draft.money) is None or "amount_per" in draft.entries:
        return
    heading, lines = terms_of(money.heading), find_lines(draft.columns.get("order"))
    if "price" in draft.columns or heading.has("line", "product", "unit"):
        per: AmountPer = "line"
    elif heading.fits("order|invoice|grand total|amount|value|revenue"):
        per = "order"
    elif lines is None or draft.options.amount_per:
        per = "line"
    else:
        keys = key_codes(draft.columns["customer"]), day_codes(draft.columns["date"])
        per = _by_values(draft, money, lines.split_by(*keys, numbers_in(draft.sample, money) < 0))
    draft.entries["amount_per"] = per
    if lines is not None:
        present = (role for role in ("discount", "tax", "refund") if role in draft.columns)
        repeated = (role for role in present if _is_whole_orders(draft, role, money, lines))
        draft.entries["repeated"] = tuple(repeated)


def _sizes(draft: LogDraft, column: Column) -> Floats:
    return np.abs(numbers_in(draft.sample, column))


def _is_whole_orders(draft: LogDraft, role: str, money: Column, lines: Lines) -> bool:
    """Return whether a role's sums are alike on the lines of an order whose money is not."""
    sums = _sizes(draft, draft.columns[role])
    tally, is_level = lines.compare(np.where(sums > 0, sums, np.nan))
    telling = (tally > 1) & ~lines.compare(_sizes(draft, money))[1]
    return bool(telling.any() and is_level[telling].mean() >= _NEARLY_ALL)


def _by_values(draft: LogDraft, money: Column, lines: Lines) -> AmountPer:
    size = np.where(_rows_in_use(draft), _sizes(draft, money), np.nan)
    tally, is_level = lines.compare(size)
    several, orders = tally > 1, tally > 0
    if not several.any() or is_level[several].mean() < _NEARLY_ALL:
        return "line"
    prices = len(pd.unique(size[~np.isnan(size)]))
    if prices == 1 or _is_priced_by_item(draft, money, size):
        return "line"
    # Different things would not all cost the same.
    product = draft.columns.get("product")
    is_mixed = product and lines.compare(key_codes(product).astype(float))[1][several].mean() < 0.5
    is_many = several.sum() >= _FEWEST_ORDERS
    if is_many and grows_with(tally[orders], lines.totals(size, repeated=True)[orders]):
        return "order"
    # Tickets come from a short list of prices. A few rows that were entered twice do not.
    if is_many and prices < orders.sum() / 5 and several.sum() > orders.sum() / 10:
        return "line"
    if is_mixed or not (is_many or product):
        return "order"
    text = (
        f"Every row of an order has the same {quote(money.heading)}. Is that the order's total, "
        "or the price of one item, such as a ticket?"
    )
    choices = tuple(Choice(each, "amount_per", each) for each in ("order", "line"))
    draft.doubts.append(Question(("amount_per",), text, choices))
    return "order"


def _rows_in_use(draft: LogDraft) -> Bools:
    """Return the sample's rows that are orders, and no copies of others."""
    table, mapping = draft.trial()
    with suppress(InputError):
        if overlaps := overlaps_in(sort_rows(table, mapping).census.times_exported):
            table = draft.trial()[0]
            sort_rows(table, replace(mapping, overlaps=overlaps))
    return table.kept


def _is_priced_by_item(draft: LogDraft, money: Column, size: Floats) -> bool:
    """Return whether another column has the price of one item, and amounts follow from it."""
    quantity = draft.columns.get("quantity")
    units = 1 if quantity is None else _sizes(draft, quantity)
    prices = (c for c in draft.sample.columns if terms_of(c.heading).fits("price !total"))
    return any(
        not (np.abs(np.nan_to_num(_sizes(draft, c) * units) - size) > 0.011).any()
        for c in prices
        if c is not money
    )
