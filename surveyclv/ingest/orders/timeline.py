"""Checks of a log's dates: where it ends, and whether a stretch of it is missing."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from surveyclv.arrays import Ints
from surveyclv.errors import InputError, name_rows
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.record import Log
from surveyclv.options import option
from surveyclv.units import YEAR

_LATELY, _SHORTEST_SILENCE = 90, 14
_SHORTEST_HOLE = 28
_FEWEST_MISSED = 25
# A hole has at most this share of the usual orders, and a closed season at most that.
_SILENT, _QUIET = 0.03, 0.3
_USUAL_SILENCES = 5


class Daily(NamedTuple):
    """The number of rows on each day from the first."""

    first: date
    rows: Ints

    @classmethod
    def of(cls, days: Counter[int]) -> "Daily":
        first = min(days)
        rows = np.zeros(max(days) - first + 1, int)
        rows[np.fromiter(days, int) - first] = list(days.values())
        return cls(date(1970, 1, 1) + timedelta(first), rows)

    def day(self, place: int) -> date:
        return self.first + timedelta(int(place))

    def rate(self, start: int, end: int) -> float:
        """Return the rows a day in the part of a stretch that the log covers."""
        rows = self.rows[max(start, 0) : max(end, 0)]
        return float(rows.mean()) if len(rows) else 0.0


def last_day(log: Log, days: Counter[int], options: ReadOptions) -> date:
    """Return the log's last day. One mistyped date would make every customer look long gone."""
    place = f"{log.audit.source}, column {log.audit.columns['date']}"
    if not days:
        raise InputError(
            f"{place}: no row has a date. Name the right column with {option('date_column')}."
        )
    daily = Daily.of(days)
    latest, end = daily.day(len(daily.rows) - 1), daily.day(_end_before_strays(daily.rows))
    if options.as_of is not None:
        return latest
    problem = f"the log runs to {end}, but for a few dates as late as {latest}"
    # A day's grace, for time zones.
    if (end - date.today()).days > 1 and not log.audit.is_simulated:
        problem, end = f"some dates are in the future, as late as {latest}", date.today()
    if end < latest:
        late = log.each(lambda orders: orders.rows[orders.day > np.datetime64(end)])
        rows = np.sort(np.concatenate(late))
        where = f" ({name_rows(rows[rows > 0])})" if rows.any() else ""
        raise InputError(
            f"{place}: {problem}{where}. Correct them, or give {option('as_of', end)} to leave "
            f"them out, or {option('as_of', latest)} to keep them."
        )
    return latest


def _end_before_strays(tally: Ints) -> int:
    """Return the day before the first silence that is too long for the few orders after it."""
    days, so_far = np.flatnonzero(tally), tally.cumsum()
    before, silence = days[:-1], np.diff(days)
    lately = so_far[before] - np.where(before >= _LATELY, so_far[(before - _LATELY).clip(0)], 0)
    missed, later = lately * silence / _LATELY, so_far[-1] - so_far[before]
    is_end = (later <= so_far[-1] / 200) & (silence > _SHORTEST_SILENCE) & (missed > 20 * later)
    return int(np.append(before[is_end], days[-1])[0])


def refuse_holes(source: str, days: Counter[int], options: ReadOptions) -> None:
    """Refuse a log that lacks a stretch of its orders, in which everyone would seem to lapse."""
    low, high = (
        default if day is None else np.datetime64(day).astype(int)
        for day, default in ((options.records_start, -np.inf), (options.as_of, np.inf))
    )
    days = Counter({day: rows for day, rows in days.items() if low <= day <= high})
    if options.accepts("gaps") or not days:
        return
    daily = Daily.of(days)
    if holes := list(_holes(daily)):
        stretches = " or ".join(f"from {daily.day(a)} to {daily.day(b - 1)}" for a, b, _ in holes)
        raise InputError(
            f"{source} has a hole: next to no orders {stretches}, where about "
            f"{float(f'{sum(missed for *_, missed in holes):.2g}'):,.0f} were due. Add the "
            f"missing orders, or give {option('records_start', daily.day(holes[-1][1]))} to count "
            f"only those since, or {option('as_of', daily.day(holes[0][0] - 1))} for those before. "
            f"If nothing was sold then, give {option('accept', 'gaps')}."
        )


