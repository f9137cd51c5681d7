"""What one cell says of a period, such as "Mar-24", "Q1 FY25" or "1-15 Mar"."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from surveyclv.ingest.books.sheets import Cell
from surveyclv.ingest.books.words import NUMBER, UNKNOWN, Word, read_words
from surveyclv.ingest.dates import WrittenDate, full_year, month_number, read_date
from surveyclv.ingest.text import as_text

YEARS = range(1950, 2100)

_MARKS = {"fiscal", "year", "month", "ending", "unfinished", "cumulative", "budget", "total"}
_IDLE = {"filler", "per", "actual", "date"}
_SYMBOLS = {"quarter": "Q", "half": "H", "week": "W"}
# As in 2024M03, FY24 P3 and 2025F.
_LETTERS = {"m": "filler", "p": "filler", "k": "quarter"} | dict.fromkeys("feb", "budget")
# A label's shape has Y for a year, M for a month's name and n for any other number. Its fields
# are y, m and d for the end of the period, Y, M and D for the start, and n for which part.
_FIELDS = {
    "Y": "y",
    "M": "m",
    "MY": "my",
    "YM": "ym",
    "Mn": "my",
    "nM": "ym",
    "Yn": "ym",
    "nY": "my",
    "YnM": "y_m",
    "MM": "Mm",
    "MMY": "Mmy",
    "MMn": "Mmy",
    "MYMY": "MYmy",
    "MnMn": "MYmy",
    "nnM": "Ddm",
    "nnMY": "Ddmy",
    "nnMn": "Ddmy",
    "nMnMY": "DMdmy",
    "nMnMn": "DMdmy",
    "Mnn": "mDd",
    "MnnY": "mDdy",
    "Mnnn": "mDdy",
    "MnMnY": "MDmdy",
    "MnMnn": "MDmdy",
    "nMYnMY": "DMYdmy",
    "MnYMnY": "MDYmdy",
    "nMY": "dmy",
    "MnY": "mdy",
}
_PART_FIELDS = {
    "Qn": "_n",
    "nQ": "n_",
    "QnY": "_ny",
    "Qnn": "_ny",
    "nQY": "n_y",
    "nQn": "n_y",
    "YQn": "y_n",
    "YnQ": "yn_",
}
_DATE_RANGE = re.compile(r"(.{6,}?)(?: - | ?[–—] ?| [^\W\d]{1,7} |(?<=[/.]\d{4})-)(\d.{5,})")
_DAY_RANGE = re.compile(r"[^\W\d]+\.? \d\d? ?- ?\d\d?")
_SPLIT_YEAR = re.compile(r"(?<![\d/-])(\d{4}|\d\d) ?[/–-] ?(\d{4}|\d\d)(?![\d/-])")
_UP_TO_A_DAY = re.compile(r"(.+?) ?\((?:[^\W\d]+ )+\d\d?(?!\d).*\)")  # "March 2024 (to 15th)"
_BARE_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


class Label(NamedTuple):
    year: int | None = None
    """Of the period's end. A fiscal year is named after the year in which it ends."""
    month: int = 12
    """The last month."""
    months: int = 12
    """How many months the period touches."""
    days: tuple[int, int] | None = None
    """The first day in the first month and the last in the last, if they are given."""
    week: int | None = None
    dates: tuple[WrittenDate, ...] = ()
    """One date, or a first and a last, in place of the label's other fields."""
    marks: frozenset[str] = frozenset()
    """The meanings of further words, and "named" if `month` is not just a place in the year."""

    @property
    def is_year(self) -> bool:
        return self.months == 12 and not self.dates and "named" not in self.marks


def is_bare_number(cell: Cell) -> bool:
    """Return whether a cell could as well be an amount as a period, like 2024 or 202403."""
    return isinstance(cell, float) or (isinstance(cell, str) and bool(_BARE_NUMBER.fullmatch(cell)))


@lru_cache(maxsize=16384)
def read_label(cell: Cell) -> Label | None:
    """Return the period that a cell names, or None."""
    text = as_text(cell)
    text = re.sub(r"^(\d{4}\.1)$", r"\g<1>0", text)  # October, as a spreadsheet keeps 2024.10
    text = re.sub(r"^((?:19|20)\d\d)(0[1-9]|1[0-2])$", r"\1-\2", text)
    if not _DAY_RANGE.fullmatch(text) and (day := read_date(text)):
        return Label(months=1, dates=(day,))
    if pair := _DATE_RANGE.fullmatch(text):
        first, last = read_date(pair[1]), read_date(pair[2])
        if first and last:
            return Label(months=1, dates=(first, last))
    if text.isdecimal() and len(text) != 4:
        return None
    if (remark := _UP_TO_A_DAY.fullmatch(text)) and (label := read_label(remark[1])):
        return label._replace(marks=label.marks | {"unfinished"})
    return _worded(text)


