"""Purchases period by period, from which the figures follow under other assumptions."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Bools, Floats, Real
from surveyclv.units import MONTH
from surveyclv.valuation.curves import EARLY_MONTHS, discount_factors, weeks
from surveyclv.valuation.figures import Draws, draws_of, spend_of
from surveyclv.valuation.headline import Headline

LOWEST_RATE = 0.01
"""The periods run on until this discount rate, or a lower one in use, leaves nothing to count."""
_NEGLIGIBLE = 1e-5
_WIDENING = 1.025
_TINY = float(np.finfo(float).tiny)


@dataclass(frozen=True, eq=False)
class Timeline:
    headline: Headline
    months: Floats
    """The edges of the periods, from 0."""
    stretches: dict[str, tuple[float, float]]
    """The months that "value", "value_5y" and "beyond_5y" cover. The last two make up "clv"."""
    new: Floats
    existing: Floats
    """A new customer's repeat purchases and the average existing one's, as (periods, draws)."""
    weighted: Floats
    """The estimate of `existing`, with each purchase counted by its size beside the average."""

    @classmethod
    def of(cls, headline: Headline) -> Timeline:
        prospects, assumptions = headline.prospects, headline.assumptions
        horizon = round(assumptions.horizon_days / MONTH, 6)
        stretches = {"value": (0.0, horizon), "value_5y": (0.0, 60.0)}
        if "clv" in prospects.spans:
            rate = min(assumptions.discount, LOWEST_RATE)
            stretches["beyond_5y"] = (60.0, round(-12 * np.log(_NEGLIGIBLE) / np.log1p(rate)))
        ends = [end for _, end in stretches.values()]
        steps = np.arange(np.log(max(ends) / 60) / np.log(_WIDENING))
        months = np.unique([*EARLY_MONTHS, *range(60), *np.round(60 * _WIDENING**steps), *ends])

        def by_period(so_far: Floats) -> Floats:
            return np.diff(so_far, axis=0).clip(0)

        new, existing = (
            by_period(by(weeks(months))) * headline.scale.buying_of(is_new)
            for is_new, by in ((True, prospects.new_by), (False, prospects.existing_by))
        )
        weighted, spent = existing[:, 0], prospects.spend_by(weeks(months))
        if spent is not None and prospects.spend and (mean := prospects.spend["new"][0]) > 0:
            weighted = by_period(spent) * headline.scale.buying_of()[0] / mean
        return cls(headline, months, stretches, new, existing, weighted)

    def within(self, start: float, end: float) -> Bools:
        return (self.months[1:] > start) & (self.months[1:] <= end)

    def discounted(self, purchases: Floats, name: str, rate: Real) -> Floats:
        """The sum over one of `stretches`. A column of rates gives a row for each."""
        is_counted = self.within(*self.stretches[name])
        return (discount_factors(self.months, rate) * is_counted) @ purchases

    def exact(self, is_new: bool, name: str) -> float:
        """What the sum of `new` or `weighted` would be, were the periods endlessly short."""
        if name == "beyond_5y":
            return max(self.exact(is_new, "clv") - self.exact(is_new, "value_5y"), 0.0)
        headline = self.headline
        prospects, spend = headline.prospects, spend_of(headline.prospects, headline.scale)
        total = (prospects.new if is_new else prospects.existing)[name][0]
        total *= headline.scale.buying_of(is_new)[0]
        if spend and not is_new and spend["new"][0] > 0:
            total *= spend[name][0] / spend["new"][0]
        return float(total)

    def draws(self, rates: Floats, knows_spend: bool, knows_count: bool) -> Draws:
        """Each figure at each rate, up to a factor: enough to tell how wide its range is.

        A spend or a customer count that is known has no uncertainty of its own.
        """
        prospects, scale = copy(self.headline.prospects), self.headline.scale
        prospects.assumptions = replace(prospects.assumptions, margin=None)
        if knows_spend or not spend_of(prospects, scale):
            prospects.spend, scale = None, replace(scale, spend=np.ones(prospects.draws + 1))
        # Calibration has the old count in it, and without any count revenue alone sets the total.
        if knows_count and scale.buying is None and (scale.customers is not None or knows_spend):
            scale = replace(scale, customers=1 / self.headline.prospects.ever_bought)

        draws = {group: with_later(found) for group, found in draws_of(prospects, scale).items()}
        for group, figures in draws.items():
            for name in figures.keys() & self.stretches:
                figures[name] = figures[name] * self._change(group == "new_customer", name, rates)
            if "clv" in figures:
                figures["clv"] = figures["value_5y"] + figures["beyond_5y"]
        return draws

    def _change(self, is_new: bool, name: str, rates: Floats) -> Floats:
        """A value at each rate over that at the rate in use, as (rates, draws)."""
        purchases, first = self.new if is_new else self.existing, is_new and name == "value_5y"
        base = first + self.discounted(purchases, name, self.headline.assumptions.discount)
        return (first + self.discounted(purchases, name, rates[:, None])) / np.maximum(base, _TINY)


def with_later(draws: dict[str, Floats]) -> dict[str, Floats]:
    """A group's draws, with the value beyond five years where there is one for life."""
    if "clv" not in draws:
        return draws
    return draws | {"beyond_5y": (draws["clv"] - draws["value_5y"]).clip(0)}
