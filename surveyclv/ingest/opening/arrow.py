"""Arrow data: Parquet files, and whatever Polars, DuckDB and others hand over."""

from typing import Any

import pandas as pd
import pyarrow as pa

from surveyclv.errors import InputError
from surveyclv.ingest.limits import MOST_CELLS
from surveyclv.ingest.opening.grid import Cells, check_size

_PARQUET_CELLS_A_BYTE = 20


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
