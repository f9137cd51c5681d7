"""Whether remembered purchase counts agree with the dates, which people remember better."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from surveyclv.inference.fitting import refit
from surveyclv.inference.prior import Prior
from surveyclv.inference.result import Fit
from surveyclv.inference.search import objective
from surveyclv.models.process import Span
from surveyclv.numerics.overlap import EXACT
from surveyclv.units import WEEK, YEAR
from surveyclv.valuation.cohorts import cohorts

_SURPRISING = 0.01
_MATERIAL = 1.1


@dataclass(frozen=True)
class CountComparison:
    with_counts: Fit
    dates_only: Fit
    p_value: float
    ratio: float
    """Next year's purchases with the counts, over the same without."""

    @classmethod
    def of(cls, fit: Fit) -> CountComparison | None:
        """Hausman's test: do the counts pull the fit to where the dates say that it cannot be?"""
        evidence = fit.require_evidence()
        if fit.model != "interval" or not evidence.likelihood.customers.has_count.any():
            return None
        dates_only = refit(fit, counts=False)
        dates = dates_only.require_evidence()
        prior = Prior(dates.likelihood.names) if fit.prior == "weak" else None
        pulled, _ = objective(dates.likelihood, prior, EXACT, False)(evidence.peak.point[None])
        statistic = max(2 * (dates.peak.value - pulled[0]), 0)

        # The statistic is a sum of χ² terms, each weighted by the share of information in one
        # direction that comes from the counts. Satterthwaite's approximation gives its tail.
        from_dates = np.linalg.pinv(evidence.peak.curvature) @ dates.peak.curvature
        weights = (1 - np.linalg.eigvals(from_dates).real).clip(0.05, 1)
        scale = weights @ weights / weights.sum()
        p_value = float(chdtrc(weights.sum() / scale, statistic / scale))

        population = cohorts(dates.likelihood.customers, 24)
        with_counts, without = (
            each.outlook.on(population).purchases([Span(YEAR / WEEK)])[0, 0] @ population.weight
            for each in (fit, dates_only)
        )
        return cls(fit, dates_only, p_value, float(with_counts / max(without, 1e-300)))

    @property
    def conflict(self) -> bool:
        return self.p_value < _SURPRISING and not 1 / _MATERIAL < self.ratio < _MATERIAL
