"""The columns of a text file that pandas may read as numbers, which is far quicker than as text.

A column qualifies only if nothing is lost by it: the IDs 007 and 7, or 1.1 and 1.10, stay apart,
and 1.234 may yet turn out to mean a thousand.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from surveyclv.ingest.numbers import THOUSANDS_OR_DECIMALS
from surveyclv.ingest.opening.grid import Cells
from surveyclv.ingest.options import DECIMAL_MARKS, DecimalMark
from surveyclv.ingest.text import name_key

_WHOLE = re.compile(r"-?\d+")
# Spreadsheets keep 15 digits of a number.
_LARGEST_WHOLE = 10**15
# Headings of quantities, whose spelling does not matter as that of a label or an ID does.
_QUANTITY = re.compile(
    r"^(?:t|tx|tcal|mx|zbar|unseen)$|recency|days$|amount|total|price|sales|spend|value|weight"
)


@dataclass(frozen=True)
class NumericColumns:
    whole: frozenset[int]
    decimal: frozenset[int]
    decimal_mark: str

    @property
    def places(self) -> frozenset[int]:
        return self.whole | self.decimal

    def borne_out_by(self, columns: Sequence[Cells]) -> NumericColumns:
        """Without the columns in which something else came after the first rows."""
        return replace(
            self,
            whole=frozenset(i for i in self.whole if _is_whole(columns[i])),
            decimal=frozenset(i for i in self.decimal if columns[i].dtype.kind == "f"),
        )


def find_numeric_columns(
    names: Sequence[str],
    first_rows: Sequence[Sequence[str]],
    data: bytes,
    separator: str,
    decimal: DecimalMark | None,
) -> NumericColumns:
    samples = {
        i: sample
        for i in range(len(names))
        if (sample := [row[i] for row in first_rows if i < len(row) and row[i]])
    }
    whole = frozenset(i for i, sample in samples.items() if all(map(_WHOLE.fullmatch, sample)))
    if whole and _has_padded_number(data, separator):
        whole = frozenset()
    quantities = [i for i in samples if _QUANTITY.search(name_key(names[i]))]
    for mark in DECIMAL_MARKS[decimal] if decimal else ".,":
        found = frozenset(i for i in quantities if _has_decimals(samples[i], mark))
        if found and mark != separator:
            return NumericColumns(whole, found, mark)
    return NumericColumns(whole, frozenset(), ".")


def _has_decimals(sample: Sequence[str], mark: str) -> bool:
    """Whether these are plain numbers, and one shows beyond doubt that `mark` sets off decimals."""
    form = re.compile(rf"-?\d+(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?")
    return all(map(form.fullmatch, sample)) and any(
        mark in cell and not THOUSANDS_OR_DECIMALS.fullmatch(cell) for cell in sample
    )


def _has_padded_number(data: bytes, separator: str) -> bool:
    """Whether any cell is like 007 or +31."""
    one_cell_a_line = bytes.maketrans(f'{separator}" \t+'.encode(), b"\n\n\n\n0")
    return re.search(rb"\n0\d+(?:\n|$)", data.translate(one_cell_a_line)) is not None


def _is_whole(cells: Cells) -> bool:
    if cells.dtype.kind != "i":
        return False
    numbers = cells.to_numpy(int, na_value=0)
    return bool(-_LARGEST_WHOLE < numbers.min() <= numbers.max() < _LARGEST_WHOLE)
