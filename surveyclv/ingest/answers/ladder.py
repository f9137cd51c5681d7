"""A column's labels as one ladder, in which each band ends where the next begins."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.answer import Band, Period
from surveyclv.ingest.answers.periods import Named
from surveyclv.ingest.answers.ranges import Range
from surveyclv.units import MONTH, WEEK, YEAR

FEWEST_TYPED_POINTS = 12
_ROUNDING = 1e-6
_ALIKE = 1.1


@dataclass(frozen=True)
class Rung:
    """One label. A `Band` is taken as it is, and None is "longer ago" than all the others."""

    claim: Range | Period | Named | Band | None
    is_rare: bool = False
    """So seldom given that it may have been typed into an "other" box."""
    is_fixed: bool = False
    """Given by a questionnaire, and so not to be adjusted."""
    is_unlisted: bool = False
    """Missing from a mapping's ladder. It is rare too, and moves no other rung."""


class Bounds(NamedTuple):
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
        """These bounds in the marked rows, and the others elsewhere."""
        return Bounds(np.where(rows, self.low, others.low), np.where(rows, self.high, others.high))


def settle(rungs: Sequence[Rung]) -> list[Rung]:
    """Decide whether "this month" and "last month" are calendar months or rolling ones."""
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


def time_bounds(rungs: Sequence[Rung], day: date | None = None) -> Bounds:
    """Days ago, [low, high). Calendar bands need the `day` on which the answer was given."""
    stated = [_stated(rung.claim, day) for rung in rungs]
    low, high, step = (np.array([getattr(r, k) for r in stated]) for k in ("low", "high", "step"))
    is_point = np.array([r.is_point for r in stated]) & ~_flags(rungs, "is_fixed")
    high = np.where(is_point, high + np.where(low % step, step / 2, step), high)
    # After "2 years", "more than 2 years" starts at 3.
    for i, claim in enumerate(stated):
        if claim.excludes_low and claim.high == math.inf:
            low[i] = high[is_point & ~_flags(rungs, "is_rare") & (low == low[i])].max(
                initial=low[i]
            )

    is_rest = np.array([rung.claim is None for rung in rungs])
    is_named = np.array([isinstance(rung.claim, Named) for rung in rungs])
    known = ~is_rest & ~_flags(rungs, "is_rare")
    low[is_rest] = np.where(np.isfinite(high), high, low)[known].max(initial=0.0)
    shortest = high[known & (low == 0)].min(initial=math.inf)
    # A rare "today" may be an option or a remark. Joining it to the shortest option suits both.
    joins = (high <= shortest) & (shortest < math.inf) & ~_flags(rungs, "is_fixed")
    joins &= (_flags(rungs, "is_rare") | (low == 0)) & ~is_named
    low[joins], high[joins] = 0.0, shortest
    low, high = _nest(rungs, Bounds(low, high), (low == 0) | is_named, is_point)
    # A month is said to follow "2-3 weeks", though it is more than a week further on.
    reach = np.where(step == WEEK, MONTH - 3 * WEEK, step)
    return _close_gaps(rungs, stated, Bounds(low, high), np.where(is_point, 0.0, reach))


def money_bounds(rungs: Sequence[Rung]) -> Bounds:
    """Amounts, [low, high), where equal bounds mean exact."""
    stated = [_stated(rung.claim) for rung in rungs]
    low, high = np.array([r.low for r in stated]), np.array([r.high for r in stated])
    is_point = low == high
    bounds = _nest(rungs, Bounds(low, high), (low == 0) & ~is_point, is_point)
    return _close_gaps(rungs, stated, bounds, np.where(is_point, 0.0, 1.0))


def count_bounds(rungs: Sequence[Rung]) -> Bounds:
    """Purchases, [low, high]."""
    stated = [_stated(rung.claim) for rung in rungs]
    low = np.array([r.low + r.excludes_low for r in stated], float)
    after = np.array([r.high + (not r.excludes_high) for r in stated], float)
    # In "1000-4999, >5000" there is nowhere else for 5000 to go.
    is_listed = ~_flags(rungs, "is_unlisted")
    ends = set(after[is_listed & [not r.is_point for r in stated]].tolist())
    low -= [r.excludes_low and r.low in ends and r.low + 1 not in ends for r in stated]
    # Nor, in "under 10, 11-20", for 10.
    starts = set(low[is_listed].tolist())
    after += [r.excludes_high and r.high not in starts and r.high + 1 in starts for r in stated]
    low, after = _nest(rungs, Bounds(low, after), low == 0, np.zeros(len(rungs), bool))
    return Bounds(low, after - 1)


