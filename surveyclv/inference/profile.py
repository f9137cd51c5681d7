"""Profile intervals: how far each parameter can go before the best fit left is clearly worse."""

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.inference.optimiser import HIGHEST, LOWEST, Objective, Optimum, maximise

Z_95 = 1.959963984540054
_MOST_STEPS = 40


def profile_interval(objective: Objective, optimum: Optimum, index: int) -> tuple[float, float]:
    """Return the 95% interval of one parameter. An end that is left open is 0 or infinity."""
    low, high = (_edge(objective, optimum, index, side) for side in (-1, 1))
    return float(np.exp(low)), float(np.exp(high))


def _edge(objective: Objective, optimum: Optimum, index: int, side: int) -> float:
    """Return one end of the interval, by Newton's method on the root of the deviance."""
    free = np.arange(len(optimum.point)) != index
    farthest = abs((LOWEST if side < 0 else HIGHEST) - optimum.point[index])
    inside, outside = 0.0, np.inf
    distance, best = min(Z_95 * _spread(optimum.hessian, index), 1.0, farthest), optimum
    for _ in range(_MOST_STEPS):
        start = best.point.copy()
        start[index] = optimum.point[index] + side * distance
        best = maximise(objective, start, 1e-4, free=free)
        root = np.sqrt(2 * max(optimum.value - best.value, 1e-12))
        if root < Z_95 and distance >= farthest:
            return side * np.inf
        inside, outside = (distance, outside) if root < Z_95 else (inside, distance)
        slope = max(-side * objective.expand(best.point)[1][index] / root, 1e-9)
        step = min((Z_95 - root) / slope, distance)
        if abs(step) < 1e-4 and abs(Z_95 - root) < 0.01:
            return float(start[index] + side * step)
        distance = distance + step if inside < distance + step < outside else (inside + outside) / 2
        distance = min(distance, farthest)
    return float(optimum.point[index] + side * distance)


def _spread(hessian: Floats, index: int) -> float:
    return float(np.sqrt(abs(np.linalg.pinv(hessian)[index, index]))) or 1.0
