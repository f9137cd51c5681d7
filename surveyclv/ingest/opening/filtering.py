"""Leaving out the rows that do not meet `--where`."""

import operator
import re
from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.errors import InputError, name_some
from surveyclv.ingest.conditions import Condition
from surveyclv.ingest.dates import parse_dates, read_date
from surveyclv.ingest.numbers import parse_numbers, split_number, typed_number
from surveyclv.ingest.privacy import personal_keys
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.table import Column, Distinct, Table
from surveyclv.ingest.text import as_text, is_missing, level_key, quote, tidy
from surveyclv.options import option

_ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MOST_VALUES_SHOWN = 8
_MOST_CATEGORIES = 20
_SAMPLE = 200
# An ID such as 007, or one too long for a float, is compared as text.
_CODE = re.compile(r"0\d+|\d{16,}|[A-Za-z]+[- ]?\d+|\d+[- ]?[A-Za-z]\w*")


class NothingMatches(InputError):
    """No row meets a condition, which is no fault in one part of a larger log."""


def filter_rows(table: Table) -> None:
    """Leave out the rows that fail a condition, each counted under the first that it fails."""
    conditions = table.options.where or ()
    columns = {condition: _column(table, condition) for condition in conditions}
    # "Age!=Unknown" clears the way for "Age>=18".
    ordered = sorted(conditions, key=lambda condition: condition.sign in _ORDERINGS)
    for earlier, condition in enumerate(ordered):
        column, before = columns[condition], table.kept
        table.leave_out(
            ~_meets(table, column, condition), f"does not meet {option('where', condition)}"
        )
        if not table.kept.any():
            others = " that meets the other conditions" if earlier else ""
            problem = f"no row{others} has {condition}. {_list_values(column, before)}"
            raise NothingMatches(str(table.error(problem.strip(), column)))
        if table.kept.sum() == before.sum():
            table.notes.append(f"{option('where', condition)} leaves out no row.")


def _column(table: Table, condition: Condition) -> Column:
    name = condition.column
    if not (found := table.called(name)):
        raise table.error(f"{option('where', condition)} names no column. {table.list_columns()}")
    if not all(found[0].cells.equals(other.cells) for other in found[1:]):
        numbers = " or ".join(str(table.columns.index(column) + 1) for column in found)
        raise table.error(
            f"several columns are called {quote(name)}. In {option('where')}, give {numbers}."
        )
    return found[0]


def _meets(table: Table, column: Column, condition: Condition) -> Bools:
    """Return the rows that meet a condition. An empty cell is in no order, and equals only ""."""
    compare = _ORDERINGS.get(condition.sign)
    if compare is None:
        is_equal = _compare_texts(column, condition.value, operator.eq)
        if typed := _typed(table, column, condition, strict=False):
            is_equal |= typed[0] == typed[1]
        return is_equal if condition.sign == "=" else ~is_equal
    if typed := _typed(table, column, condition, strict=True):
        return compare(*typed)
    if not condition.value or _holds_dates(column) or _is_mostly(column, _is_number):
        example = "a date, year first, as in 2024-03-31" if _holds_dates(column) else "a number"
        raise table.error(f"{option('where', condition)} must end in {example}.", column)
    return _compare_texts(column, condition.value, lambda a, b: a != "" and compare(a, b))


def _typed(
    table: Table, column: Column, condition: Condition, strict: bool
) -> tuple[Any, Any] | None:
    """Return the column and the value as dates or as numbers, or None to compare them as text."""
    value = condition.value
    day = None if _is_number(value) and not _holds_dates(column) else read_date(value)
    if isinstance(day, date):
        return parse_dates(table, column, strict=strict), np.datetime64(day)
    if day is not None and _holds_dates(column):
        raise table.error(
            f"in {option('where', condition)}, write the date year first: 2024-03-31.", column
        )
    if not _is_number(value) or _holds_dates(column) or (_CODE.fullmatch(value) and not strict):
        return None
    numbers = parse_numbers(table, column, money=True, strict=False)
    unread = np.isnan(numbers) & table.kept & strict
    unread[unread] = [not is_missing(cell) for cell in column.cells[unread]]
    if unread.any():
        cell = column.cells.iloc[int(unread.argmax())]
        raise table.error(
            f"{option('where', condition)} cannot place {quote(cell)}, which is no number",
            column,
            unread,
            "Leave such values out with a condition that has !=.",
        )
    return numbers, typed_number(value, may_be_fine="." in value)


def _compare_texts(column: Column, value: str, compare: Callable[[str, str], bool]) -> Bools:
    codes, values = column.distinct
    wanted = level_key(tidy(value))
    return np.array([compare(level_key(tidy(each)), wanted) for each in values], bool)[codes]


def _is_number(text: str) -> bool:
    number = split_number(text, money=True)
    return number is not None and any(map(number.fits, ".,"))


def _is_mostly(column: Column, test: Callable[[str], object]) -> bool:
    texts = list(filter(None, map(as_text, column.cells.dropna().iloc[:_SAMPLE])))
    return 2 * sum(bool(test(text)) for text in texts) > len(texts)


def _holds_dates(column: Column) -> bool:
    """Return whether a column is of dates. A spreadsheet's serial days pass for numbers."""
    return _is_mostly(
        column, lambda text: read_date(text) and (len(text) == 8 or not _is_number(text))
    )


def _list_values(column: Column, rows: Bools) -> str:
    codes, values = Distinct.of(column.cells[rows])
    # A few words, such as North and South, are categories. Many are names.
    may_be_names = len(values) > _MOST_CATEGORIES or terms_of(column.heading).fits("customer !type")
    texts = np.array([as_text(value) for value in values[:_SAMPLE]], object)
    if column.is_personal or (may_be_names and personal_keys(column, texts, texts).any()):
        return ""
    commonest = np.argsort(-np.bincount(codes), kind="stable")
    return f"The values are {name_some(values[commonest], _MOST_VALUES_SHOWN, quote)}."
