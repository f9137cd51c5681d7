"""Guessing the columns that say what an order came to, before anything is taken off."""

import re

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints
from surveyclv.errors import InputError
from surveyclv.ingest.dates import day_codes, parse_dates
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.numbers import numbers_in
from surveyclv.ingest.options import NO_COLUMN, naming
from surveyclv.ingest.suggest.choices import column_choice
from surveyclv.ingest.suggest.log import roles
from surveyclv.ingest.suggest.log.draft import LogDraft
from surveyclv.ingest.suggest.log.values import figures, holds_counts, looks_like_money, some_texts
from surveyclv.ingest.suggest.roles.finding import candidates, find_all
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.sample import key_codes, share_with_several
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, quote
from surveyclv.ingest.totals import grows_with

_FEWEST_ROWS = 50
_HIGHEST_MARKUP = 6
_MOST_CHOICES = 5
_CENTS_AND_A_WORD = re.compile(r"[-\d .,]+[.,]\d\d ?[^\W\d]\S{0,3}")
_PLAINLY_OTHER = "tax|discount|shipping|profit|balance|ratio|measure|place|trait|hours|id !price"
STEPS_OF_RATES = (0.005, 0.00125)
"""Most rates of sales tax are whole or half percentages, and some American ones are eighths."""
_MOST_MARKETS, _FEWEST_IN_A_MARKET = 30, 20
_UNLIKE_PRICES = 7
"""How many times one place's usual amount must be another's to suggest another currency."""


def guess_money(draft: LogDraft) -> None:
    """Enter the column of amounts, or else of prices, and that of quantities."""
    sample = draft.sample
    if draft.stated("price") not in (None, NO_COLUMN):
        money, is_price = draft.take("price", lambda: None), True
    elif draft.stated("amount") is not None:
        money = draft.take("amount", lambda: None)
        # A user who names a column called "price" as the amount means the whole amount.
        is_price = money is not None and terms_of(money.heading).fits("price|amount unit|line")
    else:
        money, is_price = _find_money(draft)
        if money is None and not (draft.questions or _ask_about_money(draft)):
            draft.notes.append(
                f"No amount column was found. If there is one, give {naming('amount')}."
            )
    if money is None:
        return
    draft.columns.setdefault("price" if "price" in draft.columns else "amount", money)
    quantity = draft.take("quantity", lambda: _find_quantity(draft, money, is_price))
    if draft.stated("price") is None and quantity and _is_each(draft, money, quantity, is_price):
        draft.columns["price"] = draft.columns.pop("amount")
    if not draft.take("currency", lambda: find_currency(sample, money)) and not draft.preset:
        _doubt_markets(draft, money)
    if not (draft.preset or draft.options.accepts("amounts")):
        _ask_about_signs(draft, money)


def _find_money(draft: LogDraft) -> tuple[Column | None, bool]:
    """Return the column of money, and whether it may be the price of one item."""
    sample, taken = draft.sample, draft.taken
    usable, prices = (find_all(sample, role, taken) for role in (roles.AMOUNT, roles.PRICE))
    usable = [c for c in usable if sample.name_of(c) != draft.stated("payment")] or usable
    worded = [c for c in usable if roles.AMOUNT.strength(c.heading) is Strength.WORDED]
    unnamed = [c for c in usable if c not in worded and _may_be_money(sample, c)]
    other = {column: what for column in worded if (what := _what_else(draft, column))}
    counts = [column for column in worded if holds_counts(sample, column)]
    if sound := [c for c in (*worded, *prices) if c not in other and c not in counts]:
        other |= dict.fromkeys(counts, "a quantity")
    elif other and not (unnamed := [c for c in unnamed if looks_like_money(c)]):
        column, what = next(iter(other.items()))
        text = f"{quote(column.heading)} looks like {what}. Which is the money for one order?"
        choices = draft.choice("amount", None), draft.choice("amount", column)
        draft.questions.append(Question(("columns", "amount"), text, choices))
        return None, False
    draft.notes += [
        f"{quote(c.heading)} looks like {it}, so is no amount." for c, it in other.items()
    ]

    if amounts := [column for column in worded if column not in other]:
        # An unknown word, as in "Amount tendered", puts a heading on a level with the unnamed.
        amount = draft.best("amount", roles.AMOUNT, _before_tax(draft, amounts) or amounts)
        if amount and unnamed and not terms_of(amount.heading).has("bare"):
            text = f"Is {quote(amount.heading)} the money for an order?"
            draft.doubt_column("amount", text, amount, *_like_in_size(sample, amount, unnamed))
        return amount, False
    if sound:
        return draft.best("amount", roles.PRICE, prices), True
    if (unreadable := _unreadable(sample)) and not figures(sample, unreadable).is_akin:
        return unreadable, False
    if unnamed:
        return draft.best("amount", roles.AMOUNT, _without_costs(sample, unnamed)), True
    # Without a quantity to multiply, "Exchange rate" is as likely as "Room rate".
    is_counted = find_all(sample, roles.QUANTITY, taken) or find_all(sample, roles.HOURS)
    rates = find_all(sample, roles.RATE, taken)
    rates = [column for column in rates if is_counted or terms_of(column.heading).has("alone")]
    return (draft.best("amount", roles.RATE, rates), True) if rates else (unreadable, False)


