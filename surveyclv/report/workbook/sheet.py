"""One worksheet: its cells in the house style, its title and its print set-up."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from io import BytesIO
from typing import Any, TypeAlias

import pandas as pd
import xlsxwriter
from xlsxwriter.utility import xl_range_abs

from surveyclv.report import palette
from surveyclv.report.content import Input, shown
from surveyclv.report.evidence import AUDIT
from surveyclv.report.formats import Format
from surveyclv.report.formulas import Formula
from surveyclv.report.wording import Wording
from surveyclv.report.workbook.bulk import Rows, with_rows

Style: TypeAlias = dict[str, Any]

FONT = "Arial"
UNPRINTED = "To print this sheet, clear its print area."
ROW = 21
"""The height of an ordinary row. All sizes are pixels, except those of fonts."""
TALLEST_ROW = 545
_TITLE: Style = {"font_size": 18, "bold": True, "font_color": palette.NAVY}
HEADING: Style = {"font_size": 12, "bold": True, "font_color": palette.NAVY}
NOTE: Style = {"font_size": 9, "font_color": palette.GREY}
HEADER: Style = {
    "bold": True,
    "font_color": palette.WHITE,
    "bg_color": palette.NAVY,
    "text_wrap": True,
}
RULED: Style = {"bottom": 1, "bottom_color": palette.RULE}
LEFT: Style = {"align": "left", "indent": 1}
RIGHT: Style = {"align": "right", "indent": 1}
_INPUT = {"font_color": "#0000FF", "bg_color": "#FFF7D6", "border": 1, "border_color": "#C9B458"}
_MARGIN = 16
_A4 = 9
# A letter's width for each point of font size. It errs wide, as programs differ.
_LETTER = 0.63
_PADDING = 20


class Book:
    """The workbook being written, with what all its sheets share."""

    def __init__(self, subtitle: str, wording: Wording) -> None:
        self.subtitle, self.wording, self._file = subtitle, wording, BytesIO()
        font = {"font_name": FONT, "font_size": 10}
        options = {"in_memory": True, "default_format_properties": font}
        self.excel = xlsxwriter.Workbook(self._file, options)
        base = {"font_color": palette.INK, "valign": "vcenter"}
        self.style = cache(lambda **style: self.excel.add_format(base | style))
        self.bulk_rows: list[Rows] = []

    def finish(self) -> bytes:
        """Return the file."""
        self.excel.close()
        return with_rows(self._file.getvalue(), self.bulk_rows)


class Sheet:
    """A worksheet that is written a row at a time, from the top."""

    def __init__(self, book: Book, name: str, widths: Sequence[int], is_wide: bool = False) -> None:
        self.book, self.name, self.widths = book, name, widths
        self.excel = excel = book.excel.add_worksheet(name)
        for column, width in enumerate(widths):
            excel.set_column_pixels(column, column, width)
        excel.hide_gridlines(2)
        excel.set_paper(_A4)
        excel.set_margins(0.5, 0.5, 0.5, 0.7)
        excel.set_footer(f'&L&"{FONT}"&8 &A&R&"{FONT}"&8 Page &P of &N')
        excel.fit_to_pages(1, 0)
        if is_wide:
            excel.set_landscape()
        excel.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        self.span = len(widths) - 1
        """How many columns a paragraph takes."""
        self.tops = [0]
        """How far down each finished row begins, and then the next."""
        self.columns: dict[str, dict[str, str]] = {}
        """Where the cells under each heading of each table are, as charts refer to them."""

    @classmethod
    def titled(
        cls,
        book: Book,
        name: str,
        title: str,
        widths: Sequence[int],
        is_wide: bool = False,
        remark: str = "",
    ) -> Sheet:
        """Return a sheet under its title, with a margin in column 0 and `widths` from column 1."""
        sheet = cls(book, name, [_MARGIN, *widths], is_wide)
        sheet.put(1, title, len(widths), **_TITLE)
        sheet.end_row(38)
        ruled: Style = {"bottom": 2, "bottom_color": palette.NAVY, "shrink": True}
        sheet.put(1, book.subtitle + remark, len(widths), **NOTE, **ruled)
        sheet.end_row()
        return sheet

    @property
    def row(self) -> int:
        """The row being written."""
        return len(self.tops) - 1

    def end_row(self, height: int = ROW) -> None:
        self.excel.set_row_pixels(self.row, height)
        self.tops.append(self.tops[-1] + height)

    def width(self, column: int, span: int) -> int:
        return sum(self.widths[column : column + span])

    def put(self, column: int, cell: Any, span: int = 1, /, **style: Any) -> None:
        """Write a constant, a formula or an input in the current row, across `span` columns."""
        row, cell = self.row, cell if self.name == AUDIT else self.book.wording(cell)
        look = self.book.style(**(style | _INPUT if isinstance(cell, Input) else style))
        if span > 1:
            self.excel.merge_range(row, column, row, column + span - 1, "", look)
        if isinstance(cell, Input):
            limits = {"criteria": "between", "minimum": cell.lowest, "maximum": cell.highest}
            rule = {"validate": "decimal", "error_message": cell.hint, **limits}
            self.excel.data_validation(row, column, row, column, rule)
        if isinstance(cell, Input | Formula) and cell.name:
            self.define(cell.name, row, column, row, column)
        if isinstance(cell, Formula):
            self.excel.write_formula(row, column, f"={cell.text}", look, cell.value)
        else:
            self.write(row, column, shown(cell), look)

    def put_number(
        self, column: int, cell: Any, kind: Format, span: int = 1, /, padding: int = 2, **style: Any
    ) -> None:
        if kind.digits and isinstance(cell, Formula):
            cell = replace(cell, text=kind.rounding(cell.text), value=kind.round(cell.value))
        self.put(
            column, kind.round(cell), span, num_format=padded(kind, padding), shrink=True, **style
        )

    def put_rows(self, frame: pd.DataFrame, under: int) -> None:
        """Write many rows quickly, in the columns, styles and height of the row `under`."""
        self.book.bulk_rows.append(Rows(self.excel.index + 1, under + 1, frame))

    def print_on_one_page(self) -> None:
        self.excel.fit_to_pages(1, 1)
        self.excel.print_area(0, 0, self.row - 1, len(self.widths) - 1)

    def leave_unprinted(self) -> None:
        """Keep the sheet out of the board pack, by printing only a cell that is empty."""
        beyond = len(self.widths) + 10
        self.excel.print_area(0, beyond, 1, beyond)
        self.excel.set_tab_color(palette.RULE)

    def write(self, row: int, column: int, value: Any, look: Any) -> None:
        """Write a constant. Text stays text, whatever it begins with."""
        if isinstance(value, str) and value:
            if value.startswith("<r>"):  # XlsxWriter would pass it on as its own markup.
                self.excel.write_rich_string(row, column, value[0], value[1], value[2:], look)
            else:
                self.excel.write_string(row, column, value, look)
        elif isinstance(value, date):
            self.excel.write_datetime(row, column, value, look)
        elif isinstance(value, int | float) and math.isfinite(value):
            self.excel.write_number(row, column, value, look)
        else:
            self.excel.write_blank(row, column, None, look)

    def define(self, name: str, *corners: int) -> None:
        self.book.excel.define_name(name, self.address(*corners))

    def address(self, *corners: int) -> str:
        return f"='{self.name}'!{xl_range_abs(*corners)}"


def padded(kind: Format, spaces: int = 2) -> str:
    """Return Excel's format with room after the number. LibreOffice draws an indent unevenly."""
    return ";".join(section + "_)" * spaces for section in kind.excel.split(";"))


def width_of(text: str, font_size: float = 10) -> int:
    return math.ceil(len(text) * _LETTER * font_size) + _PADDING


def height_of(text: str, width: int, font_size: float = 10) -> int:
    """Return the height of wrapped text. Excel fits no row to it until the row is edited."""
    letters = max(int((width - _PADDING) / (_LETTER * font_size)), 1)
    lines = sum(
        1 if len(line) <= letters else len(textwrap.wrap(line, letters))
        for line in text.split("\n")
    )
    return math.ceil(lines * 1.7 * font_size) + 4
