"""Collapse customers with the same record, so that work grows with distinct histories."""

from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.arrays import Ints
from surveyclv.customers import Customers

_SCORED_FACTS = (
    "first_min",
    "first_max",
    "last_min",
    "last_max",
    "repeat",
    "count_min",
    "count_max",
    "counted_days",
    "screened_days",
    "first_unrecorded",
)
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def distinct(customers: Customers) -> tuple[Customers, Ints]:
    """One customer of each record, carrying the weight of all, and each customer's place there.

    They come in the order of a 64-bit hash, which is as good as random but owes nothing to the
    order of the input.
    """
    key = np.zeros(len(customers), np.uint64)
    for name in _SCORED_FACTS:
        bits = np.asarray(getattr(customers, name), float).view(np.uint64)
        if bits.strides[0] and bits.min() != bits.max():
            key ^= bits
            key ^= key >> np.uint64(32)
            key *= _ODD_MULTIPLIER
    codes, keys = pd.factorize(key)
    rank = np.empty(len(keys), np.intp)
    rank[keys.argsort()] = np.arange(len(keys))
    places = rank[codes]
    example = np.empty(len(keys), np.intp)
    example[places] = np.arange(len(customers))
    return replace(customers.take(example), weight=np.bincount(places, customers.weight)), places
