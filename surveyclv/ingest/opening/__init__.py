"""From a file or a DataFrame to a `Table`, with the rows that are no real data left out."""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, repeat
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Ints
from surveyclv.errors import InputError, NoRows, name_some
from surveyclv.ingest.combined import add_combined
from surveyclv.ingest.layouts import Layout
from surveyclv.ingest.limits import MOST_FILE_BYTES
from surveyclv.ingest.mapping.questions import Choice, OpenQuestions, Question
from surveyclv.ingest.opening.columns import build_columns
from surveyclv.ingest.opening.filtering import filter_rows
from surveyclv.ingest.opening.formats import read_grids, refuse_idle_options
from surveyclv.ingest.opening.frames import as_frame, read_frame
from surveyclv.ingest.opening.grid import Cells, Grid, is_blank
from surveyclv.ingest.opening.header import find_header
from surveyclv.ingest.opening.numeric import with_numbers
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import as_text, name_key, quote, tidy
from surveyclv.options import option

_FOOTER = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|summe|gesamt\w*|totale|totaal|average|mean):?|```",
    re.IGNORECASE,
)
_FOOTER_ROWS = 3
_THREADS = 2
EVERY_SHEET = "*"
"""Excel allows no * in a sheet's own name."""


@dataclass(eq=False)
class _OpenedTable(Table):
    """A table whose errors also say how its file was opened, where that may be their cause."""

    header_note: str = ""
    encoding_note: str = ""

    def error(self, *details: Any, **named: Any) -> InputError:
        error = super().error(*details, **named)
        message = str(error)
        causes = [self.header_note, "" if message.isascii() else self.encoding_note]
        return InputError("\n".join(filter(None, [message, *causes])), error.detail)


def open_table(
    source: Source,
    options: ReadOptions | None = None,
    is_wanted: Callable[[Table], bool] = lambda table: len(table.columns) > 1,
) -> Table:
    """Open a file or a DataFrame. Of a workbook's sheets, take the one that `is_wanted`."""
    options = options or ReadOptions()
    if options.scheduler is not None:
        raise InputError(
            f"{option('scheduler')} is only for a log in a folder or a Dask DataFrame."
        )
    try:
        is_joined = options.sheet == EVERY_SHEET
        grids, checksum = open_grids(source, replace(options, sheet=None) if is_joined else options)
        if len(grids) == 1:
            table = _table(grids[0], options, checksum)
        else:
            table = _wanted_sheet(_file_name(source), grids, options, checksum, is_wanted)
    except MemoryError:
        raise InputError(
            "There is not enough memory to open the data. Keep only the columns that are needed."
        ) from None
    add_combined(table, options.columns_named)
    filter_rows(table)
    return table


def open_grids(source: Source, options: ReadOptions) -> tuple[list[Grid], str | None]:
    """Return the source's one grid or a workbook's several, and a file's SHA-256."""
    if isinstance(source, str | os.PathLike):
        data = _contents(Path(source))
        with ThreadPoolExecutor(1) as background:
            digest = background.submit(hashlib.sha256, data)
            return read_grids(_file_name(source), data, options), digest.result().hexdigest()
    refuse_idle_options("The DataFrame", options, "sheet", "encoding")
    return [read_frame("DataFrame", as_frame(source))], None


def _wanted_sheet(
    name: str,
    grids: Sequence[Grid],
    options: ReadOptions,
    checksum: str | None,
    is_wanted: Callable[[Table], bool],
) -> _OpenedTable:
    tables = []
    for grid in grids:
        with suppress(InputError):
            tables.append(_table(grid, options, checksum))
    tables = [table for table in tables if not table.header_note]
    if not tables:
        raise InputError(f"{name} has no sheet with a header and rows of data.")
    wanted = [table for table in tables if is_wanted(table)]
    if options.sheet == EVERY_SHEET:
        # A sheet of notes shares no heading with the data.
        headings = {column.keys for column in max(wanted or tables, key=len).columns}
        akin = [t for t in wanted or tables if any(c.keys in headings for c in t.columns)]
        return _joined(name, akin)
    if len(wanted) > 1:
        sheets = " and ".join(f"sheet {quote(table.sheet)}" for table in wanted)
        choices = tuple(Choice(str(t.sheet), "sheet", str(t.sheet)) for t in wanted)
        if _are_alike(wanted):
            choices += (Choice(EVERY_SHEET, "sheet", EVERY_SHEET, "all of them, joined"),)
        text = f"{sheets} could each hold the data. Name one with {option('sheet')}."
        raise OpenQuestions(name, [Question(("sheet",), text, choices)])
    return wanted[0] if wanted else max(tables, key=lambda table: len(table.columns))


def _are_alike(tables: Sequence[Table]) -> bool:
    return len({tuple(column.keys for column in table.columns) for table in tables}) == 1


def _joined(name: str, tables: Sequence[_OpenedTable]) -> _OpenedTable:
    """Return the sheets as one table, whose row numbers run on from each to the next."""
    if not _are_alike(tables):
        raise InputError(f"{name}: only sheets with the same headings can be joined.")
    columns = [
        replace(alike[0], cells=pd.concat([each.cells for each in alike], ignore_index=True))
        for alike in zip(*(table.columns for table in tables), strict=True)
    ]
    starts = list(zip(tables, accumulate((t.rows[-1] for t in tables), initial=0), strict=False))
    rows = np.concatenate([table.rows + start for table, start in starts])
    joined = replace(
        tables[0], source=name, sheet=EVERY_SHEET, columns=columns, rows=rows, left_out=[]
    )
    for reason in dict.fromkeys(group.reason for table in tables for group in table.left_out):
        own = (g.rows + start for t, start in starts for g in t.left_out if g.reason == reason)
        joined.leave_out(np.isin(rows, np.concatenate(list(own))), reason)
    sheets = name_some([str(table.sheet) for table in tables], len(tables), quote)
    joined.notes.append(f"The sheets {sheets} are joined, and their rows numbered as one.")
    return joined


def _file_name(path: object) -> str:
    """Return the name without the folder, which often includes the user's name."""
    return Path(str(path)).name.encode(errors="replace").decode()  # It need not be Unicode.


def _contents(path: Path) -> bytes:
    try:
        path = Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own fails on ~$book.xlsx
        if path.is_dir():
            problem = "it is a folder. Give the name of a file"
        elif path.stat().st_size > MOST_FILE_BYTES:
            problem = f"it is larger than {MOST_FILE_BYTES / 1e9:g} GB. Keep fewer columns"
        else:
            return path.read_bytes()
    except OSError as error:
        problem = str(error.strerror)
    raise InputError(f"Cannot open {path}: {problem}.")


def _table(grid: Grid, options: ReadOptions, checksum: str | None) -> _OpenedTable:
    header = find_header(grid)
    cells, rows = _without_empty_rows(*grid.body(header.row, header.first_data_row))
    if not len(rows):
        raise NoRows(f"{grid.source} has a header but no rows of data.")
    is_header = _repeats(grid.head[header.row : header.first_data_row], cells)
    marks: set[str] = set()
    if grid.separator:
        with ThreadPoolExecutor(_THREADS) as pool:
            given = cells, header.names, repeat(options.decimal), repeat(marks)
            cells = list(pool.map(with_numbers, *given))
    no_header = (
        f"The file has no header row, so its columns go by number, as in {option('id_column', 1)} "
        f"{option('date_column', 2)}."
    )
    table = _OpenedTable(
        grid.source,
        build_columns(grid, header, cells),
        rows,
        options,
        checksum,
        header.layout.name if header.is_export else None,
        grid.separator,
        sheet=grid.sheet if grid.workbook else None,
        marks=marks,
        header_note=no_header * (header.row == header.first_data_row),
        encoding_note=grid.encoding_note,
    )
    table.notes += filter(None, [table.header_note, table.encoding_note])
    table.leave_out(is_header, "the header again")
    _leave_out_footer(table)
    _leave_out_unwanted(table, header.layout)
    if header.layout.month_first_with_am_pm and _has_am_pm(table, header.layout):
        table.stamp_order = "mdy"
    return table


def _repeats(header_rows: Sequence[Sequence[object]], cells: Sequence[Cells]) -> Bools:
    """Return the rows that repeat a row of the header, as where two exports were joined."""
    is_repeat = np.zeros(len(cells[0]), bool)
    for row in header_rows:
        texts = [as_text(cell) for cell in row[: len(cells)]]
        named = [(text, column) for text, column in zip(texts, cells, strict=False) if text]
        if len(named) > 1 and all(column.dtype.kind == "O" for _, column in named):
            text, column = named[-1]
            found = np.flatnonzero((column == text).to_numpy(bool, na_value=False))
            # The first cell may carry the second file's byte-order mark.
            for text, column in named[:-1]:
                if len(found):
                    found = found[[tidy(c).strip('"') == tidy(text) for c in column.iloc[found]]]
            is_repeat[found] = True
    return is_repeat


def _without_empty_rows(cells: list[Cells], rows: Ints) -> tuple[list[Cells], Ints]:
    first, *others = cells
    empty = np.flatnonzero(is_blank(first))
    for column in others:
        if len(empty):
            empty = empty[is_blank(column.iloc[empty])]
    if not len(empty):
        return cells, rows
    filled = np.delete(np.arange(len(rows)), empty)
    return [column.iloc[filled] for column in cells], rows[filled]


def _leave_out_footer(table: Table) -> None:
    is_footer = np.zeros(len(table), bool)
    texts = [c.cells.iloc[-_FOOTER_ROWS:] for c in table.columns if c.cells.dtype.kind == "O"]
    for back, row in enumerate(reversed(list(zip(*texts, strict=True))), 1):
        words = [text for cell in row if isinstance(cell, str) and (text := cell.strip())]
        words = [word for word in words if re.search(r"[^\W\d_]{2}|`", word)]
        # Beside other words, "Average" is an answer.
        if len(words) != 1 or not _FOOTER.fullmatch(words[0]) or table.layout:
            break
        is_footer[-back] = True
    table.leave_out(is_footer, "totals or footer row")


def _leave_out_unwanted(table: Table, layout: Layout) -> None:
    for name, reasons in layout.unwanted.items():
        reason_for = {name_key(value): reason for value, reason in reasons.items()}
        for column in table.named(name)[:1]:
            codes, values = column.distinct
            found = np.array([reason_for.get(name_key(tidy(value)), "") for value in values])
            for reason in sorted(set(found.tolist()) - {""}):
                table.leave_out((found == reason)[codes], reason)


def _has_am_pm(table: Table, layout: Layout) -> bool:
    """Return whether timestamps are as the platform wrote them, not as Excel saves them."""
    stamps = [as_text(column.cells.iloc[0]) for column in table.named(*layout.dates)]
    return any(re.fullmatch(r"\d\d/\d\d/\d{4} \d\d:\d\d:\d\d [AP]M", stamp) for stamp in stamps)
