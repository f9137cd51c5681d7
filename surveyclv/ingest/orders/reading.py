"""From a table and its mapping to a log's orders, which are checked as a whole before use."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np
import pandas as pd

from surveyclv.data.audit import CROWDS
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.ingest.apply.log.copies import overlaps_in
from surveyclv.ingest.apply.log.rows import Census, orders_of, tally_days
from surveyclv.ingest.apply.log.statuses import Status
from surveyclv.ingest.currency import refuse_mixed_currencies
from surveyclv.ingest.mapping.log import BLANK, Fate, LogMapping, stated_fates
from surveyclv.ingest.mapping.questions import OpenQuestions
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.record import AnyLog, Orders
from surveyclv.ingest.orders.summarise import summarise
from surveyclv.ingest.orders.timeline import check_holes, last_day
from surveyclv.ingest.slips import LargestAmounts, refuse_slips
from surveyclv.ingest.suggest.log.crowds import find_crowds
from surveyclv.ingest.suggest.log.statuses import amended, question_on
from surveyclv.ingest.suggest.stakes import WORTH_ASKING
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import name_key, quote
from surveyclv.options import option

_OUTCOMES = {
    Fate.PAID: "counted",
    Fate.UNKNOWN: "not in the mapping, and counted",
    Fate.PAID_IF_POSITIVE: "counted where money comes in",
    Fate.REFUNDED: "counted, less the refund",
    Fate.REFUND: "taken as refunds",
    Fate.REFUND_IF_NEGATIVE: "taken as refunds",
}


def read_log(table: Table, mapping: LogMapping) -> Customers:
    return summarise(read_orders(table, mapping), table.options).customers


def read_orders(table: Table, mapping: LogMapping) -> Orders:
    """Return every order and refund in a table, whatever the as-of date. It gives up its cells."""

    def apply(mapping: LogMapping) -> tuple[Orders, Census]:
        draft = table.draft()
        draft.notes, draft.left_out = list(table.notes), list(table.left_out)
        return orders_of(draft, mapping)

    orders = vetted(apply, mapping, table.options)
    table.columns = ()  # The cells take more memory than all that follows.
    return orders


def vetted(
    apply: Callable[[LogMapping], tuple[AnyLog, Census]], mapping: LogMapping, options: ReadOptions
) -> AnyLog:
    """Return the log that a mapping gives, with its last day and its statuses in the audit.

    A mapping that was only suggested is first amended by what the whole log shows.
    """
    log, census = apply(mapping)
    if options.mapping is None:
        if (better := amended(mapping, census)) != mapping:
            log, census = apply(better)
        crowds = () if options.accepts("ids") else find_crowds(log)
        log = replace(log, mapping=replace(better, crowds=crowds))
    source = log.audit.source
    log = replace(log, audit=replace(log.audit, as_of=last_day(log, census.days, options)))
    _check_statuses(source, census.statuses, options)
    _refuse_copies(source, census, log.mapping)
    refuse_mixed_currencies(source, log.audit.columns.get("currency", ""), census.currencies)
    log = _without_crowds(log.noting(*list_statuses(census.statuses)))

    days = census.days
    if log.audit.left_out or any(log.each(lambda orders: orders.is_refund.any())):
        days = reduce(add, log.each(lambda orders: tally_days(orders.day[~orders.is_refund])))
    log = log.noting(*check_holes(source, days, options))
    if "amount" in log.audit.columns and not options.accepts("amounts"):
        refuse_slips(source, log.audit.columns["amount"], log.each(_sizes))
    return log


def _check_statuses(source: str, tally: Counter[Status], options: ReadOptions) -> None:
    """Refuse a stated status that no row has, and ask about any many that the mapping lacks."""
    labels = {name_key(status.label) for status in tally}
    stated = (label for label in stated_fates(options) if "*" not in label)
    if options.mapping is None and (idle := [x for x in stated if name_key(x) not in labels]):
        raise InputError(f"{source}: no order has the status {quote(idle[0])} that was given.")
    unknown = [status for status, _ in tally.most_common() if status.fate is Fate.UNKNOWN]
    rows = tally.total() / max(len({status.heading for status in tally}), 1)
    is_many = sum(tally[each] for each in unknown) > WORTH_ASKING * rows
    if is_many and not options.accepts("statuses"):
        questions = [question_on(s.heading, s.label, Fate.PAID, tally[s]) for s in unknown[:5]]
        raise OpenQuestions(source, questions)


def _refuse_copies(source: str, census: Census, mapping: LogMapping) -> None:
    for found in overlaps_in(census.times_exported):
        if not any(
            each.first <= found.last and found.first <= each.last for each in mapping.overlaps
        ):
            raise InputError(
                f"{source}: from {found.first} to {found.last} every row is there {found.times} "
                "times, as in exports that overlap. To leave out the copies, add these days to the "
                f"mapping's overlaps, or read the file without {option('mapping')}. To keep them, "
                f"give {option('accept', 'copies')}."
            )


def _without_crowds(log: AnyLog) -> AnyLog:
    if not log.mapping.crowds:
        return log
    is_crowd = pd.Index(log.keys, dtype=object).isin(log.mapping.crowds)
    counts = np.concatenate(log.each(Orders.counts))
    named = [
        f"{log.name_of(int(place))} ({counts[place]:,} orders)" for place in is_crowd.nonzero()[0]
    ]
    if not named:
        return log
    log = log.noting(
        f"No one person buys as often as {' and '.join(named)}. Such orders are left out, like "
        f"those of guests. To keep them, give {option('accept', 'ids')}."
    )
    return log.without_customers(is_crowd, CROWDS)


def _sizes(orders: Orders) -> LargestAmounts:
    return LargestAmounts.of(np.abs(orders.amount), orders.rows, orders.customer)


def list_statuses(tally: Counter[Status]) -> Iterator[str]:
    """Return a sentence for each column of statuses, with every status, its rows and its fate."""
    columns: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for status in sorted(tally, key=lambda each: (min(each.fate, Fate.UNPAID), -tally[each], each)):
        outcome = _OUTCOMES.get(status.fate, "left out")
        columns[status.heading][outcome].append(f"{quote(status.label)} ({tally[status]:,})")
    for heading, outcomes in sorted(columns.items()):
        own = [status for status in tally if status.heading == heading]
        if any(status.label != BLANK for status in own):
            listed = "; ".join(f"{', '.join(each)} {fate}" for fate, each in outcomes.items())
            has_unpaid = any(status.fate is Fate.UNPAID for status in own)
            remedy = f" To count another, give {option('paid_status')}." * has_unpaid
            yield f"Rows by {quote(heading)}: {listed}.{remedy}"
