"""Profile intervals: how far each parameter can go before the best fit left is clearly worse."""

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.inference.newton import HIGHEST, LOWEST, Objective, Peak, climb

Z_95 = 1.959963984540054
_MOST_STEPS = 40


def profile_interval(objective: Objective, peak: Peak, index: int) -> tuple[float, float]:
    """The 95% interval of one parameter. An end that the data leave open is 0 or infinity."""
    low, high = (_edge(objective, peak, index, side) for side in (-1, 1))
    return float(np.exp(low)), float(np.exp(high))


def _edge(objective: Objective, peak: Peak, index: int, side: int) -> float:
    """Newton's method on the root of twice the fall in likelihood, which is nearly straight."""
    free = np.arange(len(peak.point)) != index
    farthest = abs((LOWEST if side < 0 else HIGHEST) - peak.point[index])
    inside, outside = 0.0, np.inf
    distance, best = min(Z_95 * _spread(peak.curvature, index), 1.0, farthest), peak
    for _ in range(_MOST_STEPS):
        start = best.point.copy()
        start[index] = peak.point[index] + side * distance
        best = climb(objective, start, 1e-4, free=free)
        root = np.sqrt(2 * max(peak.value - best.value, 1e-12))
        if root < Z_95 and distance >= farthest:
            return side * np.inf
        inside, outside = (distance, outside) if root < Z_95 else (inside, distance)
        slope = max(-side * objective(best.point[None])[1][0, index] / root, 1e-9)
        step = min((Z_95 - root) / slope, distance)
        if abs(step) < 1e-4 and abs(Z_95 - root) < 0.01:
            return float(start[index] + side * step)
        distance = distance + step if inside < distance + step < outside else (inside + outside) / 2
        distance = min(distance, farthest)
    return float(peak.point[index] + side * distance)


def _spread(curvature: Floats, index: int) -> float:
    return float(np.sqrt(abs(np.linalg.pinv(curvature)[index, index]))) or 1.0
