"""Collapse customers with the same record, or nearly, so that work grows with distinct ones."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints, is_constant
from surveyclv.data.customers import TIMES, Customers
from surveyclv.units import WEEK

_COUNTS = ("count_min", "count_max")
_DESIGN = ("first_unrecorded", "recruited", "volunteered", "answered")
_FLAGS = ("repeat", *_DESIGN, "pace_min", "pace_max", "notice")
_OFFSETS = ("buying_offset", "leaving_offset")
_FACTS = TIMES + _COUNTS + _FLAGS + _OFFSETS
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_NEVER = 1e12


def distinct(customers: Customers) -> tuple[Customers, Ints]:
    """Return the distinct records with summed weights, and each customer's index in them."""
    customers = _compact(customers)
    return _grouped(customers, _varying(customers, _FACTS))


def pooled(customers: Customers, spread: float) -> tuple[Customers, Ints]:
    """Return pools of records within a share `spread` of each other, and each one's pool.

    A pool is at its members' mean. Errors on either side of that cancel, so a sum over the pools
    is off by only about spread² / 12 of its curvature. Periods have no mean, so a pool has those
    of one member.
    """
    pools, places = _grouped(customers, _likenesses(customers, spread))

    def mean(name: str) -> Floats:
        # Averaging the distance from one member keeps a shared value exact to the last digit.
        values, member = (np.minimum(getattr(each, name), _NEVER) for each in (customers, pools))
        shift = np.bincount(places, (values - member[places]) * customers.weight) / pools.weight
        return getattr(pools, name) + (shift.round() if name in _COUNTS else shift)

    averaged = _OFFSETS if customers.cycle else TIMES + _COUNTS + _OFFSETS
    columns = {name: getattr(customers, name) for name in averaged}
    names = {id(values): name for name, values in columns.items() if not is_constant(values)}
    means = {array: mean(name) for array, name in names.items()}
    changes: dict[str, Any] = {
        name: means[id(values)] for name, values in columns.items() if id(values) in means
    }
    return replace(pools, **changes), places


def pooled_to(customers: Customers, most: int) -> tuple[Customers, Ints]:
    """Return the finest pools of which there are at most `most`, as far as pooling can go."""
    places: Ints = np.arange(len(customers))
    pools, spread = customers, 0.03
    if customers.cycle and customers.offsets is not None:  # Effects need exact periods.
        return pooled(customers, spread) if len(customers) > most else (pools, places)
    while len(pools) > most and spread < 10:
        pools, places = pooled(customers, spread)
        # The number of pools falls about as the square of the spread.
        spread *= max((len(pools) / most) ** 0.4, 1.15)
    return pools, places


def _likenesses(customers: Customers, spread: float) -> Iterator[Floats]:
    """Yield the columns on which the members of a pool agree."""

    def size(values: Floats, unit: float) -> Floats:
        return np.floor(np.log1p(np.abs(values) / unit) / spread)

    last = customers.last_min
    yield size(last, WEEK / 2)
    for days in _varying(customers, ("first_min", "first_max", "last_max", "screened_days")):
        if days is not last:
            yield size(days - last, WEEK / 2)
    if np.isfinite(customers.counted_days).any():
        yield size(np.minimum(customers.counted_days, customers.first_min) - last, WEEK / 2)
    if customers.first_unrecorded.any():
        # Old customers' first orders crowd into the first weeks of a log.
        yield size(customers.counted_days - customers.first_min, WEEK * 4)
    for counts in _varying(customers, _COUNTS):
        yield np.minimum(counts, 2 / spread) + size(counts, 1.0)
    yield from _varying(customers, _FLAGS)
    for offsets in _varying(customers, _OFFSETS):
        yield np.floor(offsets / spread)

    # A mean of records whose times all come in one order is itself a record that can occur.
    order = np.zeros(len(customers), np.int32)
    times = {id(days): days for days in (getattr(customers, name) for name in TIMES)}
    for one, other in combinations(times.values(), 2):
        order *= 3
        order += (one > other).view(np.int8) + (one >= other)
    yield order.astype(float)


def _compact(customers: Customers) -> Customers:
    """Return equal facts as one array, and any that all share as one number."""
    facts: dict[str, Any] = {}
    for name in _FACTS:
        values = getattr(customers, name)
        bits = np.asarray(values, float).view(np.uint64)
        if is_constant(values) or (len(bits) and bits.min() == bits.max()):
            facts[name] = np.broadcast_to(values[:1], len(values))
        else:
            twins = (each for each in facts.values() if np.array_equal(each[:99], values[:99]))
            facts[name] = next((e for e in twins if e is values or (e == values).all()), values)
    return replace(customers, **facts, history=None)


def _varying(customers: Customers, names: tuple[str, ...]) -> Iterable[Floats]:
    """Return the facts that tell customers apart, with each array once."""
    columns = (getattr(customers, name) for name in names)
    return {id(values): values for values in columns if not is_constant(values)}.values()


def _grouped(customers: Customers, columns: Iterable[Floats]) -> tuple[Customers, Ints]:
    """Return groups with equal `columns`, in hash order, and each customer's group."""
    key = np.zeros(len(customers), np.uint64)
    for values in columns:
        key ^= np.asarray(values, float).view(np.uint64)
        key ^= key >> np.uint64(32)
        key *= _ODD_MULTIPLIER
    places, keys = pd.factorize(key, sort=True)
    example = np.empty(len(keys), np.intp)
    example[places] = np.arange(len(customers))
    weight = np.asarray(np.bincount(places, customers.weight), float)
    return replace(customers.take(example), weight=weight), places
