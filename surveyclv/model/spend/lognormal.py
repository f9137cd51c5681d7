"""The log-normal distribution, seen through bands [low, high) and exact amounts."""

import numpy as np
from scipy.special import log_ndtr

from surveyclv.arrays import Floats

_LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2


def band_means(low: Floats, high: Floats, mu: float, sigma: float) -> Floats:
    """Return the log-normal's mean amount within each band (equation 21)."""
    a, b = _standardise(low, mu, sigma), _standardise(high, mu, sigma)
    means = np.exp(mu + sigma**2 / 2 + _log_mass(a - sigma, b - sigma) - _log_mass(a, b))
    return np.clip(means, low, high)


def log_likelihoods(low: Floats, high: Floats, mu: float, sigma: float) -> tuple[Floats, Floats]:
    """Each answer's log-likelihood, and its derivatives in μ and ln σ, of shape (2, answers)."""
    z = _standardise(low, mu, sigma)
    banded = low < high
    a, b = z[banded], _standardise(high[banded], mu, sigma)
    z[banded] = 0
    values = -(z**2) / 2 - _LOG_ROOT_TWO_PI - np.log(sigma) - (mu + sigma * z)
    scores = np.array([z / sigma, z**2 - 1])

    values[banded] = mass = _log_mass(a, b)
    edges = np.array([a, b])
    density = np.exp(-(edges**2) / 2 - _LOG_ROOT_TWO_PI - mass)
    moment = np.where(np.isfinite(edges), edges, 0) * density
    scores[:, banded] = (density[0] - density[1]) / sigma, moment[0] - moment[1]
    return values, scores


def _standardise(amount: Floats, mu: float, sigma: float) -> Floats:
    with np.errstate(divide="ignore"):
        return (np.log(np.maximum(amount, 0)) - mu) / sigma


def _log_mass(a: Floats, b: Floats) -> Floats:
    """ln(Φ(b) − Φ(a)), mirrored into the lower tail, where the difference keeps its digits."""
    a, b = np.where(a > 0, -b, a), np.where(a > 0, -a, b)
    upper = log_ndtr(b)
    return upper + np.log(-np.expm1(log_ndtr(a) - upper))
