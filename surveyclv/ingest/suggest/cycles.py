"""The signs that customers give or pay by the period, and of which period."""

from collections.abc import Iterable
from datetime import date, timedelta

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.cycle import PERIOD_MONTHS, months_later
from surveyclv.data.history import PurchaseLog
from surveyclv.ingest.mapping.questions import Choice, Question
from surveyclv.ingest.options import PeriodName
from surveyclv.ingest.period_headings import FEWEST_PERIODS
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.table import Table
from surveyclv.model.priors import ON_CYCLE, SURGE, SURGE_ERRORS
from surveyclv.units import MONTH

A_CROWD = 20
"""Fewer customers, or gaps between purchases, than this show no pattern."""
_CUES: dict[PeriodName, str] = {"year": "yearly", "quarter": "quarterly", "month": "monthly"}
# Assumed. Banks' holidays and retried cards move a payment by a few days.
_LEEWAY_DAYS = {"month": 4, "quarter": 9, "year": 20}
_RARELY_LATER = 0.95


def are_donors(table: Table) -> bool:
    return any(mentions(column.heading, "giving") for column in table.columns)


def periods_named(texts: Iterable[str]) -> list[PeriodName]:
    """Return the periods that any of these texts mention."""
    text = " ".join(texts)
    return [name for name, cue in _CUES.items() if mentions(text, cue)]


def period_of(months: int) -> PeriodName:
    return next(name for name in _CUES if PERIOD_MONTHS[name] == months)


def period_question(text: str) -> Question:
    return Question(("period",), text, tuple(Choice(name, "period", name) for name in _CUES))


def are_renewals(gaps: Floats) -> bool:
    """Return whether the gaps between purchases, in periods, are nearly all of one."""
    least, most_longer = ON_CYCLE
    if len(gaps) < A_CROWD:
        return False
    return bool(np.mean(gaps == 1) >= least and np.mean(gaps > 1.5) <= most_longer)


def opens_with_a_crowd(first_periods: Ints) -> bool:
    """Return whether far more first appear in period 0 than next. One cohort is no sign."""
    first, *later = np.bincount(first_periods, minlength=3)
    usual = SURGE * np.mean(later[:2])
    return bool(sum(later) and first > usual + SURGE_ERRORS * np.sqrt(first))


def has_only_years(history: PurchaseLog, end: date) -> bool:
    """Return whether a log has one date for each year, as a database's yearly totals do."""
    days = [end - timedelta(int(ago)) for ago in np.unique(history.days_ago)]
    is_enough = len(days) >= FEWEST_PERIODS and len(history.days_ago) >= A_CROWD
    return is_enough and len({(day.month, day.day) for day in days}) == 1


def renewal_cycle(
    history: PurchaseLog, end: np.datetime64, given: PeriodName | None
) -> tuple[PeriodName, int] | None:
    """Return the period at which a log's customers pay, and the days by which they may be late."""
    is_later, days = ~history.is_first[1:], history.days_ago
    gaps = -np.diff(days)[is_later]
    for name in [given] if given else _CUES:
        months = PERIOD_MONTHS[name]
        is_due = np.abs(gaps - months * MONTH) <= _LEEWAY_DAYS[name]
        if are_renewals(np.where(is_due, 1, gaps / (months * MONTH))):
            earlier, later = (end - each[is_later][is_due] for each in (days[:-1], days[1:]))
            late = (later - months_later(earlier, months)).astype(int)
            return name, max(int(np.quantile(late, _RARELY_LATER)), 0)
    return None
