"""The chance of a band of purchase counts, for a customer who stays a known time.

The band runs from `fewest` to `fewest + spread`, and counts the purchases in `active` weeks.
"""

import numpy as np
from scipy.special import betainc

from surveyclv.arrays import Floats, Ints
from surveyclv.models.gamma_rate import GammaRate, log_rising
from surveyclv.numerics.logs import Log, quotient

_SHAPE_STEP = 1e-6


def all_within(buying: GammaRate, fewest: Ints, spread: float, t: Floats, active: Floats) -> Log:
    """The count is in the band, and all of them came in the first t weeks."""
    return buying.events(0, active) * _series(buying, fewest, spread, t, active)


def last_between(
    buying: GammaRate, fewest: Ints, spread: float, early: Floats, late: Floats, active: Floats
) -> Log:
    """The count is in the band, and the last of them came `early` to `late` weeks in."""
    ends = np.stack([late, early])
    both = _series(buying, fewest, spread, ends[:, None] if np.ndim(buying.shape) else ends, active)
    return buying.events(0, active) * (both.layer(0) - both.layer(1))


def _series(buying: GammaRate, fewest: Ints, spread: float, t: Floats, active: Floats) -> Log:
    """Σ Γ(shape+k) / (Γ(shape) k!) share^k over the band, with share = t / (scale + active)."""
    share = t / (buying.scale + active)
    rising, rising_slope = log_rising(buying.shape, fewest)
    first = (rising - log_rising(1.0, fewest)[0]) + fewest * Log.of(share).value
    if np.isinf(spread):
        value, by_shape, mean_count = _open_series(buying, fewest, share, first)
    else:
        multiple, by_shape, extra = _closed_series(buying, fewest, int(spread), share)
        value, by_shape, mean_count = first + multiple, rising_slope + by_shape, fewest + extra
    if not buying.names:
        return Log(value)
    by_scale = mean_count * (-buying.scale / (buying.scale + active))
    return buying.log(value, buying.shape * by_shape, by_scale)


def _closed_series(
    buying: GammaRate, fewest: Ints, spread: int, share: Floats
) -> tuple[Floats, Floats, Floats]:
    """The log of the sum over its first term, its derivative by shape, and the mean step."""
    term, total = np.ones(share.shape), np.ones(share.shape)
    by_count, by_shape, harmonic = np.zeros(share.shape), np.zeros(share.shape), np.zeros(1)
    for step in range(1, spread + 1):
        count = fewest + float(step)
        factor = count + (buying.shape - 1)
        term *= share
        term *= factor / count
        total += term
        if buying.names:
            harmonic = harmonic + 1 / factor
            by_count += step * term
            by_shape += harmonic * term
    return np.log(total), by_shape / total, by_count / total


def _open_series(
    buying: GammaRate, fewest: Ints, share: Floats, first: Floats
) -> tuple[Floats, Floats, Floats]:
    """The sum to infinity: the whole negative binomial series times its upper tail."""
    shape, whole = buying.shape, -np.log1p(-share)
    if not buying.names:
        return shape * whole + Log.of(betainc(fewest, shape, share)).value, whole, whole
    # The logarithm is so nearly straight in the shape that two neighbours give its value as well.
    step = _SHAPE_STEP * shape
    above, below = (betainc(fewest, shape + side, share) for side in (step, -step))
    tail = np.sqrt(above) * np.sqrt(below)
    edge = fewest * quotient(np.exp(first - shape * whole), tail)
    return (
        shape * whole + Log.of(tail).value,
        whole + quotient(above - below, 2 * step * tail),
        (shape * share + edge) / (1 - share),
    )
