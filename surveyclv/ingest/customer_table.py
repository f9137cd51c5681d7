"""The customer table: `Customers` as a file that people can inspect and that reads back exactly."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats
from surveyclv.data.audit import sources
from surveyclv.data.customers import UNKNOWN, Customers, Recruited
from surveyclv.files import PathLike, write_csv
from surveyclv.ingest.traits.columns import COVARIATE_PREFIX

BOUNDS = {
    "first_min": "first_min_days",
    "first_max": "first_max_days",
    "last_min": "last_min_days",
    "last_max": "last_max_days",
}
# What a missing column means, and an empty cell too, except that an empty `spend_days` is for ever.
NUMBERS = {
    name: unknown
    for name, unknown in UNKNOWN.items()
    if name.startswith(("count", "screened", "spend", "pace", "answered", "notice"))
}
RECRUITED = {kind.name.lower(): float(kind) for kind in Recruited}
RECORDS = "records"
CYCLE = ("period", "grace_days")
"""The columns of those who pay by the period. Only subscribers have the second."""


def customer_table(customers: Customers) -> pd.DataFrame:
    """Return a row for each customer, with bounds in days and whatever else is known."""
    c = customers
    columns: dict[str, Any] = {"id": c.id}
    columns |= {heading: _finite(getattr(c, name)) for name, heading in BOUNDS.items()}
    columns["repeat"] = pd.array(c.repeat, dtype="Float64").astype("boolean")

    may_be_zero = (c.may_be_one_time & (c.earlier_repeat != 1)) | (c.repeat == 0)
    columns["t_x_min_days"] = np.where(may_be_zero, 0, np.maximum(c.first_min - c.last_max, 0))
    columns["t_x_max_days"] = np.where(c.repeat == 0, 0, c.first_max - c.last_min)
    columns["T_min_days"] = np.maximum(c.first_min, c.last_min)
    columns["T_max_days"] = np.where(
        c.repeat == 0, np.minimum(c.first_max, c.last_max), c.first_max
    )

    for name, unknown in NUMBERS.items():
        values = getattr(c, name)
        if not np.array_equal(values, np.full(len(c), unknown), equal_nan=True):
            columns[name] = _finite(values)
    if c.audit and c.audit.is_list and not c.recruited.any():
        columns["recruited"] = RECORDS
    elif c.recruited.any():
        columns["recruited"] = np.array(list(RECRUITED), object)[c.recruited.astype(int)]
    if not np.isnan(c.volunteered).all():
        columns["volunteered"] = pd.array(c.volunteered, dtype="Float64").astype("boolean")
    if c.first_unrecorded.any():
        columns["first_unrecorded"] = c.first_unrecorded == 1
    if c.first_max_inferred is not None:
        columns["first_max_inferred"] = c.first_max_inferred
    if c.cycle:
        facts = [c.cycle.name, *[c.cycle.grace_days] * c.cycle.is_contract]
        columns |= dict(zip(CYCLE, facts, strict=False))
    if (c.weight != 1).any():
        columns["weight"] = c.weight
    if c.segment is not None:
        columns["segment"] = c.segment
    columns |= {COVARIATE_PREFIX + name: values for name, values in c.covariates.items()}
    if c.audit and c.audit.never_bought is not None:
        columns["never_bought_per_weight"] = c.audit.never_bought / c.weight.sum()
    return pd.DataFrame(columns)


def write_customer_table(
    customers: Customers, path: PathLike, inputs: Iterable[PathLike | None] = ()
) -> None:
    """Save the customer table as CSV, but never over their source or one of `inputs`."""
    inputs = [*inputs, *sources(customers.audit, path)]
    frame = customer_table(customers)
    for name in frame.select_dtypes(["bool", "boolean"]):
        frame[name] = frame[name].map({True: "true", False: "false"})
    write_csv(frame, path, inputs)


def _finite(values: Floats) -> Floats:
    return np.where(np.isinf(values), np.nan, values)
