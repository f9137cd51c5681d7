"""From a sheet's cells to its series: each column of amounts, with its headings and periods.

The sheet has been turned so that its periods run down. It may hold several tables.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import filterfalse, islice, takewhile

from surveyclv.ingest.answers.vocabulary import fold
from surveyclv.ingest.apply.books.calendar import Labels, with_years
from surveyclv.ingest.mapping.books import BLANK, BooksMapping
from surveyclv.ingest.opening.grid import HEAD_ROWS
from surveyclv.ingest.opening.sheets import Cell, Sheet, is_amount
from surveyclv.ingest.periods import Label, part_of_year, read_label, without_years, year_in
from surveyclv.ingest.text import as_text, is_missing, name_key

_CELLS_JUDGED = 200
_MOST_TITLES = 20


@dataclass(frozen=True, eq=False)
class Series:
    """One column of amounts in one table, with the texts that name it."""

    sheet: Sheet
    column: int
    headings: tuple[str, ...]
    """The series' own heading, and then the headings that it shares with its neighbours."""
    section: str
    """The nearest line with no amounts that it stands under, such as "Expenses"."""
    titles: tuple[str, ...]
    """The lines above its table, nearest first, and then the sheet's name."""
    labels: Labels

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Its own name, and then those of what it lies within. None names a period."""
        texts = (*self.headings, self.section, *self.titles)
        names = (without_years(text) for text in texts if not read_label(text))
        return tuple(dict.fromkeys(filter(None, names))) or (BLANK,)

    @property
    def heading(self) -> str:
        return " ".join(reversed(self.headings)) or self.names[0]


@dataclass
class _Block:
    """The rows under one set of headings."""

    header: list[int] = field(default_factory=list)
    labels: Labels = field(default_factory=dict)


def labels_in(sheet: Sheet, column: int, mapping: BooksMapping) -> Labels:
    """Return the periods that a column's cells name, below any titles."""
    titles = len(list(takewhile(lambda row: len(row) - row.count("") < 2, sheet.rows)))
    labels = {}
    for row in range(titles, len(sheet.rows)):
        text = translated(sheet.rows[row][column], mapping)
        is_place = text.isdecimal() and len(text) <= 2
        label = part_of_year(mapping.period_length, int(text)) if is_place else read_label(text)
        if label:
            labels[row] = label
    return labels


def translated(cell: Cell, mapping: BooksMapping) -> str:
    """Return a cell's text with the mapping's `words` put into English."""
    text = as_text(cell)
    for word, english in mapping.words.items():
        text = re.sub(
            rf"(?<![^\W\d]){re.escape(fold(word))}(?![^\W\d])",
            f" {english} ".replace("\\", ""),
            fold(text),
        )
    return text.strip()


def columns_called(sheet: Sheet, name: str) -> list[int]:
    """Return the columns with this heading, or else the one with this number."""
    columns, key = range(len(sheet.rows[0])), yearless_key(name)
    if name.isdecimal():
        return [column for column in columns if sheet.number_of(column) == int(name)]
    if name == BLANK:
        return [column for column in columns if _has_unheaded_periods(sheet, column)]
    return [
        column
        for column in columns
        if any(
            yearless_key(row[column]) == key for row in sheet.rows[:HEAD_ROWS] if row[column] != ""
        )
    ]


def usual_months(labels: Labels) -> int:
    """Return the length of the shortest period, if it is not just a stray one."""
    lengths = Counter(label.months for label in labels.values())
    return min(length for length, rows in lengths.items() if rows >= max(lengths.values()) / 4)


@lru_cache(maxsize=16384)
def yearless_key(cell: Cell) -> str:
    """Return a text as it is compared with those in a mapping, whatever its year."""
    return name_key(without_years(as_text(cell)))


def _has_unheaded_periods(sheet: Sheet, column: int) -> bool:
    cells = [row[column] for row in sheet.top if row[column] != ""]
    return len(cells) > 1 and not is_amount(cells[0]) and read_label(cells[0]) is not None


