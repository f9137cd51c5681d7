"""Finding the columns that say who bought, when, and in which order."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from functools import cache

import numpy as np

from surveyclv.arrays import Ints
from surveyclv.ingest.dates import day_codes
from surveyclv.ingest.orders import roles
from surveyclv.ingest.orders.sample import are_alike, key_codes, share_with_several
from surveyclv.ingest.orders.values import some_texts
from surveyclv.ingest.roles.finding import find, find_all
from surveyclv.ingest.roles.role import Role, Strength
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import as_text, is_missing, quote

_SCIENTIFIC = re.compile(r"\d(?:[.,](\d+))?E\+(\d\d)", re.IGNORECASE)
_FEWEST_ROWS = 20
# WooCommerce gives every guest the ID 0, but in other logs 0 is just the first customer.
NO_ACCOUNT = ("0", "-1")
SOME, MANY = 0.02, 0.08


def find_date(sample: Table, role: Role[None] = roles.DATE) -> Column | None:
    """Return the column of dates. Two that name the same days are as good as one."""
    usable = find_all(sample, role)
    # Long numbers may pass for dates, but not beside real ones.
    is_numeric = {column: all(map(str.isdecimal, some_texts(column))) for column in usable}
    doubtful = [c for c in usable if is_numeric[c] and role.strength(c.heading) is Strength.HINTED]
    if len(doubtful) < len(usable):
        usable = [column for column in usable if column not in doubtful]
    return choose_among(sample, role, _without_twins(usable, day_codes, _name_the_same_days))


def _name_the_same_days(one: Column, other: Column) -> bool:
    first, second = (as_text(column.cells.iloc[0])[:10] for column in (one, other))
    return first == second


def find_keys(sample: Table) -> tuple[Column | None, Column | None]:
    """Return the columns of customers and of dates.

    The only column of dates serves whatever its heading, if customers have several days in it.
    """
    if date := find_date(sample):
        customer = _find_customer(sample, date)
        return customer, _date_of_orders(sample, customer, date) if customer else date
    if len(dates := find_all(sample, roles.ANY_DATE)) == 1:
        customer = _find_customer(sample, dates[0])
        if customer and comes_back(customer, dates[0], MANY):
            return customer, choose_among(sample, roles.ANY_DATE, dates)
    return _find_customer(sample, None), None


def _date_of_orders(sample: Table, customer: Column, date: Column) -> Column:
    """Return `date`, unless it is the account's: one for each customer, where another varies."""
    is_of_sales = terms_of(date.heading).has("order", "invoice", "transaction")
    if is_of_sales or sample.options.date_column is not None:
        return date
    others = find_all(sample, roles.DATE, [date, customer])
    if not others or comes_back(customer, date, 0):
        return date
    if not (varying := [column for column in others if comes_back(customer, column, MANY)]):
        return date
    sample.notes[:] = [note for note in sample.notes if quote(date.heading) not in note]
    sample.notes.append(f"{quote(date.heading)} has one day for each customer, so dates no order.")
    return choose_among(sample, roles.DATE, varying) or date


def comes_back(customer: Column, date: Column, least: float = SOME) -> bool:
    """Return whether more than this share of customers have rows on several days."""
    return share_with_several(key_codes(customer), day_codes(date)) > least


def _find_customer(sample: Table, date: Column | None) -> Column | None:
    """Return the column of customers. Under an unknown heading, its keys must come back."""
    if sample.options.id_column is not None:
        return sample.require("customer_id")
    usable = find_all(sample, roles.CUSTOMER, [date] if date else [])
    worded = [c for c in usable if roles.CUSTOMER.strength(c.heading) is Strength.WORDED]
    days = cache(lambda: np.zeros(len(sample), int) if date is None else day_codes(date))

    def comeback(column: Column) -> float:
        return share_with_several(key_codes(column), days())

    if not worded:
        # Categories have few values, and customers many.
        many = [c for c in usable if len(c.distinct.values) > math.sqrt(len(sample))]
        many = _without_twins([column for column in many if comeback(column)])
        finest = [c for c in many if not any(_is_trait(c, other) for other in many)]
        return choose_among(sample, roles.CUSTOMER, finest)

    keys = [c for c in worded if terms_of(c.heading).has("id", "email")]
    if len(keys) > 1 and len(sample) >= _FEWEST_ROWS:
        # Some shops make a new ID for each order, and a spreadsheet may have ruined one.
        sound = [c for c in keys if comeback(c) > 0 and not are_rounded(c)]
        if any(comeback(column) > SOME for column in sound):
            worded = [c for c in worded if c in sound or c not in keys]
    if terms_of(worded[0].heading).has("id"):
        worded = [column for column in worded if terms_of(column.heading).has("id")]
    return choose_among(sample, roles.CUSTOMER, _without_twins(worded))


