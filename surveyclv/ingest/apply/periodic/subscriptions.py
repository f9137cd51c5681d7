"""Subscriptions, by when each began and was cancelled: as dates, or as a survey's answers."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from surveyclv.arrays import NO_DAY, ONE_DAY, Bools, Floats
from surveyclv.data.customers import Customers, Recruited
from surveyclv.data.cycle import Cycle, months_later
from surveyclv.ingest.answers.account import label_readings
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.apply.periodic.times import (
    closed_at_opening,
    cycle_of,
    days_ago,
    times_in,
    with_payments,
)
from surveyclv.ingest.apply.summaries.figures import Figures
from surveyclv.ingest.apply.survey.answers import check_answers, read_answers
from surveyclv.ingest.apply.survey.customer_list import known, real_dates
from surveyclv.ingest.checks import keep_possible
from surveyclv.ingest.currency import refuse_several_currencies
from surveyclv.ingest.dates import Days, parse_dates
from surveyclv.ingest.mapping.periodic import SubscriptionsMapping
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import level_key
from surveyclv.options import option
from surveyclv.questionnaire.definition import Question

_NEARLY = 0.02


def apply_subscriptions(table: Table, mapping: SubscriptionsMapping) -> Customers:
    cycle, figures = cycle_of(table), Figures(table, mapping, ids_may_repeat=True)
    role = "tenure" if mapping.has("tenure") and not mapping.has("start") else "start"
    begun, ended = figures.required(role), figures.required("cancelled")
    ended = replace(ended, cells=ended.cells.mask(_says(table, ended, mapping.still)))
    starts, ends = (
        times_in(table, mapping, name, column)
        for name, column in ((role, begun), ("cancelled", ended))
    )
    is_gone = ~ends.said("blank", "never") | ~np.isnat(real_dates(ends))
    if status := figures.column("status"):
        is_gone |= _says(table, status, mapping.gone)
        table.leave_out(_says(table, status, mapping.unpaid), "has never paid, by its status")
    for shown in ("interval", "interval_count"):
        figures.column(shown)
    table.leave_out(starts.said("never"), "never subscribed")
    if mapping.recruited != "records":
        table.leave_out(starts.said("blank") & ~starts.is_typed & ~is_gone, "no answer")

    as_of = table.options.as_of or _last_day(table, real_dates(starts), real_dates(ends), is_gone)
    start, end = days_ago(starts, as_of), days_ago(ends, as_of)
    if role == "tenure":
        facts = _by_tenure(start, end, is_gone, cycle.days, is_number=bool(starts.unit))
    else:
        facts = _in_bands(start, end, is_gone & ~(end.low < 0), cycle.days)
    if as_of and (is_dated := ~np.isnat(real_dates(starts))).any():
        is_dated &= ~is_gone | ~np.isnat(real_dates(ends))
        paying = first_payments(figures, real_dates(starts), real_dates(ends))
        exact = _by_dates(table, paying, real_dates(ends), is_dated, as_of, cycle)
        facts = {name: np.where(is_dated, exact[name], facts[name]) for name in facts}
    first = Bounds(facts["first_min"], facts["first_max"])
    facts["first_max"], is_inferred = closed_at_opening(table, mapping, first, as_of)
    screened = table.options.screened or np.inf
    if as_of and mapping.records_start:
        if as_of < mapping.records_start:
            raise table.error(f"its records start on {mapping.records_start}, after {as_of}.")
        # Only in whole periods since then is nobody missing.
        edges = cycle.edges(as_of, recorded := (as_of - mapping.records_start).days + 1)
        screened = min(screened, int(max(edges[edges <= recorded].max(initial=0), edges[1])))
    is_current = mapping.recruited == "current"
    table.leave_out(is_gone & is_current, "no longer subscribes")
    customers = Customers.of(
        first_max_inferred=is_inferred,
        screened_days=screened,
        recruited=Recruited.CURRENT if is_current else Recruited.LIST,
        weight=figures.weight,
        **facts | spend_of(figures, mapping, is_gone),  # type: ignore[arg-type]
    )
    figures.raise_any()
    day = np.datetime64(as_of) if as_of else None
    labels = tuple(
        replace(
            each,
            role=name,
            meaning="not cancelled" if each.label == "(blank)" and name != role else each.meaning,
        )
        for name, answers in ((role, starts), ("cancelled", ends))
        for each in label_readings(answers, day)
    )
    customers = keep_possible(
        table,
        replace(customers, id=figures.ids),
        "subscriptions",
        as_of=as_of,
        is_list=mapping.recruited == "records",
        labels=labels,
    )
    return with_payments(customers, cycle.days) if len(customers) else customers


def _says(table: Table, column: Column, labels: tuple[str, ...]) -> Bools:
    codes, values = column.distinct
    keys = set(map(level_key, labels))
    return np.array([isinstance(x, str) and level_key(x) in keys for x in values])[codes]


def _last_day(table: Table, starts: Days, ends: Days, is_gone: Bools) -> date | None:
    """Return a list's latest date. If all have an end, the later ones are only renewal dates."""
    days = known(starts if is_gone[table.kept].all() else np.append(starts, ends))
    if not len(days := days[days <= np.datetime64(date.today())]):
        return None
    latest: date = days.max().item()
    table.notes.append(
        f"The as-of date is the list's last day, {latest}. For another, give {option('as_of')}."
    )
    return latest


