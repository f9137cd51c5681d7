"""Columns of dates. The day is taken as written, whatever time or zone follows it."""

import re
import tomllib
import unicodedata
from dataclasses import replace
from datetime import date, timedelta
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from surveyclv.arrays import NO_DAY, Ints, Texts
from surveyclv.ingest.options import DateOrder
from surveyclv.ingest.table import Column, Distinct, Table
from surveyclv.ingest.text import as_text, is_missing, quote
from surveyclv.options import option

Days: TypeAlias = NDArray[np.datetime64]
"""Calendar days, as datetime64[D], with NaT for none."""

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
NULL_DATES = np.array(
    ["1899-12-30", "1899-12-31", "1900-01-01", "1904-01-01", "1969-12-31", "1970-01-01"], "M8[D]"
)
"""What databases and spreadsheets write for no date, earliest first."""

CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)? ?(?:([ap])\.?m)?", re.IGNORECASE)

_FIRST_PART = {"dmy": "the day", "mdy": "the month", "ymd": "the year"}
_EXCEL_EPOCH = date(1899, 12, 30)
_UNIX_EPOCH = date(1970, 1, 1)
_YEARS = range(1800, 2200)
_LONGEST_DATE = 100

# Up to two words may lead to the time, as in "a las 9:15", "klo 9.15" and "下午 3:05".
_TIME = (
    r"(?:(?:,? |t| - )(?:[^\W\d]{1,6}\.? )?(?:[^\W\d]{1,6}\.? ?)?"
    r"(?:\d\d?[:h.].*|\d\d? ?(?:[ap]m|uhr))|z)?"
)
_LEADING_WORD = re.compile(r"([a-z-]+)\.?(,?) (?:de[nr] )?(.+)")
_NUMERIC = re.compile(rf"(\d{{1,4}})([-/.年]) ?(\d\d?)[-/.月] ?(\d{{4}}|\d\d?)[.日]?{_TIME}")
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|o|°)?", r"(?P<month>[a-z]+)"
_GAP, _YEAR = r"[-/., ]{0,2}(?:del? |of )?", r"(?P<year>\d{4}|\d\d)"
_WORDED = [
    re.compile(pattern + _TIME)
    for pattern in (
        rf"{_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}(?::\d\d:.*)?",
        rf"{_MONTH}{_GAP}{_DAY}[-/, ]{{1,2}}{_YEAR}",
        rf"{_MONTH} {_DAY} \d\d:[\d:]+ (?:\S+ )?{_YEAR}",
        rf"(?P<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}",
    )
]
_STAMP = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[ T]\d\d?[:.]")
_STAMP_LENGTH = len("2024-01-31 10:")


class Unordered(NamedTuple):
    """A date such as 01/02/2024, whose meaning depends on the rest of its column."""

    parts: tuple[str, str, str]
    mark: str

    def read(self, order: DateOrder) -> date | None:
        return _date(*(self.parts[order.index(letter)] for letter in "ymd"))


WrittenDate: TypeAlias = date | Unordered


class WholeMonth(date):
    """The 1st of a month, in a cell that shows only the month."""


def with_months_as_text(column: Column) -> Column:
    """Return a column with its whole months as labels, such as "March 2024", and not as days."""
    if column.cells.dtype != object or WholeMonth not in set(map(type, column.cells)):
        return column
    names = _calendar()["months"]["en"].title().split(", ")
    cells = [f"{names[c.month - 1]} {c.year}" if type(c) is WholeMonth else c for c in column.cells]
    return replace(column, cells=pd.Series(cells, dtype=object))


def parse_dates(table: Table, column: Column, *, strict: bool = True) -> Days:
    """Return each row's day, or NaT if empty. Other text is refused, or NaT if not `strict`."""
    cells = column.cells
    if cells.dtype.kind == "M":
        return _whole_days((cells.dt.tz_localize(None) if cells.dt.tz else cells).to_numpy())
    codes, values = _without_times(column).among(table.kept)
    days = dates_of(table, column, values)
    if strict:
        unread = np.isnat(days)
        unread[unread] = [not is_missing(value) for value in values[unread]]
        if unread.any():
            rows = unread[codes]
            raise table.error(
                f"cannot read {quote(values[codes[rows.argmax()]])} as a date",
                column,
                rows,
                "Write dates year first, as in 2024-03-31.",
            )
    return days[codes]


