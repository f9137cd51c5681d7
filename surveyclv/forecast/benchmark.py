"""Scores by segment or covariate, scaled to add up to the forecast for everyone together.

Splitting customers into groups then shares out the total, and never changes it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from surveyclv.arrays import Floats
from surveyclv.forecast.scores import Scores
from surveyclv.model.processes.process import Span

_WIDEST_SHIFT = 5.0


@dataclass(frozen=True)
class Benchmark:
    lengths: tuple[float, ...]
    """The lengths of some spans, in discounted weeks and in rising order."""
    factors: tuple[float, ...]
    """The factor on the purchases in each span. Other spans' factors are interpolated."""
    alive_shift: float
    """Added to the log-odds of being active."""

    @classmethod
    def matching(
        cls, scores: Scores, wanted: Scores, weight: Floats, spans: Sequence[Span]
    ) -> Benchmark:
        """Return the benchmark that gives `scores` the weighted sums of the `wanted` ones."""
        from scipy.optimize import brentq  # It is slow to import, and few reports need it.

        lengths, places = np.unique(_lengths(spans), return_index=True)
        factors = (wanted.purchases @ weight + 1e-100) / (scores.purchases @ weight + 1e-100)

        def excess(shift: float) -> float:
            return float((expit(logit(scores.p_alive) + shift) - wanted.p_alive) @ weight)

        is_met = excess(-_WIDEST_SHIFT) < 0 < excess(_WIDEST_SHIFT)
        shift = brentq(excess, -_WIDEST_SHIFT, _WIDEST_SHIFT) if is_met else 0.0
        return cls(tuple(lengths.tolist()), tuple(factors[places].clip(1e-9, 1e9).tolist()), shift)

    def __call__(self, scores: Scores, spans: Sequence[Span]) -> Scores:
        factors = np.interp(_lengths(spans), self.lengths, self.factors)
        p_alive = expit(logit(scores.p_alive) + self.alive_shift)
        purchases = scores.purchases * factors[:, None]
        p_buy = np.minimum(scores.calibrated(factors[0]).p_buy, p_alive)
        return replace(scores, p_alive=p_alive, p_buy=p_buy, purchases=purchases)


def _lengths(spans: Sequence[Span]) -> list[float]:
    return [
        -np.expm1(-span.weeks * span.discount) / span.discount if span.discount else span.weeks
        for span in spans
    ]
