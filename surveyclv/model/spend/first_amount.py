"""What the amount of a customer's first purchase says of their later ones."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.model import priors
from surveyclv.model.shrinkage import weight_of_gain

# First amounts within about this share of one another are fitted as one.
_POOL_WIDTH = 0.02


@dataclass(frozen=True, kw_only=True)
class FirstAmountCurve:
    """The mean repeat amount to expect: level × (1 − share + share × (first / typical)^power).

    At a power of 1 this is Gamma-Gamma's posterior mean after one purchase.
    """

    level: float = 1.0
    share: float = 1.0
    power: float
    typical: float
    least: float
    most: float
    """The curve is flat beyond the first amounts that it was made from."""
    shrinkage: float = 0.0
    """How many repeat purchases the curve counts for beside a customer's own."""

    @classmethod
    def over(cls, first: Floats, weight: Floats, power: float) -> FirstAmountCurve:
        """Return a plain power over the range of these amounts, with a level of 1."""
        typical = float(np.exp(np.average(np.log(first), weights=weight)))
        return cls(power=power, typical=typical, least=float(first.min()), most=float(first.max()))

    @classmethod
    def fitted(cls, first: Floats, later: Floats, weight: Floats) -> FirstAmountCurve:
        """Return the shape, with a level of 1, by least squares in logs, which no one buyer sways.

        It flattens as far as the rise of later amounts with the first could be chance.
        """
        from scipy.optimize import least_squares  # Slow to import, and only logs need it.

        curve = cls.over(first, weight, power=0.5)
        logs, later_logs = np.log(first / curve.typical), np.log(later)
        moments = np.cov(logs, later_logs, aweights=weight)
        by_chance = np.sqrt(moments[0, 0] * moments[1, 1] / weight.sum())
        errors = max(moments[0, 1], 0) / (by_chance + 1e-12)
        if not (trust := weight_of_gain(errors, priors.FIRST_AMOUNT_ERRORS, power=8)):
            return replace(curve, share=0.0)
        pool = np.round((logs - logs.min()) / _POOL_WIDTH).astype(int)
        sums = np.array([np.bincount(pool, weight * each) for each in (1, logs, later_logs)], float)
        size, *totals = sums[:, sums[0] > 0]
        x, y = totals / size

        def residuals(shape: Floats) -> Floats:
            gaps = y - np.log1p(shape[0] * np.expm1(shape[1] * x))
            return (gaps - np.average(gaps, weights=size)) * np.sqrt(size / size.sum())

        share, power = least_squares(residuals, [0.5, 0.5], bounds=(0, 1), ftol=1e-12).x.tolist()
        return replace(curve, share=trust * share, power=power)

    @property
    def is_flat(self) -> bool:
        return self.share == 0 or self.least == self.most

    def __call__(self, first: Floats) -> Floats:
        relative = np.clip(first, self.least, self.most) / self.typical
        return self.level * (1 - self.share + self.share * relative**self.power)


def first_amounts(customers: Customers) -> Floats:
    """Return each customer's first amount, or NaN. A summary has only one-time buyers'."""
    return np.where(customers.spend_count == 0, customers.spend_min, customers.spend_first)
