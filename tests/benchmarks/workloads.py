"""Simulated inputs for the benchmarks. A seed picks the business, so none is tuned to."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd

from examples.studies.comparisons import scaled
from surveyclv.simulation import AS_OF, Business, order_log, simulate_population, simulate_survey
from surveyclv.units import WEEK, YEAR

RANGES = {
    "pareto-nbd": {"r": (0.3, 1.5), "alpha": (4, 20), "s": (0.3, 1.5), "beta": (5, 40)},
    "bg-nbd": {"r": (0.2, 1.2), "alpha": (3, 15), "a": (0.5, 2), "b": (2, 10)},
}


def business(seed, model="pareto-nbd", years=2):
    if model == "mbg-nbd":
        return replace(business(seed, "bg-nbd", years), may_leave_at_first=True)
    rng = np.random.default_rng(seed)
    params = {name: np.exp(rng.uniform(*np.log(ends))) for name, ends in RANGES[model].items()}
    return Business({name: round(float(v), 2) for name, v in params.items()}, years * YEAR)


def summary(size, business, whole_days, seed=0):
    """In weeks, under lifetimes' names."""
    population = simulate_population(size, business, seed)
    first, last = (np.floor(t) if whole_days else t for t in (population.first, population.last))
    x = np.minimum(population.repeats, first - last) if whole_days else population.repeats
    table = pd.DataFrame({"frequency": x, "recency": (first - last) / WEEK, "T": first / WEEK})
    return table[table["T"] > 0]


def customer_list(size, business):
    """First and last purchase dates."""
    people = simulate_population(size, business)
    days = {"first_purchase": people.first, "last_purchase": people.last}
    return pd.DataFrame({n: np.datetime64(AS_OF) - t.astype("m8[D]") for n, t in days.items()})


def with_covariates(size, business):
    """A summary with two flags, a and b, that bear on the rates, and two numbers that do not."""
    cells = [(a, b) for a in (0, 1) for b in (0, 1)]
    groups = (
        summary(size // 4, scaled(business, 1 + a / 2, 1 + b), False, seed).assign(a=a, b=b)
        for seed, (a, b) in enumerate(cells)
    )
    table = pd.concat(groups, ignore_index=True)
    table[["c", "d"]] = np.random.default_rng(0).standard_normal((len(table), 2))
    return table


def log(orders, business, recorded_years=None):
    """A log of about this many orders."""
    start = recorded_years and AS_OF - timedelta(recorded_years * YEAR)
    each = len(order_log(simulate_population(20_000, business), records_start=start)) / 20_000
    population = simulate_population(round(orders / each), business)
    return order_log(population, records_start=start).drop(columns="data")


def survey(size, business, questionnaire, fieldwork_days=30):
    population = simulate_population(size, replace(business, open_days=6 * YEAR))
    table = simulate_survey(population, questionnaire).table(worded=True)
    days = np.random.default_rng(0).integers(0, fieldwork_days, len(table))
    table["timestamp"] -= pd.to_timedelta(days, unit="D")
    return table.drop(columns="segment")
