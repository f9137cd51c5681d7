"""Periods, and what a cell such as "Mar-24", "Q1 FY25" or "1-15 Mar" says of one.

Days and the names of months are read by `dates`, and other words by the language files.
"""

from __future__ import annotations

import re
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from surveyclv.ingest.answers.vocabulary import fold, phrases_in
from surveyclv.ingest.dates import WrittenDate, full_year, month_number, read_date
from surveyclv.ingest.text import as_text

DAY = timedelta(1)
MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}

_YEAR = r"19[5-9]\d|20\d\d"
_MARKS = {"fiscal", "year", "month", "ending", "unfinished", "cumulative", "budget", "total"}
_IDLE = {"filler", "actual", "date", "period"}
_PARTS = {"quarter", "half", "week"}
# As in 2024M03, FY24 P3 and 2025F.
_LETTERS = {"m": "filler", "p": "filler", "k": "quarter"} | dict.fromkeys("feb", "budget")
# In a form, y, m and d are the period's end, Y, M and D its start, and q and n a part of a year.
_FORMS = (
    *("y", "m", "my", "ym", "Mm", "Mmy", "MYmy", "Ddm", "Ddmy", "DMdmy", "mDd", "mDdy", "MDmdy"),
    *("DMYdmy", "MDYmdy", "dmy", "mdy", "qn", "nq", "qny", "nqy", "yqn", "ynq", "yn", "ny"),
)
# A label's shape has a symbol for each word: a number's count of digits, M, q, or X if unknown.
_SYMBOLS = (
    {"q": "q"} | dict.fromkeys("mM", "M") | dict.fromkeys("yY", "24") | dict.fromkeys("dDn", "12")
)
"""The symbols that may stand for each letter of a form."""
_DATE_RANGE = re.compile(r"(.{6,}?)(?: - | ?[–—] ?| [^\W\d]{1,7} |(?<=[/.]\d{4})-)(\d.{5,})")
_DAY_RANGE = re.compile(r"[^\W\d]+\.? \d\d? ?- ?\d\d?")
_SPLIT_YEAR = re.compile(r"(?<![\d/-])(\d{4}|\d\d) ?[/–-] ?(\d{4}|\d\d)(?![\d/-])")
_UP_TO_A_DAY = re.compile(r"(.+?) ?\((?:[^\W\d]+ )+\d\d?(?!\d).*\)")  # "March 2024 (to 15th)"
_LONGEST_LABEL = 200


