"""Columns of financial years, such as FY24 or 2023/24, which do not say when they end."""

import calendar
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.ingest.periods import read_label
from surveyclv.ingest.table import Column, Table
from surveyclv.options import option

_CELLS_JUDGED = 20
_MAY_BE = re.compile(r"(?:[^\W\d_]\D{1,15})?\d{2,4}(?: ?[/–-] ?\d{2,4})?")
_TWO_YEARS = re.compile(r"(\d{4})[/–-](\d\d)")


def with_financial_years_as_months(table: Table, column: Column) -> Column:
    """Return a column of financial years as labels such as "April 2023 to March 2024"."""
    if not any(map(_year_ending, column.cells.iloc[:_CELLS_JUDGED])):
        return column
    codes, values = column.distinct
    years = {value: _year_ending(value) for value in values if any(map(str.isdigit, str(value)))}
    ends = set(filter(None, years.values()))
    # A survey's bands of two years, such as 2020-21 and 2022-23, never overlap.
    if None in years.values() or not any(year + 1 in ends for year in ends):
        return column
    month = table.options.as_of.month if table.options.as_of else 12
    first, last = calendar.month_name[month % 12 + 1], calendar.month_name[month]
    note = f"Financial years are taken to end in {last}, the month of {option('as_of')}."
    table.notes += [note] * (note not in table.notes)
    texts = [
        f"{first} {year - (month < 12)} to {last} {year}" if (year := years.get(value)) else value
        for value in values
    ]
    return replace(column, cells=pd.Series(np.array(texts, object)[codes], dtype=object))


def _year_ending(cell: object) -> int | None:
    if not (isinstance(cell, str) and _MAY_BE.fullmatch(cell.strip())):
        return None
    # Among others of its kind, 2009/10 is no October.
    if (two := _TWO_YEARS.fullmatch(cell)) and (int(two[1]) + 1) % 100 == int(two[2]):
        return int(two[1]) + 1
    label = read_label(cell)
    return label.year if label and label.is_year and "fiscal" in label.marks else None
