"""The ages that each customer's record allows, cut so that no edge of an answer lies inside."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.customers import Customers


@dataclass(frozen=True)
class Ages:
    """Days since the first purchase, from `low` to `high`. Equal bounds mean exact."""

    rows: Ints
    low: Floats
    high: Floats
    edge: Floats
    """The nearest edge of an answer at or below `low`, near which chances change fastest."""
    is_unrecorded: Bools
    is_before_records: Bools

    @property
    def are_ranges(self) -> bool:
        """Whether these ages are ranges. `ages_of` never mixes ranges with exact ages."""
        return bool(self.high[0] > self.low[0])

    @property
    def middle(self) -> Floats:
        return self.low if self.low is self.high else (self.low + self.high) / 2

    def take(self, chosen: Ints | slice) -> Ages:
        return Ages(*(values[chosen] for values in vars(self).values()))


def ages_of(customers: Customers, cuts: tuple[float, ...] = ()) -> Iterator[Ages]:
    """Yield the exact ages, and then the ranges, which are also cut at `cuts`."""
    low, high, last = customers.first_min, customers.first_max, customers.last_min
    is_unrecorded = customers.first_unrecorded == 1
    has_exact_last = last == customers.last_max
    # Their first recorded purchase was the first ever, or else that came before the records.
    is_new_or_old = is_unrecorded & has_exact_last
    is_exact = (low == high) | is_new_or_old
    # With an exact last purchase and a banded first, a one-time buyer's age is exact too.
    is_pinned = ~is_exact & has_exact_last & (low <= last) & (last < high)

    def ages(rows: Ints, low: Floats, high: Floats, edge: Floats) -> Ages:
        is_old = is_unrecorded[rows] & (low >= customers.counted_days[rows])
        return Ages(rows, low, high, edge, is_unrecorded[rows], is_old)

    if (rows := np.flatnonzero(is_exact | is_pinned)).size:
        days = np.where(is_pinned, last, low)[rows]
        yield ages(rows, days, days, days)

    low = np.where(is_new_or_old, customers.counted_days, low)
    if (rows := np.flatnonzero(low < high)).size:
        banded = customers.take(rows)
        edges = np.column_stack([banded.last_min, banded.latest_max, banded.counted_days])
        piece, start, stop = split(low[rows], high[rows], edges, cuts)
        edge = np.where(edges[piece] <= start[:, None], edges[piece], 0).max(axis=1)
        yield ages(rows[piece], start, stop, edge)


def split(
    low: Floats, high: Floats, own_cuts: Floats, cuts: tuple[float, ...]
) -> tuple[Ints, Floats, Floats]:
    """Return the row, start and stop of each piece, when ranges are cut at all that they hold."""
    low, high = low[:, None], high[:, None]
    every = np.hstack([own_cuts, np.broadcast_to(cuts, (len(low), len(cuts)))])
    edges = np.sort(np.hstack([low, every.clip(low, high), high]))
    row, piece = np.nonzero(edges[:, 1:] > edges[:, :-1])
    return row, edges[row, piece], edges[row, piece + 1]
