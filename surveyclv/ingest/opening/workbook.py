"""Workbooks: .xlsx, .xlsb, .xls and .ods.

A cell is its value, except under two number formats in an .xlsx workbook. An ID may be shown with
leading zeros. And Excel stores a typed "March 2024" as the 1st of March, shown as Mar-24. Calamine
gives no formats, so a workbook that has these is read for them again.
"""

import html
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import zip_longest

import numpy as np
import pandas as pd
import python_calamine as calamine

from surveyclv.arrays import Ints
from surveyclv.errors import InputError
from surveyclv.ingest.dates import WholeMonth
from surveyclv.ingest.limits import MOST_CELLS
from surveyclv.ingest.opening.grid import HEAD_ROWS, Cells, Grid, check_size
from surveyclv.ingest.text import name_key, quote

_STYLES = "xl/styles.xml"
_BUILT_IN_MONTH = re.compile(r"<(?:\w+:)?xf [^>]*numFmtId=.17\b")


def read_workbook(source: str, data: bytes, sheet: str | None) -> list[Grid]:
    """Return the named sheet, or else every visible one."""
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.PasswordError:
        raise InputError(f"{source} has a password. Save a copy without one.") from None
    every = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    if sheet is None:
        names = [s.name for s in every if s.visible == calamine.SheetVisibleEnum.Visible]
    elif not (names := [s.name for s in every if name_key(s.name) == name_key(sheet)]):
        titles = ", ".join(quote(s.name) for s in every)
        raise InputError(f"{source} has no sheet {quote(sheet)}. Its sheets are {titles}.")
    formatted = data if has_telling_formats(data) else None
    if len(every) == 1:
        return [_grid(source, book, name, formatted) for name in names]
    return [
        replace(_grid(f"{source}, sheet {quote(name)}", book, name, formatted), workbook=source)
        for name in names
    ]


def _grid(source: str, book: calamine.CalamineWorkbook, name: str, formatted: bytes | None) -> Grid:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    except calamine.CalamineError:
        raise InputError(
            f"{source} is damaged, or spans more than {MOST_CELLS:,} cells. "
            "Copy the data to a new workbook, or save it as CSV."
        ) from None
    filled = dict(_filled_rows(source, sheet))
    numbers, rows = np.array(list(filled), int), list(filled.values())
    shown = shown_cells(formatted, name) if formatted else {}
    if shown:
        rows = [[shown.get((n, i), cell) for i, cell in enumerate(filled[n], 1)] for n in filled]

    def body(header: int, start: int) -> tuple[list[Cells], Ints]:
        columns = zip_longest(*rows[header:])
        return [pd.Series(c[start - header :], dtype=object) for c in columns], numbers[start:]

    return Grid(source, rows[:HEAD_ROWS], body, filled.items, name)


def _filled_rows(
    source: str, sheet: calamine.CalamineSheet
) -> Iterator[tuple[int, Sequence[object]]]:
    last_row, last_column = sheet.end or (0, 0)
    check_size(source, last_row + 1, last_column + 1)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    for number, row in enumerate(rows, 1):
        if row.count(None) < len(row):
            yield number, [c.value if isinstance(c, calamine.CellError) else c for c in row]


def has_telling_formats(data: bytes) -> bool:
    if not zipfile.is_zipfile(stream := io.BytesIO(data)):
        return False
    with zipfile.ZipFile(stream) as book:
        styles = book.read(_STYLES).decode(errors="replace") if _STYLES in book.namelist() else ""
    formats = map(html.unescape, re.findall(r'formatCode="([^"]*)"', styles))
    is_telling = any(_is_padded(each) or _shows_month(each) for each in formats)
    return is_telling or bool(_BUILT_IN_MONTH.search(styles))


def shown_cells(data: bytes, sheet: str) -> dict[tuple[int, int], object]:
    """Return the padded numbers and whole months in a sheet, by row and column from 1."""
    import openpyxl

    shown: dict[tuple[int, int], object] = {}
    months: dict[int, dict[int, date]] = defaultdict(dict)
    with warnings.catch_warnings():
        # openpyxl warns of styles and extensions that it would drop on saving.
        warnings.simplefilter("ignore", UserWarning)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        if sheet not in book.sheetnames:  # It cannot read strict workbooks.
            return shown
        book[sheet].reset_dimensions()  # Many programs declare a wrong size.
        for cell in (cell for row in book[sheet].iter_rows() for cell in row):
            if type(cell.value) is int and _is_padded(cell.number_format):
                shown[cell.row, cell.column] = str(cell.value).zfill(len(cell.number_format))
            elif isinstance(cell.value, date) and _shows_month(cell.number_format):
                months[cell.column][cell.row] = cell.value
    for column, days in months.items():
        # Beside other days of the month, the 1st is a day like them.
        if all(day.day == 1 for day in days.values()):
            shown |= {(row, column): WholeMonth(d.year, d.month, 1) for row, d in days.items()}
    return shown


@cache
def _is_padded(number_format: str) -> bool:
    return bool(re.fullmatch("00+", number_format))


@cache
def _shows_month(number_format: str) -> bool:
    letters = re.sub(r'\[.*?\]|".*?"|\\.', "", number_format.lower())
    return set(letters) & set("dmy") == {"m", "y"}