def _ask_about_money(draft: LogDraft) -> bool:
    """Return whether a column has money on most rows under a heading in doubt, and ask if so."""
    sample = draft.sample
    free = (c for c in sample.columns if c not in draft.taken)
    doubtful = (c for c in free if not terms_of(c.heading).fits(_PLAINLY_OTHER))
    if columns := [c for c in doubtful if _is_mostly_money(sample, c)][:_MOST_CHOICES]:
        choices = tuple(draft.choice("amount", column) for column in (*columns, None))
        draft.questions.append(
            Question(("columns", "amount"), "Which column has the money?", choices)
        )
    return bool(columns)


def _is_mostly_money(sample: Table, column: Column) -> bool:
    """Return whether most rows have money, if only in a currency that cannot be read."""
    if (texts := some_texts(column)) and all(map(_CENTS_AND_A_WORD.fullmatch, texts)):
        return True
    return looks_like_money(column) and bool(np.mean(numbers_in(sample, column) > 0) > 0.5)


def _ask_about_signs(draft: LogDraft, money: Column) -> None:
    """Ask whether sales are negative, as in a ledger's credits, if most amounts are."""
    sums = numbers_in(draft.sample, money)
    if np.sum(sums < 0) > max(int(np.sum(sums > 0)), _FEWEST_ROWS):
        turned = f"-{draft.sample.name_of(money)}"
        choices = (
            column_choice("amount", turned, "yes: turn every sign"),
            Choice(draft.sample.name_of(money), "accept", "amounts", "no: they are refunds"),
        )
        text = f"Most figures in {quote(money.heading)} are negative. Are those the sales?"
        draft.questions.append(Question(("columns", "amount"), text, choices))


def _before_tax(draft: LogDraft, amounts: list[Column]) -> list[Column]:
    """Return the net amounts that another exceeds by a rate of tax, where no column has the tax."""
    sample = draft.sample
    nets = [column for column in amounts if terms_of(column.heading).has("net")]
    if not nets or any(
        terms_of(c.heading).fits("tax|fee bare !net !gross") for c in sample.columns
    ):
        return []
    sums = {column: np.abs(numbers_in(sample, column)) for column in amounts}
    step = STEPS_OF_RATES[0]
    return [
        n for n in nets if any(is_round_rate(x - sums[n], sums[n], step) for x in sums.values())
    ]


def is_round_rate(tax: Floats, base: Floats, step: float) -> bool:
    """Return whether a tax is a round share of its base on nearly every row, to the cent."""
    is_taxed = (tax > 0) & (base > 0)
    tax, base = tax[is_taxed], base[is_taxed]
    rates = np.round(tax / base / step) * step
    return bool(len(tax) and np.mean(np.abs(rates * base - tax) < 0.011) > 0.9)


def _like_in_size(sample: Table, amount: Column, others: list[Column]) -> list[Column]:
    """Return the columns that are too large to be a tax or a fee on an amount."""
    half = numbers_in(sample, amount) / 2
    return [column for column in others if np.mean(numbers_in(sample, column) > half) > 0.5]


def _without_costs(sample: Table, columns: list[Column]) -> list[Column]:
    """Return the columns without a cost that another marks up: it is the seller's own."""

    def is_marked_up(cost: Column, other: Column) -> bool:
        costs, sums = numbers_in(sample, cost), numbers_in(sample, other)
        return bool(np.mean((costs < sums) & (sums < _HIGHEST_MARKUP * costs)) > 0.9)

    costs = [column for column in columns if terms_of(column.heading).has("cost")]
    own = [cost for cost in costs if any(is_marked_up(cost, other) for other in columns)]
    return [column for column in columns if column not in own]


def _find_quantity(draft: LogDraft, money: Column, is_price: bool) -> Column | None:
    """Return the column of quantities. Beside a price, counts under any heading are a doubt."""
    sample, taken, heading = draft.sample, draft.taken, terms_of(money.heading)
    found = find_all(sample, roles.QUANTITY, taken)
    found += [c for c in find_all(sample, roles.AMOUNT, taken) if _is_counted_amount(sample, c)]
    if is_price and heading.has("unit", "rate"):
        found += find_all(sample, roles.HOURS)
    if found or not is_price or heading.has("fee", "cost", "paid", "payment", "transaction"):
        return next(iter(found), None)
    unknown = [c for c in sample.columns if c not in taken and not terms_of(c.heading).has("bare")]
    counts = [c for c in unknown if holds_counts(sample, c) and _is_each(draft, money, c, True)]
    if counts:
        text = f"Is {quote(money.heading)} for one item, and {quote(counts[0].heading)} how many?"
        draft.doubt_column("quantity", text, None, *counts)
    return None


def _is_counted_amount(sample: Table, column: Column) -> bool:
    return roles.AMOUNT.strength(column.heading) is Strength.WORDED and holds_counts(sample, column)


