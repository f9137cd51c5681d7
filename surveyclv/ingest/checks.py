"""The last checks on any table with a row for each customer, and its audit."""

from dataclasses import replace

import numpy as np

from surveyclv.data.audit import Kind
from surveyclv.data.customers import Customers
from surveyclv.ingest.table import Table
from surveyclv.ingest.traits import Traits, read_traits, with_traits


def keep_possible(
    table: Table, customers: Customers, kind: Kind, traits: Traits | None = None
) -> Customers:
    """Return the customers who could be in the data, with their traits and the table's audit."""
    is_screened_out = customers.last_min >= customers.screened_days
    table.leave_out(is_screened_out, "no purchase in the screened period")
    table.leave_out(~customers.is_possible, "no purchase history fits the dates")
    traits = traits or read_traits(table)
    if not table.kept.all():
        customers, traits = customers.take(table.kept), traits.take(table.kept)
    if len(customers):
        customers, notes = with_traits(customers, traits)
        table.notes += notes
    totals = {"customers": float(len(customers))}
    if (customers.count_min == customers.count_max).all() and np.isinf(
        customers.counted_days
    ).all():
        totals["orders"] = float(customers.count_min.sum())
    return replace(customers, audit=table.audit(kind, totals=totals))
