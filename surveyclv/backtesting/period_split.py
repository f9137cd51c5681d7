"""Records of periods cut in two, and the cutoffs that suit them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.backtesting.schedule import USUAL_CUTOFFS, Schedule
from surveyclv.data.audit import Audit
from surveyclv.data.customers import Customers
from surveyclv.data.cycle import Cycle
from surveyclv.errors import InputError, SurveyCLVError
from surveyclv.ingest.snapshots import Snapshots
from surveyclv.options import option
from surveyclv.units import YEAR

# Fewer show too little of who comes back.
_FEWEST_FITTED = 3


@dataclass(frozen=True, eq=False)
class PeriodSplit:
    """The customers as they stood at the end of a period, and what they did in the next few."""

    snapshots: Snapshots
    cycle: Cycle
    cutoff: date
    periods: int
    """How many periods the holdout has."""

    @property
    def customers(self) -> Customers:
        return self.snapshots(self.cutoff)[0]

    @property
    def audit(self) -> Audit:
        audit = self.snapshots(None)[0].audit
        assert audit
        return audit

    @property
    def start(self) -> date:
        return _start_of(self.customers)

    @property
    def end(self) -> date:
        return self.cycle.moved(self.cutoff, self.periods)

    @property
    def days_after(self) -> float:
        return self.periods * self.cycle.days

    @cached_property
    def actual(self) -> Ints:
        """Each customer's purchases in the holdout."""
        return self.purchases(0, self.periods)

    @cached_property
    def revenue(self) -> Floats | None:
        if np.isnan(self.customers.spend_min).all():
            return None
        return self._total_by(self.periods, True) - self._total_by(0, True)

    def purchases(self, since: int, until: int) -> Ints:
        """Return each customer's purchases between two numbers of periods after the cutoff.

        They are 0 for anyone not yet known at `since`.
        """
        before = self._total_by(since)
        return np.where(np.isnan(before), 0, self._total_by(until) - before).astype(int)

    def all_sales(self, is_money: bool, a_year_before: bool = False) -> float:
        """Return everyone's revenue or purchases in the holdout, or in its periods a year before.

        It is NaN where the records up to the cutoff lack those periods.
        """
        since = -12 // self.cycle.months * a_year_before
        if since and since + self.periods > 0:
            return math.nan
        try:
            before, after = (self._totals(since + each, is_money)[0] for each in (0, self.periods))
        except SurveyCLVError:
            return math.nan
        return float(after.sum() - before.sum())

    def _total_by(self, periods: int, is_money: bool = False) -> Floats:
        """Return each customer's purchases or spend so far, or NaN for one not yet known."""
        (totals, places), own = self._totals(periods, is_money), self.snapshots(self.cutoff)[1]
        found = np.full(max(places.max(), own.max()) + 1, np.nan)
        found[places] = totals
        return found[own]

    def _totals(self, periods: int, is_money: bool) -> tuple[Floats, Ints]:
        """Return the purchases or spend so far of everyone known by then, and their places."""
        then, places = self.snapshots(self.cycle.moved(self.cutoff, periods))
        totals = then.count_min
        if is_money:
            first, repeats = np.nan_to_num(then.spend_first), then.spend_count
            totals = first + np.nan_to_num(then.spend_min * np.where(repeats >= 0, repeats, totals))
        return totals, places


def _start_of(customers: Customers) -> date:
    """Return the first day on which the records show every purchase."""
    assert customers.as_of
    covered = min(customers.counted_days.max(), customers.screened_days.max())
    recorded = min(covered - 1, customers.first_min.max())
    return customers.as_of - timedelta(int(recorded))


def period_splits(snapshots: Snapshots, schedule: Schedule) -> list[PeriodSplit]:
    """Return the cuts from the earliest to the latest, each whole periods before its end."""
    whole = snapshots(None)[0]
    cycle, end, source = whole.cycle, whole.as_of, whole.audit and whole.audit.source
    assert cycle
    if not (end and np.mean(whole.count_min == whole.count_max) == 1):
        raise InputError(f"A backtest needs every payment's {cycle.name}, which {source} lacks.")
    start = _start_of(whole)
    runs = f"{source} runs from {start} to {end}"
    horizon = max(round((schedule.horizon_days or YEAR) / cycle.days), 1)

    def split(cutoff: date) -> PeriodSplit:
        left = len(cycle.edges(None, (end - cutoff).days))
        while cycle.moved(cutoff, left) > end:
            left -= 1
        if cutoff < start or left < (horizon if schedule.horizon_days else 1):
            raise InputError(
                f"{option('cutoff', cutoff)} must leave whole {cycle.name}s on both sides, and "
                f"{runs}. Give another, or a shorter {option('horizon')}."
            )
        periods = min(horizon, left) if schedule.horizon_days or schedule.cutoffs[1:] else left
        own = snapshots(cutoff)[0].as_of  # A table's periods end on days of its own.
        if own in (None, cutoff):
            return PeriodSplit(snapshots, cycle, cutoff, periods)
        return split(own)

    if schedule.cutoffs:
        return list(map(split, schedule.cutoffs))
    length = int((end - start).days / cycle.days + 0.9)
    horizon = horizon if schedule.horizon_days else max(min(horizon, length // 3), 1)
    if (room := min(length - horizon - _FEWEST_FITTED, (length - horizon) // 2)) < 0:
        raise InputError(f"{runs}, which is too few {cycle.name}s to both fit and test.")
    if (count := schedule.count or min(USUAL_CUTOFFS, room + 1)) > room + 1:
        raise InputError(f"{runs}, which leaves room for at most {option('cutoffs', room + 1)}.")
    backs = horizon + room // max(count - 1, 1) * np.arange(count)[::-1]
    return [PeriodSplit(snapshots, cycle, cycle.moved(end, -back), horizon) for back in backs]
