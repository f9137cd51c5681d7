"""The years of a plan, such as FY28, "Year to March 2028" or 3, and how far off each begins."""

from __future__ import annotations

import calendar
import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from surveyclv.errors import InputError
from surveyclv.ingest.answers.vocabulary import fold
from surveyclv.ingest.dates import month_number
from surveyclv.ingest.opening.sheets import Cell
from surveyclv.ingest.periods import read_label, year_in
from surveyclv.ingest.suggest.books.calendar import stated_year_end
from surveyclv.ingest.suggest.books.words import said_in
from surveyclv.ingest.text import as_text
from surveyclv.units import MONTH

_COUNTED = re.compile(r"(?i)(?:([^\W\d_]+)\.? ?\+?)?(\d\d?)(?: ?\((.*)\))?")
# A year that begins within half a month of today is taken to begin today.
_NEAR_ENOUGH = 0.5
_STARTING = re.compile(r"(?i)\b(start|begin|commenc|from\b)")
_OF_A_YEAR = re.compile(r"(?i)\b(years?|fye?|y/?e)\b")


class PlanYear(NamedTuple):
    text: str
    number: int
    """The calendar year in which it ends or, below 100, its place in the plan."""
    month: int | None = None
    """Its last, where the label says."""
    is_fiscal: bool = False
    is_bare: bool = False
    """Whether it is just a small number, which could as well be an amount."""

    @property
    def name(self) -> str:
        if self.number < 100:
            return f"Year {self.number}"
        if self.month:
            return f"To {calendar.month_abbr[self.month]} {self.number}"
        return f"FY{self.number % 100:02}" if self.is_fiscal else str(self.number)

    def a_year_on(self) -> PlanYear:
        """Return the year that begins in this one's month."""
        if not self.month:
            return self
        return self._replace(number=self.number + (self.month > 1), month=(self.month - 2) % 12 + 1)


def years_in(cells: Sequence[Cell]) -> dict[int, PlanYear]:
    """Return the years in a row by their column, if they are of one kind and run one way."""
    years = {column: year for column, cell in enumerate(cells) if (year := _year(cell))}
    if any(year.month is None for year in years.values()):  # Any months are parts of those.
        years = {column: year for column, year in years.items() if year.month is None}
    if not all(year.is_bare for year in years.values()):
        years = {column: year for column, year in years.items() if not year.is_bare}
    kind = next((year.is_fiscal for year in years.values()), False)
    if len({year.number for year in years.values()}) < len(years):  # as with a total for "2027-28"
        years = {column: year for column, year in years.items() if year.is_fiscal == kind}
    if _STARTING.search(" ".join(map(str, cells[: min(years, default=0)]))):
        years = {column: year.a_year_on() for column, year in years.items()}
    steps = [later.number - earlier.number for earlier, later in pairwise(years.values())]
    is_in_order = all(0 < step < 10 for step in steps) or all(-10 < step < 0 for step in steps)
    if not is_in_order or len({year.month for year in years.values()}) > 1:
        return {}
    first = min((year.number for year in years.values() if year.is_bare), default=0)
    if first >= 20 and set(steps) == {1} and first < 45:  # as in 27, 28, 29
        return {c: year._replace(number=2000 + year.number) for c, year in years.items()}
    is_headed = said_in(*map(as_text, cells[: min(years, default=0)])).has("year")
    return years if first <= 1 or (is_headed and first <= 10) else {}


def starts_of(
    years: Sequence[PlanYear],
    as_of: date | None,
    year_end: int | None,
    titles: Sequence[str],
    source: str,
) -> tuple[list[float], list[str]]:
    """Return the months from `as_of` until each year begins, and a note of anything assumed."""
    first = min(year.number for year in years)
    if first < 100:
        return [12.0 * (year.number - 1) for year in years], []
    if as_of is None:
        note = f"The data have no date, so the first year in {source} is taken to begin today."
        return [12.0 * (year.number - first) for year in years], [note]
    is_fiscal = any(year.is_fiscal for year in years) or said_in(*titles).has("fiscal")
    month, notes = years[0].month or _stated_end(titles) or (year_end if is_fiscal else 12), []
    if month is None:
        month = (as_of.month - 1 - (as_of.day < 16)) % 12 + 1
        notes.append(
            f"The financial years in {source} are taken to end in {calendar.month_name[month]}. "
            'If they do not, add a title such as "Years end in March".'
        )
    left = (calendar.monthrange(as_of.year, as_of.month)[1] - as_of.day) / MONTH
    start = 12 * (first - 1 - as_of.year) + month - as_of.month + left
    if abs(start - 12 * round(start / 12)) < _NEAR_ENOUGH:
        start = 12 * round(start / 12)
    if start + 12 * (max(year.number for year in years) - first + 1) <= 0:
        raise InputError(f"{source}: every year is over by {as_of}, the date of the data.")
    return [start + 12.0 * (year.number - first) for year in years], notes


def _stated_end(titles: Sequence[str]) -> int | None:
    """Return the last month by a title such as "FYE 30 Sep" or "The year starts in April"."""
    for title in filter(_OF_A_YEAR.search, titles):
        words = re.findall(r"[^\W\d_]{3,}", fold(title))
        months = list(filter(None, map(month_number, words)))
        if len(months) == 1 and _STARTING.search(title):
            return (months[0] - 2) % 12 + 1
        if len(months) == 1 and re.search(r"(?i)\b(to|end\w*|fye|y/?e)\b", title):
            return months[0]
    return stated_year_end(titles)


def _year(cell: Cell) -> PlanYear | None:
    text = as_text(cell)
    if counted := _COUNTED.fullmatch(text):
        word, number = (counted[1] or "").lower(), int(counted[2])
        if dated := _year(counted[3] or ""):  # as in "Year 1 (2028)"
            return dated._replace(text=text)
        if word == "cy":
            return PlanYear(text, 2000 + number)
        if word in ("", "y") or said_in(word).has("year") or (word == "fy" and len(counted[2]) < 2):
            return PlanYear(text, number, is_bare=not word)
    label = read_label(cell)
    if label is None:
        has_words = re.search(r"[^\W\d_]{3}", text) and not re.search(r"\d.*\D.*\d\d\d", text)
        label = (
            year_in(text) if has_words and said_in(text).has("revenue", "sales", "budget") else None
        )
    if label is None or label.week or label.months not in (1, 12):
        return None
    if label.dates:
        last = label.dates[-1]
        if not (day := last if isinstance(last, date) else last.read("dmy") or last.read("mdy")):
            return None
        # 1 January stands for its year. Any other day is in the last month of one.
        is_start = (day.day, day.month) == (1, 1)
        return PlanYear(text, day.year) if is_start else PlanYear(text, day.year, day.month)
    if label.year is None:
        return None
    return PlanYear(
        text, label.year, None if label.is_year else label.month, "fiscal" in label.marks
    )
