"""Partial pooling: segments' effects come from one normal distribution, whose spread is unknown.

Near its optimum the likelihood is taken as normal. Each spread then gives the posterior in closed
form, and the result is their mixture (Gelman and others, Bayesian Data Analysis, section 5.4).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import softmax

from surveyclv.arrays import Floats, Ints
from surveyclv.errors import FitError
from surveyclv.inference.optimiser import Objective, maximise
from surveyclv.inference.posterior import DRAWS
from surveyclv.model import priors
from surveyclv.options import option

# Standard deviations between segments, over which the posterior is mixed.
_SPREADS = np.geomspace(0.03, 2, 10)
_LEAST_INFORMATION = 1e-6


@dataclass(frozen=True, eq=False)
class Posterior:
    information: Floats
    slope: Floats
    """Before pooling, the log-density is slope·x − x·information·x / 2."""
    families: Sequence[Ints]
    """The places of each set of effects that share a spread."""

    @classmethod
    def of(
        cls,
        objective: Objective,
        start: Floats,
        sds: Floats,
        families: Sequence[Ints] = (),
        noise: float = 0.0,
    ) -> Posterior:
        """Return the Laplace posterior. `sds` are normal priors' about 0, or infinite for none."""
        precision, families = sds**-2.0, [family for family in families if len(family)]
        spreads, point = np.full(len(families), priors.SEGMENT_SD), start
        # The second round takes the likelihood's shape from nearer the answer.
        for _ in range(1 + bool(families)):
            shrunk = _Shrunk(objective, precision + _precision(len(start), families, spreads))
            optimum = maximise(shrunk, point, 1e-4, noise=noise, least_gain=max(noise, 1e-8))
            if not optimum.converged:
                raise FitError(
                    "No best fit was found for the effects. Use fewer covariates, or "
                    f"{option('prior', 'weak')}."
                )
            point = optimum.point
            values, axes = np.linalg.eigh(objective.hessian(point))
            information = axes * np.maximum(values, _LEAST_INFORMATION) @ axes.T
            slope = information @ point + objective.expand(point)[1]
            found = cls(information + np.diag(precision), slope, families)
            spreads = found.spreads
        return found

    @cached_property
    def mean(self) -> Floats:
        chances, means = self._mixture
        return chances @ means

    @property
    def spreads(self) -> Floats:
        """Each family's standard deviation."""
        return self._mixture[0] @ np.array(self._grid).reshape(len(self._grid), -1)

    def unpooled(self) -> Posterior:
        """Return what the data say of each effect alone."""
        wide = np.full(len(self.families), _SPREADS[-1])
        precision = _precision(len(self.slope), self.families, wide)
        return Posterior(self.information + np.diag(precision), self.slope, ())

    def with_draws(self, rng: np.random.Generator) -> Floats:
        """Return the mean and then `DRAWS` draws, as rows."""
        chances, means = self._mixture
        chosen = rng.permutation(
            np.searchsorted(chances.cumsum(), (np.arange(DRAWS) + 0.5) / DRAWS)
        )
        draws = rng.standard_normal((DRAWS, len(self.slope)))
        for number, root in enumerate(self._roots()):
            if (rows := chosen == number).any():
                draws[rows] = means[number] + np.linalg.solve(root.T, draws[rows].T).T
        return np.vstack([self.mean, draws])

    @cached_property
    def root(self) -> Floats:
        """A square root of the covariance, at the mean of each spread."""
        return np.linalg.inv(self._root(self.spreads).T)

    @cached_property
    def _grid(self) -> list[tuple[float, ...]]:
        return list(product(_SPREADS, repeat=len(self.families)))

    @cached_property
    def _mixture(self) -> tuple[Floats, Floats]:
        """The chance of each set of spreads, and the mean given it."""
        sizes, logs, means = np.array([len(family) for family in self.families]), [], []
        for spreads, root in zip(map(np.array, self._grid), self._roots(), strict=True):
            means.append(np.linalg.solve(root @ root.T, self.slope))
            prior = np.log(spreads / (1 + (spreads / priors.SEGMENT_SD) ** 2)).sum()
            volume = np.log(np.diag(root)).sum() + sizes @ np.log(spreads)
            logs.append(prior + self.slope @ means[-1] / 2 - volume)
        return softmax(logs), np.array(means)

    def _roots(self) -> Iterator[Floats]:
        return (self._root(np.array(spreads)) for spreads in self._grid)

    def _root(self, spreads: Floats) -> Floats:
        precision = _precision(len(self.slope), self.families, spreads)
        return np.linalg.cholesky(self.information + np.diag(precision))


@dataclass(frozen=True)
class _Shrunk:
    objective: Objective
    precision: Floats

    def expand(self, point: Floats) -> tuple[float, Floats, Floats | None]:
        value, gradient, information = self.objective.expand(point)
        pull = self.precision * point
        information = None if information is None else information + np.diag(self.precision)
        return value - float(pull @ point) / 2, gradient - pull, information

    def hessian(self, point: Floats) -> Floats:
        return self.objective.hessian(point) + np.diag(self.precision)


def _precision(size: int, families: Sequence[Ints], spreads: Floats) -> Floats:
    precision = np.zeros(size)
    for family, spread in zip(families, spreads, strict=True):
        precision[family] = spread**-2
    return precision
