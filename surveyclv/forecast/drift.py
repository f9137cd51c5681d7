"""How far a real business strays from any fit to its past."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from surveyclv.arrays import Floats
from surveyclv.forecast.uncertain import ErrorModel, Uncertain
from surveyclv.model import priors
from surveyclv.model.recent import Level
from surveyclv.units import MONTH

DRIFT, SWINGS = "the business changing", "busy and quiet months"
COHORTS = "new customers differing from earlier ones"
PRICES, NEW_PRICES = "the size of orders changing", "new customers spending more or less"
WINNING = "winning more customers or fewer"
BOOKED_SPEND = "stated spend differing from the books'"
DRIFT_SOURCES = (DRIFT, COHORTS, SWINGS, PRICES, NEW_PRICES, WINNING, BOOKED_SPEND)
UNSEEN = Level(1.0, 0.0)
"""The level of the latest cohorts, where the data do not tell them from earlier ones."""


class Miss(NamedTuple):
    days: int
    """The forecast's horizon, in days."""
    error: float
    """The log of the forecast over what was bought."""


@dataclass(frozen=True)
class Drift:
    """Process error: factors on a forecast. They are 1 without the `DRIFT_SOURCES`."""

    unsteadiness: float = 1.0
    """The size of this business's drift, over that of the usual one."""
    latest_cohorts: Level = UNSEEN
    """The latest cohorts' repeat purchases, over those that the model expects."""
    covers_newcomers: bool = True
    """Whether `unsteadiness` holds for new customers. Steady books say little of them."""

    @classmethod
    def after(cls, misses: Sequence[Miss]) -> Drift:
        """Return the drift of a business whose own earlier forecasts missed by so much."""
        if not misses:
            return cls()
        months, errors = np.array([(miss.days / MONTH, miss.error) for miss in misses]).T
        drift, swing = priors.USUAL_MISS
        usual = np.hypot(swing / months**0.5, drift * (months / 12) ** 0.5)
        logs, (of_misses, of_businesses) = np.linspace(-2.5, 1.5, 41), priors.DRIFT_TAILS
        fits = _student(errors / usual / np.exp(logs[:, None]), of_misses) - logs[:, None]
        prior = _student(logs / priors.UNSTEADINESS.sd, of_businesses)
        return cls(float(np.exp(softmax(prior + priors.MISS_WEIGHT * fits.sum(axis=1)) @ logs)))

    def lasting(self, errors: ErrorModel, months: Floats, is_new: bool) -> Uncertain:
        """Return the factor on the purchases that are made so many months from now."""
        # A few steady months say less of the years ahead than of the next few months.
        size = self._unsteadiness(is_new) ** 0.5
        years = np.minimum(months / 12, priors.DRIFT_YEARS)
        change = errors.factor(DRIFT, priors.DRIFT * size * np.sqrt(years))
        return change * self.cohorts(errors) if is_new else change

    def cohorts(self, errors: ErrorModel) -> Uncertain:
        """Return the factor on all of a new customer's repeat purchases."""
        size = priors.COHORT * self._unsteadiness(is_new=True) ** 0.5
        return errors.factor(COHORTS, np.hypot(size, self.latest_cohorts.error))

    def winning(self, errors: ErrorModel, months: Floats, expected: Floats) -> Uncertain:
        """Return the factor on the `expected` new customers of stretches so many months away."""
        size = np.sqrt(priors.WINNING**2 * self.unsteadiness + 1 / (1 + expected))
        return self.lasting(errors, months, is_new=False) * errors.factor(WINNING, size)

    def swings(self, errors: ErrorModel, months: float) -> Uncertain:
        """Return the factor on all of existing customers' purchases in so many months."""
        return errors.factor(SWINGS, priors.SWING * self.unsteadiness / max(months, 0.5) ** 0.5)

    def _unsteadiness(self, is_new: bool) -> float:
        return 1.0 if is_new and not self.covers_newcomers else self.unsteadiness


def price_drift(errors: ErrorModel, months: float | None) -> Uncertain:
    """Return the factor on the mean order over so many months, or else on a new customer's."""
    # Today's prices are the last year's, and so already half a year old.
    years = (1 + (months or 12) / 12) / 2
    change = errors.factor(PRICES, priors.PRICES * years**0.5)
    return change if months else change * errors.factor(NEW_PRICES, priors.NEW_PRICES)


def _student(z: Floats, freedom: float) -> Floats:
    """Return the log-density, up to a constant, of a Student's t with curvature 1 at 0."""
    return -(freedom + 1) * np.log1p(z**2 / (freedom + 1)) / 2
