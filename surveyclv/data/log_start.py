"""Whether a log begins with its business, or after it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.options import option

# A late log that begins this many days after the fitted one keeps its own start. It is assumed.
_SAME_START = 60
# Assumed. The chance below which an extract of whole histories is not taken to begin so late.
_BY_CHANCE = 1e-4


@dataclass(frozen=True)
class LogStart:
    """A log's first day and its business's opening, which a fit applies to other logs."""

    start: date
    opened: date | None
    """The day on which the business opened. None where the log is complete."""

    @classmethod
    def of(cls, customers: Customers) -> LogStart | None:
        history, as_of = customers.history, customers.as_of
        if not (history and as_of):
            return None
        ages = customers.first_max[customers.first_unrecorded == 1]
        opened = as_of - timedelta(round(ages.max())) if len(ages) else None
        return cls(as_of - timedelta(history.recorded_days - 1), opened)

    def applied_to(self, customers: Customers) -> Customers:
        """Return another log's customers, read as the fitted log's were."""
        history, as_of = customers.history, customers.as_of
        if not (history and as_of) or LogStart.of(customers) == self:
            return customers
        days, is_late = (as_of - self.start).days + 1, customers.first_unrecorded == 1
        # A longer log knows more. So does a shorter one that plainly begins in mid-stream.
        if history.recorded_days > days or (
            is_late.any() and history.recorded_days < days - _SAME_START
        ):
            return customers
        if self.opened is None:
            return as_complete(customers, history.is_first_guessed & is_late)
        rows = history.is_first_guessed & (customers.first_min < days)
        return as_late(customers, rows, days, (as_of - self.opened).days)


def refuse_cut(source: str, waited: Floats, start: date) -> None:
    """Refuse a log whose customers are first seen, `waited` days after `start`, too suddenly.

    They are all new, or their older orders are cut off, and only the owner can say which. A few
    customers picked from the whole log begin late too, but as far apart as they are late.
    """
    earliest = np.sort(waited)[:10]
    if (1 - earliest[0] / (earliest[-1] + 1)) ** (len(earliest) - 1) < _BY_CHANCE:
        day = start + timedelta(int(earliest[0]))
        raise InputError(
            f"{source} begins on {day}, but the log that it follows began on {start}. Without "
            "their older orders, customers would pass for new, so export the whole history. If "
            f"there is no more, give {option('records_start', day)}, and {option('opened')} with "
            f"the day that the business opened, or with {day} if these customers are all new."
        )


def as_late(customers: Customers, rows: Bools, recorded_days: float, age: float) -> Customers:
    """Return the customers with `rows` left-censored, in a business `age` days old."""

    def where(value: float, name: str) -> Floats:
        return np.where(rows, value, getattr(customers, name))

    late = customers.changed(
        first_max=where(age, "first_max"),
        first_unrecorded=where(1, "first_unrecorded"),
        repeat=np.where(rows & (customers.count_max == 1), np.nan, customers.repeat),
        counted_days=where(recorded_days, "counted_days"),
        screened_days=where(recorded_days, "screened_days"),
    )
    return replace(late, first_max_inferred=rows)


def as_complete(customers: Customers, rows: Bools) -> Customers:
    """Return the customers with the first recorded purchase of `rows` as their first ever."""
    complete = customers.changed(
        first_max=np.where(rows, customers.first_min, customers.first_max),
        first_unrecorded=customers.first_unrecorded * ~rows,
        repeat=np.where(rows, customers.count_max > 1, customers.repeat),
        counted_days=np.where(rows, np.inf, customers.counted_days),
        screened_days=np.where(rows, np.inf, customers.screened_days),
    )
    return replace(complete, first_max_inferred=None)