class Period(NamedTuple):
    start: date
    end: date
    """The day after the last."""

    @classmethod
    def of_months(cls, last: int, months: int = 1) -> Period:
        """Return the months up to `last`, which counts as `month_index` does."""
        return cls(*(date(i // 12, i % 12 + 1, 1) for i in (last + 1 - months, last + 1)))

    @property
    def days(self) -> int:
        return (self.end - self.start).days

    @property
    def months(self) -> int:
        """How many whole months it is, or 0 if it begins or ends inside one."""
        is_whole = self.start.day == self.end.day == 1
        return month_index(self.end) - month_index(self.start) if is_whole else 0

    def __str__(self) -> str:
        first, last = self.start, self.end - DAY
        if self.months == 12 and first.month == 1:
            return str(first.year)
        ends = [f"{day:%B %Y}" if self.months else str(day) for day in (first, last)]
        return " to ".join(dict.fromkeys(ends))


class Label(NamedTuple):
    """What one cell says of a period, before the books' year end is known."""

    year: int | None = None
    """Of the period's end."""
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

    def in_year(self, year: Label) -> Label:
        """Return the label with another's year, marked as "borrowed", unless it has its own."""
        if self.year or self.dates:
            return self
        marks = self.marks | year.marks & {"fiscal"} | {"borrowed"}
        return self._replace(year=year.year, marks=marks)


def month_index(day: date) -> int:
    """Return the months from January of year 0 to a day's month."""
    return 12 * day.year + day.month - 1


@lru_cache(maxsize=16384)
def read_label(cell: object) -> Label | None:
    """Return the period that a cell names, or None."""
    text = as_text(cell)[:_LONGEST_LABEL]
    text = re.sub(r"^(\d{4}\.1)$", r"\g<1>0", text)  # October, as a spreadsheet keeps 2024.10
    text = re.sub(rf"^({_YEAR})(0[1-9]|1[0-2])$", r"\1-\2", text)
    if not _DAY_RANGE.fullmatch(text) and (day := read_date(text)):
        return Label(months=1, dates=(day,))
    pair = _DATE_RANGE.fullmatch(text)
    if pair and (first := read_date(pair[1])) and (last := read_date(pair[2])):
        return Label(months=1, dates=(first, last))
    if re.fullmatch(r"\d\d?|[-(].*|\W?[1-9]?\d[.,]\d\d?", text):  # an amount
        return None
    if (remark := _UP_TO_A_DAY.fullmatch(text)) and (label := read_label(remark[1])):
        return label._replace(marks=label.marks | {"unfinished"})
    shape, words, marks = _shape_of(text)
    if "X" in shape and marks & {"unfinished", "budget"}:
        shape = shape.partition("X")[0]  # as in "March 2025 (so far, excluding Leeds)"
    label = _of_shape(shape, words, marks)
    if label is None and marks and (day := read_date(re.sub(r"^\D+|\D+$", "", text))):
        label = Label(months=1, dates=(day,))
    return label and label._replace(marks=label.marks | marks)


def part_of_year(unit: str, number: int, year: int | None = None) -> Label | None:
    """Return the week, month, quarter or half with this number."""
    if unit == "week":
        return Label(year, months=1, week=number) if 1 <= number <= 53 else None
    months = MONTHS_IN.get(unit, 0)
    return Label(year, number * months, months) if 1 <= number * months <= 12 else None


def year_in(text: str) -> Label | None:
    """Return the one year that a heading or title names, as in "Sales 2024" or "FY23/24"."""
    shape, words, marks = _shape_of(text[:_LONGEST_LABEL])
    years = {int(word) for symbol, word in zip(shape, words, strict=True) if symbol == "4"}
    return Label(years.pop(), marks=frozenset(marks & {"fiscal"})) if len(years) == 1 else None


def without_years(text: str) -> str:
    """Return a heading as it would be in any year."""
    years = rf"(?i)(?:\bFY ?\d\d(?:\d\d)?|(?<!\d)(?:{_YEAR}))(?: ?[/–-] ?\d\d(?:\d\d)?)?(?!\d)"
    return " ".join(re.sub(years, " ", text).replace("( )", "").split()).strip("-–_,: ")


def unknown_words(text: str) -> list[str]:
    """Return the words that keep a text from being read as a period."""
    shape, words, _ = _shape_of(text[:_LONGEST_LABEL])
    return [word for symbol, word in zip(shape, words, strict=True) if symbol == "X"]


def _shape_of(text: str) -> tuple[str, list[str], set[str]]:
    """Return a text's shape, the word or number behind each symbol, and its marks."""
    words: list[str] = []
    shape, marks, before = "", set(), None
    text = " ".join(re.findall(r"\d+|[^\W\d_]+", fold(_SPLIT_YEAR.sub(_as_fiscal, text))))
    for word in _phrases().findall(text):
        meaning = _meanings().get(word)
        if meaning in _MARKS:
            marks.add(meaning)
        elif meaning in _PARTS:
            shape, words = shape + "q", [*words, meaning]
        elif re.fullmatch(_YEAR, word) or (before == "fiscal" and re.fullmatch(r"\d\d", word)):
            shape, words = shape + "4", [*words, str(full_year(word))]
        elif word.isdecimal() and len(word) <= 2:
            shape, words = shape + str(len(word)), [*words, word]
        elif meaning is None:
            month = month_number(word)
            shape, words = shape + ("M" if month else "X"), [*words, str(month or word)]
        before = meaning
    return shape, words, marks


def _as_fiscal(years: re.Match[str]) -> str:
    """Return "2023/24" as "FY 2024". "2011-12" stays a month, and "14-15 March" some days."""
    first, last = map(full_year, years.groups())
    are_days = len(years[1]) == 2 and any(map(month_number, re.split(r"\W", fold(years.string))))
    return f" FY {last} " if int(years[2]) > 12 and last == first + 1 and not are_days else years[0]


def _fits(form: str, shape: str) -> bool:
    pairs = zip(form, shape, strict=True)
    return len(form) == len(shape) and all(symbol in _SYMBOLS[letter] for letter, symbol in pairs)


def _of_shape(shape: str, words: list[str], marks: set[str]) -> Label | None:
    if shape[:1] == "q" and "M" in shape and ("ending" in marks or words[0] == "week"):
        marks.add(words[0])  # as in "Quarter ended March 2024"
        shape, words = shape[1:], words[1:]
    if (twice := re.search("[12]M$", shape)) and int(words[twice.start()]) == int(words[-1]):
        shape, words = shape[:-2] + "M", words[:-1]  # as in "03 March"
    form = next((form for form in _FORMS if _fits(form, shape)), None)
    if shape == "22" and int(words[0]) <= 12:
        form = "ny"
    if form is None or shape == "2":
        return None
    given = {
        field: full_year(word) if field in "yY" else int(word)
        for field, word in zip(form, words, strict=False)
        if field != "q"
    }
    year, month = given.get("y"), given.get("m", 12)
    if "n" in form:
        label = part_of_year(words[form.index("q")] if "q" in form else "month", given["n"], year)
        is_named = "q" not in form and "fiscal" not in marks
        return label._replace(marks=frozenset({"named"})) if label and is_named else label
    if "d" in given and "D" not in given:
        day = read_date(f"{year}-{month}-{given['d']}")
        return Label(months=1, dates=(day,)) if day else None
    months = (month - given.get("M", month)) % 12 + 1
    if "Y" in given:
        months = 12 * (given["y"] - given["Y"]) + month - given["M"] + 1
    if "m" not in given or months < 1:
        return Label(year) if months > 0 else None
    days = (given["D"], given["d"]) if "D" in given else None
    return Label(year, month, months, days, marks=frozenset({"named"}))


@cache
def _meanings() -> dict[str, str]:
    listed = (*phrases_in("records"), *phrases_in("books"))
    return {phrase: cue for cue, phrase in listed if cue in _MARKS | _IDLE | _PARTS} | _LETTERS


@cache
def _phrases() -> re.Pattern[str]:
    phrases = sorted((phrase for phrase in _meanings() if " " in phrase), key=len, reverse=True)
    return re.compile(rf"(?:{'|'.join(phrases)})\b|\S+")
