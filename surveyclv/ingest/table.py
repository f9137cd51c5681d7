"""An opened input: its columns, and the audit so far of how they are read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints, Texts
from surveyclv.data.audit import Audit, Kind, LeftOut
from surveyclv.data.cycle import Cycle
from surveyclv.errors import InputError, name_rows, name_some
from surveyclv.ingest.limits import LONGEST_CELL
from surveyclv.ingest.mapping.questions import OpenQuestions, Question
from surveyclv.ingest.options import NO_COLUMN, DateOrder, ReadOptions, column_option
from surveyclv.ingest.signs import commonest_sign
from surveyclv.ingest.text import MISSING, as_text, mask, name_key, quote, tidy
from surveyclv.options import option

MOST_HEADINGS_SHOWN = 12
_MISSING_IDS = {*MISSING, *map(str.upper, MISSING), *map(str.title, MISSING), "NaN"}


class Distinct(NamedTuple):
    """A column as its distinct values. Row `i` holds `values[codes[i]]`; an empty cell is ""."""

    codes: Ints
    values: Texts

    @classmethod
    def of(cls, cells: pd.Series[Any] | Texts) -> Distinct:
        try:
            # A Series would have its values wrapped in an Index, which costs more than the rest.
            codes, values = pd.factorize(getattr(cells, "array", cells))
        except TypeError:  # lists, as Parquet can hold
            codes, values = pd.factorize(np.array([as_text(cell) for cell in cells], object))
        values = np.asarray(values.astype(object))
        if (is_missing := codes < 0).any():
            codes[is_missing] = len(values)
            values = np.append(values, "")
        return cls(codes, values)

    def renamed(self, texts: Iterable[str]) -> Distinct:
        """Return the column with a new text for each value, merging values that are now alike."""
        merged, values = pd.factorize(np.fromiter(texts, object, len(self.values)))
        return Distinct(self.codes if len(values) == len(merged) else merged[self.codes], values)

    def among(self, rows: Bools) -> Distinct:
        """Return the column with only the values of some rows. The other rows become empty."""
        if rows.all():
            return self
        is_used = np.bincount(self.codes[rows], minlength=len(self.values)) > 0
        is_used &= self.values != ""
        renumbered = np.where(is_used, np.cumsum(is_used), 0)
        codes = np.where(rows, renumbered[self.codes], 0)
        return Distinct(codes, np.append(np.array([""], object), self.values[is_used]))


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    """The question's full text where the file has it, or else the column's name."""
    code: str
    """The short name, such as Q3. The same as `heading` where the file has only one."""
    cells: pd.Series[Any] = field(repr=False)
    """Text from a text file. Other sources also hold numbers, dates and missing values."""
    options: tuple[str, ...] = ()
    """Every answer that the file lists for this question, chosen or not."""
    is_metadata: bool = False
    """Added by the survey platform, and so not an answer."""
    is_personal: bool = False
    """A name, address or location, which may serve only as the ID, and only on request."""

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset({name_key(self.heading), name_key(self.code)})

    @cached_property
    def distinct(self) -> Distinct:
        return Distinct.of(self.cells)

    @cached_property
    def is_filled(self) -> Bools:
        codes, values = self.distinct
        return (values != "")[codes]

    def at(self, places: Ints) -> Column:
        """Return the column with the cells at these places."""
        return replace(self, cells=self.cells.iloc[places].reset_index(drop=True))

    def filled_down(self, is_source: Bools, is_wanting: Bools) -> Column:
        """Return the column with each row that `is_wanting` given the last source's cell above."""
        places = np.arange(len(is_source))
        above = np.maximum.accumulate(np.where(is_source, places, 0))
        return self.at(np.where(is_wanting, above, places))

    def __str__(self) -> str:
        return self.code if self.code.isidentifier() else quote(self.code)


