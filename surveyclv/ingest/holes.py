"""Stretches in a log or the books with next to no sales, against the closures that were stated."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import ONE_DAY, Bools, Floats, Ints
from surveyclv.data.closures import open_days
from surveyclv.data.sales import Sales
from surveyclv.errors import InputError
from surveyclv.ingest.suggest.stakes import WORTH_ASKING
from surveyclv.options import option
from surveyclv.units import YEAR

NEXT_TO_NONE = 0.1
"""The most, of the sales that were due, that a hole or a closure has."""
FEWEST_DENYING = 10
"""Fewer orders or answers than this cannot show that a closure's dates are wrong."""
# All are assumed. The odds are those against a hole being chance, as a logarithm.
_LOG_ODDS, _AROUND, _OFF_SEASON = 12, 91, 0.3
_SHORTEST = 21
"""Weekends and holidays are part of the usual rate."""
_MOST_SILENCES = 40
_YEAR = round(YEAR)


class Hole(NamedTuple):
    """A run of days with next to no sales, and the sales that it lacks."""

    start: int
    end: int
    """Places among the days. The end is the day after its last."""
    missed: float


@dataclass(frozen=True, eq=False)
class Takings:
    """Orders or revenue on each day up to the as-of date. NaN where the records do not say."""

    first: date
    amounts: Floats
    is_open: Bools
    periods: Ints | None = None
    """In the books, the edges of the periods over whose open days the amounts are spread."""

    @classmethod
    def of_books(cls, books: Sales, as_of: date, closed: tuple[str, ...]) -> Takings:
        first, now = books.start[0], max(np.datetime64(as_of) + ONE_DAY, books.end[-1])
        starts, ends = ((days - first).astype(int) for days in (books.start, books.end))
        amounts = np.full((now - first).astype(int), np.nan)
        is_open = open_days(closed, first.item(), len(amounts))
        totals = books.orders if np.isfinite(books.orders).any() else books.revenue
        for start, end, total in zip(starts, ends, np.maximum(totals, 0), strict=True):
            days = is_open[start:end] | ~is_open[start:end].any()
            amounts[start:end] = total * days / days.sum()
        return cls(first.item(), amounts, is_open, np.union1d(starts, ends))

    def day(self, place: int) -> date:
        return self.first + timedelta(int(place))

    def check(self, source: str) -> None:
        """Ask about holes that matter, and refuse closures in which business plainly went on."""
        known = np.where(self.is_open, self.amounts, np.nan)
        for start, end in _runs(~self.is_open):
            sold = np.nansum(self.amounts[start:end])
            due = _mean(known[max(start - _YEAR, 0) : end + _YEAR]) * (end - start)
            if sold >= FEWEST_DENYING and not sold <= NEXT_TO_NONE * due:
                raise InputError(
                    f"{source} shows business going on from {self.day(start)} to "
                    f"{self.day(end - 1)}, when by {option('closed')} nobody could buy. Correct "
                    f"its dates. If they are right, add {option('accept', 'gaps')}."
                )
        holes = sorted(self._holes(known))
        if holes and _stake(known, holes) > WORTH_ASKING:
            raise InputError(f"{source} has a hole: {self._question(holes)}")

    def _holes(self, known: Floats) -> Iterator[Hole]:
        """Yield each stretch with next to no sales that neither chance nor a season explains."""
        blocks = np.arange(0, len(known), 7) if self.periods is None else self.periods
        starts, ends = _silences(known).T if self.periods is None else (blocks[:-1], blocks[1:])
        start, end = starts[:, None], ends[None]
        so_far, days = (np.append(0, x.cumsum()) for x in (np.nan_to_num(known), known >= 0))

        def between(sums: Floats, low: Ints, high: Ints) -> Floats:
            return sums[np.clip(high, 0, len(known))] - sums[np.clip(low, 0, len(known))]

        # A few strays before the records begin make no rate, but a few days since reopening do.
        before = between(so_far, start - _AROUND, start) / _AROUND
        after = between(so_far, end, end + _AROUND) / between(days, end, end + _AROUND).clip(1)
        due = np.minimum(before, after) * between(days, start, end).clip(0)
        sold = between(so_far, start, end).clip(0)
        is_empty = (end - start >= _SHORTEST) & (due > 0) & (sold <= NEXT_TO_NONE * due)
        # Poisson's log-likelihood ratio, which peaks at the true edges.
        ratio = due - sold + sold * np.log(np.where(sold > 0, sold, 1) / np.where(is_empty, due, 1))
        while is_empty.any():
            i, j = np.unravel_index(np.where(is_empty, ratio, -1).argmax(), ratio.shape)
            hole = Hole(int(starts[i]), int(ends[j]), float(due[i, j] - sold[i, j]))
            is_empty &= (end <= hole.start) | (start >= hole.end)
            is_improbable = ratio[i, j] > _LOG_ODDS * self._clump(known, blocks, hole)
            if is_improbable and not _is_off_season(known, hole):
                yield hole

    def _clump(self, known: Floats, blocks: Ints, hole: Hole) -> float:
        """Return the sales that come at a time, by how neighbouring weeks or periods differ."""
        sums = np.add.reduceat(known[: blocks[-1]], blocks[:-1]) if blocks[1:].size else known[:0]
        apart = np.maximum(hole.start - blocks[1:], blocks[:-1] - hole.end)
        sums = np.where((apart >= 0) & (apart < _YEAR), sums, np.nan)
        pairs, steps = sums[1:] + sums[:-1], np.diff(sums)
        if not (pairs > 0).any():
            return np.inf
        return max(float(np.nansum(steps**2) / np.nansum(pairs)), 1)

    def _question(self, holes: list[Hole]) -> str:
        days = [(self.day(hole.start), self.day(hole.end - 1)) for hole in holes]
        stretches = " or ".join(f"from {first} to {last}" for first, last in days)
        closed = option("closed", *(f"{first}..{last}" for first, last in days))
        remedy = "If figures are missing, clear those cells."
        if self.periods is None:
            remedy = (
                "If orders are missing, add them, or give "
                f"{option('records_start', self.day(holes[-1].end))} to count only those since, or "
                f"{option('as_of', self.day(holes[0].start - 1))} for those before."
            )
        return (
            f"next to no orders {stretches}, as if customers had left. If the business was shut, "
            f"give its real days, as in {closed}. {remedy} If it was a season or a lull, give "
            f"{option('accept', 'gaps')}."
        )


