"""What it would take to meet a plan, year by year."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints
from surveyclv.data.targets import Target, Targets
from surveyclv.errors import InputError
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.threads import single_threaded
from surveyclv.units import MONTH
from surveyclv.valuation.business import Outlook, WholeBusiness
from surveyclv.valuation.churn import CUTS, gains_from_less_churn
from surveyclv.valuation.figures import Estimate
from surveyclv.valuation.past import sales_since
from surveyclv.valuation.spread import yearly_edges

OUTCOMES = 200
"""The number of draws that stand for all, since a workbook must solve the plan in each."""
TAILS = (0.025, 0.975)
_WIDEST_GAP = 30


@dataclass(frozen=True)
class TargetYear:
    year: str
    end: date | None
    revenue: float
    """The target."""
    expected: Estimate
    """The year's sales, at today's rate of winning customers or at the one that was given."""
    chance: float
    """The chance that the year's sales reach the target."""
    new_customers: Estimate
    """The customers to win in (the rest of) the year, if each earlier one just met its target."""
    new_customers_at_rate: float
    """The customers won in the same time at today's rate, or at the one that was given."""
    steady_rate: float
    """The one yearly rate, from now on, that would meet this year's target."""
    cost: Estimate | None
    """The cost of winning `new_customers`."""
    spend_change: float
    churn_change: float | None
    """The change in spend, or in churn, that alone would meet the target: -0.3 is 30% less.

    Churn's is 0 where none is needed, and None where even keeping everyone would not do.
    """


