"""Evaluate a costly smooth function at many points for the price of a few."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from surveyclv.arrays import Floats

_DEGREES = (16, 32, 64, 128)
_BLOCK = 4096


def tabulated(function: Callable[[Floats], Floats], points: Floats, digits: int) -> Floats:
    """`function(points)` to 10^-digits, by a Chebyshev series where that is cheaper.

    The function's last axis follows the points. Pass logarithms to make the error relative.
    """
    low, high = points.min(), points.max()
    if low == high:
        return function(points[:1]).repeat(len(points), axis=-1)
    middle, radius = (low + high) / 2, (high - low) / 2
    for degree in _DEGREES:
        if len(points) < 3 * degree:
            break
        nodes = chebyshev.chebpts1(degree + 1)
        series = function(middle + radius * nodes) @ chebyshev.chebvander(nodes, degree)
        series *= np.where(np.arange(degree + 1) == 0, 1, 2) / (degree + 1)
        if np.abs(series[..., -2:]).max() < 10.0**-digits:
            blocks = np.split((points - middle) / radius, range(_BLOCK, len(points), _BLOCK))
            values = [series @ chebyshev.chebvander(block, degree).T for block in blocks]
            return np.concatenate(values, axis=-1)
    blocks = np.split(points, range(_BLOCK, len(points), _BLOCK))
    return np.concatenate([function(block) for block in blocks], axis=-1)
