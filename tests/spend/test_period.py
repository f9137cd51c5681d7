"""Simulated answers to "how much do you spend?" for a week, a month, a year or all time."""

import math
from dataclasses import replace

import numpy as np
import pytest

import surveyclv as sc
from surveyclv.data.distinct import distinct
from surveyclv.inference.specification import Specification
from surveyclv.model import priors
from surveyclv.model.grid.records import GridRecords
from surveyclv.model.model import Model
from surveyclv.model.processes.bg_nbd import BetaGeometricNBD
from surveyclv.model.processes.mbg_nbd import ModifiedBetaGeometricNBD
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.model.spend import Paces, fit_spend
from surveyclv.model.spend.paces import _on_the_grid
from surveyclv.questionnaire import load
from surveyclv.simulation import Business, Faults, simulate_population, simulate_survey, summary
from surveyclv.units import MONTH, WEEK, YEAR
from tests.spend.saving import reopened

BUSINESS = Business({"r": 1.0, "alpha": 4.0, "s": 0.8, "beta": 60.0})
TRUTH = sc.Fit(Specification("interval", "weak"), BUSINESS.params)
QUESTIONNAIRES = ("ordinary", "current", "post-purchase")


@pytest.fixture(scope="module")
def people():
    return simulate_population(12_000, BUSINESS, seed=1)


def survey_of(people, name, days):
    noise = priors.PACE_NOISE.median
    right_on_average = Faults(habit_noise=noise, habit_factor=math.exp(-(noise**2) / 2))
    asked = replace(load(name), spend_days=days)
    return simulate_survey(people, asked, 2500, faults=right_on_average, seed=1)


def fitted(customers):
    kinds, places = distinct(TRUTH.specification.observed(customers))
    paces = Paces.of(*TRUTH.applied_to(kinds), kinds).take(places)
    return fit_spend(customers, paces), paces


@pytest.mark.parametrize("days", [WEEK, MONTH, YEAR, math.inf])
@pytest.mark.parametrize("name", QUESTIONNAIRES)
def test_what_was_really_spent_is_shared_among_the_purchases_made(people, name, days):
    customers = survey_of(people, name, days).customers()
    model, paces = fitted(customers)
    assert (model.actual_share > 0.9) == math.isfinite(days)
    assert model.mean == pytest.approx(people.mean_spend.mean(), rel=0.1)
    keenness = paces.p_alive * paces.weekly
    own = np.average(model.expected(customers, paces), weights=keenness)
    assert own == pytest.approx(people.mean_spend.mean(), rel=0.1)


@pytest.mark.parametrize("days", [WEEK, YEAR])
@pytest.mark.parametrize("name", QUESTIONNAIRES)
def test_a_habit_is_shared_among_the_purchases_usual_in_its_period(people, name, days):
    survey = survey_of(people, name, days)
    customers = survey.customers()
    habit = (people.rate * people.mean_spend)[survey.who(customers)] * days / WEEK
    model, _ = fitted(customers.changed(spend_min=habit, spend_max=habit))
    assert model.actual_share < 0.1
    assert model.mean == pytest.approx(people.mean_spend.mean(), rel=0.1)


def test_the_lowest_band_says_nothing_of_someone_who_did_not_buy(people):
    customers = survey_of(people, "ordinary", YEAR).customers()
    edges = np.array([0, 50, 100, 200, 400, 800, 1600, 3200, np.inf])
    band = np.searchsorted(edges, np.nan_to_num(customers.spend_min), side="right") - 1
    model, _ = fitted(customers.changed(spend_min=edges[band], spend_max=edges[band + 1]))
    assert model.actual_share > 0.9
    assert model.mean == pytest.approx(people.mean_spend.mean(), rel=0.1)


def test_a_fit_file_keeps_how_the_period_was_read(people):
    model, _ = fitted(survey_of(people, "ordinary", MONTH).customers())
    assert reopened(model) == model


@pytest.mark.parametrize("counts", [True, False])
@pytest.mark.parametrize(
    "process", [ParetoNBD(), RegularParetoNBD(2.5), BetaGeometricNBD(), ModifiedBetaGeometricNBD()]
)
def test_the_paces_of_exact_records_agree_with_the_grid(process, counts):
    customers = summary(simulate_population(60, Business()))
    customers, model = customers if counts else customers.without_counts(), Model(process)
    params = model.values(model.point({"r": 0.7, "alpha": 8}))
    paces = Paces.of(model, params, customers)
    on_the_grid = _on_the_grid(GridRecords(model, customers), params)
    np.testing.assert_allclose([paces.p_alive, paces.weekly], on_the_grid, rtol=2e-3, atol=1e-6)
