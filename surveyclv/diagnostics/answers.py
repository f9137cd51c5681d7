"""The answers to one question, as cells in which to compare the said with the expected."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.customers import Customers, Recruited
from surveyclv.data.cycle import Cycle
from surveyclv.units import MONTH, WEEK, YEAR, describe_span

ONCE = "Bought only once"
_USUAL_EDGES = (WEEK, MONTH, 3 * MONTH, 6 * MONTH, YEAR, 2 * YEAR, 3 * YEAR, 5 * YEAR, 10 * YEAR)
_USUAL_COUNTS = (0, 1, 2, 3, 6, 11, 21, 51)
_MOST_BANDS = 14


@dataclass(frozen=True, eq=False)
class Answers:
    question: str
    """The key of the table's first column."""
    names: list[str]
    facts: list[dict[str, float]]
    """What each answer says, as facts of `Customers`."""
    allowed: Bools
    """Which answers each customer's record allows, as (answers, customers)."""

    @classmethod
    def of(cls, customers: Customers) -> Answers:
        """Return the answers on the last purchase or, if few gave that, on how often they buy."""
        asked = (customers.has_last, customers.has_pace, customers.has_count)
        last, pace, count = (np.average(has, weights=customers.weight) for has in asked)
        if last >= max(pace, count) / 2:
            return _on_the_last_purchase(customers)
        return _on_the_pace(customers) if pace > count else _on_the_count(customers)


def _on_the_last_purchase(customers: Customers) -> Answers:
    edges = edges_of(customers.last_min, customers.last_max, customers.cycle)
    names, edges[-1] = band_names(edges), np.inf
    repeat, low, high = customers.earlier_repeat, customers.last_min, customers.latest_max
    knows_repeat = np.average(~np.isnan(repeat), weights=customers.weight) > 0.8
    is_split = knows_repeat and not customers.first_unrecorded.any()
    is_split &= not (customers.recruited == Recruited.PURCHASE).any()
    facts = [
        {"last_min": start, "last_max": stop, "repeat": 1.0 if is_split else np.nan}
        for start, stop in pairwise(edges)
    ]
    allowed = _overlapping(edges, low, high)
    if is_split:
        allowed = np.vstack([allowed & (repeat != 0), (repeat != 1) & customers.may_be_one_time])
        names, facts = [*names, ONCE], [*facts, {"repeat": 0.0}]
    return Answers("last_purchase", names, facts, allowed)


def _on_the_pace(customers: Customers) -> Answers:
    edges = np.unique([0, *customers.pace_min, np.inf])
    if len(edges) > _MOST_BANDS:
        edges = np.array([0, *np.add(_USUAL_COUNTS[1:], -0.5), np.inf])
    facts = [{"pace_min": low, "pace_max": high} for low, high in pairwise(edges)]
    names = [f"{low:.3g} to {high:.3g} times a year" for low, high in pairwise(edges[:-1])]
    allowed = _overlapping(edges, customers.pace_min, customers.pace_max)
    return Answers("how_often", [*names, f"{edges[-2]:.3g} or more"], facts, allowed)


def _on_the_count(customers: Customers) -> Answers:
    edges = np.unique([0, *customers.count_min, np.inf])
    if len(edges) > _MOST_BANDS:
        edges = np.array([*_USUAL_COUNTS, np.inf])
    days = float(np.median(customers.counted_days[customers.has_count]))
    bands = [(low, high - 1) for low, high in pairwise(edges)]
    facts = [{"count_min": low, "count_max": high, "counted_days": days} for low, high in bands]
    names = [f"{low:.0f}" + f" to {high:.0f}" * bool(low < high) for low, high in bands[:-1]]
    allowed = _overlapping(edges, customers.count_min, customers.count_max + 1)
    return Answers("count", [*names, f"{edges[-2]:.0f} or more"], facts, allowed)


def _overlapping(edges: Floats, low: Floats, high: Floats) -> Bools:
    starts, stops = edges[:-1, None], edges[1:, None]
    return (low < stops) & ((high > starts) | (low >= starts))


def edges_of(low: Floats, high: Floats, cycle: Cycle | None = None) -> Floats:
    """Return the edges of the bands that were offered, or usual ones where answers are dates."""
    edges = np.unique(np.append(low, 0))
    if len(edges) > _MOST_BANDS or (low == high).mean() > 0.5:
        shortest = cycle.days if cycle else 0
        edges = np.array([0.0, *(edge for edge in _USUAL_EDGES if shortest <= edge < low.max())])
    return np.append(edges, max(high.max(), edges[-1] + 1))


def band_names(edges: Floats) -> list[str]:
    """Return names such as "Under 1 month", "1 to 3 months" and "2 years or more"."""
    spans = [describe_span(_rounded(days)) for days in edges[1:-1]]
    if not spans:
        return ["Any time"]
    names = [f"Under {spans[0]}"]
    for low, high in pairwise(spans):
        number, unit = ("1 year" if low == "12 months" and "year" in high else low).split()
        names.append(f"{number if high.rstrip('s').endswith(unit.rstrip('s')) else low} to {high}")
    return [*names, f"{spans[-1]} or more"]


def _rounded(days: float) -> float:
    months = round(days / MONTH) * MONTH
    return months if abs(days - months) < 0.05 * days else round(days, 1)
