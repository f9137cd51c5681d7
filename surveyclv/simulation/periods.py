"""Customers who give or pay by the period, and the records that a business would have of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.cycle import PERIOD_MONTHS
from surveyclv.errors import InputError
from surveyclv.simulation.business import AS_OF, require_between
from surveyclv.simulation.records import MARK

PUBLISHED = {
    "bg-bb": {"alpha": 1.204, "beta": 0.75, "gamma": 0.657, "delta": 2.783},
    "subscription": {"alpha": 0.668, "beta": 3.806},
}
"""The donors of Fader, Hardie and Shang (2010), and the subscribers of Fader and Hardie (2007)."""
_MOST_CELLS = 200_000_000
_BANDS = {
    "Less than 3 months": 3,
    "3 to 6 months": 6,
    "6 to 12 months": 12,
    "1 to 2 years": 24,
    "2 to 4 years": 48,
    "More than 4 years": np.inf,
}


@dataclass(frozen=True, eq=False)
class Periodic:
    """Each customer's truth. Periods count from the opening, which begins period 0."""

    is_contract: bool
    period: str
    first: Ints
    left: Floats
    """The last period as a customer, which may be yet to come."""
    chance: Floats
    """The chance of buying in each period as a customer."""
    leaving: Floats
    bought: Bools
    """Whether each customer bought in each period, as (customers, periods)."""
    amount: Floats

    def __len__(self) -> int:
        return len(self.first)

    @property
    def alive(self) -> Bools:
        return self.left >= self.bought.shape[1] - 1

    @property
    def last(self) -> Ints:
        """The period of each one's latest purchase."""
        return self.bought.shape[1] - 1 - self.bought[:, ::-1].argmax(axis=1)

    def expected_purchases(self, periods: int) -> Floats:
        staying = (1 - self.leaving[:, None]) ** np.arange(1, periods + 1)
        return self.alive * self.chance * staying.sum(axis=1)

    def table(self, as_of: date = AS_OF, records_start: date | None = None) -> pd.DataFrame:
        """Return a 1 or a 0 for each period or, for subscribers, their two dates."""
        since, ends = self._since(as_of, records_start), self._days(as_of, 1) - pd.Timedelta(days=1)
        if self.is_contract:
            days = self._days(as_of, 0)
            cancelled = pd.Series(ends[self.last]).mask(self.alive)
            columns = {"start": days[self.first], "cancelled": cancelled, "amount": self.amount}
        else:
            names = self._names(as_of)[since:]
            columns = dict(zip(names, self.bought.T[since:].astype(int), strict=True))
        return self._frame(columns)[self.last >= since]

    def log(self, as_of: date = AS_OF, records_start: date | None = None) -> pd.DataFrame:
        """Return a row for each purchase, on its period's first day."""
        period, buyer = np.nonzero(self.bought.T)
        columns = {"date": self._days(as_of, 0)[period], "amount": self.amount[buyer]}
        frame = pd.DataFrame({"customer_id": buyer + 1, **columns, **MARK})
        return frame[period >= self._since(as_of, records_start)]

    def summary(self) -> pd.DataFrame:
        """Return the papers' summary."""
        columns = {"frequency": self.bought.sum(axis=1) - 1, "recency": self.last - self.first}
        return self._frame(columns | {"n": self.bought.shape[1] - 1 - self.first})

    def survey(self, as_of: date = AS_OF) -> pd.DataFrame:
        """Return each customer's first and last period or, for subscribers, answers in bands."""
        if not self.is_contract:
            names = np.array(self._names(as_of))
            return self._frame(
                {"first_purchase": names[self.first], "last_purchase": names[self.last]}
            )
        # Each began at some point within a period, and cancelled as a renewal fell due.
        phase, months = np.random.default_rng(0).random(len(self)), PERIOD_MONTHS[self.period]
        stayed = self.last - self.first + np.where(self.alive, phase, 0.999)
        since = self.bought.shape[1] - 2 - self.last + phase
        stays, ends = (
            np.array(list(_BANDS), object)[
                np.searchsorted(list(_BANDS.values()), each * months, "right")
            ]
            for each in (stayed, since)
        )
        return self._frame(
            {
                "How long have you subscribed, or did you?": stays,
                "When did you cancel?": np.where(self.alive, "I still subscribe", ends + " ago"),
            }
        )

    def opened(self, as_of: date = AS_OF) -> date:
        return self._days(as_of, 0)[0].date()

    def _days(self, as_of: date, later: int) -> pd.DatetimeIndex:
        """Return the first day of each period, or of one so many later."""
        tomorrow, months = pd.Timestamp(as_of) + pd.Timedelta(days=1), PERIOD_MONTHS[self.period]
        backs = range(self.bought.shape[1] - later, -later, -1)
        return pd.DatetimeIndex([tomorrow - pd.DateOffset(months=months * n) for n in backs])

    def _names(self, as_of: date) -> list[str]:
        last = pd.Period(as_of, self.period[0].upper())
        if last.end_time.date() != as_of:
            raise InputError(
                f"Periods are named by the calendar, so {as_of} must end a {self.period}."
            )
        return [str(last - back).replace("Q", " Q") for back in range(self.bought.shape[1])][::-1]

    def _since(self, as_of: date, records_start: date | None) -> int:
        return (
            int(self._days(as_of, 0).searchsorted(pd.Timestamp(records_start)))
            if records_start
            else 0
        )

    def _frame(self, columns: Mapping[str, object]) -> pd.DataFrame:
        return pd.DataFrame({"customer_id": np.arange(1, len(self) + 1), **columns, **MARK})


def simulate_periods(
    size: int,
    model: str = "bg-bb",
    params: Mapping[str, float] | None = None,
    *,
    period: str = "year",
    periods: int = 10,
    growth: float = 0.0,
    seed: int = 0,
) -> Periodic:
    """Return customers who came over so many periods. A yearly `growth` of -1 is one cohort."""
    values = PUBLISHED[model] | dict(params or {})
    if unknown := ", ".join(values.keys() - PUBLISHED[model].keys()):
        raise InputError(
            f"{model} has no parameter {unknown}. It has {', '.join(PUBLISHED[model])}."
        )
    for name, value in values.items():
        require_between(name, value, 1e-6, 1e9)
    require_between("The number of periods", periods, 2, 2400)
    require_between("The number of customers", size, 1, _MOST_CELLS // periods)
    require_between("The seed", seed, 0, np.inf)
    rng, (*of_buying, goes, stays) = np.random.default_rng(seed), values.values()
    arrivals = (1.0 + growth) ** (np.arange(periods) * PERIOD_MONTHS[period] / 12)
    first = rng.choice(periods, size, p=arrivals / arrivals.sum())
    chance = rng.beta(of_buying[0], of_buying[1], size) if of_buying else np.ones(size)
    leaving = rng.beta(goes, stays, size).clip(1e-12, 1)
    left, every = first + rng.geometric(leaving) - 1.0, np.arange(periods)
    is_customer = (first[:, None] <= every) & (every <= left[:, None])
    is_bought = (rng.random((size, periods), np.float32) < chance[:, None]) | (
        first[:, None] == every
    )
    amount = rng.gamma(4, 10, size).round(2) + 0.01
    return Periodic(
        not of_buying, period, first, left, chance, leaving, is_customer & is_bought, amount
    )
