"""An analysis that rests on a fitted model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from surveyclv.analysis import scores
from surveyclv.analysis.analysis import Analysis
from surveyclv.analysis.influences import Influences
from surveyclv.analysis.sensitivity import Sensitivity, sensitivity
from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.diagnostics.agreement import Agreement
from surveyclv.diagnostics.arithmetic import check_arithmetic
from surveyclv.diagnostics.bands import check_bands
from surveyclv.diagnostics.biases import check_biases
from surveyclv.diagnostics.check import Check
from surveyclv.diagnostics.goodness import check_goodness
from surveyclv.diagnostics.lapsing import check_lapsing
from surveyclv.diagnostics.origins import check_origins
from surveyclv.diagnostics.sampling import check_sampling
from surveyclv.diagnostics.verification import Verification
from surveyclv.fitting.fit import Fit
from surveyclv.fitting.saved import describe
from surveyclv.fitting.scoring import scored
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.forecast.fitted import ScoredSample
from surveyclv.forecast.forecast import Forecast
from surveyclv.forecast.intake import Intake
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.groups.effects import effects_table
from surveyclv.groups.grouping import Grouping
from surveyclv.groups.parts import GroupScores
from surveyclv.groups.waves import fitted_waves
from surveyclv.inference.draws import Draws
from surveyclv.inference.estimation import Estimation, estimate
from surveyclv.inference.known import Known
from surveyclv.inference.result import FittedModel
from surveyclv.model.spend import SpendModel
from surveyclv.threads import single_threaded
from surveyclv.valuation.valuation import PRIOR_DECIDES, Valuation


@dataclass(frozen=True, eq=False, repr=False)
class FittedAnalysis(Analysis):
    estimation: Estimation

    @cached_property
    def sample(self) -> ScoredSample:
        return ScoredSample(self.estimation, self.assumptions, self.known, self.seed)

    @cached_property
    def fit(self) -> Fit:
        if self.withheld:
            return Fit.of(self.estimation, None, None)
        own = self.sample
        return Fit.of(own.estimation, self.valuation, own.weighting, own.benchmark, own.price_level)

    @property
    def marginal(self) -> FittedModel:
        """The model of everyone together, whatever their traits."""
        return self.estimation.marginal

    @property
    def spend_model(self) -> SpendModel | None:
        return self.marginal.spend

    @property
    def withheld(self) -> str | None:
        if not self.marginal.cautions:
            return None
        bands = check_bands(self.marginal, self.is_survey)
        return f"{bands.finding} {bands.advice}"

    @cached_property
    def parameters(self) -> pd.DataFrame:
        table, draws, errors = self.fit.summary(), self._draws, self._forecast.errors
        points = errors.at_points(np.exp(draws.points).T)
        figures = {name: points[place] for place, name in enumerate(draws.model.names)}
        shares = {name: draws.prior_share(each.by_chance) for name, each in figures.items()}
        figures |= {name: errors.by_chance(d[0], d[1:]) for name, d in self._given_traits.items()}
        shown = Uncertain.stacked([figures[name] for name in table.index])
        _, table["low"], table["high"] = shown.bounds()
        table["from_prior"] = [shares.get(name, 0) > PRIOR_DECIDES for name in table.index]
        return table

    @cached_property
    def effects(self) -> pd.DataFrame | None:
        if not (self.fit.estimates and self.customers.covariates):
            return None
        return effects_table(self.fit.estimates.design, self._given_traits)

    @cached_property
    def _given_traits(self) -> dict[str, Floats]:
        return self.fit.estimates.draws(self.seed) if self.fit.estimates else {}

    @cached_property
    def agreement(self) -> Agreement:
        return Agreement.of(self.marginal)

    @cached_property
    def verification(self) -> Verification:
        return Verification.of(self.marginal)

    @property
    def sensitivity(self) -> dict[str, dict[str, dict[str, float]]]:
        return self._sensitivity.estimates

    @cached_property
    def scores(self) -> pd.DataFrame:
        self.fit.require_sound()
        return scored(self.fit, self.customers, self.assumptions, True, known=self.sample.scores)

    @cached_property
    def grid(self) -> pd.DataFrame:
        self.fit.require_sound()
        return scores.grid(self.fit, self.assumptions)

    def _own_dict(self) -> dict[str, Any]:
        content = describe(self.fit) | super()._own_dict()
        content["mpmath_check"] = asdict(self.verification)
        if not self.withheld:
            content["intervals"] = self.parameters[["low", "high"]].to_dict("index")
        return content

    @property
    def _forecast(self) -> Forecast:
        return self.sample.forecast

    @cached_property
    def _intake(self) -> Intake | None:
        return None if self.is_only_a_sample else Intake.of(self.sample)

    @property
    def _draws(self) -> Draws:
        return self.sample.population.draws

    @cached_property
    @single_threaded
    def _influences(self) -> Influences:
        return Influences.of(self.marginal, self.valuation)

    @property
    def _books_gap(self) -> Uncertain | None:
        return self._influences.books_gap or super()._books_gap

    @cached_property
    @single_threaded
    def _sensitivity(self) -> Sensitivity:
        return sensitivity(self.marginal, self.valuation)

    def _work_for(self, assumptions: Assumptions) -> dict[str, object]:
        kept, sample = super()._work_for(assumptions), self.sample.assuming(assumptions)
        kept |= {"sample": sample, "_samples": self._samples}
        if np.array_equal(sample.timeline.months, self.sample.timeline.months):
            return kept | {"_groupings": self._groupings}
        kept.pop("_intake", None)
        return kept

    @cached_property
    def _samples(self) -> dict[Customers, ScoredSample]:
        """Earlier waves that were fitted alone. Analyses on other terms share them."""
        return {}

    @cached_property
    def _groupings(self) -> dict[str, Grouping]:
        """How segments and waves differ, which analyses with the same timeline share."""
        return {}

    def _parameter_draws(self) -> dict[str, Floats]:
        found = dict(zip(self._draws.model.names, np.exp(self._draws.posterior).T, strict=True))
        found |= {name: each[1:] for name, each in self._given_traits.items()}
        return {name: found[name] for name in self.fit.params}

    def _valued_alone(self, customers: Customers) -> Valuation:
        known = Known(growth=self.known.growth, as_of=customers.as_of)
        sample = self._samples.get(customers) or self._scored(customers, known)
        self._samples[customers] = sample = sample.assuming(self.assumptions)
        return Valuation.of(sample.forecast, self.assumptions, known)

    def _valued(self, customers: Customers) -> Valuation:
        forecast = self._scored(customers, self.known).forecast
        return Valuation.of(forecast, self.assumptions, self.known)

    def _scored(self, customers: Customers, known: Known) -> ScoredSample:
        estimation = estimate(replace(customers, segment=None, covariates={}), known, self.choice)
        Fit.of(estimation, None, None).require_sound()
        return ScoredSample(estimation, self.assumptions, known, self.seed)

    def _group_scores(self, codes: Ints) -> GroupScores | None:
        return GroupScores.of(self.sample, codes)

    def _grouped(self, codes: Ints) -> Grouping:
        assert self.fit.estimates
        if "segments" not in self._groupings:
            self._groupings["segments"] = Grouping.of_fit(self.fit.estimates, codes, self.sample)
        return self._groupings["segments"]

    def _grouped_waves(self, joined: Customers, codes: Ints) -> Grouping:
        if "waves" not in self._groupings:
            self._groupings["waves"] = fitted_waves(self.sample, joined, codes)
        return self._groupings["waves"]

    def _own_checks(self) -> Iterator[Check]:
        yield check_goodness(self.agreement, self.is_survey)
        bands = check_bands(self.marginal, self.is_survey)
        if self.is_survey or bands.gravity:
            yield bands
        if not self.withheld:
            yield from check_lapsing(self.marginal, self._forecast, self.is_survey)
            yield from check_biases(self.marginal) if self.is_survey else ()
            yield from check_origins(self.customers, self._valued)
            yield from check_sampling(self._draws)
        yield from check_arithmetic(self.verification)

    def _own_notes(self) -> Iterator[str]:
        yield from self.fit.assumes
        yield from self.fit.effects.unknowns(self.customers) if self.fit.effects else ()
        yield from () if self.withheld else self._influences.notes
        for doubt, reason in {} if self.withheld else self._sensitivity.failures.items():
            yield f'The what-if "{doubt}" has no figures. {reason}'
