"""A list of first and last purchase dates, from records that may begin after the business did."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from surveyclv.arrays import NO_DAY, ONE_DAY, Bools
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.dates import NULL_DATES, Days
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.table import Table
from surveyclv.options import option

_YEAR = np.timedelta64(365, "D")


def are_all_dates(times: Sequence[Answers]) -> bool:
    return any(each.dates for each in times) and not any(each.rungs for each in times)


def latest_day(times: Sequence[Answers]) -> np.datetime64:
    """Return the list's last day, disregarding the odd date that is mistyped by years."""
    lasts = times[-1]
    days = np.sort(known(np.fmax(real_dates(times[0]), real_dates(lasts))))
    if not len(days):
        raise lasts.error("there are no real dates")
    latest = days[days <= days[-1 - len(days) // 100] + _YEAR][-1]
    if lasts.dates and lasts.dates.are_months:
        latest = (latest.astype("M8[M]") + 1).astype("M8[D]") - 1
    lasts.table.notes.append(
        f"The as-of date is the list's last day, {latest}. For another, give {option('as_of')}."
    )
    return latest


def read_list(
    firsts: Answers, lasts: Answers, days: Days, mapping: SurveyMapping
) -> tuple[Bounds, Bounds, Bools]:
    """Return the bounds of the first and last purchase, and who is older than the records."""
    table, first = firsts.table, real_dates(firsts)
    is_old = is_undated(firsts) | _at_placeholder(firsts, "first", mapping.first_placeholder)
    is_stamped = _at_placeholder(lasts, "last", mapping.last_placeholder)
    is_lapsed, is_empty = lasts.said("before_records") | is_stamped, is_blank(lasts)
    first_bounds, last_bounds, predates = firsts.bounds(days), lasts.bounds(days), is_old
    if start := mapping.records_start:
        first_bounds = by_day(mapping.first_placeholder or start, days, is_old, first_bounds)
        predates = is_old | ~(first >= np.datetime64(start))
        is_lapsed |= is_empty & predates
        last_bounds = by_day(start - timedelta(1), days, is_lapsed, last_bounds)
        last_bounds = by_day(mapping.last_placeholder or start, days, is_stamped, last_bounds)
        _note(table, is_lapsed, f"have not bought since records began on {start}")
    elif (rows := (is_old | is_lapsed) & table.kept).any():
        raise before_records(firsts, rows)

    is_single = is_empty & ~predates & ~np.isnat(first)
    if mapping.blank_last_is_first:
        _note(table, is_single, "have no last purchase, and are read as having bought once")
        return first_bounds, first_bounds.where(is_single, last_bounds), predates
    _note(table, is_single, "have no last purchase, which is read as not known")
    return first_bounds, last_bounds, predates


def before_records(answers: Answers, rows: Bools) -> Exception:
    remedy = f"Give {option('records_start')}."
    return answers.error("some purchases were before records began", rows, remedy)


def by_day(day: date, days: Days, rows: Bools, bounds: Bounds) -> Bounds:
    """Return the bounds, with some rows changed to `day` or any time earlier."""
    ago = np.maximum((days - np.datetime64(day, "D")) / ONE_DAY, 0)
    return Bounds(ago, np.full(len(ago), np.inf)).where(rows, bounds)


def real_dates(answers: Answers) -> Days:
    """Return each row's date, or NaT for none and for what databases write for none."""
    if answers.dates is None:
        return np.full(len(answers.codes), NO_DAY)
    return np.where(np.isin(answers.dates.start, NULL_DATES), NO_DAY, answers.dates.start)


def is_undated(firsts: Answers) -> Bools:
    """Return the rows whose first purchase is marked as older than the records."""
    return firsts.said("before_records") | (firsts.is_typed & np.isnat(real_dates(firsts)))


def is_blank(lasts: Answers) -> Bools:
    return lasts.said("blank", "never") | (lasts.is_typed & np.isnat(real_dates(lasts)))


def known(days: Days) -> Days:
    return days[~np.isnat(days)]


def _at_placeholder(answers: Answers, which: str, day: date | None) -> Bools:
    rows = real_dates(answers) == np.datetime64(day, "D")
    fact = (
        f"have the {which} purchase {day}, which is read as a placeholder for that day or earlier. "
        f"If the business opened on that day, give it as {option('opened')}"
    )
    _note(answers.table, rows, fact)
    return rows


def _note(table: Table, rows: Bools, fact: str) -> None:
    if count := np.count_nonzero(rows & table.kept):
        table.notes.append(f"{count:,} customers {fact}.")
