"""Guessing the columns that say who bought, when, and in which order."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from surveyclv.arrays import ONE_DAY, Ints
from surveyclv.errors import InputError
from surveyclv.ingest.apply.log.buyers import NO_ACCOUNT, are_rounded
from surveyclv.ingest.dates import day_codes, parse_dates
from surveyclv.ingest.mapping.questions import Question
from surveyclv.ingest.options import naming
from surveyclv.ingest.privacy import are_names, personal_keys
from surveyclv.ingest.suggest.log import roles
from surveyclv.ingest.suggest.log.draft import LogDraft
from surveyclv.ingest.suggest.log.values import figures, holds_counts, some_texts
from surveyclv.ingest.suggest.roles.finding import find_all
from surveyclv.ingest.suggest.roles.role import Role, Strength
from surveyclv.ingest.suggest.sample import are_alike, key_codes, share_with_several
from surveyclv.ingest.suggest.stakes import WORTH_ASKING
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import as_text, quote
from surveyclv.options import option

_FEWEST_ROWS = 20
_IN_ORDER = 0.9  # Assumed. It is the mean sign of the steps between dates.
SOME, MANY = 0.02, 0.08
"""Shares of customers who come back."""


def guess_keys(draft: LogDraft) -> None:
    """Enter the columns of customers and of dates, as far as they can be found."""
    sample = draft.sample
    usable = usable_dates(draft, roles.DATE)
    # The only column of dates serves whatever its heading, if customers have several days in it.
    spare = [] if usable else find_all(sample, roles.ANY_DATE)
    stated = draft.stated("date")
    likeliest = draft.called("date", stated) if stated else next(iter(usable or spare), None)
    customer = draft.take("customer", lambda: _find_customer(draft, likeliest))
    if customer and likeliest and not stated:
        if len(spare) == 1 and comes_back(customer, likeliest, MANY):
            usable = spare
        usable = _dates_of_orders(draft, customer, usable)
    date = draft.take("date", lambda: draft.best("date", roles.DATE, usable))
    if customer and date and (_heads_groups(customer, date) or _named_once(draft, customer, date)):
        draft.entries["grouped"] = True
    elif customer and date and _has_bare_lines(draft, customer, date):
        draft.entries["continued"] = True
    elif customer and date and _dates_each_day_once(customer, date):
        draft.entries["dated_once"] = True


def usable_dates(draft: LogDraft, role: Role[None]) -> list[Column]:
    """Return the columns of dates. Two that name the same days are as good as one."""
    usable = find_all(draft.sample, role)
    # Long numbers may pass for dates, but not beside real ones.
    doubtful = [
        column
        for column in usable
        if role.strength(column.heading) is Strength.HINTED
        and all(map(str.isdecimal, some_texts(column)))
    ]
    plain = [column for column in usable if column not in doubtful]
    return _without_twins(plain or usable, day_codes, _start_on_the_same_day)


def _start_on_the_same_day(one: Column, other: Column) -> bool:
    first, second = (as_text(column.cells.iloc[0])[:10] for column in (one, other))
    return first == second


def _dates_of_orders(draft: LogDraft, customer: Column, dates: list[Column]) -> list[Column]:
    """Return the dates, less the account's: one for each customer, where another varies."""
    if len(dates) < 2 or terms_of(dates[0].heading).has("order", "invoice", "transaction"):
        return dates
    if comes_back(customer, dates[0], 0):
        return dates
    if not (varying := [column for column in dates if comes_back(customer, column, MANY)]):
        return dates
    draft.notes.append(
        f"{quote(dates[0].heading)} has one day for each customer, so dates no order."
    )
    return varying


def comes_back(customer: Column, date: Column, least: float = SOME) -> bool:
    """Return whether more than this share of customers have rows on several days."""
    return share_with_several(key_codes(customer), day_codes(date)) > least


def _heads_groups(column: Column, date: Column) -> bool:
    """Return whether a column is filled only on the undated rows that head groups of dated ones."""
    is_heading, is_dated = column.is_filled, date.is_filled
    return not (is_heading & is_dated).any() and bool(np.sum(is_heading[:-1] & is_dated[1:]) > 1)


