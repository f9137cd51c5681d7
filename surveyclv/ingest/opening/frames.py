"""DataFrames, which Arrow data and SPSS and Stata files become too."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from surveyclv.arrays import Ints
from surveyclv.errors import InputError
from surveyclv.ingest.opening.arrow import from_arrow, read_stream, to_arrow
from surveyclv.ingest.opening.grid import Cells, Grid, check_size
from surveyclv.ingest.text import tidy

# Enough to see an export's further header rows, which pandas takes for data.
_HEAD_ROWS = 20


def as_frame(source: object) -> pd.DataFrame:
    """Return a pandas DataFrame, given one or any table that has Arrow's stream interface."""
    if isinstance(source, pd.DataFrame):
        return source
    if hasattr(source, "__arrow_c_stream__"):
        return read_stream(source)
    raise InputError(
        f"Give a path, or a pandas, Polars, Arrow or DuckDB table, not a {type(source).__name__}."
    )


def read_frame(source: str, frame: pd.DataFrame) -> Grid:
    check_size(source, 0, frame.shape[1])
    names = [_heading(name) for name in frame.columns]
    columns = [cells for _, cells in frame.items()]
    for level, name in enumerate(frame.index.names):
        index = frame.index.get_level_values(level)
        # lifetimes keeps the customer's ID in the index.
        heading = "id" if name is None and index.dtype.kind in "OU" else _heading(name)
        if heading and heading not in names:
            names.append(heading)
            columns.append(pd.Series(index, frame.index, copy=False))
    columns = list(map(_in_usual_type, columns))
    first_rows = zip(*(cells.array[:_HEAD_ROWS] for cells in columns), strict=True)

    def body(header: int, start: int) -> tuple[list[Cells], Ints]:
        rows = np.arange(start, len(frame) + 1, dtype=np.int32)
        return [cells.iloc[start - 1 :] for cells in columns], rows

    def every_row() -> Iterator[tuple[int, Sequence[object]]]:
        return enumerate(chain([names], zip(*columns, strict=True)))

    options = {
        name: tuple(map(tidy, cells.cat.categories))
        for name, cells in zip(names, columns, strict=True)
        if isinstance(cells.dtype, pd.CategoricalDtype) and len(cells.cat.categories) < 100
    }
    return Grid(
        source, [names, *first_rows], body, every_row, starts_with_header=True, options=options
    )


def _in_usual_type(cells: Cells) -> Cells:
    is_arrow = isinstance(cells.dtype, pd.ArrowDtype)
    return from_arrow(to_arrow(cells), cells.index) if is_arrow else cells


def _heading(name: object) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    text = next((str(part) for part in parts if part is not None), "")
    return "" if re.match(r"Unnamed: \d", text) else text
