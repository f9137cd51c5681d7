"""Dates from a business's records: when those begin, and whether they are only years."""

from datetime import date, timedelta

import numpy as np

from surveyclv.arrays import Bools, Ints
from surveyclv.data.answer import Period
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.apply.survey.customer_list import (
    are_all_dates,
    is_blank,
    is_undated,
    known,
    real_dates,
)
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.dates import Days
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.suggest.cuts import cut_at, cut_note
from surveyclv.ingest.suggest.cycles import A_CROWD, are_donors
from surveyclv.ingest.suggest.stakes import WORTH_ASKING
from surveyclv.ingest.suggest.survey.draft import Draft
from surveyclv.options import option
from surveyclv.questionnaire.definition import TIME_ROLES
from surveyclv.units import MONTH, YEAR, type_span

_YEAR = np.timedelta64(365, "D")
_NEIGHBOURS = 30


def find_records(draft: Draft) -> None:
    """Enter how a list is read, if the answers are all dates and nobody seems to be asked."""
    times, mapping = draft.asked.among(*TIME_ROLES), draft.mapping
    is_asked = draft.table.layout is not None or any("?" in x.column.heading for x in times[-1:])
    if not (are_all_dates(times) and all(x.dates for x in times)) or (
        is_asked and not mapping.records_start
    ):
        return
    draft.enter(is_list=True)
    if len(times) < len(TIME_ROLES):
        return
    (firsts, lasts), (first, last) = times, map(real_dates, times)
    first_stamp = _first_placeholder(mapping, first, last)
    is_old = is_undated(firsts) | (first == np.datetime64(first_stamp, "D"))
    last_stamp = _last_placeholder(mapping, first, last, is_old)
    is_marked = is_old | lasts.said("before_records") | (last == np.datetime64(last_stamp, "D"))
    start = mapping.records_start or _start(first, last, first_stamp, is_marked, is_blank(lasts))
    if start != mapping.records_start:
        draft.note(
            f"Records are taken to begin on {start}. If not, give {option('records_start')}."
        )
    # Where one-time buyers have the same date twice, an empty cell is only a missing date.
    is_new = ~is_old & (first >= np.datetime64(start or date.min))
    is_single = np.count_nonzero(is_new & (first == last)) <= np.count_nonzero(is_new) / 20
    draft.enter(
        records_start=start,
        first_placeholder=first_stamp,
        last_placeholder=last_stamp,
        blank_last_is_first=bool(is_single),
    )


def _first_placeholder(mapping: SurveyMapping, first: Days, last: Days) -> date | None:
    """Return a day on which far too many customers began, as a move to a new system leaves."""
    days, counts = np.unique(known(first), return_counts=True)
    if len(days) < 2:
        return None
    place = int(counts.argmax())
    day, few = days[place], counts[place] / 100
    # A sale can bring a crowd on any day, but cannot erase the purchases before it.
    begins_records = np.count_nonzero(last < day) <= few
    is_contradicted = np.count_nonzero(last[first == day] < day) > 5 * few
    is_likely = begins_records or is_contradicted or _is_start(mapping, day.item())
    return _crowded(mapping, days, counts, place * is_likely) or _crowded(mapping, days, counts, 0)


def _last_placeholder(
    mapping: SurveyMapping, first: Days, last: Days, is_old: Bools
) -> date | None:
    """Return the day that stands in for a last purchase made before the new system, if any."""
    days, counts = np.unique(known(last), return_counts=True)
    if len(days) < 2 or not (is_old | (first < days[0])).any():
        return None
    return _crowded(mapping, days, counts, 0)


def _crowded(mapping: SurveyMapping, days: Days, counts: Ints, place: int) -> date | None:
    """Return a day if it has far more customers than those around it, and is not the opening."""
    day: date = days[place].item()
    around = np.delete(counts, place)[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS].max()
    most = around + 3 * np.sqrt(around - 1) if _is_start(mapping, day) else 3 * around + 2
    return day if counts[place] > most and day != mapping.opened else None


def _is_start(mapping: SurveyMapping, day: date) -> bool:
    return mapping.records_start is not None and abs((day - mapping.records_start).days) <= 1


def _start(
    first: Days, last: Days, placeholder: date | None, is_marked: Bools, is_empty: Bools
) -> date | None:
    """Return the first day of the records, if anything shows that the business is older."""
    first, last = known(first), known(last)
    if not (len(first) and len(last)):
        return None
    earliest = last.min()
    begin_late = earliest - first.min() > (last.max() - first.min()) / 10
    if not (is_marked.any() or (is_empty.any() and begin_late)):
        return None
    is_plausible = earliest - _YEAR < np.datetime64(placeholder, "D") <= earliest
    return placeholder if is_plausible else earliest.item()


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
        draft.enter(screened=(span := type_span(round(earliest / MONTH) * MONTH)))
        draft.note(cut_note(span))


def find_cut(draft: Draft, dates: StatedDates) -> None:
    """Enter that a list holds only recent buyers, where its dates show it."""
    mapping, rows = draft.mapping, draft.table.kept & dates.last.is_known
    if not mapping.is_list or mapping.screened or mapping.recruited in ("current", "purchase"):
        return
    if span := cut_at(dates.first.low[rows], dates.last.high[rows]):
        draft.enter(screened=span)
        draft.note(cut_note(span))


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
