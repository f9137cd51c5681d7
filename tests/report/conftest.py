from functools import cache

import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.simulation import order_log, simulate_population

FIRSTS = ["Less than 1 year ago", "1 to 2 years ago", "2 to 3 years ago", "3 to 5 years ago"]
LASTS = ["Less than 1 month ago", "1 to 3 months ago", "3 to 12 months ago", *FIRSTS[1:]]


@pytest.fixture(scope="session")
def log():
    return order_log(simulate_population(600))


@pytest.fixture(scope="session")
def inputs(log):
    """Simulated customers, by the kind of input that they were read from."""

    @cache
    def read(kind):
        if kind == "log":
            return sc.read(log)
        dates = pd.to_datetime(log["date"])
        if kind == "legacy":
            return sc.read(log[dates >= "2023-07-01"], opened="2020-12-31")
        months = (dates.max() - dates).dt.days.groupby(log["customer_id"]).agg(
            ["max", "min"]
        ) / 30.44
        answers = {
            "first_purchase": pd.cut(months["max"], [-1, 12, 24, 36, 61], labels=FIRSTS),
            "last_purchase": pd.cut(months["min"], [-1, 1, 3, 12, 24, 36, 61], labels=LASTS),
        }
        return sc.read(pd.DataFrame(answers).astype(str).reset_index(drop=True))

    return read


@pytest.fixture(scope="session")
def analysed(inputs):
    return cache(lambda kind, **options: sc.analyse(inputs(kind), **options))


@pytest.fixture(scope="session")
def backtest(log):
    return sc.backtest(log, cutoff="2024-12-31")
