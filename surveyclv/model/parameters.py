"""Parameters, as the parts of a model declare them, and the prior that they make up."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from surveyclv.arrays import Bools, Floats, Real
from surveyclv.model.priors import ROBUST_BEYOND, LogNormal

Params: TypeAlias = Mapping[str, Real]
"""Values by name, with times in weeks. A column of each scores many alternatives at once."""


@dataclass(frozen=True)
class Parameter:
    """A positive quantity. Searches and draws work on its logarithm, which has a normal prior."""

    name: str
    prior: LogNormal
    meaning: str
    """What the parameter means, in plain words for the workbook."""
    relative_to: str | None = None
    """Another parameter, if the prior is for this one's ratio to it."""
    is_robust: bool = False
    """Whether the prior has exponential tails, since a few businesses lie far out."""
    is_prior_optional: bool = False
    """Whether `--prior none` drops this parameter's prior."""
    source: str | None = None
    """The source of error that the parameter stands for, if that is not chance."""
    moves_records: bool = False
    """Whether the parameter changes what a record says, so each value needs its own integrals."""
    is_reined_in: bool = False
    """Whether the fit uses a narrower prior than the ranges do."""
    is_size: bool = False
    """Whether the parameter has no effect at 0, and not at 1."""

    def shrunken(self, value: float, weight: float) -> float:
        """Return `value` shrunk towards no effect: fully at a `weight` of 0, and not at 1."""
        return weight * value if self.is_size else value**weight


class Prior:
    """A density over the logarithms of some parameters, up to a constant."""

    def __init__(
        self, parameters: Sequence[Parameter], fixed: Mapping[str, float], is_weak: bool = True
    ) -> None:
        names = [parameter.name for parameter in parameters]
        ratios, self._centres = np.eye(len(names)), np.log([p.prior.median for p in parameters])
        for row, parameter in enumerate(parameters):
            if parameter.relative_to in names:
                ratios[row, names.index(parameter.relative_to)] = -1
            elif parameter.relative_to:
                self._centres[row] += math.log(fixed[parameter.relative_to])
        self.mode = np.linalg.solve(ratios, self._centres)
        self._standardise = ratios / np.array([[p.prior.sd] for p in parameters]).reshape(-1, 1)
        self._standardise[[p.is_prior_optional and not is_weak for p in parameters]] = 0
        self._is_robust = np.array([p.is_robust for p in parameters], bool)
        self._upsides = np.array([p.prior.upside for p in parameters])
        self.precision = self._standardise.T @ self._standardise

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the log-density and its gradient at each row."""
        z = (points - self.mode) @ self._standardise.T
        steeper = np.where(z > 0, 1 / self._upsides, 1)
        z = z * steeper
        gradients = -(z * steeper * tail_weight(z, self._is_robust)) @ self._standardise
        return log_density(z, self._is_robust).sum(axis=1), gradients

    def information(self, point: Floats) -> Floats:
        """Return the precision of the normal prior that pulls as hard at this point."""
        z = (point - self.mode) @ self._standardise.T
        steeper = np.where(z > 0, 1 / self._upsides, 1)
        weight = steeper**2 * tail_weight(z * steeper, self._is_robust)
        return self._standardise.T * weight @ self._standardise


def log_density(z: Floats, is_robust: Bools | bool = True) -> Floats:
    """Return a standard normal or hyperbolic log-density, up to a constant (equation 23).

    The hyperbolic has the same peak, and exponential tails. Unlike Student's t it is log-concave,
    so a conflict with the data cannot give two optima for an estimate to jump between.
    """
    return -(z**2) / (1 + 1 / tail_weight(z, is_robust))


def tail_weight(z: Floats, is_robust: Bools | bool = True) -> Floats:
    """Return the slope of `log_density` over that of a normal distribution."""
    return 1 / np.hypot(1, z * is_robust / ROBUST_BEYOND)
