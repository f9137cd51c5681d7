"""Orders that take several rows, one for each item."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.ingest.opening.grid import is_blank
from surveyclv.ingest.orders.record import first_places, total_by
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import MISSING, as_text


@dataclass(frozen=True, eq=False)
class Lines:
    """Which rows make one order."""

    head: Ints
    """For each row, the first row of its order."""

    @classmethod
    def of(cls, codes: Ints) -> Lines:
        """Return the lines, given a code that an order's rows share. -1 stands alone."""
        alone = np.arange(len(codes))
        heads = first_places(codes + 1, int(codes.max()) + 2)[codes + 1]
        return cls(np.where(codes < 0, alone, heads))

    @cached_property
    def is_extra(self) -> Bools:
        return self.head != np.arange(len(self.head))

    def split_by(self, *facts: Ints | Bools) -> Lines:
        """Return the lines regrouped, with rows that differ in any fact in different orders."""
        codes = self.head
        for fact in facts:
            if (fact != fact[self.head]).any():
                numbers, distinct = pd.factorize(fact)
                codes = pd.factorize(codes * len(distinct) + numbers)[0]
        return self if codes is self.head else Lines.of(codes)

    def any(self, marks: Bools) -> Bools:
        """Return the rows of the orders that have a marked row."""
        return total_by(self.head, marks, len(marks))[self.head] > 0

    def filled(self, facts: NDArray[Any], lacks: Bools) -> NDArray[Any]:
        """Return facts with each blank as the rest of its order has it, if they all agree.

        Some shops write an order's details on only one of its lines.
        """
        if not lacks.any():
            return facts
        known = np.flatnonzero(~lacks)
        source = np.full(len(facts), -1)
        source[self.head[known]] = known
        source[self.head[known[facts[known] != facts[source[self.head[known]]]]]] = -1
        source = source[self.head]
        return np.where(lacks & (source >= 0), facts[source], facts)

    def totals(self, amount: Floats, *, repeated: bool) -> Floats:
        """Return each order's amount on its first row, and 0 on the others. NaN if it has none."""
        tally, is_level = self.compare(amount)
        total = total_by(self.head, np.nan_to_num(amount), len(amount))
        if repeated:
            total[is_level] /= tally[is_level]
        total[tally[self.head] == 0] = np.nan
        return total

    def compare(self, amount: Floats) -> tuple[Floats, Bools]:
        """Return by first row how many amounts each order has, and whether they are all alike."""
        least, most = np.full((2, len(amount)), np.nan)
        np.fmin.at(least, self.head, amount)
        np.fmax.at(most, self.head, amount)
        return total_by(self.head, ~np.isnan(amount), len(amount)), least == most


def find_lines(numbers: Column | None) -> Lines | None:
    """Return the rows that share an order number, or None if each row is an order."""
    if numbers is None:
        return None
    # Order 12 may be a number in one row and text in the next.
    is_mixed = pd.api.types.infer_dtype(numbers.cells).startswith("mixed")
    codes, distinct = pd.factorize(numbers.cells.map(as_text) if is_mixed else numbers.cells)
    if len(distinct) in (0, len(codes)):
        return None
    is_none = distinct.isin([*MISSING, *map(str.upper, MISSING), " "])
    return Lines.of(np.where(is_none[codes], -1, codes))


def leave_out_stranded_lines(table: Table, amount: Column | None, lines: Lines | None) -> None:
    """Leave out the further lines of an order whose only line with its details is left out."""
    if lines is not None and amount is not None and not table.kept.all():
        is_priced = ~is_blank(amount.cells)
        is_stranded = lines.any(is_priced) & ~lines.any(is_priced & table.kept)
        table.leave_out(is_stranded, "further line of an order that is left out")
