"""DataFrames and Arrow data, which Parquet, SPSS and Stata files become too."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from surveyclv.arrays import Ints
from surveyclv.errors import InputError
from surveyclv.ingest.limits import MOST_CELLS
from surveyclv.ingest.opening.grid import Cells, Grid, check_size
from surveyclv.ingest.text import tidy

# Enough to see an export's further header rows, which pandas takes for data.
_HEAD_ROWS = 20
_PARQUET_CELLS_A_BYTE = 20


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


def read_parquet(source: str, data: bytes) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(data))
    most_cells = max(MOST_CELLS, _PARQUET_CELLS_A_BYTE * len(data))
    check_size(source, file.metadata.num_rows, file.metadata.num_columns, most_cells)
    return file.read().to_pandas(types_mapper=pd.ArrowDtype)


def read_stream(source: object) -> pd.DataFrame:
    """Return the table in an object that has `__arrow_c_stream__`."""
    try:
        table = pa.RecordBatchReader.from_stream(source).read_all()
    except pa.ArrowException as error:
        raise InputError(f"Cannot read this {type(source).__name__} as a table: {error}") from None
    return table.to_pandas(types_mapper=pd.ArrowDtype)


def to_arrow(cells: Cells) -> Any:
    """Return a column as a chunked Arrow array, with no copy if Arrow already holds it."""
    # Given a Series from pandas 2, `pa.chunked_array` takes each cell for a chunk.
    return pa.table({"cells": cells})["cells"]


def from_arrow(values: Any, index: "pd.Index[Any]") -> Cells:
    """Return a column in the types that the readers know. A gap leaves long integers exact."""
    kind = values.type
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):  # such as UUIDs
        return pd.Series(values.to_pylist(), index, object)
    if pa.types.is_dictionary(kind) and pa.types.is_string_view(kind.value_type):
        values = values.cast(pa.dictionary(pa.int32(), pa.large_string(), kind.ordered))
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        return pd.Series(pd.arrays.ArrowStringArray(values.cast(pa.large_string())), index)
    if pa.types.is_decimal(kind) and kind.scale > 0:
        values = values.cast(pa.large_string()).cast(pa.float64())
    nullable = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    cells = values.to_pandas(
        date_as_object=False, types_mapper=nullable.get if values.null_count else None
    )
    return cells.set_axis(index)
