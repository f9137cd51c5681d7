"""A few pools of records, weighted so that their likelihood stands in for that of many.

Pooling alone shifts a likelihood a little, which matters along a flat ridge. Each pool's own
log-likelihood bends as the whole does, so a small change in their weights undoes the shift
(Campbell and Broderick, 2018).
"""

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.inference.likelihood import Likelihood

_POOLS = 100
_HELD_BACK = 12
# In the log-likelihood. It moves the end of a range by far less than another seed does.
_TOLERANCE = 0.1


def coreset(likelihood: Likelihood, points: Floats, digits: int) -> Likelihood:
    """Return a cheaper likelihood that matches at the points, up to a constant, or this one."""
    with np.errstate(all="ignore"):
        exact = likelihood.by_record(points, digits) @ likelihood.customers.weight
    for most in (_POOLS, 3 * _POOLS):
        if 2 * most > len(likelihood.customers):
            break
        pools = likelihood.pooled_to(most)
        weight = pools.customers.weight
        with np.errstate(all="ignore"):
            parts = pools.by_record(points, digits) * weight
        rows = np.flatnonzero(np.isfinite(parts).all(axis=1) & np.isfinite(exact))
        if len(rows) < 3 * _HELD_BACK:
            break
        parts, gaps = (x[rows[1:]] - x[rows[0]] for x in (parts, exact - parts.sum(axis=1)))
        # Far from the top, a point hardly counts in the posterior, and may be matched loosely.
        care = 1 / (1 + np.abs(exact[rows[1:]] - exact[rows[0]]) / 10)
        parts, gaps = parts * care[:, None], gaps * care
        trial = _changes(parts[_HELD_BACK:], gaps[_HELD_BACK:])
        if np.std(parts[:_HELD_BACK] @ trial - gaps[:_HELD_BACK]) < _TOLERANCE:
            reweighted = pools.customers.changed(weight=weight * (1 + _changes(parts, gaps)))
            return likelihood.of(reweighted)
    return likelihood


def _changes(parts: Floats, gaps: Floats) -> Floats:
    """Return the smallest relative changes in the weights that close the gaps."""
    return parts.T @ np.linalg.solve(parts @ parts.T + 0.01 * np.eye(len(gaps)), gaps)