@dataclass(frozen=True, eq=False)
class Years:
    """The business over five years or more. Years end with the plan's, so one may be short."""

    business: WholeBusiness
    targets: Targets | None

    @cached_property
    @single_threaded
    def outlook(self) -> Outlook:
        starts = [each.start for each in self.targets.years] if self.targets else [0.0]
        count = max(round((starts[-1] - starts[0]) / 12) + 1, -(-(54 - starts[0]) // 12))
        edges = yearly_edges(starts[0] + 12 * count, starts[0])
        return self.business.outlook(self.business.spread(edges))

    @property
    def edges(self) -> Floats:
        return self.outlook.spread.ends

    @cached_property
    def planned(self) -> list[Target | None]:
        """Each year's target, if it has one."""
        every = self.targets.years if self.targets else ()
        ends = self.edges[1:]
        return [next((t for t in every if abs(t.start + 12 - end) < 1), None) for end in ends]

    @cached_property
    def ends(self) -> list[date | None]:
        today = self.business.valuation.known.as_of
        return [today and _day_after(today, months) for months in self.edges[1:]]

    @property
    def names(self) -> list[str]:
        """What the plan calls each year, or else its end."""

        def name(number: int, end: date | None) -> str:
            if not end or (self.edges[1] == 12 and not self._is_dated):
                return f"Year {number}"
            is_calendar = (end.month, end.day) == (12, 31) and self.is_whole[number - 1]
            return str(end.year) if is_calendar else f"To {end:%b %Y}"

        pairs = enumerate(zip(self.planned, self.ends, strict=True), 1)
        return [target.year if target else name(n, end) for n, (target, end) in pairs]

    @property
    def _is_dated(self) -> bool:
        return any(not target.year.startswith("Year") for target in filter(None, self.planned))

    @property
    def is_whole(self) -> list[bool]:
        """Whether each stretch is a full year, and not just the months until the plan begins."""
        lengths = zip(np.diff(self.edges).tolist(), self.planned, strict=True)
        return [months > 11.99 or bool(target) for months, target in lengths]

    @cached_property
    def so_far(self) -> Floats:
        """The sales already made in each year, which only a target's year under way has."""
        found, first = np.zeros(len(self.planned)), self.planned[0]
        if first and first.start < 0:
            monthly = float(self.outlook.total[0]) / self.edges[1]
            found[0] = sales_since(self.business.valuation, -first.start, monthly)
        return found

    @cached_property
    def sales(self) -> Uncertain:
        return self.outlook.total + self.so_far

    @cached_property
    def picks(self) -> Ints:
        """`OUTCOMES` of the draws, spread evenly by their sales with a rate that strays or not."""
        outlook = self.outlook
        won, each = self.business.at_todays_rate().winning(outlook.spread), outlook.each
        straying, steady = (
            (outlook.existing + (each * count[:, None]).summed()).summed().outcomes
            for count in (won, won.estimate)
        )
        strata = steady.argsort(kind="stable").reshape(OUTCOMES // 2, -1)
        ordered = np.take_along_axis(strata, straying[strata].argsort(kind="stable"), 1)
        step = len(steady) // OUTCOMES
        # Each stratum starts a place later, so that together they take every rank.
        places = np.arange(len(strata))[:, None] % step + step * np.arange(2)
        return np.take_along_axis(ordered, places, 1).ravel()

    @cached_property
    def needed(self) -> Uncertain:
        """The customers to win in each year. One with no target wins as many as it would anyway."""
        outlook, won = self.outlook, []
        for year, target in enumerate(self.planned):
            if target is None:
                won.append(outlook.won[year])
                continue
            rest = target.revenue - self.so_far[year] - outlook.existing[year]
            for cohort, count in enumerate(won):
                rest = rest - count * outlook.each[cohort, year]
            won.append((rest / outlook.each[year, year].clip(1e-100)).clip(0))
        return Uncertain.stacked(won)

    @cached_property
    def churn_gains(self) -> tuple[Floats, Floats] | None:
        return gains_from_less_churn(self.business, self.outlook.spread)

    @cached_property
    def sales_with_less_churn(self) -> Floats | None:
        """The sales after each cut in churn, as (`CUTS`, years). None if no model shows churn."""
        if self.churn_gains is None:
            return None
        existing, repeats = self.churn_gains
        outlook, prices = self.outlook, self.business.prices
        yearly = outlook.won.estimate[0] / outlook.spread.years[0]
        gains = outlook.existing.estimate * existing + yearly * repeats * float(
            prices.repeat if prices else 1
        )
        return self.sales.estimate + gains

    @cached_property
    @single_threaded
    def results(self) -> tuple[TargetYear, ...]:
        """What it would take to meet each target."""
        return tuple(self._result(n, target) for n, target in enumerate(self.planned) if target)

    def to_frame(self) -> pd.DataFrame:
        """Return each year's sales by where they come from, with the range of their total."""
        outlook = self.outlook
        columns = {"existing": outlook.existing.estimate, "new": outlook.layers.summed().estimate}
        columns |= dict(zip(("estimate", "low", "high"), self.sales.bounds(), strict=True))
        return pd.DataFrame({"end": self.ends, **columns}, pd.Index(self.names, name="year"))

    def if_credible(self) -> Years:
        """Return the years, or raise `InputError` if the first target cannot be in these units."""
        assert self.targets
        year, target = next((n, each) for n, each in enumerate(self.planned) if each)
        expected = float(self.sales[year])
        if not expected / _WIDEST_GAP < target.revenue < expected * _WIDEST_GAP:
            raise InputError(
                f"{self.targets.source}: the target for {target.year} is {target.revenue:,.12g}, "
                f"and the sales to expect are about {float(f'{expected:.2g}'):,.0f}. If it is in "
                'thousands or millions, say so in its heading, as in "Revenue (£m)".'
            )
        return self

    def _result(self, year: int, target: Target) -> TargetYear:
        outlook, sales, needed = self.outlook, self.sales[year], self.needed[year]
        estimate, chance_low, chance_high = needed.bounds(by_chance=True).tolist()
        low, high = np.quantile(needed.outcomes[self.picks], TAILS).tolist()
        low, high = min(low, estimate), max(high, estimate)
        figures = (estimate, low, high, max(chance_low, low), min(chance_high, high))
        cost = self.business.valuation.assumptions.acquisition_cost
        rest = target.revenue - self.so_far[year]
        of_one_a_year = float(outlook.spread.years @ outlook.each.estimate[:, year]) + 1e-100
        return TargetYear(
            target.year,
            self.ends[year],
            target.revenue,
            Estimate.of(sales),
            float(np.mean(sales.outcomes[self.picks] >= target.revenue)),
            Estimate(*figures),
            float(outlook.won[year]),
            max(rest - float(outlook.existing[year]), 0) / of_one_a_year,
            Estimate(*(cost * each for each in figures)) if cost else None,
            max(rest, 0) / (float(outlook.total[year]) + 1e-100) - 1,
            self.churn_change(year, target.revenue),
        )

    def churn_change(self, year: int, target: float) -> float | None:
        """Return the change in churn that would meet a target, or None if none would."""
        if (sales := self.sales_with_less_churn) is None or sales[-1, year] < target:
            return None
        return 0.0 - float(np.interp(target, sales[:, year], CUTS))


def _day_after(today: date, months: float) -> date:
    """Return the day that ends `months` from today, snapped to a month's end if near one."""
    whole = pd.Timestamp(today + timedelta(1)) + pd.DateOffset(months=int(months))
    first = whole.date() + timedelta(round(months % 1 * MONTH))
    nearest = (first + timedelta(15)).replace(day=1)
    return (nearest if months % 1 and abs((nearest - first).days) <= 3 else first) - timedelta(1)
