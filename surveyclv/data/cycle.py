"""The period in which customers give or pay at most once."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from surveyclv.arrays import Ints
from surveyclv.options import option
from surveyclv.units import MONTH

PERIOD_MONTHS = {"year": 12, "quarter": 3, "month": 1}


@dataclass(frozen=True)
class Cycle:
    """Periods count back from the as-of date, and the latest is period 0."""

    months: int
    is_contract: bool = False
    """Whether customers pay in every period until they cancel."""
    grace_days: int = 0
    """The days by which a renewal can be overdue without counting as a cancellation."""
    are_donors: bool = False

    @property
    def name(self) -> str:
        return next(name for name, months in PERIOD_MONTHS.items() if months == self.months)

    @property
    def days(self) -> float:
        return self.months * MONTH

    def note(self, is_optional: bool) -> str:
        """Return the sentences that tell a user of this reading."""
        found = f"A purchase is a {self.name} in which someone bought, however often."
        if self.are_donors:
            found = f"A gift is a {self.name} in which someone gave, however often."
        if self.is_contract:
            found = (
                f"These are read as subscriptions, with a payment every {self.name} until they end."
            )
        return found + f" For purchases on any day, give {option('period', 'none')}." * is_optional

    def edges(self, as_of: date | None, days: float) -> Ints:
        """Return how many days ago each period ends, for enough periods to go past `days`."""
        periods = np.arange(int(days / self.days) + 3)
        if as_of is None:
            return np.floor(periods * self.days).astype(int)
        tomorrow = np.datetime64(as_of + timedelta(1))
        return (tomorrow - months_later(tomorrow, -self.months * periods)).astype(int)

    def moved(self, as_of: date, periods: int) -> date:
        """Return the last day of the period that is `periods` after the one ending `as_of`."""
        tomorrow = np.datetime64(as_of + timedelta(1))
        moved: date = months_later(tomorrow, self.months * periods).item()
        return moved - timedelta(1)


def months_later(days: np.ndarray | np.datetime64, months: Ints | int) -> np.ndarray:
    """Return the same day of a later month, or that month's last if it has no such day."""
    month = days.astype("M8[M]")
    first, following = ((month + months + step).astype("M8[D]") for step in (0, 1))
    return np.minimum(first + (days - month.astype("M8[D]")), following - 1)
