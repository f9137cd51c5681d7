"""From the answers on the first and last purchase, and "more than once?", to bounds in days."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.dates import Days
from surveyclv.ingest.facts import response_dates
from surveyclv.ingest.survey import customer_list
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import quote
from surveyclv.units import MONTH

MANY = 0.1
"""The share of rows above which a fault is the file's, and not a few respondents'."""


@dataclass(frozen=True, eq=False)
class Purchases:
    first: Bounds
    """Open-ended until the opening date is applied."""
    last: Bounds
    repeat: Floats
    never: Bools
    days: Days | None
    """The day that each row counts back from."""
    predates_records: Bools


def read_purchases(
    table: Table, firsts: Answers, lasts: Answers, repeats: Answers | None
) -> Purchases:
    days = response_dates(table)
    if days is None:
        days = _assumed_days(table, firsts, lasts)
    once = firsts.said("first_time", "today_only") | lasts.said("first_time", "today_only")
    is_blank = firsts.said("blank", None) & lasts.said("blank", None)
    if days is not None and customer_list.is_customer_list(table, firsts, lasts):
        listed = customer_list.read_list(firsts, lasts, days)
        first, last, predates_records = listed.first, listed.last, listed.predates_records
        never = firsts.said("never") | (lasts.said("never") & firsts.said("blank"))
    else:
        first, last = _asked_bounds(firsts, days), _asked_bounds(lasts, days)
        predates_records = np.zeros(len(table), bool)
        for answers in (firsts, lasts):
            if table.kept.any() and (answers.said("blank") | ~table.kept).all():
                raise answers.error("nobody answered this. Check that it is the right column.")
        never = firsts.said("never") | lasts.said("never")
        skipped = (firsts.said("blank") ^ lasts.said("blank")) & ~never & ~once & table.kept
        if skipped.any():
            table.notes.append(
                f"Respondents who skipped one of the two dates ({skipped.sum():,}) are kept, "
                "as if they did not remember it."
            )
    if repeats:
        never |= repeats.said("never")
    table.leave_out(never, "never bought")
    table.leave_out(is_blank, "no answer on the first or last purchase")
    for answers, bounds in ((firsts, first), (lasts, last)):
        _leave_out_future(answers, bounds)
    if once.any():
        first, last = _one_purchase(firsts, first, last, once)
    _leave_out_backwards(firsts, lasts, first, last)

    repeat = np.full(len(table), np.nan)
    if repeats:
        repeat[repeats.said("yes", Range(2))] = 1
        repeat[repeats.said("no", Range(1, 1))] = 0
    repeat[once] = 0
    # Purchases on one day are one purchase.
    is_exact = (first.low == first.high) & (last.low == last.high)
    repeat = np.where(is_exact & (np.isnan(repeat) | (repeat == 1)), first.low > last.low, repeat)
    return Purchases(first, last, repeat, never, days, predates_records)


def _assumed_days(table: Table, firsts: Answers, lasts: Answers) -> Days | None:
    """The day to count back from, in a file that has none."""
    if customer_list.are_all_dates(firsts, lasts):
        return np.full(len(table), customer_list.latest_day(firsts, lasts))
    for answers in (firsts, lasts):
        if answers.is_calendar or answers.dates is not None:
            raise answers.error(
                "the answers are dates or calendar periods, and the responses are not dated. "
                "Give the day of the survey with --as-of, or a column with --date-column."
            )
    if not (table.options.opened or table.options.records_start):
        return None
    today = date.today()
    table.notes.append(f"The responses are not dated, so today, {today}, is used. See --as-of.")
    return np.full(len(table), today, "datetime64[D]")


def _asked_bounds(answers: Answers, days: Days | None) -> Bounds:
    bounds = answers.bounds(days)
    rows, start = answers.said("before_records"), answers.table.options.records_start
    if not rows.any():
        return bounds
    if start is None or days is None:
        raise answers.error(
            "some purchases were before records began", rows, "Give --records-start."
        )
    return customer_list.by_day(np.datetime64(start) - 1, days, rows, bounds)


def _one_purchase(
    firsts: Answers, first: Bounds, last: Bounds, once: Bools
) -> tuple[Bounds, Bounds]:
    """One answer serves for both dates. "This is my first purchase" alone is the latest band."""
    no_first, no_last = (once & (b.low == 0) & np.isinf(b.high) for b in (first, last))
    latest = first.high[firsts.table.kept & ~once & (first.high > 0)].min(initial=np.inf)
    latest = latest if np.isfinite(latest) else MONTH
    is_recent = no_first & no_last & firsts.said("first_time")
    last = Bounds(last.low, np.where(is_recent, latest, last.high))
    return last.where(no_first, first), first.where(no_last & ~no_first, last)


def leave_out_few(answers: Answers, rows: Bools, reason: str, remedy: str, share: float) -> None:
    """Leave out rows that contradict a date, unless they are so many that the date is wrong."""
    table = answers.table
    rows = rows & table.kept
    if rows.sum() > max(2, share * table.kept.sum()):
        raise answers.error(f"many answers have a {reason}", rows, remedy)
    table.leave_out(rows, reason)


def _leave_out_future(answers: Answers, bounds: Bounds) -> None:
    is_future = (bounds.high < 0) | ((bounds.high == 0) & ~answers.is_typed & answers.is_calendar)
    if answers.dates is not None and answers.dates.are_months:
        is_future |= bounds.high == 0
    # These are the most recent buyers, so even a small share cannot be spared.
    leave_out_few(
        answers,
        is_future,
        "purchase after the as-of date",
        "Check --as-of and the dates of the responses.",
        share=0.02,
    )


def _leave_out_backwards(firsts: Answers, lasts: Answers, first: Bounds, last: Bounds) -> None:
    table = firsts.table
    backwards, forwards = (_precedes(*pair) & table.kept for pair in ((last, first), (first, last)))
    count = np.count_nonzero(backwards)
    if count > max(2, MANY * table.kept.sum()):
        problem = (
            f"the last purchase, {quote(lasts.column.heading)}, is before the first, "
            f"{quote(firsts.column.heading)}"
        )
        remedy = "The columns may be swapped: see --first-column and --last-column."
        if count > np.count_nonzero(forwards):
            raise table.error(problem, None, backwards, remedy)
        table.notes.append(f"In {count:,} rows {problem}. {remedy}")
    table.leave_out(backwards, "last purchase before the first")


def _precedes(one: Bounds, other: Bounds) -> Bools:
    return (one.low > other.high) | ((one.low == other.high) & (other.low < other.high))
