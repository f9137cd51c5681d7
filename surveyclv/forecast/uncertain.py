"""Figures that carry their uncertainty through arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, logit, ndtri

from surveyclv.arrays import Bools, Floats, Real
from surveyclv.inference.draws import STEP, Source
from surveyclv.inference.posterior import DRAWS
from surveyclv.model import priors

CHANCE = "chance"

# The 2.5% point lies this share of the way from one draw to the next.
_TAIL, _BETWEEN = int(0.025 * (DRAWS - 1)), 0.025 * (DRAWS - 1) % 1


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """The sources of error that a set of figures share, and the factory of those figures."""

    parametric: tuple[Source, ...] = ()
    """The sources that move a model's parameters. Several may share a name."""
    direct: tuple[str, ...] = ()
    """The sources that act on figures directly."""
    draws: int = 0
    seed: int = 0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(source.name for source in self.parametric) + self.direct

    def random(self, purpose: int) -> np.random.Generator:
        """Return a stream for each purpose, so that no figure depends on which others were made."""
        return np.random.default_rng([self.seed, purpose + 1])

    def certain(self, value: Real) -> Uncertain:
        width = 1 + len(self.names) + 2 * self.draws
        return Uncertain(np.asarray(value, float)[..., None] * np.ones(width), self)

    def by_chance(self, estimate: Real, draws: Floats) -> Uncertain:
        """Return a figure on which nothing but chance bears."""
        unmoved = np.repeat(np.asarray(estimate, float)[..., None], 1 + len(self.names), axis=-1)
        return Uncertain(np.concatenate([unmoved, draws, draws], axis=-1), self)

    def at_points(self, values: Floats, is_share: bool = False) -> Uncertain:
        """Return a figure from its value at each of `Draws.points`, along the last axis."""
        forth, back = (logit, expit) if is_share else (np.log, np.exp)
        scaled = forth(values.clip(1e-100, 1 - 1e-12 if is_share else None))
        estimate, stepped, draws = np.split(scaled, [1, 1 + len(self.parametric)], axis=-1)
        effects = ((stepped - estimate) / STEP).clip(-priors.LARGEST_EFFECT, priors.LARGEST_EFFECT)
        z = self._z[: len(self.parametric)]
        asymmetry = np.array([source.asymmetry for source in self.parametric])[:, None]
        outcomes = draws + effects @ np.where(z < 0, z * asymmetry, z)
        unmoved = estimate.repeat(len(self.direct), axis=-1)
        moved = back(np.concatenate([estimate + effects, unmoved, draws, outcomes], axis=-1))
        return Uncertain(np.concatenate([values[..., :1], moved], axis=-1), self)

    def factor(self, source: str, sd: Real) -> Uncertain:
        """Return the factor that a direct source puts on a figure, or 1 if it is not among them.

        `sd` is the standard deviation of its logarithm.
        """
        z = np.zeros(1 + len(self.names) + 2 * self.draws)
        if source in self.direct:
            place = self.names.index(source)
            z[1 + place], z[-self.draws :] = -1, self._z[place]
        return Uncertain(np.exp(z * np.asarray(sd)[..., None]), self)

    @cached_property
    def _z(self) -> Floats:
        """Standard normal draws for each source. A name has the same ones in any valuation."""
        evenly, names = ndtri((np.arange(self.draws) + 0.5) / self.draws), self.names
        keys = [[self.seed, names[:n].count(name), *name.encode()] for n, name in enumerate(names)]
        rows = [np.random.default_rng(key).permutation(evenly) for key in keys]
        return np.reshape(rows, (len(keys), self.draws))


