"""What survey weights do to the noise in a sample.

A fit counts weighted responses as Kish's effective number, which is right where the weights have
nothing to do with the answers. Where the keenest buyers weigh most, the sample is worth less.
"""

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Customers, effective_weights
from surveyclv.data.distinct import pooled_to
from surveyclv.inference.likelihood import ROUGH, Likelihood
from surveyclv.inference.result import Evidence
from surveyclv.inference.search import MOST_ON_THE_GRID
from surveyclv.model.response.volunteers import credence


def variances(customers: Customers, places: Ints) -> Floats:
    """Return the sampling variance of each distinct record's weight: unweighted, its count."""
    squares = effective_weights(customers.weight) ** 2 * credence(customers)
    return np.bincount(places, squares).astype(float)


def design_effect(evidence: Evidence) -> float:
    """Return how much the weights inflate a test statistic, on average (Rao and Scott)."""
    weight = evidence.likelihood.customers.weight
    return max(
        float(np.mean(variances(evidence.customers, evidence.places) / np.maximum(weight, 1e-100))),
        1.0,
    )


def sandwich(evidence: Evidence, likelihood: Likelihood, point: Floats) -> Floats:
    """Return the matrix that stretches errors in a point to the sandwich formula's spread."""
    if not np.ptp(evidence.customers.weight):
        return np.eye(len(point))
    pools, places = pooled_to(evidence.likelihood.customers, MOST_ON_THE_GRID)
    near = Likelihood(likelihood.model, pools).linearised(point, ROUGH)
    prior = likelihood.model.prior().information(point)
    bread = near.information() + prior
    meat = (
        near.information(
            np.bincount(places, variances(evidence.customers, evidence.places)).astype(float)
        )
        + prior
    )
    root = np.linalg.cholesky(np.linalg.inv(bread))
    ratios, axes = np.linalg.eigh(root.T @ meat @ root)
    return root @ (axes * np.sqrt(ratios)) @ axes.T @ np.linalg.inv(root)
