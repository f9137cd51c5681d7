"""A fitted model as users hold it: calibrated, able to score customers, and able to be saved."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, fields
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from surveyclv.data.customers import Customers
from surveyclv.data.log_start import LogStart
from surveyclv.data.survey_form import SurveyForm
from surveyclv.display import Displayed, View
from surveyclv.errors import FitError
from surveyclv.files import PathLike
from surveyclv.fitting.calibrated import CalibratedModel
from surveyclv.fitting.given import Given, customers_in, customers_like
from surveyclv.fitting.layout import Layout
from surveyclv.fitting.saved import save
from surveyclv.fitting.scoring import scored
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.forecast.benchmark import Benchmark
from surveyclv.forecast.weighting import Weighting
from surveyclv.inference.effects.estimates import Estimates
from surveyclv.inference.estimation import Estimation
from surveyclv.inference.likelihood import LogPosterior
from surveyclv.inference.profile import profile_interval
from surveyclv.inference.resolution import remedy
from surveyclv.inference.result import FittedModel
from surveyclv.model.effects import Effects
from surveyclv.valuation.valuation import Valuation


@dataclass(frozen=True, eq=False, repr=False)
class Fit(CalibratedModel, Displayed):
    """The result of `fit` or `load`. α and β are in weeks."""

    estimates: Estimates | None = None
    """What `effects` were made from. Like `evidence`, it is never saved."""

    @classmethod
    def of(
        cls,
        estimation: Estimation,
        valuation: Valuation | None,
        weighting: Weighting | None,
        benchmark: Benchmark | None = None,
        price_level: float = 1.0,
    ) -> Fit:
        """Return the fit with a valuation's calibration, and the weights that give its total."""
        fitted, customers = estimation.fitted, estimation.marginal.require_evidence().customers
        scale, level = valuation and valuation.scale, valuation and valuation.price_level
        if weighting and scale and scale.customers:
            weighting = weighting.times(float(scale.customers) / len(customers))
        own = {each.name: getattr(fitted, each.name) for each in fields(FittedModel)}
        own["saved_spend"] = vars(fitted).get("spend", fitted.saved_spend)  # If already fitted.
        return cls(
            **own,
            calibration=float(scale.buying) if scale and scale.buying else 1.0,
            price_level=price_level * float(level or 1),
            booked_spend=float(scale.spend) if scale and scale.spend and not level else None,
            weighting=weighting,
            benchmark=benchmark,
            log_start=LogStart.of(customers),
            survey_form=SurveyForm.of(customers),
            layout=Layout.of(customers),
            as_of=customers.as_of,
            estimates=estimation.estimates,
        )

    @property
    def marginal(self) -> FittedModel:
        """The model of everyone together, whatever their traits."""
        return self.estimates.marginal if self.estimates else self

    def summary(self, profile: bool = False) -> pd.DataFrame:
        """Return estimates and standard errors, with 95% intervals on request.

        The intervals are from the profile likelihood or, with effects, from the posterior.
        """
        table = pd.DataFrame({"estimate": self.params, "stderr": self.stderr}, dtype=float)
        if profile and self.estimates:
            draws = self.estimates.draws(seed=0)
            ends = {name: np.quantile(each[1:], [0.025, 0.975]) for name, each in draws.items()}
            table[["low", "high"]] = pd.DataFrame(ends).T
        elif profile:
            evidence = self.require_evidence()
            likelihood, names = evidence.likelihood, evidence.model.names
            prior = evidence.model.prior(self.specification.is_weak)
            objective = LogPosterior(likelihood, prior, likelihood.digits)
            table[["low", "high"]] = [
                profile_interval(objective, evidence.optimum, names.index(name))
                if name in names
                else (np.nan, np.nan)
                for name in self.params
            ]
        return table.rename_axis("parameter")

    def predict(
        self,
        customers: Given,
        *,
        horizon: str | timedelta = "12m",
        discount: float | str = 0.1,
        spend: float | None = None,
        margin: float | str | None = None,
        ranges: bool = False,
        **reading: Any,
    ) -> pd.DataFrame:
        """Return a row for each customer, in their order.

        `customers` may be anything that `read` takes, with its keywords. Money is left out where no
        spend is known, and value for life where it cannot be told. `ranges` adds each one's 95%
        range for the horizon, which takes the fit and their spend as known.
        """
        own, notes = self.read(customers, reading)
        table = self.score(own, Assumptions.of(horizon, discount, spend, margin), ranges=ranges)
        for note in (*notes, *table.attrs.get("notes", ())):
            warnings.warn(note, stacklevel=2)
        return table

    def score(
        self, customers: Customers, assumptions: Assumptions, ranges: bool = False
    ) -> pd.DataFrame:
        """Return the table of `predict`, for customers already read and `Assumptions` made."""
        self.require_sound()
        return scored(self, customers, assumptions, ranges=ranges)

    def read(self, source: Given, options: dict[str, Any]) -> tuple[Customers, list[str]]:
        """Return a source's customers, read as the fitted ones were unless `options` say.

        With them come notes on whatever could not be read so.
        """
        from surveyclv.ingest.options import DECLARED

        for name in options.keys() - DECLARED:
            raise TypeError(f"There is no keyword called {name}.")
        if isinstance(source, Customers):
            return customers_in(source, dict(options)), []
        effects, form = self.effects or Effects(()), self.survey_form
        options = {name: value for name, value in options.items() if value is not None}
        needed = {"covariates": effects.typed or effects.columns}

        def read(mapping: Any) -> Customers:
            given = needed | {"mapping": mapping} | options
            usual = {"by": effects.by, "recruited": form and form.recruited}
            if self.layout and given["mapping"] is None:
                usual |= {k: v for k, v in self.layout.of_the_business.items() if k not in options}
            return customers_like(source, given, **usual)

        if self.layout is None or "mapping" in options:
            return read(None), []
        return self.layout.read(source, options, read)

    def require_sound(self) -> None:
        """Raise `FitError` if a report would withhold this fit. A loaded fit always passes."""
        if self.evidence and self.cautions:
            raise FitError(f"{' '.join(self.cautions)} {remedy()}")

    def save(self, path: PathLike) -> None:
        """Write a few kilobytes of JSON, with no customer in it."""
        self.require_sound()
        save(self, path)

    @property
    def heading(self) -> str:
        title = self.specification.published.title
        fitted = f", fitted to {self.size:,} customers" if self.size else ""
        return f"{title[0].upper()}{title[1:]}{fitted}"

    def _view(self) -> View:
        return View(self.heading, self.summary(), self.notes)
