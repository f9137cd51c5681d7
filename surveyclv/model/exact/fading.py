"""Expected purchases from a rate that fades as its owner grows likelier to have left."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import exprel

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.numerics.log_value import LogValue
from surveyclv.numerics.quadrature import Integrand, gauss, integrate

if TYPE_CHECKING:
    from surveyclv.model.processes.process import Span


def reach_of(span: Span, digits: int) -> float:
    """Return the weeks until the span ends, or until discounting has left too little to matter."""
    return min(span.weeks, (digits + 1) * np.log(10) / span.discount if span.discount else np.inf)


def over_spans(rate: Integrand, spans: Sequence[Span], scale: Floats, digits: int) -> Floats:
    """Return log ∫ e^(−δu) rate(u) du over each span, along a new first axis."""

    def up_to(ends: Floats, discount: float) -> Floats:
        """Return the log-integral up to each of `ends`, integrating each stretch once."""
        row, piece = np.divmod(np.arange(len(scale) * len(ends)), len(ends))
        starts, widths = np.append(0, ends)[piece], np.diff(ends, prepend=0)[piece]

        def discounted(pieces: Ints, further: Floats) -> LogValue:
            later = starts[pieces] + further
            return rate(row[pieces], later) * LogValue(-discount * later)

        parts = integrate(discounted, widths, scale[row] + starts, digits).log
        return np.logaddexp.accumulate(parts.reshape(*parts.shape[:-1], -1, len(ends)), axis=-1)

    totals: dict[tuple[float, float], Floats] = {}
    for discount in {span.discount for span in spans}:
        ends = np.unique([reach_of(span, digits) for span in spans if span.discount == discount])
        by_end = np.moveaxis(up_to(ends, discount), -1, 0)
        totals |= {(end, discount): total for end, total in zip(ends, by_end, strict=True)}
    return np.array([totals[reach_of(span, digits), span.discount] for span in spans])


def log_weeks_ahead(shape: Real, scale: Floats, spans: Sequence[Span], digits: int) -> Floats:
    """Return log ∫ e^(−δu) (1 + u/scale)^−shape du over each span, along a first axis."""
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
