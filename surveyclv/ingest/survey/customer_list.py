"""A list of first and last purchase dates, from records that may begin after the business did."""

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.dates import Days
from surveyclv.ingest.table import Table

_YEAR = np.timedelta64(365, "D")
_ZERO_DATES = np.array(
    ["1899-12-30", "1899-12-31", "1900-01-01", "1904-01-01", "1969-12-31", "1970-01-01"], "M8[D]"
)
"""What databases and spreadsheets show for no date."""


@dataclass(frozen=True, eq=False)
class Records:
    """What a list's gaps and placeholders stand for."""

    start: np.datetime64 | None
    first_is_before: Bools
    """Rows whose first purchase is only known to be on or before `first_by`."""
    first_by: np.datetime64 | None
    last_is_before: Bools
    """Rows with no purchase since `start`."""
    is_one_time: Bools


def is_customer_list(table: Table, first: Answers, last: Answers, is_dated: bool) -> bool:
    """Whether the answers are all dates, and nothing shows that people were asked for them."""
    is_asked = table.layout is not None or is_dated or "?" in last.column.heading
    has_dates = all(a.dates is not None and not a.rungs for a in (first, last))
    return has_dates and (table.options.records_start is not None or not is_asked)


def latest_day(table: Table, first: Answers, last: Answers) -> np.datetime64:
    """The list's last day, disregarding the odd date that is mistyped by years."""
    assert first.dates is not None and last.dates is not None
    days = np.fmax(first.dates.start, last.dates.start)
    days = np.sort(days[~np.isnat(days)])
    latest = days[days <= days[-1 - len(days) // 100] + _YEAR][-1]
    if last.dates.are_months:
        latest = (latest.astype("M8[M]") + 1).astype("M8[D]") - 1
    table.notes.append(
        f"The as-of date is the list's last day, {latest}. For another, give --as-of."
    )
    return latest


def read_records(table: Table, firsts: Answers, lasts: Answers) -> Records:
    assert firsts.dates is not None and lasts.dates is not None
    first, last = (
        np.where(np.isin(dates.start, _ZERO_DATES), np.datetime64("NaT"), dates.start)
        for dates in (firsts.dates, lasts.dates)
    )
    is_old = firsts.said("before_records") | (firsts.is_typed & np.isnat(first))
    is_said_before = lasts.said("before_records")
    is_empty = lasts.said("blank", "never") | (lasts.is_typed & np.isnat(last))

    placeholder = _placeholder(table, first, last)
    if placeholder is not None:
        is_old |= first == placeholder
        # A migration may stamp its own day on the last purchase too.
        is_stamped = (first == placeholder) & (last == placeholder)
        if is_stamped.sum() > 0.05 * is_old.sum() + 2:
            is_said_before |= is_stamped
            last = np.where(is_stamped, np.datetime64("NaT"), last)
        table.notes.append(
            f"{np.count_nonzero(first == placeholder):,} customers have the first purchase "
            f"{placeholder}, which is read as a placeholder for that day or earlier. If the "
            "business opened on that day, give it as --opened."
        )

    start = _records_start(table, first, last, placeholder, is_old | is_said_before, is_empty)
    predates = is_old | ~(first >= start) if start is not None else is_old
    last_is_before = (is_said_before | (is_empty & predates)) & (start is not None)
    # Where one-time buyers have the same date twice, an empty cell is only a missing date.
    spells_out = np.count_nonzero((first == last) & ~predates) > 0.05 * np.count_nonzero(~predates)
    is_one_time = is_empty & ~predates & (not spells_out) & ~np.isnat(first)
    for rows, meaning in (
        (last_is_before, f"have not bought since records began on {start}"),
        (is_one_time, "have no last purchase, and are read as having bought once"),
    ):
        if count := np.count_nonzero(rows & table.kept):
            table.notes.append(f"{count:,} customers {meaning}.")
    first_by = start if placeholder is None else placeholder
    return Records(start, is_old, first_by, last_is_before, is_one_time)


def before(day: np.datetime64 | None, days: Days, rows: Bools, bounds: Bounds) -> Bounds:
    """The bounds, with some rows changed to `day` or any time earlier."""
    if day is None:
        return bounds
    ago = np.maximum((days - day) / np.timedelta64(1, "D"), 0)
    return Bounds(np.where(rows, ago, bounds.low), np.where(rows, np.inf, bounds.high))


def _placeholder(table: Table, first: Days, last: Days) -> np.datetime64 | None:
    """A day on which far too many customers began, as a move to a new system leaves behind."""
    days, counts = np.unique(first[~np.isnat(first)], return_counts=True)
    if len(days) < 2:
        return None
    day, (runner_up, most) = days[counts.argmax()], np.sort(counts)[-2:]
    opened, given = table.options.opened, table.options.records_start
    if opened and day == np.datetime64(opened):
        return None
    if given and abs((day - np.datetime64(given)).astype(int)) <= 1:
        return day if most > runner_up + 3 * np.sqrt(runner_up - 1) else None
    if most < 3 * runner_up + 3:
        return None
    # A sale can bring a crowd on any day, but cannot erase the purchases before it.
    is_earliest = counts[days < day].sum() <= most / 100
    begins_records = np.count_nonzero(last < day) <= most / 100
    is_contradicted = np.count_nonzero(last[first == day] < day) > most / 20
    return day if is_earliest or begins_records or is_contradicted else None


def _records_start(
    table: Table,
    first: Days,
    last: Days,
    placeholder: np.datetime64 | None,
    predates: Bools,
    is_empty: Bools,
) -> np.datetime64 | None:
    if table.options.records_start:
        return np.datetime64(table.options.records_start)
    first, last = first[~np.isnat(first)], np.sort(last[~np.isnat(last)])
    if not (len(first) and len(last) and (predates | is_empty).any()):
        return None
    earliest = last[0]
    is_late = earliest - first.min() > (last[-1] - first.min()) / 10
    if not (predates.any() or is_late):
        return None
    is_plausible = placeholder is not None and earliest - _YEAR < placeholder <= earliest
    start = placeholder if is_plausible else earliest
    table.notes.append(f"Records are taken to begin on {start}. If not, give --records-start.")
    return start
