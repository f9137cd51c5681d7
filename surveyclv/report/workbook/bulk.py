"""The rows of long tables, written a column at a time.

XlsxWriter takes several microseconds for each cell, which is most of the time that a workbook with
many customers needs. So it writes only the first and the last row of such a table. Those between
are added to the finished file, in the styles of the first.
"""

import math
import re
from collections.abc import Sequence
from datetime import date
from html import escape
from io import BytesIO
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surveyclv.report.formulas import Formula

_CELL = re.compile(r'<c r="([A-Z]+)\d+"( s="\d+")')
# What XML cannot hold, and the start of text that would be taken for Excel's escape of that.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_LONGEST_TEXT = 32_767
_DAY_ZERO = date(1899, 12, 30)


class Rows(NamedTuple):
    """Rows to add under one that XlsxWriter has written, which has a cell for each column."""

    sheet: int
    above: int
    """This and `sheet` count from 1, as the file does."""
    frame: pd.DataFrame


def with_rows(workbook: bytes, additions: Sequence[Rows]) -> bytes:
    """Return the workbook's file with the rows added."""
    result = BytesIO()
    with (
        ZipFile(BytesIO(workbook)) as source,
        ZipFile(result, "w", ZIP_DEFLATED, compresslevel=2) as target,
    ):
        for name in source.namelist():
            own = [rows for rows in additions if name == f"xl/worksheets/sheet{rows.sheet}.xml"]
            xml = source.read(name)
            target.writestr(name, _with_rows(xml.decode(), own) if own else xml)
    return result.getvalue()


def _with_rows(xml: str, additions: Sequence[Rows]) -> str:
    """Return a sheet's XML with the rows added. They must come in order from the top."""
    pieces, done = [], 0
    for rows in additions:
        above = re.compile(f'<row r="{rows.above}"([^>]*>)(.*?)</row>', re.DOTALL).search(xml, done)
        assert above
        numbers = pa.array(rows.above + 1 + np.arange(len(rows.frame))).cast(pa.string())
        parts = ['<row r="', numbers, f'"{above[1]}']
        for (letters, style), (_, column) in zip(
            _CELL.findall(above[2]), rows.frame.items(), strict=True
        ):
            parts += [f'<c r="{letters}', numbers, f'"{style}', _contents(column)]
        pieces += [xml[done : above.end()], *_joined(*parts, "</row>").to_pylist()]
        done = above.end()
    return "".join([*pieces, xml[done:]])


def _contents(column: "pd.Series[Any]") -> Any:
    """Return each cell's XML from the end of its style on, as an Arrow array."""
    if not pd.api.types.is_numeric_dtype(column):
        return pa.array(list(map(_content, column.tolist())), pa.string())
    values = column.to_numpy(float, na_value=np.nan)
    digits = pa.array(values, mask=~np.isfinite(values)).cast(pa.string())
    return _joined("><v>", digits, "</v></c>").fill_null("/>")


def _content(cell: object) -> str:
    if isinstance(cell, str) and cell:
        return f' t="inlineStr"><is><t xml:space="preserve">{_text(cell)}</t></is></c>'
    if isinstance(cell, Formula):
        formula = f"<f>{escape(cell.text, quote=False)}</f>"
        if isinstance(cell.value, str):
            return f' t="str">{formula}<v>{_text(cell.value)}</v></c>'
        return f">{formula}<v>{float(cell.value)!r}</v></c>"
    if isinstance(cell, date):
        return f"><v>{cell.toordinal() - _DAY_ZERO.toordinal()}</v></c>"
    is_number = isinstance(cell, int | float) and math.isfinite(cell)
    return f"><v>{cell:.16G}</v></c>" if is_number else "/>"


def _text(text: str) -> str:
    safe = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text[:_LONGEST_TEXT])
    return escape(safe, quote=False)


def _joined(*parts: Any) -> Any:
    return pc.binary_join_element_wise(*parts, "")
