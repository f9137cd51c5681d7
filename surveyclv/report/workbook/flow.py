"""A section as a sheet: its passages, tables and charts, one under another."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from typing import Any

import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from surveyclv.report import palette
from surveyclv.report.content import Block, Cells, Chart, Passage, Section, Table, shown
from surveyclv.report.formats import Format
from surveyclv.report.formulas import Formula
from surveyclv.report.workbook.charts import DATA, Charts
from surveyclv.report.workbook.sheet import (
    HEADER,
    HEADING,
    LEFT,
    NOTE,
    RIGHT,
    ROW,
    RULED,
    TALLEST_ROW,
    UNPRINTED,
    Book,
    Sheet,
    Style,
    height_of,
    width_of,
)

_PAGE = 940
_COLUMN, _NARROW_COLUMN = 108, 80
_MOST_COLUMNS = 10
_GAP, _BESIDE = 16, 480
_FIRST_COLUMN = (150, 400)
_WIDEST_TEXT = 3
_CHART_ROWS = 16
# The height of the printed area over its width, on A4 and on Letter alike.
_UPRIGHT, _SIDEWAYS = 1.28, 0.62
# A sheet up to this many pages long is shrunk onto one.
_SHRINKING = 1.3
_FEWEST_IN_BULK = 20
_SAME_ROW = re.compile(r"\[([^]]+)]")


def write_section(book: Book, section: Section, charts: Charts) -> Sheet:
    tables = [block for block in section.blocks if isinstance(block, Table)]
    first = max((_widest(table, 0) for table in tables), default=0)
    first = min(max(first, _FIRST_COLUMN[0]), _FIRST_COLUMN[1])
    columns = max([0, *(sum(_spans(table)) - 1 for table in tables)])
    if section.beside:
        widths = [_NARROW_COLUMN + 20, *[_NARROW_COLUMN] * columns]
    elif columns > _MOST_COLUMNS and section.is_printed:
        widths = [first, *[_NARROW_COLUMN + 8] * columns]
    else:
        widths = [first, *[_COLUMN] * max(columns, round((_PAGE - first) / _COLUMN))]
    beside = [_GAP, _BESIDE] if section.beside else []
    is_wide = sum(widths) > 1.3 * _PAGE
    remark = "" if section.is_printed else f" · {UNPRINTED}"
    sheet = Sheet.titled(book, section.name, section.title, widths + beside, is_wide, remark)
    sheet.span = len(widths)
    for index, chart in enumerate(section.beside):
        top = 12 + index * _CHART_ROWS * ROW
        charts.place(chart, sheet, len(widths) + 2, (_BESIDE - 4, _CHART_ROWS * ROW - 4), top=top)

    page = sum(sheet.widths) * (_SIDEWAYS if is_wide else _UPRIGHT)
    page_top, breaks = 0, []
    appendices = [each for each in section.blocks if isinstance(each, Table) and each.is_appendix]
    for blocks in _bands([each for each in section.blocks if each not in appendices]):
        sheet.end_row(12)
        top = sheet.row
        match blocks:
            case [Passage() as passage]:
                _passage(sheet, passage)
            case [Table() as table]:
                _table(sheet, table)
            case _:
                _charts(sheet, [block for block in blocks if isinstance(block, Chart)], charts)
        if sheet.tops[-1] - page_top > page and sheet.tops[top] - page_top > page / 4:
            page_top = sheet.tops[top]
            breaks.append(top)
    while sheet.tops[-1] < sheet.tops[2] + (len(section.beside) * _CHART_ROWS + 1) * ROW:
        sheet.end_row()
    if not section.is_printed:
        sheet.leave_unprinted()
    elif sheet.tops[-1] < _SHRINKING * page:
        sheet.print_on_one_page()
    else:
        sheet.excel.set_h_pagebreaks(breaks)
        sheet.excel.print_area(0, 0, sheet.row - 1, len(sheet.widths) - 1)
    for table in appendices:
        sheet.end_row(12)
        _table(sheet, table)
    return sheet


def _table(sheet: Sheet, table: Table) -> None:
    _heading(sheet, table.title)
    if table.note:
        _paragraph(sheet, table.note, **NOTE)
    headings, spans = table.headings, _spans(table)
    if headings[-1] not in table.formats:
        spans[-1] += sheet.span - sum(spans)
    starts = list(accumulate(spans, initial=1))[:-1]
    places = dict(zip(headings, starts, strict=True))
    letters = {heading: xl_col_to_name(column) for heading, column in places.items()}
    widths = list(map(sheet.width, starts, spans))

    for heading, column, span in zip(headings, starts, spans, strict=True):
        is_number = heading in table.formats and column > 1
        sheet.put(column, heading, span, **HEADER, **(RIGHT if is_number else LEFT))
    sheet.end_row(max(map(height_of, headings, widths, [11] * len(widths))))
    top = sheet.row

    def write_row(cells: Cells) -> None:
        height = ROW
        for (cell, kind), column, span, width in zip(cells, starts, spans, widths, strict=True):
            cell = _located(cell, sheet.row, letters)
            if kind:
                side = {"align": "right"} if column > 1 else LEFT
                sheet.put_number(column, cell, kind, span, **side, **RULED)
            else:
                sheet.put(column, cell, span, text_wrap=True, **LEFT, **RULED)
                height = max(height, height_of(str(shown(cell)), width))
        sheet.end_row(min(height, TALLEST_ROW))

    # XlsxWriter copies a chart's numbers from the cells that it has written itself.
    if sheet.name != DATA and _is_uniform(table) and _widest(table, 0) <= widths[0]:
        first, last = replace(table, frame=table.frame.iloc[[0, -1]]).cells()
        write_row(first)
        _rows_in_bulk(sheet, table.frame.iloc[1:-1], letters)
        write_row(last)
    else:
        for cells in table.cells():
            write_row(cells)

    bottom = sheet.row - 1
    sheet.columns[table.name] = {h: sheet.address(top, at, bottom, at) for h, at in places.items()}
    for name, ends in table.ranges.items():
        sheet.define(name, top, places[ends[0]], bottom, places[ends[-1]])
    if table.is_shaded:
        scale = {"type": "2_color_scale", "min_color": palette.PALE, "max_color": palette.SKY}
        sheet.excel.conditional_format(top, starts[1], bottom, starts[-1], scale)


def _is_uniform(table: Table) -> bool:
    """Return whether a table is long, with one unrounded format a column and no named cell."""
    kinds = [table.formats.get(heading) for heading in table.headings[1:]]
    return (
        len(table.frame) >= _FEWEST_IN_BULK
        and bool(kinds)
        and all(isinstance(kind, Format) and not kind.digits for kind in kinds)
        and not any(
            getattr(cell, "name", None)
            for cell in table.frame.select_dtypes(exclude="number").to_numpy().flat
        )
    )


def _rows_in_bulk(sheet: Sheet, frame: pd.DataFrame, letters: dict[str, str]) -> None:
    frame, top = frame.copy(), sheet.row
    for heading, column in frame.select_dtypes(exclude="number").items():
        cells = enumerate(map(sheet.book.wording, column.tolist()), top)
        frame[heading] = [_located(cell, row, letters) for row, cell in cells]
    sheet.put_rows(frame, under=top - 1)
    sheet.tops += [sheet.tops[-1] + ROW * (row + 1) for row in range(len(frame))]


def _located(cell: Any, row: int, letters: dict[str, str]) -> Any:
    """Return the cell with an address in its own row for each `[Heading]` in its formula."""
    if not (isinstance(cell, Formula) and "[" in cell.text):
        return cell
    text = _SAME_ROW.sub(lambda match: f"{letters[match[1]]}{row + 1}", cell.text)
    return Formula(text, cell.value, cell.name)


def _bands(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Yield each block alone, but curves in pairs. Of an odd number, the first stands alone."""
    for is_pairable, group in groupby(blocks, _is_simple_curve):
        run = list(group)
        alone = len(run) % 2 if is_pairable else len(run)
        yield from ([b] for b in run[:alone] if not isinstance(b, Passage) or b.sentences)
        yield from (run[index : index + 2] for index in range(alone, len(run), 2))


