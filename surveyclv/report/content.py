"""What a report is made of. The terminal, notebooks, matplotlib, Excel and the slide draw these."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, Literal, TypeAlias

import pandas as pd

from surveyclv.report import palette
from surveyclv.report.formats import Format
from surveyclv.report.formulas import BLANK, Formula, Text

ACTUAL, PAST, WON = "Actual", "Past", "Won"
_GAPS = 5
Cells: TypeAlias = list[tuple[Any, Format | None]]


@dataclass(frozen=True)
class Input:
    """A cell for the reader to type a number in."""

    name: str
    value: float | None
    lowest: float
    highest: float
    hint: str
    """Shown where anything else is typed."""


@dataclass(frozen=True)
class Passage:
    """Some paragraphs under a title, which may be empty."""

    title: str
    sentences: Sequence[str | Formula]
    is_prominent: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """A DataFrame with the formats of its numbers. A cell may be a `Formula` or an `Input`."""

    name: str
    """Its key in `Report.tables`."""
    title: Text
    frame: pd.DataFrame
    formats: Mapping[str, Format | Sequence[Format]] = field(default_factory=dict)
    """For each column of numbers: one format, or one for each row. Other columns are text."""
    note: str | Formula = ""
    is_shaded: bool = False
    """Whether larger numbers get a deeper colour."""
    ranges: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Names by which formulas refer to one column, or to those from one heading to another."""
    is_appendix: bool = False
    """Whether it goes at the foot of its sheet, which prints without it."""
    is_on_page: bool = True
    """Whether a web page shows it. Some detail suits only a workbook."""

    @property
    def headings(self) -> list[str]:
        return list(self.frame.columns)

    @cached_property
    def plain(self) -> Table:
        """The table with values in place of formulas, and NaN where an input is needed."""
        frame = self.frame.copy()
        for heading, column in self.frame.items():
            cells = column.tolist() if column.dtype == object else []
            if any(isinstance(cell, (Formula, Input)) for cell in cells):
                frame[heading] = [math.nan if each == BLANK else each for each in map(shown, cells)]
        return replace(self, title=str(self.title), frame=frame, note=str(self.note))

    @property
    def filled(self) -> Table:
        """The table in values, without the columns that need an input."""
        plain = self.plain
        return replace(plain, frame=plain.frame.dropna(axis=1, how="all"))

    def joined(self, other: Table) -> Table:
        """Return the table with another under it, after a row for that one's title."""
        heading = pd.DataFrame({self.headings[0]: [str(other.title)]})
        frame = pd.concat([self.frame, heading, other.frame], ignore_index=True)
        rows = [*self.cells(), next(self.cells()), *other.cells()]
        kinds: dict[str, Any] = {
            name: [row[n][1] for row in rows] for n, name in enumerate(self.headings)
        }
        return replace(self, frame=frame, formats={name: kinds[name] for name in self.formats})

    def format_of(self, heading: str) -> Format:
        """Return the format of a column of numbers, or that of its first row if they vary."""
        kind = self.formats[heading]
        return kind[0] if isinstance(kind, Sequence) else kind

    def cells(self) -> Iterator[Cells]:
        """Yield each row's values, None where missing, and their formats."""
        values, size = self.frame.to_numpy(object, copy=True), len(self.frame)
        values[pd.isna(values)] = None
        formats = map(self.formats.get, self.headings)
        by_row = [kind if isinstance(kind, Sequence) else [kind] * size for kind in formats]
        for index, row in enumerate(values.tolist()):
            yield [(value, kinds[index]) for value, kinds in zip(row, by_row, strict=True)]

    def spelled(self) -> list[list[str]]:
        """Return each row as text."""
        return [
            [
                "" if value is None else kind.shown(shown(value)) if kind else str(value)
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
    kind: Literal["line", "column", "bar", "stacks", "layers"]
    """The last two put series on top of each other: in columns, or with no gaps as time runs."""
    table: Table
    series: Sequence[str]
    axis: str
    """The title of the axis of values."""
    band: tuple[str, str] | None = None
    """The columns with the ends of the first series' range."""
    seen: int | None = None
    """How many of the points a fit saw. The rest are set on a tinted ground."""
    every: int | None = None
    """How many points of a line there are to each label on its axis, if that matters."""

    @property
    def colours(self) -> Sequence[str]:
        if self.is_stacked:
            layers = palette.LAYERS if self.kind == "layers" else palette.SERIES
            has_past = self.series[0] in (PAST, WON)
            return (palette.PAST, *layers) if has_past else layers
        if self.band and self.kind != "line":
            return (palette.SKY, palette.INK, *palette.SERIES[1:])  # Whiskers show on the first.
        return (palette.INK, *palette.SERIES) if self.series[0] == ACTUAL else palette.SERIES

    @property
    def is_stacked(self) -> bool:
        return self.kind in ("stacks", "layers")

    @property
    def is_over_time(self) -> bool:
        """Whether it has too many points to label each."""
        return self.kind in ("line", "layers")

    @property
    def labels(self) -> pd.Series[Any]:
        return self.table.frame.iloc[:, 0]

    @property
    def step(self) -> int:
        """How many points of a line there are to each label on its axis."""
        return self.every or max((len(self.labels) - 1) // _GAPS, 1)

    @property
    def ticks(self) -> pd.Series[str]:
        """The labels that a line's axis shows, indexed by row."""
        labels = self.labels.iloc[:: self.step]
        return labels.map(lambda label: f"{label:%b %Y}" if isinstance(label, date) else str(label))

    @property
    def format(self) -> Format:
        return self.table.format_of(self.series[0])

    @property
    def top(self) -> float | None:
        """A round number that is above every whisker and series, unless all are 0."""
        assert self.band
        if not (high := self.table.plain.frame[[self.band[1], *self.series[1:]]].max().max()) > 0:
            return None
        unit = 10 ** math.floor(math.log10(high)) / 2
        return float(math.ceil(high / unit) * unit)

    @property
    def axis_format(self) -> str:
        """Excel's format for the values, without the decimals that a small rounded figure has."""
        excel = self.format.excel
        return re.sub(r"(\[>=1]0\.0;)?0\.00$", "General", excel) if self.format.digits else excel


Block: TypeAlias = Passage | Table | Chart


@dataclass(frozen=True)
class Card:
    """One figure, shown large."""

    question: Text
    figure: Formula
    format: Format
    range: Formula
    """The 95% range as text, which is empty where there is no figure."""
    caption: Formula

    def __str__(self) -> str:
        figure = self.format.shown(self.figure.value)
        return f"{self.question}: {figure} ({self.range}). {self.caption}"


@dataclass(frozen=True)
class BusinessGlance:
    """A first page's part on the whole business."""

    title: str | None
    """The verdict in a line, where there are targets."""
    cards: Sequence[Card]
    verdict: Passage | None
    by_year: Table | None
    charts: Sequence[Chart]


@dataclass(frozen=True)
class Glance:
    """An analysis on one page. A sheet or a slide shows as much of it as it has room for."""

    cards: Sequence[Card]
    doubt: Passage
    tables: Sequence[Table]
    """For a new customer, the average existing one, and all existing customers."""
    basis: Text
    """Whether money is margin or revenue, and how it is discounted."""
    legend: str
    """What the tables' ranges and marks mean."""
    passages: tuple[Passage, Passage]
    """What the figures mean, and how far to trust them."""
    chart: Chart
    business: BusinessGlance | None


@dataclass(frozen=True)
class Section:
    """One topic, and one sheet of the workbook."""

    name: str
    title: str
    blocks: Sequence[Block]
    beside: Sequence[Chart] = ()
    """Charts that stand to the right of the blocks."""
    extras: Sequence[Table] = ()
    """Tables for the library, which the sheet does not show."""
    is_printed: bool = True
    """Whether it belongs to the board pack: the workbook's printed sheets, and the web page."""
    glance: Glance | None = None
    """What a first page shows in place of its blocks."""


def shown(cell: Any) -> Any:
    """Return the value that a table's cell shows."""
    return cell.value if isinstance(cell, (Formula, Input)) else cell
