import numpy as np
import pytest

from surveyclv.backtesting.models import answers, suitable_questionnaire
from surveyclv.questionnaire import load
from surveyclv.simulation import Business, simulate_population, simulate_survey, summary


@pytest.mark.parametrize("name", ["ordinary", "fast", "slow", "minimal"])
def test_answers_are_those_of_simulated_respondents(name):
    population, questionnaire = simulate_population(500), load(name)
    count = population.count_within(questionnaire.count_days)
    ours = answers(summary(population), questionnaire, count)
    theirs = simulate_survey(population, name).customers()
    for fact in ("first_min", "last_min", "last_max", "repeat", "count_min", "count_max"):
        np.testing.assert_array_equal(getattr(ours, fact), getattr(theirs, fact))


def test_what_the_records_cannot_tell_is_left_unanswered():
    population = simulate_population(500)
    customers = summary(population, recorded_days=200)
    said = answers(customers, load("ordinary"), population.count_within(200))
    assert said.is_possible.all()
    assert ((said.last_min <= population.last) & (population.last < said.last_max)).all()
    assert said.has_count.tolist() == (population.first < 200).tolist()


@pytest.mark.parametrize(("alpha", "name"), [(0.5, "fast"), (10, "ordinary"), (200, "slow")])
def test_the_questionnaire_suits_the_pace(alpha, name):
    business = Business.like_cdnow(alpha=alpha, beta=100)
    assert suitable_questionnaire(summary(simulate_population(1000, business))) == name
