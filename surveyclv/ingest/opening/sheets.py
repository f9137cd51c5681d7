"""The books, or a plan, as plain rows of cells, which can be turned on their side."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache

import pandas as pd

from surveyclv.errors import InputError, name_rows
from surveyclv.ingest.limits import MOST_BOOKS_CELLS
from surveyclv.ingest.numbers import split_number
from surveyclv.ingest.opening import open_grids
from surveyclv.ingest.opening.grid import HEAD_ROWS
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.periods import read_label
from surveyclv.ingest.text import tidy

Cell = str | float | date
"""An empty cell is ""."""


@dataclass(frozen=True, eq=False)
class Sheet:
    source: str
    name: str
    """Empty unless it is a workbook's."""
    rows: Sequence[Sequence[Cell]]
    row_numbers: Sequence[int]
    separator: str | None = None
    encoding_note: str = ""
    workbook: str = ""
    """The file's name, if it has several sheets."""
    is_turned: bool = False
    """Whether `rows` are the file's columns."""

    @property
    def row_word(self) -> str:
        return "column" if self.is_turned else "row"

    @cached_property
    def top(self) -> list[Sequence[Cell]]:
        """The first rows, without titles or others that have only one cell filled."""
        return [row for row in self.rows[: 2 * HEAD_ROWS] if len(row) - row.count("") > 1]

    def turned(self) -> Sheet:
        return replace(self, rows=list(zip(*self.rows, strict=True)), is_turned=True)

    def name_rows(self, rows: Iterable[int]) -> str:
        """Return where some of `rows` are in the file, as "rows 4, 9" or "column C"."""
        if not self.is_turned:
            return name_rows([self.row_numbers[row] for row in sorted(rows)])
        from xlsxwriter.utility import xl_col_to_name  # It is slow to import.

        letters = [xl_col_to_name(row) for row in sorted(rows)]
        return name_rows(letters).replace("row", "column")

    def number_of(self, column: int) -> int:
        """Return the number that a column, or a turned sheet's row, has in the file."""
        return self.row_numbers[column] if self.is_turned else column + 1

    def error(self, problem: str, remedy: str, rows: Sequence[int] = ()) -> InputError:
        where = f" ({self.name_rows(rows)})" if rows else ""
        return InputError(f"{self.source}: {problem}{where}. {remedy}")


@lru_cache(maxsize=16384)
def is_amount(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return isinstance(cell, float)
    number = split_number(cell.removesuffix("%"), money=True)
    if number is None or not any(map(number.fits, ".,")):
        return False
    return not (number.currency.isalpha() and read_label(cell))  # JAN is no currency.


def open_sheets(
    source: Source, sheet: str | None, encoding: str | None, what: str = "the books"
) -> list[Sheet]:
    """Return the named sheet, or else every visible one that holds anything."""
    if isinstance(source, pd.Series):
        source = source.to_frame()
    if isinstance(source, pd.DataFrame):
        # Dates and periods in the index are data here, and so is every level of the headings.
        index = source.index
        is_numbered = index.name is None and index.dtype.kind == "i" and index.min() < 1900
        frame = source if is_numbered else source.reset_index(allow_duplicates=True)
        levels = [frame.columns.get_level_values(i) for i in range(frame.columns.nlevels)]
        rows = enumerate([*levels, *frame.to_numpy(object)], 1 - len(levels))
        sheets = [_sheet("the table", rows, what)]
    else:
        grids, _ = open_grids(source, ReadOptions(sheet=sheet, encoding=encoding))
        sheets = [
            replace(
                _sheet(grid.source, grid.every_row(), what),
                name=grid.sheet,
                workbook=grid.workbook,
                separator=grid.separator,
                encoding_note=grid.encoding_note,
            )
            for grid in grids
        ]
    if not (filled := [each for each in sheets if each.rows]):
        raise InputError(f"{what.capitalize()} are empty.")
    return filled


def _sheet(source: str, numbered: Iterable[tuple[int, Iterable[object]]], what: str) -> Sheet:
    filled, width = {}, 0
    for number, cells in numbered:
        if (row := list(map(_cell, cells))).count("") < len(row):
            filled[number], width = row, max(width, len(row))
        if len(filled) * width > MOST_BOOKS_CELLS:
            raise InputError(
                f"{source} has more than {MOST_BOOKS_CELLS:,} cells, which is too many for "
                f"{what}. Give totals by period, without the sheets of single orders."
            )
    rows = [row + [""] * (width - len(row)) for row in filled.values()]
    return Sheet(source, "", rows, list(filled))


def _cell(value: object) -> Cell:
    if isinstance(value, date) and value == value:
        return date(value.year, value.month, value.day)
    if isinstance(value, int | float) and not isinstance(value, bool) and value == value:
        return float(value)
    text = tidy(value).removeprefix("'")
    if text.endswith(".0") and text[:-2].isdecimal():  # as pandas writes a whole number
        return text[:-2]
    return "" if text.startswith("Unnamed: ") else text
