"""Arithmetic on positive numbers held as logarithms, with derivatives carried along."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from surveyclv.arrays import Floats, Ints, Real

# Stands in for a largest term of -inf, so that a sum of zeros is zero and not NaN.
_LOWEST = -1e300


@dataclass(frozen=True, slots=True)
class LogValue:
    """A quantity of 0 or more. The operators act on the quantity, and not on its logarithm.

    Rows run along the last axis. Any axes before it hold alternatives, such as posterior draws.
    """

    log: Floats
    gradient: Mapping[str, Real] = field(default_factory=dict)
    """Derivatives of `log` by the logarithm of each named parameter. Finite even at zero."""

    @classmethod
    def of(cls, number: Real) -> LogValue:
        with np.errstate(divide="ignore"):
            return cls(np.log(np.asarray(number, float)))

    @classmethod
    def joined(cls, parts: Sequence[LogValue]) -> LogValue:
        """Return the rows of every part, end to end."""
        if len(parts) == 1:
            return parts[0]
        names = dict.fromkeys(name for part in parts for name in part.gradient)
        return cls(
            np.concatenate([part.log for part in parts], axis=-1),
            {
                name: np.concatenate([part.derivative(name) for part in parts], axis=-1)
                for name in names
            },
        )

    def derivative(self, name: str) -> Floats:
        partial = self.gradient.get(name, 0.0)
        if isinstance(partial, np.ndarray) and partial.shape == self.log.shape:
            return partial
        return np.broadcast_to(partial, self.log.shape)

    def __mul__(self, other: LogValue) -> LogValue:
        gradient = dict(self.gradient)
        for name, partial in other.gradient.items():
            gradient[name] = gradient[name] + partial if name in gradient else partial
        return LogValue(self.log + other.log, gradient)

    def __truediv__(self, other: LogValue) -> LogValue:
        return self * LogValue(
            -other.log, {name: -partial for name, partial in other.gradient.items()}
        )

    def __add__(self, other: LogValue) -> LogValue:
        largest = np.maximum(np.maximum(self.log, other.log), _LOWEST)
        ratio = np.exp(np.minimum(self.log, other.log) - largest)
        value = np.maximum(self.log, other.log) + np.log(1 + ratio)
        if not (self.gradient or other.gradient):
            return LogValue(value)
        share = np.where(other.log > self.log, 1.0, ratio) / (1 + ratio)
        return LogValue(value, self._blend(other, share))

    def _blend(self, other: LogValue, share: Floats) -> dict[str, Real]:
        own, theirs = self.gradient, other.gradient
        return {
            name: own.get(name, 0.0) + share * (theirs.get(name, 0.0) - own.get(name, 0.0))
            for name in {**own, **theirs}
        }

    def take(self, rows: Ints) -> LogValue:
        return self._map(lambda array: array.take(rows, axis=-1))

    def _map(self, change: Callable[[Floats], Floats]) -> LogValue:
        return LogValue(
            change(self.log), {name: change(self.derivative(name)) for name in self.gradient}
        )

    def sum_runs(self, starts: Ints) -> LogValue:
        """Return the sum of each run of rows, given the row at which each run starts."""
        lengths = np.diff(starts, append=self.log.shape[-1])
        if (lengths == 1).all():
            return self
        largest = np.maximum.reduceat(self.log, starts, axis=-1)
        shares = np.exp(self.log - np.maximum(largest, _LOWEST).repeat(lengths, axis=-1))
        return self._total(largest, shares, lambda array: np.add.reduceat(array, starts, axis=-1))

    def sum_layers(self, weights: Floats, probes: Floats) -> tuple[LogValue, Floats]:
        """Return the weighted sum of the rows, cut into one equal layer for each weight.

        Also return the sum under each row of `probes`, as other weights, over the first sum.
        """
        layers = self._map(lambda array: array.reshape(*array.shape[:-1], len(weights), -1))
        largest = layers.log.max(axis=-2)
        shares = np.exp(layers.log - np.maximum(largest, _LOWEST)[..., None, :])
        total = layers._total(largest, shares, lambda array: weights @ array)
        return total, quotient(probes @ shares, (weights @ shares)[..., None, :])

    def _total(self, largest: Floats, shares: Floats, add: Callable[[Floats], Floats]) -> LogValue:
        total = add(shares)
        inverse = quotient(1.0, total)
        gradient = {
            name: add(shares * partial) * inverse for name, partial in self.gradient.items()
        }
        return LogValue(largest + LogValue.of(total).log, gradient)


def is_mild(power: Real) -> bool:
    """Return whether (1 + x)^power keeps 13 digits without log1p, which takes twice as long."""
    return bool((power.max(initial=0) if isinstance(power, np.ndarray) else power) < 1000)


def log_stretch(ratio: Real, power: Real) -> Floats:
    """Return log(1 + ratio), as finely as its product with `power` needs."""
    return np.log(1 + ratio) if is_mild(power) else np.log1p(ratio)


def quotient(top: Real, bottom: Floats) -> Floats:
    """Return top / bottom, or 0 where the bottom is 0."""
    return top / np.where(bottom == 0, np.inf, bottom)
