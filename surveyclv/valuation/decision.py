"""What may be paid to win a customer, and whether a given cost pays."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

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
    """What a new customer is worth paying for. A figure that lacks an input is None."""

    years: int
    """How much of a new customer's life counts: 5, or 1 where retention is unknown."""
    value: Estimate | None = None
    """A new customer's discounted value, with the first purchase."""
    most_to_pay: Estimate | None = None
    """The value over the target return."""
    bought_again_1y: Estimate | None = None
    """The share of new customers who buy again within a year."""
    retention_1y: Estimate | None = None
    retention_2y: Estimate | None = None
    """The share who have not left for good, one and two years on, however seldom they buy."""
    return_on_cost: Estimate | None = None
    payback_months: Payback | None = None
    chance_of_paying: float | None = None
    """The chance that new customers' average value exceeds the cost, to the nearest 1%."""
    chance_of_target: float | None = None
    """The chance that their average value exceeds the cost times the target return."""

    @classmethod
    def of(cls, valuation: Valuation) -> Decision:
        shares: dict[str, Any] = retention(valuation)
        decision, counted = cls(5 if valuation.new else 1, **shares), valuation.with_newcomers
        if (draws := counted.draws["new_customer"].get("value_5y")) is None:
            return decision

        def over(divisor: float) -> Estimate:
            return counted.estimate("new_customer", "value_5y", draws / divisor)

        target, cost = counted.assumptions.target_return, counted.assumptions.acquisition_cost
        decision = replace(decision, value=over(1), most_to_pay=over(target))
        if cost is None:
            return decision
        estimate, latest, soonest = (
            int(np.argmax(curve >= cost)) if curve[-1] >= cost else None
            for curve in value_so_far(counted).bounds()
        )
        return replace(
            decision,
            return_on_cost=over(cost),
            payback_months=Payback(estimate, soonest, latest),
            chance_of_paying=float(np.mean(percentiles(draws) > cost)),
            chance_of_target=float(np.mean(percentiles(draws) > cost * target)),
        )


def retention(valuation: Valuation) -> dict[str, Estimate]:
    """Return the known shares of new customers who buy again or stay, by `Decision` field."""
    staying = valuation.forecast.retention
    shares = {
        "bought_again_1y": valuation.bought_again,
        "retention_1y": staying and staying[12],
        "retention_2y": staying and staying[24],
    }
    return {
        name: valuation.estimate("new_customer", "p_alive", share)
        for name, share in shares.items()
        if share
    }


def value_so_far(valuation: Valuation) -> Uncertain:
    """Return a new customer's discounted value by each of `MONTHS`. With no spend, each is 1."""
    assert valuation.new
    return valuation.worth_of_newcomer(valuation.new.so_far(MONTHS, is_discounted=True))


def percentiles(figure: Uncertain) -> Floats:
    """Return 100 equally likely outcomes of a figure, allowing for every source of error."""
    return np.sort(figure.outcomes)[DRAWS // 200 :: DRAWS // 100]
