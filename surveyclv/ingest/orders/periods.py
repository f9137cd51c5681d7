"""A log in which all of a customer's orders in one period are one purchase."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from surveyclv.arrays import Bools, Ints
from surveyclv.data.customers import Customers
from surveyclv.data.cycle import Cycle
from surveyclv.ingest.orders.record import Log, Orders, T


@dataclass(frozen=True, eq=False, kw_only=True)
class ByPeriod(Log):
    """Each order is moved to the day of its customer's first in the same period."""

    log: Log
    cycle: Cycle
    as_of: date

    @classmethod
    def of(cls, log: Log, cycle: Cycle, as_of: date) -> ByPeriod:
        shared = {each.name: getattr(log, each.name) for each in fields(Log)}
        return cls(**shared, log=log, cycle=cycle, as_of=as_of)

    def each(self, step: Callable[..., T], *facts: NDArray[Any]) -> list[T]:
        return self.log.each(partial(_moved, step, self.cycle, self.as_of), *facts)

    def without_customers(self, customers: Bools, reason: str) -> Self:
        log = self.log.without_customers(customers, reason)
        return replace(self, log=log, audit=log.audit)

    def in_order(self, customers: Customers, places: Ints) -> tuple[Customers, Ints]:
        return self.log.in_order(customers, places)


def _moved(
    step: Callable[..., T], cycle: Cycle, as_of: date, orders: Orders, *facts: NDArray[Any]
) -> T:
    ago = (np.datetime64(as_of) - orders.day).astype(int)
    edges, rows = cycle.edges(as_of, ago.max(initial=0)), (ago >= 0) & ~orders.is_refund
    period = orders.customer[rows].astype(int) * len(edges) + edges.searchsorted(ago[rows], "right")
    ago[rows] = pd.Series(ago[rows]).groupby(period).transform("max")
    return step(replace(orders, day=np.datetime64(as_of) - ago), *facts)
