"""Signs, in a log alone, that the business is older than its records."""

import math
from functools import partial

import numpy as np

from surveyclv.arrays import ONE_DAY, Bools, Floats, Ints
from surveyclv.data.closures import open_days
from surveyclv.ingest.dates import Days
from surveyclv.ingest.orders.record import Log, Orders
from surveyclv.ingest.orders.totals import Totals
from surveyclv.model import priors

_STRETCHES = 5


def opening_surge(log: Log, totals: Totals, among: Bools) -> float:
    """Return the evidence, from 0 to 1, that the log opens with old customers who look new.

    A launch or a busy season brings a crowd too, but of ordinary newcomers. Old customers are
    seen first in the order of how often they buy, so the crowd then buys more than those after it.
    """
    among = among & (totals.count > 0)
    if np.count_nonzero(among) < priors.FEWEST_JUDGED:
        return 0.0
    start = totals.first[among].min()
    days = int((totals.last[among].max() - start).astype(int)) + 1
    # Only open days count, or a closure would pass for a fall in arrivals.
    clock = np.append(0, open_days(log.audit.closed, start.item(), days)[:-1].cumsum())
    first, length = clock[(totals.first[among] - start).view(np.int64)], int(clock[-1]) + 1
    # In a single cohort, first purchases stop early.
    if length < priors.SHORTEST_JUDGED or np.mean(first >= 0.75 * length) < 0.002:
        return 0.0

    sixth, late_start = length // 6, 2 * length // 3
    early_end = min(max(7, int(np.quantile(first, 0.15)) + 1), sixth)
    stages = np.array([(0, early_end), (sixth, late_start), (late_start, length)])
    early, middle, late = ((low <= first) & (first < high) for low, high in stages)
    arrivals = np.array([early.sum(), middle.sum(), late.sum()])
    if arrivals[0] < 10 or arrivals[1] < 2:
        return 0.0
    # Each sign is a margin in standard errors, and the weakest decides.
    crowd = math.log(_surge(arrivals, stages) / priors.SURGE) * math.sqrt(arrivals[0])
    if crowd < -1:
        return 0.0
    step = partial(_activity, start=start, late_start=late_start, clock=clock)
    *by_stretch, lately = np.hstack(log.each(step, totals.first, among))
    keenness = _z_of_seniority(first, by_stretch, length) - priors.SURGE_ERRORS
    # A season can favour the crowd's first months. But in the same months as younger customers,
    # a crowd of real newcomers buys clearly less, since more of it has had time to leave.
    staying = _z(lately[early], lately[middle]) + 2
    return float(np.interp(min(crowd, keenness, staying), [-1, 1], [0, 1]))


def _activity(
    orders: Orders, first: Days, among: Bools, start: np.datetime64, late_start: int, clock: Ints
) -> Floats:
    """Return the square roots of each customer's purchases, by stretch of age and then lately."""
    buyer, day = orders.purchases(start, start + (len(clock) - 1) * ONE_DAY)
    now, then = (clock.take((x - start).view(np.int64), mode="clip") for x in (day, first[buyer]))
    stretch = (now - then - 1) // ((clock[-1] + 1) // 6)
    periods = [*(stretch == number for number in range(_STRETCHES)), now >= late_start]
    return np.sqrt([np.bincount(buyer[rows], minlength=len(first))[among] for rows in periods])


def _surge(arrivals: Ints, stages: Ints) -> float:
    """Return the rate of new customers in the first stage, over what the later two suggest.

    In a growing business, old customers may only make up for the fewer newcomers back then.
    """
    early, middle, late = np.log(arrivals / np.ptp(stages, axis=1))
    to_middle, to_late = np.diff(stages.mean(axis=1))
    return math.exp(early - middle + max(late - middle, 0) * to_middle / to_late)


def _z_of_seniority(first: Ints, by_stretch: list[Floats], length: int) -> float:
    """Return the z-score by which those seen earlier bought more than others at the same age.

    Each stretch of age adds a covariance, among the customers whom the log follows through it.
    """
    width = length // 6
    pulls = np.zeros(len(first))
    for number, everyones in enumerate(by_stretch):
        if (followed := first + (number + 1) * width < length).any():
            bought = everyones[followed]
            pulls[followed] += (first[followed].mean() - first[followed]) * (bought - bought.mean())
    return _z(pulls, np.zeros(1))


def _z(some: Floats, others: Floats) -> float:
    """Return the z-score of the first sample's mean over the second's."""
    error = math.sqrt(some.var() / len(some) + others.var() / len(others))
    return float(some.mean() - others.mean()) / error if error else 0.0


def start_after_strays(first: Days) -> np.datetime64:
    """Return the day that the log begins in earnest, given each customer's first day in it.

    That is after any gap of over a month that fewer than 1 in 100 customers come before.
    """
    earliest = _earliest(first, len(first) // 100 + 1)
    gaps = np.flatnonzero(np.diff(earliest) > np.timedelta64(31, "D"))
    return earliest[gaps[-1] + 1 if len(gaps) else 0]


def _earliest(days: Days, count: int) -> Days:
    # NumPy sorts integers ten times faster than dates.
    return np.sort(days.view(np.int64))[:count].view(days.dtype)


def natural_delay(first: Days) -> np.timedelta64:
    """Return how long a newly opened business of this size might wait for its first order."""
    earliest = _earliest(first, 10)
    usual_gap = np.ptp(earliest.astype(int)) / max(len(earliest) - 1, 1)
    return np.timedelta64(int(np.clip(5 * usual_gap, 7, 60)), "D")
