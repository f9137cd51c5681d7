"""How anything that an outlook scores moves with the logarithms of its parameters."""

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.inference.outlook import Outlook
from surveyclv.numerics.overlap import ROUGH

_STEP = 1e-3


def nearby(outlook: Outlook) -> Outlook:
    """An estimate, and then a small step from it in each parameter."""
    steps = _STEP * np.eye(len(outlook.names) + 1, len(outlook.names), -1)
    return replace(outlook, points=outlook.points + steps, evaluator=ROUGH)


def slopes_of(values: Floats) -> Floats:
    """From values at the points of `nearby`, along the first axis."""
    return (values[1:] - values[0]) / _STEP
