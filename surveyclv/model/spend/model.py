"""A fitted spend model, however it was fitted."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from surveyclv.arrays import Bools, Floats, Real
from surveyclv.data.customers import Customers
from surveyclv.model import priors
from surveyclv.model.spend.first_amount import FirstAmountCurve, first_amounts
from surveyclv.model.spend.lognormal import band_means
from surveyclv.model.spend.paces import Paces


@dataclass(frozen=True, kw_only=True)
class SpendModel:
    """Spend on one purchase, in the input's currency. Never negative or infinite."""

    method: Literal["gamma-gamma", "log-normal", "observed"]
    mean: float
    """A new customer's expected spend on a repeat purchase."""
    mean_error: float = 0.0
    """The standard error of `mean`, as a share of it."""
    baseline: float
    """The expected spend of a customer with none on record, before frequency is allowed for."""
    shrinkage: float = 0.0
    """How many purchases `baseline` counts for beside a customer's own: (q − 1)/p."""
    params: Mapping[str, float] = field(default_factory=dict)
    stderr: Mapping[str, float] = field(default_factory=dict)
    log_likelihood: float | None = None
    notes: tuple[str, ...] = ()
    is_by_period: bool = False
    """Whether the amounts were for a period. All but `mean` then describe that period's spend."""
    actual_share: float = 0.0
    """How far, from 0 to 1, a period's amounts are actual spend and not a habit."""
    first_mean: float | None = None
    """A new customer's expected spend on their first purchase, where that is not `mean`."""
    first_error: float | None = None
    recent_mean: float | None = None
    """What existing customers' orders have lately averaged, and so what the next year's will."""
    recent_error: float | None = None
    lumpiness: float | None = None
    """The relative SD that a few large orders give one year's `recent_mean`."""
    first_curve: FirstAmountCurve | None = None
    """The curve that replaces `baseline` and `shrinkage` where a first amount is known."""

    @property
    def first_purchase(self) -> tuple[float, float]:
        """The mean spend on a new customer's first purchase, and its relative standard error."""
        if self.first_mean is None:
            return self.mean, self.mean_error
        return self.first_mean, self.first_error or 0.0

    def expected(self, customers: Customers, paces: Paces | None = None) -> Floats:
        """Return each customer's expected spend on a future purchase."""
        own, days = self.as_stated(customers), customers.spend_days
        if paces is None:
            return np.full(len(own), self.mean) if self.is_by_period else own
        covered = paces.purchases_covered(customers, self.actual_share)
        # A lifetime's spend shows how much someone has bought far more than how dearly.
        is_telling = has_spend(customers) & np.isfinite(days) & (covered > 0)
        return np.divide(own, covered, out=np.full(len(own), self.mean), where=is_telling)

    def shown(self, customers: Customers, paces: Paces | None = None) -> Floats:
        """Return each customer's spend on a purchase with no shrinkage, or NaN if unknown."""
        own = np.where(
            np.isnan(customers.spend_count), self.expected(customers, paces), customers.spend_min
        )
        return np.where(has_spend(customers) & np.isfinite(customers.spend_days), own, np.nan)

    def as_stated(self, customers: Customers) -> Floats:
        """Return each customer's expected amount, for the period that it covers (equation 20)."""
        low, high, count = customers.spend_min, customers.spend_max, customers.spend_count
        known = has_spend(customers) & (count != 0)
        baseline, shrinkage = self._before_repeats(customers)
        own = np.maximum(np.clip(self.baseline, low, high), 0)
        banded = known & (np.maximum(low, 0) < high)
        if self.method == "log-normal" and banded.any():
            own[banded] = band_means(low[banded], high[banded], **self.params)
        # A stated spend is already an average over the respondent's purchases.
        trust = np.divide(count, count + shrinkage, out=np.ones(len(own)), where=count > 0)
        return np.where(known, baseline + trust * (own - baseline), baseline)

    def _before_repeats(self, customers: Customers) -> tuple[Real, Real]:
        """Return each customer's prior mean amount, and the purchases that it counts for."""
        if not (curve := self.first_curve):
            return self.baseline, self.shrinkage
        first = first_amounts(customers)
        multiple, repeats = priors.KEY_ACCOUNT
        size = np.nan_to_num(customers.spend_min) / (multiple * curve.level + 1e-300)
        # From half that size up, a key account leans ever less on other customers.
        leaning = np.interp(size * (customers.spend_count >= repeats), [0.5, 1], [1, 0])
        return (
            np.where(first > 0, curve(first), self.baseline),
            np.where(first > 0, curve.shrinkage, self.shrinkage) * leaning,
        )


def has_spend(customers: Customers) -> Bools:
    """Return which customers have an amount, or a band that rules some amounts out."""
    low, high = customers.spend_min, customers.spend_max
    return np.isfinite(low) & (low <= high) & ((low > 0) | np.isfinite(high))


def net_share(customers: Customers) -> float:
    """Return the share of the amounts in a log's history that was not refunded."""
    assert customers.history
    assert customers.history.amount is not None
    net = np.nansum(customers.spend_min * customers.spend_count) + np.nansum(customers.spend_first)
    return float(np.clip(net / (np.nansum(customers.history.amount) + 1e-300), 0, 1))


def relative_error(influence: Floats, weight: Floats, mean: float) -> float:
    """Return a weighted mean's relative standard error, from each row's influence on it."""
    size = weight.sum()
    if size < 2:
        return 1.0
    return math.sqrt(np.sum((weight * influence) ** 2) / (size * (size - 1))) / mean if mean else 0
