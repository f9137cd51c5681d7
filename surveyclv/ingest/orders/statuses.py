"""What became of each order, by its statuses."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Bools, Ints, Texts
from surveyclv.errors import InputError
from surveyclv.ingest.dates import Days
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.columns import LogColumns
from surveyclv.ingest.orders.fates import Fate, are_modes, fates_of, says_completed
from surveyclv.ingest.orders.lines import Lines
from surveyclv.ingest.orders.record import has_opposite, merge_days, total_by
from surveyclv.ingest.orders.values import numbers_in, says_refund
from surveyclv.ingest.table import Column, Distinct, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import as_text, is_missing, name_key, quote
from surveyclv.options import option

UNPAID, NO_SALE = "cancelled or never paid", "no sale, such as a hold or a transfer"
_OUTCOMES = {
    Fate.SALE: "counted",
    Fate.UNKNOWN: "not understood, and counted",
    Fate.REFUNDED: "counted, less the refund",
    Fate.REFUND: "taken as refunds",
    Fate.OUTGOING: "counted where money comes in",
}
_BLANK = "(blank)"
_FEWEST_ROWS = 20
_SOME, _MANY, _MUCH, _NEARLY_ALL = 0.02, 0.05, 0.4, 0.9


class Status(NamedTuple):
    heading: str
    label: str
    fate: Fate
    is_delivered: bool = False
    """Whether another column says that the order went out, though this says it is unpaid."""


@dataclass(frozen=True, eq=False)
class Statuses:
    fate: Ints
    """Each row's gravest `Fate`."""
    tally: Counter[Status]

    def of(self, *fates: Fate) -> Bools:
        return np.isin(self.fate, fates) if self.tally else np.zeros(len(self.fate), bool)


