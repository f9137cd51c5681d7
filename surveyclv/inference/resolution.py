"""Whether the answers are fine enough to measure the purchase rates that a forecast rests on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincc

from surveyclv.arrays import Bools
from surveyclv.data.customers import Customers
from surveyclv.model.parameters import Params
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.processes.process import Process
from surveyclv.options import command, option
from surveyclv.units import WEEK, YEAR, describe_span

# Anyone who buys this many times in the shortest band is all but sure to answer with that band,
# so the answers cannot tell how much faster than this they buy.
_SATURATING_PURCHASES = 3
# Shares of the forecast that the answers cannot resolve. Both are assumed.
_POOR = 0.5
NOTABLE = 0.2


def remedy() -> str:
    """Return the advice for bands that are too coarse for how often people buy."""
    return (
        f"If they answered as they bought, give {option('recruited', 'purchase')}, and ask about "
        "the purchase before. If people really buy that often, ask again with shorter bands and a "
        f"count: {command('`surveyclv questionnaire fast`', 'the questionnaire called “fast”')}."
    )


@dataclass(frozen=True)
class Resolution:
    shortest_days: float
    unresolved: float
    """The share of forecast purchases that comes from faster buyers than the answers can see."""

    @classmethod
    def of(cls, process: Process, params: Params, customers: Customers) -> Resolution:
        if isinstance(process, PeriodProcess):  # Nobody buys faster than once a period.
            return cls(process.days, 0.0)
        traits = process.traits(params)
        shortest = min(_shortest_answer(customers), customers.first_max.max()) or 1.0
        fastest = _SATURATING_PURCHASES * WEEK / shortest
        if _most(customers, is_counted := customers.has_count):
            watched = np.minimum(customers.counted_days, customers.first_max)[is_counted]
            if np.isfinite(customers.count_max[is_counted]).all():
                return cls(shortest, 0.0)
            fastest = max(fastest, customers.count_min.max() * WEEK / max(watched.max(), 1))
        if _most(customers, customers.has_pace):
            fastest = max(fastest, _SATURATING_PURCHASES * customers.pace_min.max() * WEEK / YEAR)
        # Weighted by what they buy, customers' rates are Gamma(r + 1, α).
        return cls(
            shortest, float(gammaincc(traits.buying.shape + 1, traits.buying.rate * fastest))
        )

    @property
    def is_poor(self) -> bool:
        return self.unresolved > _POOR

    @property
    def warning(self) -> str:
        return (
            f"{self.unresolved:.0%} of the forecast rests on people who would buy several times "
            f"within the shortest band ({describe_span(round(self.shortest_days, 1))}), so the "
            "data cannot tell how often."
        )


def _shortest_answer(customers: Customers) -> float:
    """Return the days that the latest band covers, for most of those in it. A date covers one."""
    if (customers.last_min == customers.last_max).all():
        return 1.0
    customers = customers.take(customers.first_max > 0) or customers
    low, high = customers.last_min, customers.last_max
    is_closed_band = (low < high) & np.isfinite(high)
    if _most(customers, low == high) or not is_closed_band.any():
        return 1.0
    latest = is_closed_band & (low == low[is_closed_band].min())
    weights = customers.weight[latest]
    return float(np.quantile(high[latest], 0.5, weights=weights, method="inverted_cdf"))


def _most(customers: Customers, rows: Bools) -> bool:
    return bool(np.average(rows, weights=customers.weight) > 0.5)
