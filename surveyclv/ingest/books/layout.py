"""From a sheet's cells to its series: each column of amounts, with its headings and periods."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from surveyclv.errors import name_some
from surveyclv.ingest.books.axis import Axis, is_amount
from surveyclv.ingest.books.labels import Label, read_label, year_in
from surveyclv.ingest.books.sheets import Cell, Sheet
from surveyclv.ingest.books.words import UNKNOWN, meanings, says
from surveyclv.ingest.books.years import with_years
from surveyclv.ingest.text import as_text, is_missing, quote


class Row(NamedTuple):
    label: Label
    texts: tuple[str, ...]
    """The cells that hold neither a period nor an amount, such as a shop's name."""


@dataclass(frozen=True, eq=False)
class Series:
    column: int
    headings: tuple[str, ...]
    """The series' own heading, and then the headings that it shares with its neighbours."""
    titles: tuple[str, ...]
    """The lines above its table, nearest first, and then the sheet's name."""
    period_heading: str
    rows: dict[int, Row]
    section: str = ""
    """A line with no amounts that it stands under, such as "Expenses"."""

    @property
    def name(self) -> str:
        return " ".join(reversed(self.headings))

    def dated_rows(self) -> dict[int, Label]:
        """Return each row's label, with its year."""
        labels = {row: each.label for row, each in self.rows.items()}
        return with_years(labels, self.headings, (self.section, *self.titles))


@dataclass
class Block:
    """The rows under one set of headings."""

    header: list[int] = field(default_factory=list)
    rows: dict[int, Row] = field(default_factory=dict)


class Layout:
    """A sheet whose periods run down. It may hold several tables, beside or below each other."""

    def __init__(self, sheet: Sheet, axes: Sequence[Axis]) -> None:
        self.sheet = sheet
        self.undated: set[int] = set()
        """The rows that have amounts and no period."""
        self.unread: dict[int, Cell] = {}
        """What stands in place of a period, in those that lie among the periods."""
        longest = max(len(axis.labels) for axis in axes)
        self._axes = [axis for axis in axes if len(axis.labels) > 1 or longest == 1]
        months = min(axis.months for axis in self._axes)
        self._finest = [axis for axis in self._axes if axis.months == months]
        self._years = [axis for axis in axes if axis.months == 12 > months]
        dated = sorted({row for axis in self._finest for row in axis.labels})
        self._first, self._last = dated[0], dated[-1]
        self._amounts: list[int] = []
        self._texts: list[int] = []
        self._lone: list[int] = []
        for column in sorted(set(range(len(sheet.rows[0]))) - {axis.column for axis in axes}):
            cells = [sheet.rows[row][column] for row in dated]
            filled = [cell for cell in cells if not is_missing(cell)]
            is_numeric = 2 * sum(map(is_amount, filled[:200])) >= len(filled[:200])
            (self._lone if not filled else self._amounts if is_numeric else self._texts).append(
                column
            )
        self._titles = {a.column for a in axes if a not in self._axes} | set(self._lone)

    def series(self) -> list[Series]:
        found: list[Series] = []
        for axis, columns in self._tables():
            header: list[int] = []
            for block in self._blocks(axis, columns):
                # A line such as "North" divides a table, and keeps its headings.
                header = [r for r in block.header if self._cells(r, columns)] or header
                titles = self._titles_of(block, header, axis, columns)
                for column, headings in self._headings(header, columns):
                    section = self._section(column, axis)
                    found.append(
                        Series(column, headings, titles, axis.heading, block.rows, section)
                    )
        return [part for series in found for part in _by_measure(series)]

    def every_title(self) -> list[str]:
        """Return the texts outside the tables, such as "All amounts in thousands"."""
        rows, columns = range(len(self.sheet.rows)), range(len(self.sheet.rows[0]))
        outside = [row for row in rows if not self._first <= row <= self._last]
        lone = [row for row in outside if len(self._cells(row, columns)) == 1]
        texts = [text for row in lone for text in self._cells(row, columns)]
        return [*texts, *filter(None, map(self._line, sorted(self._titles))), self.sheet.name]

    def _tables(self) -> Iterator[tuple[Axis, list[int]]]:
        """Yield each column of periods, with the columns of amounts that it dates."""
        groups: dict[int, list[Axis]] = defaultdict(list)
        for axis in self._finest:
            groups[sum(column < axis.column for column in self._amounts)].append(axis)
        first, *others = (_one_axis(group) for group in groups.values())
        # A column such as "Closed on" starts no table.
        axes = [first] + [
            axis
            for axis in others
            if not axis.has_dates or (first.has_dates and UNKNOWN not in meanings(axis.heading))
        ]
        starts = [0, *(axis.column for axis in axes[1:]), len(self.sheet.rows[0])]
        for axis, start, end in zip(axes, starts, starts[1:], strict=False):
            if columns := [column for column in self._amounts if start <= column < end]:
                yield axis, columns

    def _blocks(self, axis: Axis, columns: Sequence[int]) -> list[Block]:
        years = min(self._years, key=lambda a: abs(a.column - axis.column), default=None)
        blocks, year = [Block()], None
        above: Label | None = None
        for row, cells in enumerate(self.sheet.rows):
            label = axis.labels.get(row)
            texts = tuple(as_text(cells[column]) for column in self._texts)
            amounts = [cells[column] for column in columns if is_amount(cells[column])]
            if years and (named := years.labels.get(row)) and named.is_year:
                year = named._replace(marks=named.marks | meanings(years.heading) & {"fiscal"})
            if not amounts and (label is None or label.months > axis.months):
                is_heading = True
            else:
                is_heading = label is None and all(_is_year(cell) for cell in amounts)
                is_heading &= not says(as_text(cells[axis.column]), "total")
            if is_heading:
                if blocks[-1].rows:
                    blocks.append(Block())
                blocks[-1].header.append(row)
                continue
            is_total = any(says(text, "total") for text in texts)
            # A merged cell names the period once for several rows.
            if cells[axis.column] == "" and any(texts) and not is_total:
                label = above
            above = label
            if label is None:
                self._leave_out(row, cells[axis.column])
                continue
            if year and label.year is None and not label.dates:
                marks = label.marks | year.marks & {"fiscal"} | {"borrowed"}
                label = label._replace(year=year.year, marks=marks)
            blocks[-1].rows[row] = Row(label, texts)
        if len(blocks) == 2 and not blocks[1].rows and not blocks[0].header:
            blocks[0].header = blocks[1].header[:1]  # Rows may be labelled on their right.
        return [block for block in blocks if block.rows]

    def _leave_out(self, row: int, cell: Cell) -> None:
        self.undated.add(row)
        is_explained = meanings(as_text(cell)) & {"total", "other", "cumulative", "budget"}
        looks_dated = self._first < row < self._last or any(map(str.isdigit, as_text(cell)))
        if cell != "" and looks_dated and not is_explained:
            self.unread[row] = cell

    def _headings(
        self, header: Sequence[int], columns: Sequence[int]
    ) -> Iterator[tuple[int, tuple[str, ...]]]:
        shared = dict.fromkeys(header, "")
        for column in columns:
            own = {row: as_text(self.sheet.rows[row][column]) for row in header}
            lowest = max((row for row in header if own[row]), default=-1)
            # A merged cell reaches over the headings below it.
            shared = {row: own[row] or (shared[row] if row < lowest else "") for row in header}
            if lowest < 0 < len(header) and self.sheet.separator == "," and column > columns[0]:
                raise self.sheet.error(
                    f"a {self.sheet.column_word} of amounts has no heading",
                    "Give it one, or put quotes around amounts that hold a comma.",
                )
            yield column, tuple(filter(None, reversed(shared.values())))
            shared[lowest] = ""

    def _titles_of(
        self, block: Block, header: Sequence[int], axis: Axis, columns: Sequence[int]
    ) -> tuple[str, ...]:
        others = [c for c in range(len(self.sheet.rows[0])) if c not in columns]
        beside = [row for row in block.header if row in header]
        above = [
            text
            for row in reversed(block.header)
            for text in self._cells(row, [axis.column] if row in beside else others)
        ]
        left = [self._line(column) for column in sorted(self._titles) if column < axis.column]
        return tuple(filter(None, [*above, *reversed(left), self.sheet.name]))

    def _section(self, column: int, axis: Axis) -> str:
        """Return the nearest line with no amounts, unless a total or a profit has closed it."""
        for earlier in range(column - 1, axis.column, -1):
            text = self._line(earlier)
            if earlier in self._lone and text and self.sheet.is_turned:
                return text
            if "total" in meanings(text):
                break
        return ""

    def _line(self, column: int) -> str:
        """Return the text that heads a column, or that stands alone in it."""
        rows = self.sheet.rows if column in self._titles else self.sheet.rows[: self._first]
        return " ".join(as_text(row[column]) for row in rows if row[column] != "")

    def _cells(self, row: int, columns: Sequence[int]) -> list[str]:
        cells = self.sheet.rows[row]
        return [as_text(cells[column]) for column in columns if cells[column] != ""]