def _named_once(draft: LogDraft, customer: Column, date: Column) -> bool:
    """Return whether a customer is only on the first of their rows, as in a pivot table.

    Then no name comes twice, and dates run one way within groups, but not between them.
    """
    is_named = customer.is_filled
    if is_named.all() or not is_named[0] or customer.cells[is_named].duplicated().any():
        return False
    steps = np.sign(np.nan_to_num(np.diff(draft.days_ago(draft.sample, date))))
    within, between = (steps[rows & (steps != 0)] for rows in (~is_named[1:], is_named[1:]))
    if min(len(within), len(between)) < _FEWEST_ROWS:
        return False
    return bool(abs(within.mean()) > _IN_ORDER > abs(between.mean()))


def _dates_each_day_once(customer: Column, date: Column) -> bool:
    """Return whether many orders have no date, in a log that hardly ever writes a day twice."""
    is_dated = date.is_filled
    if np.mean(customer.is_filled & ~is_dated) < WORTH_ASKING:
        return False
    return len(date.distinct.values) > 0.95 * int(is_dated.sum()) > _FEWEST_ROWS


def _has_bare_lines(draft: LogDraft, customer: Column, date: Column) -> bool:
    """Return whether many rows have an item's details, but no date or customer of their own."""
    is_bare = ~(customer.is_filled | date.is_filled)
    if is_bare.mean() < WORTH_ASKING:
        return False
    # A row of subtotals has only figures, or always the same word.
    details = [c.at(np.flatnonzero(is_bare)) for c in draft.sample.columns]
    texts = (
        c for c in details if c.is_filled.mean() > 0.9 and not figures(draft.sample, c).is_akin
    )
    return any(1 < len(column.distinct.values) < is_bare.sum() / 2 for column in texts)


def _find_customer(draft: LogDraft, date: Column | None) -> Column | None:
    """Return the column of customers. Unless its heading says so, other keys are a doubt."""
    sample = draft.sample
    usable = find_all(sample, roles.CUSTOMER, [date] if date else [])
    worded = [c for c in usable if roles.CUSTOMER.strength(c.heading) is Strength.WORDED]
    if date and not worded and _heads_groups(sample.columns[0], date):
        return sample.columns[0]

    def comeback(column: Column) -> float:
        return 0 if date is None else share_with_several(key_codes(column), day_codes(date))

    def has_many(column: Column) -> bool:
        """Return whether a column has as many values as customers do, and categories do not."""
        return len(column.distinct.values) > math.sqrt(len(sample))

    def coming_back(columns: list[Column]) -> list[Column]:
        return _without_twins(
            [column for column in columns if has_many(column) and comeback(column)]
        )

    if worded:
        sound = _soundest(draft, worded, comeback)
        customer = draft.best("customer", roles.CUSTOMER, list(filter(has_many, sound)) or sound)
        # An account may be the ledger's, and a user may be the one at the till.
        is_plain = customer and (terms_of(customer.heading).has("customer") or has_many(customer))
        rivals = [] if is_plain else coming_back(usable)
    else:
        keys = coming_back(usable)
        customer = draft.best("customer", roles.CUSTOMER, keys)
        rivals = coming_back([*keys, *find_all(sample, roles.ANY_KEY)]) if customer else []
    rivals = [column for column in rivals if column is not customer]
    if customer and rivals and not draft.questions:
        draft.doubt_column("customer", "Which column is the customer?", customer, *rivals)
    return customer or next(iter(sample.named("id")), None)


def _soundest(
    draft: LogDraft, worded: list[Column], comeback: Callable[[Column], float]
) -> list[Column]:
    """Return the columns that are headed as customers, less those that another makes needless."""
    keys = [c for c in worded if terms_of(c.heading).has("id", "email")]
    if len(keys) > 1 and len(draft.sample) >= _FEWEST_ROWS:
        # Some shops make a new ID for each order, and a spreadsheet may have ruined one.
        sound = [c for c in keys if comeback(c) > 0 and not are_rounded(c)]
        if any(comeback(column) > SOME for column in sound):
            worded = [c for c in worded if c in sound or c not in keys]
    if terms_of(worded[0].heading).has("id"):
        worded = [column for column in worded if terms_of(column.heading).has("id")]
    return _without_twins(worded)


