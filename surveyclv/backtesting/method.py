"""One way of forecasting, and what it said at a cutoff."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.backtesting.period_split import PeriodSplit
from surveyclv.backtesting.split import Split
from surveyclv.errors import SurveyCLVError
from surveyclv.fitting.fit import Fit
from surveyclv.forecast.scores import fitted_scores
from surveyclv.model.processes.process import Span
from surveyclv.units import WEEK
from surveyclv.valuation.figures import Estimate

AnySplit: TypeAlias = Split | PeriodSplit


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    title: str
    notes: tuple[str, ...] = ()
    purchases: Floats | None = None
    """Each customer's forecast. Where a method has no forecast at all, a note says why."""
    spend: Floats | None = None
    """Each customer's expected spend on one purchase."""
    fit: Fit | None = None
    is_naive: bool = False
    """Whether it is fitted to `Split.naive`."""
    total: Estimate | None = None
    """Everyone's purchases with their ranges, which only the default method has."""
    business: Mapping[str, Estimate] = field(default_factory=dict)
    """The whole business's figures, which also only the default method has."""

    @property
    def forecast(self) -> float:
        """Everyone's purchases, or NaN."""
        if self.total:
            return self.total.estimate
        return math.nan if self.purchases is None else float(self.purchases.sum())

    def seen(self, split: AnySplit) -> Bools | slice:
        """Return which customers the method is fitted to: if naive, only those on record."""
        return split.recorded > 0 if self.is_naive and isinstance(split, Split) else slice(None)

    def by(self, fit: Fit, split: AnySplit) -> Method:
        """Return the method with a fit's forecasts for the holdout."""
        scores = fitted_scores(
            fit, fit.require_evidence().customers, [Span(split.days_after / WEEK)]
        )
        purchases = np.zeros(len(split.customers))
        purchases[self.seen(split)] = scores.purchases[0]
        return replace(self, purchases=purchases, fit=fit)

    def refused(self, error: SurveyCLVError) -> Method:
        """Return the method with no forecast, and the error as its note."""
        return replace(self, notes=(f"It could not be fitted. {error}",))
