"""Newton's method in a trust region, over the logarithms of the parameters.

`scipy.optimize` reaches the same optimum five times more slowly: it cannot borrow a Hessian from
a cheaper likelihood, nor build on the information that comes free with a gradient.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from surveyclv.arrays import Bools, Floats

LOWEST, HIGHEST = np.log(1e-5), np.log(1e9)
_SHORT_STEP, _SAFE_STEP, _LONGEST_STEP = 0.01, 0.1, 2.0
_MOST_STEPS = 200


class Objective(Protocol):
    def expand(self, point: Floats) -> tuple[float, Floats, Floats | None]:
        """Return the value, the gradient and perhaps a rough stand-in for `hessian`."""

    def hessian(self, point: Floats) -> Floats:
        """Return minus the second derivatives."""


@dataclass(frozen=True)
class Optimum:
    point: Floats
    value: float
    hessian: Floats
    """Minus the second derivatives."""
    converged: bool = True


def maximise(
    objective: Objective,
    start: Floats,
    precision: float,
    *,
    borrowed: Floats | None = None,
    free: Bools | None = None,
    noise: float = 0.0,
    least_gain: float = 1e-8,
) -> Optimum:
    """Return the point from which no parameter would move by `precision`, or little is to gain.

    A `borrowed` Hessian, or the objective's stand-in, is corrected at each step for as long as it
    serves. A fall in value within `noise` is put down to the objective's own error.
    """
    point, radius, last_gain = start.clip(LOWEST, HIGHEST), _LONGEST_STEP, np.inf
    value, gradient, information = objective.expand(point)
    hessian = borrowed if borrowed is not None else information
    is_measuring = hessian is None
    if hessian is None:
        hessian = objective.hessian(point) if np.isfinite(value) else np.eye(len(point))
    for _ in range(_MOST_STEPS):
        if not np.isfinite([value, gradient.sum(), hessian.sum()]).all():
            break
        is_stuck = np.where(gradient < 0, point <= LOWEST, point >= HIGHEST)
        moving = ~is_stuck if free is None else free & ~is_stuck
        step = np.zeros(len(point))
        step[moving] = _step(gradient[moving], hessian[np.ix_(moving, moving)], radius)
        gain = float(gradient @ step) / 2
        is_cut_short = np.hypot.reduce(step) > max(radius / 2, _SHORT_STEP)
        # With little to gain, a short step is safe to take untested.
        untested = max(precision, _SAFE_STEP) if gain < least_gain else precision
        if np.abs(step).max() < untested and not is_cut_short:
            return Optimum((point + step).clip(LOWEST, HIGHEST), value + gain, hessian)
        if gain < least_gain:
            return Optimum(point, value, hessian)
        is_measuring |= information is None and gain > last_gain / 2

        trial = (point + step).clip(LOWEST, HIGHEST)
        new_value, new_gradient, new_information = objective.expand(trial)
        if not (new_value > value - noise - 1e-13 * abs(value) and np.isfinite(new_gradient).all()):
            radius, is_measuring = np.hypot.reduce(step) / 4, information is None
            if information is not None:
                # The stand-in can miss a steep direction, which the failed step has just shown.
                hessian = _corrected(hessian, trial - point, gradient - new_gradient)
            continue
        radius = min(2 * radius, _LONGEST_STEP) if new_value > value else np.hypot.reduce(step) / 2
        if is_measuring:
            hessian = objective.hessian(trial)
        else:
            if information is not None and new_information is not None:
                carried = hessian + new_information - information
                is_sound = np.linalg.eigvalsh(carried)[0] > 0
                hessian = carried if is_sound else new_information
            hessian = _corrected(hessian, trial - point, gradient - new_gradient)
        point, value, gradient, information = trial, new_value, new_gradient, new_information
        last_gain = gain
    return Optimum(point, value, hessian, converged=False)


def _corrected(hessian: Floats, step: Floats, fall: Floats) -> Floats:
    """Return the BFGS update, which makes the Hessian explain the gradient's fall over a step."""
    expected = hessian @ step
    if not (0 < fall @ step < np.inf and expected @ step > 0):
        return hessian
    return (
        hessian
        + np.outer(fall, fall / (fall @ step))
        - np.outer(expected, expected / (expected @ step))
    )


def _step(gradient: Floats, hessian: Floats, radius: float) -> Floats:
    """Return Newton's step, turned uphill where it curves the wrong way, within the radius."""
    eigenvalues, axes = np.linalg.eigh(hessian)
    along = gradient @ axes
    least = max(np.abs(along).max(initial=0) / radius, 1e-300)
    dampings = least * np.geomspace(1e-12, 8, 90)
    steps = along / (np.abs(eigenvalues) + dampings[:, None])
    return axes @ steps[np.argmax((steps**2).sum(axis=1) <= radius**2)]
