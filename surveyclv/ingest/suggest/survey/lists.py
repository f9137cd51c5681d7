"""Whether dates come from a business's records, when those begin, and what stands in for older."""

from datetime import date

import numpy as np

from surveyclv.arrays import Bools, Ints
from surveyclv.ingest.apply.survey.customer_list import (
    are_all_dates,
    is_blank,
    is_undated,
    known,
    real_dates,
)
from surveyclv.ingest.dates import Days
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.suggest.survey.draft import Draft
from surveyclv.options import option
from surveyclv.questionnaire.definition import TIME_ROLES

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
