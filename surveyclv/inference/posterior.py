"""Draws from the posterior under the weak prior, by adaptive importance sampling."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.special import gammaincinv, logsumexp, ndtri

from surveyclv.arrays import Floats
from surveyclv.inference.emulator import Emulator
from surveyclv.inference.likelihood import Likelihood
from surveyclv.inference.newton import HIGHEST, LOWEST, Peak
from surveyclv.inference.prior import Prior
from surveyclv.inference.search import FINE, objective
from surveyclv.numerics.overlap import ROUGH, Float64

Heights: TypeAlias = Callable[[Floats], Floats]

DRAWS = 1000
_ROUND = 400
_MOST_ROUNDS = 12
_ENOUGH = 800
_TAIL_DEGREES = 4
_WORTH_EMULATING = 800
_HOPELESS = 20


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
        surface = _surface(likelihood, prior, peak.point, root)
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


def _surface(likelihood: Likelihood, prior: Prior, centre: Floats, root: Floats) -> Heights:
    """The log-posterior, by the cheapest means whose error is small beside that of sampling."""
    sketch = likelihood.pooled(FINE)
    # The error of a log-likelihood grows with the sample, and must stay well below 1.
    extra_digits = int(np.log10(max(likelihood.customers.weight.sum() / 1000, 1)))
    evaluator = Float64(ROUGH.digits + extra_digits)
    with_slopes, exact = (objective(sketch, prior, evaluator, slopes) for slopes in (True, False))
    emulator = Emulator(with_slopes, centre, root) if sketch.cost > _WORTH_EMULATING else None
    # Pooling keeps the shape but moves the peak a little, and this moves it back.
    tilt = np.zeros(len(centre)) if sketch is likelihood else with_slopes(centre[None])[1][0]

    # The likelihood cannot make up for so little prior, and such points are the slowest to score.
    lowest_prior = prior(centre[None])[0][0] - _HOPELESS

    def heights(points: Floats) -> Floats:
        unknown = np.empty(len(points)), np.ones(len(points), bool)
        values, in_doubt = emulator(points) if emulator else unknown
        is_hopeless = in_doubt & (prior(points)[0] < lowest_prior)
        values[is_hopeless], in_doubt = -np.inf, in_doubt & ~is_hopeless
        values[in_doubt], _ = exact(points[in_doubt])
        return values - (points - centre) @ tilt

    return heights


def _importance_sample(
    first: _Proposal, surface: Heights, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each round draws from a better proposal, and all are weighed against their mixture."""
    proposals, points, heights = [first], np.empty((0, len(first.centre))), np.empty(0)
    while True:
        fresh = proposals[-1].draw(rng)
        fresh = fresh[((fresh > LOWEST) & (fresh < HIGHEST)).all(axis=1)]
        height = surface(fresh)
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
