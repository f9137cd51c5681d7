"""Finding the columns that say what an order came to."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints
from surveyclv.errors import InputError
from surveyclv.ingest.dates import day_codes, parse_dates
from surveyclv.ingest.orders import roles
from surveyclv.ingest.orders.key_columns import choose_among
from surveyclv.ingest.orders.sample import key_codes, share_with_several
from surveyclv.ingest.orders.values import looks_like_money, numbers_in, some_texts
from surveyclv.ingest.roles.finding import NO_COLUMN, candidates, find_all
from surveyclv.ingest.roles.role import Strength
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import quote
from surveyclv.ingest.totals import grows_with
from surveyclv.options import option

_FEWEST_ROWS = 50
_MOST_PRODUCT_COLUMNS = 3
_HIGHEST_MARKUP = 6


class Money(NamedTuple):
    amount: Column | None
    quantity: Column | None
    is_unit_price: bool = False


def find_money(sample: Table, customer: Column, date: Column, taken: Collection[Column]) -> Money:
    """Return the column of amounts, or else of prices, and that of quantities."""
    quantity = next(iter(find_all(sample, roles.QUANTITY, taken)), None)
    if sample.options.amount_column is not None:
        amount = choose_among(sample, roles.AMOUNT, [])
        # A user who names a column called "price" as the amount means the whole amount.
        is_each = amount is not None and terms_of(amount.heading).fits("price|amount unit|line")
        return Money(amount, quantity, is_each and _is_each(sample, amount, quantity))

    usable, prices = (find_all(sample, role, taken) for role in (roles.AMOUNT, roles.PRICE))
    worded = [c for c in usable if roles.AMOUNT.strength(c.heading) is Strength.WORDED]
    unnamed = [c for c in usable if c not in worded and _may_be_money(sample, c)]
    doubts = {c: doubt for c in worded if (doubt := _doubt(sample, c, customer, date))}
    counts = [column for column in worded if holds_counts(sample, column)]
    if sound := [c for c in (*worded, *prices) if c not in doubts and c not in counts]:
        doubts |= dict.fromkeys(counts, "looks like a quantity")
        quantity = quantity or next(iter(counts), None)
    elif doubts and not (unnamed := [c for c in unnamed if looks_like_money(c)]):
        column, doubt = next(iter(doubts.items()))
        raise sample.error(
            f"this {doubt}, and not the money for one order. Name the column of money with "
            f"{option('amount_column')}, be it this one, or give "
            f"{option('amount_column', NO_COLUMN)}.",
            column,
        )
    sample.notes += [f"{quote(c.heading)} {doubt}, so is no amount." for c, doubt in doubts.items()]

    if amounts := [column for column in worded if column not in doubts]:
        amount = choose_among(sample, roles.AMOUNT, _bills(sample, amounts, unnamed) or amounts)
        return Money(amount, quantity, _is_list_price(sample, amount, quantity))
    if sound:
        price = choose_among(sample, roles.PRICE, prices)
        return _priced(sample, price, quantity, taken)
    # Without a quantity to multiply, "Exchange rate" is as likely as "Room rate".
    is_counted = quantity or find_all(sample, roles.HOURS)
    rates = find_all(sample, roles.RATE, taken)
    rates = [column for column in rates if is_counted or terms_of(column.heading).has("alone")]
    if not unnamed and (rate := choose_among(sample, roles.RATE, rates)):
        return _priced(sample, rate, quantity, taken)
    amount = choose_among(sample, roles.AMOUNT, _without_costs(sample, unnamed))
    return Money(amount or _unreadable(sample), quantity, _is_list_price(sample, amount, quantity))


def _bills(sample: Table, amounts: list[Column], unnamed: list[Column]) -> list[Column]:
    """Return money that is called the bill itself, if it is no more than any amount in doubt.

    An unknown word, as in "Amount tendered", puts an amount in doubt.
    """
    if any(terms_of(column.heading).has("bare") for column in amounts):
        return []
    least = np.min([numbers_in(sample, column) for column in amounts], axis=0)
    bills = [c for c in unnamed if terms_of(c.heading).fits("invoice alone")]
    is_less = {bill: np.mean(numbers_in(sample, bill) <= least) > 0.9 for bill in bills}
    return [bill for bill in bills if is_less[bill] and looks_like_money(bill)]


def _without_costs(sample: Table, columns: list[Column]) -> list[Column]:
    """Return the columns without a cost that another marks up: it is the seller's own."""

    def is_marked_up(cost: Column, other: Column) -> bool:
        costs, sums = numbers_in(sample, cost), numbers_in(sample, other)
        return bool(np.mean((costs < sums) & (sums < _HIGHEST_MARKUP * costs)) > 0.9)

    costs = [column for column in columns if terms_of(column.heading).has("cost")]
    own = [cost for cost in costs if any(is_marked_up(cost, other) for other in columns)]
    return [column for column in columns if column not in own]


def _priced(
    sample: Table, price: Column | None, quantity: Column | None, taken: Collection[Column]
) -> Money:
    """Return a price as the money. If it lacks its quantity, note a column that may be that."""
    if price and quantity is None and terms_of(price.heading).has("unit", "rate"):
        if hours := find_all(sample, roles.HOURS):
            return Money(price, hours[0], _is_each(sample, price, hours[0]))
        free = [c for c in sample.columns if c not in (price, *taken)]
        unknown = [c for c in free if not terms_of(c.heading).has("bare")]
        if counts := [column for column in unknown if holds_counts(sample, column)]:
            sample.notes.append(
                f"{quote(price.heading)} is not multiplied by {quote(counts[0].heading)}. If that "
                "is the quantity, head it Quantity."
            )
    return Money(price, quantity, _is_each(sample, price, quantity))


