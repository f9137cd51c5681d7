"""What an analyst would forecast with no model."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats
from surveyclv.backtesting.method import AnySplit, Method
from surveyclv.backtesting.period_split import PeriodSplit
from surveyclv.backtesting.split import Split
from surveyclv.data.whole_periods import in_whole_periods, share_giving_notice
from surveyclv.errors import SurveyCLVError
from surveyclv.units import MONTH, describe_span

# In a log's first weeks so few customers are known that any model would beat their purchases.
_LEAST_HISTORY = 3 * MONTH
_LAST_YEAR = Method("last-year", "Same period last year")
_TOO_LONG = "It needs a holdout of at most 12 months."


def last_period(split: Split, spend: Floats | None) -> Method:
    """Return the repeat purchases in as many days before the cutoff as the holdout has."""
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
    method, customers = _LAST_YEAR, split.customers
    cutoff, end = ((day - pd.DateOffset(years=1)).date() for day in (split.cutoff, split.end))
    since_ago, until_ago = (split.cutoff - cutoff).days, (split.cutoff - end).days
    # Where only buyers are listed, a customer is known from their first purchase on record.
    known_ago = np.where(
        np.isinf(customers.screened_days), customers.first_min, split.first_recorded
    )
    if until_ago < 0:
        return replace(method, notes=(_TOO_LONG,))
    if since_ago > split.days_before or not (known_ago >= since_ago + _LEAST_HISTORY).any():
        return replace(method, notes=("It needs 15 months of orders before the cutoff.",))
    note = f"It is the purchases from {cutoff + timedelta(1)} to {end} by those known before then."
    return replace(
        method,
        notes=(note,),
        purchases=split.count(since_ago, until_ago) * 1.0 * (known_ago >= since_ago),
        spend=None if spend is None else own_spend(split, spend),
    )


def last_year_by_period(split: PeriodSplit) -> Method:
    """Return the purchases in the holdout's periods a year earlier, by those known before them."""
    method, year = _LAST_YEAR, 12 // split.cycle.months
    if split.periods > year:
        return replace(method, notes=(_TOO_LONG,))
    try:
        purchases = split.purchases(-year, split.periods - year) * 1.0
    except SurveyCLVError:
        return replace(method, notes=("It needs more than a year of records before the cutoff.",))
    note = "It is the purchases a year earlier, by those known before then."
    return replace(method, notes=(note,), purchases=purchases)


def flat_churn(split: PeriodSplit) -> Method:
    """Return the renewals to expect if every subscriber cancels at the same rate."""
    own, days = in_whole_periods(split.customers, split.cycle), split.cycle.days
    has_left = own.last_min > 0
    renewed = (np.minimum(own.first_min, own.screened_days - days) - own.last_min) / days
    kept = renewed.sum() / max(renewed.sum() + has_left.sum(), 1)
    paying = (
        ~has_left * (1 - own.notice) / (1 - share_giving_notice(own, days) * (1 - kept) + 1e-300)
    )
    payments = paying * (kept ** np.arange(1, split.periods + 1)).sum()
    note = f"Everyone cancels at the records' one rate, of {1 - kept:.1%} a {split.cycle.name}."
    return Method("flat-churn", "One flat rate of churn", (note,), payments)


def own_spend(split: AnySplit, fallback: Floats) -> Floats:
    """Return each customer's own average on record, or the `fallback` where they have none."""
    return np.where(np.isnan(split.customers.spend_min), fallback, split.customers.spend_min)
