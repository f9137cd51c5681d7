"""Whether first and last purchases are only years, as a charity's old records have them."""

import numpy as np

from surveyclv.data.answer import Period
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.suggest.cycles import A_CROWD, are_donors
from surveyclv.ingest.suggest.survey.draft import Draft
from surveyclv.options import option
from surveyclv.questionnaire.definition import TIME_ROLES
from surveyclv.units import MONTH, type_span


def find_years(draft: Draft, dates: StatedDates) -> None:
    """Enter the year as the period, where nothing shows how often anyone buys within one."""
    table, times = draft.table, draft.asked.among(*TIME_ROLES)
    is_asked = table.layout is not None or any("?" in each.column.heading for each in times)
    are_years = "last_purchase" in draft.answers and all(map(_are_years, times))
    is_plain = not draft.answers.keys() & {"count", "how_often"} and not draft.mapping.closed
    is_plain &= draft.mapping.recruited not in ("mailing", "purchase")
    if not draft.mapping.period and are_years and is_plain and (are_donors(table) or not is_asked):
        draft.enter(period="year")
    if not draft.mapping.cycle or is_asked:
        return
    if not draft.mapping.recruited and all(each.is_calendar or each.dates for each in times):
        draft.enter(recruited="records")
    earliest = dates.last.high[table.kept].max(initial=0)
    older = np.count_nonzero((dates.first.low >= earliest - 1) & table.kept)
    if are_years and older >= A_CROWD and not draft.mapping.screened:
        draft.enter(screened=type_span(round(earliest / MONTH) * MONTH))
        draft.note(
            "Many began before the earliest last purchase, so the list is taken to hold only those "
            f"who have bought since then. If that is wrong, give another {option('screened')}."
        )


def _are_years(answers: Answers) -> bool:
    claims = [rung.claim for rung in answers.rungs.values()]
    ends = (day for each in claims if isinstance(each, Period) for day in (each.start, each.before))
    is_whole = all(day is None or (day.month, day.day) == (1, 1) for day in ends)
    are_periods = all(isinstance(each, Period) for each in claims)
    return bool(claims) and are_periods and is_whole and answers.dates is None
