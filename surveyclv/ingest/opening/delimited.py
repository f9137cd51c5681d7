"""CSV, TSV and their kin."""

import codecs
import csv
import io
import re
from collections import Counter
from importlib.util import find_spec
from itertools import islice

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from surveyclv.arrays import Ints
from surveyclv.errors import InputError, name_rows
from surveyclv.ingest.limits import LONGEST_CELL, MOST_CELLS
from surveyclv.ingest.opening.grid import HEAD_ROWS, Cells, Grid, check_size, is_blank

_SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_delimited(source: str, data: bytes, encoding: str | None) -> Grid:
    data = _as_utf8(source, data, encoding)
    try:
        heads = {separator: _head(data, separator) for separator in _SEPARATORS}
    except csv.Error:
        raise InputError(
            f"{source} has a cell longer than {LONGEST_CELL:,} characters. "
            "If it is a CSV file, look for a quote that is never closed."
        ) from None
    separator = max(heads, key=lambda separator: _regularity(heads[separator][0]))
    head, ends = heads[separator]
    widest = max(map(len, head), default=0)
    check_size(source, data.count(b"\n"), widest, max(MOST_CELLS, len(data)))

    def body(header: int, start: int) -> tuple[list[Cells], Ints]:
        named, width = len(head[header]), max(map(len, head[header:]))
        columns = _parse(source, data, ends[start - 1], start, separator, width)
        rows = np.arange(len(columns[0])) + start + 1
        if spilled := [~is_blank(cells) for cells in columns[named:]]:
            _refuse_long_rows(source, rows[np.any(spilled, axis=0)].tolist())
        if all(len(row) >= named for row in head[header:-1] if row):
            _refuse_cut_off(source, data, separator, named)
        return columns[:named], rows

    return Grid(source, head, body, separator=separator)


def _as_utf8(source: str, data: bytes, encoding: str | None) -> bytes:
    # The smallest sample leaves the choice to what decodes: scoring the text misjudges valid UTF-8.
    match = from_bytes(
        data,
        cp_isolation=[encoding] if encoding else _ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=np.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(
            f"{source} is not {encoding or 'Unicode or Western Windows'} text. Save it as "
            "CSV UTF-8, or give its --encoding, such as mac_roman, cp1251 or shift_jis."
        )
    if match.encoding != "utf_8":
        data = str(match).encode()
    data = data.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _head(data: bytes, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the byte at which each ends."""
    stream = io.BytesIO(data)
    reader = csv.reader(map(bytes.decode, stream), delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    for row in islice(reader, HEAD_ROWS):
        rows.append(row)
        ends.append(stream.tell())
    return rows, ends


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    """How many rows split into the same number of fields, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _parse(
    source: str, data: bytes, offset: int, skipped: int, separator: str, width: int
) -> list[Cells]:
    """Every cell as text, so that IDs keep their zeros and "None" stays an answer."""
    stream = io.BytesIO(data)
    stream.seek(offset)
    # Where it is installed, Arrow holds text several times faster than Python objects do.
    has_arrow = find_spec("pyarrow") is not None
    try:
        frame = pd.read_csv(
            stream,
            sep=separator,
            names=range(width),
            dtype="large_string[pyarrow]" if has_arrow else object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        if long_row := re.search(r"fields in line (\d+)", str(error)):
            _refuse_long_rows(source, [int(long_row[1]) + skipped])
        opened = re.search(r"starting at row (\d+)", str(error))
        where = f" in row {int(opened[1]) + skipped + 1}" if opened else ""
        raise InputError(
            f"{source}: a quote{where} is never closed, so the file may be cut off. "
            "Export it again."
        ) from None
    return [cells.astype("string[pyarrow]") if has_arrow else cells for _, cells in frame.items()]


def _refuse_long_rows(source: str, rows: list[int]) -> None:
    if rows:
        raise InputError(
            f"{source} has more cells than headings in {name_rows(rows)}. "
            "Put quotes around any value that holds the separator, or export the file again."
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
