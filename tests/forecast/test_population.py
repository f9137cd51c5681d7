"""Forecasts for groups and for newcomers, against what simulated customers go on to buy."""

import math

import numpy as np
import pytest

from surveyclv.data.distinct import distinct
from surveyclv.forecast.newcomer import newcomer_pattern, retention
from surveyclv.forecast.pools import Pools
from surveyclv.forecast.scores import scores_of
from surveyclv.model.processes.process import Span
from surveyclv.model.response.silence import Silence
from surveyclv.simulation import Faults
from surveyclv.units import MONTH, WEEK, YEAR
from tests.model.worlds import (
    AGE,
    PROCESSES,
    SEASONS,
    STEADY_ARRIVALS,
    TRUTH,
    asked,
    assert_near_mean,
    model_of,
    surveyed,
    world_of,
)

EDGES = MONTH * np.arange(13)
# Steep enough that discounting on the wrong clock would show.
DISCOUNT = 5.0
DISCOUNTED = Span(YEAR / WEEK, math.log1p(DISCOUNT) * WEEK / YEAR)
DIGITS = 4


def group_of(model, survey, questions="first last", **changes):
    """Return the respondents as a group, with the point and weights that its methods take."""
    kinds, _ = distinct(asked(survey.customers(), questions))
    return Pools(model, kinds, DIGITS), model.point(TRUTH | changes)[None], kinds.weight


@pytest.mark.parametrize(
    ("process", "is_seasonal"),
    [*((process, False) for process in PROCESSES), ("pareto-nbd", True), ("regular", True)],
)
def test_a_lists_purchases_month_by_month(process, is_seasonal):
    world, model = world_of(process, is_seasonal), model_of(process, *[SEASONS] * is_seasonal)
    group, point, weights = group_of(model, surveyed(world.population))
    forecast = group.pattern(point, weights, EDGES)
    by_month = np.diff([world.purchases(days) for days in EDGES], axis=0)
    assert_near_mean(forecast.by_period[:, 0], by_month)
    assert_near_mean(forecast.p_alive, world.population.alive)
    scores = scores_of(model, model.values(point[0]), group.customers, [DISCOUNTED], 6)
    assert_near_mean(scores.mean(weights).purchases, world.purchases(YEAR, DISCOUNT))


@pytest.mark.parametrize("process", ["pareto-nbd", "regular", "mbg-nbd"])
@pytest.mark.parametrize("options", [{"recruited": "current"}, {"screened_days": 6 * MONTH}])
def test_a_selected_sample_and_everyone_behind_it(process, options):
    world, survey = world_of(process), surveyed(world_of(process).population, **options)
    group, point, weights = group_of(model_of(process, STEADY_ARRIVALS), survey)
    who, population = survey.respondents.who, world.population
    forecast = group.pattern(point, weights, EDGES)
    assert_near_mean(forecast.by_period.sum(), world.purchases(YEAR)[who])
    everyone, buyers = len(population), (population.last < YEAR).sum()
    assert group.ever_bought(point, weights) * len(who) == pytest.approx(everyone, rel=0.02)
    assert group.share_buying(point, weights) * len(who) == pytest.approx(buyers, rel=0.02)


def test_lapsed_customers_who_reply_less_are_made_up_for():
    world = world_of("pareto-nbd")
    survey = surveyed(world.population, faults=Faults(lapsed_reply=0.5))
    model = model_of("pareto-nbd", STEADY_ARRIVALS, Silence(after=YEAR))
    group, point, weights = group_of(model, survey, lapsed_reply=0.5)
    assert_near_mean(group.pattern(point, weights, EDGES).by_period.sum(), world.purchases(YEAR))
    reply_rate = 1 / np.average(group.standing(point[0]), weights=weights)
    assert reply_rate == pytest.approx(len(survey) / len(world.population), 0.01)


@pytest.mark.parametrize("process", PROCESSES)
def test_a_newcomers_purchases_and_retention(process):
    population, model = world_of(process).population, model_of(process)
    point, purchases = model.point(TRUTH)[None], population.purchases
    age = population.first[purchases.buyer] - purchases.days_ago
    so_far = [np.bincount(purchases.buyer, (age > 0) & (age < days)) for days in EDGES[::3]]
    by_quarter = np.diff(so_far, axis=0)[:, population.first > YEAR]
    assert_near_mean(newcomer_pattern(model, point, EDGES[::3])[:, 0], by_quarter)
    ages = (np.arange(200) + 0.5) * AGE / 200
    assert_near_mean(retention(model, point, ages).mean(), population.alive)


def test_many_points_at_once_give_what_each_gives_alone():
    model = model_of("regular", STEADY_ARRIVALS)
    group, point, weights = group_of(model, surveyed(world_of("regular").population), "last")
    points = point + np.random.default_rng(0).normal(0, 0.3, (3, point.size))
    together = group.pattern(points, weights, EDGES).by_period
    alone = [group.pattern(each[None], weights, EDGES).by_period for each in points]
    assert together == pytest.approx(np.hstack(alone), rel=1e-3)