def _runs(marked: Bools) -> Ints:
    """Return the start and the end of each run of marked days."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)


def _silences(known: Floats) -> Ints:
    """Return the longest runs of days with no order, at which a hole can start or end."""
    runs = _runs(known == 0)
    return runs[np.argsort(runs[:, 0] - runs[:, 1], kind="stable")[:_MOST_SILENCES]]


def _mean(amounts: Floats) -> float:
    known = amounts[amounts >= 0]
    return float(known.mean()) if len(known) else np.nan


def _stake(known: Floats, holes: list[Hole]) -> float:
    """Return roughly the share by which holes lower a forecast: that of the sales which they lack.

    It is their share of all sales or, since silence of late reads as leaving, of recent ones.
    """
    missed = np.zeros(len(known))
    for hole in holes:
        missed[hole.start : hole.end] = hole.missed / (hole.end - hole.start)
    weights = np.exp(-np.arange(len(known))[::-1] / np.array([[np.inf], [YEAR], [YEAR / 4]]))
    return float(np.max(weights @ missed / (weights @ (np.nan_to_num(known) + missed))))


def _is_off_season(known: Floats, hole: Hole) -> bool:
    """Return whether the same days are quiet in the median other year, or else end the records."""
    if hole.end - hole.start >= YEAR:
        return False
    levels, is_bound, margin = [], False, (hole.end - hole.start) // 5
    for year in set(range(-hole.end // _YEAR, (len(known) - hole.start) // _YEAR + 2)) - {0}:
        start, end = (place + round(year * YEAR) for place in hole[:2])
        edges = np.maximum([start - _AROUND, start, start + margin, end - margin, end], 0)
        before, _, during, _, after = np.split(known[: max(end + _AROUND, 0)], edges)[1:]
        if np.count_nonzero(during >= 0) >= min(end - start - 2 * margin, 28):
            around = np.fmax(_mean(before), _mean(after))
            levels.append(_mean(during) / around if around > 0 else float(_mean(during) > 0))
        is_bound |= min(abs(end), abs(start - len(known))) <= 28
    return bool(np.median(levels) <= _OFF_SEASON) if levels else is_bound
