"""Checks of a log's dates: where it ends, and whether a stretch of it is missing."""

from collections import Counter
from datetime import date, timedelta

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.closures import open_days
from surveyclv.errors import InputError, name_rows
from surveyclv.ingest.holes import Takings
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.record import Log
from surveyclv.options import option

_LATELY, _SHORTEST_SILENCE = 90, 14


def last_day(log: Log, days: Counter[int], options: ReadOptions) -> date:
    """Return the log's last day. One mistyped date would make every customer look long gone."""
    place = f"{log.audit.source}, column {log.audit.columns['date']}"
    if not days:
        raise InputError(
            f"{place}: no row has a date. Name the right column with {option('date_column')}."
        )
    daily = _daily(days, options)
    counted = np.flatnonzero(daily.is_open | (daily.amounts > 0))
    latest = daily.day(counted[-1])
    end = daily.day(counted[_end_before_strays(daily.amounts[counted])])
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
            f"them out, or {option('as_of', latest)} to keep them. If the business was "
            f"shut in between, give {option('closed')}."
        )
    return latest


def _end_before_strays(tally: Floats) -> int:
    """Return the day before the first silence that is too long for the few orders after it."""
    days, so_far = np.flatnonzero(tally), tally.cumsum()
    before, silence = days[:-1], np.diff(days)
    lately = so_far[before] - np.where(before >= _LATELY, so_far[(before - _LATELY).clip(0)], 0)
    missed, later = lately * silence / _LATELY, so_far[-1] - so_far[before]
    is_end = (later <= so_far[-1] / 200) & (silence > _SHORTEST_SILENCE) & (missed > 20 * later)
    return int(np.append(before[is_end], days[-1])[0])


def check_holes(source: str, days: Counter[int], options: ReadOptions) -> list[str]:
    """Return a note on any orders within a closure, once the log has no hole to ask about."""
    low, high = (
        default if day is None else np.datetime64(day).astype(int)
        for day, default in ((options.records_start, -np.inf), (options.as_of, np.inf))
    )
    if not (days := Counter({day: rows for day, rows in days.items() if low <= day <= high})):
        return []
    daily = _daily(days, options)
    if not options.accepts("gaps"):
        daily.check(source)
    strays = daily.amounts[~daily.is_open].sum()
    return [f"Rows dated within a closure ({strays:,.0f}) are kept."] if strays else []


def _daily(days: Counter[int], options: ReadOptions) -> Takings:
    """Return the number of rows on each day from the first to the last."""
    first = date(1970, 1, 1) + timedelta(min(days))
    rows = np.bincount(np.fromiter(days, int) - min(days), list(days.values())).astype(float)
    return Takings(first, rows, open_days(options.closed or (), first, len(rows)))
