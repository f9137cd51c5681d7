"""The Gamma-Gamma model of Fader, Hardie and Lee (2005), fitted by maximum likelihood.

A customer's amounts are Gamma(p, rate ν), and ν is Gamma(q, rate γ) across customers. With
u = x z / γ, the mean z of x amounts has the log-density

    −ln B(px, q) − px ln(1 + 1/u) − q ln(1 + u) − ln z
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import betaln, digamma, polygamma

from surveyclv.arrays import Floats

# A shape this large stands for infinity: amounts that do not vary within or between customers.
LARGEST_SHAPE = 1e5


@dataclass(frozen=True, eq=False)
class GammaGamma:
    p: float
    q: float
    gamma: float
    log_likelihood: float
    covariance: Floats | None
    """The covariance of the logarithms of p, q and γ. None where the likelihood has no peak."""


def fit_gamma_gamma(spend: Floats, count: Floats, weight: Floats) -> GammaGamma:
    """Return equation 19 fitted to positive means `spend`, of `count` amounts each."""
    from scipy.optimize import OptimizeResult, minimize  # Slow to import, and only logs need it.

    size = weight.sum()
    log_unit = weight @ np.log(spend) / size
    total = count * spend / np.exp(log_unit)
    share = weight / size
    counts, group = np.unique(count, return_inverse=True)
    count_share = np.bincount(group, share)
    purchases = share * count

    @lru_cache(maxsize=1)
    def loss(*logs: float) -> tuple[float, Floats, Floats]:
        """Minus the mean log-likelihood, with its gradient and Hessian in the logarithms."""
        p, q, gamma = np.exp(logs)
        u = total / gamma
        rest = 1 / (1 + u)
        a, b = purchases @ np.log1p(1 / u), share @ np.log1p(u)
        da, db = purchases @ rest, share @ (u * rest)
        curve = u * rest**2
        px = p * counts
        psi, psi1 = digamma(px + q), polygamma(1, px + q)
        value = -count_share @ betaln(px, q) - p * a - q * b
        dp = count_share @ (px * (psi - digamma(px))) - p * a
        dq = q * (count_share @ psi - digamma(q) - b)
        pp = count_share @ (px**2 * (psi1 - polygamma(1, px))) + dp
        pq = q * count_share @ (px * psi1)
        qq = q**2 * (count_share @ psi1 - polygamma(1, q)) + dq
        gg = -p * (purchases @ curve) - q * (share @ curve)
        hessian = [[pp, pq, -p * da], [pq, qq, q * db], [-p * da, q * db, gg]]
        return -value, -np.array([dp, dq, q * db - p * da]), -np.array(hessian)

    def stop_at_a_limit(intermediate_result: OptimizeResult) -> None:
        if intermediate_result.x[:2].max() > np.log(LARGEST_SHAPE):
            raise StopIteration

    logs = minimize(  # type: ignore[call-overload]  # the stubs lack max_trust_radius
        lambda logs: loss(*logs)[0],
        np.log([3.0, 3.0, 1.0]),
        jac=lambda logs: loss(*logs)[1],
        hess=lambda logs: loss(*logs)[2],
        method="trust-exact",
        callback=stop_at_a_limit,
        options={"gtol": 1e-9, "max_trust_radius": 3.0, "maxiter": 100},
    ).x
    value, gradient, hessian = loss(*logs)
    covariance = None
    if logs[:2].max() < np.log(LARGEST_SHAPE) and np.linalg.eigvalsh(hessian)[0] > 1e-9:
        inverse = np.linalg.inv(hessian)
        if np.abs(inverse @ gradient).max() < 1e-3:
            covariance = inverse / size
    p, q, gamma = np.exp(logs + np.array([0, 0, log_unit])).tolist()
    return GammaGamma(p, q, gamma, float(-size * (value + log_unit)), covariance)