@dataclass(frozen=True, eq=False)
class Uncertain:
    """A figure, or an array of them. Arithmetic acts on the estimate and on every draw alike."""

    _values: Floats
    """The last axis holds the estimate, a step along each source, `by_chance` and `outcomes`."""
    errors: ErrorModel

    __array_ufunc__ = None  # NumPy's operators then give way to these.

    @classmethod
    def of_draws(cls, estimate: float, by_chance: Floats, outcomes: Floats) -> Uncertain:
        """Return a figure whose sources of error are not told apart."""
        return cls(
            np.concatenate([[estimate], by_chance, outcomes]), ErrorModel(draws=len(outcomes))
        )

    @classmethod
    def stacked(cls, figures: Sequence[Uncertain]) -> Uncertain:
        return cls(np.array([figure._values for figure in figures]), figures[0].errors)

    @property
    def estimate(self) -> Floats:
        return self._values[..., 0]

    @property
    def by_chance(self) -> Floats:
        """The figure's draws from sampling error alone."""
        start = 1 + len(self.errors.names)
        return self._values[..., start : start + self.errors.draws]

    @property
    def outcomes(self) -> Floats:
        """The figure's draws from every source of error together."""
        return self._values[..., 1 + len(self.errors.names) + self.errors.draws :]

    @property
    def effects(self) -> Floats:
        """The change in the figure's logarithm for one standard deviation of each source."""
        logs = np.log(np.maximum(self._values[..., : 1 + len(self.errors.names)], 1e-100))
        return logs[..., 1:] - logs[..., :1]

    @property
    def sources(self) -> dict[str, float]:
        """The SD that each source of error gives the figure's logarithm, largest first."""
        variances = {CHANCE: float(np.log(np.maximum(self.by_chance, 1e-100)).var())}
        for name, effect in zip(self.errors.names, self.effects.tolist(), strict=True):
            variances[name] = variances.get(name, 0.0) + effect**2
        return {name: v**0.5 for name, v in sorted(variances.items(), key=lambda item: -item[1])}

    def bounds(self, by_chance: bool = False) -> Floats:
        """Return the estimate and the ends of its 95% range, along a new first axis.

        An estimate at a limit is itself an end, and no other source narrows what chance gives.
        """
        low = high = self.estimate
        for draws in [self.by_chance, self.outcomes][: 2 - by_chance]:
            # Sorting is several times quicker than `np.quantile`, which this equals.
            ordered, shares = np.sort(draws), [1 - _BETWEEN, _BETWEEN]
            low = np.minimum(low, ordered[..., [_TAIL, _TAIL + 1]] @ shares)
            high = np.maximum(high, ordered[..., [-1 - _TAIL, -2 - _TAIL]] @ shares)
        return np.array([self.estimate, low, high])

    def summed(self, weights: Floats | Bools | None = None) -> Uncertain:
        """Return the sum along the first axis, or one for each row of `weights`."""
        if weights is None:
            return Uncertain(self._values.sum(axis=0), self.errors)
        # Most sums are over the first few of many periods.
        used = np.flatnonzero(np.atleast_2d(weights).any(axis=0)).max(initial=0) + 1
        return Uncertain(weights[..., :used] @ self._values[:used], self.errors)

    def clip(self, low: float = -np.inf, high: float = np.inf) -> Uncertain:
        return Uncertain(self._values.clip(low, high), self.errors)

    def with_odds_times(self, factor: Uncertain | Real) -> Uncertain:
        """Return a share whose odds are so many times this one's."""
        return self * factor / (self * factor + 1 - self)

    def __float__(self) -> float:
        return float(self.estimate)

    def __getitem__(self, place: Any) -> Uncertain:
        return Uncertain(self._values[place], self.errors)

    def __add__(self, other: Uncertain | Real) -> Uncertain:
        return Uncertain(self._values + _values(other), self.errors)

    def __sub__(self, other: Uncertain | Real) -> Uncertain:
        return Uncertain(self._values - _values(other), self.errors)

    def __rsub__(self, other: Real) -> Uncertain:
        return Uncertain(_values(other) - self._values, self.errors)

    def __mul__(self, other: Uncertain | Real) -> Uncertain:
        return Uncertain(self._values * _values(other), self.errors)

    def __truediv__(self, other: Uncertain | Real) -> Uncertain:
        return Uncertain(self._values / _values(other), self.errors)

    def __rtruediv__(self, other: Real) -> Uncertain:
        return Uncertain(_values(other) / self._values, self.errors)

    def __rpow__(self, base: Real) -> Uncertain:
        return Uncertain(_values(base) ** self._values, self.errors)

    __radd__, __rmul__ = __add__, __mul__


def _values(operand: Uncertain | Real) -> Floats:
    return operand._values if isinstance(operand, Uncertain) else np.asarray(operand)[..., None]
