"""The last checks on any table with a row for each customer, and its audit."""

from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from surveyclv.data.audit import Kind
from surveyclv.data.closures import Closures
from surveyclv.data.customers import Customers
from surveyclv.errors import name_rows
from surveyclv.ingest.holes import FEWEST_DENYING, NEXT_TO_NONE
from surveyclv.ingest.table import Table
from surveyclv.ingest.traits import Traits, read_traits, with_traits
from surveyclv.options import option


def keep_possible(
    table: Table,
    customers: Customers,
    kind: Kind,
    traits: Traits | None = None,
    as_of: date | None = None,
    **details: Any,
) -> Customers:
    """Return the customers who could be in the data, with their traits and the table's audit.

    `details` are further fields of that.
    """
    is_screened_out = customers.last_min >= customers.screened_days
    table.leave_out(is_screened_out, "no purchase in the screened period")
    table.leave_out(~customers.is_possible, "no purchase history fits the dates")
    if table.options.closed or table.cycle:
        as_of = as_of or table.options.as_of
    if table.options.closed:
        _check_closures(table, customers, as_of)
    traits = traits or read_traits(table)
    if not table.kept.all():
        customers, traits = customers.take(table.kept), traits.take(table.kept)
    if len(customers):
        customers, notes = with_traits(customers, traits)
        table.notes += notes
    totals = {"customers": float(len(customers))}
    is_exact = (customers.count_min == customers.count_max).all()
    if is_exact and np.isinf(customers.counted_days).all():
        totals["orders"] = float(customers.count_min.sum())
    return replace(customers, audit=table.audit(kind, as_of, totals=totals, **details))


def _check_closures(table: Table, customers: Customers, as_of: date | None) -> None:
    """Note the rows that put a purchase within a closure, and refuse it if there are many."""
    if as_of is None:
        raise table.error(
            f"{option('closed')} needs the day that times count back from. Give {option('as_of')}."
        )
    c, rows = customers, np.zeros(len(customers), bool)
    for start, end in Closures(table.options.closed or (), str(as_of)).edges.reshape(-1, 2):
        for low, high in ((c.first_min, c.first_max), (c.last_min, c.last_max)):
            rows |= (low + c.answered >= -end) & (high + c.answered < -start) & table.kept
    problem = f"{rows.sum():,} rows date a purchase when by {option('closed')} nobody could buy"
    is_many = rows.sum() >= max(FEWEST_DENYING, NEXT_TO_NONE * table.kept.sum())
    if is_many and not table.options.accepts("gaps"):
        raise table.error(
            f"{problem}. Correct its dates, or {option('as_of')}. If they are right, add "
            f"{option('accept', 'gaps')}."
        )
    if rows.any():
        table.notes.append(f"{problem}. They are kept: {name_rows(table.rows[rows])}.")
