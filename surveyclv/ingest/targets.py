"""Reading a plan's revenue for each year, as people type it: across or down, in any units."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from surveyclv.data.targets import Target, Targets
from surveyclv.errors import InputError, name_some
from surveyclv.ingest.numbers import (
    THOUSANDS_OR_DECIMALS,
    WrittenNumber,
    evident_mark,
    mixed_currencies,
    split_number,
)
from surveyclv.ingest.opening.sheets import Cell, Sheet, open_sheets
from surveyclv.ingest.plan_years import PlanYear, starts_of, years_in
from surveyclv.ingest.signs import commonest_sign
from surveyclv.ingest.suggest.books.calendar import stated_year_end
from surveyclv.ingest.suggest.books.words import said_in
from surveyclv.ingest.suggest.scales import scale_in
from surveyclv.ingest.text import as_text, is_missing, quote

MOST_YEARS = 10
# So little is left of a year with fewer months to run that no plan could change it.
_FEWEST_MONTHS = 2
_SCALED = re.compile(r"(.*\d) ?([^\W\d_]+)\.?( ?\S{1,3})?")
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6} | dict.fromkeys(
    ("b", "bn", "billion", "billions", "mrd", "mld"), 1e9
)
# The B of "Plan B" is no billion, so one letter must come first, or after a currency or bracket.
_MAY_BE_A_SCALE = re.compile(
    r"(?:(?:^|[$£€¥(]|gbp|usd|eur) ?|\b(?=\w\w))(?!gbp|usd|eur)([a-z]+)(?![\w&])"
)
_OTHER = ("not_sales", "cost", "profit", "ratio", "orders", "customer", "new_customers", "tax")
_EXAMPLE = 'Give a row or a column of years, such as 2028, FY28 or 1 to 5, beside "Revenue".'


class _Line(NamedTuple):
    """A row of amounts, under a row of years."""

    name: str
    cells: dict[int, Cell]
    """By column, without the empty ones."""


def read_targets(source: Any, as_of: date | None, year_end: int | None = None) -> Targets:
    """Return the targets in a file, a DataFrame, a dict by year, or a list from next year on.

    `year_end` is the month in which the books' year ends. Bad input raises `InputError`.
    """
    path = Path(source).resolve() if isinstance(source, str | os.PathLike) else None
    if isinstance(source, Mapping | list | tuple):
        source = pd.Series(source, name="Revenue")
    sheets = open_sheets(source, None, None, "the targets")
    found = [(each, *heading) for each in _layouts(sheets) if (heading := _heading(each))]
    if not found:
        raise InputError(f"{sheets[0].source}: no years were found. {_EXAMPLE}")
    # Amounts such as 2, 3, 4 can pass for years, but less often than years are named as such.
    sheet, row, years = max(found, key=lambda each: (_named(each[2]), len(each[2]), -each[1]))
    if others := {each[0].name for each in found if _named(each[2])} - {sheet.name}:
        names = name_some(sorted({sheet.name, *others}), 5, quote)
        raise InputError(
            f"{sheet.workbook}: the sheets {names} all have years. Keep only the plan."
        )

    titles = _titles(sheet, row, years)
    month = stated_year_end(titles) or year_end
    starts, notes = starts_of(list(years.values()), as_of, month, titles, sheet.source)
    ahead = {
        c: start for c, start in zip(years, starts, strict=True) if start + 12 >= _FEWEST_MONTHS
    }
    if over := [year.name for column, year in years.items() if column not in ahead]:
        notes.append(f"Targets are for the years ahead, so {name_some(over, 6)} went unused.")
    line, unused = _revenue_line(sheet, row, years, ahead)
    if unused:
        notes.append(f"The targets are {quote(line.name)}, and not {name_some(unused, 6, quote)}.")
    amounts = _amounts(sheet, line, years, titles)
    targets = sorted(
        (Target(years[c].name, ahead[c], amount) for c, amount in amounts.items()),
        key=lambda target: target.start,
    )
    if targets[-1].start > 12 * MOST_YEARS - 1e-6:
        raise InputError(
            f"{sheet.source}: {targets[-1].year} is more than {MOST_YEARS} years away, which is "
            "too far to forecast. Leave out the later years."
        )
    texts = [line.name, *map(as_text, line.cells.values()), *(sheet.rows[row][c] for c in years)]
    currency = commonest_sign(texts) or commonest_sign(titles)
    return Targets(tuple(targets), sheet.source, tuple(notes), currency, path)


def _layouts(sheets: Sequence[Sheet]) -> Iterator[Sheet]:
    """Yield each sheet both ways round. A lone list of amounts gets the years 1, 2 and so on."""
    for sheet in sheets:
        for each in (sheet, sheet.turned()):
            if len(each.rows) > 1:
                yield each
            elif len(each.rows[0]) > 1 or not each.is_turned:
                is_amount = [_number(cell) is not None for cell in each.rows[0]]
                years = [f"Year {sum(is_amount[: c + 1])}" * a for c, a in enumerate(is_amount)]
                numbers = each.row_numbers if each.is_turned else [0, *each.row_numbers]
                yield Sheet(each.source, each.name, [years, each.rows[0]], numbers)


def _heading(sheet: Sheet) -> tuple[int, dict[int, PlanYear]] | None:
    """Return the first row that has the most years with amounts under them, and those by column."""
    found: list[tuple[int, dict[int, PlanYear]]] = []
    for row, cells in enumerate(sheet.rows[:-1][:30]):
        years = years_in(cells)
        if any(_number(below[c]) is not None for below in sheet.rows[row + 1 :] for c in years):
            found.append((row, years))
    return max(found, key=lambda each: (_named(each[1]), len(each[1]), -each[0]), default=None)


def _named(years: Mapping[int, PlanYear]) -> int:
    return sum(not year.is_bare for year in years.values())


def _titles(sheet: Sheet, row: int, years: Mapping[int, PlanYear]) -> list[str]:
    """Return the texts that bear on every line: those around the table, and its corner."""
    lines = [cells for cells in sheet.rows[row + 1 :] if any(_number(cells[c]) for c in years)]
    around = [cell for cells in sheet.rows if cells not in lines for cell in cells]
    return [cell for cell in around if isinstance(cell, str) and cell and not years_in([cell])]


def _revenue_line(
    sheet: Sheet, row: int, years: Mapping[int, PlanYear], ahead: Mapping[int, float]
) -> tuple[_Line, list[str]]:
    """Return the line of revenue, and the names of the other lines of amounts."""
    lines, first = [], min(years)
    for cells in sheet.rows[row + 1 :]:
        filled = {
            c: cells[c] for c in ahead if not is_missing(cells[c]) and cells[c] not in ("-", "–")
        }
        words = [cell for cell in cells[:first] if isinstance(cell, str) and cell]
        if any(_number(cell) is not None or str(cell).endswith("%") for cell in filled.values()):
            lines.append(_Line(" ".join(words[-2:]), filled))
    if not lines:
        raise InputError(f"{sheet.source}: no year ahead has a target. Check the years.")

    def rank(line: _Line) -> tuple[bool, ...]:
        said = said_in(line.name)
        is_share = any(str(cell).endswith("%") for cell in line.cells.values())
        is_sales = said.has("revenue", "sales") or not said.has(*_OTHER)
        is_other = is_share or not is_sales or said.has(*_OTHER[:4])
        named = said.has("revenue", "sales")
        return not is_other, named, named and said.has("total", "net"), said.has("budget")

    best = [line for line in lines if rank(line) == max(map(rank, lines))]
    names = name_some([line.name or "(no name)" for line in best], 6, quote)
    if not rank(best[0])[0]:
        raise InputError(
            f"{sheet.source}: the targets must be revenue, and not {names}. {_EXAMPLE}"
        )
    if len(best) > 1:
        raise InputError(
            f"{sheet.source}: any of {names} could be the targets. Keep one, or call it "
            '"Total revenue".'
        )
    return best[0], [line.name or "(no name)" for line in lines if line is not best[0]]


def _amounts(
    sheet: Sheet, line: _Line, years: Mapping[int, PlanYear], titles: Sequence[str]
) -> dict[int, float]:
    """Return the line's amounts by column, in single units of money."""
    numbers = {column: _number(cell) for column, cell in line.cells.items()}
    written = [number for number, _ in filter(None, numbers.values())]
    if mixed := mixed_currencies(number.currency for number in written):
        raise InputError(f"{sheet.source}: the targets are in {mixed}. Convert them to one.")
    typed = [n[0] for c, n in numbers.items() if n and isinstance(line.cells[c], str)]
    found = {}
    for column, each in numbers.items():
        cell, year = line.cells[column], years[column]
        scales = (_scale_in(text) for text in (line.name, year.text, *titles))
        scale = (each and each[1]) or next((s for s in scales if s > 1), 1.0)
        if each and isinstance(cell, float):
            found[column] = cell * scale
        elif each:
            found[column] = (
                each[0].value(evident_mark(typed) or _mark(sheet, each[0], scale)) * scale
            )
        if not 0 < found.get(column, 0) < 1e18:
            raise InputError(
                f"{sheet.source}: cannot read {quote(cell)} as the revenue for {year.name}. Give "
                "an amount above 0, such as 1200000 or £1.2m, or clear the cell."
            )
    return found


