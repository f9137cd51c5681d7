"""What a report is made of. The terminal, notebooks, matplotlib and Excel all draw from these."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import pandas as pd

from surveyclv.report.formats import Format


@dataclass(frozen=True)
class Passage:
    title: str
    sentences: Sequence[str]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """Its key in `Report.tables`."""
    title: str
    frame: pd.DataFrame
    formats: Mapping[str, Format | Sequence[Format]] = field(default_factory=dict)
    """For each column of numbers: one format, or one for each row. Other columns are text."""
    note: str = ""

    def cells(self) -> Iterator[list[tuple[Any, Format | None]]]:
        """Each row's values, None where missing, and their formats."""
        formats = [self.formats.get(heading) for heading in self.frame]
        values = self.frame.astype(object).where(self.frame.notna(), None)
        for index, row in enumerate(values.to_numpy().tolist()):
            yield [
                (value, kind[index] if isinstance(kind, Sequence) else kind)
                for value, kind in zip(row, formats, strict=True)
            ]

    def spelled(self) -> list[list[str]]:
        return [
            [
                "" if value is None else kind.spell(value) if kind else str(value)
                for value, kind in row
            ]
            for row in self.cells()
        ]


@dataclass(frozen=True, eq=False)
class Chart:
    """Columns of a table, drawn against its first."""

    name: str
    """What `Report.plot` calls it."""
    title: str
    kind: Literal["line", "column", "bar"]
    table: Table
    series: Sequence[str]
    axis: str
    """The title of the axis of values."""
    band: tuple[str, str] | None = None
    """The columns with the ends of the first series' range."""


Block: TypeAlias = Passage | Table | Chart


@dataclass(frozen=True)
class Section:
    """One topic, and one sheet of the workbook."""

    name: str
    title: str
    blocks: Sequence[Block]
