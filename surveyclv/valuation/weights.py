"""What survey weights do to the noise in a sample.

A fit counts weighted responses as Kish's effective number, which is right where the weights have
nothing to do with the answers. Where the keenest buyers weigh most, the sample is worth less.
"""

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.customers import effective_weights
from surveyclv.inference.posterior import Posterior
from surveyclv.inference.result import Evidence, Fit
from surveyclv.valuation.slopes import nearby, slopes_of


def variances(evidence: Evidence) -> Floats:
    """The sampling variance of each distinct record's weight. Unweighted, it is that weight."""
    squares = effective_weights(evidence.customers.weight) ** 2
    return np.bincount(evidence.places, squares).astype(float)


def design_effect(evidence: Evidence) -> float:
    """How much the weights inflate a test statistic, on average (Rao and Scott)."""
    weight = evidence.likelihood.customers.weight
    return max(float(np.mean(variances(evidence) / np.maximum(weight, 1e-100))), 1.0)


def with_weights(posterior: Posterior, fit: Fit) -> Posterior:
    """The draws, stretched about the fit to the spread that the sandwich formula gives."""
    evidence = fit.require_evidence()
    if not np.ptp(evidence.customers.weight):
        return posterior
    kinds, centre = evidence.likelihood.customers, evidence.peak.point
    scores = slopes_of(nearby(fit.outlook).on(kinds).log_likelihood())
    bread, meat = (
        scores * weight @ scores.T + posterior.prior.precision
        for weight in (kinds.weight, variances(evidence))
    )
    root = np.linalg.cholesky(np.linalg.inv(bread))
    ratios, axes = np.linalg.eigh(root.T @ meat @ root)
    stretch = root @ (axes * np.sqrt(ratios)) @ axes.T @ np.linalg.inv(root)
    return replace(posterior, points=centre + (posterior.points - centre) @ stretch.T)
