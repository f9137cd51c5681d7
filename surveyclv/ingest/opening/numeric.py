"""Turning a text file's columns into numbers, which are far quicker to work with than text.

A column is turned only if nothing is lost by it: the IDs 007 and 7, or 1.1 and 1.10, stay apart,
and 1.234 may yet turn out to mean a thousand.
"""

import re
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from surveyclv.ingest.numbers import THOUSANDS_OR_DECIMALS
from surveyclv.ingest.opening.frames import from_arrow, to_arrow
from surveyclv.ingest.opening.grid import HEAD_ROWS, Cells
from surveyclv.ingest.options import DECIMAL_MARKS, DecimalMark
from surveyclv.ingest.text import name_key

_WHOLE = re.compile(r"-?\d+")
# Spreadsheets keep 15 digits of a number.
_MOST_DIGITS = 15
# Headings of quantities, whose spelling does not matter as that of a label or an ID does.
_QUANTITY = re.compile(
    r"^(?:t|tx|tcal|mx|zbar|unseen)$|recency|days$|amount|total|price|sales|spend|value|weight"
    r"|^(?:19|20)\d\d"
)


def with_numbers(cells: Cells, heading: str, decimal: DecimalMark | None, seen: set[str]) -> Cells:
    """Return a column of text as numbers if all of it is plainly that, or else as it is.

    The decimal mark that it shows is added to `seen`.
    """
    sample = list(filter(None, cells.iloc[:HEAD_ROWS]))
    is_quantity = _QUANTITY.search(name_key(heading))
    marks = (DECIMAL_MARKS[decimal] if decimal else ".,") if is_quantity else ""
    texts = to_arrow(cells)
    with suppress(pa.ArrowInvalid):
        if sample and all(map(_WHOLE.fullmatch, sample)) and not _has_padded_number(texts):
            return _cast(texts, pa.int64(), cells.index)
        for mark in marks:
            if _shows_decimals(sample, mark):
                numbers = _cast(_with_point(texts, mark), pa.float64(), cells.index)
                seen.add(mark)
                return numbers
    return cells


def _cast(texts: Any, kind: Any, index: "pd.Index[Any]") -> Cells:
    if pc.any(is_empty := pc.equal(pc.binary_length(texts), 0)).as_py():
        texts = pc.if_else(is_empty, None, texts)
    return from_arrow(texts.cast(kind), index)


def _with_point(texts: Any, mark: str) -> Any:
    if mark == ".":
        return texts
    # Beside decimal commas, a point sets off thousands, and the cast must not take it.
    return pc.replace_substring(pc.replace_substring(texts, ".", "?"), ",", ".")


def _has_padded_number(texts: Any) -> bool:
    """Return whether any cell is like 007, or is too long to be a spreadsheet's number."""
    lengths = pc.binary_length(texts)
    if (longest := pc.max(lengths).as_py()) == 1:
        return False
    is_padded = pc.and_(pc.starts_with(texts, "0"), pc.greater(lengths, 1))
    is_padded = pc.or_(is_padded, pc.starts_with(texts, "-0"))
    return pc.any(is_padded).as_py() or longest > _MOST_DIGITS


def _shows_decimals(sample: list[str], mark: str) -> bool:
    """Return whether the cells are plain numbers, and one shows that `mark` sets off decimals."""
    form = re.compile(rf"-?\d+(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?")
    return all(map(form.fullmatch, sample)) and any(
        mark in cell and not THOUSANDS_OR_DECIMALS.fullmatch(cell) for cell in sample
    )
