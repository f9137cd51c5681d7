"""What may be paid to win a customer, and whether a given cost pays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.forecast.timeline import MONTHS
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.inference.posterior import DRAWS
from surveyclv.valuation.figures import Estimate
from surveyclv.valuation.valuation import Valuation


@dataclass(frozen=True)
class Payback:
    """Whole months until discounted value covers the cost. None if it does not in time."""

    estimate: int | None
    low: int | None
    high: int | None


@dataclass(frozen=True)
class Decision:
    """A figure is None where it needs a spend, an acquisition cost or a retention not known."""

    years: int
    """How much of a new customer's life counts: 5, or 1 where retention is unknown."""
    value: Estimate | None
    """Discounted, with the first purchase."""
    most_to_pay: Estimate | None
    """The value over the target return."""
    retention_1y: Estimate | None
    retention_2y: Estimate | None
    """The share of new customers who have not left for good, one and two years on."""
    return_on_cost: Estimate | None = None
    payback_months: Payback | None = None
    chance_of_paying: float | None = None
    """That new customers' average value turns out above the cost, to the nearest 1%."""
    chance_of_target: float | None = None
    """That it turns out above the cost times the target return."""

    @classmethod
    def of(cls, valuation: Valuation) -> Decision:
        first, second = retention(valuation) or (None, None)
        years, counted = 5 if valuation.new else 1, valuation.with_newcomers
        if (draws := counted.draws["new_customer"].get("value_5y")) is None:
            return cls(years, None, None, first, second)

        def over(divisor: float) -> Estimate:
            return counted.estimate("new_customer", "value_5y", draws / divisor)

        target, cost = counted.assumptions.target_return, counted.assumptions.acquisition_cost
        if cost is None:
            return cls(years, over(1), over(target), first, second)
        estimate, latest, soonest = (
            int(np.argmax(curve >= cost)) if curve[-1] >= cost else None
            for curve in value_so_far(counted).bounds()
        )
        chances = (float(np.mean(percentiles(draws) > bar)) for bar in (cost, cost * target))
        payback = Payback(estimate, soonest, latest)
        return cls(years, over(1), over(target), first, second, over(cost), payback, *chances)


def retention(valuation: Valuation) -> list[Estimate]:
    """Return the share of new customers still active after one year and two, if that is known."""
    shares = valuation.forecast.retention
    if shares is None:
        return []
    return [valuation.estimate("new_customer", "p_alive", shares[month]) for month in (12, 24)]


def value_so_far(valuation: Valuation) -> Uncertain:
    """Return a new customer's discounted value by each of `MONTHS`. With no spend, each is 1."""
    assert valuation.new
    return valuation.worth_of_newcomer(valuation.new.so_far(MONTHS, is_discounted=True))


def percentiles(figure: Uncertain) -> Floats:
    """Return 100 equally likely outcomes of a figure, allowing for every source of error."""
    return np.sort(figure.outcomes)[DRAWS // 200 :: DRAWS // 100]
