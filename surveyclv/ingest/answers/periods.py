"""The grammar of calendar bands: "March 2024", "before 2020", "earlier this year".

Patterns here are over token symbols, which vocabulary.py lists. Y is a year.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from surveyclv.data.answer import Period
from surveyclv.ingest.answers.vocabulary import UNIT_DAYS, Token, Tokens, rewrite, shape, without
from surveyclv.units import MONTH, WEEK, YEAR

YEARS = range(1900, 2101)
_CALENDAR_UNITS = (WEEK, MONTH, UNIT_DAYS["quarter"], YEAR)
_PART = r"(?:M|un|[nF]u)"
_ONE = re.compile(rf"u?Y|{_PART}[-/]?Y|Y[-/]?{_PART}|n[-/]Y|Y[-/]n|nMY|MnY")


@dataclass(frozen=True)
class Named:
    """A week, month, quarter or year, counted back from the one in which the answer was given."""

    unit: float
    back: int
    or_earlier: bool = False
    is_calendar: bool = False
    """Whether the wording rules out a rolling period, as "earlier this month" does."""

    def on(self, day: date) -> Period:
        start = None if self.or_earlier else self._start(day, self.back)
        return Period(start, self._start(day, self.back - 1))

    def _start(self, day: date, back: int) -> date:
        if self.unit == WEEK:
            return day - timedelta(day.weekday() + 7 * back)
        months = round(self.unit / MONTH)
        return month_start(day.year, ((day.month - 1) // months - back) * months + 1)


def month_start(year: int, month: int) -> date:
    """Return the first day of a month, which may run over into another year."""
    return date(year + (month - 1) // 12, (month - 1) % 12 + 1, 1)


def read_named(tokens: Tokens) -> Named | None:
    """Read "this week", "last month", "the year before last" or "before this year"."""
    unit = next((token.unit for token in tokens if token.symbol == "u"), None)
    match = re.fullmatch(r"([Bv]?)(≤?[tT]u|ut|lu|ul|2u|u2|uBl)(e?)", shape(tokens))
    if not match or unit is None or unit not in _CALENDAR_UNITS:
        return None
    before, which, or_earlier = match.groups()
    back = 2 if "2" in which or "B" in which else int("l" in which)
    is_open = bool(before or or_earlier)
    return Named(unit, back + bool(before), is_open, is_open or back == 2 or "T" in which)


def read_period(tokens: Tokens) -> Period | None:
    """Read a year, quarter, month or day, a range of them, or all time on one side of one."""
    tokens = [
        token._replace(symbol="Y") if token.symbol == "n" and token.value in YEARS else token
        for token in without(tokens, "b≈")
    ]
    tokens = rewrite(tokens, "^~", lambda _: [])
    if "Y" not in shape(tokens):
        return None
    lead, _, tail = re.fullmatch(r"([-<>≤≥→BvAs]?)(.*?)([-+_ea]?)", shape(tokens)).groups()  # type: ignore[union-attr]
    one = _one(tokens[len(lead) : len(tokens) - len(tail)])
    if one is None:
        return _two(tokens)
    forms = {
        "": one,
        "[Bv<]": Period(None, one.start),
        "[≤→]|[≤→]?[e_]": Period(None, one.before),
        "[A>]": Period(one.before, None),
        "[s≥]|[s≥]?[a+]": Period(one.start, None),
    }
    return next((p for form, p in forms.items() if re.fullmatch(form, lead + tail)), None)


def _one(tokens: Tokens) -> Period | None:
    form = shape(tokens)
    if not _ONE.fullmatch(form):
        return None
    values = {t.symbol: t.unit or t.value for t in tokens}
    year, number = int(values["Y"]), 1 if "F" in values else values.get("n")
    if number is None and "M" not in values:
        return _months(year, 1, 12) if values.get("u", YEAR) == YEAR else None
    if number is None:
        return _months(year, int(values["M"]), 1)
    if "M" in values:
        with suppress(ValueError, OverflowError):
            day = date(year, int(values["M"]), int(number))
            return Period(day, day + timedelta(1))
        return None
    months = round(values.get("u", MONTH) / MONTH)
    if months not in (1, 3, 6) or number not in range(1, 12 // months + 1):
        return None
    return _months(year, (int(number) - 1) * months + 1, months)


def _two(tokens: Tokens) -> Period | None:
    """Read a range, whose first end may borrow the second's year: "January to March 2024"."""
    if shape(tokens) == "Y-n" and tokens[2].value < 100:
        tokens = [*tokens[:2], Token("Y", tokens[0].value // 100 * 100 + tokens[2].value)]
    if shape(tokens)[0] in "s≥":
        tokens = tokens[1:]
    years = [token for token in tokens if token.symbol == "Y"]
    for join in re.finditer(r"[-~→&/]+([<B]?)", shape(tokens)):
        left, last = tokens[: join.start()], _one(tokens[join.end() :])
        first = _one(left) or (_one(left + years[-1:]) if left else None)
        if first and last and first.start and last.start and first.start < last.start:
            return Period(first.start, last.start if join[1] else last.before)
    return None


def _months(year: int, month: int, count: int) -> Period:
    return Period(month_start(year, month), month_start(year, month + count))
