"""An order log cut in two: the customers as they stood on one day, and what they did next.

It asks the log only for a few numbers on each customer or day, so the orders may be on a cluster.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from surveyclv.arrays import NO_DAY, ONE_DAY, Bools, Floats, Ints
from surveyclv.backtesting.schedule import Holdout
from surveyclv.data.audit import Audit, LeftOut
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.ingest.dates import Days
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.record import Log, Orders, joined, total_by
from surveyclv.ingest.orders.settlement import AFTER_AS_OF, by_reason
from surveyclv.ingest.orders.summarise import summarise
from surveyclv.ingest.orders.totals import Totals
from surveyclv.options import option

# "24m" for two years of records means all of them, though the two differ by a day or so.
_NEARLY_ALL = 0.98


class _Later(NamedTuple):
    """What one part of a log holds after the cutoff."""

    revenue: Floats
    priced: int
    unpriced: int
    left_out: tuple[LeftOut, ...]


@dataclass(frozen=True, eq=False)
class Split:
    """A log at a cutoff. Days count back from the cutoff, so later ones are negative."""

    log: Log
    customers: Customers
    """The customers as `read` gives them with the cutoff for the as-of date."""
    places: Ints
    """Each customer's place among the log's customers."""
    start: date
    cutoff: date
    end: date
    """The holdout's last day."""
    as_of: date
    """The whole log's last day."""

    @classmethod
    def of(cls, log: Log, holdout: Holdout, options: ReadOptions) -> Split:
        as_of, cutoff = options.as_of or log.audit.as_of, holdout.cutoff
        assert as_of is not None
        screened = options.screened and _whole_screen(log, cutoff, as_of, options)
        snapshot = summarise(log, replace(options, as_of=cutoff, screened=screened))
        return cls(log, *snapshot, *holdout, as_of)

    @property
    def days_before(self) -> int:
        return (self.cutoff - self.start).days + 1

    @property
    def days_after(self) -> int:
        return (self.end - self.cutoff).days

    @property
    def is_legacy(self) -> bool:
        """Whether any customer is, or may be, older than the records."""
        return bool((self.customers.first_max >= self.days_before).any())

    @cached_property
    def actual(self) -> Ints:
        """Each customer's purchases in the holdout."""
        return self.count(0, -self.days_after)

    @property
    def recorded(self) -> Ints:
        """Each customer's purchases on record up to the cutoff."""
        return self._before.count[self.places]

    @cached_property
    def first_recorded(self) -> Floats:
        """Days from each customer's first purchase on record to the cutoff, or NaN."""
        return (np.datetime64(self.cutoff) - self._before.first[self.places]) / ONE_DAY

    @cached_property
    def naive(self) -> Customers:
        """The customers with a purchase on record, with the first taken for their first ever."""
        first, last, x = self.first_recorded, self.customers.last_min, self.recorded - 1
        is_seen = x >= 0
        return Customers.of_summary(
            x=x[is_seen],
            t_x=(first - last)[is_seen],
            T=first[is_seen],
            audit=calendar_of(self.customers),
        )

    @cached_property
    def revenue(self) -> Floats | None:
        """Each customer's spend in the holdout, less refunds. None if it has no amounts."""
        if not any(part.priced for part in self._later):
            return None
        return joined([part.revenue for part in self._later], self._size, 0)[self.places]

    @property
    def audit(self) -> Audit:
        """The audit at the cutoff, with the later rows accounted for by what became of them."""
        audit, later = self.customers.audit, by_reason(part.left_out for part in self._later)
        assert audit is not None
        left_out = [rows for rows in audit.left_out if rows.reason != _after(self.cutoff)]
        notes, unpriced = list(audit.notes), sum(part.unpriced for part in self._later)
        if "amount" in audit.columns and self.revenue is None:
            notes.append("No order after the cutoff has an amount, so revenue is not compared.")
        elif "amount" in audit.columns and unpriced:
            notes.append(
                f"Orders after the cutoff with no amount ({unpriced:,}) add nothing to revenue."
            )
        return replace(audit, as_of=self.as_of, left_out=(*left_out, *later), notes=tuple(notes))

    def count(self, since_ago: float, until_ago: int = 0) -> Ints:
        """Return each customer's purchases from `until_ago` to under `since_ago` days ago."""
        since = self.cutoff - timedelta(math.ceil(min(since_ago, self.days_before)) - 1)
        until = self.cutoff - timedelta(until_ago)
        return Totals.of(self.log, self._size, since, until).count[self.places]

    def all_sales(self, is_money: bool, a_year_before: bool = False) -> float:
        """Return everyone's revenue or purchases in the holdout, or on its dates a year before.

        It is NaN where the records up to the cutoff lack those dates.
        """
        back = pd.DateOffset(years=int(a_year_before))
        since, until = ((day - back).date() for day in (self.cutoff + timedelta(1), self.end))
        if a_year_before and not (self.start <= since and until <= self.cutoff):
            return math.nan
        return sum(self.log.each(partial(_sales, since=since, until=until, is_money=is_money)))

    def daily_purchases(self, after_ago: Ints) -> Ints:
        """Return the purchases on each day from `start` to `end`, after each customer's day."""
        after = self._in_log(np.datetime64(self.cutoff) - after_ago * ONE_DAY, NO_DAY)
        return np.sum(self.log.each(partial(_daily, start=self.start, end=self.end), after), axis=0)

    @cached_property
    def _size(self) -> int:
        """The number of the log's customers, and any who are only on a sign-up list."""
        return max(len(self.log.ids), int(self.places.max()) + 1)

    @cached_property
    def _before(self) -> Totals:
        return Totals.of(self.log, self._size, self.start, self.cutoff)

    @cached_property
    def _later(self) -> list[_Later]:
        step = partial(_later, holdout=Holdout(self.cutoff, self.end), as_of=self.as_of)
        return self.log.each(step, self._in_log(np.ones(len(self.places), bool), False))

    def _in_log(self, values: NDArray[Any], fill: object) -> NDArray[Any]:
        """Return these customers' values in the log's order, with `fill` for everyone else."""
        spread = np.full(self._size, fill, values.dtype)
        spread[self.places] = values
        return spread