def _holes(daily: Daily) -> Iterator[tuple[int, int, float]]:
    """Return each hole's first day, the day after its last, and the orders that it lacks."""
    is_open, stretches = np.ones(len(daily.rows), bool), []
    for start, end in _silent_stretches(daily.rows):
        if end - start < YEAR and _is_closed_season(daily, start, end):
            is_open[start:end] = False
        else:
            stretches.append((start, end))
    # A business that sells in bursts is often silent for long.
    silences = np.sort(np.diff(np.flatnonzero(daily.rows[is_open])))
    shortest = 3 * silences[-_USUAL_SILENCES] if len(silences) >= _USUAL_SILENCES else np.inf
    fewest = max(_FEWEST_MISSED, daily.rows.sum() / 200)
    for start, end in stretches:
        before, after = daily.rows[:start][is_open[:start]][::-1], daily.rows[end:][is_open[end:]]
        missed = min(_usual_rate(before), _usual_rate(after)) * (end - start)
        is_empty = missed >= max(_FEWEST_MISSED, daily.rows[start:end].sum() / _SILENT)
        # A few strays before the records begin do not make a hole.
        if is_empty and end - start >= shortest and min(before.sum(), after.sum()) >= fewest:
            yield start, end, missed


def _usual_rate(rows: Ints) -> float:
    """Return the rows a day beside a silence: in a middling week, or in the nearest two if fewer.

    A campaign may have brought a few busy weeks, and a lull sets in by degrees.
    """
    weeks = np.add.reduceat(rows[:_LATELY], np.arange(0, min(len(rows), _LATELY), 7))
    return float(min(np.median(weeks), weeks[:2].mean())) / 7 if len(weeks) else 0.0


def _silent_stretches(rows: Ints) -> Iterator[tuple[int, int]]:
    """Return the long stretches within a log that have next to no orders."""
    if len(rows) <= _SHORTEST_HOLE:
        return
    window = np.ones(_SHORTEST_HOLE, int)
    sums = np.convolve(rows, window, "valid")
    # A business may grow, so each window is measured against the year around it too.
    around = pd.Series(sums).rolling(round(YEAR), 1, center=True).quantile(0.75).to_numpy()
    usual = np.maximum(around, np.median(sums[sums > 0]))
    is_silent = np.convolve(sums <= np.round(_SILENT * usual), window) > 0
    edges = np.flatnonzero(np.diff(is_silent, prepend=False, append=False))
    for start, end in edges.reshape(-1, 2):
        # It runs from its first empty week to its last.
        empty = start + np.flatnonzero(np.convolve(rows[start:end], window[:7], "valid") == 0)
        if len(empty) and empty[-1] + 7 - empty[0] >= _SHORTEST_HOLE:
            yield int(empty[0]), int(empty[-1]) + 7


def _is_closed_season(daily: Daily, start: int, end: int) -> bool:
    """Return whether the same stretch is quiet in most other years, or else bounds the log."""
    size, margin = len(daily.rows), (end - start) // 5
    years = range(-int(start / YEAR) - 1, int((size - end) / YEAR) + 2)
    verdicts, bounds_log = [], False
    for shift in (round(year * YEAR) for year in years if year):
        first, last = start + shift + margin, end + shift - margin
        if min(last, size) - max(first, 0) >= min(last - first, _SHORTEST_HOLE):
            before = daily.rate(start + shift - _LATELY, start + shift)
            after = daily.rate(end + shift, end + shift + _LATELY)
            verdicts.append(daily.rate(first, last) <= _QUIET * max(before, after))
        bounds_log |= min(abs(end + shift), abs(start + shift - size)) <= _SHORTEST_HOLE
    return 2 * sum(verdicts) > len(verdicts) if verdicts else bounds_log
