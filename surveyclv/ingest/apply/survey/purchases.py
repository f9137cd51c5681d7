"""From the stated dates and "more than once?" to one history for each respondent."""

import math
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import ONE_DAY, Bools, Floats
from surveyclv.data.answer import Band
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.apply.survey.asked import ONCE, Asked
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.dates import Days
from surveyclv.ingest.text import quote
from surveyclv.model.priors import USUAL_AGE_YEARS
from surveyclv.options import option
from surveyclv.questionnaire.definition import MAIN_ROLES, TIME_ROLES
from surveyclv.units import MONTH, YEAR

MANY = 0.1
"""The share of rows above which a fault is the file's, and not a few respondents'."""


@dataclass(frozen=True, eq=False)
class History:
    """Each row's first and last purchase in days ago, and 1, 0 or NaN for a repeat purchase."""

    first: Bounds
    """Open-ended until the opening date is applied."""
    last: Bounds
    repeat: Floats


def first_timers(asked: Asked, never: Bools) -> Bools:
    """Return the rows that say that they answered at their first purchase."""
    says_so = asked.said(*ONCE) | asked.said("no", to=("repeat",)) | never
    if math.isinf(asked.count_days) and asked.includes_today("count"):
        says_so |= asked.said(Range(1, 1), Band(1, 1), to=("count",))
    return asked.is_buying & says_so


def settle_purchases(asked: Asked, dates: StatedDates, is_first_timer: Bools) -> History:
    """Return each row's history, and leave out the rows whose dates cannot be."""
    table, first, last, is_buying = asked.table, dates.first, dates.last, asked.is_buying
    for role, bounds in zip(TIME_ROLES, (first, last), strict=True):
        if role in asked.answers:
            _leave_out_future(asked.answers[role], bounds)
    if asked.includes_today("last_purchase") and is_buying.any():
        last = Bounds.open(len(table)).where(is_buying, last)
    once = asked.said(*ONCE) & ~is_buying
    if once.any():
        first, last = _one_purchase(asked, first, last, once)
    if len(times := asked.among(*TIME_ROLES)) == len(TIME_ROLES):
        _leave_out_backwards(times[0], times[1], first, last)

    repeat = np.full(len(table), np.nan)
    repeat[asked.said("yes", to=("repeat",))] = 1
    repeat[asked.said("no", to=("repeat",)) | once] = 0
    # Purchases on one day are one purchase.
    is_exact = (first.low == first.high) & (last.low == last.high) & ~is_buying
    repeat = np.where(is_exact & (repeat != 0), first.low > last.low, repeat)
    if not is_buying.any():
        return History(first, last, repeat)

    for answers in asked.among(*MAIN_ROLES):
        is_never_before = asked.never_means_first and answers.role == "last_purchase"
        if answers.offers(*ONCE) or (is_never_before and answers.offers("never")):
            repeat[is_buying & ~answers.said("blank", "dont_know", None)] = 1
    is_first_timer = is_first_timer | (is_buying & (first.high == 0))
    repeat[is_first_timer] = 0
    # One who also gives an earlier date keeps it, and so is left out as impossible.
    is_new = is_first_timer & (first.low == 0) & (last.low == 0)
    today = Bounds(np.zeros(1), np.zeros(1))
    return History(today.where(is_new, first), today.where(is_new, last), repeat)


def _one_purchase(asked: Asked, first: Bounds, last: Bounds, once: Bools) -> tuple[Bounds, Bounds]:
    """Return the bounds of the first and last purchase, with one-time buyers' gaps filled.

    One answer serves for both dates. "This is my first purchase" alone is the latest band.
    """
    no_first, no_last = (once & (b.low == 0) & np.isinf(b.high) for b in (first, last))
    latest = _latest_band(asked.answers.get("first_purchase"))
    is_recent = no_first & no_last & asked.said("first_time", to=("first_purchase",))
    last = Bounds(last.low, np.where(is_recent, latest, last.high))
    return last.where(no_first, first), first.where(no_last & ~no_first, last)


def _latest_band(firsts: Answers | None) -> float:
    """Return the days in the most recent band that is listed, or else a month."""
    if firsts is None or firsts.is_calendar:
        return MONTH
    ends = firsts.label_bounds().high[[i for i, x in firsts.rungs.items() if not x.is_unlisted]]
    return min((float(end) for end in ends if 0 < end < math.inf), default=MONTH)


def close_first(
    asked: Asked, bought: History, days: Days | None, years_open: float | None
) -> tuple[Floats, Bools | None]:
    """Return the first purchase's upper bound, and where it rests on a presumed opening date."""
    table, first = asked.table, bought.first
    if opened := asked.mapping.opened:
        assert days is not None
        age = (days - np.datetime64(opened)).astype(float)
        is_early = (first.low > age) | ((bought.last.low > age) & np.isinf(first.high))
        reason = f"purchase before the business opened on {opened}"
        answers = asked.among(*MAIN_ROLES)[0]
        _leave_out_few(answers, is_early, reason, f"Give an earlier {option('opened')}.", MANY)
        return np.minimum(first.high, age), None

    is_open = np.isinf(first.high)
    if not (is_open & table.kept).any():
        return np.where(is_open, first.low, first.high), None
    presumed = (years_open or USUAL_AGE_YEARS) * YEAR
    is_lifelong = "count" in asked.answers and math.isinf(asked.count_days)
    if asked.among(*TIME_ROLES) or is_lifelong or math.isinf(asked.spend_days):
        day = None if days is None else days[table.kept].max() - round(presumed) * ONE_DAY
        when = "" if day is None else f" (about {day})"
        table.notes.append(
            f"The business is taken to have opened {presumed / YEAR:.1f} years ago{when}. "
            f"Give the real day with {option('opened')}."
        )
    # Whoever remembers a purchase before that still needs room for it.
    oldest = np.maximum(first.low, bought.last.low)
    limit = np.where(oldest >= presumed, 1.1 * oldest + 1, presumed)
    return np.where(is_open, limit, first.high), is_open


def _leave_out_few(answers: Answers, rows: Bools, reason: str, remedy: str, share: float) -> None:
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
    _leave_out_few(
        answers,
        is_future,
        "purchase after the as-of date",
        f"Check {option('as_of')} and the dates of the responses.",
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
        remedy = (
            f"The columns may be swapped: see {option('first_column')} and {option('last_column')}."
        )
        if count > np.count_nonzero(forwards):
            raise table.error(problem, None, backwards, remedy)
        table.notes.append(f"In {count:,} rows {problem}. {remedy}")
    table.leave_out(backwards, "last purchase before the first")


def _precedes(one: Bounds, other: Bounds) -> Bools:
    return (one.low > other.high) | ((one.low == other.high) & (other.low < other.high))