def _is_year(cell: Cell) -> bool:
    return year_in(as_text(cell)) is not None and read_label(cell) is not None


def _one_axis(neighbours: Sequence[Axis]) -> Axis:
    """Return one column of periods for several: first and last days joined, or the most exact."""
    first, last = neighbours[0], neighbours[-1]
    pairs = {r: x.dates + last.labels[r].dates for r, x in first.labels.items() if r in last.labels}
    is_span = meanings(last.heading) & {"ending", "filler"} and UNKNOWN not in meanings(
        last.heading
    )
    if first is not last and is_span and all(len(pair) == 2 for pair in pairs.values()):
        return replace(first, labels={row: Label(months=1, dates=p) for row, p in pairs.items()})
    return max(neighbours, key=lambda axis: len(set(axis.labels.values())))


def _by_measure(series: Series) -> list[Series]:
    """Split a column such as "Value" by the cells beside it that say what each row measures."""
    named = {"orders", "revenue", "sales", "new_customers"}
    if meanings(*series.headings) & named:
        return [series]
    for place, texts in enumerate(zip(*(r.texts for r in series.rows.values()), strict=True)):
        if meanings(*set(texts)) & named:
            parts: dict[str, dict[int, Row]] = defaultdict(dict)
            for number, row in series.rows.items():
                parts[row.texts[place]][number] = row
            return [
                replace(series, headings=(text, *series.headings), rows=rows)
                for text, rows in parts.items()
            ]
    return [series]


def name_series(series: Sequence[Series], most: int = 8) -> str:
    return name_some(dict.fromkeys(quote(each.name) for each in series if each.name), most)
