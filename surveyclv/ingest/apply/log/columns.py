"""The columns that a log's mapping names."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from surveyclv.ingest.mapping.log import FateName, LogMapping
from surveyclv.ingest.options import naming
from surveyclv.ingest.table import Column, Table


@dataclass(frozen=True, eq=False)
class LogColumns:
    """The column for each of the roles in `LogMapping.ROLES`."""

    customer: Column
    date: Column
    contact: Column | None = None
    recipient: Column | None = None
    time: Column | None = None
    order: Column | None = None
    product: Column | None = None
    amount: Column | None = None
    price: Column | None = None
    quantity: Column | None = None
    discount: Column | None = None
    discount_percent: Column | None = None
    discount_share: Column | None = None
    tax: Column | None = None
    tax_percent: Column | None = None
    refund: Column | None = None
    payment: Column | None = None
    unconverted: Column | None = None
    adjusted: Column | None = None
    refund_date: Column | None = None
    currency: Column | None = None
    cancelled: tuple[Column, ...] = ()
    statuses: tuple[tuple[Column, dict[str, FateName]], ...] = ()

    @classmethod
    def of(cls, table: Table, mapping: LogMapping) -> LogColumns:
        """Return the columns in a table, and enter them in its audit."""
        own = {role: name for role, name in mapping.columns.items() if role != "first_purchase"}
        found = replace(mapping, columns=own).columns_in(table)
        for role in ("customer", "date"):
            if not found.get(role):
                raise table.error(f"the mapping has no {role} column. Give {naming(role)}.")
        _fill_down(table, found, mapping)
        statuses: dict[Column, dict[str, FateName]] = {c: {} for c in found.pop("status", ())}
        statuses |= {mapping.column_in(table, "status", n): f for n, f in mapping.statuses.items()}
        cancelled = tuple(found.pop("cancelled", ()))
        if several := [role for role, columns in found.items() if len(columns) != 1]:
            raise table.error(f"the mapping must have one column for {several[0]}")
        names = [each.name for each in fields(cls) if each.name in found]
        single: dict[str, Any] = {name: found[name][0] for name in names}
        shown = {"customer": "customer_id", "price": "amount"}
        table.matched |= {
            shown.get(role, role): column.heading
            for role, column in single.items()
            if role not in ("recipient", "time", "product", "unconverted")
        }
        return cls(**single, cancelled=cancelled, statuses=tuple(statuses.items()))

    @property
    def money(self) -> Column | None:
        return self.price or self.amount


def _fill_down(table: Table, found: dict[str, list[Column]], mapping: LogMapping) -> None:
    """Put in the table and among those `found` the cells that a report leaves to be understood."""
    if not (mapping.grouped or mapping.continued or mapping.dated_once):
        return
    is_named, is_dated = found["customer"][0].is_filled, found["date"][0].is_filled
    roles, source, wanting = ["customer"], is_named, is_dated
    if mapping.continued:
        roles, source, wanting = ["customer", "date", "order"], is_dated, ~(is_named | is_dated)
        # A row of totals has no product, or has its label in place of the order's number.
        wanting &= np.all([c.is_filled for c in found.get("product", ())], axis=0)
        wanting &= ~np.any([c.is_filled for c in found.get("order", ())], axis=0)
    elif mapping.dated_once:
        roles, source, wanting = ["date"], is_dated, is_named & ~is_dated
    for role in found.keys() & roles:
        filled = found[role][0].filled_down(source, wanting)
        table.columns = [filled if each is found[role][0] else each for each in table.columns]
        found[role] = [filled]
