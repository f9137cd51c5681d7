"""From labels to the days that each covers."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise
from typing import TypeAlias

from surveyclv.ingest.mapping.books import BooksMapping
from surveyclv.ingest.periods import DAY, MONTHS_IN, Label, Period, month_index, read_label, year_in

Labels: TypeAlias = dict[int, Label]
"""By row."""
DAYS_IN = {"day": 1, "week": 7, "2 weeks": 14, "4 weeks": 28}


def with_years(
    labels: Labels, headings: Sequence[str], titles: Sequence[str], mapping: BooksMapping
) -> Labels:
    """Return the labels with a year from their heading, their neighbours or a title."""
    if all(label.year or label.dates for label in labels.values()):
        return labels
    if year := _year_among(headings):
        return {row: label.in_year(year) for row, label in labels.items()}
    rows, found = list(labels), dict(labels)
    if mapping.first_year and not found[rows[0]].year:
        found[rows[0]] = found[rows[0]]._replace(year=mapping.first_year)
    # A year may head its months, as in a pivot table, or follow them as their total.
    if found[rows[0]].year is None and found[rows[-1]].is_year:
        rows.reverse()
    previous = Label()
    for row in rows:
        label = found[row]
        year = label if label.is_year else year
        if year:
            found[row] = label.in_year(year)
        elif previous.year and not (label.year or label.dates):
            # The nearest month of that name, whichever way the rows run.
            step = (label.month - previous.month + 6) % 12 - 6
            found[row] = label._replace(year=previous.year + (previous.month + step - 1) // 12)
        previous = found[row]
    if year := _year_among(titles):
        return {row: label.in_year(year) for row, label in found.items()}
    # Or a title is a span, such as "April 2023 - March 2024".
    for span in filter(None, map(read_label, titles)):
        if span.year and 1 < span.months <= 12:
            return {
                row: label._replace(year=label.year or span.year - (label.month > span.month))
                for row, label in found.items()
            }
    return found


def periods_of(labels: Labels, mapping: BooksMapping) -> dict[int, Period]:
    """Return the period of each row that has one: a year, a real day, and any year's end."""
    order, periods, single = mapping.date_order or "ymd", {}, {}
    for row, label in labels.items():
        written = (each if isinstance(each, date) else each.read(order) for each in label.dates)
        days = [day for day in written if day]
        if len(days) == 2:
            periods[row] = Period(min(days), max(days) + DAY)
        elif len(days) == len(label.dates) == 1:
            single[row] = days[0]
        elif not label.dates and (period := _named(label, mapping)):
            periods[row] = period
    spans = _spans(sorted(set(single.values())), mapping)
    return periods | {row: spans[day] for row, day in single.items()}


def is_in_fiscal_year(label: Label) -> bool:
    """Return whether a label's place in the calendar depends on when the books' year ends."""
    return not label.dates and ("named" not in label.marks or "borrowed" in label.marks)


def find_subtotals(periods: Iterable[Period]) -> set[Period]:
    """Return the periods that overlap shorter ones."""
    covered: set[int] = set()
    subtotals = set()
    for period in sorted(set(periods), key=lambda period: (period.days, period)):
        days = range(period.start.toordinal(), period.end.toordinal())
        if covered.isdisjoint(days):
            covered.update(days)
        else:
            subtotals.add(period)
    return subtotals


def _year_among(texts: Iterable[str]) -> Label | None:
    """Return the first year that is named, unless only as that of some months."""
    years = (year_in(text) for text in texts if not (label := read_label(text)) or label.is_year)
    return next(filter(None, years), None)


def _named(label: Label, mapping: BooksMapping) -> Period | None:
    if label.year is None:
        return None
    if label.week:
        monday = date.fromisocalendar(label.year, 1, 1) + 7 * (label.week - 1) * DAY
        return Period(monday, monday + 7 * DAY)
    last, year_end = 12 * label.year + label.month - 1, mapping.year_end
    if is_in_fiscal_year(label) and year_end:
        last -= 12 * (label.month > year_end) if "named" in label.marks else 12 - year_end
        last += 12 * (mapping.years_named_by == "start" and year_end < 12)
    elif is_in_fiscal_year(label) and "fiscal" in label.marks:
        return None
    if label.months == 1 and not label.days:
        return _months_at(last, mapping)
    start, end = whole = Period.of_months(last, label.months)
    if label.days is None:
        return whole
    first, final = start + (label.days[0] - 1) * DAY, (end - DAY).replace(day=1)
    final += (label.days[1] - 1) * DAY
    return Period(first, final + DAY) if start <= first <= final < end else None


def _months_at(month: int, mapping: BooksMapping) -> Period:
    months = MONTHS_IN.get(mapping.period_length, 1)
    return Period.of_months(month + (0 if mapping.dates == "ends" else months - 1), months)


def _spans(days: Sequence[date], mapping: BooksMapping) -> dict[date, Period]:
    """Return the period that each date stands for. They are in order."""
    if mapping.dates == "months":
        return {day: Period.of_months(12 * (2000 + day.day) + day.month - 1) for day in days}
    if length := DAYS_IN.get(mapping.period_length):
        starts = [day - (length - 1) * (mapping.dates == "ends") * DAY for day in days]
        # An export's first week may begin on its first day, and not on the usual weekday.
        ends = (min(start + length * DAY, later) for start, later in pairwise([*starts, date.max]))
        return dict(zip(days, map(Period, starts, ends), strict=True))
    spans = {day: _months_at(month_index(day), mapping) for day in days}
    # After a run of months' last days, an earlier day ends a period that is not over.
    if days[1:] and [day for day in days if (day + DAY).day != 1] == [days[-1]]:
        start = max(spans[days[-1]].start, spans[days[-2]].end)
        spans[days[-1]] = Period(min(start, days[-1]), days[-1] + DAY)
    return spans