def require_keys(draft: LogDraft) -> bool:
    """Return whether the draft has a customer and a date. If not, it asks for them."""
    for role, name in (("customer", "customer_id"), ("date", "date")):
        # Under its plain name a column has the role, and its reader says what is wrong with it.
        if role not in draft.columns and (plain := draft.sample.named(name)):
            draft.columns[role] = plain[0]
        if role not in draft.columns:
            text = f"found no {name} column. Name it with {naming(role)}. "
            draft.questions.append(Question(("columns", role), text + draft.sample.list_columns()))
    return {"customer", "date"} <= draft.columns.keys()


def guess_order_details(draft: LogDraft) -> None:
    """Enter what tells guests apart, what joins an order's rows, and whether IDs are personal."""
    sample, customer, date = draft.sample, draft.columns["customer"], draft.columns["date"]
    _refuse_list_of_customers(draft, customer, date)
    _point_out_first_purchases(draft, date)

    draft.take("order", lambda: _find_order(draft, date))
    if draft.take("contact", lambda: _find_contact(draft, customer)) is customer:
        del draft.columns["contact"]
    is_sender = terms_of(customer.heading).has("sender")
    draft.take("recipient", lambda: draft.first(roles.RECIPIENT) if is_sender else None)
    draft.take("time", lambda: draft.first(roles.CLOCK))
    draft.take("product", lambda: draft.first(roles.PRODUCT))

    if draft.entries.get("grouped"):
        customer = customer.filled_down(customer.is_filled, date.is_filled)
    keys = sample.ids(customer).values
    keys = keys[keys != ""]
    is_personal = not len(keys) or personal_keys(customer, keys, keys).all()
    draft.entries["ids"] = "personal" if is_personal else "codes"
    draft.entries["ids_are_names"] = (
        terms_of(customer.heading).has("phone") or (len(keys) and are_names(keys)) or None
    )


def _find_contact(draft: LogDraft, customer: Column) -> Column | None:
    """Return the column that tells apart the most of those who have no ID."""
    codes, keys = draft.sample.ids(customer)
    is_guest = np.isin(keys, ["", *NO_ACCOUNT])[codes]
    usable = find_all(draft.sample, roles.CONTACT, draft.taken)
    return max(usable, key=lambda c: (key_codes(c)[is_guest] >= 0).sum(), default=None)


def _find_order(draft: LogDraft, date: Column) -> Column | None:
    """Return the column of order numbers: the best worded of those that join rows, if any does."""
    usable = [c for c in find_all(draft.sample, roles.ORDER, draft.taken) if not are_rounded(c)]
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


def _refuse_list_of_customers(draft: LogDraft, customer: Column, date: Column) -> None:
    sample = draft.sample
    counts = [c for c in find_all(sample, roles.ORDER_COUNT) if holds_counts(sample, c)]
    is_presumed = draft.options.kind is None and len(sample) >= _FEWEST_ROWS
    if counts and is_presumed and not comes_back(customer, date, 0):
        raise sample.error(
            "each row seems to be a customer, with their number of orders, and not one order. "
            f"Export the orders themselves or, if these are orders, give {option('kind', 'log')}.",
            counts[0],
        )


def _point_out_first_purchases(draft: LogDraft, date: Column) -> None:
    """Note a column of dates from before the log, which would tell how old its customers are."""
    if draft.options.signups is not None:
        return
    for column in find_all(draft.sample, roles.FIRST_PURCHASE, [date]):
        if terms_of(column.heading).has("first", "signup"):
            with suppress(InputError):
                firsts, days = (parse_dates(draft.sample, c, strict=False) for c in (column, date))
                if np.mean(firsts < np.fmin.reduce(days) - 31 * ONE_DAY) > 0.05:
                    draft.notes.append(
                        f"By {quote(column.heading)}, some customers are older than the log. If "
                        f"that is their first purchase, give this same file as {option('signups')}."
                    )
            return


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
