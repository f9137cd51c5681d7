"""Which column of an order log is which."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from surveyclv.arrays import ONE_DAY
from surveyclv.errors import InputError
from surveyclv.ingest.dates import parse_dates
from surveyclv.ingest.orders import roles
from surveyclv.ingest.orders.key_columns import (
    are_rounded,
    comes_back,
    find_contact,
    find_keys,
    find_order,
)
from surveyclv.ingest.orders.lookalikes import check_markets, note_unused_money
from surveyclv.ingest.orders.money_columns import (
    find_currency,
    find_money,
    find_refund,
    holds_counts,
)
from surveyclv.ingest.orders.sample import key_codes, sample_of
from surveyclv.ingest.orders.values import numbers_in, some_texts
from surveyclv.ingest.roles.finding import find_all
from surveyclv.ingest.roles.role import Role
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import quote
from surveyclv.options import option

_FEWEST_CUSTOMERS = 20
_MOST_REFUNDED = 0.4
# The name that the audit gives each role that it shows.
_SHOWN = {"customer": "customer_id"} | {
    role: role
    for role in (
        *("contact", "date", "order", "amount", "quantity", "discount", "refund", "adjusted"),
        *("refund_date", "currency"),
    )
}


@dataclass(frozen=True, eq=False)
class LogColumns:
    customer: Column
    contact: Column | None
    recipient: Column | None
    date: Column
    clock: Column | None
    order: Column | None
    product: Column | None
    amount: Column | None
    quantity: Column | None
    discount: Column | None
    refund: Column | None
    unconverted: Column | None
    """The amount in the currency of the refunds, where that is another."""
    adjusted: Column | None
    refund_date: Column | None
    cancelled: tuple[Column, ...]
    currency: Column | None
    statuses: tuple[Column, ...]
    types: tuple[Column, ...]
    remark: Column | None
    is_unit_price: bool
    """Whether the amount is that of one item, to be multiplied by the quantity."""
    is_refund_whole: bool = False
    """Whether a `refund_date` is all that tells of a refund, so that the whole amount went back."""

    @property
    def used(self) -> list[Column]:
        single = [value for value in vars(self).values() if isinstance(value, Column)]
        return [*single, *self.cancelled, *self.statuses, *self.types]

    def moved(self, source: Table, target: Table) -> LogColumns:
        """Return the same columns in another table of the same layout, and enter them there."""
        twins: dict[Any, Column] = dict(zip(source.columns, target.columns, strict=True))
        changes: dict[str, Any] = {
            name: tuple(map(twins.get, value)) if isinstance(value, tuple) else twins[value]
            for name, value in vars(self).items()
            if isinstance(value, Column | tuple)
        }
        target.matched |= {_SHOWN[n]: changes[n].heading for n in _SHOWN if n in changes}
        return replace(self, **changes)


def find_columns(table: Table) -> LogColumns:
    """Return the columns of a log, or refuse it if it lacks a customer or a date."""
    sample = sample_of(table)
    customer, date = find_keys(sample)
    customer = customer or sample.require("customer_id", "customer_id", "id")
    date = date or sample.require("date", "date")
    _test_customers(sample, customer, date)
    order = find_order(sample, customer, date)
    taken = [column for column in (customer, date, order) if column]

    def first(role: Role[None], *others: Column) -> Column | None:
        return next(iter(find_all(sample, role, [*taken, *others])), None)

    amount, quantity, is_unit_price = find_money(sample, customer, date, taken)
    taken += filter(None, [amount, quantity])
    refund, unconverted = find_refund(sample, amount)
    statuses = _find_statuses(sample, taken)
    failures = [] if statuses else find_all(sample, roles.FAILURE, taken)
    statuses += find_all(sample, roles.MODE, [*taken, *statuses])
    is_signed = amount and (numbers_in(sample, amount) < 0).any()
    if not is_signed:
        statuses += find_all(sample, roles.LEDGER_SIDE, [*taken, *statuses])
    types = find_all(sample, roles.TYPE, [*taken, *statuses])
    shows_refunds = refund is not None or is_signed
    is_gross = is_unit_price and amount and not terms_of(amount.heading).has("discounted", "grand")
    found = LogColumns(
        customer=customer,
        contact=find_contact(sample, customer, taken),
        recipient=first(roles.RECIPIENT) if terms_of(customer.heading).has("sender") else None,
        date=date,
        clock=first(roles.CLOCK),
        order=order,
        product=first(roles.PRODUCT),
        amount=amount,
        quantity=quantity,
        discount=first(roles.DISCOUNT) if is_gross else None,
        refund=refund,
        unconverted=unconverted,
        adjusted=amount and first(roles.ADJUSTED),
        refund_date=first(roles.REFUND_DATE),
        cancelled=(*find_all(sample, roles.CANCEL_DATE, taken), *failures),
        currency=amount and find_currency(sample, amount),
        statuses=tuple(statuses),
        types=tuple(types),
        remark=None if shows_refunds else first(roles.REMARK, *statuses, *types),
        is_unit_price=is_unit_price,
    )
    if not shows_refunds and _is_refunded_by_date(found):
        found = replace(found, is_refund_whole=True)
    _point_out_first_purchases(sample, date)
    note_unused_money(sample, amount, is_unit_price and not found.discount, found.used)
    if amount and not found.currency:
        check_markets(sample, amount, found.used)
    table.notes += sample.notes
    return found.moved(sample, table)


def _is_refunded_by_date(columns: LogColumns) -> bool:
    """Return whether only a date marks refunds. A hire or a ticket may have a return date too."""
    dated = columns.refund_date
    if dated is None or columns.adjusted or columns.remark:
        return False
    labels = (text for each in (*columns.statuses, *columns.types) for text in some_texts(each))
    headings = (column.heading for column in columns.statuses)
    if any(terms_of(text).has("refund", "refunded") for text in (*labels, *headings)):
        return False
    is_seldom = bool(np.mean(key_codes(dated) >= 0) < _MOST_REFUNDED)
    return is_seldom and not terms_of(dated.heading).has("also_a_ticket")


def _find_statuses(sample: Table, taken: list[Column]) -> list[Column]:
    """Return the columns of statuses. One of codes gives way to one that has their names."""
    found = find_all(sample, roles.STATUS, taken) or find_all(sample, roles.OUTCOME, taken)
    coded = [column for column in found if terms_of(column.heading).has("id")]
    has_names = any(terms_of(column.heading).fits("status !id") for column in found)
    return [column for column in found if not (has_names and column in coded)]


def _test_customers(sample: Table, customer: Column, date: Column) -> None:
    if not sample.options.accepts("ids") and are_rounded(customer):
        raise sample.error(
            "a spreadsheet has rounded these IDs, as it does with long numbers, so customers "
            "have merged. Export the log again and do not save it from Excel, or name another "
            f"column with {option('id_column')}. If the IDs are whole, give "
            f"{option('accept', 'ids')}.",
            customer,
        )
    counts = [c for c in find_all(sample, roles.ORDER_COUNT) if holds_counts(sample, c)]
    is_presumed = sample.options.kind is None and len(sample) >= _FEWEST_CUSTOMERS
    if counts and is_presumed and not comes_back(customer, date, 0):
        raise sample.error(
            "each row seems to be a customer, with their number of orders, and not one order. "
            f"Export the orders themselves or, if these are orders, give {option('kind', 'log')}.",
            counts[0],
        )


def _point_out_first_purchases(sample: Table, date: Column) -> None:
    """Note a column of dates from before the log, which would tell how old its customers are."""
    if sample.options.signups is not None:
        return
    for column in find_all(sample, roles.FIRST_PURCHASE, [date]):
        if terms_of(column.heading).has("first", "signup"):
            with suppress(InputError):
                firsts, days = (parse_dates(sample, c, strict=False) for c in (column, date))
                if np.mean(firsts < np.fmin.reduce(days) - 31 * ONE_DAY) > 0.05:
                    sample.notes.append(
                        f"By {quote(column.heading)}, some customers are older than the log. If "
                        f"that is their first purchase, give this same file as {option('signups')}."
                    )
            return
