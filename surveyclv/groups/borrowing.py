"""Fitting a brand again, with what the other brands of its panel show."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from surveyclv.forecast.population import Population
from surveyclv.forecast.uncertain import ErrorModel
from surveyclv.inference.composition import biases, survey_weight
from surveyclv.inference.draws import Draws
from surveyclv.inference.effects.pooling import Posterior
from surveyclv.inference.estimation import refit
from surveyclv.inference.result import Evidence, FittedModel
from surveyclv.model.parameters import Parameter
from surveyclv.model.priors import LogNormal
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.recall.likeness import RATES, Likeness
from surveyclv.model.recall.miscount import Miscount
from surveyclv.model.recall.telescoping import Telescoping
from surveyclv.model.response.silence import Silence


def biases_in(evidence: Evidence, draws: Draws) -> dict[str, LogNormal]:
    """Return each bias of the answers that a fit allows for, by its parameter."""
    spreads = dict(zip(draws.model.names, np.linalg.norm(draws.moves, axis=0), strict=True))
    return {
        each.name: LogNormal(evidence.values[each.name], float(spreads[each.name]))
        for part in evidence.model.survey_parts
        for each in part.parameters
        if each.source and not each.is_size
    }


def with_biases(fit: FittedModel, shown: Mapping[str, LogNormal]) -> FittedModel:
    """Return the fit with just these biases, each held where another brand's fit has it."""
    evidence = fit.require_evidence()
    chosen = fit.specification.without(Miscount)
    for part in biases(evidence.model, evidence.customers):
        if prior := shown.get(part.parameters[0].name):
            chosen = chosen.adding(
                replace(part, prior=prior) if isinstance(part, Telescoping | Silence) else part
            )
    held = {name: each.median for name, each in shown.items() if name in chosen.composed.parameters}
    chosen = replace(chosen, held={**chosen.held, **held})
    if chosen == fit.specification:
        return fit
    return refit(fit, customers=None, specification=chosen, **held)


def likenesses(fits: Mapping[str, FittedModel]) -> dict[str, Likeness]:
    """Return each brand's priors on its rates from the other brands, if any are comparable.

    As for segments, the brands' rates come from one distribution whose spread is estimated.
    """
    seen = {
        name: evidence
        for name, fit in fits.items()
        for evidence in [fit.require_evidence()]
        if isinstance(evidence.model.process, ParetoNBD) and fit.specification.is_weak
        if survey_weight(evidence.customers)
    }
    if len(seen) < 2:
        return {}
    expected = (_expected(list(seen.values()), rate) for rate in RATES)
    return dict(zip(seen, map(Likeness, *expected), strict=True))


def reply_rate(evidence: Evidence) -> float:
    """Return the share of a brand's customers in the panel who say that they bought."""
    draws = Draws.at(evidence.model, evidence.optimum.point)
    return Population(draws, ErrorModel(), evidence.kinds).reply_rate


def _expected(brands: list[Evidence], rate: Parameter) -> list[LogNormal]:
    """Return each brand's prior for a rate, about the mean of the others."""
    logs, variances = np.transpose([_measured(each, rate) for each in brands])
    columns = np.column_stack([np.ones(len(brands)), np.eye(len(brands))])
    weighted, effects = columns.T / variances, np.arange(1, len(brands) + 1)
    (spread,) = Posterior(weighted @ columns, weighted @ logs, [effects]).spreads
    others = (1 - np.eye(len(brands))) / (variances + spread**2)
    precision = others.sum(axis=1)
    medians, sds = np.exp(others @ logs / precision), np.sqrt(spread**2 + 1 / precision)
    return list(map(LogNormal, medians.tolist(), sds.tolist()))


def _measured(evidence: Evidence, rate: Parameter) -> tuple[float, float]:
    """Return a brand's estimate of log(α/r) or log(β/s), and the variance of that estimate."""
    names, optimum = np.array(evidence.model.names), evidence.optimum
    ratio = 1.0 * (names == rate.name) - (names == rate.relative_to)
    variance = ratio @ np.linalg.pinv(optimum.hessian) @ ratio
    return float(ratio @ optimum.point), float(variance if variance > 0 else rate.prior.sd**2)