def calendar_of(customers: Customers) -> Audit | None:
    """Return an audit with only the customers' date and closures, for other records of them."""
    if not ((own := customers.audit) and own.closed):
        return None
    return Audit(own.source, "customers", len(customers), as_of=own.as_of, closed=own.closed)


def _after(day: date) -> str:
    return AFTER_AS_OF.format(day)


def _daily(orders: Orders, after: Days, start: date, end: date) -> Ints:
    buyer, day = orders.purchases(start, end)
    days = (day[day > after[buyer]] - np.datetime64(start)).astype(int)
    return np.bincount(days, minlength=(end - start).days + 1)


def _sales(orders: Orders, since: date, until: date, is_money: bool) -> float:
    if not is_money:
        return float(len(orders.purchases(since, until).day))
    is_in = (np.datetime64(since) <= orders.day) & (orders.day <= np.datetime64(until))
    return float(np.nansum(orders.amount[is_in]))


def _later(orders: Orders, is_known: Bools, holdout: Holdout, as_of: date) -> _Later:
    orders = orders.take(orders.day > np.datetime64(holdout.cutoff))
    orders = replace(orders, audit=replace(orders.audit, left_out=()))
    orders = orders.without(orders.day > np.datetime64(as_of), _after(as_of))
    reason = f"after the holdout, which ends on {holdout.end}"
    orders = orders.without(orders.day > np.datetime64(holdout.end), reason)
    reason = "after the cutoff, by a customer not known at the cutoff"
    orders = orders.without_customers(~is_known, reason)
    unpriced = int(np.isnan(orders.amount).sum())
    revenue = total_by(orders.customer, np.nan_to_num(orders.amount), len(is_known))
    return _Later(revenue, len(orders.amount) - unpriced, unpriced, orders.audit.left_out)


def _whole_screen(log: Log, cutoff: date, as_of: date, options: ReadOptions) -> int:
    """Return what `--screened` comes to at the cutoff, as long as it covers all the records."""
    assert options.screened
    firsts = Totals.of(log, len(log.ids), None, cutoff).first
    recorded = (cutoff - (options.records_start or np.fmin.reduce(firsts).item())).days + 1
    if options.screened - (as_of - cutoff).days + 3 < _NEARLY_ALL * recorded:
        raise InputError(
            f"{option('screened')} says that the log holds only recent buyers, so what followed "
            "the cutoff decided who is in it. A backtest needs the orders of lapsed customers too."
        )
    return recorded
