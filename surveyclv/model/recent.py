"""Today's level of something that wanders from year to year, such as the size of an order.

The latest year counts most. Earlier ones count as far as it is noisy and they are alike, and the
rare large values of all years are shared out evenly, as an insurer does with large claims.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from surveyclv.arrays import Floats, Real
from surveyclv.model import priors
from surveyclv.units import YEAR

# A year's spread is judged as if it also had this many values with the spread of all years.
_BORROWED = 5


class Level(NamedTuple):
    value: float
    error: float
    """Its standard error, as a share of it."""
    lumpiness: float = 0.0
    """The same for the plain mean of one more year's values."""


def recent_level(
    values: Floats, days_ago: Floats, weight: Real = 1.0, expected: Floats | None = None
) -> Level:
    """Return the mean of some values as it stands today, or their ratio to what was `expected`."""
    weight = np.broadcast_to(weight, len(values))
    if not weight @ values > 0:
        return Level(0.0, 1.0)
    years, year = np.unique(days_ago // YEAR, return_inverse=True)

    def sums(each: Real) -> Floats:
        return np.bincount(year, weight * each) + 1e-100

    due = np.full(len(values), np.average(values, weights=weight)) if expected is None else expected
    size, totals, dues = sums(1.0), sums(values), sums(due)
    share, multiple = priors.LARGE_VALUE
    typical = np.average(values[values > 0], weights=weight[values > 0] + 1e-100)
    usual = np.minimum(
        values, np.maximum(share * totals, multiple * totals / sums(values > 0))[year]
    )
    # Half a value on each side keeps a year with none from saying that there will never be any.
    ratios = (sums(usual) + typical / 2) / (dues + typical / 2)
    excess = np.average(totals / sums(usual), weights=dues)

    def variances(each: Floats) -> Floats:
        squares = sums((each / ratios[year] - due) ** 2) / (dues / size) ** 2
        overall = (squares.sum() + 1) / size.sum()
        return (squares + _BORROWED * overall) / (size + _BORROWED) / size

    log_level, variance = _walked_to_today(np.log(ratios), variances(usual), years)
    in_all = variances(values) @ size**2 / size.sum() ** 2
    of_large = max(in_all - variances(usual) @ size**2 / size.sum() ** 2, 0)
    value = np.exp(log_level) * excess * (due[0] if expected is None else 1)
    lumpiness = np.sqrt(in_all * size.sum() / max(size[0], size.mean()))
    return Level(float(value), float(np.sqrt(variance + of_large)), float(lumpiness))


def _walked_to_today(logs: Floats, variances: Floats, years_ago: Floats) -> tuple[float, float]:
    """Return the mean and variance of a random walk in the latest year, by a Kalman filter.

    Each size of step counts as far as it explains the years.
    """
    steps = np.square(priors.YEARLY_STEPS)
    mean, variance, evidence = np.zeros((3, len(steps)))
    waits = -np.diff(years_ago[::-1], prepend=2 * years_ago[-1] + 1)
    for seen, noise, wait in zip(logs[::-1], variances[::-1], waits, strict=True):
        variance = variance + wait * steps
        evidence -= ((seen - mean) ** 2 / (variance + noise) + np.log(variance + noise)) / 2
        gain = variance / (variance + noise)
        mean, variance = mean + gain * (seen - mean), (1 - gain) * variance
    chances = softmax(evidence)
    level = float(chances @ mean)
    return level, float(chances @ (variance + (mean - level) ** 2))
