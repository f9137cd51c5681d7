"""Columns made of others, as by a formula: "GST + PST", "-Credit" or "Name & Surname"."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.options import PLUS
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text

_AND = " & "


def add_combined(table: Table, names: Iterable[str]) -> None:
    """Give the table a column for each name that is no heading, but a sum or a joining of some."""
    for name in names:
        if any(name in (column.heading, column.code) for column in table.columns):
            continue
        sign = PLUS if PLUS in name else _AND
        terms = [term.strip() for term in name.split(sign)]
        signs = [-1 if term.startswith("-") else 1 for term in terms]
        found = [table.called(term.removeprefix("-")) for term in terms]
        if all(found) and signs != [1]:
            parts = [each[0] for each in found]
            is_sum = sign == PLUS or not terms[1:]
            cells = _summed(table, parts, signs) if is_sum else _joined(parts)
            heading = sign.join("-" * (signs[i] < 0) + x.heading for i, x in enumerate(parts))
            is_personal = any(part.is_personal for part in parts)
            table.columns = [*table.columns, Column(heading, name, cells, is_personal=is_personal)]


def _summed(table: Table, parts: Sequence[Column], signs: list[int]) -> pd.Series[Any]:
    figures = pd.DataFrame({i: parse_numbers(table, x, money=True) for i, x in enumerate(parts)})
    return figures.mul(signs).sum(axis=1, min_count=1)


def _joined(parts: Sequence[Column]) -> pd.Series[Any]:
    rows = zip(*(map(as_text, part.cells.tolist()) for part in parts), strict=True)
    return pd.Series([" ".join(" ".join(row).split()) for row in rows], dtype=object)
