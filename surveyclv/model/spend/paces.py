"""The purchases that a spend for a week, a year or a lifetime covers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.customers import Customers, Recruited
from surveyclv.model.exact.records import ExactRecords
from surveyclv.model.exact.tallies import Tallies
from surveyclv.model.grid.records import GridRecords
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.periods.records import PeriodRecords
from surveyclv.model.records import Block, Records, blocks_of
from surveyclv.units import WEEK

_DIGITS = 4
# A Fibonacci lattice over where the last purchase and the first lie within their bands.
_LAST_AT, _FIRST_AT = ((np.arange(13) * [[1], [5]] % 13 + 0.5) / 13)[..., None]


@dataclass(frozen=True)
class Paces:
    """What each customer's answers say of how they buy."""

    p_alive: Floats
    weekly: Floats
    """Each customer's purchases a week, for as long as they stay."""

    @classmethod
    def of(cls, model: Model, params: Params, customers: Customers) -> Paces:
        """Return each customer's chance of being active, and their expected purchase rate."""
        if isinstance(process := model.process, PeriodProcess):
            by_period, weeks = PeriodRecords(model, customers), process.days / WEEK
            weekly = np.exp(process.log_buying(params, 1, 0)) / weeks
            return cls(by_period.p_alive(params)[:, 0], np.full(len(customers), weekly))
        found = np.empty((2, len(customers)))
        for block in blocks_of(model, customers):
            records = block.without_frames()
            if isinstance(records, GridRecords):
                found[:, block.rows] = _on_the_grid(records, params)
            else:
                found[:, block.rows] = _in_closed_form(block, records, params)
        return cls(*found)

    def take(self, rows: Ints | Bools) -> Paces:
        return Paces(self.p_alive[rows], self.weekly[rows])

    def purchases_covered(self, customers: Customers, actual_share: float) -> Floats:
        """Return the purchases that each spend covers: those made, or the usual number.

        A lifetime's spend is never a habit, and with no dates the two cannot be told apart.
        """
        days = customers.spend_days
        share = np.where(
            np.isinf(days), 1, actual_share * (customers.has_first | customers.has_last)
        )
        is_buying = customers.recruited == Recruited.PURCHASE
        made = self._made(customers) * customers.may_have_history + is_buying
        usual = self.weekly / WEEK * np.where(np.isinf(days), 0, days)
        return np.where(days == 0, 1.0, share * made + (1 - share) * usual)

    def _made(self, c: Customers) -> Floats:
        """Return each customer's expected purchases in the period, before any at the till.

        They are the last, the first if it came in the period, and those between at their pace.
        """
        days, daily = c.spend_days, self.weekly / WEEK
        last = self._since_last(c)
        earliest = np.maximum(c.first_min, last)
        first = earliest + (c.first_max - earliest) * _FIRST_AT
        between = daily * (np.minimum(first, days) - last).clip(0)
        is_repeat = np.where(c.may_be_one_time & (c.earlier_repeat != 1), -np.expm1(-between), 1)
        made = ((last < days) + between + is_repeat * (first < days)).mean(axis=0)
        made = np.where(c.earlier_repeat == 0, c.last_min < days, made)
        # A count is a lower bound if its period lies within the spend's, and an upper one if not.
        counted, spent = (np.minimum(span, c.first_max) for span in (c.counted_days, days))
        fewest = np.where(counted < 1.02 * spent, c.count_min, 0)
        return made.clip(fewest, np.where(spent < 1.02 * counted, c.count_max, np.inf))

    def _since_last(self, c: Customers) -> Floats:
        """Return quantiles of the days since the last purchase, as exponential within its band."""
        # Whoever spent anything bought within the period, if only as they answered.
        within = np.where(c.recruited == Recruited.PURCHASE, np.inf, c.spend_days)
        width = (np.minimum.reduce([c.last_max, c.first_max, within]) - c.last_min).clip(0)
        fall = np.maximum(self.weekly / WEEK * self.p_alive * width, 1e-4)
        return c.last_min - width * np.log1p(np.expm1(-fall) * _LAST_AT) / fall


def _on_the_grid(records: GridRecords, params: Params) -> Floats:
    """Return the fields of `Paces` as rows, for any answers."""
    grid = records.grid_for(params, _DIGITS)
    (mass,), (rates,) = (records.mass_on(grid, params, of_rate=each) for each in (1.0, grid.rate))
    active = records.each_active(grid, params, lambda active: active.sum(axis=(1, 2, 3)))
    return np.array([active, rates]) / mass


def _in_closed_form(block: Block, records: Records, params: Params) -> Floats:
    """Return the fields of `Paces` as rows, for exact records."""
    assert isinstance(records, ExactRecords | Tallies)
    mass, active = (
        records.total(each, params, _DIGITS + 2).log for each in ("likelihood", "active")
    )
    # Weighing each rate by itself adds 1 to the gamma distribution's shape.
    weighed = records.total("likelihood", {**params, "r": params["r"] + 1}, _DIGITS + 2).log
    process = block.model.process
    usual = process.traits(process.shifted(params, block.customers.offsets)).buying.mean
    return np.array([np.exp(active - mass).clip(max=1), usual * np.exp(weighed - mass)])
