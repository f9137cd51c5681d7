"""An analysis that rests on a fitted model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from surveyclv.analysis import scores
from surveyclv.analysis.analysis import Analysis, whatever_the_terms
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
from surveyclv.forecast.newcomer import chance_error
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.groups.effects import effects_table
from surveyclv.groups.grouping import Grouping
from surveyclv.groups.parts import GroupScores
from surveyclv.groups.waves import fitted_waves
from surveyclv.inference.draws import Draws
from surveyclv.inference.estimation import Estimation, estimate
from surveyclv.inference.known import Known
from surveyclv.inference.result import FittedModel
from surveyclv.model.recent import Level
from surveyclv.model.spend import SpendModel
from surveyclv.threads import single_threaded
from surveyclv.valuation.valuation import PRIOR_DECIDES, Valuation


@dataclass(frozen=True, eq=False, repr=False)
class FittedAnalysis(Analysis):
    sample: ScoredSample

    @property
    def estimation(self) -> Estimation:
        return self.sample.estimation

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

    @property
    @whatever_the_terms
    def agreement(self) -> Agreement:
        return Agreement.of(self.marginal)

    @property
    @whatever_the_terms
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

    def with_terms(self, assumptions: Assumptions, new_customers: float | None) -> Self:
        found = super().with_terms(assumptions, new_customers)
        return replace(found, sample=self.sample.assuming(assumptions))

    def _own_dict(self) -> dict[str, Any]:
        content = describe(self.fit) | super()._own_dict()
        content["mpmath_check"] = asdict(self.verification)
        if not self.withheld:
            content["intervals"] = self.parameters[["low", "high"]].to_dict("index")
        return content

    @property
    def _forecast(self) -> Forecast:
        return self.sample.forecast

    @property
    def _intake(self) -> Intake | None:
        if self.is_only_a_sample:
            return None
        return self._once(("intake", self._months), partial(Intake.of, self.sample))

    @property
    def _draws(self) -> Draws:
        return self.sample.population.draws

    @cached_property
    @single_threaded
    def _influences(self) -> Influences:
        return Influences.of(self.sample, self.valuation)

    @property
    def _books_gap(self) -> Uncertain | None:
        if not self.known.ledger:
            return None
        return self._influences.books_gap or super()._books_gap

    @cached_property
    @single_threaded
    def _sensitivity(self) -> Sensitivity:
        return sensitivity(self.marginal, self.valuation)

    @property
    def _months(self) -> bytes:
        """The timeline, as a key for work that depends on no other term."""
        return self.sample.timeline.months.tobytes()

    def _parameter_draws(self) -> dict[str, Floats]:
        found = dict(zip(self._draws.model.names, np.exp(self._draws.posterior).T, strict=True))
        found |= {name: each[1:] for name, each in self._given_traits.items()}
        return {name: found[name] for name in self.fit.params}

    def _valued_alone(self, customers: Customers) -> Valuation:
        known = Known(growth=self.known.growth, as_of=customers.as_of)
        sample = self._once(customers, partial(self._scored, customers, known))
        self._shared[customers] = sample = sample.assuming(self.assumptions)
        return Valuation.of(sample.forecast, self.assumptions, known)

    def _newcomer_alone(self, customers: Customers) -> Level:
        """Return a new customer's purchases in five years, by some of the customers alone."""
        sample = replace(self._scored(customers, self.known), seed=None)
        new = Valuation.of(sample.forecast, self.assumptions, self.known).new
        assert new
        return Level(1 + float(new.total("purchases_5y")), chance_error(sample.estimation.marginal))

    def _scored(self, customers: Customers, known: Known) -> ScoredSample:
        plain = replace(customers, segment=None, covariates={})
        estimation = estimate(plain, known, self.choice, self.assumptions.spend)
        Fit.of(estimation, None, None).require_sound()
        return ScoredSample(estimation, self.assumptions, known, self.seed)

    def _group_scores(self, codes: Ints) -> GroupScores | None:
        return GroupScores.of(self.sample, codes)

    def _grouped(self, codes: Ints) -> Grouping:
        assert self.fit.estimates
        work = partial(Grouping.of_fit, self.fit.estimates, codes, self.sample)
        return self._once(("segments", self._months), work)

    def _grouped_waves(self, joined: Customers, codes: Ints) -> Grouping:
        work = partial(fitted_waves, self.sample, joined, codes)
        return self._once(("waves", self._months), work)

    def _own_checks(self) -> Iterator[Check]:
        yield check_goodness(self.agreement, self.is_survey)
        bands = check_bands(self.marginal, self.is_survey)
        if self.is_survey or bands.gravity:
            yield bands
        if not self.withheld:
            yield from check_lapsing(self.marginal, self._forecast, self.is_survey)
            yield from check_biases(self.marginal) if self.is_survey else ()
            yield from check_origins(self.customers, self._newcomer_alone)
            yield from check_sampling(self._draws)
        yield from check_arithmetic(self.verification)

    def _own_notes(self) -> Iterator[str]:
        yield from self.fit.assumes
        yield from self.fit.effects.unknowns(self.customers) if self.fit.effects else ()
        yield from () if self.withheld else self._influences.notes
        for doubt, reason in {} if self.withheld else self._sensitivity.failures.items():
            yield f'The what-if "{doubt}" has no figures. {reason}'
