"""What a fit, or a stated pace, says of how some groups of customers differ."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Customers, effective_weights
from surveyclv.data.distinct import pooled_to
from surveyclv.forecast.fitted import ScoredSample
from surveyclv.forecast.stated import PacedSample
from surveyclv.groups.contrast import CohortMix, Contrast, Jacobians, ModelContrast, PaceContrast
from surveyclv.inference.effects.estimates import Estimates
from surveyclv.inference.effects.means import effects_on_mean
from surveyclv.inference.effects.pooling import Posterior
from surveyclv.inference.effects.shapes import own_shapes
from surveyclv.inference.likelihood import ROUGH, Likelihood
from surveyclv.inference.posterior import DRAWS
from surveyclv.inference.search import MOST_ON_THE_GRID
from surveyclv.model.effects import means_by
from surveyclv.units import MONTH

BUYING, SPEND, TENURE = "how they buy or how soon they leave", "what they spend", "when they began"
# The mean of fewer is too skewed for a test, so such groups are tested as one.
_FEWEST_TESTED = 15


@dataclass(frozen=True, eq=False)
class Grouping:
    contrast: Contrast
    spends: Floats
    """Each group's mean spend up to a factor, as (groups, draws)."""
    unpooled: tuple[Contrast, Floats]
    """The contrast and spends with no pooling, which show what one response is worth."""
    p_values: dict[str, float]
    """The chance of differences this large between groups that are alike."""

    @classmethod
    def of_fit(cls, estimates: Estimates, codes: Ints, whole: ScoredSample) -> Grouping:
        evidence, seed = estimates.marginal.require_evidence(), whole.seed or 0
        model, design, rates = evidence.model, estimates.design, estimates.rates
        profiles = design.averages(codes)

        def points(posterior: Posterior) -> Floats:
            drawn = posterior.with_draws(np.random.default_rng([seed, 6]))
            return np.array([rates.at_profile(drawn, profile) for profile in profiles])

        pooled, alone = points(estimates.of_rates), points(estimates.of_rates.unpooled())
        counts, rng = _counts(estimates, codes), np.random.default_rng([seed, 8])
        for group, own in own_shapes(estimates, counts, pooled[:, 0], rng).items():
            pooled[group] = alone[group] = own
        moving = np.array([model.names.index(name) for name in rates.model.names])
        centres = np.tile(evidence.optimum.point, (len(profiles), 1))
        centres[:, moving] = pooled[:, 0]
        kinds = evidence.likelihood.customers
        cohorts = CohortMix.of(model, kinds, counts, whole.population.pools.customers)
        jacobians = Jacobians(model, centres, moving, cohorts, whole.timeline.months * MONTH)
        contrast, apart = (ModelContrast(jacobians, p - p[:, :1], seed) for p in (pooled, alone))

        pools, places = pooled_to(kinds, MOST_ON_THE_GRID)
        at = rates.model.point(model.values(evidence.optimum.point))
        scores = Likelihood(replace(rates.model, books=None), pools).linearised(at, ROUGH).scores
        seen: dict[str, Floats] = {BUYING: (rates.scales @ scores)[:, places[evidence.places]]}
        spend = None if whole.assumptions.spend else estimates.of_spend
        if spend:
            seen[SPEND] = np.log1p(estimates.marginal.amounts(evidence.customers))[None]
        if evidence.customers.has_first.any():
            seen[TENURE] = np.log1p(evidence.customers.first_min)[None]
        spends, spends_apart = _means(spend, profiles, seed + 1)
        p_values = _tests(seen, codes, evidence.customers)
        return cls(contrast, spends, (apart, spends_apart), p_values)

    @classmethod
    def of_paces(cls, stated: PacedSample, codes: Ints, is_pooled: bool) -> Grouping:
        design, seed = stated.design, stated.seed
        assert design
        profiles = design.averages(codes)
        of_pace = effects_on_mean(design, stated.paces, is_pooled)
        of_spend = effects_on_mean(design, stated.amounts, is_pooled)
        standing = means_by(codes, [stated.pace.standing], stated.customers.weight)[0]
        paces, paces_apart = _means(of_pace, profiles, seed)
        spends, spends_apart = _means(of_spend, profiles, seed + 1)
        seen = {"how often they buy": np.log1p(stated.paces)[None]}
        seen |= {SPEND: np.log1p(stated.amounts)[None]} if of_spend else {}
        return cls(
            PaceContrast(paces, standing),
            spends,
            (PaceContrast(paces_apart, standing), spends_apart),
            _tests(seen, codes, stated.customers),
        )


def _counts(estimates: Estimates, codes: Ints) -> Floats:
    """Return the weight of each group in each of a fit's distinct records."""
    evidence = estimates.marginal.require_evidence()
    shape = codes.max() + 1, len(evidence.likelihood.customers)
    cells = np.ravel_multi_index((codes, evidence.places), shape)
    return np.bincount(cells, estimates.rates.weight, shape[0] * shape[1]).reshape(shape) * 1.0


def _means(posterior: Posterior | None, profiles: Floats, seed: int) -> tuple[Floats, Floats]:
    """Return each group's mean and its draws, with pooling and without."""
    if posterior is None:
        return (np.ones((len(profiles), 1 + DRAWS)),) * 2
    pooled, apart = (
        np.exp(profiles @ each.with_draws(np.random.default_rng([seed, 7]))[:, 1:].T)
        for each in (posterior, posterior.unpooled())
    )
    return pooled, apart


def _tests(seen: dict[str, Floats], codes: Ints, customers: Customers) -> dict[str, float]:
    found = {what: _same_means(values, codes, customers.weight) for what, values in seen.items()}
    return {what: p for what, p in found.items() if p is not None}


def _same_means(values: Floats, codes: Ints, weight: Floats) -> float | None:
    """Return the p-value of an analysis of variance on every row together, if one can be made."""
    is_known = np.isfinite(values).all(axis=0) & (weight > 0)
    if not is_known.any():
        return None
    values = values[:, is_known]
    codes = codes[is_known]
    weight = effective_weights(weight[is_known])
    is_large = np.bincount(codes)[codes] >= _FEWEST_TESTED
    _, codes = np.unique(np.where(is_large, codes, -1), return_inverse=True)
    gaps = values - np.average(values, axis=1, weights=weight)[:, None]
    covariance = gaps * weight**2 @ gaps.T / (weight @ weight)
    rank = np.linalg.matrix_rank(covariance, 1e-12)
    if not (freedom := codes.max() * rank):
        return None
    sizes = np.bincount(codes, weight) ** 2 / np.bincount(codes, weight**2)
    means = means_by(codes, gaps, weight)
    return float(
        chdtrc(freedom, sizes @ (means * (np.linalg.pinv(covariance) @ means)).sum(axis=0))
    )