def day_codes(column: Column) -> Ints:
    """Return a code that the rows of one day share, without settling the order of day and month."""
    if column.cells.dtype.kind == "M":
        return pd.factorize(column.cells.dt.tz_localize(None).dt.normalize())[0]
    codes, values = _without_times(column)
    days = np.fromiter(map(read_date, values), object, len(values))
    return pd.factorize(days)[0][codes]


def _whole_days(moments: NDArray[np.datetime64]) -> Days:
    """Return each moment's day, as `astype` would, but several times faster."""
    a_day = np.datetime64(1, "D").astype(moments.dtype).astype(np.int64)
    days = (moments.view(np.int64) // a_day).view("datetime64[D]")
    days[np.isnat(moments)] = NO_DAY
    return days


def dates_of(table: Table, column: Column, values: Texts) -> Days:
    """Return the day that each of a column's distinct values names, or NaT where it names none."""
    readings = [read_date(value) for value in values]
    unordered = {i: r for i, r in enumerate(readings) if isinstance(r, Unordered)}
    if unordered:
        _refuse_half_converted(table, column, values)
        order = table.options.date_order or _infer_order(table, column, list(unordered.values()))
        for i, reading in unordered.items():
            readings[i] = reading.read(order)
    return np.array(readings, "datetime64[D]")


def _without_times(column: Column) -> Distinct:
    """Return the distinct values, with timestamps cut at the hour so that few are left to read."""
    cells = column.cells
    if not any(isinstance(cell, str) and _STAMP.match(cell) for cell in cells.iloc[:20]):
        return column.distinct
    starts = Distinct.of(cells.str.slice(0, _STAMP_LENGTH))
    is_cut = np.array([bool(_STAMP.match(start)) for start in starts.values])
    if is_cut.all():
        return starts
    whole = ~is_cut[starts.codes]
    rest = Distinct.of(cells[whole])
    starts.codes[whole] = rest.codes + len(starts.values)
    return Distinct(starts.codes, np.append(np.where(is_cut, starts.values, ""), rest.values))


def read_date(value: object) -> WrittenDate | None:
    """Return the day that one cell names, as far as the cell alone can tell, or None."""
    if isinstance(value, date):
        return date(value.year, value.month, value.day) if value.year in _YEARS else None
    return _read_text(as_text(value).strip().lower()[:_LONGEST_DATE])


@lru_cache(8192)  # Each role that a column might have reads the same cells.
def _read_text(text: str) -> WrittenDate | None:
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    text = " ".join(text.split())
    if (day := _read_plain(text)) or not (match := _LEADING_WORD.fullmatch(text)):
        return day
    word, comma, rest = match.groups()
    return _read_plain(rest) if comma or word in _weekdays() else None


def _read_plain(text: str) -> WrittenDate | None:
    if match := _NUMERIC.fullmatch(text):
        first, mark, second, third = match.groups()
        if len(first) == 4:
            return _date(first, second, third)
        return Unordered((first, second, third), mark)
    if re.fullmatch(r"\d{5,16}(?:[.,]\d+)?", text):
        return _from_digits(re.split("[.,]", text)[0])
    for pattern in _WORDED:
        if (match := pattern.fullmatch(text)) and (month := month_number(match["month"])):
            return _date(match["year"], month, match["day"])
    return None


def month_number(word: str) -> int | None:
    """Return the month, from 1, that a word in lower case and without accents names."""
    return _months().get(word)


@cache
def _months() -> dict[str, int]:
    meanings: dict[str, set[int]] = {}
    for listed in _calendar()["months"].values():
        for number, names in enumerate(listed.split(","), 1):
            for spelling in (name[:end] for name in names.split() for end in (3, 4, None)):
                meanings.setdefault(spelling, set()).add(number)
    return {spelling: min(numbers) for spelling, numbers in meanings.items() if len(numbers) == 1}


@cache
def _weekdays() -> set[str]:
    names = " ".join(_calendar()["weekdays"].values()).replace(",", "").split()
    return {name[:end] for name in names for end in (2, 3, 4, None)}


@cache
def _calendar() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "calendar.toml").read_text("utf-8"))


