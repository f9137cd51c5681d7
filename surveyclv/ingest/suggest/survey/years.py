"""Whether first and last purchases are only years, as a charity's old records have them."""

from datetime import timedelta

import numpy as np

from surveyclv.data.answer import Period
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.suggest.cycles import A_CROWD, are_donors
from surveyclv.ingest.suggest.stakes import WORTH_ASKING
from surveyclv.ingest.suggest.survey.draft import Draft
from surveyclv.options import option
from surveyclv.questionnaire.definition import TIME_ROLES
from surveyclv.units import MONTH, YEAR, type_span


def find_years(draft: Draft, dates: StatedDates) -> None:
    """Enter the year as the period, where nothing shows that anyone buys twice within one."""
    table, times = draft.table, draft.asked.among(*TIME_ROLES)
    is_asked = table.layout is not None or any("?" in each.column.heading for each in times)
    are_years = "last_purchase" in draft.answers and all(map(_are_years, times))
    is_plain = "how_often" not in draft.answers and not draft.mapping.closed
    is_plain &= draft.mapping.recruited not in ("mailing", "purchase")
    is_likely = are_years and is_plain and (are_donors(table) or not is_asked)
    if not draft.mapping.period and is_likely and _buy_once_a_year(draft, dates):
        draft.enter(period="year")
    if not draft.mapping.cycle or is_asked:
        return
    if not draft.mapping.recruited and all(each.is_calendar or each.dates for each in times):
        draft.enter(recruited="records")
    if are_years:
        _require_as_of_in_the_latest_year(draft, dates)
    earliest = dates.last.high[table.kept].max(initial=0)
    older = np.count_nonzero((dates.first.low >= earliest - 1) & table.kept)
    if are_years and older >= A_CROWD and not draft.mapping.screened:
        draft.enter(screened=type_span(round(earliest / MONTH) * MONTH))
        draft.note(
            "Many began before the earliest last purchase, so the list is taken to hold only those "
            f"who have bought since then. If that is wrong, give another {option('screened')}."
        )


def _buy_once_a_year(draft: Draft, dates: StatedDates) -> bool:
    """Return whether hardly any purchases are beyond one for each year that could have had one."""
    if "count" not in draft.answers:
        return True
    years, kept = np.round((dates.first.high - dates.last.low) / YEAR), draft.table.kept
    counts = draft.answers["count"].bounds().low
    return bool((counts - years)[kept].clip(0).sum() <= WORTH_ASKING * counts[kept].sum())


def _require_as_of_in_the_latest_year(draft: Draft, dates: StatedDates) -> None:
    """Refuse months that the records may not cover, since they would count as silence."""
    kept, as_of = draft.table.kept, draft.table.options.as_of
    silent = dates.last.low[kept].min(initial=np.inf)
    if as_of and kept.sum() >= A_CROWD and MONTH < silent < YEAR:
        end = as_of - timedelta(int(silent))
        raise draft.answers["last_purchase"].error(
            f"the latest year here ended on {end}. Give that day as {option('as_of')}, or add the "
            "purchases made since."
        )


def _are_years(answers: Answers) -> bool:
    claims = [rung.claim for rung in answers.rungs.values()]
    ends = (day for each in claims if isinstance(each, Period) for day in (each.start, each.before))
    is_whole = len({(day.month, day.day) for day in ends if day}) == 1
    are_periods = all(isinstance(each, Period) for each in claims)
    return is_whole and are_periods and answers.dates is None