def _mark(sheet: Sheet, number: WrittenNumber, scale: float) -> str:
    """Return the decimal mark where the amounts do not show it, as in 1,250."""
    if not THOUSANDS_OR_DECIMALS.fullmatch(number.digits):
        return "."
    if scale == 1:  # Money has no three decimals, unless it is counted in thousands.
        return "," if "." in number.digits else "."
    return "," if sheet.separator == ";" else "."


def _number(cell: Cell) -> tuple[WrittenNumber, float] | None:
    """Return an amount, with the multiple that it names, as £1.2m does, or else 0."""
    if not isinstance(cell, str):
        return (WrittenNumber("0", False, ""), 0) if isinstance(cell, float) else None
    scale = 0.0
    if (parts := _SCALED.fullmatch(cell)) and _scale_in(parts[2]) > 1:
        cell, scale = parts[1] + (parts[3] or ""), _scale_in(parts[2])
    number = split_number(cell, money=True)
    return (number, scale) if number and any(map(number.fits, ".,")) else None


def _scale_in(text: str) -> float:
    """Return the multiple that a text names. A plan is terser than the books, as in "(m)"."""
    short = (_SHORT_SCALES.get(word, 1) for word in _MAY_BE_A_SCALE.findall(text.lower()))
    return max([scale_in(text, has_bare_k=True), *short])
