"""What each of a log's cohorts bought in its last few periods, and what a fit expects of them."""

from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd

from surveyclv.data.distinct import pooled_to
from surveyclv.data.earlier import days_earlier, followed
from surveyclv.forecast.scores import scores_of
from surveyclv.inference.result import FittedModel
from surveyclv.model.processes.process import Span
from surveyclv.units import MONTH, WEEK

_MOST_PERIODS = 4
# Errors within a pool cancel, and leave a cohort's total right to well under 1%.
_POOLS, _DIGITS = 5000, 5
_COLUMNS = ["cohort", "customers", "period", "actual", "expected"]


def cohorts(fit: FittedModel) -> pd.DataFrame | None:
    """Return a row for each cohort in each later period, or None without a log of some months.

    A period's purchases are expected from each customer's record on the day that it began.
    """
    customers = fit.require_evidence().customers
    if not (customers.history and (today := customers.as_of)):
        return None
    customers = followed(customers)
    assert customers.history
    shortest = fit.by_period.months if fit.by_period else 1
    edges = _edges(today, customers.history.recorded_days, shortest)
    names = [_name(today, *ends) for ends in zip([None, *edges], edges, strict=False)]
    rows = []
    for (start, end), period in zip(pairwise(edges), names[1:], strict=True):
        earlier, bought = days_earlier(customers, start, start - end)
        if not len(earlier):
            continue
        kinds, places = fit.kinds(earlier)
        pools, pool = pooled_to(kinds, _POOLS)
        span = Span((start - end) / WEEK)
        scores = scores_of(*fit.applied_to(pools), pools, [span], _DIGITS)
        expected = scores.purchases[0, pool[places]]
        cohort = np.searchsorted(-np.array(edges), -(earlier.first_min + start))
        for index in np.unique(cohort):
            members = cohort == index
            totals = bought[members].sum(), expected[members].sum()
            rows.append((index, names[index], members.sum(), period, *totals))
    if not rows:
        return None
    return pd.DataFrame([row[1:] for row in sorted(rows, key=lambda row: row[0])], columns=_COLUMNS)


def _edges(today: date, recorded_days: int, shortest_months: int) -> list[int]:
    """Return the days ago on which the first cohort and then each period end."""
    months = round(recorded_days / MONTH)
    length = next((length for length in (12, 6, 3) if months >= 3 * length), 1)
    length = max(length, shortest_months)
    count = min(max(months // length - 1, 0), _MOST_PERIODS)
    tomorrow = pd.Timestamp(today) + pd.Timedelta(days=1)
    starts = (tomorrow - pd.DateOffset(months=length * back) for back in range(count, -1, -1))
    return [(tomorrow - start).days for start in starts]


def _name(today: date, start: int | None, end: int) -> str:
    """Return a period's name, from the days ago on which the one before it and it end."""
    last = today - timedelta(end)
    if start is None:
        return f"To {last.day} {last:%b %Y}"
    first = today - timedelta(start - 1)
    if (first.month, first.day, last.month) == (1, 1, 12):
        return str(first.year)
    return f"{first.day} {first:%b %Y} to {last.day} {last:%b %Y}"
