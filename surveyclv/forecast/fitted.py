"""The forecast that follows from a model and its draws."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.forecast.benchmark import Benchmark
from surveyclv.forecast.booked import Booked
from surveyclv.forecast.drift import DRIFT_SOURCES, Drift
from surveyclv.forecast.forecast import Forecast, Spend
from surveyclv.forecast.newcomer import latest_cohorts, newcomer_repeats
from surveyclv.forecast.period_drift import drifting
from surveyclv.forecast.population import Population
from surveyclv.forecast.scores import Scores, fitted_scores
from surveyclv.forecast.stream import Stream
from surveyclv.forecast.timeline import Timeline
from surveyclv.forecast.track_record import booked_drift, track_record
from surveyclv.forecast.uncertain import ErrorModel, Uncertain
from surveyclv.forecast.weighting import Weighting
from surveyclv.inference.draws import Draws
from surveyclv.inference.estimation import Estimation
from surveyclv.inference.known import Known
from surveyclv.inference.weights import variances
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.processes.process import Span
from surveyclv.units import MONTH, WEEK, YEAR

_WHATEVER_THE_RATE = ("population", "drift", "_own_spend", "price_level")


def forecast_of(
    population: Population,
    mean: Scores,
    timeline: Timeline,
    customers: Customers,
    known: Known,
    spend: Spend | None,
    spend_by_period: Floats | None = None,
    drift: Drift = Drift(),  # noqa: B008  # It is immutable.
) -> Forecast:
    """Return the forecast for a population whose `mean` scores are for the timeline's spans."""
    draws, errors = population.draws, population.errors
    model, shapes = draws.model, population.shapes(tuple(timeline.months.tolist()))

    def stream(purchases: Floats, pattern: Uncertain, is_new: bool) -> Stream:
        totals = dict(zip(timeline.spans, purchases.tolist(), strict=True))
        if isinstance(model.process, PeriodProcess):
            return Stream.of(timeline, totals, pattern, None)
        pattern = pattern * drift.lasting(errors, timeline.middles, is_new)
        return Stream.of(timeline, totals, pattern, None if is_new else drift)

    newcomer = newcomer_repeats(model, draws.estimate, list(timeline.spans.values()))
    active, booked = shapes.active, shapes.booked
    if known.ledger and not booked:
        booked = Booked.of_log(customers, known, errors, spend.typed if spend else None)
    return Forecast(
        customers,
        errors,
        stream(mean.purchases, shapes.existing, is_new=False),
        stream(newcomer, shapes.new, True).times(drift.latest_cohorts.value),
        spend,
        (active * (mean.p_alive / max(float(active), 1e-300))).clip(high=1),
        shapes.retention,
        shapes.ever_bought,
        population.bought_last_year() if known.active_customers else None,
        booked,
        population.covers_only_current,
        spend_by_period,
        draws,
        shapes.bought_again.with_odds_times(drift.cohorts(errors) * drift.latest_cohorts.value),
    )


def needs_benchmark(estimation: Estimation) -> bool:
    """Return whether any effects only share out the total. Covariates in records may change it."""
    customers = estimation.marginal.require_evidence().customers
    return bool(estimation.estimates) and (customers.design.is_survey or not customers.covariates)


