"""Figures laid out month by month, as tables to chart."""

import numpy as np
import pandas as pd
from numpy.polynomial.polynomial import polyfit, polyval

from surveyclv.arrays import Floats, Ints
from surveyclv.forecast.drift import price_drift
from surveyclv.forecast.forecast import drift_over
from surveyclv.forecast.timeline import MONTHS
from surveyclv.forecast.uncertain import Uncertain
from surveyclv.valuation.decision import value_so_far
from surveyclv.valuation.valuation import Valuation

_ENDS = ("estimate", "low", "high")


def forecast(valuation: Valuation) -> pd.DataFrame:
    """Return purchases by existing customers in the month that begins so many months from now.

    They are the total's, or the average customer's where the number of customers is unknown.
    """
    return by_period(valuation, MONTHS, 1)


def by_period(
    valuation: Valuation, starts: Floats | Ints, length: int, is_money: bool = False
) -> pd.DataFrame:
    """Return existing customers' purchases, or their spend, in periods of `length` months."""
    scale, so_far = valuation.scale, valuation.existing.so_far
    errors, horizon = valuation.forecast.errors, valuation.assumptions.horizon_days
    size: Uncertain | float = 1.0 if scale.customers is None else scale.customers
    if is_money and scale.revenue_per_purchase is not None:
        size = scale.revenue_per_purchase
    elif is_money and valuation.spend:
        size = size * valuation.spend.usual / drift_over(errors, "purchases", horizon)
    every = MONTHS if length == 1 else starts + 0.0
    if is_money:  # A period's orders drift as the mean order does until twice as far as its middle.
        size = size * Uncertain.stacked([price_drift(errors, 2 * at + length) for at in every])
    purchases = so_far(every + length) - so_far(every)
    table = _by_month(purchases * size * valuation.existing.swings(length), every)
    return _evened(table).iloc[starts.astype(int)] if length == 1 else table


def _evened(table: pd.DataFrame) -> pd.DataFrame:
    """Return monthly figures whose ends are multiples of the estimate that change smoothly.

    Unknown seasons are drawn for only some months of the year, which would leave teeth in the band.
    """
    estimate, age = table["estimate"].to_numpy(), np.sqrt(table["month"].to_numpy() + 0.5)
    multiples = (table[["low", "high"]].to_numpy().T + 1e-200) / (estimate + 1e-200)
    low, high = polyval(age, polyfit(age, multiples.T, 3, w=(estimate > 1e-200) + 1e-9))
    return table.assign(low=estimate * low.clip(0, 1), high=estimate * high.clip(1))


def retention(valuation: Valuation) -> pd.DataFrame:
    """Return the share of new customers who have not left for good."""
    shares = valuation.forecast.retention
    assert shares is not None
    return _by_month(shares)


def new_customer(valuation: Valuation) -> pd.DataFrame:
    """Return a new customer's repeat purchases so far."""
    assert valuation.new
    return _by_month(valuation.new.so_far(MONTHS))


def new_customer_value(valuation: Valuation) -> pd.DataFrame:
    """Return a new customer's discounted value so far, with the first purchase."""
    return _by_month(value_so_far(valuation))


def _by_month(figure: Uncertain, months: Floats | Ints = MONTHS) -> pd.DataFrame:
    ends = dict(zip(_ENDS, figure.bounds(), strict=True))
    return pd.DataFrame({"month": months.astype(int), **ends})
