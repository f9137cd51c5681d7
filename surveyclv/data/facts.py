"""What is known of each customer's purchases, and which histories that allows."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from surveyclv.arrays import Bools, Floats, is_constant


class Recruited(IntEnum):
    """Who could have answered."""

    LIST = 0
    """Everyone who ever bought. Records are of this kind too."""
    CURRENT = 1
    """Those who still buy."""
    PURCHASE = 2
    """People as they bought, so each in proportion to how often they do."""


TIMES = ("first_min", "first_max", "last_min", "last_max", "counted_days", "screened_days")
UNKNOWN = {
    "repeat": np.nan,
    "count_min": 0.0,
    "count_max": np.inf,
    "counted_days": np.inf,
    "screened_days": np.inf,
    "spend_min": np.nan,
    "spend_max": np.nan,
    "spend_count": np.nan,
    "spend_first": np.nan,
    "spend_days": 0.0,
    "pace": np.nan,
    "pace_min": 0.0,
    "pace_max": np.inf,
    "recruited": float(Recruited.LIST),
    "volunteered": np.nan,
    "answered": 0.0,
    "first_unrecorded": 0.0,
    "notice": 0.0,
    "weight": 1.0,
    "buying_offset": 0.0,
    "leaving_offset": 0.0,
}


@dataclass(frozen=True, eq=False, repr=False)
class Facts:
    """One array for each fact.

    Times are days before the as-of date. Equal bounds mean exact; otherwise a time or an amount
    lies in [min, max), and a count in [min, max].

    Whoever answered as they bought is described as they were just before that purchase: the last
    purchase and the count leave it out, and `repeat` says whether they had bought before. A
    first-timer has `repeat` 0 and both dates exactly 0.
    """

    first_min: Floats
    first_max: Floats
    """The first purchase ever. Always finite: if not asked, from 0 to the business's age."""
    last_min: Floats
    last_max: Floats
    """The latest purchase, which for a one-time buyer is the first. Infinite if open-ended."""
    repeat: Floats
    """Bought more than once: 1 for yes, 0 for no, NaN if not known."""
    count_min: Floats
    count_max: Floats
    """Purchases in the last `counted_days`, the first included if it falls in that time."""
    counted_days: Floats
    """How far back the count reaches: a survey's period or a log's length. Infinite for all."""
    screened_days: Floats
    """Only those who bought within this time could be in the data. Infinite for no such rule."""
    spend_min: Floats
    spend_max: Floats
    """Average spend on one purchase. NaN if not known."""
    spend_count: Floats
    """In a log, the repeat purchases that spend averages over; at 0, spend is the first's."""
    spend_first: Floats
    """In a log, the net amount of the first purchase. NaN if that is not on record."""
    spend_days: Floats
    """The period that a stated spend covers. 0 for one purchase, and infinite for all."""
    pace: Floats
    """Purchases a year that an answer to "how often?" states. NaN if it is vague or open-ended."""
    pace_min: Floats
    pace_max: Floats
    """The paces, in [min, max) a year, for which that answer is the nearest on its ladder."""
    recruited: Floats
    """A value of `Recruited`."""
    volunteered: Floats
    """1 for people who chose to join a mailing list, 0 for a fair sample, NaN if nobody said."""
    answered: Floats
    """Days from the response, from which this row's times count back, to the as-of date."""
    first_unrecorded: Floats
    """1 where `first_min` is only the first purchase in a log that began `counted_days` ago.

    The first ever is then either that one, or an unrecorded one up to `first_max` days ago.
    """
    notice: Floats
    """1 for a subscriber who has paid for the current period, and has cancelled since."""
    weight: Floats
    buying_offset: Floats
    leaving_offset: Floats
    """What a fit's effects add to the logarithm of each rate, for a customer such as this."""

    @property
    def offsets(self) -> Floats | None:
        """The offsets of buying and of leaving as two rows, unless all are 0."""
        both = self.buying_offset, self.leaving_offset
        is_zero = all(not each[: 1 if is_constant(each) else None].any() for each in both)
        return None if is_zero else np.array(both)

    @property
    def origins(self) -> dict[str, Bools]:
        """Who came into the sample in each way that anyone did, by its name in plain words."""
        is_buying, is_volunteer = self.recruited == Recruited.PURCHASE, self.volunteered == 1
        every = {
            "asked at the till": is_buying,
            "from the mailing list": is_volunteer & ~is_buying,
            "who were invited": ~is_volunteer & ~is_buying,
        }
        return {name: rows for name, rows in every.items() if (rows * self.weight).any()}

    @property
    def latest_max(self) -> Floats:
        """The longest ago that the last purchase can be, by the answer and by any screen."""
        return np.minimum(self.last_max, self.screened_days)

    @property
    def has_first(self) -> Bools:
        """Whether the first purchase was asked, and so is not just any time since the opening."""
        oldest = self.first_max + self.answered
        is_younger = [ages < ages.max(initial=0) - 1 for ages in (oldest, self.first_max)]
        return (self.first_min > 0) | np.logical_and(*is_younger) | (self.first_max == 0)

    @property
    def has_last(self) -> Bools:
        return (self.last_min > 0) | np.isfinite(self.last_max)

    @property
    def has_exact_dates(self) -> Bools:
        return (self.first_min == self.first_max) & (self.last_min == self.last_max)

    @property
    def is_dated(self) -> Bools:
        """Whether the dates are exact, or the first is and none has followed in the records."""
        is_dormant = (self.last_min == self.counted_days) & np.isinf(self.last_max)
        return (self.first_min == self.first_max) & ((self.last_min == self.last_max) | is_dormant)

    @property
    def has_count(self) -> Bools:
        return (self.count_min > 0) | np.isfinite(self.count_max)

    @property
    def has_pace(self) -> Bools:
        return (self.pace_min > 0) | np.isfinite(self.pace_max)

    @property
    def may_be_first_timer(self) -> Bools:
        """Whether each respondent may have answered at their first purchase."""
        is_new = (self.first_min == 0) & (self.last_min == 0) & (self.repeat != 1)
        return is_new & (self.recruited == Recruited.PURCHASE)

    @property
    def earlier_repeat(self) -> Floats:
        """`repeat`, not counting any purchase at which they answered."""
        is_buying = self.recruited == Recruited.PURCHASE
        return np.where(is_buying, np.nan, self.repeat) if is_buying.any() else self.repeat

    @property
    def may_have_history(self) -> Bools:
        """Whether each customer may have bought before any purchase at which they answered."""
        return (self.recruited != Recruited.PURCHASE) | ((self.repeat != 0) & (self.first_max > 0))

    @property
    def may_be_one_time(self) -> Bools:
        """Whether the dates allow the first purchase and the last to be one and the same."""
        day = np.maximum(self.first_min, self.last_min)
        return _holds(self.first_min, self.first_max, day) & _holds(
            self.last_min, self.last_max, day
        )

    @property
    def may_be_repeat(self) -> Bools:
        """Whether the dates allow a purchase after the first."""
        return self.last_min < self.first_max

    @property
    def is_possible(self) -> Bools:
        """Whether some history fits the dates and `repeat`. Readers leave the others out."""
        as_repeat = self.may_be_repeat & (self.earlier_repeat != 0)
        fits = (as_repeat | self._passes_as_one_time) & (self.last_min < self.screened_days)
        return (fits & self.may_have_history) | self.may_be_first_timer

    @property
    def has_possible_count(self) -> Bools:
        """Whether some history fits the count as well as the dates and `repeat`."""
        window, last_max = self.counted_days, self.latest_max
        first_before = (self.first_min >= window) | (self.first_max > window)
        last_before = (self.last_min >= window) | (last_max > window)
        none = (self.count_min == 0) & first_before & last_before
        one = (self.count_min <= 1) & (self.count_max >= 1)
        once = one & (np.maximum(self.first_min, self.last_min) < window)
        again = (self.last_min < window) & (self.count_max >= 2 - first_before)
        as_repeat = self.may_be_repeat & (self.earlier_repeat != 0) & (again | none)
        fits = as_repeat | (self._passes_as_one_time & (once | none))
        return (fits & self.may_have_history) | (self.may_be_first_timer & (self.count_min == 0))

    @property
    def _passes_as_one_time(self) -> Bools:
        is_recent = self.first_min < self.screened_days
        return self.may_be_one_time & (self.earlier_repeat != 1) & is_recent


def _holds(low: Floats, high: Floats, day: Floats) -> Bools:
    return (day == low) | ((low < day) & (day < high))