def _is_simple_curve(block: Block) -> bool:
    return isinstance(block, Chart) and block.kind == "line" and len(block.series) == 1


def _charts(sheet: Sheet, row: Sequence[Chart], charts: Charts) -> None:
    chart, rows = row[0], _CHART_ROWS
    if chart.kind == "line" and chart.series[1:]:
        rows += 6
    if chart.kind == "bar":
        rows = 6 + math.ceil(len(chart.labels) * (1.4 + 0.3 * len(chart.series)))
    width = sum(sheet.widths[1:]) // len(row)
    for index, chart in enumerate(row):
        charts.place(chart, sheet, 1, (width - 4, rows * ROW - 4), offset=index * width)
    for _ in range(rows):
        sheet.end_row()


def _passage(sheet: Sheet, passage: Passage) -> None:
    _heading(sheet, passage.title)
    style: Style = {"font_size": 12, "bg_color": palette.AMBER} if passage.is_prominent else {}
    for sentence in passage.sentences:
        _paragraph(sheet, sentence, **{"font_size": 10} | style)


def _heading(sheet: Sheet, title: str | Formula) -> None:
    if title:
        _paragraph(sheet, title, **HEADING)


def _paragraph(sheet: Sheet, text: str | Formula, **style: object) -> None:
    span, size = sheet.span, style["font_size"]
    assert isinstance(size, int)
    sheet.put(1, text, span, text_wrap=True, **style)
    sheet.end_row(height_of(shown(text), sheet.width(1, span), size) + 2)


def _spans(table: Table) -> list[int]:
    """Return how many of the sheet's columns each of the table's needs. Only text takes several."""
    return [
        min(math.ceil(_widest(table, index) / _COLUMN), _WIDEST_TEXT)
        if index and heading not in table.formats
        else 1
        for index, heading in enumerate(table.headings)
    ]


def _widest(table: Table, column: int) -> int:
    cells = [table.headings[column], *map(shown, table.frame.iloc[:, column].tolist())]
    return max(width_of(cell) for cell in cells if isinstance(cell, str))
