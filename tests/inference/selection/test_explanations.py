"""When counts and dates disagree, the explanation that is true wins."""

from dataclasses import replace

import pytest

import surveyclv as sc
from examples.studies import worlds
from surveyclv.model.recall.guesswork import Guesswork
from surveyclv.simulation import Faults, simulate_population, simulate_survey
from surveyclv.units import YEAR

LOYAL = worlds.world(0.8, 8, 0.5, 40)


def fitted(business, faults=None, **options):
    """Return the fit, and its forecast over what the customers go on to buy."""
    people = simulate_population(6000, business)
    fit = sc.fit(simulate_survey(people, "ordinary", faults=faults).customers(), **options)
    return fit, worlds.forecast(fit) / people.future_purchases(YEAR).mean()


def test_answers_that_agree_need_no_explanation():
    fit, ratio = fitted(LOYAL)
    assert fit.params.keys() == LOYAL.params.keys()
    assert ratio == pytest.approx(1, abs=0.08)


def test_counts_that_run_high_are_blamed():
    fit, ratio = fitted(LOYAL, Faults(count_factor=1.6))
    assert fit.params.keys() - {"counted"} == LOYAL.params.keys()
    assert not fit.specification.counts or fit.specification.composed.part(Guesswork).share > 0.5
    assert ratio == pytest.approx(1, abs=0.1)


def test_dates_in_a_busy_season_are_blamed_and_the_counts_kept():
    fit, ratio = fitted(replace(LOYAL, seasonality=0.7))
    assert "counted" not in fit.params
    assert fit.params["season.1m"] > 1.3
    assert ratio == pytest.approx(1, abs=0.12)


def test_a_named_model_takes_the_answers_as_they_are():
    fit, ratio = fitted(LOYAL, Faults(count_factor=1.6), model="interval")
    assert fit.params.keys() == LOYAL.params.keys()
    assert ratio > 1.25
