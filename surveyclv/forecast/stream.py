"""One customer's purchases, period by period."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.forecast.drift import Drift
from surveyclv.forecast.timeline import Timeline
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.units import MONTH, WEEK

# A stretch that holds less of the total than this is within the scores' own rounding.
_NEGLIGIBLE = 1e-6


@dataclass(frozen=True, eq=False)
class Stream:
    timeline: Timeline
    by_period: Uncertain
    discount_factors: Floats
    """Each period's discounted purchases over all of them."""
    drift: Drift | None = None
    """The drift whose monthly swings bear on a span by its length. None for new customers."""

    @classmethod
    def of(
        cls,
        timeline: Timeline,
        totals: Mapping[str, float],
        pattern: Uncertain,
        drift: Drift | None,
    ) -> Stream:
        """Return the purchases in each span, spread over its periods and draws as in `pattern`."""
        plain, discounted = (
            {
                name: totals[name]
                for name, span in timeline.spans.items()
                if bool(span.discount) == is_so
            }
            for is_so in (False, True)
        )
        sizes = _sizes(timeline, pattern.estimate, plain)
        factors = timeline.factors(timeline.discount)
        factors = factors * _sizes(timeline, pattern.estimate * sizes * factors, discounted)
        # Only a discounted total covers the distant future, so there it sets the purchases too.
        is_distant = ~np.any([timeline.covering(name) for name in plain], axis=0)
        distant = np.where(
            is_distant, factors / timeline.factors(timeline.discount).clip(1e-300), 1
        )
        return cls(timeline, pattern * (sizes * distant), factors / distant.clip(1e-300), drift)

    def total(self, name: str) -> Uncertain:
        """Return the purchases in one of the timeline's spans, discounted if it is."""
        span = self.timeline.spans[name]
        factors = self.discount_factors if span.discount else 1.0
        total = self.by_period.summed(self.timeline.covering(name) * factors)
        return total * self.swings(min(span.weeks * WEEK / MONTH, 60))

    def swings(self, months: float) -> Uncertain | float:
        return self.drift.swings(self.by_period.errors, months) if self.drift else 1.0

    def so_far(self, months: Floats, is_discounted: bool = False) -> Uncertain:
        """Return the purchases by each of some edges of the periods."""
        count = np.searchsorted(self.timeline.months, months.max())
        factors = self.discount_factors[:count] if is_discounted else 1.0
        is_past = self.timeline.months[1 : count + 1] <= months[:, None]
        return self.by_period[:count].summed(is_past * factors)

    def times(self, factor: Uncertain | Real) -> Stream:
        return replace(self, by_period=self.by_period * factor)


def _sizes(timeline: Timeline, pattern: Floats, totals: Mapping[str, float]) -> Floats:
    """Return the factor on each period that gives nested spans their totals."""
    sizes, is_done, done = np.ones(len(pattern)), np.zeros(len(pattern), bool), 0.0
    for name in sorted(totals, key=lambda name: timeline.spans[name].weeks):
        rest, floor = timeline.covering(name) & ~is_done, _NEGLIGIBLE * totals[name] + 1e-300
        sizes[rest] = (max(totals[name] - done, 0) + floor) / (pattern @ rest + floor)
        is_done, done = is_done | rest, done + float(pattern[rest] @ sizes[rest])
    return sizes
