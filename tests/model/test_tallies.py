"""One integral for each exact record, against the closed forms, the grid and simulation."""

from datetime import timedelta

import numpy as np
import pytest

import surveyclv as sc
from surveyclv.forecast.scores import scores_of
from surveyclv.model.arrivals.trend import Trend
from surveyclv.model.exact.records import ExactRecords
from surveyclv.model.exact.tallies import Tallies
from surveyclv.model.grid.records import GridRecords
from surveyclv.model.model import Model
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.processes.process import Span
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.simulation import AS_OF, Business, order_log, simulate_population, summary
from surveyclv.units import WEEK, YEAR

RATES = {"r": 1.2, "alpha": 5, "s": 0.7, "beta": 50}
SPANS = [Span(1), Span(260), Span(np.inf, 0.002)]
PEOPLE = simulate_population(30, Business(RATES, open_days=1100, regularity=3), seed=3)
START = AS_OF - timedelta(500)


def drawn_params(seed):
    moves = np.exp(1.2 * np.random.default_rng(seed).standard_normal(4))
    rates = {name: value * move for (name, value), move in zip(RATES.items(), moves, strict=True)}
    return rates | {"growth": 1.3, "earlier": 0.7, "one_time": 0.2}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("records", ["whole", "with a gap", "late"])
def test_buying_at_random_gives_the_closed_forms(records, seed):
    customers = {
        "whole": lambda: summary(PEOPLE),
        "with a gap": lambda: summary(PEOPLE, 500),
        "late": lambda: sc.read(order_log(PEOPLE, records_start=START), opened="2017-01-01"),
    }[records]()
    model, params = Model(ParetoNBD(), Trend()), drawn_params(seed)

    def given_the_record(records, digits):
        whole = records.total("likelihood", params, digits).log
        return [
            np.exp(records.total(each, params, digits).log - whole) for each in ("active", SPANS)
        ]

    found = given_the_record(Tallies(model, customers), 6)
    for own, exact in zip(found, given_the_record(ExactRecords(model, customers), 12), strict=True):
        np.testing.assert_allclose(own, exact, rtol=1e-4, atol=1e-12)


@pytest.mark.parametrize("regularity", [1.4, 3, 12])
def test_regular_buying_agrees_with_the_grid(regularity):
    model, params, customers = Model(RegularParetoNBD(regularity)), drawn_params(0), summary(PEOPLE)
    records, tallies = GridRecords(model, customers, 5000), Tallies(model, customers)
    grid = records.grid_for(params, 9)
    mass = records.mass_on(grid, params)[0]
    ahead = records.each_active(grid, params, lambda x: grid.purchases(x, np.array([260.0]), 0))
    whole = tallies.total("likelihood", params, 6).log
    np.testing.assert_allclose(whole, np.log(mass), atol=1e-4)
    purchases = np.exp(tallies.total([Span(260)], params, 6).log[0] - whole)
    np.testing.assert_allclose(purchases, ahead[:, 0] / mass, rtol=1e-3, atol=1e-6)


def test_customers_older_than_a_log_may_be_taken_at_a_random_phase():
    rates = {"r": 4, "alpha": 50, "s": 1, "beta": 150}
    people = simulate_population(6000, Business(rates, open_days=8 * YEAR, regularity=6))
    late = sc.read(order_log(people, records_start=START), opened=people.business.opened())
    model = Model(RegularParetoNBD(6, joins_mid_cycle=True), Trend())
    params = rates | {"growth": 1, "earlier": 1, "one_time": 1e-9}
    scores, who = scores_of(model, params, late, [Span(YEAR / WEEK)], 6), late.id.astype(int) - 1
    assert scores.p_alive.mean() == pytest.approx(people.alive[who].mean(), rel=0.01)
    assert scores.purchases.sum() == pytest.approx(
        people.future_purchases(YEAR)[who].sum(), rel=0.03
    )
