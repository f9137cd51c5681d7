"""A new customer is like the latest ones, and pays today's prices."""

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.inference.known import Ledger
from surveyclv.simulation import AS_OF, Business, order_log, simulate_population
from surveyclv.units import YEAR

PARAMS = {"r": 1.0, "alpha": 8.0, "s": 0.8, "beta": 60.0}


@pytest.fixture(scope="module")
def log():
    orders = order_log(simulate_population(3000, Business(PARAMS, open_days=4 * YEAR)))
    return orders.assign(years=(pd.Timestamp(AS_OF) - orders.date).dt.days / YEAR)


def analysed(log):
    return sc.analyse(log[["customer_id", "date", "amount"]], discount=0)


@pytest.fixture(scope="module")
def steady(log):
    return analysed(log).figures


def test_past_inflation_is_not_a_low_price(log, steady):
    found = analysed(log.assign(amount=log.amount / 1.25**log.years)).figures
    for group in ("new_customer", "total"):
        assert found[group]["value"].estimate == pytest.approx(
            steady[group]["value"].estimate, rel=0.07
        )


def test_newcomers_large_orders_do_not_price_those_of_existing_customers(log, steady):
    age = log.groupby("customer_id").years.transform("max") - log.years
    found = analysed(log.assign(amount=log.amount * np.where(age < 0.1, 5, 1))).figures
    assert found["total"]["value"].estimate == pytest.approx(
        steady["total"]["value"].estimate, rel=0.03
    )


def test_the_books_price_follows_inflation_to_their_end():
    recent, orders = np.arange(60) * YEAR / 12, np.full(60, 1000.0)
    prices = 50 / 1.2 ** (recent / YEAR + 1 / 24)
    ledger = Ledger(recent, recent + YEAR / 12, orders, orders * prices, orders * np.nan)
    assert ledger.order_value < 46
    assert ledger.todays_order_value == pytest.approx(50, rel=0.01)


def test_a_new_customer_buys_as_the_latest_cohorts_do(log, steady):
    is_late = log.groupby("customer_id").years.transform("max") < 1
    is_lost = is_late & log.customer_id.duplicated() & (log.customer_id % 2 == 0)
    analysis = analysed(log[~is_lost])
    share = analysis.figures["new_customer"]["purchases"].estimate
    assert share / steady["new_customer"]["purchases"].estimate == pytest.approx(0.5, abs=0.1)
    assert any("a new customer is taken to be like them" in note for note in analysis.notes)


def test_a_first_years_value_is_what_simulated_newcomers_spend(steady):
    newcomers = simulate_population(100_000, Business(PARAMS, open_days=0), seed=1)
    spent = np.mean(newcomers.mean_spend * (1 + newcomers.expected_purchases(YEAR)))
    assert steady["new_customer"]["value"].estimate == pytest.approx(spent, rel=0.08)
