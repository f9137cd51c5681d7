"""What a date stands for, and when the books' year ends."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import pairwise
from statistics import median_low

from surveyclv.ingest.answers.vocabulary import fold
from surveyclv.ingest.apply.books.calendar import DAYS_IN, is_in_fiscal_year
from surveyclv.ingest.dates import ORDERS, WrittenDate, month_number
from surveyclv.ingest.options import DateOrder
from surveyclv.ingest.periods import DAY, MONTHS_IN, Label, Period, month_index
from surveyclv.ingest.suggest.books.draft import BooksDraft
from surveyclv.ingest.suggest.books.words import said_in


def guess_calendar(draft: BooksDraft) -> None:
    tables = {id(series.labels): series.labels for series in draft.books.series}
    labels = [label for table in tables.values() for label in table.values()]
    said = {*said_in(*draft.mapping.names("period")).cues, *(m for x in labels for m in x.marks)}
    written = list(dict.fromkeys(day for label in labels for day in label.dates))
    if not all(isinstance(day, date) for day in written):
        draft.guess(date_order=min(ORDERS, key=lambda order: _misfit(written, order)))
    single = list(dict.fromkeys(label.dates[0] for label in labels if len(label.dates) == 1))
    if days := [day for day in _read(single, draft.mapping.date_order or "ymd") if day]:
        _guess_length(draft, days, said)
    months = {(x.year, x.month) for x in labels if x.months == 1 and "named" in x.marks and x.year}
    if months and not days and not any(label.days for label in labels):
        _guess_length_of_months(draft, sorted(12 * y + m - 1 for y, m in months), said)
    if labels and not any(label.year or label.dates for label in labels):
        draft.guess(first_year=2000)  # Any will do, to guess the rest.
        text = "The periods have no year. What is the first one's?"
        draft.ask(("first_year",), text, {}, "YEAR")
    _guess_year_end(draft, labels)


def guess_closed_days(draft: BooksDraft) -> None:
    """Guess the longest usual gap in daily books, such as two days for a weekend."""
    books = draft.books
    amounts = [books.measure(measure) for measure in ("orders", "revenue")]
    days = sorted({p.start for each in amounts for p in each if p.days == 1 and each[p].is_given})
    gaps = sorted(gap for a, b in pairwise(days) if (gap := (b - a).days - 1))
    if len(gaps) > 3:
        draft.guess(closed_days=gaps[int(0.9 * (len(gaps) - 1))])


def _read(written: Iterable[WrittenDate], order: DateOrder) -> list[date | None]:
    return [day if isinstance(day, date) else day.read(order) for day in written]


def _misfit(written: Sequence[WrittenDate], order: DateOrder) -> tuple[int, bool, int]:
    """Return a key that is least for the order of day and month that best makes a run."""
    days = [day for day in _read(written, order) if day]
    inside = sum(not _is_an_edge(day) for day in days)
    return -len(days), inside > 1, (max(days) - min(days)).days if days else 0


def _is_an_edge(day: date) -> bool:
    return day.day == 1 or (day + DAY).day == 1


def _stated_length(said: set[str]) -> str | None:
    return next((unit for unit in MONTHS_IN if unit in said), "year" if "fiscal" in said else None)


def _spacing(months: Sequence[int]) -> str | None:
    """Return the length by which some months are evenly spaced, if that is over a month."""
    apart = [later - earlier for earlier, later in pairwise(months)]
    usual = median_low(apart) if apart else 0
    is_even = usual > 1 and all(step % usual == 0 for step in apart[:-1])
    return next((unit for unit, length in MONTHS_IN.items() if is_even and length == usual), None)


def _guess_length(draft: BooksDraft, days: Sequence[date], said: set[str]) -> None:
    as_months = {b - a for a, b in pairwise(12 * day.day + day.month for day in days)}
    if as_months in ({1}, {-1}) and len({d.year for d in days}) == 1 < len({d.day for d in days}):
        draft.guess(dates="months")
        return
    days = sorted(days)
    steps = [(later - earlier).days for earlier, later in pairwise(days)]
    usual = median_low(steps) if steps else 7 if "week" in said else 30
    is_by_weeks = sum(step % 7 == 0 for step in steps) >= 0.8 * len(steps)
    weeks = next(
        (unit for unit, length in DAYS_IN.items() if is_by_weeks and length == usual), None
    )
    if usual < 25 or (weeks and not all(map(_is_an_edge, days)) and "month" not in said):
        draft.guess(period_length=weeks or "day", dates="ends" if "ending" in said else "starts")
        return
    spacing = None if "month" in said else _spacing(list(map(month_index, days)))
    are_ends = "ending" in said or (days[0] + DAY).day == 1
    length = spacing or _stated_length(said) or "month"
    draft.guess(period_length=length, dates="ends" if are_ends else "starts")


def _guess_length_of_months(draft: BooksDraft, months: Sequence[int], said: set[str]) -> None:
    """Guess whether each month stands for the quarter or the year that it begins or ends."""
    spacing = _spacing(months)
    if "ending" in said and (length := _stated_length(said) or spacing):
        draft.guess(period_length=length, dates="ends")
    elif spacing and "month" not in said and (months[2:] or spacing in said):
        is_first = months[0] % MONTHS_IN[spacing] == 0
        draft.guess(period_length=spacing, dates="starts" if is_first else "ends")
        example = Period.of_months(months[0])
        effects = {"month": f"{example} alone", spacing: f"the whole {spacing}"}
        if not said_in(*draft.titles).has(spacing):
            text = f"The months are a {spacing} apart. What does each stand for?"
            draft.ask(("period_length",), text, effects)


def _guess_year_end(draft: BooksDraft, labels: Sequence[Label]) -> None:
    placed = [label for label in labels if is_in_fiscal_year(label) and label.year]
    if len(placed) < len([label for label in labels if label.year or label.dates]):
        return  # They are totals of periods that need no year's end.
    stated, wraps_at = stated_year_end(draft.titles), _wraps_at(placed)
    heading = said_in(*draft.mapping.names("period"), *draft.mapping.names("year"))
    is_fiscal = heading.has("fiscal") or any("fiscal" in label.marks for label in placed)
    if is_fiscal and not (stated or wraps_at):
        draft.guess(year_end=12)
        effects = {"12": "December", "3": "March", "6": "June", "9": "September"}
        text = "The years look fiscal. In which month, from 1 to 12, do they end?"
        draft.ask(("year_end",), text, effects, "MONTH")
    elif is_fiscal or (stated and (wraps_at or all(label.months > 1 for label in placed))):
        draft.guess(year_end=stated or wraps_at)
    elif wraps_at and wraps_at < 12:
        draft.guess(year_end=wraps_at)
        year = placed[0].year or 0
        effects = {"start": f"{year} to {year + 1}", "end": f"{year - 1} to {year}"}
        text = f"The months under {year} run on past December. Is it their start or their end?"
        draft.ask(("years_named_by",), text, effects)


def _wraps_at(labels: Iterable[Label]) -> int | None:
    """Return the month in which years end, where the months under one year show it."""
    runs: dict[int | None, dict[int, None]] = {}
    for label in labels:
        if "named" in label.marks and label.months == 1:
            runs.setdefault(label.year, {})[label.month] = None
    months = list(max(runs.values(), key=len, default=()))
    steps = {(later - earlier) % 12 for earlier, later in pairwise(months)}
    if steps not in ({1}, {11}):
        return None
    first, *_, last = months if steps == {1} else months[::-1]
    return (first - 2) % 12 + 1 if first > last or len(months) == 12 else None


def stated_year_end(texts: Iterable[str]) -> int | None:
    """Return the month in "Year ended 31 March" or "Financial year April to March"."""
    for text in texts:
        said = said_in(text)
        months = list(filter(None, map(month_number, re.split(r"\W", fold(text)))))
        if said.has("year", "fiscal") or re.search(r"(?i)\b(fye|y/?e)\b", text):
            if len(months) == 2 and (months[0] - months[1]) % 12 == 1:
                return months[1]
            if len(months) == 1 and (said.has("ending") or "/" in text):
                return months[0]
    return None
