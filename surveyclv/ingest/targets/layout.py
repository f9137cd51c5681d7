"""Where a plan has its years, and which of its lines is the revenue."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from surveyclv.errors import InputError, name_some
from surveyclv.ingest.apply.books.amounts import is_blank
from surveyclv.ingest.opening.sheets import Cell, Sheet
from surveyclv.ingest.suggest.books.words import is_plain, said_in
from surveyclv.ingest.targets.amounts import amount_in
from surveyclv.ingest.targets.years import PlanYear, years_in
from surveyclv.ingest.text import quote

_NOT_SALES = ("not_sales", "cost", "profit", "ratio", "cumulative", "new_customers")
_NOT_MONEY = ("orders", "customer", "quantity", "unit", "tax")
_EXAMPLE = 'Give a row or a column of years, such as 2028, FY28 or 1 to 5, beside "Revenue".'
_ROWS_SEARCHED = 30


class PlanRow(NamedTuple):
    """A row of amounts, under a row of years."""

    name: str
    cells: dict[int, Cell]
    """By column, without the empty ones."""


class PlanLayout(NamedTuple):
    """A sheet, turned if need be so that its years run across one row."""

    sheet: Sheet
    row: int
    years: dict[int, PlanYear]
    """By column."""

    @classmethod
    def of(cls, sheets: Sequence[Sheet]) -> PlanLayout:
        found = [
            cls(each, row, years)
            for each in _both_ways(sheets)
            for row in range(min(len(each.rows) - 1, _ROWS_SEARCHED))
            if (years := years_in(each.rows[row]))
        ]
        if not (found := [each for each in found if each._lines]):
            raise InputError(f"{sheets[0].source}: no years were found. {_EXAMPLE}")
        best = max(found, key=lambda each: each._likeness)
        if others := {each.sheet.name for each in found if each._likeness[0]} - {best.sheet.name}:
            names = name_some(sorted({best.sheet.name, *others}), 5, quote)
            raise InputError(
                f"{best.sheet.workbook}: the sheets {names} all have years. Keep only the plan."
            )
        return best

    @property
    def titles(self) -> list[str]:
        """The texts that bear on every line: those around the table, and in its corner."""
        lines, years = self._lines, {year.text for year in self.years.values()}
        around = [cell for cells in self.sheet.rows if cells not in lines for cell in cells]
        return [cell for cell in around if isinstance(cell, str) and cell and cell not in years]

    def revenue(self, columns: Collection[int]) -> tuple[PlanRow, list[str]]:
        """Return the line of revenue in some columns, and the names of the other lines there."""
        lines, source = [], self.sheet.source
        for cells in self._lines:
            filled = {c: cells[c] for c in columns if not is_blank(cells[c])}
            words = [cell for cell in cells[: min(self.years)] if isinstance(cell, str) and cell]
            lines += [PlanRow(" ".join(words[-2:]), filled)] * bool(filled)
        if not lines:
            raise InputError(f"{source}: no year ahead has a target. Check the years.")
        best = [line for line in lines if _rank(line) == max(map(_rank, lines))]
        is_revenue = _rank(best[0])[0]
        if is_revenue and _may_be_a_part(best[0]):
            best = [line for line in lines if _rank(line)[0] or _is_other_revenue(line)]
        names = name_some([line.name or "(no name)" for line in best], 6, quote)
        if not is_revenue:
            raise InputError(
                f"{source}: the targets must be amounts of revenue from all customers, and not "
                f'{names}. Add a line of "Total revenue".'
            )
        if len(best) > 1:
            raise InputError(
                f"{source}: any of {names} could be the targets. Keep one, or add a line of "
                '"Total revenue".'
            )
        return best[0], [line.name or "(no name)" for line in lines if line is not best[0]]

    @property
    def _lines(self) -> list[Sequence[Cell]]:
        """The rows with figures under the years. A row of other years is not one."""

        def is_figure(cell: Cell, year: PlanYear) -> bool:
            other = years_in([cell]).get(0)
            is_year = other and other.number > 100 and abs(other.number - year.number) < 15
            return not is_year and bool(amount_in(cell) or str(cell).endswith("%"))

        below = self.sheet.rows[self.row + 1 :]
        return [row for row in below if any(is_figure(row[c], y) for c, y in self.years.items())]

    @property
    def _likeness(self) -> tuple[int, ...]:
        """Amounts such as 2, 3, 4 can pass for years, but less well than named or dated ones."""
        named = sum(not year.is_bare for year in self.years.values())
        is_dated = any(year.number > 100 for year in self.years.values())
        # Amounts such as 2000, 2005 can pass too, but come under the real heading.
        steps = np.abs(np.diff([year.number for year in self.years.values()]))
        return named, bool((steps == 1).all()) and is_dated, len(self.years), -self.row


def _rank(line: PlanRow) -> tuple[bool, ...]:
    """Return how like the plan's revenue a line is. The first entry is whether it can be at all."""
    said = said_in(line.name)
    is_just = is_plain(line.name, "budget") and not said.has(*_NOT_MONEY)
    is_sales, is_total = said.has("revenue", "sales"), said.has("total", "net")
    is_other = said.has(*_NOT_SALES) or (said.has(*_NOT_MONEY) and not is_sales)
    return (
        not (is_other or _is_share(line)),
        is_just and is_sales,
        is_just and is_total,
        is_sales,
        said.has("budget"),
        "base" in line.name.lower().split(),
    )


def _may_be_a_part(line: PlanRow) -> bool:
    """Return whether a word may narrow a line, as in "Online sales", and none sets it apart."""
    is_set_apart = said_in(line.name).has("total", "budget") or "base" in line.name.lower().split()
    return not (is_set_apart or is_plain(line.name))


def _is_other_revenue(line: PlanRow) -> bool:
    """Return whether a line may be the rest of the revenue, such as "Repeat sales"."""
    said = said_in(line.name)
    return said.has("revenue", "sales") and not (
        said.has("cost", "profit", "ratio", "unit", "cumulative") or _is_share(line)
    )


def _is_share(line: PlanRow) -> bool:
    return any(str(cell).endswith("%") for cell in line.cells.values())


def _both_ways(sheets: Sequence[Sheet]) -> Iterator[Sheet]:
    """Yield each sheet both ways round. A lone list of amounts gets the years 1, 2 and so on."""
    for sheet in sheets:
        for each in (sheet, sheet.turned()):
            if len(each.rows) > 1:
                yield each
            elif len(each.rows[0]) > 1 or not each.is_turned:
                is_amount = [amount_in(cell) is not None for cell in each.rows[0]]
                years = [f"Year {sum(is_amount[: c + 1])}" * a for c, a in enumerate(is_amount)]
                numbers = each.row_numbers if each.is_turned else [0, *each.row_numbers]
                yield Sheet(each.source, each.name, [years, each.rows[0]], numbers)
