"""An analysis of a survey that shows how often people buy, but not how long they stay."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from surveyclv.analysis.analysis import Analysis
from surveyclv.analysis.retention import QUESTION, by_retention
from surveyclv.analysis.scores import stated_scores
from surveyclv.arrays import Ints
from surveyclv.data.customers import Customers
from surveyclv.diagnostics.check import Check
from surveyclv.errors import FitError
from surveyclv.fitting.fit import Fit
from surveyclv.forecast.forecast import Forecast
from surveyclv.forecast.stated import PacedSample
from surveyclv.groups.effects import effects_table
from surveyclv.groups.grouping import Grouping
from surveyclv.inference.effects.estimates import named
from surveyclv.inference.effects.means import effects_on_mean
from surveyclv.inference.known import Known
from surveyclv.model.spend import SpendModel
from surveyclv.options import option
from surveyclv.valuation.valuation import Valuation


@dataclass(frozen=True, eq=False, repr=False)
class StatedAnalysis(Analysis):
    retention: float | None
    is_count_unused: bool
    """Whether a count of everyone who ever bought was given, which cannot scale these figures."""

    @property
    def fit(self) -> Fit:
        _unfitted()

    @property
    def parameters(self) -> pd.DataFrame:
        _unfitted()

    @property
    def grid(self) -> pd.DataFrame:
        _unfitted()

    @cached_property
    def scores(self) -> pd.DataFrame:
        return stated_scores(self.sample, self.valuation)

    @cached_property
    def by_retention(self) -> pd.DataFrame:
        return by_retention(self.valuation)

    @cached_property
    def sample(self) -> PacedSample:
        return PacedSample(self.customers, self.assumptions, self.known, self.retention, self.seed)

    @cached_property
    def effects(self) -> pd.DataFrame | None:
        sample, rng = self.sample, np.random.default_rng([self.seed, 0])
        if not (self.customers.covariates and (design := sample.design)):
            return None
        draws = {
            kind: posterior.with_draws(rng)[:, 1:]
            for kind, amounts in (("purchase", sample.paces), ("spend", sample.amounts))
            if (posterior := effects_on_mean(design, amounts))
        }
        return effects_table(design, named(design, draws))

    def _own_dict(self) -> dict[str, Any]:
        table = self.by_retention.reset_index().to_dict("records")
        return super()._own_dict() | {"retention": self.retention, "by_retention": table}

    @property
    def spend_model(self) -> SpendModel | None:
        return self.sample.spend_model

    @property
    def _forecast(self) -> Forecast:
        return self.sample.forecast

    def _valued_alone(self, customers: Customers) -> Valuation:
        return Valuation.of(self._paced(customers).forecast, self.assumptions, Known())

    def _paced(self, customers: Customers) -> PacedSample:
        return PacedSample(customers, self.assumptions, Known(), self.retention, self.seed)

    def _grouped(self, codes: Ints) -> Grouping:
        return Grouping.of_paces(self.sample, codes, is_pooled=True)

    def _grouped_waves(self, joined: Customers, codes: Ints) -> Grouping:
        return Grouping.of_paces(self._paced(joined), codes, is_pooled=False)

    def _own_checks(self) -> Iterator[Check]:
        if self.retention is None:
            finding = "The answers do not show how long customers stay, so no lifetime is given."
            advice = (
                f"Ask “{QUESTION}”, or give the share that you keep each year with "
                f"{option('retention')}."
            )
            yield Check("Retention", "caution", finding, advice)

    def _own_notes(self) -> Iterator[str]:
        yield "Purchases are at the stated pace. A vague answer lies between its neighbours."
        if design := self.sample.design:
            yield from design.effects.unknowns(self.customers)
        if self.retention is not None:
            yield (
                f"{self.retention:.0%} of customers are taken to stay at the end of each year. "
                f"That is your figure, and no range allows for it. “{QUESTION}” would show it."
            )
        if self.is_count_unused:
            yield (
                f"{option('customer_count')} is not used: these answers do not show how many of "
                f"all who ever bought still do. Give {option('active_customers')} for a total."
            )


def _unfitted() -> NoReturn:
    raise FitError("No model is fitted to a stated pace. See `figures` and `by_retention`.")
