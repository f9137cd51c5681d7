"""Expected counts from the day that customers entered, against the simulator and closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from lifetimes import BetaGeoFitter
from scipy.stats import nbinom

from surveyclv.data.customers import Customers
from surveyclv.forecast.scores import scores_of
from surveyclv.model.arrivals.trend import Trend
from surveyclv.model.entries import Entries
from surveyclv.model.model import Model
from surveyclv.model.processes.process import PUBLISHED, Span
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.simulation import CDNOW, Business, simulate_population


def model_of(name):
    return Model(PUBLISHED[name][1]())


def cohort(days):
    """Return the entry of one customer who first bought so long ago."""
    first = np.array([float(days)])
    return Entries.given(Customers.of_summary(x=0 * first, t_x=0 * first, T=first), first, days + 1)


@pytest.mark.parametrize(
    ("name", "regularity"), [*((name, 1) for name in CDNOW), ("pareto-nbd", 3)]
)
def test_counts_agree_with_simulated_customers(name, regularity):
    size, business = 50_000, Business.like_cdnow(name)
    business = replace(business, open_days=420, arrival_days=0, regularity=regularity)
    population = simulate_population(size, business)
    later = population.count_within(140)
    seen = [np.bincount(np.minimum(each, 7)) for each in (population.repeats - later, later)]
    model = Model(RegularParetoNBD(regularity)) if regularity > 1 else model_of(name)
    params = {**CDNOW[name], "one_time": 1e-9}
    expected = size * np.array(cohort(280).histograms(model, params, 140, most=7))
    assert np.abs((seen - expected) / np.sqrt(expected)).max() < 3.5


def test_bg_nbd_agrees_with_lifetimes():
    theirs = BetaGeoFitter()
    theirs.params_ = dict(CDNOW["bg-nbd"])
    ours, _ = cohort(273).histograms(model_of("bg-nbd"), CDNOW["bg-nbd"], 7, most=12)
    expected = [theirs.probability_of_n_purchases_up_to_time(39.0, n) for n in range(12)]
    assert ours[:-1] == pytest.approx(expected, rel=1e-5)


def test_frequent_buyers_who_never_leave_are_negative_binomial():
    params = {"r": 1.3, "alpha": 1.3, "s": 1.0, "beta": 1e10}
    ours, _ = cohort(245).histograms(model_of("pareto-nbd"), params, 7, most=20)
    assert ours[:-1] == pytest.approx(nbinom.pmf(range(20), 1.3, 1.3 / 36.3), rel=1e-4)


def test_a_steep_trend_before_a_late_log_agrees_with_the_closed_form():
    seen = {"last_min": 0, "last_max": 0, "count_min": 1, "count_max": 1, "first_unrecorded": 1}
    customer = Customers.of(
        first_min=[0], first_max=2000, counted_days=100, screened_days=100, **seen
    )
    model = model_of("pareto-nbd").with_parts(Trend())
    params = {**CDNOW["pareto-nbd"], "growth": 0.1, "earlier": 1e-3}
    ours = Entries.given(customer, np.zeros(1), 100).cumulative_purchases(
        model, params, np.array([-350])
    )
    exact = scores_of(model, params, customer, [Span(50)], 10).purchases[0]
    assert ours == pytest.approx(exact, rel=0.01)
