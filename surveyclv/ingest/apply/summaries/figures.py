"""The columns of a table with a row for each customer, with their faults gathered in one error."""

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints, Texts
from surveyclv.errors import InputError
from surveyclv.ingest.currency import refuse_several_currencies
from surveyclv.ingest.limits import MOST_PEOPLE
from surveyclv.ingest.mapping.summary import CustomersMapping, SummaryMapping
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.options import naming
from surveyclv.ingest.privacy import look_personal
from surveyclv.ingest.rows import ids_in, weights_in
from surveyclv.ingest.slips import LargestAmounts, refuse_slips, without_codes
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.options import option
from surveyclv.units import DAYS_IN


class Figures:
    """A table as a mapping has it. A row that stands for several people becomes a row for each."""

    def __init__(
        self, table: Table, mapping: CustomersMapping, ids_may_repeat: bool = False
    ) -> None:
        self.table, self._mapping, self._ids_may_repeat = table, mapping, ids_may_repeat
        self._problems: list[InputError] = []
        if people := self.column("people"):
            self._repeat_rows(people)
        self.weight = weights_in(table, self.column("weight"))
        self.ids = self._ids() if people is None else np.arange(1, len(table) + 1)

    def column(self, role: str) -> Column | None:
        found = self._mapping.columns_in(self.table).get(role, [])
        return self.table.choose("id" if role == "customer" else role, found)

    def required(self, role: str) -> Column:
        if (column := self.column(role)) is None:
            raise self.table.error(
                f"the mapping has no column for {role}. Add one, or give {naming(role)}. "
                f"{self.table.list_columns()}"
            )
        return column

    def numbers(self, column: Column, *, may_be_empty: bool = False, money: bool = False) -> Floats:
        """Return money, or numbers from 0 up. Any other cell is a fault, and reads as NaN."""
        try:
            numbers = parse_numbers(self.table, column, money=money)
        except InputError as error:
            self._problems.append(error)
            return np.full(len(self.table), np.nan)
        if not may_be_empty:
            self.refuse(np.isnan(numbers), "a value is missing", "Fill it in.", column)
        if not money and (is_negative := numbers < 0).any():
            self.refuse(is_negative, "a value is negative", "Correct it.", column)
            return np.where(is_negative, np.nan, numbers)
        return numbers

    def refuse(self, rows: Bools, problem: str, remedy: str, column: Column | None = None) -> None:
        if (rows := rows & self.table.kept).any():
            self._problems.append(self.table.error(problem, column, rows, remedy))

    def raise_any(self) -> None:
        if len(self._problems) > 1:
            raise InputError("\n".join(map(str, self._problems)))
        if self._problems:
            raise self._problems[0]

    def _repeat_rows(self, column: Column) -> None:
        table, people = self.table, self.numbers(column)
        self.refuse(np.floor(people) < people, "this is no number of people", "Correct it.", column)
        self.raise_any()
        table.leave_out(people == 0, "stands for nobody")
        stand = f"{table.kept.sum():,} rows stand for {people[table.kept].sum():,.0f} customers"
        if people[table.kept].sum() > MOST_PEOPLE:
            raise table.error(f"{stand}, and at most {MOST_PEOPLE:,} can be read so.", column)
        table.notes.append(
            f"By {quote(column.heading)}, {stand}. Each counts as a row, and they are numbered in "
            "the table's order."
        )
        table.repeat_rows(np.where(table.kept, people, 1))

    def _ids(self) -> Texts | Ints:
        table, column, policy = self.table, self.column("customer"), self._mapping.ids
        if column is None:
            return table.rows
        ids, keys = ids_in(table, column, policy == "personal")
        if keys is not None and self._ids_may_repeat:
            table.notes.append("Some IDs occur more than once. Each row counts as a customer.")
        elif keys is not None:
            is_repeat = np.zeros(len(keys), bool)
            is_repeat[table.kept] = pd.Index(keys[table.kept]).duplicated()
            self.refuse(is_repeat, "an ID occurs more than once", "Give each customer one row.")
        if policy != "codes" or ids.dtype != object:
            return ids
        if (hidden := look_personal(np.asarray(ids, object))).any():
            ids[hidden] = [f"row {row}" for row in table.rows[hidden]]
            table.notes.append(
                f"IDs that look personal ({hidden.sum():,}) give way to row numbers. To show them, "
                f"give {naming('customer', column.heading)}."
            )
        return ids


def unit_days(table: Table, mapping: SummaryMapping) -> float:
    """Return the days in the unit of a table's times."""
    if table.cycle:
        if mapping.unit not in (None, table.cycle.name):
            raise table.error(
                f"the times must be counted in periods, so leave out {option('unit')}."
            )
        return table.cycle.days
    if mapping.unit is None:
        raise table.error(f"the mapping has no unit for the times. Give {option('unit')}.")
    return DAYS_IN[mapping.unit]


def mean_spend(figures: Figures, mapping: SummaryMapping, repeats: Floats | None) -> Floats | None:
    """Return each customer's spend on one purchase, with NaN for barcodes and net refunds."""
    table, column = figures.table, figures.column("spend")
    if column is None:
        return None
    if currency := figures.column("currency"):
        refuse_several_currencies(table, currency)
    spend = without_codes(table, column, figures.numbers(column, may_be_empty=True, money=True))
    # Dividing by 100 is exact where multiplying by 0.01 is not.
    spend = spend / (1 / (mapping.scale or 1))
    if not table.options.accepts("amounts"):
        sizes = LargestAmounts.of(np.where(table.kept, spend, 0), table.rows, np.arange(len(table)))
        refuse_slips(table.source, column.heading, [sizes])
    if refunded := np.count_nonzero((spend < 0) & table.kept):
        table.notes.append(f"Negative spend is taken as not known ({refunded:,} customers).")
        spend = np.where(spend < 0, np.nan, spend)
    spend = spend / table.options.with_tax
    if mapping.spend_is == "mean":
        return spend
    if repeats is None:
        raise table.error(
            f"a total needs the purchases that it covers. Give {naming('x')}.", column
        )
    return spend / np.maximum(repeats + (mapping.spend_is == "total"), 1)
