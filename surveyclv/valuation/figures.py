"""The headline figures: for the average customer, a new customer and the total."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.inference.assumptions import MONEY, PURCHASES
from surveyclv.inference.posterior import Posterior
from surveyclv.valuation.books import Books, Scale
from surveyclv.valuation.prospects import Prospects

_PRIOR_DECIDES = 0.5

Draws: TypeAlias = dict[str, dict[str, Floats]]
"""By group and then by name: an estimate, followed by its draws."""


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval."""

    estimate: float
    low: float
    high: float
    calibrated: bool = False
    """Whether the business's own sales set its level."""
    from_prior: bool = False
    """Whether the prior says more about it than the data do."""

    @classmethod
    def of(cls, values: Floats, posterior: Posterior, calibrated: bool = False) -> Estimate:
        _, low, high = bounds(values).tolist()
        logs = np.log(np.maximum(values[1:], 1e-30))
        from_prior = posterior.prior_share(logs) > _PRIOR_DECIDES
        return cls(float(values[0]), low, high, calibrated, from_prior)


def bounds(values: Floats) -> Floats:
    """The estimate, low and high along a new first axis. An estimate at a limit is an end."""
    estimate = values[..., 0]
    low, high = np.quantile(values[..., 1:], [0.025, 0.975], axis=-1)
    return np.array([estimate, np.minimum(low, estimate), np.maximum(high, estimate)])


def draws_of(prospects: Prospects, scale: Scale) -> Draws:
    """Every figure. Money is left out where no spend is known."""

    def calibrated(group: dict[str, Floats], is_new: bool) -> dict[str, Floats]:
        return {name: scale.buying_of(is_new) * values for name, values in group.items()}

    existing, new = calibrated(prospects.existing, False), calibrated(prospects.new, True)
    average, newcomer = (
        {label: group[name] for name, label in PURCHASES.items() if name in group}
        for group in (existing, new)
    )
    kept, money = prospects.assumptions.kept, [name for name in MONEY if name in existing]
    if spend := spend_of(prospects, scale):
        average |= {name: kept * spend[name] * existing[name] for name in money}
        newcomer |= {name: kept * spend["new"] * (1 + new[name]) for name in money[1:]}

    if scale.customers is None:
        assert scale.revenue_per_purchase is not None
        total = {name: kept * scale.revenue_per_purchase * existing[name] for name in money}
    else:
        total = {"customers": scale.customers, "active": scale.customers * prospects.p_alive}
        total |= {name: scale.customers * values for name, values in average.items()}
    average = {"p_alive": prospects.p_alive, **average}
    return {"per_customer": average, "new_customer": newcomer, "total": total}


def spend_of(prospects: Prospects, scale: Scale) -> dict[str, Floats] | None:
    """`Prospects.spend`, at the level that the books imply where they do."""
    spend = prospects.spend
    if scale.spend is None:
        return spend
    if not spend or not spend["purchases"][0] > 0:
        spend = dict.fromkeys([*prospects.spans, "new"], scale.spend)
    else:
        level: Floats = scale.spend / spend["purchases"]
        spend = {name: level * each for name, each in spend.items()}
    if scale.buying is None:
        spend["new"] = scale.for_newcomer(spend["new"])
    return spend


def is_calibrated(group: str, name: str, books: Books, scale: Scale) -> bool:
    """Whether the business's own sales set the level of a figure."""
    if name in ("p_alive", "customers", "active"):
        return False
    # Sales alone fix the total, and say nothing of how many customers share it.
    if not (books.has_sales and (books.has_size or group == "total")):
        return False
    return name in MONEY or scale.spend is None or bool(books.orders_last_year)