def _is_trait(column: Column, keys: Column) -> bool:
    """Return whether a column groups keys, as a town or an employer groups customers."""
    codes = key_codes(keys)
    varying, repeated = (
        share_with_several(codes, facts) for facts in (key_codes(column), np.arange(len(codes)))
    )
    return len(column.distinct.values) < len(keys.distinct.values) and varying < 0.25 * repeated


def find_contact(sample: Table, customer: Column, taken: Collection[Column]) -> Column | None:
    """Return the column that tells apart the most of those who have no ID."""
    codes, keys = sample.ids(customer)
    is_guest = np.isin(keys, ["", *NO_ACCOUNT])[codes]
    usable = find_all(sample, roles.CONTACT, taken)
    return max(usable, key=lambda c: (key_codes(c)[is_guest] >= 0).sum(), default=None)


def find_order(sample: Table, customer: Column, date: Column) -> Column | None:
    """Return the column of order numbers: the best worded of those that join rows, if any does."""
    if sample.options.order_column is not None:
        match = find(sample, roles.ORDER)
        return match.column if match else None
    usable = [c for c in find_all(sample, roles.ORDER, [customer, date]) if not are_rounded(c)]
    if not usable:
        return None
    days = day_codes(date)
    days = np.where(days < 0, np.nan, days)

    def joins_rows(column: Column) -> bool:
        codes = key_codes(column)
        return len(np.unique(codes[codes >= 0])) < int(np.count_nonzero(codes >= 0))

    # Some tills number their receipts afresh each day.
    dated = [column for column in usable if share_with_several(key_codes(column), days) < 0.5]
    full = [column for column in dated if np.mean(key_codes(column) >= 0) > 0.9]
    worded = [c for c in usable if roles.ORDER.strength(c.heading) is Strength.WORDED]
    plain = [column for column in full if column in worded or column.is_personal]
    if plain and terms_of(plain[0].heading).fits("order bare"):
        return plain[0]
    numbered = [c for c in worded if c in dated or terms_of(c.heading).has("id")]
    return next(iter([*filter(joins_rows, full), *plain, *numbered]), None)


def are_rounded(column: Column) -> bool:
    """Return whether a spreadsheet has cut IDs short, as in 6.10001E+12 or 6100010000000."""
    if column.cells.dtype == np.int64 and column.cells.max() < 10**11:
        return False
    codes, values = column.distinct
    texts = [as_text(value).strip() for value in values]
    is_cut = [
        match is not None and len(match[1] or "") < int(match[2])
        for match in map(_SCIENTIFIC.fullmatch, texts)
    ]
    if np.mean(np.array(is_cut)[codes]) > 0.01:
        return True
    long = [text for text in texts if len(text) > 11 and text.isdecimal()]
    if len(long) < max(5, sum(not is_missing(text) for text in texts) / 10):
        return False
    # Excel shows 6 digits of a long number, and keeps 15.
    return any(
        all(len(text) > kept and not text[kept:].strip("0") for text in long) for kept in (6, 15)
    )


def _without_twins(
    columns: Sequence[Column],
    codes_of: Callable[[Column], Ints] = key_codes,
    agree: Callable[[Column, Column], bool] = lambda one, other: True,
) -> list[Column]:
    """Return the columns without those that say just what an earlier one says."""
    if len(columns) < 2:
        return list(columns)
    codes = {column: codes_of(column) for column in columns}
    return [
        column
        for place, column in enumerate(columns)
        if not any(agree(column, c) and are_alike(codes[column], codes[c]) for c in columns[:place])
    ]


def choose_among(sample: Table, role: Role[None], among: Sequence[Column]) -> Column | None:
    """Return the user's column for a role, or else the best of some. With two as good, ask."""
    match = find(sample, role, taken=set(sample.columns) - set(among), is_backed=lambda _: True)
    if match and match.strength is Strength.HINTED:
        sample.notes.append(
            f"By its values, {quote(match.column.heading)} is taken for the {role.title}. "
            f"For another column, give {role.option()}."
        )
    return match.column if match else None
