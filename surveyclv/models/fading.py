"""Expected purchases from a rate that fades as its owner grows likelier to have left."""

from collections.abc import Sequence

import numpy as np
from scipy.special import exprel

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.models.process import Span
from surveyclv.numerics.logs import Log
from surveyclv.numerics.quadrature import Integrand, gauss, integrate


def reach_of(span: Span, digits: int) -> float:
    """The weeks until the span ends, or until discounting has left too little to matter."""
    return min(span.weeks, (digits + 1) * np.log(10) / span.discount if span.discount else np.inf)


def over_spans(rate: Integrand, spans: Sequence[Span], scale: Floats, digits: int) -> Floats:
    """log ∫ e^(−δu) rate(u) du over each span, along a new first axis."""

    def over(span: Span) -> Floats:
        def discounted(rows: Ints, later: Floats) -> Log:
            return rate(rows, later) * Log(-span.discount * later)

        return integrate(
            discounted, np.full(len(scale), reach_of(span, digits)), scale, digits
        ).value

    return np.array([over(span) for span in spans])


def log_weeks_ahead(shape: Real, scale: Floats, spans: Sequence[Span], digits: int) -> Floats:
    """The same for the rate (1 + u/scale)^−shape, which needs no search for its nodes."""
    return np.log([_weeks_ahead(shape, scale, span, digits) for span in spans])


def _weeks_ahead(shape: Real, scale: Floats, span: Span, digits: int) -> Floats:
    if not span.discount:
        stretch = np.log1p(span.weeks / scale)
        return scale * stretch * exprel((1 - shape) * stretch)

    # Stop where discounting or leaving has left too little to matter.
    fall = (digits + 1) * np.log(10)
    reach = np.minimum(
        np.log1p(reach_of(span, digits) / scale),
        fall / np.maximum(shape - 1, fall / 200),
    )
    steepness = (np.abs(shape - 1) * reach + span.discount * scale * np.expm1(reach)).max()
    count = 0.2 * digits + 0.77 * np.sqrt(digits * steepness) + 0.2 * digits * reach.max()
    total = np.zeros(reach.shape)
    for node, weight in zip(*gauss(int(count) + 1), strict=True):
        v = node * reach
        total += weight * np.exp((1 - shape) * v - span.discount * scale * np.expm1(v))
    return scale * reach * total