def read_statuses(
    table: Table, columns: LogColumns, customer: Ints, day: Days, lines: Lines | None
) -> Statuses:
    fate, tally = np.zeros(len(table), np.int8), Counter[Status]()
    labelled = {c: _labels(table, c, lines) for c in columns.statuses}
    kinds = _kinds(table, columns, lines)
    labelled |= kinds
    of_payment = [c for c in columns.statuses if terms_of(c.heading).has("payment")]
    vouched_for = set(map(name_key, table.options.paid_status or ()))
    is_delivered = np.zeros(len(table), bool)
    for codes, labels in labelled.values():
        is_delivered |= np.array([terms_of(x).fits("delivered !not") for x in labels])[codes]

    for column, (codes, labels) in labelled.items():
        fates = np.array(fates_of(list(labels), column.heading), np.int8)
        fates[[name_key(label) in vouched_for for label in labels]] = Fate.SALE
        # Whether it was paid for is for the payment's own status to say.
        is_mode, about = are_modes(list(labels), column.heading), terms_of(column.heading)
        if of_payment and column not in of_payment and not (is_mode or about.has("ledger_side")):
            fates[np.isin(fates, [Fate.PENDING, Fate.UNKNOWN])] = Fate.SALE
        elif not _may_hide_unsold(column, codes, labels, columns):
            fates[fates == Fate.UNKNOWN] = Fate.SALE
        fates[labels == _BLANK] = Fate.SALE
        if columns.amount and (is_unknown := fates == Fate.UNKNOWN).any():
            fates[is_unknown & _bring_no_money(table, columns.amount, codes, fates)] = Fate.PENDING
        if not is_mode and _is_set_aside(table, column, customer, day, _marked(codes, fates)):
            continue
        if fates.any():
            table.matched.setdefault("status", column.heading)
        fate = np.maximum(fate, fates[codes])
        pairs = 2 * codes + (is_delivered & (fates == Fate.PENDING)[codes])
        for pair, rows in enumerate(np.bincount(pairs[table.kept])):
            if rows and (label := labels[pair // 2]):
                tally[Status(column.heading, label, Fate(fates[pair // 2]), bool(pair % 2))] += rows

    if columns.is_refund_whole and columns.refund_date:
        codes, labels = _labels(table, columns.refund_date, lines)
        if (is_refunded := (labels != "")[codes]).any():
            fate[is_refunded & (fate < Fate.REFUNDED)] = Fate.REFUNDED
            heading = columns.refund_date.heading
            tally[Status(heading, "", Fate.REFUNDED)] = (is_refunded & table.kept).sum()
            table.notes.append(f"Orders with a {quote(heading)} are taken as wholly refunded.")

    for column in columns.cancelled:
        codes, labels = _labels(table, column, lines)
        table.matched.setdefault("cancelled", column.heading)
        is_cancelled = (labels != "")[codes] & table.kept
        if is_cancelled.any() and not _is_set_aside(table, column, customer, day, is_cancelled):
            fate[is_cancelled] = Fate.CANCELLED
            tally[Status(column.heading, "", Fate.CANCELLED)] = is_cancelled.sum()
    return Statuses(fate, tally)


def with_later_refunds(
    statuses: Statuses, orders: Lines | None, customer: Ints, day: Days
) -> Statuses:
    """Return the statuses with a "refunded" row as the refund itself, if its sale came earlier."""
    if orders is None or not (is_refunded := statuses.of(Fate.REFUNDED)).any():
        return statuses
    head, is_sale = orders.split_by(customer).head, statuses.of(Fate.SALE)
    sold = np.full(len(day), np.datetime64("NaT"), day.dtype)
    np.fmin.at(sold, head[is_sale], day[is_sale])
    is_later = is_refunded & (day > sold[head])
    return Statuses(np.where(is_later, Fate.REFUND, statuses.fate), statuses.tally)


def _labels(table: Table, column: Column, lines: Lines | None) -> Distinct:
    found = table.labels(column)
    codes, labels = found.renamed("" if is_missing(label) else label for label in found.values)
    return Distinct(codes if lines is None else lines.filled(codes, (labels == "")[codes]), labels)


def _kinds(table: Table, columns: LogColumns, lines: Lines | None) -> dict[Column, Distinct]:
    """Return the labels that say what kind each row is. A row with none is of the usual kind."""
    kinds = {column: _labels(table, column, lines) for column in columns.types}
    if columns.remark is not None:
        found = columns.remark.distinct
        labels = ("refund" if says_refund(as_text(x)) else "(other)" for x in found.values)
        kinds[columns.remark] = found.renamed(labels)
    return {c: each.renamed(x or _BLANK for x in each.values) for c, each in kinds.items()}


def _may_hide_unsold(column: Column, codes: Ints, labels: Texts, columns: LogColumns) -> bool:
    """Return whether an unknown label may be no sale: a status, or one set against "Sale"."""
    about = terms_of(column.heading)
    if column in columns.statuses and about.has("status", "done", "ledger_side"):
        return True
    usual = labels[np.bincount(codes).argmax()]
    if columns.statuses == (column,) and says_completed(usual):
        return True
    is_of_documents = about.fits("invoice alone") or about.fits("type invoice !payment")
    if is_of_documents and terms_of(usual).fits("invoice alone"):
        return True
    return about.fits("type !payment") and terms_of(usual).fits("transaction|sales alone")


def _marked(codes: Ints, fates: Ints) -> Bools:
    """Return the rows that are no plain sales or, if none is one, those with a rarer label."""
    is_marked = (fates != Fate.SALE)[codes]
    return codes != np.bincount(codes).argmax() if is_marked.all() else is_marked


def _bring_no_money(table: Table, amounts: Column, codes: Ints, fates: Ints) -> Bools:
    """Return the statuses that never have an amount, where sales nearly always do."""
    has_money = np.abs(numbers_in(table, amounts)) > 0
    is_sale = (fates == Fate.SALE)[codes] & table.kept
    is_telling = np.count_nonzero(is_sale & has_money) > _NEARLY_ALL * np.count_nonzero(is_sale)
    return (np.bincount(codes, has_money, len(fates)) == 0) & is_telling


def _is_set_aside(
    table: Table, column: Column, customer: Ints, day: Days, is_marked: Bools
) -> bool:
    """Return whether a column's marks are about customers and not orders, and note it if so."""
    is_about_sales = terms_of(column.heading).has("order", "invoice", "transaction", "payment")
    if is_about_sales or not _describes_customers(customer, day, is_marked):
        return False
    table.notes.append(
        f"{quote(column.heading)} describes customers and not orders, so it is not used."
    )
    return True


def _describes_customers(customer: Ints, day: Days, is_marked: Bools) -> bool:
    """Return whether a mark is on every order of some customers, as a subscription's end is."""
    if not is_marked.any():
        return False
    size = int(customer.max()) + 1
    dated = ~np.isnat(day)
    days_marked = np.bincount(merge_days(customer, day, is_marked & dated)[0], minlength=size)
    has_others = total_by(customer, ~is_marked & dated, size) > 0
    return bool(np.sum(days_marked > 1) >= 3) and not days_marked[has_others].any()


def leave_out_unsold(
    table: Table, statuses: Statuses, customer: Ints, amounts: Column | None
) -> None:
    """Leave out the rows that are neither purchases nor refunds of purchases."""
    if not any(status.fate for status in statuses.tally):
        return
    amount = np.zeros(len(table)) if amounts is None else numbers_in(table, amounts)
    is_reversed, is_refund = statuses.of(Fate.REVERSED), statuses.of(Fate.REFUND)
    is_negative = (amount < 0) & table.kept
    # A reversed payment may have a second row, which takes the money back.
    is_reversed |= is_negative & has_opposite(customer, amount, is_reversed & table.kept)
    table.leave_out(statuses.of(Fate.PENDING, Fate.CANCELLED) | is_reversed, UNPAID)
    table.leave_out(statuses.of(Fate.NO_SALE) | (statuses.of(Fate.OUTGOING) & is_negative), NO_SALE)
    # Where refunds have a minus sign, one without it is money that came back to the shop.
    if 2 * np.count_nonzero(is_refund & is_negative) > np.count_nonzero(is_refund & table.kept):
        table.leave_out(is_refund & (amount > 0), NO_SALE)


def list_statuses(tally: Counter[Status]) -> Iterator[str]:
    """Return a sentence for each column of statuses, with every status, its rows and its fate."""
    for heading, statuses in _by_column(tally).items():
        about = terms_of(heading)
        is_headed = about.has("status") or about.fits("type alone|transaction|order|invoice")
        is_telling = is_headed or any(status.fate for status in statuses)
        if is_telling and all(status.label for status in statuses):
            outcomes = defaultdict(list)
            for status in sorted(statuses, key=lambda status: min(status.fate, Fate.PENDING)):
                outcome = _OUTCOMES.get(status.fate, "left out")
                outcomes[outcome].append(f"{quote(status.label)} ({statuses[status]:,})")
            listed = "; ".join(f"{', '.join(each)} {fate}" for fate, each in outcomes.items())
            has_pending = any(status.fate is Fate.PENDING for status in statuses)
            remedy = f" To count another, give {option('paid_status')}." * has_pending
            yield f"Rows by {quote(heading)}: {listed}.{remedy}"


def check_statuses(tally: Counter[Status], source: str, options: ReadOptions) -> None:
    """Ask about the statuses that the file cannot settle, if the answer depends on them."""
    labels = {name_key(status.label) for status in tally}
    if idle := [label for label in options.paid_status or () if name_key(label) not in labels]:
        raise InputError(
            f"{source}: no order has the status {quote(idle[0])} of {option('paid_status')}."
        )
    if options.accepts("statuses"):
        return
    for heading, statuses in _by_column(tally).items():
        if found := _doubt(heading, statuses, tally):
            doubtful, problem = found
            named = ",".join(status.label for status in doubtful)
            paid = option("paid_status", f'"{named}"')
            without = option("where", *(f'"{heading}!={status.label}"' for status in doubtful))
            raise InputError(
                f"{source}, column {quote(heading)}: {problem}. To count such orders as purchases, "
                f"give {paid}. To leave them out, give {without}. To go on as the audit would list "
                f"them, give {option('accept', 'statuses')}."
            )


def _doubt(
    heading: str, statuses: dict[Status, int], tally: Counter[Status]
) -> tuple[list[Status], str] | None:
    total, commonest = sum(statuses.values()), next(iter(statuses))
    unknown = [status for status in statuses if status.fate is Fate.UNKNOWN]
    if commonest in unknown and all(status.fate is not Fate.SALE for status in statuses):
        unknown.remove(commonest)
    if (rows := sum(statuses[status] for status in unknown)) > _SOME * total:
        named = " or ".join(quote(status.label) for status in unknown[:5])
        return unknown[:5], f"cannot tell whether {named} means paid ({rows:,} rows)"
    if total < _FEWEST_ROWS or not commonest.label:
        return None
    plain = (Fate.CANCELLED, Fate.NO_SALE) if terms_of(heading).has("status", "type") else ()
    for status, rows in statuses.items():
        label, delivered = quote(status.label), tally[status._replace(is_delivered=True)]
        if delivered > max(_MANY * total, _FEWEST_ROWS):
            return [status], f"{delivered:,} rows are {label}, yet were sent out, so may be paid"
        if status.fate not in (Fate.SALE, Fate.UNKNOWN, Fate.OUTGOING, *plain) and (
            rows > _MUCH * total
        ):
            return [status], f"{rows / total:.0%} of the rows are {label}, which is no paid order"
    return None


def _by_column(tally: Counter[Status]) -> dict[str, dict[Status, int]]:
    """Return each column's statuses and their rows, commonest first."""
    found: dict[str, Counter[Status]] = {}
    for status, rows in sorted(tally.items()):
        found.setdefault(status.heading, Counter())[status._replace(is_delivered=False)] += rows
    return {heading: dict(statuses.most_common()) for heading, statuses in found.items()}
