from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

import surveyclv as sc
from examples.studies import worlds
from surveyclv.inference.specification import Specification
from surveyclv.planning.answers import expected_answers
from surveyclv.questionnaire import SHIPPED, Question, load
from surveyclv.simulation import Business, simulate_population
from surveyclv.units import YEAR


def fit_of(business, **rest):
    return sc.Fit(Specification("interval", "weak"), business.params, **rest)


def with_question(role, question):
    ordinary = load("ordinary")
    return replace(ordinary, questions={**ordinary.questions, role: question})


@pytest.fixture(scope="module")
def usual():
    return sc.plan()


@pytest.mark.parametrize("screened_days", [np.inf, YEAR])
def test_answers_are_expected_as_often_as_they_are_simulated(screened_days):
    business, size = Business(growth=0.3, open_days=7 * YEAR), 20_000
    expected = expected_answers(load("ordinary"), business, fit_of(business).outlook, screened_days)
    simulated = worlds.survey(business, "ordinary", size, 0, screened_days=screened_days)

    def keys(rows):
        return list(zip(rows.first_min, rows.last_min, rows.repeat, rows.count_min, strict=True))

    tally, due = Counter(keys(simulated)), size * expected.weight
    seen = np.array([tally[key] for key in keys(expected)])
    assert seen.sum() == size
    assert (np.abs(seen - due) < 4 * np.sqrt(due + 1)).all()


def test_the_responses_needed_are_the_fewest_that_reach_the_target(usual):
    needed = usual.needed.loc[usual.asked, "purchases"]
    margins = sc.plan(responses=[0.9 * needed, needed]).margin["purchases"]
    assert margins.iloc[0] > 0.2 >= margins.iloc[1]


def test_each_optional_question_pays(usual):
    needed = usual.needed
    assert needed.loc["dates, repeat", "p_alive"] < needed.loc["dates", "p_alive"] / 3
    assert needed.loc["dates, count", "purchases"] < needed.loc["dates", "purchases"] / 3
    minimal = sc.plan("minimal")
    assert minimal.asked == "dates"
    assert minimal.needed.equals(needed)


def test_a_typed_count_says_a_little_more_than_a_banded_one(usual):
    typed = sc.plan(with_question("count", Question("How many?")))
    ratio = typed.margin.loc[1000, "purchases"] / usual.margin.loc[1000, "purchases"]
    assert 0.9 < ratio < 1


def test_a_description_means_what_it_says():
    opened = date.today() - timedelta(3 * 365)
    plan = sc.plan("minimal", buys_every="6w", stays="18m", opened=opened)
    cohort = simulate_population(40_000, Business(plan.params, 1.5 * YEAR, arrival_days=0))
    assert cohort.alive.mean() == pytest.approx(0.5, abs=0.01)
    assert 1 / cohort.rate.mean() == pytest.approx(6, rel=0.03)
    assert all(span in plan.business for span in ("6 weeks", "18 months", "3 years"))


@pytest.mark.parametrize("name", sorted(set(SHIPPED) - {"ordinary", "minimal"}))
def test_more_responses_narrow_every_shipped_questionnaire(name):
    assert (sc.plan(name).margin.diff().iloc[1:] < 0).all(axis=None)


def test_bands_too_coarse_are_foreseen(usual):
    assert "would withhold" in sc.plan("minimal", fit=fit_of(worlds.NEAR_DAILY)).notes[0]
    assert "coarse" not in usual.notes[0]


LAST = load("ordinary").questions["last_purchase"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"questionnaire": with_question("last_purchase", Question())}, "needs a list of options"),
        (
            {"questionnaire": with_question("last_purchase", Question("", LAST.options[1:]))},
            "leave gaps",
        ),
        ({"fit": fit_of(worlds.CDNOW), "stays": "1y"}, "either --fit"),
        ({"fit": sc.Fit(Specification("bg-nbd", "none"), {})}, "cannot be planned from"),
        ({"responses": 0}, "--responses"),
        ({"target": 20}, "ambiguous"),
        ({"target": 0}, "above 0"),
        ({"buys_every": "often"}, "--buys-every"),
        ({"opened": "2199-01-01"}, "--opened"),
    ],
)
def test_what_cannot_be_planned_is_refused(options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.plan(**options)
