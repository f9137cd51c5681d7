"""What a model expects of customers from the day that each entered the records.

A new customer enters with their first purchase. An older one enters when the records start or,
if only buyers are listed, with their first recorded purchase. Following each from there needs no
correction for who is missing, since nothing later decided whether they are in the data.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.data.distinct import distinct
from surveyclv.model.grid.records import GridRecords
from surveyclv.model.grid.traits import TraitGrid
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.numerics.tabulate import tabulated
from surveyclv.units import WEEK

_DIGITS = 5
# Records whose times at entry are within about this share of each other are scored as one.
_ALIKE = 0.2
_LAGS = 1500
# The grid takes arrivals to be level between two cuts, and a late log's trend can be steep.
_AGE_CUTS = 20


@dataclass(frozen=True, eq=False)
class Entries:
    days_ago: Ints
    """When each customer entered, in days before the cutoff."""
    records: Customers
    """The kinds of record that customers had on entering."""
    kind: Ints
    """Each customer's index in `records`."""
    tally: Floats
    """How many customers of each kind (rows) entered each number of days ago (columns)."""

    @classmethod
    def of(cls, customers: Customers) -> Entries:
        """Return the entries of customers who are all followed in a history."""
        history = customers.history
        assert history
        return cls.given(customers, history.first_recorded, history.recorded_days)

    @classmethod
    def given(cls, customers: Customers, first_recorded: Floats, days_before: int) -> Entries:
        """Return the entries of any customers, given each one's first purchase on record."""
        is_old = customers.first_max >= days_before
        had_to_buy = is_old & np.isfinite(customers.screened_days)
        entered = np.where(had_to_buy, first_recorded, np.minimum(customers.first_min, days_before))
        waited = np.where(had_to_buy, days_before - entered, 0)
        unseen = np.where(is_old, customers.first_max - days_before, 0)
        is_unrecorded = customers.first_unrecorded

        def records(waited: Floats, unseen: Floats, bought: Floats, unsure: Floats) -> Customers:
            return Customers.of(
                first_min=np.where(unsure, 0, unseen + waited),
                first_max=unseen + waited,
                last_min=0,
                last_max=np.where(bought, 0, np.inf),
                count_min=bought,
                count_max=np.where(bought, 1, np.inf),
                counted_days=np.where(bought, waited, np.inf),
                first_unrecorded=unsure,
            )

        facts = (waited, unseen, had_to_buy.astype(float), is_unrecorded)
        waited, unseen = (np.ceil(np.log1p(days / WEEK) / _ALIKE) for days in (waited, unseen))
        kinds, kind = distinct(records(waited, unseen, *facts[2:]))
        means = (np.bincount(kind, fact) / kinds.weight for fact in facts)
        days_ago, width = entered.astype(int), days_before + 1
        tally = np.bincount(kind * width + days_ago, minlength=len(kinds) * width)
        return cls(days_ago, records(*means), kind, tally.reshape(-1, width).astype(float))

    def histograms(
        self, model: Model, params: Params, days_after: int, most: int
    ) -> tuple[Floats, Floats]:
        """Return the customers expected to make 0 to `most` or more purchases, before and after."""
        grid, active = self._active(model, params, days_after, most)
        days = np.flatnonzero(self.tally.any(axis=0))
        weeks = -model.clock.elapsed(params, -days.astype(float)) / WEEK
        counts = np.arange(1, most + 1)
        after = grid.at_least(counts, float(model.clock.elapsed(params, days_after)) / WEEK)

        def tails_at(log_weeks: Floats) -> Floats:
            """Return the chance of at least each count, as (sides, counts, kinds, times)."""
            each = [
                (_inner(grid.at_least(counts, lag), active), _inner(after, grid.later(active, lag)))
                for lag in np.expm1(log_weeks)
            ]
            return np.moveaxis(np.array(each), 0, -1)

        tails = np.tensordot(tabulated(tails_at, np.log1p(weeks), _DIGITS), self.tally[:, days])
        before, later = np.maximum(-np.diff(tails, prepend=len(self.days_ago), append=0), 0)
        return before, later

    def cumulative_purchases(self, model: Model, params: Params, days_ago: Ints) -> Floats:
        """Return everyone's expected purchases from entering to the end of each of these days."""
        entered = np.arange(self.tally.shape[1])
        ends, starts = (model.clock.elapsed(params, -1.0 * days) for days in (days_ago, entered))
        lags, curves = self._curves(model, params, -min(days_ago.min(), 0))
        total = np.zeros(len(days_ago))
        for tally, so_far in zip(self.tally, curves, strict=True):
            days = np.flatnonzero(tally)
            total += np.interp((ends[:, None] - starts[days]) / WEEK, lags, so_far) @ tally[days]
        return total

    def purchases(self, model: Model, params: Params) -> Floats:
        """Return each customer's expected purchases from entering until now."""
        weeks, found = -model.clock.elapsed(params, -1.0 * self.days_ago) / WEEK, 0.0 * self.kind
        lags, curves = self._curves(model, params, 0)
        for kind, so_far in enumerate(curves):
            found[self.kind == kind] = np.interp(weeks[self.kind == kind], lags, so_far)
        return found

    def _curves(self, model: Model, params: Params, days_after: int) -> tuple[Floats, Floats]:
        """Return some business weeks from entering, and each kind's purchases by then."""
        grid, active = self._active(model, params, days_after)
        start, end = model.clock.elapsed(params, np.array([1.0 - self.tally.shape[1], days_after]))
        logs = np.linspace(0, np.log1p(max(end - start, 1) / WEEK), _LAGS)
        curves = tabulated(lambda at: grid.purchases(active, np.expm1(at)), logs, _DIGITS)
        return np.expm1(logs), curves.clip(0)

    def _active(
        self, model: Model, params: Params, days_after: int, most: int = 0
    ) -> tuple[TraitGrid, Floats]:
        """Return a grid, and the chance that each kind was active at each node on entering.

        The grid resolves up to `most` further purchases.
        """
        steady = Model(model.process, model.arrivals)
        weeks = (self.tally.shape[1] + days_after) / WEEK
        cuts = np.linspace(0, self.records.first_max.max(), _AGE_CUTS)[1:-1]
        records = GridRecords(steady, self.records, weeks, tuple(cuts))
        records.resolve(most)
        grid = TraitGrid.of(model.process.traits(params), records.grids.extent, _DIGITS + 2)
        mass = records.mass_on(grid, params)[0]
        return grid, records.each_active(grid, params, np.asarray) / mass[:, None, None, None]


def _inner(one: Floats, other: Floats) -> Floats:
    return np.tensordot(one, other, ([1, 2, 3], [1, 2, 3]))
