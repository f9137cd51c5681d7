"""Each customer's scores, against what simulated customers like them go on to do."""

import math

import numpy as np
import pytest

from surveyclv.data.distinct import distinct
from surveyclv.errors import ConvergenceError
from surveyclv.forecast import scores
from surveyclv.forecast.scores import scores_of
from surveyclv.model.processes.process import Span
from surveyclv.model.recall.habit import Habit
from surveyclv.simulation import summary
from surveyclv.units import WEEK, YEAR
from tests.model.worlds import (
    PROCESSES,
    SEASONS,
    STEADY_ARRIVALS,
    asked,
    assert_near_mean,
    model_of,
    params_of,
    surveyed,
    world_of,
)

DISCOUNT = 0.5
SPANS = [Span(13), Span(YEAR / WEEK, math.log1p(DISCOUNT) * WEEK / YEAR)]


def assert_calibrated(model, kinds, places, world, who):
    """The lower, middle and upper thirds by each score must each come true."""
    found = scores_of(model, params_of(model), kinds, SPANS, 4)
    outcomes = world.population.alive, world.purchases(13 * WEEK), world.purchases(YEAR, DISCOUNT)
    for score, outcome in zip([found.p_alive, *found.purchases], outcomes, strict=True):
        score, outcome = score[places], outcome[who]
        for third in np.array_split(score.argsort(kind="stable"), 3):
            assert_near_mean(0, outcome[third] - score[third])


@pytest.mark.parametrize(
    ("process", "is_seasonal"),
    [*((process, False) for process in PROCESSES), ("pareto-nbd", True), ("regular", True)],
)
def test_exact_records(process, is_seasonal):
    world, model = world_of(process, is_seasonal), model_of(process, *[SEASONS] * is_seasonal)
    who = np.arange(2000 if process == "regular" else 10_000)
    assert_calibrated(model, summary(world.population).take(who), who, world, who)


@pytest.mark.parametrize("process", ["pareto-nbd", "regular"])
@pytest.mark.parametrize(
    ("recruited", "questions"),
    [("list", "first last count"), ("list", "last habit"), ("current", "first habit")],
)
def test_answers(process, recruited, questions):
    world, model = world_of(process), model_of(process, STEADY_ARRIVALS, Habit())
    survey = surveyed(world.population, recruited)
    customers = survey.customers()
    assert_calibrated(model, *distinct(asked(customers, questions)), world, survey.who(customers))


@pytest.mark.parametrize("process", ["regular", "mbg-nbd"])
def test_answers_at_a_purchase_forecast_what_follows_it(process):
    world, model = world_of(process, size=80_000), model_of(process, STEADY_ARRIVALS)
    survey = surveyed(world.population, "purchase", fieldwork_days=1)
    customers = survey.customers()
    kinds, places = distinct(asked(customers, "first last"))
    (year,) = scores_of(model, params_of(model), kinds, [Span(YEAR / WEEK)], 4).purchases
    assert_near_mean(0, world.purchases(YEAR)[survey.who(customers)] - year[places])


def test_scores_that_finer_rules_keep_moving_are_refused(monkeypatch):
    original = scores._on_the_grid
    monkeypatch.setattr(scores, "_on_the_grid", lambda *a: original(*a[:-1], 3) * (1 + 1 / a[-1]))
    model, customers = model_of("regular"), summary(world_of("regular").population).take(slice(2))
    with pytest.raises(ConvergenceError):
        scores_of(model, params_of(model), customers.without_counts(), SPANS, 6)
