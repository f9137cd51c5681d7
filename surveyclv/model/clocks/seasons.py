"""Seasons that are known: from a log, from the books or from the user."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.model.clocks.clock import Clock, yearly
from surveyclv.model.parameters import Params
from surveyclv.model.shrinkage import NOTABLE

_MONTH_EDGES = np.cumsum([0, 31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


@dataclass(frozen=True)
class Seasons(Clock):
    kind = "seasons"
    levels: tuple[float, ...]
    """How busy a day of each month is, from January."""
    today: str
    """The as-of date, in ISO form."""
    past: tuple[float, ...] = ()
    """How much busier than its season each of some past months really was, the earliest first."""
    first_month: str = ""
    """The first month of `past`, such as 2024-03."""
    shift: int = 0
    """The days by which each month starts after the calendar's, so that a log ends with one."""

    @classmethod
    def of_shares(cls, shares: Sequence[float], today: date) -> Seasons:
        """Return the seasons with these shares of a year's sales. No month quite stands still."""
        levels = np.divide(shares, np.diff(_MONTH_EDGES))
        return cls(tuple(np.maximum(levels / levels.mean(), 0.01).tolist()), today.isoformat())

    @property
    def is_sound(self) -> bool:
        try:
            date.fromisoformat(self.today)
            date.fromisoformat(f"{self.first_month}-01" if self.past else self.today)
        except ValueError:
            return False
        is_whole = len(self.levels) == 12 and min(self.levels + self.past) > 0
        return is_whole and self.shift <= 31 and super().is_sound

    @property
    def assumes(self) -> tuple[str, ...]:
        levels = np.array(self.levels) / np.average(self.levels, weights=np.diff(_MONTH_EDGES))
        levels = np.roll(levels, round(self.shift / 31))
        if np.ptp(levels) < NOTABLE:
            return ()
        return (
            f"The figures allow for seasons: {MONTHS[levels.argmax()]} runs at {levels.max():.0%} "
            f"of the usual pace, and {MONTHS[levels.argmin()]} at {levels.min():.0%}.",
        )

    def _if_open(self, params: Params, days: Real) -> Floats:
        return self._since_new_year(days) - self._now

    @cached_property
    def _now(self) -> float:
        return float(self._since_new_year(0.0))

    def _since_new_year(self, days: Real) -> Floats:
        usual = self._by_season(days)
        return usual + np.interp(usual, *self._extra) if self.past else usual

    def _by_season(self, days: Real) -> Floats:
        today = date.fromisoformat(self.today)
        now = _MONTH_EDGES[today.month - 1] + today.day - self.shift
        return yearly(now + days, _MONTH_EDGES, np.array(self.levels))

    @cached_property
    def _extra(self) -> tuple[Floats, Floats]:
        """The start of each past month by its season alone, and what blips had added by then."""
        months = np.datetime64(self.first_month) + np.arange(len(self.past) + 1)
        days = (months - np.datetime64(self.today)).astype("m8[D]").astype(float) - 1 + self.shift
        edges = self._by_season(days)
        return edges, np.append(0, np.cumsum(np.diff(edges) * np.subtract(self.past, 1)))

    def on(self, day: date | None) -> Seasons:
        return replace(self, today=str(day), closed=super().on(day).closed) if day else self
