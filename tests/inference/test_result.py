"""What `predict` gives for parameters that are already known."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv import Customers
from surveyclv.inference.specification import Specification
from surveyclv.simulation import CDNOW, Business, simulate_population, simulate_survey, summary
from surveyclv.units import YEAR


def known(model="pareto-nbd", **changes):
    params = CDNOW["bg-nbd" if model == "bg-nbd" else "pareto-nbd"]
    return sc.Fit(Specification(model, "none"), {**params, **changes})


def one_customer(x, t_x, T):
    return sc.read(pd.DataFrame({"x": [x], "t_x": [t_x], "T": [T]}), unit="week")


@pytest.mark.parametrize("model", ["pareto-nbd", "recency-only", "interval", "bg-nbd"])
def test_forecasts_are_calibrated_against_what_simulated_customers_do(model):
    business = Business.like_cdnow("bg-nbd" if model == "bg-nbd" else "pareto-nbd")
    population = simulate_population(60_000, business, seed=4)
    customers, who = summary(population), slice(None)
    if model == "interval":
        survey = simulate_survey(population, "ordinary")
        customers = survey.customers()
        who = survey.who(customers)
    scores = known(model).predict(customers)
    truth = {"p_alive": population.alive, "purchases": population.future_purchases(YEAR)}
    for name, outcome in truth.items():
        errors = pd.Series(outcome[who] - scores[name]).groupby(
            scores["purchases"].rank() // 15_001
        )
        assert (errors.mean().abs() < 4 * errors.sem() + 1e-3).all(), name


def test_a_very_heavy_buyer():
    scores = known(alpha=1, beta=500).predict(one_customer(1000, 99.9, 100))
    assert scores["p_alive"].item() == pytest.approx(0.99983, abs=1e-5)


def test_only_bg_nbd_calls_a_long_silent_one_time_buyer_active_and_it_says_so():
    customer = one_customer(0, 0, 520)
    assert known().predict(customer)["p_alive"].item() == pytest.approx(0.022, abs=5e-4)
    assert known("bg-nbd").predict(customer)["p_alive"].item() == 1
    assert "every one-time buyer as still active" in repr(known("bg-nbd"))


def test_money_is_discounted_purchases_times_spend_and_margin():
    customer = one_customer(2, 30.43, 38.86)
    scores = known().predict(customer, spend=40, margin=0.3).iloc[0]
    assert scores["clv"] == pytest.approx(12 * scores["lifetime_discounted"])
    assert 12 * scores["purchases"] / 1.1 < scores["value"] < 12 * scores["purchases"]
    assert not {"value", "clv"} & set(known().predict(customer))


def test_with_no_discount_value_for_life_is_left_out():
    scores = known().predict(one_customer(2, 30, 38), spend=1, discount=0).iloc[0]
    assert scores["value"] == pytest.approx(scores["purchases"])
    assert "clv" not in scores


@pytest.mark.parametrize("option", ["discount", "margin"])
def test_a_share_is_a_fraction_or_a_percentage_but_never_a_bare_ten(option):
    customer = one_customer(2, 30, 38)
    fraction, percentage = (known().predict(customer, spend=9, **{option: v}) for v in (0.1, "10%"))
    pd.testing.assert_frame_equal(fraction, percentage)
    with pytest.raises(sc.InputError, match="ambiguous"):
        known().predict(customer, **{option: 10})


def test_a_horizon_carries_its_unit():
    customer = one_customer(2, 30, 38)
    weeks, days = (known().predict(customer, horizon=span) for span in ("26w", "182d"))
    pd.testing.assert_frame_equal(weeks, days)
    with pytest.raises(sc.InputError, match="a number and its unit"):
        known().predict(customer, horizon=12)


def test_rows_come_back_in_input_order():
    table = pd.DataFrame({"id": ["007", "b", "a"], "x": [9, 0, 9], "t_x": [29, 0, 29], "T": 30})
    scores = known().predict(sc.read(table, unit="week"))
    assert list(scores["id"]) == ["007", "b", "a"]
    assert list(np.argsort(scores["purchases"], kind="stable")) == [1, 0, 2]


@pytest.mark.parametrize("model", ["interval", "bg-nbd"])
def test_a_score_does_not_depend_on_who_else_is_scored(model):
    result = sc.fit(simulate_survey(simulate_population(500), "ordinary").customers(), model=model)
    pair = Customers.of(
        first_min=[700, 300],
        first_max=[700, 400],
        last_min=[10, 30],
        last_max=[10, 90],
        count_min=[40, 3],
        count_max=[40, 5],
    )
    alone = [result.predict(pair.take(np.array([row])))["purchases"].item() for row in (0, 1)]
    assert result.predict(pair)["purchases"].tolist() == pytest.approx(alone, rel=1e-9)


def test_memory_follows_the_distinct_histories():
    few = summary(simulate_population(500))
    many = few.take(np.tile(np.arange(500), 400))
    tracemalloc.start()
    sc.fit(many).predict(many, spend=30)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 150 * len(many)
