"""Checks on tables with a row for each customer, gathered so that one message names them all."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints, Texts
from surveyclv.data.audit import Kind
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.ingest.currency import per_unit, refuse_mixed_currencies, tally_currencies
from surveyclv.ingest.facts import row_ids
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.options import Unit
from surveyclv.ingest.orders.money_columns import find_currency
from surveyclv.ingest.orders.sample import sample_of
from surveyclv.ingest.slips import Sizes, refuse_slips, without_codes
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import name_key
from surveyclv.ingest.traits import Traits, read_traits, with_traits
from surveyclv.options import option
from surveyclv.units import DAYS_IN

_UNITS: tuple[Unit, ...] = get_args(Unit)


class RowChecks:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._problems: list[InputError] = []

    def refuse(self, rows: Bools, problem: str, remedy: str, column: Column | None = None) -> None:
        if (rows := rows & self._table.kept).any():
            self._problems.append(self._table.error(problem, column, rows, remedy))

    def numbers(self, column: Column, *, may_be_empty: bool = False, money: bool = False) -> Floats:
        """A column of money, or of numbers from 0 up. Any other cell is noted, and reads as NaN."""
        try:
            numbers = parse_numbers(self._table, column, money=money)
        except InputError as error:
            self._problems.append(error)
            return np.full(len(self._table), np.nan)
        if not may_be_empty:
            self.refuse(np.isnan(numbers), "a value is missing", "Fill it in.", column)
        if not money and (is_negative := numbers < 0).any():
            self.refuse(is_negative, "a value is negative", "Correct it.", column)
            return np.where(is_negative, np.nan, numbers)
        return numbers

    def spend(self, column: Column) -> Floats:
        """Return a column of customers' spend, with NaN for barcodes and net refunds."""
        table = self._table
        check_currency(table, column)
        spend = without_codes(table, column, self.numbers(column, may_be_empty=True, money=True))
        spend = spend / per_unit(table, column)
        if not table.options.accepts("amounts"):
            sizes = Sizes.of(np.where(table.kept, spend, 0), table.rows, table.rows)
            refuse_slips(table.source, column.heading, [sizes])
        if refunded := np.count_nonzero((spend < 0) & table.kept):
            table.notes.append(f"Negative spend is taken as not known ({refunded:,} customers).")
        return np.where(spend < 0, np.nan, spend) if refunded else spend

    def unique_ids(self) -> Texts | Ints:
        ids, keys = row_ids(self._table)
        if keys is not None:
            is_repeat, kept = np.zeros(len(keys), bool), self._table.kept
            is_repeat[kept] = pd.Index(keys[kept]).duplicated()
            self.refuse(is_repeat, "an ID occurs more than once", "Give each customer one row.")
        return ids

    def raise_any(self) -> None:
        if self._problems:
            raise InputError("\n".join(map(str, self._problems)))


def check_currency(table: Table, spend: Column) -> None:
    """Refuse a spend that another column says is in several currencies."""
    sample = sample_of(table)
    if found := find_currency(sample, spend):
        column = table.columns[sample.columns.index(found)]
        refuse_mixed_currencies(table.source, column.heading, tally_currencies(table, column))


def with_units(name: str) -> tuple[str, ...]:
    """Return a column's name with each unit after it, as in recency_days."""
    return tuple(f"{name}_{unit}s" for unit in _UNITS)


def unit_days(table: Table, *times: Column) -> float:
    """Return the days in the unit of a summary's times, which the user or every heading gives."""
    for unit in _UNITS if times and table.options.unit is None else ():
        if all(name_key(column.heading).endswith(f"{unit}s") for column in times):
            table.options = replace(table.options, unit=unit)
    if table.options.unit is None:
        raise table.error(
            f"a summary does not say what its times are counted in. Give {option('unit', 'day')}, "
            f"{option('unit', 'week')} or {option('unit', 'month')}."
        )
    return DAYS_IN[table.options.unit]


def keep_possible(
    table: Table, customers: Customers, kind: Kind, traits: Traits | None = None
) -> Customers:
    """The customers who could be in the data, with their traits and the table's audit."""
    is_screened_out = customers.last_min >= customers.screened_days
    table.leave_out(is_screened_out, "no purchase in the screened period")
    table.leave_out(~customers.is_possible, "no purchase history fits the dates")
    traits = traits or read_traits(table)
    if not table.kept.all():
        customers, traits = customers.take(table.kept), traits.take(table.kept)
    if len(customers):
        customers, notes = with_traits(customers, traits)
        table.notes += notes
    return replace(customers, audit=table.audit(kind))
