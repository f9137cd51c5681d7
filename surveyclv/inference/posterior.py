"""Draws from the posterior under the weak prior, by adaptive importance sampling."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.special import gammaincinv, logsumexp, ndtri

from surveyclv.arrays import Floats
from surveyclv.inference.optimiser import HIGHEST, LOWEST

LogDensity: TypeAlias = Callable[[Floats], Floats]

DRAWS = 1000
FEWEST_EFFECTIVE = 100
"""With fewer independent draws than this, the ends of a range cannot be trusted."""
_TRIAL = 120
# The spread of the log-weights below which a normal distribution is the posterior for our purposes.
_AS_GOOD_AS_NORMAL = 0.12
_MOST_ROUNDS = 8
_ENOUGH = 500
_MOVES = 30


@dataclass(frozen=True)
class Sample:
    points: Floats
    """Equally likely points, as rows."""
    effective: float
    """The effective sample size."""


def sample(
    log_density: LogDensity, mode: Floats, root: Floats, rng: np.random.Generator, at_once: int
) -> Sample:
    """Return `DRAWS` points, starting from the normal distribution `mode + root @ z`.

    Each round scores `at_once` points, drawn from a better proposal than the last, and weighs all
    so far against the mixture of proposals (Cornuet, Marin, Mira and Robert, 2012).
    """

    def bounded(points: Floats) -> Floats:
        values = np.full(len(points), -np.inf)
        inside = ((points > LOWEST) & (points < HIGHEST)).all(1)
        if inside.any():
            values[inside] = log_density(points[inside])
        return np.where(np.isfinite(values), values, -np.inf)

    normal = _Proposal(mode, root, tails=1e4)
    trial = normal.draw(_TRIAL, rng)
    with np.errstate(invalid="ignore"):
        if np.std(bounded(trial) - normal.log_density(trial)) < _AS_GOOD_AS_NORMAL:
            return Sample(normal.draw(DRAWS, rng), DRAWS)

    # Heavy tails reach along a ridge, but in many dimensions they waste most draws.
    proposals = [_Proposal(mode, root, tails=max(len(mode), 4))]
    points, values = np.empty((0, len(mode))), np.empty(0)
    while True:
        fresh = proposals[-1].draw(at_once, rng)
        points, values = np.vstack([points, fresh]), np.append(values, bounded(fresh))
        logs = values - logsumexp([each.log_density(points) for each in proposals], axis=0)
        if not np.isfinite(logs).any():
            return Sample(normal.draw(DRAWS, rng), 0.0)
        weights = np.exp(logs - logsumexp(logs))
        effective = float(1 / (weights @ weights))
        if effective >= _ENOUGH or len(proposals) == _MOST_ROUNDS:
            break
        proposals.append(proposals[-1].moved_to(points, weights))
    chosen = np.searchsorted(weights.cumsum(), (np.arange(DRAWS) + 0.5) / DRAWS)
    drawn = Sample(points[chosen], effective)
    if effective >= _ENOUGH / 2:
        return drawn
    return _mixed(drawn, values[chosen], bounded, proposals[-1], rng)


@dataclass(frozen=True)
class _Proposal:
    """A multivariate t distribution."""

    centre: Floats
    root: Floats
    tails: float

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Return mirrored pairs from a Latin hypercube, which leave fewer gaps than random ones."""
        half = np.tile(np.arange(count // 2), (len(self.centre) + 1, 1))
        uniform = ((rng.permuted(half, axis=1) + rng.random(half.shape)) / (count // 2)).T
        shrink = np.sqrt(gammaincinv(self.tails / 2, uniform[:, :1]) / (self.tails / 2))
        steps = ndtri(uniform[:, 1:]) / shrink @ self.root.T
        return self.centre + np.vstack([steps, -steps])

    def log_density(self, points: Floats) -> Floats:
        distance = (np.linalg.solve(self.root, (points - self.centre).T) ** 2).sum(axis=0)
        power = (self.tails + len(self.centre)) / 2
        return -power * np.log1p(distance / self.tails) - np.linalg.slogdet(self.root)[1]

    def moved_to(self, points: Floats, weights: Floats) -> _Proposal:
        """Return a proposal that matches the weighted points, as far as they can be trusted."""
        trust = 1 / (1 + 2.5 * len(self.centre) * weights @ weights)
        centre = trust * weights @ points + (1 - trust) * self.centre
        seen = (points - centre).T * weights @ (points - centre)
        spread = trust * seen + (1 - trust) * self.root @ self.root.T
        return _Proposal(centre, np.linalg.cholesky(spread), self.tails)


def _mixed(
    start: Sample,
    values: Floats,
    log_density: LogDensity,
    proposal: _Proposal,
    rng: np.random.Generator,
) -> Sample:
    """Return the sample after Metropolis moves, which follow a ridge that no proposal could match.

    Each move is preconditioned Crank–Nicolson: it leaves the proposal's normal core unchanged.
    """

    def excess(z: Floats, values: Floats) -> Floats:
        return values + (z**2).sum(axis=1) / 2

    z = first = np.linalg.solve(proposal.root, (start.points - proposal.centre).T).T
    current, stride = excess(z, values), 0.5
    for _ in range(_MOVES):
        moved = z * np.sqrt(1 - stride**2) + stride * rng.standard_normal(z.shape)
        found = excess(moved, log_density(proposal.centre + moved @ proposal.root.T))
        is_taken = np.log(rng.random(len(z))) < found - current
        z, current = np.where(is_taken[:, None], moved, z), np.where(is_taken, found, current)
        stride = min(stride * np.exp(1.5 * (is_taken.mean() - 0.3)), 0.95)
    # Whatever still follows the starting points is worth only as much as they were.
    moves = ((z - first) ** 2).mean(axis=0) / (2 * z.var(axis=0) + 1e-300)
    memory = float(np.clip(1 - moves.min(), 0, 1)) ** 2
    effective = 1 / (memory / start.effective + (1 - memory) / DRAWS)
    return Sample(proposal.centre + z @ proposal.root.T, effective)
