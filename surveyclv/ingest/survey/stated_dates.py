"""The first and last purchase as each respondent states them, in days before their response."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.dates import Days
from surveyclv.ingest.facts import response_dates
from surveyclv.ingest.survey import customer_list
from surveyclv.ingest.survey.asked import ONCE, Asked
from surveyclv.options import option
from surveyclv.questionnaire.definition import TIME_ROLES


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
    is_list: bool = False
    """Whether the dates come from the business's records, and nobody was asked."""


def stated_dates(asked: Asked) -> StatedDates:
    table, times = asked.table, asked.among(*TIME_ROLES)
    days = response_dates(table)
    if days is None:
        days = _assumed_days(asked)
    is_list = days is not None and customer_list.is_customer_list(table, times)
    if is_list and len(times) == len(TIME_ROLES):
        assert days is not None
        firsts, lasts = times
        listed = customer_list.read_list(firsts, lasts, days)
        never = firsts.said("never") | (lasts.said("never") & firsts.said("blank"))
        return StatedDates(listed.first, listed.last, never, days, listed.predates_records, True)

    for answers in times:
        if table.kept.any() and (answers.said("blank") | ~table.kept).all():
            raise answers.error("nobody answered this. Check that it is the right column.")
    never = asked.said("never", to=TIME_ROLES)
    if len(times) == len(TIME_ROLES):
        skipped = (times[0].said("blank") ^ times[1].said("blank")) & ~never & table.kept
        if count := np.count_nonzero(
            skipped & ~asked.said(*ONCE) & ~asked.said("no", to=("repeat",))
        ):
            table.notes.append(
                f"Respondents who skipped one of the two dates ({count:,}) are kept, "
                "as if they did not remember it."
            )
    first, last = (
        _bounds(asked.answers[role], days) if role in asked.answers else Bounds.open(len(table))
        for role in TIME_ROLES
    )
    return StatedDates(first, last, never, days, np.zeros(len(table), bool), is_list)


def _assumed_days(asked: Asked) -> Days | None:
    """Return the day to count back from, in a file that has none."""
    table, times = asked.table, asked.among(*TIME_ROLES)
    if customer_list.are_all_dates(times):
        return np.full(len(table), customer_list.latest_day(times))
    for answers in times:
        if answers.is_calendar or answers.dates is not None:
            raise answers.error(
                "the answers are dates or calendar periods, and the responses are not dated. Give "
                f"the day of the survey with {option('as_of')}, or a column with "
                f"{option('date_column')}."
            )
    if not (table.options.opened or table.options.records_start):
        return None
    today = date.today()
    table.notes.append(
        f"The responses are not dated, so today, {today}, is used. See {option('as_of')}."
    )
    return np.full(len(table), today, "datetime64[D]")


def _bounds(answers: Answers, days: Days | None) -> Bounds:
    bounds = answers.bounds(days)
    rows, start = answers.said("before_records"), answers.table.options.records_start
    if not rows.any():
        return bounds
    if start is None or days is None:
        raise answers.error(
            "some purchases were before records began", rows, f"Give {option('records_start')}."
        )
    return customer_list.by_day(np.datetime64(start) - 1, days, rows, bounds)