class SheetLayout:
    """One sheet, as a mapping divides it."""

    def __init__(self, sheet: Sheet, mapping: BooksMapping) -> None:
        self.sheet, self.mapping = sheet, mapping
        self.left_out: dict[int, str] = {}
        """The reason for each row that has amounts and is in no series."""
        self.unread: dict[int, Cell] = {}
        """What stands in place of a period, in the rows that should have one."""
        self.axes, self._years = self._labelled("period"), self._labelled("year")
        self._ends = self._labelled("period_end")
        self._dated = sorted({row for labels in self.axes.values() for row in labels})
        self._amounts: list[int] = []
        self.texts: list[int] = []
        """The columns that hold neither periods nor amounts, but such as a shop's name."""
        self.lone: dict[int, str] = {}
        """The text of each column that is empty beside the periods."""
        taken = {*self.axes, *self._years, *self._ends, *self.columns("label")}
        for column in (each for each in range(len(sheet.rows[0])) if each not in taken):
            cells = (sheet.rows[row][column] for row in self._dated)
            if not (filled := list(islice(filterfalse(is_missing, cells), _CELLS_JUDGED))):
                texts = self._cells(range(len(sheet.rows)), [column])
                self.lone[column] = " ".join(texts[:_MOST_TITLES])
            else:
                is_numeric = 2 * sum(map(is_amount, filled)) >= len(filled)
                (self._amounts if is_numeric else self.texts).append(column)
        self.series = list(self._series())

    def columns(self, role: str) -> list[int]:
        names = self.mapping.names(role)
        return sorted({column for name in names for column in columns_called(self.sheet, name)})

    def texts_in(self, row: int) -> tuple[str, ...]:
        return tuple(as_text(self.sheet.rows[row][column]) for column in self.texts)

    def divided(self, series: Series, role: str) -> list[Series]:
        """Return a series for each text that its rows have in the columns with a role."""
        if not (columns := self.columns(role)):
            return [series]
        parts: dict[tuple[str, ...], dict[int, Label]] = defaultdict(dict)
        for row, label in series.labels.items():
            parts[tuple(self._cells([row], columns))][row] = label
        return [
            replace(series, headings=(*texts, *series.headings), labels=labels)
            for texts, labels in parts.items()
        ]

    def _labelled(self, role: str) -> dict[int, Labels]:
        found = {each: labels_in(self.sheet, each, self.mapping) for each in self.columns(role)}
        return {column: labels for column, labels in found.items() if labels}

    def _series(self) -> Iterator[Series]:
        starts = [0, *list(self.axes)[1:], len(self.sheet.rows[0])]
        for axis, start, end in zip(self.axes, starts, starts[1:], strict=False):
            columns = [column for column in self._amounts if start <= column < end]
            header: list[int] = []
            for block in self._blocks(axis, columns):
                # A line such as "North" divides a table, and keeps its headings.
                header = [row for row in block.header if self._cells([row], columns)] or header
                titles = self._titles(block, header, axis, columns)
                for column, headings in self._headings(header, columns):
                    above = (text for at, text in self.lone.items() if axis < at < column and text)
                    section = [*above][-1:] if self.sheet.is_turned else []
                    labels = with_years(block.labels, headings, [*section, *titles], self.mapping)
                    series = Series(self.sheet, column, headings, "".join(section), titles, labels)
                    yield from self.divided(series, "label")

    def _blocks(self, axis: int, columns: Sequence[int]) -> list[_Block]:
        labels, usual = self.axes[axis], usual_months(self.axes[axis])
        years = self._years[min(self._years, key=lambda c: abs(c - axis))] if self._years else {}
        ends = next((each for column, each in self._ends.items() if column > axis), {})
        skipped = set(map(yearless_key, self.mapping.skipped))
        blocks, year, above = [_Block()], None, None
        for row, cells in enumerate(self.sheet.rows):
            label, cell = labels.get(row), cells[axis]
            year = years[row] if row in years and years[row].is_year else year
            if self.mapping.merged and cell == "" and self._cells([row], self._naming):
                label = above
            above = label
            amounts = [cells[column] for column in columns if is_amount(cells[column])]
            keys = (yearless_key(cells[column]) for column in (axis, *self._naming))
            if amounts and skipped and not skipped.isdisjoint(keys):
                self.left_out[row] = "a total, a forecast or the like"
            elif label and (amounts or label.months <= usual):
                if row in ends and len(dates := label.dates + ends[row].dates) == 2:
                    label = label._replace(dates=dates)
                blocks[-1].labels[row] = label.in_year(year) if year else label
            elif all(read_label(each) and year_in(as_text(each)) for each in amounts):
                if blocks[-1].labels and self.mapping.one_list:
                    continue
                if blocks[-1].labels:
                    blocks.append(_Block())
                blocks[-1].header.append(row)
            else:
                self.left_out[row] = "a total, or with no period"
                is_among = self._dated[0] < row < self._dated[-1]
                if cell != "" and (is_among or any(map(str.isdigit, as_text(cell)))):
                    self.unread[row] = cell
        if len(blocks) == 2 and not blocks[1].labels and not blocks[0].header:
            blocks[0].header = blocks[1].header[:1]  # Rows may be labelled on their right.
        return [block for block in blocks if block.labels]

    @cached_property
    def _naming(self) -> list[int]:
        return [*self.texts, *self.columns("label")]

    def _headings(
        self, header: Sequence[int], columns: Sequence[int]
    ) -> Iterator[tuple[int, tuple[str, ...]]]:
        shared = dict.fromkeys(header, "")
        for column in columns:
            own = {row: as_text(self.sheet.rows[row][column]) for row in header}
            lowest = max((row for row in header if own[row]), default=-1)
            # A merged cell reaches over the headings below it.
            shared = {row: own[row] or (shared[row] if row < lowest else "") for row in header}
            is_csv = self.sheet.separator == "," and not self.sheet.is_turned
            if lowest < 0 < len(header) and is_csv and column > columns[0]:
                remedy = "Give it one, or put quotes around amounts that hold a comma."
                raise self.sheet.error("a column of amounts has no heading", remedy)
            yield column, tuple(filter(None, reversed(shared.values())))
            shared[lowest] = ""

    def _titles(
        self, block: _Block, header: Sequence[int], axis: int, columns: Sequence[int]
    ) -> tuple[str, ...]:
        every = range(len(self.sheet.rows[0]))
        above = (self._cells([r], [axis] if r in header else every) for r in block.header[::-1])
        left = [text for column, text in self.lone.items() if column < axis]
        titles = [*(text for row in above for text in row), *left[::-1], self.sheet.name]
        return tuple(filter(None, titles))

    def _cells(self, rows: Sequence[int], columns: Sequence[int]) -> list[str]:
        cells = (self.sheet.rows[row][column] for row in rows for column in columns)
        return [as_text(cell) for cell in cells if cell != ""]
