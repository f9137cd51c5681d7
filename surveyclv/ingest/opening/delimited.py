"""CSV, TSV and their kin."""

import codecs
import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from surveyclv.arrays import Ints
from surveyclv.errors import InputError, name_rows
from surveyclv.ingest.dates import read_date
from surveyclv.ingest.limits import LONGEST_CELL, LONGEST_LINE, MOST_CELLS
from surveyclv.ingest.opening.frames import from_arrow, to_arrow
from surveyclv.ingest.opening.grid import HEAD_ROWS, Cells, Grid, check_size, is_blank
from surveyclv.options import option

_SEPARATORS = ",;\t|"
_OTHER_TEXT = {
    rb"\s*<(?i:!doctype|html|\?xml|table)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
}
_BLOCK = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


class _Head(NamedTuple):
    """The first rows, as one separator splits them."""

    separator: str
    rows: list[list[str]]
    starts: list[int]
    """The byte at which each row starts, and then the one after them."""
    met_long_cell: bool

    @property
    def regularity(self) -> tuple[int, int]:
        """How many rows split into the same number of fields, and that number."""
        widths = Counter(len(row) for row in self.rows if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))


def read_delimited(source: str, data: bytes, encoding: str | None) -> Grid:
    """Return a grid whose cells are all text, as written, so that "None" is still an answer."""
    data, note = as_utf8(source, data, encoding)
    _refuse_other_content(source, data)
    if re.search(rb"\r[^\n]", data[:_BLOCK]):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    separator, head, starts, met_long_cell = _best_head(source, data)
    if met_long_cell:
        raise _long_cell(source, len(head) + 1)
    lines = _count_lines(data)
    check_size(source, lines, max(map(len, head), default=0), max(MOST_CELLS, len(data)))

    def every_row() -> Iterator[tuple[int, list[str]]]:
        number = 0
        try:
            for number, row in enumerate(_rows(source, io.BytesIO(data), separator), 1):
                yield number, row
        except csv.Error:
            raise _long_cell(source, number + 1) from None

    def body(header: int, start: int) -> tuple[list[Cells], Ints]:
        named, width = len(head[header]), max(map(len, head[header:]))
        try:
            columns = _parse(data, starts[start], separator, width)
        except pd.errors.ParserError:
            raise _broken_row(source, islice(every_row(), start, None), width) from None
        rows = np.arange(start + 1, start + 1 + len(columns[0]), dtype=np.int32)
        if (spilled := np.any([~is_blank(cells) for cells in columns[named:]], axis=0)).any():
            raise _long_rows(source, rows[spilled].tolist())
        if all(len(row) >= named for row in head[header:-1] if row):
            _refuse_cut_off(source, data, separator, named)
        if start + len(rows) < lines:
            _refuse_swallowed_rows(source, columns[:named], rows, separator)
        return columns[:named], rows

    return Grid(source, head, body, every_row, separator=separator, encoding_note=note)


def _refuse_other_content(source: str, data: bytes) -> None:
    for start, what in _OTHER_TEXT.items():
        if re.match(start, data[:1000]):
            raise InputError(f"{source} is {what}. Save the data as CSV or .xlsx.")
    # pandas would end a cell at a null character, and say nothing.
    if b"\0" in data:
        raise InputError(
            f"{source} holds null characters, so it is damaged or is not text. Save it as CSV "
            f"UTF-8, or give its {option('encoding')}, such as utf-16-le."
        )


def _best_head(source: str, data: bytes) -> _Head:
    heads = (_head(source, data, separator) for separator in _SEPARATORS)
    best = max(heads, key=lambda head: head.regularity)
    filled = sum(map(bool, best.rows))
    # Spaces are in most text, so they separate only where nothing else does.
    if 2 * best.regularity[0] < filled and not best.met_long_cell:
        spaced = _head(source, data, " ")
        if spaced.regularity[0] >= max(2, 0.75 * filled) and _is_table(spaced):
            return spaced
    return best


def _is_table(spaced: _Head) -> bool:
    """Return whether words line up in columns, one of them figures, and are not one answer each."""
    width, rows = spaced.regularity[1], [row for row in spaced.rows if row]
    start = next(i for i, row in enumerate(rows) if len(row) == width)
    if any(len(row) > width for row in rows[start:]) or any("?" in word for word in rows[0]):
        return False
    if all(read_date(" ".join(row)) for row in rows[start + 1 :]):
        return False
    columns = zip(*(row for row in rows[start + 1 :] if len(row) == width), strict=True)
    figures = sum(all(re.search(r"\d", cell) for cell in column) for column in columns)
    return figures >= (1 if start == 0 else 2)


