"""Cells and sentences that Excel works out, each built together with its present value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, Literal, TypeAlias

import numpy as np

BLANK = "–"
"""Stands for a figure that needs an input."""
_LONGEST_LITERAL = 250


@dataclass(frozen=True)
class Formula:
    """A cell that Excel works out, with the value for readers that do not calculate.

    In a table, `[Heading]` in the text stands for that column's cell in the same row.
    """

    text: str
    value: Any
    name: str | None = None
    """What other formulas call it."""
    on_page: str | None = None
    """What a web page says in place of the value, if that speaks of the workbook's cells."""

    def __str__(self) -> str:
        return str(self.value)

    @property
    def is_number(self) -> Formula:
        return Formula(f"ISNUMBER({self.text})", not isinstance(self.value, str))

    @property
    def is_blank(self) -> bool:
        return isinstance(self.value, str)

    @property
    def guarded(self) -> Formula:
        """The formula, blank where it needs an input. Arithmetic on a blank cell is an error."""
        return Formula(f'IFERROR({self.text},"{BLANK}")', self.value)

    def at_least(self, lowest: float) -> Formula:
        value = BLANK if self.is_blank else np.maximum(self.value, lowest)
        return Formula(f"MAX({self.text},{lowest!r})", value)

    def __add__(self, other: Formula | float) -> Formula:
        return self._with("+", np.add, other) if isinstance(other, Formula) or other else self

    def __sub__(self, other: Formula | float) -> Formula:
        return self._with("-", np.subtract, other) if isinstance(other, Formula) or other else self

    def __mul__(self, other: Formula | float) -> Formula:
        return self._with("*", np.multiply, other)

    def __truediv__(self, other: Formula | float) -> Formula:
        return self._with("/", np.divide, other)

    def __pow__(self, other: Formula | float) -> Formula:
        return self._with("^", np.power, other)

    def _with(self, sign: str, operation: np.ufunc, other: Formula | float) -> Formula:
        """Return the result of an operator. A value may be an array, for a range of cells."""
        other, value = literal(other), BLANK
        if not (self.is_blank or other.is_blank):
            with np.errstate(all="ignore"):
                value = operation(self.value, other.value)
            value = value if np.isfinite(value).all() else BLANK
        return Formula(f"({self.text}{sign}{other.text})", value)


Text: TypeAlias = str | Formula


def cell(name: str, value: float | str | None) -> Formula:
    """Return a reference to a named cell."""
    return Formula(name, BLANK if value is None else value)


def literal(value: float | str | Formula | None) -> Formula:
    """Return a constant as a formula, with None as a blank. A formula is returned as it is."""
    if isinstance(value, Formula):
        return value
    if not isinstance(value := BLANK if value is None else value, str):
        return Formula(repr(float(value)), float(value))
    starts = range(0, max(len(value), 1), _LONGEST_LITERAL)
    pieces = (value[start : start + _LONGEST_LITERAL].replace('"', '""') for start in starts)
    return Formula("&".join(f'"{piece}"' for piece in pieces).replace("\n", '"&CHAR(10)&"'), value)


def total(terms: Sequence[Formula]) -> Formula:
    return sum(terms[1:], terms[0])


def when(condition: Formula, then: Text, otherwise: Text = "") -> Formula:
    """Return Excel's IF, with the value of the branch that holds now."""
    yes, no = literal(then), literal(otherwise)
    chosen = yes if condition.value else no
    text = f"IF({condition.text},{yes.text},{no.text})"
    return Formula(text, chosen.value, on_page=chosen.on_page)


def phrase(template: str, *parts: Text) -> Formula:
    """Return the template with a part in place of each `{}`."""
    pairs = zip_longest(template.split("{}"), parts, fillvalue="")
    pieces = [literal(piece) for pair in pairs for piece in pair if piece != ""]
    text, value = "&".join(piece.text for piece in pieces), "".join(map(str, pieces))
    return Formula(text, value, on_page="".join(map(for_a_page, pieces)))


def of_cells(words: str, on_page: str = "") -> Formula:
    """Return words that speak of the workbook's cells, with any that a web page has instead."""
    return replace(literal(words), on_page=on_page)


def for_a_page(text: object) -> str:
    """Return a text as a web page shows it."""
    return text.on_page if isinstance(text, Formula) and text.on_page is not None else str(text)


def extreme(function: Literal["MIN", "MAX"], cells: Sequence[Formula]) -> Formula:
    """Return the least or the greatest of some named cells, or a blank if none holds a number."""
    names, known = ",".join(c.text for c in cells), [c.value for c in cells if not c.is_blank]
    value = (min if function == "MIN" else max)(known, default=BLANK)
    return Formula(f'IF(COUNT({names}),{function}({names}),"{BLANK}")', value)


def provided(numbers: str, formula: str) -> str:
    """Return a formula that is blank unless the named cells, parted by commas, hold numbers."""
    return f'IF(COUNT({numbers})={numbers.count(",") + 1},{formula},"{BLANK}")'


def as_percent(share: Formula, decimals: int = 0) -> Formula:
    """Return a share as text. Excel's own TEXT depends on the reader's language."""
    spelled = (
        BLANK if isinstance(share.value, str) else f"{round(100 * share.value, decimals) + 0:g}%"
    )
    return Formula(f'ROUND(100*({share.text}),{decimals})&"%"', spelled)