def _in_bands(start: Bounds, end: Bounds, is_gone: Bools, period: float) -> dict[str, Floats]:
    """Return the bounds on payments, given bounds on when subscriptions began and ended.

    People remember leaving as when a renewal fell due. A date is up to a period before that.
    """
    last_min = np.where(is_gone, end.low + period * (end.low < end.high), 0)
    last_max = np.where(is_gone, end.high, 0) + period
    # Whoever cancelled before any renewal last paid when they began.
    is_early = is_gone & (start.high <= last_min) & (end.low < start.high)
    return {
        "first_min": start.low,
        "first_max": start.high,
        "last_min": np.where(is_early, start.low, last_min),
        "last_max": np.where(is_early, start.high, last_max),
        "count_min": np.zeros(len(is_gone)),
        "count_max": np.full(len(is_gone), np.inf),
        "notice": 1.0 * (is_early & (start.low < period)),
    }


def _by_tenure(
    tenure: Bounds, end: Bounds, is_gone: Bools, period: float, is_number: bool
) -> dict[str, Floats]:
    """Return the bounds on payments, given how long each subscriber stayed."""
    facts = _in_bands(Bounds.open(len(is_gone)), end, is_gone, period)
    low, high = tenure.low / period, tenure.high / period
    fewest = np.maximum(np.ceil(low - _NEARLY) if is_number else np.floor(low + _NEARLY) + 1, 1)
    most = np.maximum(
        np.ceil(high - _NEARLY) - 1 if is_number else np.floor(high + _NEARLY), fewest
    )
    longest = np.where(low < high, tenure.high, tenure.high + period)
    return facts | {
        "first_min": np.where(is_gone, facts["last_min"] + (fewest - 1) * period, tenure.low),
        "first_max": np.where(is_gone, facts["last_max"] + (most - 1) * period, longest),
        "count_min": np.where(is_gone, fewest, 0),
        "count_max": np.where(is_gone, most, np.inf),
    }


def _by_dates(
    table: Table, starts: Days, ends: Days, rows: Bools, as_of: date, cycle: Cycle
) -> dict[str, Floats]:
    """Return the exact payments of subscribers who pay on their start day until they cancel."""
    today = np.datetime64(as_of)
    table.leave_out(starts > today, f"began after {as_of}")
    table.leave_out(ends < starts, "cancelled before it began")
    starts, ends = np.where(rows, starts, today), np.where(ends <= today, ends, NO_DAY)
    until = np.maximum(np.fmin(ends - ONE_DAY, today), starts)
    renewals = (until.astype("M8[M]") - starts.astype("M8[M]")).astype(int) // cycle.months
    renewals -= months_later(starts, renewals * cycle.months) > until
    last, due = (months_later(starts, (renewals + more) * cycle.months) for more in (0, 1))
    notice = 1.0 * (~np.isnat(ends) & (due > today))
    first, latest = (today - starts) / ONE_DAY, (today - last) / ONE_DAY
    facts = {"first_min": first, "first_max": first, "last_min": latest, "last_max": latest}
    return facts | {"count_min": renewals + 1.0, "count_max": renewals + 1.0, "notice": notice}


def first_payments(figures: Figures, starts: Days, ends: Days) -> Days:
    """Return each subscriber's first day of paying. Trials and replaced plans are left out."""
    table = figures.table
    if trial := figures.column("trial_end"):
        trial_ends = parse_dates(table, trial)
        table.leave_out((starts < trial_ends) & (ends <= trial_ends), "cancelled during the trial")
        starts = np.fmax(starts, trial_ends)
    if not (customer := figures.column("customer")) or pd.Index(customer.cells).is_unique:
        return starts
    keys, ids = table.ids(customer)
    rows = np.flatnonzero(table.kept & (ids != "")[keys])
    rows = rows[np.lexsort([ends[rows], starts[rows], keys[rows]])]
    older, newer = rows[:-1], rows[1:]
    goes_on = (keys[older] == keys[newer]) & (abs(starts[newer] - ends[older]) <= ONE_DAY)
    # The latest row has today's price and any end, and takes the start of the earliest.
    earliest = np.maximum.accumulate(np.arange(1, len(rows)) * ~goes_on)
    joined, is_replaced = starts.copy(), np.zeros(len(table), bool)
    joined[newer], is_replaced[older] = starts[rows[earliest]], goes_on
    table.leave_out(is_replaced, "joined to the same subscriber's next plan")
    return joined


def spend_of(figures: Figures, mapping: SubscriptionsMapping, is_gone: Bools) -> dict[str, Floats]:
    """Return the bounds on each subscriber's payment, as fields of `Customers`."""
    table, column = figures.table, figures.column("spend")
    if column is None:
        return {}
    if currency := figures.column("currency"):
        refuse_several_currencies(table, currency)
    answers = read_answers(table, column, "spend", Question())
    check_answers(answers, None)
    bounds, factor = answers.bounds(), np.array((mapping.scale or 1) / table.options.with_tax)
    if quantity := figures.column("quantity"):
        factor = factor * np.nan_to_num(figures.numbers(quantity, may_be_empty=True), nan=1)
    # Recurring revenue is set to 0 when someone cancels.
    is_known = bounds.is_known & ~(is_gone & (bounds.high == 0))
    low, high = (np.where(is_known, each, np.nan) * factor for each in bounds)
    return {"spend_min": low, "spend_max": high}
