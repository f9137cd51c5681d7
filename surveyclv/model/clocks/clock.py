"""The steady clock, on which every day counts the same. Other clocks build on this."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.data.closures import Closures, within
from surveyclv.model import priors
from surveyclv.model.parameters import Params
from surveyclv.model.part import Part
from surveyclv.model.processes.process import Span
from surveyclv.units import WEEK, YEAR


@dataclass(frozen=True)
class Clock(Part):
    """Business time, of which a calendar year holds one year."""

    kind = "steady"
    closed: Closures | None = field(default=None, kw_only=True)
    """While the business is shut, the clock all but stops."""

    @property
    def is_steady(self) -> bool:
        return not (self.has_seasons or self.closed)

    @property
    def has_seasons(self) -> bool:
        return type(self) is not Clock

    @property
    def is_sound(self) -> bool:
        return not self.closed or self.closed.is_sound

    def elapsed(self, params: Params, days: Real) -> Floats:
        """Return the business days from now until `days` from now, which are negative for ago."""
        usual = self._if_open(params, days)
        if not self.closed:
            return usual
        edges = self._if_open(params, self.closed.edges)
        # A trickle keeps a stray order or a misremembered date possible.
        return usual - (1 - priors.CLOSED_PACE) * (within(usual, edges) - within(0.0, edges))

    def _if_open(self, params: Params, days: Real) -> Floats:
        """Return `elapsed` for a business that never shuts."""
        return np.asarray(days)

    def on(self, day: date | None) -> Clock:
        """Return the same clock, with now at the end of another day."""
        return replace(self, closed=self.closed.on(day)) if self.closed else self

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
