"""Signs, in a log alone, that the business is older than its records."""

import math

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.ingest.dates import Days
from surveyclv.ingest.orders.record import Purchases, total_by

FEWEST_CUSTOMERS = 50
SHORTEST_LOG_DAYS = 42


def has_opening_surge(purchases: Purchases) -> bool:
    """Whether the log begins with a crowd of old customers who only look new.

    A launch or a busy season brings a crowd too, but of ordinary newcomers. Old customers are
    seen first in the order of how often they buy, so the crowd then buys more than those after it.
    """
    is_first = purchases.is_first
    if np.count_nonzero(is_first) < FEWEST_CUSTOMERS:
        return False
    start = purchases.day.min()
    length = int((purchases.day.max() - start).astype(int)) + 1
    first = (purchases.day[is_first] - start).astype(int)
    # In a single cohort, first purchases stop early.
    if length < SHORTEST_LOG_DAYS or np.mean(first >= 0.75 * length) < 0.002:
        return False

    middle_start, middle_end = length // 6, 2 * length // 3
    early_end = min(max(7, int(np.quantile(first, 0.15)) + 1), middle_start)
    early, middle = first < early_end, (middle_start <= first) & (first < middle_end)
    if early.sum() < 10 or middle.sum() < 2:
        return False
    surge = (early.sum() / early_end) / (middle.sum() / (middle_end - middle_start))
    if surge < 1.2 or math.log(surge) < 2 * math.sqrt(1 / early.sum() + 1 / middle.sum()):
        return False

    buyer = np.cumsum(is_first, dtype=np.int32) - 1
    until = purchases.day[is_first] + (length - middle_end)
    at_same_age = np.log(total_by(buyer, purchases.day <= until[buyer], len(first)))
    in_same_months = np.sqrt(total_by(buyer, purchases.day >= start + middle_end, len(first)))
    # A season can favour the crowd's first months, but it seldom trebles arrivals, and it
    # cannot favour the crowd over others in the same months.
    return _z(at_same_age[early], at_same_age[middle]) > 2 and (
        surge > 3 or _z(in_same_months[early], in_same_months[middle]) > -0.5
    )


def _z(some: Floats, others: Floats) -> float:
    """By how many standard errors the first mean is above the second."""
    error = math.sqrt(some.var() / len(some) + others.var() / len(others))
    return float(some.mean() - others.mean()) / error if error else 0.0


def start_after_strays(first: Days) -> np.datetime64:
    """The day that the log begins in earnest, given each customer's first day in it.

    That is after any gap of over a month that fewer than 1 in 100 customers come before.
    """
    earliest = np.sort(first)[: len(first) // 100 + 1]
    gaps = np.flatnonzero(np.diff(earliest) > np.timedelta64(31, "D"))
    return earliest[gaps[-1] + 1 if len(gaps) else 0]


def natural_delay(first: Days) -> np.timedelta64:
    """How long a newly opened business of this size might wait for its first order."""
    earliest = np.sort(first)[:10]
    usual_gap = np.ptp(earliest.astype(int)) / max(len(earliest) - 1, 1)
    return np.timedelta64(int(np.clip(5 * usual_gap, 7, 60)), "D")
