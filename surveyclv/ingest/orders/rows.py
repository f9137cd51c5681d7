"""From the rows of an export to clean orders."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from surveyclv.arrays import NO_DAY, ONE_DAY, Bools, Floats, Ints, Texts
from surveyclv.ingest.dates import Days, parse_dates
from surveyclv.ingest.facts import segments
from surveyclv.ingest.orders import columns
from surveyclv.ingest.orders.amounts import Amounts, read_amounts, read_refunds
from surveyclv.ingest.orders.buyers import find_buyers
from surveyclv.ingest.orders.lines import Lines, find_lines
from surveyclv.ingest.orders.record import Orders, first_places, merge_days, total_by
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import MISSING, name_key, quote

# What databases and spreadsheets write for a date that is not there.
_NO_DATES = np.array(["1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01"], "datetime64[D]")
_LATELY, _SHORTEST_SILENCE = 90, 14
_CUSTOMERS_SAMPLED = 200


def orders_of(table: Table) -> Orders:
    """Every order and refund in the table, whatever the as-of date."""
    (customer, keys), is_personal = find_buyers(table)
    date_column = table.require("date", *columns.DATES)
    day = _read_days(table, date_column)
    is_guest = keys == ""
    lines = find_lines(table)
    if lines is not None:
        # Some shops write an order's details on its first line only.
        customer = np.where(is_guest[customer], customer[lines.head], customer)
        day = np.where(np.isnat(day), day[lines.head], day)
        lines = lines.split_by(customer, day.view(np.int64))

    table.leave_out(np.isnat(day), "no date")
    latest = _latest_day(table, date_column, day)
    is_unpaid, is_refund, was_refunded = _read_statuses(table, customer, day, lines)
    table.leave_out(is_unpaid, "cancelled or never paid")
    table.leave_out(is_guest[customer], "guest order with no customer")

    amounts = read_amounts(table, is_refund)
    lines = lines or _lines_by_total(table, amounts)
    if lines is not None:
        lines = lines.split_by(customer, day.view(np.int64), amounts.is_refund, table.kept)
    else:
        _leave_out_copies(table, customer, day, amounts.values)
    amount = amounts.by_order(table, lines)
    refunded = read_refunds(table, amounts, lines)
    if refunded is None and was_refunded.any():
        refunded = _whole_refunds(customer, amount, was_refunded, amounts.is_refund, len(keys))
    refund_day = day if refunded is None else _refund_days(table, day)
    ids, segment = _describe_customers(table, customer, keys, is_personal)

    kept = slice(None) if table.kept.all() else table.kept
    orders = Orders(
        customer=customer[kept],
        day=day[kept],
        amount=amount[kept],
        is_refund=amounts.is_refund[kept],
        is_extra_line=(np.zeros(len(table), bool) if lines is None else lines.is_extra)[kept],
        rows=table.rows[kept],
        ids=ids,
        keys=keys,
        segments=segment,
        audit=table.audit("log", latest),
    )
    if refunded is None:
        return orders
    due = (refunded > 0) & table.kept & ~amounts.is_refund
    return _with_refunds(orders, customer[due], refund_day[due], refunded[due])


def _read_days(table: Table, column: Column) -> Days:
    day = parse_dates(table, column)
    early = np.flatnonzero(day <= _NO_DATES[-1])
    day[early[np.isin(day[early], _NO_DATES)]] = NO_DAY
    return day


def _latest_day(table: Table, column: Column, day: Days) -> date:
    """The log's last day. One mistyped date would make every customer look long gone."""
    dated = day if table.kept.all() else day[table.kept]
    if not len(dated):
        raise table.error("no row has a date. Name the right column with --date-column.", column)
    latest = dated.max()
    if table.options.as_of is None and (end := _end_before_strays(dated)) < latest:
        raise table.error(
            f"the log runs to {end}, but for a few dates as late as {latest}",
            column,
            (day > end) & table.kept,
            f"Correct them, or give --as-of {end} to leave them out, or --as-of {latest} to keep "
            "them.",
        )
    return latest.item()


def _end_before_strays(dated: Days) -> np.datetime64:
    """The day before the first silence that is too long for the few orders after it."""
    first = dated.min()
    tally = np.bincount((dated - first).view(np.int64))
    days, so_far = np.flatnonzero(tally), tally.cumsum()
    before, silence = days[:-1], np.diff(days)
    lately = so_far[before] - np.where(before >= _LATELY, so_far[(before - _LATELY).clip(0)], 0)
    missed, later = lately * silence / _LATELY, len(dated) - so_far[before]
    is_end = (later <= len(dated) / 200) & (silence > _SHORTEST_SILENCE) & (missed > 20 * later)
    return first + np.append(before[is_end], days[-1])[0] * ONE_DAY


