"""Refusing what a mapping cannot read, and accounting for the rows that it leaves out."""

import math
from collections.abc import Sequence

from surveyclv.ingest.apply.books.amounts import Books, is_blank
from surveyclv.ingest.apply.books.calendar import is_in_fiscal_year
from surveyclv.ingest.apply.books.layout import Series
from surveyclv.ingest.numbers import mixed_currencies, split_number
from surveyclv.ingest.text import as_text, quote
from surveyclv.options import option


def check_series(books: Books, series: Series, role: str) -> None:
    """Raise an error for the first period or amount of a series that cannot be used."""
    sheet, periods = series.sheet, books.periods(series)
    for row in series.labels.keys() - periods.keys():
        label = series.labels[row]
        if label.dates:
            remedy = f"Correct it, or give {option('books_settings', 'date_order=dmy')} or mdy."
            raise sheet.error("cannot read a date", remedy, [row])
        # A fiscal year beside its months is their total.
        if not (periods and label.is_year and is_in_fiscal_year(label)):
            remedy = "Write it as 2024-03, or give the mapping a first_year or a year_end."
            raise sheet.error("a period has no place in the calendar", remedy, [row])
    for period, rows in books.rows_of(series).items():
        if rows[1:] and not books.mapping.add_rows:
            remedy = f"Correct it, or give {option('books_settings', 'add_rows=true')}."
            raise sheet.error(f"{period} is given more than once", remedy, rows)
        for row in rows:
            value = books.value(cell := sheet.rows[row][series.column])
            if math.isnan(value) and not is_blank(cell):
                problem = f"cannot read {quote(cell)} under {quote(series.heading)} as a number"
                raise sheet.error(problem, "Correct it, or clear the cell.", [row])
    if role in ("orders", "new_customers"):
        amounts = books.amounts(series).values()
        if negative := [row for each in amounts if each.value < 0 for _, row in each.rows]:
            problem = f"the {role.replace('_', ' ')} are negative"
            raise sheet.error(problem, "Correct them, or clear the cells.", negative)


def check_currency(books: Books, money: Sequence[Series]) -> None:
    found: set[str] = set()
    for series in money:
        rows, beside = series.sheet.rows, books.layouts[series.sheet].columns("currency")
        found |= {as_text(rows[row][column]) for row in series.labels for column in beside}
        cells = (rows[row][series.column] for row in series.labels)
        numbers = (split_number(cell, money=True) for cell in cells if isinstance(cell, str))
        found |= {number.currency for number in numbers if number}
    if mixed := mixed_currencies(found):
        problem = f"the amounts are in more than one currency ({mixed})"
        raise money[0].sheet.error(problem, "Convert them to one, and keep only that.")


def rows_left_out(books: Books, series: Series) -> dict[int, str]:
    """Return the reason for each of a series' rows that gives it no amount."""
    periods, reasons = books.periods(series), {}
    used = {row for rows in books.rows_of(series).values() for row in rows}
    for row, label in series.labels.items():
        if row not in used:
            is_total = row not in periods or "total" in label.marks
            other = "a total" if is_total else "a copy of another"
            reasons[row] = "a budget or forecast" if "budget" in label.marks else other
    return reasons