def _unreadable(sample: Table) -> Column | None:
    """Return a column that is headed as the amount, so that its reader says what is wrong."""
    for column in candidates(sample, roles.AMOUNT, Strength.WORDED):
        heading, text = terms_of(column.heading), "".join(some_texts(column))
        has_figures = any(map(str.isdigit, text)) or (text and heading.has("amount"))
        if heading.has("bare") and has_figures:
            return column
    return None


def _is_each(draft: LogDraft, money: Column, quantity: Column, is_price: bool) -> bool:
    """Return whether money is for one item. If it grows with the quantity, it is for them all."""
    sums, units = (np.abs(numbers_in(draft.sample, column)) for column in (money, quantity))
    heading = terms_of(money.heading)
    if is_price or draft.options.column_for("quantity"):
        return not heading.has("total") and (heading.has("unit") or not grows_with(units, sums))
    product = draft.columns.get("product")
    if product is None or draft.stated("amount") or len(sums) < _FEWEST_ROWS:
        return False
    # A list price is the same for a product, however many of it are bought.
    keys = np.where(sums > 0, key_codes(product), -1)
    return share_with_several(keys, units) > 0.5 and not share_with_several(keys, sums)


def _may_be_money(sample: Table, column: Column) -> bool:
    """Return whether many rows have money: by their cents, or as a plain log's only figures."""
    numbers = pd.Series(numbers_in(sample, column)).dropna()
    if np.count_nonzero(numbers) < len(sample) / 5:
        return False
    is_expected = len(sample.columns) == 3 or terms_of(column.heading).fits(
        "transaction|payment|paid|fee|cost bare"
    )
    if looks_like_money(column) or not is_expected:
        return looks_like_money(column)
    is_serial = numbers.is_unique and np.ptp(numbers) < 2 * len(numbers)
    return numbers.median() > 4 and not (is_serial or holds_counts(sample, column))


def _what_else(draft: LogDraft, column: Column) -> str:
    """Return what figures plainly are, if that is not each order's money."""
    sample, date = draft.sample, draft.columns["date"]
    if len(sample) < _FEWEST_ROWS:
        return ""
    numbers, keys = numbers_in(sample, column), key_codes(draft.columns["customer"])
    if holds_counts(sample, column, 5) and np.isin([1, 2, 3], numbers).all():
        return "a quantity"
    if share_with_several(keys, numbers) == 0 < share_with_several(keys, day_codes(date)):
        is_total = grows_with(np.bincount(keys + 1)[keys + 1], numbers)
        return "each customer's total" if is_total else ""
    return "a running total" if _only_rises(sample, keys, date, numbers) else ""


def _only_rises(sample: Table, keys: Ints, date: Column, numbers: Floats) -> bool:
    try:
        days = parse_dates(sample, date, strict=False)
    except InputError:
        return False
    rows = pd.DataFrame({"key": keys, "day": days, "number": numbers})[keys >= 0].dropna()
    steps = rows.groupby(["key", "day"])["number"].max().groupby("key").diff().dropna()
    return len(steps) >= _FEWEST_ROWS and (steps > 0).mean() > 0.97


def find_currency(sample: Table, amount: Column) -> Column | None:
    """Return the column of currencies. A heading such as amount_usd says that there is only one."""
    if terms_of(amount.heading).has("currency_code"):
        return None
    found = find_all(sample, roles.CURRENCY, [amount])
    return next((c for c in found if is_converted(c) == is_converted(amount)), None)


def _doubt_markets(draft: LogDraft, money: Column) -> None:
    """Look for currencies that no column names, in amounts whose size depends on the place."""
    heading, sample = terms_of(money.heading), draft.sample
    if heading.has("currency_code", "converted") or draft.options.accepts("amounts"):
        return
    is_local = heading.has("currency")
    for column in [c for c in sample.questions if is_local or terms_of(c.heading).has("place")]:
        if column in draft.taken or len(column.distinct.values) > _MOST_MARKETS:
            continue
        codes, sums = key_codes(column), numbers_in(sample, money)
        groups = pd.Series(sums).where((sums > 0) & (codes >= 0)).groupby(codes)
        usual = groups.median()[groups.count() >= _FEWEST_IN_A_MARKET]
        if usual.max() > _UNLIKE_PRICES * usual.min():
            label = as_text(column.cells.iloc[int(np.argmax(codes == usual.idxmin()))])
            text = (
                f"Amounts differ {usual.max() / usual.min():,.0f}-fold by {quote(column.heading)}. "
                "Are they in several currencies?"
            )
            condition = f"{column.heading}={label}"
            choices = (
                Choice(condition, "where", condition, "yes: one at a time"),
                Choice("amounts", "accept", "amounts", "no"),
            )
            if is_local:
                draft.questions.append(Question(("where",), text, choices))
            else:
                draft.notes.append(f"{text} If so, take one at a time: {choices[0].option}.")
            return


def is_converted(column: Column) -> bool:
    return terms_of(column.heading).has("converted")
