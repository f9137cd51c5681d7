"""From the rows of an export to clean orders."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import NO_DAY, Floats, Ints
from surveyclv.data.audit import GUESTS
from surveyclv.errors import InputError
from surveyclv.ingest.apply.log.buyers import Buyers, find_buyers, refuse_rounded_ids, shown_ids
from surveyclv.ingest.apply.log.columns import LogColumns
from surveyclv.ingest.apply.log.copies import leave_out_copies, times_exported
from surveyclv.ingest.apply.log.lines import Lines, find_lines, leave_out_stranded_lines
from surveyclv.ingest.apply.log.money import read_money
from surveyclv.ingest.apply.log.statuses import (
    Status,
    Statuses,
    leave_out_unsold,
    read_statuses,
    with_later_refunds,
)
from surveyclv.ingest.apply.log.traits import first_traits
from surveyclv.ingest.currency import tally_currencies
from surveyclv.ingest.dates import NULL_DATES, Days, parse_dates
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.orders.record import Orders
from surveyclv.ingest.table import Table


class Census(NamedTuple):
    """Counts of a log's rows, for the checks of the whole. Those of its parts add up."""

    days: Counter[int]
    """The rows on each day, counted from 1970, whether they are in use or not."""
    statuses: Counter[Status]
    currencies: Counter[str]
    times_exported: dict[int, int]
    """By day, if the rows of some days are there several times."""

    def plus(self, other: "Census") -> "Census":
        return Census(
            self.days + other.days,
            self.statuses + other.statuses,
            self.currencies + other.currencies,
            self.times_exported | other.times_exported,
        )


def tally_days(days: Days) -> Counter[int]:
    if not len(days):
        return Counter()
    first = int((numbers := days.view(np.int64)).min())
    tally = np.bincount(numbers - first)
    used = np.flatnonzero(tally)
    return Counter(dict(zip((used + first).tolist(), tally[used].tolist(), strict=True)))


class Rows(NamedTuple):
    """What each row of a log is, apart from its money."""

    columns: LogColumns
    buyers: Buyers
    day: Days
    lines: Lines | None
    statuses: Statuses
    census: Census


def sort_rows(table: Table, mapping: LogMapping, accounts: Mapping[str, str] | None = None) -> Rows:
    """Return whose order each row is and when, and leave out the rows that are no orders."""
    columns = LogColumns.of(table, mapping)
    refuse_rounded_ids(table, columns.customer)
    if mapping.grouped:
        table.leave_out(~columns.date.is_filled, "heading or total of a customer's rows")
    lines = numbered = find_lines(columns.order)
    leave_out_stranded_lines(table, columns.money, lines)
    buyers = find_buyers(table, columns, mapping, lines, accounts)
    customer, day = buyers.codes, _read_days(table, columns)
    if lines is not None:
        day = lines.filled(day, np.isnat(day))
        lines = lines.split_by(customer, day.view(np.int64))
    table.leave_out(np.isnat(day), "no date")
    dated, days = table.kept, tally_days(day if table.kept.all() else day[table.kept])

    statuses = with_later_refunds(read_statuses(table, columns, lines), numbered, customer, day)
    leave_out_unsold(table, statuses, customer, columns)
    if (is_guest := buyers.keys == "").any():
        table.leave_out(is_guest[customer], GUESTS)
    leave_out_copies(table, columns, mapping.overlaps, customer, day, dated)
    may_have_copies = columns.money and not table.options.accepts("copies")
    times = times_exported(columns, customer, day, dated) if may_have_copies else {}
    census = Census(days, statuses.tally, tally_currencies(table, columns.currency), times)
    return Rows(columns, buyers, day, lines, statuses, census)


def orders_of(
    table: Table, mapping: LogMapping, accounts: Mapping[str, str] | None = None
) -> tuple[Orders, Census]:
    """Return every order and refund in a table, and what the checks of a whole log need of it."""
    columns, buyers, day, lines, statuses, census = sort_rows(table, mapping, accounts)
    customer = buyers.codes
    amount, is_refund, refunded, lines = read_money(
        table, columns, mapping, statuses, customer, day, lines
    )
    kept = slice(None) if table.kept.all() else table.kept
    orders = Orders(
        customer=customer[kept],
        day=day[kept],
        amount=amount[kept],
        is_refund=is_refund[kept],
        is_extra_line=(np.zeros(len(table), bool) if lines is None else lines.is_extra)[kept],
        rows=table.rows[kept],
        ids=shown_ids(table, columns, mapping, buyers),
        keys=buyers.keys,
        traits=first_traits(
            table, columns, customer, len(buyers.keys), day, table.kept & ~is_refund, lines
        ),
        audit=table.audit("log"),
        mapping=mapping,
    )
    if refunded is not None:
        due = (refunded > 0) & table.kept & ~is_refund
        when = day[due]
        if columns.refund_date is not None:
            when = np.fmax(when, parse_dates(table, columns.refund_date, strict=False)[due])
        orders = _with_refunds(orders, customer[due], when, refunded[due])
    return orders, census


def _read_days(table: Table, columns: LogColumns) -> Days:
    try:
        day = parse_dates(table, columns.date)
    except InputError:
        is_text = np.isnat(parse_dates(table, columns.date, strict=False)) & columns.date.is_filled
        table.leave_out(is_text & ~columns.customer.is_filled, "no date or customer, as in a total")
        day = parse_dates(table, columns.date)
    early = np.flatnonzero(day <= NULL_DATES[-1])
    day[early[np.isin(day[early], NULL_DATES)]] = NO_DAY
    return day


def _with_refunds(orders: Orders, customer: Ints, day: Days, refunded: Floats) -> Orders:
    return replace(
        orders,
        customer=np.append(orders.customer, customer),
        day=np.append(orders.day, day),
        amount=np.append(orders.amount, -refunded),
        is_refund=np.append(orders.is_refund, np.ones(len(day), bool)),
        is_extra_line=np.append(orders.is_extra_line, np.zeros(len(day), bool)),
        rows=np.append(orders.rows, np.zeros(len(day), int)),
    )