def _head(source: str, data: bytes, separator: str) -> _Head:
    stream = io.BytesIO(data)
    head = _Head(separator, [], [0], False)
    try:
        for row in islice(_rows(source, stream, separator), HEAD_ROWS):
            check_size(source, 1, len(row))
            head.rows.append(row)
            head.starts.append(stream.tell())
    except csv.Error:
        return head._replace(met_long_cell=True)
    return head


def _rows(source: str, stream: io.BytesIO, separator: str) -> Iterator[list[str]]:
    lines = _lines(source, stream)
    if separator == " ":
        lines = map(str.strip, lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _lines(source: str, stream: io.BytesIO) -> Iterator[str]:
    while line := stream.readline(LONGEST_LINE + 1):
        if len(line) > LONGEST_LINE:
            raise InputError(
                f"{source} has a line longer than {LONGEST_LINE / 1e6:g} MB, so it is not a table. "
                "Save the data as CSV or .xlsx."
            )
        yield line.decode()


def _count_lines(data: bytes) -> int:
    """Return the number of lines, several times faster than `bytes.count` would."""
    text = np.frombuffer(data, np.uint8)
    blocks = (text[start : start + _BLOCK] for start in range(0, len(text), _BLOCK))
    ends = sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)
    return ends + (not data.endswith(b"\n"))


def _parse(data: bytes, offset: int, separator: str, width: int) -> list[Cells]:
    stream = io.BytesIO(data)
    stream.seek(offset)
    frame = pd.read_csv(
        stream,
        sep=r"\s+" if separator == " " else separator,
        names=range(width),
        dtype="large_string[pyarrow]",
        keep_default_na=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    return [from_arrow(to_arrow(cells), frame.index) for _, cells in frame.items()]


def _broken_row(source: str, rows: Iterator[tuple[int, list[str]]], width: int) -> InputError:
    """Return the error for a row that is too long or, failing that, for the last row's quote."""
    number = 0
    for number, row in rows:
        if len(row) > width:
            return _long_rows(source, [number])
    return InputError(
        f"{source}: a quote in row {number} is never closed, so the file may be cut off. "
        "Export it again."
    )


def _long_cell(source: str, row: int) -> InputError:
    return InputError(
        f"{source} has a cell longer than {LONGEST_CELL:,} characters, in row {row}. "
        "If it is a CSV file, look for a quote that is never closed."
    )


def _long_rows(source: str, rows: list[int]) -> InputError:
    return InputError(
        f"{source} has more cells than headings in {name_rows(rows)}. "
        "Put quotes around any value that holds the separator, or export the file again."
    )


def _refuse_swallowed_rows(source: str, columns: list[Cells], rows: Ints, separator: str) -> None:
    """Refuse a cell that two stray quotes have made of all the rows between them."""
    for cells in columns:
        for i in np.flatnonzero(cells.str.contains("\n", regex=False)):
            inner = cells.iloc[i].split("\n")[1:-1]
            like_rows = sum(
                line.count(separator) == len(columns) - 1 and any(map(str.isdigit, line))
                for line in inner
            )
            if like_rows > len(inner) / 2:
                raise InputError(
                    f"{source}: a stray quote in row {rows[i]} makes one cell of the rows after "
                    "it. Remove the quote, or export the file again."
                )


def _refuse_cut_off(source: str, data: bytes, separator: str, width: int) -> None:
    """Refuse a file that stops partway through a row, as a failed download does."""
    last_line = data[data.rfind(b"\n") + 1 :]
    fields = last_line.count(separator.encode()) + 1
    if 1 < fields < width and last_line.count(b'"') % 2 == 0:
        raise InputError(
            f"{source} ends in the middle of a row, so it may be cut off. "
            "Export it again, or complete or delete the last row."
        )


def as_utf8(source: str, data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Return the text in UTF-8, and a note on its encoding if that was another."""
    # The smallest sample leaves the choice to what decodes: scoring the text misjudges valid UTF-8.
    match = from_bytes(
        data,
        cp_isolation=[encoding] if encoding else _ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(
            f"{source} is not {encoding or 'Unicode or Western Windows'} text. Save it as CSV "
            f"UTF-8, or give its {option('encoding')}, such as mac_roman, cp1251 or shift_jis."
        )
    name = codecs.lookup(match.encoding).name
    if name == "utf-8":
        return data.removeprefix(codecs.BOM_UTF8), ""
    if encoding or match.bom:
        return match.output(), f"{source} is read as {name} text."
    row = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
    return match.output(), (
        f"{source} is read as {name} text, since row {row} is not UTF-8. If letters look wrong, "
        f"correct that row or give {option('encoding')}."
    )