def year_in(text: str) -> Label | None:
    """Return the one year that a heading or title names, as in "Sales 2024" or "FY23/24"."""
    words = read_words(_without_split_year(text))
    years = {int(w.text) for w in words if w.meaning == NUMBER and _is_year(w.text)}
    is_fiscal = any(word.meaning == "fiscal" for word in words)
    if is_fiscal and not years:
        years = {full_year(w.text) for w in words if w.meaning == NUMBER and len(w.text) == 2}
    if len(years) != 1:
        return None
    return Label(years.pop(), marks=frozenset({"fiscal"} if is_fiscal else ()))


def _without_split_year(text: str) -> str:
    """Return the text with "2023/24" as "FY 2024". "2011-12" stays a month."""

    def as_fiscal(match: re.Match[str]) -> str:
        first, last = map(full_year, match.groups())
        are_days = len(match[1]) == 2 and any(month_number(w.text) for w in read_words(text))
        is_year = int(match[2]) > 12 and last == first + 1 and first in YEARS and not are_days
        return f" FY {last} " if is_year else match[0]

    return _SPLIT_YEAR.sub(as_fiscal, text)


def _worded(text: str) -> Label | None:
    shape, marks = "", set()
    values: list[int] = []
    for word in read_words(_without_split_year(text)):
        meaning = _LETTERS.get(word.text, word.meaning)
        if meaning in _MARKS:
            marks.add(meaning)
        elif meaning not in _IDLE:
            symbol, value = _symbol(word, meaning)
            if shape == "" and symbol == "n" and "fiscal" in marks and len(word.text) == 2:
                symbol, value = "Y", full_year(word.text)
            shape, values = shape + symbol, [*values, value]
    if "ending" in marks and (unit := re.match("[QHW](?=n?M|Mn)", shape)):  # "Quarter ended"
        marks |= {word for word, symbol in _SYMBOLS.items() if symbol == unit[0]}
        shape, values = shape[1:], values[1:]
    if "X" in shape and marks & {"unfinished", "budget"}:
        shape = shape.partition("X")[0]  # as in "March 2025 (so far, excluding Leeds)"
    label = _of_shape(shape, values[: len(shape)], marks)
    if label is None and marks and (day := read_date(re.sub(r"^\D+|\D+$", "", text))):
        label = Label(months=1, dates=(day,))
    return label and label._replace(marks=label.marks | marks)


def _symbol(word: Word, meaning: str) -> tuple[str, int]:
    if meaning == NUMBER and len(word.text) <= 2:
        return "n", int(word.text)
    if meaning == NUMBER and _is_year(word.text):
        return "Y", int(word.text)
    if meaning == UNKNOWN and (month := month_number(word.text)):
        return "M", month
    return _SYMBOLS.get(meaning, "X"), 0


def _of_shape(shape: str, values: list[int], marks: set[str]) -> Label | None:
    if part := re.search("[QHW]", shape):
        given = dict(zip(_PART_FIELDS.get(shape.replace(part[0], "Q"), ""), values, strict=False))
        if part[0] == "W" and not given:
            return _of_shape(shape.replace("W", ""), list(filter(None, values)), marks)
        return part_of_year(part[0], given.get("n", 0), _year(given.get("y")))
    if shape == "nn":
        shape = "nY" if values[0] <= 12 else "Yn"
    if shape in ("nM", "nMY") and values[0] == values[1] and "ending" not in marks:  # "03 March"
        shape, values = shape[1:], values[1:]
    if shape not in _FIELDS:
        return None
    given = dict(zip(_FIELDS[shape], values, strict=True))
    year, month = _year(given.get("y")), given.get("m", 12)
    if "m" not in given:
        return Label(year)
    if not 1 <= month <= 12:
        return None
    months = (month - given.get("M", month)) % 12 + 1
    if "Y" in given and year:
        months = 12 * (year - full_year(f"{given['Y']:02}")) + month - given["M"] + 1
    if "d" in given and "D" not in given:
        return _one_day(year or 0, month, given["d"])
    days = (given["D"], given["d"]) if "D" in given else None
    is_named = "M" in shape or "fiscal" not in marks
    named = frozenset({"named"} if is_named else ())
    return Label(year, month, months, days, marks=named) if months > 0 else None


def part_of_year(unit: str, number: int, year: int | None = None) -> Label | None:
    """Return the week (W), month (M), quarter (Q) or half (H) with this number."""
    if unit == "W":
        return Label(year, months=1, week=number) if 1 <= number <= 53 else None
    months = {"M": 1, "Q": 3, "H": 6}[unit]
    return Label(year, number * months, months) if 1 <= number * months <= 12 else None


def _one_day(year: int, month: int, day: int) -> Label | None:
    try:
        return Label(months=1, dates=(date(year, month, day),))
    except ValueError:
        return None


def _year(number: int | None) -> int | None:
    return None if number is None else full_year(f"{number:02}")


def _is_year(digits: str) -> bool:
    return len(digits) == 4 and int(digits) in YEARS