def full_year(digits: str) -> int:
    """Return a year, reading two digits as POSIX reads %y."""
    number = int(digits)
    return number + (2000 if number < 69 else 1900) if len(digits) == 2 else number


def _from_digits(digits: str) -> date | None:
    """Return the day in a spreadsheet's serial number, in 20240131, or in a Unix time."""
    number = int(digits)
    if 20_000 <= number < 80_000:
        return _EXCEL_EPOCH + timedelta(number)
    if len(digits) == 8:
        return _date(digits[:4], digits[4:6], digits[6:])
    if len(digits) in (10, 13, 16) and digits[0] in "12":
        return _UNIX_EPOCH + timedelta(seconds=int(digits[:10]))
    return None


def _date(year: str, month: str | int, day: str) -> date | None:
    number = full_year(year)
    try:
        return date(number, int(month), int(day)) if number in _YEARS else None
    except ValueError:
        return None


def orders_that_fit(table: Table, column: Column) -> dict[DateOrder, str]:
    """Return the orders of day, month and year that fit a column, if its dates need one.

    Where there are several, each comes with an example of what it means.
    """
    values = (
        () if column.cells.dtype.kind == "M" else _without_times(column).among(table.kept).values
    )
    dates = [day for day in map(read_date, values) if isinstance(day, Unordered)]
    return _fitting(dates) if dates else {}


def _fitting(dates: list[Unordered]) -> dict[DateOrder, str]:
    readings = {order: [d.read(order) for d in dates] for order in _possible_orders(dates)}
    next_year = date.today().year + 1
    misses = {
        order: sum(day is None or day.year > next_year for day in days)
        for order, days in readings.items()
    }
    best, *tied = [order for order in readings if misses[order] == min(misses.values())]
    rivals = [order for order in tied if readings[order] != readings[best]]
    # Nobody writes the month first with dots.
    if "mdy" in rivals and all(d.mark == "." for d in dates):
        rivals.remove("mdy")
    if not rivals:
        return {best: ""}
    example = next(d for d in dates if d.read(best) != d.read(rivals[0]))
    days, written = {o: example.read(o) for o in (best, *rivals)}, example.mark.join(example.parts)
    return {o: f"{written} is {d.day} {d:%B %Y}" if d else "" for o, d in days.items()}


def _infer_order(table: Table, column: Column, dates: list[Unordered]) -> DateOrder:
    """Return the one order of day, month and year that fits the column."""
    best, *rivals = fitting = _fitting(dates)
    if not rivals:
        return best
    if table.stamp_order in fitting and column.is_metadata:
        return table.stamp_order
    choices = (f"{option('date_order', o)} (if {said})" for o, said in fitting.items() if said)
    firsts = " or ".join(_FIRST_PART[order] for order in fitting)
    raise table.error(
        f"the dates are ambiguous: {firsts} could come first. Give {' or '.join(choices)}.", column
    )


def _possible_orders(dates: list[Unordered]) -> tuple[DateOrder, ...]:
    """Return the orders to weigh. Two digits for the year may come first if they vary less."""
    firsts, _, lasts = (len(set(parts)) for parts in zip(*(d.parts for d in dates), strict=True))
    # Years that ran through nearly every day of a month, and days that did not, would be a fluke.
    if lasts >= 28 and 1 < firsts <= lasts / 2 and all(d.read("ymd") for d in dates):
        return ("ymd",)
    if dates[0].mark == "-":
        may_be_year_first = firsts < max(10, 2 * lasts)
    else:
        may_be_year_first = lasts > max(firsts, 5)
    return ORDERS if may_be_year_first else ("dmy", "mdy")


def _refuse_half_converted(table: Table, column: Column, values: Texts) -> None:
    """Refuse dates whose day and month a spreadsheet swapped where it could."""
    converted = [value for value in values if isinstance(value, date)]
    if len(converted) > 3 and all(day.day <= 12 for day in converted):
        raise table.error(
            "only dates up to the 12th are date cells and the rest are text, so a spreadsheet "
            "has probably swapped their days and months. Use the file as it was first exported.",
            column,
        )
