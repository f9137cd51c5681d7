"""The days on which nobody could buy."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from surveyclv.arrays import ONE_DAY, Bools, Floats, Real
from surveyclv.data.audit import Audit


@dataclass(frozen=True)
class Closures:
    stretches: tuple[str, ...]
    """Such as "2020-03-23..2020-06-14", with both days included. They are in order, and apart."""
    today: str
    """The as-of date, in ISO form. Times count from the end of that day."""

    @classmethod
    def of(cls, audit: Audit | None) -> Closures | None:
        """Return the closures that an input was read with, if any."""
        if not (audit and audit.closed and audit.as_of):
            return None
        return cls(audit.closed, audit.as_of.isoformat())

    def on(self, day: date | None) -> Closures:
        """Return the same closures, with now at the end of another day."""
        return replace(self, today=day.isoformat()) if day else self

    @cached_property
    def edges(self) -> Floats:
        """Each closure's start and end in turn, in days from now. Past ones are negative."""
        days = np.array([each.split("..") for each in self.stretches], "M8[D]")
        return ((days - np.datetime64(self.today, "D")) / ONE_DAY - [1, 0]).ravel()

    @property
    def is_sound(self) -> bool:
        try:
            return len(self.edges) == 2 * len(self.stretches) and all(np.diff(self.edges) > 0)
        except ValueError:
            return False


def within(times: Real, edges: Floats) -> Floats:
    """Return the closed time up to each of `times`. `edges` alternate starts and ends."""
    return np.interp(times, edges, np.append(0, np.diff(edges)[::2].cumsum()).repeat(2)[1:-1])


def open_days(stretches: tuple[str, ...], first: date, count: int) -> Bools:
    """Return whether the business was open on each of `count` days from `first`."""
    closed, days = Closures(stretches, first.isoformat()), np.arange(float(count))
    return open_share(closed if stretches else None, -days, 1 - days) > 0


def open_share(closed: Closures | None, recent: Floats, distant: Floats) -> Floats:
    """Return the share of each period, given in days ago, in which people could buy."""
    if closed is None:
        return np.ones(len(recent))
    shut = within(-recent, closed.edges) - within(-distant, closed.edges)
    return 1 - shut / (distant - recent)
