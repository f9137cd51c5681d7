"""Arithmetic on positive numbers held as logarithms, with derivatives carried along."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from surveyclv.arrays import Floats, Ints, Real

# Stands in for a peak of -inf, so that a sum of zeros is zero and not NaN.
_LOWEST = -1e300


@dataclass(frozen=True, slots=True)
class Log:
    """A quantity of 0 or more. The operators act on the quantity, and not on its logarithm.

    Rows run along the last axis. Any axes before it hold alternatives, such as posterior draws.
    """

    value: Floats
    slopes: Mapping[str, Real] = field(default_factory=dict)
    """Derivatives of `value` by the logarithm of each named parameter. Finite even at zero."""

    @classmethod
    def of(cls, number: Real) -> Log:
        with np.errstate(divide="ignore"):
            return cls(np.log(np.asarray(number, float)))

    @classmethod
    def joined(cls, parts: Sequence[Log]) -> Log:
        """The rows of every part, end to end."""
        if len(parts) == 1:
            return parts[0]
        names = dict.fromkeys(name for part in parts for name in part.slopes)
        return cls(
            np.concatenate([part.value for part in parts], axis=-1),
            {name: np.concatenate([part.slope(name) for part in parts], axis=-1) for name in names},
        )

    def slope(self, name: str) -> Floats:
        slope = self.slopes.get(name, 0.0)
        if isinstance(slope, np.ndarray) and slope.shape == self.value.shape:
            return slope
        return np.broadcast_to(slope, self.value.shape)

    def __mul__(self, other: Log) -> Log:
        slopes = dict(self.slopes)
        for name, slope in other.slopes.items():
            slopes[name] = slopes[name] + slope if name in slopes else slope
        return Log(self.value + other.value, slopes)

    def __truediv__(self, other: Log) -> Log:
        return self * Log(-other.value, {name: -slope for name, slope in other.slopes.items()})

    def __add__(self, other: Log) -> Log:
        peak = np.maximum(np.maximum(self.value, other.value), _LOWEST)
        ratio = np.exp(np.minimum(self.value, other.value) - peak)
        value = np.maximum(self.value, other.value) + np.log1p(ratio)
        if not (self.slopes or other.slopes):
            return Log(value)
        share = np.where(other.value > self.value, 1.0, ratio) / (1 + ratio)
        return Log(value, self._blend(other, share))

    def __sub__(self, other: Log) -> Log:
        """The difference, for a caller who knows that it does not cancel."""
        rest = -np.expm1(other.value - np.maximum(self.value, _LOWEST))
        value = self.value + Log.of(np.abs(rest)).value
        if not (self.slopes or other.slopes):
            return Log(value)
        return Log(value, self._blend(other, quotient(rest - 1, rest)))

    def _blend(self, other: Log, share: Floats) -> dict[str, Real]:
        own, theirs = self.slopes, other.slopes
        return {
            name: own.get(name, 0.0) + share * (theirs.get(name, 0.0) - own.get(name, 0.0))
            for name in {**own, **theirs}
        }

    def layer(self, index: int) -> Log:
        """One entry of the first axis."""
        return self._map(lambda array: array[index])

    def take(self, rows: Ints) -> Log:
        return self._map(lambda array: array.take(rows, axis=-1))

    def _map(self, change: Callable[[Floats], Floats]) -> Log:
        return Log(change(self.value), {name: change(self.slope(name)) for name in self.slopes})

    def sum_runs(self, starts: Ints) -> Log:
        """The sum of each run of rows, given the row at which each run starts."""
        lengths = np.diff(starts, append=self.value.shape[-1])
        if (lengths == 1).all():
            return self
        peak = np.maximum.reduceat(self.value, starts, axis=-1)
        shares = np.exp(self.value - np.maximum(peak, _LOWEST).repeat(lengths, axis=-1))
        return self._total(peak, shares, lambda array: np.add.reduceat(array, starts, axis=-1))

    def sum_layers(self, weights: Floats, probes: Floats) -> tuple[Log, Floats]:
        """Cuts the rows into one equal layer for each weight, and adds the weighted layers.

        Also gives the sum with each row of `probes` for the weights, as a share of the first.
        """
        layers = self._map(lambda array: array.reshape(*array.shape[:-1], len(weights), -1))
        peak = layers.value.max(axis=-2)
        shares = np.exp(layers.value - np.maximum(peak, _LOWEST)[..., None, :])
        total = layers._total(peak, shares, lambda array: weights @ array)
        return total, quotient(probes @ shares, (weights @ shares)[..., None, :])

    def _total(self, peak: Floats, shares: Floats, add: Callable[[Floats], Floats]) -> Log:
        total = add(shares)
        inverse = quotient(1.0, total)
        slopes = {name: add(shares * slope) * inverse for name, slope in self.slopes.items()}
        return Log(peak + Log.of(total).value, slopes)


def quotient(top: Real, bottom: Floats) -> Floats:
    """top / bottom, or 0 where the bottom is 0: the slope of a quantity that vanishes."""
    return top / np.where(bottom == 0, np.inf, bottom)