def _unreadable(sample: Table) -> Column | None:
    """Return a column that is headed as the amount, so that its reader says what is wrong."""
    for column in candidates(sample, roles.AMOUNT, Strength.WORDED):
        heading, text = terms_of(column.heading), "".join(some_texts(column))
        if heading.has("bare") and (
            any(map(str.isdigit, text)) or (text and heading.has("amount"))
        ):
            return column
    return None


def _is_each(sample: Table, price: Column | None, quantity: Column | None) -> bool:
    """Return whether a price is for one item. One that grows with the quantity is for them all."""
    if price is None or quantity is None or terms_of(price.heading).has("total"):
        return False
    numbers = (numbers_in(sample, column) for column in (quantity, price))
    return terms_of(price.heading).has("unit") or not grows_with(*numbers)


def _is_list_price(sample: Table, amount: Column | None, quantity: Column | None) -> bool:
    """Return whether each product has one amount, however many of it are bought."""
    if amount is None or quantity is None:
        return False
    money, units = (np.abs(numbers_in(sample, column)) for column in (amount, quantity))
    for product in find_all(sample, roles.PRODUCT)[:_MOST_PRODUCT_COLUMNS]:
        keys = np.where(money > 0, key_codes(product), -1)
        varied = share_with_several(keys, units)
        if len(sample) >= _FEWEST_ROWS and varied > 0.5 and not share_with_several(keys, money):
            return True
    return False


def _may_be_money(sample: Table, column: Column) -> bool:
    """Return whether values are money: by their cents, or as the only figures in a plain log."""
    is_expected = len(sample.columns) == 3 or terms_of(column.heading).fits(
        "transaction|payment|paid|fee|cost bare"
    )
    if looks_like_money(column) or not is_expected:
        return looks_like_money(column)
    numbers = pd.Series(numbers_in(sample, column)).dropna()
    is_serial = numbers.is_unique and np.ptp(numbers) < 2 * len(numbers)
    return numbers.median() > 4 and not (is_serial or holds_counts(sample, column))


def holds_counts(sample: Table, column: Column, mostly_up_to: int = 12) -> bool:
    """Return whether figures are 1, 2, 3 and so on, under a heading that could mean a number."""
    if terms_of(column.heading).has("currency_code", "price", "revenue", "spend", "paid"):
        return False
    numbers = np.abs(numbers_in(sample, column))
    numbers = numbers[numbers > 0]
    if not len(numbers) or (numbers % 1).any() or looks_like_money(column):
        return False
    return bool(numbers.min() <= 2 and np.quantile(numbers, 0.8) <= mostly_up_to)


def _doubt(sample: Table, column: Column, customer: Column, date: Column) -> str:
    """Return what figures plainly are, if that is not each order's money."""
    if len(sample) < _FEWEST_ROWS:
        return ""
    numbers, keys = numbers_in(sample, column), key_codes(customer)
    if holds_counts(sample, column, 5) and np.isin([1, 2, 3], numbers).all():
        return "looks like a quantity"
    if share_with_several(keys, numbers) == 0 < share_with_several(keys, day_codes(date)):
        is_total = grows_with(np.bincount(keys + 1)[keys + 1], numbers)
        return "looks like each customer's total" if is_total else ""
    return "looks like a running total" if _only_rises(sample, keys, date, numbers) else ""


def _only_rises(sample: Table, keys: Ints, date: Column, numbers: Floats) -> bool:
    try:
        days = parse_dates(sample, date, strict=False)
    except InputError:
        return False
    rows = pd.DataFrame({"key": keys, "day": days, "number": numbers})[keys >= 0].dropna()
    steps = rows.groupby(["key", "day"])["number"].max().groupby("key").diff().dropna()
    return len(steps) >= _FEWEST_ROWS and (steps > 0).mean() > 0.97


def find_refund(sample: Table, amount: Column | None) -> tuple[Column | None, Column | None]:
    """Return the column of refunded sums, unless the amounts are net of it.

    If only the amounts are converted to one currency, their column as it was comes second.
    """
    refund = amount and _like(amount, find_all(sample, roles.REFUND, [amount]))
    if not (amount and refund) or terms_of(amount.heading).fits("net !total"):
        return None, None
    others = find_all(sample, roles.AMOUNT, [amount, refund])
    if _is_converted(amount) and not _is_converted(refund):
        return refund, next(iter(others), None)
    refunded = np.nan_to_num(np.abs(numbers_in(sample, refund)))
    before = numbers_in(sample, amount) + refunded
    is_net = any(np.allclose(numbers_in(sample, other), before, atol=0.011) for other in others)
    return None if is_net and refunded.any() else refund, None


def find_currency(sample: Table, amount: Column) -> Column | None:
    """Return the column of currencies. A heading such as amount_usd says that there is only one."""
    if terms_of(amount.heading).has("currency_code"):
        return None
    currency = _like(amount, find_all(sample, roles.CURRENCY, [amount]))
    return currency if currency and _is_converted(currency) == _is_converted(amount) else None


def _like(amount: Column, columns: list[Column]) -> Column | None:
    """Return the first column that is converted if the amount is, or failing that the first."""
    return min(columns, key=lambda c: _is_converted(c) != _is_converted(amount), default=None)


def _is_converted(column: Column) -> bool:
    return terms_of(column.heading).has("converted")
