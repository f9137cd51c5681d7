"""Large groups' own fits, for when the data reject shapes that are common to all."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from surveyclv.arrays import Floats
from surveyclv.inference.effects.estimates import Estimates
from surveyclv.inference.likelihood import ROUGH, LogPosterior
from surveyclv.inference.posterior import DRAWS
from surveyclv.inference.search import sketch_of
from surveyclv.inference.selection.candidate import Candidate
from surveyclv.model import priors

_FEWEST, _REJECTED = priors.OWN_SHAPES
_MOST_TESTED = 12


def own_shapes(
    estimates: Estimates, counts: Floats, shared: Floats, rng: np.random.Generator
) -> dict[int, Floats]:
    """Return the estimate and draws of each group that gets its own shapes, by its number.

    `counts` are (groups, distinct records), and `shared` each group's point under common shapes.
    """
    model, evidence = replace(estimates.rates.model, books=None), estimates.marginal.evidence
    assert evidence
    kinds, sizes = evidence.likelihood.customers, counts.sum(axis=1)
    large = [g for g in np.argsort(-sizes)[:_MOST_TESTED].tolist() if sizes[g] >= _FEWEST]
    # Without those who have left, a group says little apart from the books.
    if len(large) < 2 or (evidence.model.books and not evidence.customers.design.has_lapsed):
        return {}
    fits, gain = {}, 0.0
    for group in large:
        own = kinds.changed(weight=counts[group]).take(counts[group] > 0)
        fits[group] = fit = Candidate.of(model, own, model.values(shared[group]))
        apart, together = sketch_of(fit.likelihood).values(
            np.array([fit.point, shared[group]]), ROUGH
        )
        gain += apart - together if np.isfinite(fit.log_posterior) else -np.inf
    if not (gain > 0 and chdtrc(len(large) * (len(model.names) - 2), 2 * gain) < _REJECTED):
        return {}
    return {group: _with_draws(fit, rng) for group, fit in fits.items()}


def _with_draws(fit: Candidate, rng: np.random.Generator) -> Floats:
    objective = LogPosterior(sketch_of(fit.likelihood), fit.model.prior(), ROUGH)
    values, axes = np.linalg.eigh(objective.hessian(fit.point))
    floor = np.linalg.eigvalsh(objective.prior.precision)[0]
    steps = rng.standard_normal((DRAWS, len(values))) / np.sqrt(np.maximum(values, floor))
    return np.vstack([fit.point, fit.point + steps @ axes.T])
