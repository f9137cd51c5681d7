"""The day of every purchase in a log, which a summary of it cannot show."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints

MOST_FOLLOWED = 40_000
"""Of a log with more customers, about this many are followed, picked by a hash of their IDs."""


@dataclass(frozen=True, eq=False)
class PurchaseLog:
    """One entry for each day on which a customer bought, by customer and then by date."""

    buyer: Ints
    """The buyer's index among the customers."""
    days_ago: Ints
    amount: Floats | None
    """The amount before refunds. NaN for an unknown one, and None if the log has none."""
    recorded_days: int
    """The days that the log covers."""
    is_followed: Bools
    """For each customer, whether their purchases are here."""
    is_first_guessed: Bools
    """For each customer, whether nothing but the log itself says when they first bought."""
    surge: float = 0.0
    """The evidence, from 0 to 1, that the log's first weeks are crowded with older customers."""

    def take(self, rows: Ints | Bools | slice) -> PurchaseLog:
        """Return the log of some of the customers. One who is taken twice is followed once."""
        chosen = np.arange(len(self.is_followed))[rows]
        place = np.full(len(self.is_followed), -1)
        place[chosen] = np.arange(len(chosen))
        buyer = place[self.buyer]
        order = np.flatnonzero(buyer >= 0)
        order = order[buyer[order].argsort(kind="stable")]
        is_followed = self.is_followed[chosen] & (place[chosen] == np.arange(len(chosen)))
        return PurchaseLog(
            buyer[order],
            self.days_ago[order],
            None if self.amount is None else self.amount[order],
            self.recorded_days,
            is_followed,
            self.is_first_guessed[chosen],
            self.surge,
        )

    @property
    def is_first(self) -> Bools:
        """Marks each customer's earliest purchase on record."""
        return np.diff(self.buyer, prepend=-1) != 0

    @property
    def first_recorded(self) -> Floats:
        """The days since each customer's earliest purchase on record, or NaN."""
        first = np.full(len(self.is_followed), np.nan)
        first[self.buyer[self.is_first]] = self.days_ago[self.is_first]
        return first

    def count(self, purchases: Bools) -> Ints:
        """Return how many of the marked purchases each customer made."""
        return np.bincount(self.buyer[purchases], minlength=len(self.is_followed))
