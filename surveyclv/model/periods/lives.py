"""The lives that each record allows. Times are in periods ago, and 0 is the latest period.

A life is a first period, a last purchase and a last period as a customer. Its chance is that of
its purchases times that of its stay, since the two tendencies are independent.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import binom

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.customers import Customers, Recruited

WHENEVER = -1


class Lives(NamedTuple):
    """Sets of lives that differ only in when they began, in the order of their records."""

    row: Ints
    weight: Floats
    """The patterns of purchases that each set stands for, times the share its row allows."""
    began_min: Floats
    began_max: Floats
    """The bounds of the first period. A fractional bound allows that share of a period."""
    last: Ints
    left: Ints
    """The last period as a customer. Those at 0 have not left, and `WHENEVER` stands for all."""
    bought: Ints
    missed: Ints
    """The periods, after the first, that the record shows with a purchase and without one."""

    def take(self, chosen: Ints | Bools) -> Lives:
        taken: list[Any] = [values[chosen] for values in self]
        return Lives(*taken)


def lives_of(
    c: Customers, periods: Callable[[Floats], Floats], is_contract: bool, is_free: Bools
) -> Lives:
    """Return the lives of customers in whole periods. `periods` converts their days.

    A row that `is_free` allows any life, so all of its lives are given as one.
    """
    first_min, first_max = periods(c.first_min), periods(c.first_max)
    last_min, last_max = periods(c.last_min), np.minimum(periods(c.latest_max), first_max)
    window = np.where(c.has_count, periods(c.counted_days).round(), 0)
    # Their first recorded purchase was the first ever, or else that came before the records.
    is_new_or_old = (c.first_unrecorded == 1) & c.has_count
    newest_max = np.where(is_new_or_old, first_min + 1, first_max)

    row, last = spread(last_min, last_max * ~is_free)
    # From this age on, the purchases that a record shows are the same whenever they began.
    old = np.full(len(row), np.inf) if is_contract else np.maximum(window[row], last + 1)
    pair, began = spread(np.maximum(first_min[row], last), np.minimum(newest_max[row], old))
    own, since = row[pair], began - last[pair]
    # One purchase, or payments on a cycle, put both dates at the same point within a period.
    share = np.where(
        is_contract | (since == 0),
        overlap(
            last[pair],
            np.maximum(last_min[own], first_min[own] - since),
            np.minimum(last_max[own], newest_max[own] - since),
        ),
        overlap(last[pair], last_min[own], last_max[own])
        * overlap(began, first_min[own], newest_max[own]),
    )
    older = np.flatnonzero(np.maximum(old, first_min[row]) < first_max[row])
    theirs = row[older]
    row, last, weight, began_min, began_max = map(
        np.concatenate,
        [
            (own, theirs),
            (last[pair], last[older]),
            (share, overlap(last[older], last_min[theirs], last_max[theirs])),
            (began, np.maximum(old[older], first_min[theirs])),
            (began + 1, first_max[theirs]),
        ],
    )
    if is_contract:
        weight = weight * overlap(began - last + 1, c.count_min[row], c.count_max[row] + 1)
        lives = Lives(row, weight, began_min, began_max, last, last, 0 * last, 0 * last)
    else:
        # An exact record has the chance of its own pattern, as the papers do.
        is_pattern = (c.count_min == c.count_max) & (periods(c.last_max) <= last_min + 1)
        is_pattern &= (newest_max <= first_min + 1) | (first_min >= window)
        dated = Lives(row, weight, began_min, began_max, last, last, last, last)
        lives = _with_silence(_with_purchases(dated, c, window[row], is_pattern))
    free = np.flatnonzero(is_free)
    none = 0 * free
    whole = (free, none + 1.0, first_min[free], first_max[free], none, none + WHENEVER, none, none)
    every: list[Any] = list(map(np.concatenate, zip(lives, whole, strict=True)))
    lives = Lives(*every)
    is_allowed = (lives.left == 0) | (c.recruited[lives.row] != Recruited.CURRENT)
    kept = np.flatnonzero(is_allowed & (lives.weight > 0))
    return lives.take(kept[lives.row[kept].argsort(kind="stable")])


def spread(low: Floats | Ints, high: Floats | Ints) -> tuple[Ints, Ints]:
    """Return every whole period that overlaps each range, after the place of that range."""
    start = np.floor(low).astype(int)
    count = np.where(high > low, np.ceil(high) - start, 0).astype(int)
    place = np.repeat(np.arange(len(count)), count)
    return place, np.arange(len(place)) + (start - count.cumsum() + count)[place]


def overlap(period: Ints, low: Floats, high: Floats) -> Floats:
    """Return the share of each period that lies in a range."""
    return np.maximum(np.minimum(period + 1, high) - np.maximum(period, low), 0)


def _with_purchases(lives: Lives, c: Customers, window: Floats, is_pattern: Bools) -> Lives:
    """Return the lives up to their last purchase, once for each count that their rows allow."""
    is_first_counted = lives.began_min < window
    is_repeat = lives.began_min > lives.last
    # The periods that the count covers, after the first and up to the last purchase.
    covered = np.maximum(np.minimum(lives.began_min, window) - lives.last, 0)
    fewest = np.maximum(c.count_min[lives.row] - is_first_counted, covered > 0)
    most = np.minimum(c.count_max[lives.row] - is_first_counted, covered)
    place, count = spread(fewest, most + 1)
    lives, covered = lives.take(place), covered[place].astype(int)
    patterns = binom(np.maximum(covered - 1, 0), np.maximum(count - 1, 0))
    return lives._replace(
        weight=lives.weight * np.where(is_pattern[lives.row], 1, patterns),
        bought=np.maximum(count, is_repeat[place]),
        missed=covered - count,
    )


def _with_silence(lives: Lives) -> Lives:
    """Return each life once for each period, from its last purchase on, after which it may end."""
    place, left = spread(0 * lives.last, lives.last + 1)
    lives = lives.take(place)
    return lives._replace(left=left, missed=lives.missed + lives.last - left)
