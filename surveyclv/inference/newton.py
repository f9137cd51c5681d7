"""Newton's method in a trust region, over the logarithms of the parameters.

Curvature comes from differences of the analytic gradient, all taken in one call.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from surveyclv.arrays import Bools, Floats

Objective: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
"""Takes points as rows, and gives their values and gradients."""

LOWEST, HIGHEST = np.log(1e-5), np.log(1e9)
_DIFFERENCE = 1e-6
_SHORT_STEP, _LONGEST_STEP = 0.01, 2.0
_NEGLIGIBLE_GAIN = 1e-8
_MOST_STEPS = 200


@dataclass(frozen=True)
class Peak:
    point: Floats
    value: float
    curvature: Floats
    """Minus the second derivatives."""
    converged: bool = True


def measure(objective: Objective, point: Floats) -> tuple[float, Floats, Floats]:
    """The value, gradient and curvature."""
    values, gradients = objective(np.vstack([point, point + _DIFFERENCE * np.eye(len(point))]))
    curvature = (gradients[0] - gradients[1:]) / _DIFFERENCE
    return values[0], gradients[0], (curvature + curvature.T) / 2


def climb(
    objective: Objective,
    start: Floats,
    precision: float,
    *,
    borrowed: Floats | None = None,
    free: Bools | None = None,
    noise: float = 0.0,
) -> Peak:
    """Climb until no parameter would move by `precision`, or nothing is left to gain.

    A `borrowed` curvature is corrected at each step, and used for as long as it serves.
    A fall in value within `noise` is put down to the objective's own error.
    """

    def look(point: Floats) -> tuple[float, Floats, Floats]:
        if borrowed is None:
            return measure(objective, point)
        values, gradients = objective(point[None])
        return values[0], gradients[0], borrowed

    point, radius, last_gain = start.clip(LOWEST, HIGHEST), _LONGEST_STEP, np.inf
    value, gradient, curvature = look(point)
    for _ in range(_MOST_STEPS):
        if not np.isfinite([value, curvature.sum()]).all():
            break
        is_stuck = np.where(gradient < 0, point <= LOWEST, point >= HIGHEST)
        moving = ~is_stuck if free is None else free & ~is_stuck
        step = np.zeros(len(point))
        step[moving] = _step(gradient[moving], curvature[np.ix_(moving, moving)], radius)
        gain = float(gradient @ step) / 2
        is_cut_short = np.hypot.reduce(step) > max(radius / 2, _SHORT_STEP)
        if np.abs(step).max() < precision and not is_cut_short:
            return Peak((point + step).clip(LOWEST, HIGHEST), value + gain, curvature)
        if gain < _NEGLIGIBLE_GAIN:
            return Peak(point, value, curvature)
        if gain > last_gain / 2:
            borrowed = None

        trial = (point + step).clip(LOWEST, HIGHEST)
        seen = look(trial)
        if seen[0] > value - noise - 1e-13 * abs(value) and np.isfinite(seen[2]).all():
            radius = (
                min(2 * radius, _LONGEST_STEP) if seen[0] > value else np.hypot.reduce(step) / 2
            )
            moved, fall = trial - point, gradient - seen[1]
            point, (value, gradient, curvature), last_gain = trial, seen, gain
            if borrowed is not None:
                curvature = borrowed = _corrected(borrowed, moved, fall)
        else:
            radius, borrowed = np.hypot.reduce(step) / 4, None
    return Peak(point, value, curvature, converged=False)


def _corrected(curvature: Floats, step: Floats, fall: Floats) -> Floats:
    """The BFGS update, which makes the curvature explain how far the gradient fell in a step."""
    expected = curvature @ step
    if min(fall @ step, expected @ step) <= 0:
        return curvature
    return (
        curvature
        + np.outer(fall, fall / (fall @ step))
        - np.outer(expected, expected / (expected @ step))
    )


def _step(gradient: Floats, curvature: Floats, radius: float) -> Floats:
    """Newton's step, turned uphill along any wrong-way curvature and damped to fit the radius."""
    bends, axes = np.linalg.eigh(curvature)
    slopes = gradient @ axes
    least = max(np.abs(slopes).max(initial=0) / radius, 1e-300)
    dampings = least * np.geomspace(1e-12, 4, 90)
    steps = slopes / (np.abs(bends) + dampings[:, None])
    return axes @ steps[np.argmax((steps**2).sum(axis=1) <= radius**2)]