@dataclass(frozen=True, eq=False)
class ScoredSample:
    """The customers that a model was fitted to, with their scores and the forecast they give."""

    estimation: Estimation
    assumptions: Assumptions
    known: Known
    seed: int | None
    """The seed of the draws behind the ranges. None gives the estimates alone."""

    @property
    def customers(self) -> Customers:
        return self.estimation.marginal.require_evidence().customers

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline.of(self.assumptions, self.estimation.marginal.has_lifetime)

    @cached_property
    def scores(self) -> Scores:
        """Each customer's scores, for the timeline's spans."""
        return self.benchmark(self._by_traits, self._spans) if self.benchmark else self._by_traits

    @cached_property
    def benchmark(self) -> Benchmark | None:
        if not needs_benchmark(self.estimation):
            return None
        weight = self._matching(self._together)(self.customers, self._together)
        return Benchmark.matching(self._by_traits, self._together, weight, self._spans)

    @cached_property
    def _by_traits(self) -> Scores:
        return fitted_scores(self.estimation.fitted, self.customers, self._spans)

    @cached_property
    def _together(self) -> Scores:
        """The scores that set the total."""
        if not needs_benchmark(self.estimation):
            return self._by_traits
        return fitted_scores(self.estimation.marginal, self.customers, self._spans)

    @property
    def _spans(self) -> list[Span]:
        return list(self.timeline.spans.values())

    @cached_property
    def spend(self) -> Floats | None:
        """Each customer's expected amount of one purchase."""
        if typed := self.assumptions.spend:
            return self.estimation.fitted.spend_of(self.customers, typed)
        return None if self._own_spend is None else self._own_spend * self.price_level

    @cached_property
    def price_level(self) -> float:
        """The factor on customers' own amounts that gives the next year today's mean order."""
        fitted, year = self.estimation.fitted, Span(YEAR / WEEK)
        if fitted.specification.is_named or not self.customers.history:
            return 1.0
        if not ((model := fitted.spend) and model.recent_mean) or (own := self._own_spend) is None:
            return 1.0
        scores, weight = self.scores, self.customers.weight
        if self._spans[0] != year:
            scores = fitted_scores(self.estimation.fitted, self.customers, [year])
        mean = np.average(own, weights=weight * scores.purchases[0] + 1e-300)
        return float(model.recent_mean / mean) if mean else 1.0

    @cached_property
    def _own_spend(self) -> Floats | None:
        return self.estimation.fitted.spend_of(self.customers)

    @cached_property
    def population(self) -> Population:
        marginal = self.estimation.marginal
        evidence = marginal.require_evidence()
        draws, errors = Draws.at(evidence.model, evidence.optimum.point), ErrorModel()
        if self.seed is not None:
            draws = Draws.of(marginal, self.seed)
            errors = ErrorModel(draws.sources, DRIFT_SOURCES, len(draws.posterior), self.seed)
        noise = variances(evidence.customers, evidence.places)
        return Population(draws, errors, evidence.kinds, noise, self.known.counts_lapsed)

    @cached_property
    def mean(self) -> Scores:
        """The scores of the population's average customer."""
        if self.population.is_the_sample:
            return self._together.mean(self.customers.weight)
        return self.population.mean_scores(self._spans)

    @cached_property
    def weighting(self) -> Weighting:
        """The weights under which the customers' scores average to the population's `mean`."""
        return self._matching(self.scores)

    def _matching(self, scores: Scores) -> Weighting:
        if self.population.is_the_sample:
            return Weighting.even(self.customers)
        return Weighting.matching(self.customers, scores, self.mean, self._spans)

    @cached_property
    def drift(self) -> Drift:
        fit = self.estimation.marginal
        misses = [] if self.seed is None else track_record(fit)
        drift = Drift.after(misses) if misses else booked_drift(self.known.books)
        return replace(drift, latest_cohorts=latest_cohorts(fit))

    def assuming(self, assumptions: Assumptions) -> ScoredSample:
        """Return the sample and its work so far, on other terms with the same horizon and spend."""
        kept = {name: getattr(self, name) for name in _WHATEVER_THE_RATE if name in vars(self)}
        if assumptions.discount == self.assumptions.discount:
            kept = {name: each for name, each in vars(self).items() if name != "assumptions"}
        found = replace(self, assumptions=assumptions)
        vars(found).update(kept)
        return found

    @cached_property
    def forecast(self) -> Forecast:
        errors, own, model = self.population.errors, self.spend, self.estimation.fitted.spend
        spend = (
            None if own is None else Spend.flat(errors.certain(own.mean()), self.assumptions.spend)
        )
        by_period = None
        if own is not None and model and not self.assumptions.spend:
            purchases = self.scores.purchases * self.weighting(self.customers, self.scores)
            by_span = dict(zip(self.timeline.spans, purchases, strict=True))
            spend = Spend.of(errors, model, self.customers, own, by_span, self.assumptions)
            by_period = self._spend_by_period(own, by_span["purchases_5y"])
        forecast = forecast_of(
            self.population,
            self.mean,
            self.timeline,
            self.customers,
            self.known,
            spend,
            by_period,
            self.drift,
        )
        process = self.estimation.marginal.by_period
        return drifting(forecast, process) if process and self.seed is not None else forecast

    def _spend_by_period(self, own: Floats, purchases: Floats) -> Floats | None:
        if self.seed is None or self.population.pool is None or not np.ptp(own):
            return None
        places = self.estimation.marginal.require_evidence().places
        weight = np.bincount(places, purchases + 1e-100) * 1.0
        by_kind = np.bincount(places, purchases * own) / weight
        return self.population.mean_by_period(by_kind, weight, self.timeline.months * MONTH)
