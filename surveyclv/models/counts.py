"""The chance of a band of purchase counts, for a customer who stays a known time."""

import numpy as np
from scipy.special import betainc, gammaln

from surveyclv.arrays import Floats, Ints
from surveyclv.models.gamma_rate import GammaRate, log_rising
from surveyclv.numerics.logs import Log, quotient

_SHAPE_STEP = 1e-5


def all_within(buying: GammaRate, fewest: Ints, spread: float, t: Floats, active: Floats) -> Log:
    """P(`fewest` to `fewest + spread` purchases in `active` weeks, all in the first t)."""
    share = t / (buying.scale + active)
    series = _open_series if np.isinf(spread) else _closed_series
    value, by_shape, mean_count = series(buying.shape, fewest, spread, share)
    by_scale = -mean_count * buying.scale / (buying.scale + active)
    return buying.events(0, active) * buying.log(value, buying.shape * by_shape, by_scale)


def _closed_series(
    shape: Floats | float, fewest: Ints, spread: float, share: Floats
) -> tuple[Floats, Floats, Floats]:
    """log Σ Γ(shape+k) / (Γ(shape) k!) share^k, its derivative by shape, and the mean of k."""
    rising, rising_slope = log_rising(shape, fewest)
    first = rising - log_rising(1.0, fewest)[0] + fewest * Log.of(share).value
    term, total = np.ones(share.shape), np.ones(share.shape)
    by_count, by_shape, harmonic = np.zeros(share.shape), np.zeros(share.shape), 0.0
    for step in range(1, int(spread) + 1):
        factor = shape + (fewest + step - 1)
        term *= share * (factor / (fewest + step))
        harmonic = harmonic + 1 / factor
        total += term
        by_count += step * term
        by_shape += harmonic * term
    return first + np.log(total), rising_slope + by_shape / total, fewest + by_count / total


def _open_series(
    shape: Floats | float, fewest: Ints, _: float, share: Floats
) -> tuple[Floats, Floats, Floats]:
    """The same sum to infinity: the whole negative binomial series times its upper tail."""
    whole = -np.log1p(-share)
    tail = betainc(fewest, shape, share)
    step = _SHAPE_STEP * shape
    tail_slope = betainc(fewest, shape + step, share) - betainc(fewest, shape - step, share)
    value = shape * whole + Log.of(tail).value
    first = gammaln(shape + fewest) - gammaln(shape) - gammaln(fewest)
    first = first + fewest * Log.of(share).value
    edge = quotient(np.exp(first - shape * whole), tail)
    return (
        value,
        whole + quotient(tail_slope, 2 * step * tail),
        (shape * share + edge) / (1 - share),
    )
