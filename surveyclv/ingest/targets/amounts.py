"""A plan's amounts, such as £1.2m or 1,250 under "£000"."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from surveyclv.errors import InputError
from surveyclv.ingest.numbers import (
    THOUSANDS_OR_DECIMALS,
    WrittenNumber,
    evident_mark,
    mixed_currencies,
    split_number,
)
from surveyclv.ingest.opening.sheets import Cell, Sheet
from surveyclv.ingest.suggest.scales import scale_in
from surveyclv.ingest.targets.years import PlanYear
from surveyclv.ingest.text import quote

_SCALED = re.compile(r"(.*\d) ?([^\W\d_]+)\.?( ?\S{1,3})?")
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6} | dict.fromkeys(
    ("b", "bn", "billion", "billions", "mrd", "mld"), 1e9
)
# The B of "Plan B" is no billion, so one letter must come first, or after a currency or bracket.
_MAY_BE_A_SCALE = re.compile(
    r"(?:(?:^|[$£€¥(]|gbp|usd|eur) ?|\b(?=\w\w))(?!gbp|usd|eur)([a-z]+)(?![\w&])"
)
_UNITS = re.compile(r"\D*000s?")
_AN_AMOUNT = re.compile(r"(?<![\w.,'])(?![\d.,' ]*000)[\d.,]+ ?[^\W\d_]+")


def amounts_of(
    sheet: Sheet,
    name: str,
    cells: Mapping[int, Cell],
    years: Mapping[int, PlanYear],
    titles: Sequence[str],
) -> dict[int, float]:
    """Return a line's amounts by column, in single units of money."""
    numbers = {column: amount_in(cell) for column, cell in cells.items()}
    written = [number for number, _ in filter(None, numbers.values())]
    if mixed := mixed_currencies(number.currency for number in written):
        raise InputError(f"{sheet.source}: the targets are in {mixed}. Convert them to one.")
    typed = [n[0] for c, n in numbers.items() if n and isinstance(cells[c], str)]
    found = {}
    for column, each in numbers.items():
        cell, year = cells[column], years[column]
        scales = (_scale_in(text) for text in (name, year.text, *titles))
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


def amount_in(cell: Cell) -> tuple[WrittenNumber, float] | None:
    """Return an amount, with the multiple that it names, as £1.2m does, or else 0."""
    if not isinstance(cell, str):
        return (WrittenNumber("0", False, ""), 0) if isinstance(cell, float) else None
    if _UNITS.fullmatch(cell) and not cell[0].isdigit():
        return None
    scale = 0.0
    if (parts := _SCALED.fullmatch(cell)) and _scale_in(parts[2]) > 1:
        cell, scale = parts[1] + (parts[3] or ""), _scale_in(parts[2])
    number = split_number(cell, money=True)
    return (number, scale) if number and any(map(number.fits, ".,")) else None


def _scale_in(text: str) -> float:
    """Return the multiple that a text names. A plan is terser than the books, as in "(m)"."""
    text = _AN_AMOUNT.sub("", text)  # as in the title "Reaching 2 million"
    short = (_SHORT_SCALES.get(word, 1) for word in _MAY_BE_A_SCALE.findall(text.lower()))
    return max([scale_in(text, has_bare_k=True), *short])
