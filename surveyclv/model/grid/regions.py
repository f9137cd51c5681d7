"""The histories that a record allows, as boxes in the times since the first and last purchase."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.model.ages import Ages, ages_of, split


class Kind(IntEnum):
    ANYONE = 0
    """Nothing is known but the age."""
    ONCE = 1
    AGAIN = 2


@dataclass(frozen=True)
class Regions:
    """Days back from a response. Equal bounds mean exact, and then a chance is a density."""

    kind: Ints
    first_low: Floats
    first_high: Floats
    edge: Floats
    last_low: Floats
    last_high: Floats
    """The longest ago that the last purchase can be, unless the first is more recent."""
    window: Floats
    fewest: Floats
    most: Floats
    """Repeat purchases in the window. 1 and infinity where they were not counted."""
    answered: Floats
    entered: Floats
    """The first of several purchases in the window, where the record dates it. Otherwise 0."""
    reach: Floats
    """The share of the window that the count really covers, where dates are misremembered."""

    def __len__(self) -> int:
        return len(self.kind)

    @property
    def is_counted(self) -> Bools:
        return (self.fewest > 1) | np.isfinite(self.most)

    @property
    def last_middle(self) -> Floats:
        return (self.last_low + np.minimum(self.last_high, self.first_high)) / 2

    def take(self, chosen: Ints | Bools | slice) -> Regions:
        return Regions(*(values[chosen] for values in vars(self).values()))

    def timed(self, weeks: Callable[[Floats, Floats], Floats]) -> Regions:
        """Return the regions with each time converted by `weeks`, given its response's day."""
        times: tuple[str, ...] = (
            "first_low",
            "first_high",
            "edge",
            "last_low",
            "last_high",
            "window",
        )
        times += ("entered",)
        converted = weeks(np.array([getattr(self, name) for name in times]), self.answered)
        return Regions(**(vars(self) | dict(zip(times, converted, strict=True))))

    def distinct(self) -> tuple[Regions, Ints]:
        """Return the distinct regions, and each region's index among them."""
        table = np.column_stack(list(vars(self).values()))
        rows = table.view(f"V{table.strides[0]}").ravel()
        _, chosen, places = np.unique(rows, return_index=True, return_inverse=True)
        return self.take(chosen), places


def regions_of(
    customers: Customers, first_cuts: tuple[float, ...], last_cuts: tuple[float, ...]
) -> tuple[Regions, Ages]:
    """Return every region of every record, and the ages of each, whose `rows` say whose it is."""
    parts = [
        part
        for ages in ages_of(customers, (*first_cuts, *last_cuts))
        for part in _regions(customers.take(ages.rows), ages, last_cuts)
    ]
    regions, ages = (
        map(np.concatenate, zip(*(vars(part[side]).values() for part in parts), strict=True))
        for side in (0, 1)
    )
    return Regions(*regions), Ages(*ages)


def _regions(
    own: Customers, ages: Ages, last_cuts: tuple[float, ...]
) -> Iterator[tuple[Regions, Ages]]:
    T, low, high, window = ages.middle, own.last_min, own.latest_max, own.counted_days
    is_first_counted = window > T
    fewest = np.maximum(own.count_min - is_first_counted, 0)
    most = own.count_max - is_first_counted
    is_telling = (fewest > 0) | np.isfinite(most)

    def made(kind: Kind, rows: Ints, **facts: Floats) -> tuple[Regions, Ages]:
        chosen, every = ages.take(rows), np.ones(len(rows))
        plain = {"last_low": chosen.low, "last_high": chosen.high, "window": every * np.inf}
        plain |= {"fewest": every, "most": every * np.inf, "answered": own.answered[rows]}
        plain |= {"entered": 0 * every, "reach": every}
        kinds = np.full(len(rows), kind)
        return Regions(kinds, chosen.low, chosen.high, chosen.edge, **(plain | facts)), chosen

    is_anyone = (low == 0) & (high > T) & np.isnan(own.repeat) & ~is_telling
    is_anyone &= not last_cuts or T == 0
    yield made(Kind.ANYONE, np.flatnonzero(is_anyone))

    may_be_first = (low == T) | ((low < T) & (high > T))
    once = may_be_first & (own.repeat != 1) & (fewest == 0) & (most >= 0)
    yield made(Kind.ONCE, np.flatnonzero(once & ~is_anyone))

    again = (own.repeat != 0) & (low < T) & (most >= 0) & ~is_anyone
    dated, banded = np.flatnonzero(again & (low == high)), np.flatnonzero(again & (low < high))
    cut = np.where(is_telling, window, 0)[banded, None]
    piece, start, stop = split(low[banded], np.minimum(high, ages.high)[banded], cut, last_cuts)
    rows = np.concatenate([dated, banded[piece]])
    start, stop = np.concatenate([low[dated], start]), np.concatenate([low[dated], stop])
    is_inside = (start < window[rows]) & is_telling[rows]
    fits = np.where(is_inside, most[rows] >= 1, fewest[rows] == 0)
    rows, is_inside = rows[fits], is_inside[fits]
    is_counted = is_inside & ((fewest[rows] > 1) | np.isfinite(most[rows]))
    yield made(
        Kind.AGAIN,
        rows,
        last_low=start[fits],
        last_high=stop[fits],
        window=np.where(is_counted & ~is_first_counted[rows], window[rows], np.inf),
        fewest=np.where(is_counted, np.maximum(fewest[rows], 1), 1),
        most=np.where(is_counted, most[rows], np.inf),
        entered=np.where(ages.is_before_records & (fewest > 1), own.first_min, 0)[rows],
    )
