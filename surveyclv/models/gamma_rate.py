"""A Poisson rate that varies across customers as a gamma distribution.

Buying and leaving are both such rates, so each probability here serves for either.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.numerics.logs import Log, quotient


@dataclass(frozen=True)
class GammaRate:
    shape: Real
    scale: Real
    """The papers' α or β: a time in weeks, and so the gamma distribution's rate parameter."""
    names: tuple[str, str] | None = None
    """The two parameters' names, where slopes are wanted."""

    @property
    def size_biased(self) -> GammaRate:
        """The same rates, each weighted by itself: E[λ f(λ)] is the mean rate times E'[f(λ)]."""
        return replace(self, shape=self.shape + 1)

    def events(self, count: int | Ints, weeks: Real) -> Log:
        """E[λ^count e^(−λ weeks)], the density of `count` events at given times and no others."""
        stretch = np.log1p(weeks / self.scale)
        rising, rising_slope = log_rising(self.shape, count)
        value = rising - count * np.log(self.scale) - (self.shape + count) * stretch
        if not self.names:
            return Log(value)
        by_scale = (self.shape * weeks - count * self.scale) / (self.scale + weeks)
        return self.log(value, self.shape * (rising_slope - stretch), by_scale)

    def first_between(self, start: Real, width: Floats) -> Log:
        """The chance that the first event falls in the `width` weeks after `start`."""
        scale = self.scale + start
        stretch = np.log1p(width / scale)
        fallen = -np.expm1(-self.shape * stretch)
        within = Log.of(fallen)
        if self.names:
            odds = self.shape * quotient(1 - fallen, fallen)
            by_scale = -odds * self.scale * width / (scale * (scale + width))
            within = self.log(within.value, odds * stretch, by_scale)
        return self.events(0, start) * within

    def log(self, value: Floats, by_shape: Real, by_scale: Real) -> Log:
        """A quantity with its slopes by this rate's two parameters."""
        return Log(value, dict(zip(self.names or (), (by_shape, by_scale), strict=False)))


def log_rising(base: Real, count: int | Ints) -> tuple[Real, Real]:
    """log of base (base+1) … (base+count−1), and its derivative by `base`.

    A running sum is quicker than log-gammas, and keeps its digits when `base` is huge.
    """
    if isinstance(count, int) and count <= 1:
        return (np.log(base), 1 / base) if count else (0.0, 0.0)
    factors = base + np.arange(np.max(count))
    sums = np.zeros((2, *factors.shape[:-1], factors.shape[-1] + 1))
    np.cumsum([np.log(factors), 1 / factors], axis=-1, out=sums[..., 1:])
    value, slope = sums.take(np.atleast_1d(count), axis=-1)
    return value, slope
