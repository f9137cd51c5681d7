"""A column's habits as one ladder, whose rungs divide all paces among them."""

import math
from bisect import bisect_right
from collections.abc import Collection, Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

from surveyclv.data.answer import Habit
from surveyclv.ingest.answers.grammar import Vague
from surveyclv.ingest.answers.ranges import Range

PaceClaim: TypeAlias = Range | Vague | Habit
_ROOM = 2.0
"""A rung reaches this many times its pace towards a vague neighbour."""
_NUDGE = 1e-6


class Pace(NamedTuple):
    """Purchases a year: those stated, or NaN, and the [low, high) for which it is the nearest."""

    stated: float
    low: float
    high: float


def pace_ladder(
    rungs: Mapping[int, PaceClaim], rare: Collection[int], unlisted: Collection[int]
) -> dict[int, Pace]:
    """Return each rung's pace. A listed one must state a rate.

    A `rare` one may have been typed in, so it makes no rung between others. An `unlisted` one makes
    none at all.
    """
    stated = {i: _as_range(rung) for i, rung in rungs.items() if not isinstance(rung, Vague)}
    usual = [_centre(r) for i, r in stated.items() if i not in rare] or [math.inf]
    listed = {i: r for i, r in stated.items() if i not in unlisted}
    steps = sorted(
        {r for i, r in listed.items() if i not in rare or not min(usual) < _centre(r) < max(usual)},
        key=lambda r: (_centre(r), r.low, r.step),
    )
    # Two spellings of one pace are one rung.
    steps = list({round(_centre(r), 9): r for r in steps}.values())
    vague = {i: rung.pace for i, rung in rungs.items() if isinstance(rung, Vague)}
    steps = _with_vague(steps, {pace for i, pace in vague.items() if i not in unlisted})

    centres = [_centre(step) for step in steps]
    fixed = {stated[i] for i, rung in rungs.items() if isinstance(rung, Habit) and rung.band}
    inner = (round(_edge(lower, upper, fixed), 2) for lower, upper in pairwise(steps))
    edges = [*accumulate(inner, max, initial=0.0), math.inf]

    def band(centre: float) -> tuple[float, float]:
        own = next((k for k, each in enumerate(centres) if math.isclose(each, centre)), None)
        low = edges[min(bisect_right(edges, centre), len(steps)) - 1 if own is None else own]
        return low, edges[bisect_right(edges, low)]

    paces = {i: Pace(math.nan, *band(pace)) for i, pace in vague.items()}
    for i, claim in stated.items():
        rung = rungs[i]
        if isinstance(rung, Habit):
            limits = (rung.band.low, rung.band.high) if rung.band else band(_centre(claim))
            paces[i] = Pace(rung.per_year or math.nan, *limits)
        else:
            pace = round(_centre(claim), 2) if _is_closed(claim) else math.nan
            paces[i] = Pace(pace, *band(_centre(claim)))
    return paces


def _as_range(rung: Range | Habit) -> Range:
    if isinstance(rung, Range):
        return rung
    if rung.band:
        return Range(rung.band.low, rung.band.high, excludes_high=True)
    assert rung.per_year is not None
    return Range(rung.per_year, rung.per_year, rung.per_year)


def _is_closed(claim: Range) -> bool:
    return claim.low > 0 and claim.high < math.inf


def _centre(claim: Range) -> float:
    """Return the pace that places a rung. An open one stands at its limit, or just beyond."""
    if _is_closed(claim):
        return math.sqrt(claim.low * claim.high)
    if claim.low > 0:
        return claim.low * (1 + _NUDGE * (1 + claim.excludes_low))
    return claim.high * (1 - _NUDGE * (1 + claim.excludes_high))


def _with_vague(steps: list[Range], paces: set[float]) -> list[Range]:
    """Add a rung for vague words wherever the stated ones leave room: at either end, or between."""
    lowest, highest = steps[0], steps[-1]
    centres = [_centre(step) for step in steps]
    added = [
        Range(pace, pace, pace)
        for pace in paces
        if centres[0] < pace < centres[-1]
        and all(not pace / _ROOM < centre < pace * _ROOM for centre in centres)
    ]
    if lowest.low > 0 and min(paces, default=math.inf) < lowest.low:
        limit = lowest.low / (_ROOM if _is_closed(lowest) else 1)
        added.append(Range(0.0, limit, excludes_high=True))
    if highest.high < math.inf and max(paces, default=0) > highest.high:
        added.append(Range(highest.high * (_ROOM if _is_closed(highest) else 1), excludes_low=True))
    return sorted([*steps, *added], key=_centre)


def _edge(lower: Range, upper: Range, fixed: Collection[Range]) -> float:
    """Return the pace at which one rung gives way to the next."""
    if lower in fixed and lower.high < math.inf:
        return lower.high
    if upper in fixed and upper.low > 0:
        return upper.low
    touch = math.isclose(lower.high, upper.low)
    # Those who say "once a month" beside "less than once a month" lie on both sides of 12.
    if lower.excludes_high and lower.high < math.inf:
        needs_room = touch and _is_closed(upper) and not upper.excludes_low
        fewer = max(lower.high - lower.step, lower.high / 2)
        return math.sqrt(fewer * lower.high) if needs_room else lower.high
    if upper.excludes_low:
        needs_room = touch and _is_closed(lower)
        return math.sqrt((upper.low + upper.step) * upper.low) if needs_room else upper.low
    if lower.high == upper.high == math.inf:
        return upper.low
    if lower.low == upper.low == 0:
        return lower.high
    halfway = math.sqrt(_centre(lower) * _centre(upper))
    return min(max(halfway, lower.high), upper.low) if lower.high <= upper.low else halfway