def overlapping(bounds: Bounds) -> tuple[int, int] | None:
    """Two bands that share some of their range, if any do."""
    order = np.argsort(bounds.low, kind="stable")
    (clashes,) = np.nonzero(bounds.high[order[:-1]] > bounds.low[order[1:]] + _ROUNDING)
    return (int(order[clashes[0]]), int(order[clashes[0] + 1])) if len(clashes) else None


def loose_points(rungs: Sequence[Rung]) -> list[int]:
    """Options such as "1 month, 3 months, 6 months", which do not say what lies between them."""
    claims = {i: r.claim for i, r in enumerate(rungs) if isinstance(r.claim, Range)}
    points = {i: c for i, c in claims.items() if c.is_point and not rungs[i].is_rare}
    if sum(claim.is_point for claim in claims.values()) >= FEWEST_TYPED_POINTS:
        return []
    starts = sorted({claim.low for claim in claims.values()})
    following = dict(pairwise(starts))
    loose = [i for i, c in points.items() if following.get(c.low, 0) > c.low + 1.5 * c.step]
    return list(points) if len(loose) >= max(2, len(points) / 2) else []


def _stated(claim: Range | Period | Named | Band | None, day: date | None = None) -> Range:
    if claim is None:
        return Range(0.0)
    if isinstance(claim, Range):
        return claim
    if isinstance(claim, Band):
        return Range(float(claim.low), float(claim.high))
    assert day is not None
    period, step = (claim.on(day), claim.unit) if isinstance(claim, Named) else (claim, 0.0)
    return replace(days_ago(period, day), step=step or _ROUNDING)


def days_ago(period: Period, day: date) -> Range:
    """A period seen from the end of `day`. One that has not begun ends at or below 0."""
    low = max((day - period.before).days + 1, 0) if period.before else 0
    return Range(float(low), (day - period.start).days + 1.0 if period.start else math.inf)


def _flags(rungs: Sequence[Rung], name: str) -> Bools:
    return np.array([getattr(rung, name) for rung in rungs], bool)


def _nest(rungs: Sequence[Rung], bounds: Bounds, from_now: Bools, is_point: Bools) -> Bounds:
    """People tick the narrowest option that is true, so the wider ones lose that part."""
    low, high = bounds
    is_free, is_rare = ~_flags(rungs, "is_fixed") & ~is_point, _flags(rungs, "is_rare")
    is_option = ~is_rare & ~is_point
    # A rare answer may be free text, which must not take much from a real option.
    is_stray = is_rare & ~is_point & ~_flags(rungs, "is_unlisted")
    floor = np.maximum(_below(high[is_option], high), _below(high[is_stray], high / 4 + _ROUNDING))
    floor = np.where(is_free & from_now & np.isfinite(high), floor, 0.0)
    # "41 or more" and "42 or more" are one option, mistyped.
    is_open = np.isinf(high)
    ceiling = np.minimum(
        _above(low[is_option & ~is_open], low), _above(low[is_option & is_open], low * _ALIKE)
    )
    return Bounds(np.maximum(low, floor), np.where(is_free & np.isinf(high), ceiling, high))


def _close_gaps(
    rungs: Sequence[Rung], stated: Sequence[Range], bounds: Bounds, reach: Floats
) -> Bounds:
    """In "1-3, 4-6 months" the first runs up to 4. A wider gap is an option that nobody chose."""
    low, high = bounds
    is_rare, is_listed = _flags(rungs, "is_rare"), ~_flags(rungs, "is_unlisted")
    # Rare answers count only where no usual one is in reach.
    usual, any_ = (
        _above(starts, high - 2 * _ROUNDING) for starts in (low[~is_rare], low[is_listed])
    )
    following = np.where(usual <= high + reach + _ROUNDING, usual, any_)
    # Whatever lies between "under 1" and "over 2" fits neither.
    is_ruled_out = np.array([r.excludes_high for r in stated]) & np.isin(
        following, [r.low for r in compress(stated, is_listed) if r.excludes_low]
    )
    closes = (following <= high + reach + _ROUNDING) & ~is_ruled_out & ~_flags(rungs, "is_fixed")
    return Bounds(low, np.where(closes & (reach > _ROUNDING), following, high))


def _below(values: Floats, limits: Floats) -> Floats:
    """For each limit, the largest of the values under it, or 0."""
    ordered = np.sort(values)
    return np.append(0.0, ordered)[np.searchsorted(ordered, limits - _ROUNDING)]


def _above(values: Floats, limits: Floats) -> Floats:
    """For each limit, the smallest of the values over it, or infinity."""
    ordered = np.sort(values)
    return np.append(ordered, math.inf)[np.searchsorted(ordered, limits + _ROUNDING)]
