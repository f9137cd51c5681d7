"""Dividing a table's rows by the values of one column."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Ints
from surveyclv.data.audit import LeftOut
from surveyclv.ingest.facts import row_ids
from surveyclv.ingest.options import column_option
from surveyclv.ingest.roles.finding import NO_COLUMN
from surveyclv.ingest.table import Column, Distinct, Table
from surveyclv.ingest.text import as_text, level_key, name_key, tidy
from surveyclv.ingest.traits.columns import Request, requests_in
from surveyclv.ingest.traits.levels import Levels, labelled
from surveyclv.options import option

MOST_SAMPLES = 60
"""Brands, or waves."""
_SAMPLE = 2_000


@dataclass(frozen=True, eq=False)
class Division:
    table: Table
    column: Column
    role: str
    """Either "brand" or "wave"."""

    @classmethod
    def named(cls, table: Table, role: str) -> Division | None:
        """Return the division by the column that the user gave for the role, if there is one."""
        wanted = table.options.column_for(role)
        if wanted is None or (name_key(wanted) == NO_COLUMN and not table.named(wanted)):
            return None
        division = cls(table, unmarked(table).require(role), role)
        if (count := len(division.levels.names)) > MOST_SAMPLES:
            raise table.error(
                f"this has {count:,} different values, and the most is {MOST_SAMPLES}. Choose "
                f"another {option(column_option(role))}, or take some with {option('where')}.",
                division.column,
            )
        return division

    @classmethod
    def possible(cls, table: Table, column: Column, role: str) -> Division | None:
        """Return the division by a column, if that gives a few groups and leaves few rows over."""
        if len(Distinct.of(column.cells.iloc[:_SAMPLE]).values) > 2 * MOST_SAMPLES:
            return None
        division = cls(table, column, role)
        is_filled = (division.levels.codes[table.kept] >= 0).mean() > 0.9
        return division if is_filled and 1 < len(division.levels.names) <= MOST_SAMPLES else None

    @cached_property
    def levels(self) -> Levels:
        """The levels of the rows in use. Other rows belong to a level if they have its value."""
        codes, labels = self.table.labels(self.column)
        names = labelled(labels[codes]).names
        place = {level_key(name): i for i, name in enumerate(names)}
        codes, cells = self.column.distinct
        places = [place.get(level_key(tidy(as_text(cell))), -1) for cell in cells]
        return Levels(np.array(places, int)[codes], names)

    @cached_property
    def repeats_ids(self) -> bool | None:
        """Whether many IDs occur under several values, and few twice under one. None if no IDs."""
        trial = unmarked(self.table)
        _, keys = row_ids(trial)
        if keys is None:
            return False if "id" in trial.matched else None
        pairs = pd.DataFrame({"id": keys, "level": self.levels.codes})[self.table.kept]
        repeats, twice = pairs["id"].duplicated().sum(), pairs.duplicated().sum()
        return bool(repeats - twice >= max(len(pairs) / 20, 4 * twice))

    @property
    def is_segmented(self) -> bool:
        """Whether `--by` names this column."""
        return self._other_segments() != self._segments()

    def tables(self) -> dict[str, Table]:
        """Return a table for each value. Rows that have none are in each, as left out."""
        codes, names = self.levels
        options = replace(self.table.options, by=tuple(self._other_segments()) or None)
        tables = {}
        for code, name in enumerate(names):
            places = np.flatnonzero((codes == code) | (codes < 0))
            tables[name] = part = at_rows(self.table, places)
            part.leave_out(codes[places] < 0, f"no {self.role}")
            part.options, part.matched[self.role] = options, self.column.heading
        return tables

    def rows(self, code: int) -> Bools:
        return (self.levels.codes == code) & self.table.kept

    def _segments(self) -> list[str]:
        typed = self.table.options.by or ()
        each = (requests_in(self.table, text) or [Request(text)] for text in typed)
        return [str(request) for requests in each for request in requests]

    def _other_segments(self) -> list[str]:
        return [name for name in self._segments() if self.column not in self.table.called(name)]


def unmarked(table: Table) -> Table:
    """Return the same table with an account of its own, which starts as this one's stands."""
    copy = replace(
        table, matched=dict(table.matched), notes=list(table.notes), left_out=list(table.left_out)
    )
    copy.kept = table.kept
    return copy


def at_rows(table: Table, places: Ints) -> Table:
    part = replace(
        unmarked(table), columns=[c.at(places) for c in table.columns], rows=table.rows[places]
    )
    part.kept = table.kept[places]
    groups = (LeftOut(g.reason, g.rows[np.isin(g.rows, part.rows)]) for g in table.left_out)
    part.left_out = [group for group in groups if len(group.rows)]
    return part
