"""An order log once it is clean."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from surveyclv.arrays import Bools, Floats, Ints, Texts
from surveyclv.data.audit import Audit, LeftOut
from surveyclv.data.customers import Customers
from surveyclv.data.cycle import Cycle
from surveyclv.ingest.dates import Days
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.text import quote
from surveyclv.ingest.traits import Traits

T = TypeVar("T")
AnyLog = TypeVar("AnyLog", bound="Log")
Day: TypeAlias = date | np.datetime64
_PER_ENTRY = ("customer", "day", "amount", "is_refund", "is_extra_line", "rows")


class Purchases(NamedTuple):
    """One entry for each day on which a customer ordered, sorted by customer and then by day."""

    customer: Ints
    day: Days

    @property
    def is_first(self) -> Bools:
        """Whether each purchase is its customer's earliest."""
        return starts_run(self.customer)


@dataclass(frozen=True, eq=False, kw_only=True)
class Log(ABC):
    """A log's customers. Their orders lie in one or more parts, with each customer's all in one."""

    ids: Texts
    """What results call each customer, part by part and in order of first appearance."""
    keys: Texts
    """What the input calls them. It differs from `ids` where that is a name or an address."""
    traits: Traits
    audit: Audit
    """How the log was read. Its `as_of` is the latest date in the log."""
    mapping: LogMapping

    @abstractmethod
    def each(self, step: Callable[..., T], *facts: NDArray[Any]) -> list[T]:
        """Return `step(orders, *facts)` for each part, given the facts of its own customers."""

    @abstractmethod
    def without_customers(self, customers: Bools, reason: str) -> Self:
        """Return the log with these customers' rows left out, and counted in the audit."""

    def in_order(self, customers: Customers, places: Ints) -> tuple[Customers, Ints]:
        """Return some customers and their places in `ids`, in order of their first row."""
        return customers, places

    def name_of(self, place: int) -> str:
        """Return how a message names a customer."""
        shown = self.ids[place]
        return f"the ID {quote(shown)}" if shown == self.keys[place] else f"the customer in {shown}"

    def noting(self, *notes: str) -> Self:
        return replace(self, audit=replace(self.audit, notes=(*self.audit.notes, *notes)))


def joined(parts: Sequence[NDArray[Any]], size: int, fill: object) -> NDArray[Any]:
    """Return the parts' values for `size` customers, with `fill` for any only on a list."""
    if len(parts) == 1 and len(parts[0]) == size:
        return parts[0]
    return np.concatenate([*parts, np.full(size - sum(map(len, parts)), fill, parts[0].dtype)])


@dataclass(frozen=True, eq=False, kw_only=True)
class Orders(Log):
    """One entry for each row in use, and one for each refund that a column records."""

    customer: Ints
    """A place in `ids`."""
    day: Days
    amount: Floats
    """Negative for a refund, and NaN if not known. An order's amount is all on its first line."""
    is_refund: Bools
    is_extra_line: Bools
    rows: Ints
    """The entry's row in the input, or 0 for a refund that has no row of its own."""

    def each(self, step: Callable[..., T], *facts: NDArray[Any]) -> list[T]:
        return [step(self, *(fact[: len(self.ids)] for fact in facts))]

    def counts(self) -> Ints:
        """Return each customer's number of orders."""
        is_other = self.is_refund | self.is_extra_line
        buyers = self.customer[~is_other] if is_other.any() else self.customer
        return np.bincount(buyers, minlength=len(self.keys))

    def purchases(self, since: Day | None = None, until: Day | None = None) -> Purchases:
        """Return each customer's days with an order, from `since` to `until` inclusive."""
        wanted = ~self.is_refund
        if since is not None:
            wanted &= self.day >= np.datetime64(since)
        if until is not None:
            wanted &= self.day <= np.datetime64(until)
        return merge_days(self.customer, self.day, wanted)

    def without(self, entries: Bools, reason: str) -> Orders:
        """Return the orders with the marked entries left out, and counted in the audit."""
        if not entries.any():
            return self
        rows = self.rows[entries & (self.rows > 0)]
        left_out = self.audit.left_out + ((LeftOut(reason, rows),) if len(rows) else ())
        return replace(self.take(~entries), audit=replace(self.audit, left_out=left_out))

    def without_customers(self, customers: Bools, reason: str) -> Orders:
        return self.without(customers[self.customer], reason)

    def take(self, entries: Bools) -> Orders:
        taken: dict[str, Any] = {name: getattr(self, name)[entries] for name in _PER_ENTRY}
        return replace(self, **taken)

    def __sizeof__(self) -> int:
        """Dask goes by this in deciding what to move from memory to disk."""
        return sum(getattr(self, name).nbytes for name in _PER_ENTRY) + 70 * len(self.keys)


# In a packed key, these bits hold the days from 1611 to 2328.
_DAY_BITS = 18
_DAY_ZERO = 1 << (_DAY_BITS - 1)


def pack(customer: Ints, day: Days) -> Ints:
    """Return one integer for each customer and day, which sorts by both."""
    key = customer.astype(np.int64)
    key <<= _DAY_BITS
    key += day.view(np.int64)
    key += _DAY_ZERO
    return key


def merge_days(customer: Ints, day: Days, wanted: Bools) -> Purchases:
    """Return each distinct customer and day among the `wanted` entries."""
    key = pack(customer, day)
    if not wanted.all():
        key = key[wanted]
    key.sort()
    return unpack(key[starts_run(key)])


def unpack(key: Ints) -> Purchases:
    """Return the customers and days that `pack` made into keys. The keys are overwritten."""
    buyer = np.right_shift(key, _DAY_BITS, out=np.empty(len(key), np.int32), casting="unsafe")
    key &= (1 << _DAY_BITS) - 1
    key -= _DAY_ZERO
    return Purchases(buyer, key.view("datetime64[D]"))


def starts_run(values: Ints) -> Bools:
    """Return whether each value differs from the one before."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def first_places(codes: Ints, size: int) -> Ints:
    """Return where each of `size` codes first occurs, or `len(codes)` if it never does."""
    places = np.full(size, len(codes))
    np.minimum.at(places, codes, np.arange(len(codes)))
    return places


def total_by(codes: Ints, values: Floats | Bools, size: int) -> Floats:
    """Return the sum of the values for each of `size` codes."""
    return np.bincount(codes, values, size).astype(float, copy=False)


def has_opposite(customer: Ints, amount: Floats, among: Bools) -> Bools:
    """Return the rows whose customer has, `among` some rows, the negative of their amount."""
    if not among.any():
        return among
    pairs = pd.MultiIndex.from_arrays([customer, amount])
    return pairs.isin(pd.MultiIndex.from_arrays([customer[among], -amount[among]]))


@dataclass(frozen=True, eq=False, kw_only=True)
class ByPeriod(Log):
    """A log with each order moved to the day of its customer's first in the same period."""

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
