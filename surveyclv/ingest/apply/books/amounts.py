"""From the series that a mapping names to one amount for each period."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from surveyclv.errors import InputError, name_some
from surveyclv.ingest.apply.books.calendar import find_subtotals, periods_of
from surveyclv.ingest.apply.books.layout import Series, SheetLayout
from surveyclv.ingest.mapping.books import MEASURES, THE_REST, WITHIN, BooksMapping, Measure
from surveyclv.ingest.numbers import split_number
from surveyclv.ingest.opening.sheets import Cell, Sheet
from surveyclv.ingest.options import DECIMAL_MARKS, PLUS
from surveyclv.ingest.periods import Period
from surveyclv.ingest.text import as_text, is_missing, name_key, quote
from surveyclv.options import option

ROUNDING = 0.005
"""The share by which rounding may part two figures for one thing. It is assumed."""
_DASH = re.compile(r"\W*[-–—]\W*")
_LARGEST = 1e20


class Amount(NamedTuple):
    """One period's figure, with the rows of the sheets that it came from."""

    value: float
    """NaN for a blank."""
    rows: frozenset[tuple[Sheet, int]]
    is_unfinished: bool = False

    @property
    def is_given(self) -> bool:
        return not math.isnan(self.value)


Amounts: TypeAlias = dict[Period, Amount]


def add(amounts: Sequence[Amount]) -> Amount:
    if len(amounts) == 1:
        return amounts[0]
    values, rows, unfinished = zip(*amounts, strict=True)
    return Amount(math.fsum(values), frozenset().union(*rows), any(unfinished))


@lru_cache(maxsize=2**16)
def _value(cell: Cell, mark: str) -> float:
    number = split_number(cell, money=True) if isinstance(cell, str) else None
    value = number.value(mark) if number else cell
    return value if isinstance(value, float) and abs(value) < _LARGEST else math.nan


def _agree(one: Amount, other: Amount) -> bool:
    return math.isclose(one.value, other.value, rel_tol=ROUNDING)


def total(amounts: Amounts) -> float:
    return math.fsum(amount.value for amount in amounts.values() if amount.is_given)


def is_blank(cell: Cell) -> bool:
    """Return whether a cell is empty, or has only a dash as accountants write nothing."""
    return is_missing(cell) or bool(_DASH.fullmatch(as_text(cell)))


def list_series(series: Iterable[Series], most: int = 8) -> str:
    return name_some(dict.fromkeys(each.heading for each in series), most, quote)


