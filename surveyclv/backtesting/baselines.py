"""What an analyst would forecast with no model."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats
from surveyclv.backtesting.method import AnySplit, Method
from surveyclv.backtesting.split import Split
from surveyclv.units import MONTH, describe_span

# In a log's first weeks so few customers are known that any model would beat their purchases.
_LEAST_HISTORY = 3 * MONTH


def last_period(split: Split, spend: Floats | None) -> Method:
    days = min(split.days_after, split.days_before)
    first = split.first_recorded
    repeats = split.count(days) - ((first == split.customers.first_min) & (first < days))
    scaled = f", scaled up to {describe_span(split.days_after)}" if days < split.days_after else ""
    return Method(
        "last-period",
        "Same as the last period",
        (f"It is each customer's repeat purchases in the last {describe_span(days)}{scaled}.",),
        purchases=repeats * (split.days_after / days),
        spend=None if spend is None else own_spend(split, spend),
    )


def last_year(split: Split, spend: Floats | None = None) -> Method:
    """Return the purchases on the holdout's dates a year earlier, by those known before them."""
    method, customers = Method("last-year", "Same period last year"), split.customers
    cutoff, end = ((day - pd.DateOffset(years=1)).date() for day in (split.cutoff, split.end))
    since_ago, until_ago = (split.cutoff - cutoff).days, (split.cutoff - end).days
    # Where only buyers are listed, a customer is known from their first purchase on record.
    known_ago = np.where(
        np.isinf(customers.screened_days), customers.first_min, split.first_recorded
    )
    if until_ago < 0:
        return replace(method, notes=("It needs a holdout of at most 12 months.",))
    if since_ago > split.days_before or not (known_ago >= since_ago + _LEAST_HISTORY).any():
        return replace(method, notes=("It needs 15 months of orders before the cutoff.",))
    note = f"It is the purchases from {cutoff + timedelta(1)} to {end} by those known before then."
    return replace(
        method,
        notes=(note,),
        purchases=split.count(since_ago, until_ago) * 1.0 * (known_ago >= since_ago),
        spend=None if spend is None else own_spend(split, spend),
    )


def own_spend(split: AnySplit, fallback: Floats) -> Floats:
    """Return each customer's own average on record, or the `fallback` where they have none."""
    return np.where(np.isnan(split.customers.spend_min), fallback, split.customers.spend_min)
