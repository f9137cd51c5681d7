"""The periods into which the future is cut."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats, Real
from surveyclv.forecast.assumptions import MONEY, Assumptions
from surveyclv.model.processes.process import Span
from surveyclv.units import MONTH, WEEK

MONTHS = np.arange(61.0)
"""The months at which curves are given."""
PLANNED_MONTHS = 132
"""How far ahead a target may lie: ten years that begin within one."""
LOWEST_RATE = 0.01
"""The periods run on until this discount rate, or a lower one in use, leaves nothing to count."""
# New customers' buying can fade within weeks, so discounting needs short periods at first.
_EARLY_MONTHS = (0.03, 0.06, 0.125, 0.25, 0.5, 0.75, 1.5, 2.5)
_NEGLIGIBLE = 1e-5
_WIDENING, _YEARLY_UNTIL = 1.025, 360


@dataclass(frozen=True, eq=False)
class Timeline:
    months: Floats
    """The edges of the periods, from 0."""
    spans: Mapping[str, Span]
    discount: float

    @classmethod
    def of(cls, assumptions: Assumptions, for_life: bool) -> Timeline:
        spans, ends = assumptions.spans(for_life), [assumptions.horizon_days / MONTH, 61]
        ends.append(PLANNED_MONTHS)
        if "clv" in spans:
            rate = min(assumptions.discount, LOWEST_RATE)
            ends.append(round(-12 * math.log(_NEGLIGIBLE) / math.log1p(rate)))
        steps = np.arange(math.log(max(ends) / 60) / math.log(_WIDENING))
        months = [*_EARLY_MONTHS, *range(61), *np.round(60 * _WIDENING**steps), *ends]
        # A stated pace loses its customers at the end of each year.
        months += range(72, int(min(max(ends), _YEARLY_UNTIL)), 12)
        return cls(np.unique(np.round(months, 9)), spans, assumptions.discount)

    @property
    def middles(self) -> Floats:
        return (self.months[:-1] + self.months[1:]) / 2

    @property
    def years(self) -> Floats:
        """The whole years before each period."""
        return self.months[:-1] // 12

    @property
    def stretches(self) -> dict[str, tuple[float, float]]:
        """The months that "value", "value_5y" and "beyond_5y" cover. The last two make up "clv"."""
        found = {name: (0.0, self._end(name)) for name in MONEY[:2] if name in self.spans}
        return found | (
            {"beyond_5y": (60.0, float(self.months[-1]))} if "clv" in self.spans else {}
        )

    def within(self, start: float, end: float) -> Bools:
        return (self.months[1:] > start) & (self.months[1:] <= end)

    def covering(self, name: str) -> Bools:
        """Return the periods of one of `spans`."""
        return self.within(0, self._end(name))

    def factors(self, rate: Real, kept: Real = 1.0) -> Floats:
        """Return the discount factor at the middle of each period, as a spreadsheet has it.

        It includes the share that is `kept` at the end of each year. Columns of either give rows.
        """
        staying = self.years * np.log(np.maximum(kept, 1e-300))
        return np.exp(staying - np.log1p(rate) * self.middles / 12)

    def _end(self, name: str) -> float:
        return round(self.spans[name].weeks * WEEK / MONTH, 9)