class Books:
    """The sheets that a mapping reads. What cannot be read is passed over here, as if blank."""

    def __init__(self, sheets: Sequence[Sheet], mapping: BooksMapping) -> None:
        self.mapping, self.source = mapping, sheets[0].workbook or sheets[0].source
        read = (each for each in sheets if each.name not in mapping.other_sheets)
        turned = [each.turned() if mapping.direction == "across" else each for each in read]
        self.layouts = {sheet: SheetLayout(sheet, mapping) for sheet in turned}
        self.series = [each for layout in self.layouts.values() for each in layout.series]
        self.word = "row" if mapping.direction == "across" else "column"
        """What a series is in the file."""
        self._periods: dict[int, dict[int, Period]] = {}
        self._amounts: dict[Series, Amounts] = {}

    def matching(self, name: str) -> list[Series]:
        """Return the series with a name such as "Sales", "Leeds > Sales" or a column's number."""
        *around, own = map(name_key, name.split(WITHIN))
        called, within = self._places
        found = called[own].intersection(*(within[each] for each in around))
        found = found or {i for i in called[name_key(name)] if self.series[i].names[0] == name}
        return [self.series[place] for place in sorted(found)]

    @cached_property
    def _places(self) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
        """The places of the series with each name of their own, and of those that lie within it."""
        called, within = defaultdict(set), defaultdict(set)
        for place, each in enumerate(self.series):
            for name in (each.names[0], each.heading, self.number_of(each)):
                called[name_key(name)].add(place)
            for name in (*each.names, each.sheet.name):
                within[name_key(name)].add(place)
        return called, within

    def named(self, role: str) -> list[Series]:
        """Return the series for a role, without any that a later export has dropped."""
        names = (each for name in self.mapping.names(role) for each in self._added_in(name))
        return list(dict.fromkeys(series for name in names for series in self.matching(name)))

    def _added_in(self, name: str) -> list[str]:
        """Return the names that a sum holds, unless a series is called by the whole of it."""
        return [name] if self.matching(name) else name.split(PLUS)

    def parts_of(self, role: str) -> list[list[Series]]:
        """Return what is added up for a role. Each part is one series, or its several years."""
        parts: list[list[Series]] = []
        for name in self.mapping.names(role):
            if name == THE_REST:
                others = [n for r in (*MEASURES, "less") for n in self.mapping.names(r)]
                named = {
                    each for n in (*others, *self.mapping.ignored) for each in self.matching(n)
                }
                parts += [[each] for each in self.series if each not in named]
            else:
                parts += [self._part(each, role) for each in self._added_in(name)]
        return list({part[0]: part for part in parts}.values())

    def measure(self, measure: Measure) -> Amounts:
        """Return a measure's amounts in single units, after anything that is taken off."""
        scale = self.mapping.scale(measure)
        parts = [self.joined(part) or {} for part in self.parts_of(measure)]
        found = {p: a._replace(value=a.value * scale) for p, a in self.summed(parts).items()}
        for part in self.parts_of("less") if measure == "revenue" else ():
            less = self.joined(part) or {}
            factor = math.copysign(scale, total(less))
            for period in (p for p, amount in less.items() if amount.is_given and p in found):
                value = found[period].value - factor * less[period].value
                found[period] = found[period]._replace(value=value)
        return self._rises(found) if measure in self.mapping.running else found

    def alone(self, series: Series, measure: Measure) -> Amounts:
        """Return what one series adds to a measure, before anything is taken off."""
        scale = self.mapping.scale(measure)
        found = {p: a._replace(value=a.value * scale) for p, a in self.amounts(series).items()}
        return self._rises(found) if measure in self.mapping.running else found

    def joined(self, series: Sequence[Series]) -> Amounts | None:
        """Return the amounts of series that continue each other, or None if they disagree."""
        found: Amounts = {}
        for period, amount in (pair for each in series for pair in self.amounts(each).items()):
            known = found.get(period)
            if known is None or known.is_unfinished or not abs(known.value) > 0:
                found[period] = amount if amount.is_given or known is None else known
            elif abs(amount.value) > 0 and not (amount.is_unfinished or _agree(amount, known)):
                return None
        return found

    def summed(self, parts: Sequence[Amounts]) -> Amounts:
        """Return the sum for each period. A blank before a part's first amount is always zero."""
        counted: dict[Period, list[Amount]] = defaultdict(list)
        for part in parts:
            first = min((period for period in part if part[period].is_given), default=None)
            for period, amount in part.items():
                is_gap = self.mapping.blank_parts == "missing" and first and first < period
                if amount.is_given or is_gap:
                    counted[period].append(amount)
        every = {period: amount for part in parts for period, amount in part.items()}
        return every | {period: add(amounts) for period, amounts in counted.items()}

    def amounts(self, series: Series) -> Amounts:
        """Return one series' amounts, as they are written."""
        if series not in self._amounts:
            parts: dict[object, Amounts] = defaultdict(dict)
            for period, rows in self.rows_of(series).items():
                for row in rows:
                    is_unfinished = bool(series.labels[row].marks & {"unfinished", "cumulative"})
                    value = self.value(series.sheet.rows[row][series.column])
                    amount = Amount(value, frozenset({(series.sheet, row)}), is_unfinished)
                    part = parts[self.mapping.add_rows and self.layouts[series.sheet].texts_in(row)]
                    both = [each for each in (part.get(period), amount) if each and each.is_given]
                    part[period] = add(both or [amount])
            self._amounts[series] = self.summed(list(parts.values()))
        return self._amounts[series]

    def rows_of(self, series: Series) -> dict[Period, list[int]]:
        """Return each period's rows, without forecasts, copies or a total beside its parts."""
        found: dict[Period, list[int]] = defaultdict(list)
        for row, period in self.periods(series).items():
            if "budget" not in series.labels[row].marks:
                found[period].append(row)
        for period, rows in found.items():
            if rows[1:] and not (period.days == 1 and self.mapping.add_rows):
                rows = [row for row in rows if "total" not in series.labels[row].marks] or rows
                found[period] = sorted(
                    {tuple(series.sheet.rows[r]): r for r in rows[::-1]}.values()
                )
        return found

    def periods(self, series: Series) -> dict[int, Period]:
        if id(series.labels) not in self._periods:  # A table's series mostly share their labels.
            self._periods[id(series.labels)] = periods_of(series.labels, self.mapping)
        return self._periods[id(series.labels)]

    def value(self, cell: Cell) -> float:
        return _value(cell, DECIMAL_MARKS[self.mapping.decimal or "point"])

    @staticmethod
    def number_of(series: Series) -> str:
        return str(series.sheet.number_of(series.column))

    def _part(self, name: str, role: str) -> list[Series]:
        found = self.matching(name)
        if found and self.joined(found) is not None:
            return found
        problem = f"no {self.word} of amounts is called {quote(name)}, as {role} should be"
        choices = f"They are {list_series(self.series)}."
        if found:
            problem = f"several {self.word}s are called {quote(name)}, and they differ"
            wider = (WITHIN.join(each.names[1::-1]) for each in found)
            choices = f"Give its number, or more of its name: {name_some(set(wider), 4, quote)}."
        remedy = f"Correct the mapping, or give {option('books_columns', f'{role}=NAME')}."
        raise InputError(f"{self.source}: {problem}. {remedy} {choices}")

    def _rises(self, running: Amounts) -> Amounts:
        """Return each period's own amount. It is missing where the total before it is."""
        own = dict(running)
        given = {period for period in running if abs(running[period].value) > 0}
        periods = sorted(given - find_subtotals(given))
        for earlier, period in pairwise([*periods[:1], *periods]):
            if (period.start.month, period.start.day) != (self.mapping.restart, 1):
                before = running[earlier].value if earlier.end == period.start else math.nan
                own[period] = own[period]._replace(value=running[period].value - before)
        return own
