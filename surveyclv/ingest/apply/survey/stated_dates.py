"""The first and last purchase as each respondent states them, in days before their response."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.apply.survey import customer_list
from surveyclv.ingest.apply.survey.asked import ONCE, Asked
from surveyclv.ingest.apply.survey.identities import response_days
from surveyclv.ingest.dates import Days
from surveyclv.options import option
from surveyclv.questionnaire.definition import TIME_ROLES

_FEWEST_SILENT = 20
"""So many respondents would not all skip a question by chance."""


@dataclass(frozen=True, eq=False)
class StatedDates:
    first: Bounds
    last: Bounds
    """Each runs from 0 to infinity where it was not asked or not known."""
    never: Bools
    """Who says, of either, that there was none."""
    days: Days | None
    """The day that each row counts back from."""
    predates_records: Bools


def stated_dates(asked: Asked) -> StatedDates:
    table, times = asked.table, asked.among(*TIME_ROLES)
    days = response_days(table, asked.mapping)
    if days is None:
        days = _assumed_days(asked)
    if asked.mapping.is_list and days is not None and len(times) == len(TIME_ROLES):
        firsts, lasts = times
        first, last, predates = customer_list.read_list(firsts, lasts, days, asked.mapping)
        never = firsts.said("never") | (lasts.said("never") & firsts.said("blank"))
        return StatedDates(first, last, never, days, predates)

    never = asked.said("never", to=TIME_ROLES)
    due = table.kept & ~never & ~asked.said(*ONCE)
    for answers in times:
        if due.sum() >= _FEWEST_SILENT and not answers.answered:
            raise answers.error("nobody answered this. Check that it is the right column.")
    if len(times) == len(TIME_ROLES):
        skipped = (times[0].said("blank") ^ times[1].said("blank")) & due
        if count := np.count_nonzero(skipped & ~asked.said("no", to=("repeat",))):
            table.notes.append(
                f"Rows that lack one of the two dates ({count:,}) are kept, with it as not known."
            )
    first, last = (
        _bounds(asked.answers[role], days, asked.mapping.records_start)
        if role in asked.answers
        else Bounds.open(len(table))
        for role in TIME_ROLES
    )
    return StatedDates(first, last, never, days, np.zeros(len(table), bool))


def _assumed_days(asked: Asked) -> Days | None:
    """Return the day to count back from, in a file that has none."""
    table, times = asked.table, asked.among(*TIME_ROLES)
    if customer_list.are_all_dates(times):
        return np.full(len(table), customer_list.latest_day(times))
    for answers in times:
        if answers.is_calendar or answers.dates is not None:
            raise answers.error(
                "these are dates or calendar periods, and the rows are not dated. Give the day of "
                f"the survey or of the records with {option('as_of')}, or a column with "
                f"{option('date_column')}."
            )
    if not (asked.mapping.opened or asked.mapping.records_start):
        return None
    today = date.today()
    table.notes.append(
        f"The rows are not dated, so today, {today}, is used. See {option('as_of')}."
    )
    return np.full(len(table), today, "datetime64[D]")


def _bounds(answers: Answers, days: Days | None, records_start: date | None) -> Bounds:
    bounds, rows = answers.bounds(days), answers.said("before_records")
    if not rows.any():
        return bounds
    if records_start is None or days is None:
        raise customer_list.before_records(answers, rows)
    return customer_list.by_day(records_start - timedelta(1), days, rows, bounds)
