"""The steady clock, on which every day counts the same. Other clocks build on this."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.model.parameters import Params
from surveyclv.model.part import Part
from surveyclv.model.processes.process import Span
from surveyclv.units import WEEK, YEAR


@dataclass(frozen=True)
class Clock(Part):
    """Business time, of which a calendar year holds one year."""

    kind = "steady"

    @property
    def is_steady(self) -> bool:
        return type(self) is Clock

    def elapsed(self, params: Params, days: Real) -> Floats:
        """Return the business days from now until `days` from now, which are negative for ago."""
        return np.asarray(days)

    def on(self, day: date | None) -> Clock:
        """Return the same clock, with now at the end of another day."""
        return self

    def span(self, params: Params, span: Span) -> tuple[Span, float]:
        """Return a span in business time, and the factor that puts discounting on the calendar."""
        if self.is_steady:
            return span, 1.0
        days = np.linspace(0, min(span.weeks * WEEK, YEAR), 200)
        elapsed = self.elapsed(params, days)
        lead = np.trapezoid(elapsed - days, elapsed) / elapsed[-1] / WEEK
        weeks = float(self.elapsed(params, span.weeks * WEEK)) / WEEK
        return Span(weeks, span.discount), float(np.exp(span.discount * lead))


def yearly(days: Real, edges: Floats, levels: Floats) -> Floats:
    """Return the integral from 0 to `days` of levels that repeat each year, scaled to average 1.

    `edges` run from 0 to a year.
    """
    so_far = np.append(0, np.cumsum(levels * np.diff(edges)))
    finite = np.where(np.isfinite(days), days, 0)
    within = finite - YEAR * np.floor(finite / YEAR)  # Several times quicker than %.
    return days - within + np.interp(within, edges, so_far * YEAR / so_far[-1])
