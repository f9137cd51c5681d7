"""The columns of a text file that pandas may read as numbers, which is far quicker than as text.

A column qualifies only if nothing is lost by it: the IDs 007 and 7, or 1.1 and 1.10, stay apart,
and 1.234 may yet turn out to mean a thousand.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from surveyclv.ingest.numbers import THOUSANDS_OR_DECIMALS
from surveyclv.ingest.opening.grid import Cells
from surveyclv.ingest.options import DECIMAL_MARKS, DecimalMark
from surveyclv.ingest.text import name_key

_WHOLE = re.compile(r"-?\d+")
# Spreadsheets keep 15 digits of a number.
_LARGEST_WHOLE = 10**15
_LONGEST_WHOLE = 100
# Bytes that fit in a processor's cache.
_BLOCK = 1 << 18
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
    text, is_edge = np.frombuffer(data, np.uint8), np.zeros(256, bool)
    is_edge[list(f'{separator}" \t\n'.encode())] = True
    for start in range(0, len(text), _BLOCK):
        block = text[start : start + _BLOCK + 1]
        before, first = block[:-1], block[1:]
        may_be_edge = (before <= ord('"')) | (before == ord(separator))
        at = np.flatnonzero(may_be_edge & ((first == ord("0")) | (first == ord("+")))) + start
        at = at[is_edge[text[at]]] + 2
        # Follow them all at once, for as long as they are digits.
        for digits in range(_LONGEST_WHOLE):
            if digits and (len(text) in at[-1:] or is_edge[text[at]].any()):
                return True
            at = at[at < len(text)]
            if not len(at := at[text[at] - ord("0") < 10] + 1):
                break
    return False


def _is_whole(cells: Cells) -> bool:
    if cells.dtype.kind != "i":
        return False
    numbers = cells.to_numpy(int, na_value=0)
    return bool(-_LARGEST_WHOLE < numbers.min() <= numbers.max() < _LARGEST_WHOLE)
