"""The least variance that an unbiased estimate of Pareto/NBD's parameters can have, for one cohort.

The densities are equations 1 and 3 of docs/equations.md. They share no code with surveyclv, so that
the bound is also a check on its fits.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import gammaln

from surveyclv.arrays import Floats, Real

# In two years of the thesis's busiest world, under one customer in 10^8 buys more.
MOST_REPEATS = 450
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(48)
_STEP = 1e-5


def chances(r: float, alpha: float, s: float, beta: float, weeks: float) -> tuple[float, Floats]:
    """Return the chance of no repeat purchase, and those of the other records as (x, t_x).

    Each t_x is a node of a Gauss–Legendre rule, and carries its weight.
    """

    def likelihood(x: Real, t_x: Real) -> Floats:
        """Return the density of x repeat purchases, of which the last is at t_x."""
        ways = np.where(x > 0, (x - 1) * np.log(t_x + (x == 0)) - gammaln(np.maximum(x, 1)), 0)
        level = ways + gammaln(r + x) - gammaln(r) + r * np.log(alpha) + s * np.log(beta)

        def staying(age: Real) -> Floats:
            return np.exp(level - (r + x) * np.log(alpha + age) - s * np.log(beta + age))

        half = (weeks - t_x) / 2
        ages = (t_x + half * (1 + node) for node in _NODES)
        gone = sum(
            w * staying(age) * s / (beta + age) for age, w in zip(ages, _WEIGHTS, strict=True)
        )
        return staying(weeks) + half * gone

    x, t_x = np.arange(1, MOST_REPEATS + 1)[:, None], weeks * (1 + _NODES) / 2
    return float(likelihood(0, 0.0)), likelihood(x, t_x) * _WEIGHTS * weeks / 2


def bounds(params: Mapping[str, float], weeks: float, customers: int) -> pd.DataFrame:
    """Return the diagonal of the inverse Fisher information, with counts ("RF") and without."""

    def cells(point: Floats) -> dict[str, Floats]:
        once, again = chances(**dict(zip(params, point, strict=True)), weeks=weeks)
        return {"RF": np.append(once, again), "RO": np.append(once, again.sum(axis=0))}

    truth = np.array(list(params.values()))
    steps = [(cells(truth + step), cells(truth - step)) for step in _STEP * np.eye(len(truth))]
    rows = {}
    for model, chance in cells(truth).items():
        slopes = np.array([up[model] - down[model] for up, down in steps]) / (2 * _STEP)
        information = customers * (slopes / np.maximum(chance, 1e-300)) @ slopes.T
        rows[model] = np.diag(np.linalg.inv(information))
    return pd.DataFrame(rows, index=list(params)).T
