"""A column's bands as one ladder, in which each rung ends where the next begins."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import compress
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.answer import Band, Period
from surveyclv.ingest.answers.labels import Label
from surveyclv.ingest.answers.periods import Named
from surveyclv.ingest.answers.ranges import Range
from surveyclv.units import MONTH, WEEK, YEAR

_ROUNDING = 1e-6
_ALIKE = 1.1


class Bounds(NamedTuple):
    """The least and the most that each answer allows."""

    low: Floats
    high: Floats

    @classmethod
    def open(cls, size: int) -> "Bounds":
        """Return bounds that allow anything."""
        return cls(np.broadcast_to(0.0, size), np.broadcast_to(math.inf, size))

    @property
    def is_known(self) -> Bools:
        """The rows whose bounds rule anything out."""
        return (self.low > 0) | np.isfinite(self.high)

    def where(self, rows: Bools, others: "Bounds") -> "Bounds":
        """Return these bounds in the marked rows, and the others elsewhere."""
        return Bounds(np.where(rows, self.low, others.low), np.where(rows, self.high, others.high))


def with_rolling_periods(rungs: Sequence[Label]) -> list[Label]:
    """Return the rungs, with "last month" and the like as spans unless they follow the calendar."""
    named = [rung.claim for rung in rungs if isinstance(rung.claim, Named) and not rung.is_rare]
    listed = [rung.claim for rung in rungs if not rung.is_unlisted]
    starts = {claim.low for claim in listed if isinstance(claim, Range | Band)}
    has_this = {claim.unit for claim in named if claim.back == 0}
    has_last = {claim.unit for claim in named if claim.back == 1}
    calendar = (has_this & has_last) | {claim.unit for claim in named if claim.is_calendar}
    if YEAR in has_this and YEAR not in starts:
        calendar.add(YEAR)

    def settled(claim: Named) -> Named | Range:
        if claim.is_calendar or claim.unit in calendar:
            return claim
        return Range(0.0, claim.unit, claim.unit)

    return [replace(r, claim=settled(r.claim)) if isinstance(r.claim, Named) else r for r in rungs]


class Ladder:
    """The bounds of a column's bands, each of which depends on its neighbours.

    A `Band` is taken as it is, and "longer ago" begins where all the others end.
    """

    def __init__(self, rungs: Sequence[Label], day: date | None = None) -> None:
        """Calendar bands need the `day` on which the answer was given."""
        self.claims = [rung.claim for rung in rungs]
        self.stated = [_stated(claim, day) for claim in self.claims]
        self.is_rare = np.array([rung.is_rare for rung in rungs])
        self.is_listed = np.array([not rung.is_unlisted for rung in rungs])
        self.is_adjustable = np.array([not rung.is_fixed for rung in rungs])

    def times(self) -> Bounds:
        """Return each band in days ago, [low, high)."""
        low, high, step = np.array([(r.low, r.high, r.step) for r in self.stated], float).T
        is_point = (low == high) & self.is_adjustable
        high = np.where(is_point, high + np.where(low % step, step / 2, step), high)
        # After "2 years", "more than 2 years" starts at 3.
        for i, claim in enumerate(self.stated):
            if claim.excludes_low and claim.high == math.inf:
                low[i] = high[is_point & ~self.is_rare & (low == low[i])].max(initial=low[i])

        is_rest = np.array([claim == "longer_ago" for claim in self.claims])
        is_named = np.array([isinstance(claim, Named) for claim in self.claims])
        known = ~is_rest & ~self.is_rare
        low[is_rest] = np.where(np.isfinite(high), high, low)[known].max(initial=0.0)
        shortest = high[known & (low == 0)].min(initial=math.inf)
        # A rare "today" may be an option or a remark. Joining it to the shortest option suits both.
        joins = (high <= shortest) & (shortest < math.inf) & self.is_adjustable
        joins &= (self.is_rare | (low == 0)) & ~is_named
        low[joins], high[joins] = 0.0, shortest
        bounds = self._narrowed(Bounds(low, high), (low == 0) | is_named, is_point)
        # A month is said to follow "2-3 weeks", though it is more than a week further on.
        reach = np.where(step == WEEK, MONTH - 3 * WEEK, step)
        return self._without_gaps(bounds, np.where(is_point, 0.0, reach))

    def amounts(self) -> Bounds:
        """Return each band of money, [low, high), where equal bounds mean exact."""
        low, high = np.array([(r.low, r.high) for r in self.stated], float).T
        is_point = low == high
        bounds = self._narrowed(Bounds(low, high), (low == 0) & ~is_point, is_point)
        return self._without_gaps(bounds, np.where(is_point, 0.0, 1.0))

    def counts(self) -> Bounds:
        """Return each band of purchases, [low, high]."""
        stated = self.stated
        low = np.array([r.low + r.excludes_low for r in stated], float)
        after = np.array([r.high + (not r.excludes_high) for r in stated], float)
        # In "1000-4999, >5000" there is nowhere else for 5000 to go.
        ends = set(after[self.is_listed & [not r.is_point for r in stated]].tolist())
        low -= [r.excludes_low and r.low in ends and r.low + 1 not in ends for r in stated]
        # Nor, in "under 10, 11-20", for 10.
        starts = set(low[self.is_listed].tolist())
        after += [r.excludes_high and r.high not in starts and r.high + 1 in starts for r in stated]
        low, after = self._narrowed(Bounds(low, after), low == 0, np.zeros(len(stated), bool))
        return Bounds(low, after - 1)

    def _narrowed(self, bounds: Bounds, from_now: Bools, is_point: Bools) -> Bounds:
        """Return each band less any narrower ones within it, which people would have ticked."""
        low, high = bounds
        is_free, is_option = self.is_adjustable & ~is_point, ~self.is_rare & ~is_point
        # A rare answer may be free text, which must not take much from a real option.
        is_stray = self.is_rare & ~is_point & self.is_listed
        floor = np.maximum(
            _below(high[is_option], high), _below(high[is_stray], high / 4 + _ROUNDING)
        )
        is_open = np.isinf(high)
        floor = np.where(is_free & from_now & ~is_open, floor, 0.0)
        # "41 or more" and "42 or more" are one option, mistyped.
        ceiling = np.minimum(
            _above(low[is_option & ~is_open], low), _above(low[is_option & is_open], low * _ALIKE)
        )
        return Bounds(np.maximum(low, floor), np.where(is_free & is_open, ceiling, high))

    def _without_gaps(self, bounds: Bounds, reach: Floats) -> Bounds:
        """Return each band run up to the next within `reach`, as the first in "1-3, 4-6" is.

        A wider gap is an option that nobody chose.
        """
        low, high = bounds
        # Rare answers count only where no usual one is in reach.
        usual, listed = (
            _above(low[rungs], high - 2 * _ROUNDING) for rungs in (~self.is_rare, self.is_listed)
        )
        following = np.where(usual <= high + reach + _ROUNDING, usual, listed)
        # Whatever lies between "under 1" and "over 2" fits neither.
        is_ruled_out = np.array([r.excludes_high for r in self.stated]) & np.isin(
            following, [r.low for r in compress(self.stated, self.is_listed) if r.excludes_low]
        )
        closes = (following <= high + reach + _ROUNDING) & ~is_ruled_out & self.is_adjustable
        return Bounds(low, np.where(closes & (reach > _ROUNDING), following, high))


def overlapping(bounds: Bounds) -> tuple[int, int] | None:
    """Return the places of two bands that share some of their range, if any do."""
    order = np.argsort(bounds.low, kind="stable")
    (clashes,) = np.nonzero(bounds.high[order[:-1]] > bounds.low[order[1:]] + _ROUNDING)
    return (int(order[clashes[0]]), int(order[clashes[0] + 1])) if len(clashes) else None


def days_ago(period: Period, day: date) -> Range:
    """Return a period seen from the end of `day`. One that has not begun ends at or below 0."""
    low = max((day - period.before).days + 1, 0) if period.before else 0
    return Range(float(low), (day - period.start).days + 1.0 if period.start else math.inf)


def _stated(claim: object, day: date | None) -> Range:
    if isinstance(claim, Range):
        return claim
    if isinstance(claim, Band):
        return Range(float(claim.low), float(claim.high))
    if not isinstance(claim, Named | Period):
        return Range(0.0)
    assert day is not None
    period, step = (claim.on(day), claim.unit) if isinstance(claim, Named) else (claim, 0.0)
    return replace(days_ago(period, day), step=step or _ROUNDING)


def _below(values: Floats, limits: Floats) -> Floats:
    """Return for each limit the largest of the values under it, or 0."""
    ordered = np.sort(values)
    return np.append(0.0, ordered)[np.searchsorted(ordered, limits - _ROUNDING)]


def _above(values: Floats, limits: Floats) -> Floats:
    """Return for each limit the smallest of the values over it, or infinity."""
    ordered = np.sort(values)
    return np.append(ordered, math.inf)[np.searchsorted(ordered, limits + _ROUNDING)]