@dataclass(eq=False)
class Table:
    """The data rows of one input. Wholly empty rows are not among them.

    Every array keeps one entry for each row, including rows left out: `kept` marks the others.
    Cells in rows already left out read as empty and raise no error.
    """

    source: str
    columns: Sequence[Column]
    rows: Ints
    """Each row's number as a spreadsheet shows it; for a DataFrame, its position from 1."""
    options: ReadOptions = field(default_factory=ReadOptions)
    checksum: str | None = None
    layout: str | None = None
    """The survey platform whose export this is."""
    separator: str | None = None
    """What separates the fields of a text file."""
    sheet: str | None = None
    """The sheet's name, if its workbook has several."""
    stamp_order: DateOrder | None = None
    """How the platform is known to have written its own timestamps."""
    kind: Kind | None = None
    """What it was recognised as, when it was opened."""
    matched: dict[str, str] = field(default_factory=dict)
    """The heading taken for each role so far."""
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    shares: Floats | None = None
    """Where counted rows were repeated, the people that each copy stands for: 1 or thereabouts."""
    mapping: dict[str, Any] | None = None
    """The mapping by which it is being read, for the audit."""
    cycle: Cycle | None = None
    """The period by which the mapping says that customers pay, for the audit."""
    marks: set[str] = field(default_factory=set)
    """The decimal marks that its numbers have shown so far."""
    kept: Bools = field(init=False)

    def __post_init__(self) -> None:
        self.kept = np.ones(len(self.rows), bool)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def questions(self) -> list[Column]:
        """The columns that may hold answers."""
        return [c for c in self.columns if not (c.is_metadata or c.is_personal)]

    def named(self, *names: str) -> list[Column]:
        """Return the columns with the first name that any has, whatever its case or spacing."""
        for key in map(name_key, names):
            if found := [column for column in self.columns if key in column.keys]:
                return found
        return []

    def called(self, wanted: str) -> list[Column]:
        """Return the columns that a user means by a heading, a short name or a number."""
        found = [c for c in self.columns if wanted in (c.code, c.heading)] or self.named(wanted)
        if not found and wanted.isdecimal() and 0 < int(wanted) <= len(self.columns):
            return [self.columns[int(wanted) - 1]]
        return found

    def name_of(self, column: Column) -> str:
        """Return what a mapping calls a column: its short name or, if unclear, its number."""
        names = (name for name in (column.code, column.heading) if name not in ("", NO_COLUMN, "?"))
        own = (name for name in names if self.called(name) == [column])
        return next(own, None) or str(self.columns.index(column) + 1)

    def draft(self) -> Table:
        """Return the same rows with an empty audit of their own, on which to try a reading."""
        twin = self.with_rows(self.columns, self.rows)
        twin.kept = self.kept
        return twin

    def with_rows(self, columns: Sequence[Column], rows: Ints) -> Table:
        """Return a table from the same source with other rows, all kept, and an empty audit."""
        return replace(self, columns=columns, rows=rows, matched={}, notes=[], left_out=[])

    def has(self, role: str, *names: str) -> bool:
        """Return whether the user gave a column for a role, or one has any of its usual names."""
        return self.options.column_for(role) is not None or bool(self.named(*names))

    def find(self, role: str, *names: str) -> Column | None:
        """Return the user's column for a role, or else one with its usual names, best first."""
        wanted = self.options.column_for(role)
        if wanted is None:
            return self.choose(role, [c for c in self.named(*names) if not c.is_personal])
        if not (found := self.called(wanted)):
            if wanted == NO_COLUMN:
                return None
            given = option(column_option(role), quote(wanted))
            raise self.error(f"{given} matches no column. {self.list_columns()}")
        return self.choose(role, found)

    def require(self, role: str, *names: str) -> Column:
        """Return the column that `find` gives for a role, or raise an error if there is none."""
        column = self.find(role, *names)
        if column is None:
            raise self.error(
                f"found no {names[0] if names else role} column. "
                f"Name it with {option(column_option(role))}. {self.list_columns()}"
            )
        return column

    def choose(self, role: str, candidates: Sequence[Column]) -> Column | None:
        """Record the only candidate for a role. With several that differ, ask which."""
        if not candidates:
            return None
        column, *others = candidates
        if not all(column.cells.equals(other.cells) for other in others):
            listed = " and ".join(
                f"{quote(c.heading)} (column {self.columns.index(c) + 1})" for c in candidates[:5]
            )
            raise self.error(
                f"{listed} could each be the {role} column. "
                f"Give the name or number of the right one with {option(column_option(role))}."
            )
        if column.is_personal and column_option(role) not in ("id_column", "order_column"):
            raise self.error(
                "this holds personal details, which are kept out of results. "
                f"Choose another column for {option(column_option(role))}.",
                column,
            )
        self.matched[role] = column.heading
        return column

    def list_columns(self) -> str:
        shown = set(self.questions if self.layout else self.columns)
        names = [
            f"{quote(column.heading)} ({number})"
            for number, column in enumerate(self.columns, 1)
            if column.heading and column in shown
        ]
        return f"The columns are {name_some(names, MOST_HEADINGS_SHOWN) or 'all metadata'}."

    def labels(self, column: Column) -> Distinct:
        """Return a column's distinct texts, tidied, with any e-mail or IP address masked."""
        distinct = column.distinct.among(self.kept)
        texts = list(map(as_text, distinct.values))
        self._refuse_long_cells(column, distinct.codes, texts)
        return distinct.renamed(mask(tidy(text)) for text in texts)

    def ids(self, column: Column) -> Distinct:
        """Return a column's distinct IDs, less outer spaces. NULL and the like are empty."""
        if column.cells.dtype == np.int64:
            places, numbers = _factorize_numbers(column.cells.to_numpy())
            return Distinct(places, np.fromiter(map(repr, numbers.data), object, len(numbers)))
        codes, values = distinct = column.distinct
        is_text = pd.api.types.infer_dtype(values) == "string"
        texts = values.tolist() if is_text else list(map(as_text, values))
        self._refuse_long_cells(column, codes, texts)
        ids = list(map(str.strip, texts))
        if is_text and ids == texts and _MISSING_IDS.isdisjoint(ids):
            return distinct
        return distinct.renamed("" if text in _MISSING_IDS else text for text in ids)

    def _refuse_long_cells(self, column: Column, codes: Ints, texts: Sequence[str]) -> None:
        if max(map(len, texts)) > LONGEST_CELL:
            raise self.error(
                f"a cell is longer than {LONGEST_CELL:,} characters",
                column,
                np.array([len(text) > LONGEST_CELL for text in texts])[codes],
                "In a CSV file, look for a stray quote.",
            )

    def leave_out(self, rows: Bools, reason: str) -> None:
        """Leave out the marked rows. Each row counts under the first reason that applies."""
        rows = rows & self.kept
        if rows.any():
            self.left_out.append(LeftOut(reason, self.rows[rows]))
            self.kept = self.kept & ~rows

    def repeat_rows(self, people: Floats) -> None:
        """Replace each row by a copy for each of its people. A fraction becomes their `shares`."""
        copies = np.where(people > 0, np.maximum(np.round(people), 1), 0).astype(int)
        places = np.repeat(np.arange(len(self)), copies)
        self.columns = [column.at(places) for column in self.columns]
        self.rows, self.kept = self.rows[places], self.kept[places]
        self.shares = people[places] / copies[places]
        groups = (LeftOut(g.reason, self.rows[np.isin(self.rows, g.rows)]) for g in self.left_out)
        self.left_out = [group for group in groups if len(group.rows)]

    def error(
        self,
        problem: str,
        column: Column | None = None,
        rows: Bools | None = None,
        remedy: str = "",
    ) -> InputError:
        """Return an error to raise, as "file, column c: problem (rows 4, 9). Remedy"."""
        place = self.source if column is None else f"{self.source}, column {column}"
        where = "" if rows is None else f" ({name_rows(self.rows[rows])})"
        stop = "" if rows is None and problem.endswith((".", "?")) else "."
        detail = f"{problem}{where}{stop} {remedy}".rstrip()
        return InputError(f"{place}: {detail}", detail)

    def nothing_left(self) -> InputError:
        """Return the error for a table whose rows were all left out, with their reasons."""
        reasons = "; ".join(f"{group.reason}: {len(group.rows):,}" for group in self.left_out)
        return self.error(f"every row was left out ({reasons})")

    def ask(self, question: Question, column: Column) -> OpenQuestions:
        """Return the error for a question that stops a column from being read at all."""
        return OpenQuestions(f"{self.source}, column {column}", [question])

    def audit(
        self, kind: Kind, as_of: date | None = None, notes: Iterable[str] = (), **details: Any
    ) -> Audit:
        """Return the audit so far. `details` are further fields of `Audit`."""
        details.setdefault("columns", dict(self.matched))
        details.setdefault("currency", self._currency())
        closed = self.options.closed or ()
        days = " or ".join(f"from {each.replace('..', ' to ')}" for each in closed)
        shut = f"Nobody could buy {days}, so that time does not count as silence."
        return Audit(
            source=self.source,
            kind=kind,
            rows_read=len(self),
            left_out=tuple(self.left_out),
            layout=self.layout,
            checksum=self.checksum,
            as_of=as_of,
            notes=(*self.notes, *notes, *[shut] * bool(closed)),
            closed=closed,
            accepted=self.options.accept or (),
            options=self.options.as_typed(),
            is_simulated=any(c.cells.head(1).eq("simulated").any() for c in self.named("data")),
            mapping=self.mapping,
            cycle=self.cycle,
            **details,
        )

    def _currency(self) -> str | None:
        headings = {self.matched.get(role) for role in ("currency", "amount", "spend")}
        money = [column for column in self.columns if column.heading in headings]
        rows = np.flatnonzero(self.kept[:100_000])[:200]
        return commonest_sign(cell for c in money for cell in (c.heading, *c.cells.iloc[rows]))


def _factorize_numbers(numbers: Ints) -> tuple[Ints, Ints]:
    """Return what `pd.factorize` does, in half the time if the numbers are serial."""
    if numbers.min() < 0 or (size := int(numbers.max()) + 1) > len(numbers) or size >= 2**31:
        return pd.factorize(numbers)
    first = np.full(size, len(numbers), np.int32)
    np.minimum.at(first, numbers, np.arange(len(numbers), dtype=np.int32))
    first.sort()
    distinct = numbers[first[first < len(numbers)]]
    first[distinct] = np.arange(len(distinct), dtype=np.int32)
    return first[numbers], distinct
