"""The estimates alone under another fit of the same customers, at the same spend."""

from __future__ import annotations

from surveyclv.forecast.drift import Drift
from surveyclv.forecast.fitted import forecast_of
from surveyclv.forecast.newcomer import latest_cohorts
from surveyclv.forecast.population import Population
from surveyclv.forecast.timeline import Timeline
from surveyclv.forecast.uncertain import ErrorModel
from surveyclv.inference.draws import Draws
from surveyclv.inference.result import FittedModel
from surveyclv.valuation.scale import Scale
from surveyclv.valuation.valuation import Valuation


def what_if(valuation: Valuation, other: FittedModel, are_forgetful: bool = False) -> Valuation:
    """Return the valuation under another fit.

    With `are_forgetful`, the buyers who did not answer said that they never bought.
    """
    evidence, errors, known = other.require_evidence(), ErrorModel(), valuation.known
    draws = Draws.at(evidence.model, evidence.optimum.point)
    population = Population(draws, errors, evidence.kinds, covers_lapsed=known.counts_lapsed)
    timeline = Timeline.of(valuation.assumptions, other.has_lifetime)
    stated = valuation.forecast.spend
    mean = population.mean_scores(list(timeline.spans.values()))
    spend = stated and stated.mapped(lambda _, each: errors.certain(float(each)))
    drift = Drift(latest_cohorts=latest_cohorts(other))
    forecast = forecast_of(
        population, mean, timeline, evidence.customers, known, spend, drift=drift
    )
    reply_rate = population.reply_rate if are_forgetful and known.population else 1.0
    return Valuation(forecast, valuation.assumptions, known, Scale.of(known, forecast, reply_rate))
