"""A log's unused columns whose values cast doubt on its amounts."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from surveyclv.ingest.orders.sample import key_codes
from surveyclv.ingest.orders.values import figures, looks_like_money, numbers_in
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import as_text, quote
from surveyclv.options import option

_MOST_COLUMNS = 100
_MOST_MARKETS = 30
_FEWEST_ROWS = 20
_UNLIKE_PRICES = 7
"""How many times one group's usual amount must be another's to suggest another currency."""
_EXPLAINED = "tax|discount|shipping|profit|balance|cumulative|place|trait|date|time|hours|id"
_MONEY = "fee|cost|amount|value|total|subtotal|price|net|gross|refund|refunded"


def note_unused_money(
    sample: Table, amount: Column | None, is_unit_price: bool, used: Collection[Column]
) -> None:
    """Name the columns that may be the amount, or lower it, though their headings do not say so."""
    if amount is None and sample.options.amount_column is not None:
        return
    unexplained = [c for c in _free(sample, used) if not terms_of(c.heading).fits(_EXPLAINED)]
    for column in unexplained:
        if any(quote(column.heading) in note for note in sample.notes):
            continue
        if advice := _advice(sample, column, amount, is_unit_price):
            sample.notes.append(f"{quote(column.heading)} is not used. If it is {advice}.")


def _advice(sample: Table, column: Column, amount: Column | None, is_unit_price: bool) -> str:
    """Return what a column may be and how to say so, or "" if it has no bearing on the amounts."""
    heading = terms_of(column.heading)
    if not figures(sample, column).is_akin:
        return ""
    if heading.has("ratio"):
        return 'a discount, head it "Discount %"' if is_unit_price else ""
    if amount is not None and _may_be_refunds(sample, column, amount):
        return "" if heading.fits(f"{_MONEY} bare") else 'money given back, head it "Refund"'
    is_money = looks_like_money(column) or heading.fits(_MONEY)
    if is_money and (amount is None or _may_replace(sample, column, amount)):
        return f"the amount, give {option('amount_column', sample.columns.index(column) + 1)}"
    return ""


def _may_replace(sample: Table, column: Column, amount: Column) -> bool:
    """Return whether figures under an unknown heading are too large to be a tax or a fee."""
    if sample.options.amount_column or terms_of(column.heading).fits(_MONEY):
        return False
    return bool(np.mean(2 * numbers_in(sample, column) > numbers_in(sample, amount)) > 0.5)


def _may_be_refunds(sample: Table, column: Column, amount: Column) -> bool:
    """Return whether figures are nil on most rows, and on the rest a good part of the amount."""
    sums, amounts = (np.abs(numbers_in(sample, each)) for each in (column, amount))
    is_given = (sums > 0) & (amounts > 0)
    if not 0 < is_given.mean() < 0.5:
        return False
    shares = sums[is_given] / amounts[is_given]
    return bool(np.mean(shares <= 1) > 0.95 and np.median(shares) > 0.2)


def check_markets(sample: Table, amount: Column, used: Collection[Column]) -> None:
    """Look for currencies that no column names, in amounts whose size depends on the market."""
    heading = terms_of(amount.heading)
    if heading.has("currency_code", "converted"):
        return
    is_local = heading.has("currency")
    for column in _free(sample, used):
        may_be_market = is_local or terms_of(column.heading).has("place")
        if not may_be_market or column.is_personal or len(column.distinct.values) > _MOST_MARKETS:
            continue
        codes, sums = key_codes(column), numbers_in(sample, amount)
        groups = pd.Series(sums).where((sums > 0) & (codes >= 0)).groupby(codes)
        usual = groups.median()[groups.count() >= _FEWEST_ROWS]
        if not usual.max() > _UNLIKE_PRICES * usual.min():
            continue
        label = as_text(column.cells.iloc[int(np.argmax(codes == usual.idxmin()))])
        one = option("where", f'"{column.heading}={label}"')
        doubt = (
            f"amounts differ {usual.max() / usual.min():,.0f}-fold by {quote(column.heading)}, so "
            f"may be in several currencies. If so, take one at a time, as with {one}."
        )
        if is_local and not sample.options.accepts("amounts"):
            raise sample.error(f"the {doubt} If not, give {option('accept', 'amounts')}.", amount)
        sample.notes.append(f"The {doubt}")
        return


def _free(sample: Table, used: Collection[Column]) -> list[Column]:
    return [column for column in sample.columns[:_MOST_COLUMNS] if column not in used]
