"""How far a real business strays from any fit to its past."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from surveyclv.arrays import Floats, Real
from surveyclv.forecast.uncertain import ErrorModel, Uncertain
from surveyclv.model import priors
from surveyclv.units import MONTH

DRIFT, SWINGS = "the business changing", "busy and quiet months"
COHORTS = "new customers differing from earlier ones"
DRIFT_SOURCES = (DRIFT, COHORTS, SWINGS)


class Miss(NamedTuple):
    days: int
    """The horizon."""
    error: float
    """The log of the forecast over what was bought."""


@dataclass(frozen=True)
class Drift:
    """Its factors are 1 in an error model that lacks its `DRIFT_SOURCES`."""

    unsteadiness: float = priors.UNTRIED
    """Against the usual business's."""

    @classmethod
    def after(cls, misses: Sequence[Miss]) -> Drift:
        """Return the drift of a business whose own earlier forecasts missed by so much."""
        if not misses:
            return cls()
        months, errors = np.array([(miss.days / MONTH, miss.error) for miss in misses]).T
        # Drift grows as the root of time, and so averages two thirds of its last size.
        usual = np.hypot(
            priors.SWING.sd / months**0.5, priors.DRIFT.sd * (months / 12) ** 0.5 / 1.5
        )
        logs, (of_misses, of_businesses) = np.linspace(-2.5, 1.5, 41), priors.DRIFT_TAILS
        fits = _student(errors / usual / np.exp(logs[:, None]), of_misses) - logs[:, None]
        prior = _student(logs / priors.UNSTEADINESS.sd, of_businesses)
        return cls(float(np.exp(softmax(prior + priors.MISS_WEIGHT * fits.sum(axis=1)) @ logs)))

    def lasting(self, errors: ErrorModel, months: Floats, is_new: bool) -> Uncertain:
        """Return the factor on the purchases that are made so many months from now."""
        # A few steady months say less of the years ahead than of the next few months.
        size = self.unsteadiness**0.5
        years = np.minimum(months / 12, priors.DRIFT_YEARS)
        change = _factor(errors, DRIFT, priors.DRIFT, size * np.sqrt(years))
        return change * _factor(errors, COHORTS, priors.COHORT, size) if is_new else change

    def swings(self, errors: ErrorModel, months: float) -> Uncertain:
        """Return the factor on all of existing customers' purchases in so many months."""
        return _factor(errors, SWINGS, priors.SWING, self.unsteadiness / max(months, 0.5) ** 0.5)


def _factor(errors: ErrorModel, source: str, prior: priors.LogNormal, size: Real) -> Uncertain:
    return errors.factor(source, size * prior.sd, size * prior.sd * prior.upside)


def _student(z: Floats, freedom: float) -> Floats:
    """Return the log-density, up to a constant, of a Student's t with curvature 1 at 0."""
    return -(freedom + 1) * np.log1p(z**2 / (freedom + 1)) / 2
