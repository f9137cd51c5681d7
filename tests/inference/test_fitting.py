"""Fits recover what was simulated, ignore what should not matter, and explain their failures."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv import Customers
from surveyclv.simulation import (
    Business,
    simulate_population,
    simulate_survey,
    summary,
    summary_table,
)
from surveyclv.units import WEEK


@pytest.fixture(scope="module")
def population():
    return simulate_population(40_000, seed=5)


def in_weeks(x, t_x, T):
    return Customers.of_summary(x=x, t_x=np.multiply(t_x, WEEK), T=np.multiply(T, WEEK))


def assert_recovers(result, business):
    for name, truth in business.params.items():
        assert abs(result.params[name] - truth) < 3.5 * result.stderr[name], name


@pytest.mark.parametrize(
    ("observe", "model"),
    [
        (summary, "pareto-nbd"),
        (lambda everyone: summary(everyone, recorded_days=700), "pareto-nbd"),
        (lambda everyone: summary(everyone).without_counts(), "recency-only"),
        (lambda everyone: simulate_survey(everyone, "minimal").customers(), "interval"),
        (lambda everyone: simulate_survey(everyone, "ordinary").customers(), "interval"),
    ],
)
def test_the_default_model_recovers_the_parameters(population, observe, model):
    result = sc.fit(observe(population))
    assert result.model == model
    assert result.prior == ("none" if model == "pareto-nbd" else "weak")
    assert_recovers(result, population.business)


def test_bg_nbd_recovers_its_parameters_from_a_log_and_from_bands():
    population = simulate_population(40_000, Business.like_cdnow("bg-nbd"), seed=5)
    for customers in (summary(population), simulate_survey(population, "minimal").customers()):
        assert_recovers(sc.fit(customers, model="bg-nbd"), population.business)


@pytest.mark.parametrize("model", ["pareto-nbd", "recency-only", "bg-nbd"])
def test_row_order_and_time_unit_change_nothing(population, model):
    weeks = summary_table(population).head(1500)
    days = weeks.assign(t_x=weeks["t_x"] * 7, T=weeks["T"] * 7).sample(frac=1, random_state=1)
    forecasts = []
    for table, unit in ((weeks, "week"), (days, "day")):
        customers = sc.read(table, unit=unit)
        scores = sc.fit(customers, model=model).predict(customers)
        forecasts.append(scores.set_index("id").sort_index())
    pd.testing.assert_frame_equal(*forecasts, rtol=1e-6)


def test_refitting_shuffled_answers_gives_the_very_same_estimates(population):
    customers = simulate_survey(population, "minimal", 800).customers()
    shuffled = customers.take(np.random.default_rng(0).permutation(len(customers)))
    assert sc.fit(shuffled).params == sc.fit(customers).params


def test_the_scale_of_the_weights_changes_nothing(population):
    customers = simulate_survey(population, "minimal", 800).customers()
    weight = np.random.default_rng(0).lognormal(0, 0.5, len(customers))
    small, large = (sc.fit(replace(customers, weight=weight * scale)) for scale in (1e-3, 1e6))
    assert small.params == pytest.approx(large.params)
    assert small.stderr == pytest.approx(large.stderr, rel=1e-4)


def test_heavy_loyal_buyers_get_a_forecast_at_the_no_dropout_limit():
    rng = np.random.default_rng(2)
    x = rng.poisson(rng.gamma(20, 7.5, 300))
    customers = in_weeks(x, 500 * rng.beta(x, 1), 500)
    result = sc.fit(customers)
    scores = result.predict(customers, horizon="50w", spend=10)
    assert result.limit == "no dropout"
    assert "value for life cannot be told" in repr(result)
    assert scores["purchases"].mean() == pytest.approx(x.mean() / 10, rel=0.02)
    assert "value" in scores
    assert not {"clv", "lifetime_discounted"} & set(scores)


@pytest.mark.parametrize("model", ["pareto-nbd", "recency-only", "bg-nbd"])
def test_five_customers_get_a_finite_forecast(model):
    customers = in_weeks([0, 1, 4, 0, 9], [0, 3, 30, 0, 45], [40, 35, 33, 12, 50])
    scores = sc.fit(customers, model=model).predict(customers)
    assert scores["purchases"].between(0, 100).all()


@pytest.mark.parametrize(
    ("customers", "cause"),
    [
        (in_weeks([0] * 50, 0, 30), "No customer has made a repeat purchase"),
        (in_weeks([1, 2], 5, 30), "at least 3 customers"),
    ],
)
def test_a_fit_that_cannot_be_made_says_why(customers, cause):
    with pytest.raises(sc.FitError, match=cause):
        sc.fit(customers)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"model": "pareto-nbd"}, "Use --model interval"),
        ({"model": "recency-only"}, "Use --model interval"),
        ({"model": "pareto"}, "Choose from bg-bb, bg-nbd, "),
        ({"prior": "ridge"}, "Choose from weak, none"),
    ],
)
def test_a_choice_that_does_not_suit_the_answers_is_refused(population, options, remedy):
    with pytest.raises(sc.InputError, match=remedy):
        sc.fit(simulate_survey(population, "minimal", 100).customers(), **options)


def test_a_data_frame_is_read_first_with_the_keywords_for_reading():
    table = summary_table(simulate_population(300))
    assert sc.fit(table, unit="week").params == sc.fit(sc.read(table, unit="week")).params


def test_standard_errors_allow_for_weights_that_follow_the_answers():
    """Recent buyers tell most of the purchase rate, and here a tenth of them are sampled."""
    everyone, rng = summary(simulate_population(300_000)), np.random.default_rng(0)
    odds = np.where(everyone.last_min < 365, 0.1, 1.0)
    weighted = replace(everyone, weight=1 / odds)
    fits = [sc.fit(weighted.take(rng.random(len(odds)) < odds / 100)) for _ in range(60)]
    scatter = np.std([np.log(each.params["alpha"]) for each in fits])
    stated = np.mean([each.stderr["alpha"] / each.params["alpha"] for each in fits])
    assert stated == pytest.approx(scatter, rel=0.25)


def test_a_summary_of_repeat_buyers_alone_is_refused(population):
    everyone = summary(population)
    with pytest.raises(sc.FitError, match="one-time buyers seem to have been filtered out"):
        sc.fit(everyone.take(everyone.repeat == 1))
