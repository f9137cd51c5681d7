"""Expected purchases from a rate that fades as its owner grows likelier to have left."""

from collections.abc import Sequence

import numpy as np
from scipy.special import exprel

from surveyclv.arrays import Floats, Real
from surveyclv.models.process import Span
from surveyclv.numerics.quadrature import gauss


def log_weeks_ahead(shape: Real, scale: Floats, spans: Sequence[Span], digits: int) -> Floats:
    """log ∫ e^(−δu) (1 + u/scale)^−shape du over each span, along a new first axis."""
    return np.log([_weeks_ahead(shape, scale, span, digits) for span in spans])


def _weeks_ahead(shape: Real, scale: Floats, span: Span, digits: int) -> Floats:
    if not span.discount:
        stretch = np.log1p(span.weeks / scale)
        return scale * stretch * exprel((1 - shape) * stretch)

    # Stop where discounting or leaving has left too little to matter.
    fall = (digits + 1) * np.log(10)
    reach = np.minimum(
        np.log1p(min(span.weeks, fall / span.discount) / scale),
        fall / np.maximum(shape - 1, fall / 200),
    )
    steepness = (np.abs(shape - 1) * reach + span.discount * scale * np.expm1(reach)).max()
    count = 0.2 * digits + 0.77 * np.sqrt(digits * steepness) + 0.2 * digits * reach.max()
    total = np.zeros(reach.shape)
    for node, weight in zip(*gauss(int(count) + 1), strict=True):
        v = node * reach
        total += weight * np.exp((1 - shape) * v - span.discount * scale * np.expm1(v))
    return scale * reach * total
