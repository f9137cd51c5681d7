"""The weak prior, which keeps banded answers from running a parameter off to infinity."""

import math

import numpy as np

from surveyclv.arrays import Floats

# Each parameter, divided by another where one is named, is log-normal: (divisor, median, log-SD).
WEAK_PRIOR: dict[str, tuple[str | None, float, float]] = {
    "r": (None, 1.0, 1.0),
    "alpha": ("r", 20.0, 2.5),
    "s": (None, 1.0, 1.0),
    "beta": ("s", 40.0, 2.5),
    "a": (None, 1.0, 1.0),
    "b": ("a", 3.0, 2.0),
    "growth": (None, 1.0, 0.5),
    "earlier": (None, 1.0, 1.5),
}


class Prior:
    """The weak prior as a normal distribution over the logarithms of the parameters."""

    def __init__(self, names: tuple[str, ...]) -> None:
        ratios = np.eye(len(names))
        for row, name in enumerate(names):
            if divisor := WEAK_PRIOR[name][0]:
                ratios[row, names.index(divisor)] = -1
        self.mean = np.linalg.solve(ratios, [math.log(WEAK_PRIOR[name][1]) for name in names])
        standardised = ratios / [[WEAK_PRIOR[name][2]] for name in names]
        self.precision = standardised.T @ standardised

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        """Log-densities, up to a constant, and their gradients."""
        gradients = (self.mean - points) @ self.precision
        return ((points - self.mean) * gradients).sum(axis=1) / 2, gradients