def _leave_out_copies(table: Table, customer: Ints, day: Days, amount: Floats) -> None:
    """An export that was pasted in twice. Real orders are alike now and then, but not all."""

    def orders(rows: Bools) -> pd.DataFrame:
        return pd.DataFrame({"customer": customer[rows], "day": day[rows], "amount": amount[rows]})

    sample = orders(table.kept & (customer < _CUSTOMERS_SAMPLED)).value_counts()
    if sample.index.get_level_values("amount").nunique() < 20 or (sample % 2).any():
        return
    kept = orders(table.kept)
    is_copy = np.zeros(len(table), bool)
    is_copy[table.kept] = kept.groupby(list(kept.columns), dropna=False).cumcount() % 2 == 1
    table.leave_out(is_copy, "copy of another row, as every row has one")


def _read_statuses(
    table: Table, customer: Ints, day: Days, lines: Lines | None
) -> tuple[Bools, Bools, Bools]:
    """The rows that say they were never paid, are refunds, and were refunded."""
    marks = np.zeros((3, len(table)), bool)
    meanings = [columns.UNPAID, columns.IS_A_REFUND, columns.WAS_REFUNDED]
    for column in columns.every(table, columns.STATUSES):
        codes, labels = table.labels(column)
        if lines is not None:
            codes = np.where((labels == "")[codes], codes[lines.head], codes)
        # WooCommerce's own code for an order awaiting payment is wc-pending.
        words = [
            name_key(label.lower().replace("wc-pending", "pending payment").removeprefix("wc-"))
            for label in labels
        ]
        said = np.array([pd.Index(words).isin(map(name_key, m)) for m in meanings])[:, codes]
        if columns.is_named(column, ("status",)) and _describes_customers(customer, day, said[0]):
            table.notes.append(
                f"{quote(column.heading)} describes customers and not orders, so it is not used."
            )
        elif said.any():
            table.matched.setdefault("status", column.heading)
            marks |= said
    if stamps := columns.usual(table, "cancelled", columns.CANCEL_DATES):
        codes, labels = table.labels(stamps)
        is_cancelled = np.array([label.lower() not in MISSING for label in labels])[codes]
        marks[0] |= is_cancelled if lines is None else is_cancelled | is_cancelled[lines.head]
    return marks[0], marks[1], marks[2]


def _describes_customers(customer: Ints, day: Days, is_cancelled: Bools) -> bool:
    """Whether "cancelled" stands on every order of those who left, as with a subscription."""
    size = int(customer.max()) + 1
    dated = ~np.isnat(day)
    days_cancelled = np.bincount(merge_days(customer, day, is_cancelled & dated)[0], minlength=size)
    has_paid = total_by(customer, ~is_cancelled & dated, size) > 0
    return bool(np.sum(days_cancelled > 1) >= 3) and not days_cancelled[has_paid].any()


def _lines_by_total(table: Table, amounts: Amounts) -> Lines | None:
    """With products but no order numbers, an order's lines are known by the total they repeat."""
    is_total = amounts.column and columns.is_named(amounts.column, columns.ORDER_TOTALS)
    if is_total and table.named(*columns.PRODUCTS) and "order" not in table.matched:
        return Lines.of(pd.factorize(amounts.values)[0])
    return None


def _whole_refunds(
    customer: Ints, amount: Floats, was_refunded: Bools, is_refund: Bools, size: int
) -> Floats:
    """An order marked as refunded is refunded in full, unless the refund has a row of its own."""
    has_refund_rows = total_by(customer, is_refund & was_refunded, size) > 0
    return np.where(was_refunded & ~has_refund_rows[customer], amount, 0)


def _refund_days(table: Table, day: Days) -> Days:
    column = columns.usual(table, "refund_date", columns.REFUND_DATES)
    return day if column is None else np.fmax(day, parse_dates(table, column, strict=False))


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


def _describe_customers(
    table: Table, customer: Ints, keys: Texts, is_personal: bool
) -> tuple[Texts, Texts | None]:
    """Each customer's ID for results, and the segment on their first row."""
    options = table.options
    is_by_signups = options.signups is not None and not table.named(options.by or "")
    segment = None if is_by_signups else segments(table)
    if segment is None and not is_personal:
        return keys, None
    first = first_places(np.where(table.kept, customer, len(keys)), len(keys) + 1)[:-1]
    first = np.minimum(first, len(table) - 1)
    if is_personal:
        heading = quote(table.matched["customer_id"])
        table.notes.append(
            f"Customers are told apart by {heading}, which is personal, so results name each by "
            f"their first row. To show it, give --id-column {heading}."
        )
        keys = np.array([f"row {row}" for row in table.rows[first]], object)
    return keys, None if segment is None else segment[first]
