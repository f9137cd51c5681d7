"""A population as the business's own records would show it."""

from __future__ import annotations

import math
from datetime import date

import numpy as np
import pandas as pd

from surveyclv.arrays import ONE_DAY, Floats
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.files import PathLike
from surveyclv.simulation.business import AS_OF
from surveyclv.simulation.population import Population
from surveyclv.units import WEEK

MARK = {"data": "simulated"}
"""A column on every table, so that no one takes it for real customers."""


def is_simulated(path: PathLike) -> bool:
    """Return whether a file is a CSV table in which every row carries the mark."""
    ((heading, mark),) = MARK.items()
    try:
        marks = pd.read_csv(path, usecols=[heading], dtype=str)[heading]
    except (ValueError, OSError):
        return False
    return bool(marks.eq(mark).all())


def order_log(
    population: Population, as_of: date = AS_OF, records_start: date | None = None
) -> pd.DataFrame:
    """Return a row for each purchase, by date, without any before `records_start`."""
    purchases = population.purchases
    rows = np.argsort(-purchases.days_ago)
    if records_start is not None:
        if records_start > as_of:
            raise InputError(f"Records cannot start after the as-of date, {as_of}.")
        rows = rows[purchases.days_ago[rows] < (as_of - records_start).days + 1]
    columns = {
        "customer_id": purchases.buyer[rows] + 1,
        "date": _dates(purchases.days_ago[rows], as_of),
        "amount": purchases.amount[rows].round(2),
    }
    return pd.DataFrame(columns | MARK)


def signups(population: Population, as_of: date = AS_OF) -> pd.DataFrame:
    """Return the date of everyone's first purchase, whether or not the log reaches back to it."""
    columns = {
        "customer_id": np.arange(1, len(population) + 1),
        "first_purchase": _dates(population.first, as_of),
    }
    return pd.DataFrame(columns | MARK)


def summary(population: Population, recorded_days: float = math.inf) -> Customers:
    """Return everyone's exact history, from records that reach back `recorded_days`."""
    size, purchases = len(population), population.purchases
    recorded = size + np.flatnonzero(purchases.days_ago[size:] < recorded_days)
    x = np.bincount(purchases.buyer[recorded], minlength=size)
    spent = np.bincount(purchases.buyer[recorded], purchases.amount[recorded], minlength=size)
    first_amount = np.where(population.first < recorded_days, purchases.amount[:size], np.nan)
    spend = np.where(x > 0, spent / np.maximum(x, 1), first_amount)
    return Customers.of_summary(
        x=x,
        t_x=np.where(x > 0, population.first - population.last, 0),
        T=population.first,
        unseen=np.maximum(population.first - recorded_days, 0),
        spend_min=spend,
        spend_max=spend,
        spend_count=np.where(np.isnan(spend), np.nan, x),
        spend_first=first_amount,
    )


def summary_table(population: Population) -> pd.DataFrame:
    """Return the papers' summary, in weeks, with the mean spend on a repeat purchase."""
    x = population.repeats
    columns = {
        "id": np.arange(1, len(population) + 1),
        "x": x,
        "t_x": (population.first - population.last) / WEEK,
        "T": population.first / WEEK,
        "monetary_value": np.where(x > 0, summary(population).spend_min.round(2), 0),
    }
    return pd.DataFrame(columns | MARK)


def _dates(days_ago: Floats, as_of: date) -> pd.DatetimeIndex:
    """Return the dates so many days before the last moment of `as_of`."""
    return pd.DatetimeIndex(np.datetime64(as_of) - days_ago.astype(int) * ONE_DAY)
