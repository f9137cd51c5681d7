"""IDs in the type that they came in, so that scores can be joined back onto their source."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

from surveyclv.data.customers import Customers


def id_heading(customers: Customers) -> str | None:
    columns = customers.audit.columns if customers.audit else {}
    return columns.get("customer_id") or columns.get("id")


def with_ids_like(customers: Customers, cells: pd.Series[Any]) -> Customers:
    """Return the customers with IDs of the type of `cells`, unless some IDs are row numbers."""
    if customers.id.dtype != object:
        return customers
    kind: Any = cells.cat.categories.dtype if cells.dtype == "category" else cells.dtype
    kind, examples = getattr(kind, "numpy_dtype", kind), cells.dropna().tolist()
    if kind == np.dtype(object) and pd.api.types.infer_dtype(examples) == "integer":
        kind = np.dtype(np.int64)
    with suppress(ValueError, OverflowError):
        if kind.kind in "iuf":
            return replace(customers, id=customers.id.astype(kind))
        if examples and isinstance(examples[0], UUID):
            return replace(customers, id=np.array(list(map(UUID, customers.id)), object))
    return customers
