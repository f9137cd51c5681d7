"""What became of each order, by its statuses."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Bools, Ints
from surveyclv.ingest.apply.log.columns import LogColumns
from surveyclv.ingest.apply.log.lines import Lines
from surveyclv.ingest.dates import Days
from surveyclv.ingest.mapping.log import BLANK, Fate, fates_by, stated_fates
from surveyclv.ingest.numbers import numbers_in
from surveyclv.ingest.orders.record import has_opposite
from surveyclv.ingest.table import Column, Distinct, Table
from surveyclv.ingest.text import is_missing

UNPAID, NO_SALE = "cancelled or never paid", "no sale, such as a hold or a transfer"
OTHER = "(other)"
"""Stands in the audit for the labels under a wild card, which may be free text."""


class Status(NamedTuple):
    heading: str
    label: str
    fate: Fate


@dataclass(frozen=True, eq=False)
class Statuses:
    fate: Ints
    """Each row's gravest `Fate`."""
    tally: Counter[Status]

    def of(self, *fates: Fate) -> Bools:
        return np.isin(self.fate, fates) if self.fate.any() else np.zeros(len(self.fate), bool)


def read_statuses(table: Table, columns: LogColumns, lines: Lines | None) -> Statuses:
    fate, tally = np.zeros(len(table), np.int8), Counter[Status]()
    stated = stated_fates(table.options)
    for column, mapped in columns.statuses:
        codes, labels = labels_of(table, column, lines)
        fates = list(map(fates_by(stated, mapped), labels))
        fate = np.maximum(fate, np.array(fates, np.int8)[codes])
        table.matched.setdefault("status", column.heading)
        rows = np.bincount(codes[table.kept], minlength=len(labels))
        for label, each, count in zip(labels, fates, rows.tolist(), strict=True):
            is_free = "*" in mapped and label not in mapped
            tally[Status(column.heading, OTHER if is_free else label, each)] += count

    marks = [(column, Fate.CANCELLED) for column in columns.cancelled]
    if columns.refund_date and not (columns.refund or columns.adjusted):
        marks.append((columns.refund_date, Fate.REFUNDED))
    for column, each in marks:
        codes, labels = labels_of(table, column, lines)
        fate = np.maximum(fate, np.where(labels == BLANK, 0, each).astype(np.int8)[codes])
    if columns.cancelled:
        table.matched["cancelled"] = columns.cancelled[0].heading
    return Statuses(fate, +tally)


def labels_of(table: Table, column: Column, lines: Lines | None = None) -> Distinct:
    """Return a column's labels. A row with none has that of the rest of its order."""
    found = table.labels(column)
    codes, labels = found.renamed(BLANK if is_missing(label) else label for label in found.values)
    return Distinct(
        codes if lines is None else lines.filled(codes, (labels == BLANK)[codes]), labels
    )


def with_later_refunds(
    statuses: Statuses, orders: Lines | None, customer: Ints, day: Days
) -> Statuses:
    """Return the statuses with a "refunded" row as the refund itself, if its sale came earlier."""
    if orders is None or not (is_refunded := statuses.of(Fate.REFUNDED)).any():
        return statuses
    head, is_sale = orders.split_by(customer).head, statuses.fate < Fate.REFUNDED
    sold = np.full(len(day), np.datetime64("NaT"), day.dtype)
    np.fmin.at(sold, head[is_sale], day[is_sale])
    is_later = is_refunded & (day > sold[head])
    return Statuses(np.where(is_later, Fate.REFUND, statuses.fate), statuses.tally)


def leave_out_unsold(table: Table, statuses: Statuses, customer: Ints, columns: LogColumns) -> None:
    """Leave out the rows that are neither purchases nor refunds of purchases."""
    if not (statuses.fate.any() or columns.payment):
        return
    amount = np.zeros(len(table)) if columns.money is None else numbers_in(table, columns.money)
    is_reversed, is_negative = statuses.of(Fate.REVERSED), (amount < 0) & table.kept
    is_reversed |= is_negative & has_opposite(customer, amount, is_reversed & table.kept)
    table.leave_out(statuses.of(Fate.UNPAID, Fate.CANCELLED) | is_reversed, UNPAID)
    is_outgoing = statuses.of(Fate.PAID_IF_POSITIVE) & is_negative
    is_returned = statuses.of(Fate.REFUND_IF_NEGATIVE) & (amount > 0)
    table.leave_out(statuses.of(Fate.NO_SALE) | is_outgoing | is_returned, NO_SALE)
    if columns.payment:
        is_settling = (np.abs(numbers_in(table, columns.payment)) > 0) & ~(amount > 0)
        table.leave_out(is_settling & (statuses.fate < Fate.REFUNDED), "payment of an earlier sale")
