"""A list of first and last purchase dates, from records that may begin after the business did."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import ONE_DAY, Bools, Ints
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.dates import NULL_DATES, Days
from surveyclv.ingest.table import Table
from surveyclv.options import option

_YEAR = np.timedelta64(365, "D")
_NAT = np.datetime64("NaT", "D")
_NEIGHBOURS = 30


@dataclass(frozen=True, eq=False)
class Listed:
    """A list's bounds, once its gaps and placeholders are understood."""

    first: Bounds
    last: Bounds
    predates_records: Bools


def are_all_dates(times: Sequence[Answers]) -> bool:
    return bool(times) and all(each.dates is not None and not each.rungs for each in times)


def is_customer_list(table: Table, times: Sequence[Answers]) -> bool:
    """Return whether the answers are all dates, and nothing shows that people were asked."""
    is_asked = table.layout is not None or any("?" in each.column.heading for each in times[-1:])
    return are_all_dates(times) and (bool(table.options.records_start) or not is_asked)


def latest_day(times: Sequence[Answers]) -> np.datetime64:
    """Return the list's last day, disregarding the odd date that is mistyped by years."""
    lasts = times[-1]
    days = np.sort(_known(np.fmax(_dates(times[0]), _dates(lasts))))
    if not len(days):
        raise lasts.error("there are no real dates")
    latest = days[days <= days[-1 - len(days) // 100] + _YEAR][-1]
    if lasts.dates and lasts.dates.are_months:
        latest = (latest.astype("M8[M]") + 1).astype("M8[D]") - 1
    lasts.table.notes.append(
        f"The as-of date is the list's last day, {latest}. For another, give {option('as_of')}."
    )
    return latest


def read_list(firsts: Answers, lasts: Answers, days: Days) -> Listed:
    table, first, last = firsts.table, _dates(firsts), _dates(lasts)
    is_old = firsts.said("before_records") | (firsts.is_typed & np.isnat(first))
    is_lapsed = lasts.said("before_records")
    is_empty = lasts.said("blank", "never") | (lasts.is_typed & np.isnat(last))

    first_stamp = _first_placeholder(table, first, last)
    if first_stamp is not None:
        is_old |= first == first_stamp
        _note_placeholder(table, "first", first, first_stamp)
    last_stamp = _last_placeholder(table, first, last, is_old)
    if last_stamp is not None:
        is_lapsed |= last == last_stamp
        _note_placeholder(table, "last", last, last_stamp)

    start = _records_start(table, first, last, first_stamp, is_old | is_lapsed, is_empty)
    first_bounds, last_bounds = firsts.bounds(days), lasts.bounds(days)
    predates = is_old
    if start is not None:
        first_by = start if first_stamp is None else first_stamp
        first_bounds = by_day(first_by, days, is_old, first_bounds)
        predates = is_old | ~(first >= start)
        is_lapsed |= is_empty & predates
        last_bounds = by_day(start - ONE_DAY, days, is_lapsed, last_bounds)
        if last_stamp is not None:
            last_bounds = by_day(last_stamp, days, last == last_stamp, last_bounds)
        _note(table, is_lapsed, f"have not bought since records began on {start}")

    # Where one-time buyers have the same date twice, an empty cell is only a missing date.
    is_new = ~predates & ~np.isnat(first)
    if np.count_nonzero(is_new & (first == last)) <= np.count_nonzero(is_new) / 20:
        last_bounds = first_bounds.where(is_empty & is_new, last_bounds)
        _note(table, is_empty & is_new, "have no last purchase, and are read as having bought once")
    else:
        _note(table, is_empty & is_new, "have no last purchase, which is read as not known")
    return Listed(first_bounds, last_bounds, predates)


def by_day(day: np.datetime64, days: Days, rows: Bools, bounds: Bounds) -> Bounds:
    """The bounds, with some rows changed to `day` or any time earlier."""
    ago = np.maximum((days - day) / ONE_DAY, 0)
    return Bounds(ago, np.full(len(ago), np.inf)).where(rows, bounds)


def _dates(answers: Answers) -> Days:
    assert answers.dates is not None
    return np.where(np.isin(answers.dates.start, NULL_DATES), _NAT, answers.dates.start)


def _known(days: Days) -> Days:
    return days[~np.isnat(days)]


def _note(table: Table, rows: Bools, fact: str) -> None:
    if count := np.count_nonzero(rows & table.kept):
        table.notes.append(f"{count:,} customers {fact}.")


def _note_placeholder(table: Table, which: str, days: Days, day: np.datetime64) -> None:
    fact = (
        f"have the {which} purchase {day}, which is read as a placeholder for that day or earlier. "
        f"If the business opened on that day, give it as {option('opened')}"
    )
    _note(table, days == day, fact)


def _first_placeholder(table: Table, first: Days, last: Days) -> np.datetime64 | None:
    """A day on which far too many customers began, as a move to a new system leaves behind."""
    days, counts = np.unique(_known(first), return_counts=True)
    if len(days) < 2:
        return None
    place = int(counts.argmax())
    day, few = days[place], counts[place] / 100
    # A sale can bring a crowd on any day, but cannot erase the purchases before it.
    begins_records = np.count_nonzero(last < day) <= few
    is_contradicted = np.count_nonzero(last[first == day] < day) > 5 * few
    if (begins_records or is_contradicted or _is_start(table, day)) and _is_crowded(
        table, days, counts, place
    ):
        return day
    return days[0] if _is_crowded(table, days, counts, 0) else None


def _last_placeholder(table: Table, first: Days, last: Days, is_old: Bools) -> np.datetime64 | None:
    """Return the day that stands in for a last purchase made before the new system, if any."""
    days, counts = np.unique(_known(last), return_counts=True)
    if len(days) < 2 or not (is_old | (first < days[0])).any():
        return None
    return days[0] if _is_crowded(table, days, counts, 0) else None


def _is_crowded(table: Table, days: Days, counts: Ints, place: int) -> bool:
    """Whether a day has far more customers than the days around it, and is not the opening day."""
    if table.options.opened and days[place] == np.datetime64(table.options.opened):
        return False
    around = np.delete(counts, place)[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS].max()
    if _is_start(table, days[place]):
        return bool(counts[place] > around + 3 * np.sqrt(around - 1))
    return bool(counts[place] >= 3 * around + 3)


def _is_start(table: Table, day: np.datetime64) -> bool:
    given = table.options.records_start
    return given is not None and abs((day - np.datetime64(given)).astype(int)) <= 1


def _records_start(
    table: Table,
    first: Days,
    last: Days,
    placeholder: np.datetime64 | None,
    predates: Bools,
    is_empty: Bools,
) -> np.datetime64 | None:
    """The first day of the records, if anything shows that the business is older."""
    if table.options.records_start:
        return np.datetime64(table.options.records_start)
    first, last = _known(first), _known(last)
    if not (len(first) and len(last)):
        raise table.error(f"cannot tell when the records begin. Give {option('records_start')}.")
    earliest = last.min()
    begin_late = earliest - first.min() > (last.max() - first.min()) / 10
    if not (predates.any() or (is_empty.any() and begin_late)):
        return None
    is_plausible = placeholder is not None and earliest - _YEAR < placeholder <= earliest
    start = placeholder if is_plausible else earliest
    table.notes.append(
        f"Records are taken to begin on {start}. If not, give {option('records_start')}."
    )
    return start
