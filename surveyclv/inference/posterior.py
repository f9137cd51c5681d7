"""Draws from the posterior under the weak prior, by adaptive importance sampling."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv, logsumexp, ndtri

from surveyclv.arrays import Floats
from surveyclv.inference.likelihood import Likelihood
from surveyclv.inference.newton import HIGHEST, LOWEST, Objective, Peak
from surveyclv.inference.prior import Prior
from surveyclv.inference.search import objective
from surveyclv.numerics.overlap import ROUGH, Float64

DRAWS = 1000
_ROUND = 250
_MOST_ROUNDS = 12
_ENOUGH = 300
_TAIL_DEGREES = 6
# A costly sample holds thousands of distinct records, and its posterior is mostly as good as normal
# in the logarithms. Where it is not, it is sampled all the same, unless that would take minutes.
_COSTLY, _TOO_COSTLY = 30_000, 300_000


@dataclass(frozen=True)
class Posterior:
    points: Floats
    """Equally likely rows of log-parameters."""
    effective_draws: float
    prior: Prior

    @classmethod
    def around(cls, peak: Peak, likelihood: Likelihood, rng: np.random.Generator) -> Posterior:
        """`peak` is that of the likelihood times the weak prior."""
        prior = Prior(likelihood.names)
        bends, axes = np.linalg.eigh(peak.curvature)
        root = axes / np.sqrt(np.maximum(bends, np.linalg.eigvalsh(prior.precision)[0]))
        # The error of a log-likelihood grows with the sample, and must stay well below 1.
        extra_digits = int(np.log10(max(likelihood.customers.weight.sum() / 1000, 1)))
        evaluator = Float64(ROUGH.digits + extra_digits)
        surface = objective(likelihood, prior, evaluator, with_slopes=False)
        cost = likelihood.cost
        if cost > _TOO_COSTLY or (cost > _COSTLY and _is_normal(surface, peak.point, root)):
            normal = ndtri(_spread_evenly(DRAWS, len(bends), rng))
            return cls((peak.point + normal @ root.T).clip(LOWEST, HIGHEST), DRAWS, prior)
        points, weights = _importance_sample(_Proposal(peak.point, root), surface, rng)
        chosen = np.searchsorted(weights.cumsum(), (np.arange(DRAWS) + 0.5) / DRAWS)
        return cls(points[chosen], float(1 / (weights @ weights)), prior)

    def prior_share(self, values: Floats) -> float:
        """How much of what is known about a figure comes from the prior, from 0 to 1.

        The figure is taken as linear in the parameters, and `values` has one entry per draw.
        """
        if not values.var() > 1e-20:
            return 0.0
        moves_with = (values - values.mean()) @ self.points / len(values)
        return float(min(moves_with @ self.prior.precision @ moves_with / values.var(), 1))


@dataclass(frozen=True)
class _Proposal:
    """A multivariate t distribution, whose tails reach along any ridge."""

    centre: Floats
    root: Floats

    def draw(self, rng: np.random.Generator) -> Floats:
        uniform = _spread_evenly(_ROUND, len(self.centre) + 1, rng)
        shrink = np.sqrt(gammaincinv(_TAIL_DEGREES / 2, uniform[:, :1]) / (_TAIL_DEGREES / 2))
        return self.centre + ndtri(uniform[:, 1:]) / shrink @ self.root.T

    def log_density(self, points: Floats) -> Floats:
        distance = (np.linalg.solve(self.root, (points - self.centre).T) ** 2).sum(axis=0)
        power = (_TAIL_DEGREES + len(self.centre)) / 2
        return -power * np.log1p(distance / _TAIL_DEGREES) - np.linalg.slogdet(self.root)[1]

    def moved_to(self, points: Floats, weights: Floats) -> _Proposal:
        """Matches the weighted points, as far as there are enough of them to trust."""
        trust = 1 / (1 + 10 * weights @ weights)
        centre = trust * weights @ points + (1 - trust) * self.centre
        seen = (points - centre).T * weights @ (points - centre)
        spread = trust * seen + (1 - trust) * self.root @ self.root.T
        return _Proposal(centre, np.linalg.cholesky(spread))


def _is_normal(surface: Objective, centre: Floats, root: Floats) -> bool:
    """Whether it falls by about 2 at two standard deviations, both ways along every axis."""
    heights, _ = surface(np.vstack([centre, centre + 2 * root.T, centre - 2 * root.T]))
    return bool((np.abs(heights[0] - heights[1:] - 2) < 0.5).all())


def _importance_sample(
    first: _Proposal, surface: Objective, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each round draws from a better proposal, and all are weighed against their mixture."""
    proposals, points, heights = [first], np.empty((0, len(first.centre))), np.empty(0)
    while True:
        fresh = proposals[-1].draw(rng)
        fresh = fresh[((fresh > LOWEST) & (fresh < HIGHEST)).all(axis=1)]
        height, _ = surface(fresh)
        points = np.vstack([points, fresh])
        heights = np.append(heights, np.where(np.isfinite(height), height, -np.inf))

        log_weights = heights - logsumexp([p.log_density(points) for p in proposals], axis=0)
        weights = np.exp(log_weights - logsumexp(log_weights))
        if 1 / (weights @ weights) >= _ENOUGH or len(proposals) == _MOST_ROUNDS:
            return points, weights
        proposals.append(proposals[-1].moved_to(points, weights))


def _spread_evenly(count: int, dimensions: int, rng: np.random.Generator) -> Floats:
    """Uniform points that leave fewer gaps than random ones: a Kronecker sequence, shifted."""
    steps = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19][:dimensions])
    return (rng.random(dimensions) + np.arange(count)[:, None] * steps) % 1
