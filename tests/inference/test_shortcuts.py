"""What makes large fits and posteriors quick must not change what they say."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np
import pytest

import surveyclv as sc
from surveyclv.inference.distinct import distinct, pooled
from surveyclv.inference.emulator import Emulator
from surveyclv.inference.fitting import refit
from surveyclv.inference.newton import measure
from surveyclv.inference.prior import Prior
from surveyclv.inference.search import FINE, objective
from surveyclv.numerics.overlap import EXACT
from surveyclv.simulation import (
    AS_OF,
    Business,
    order_log,
    simulate_population,
    simulate_survey,
    summary,
)

HEAVY = Business.like_cdnow(r=1.5, alpha=3, s=0.5, beta=40)


def exact_objective(result):
    likelihood = result.evidence.likelihood
    return objective(likelihood, Prior(likelihood.names) if result.prior == "weak" else None, EXACT)


def late_log(population):
    log = order_log(population, records_start=AS_OF - timedelta(730))
    return sc.read(log, opened=population.business.opened())


@pytest.mark.parametrize(
    ("business", "observe", "model"),
    [
        (Business(), summary, "pareto-nbd"),
        (Business(), partial(summary, recorded_days=400), "pareto-nbd"),
        (Business.like_cdnow(alpha=5), late_log, "pareto-nbd"),
        (HEAVY, summary, "recency-only"),
        (Business.like_cdnow("bg-nbd"), summary, "bg-nbd"),
    ],
)
def test_a_fit_begun_on_pools_ends_on_the_exact_peak(business, observe, model):
    size = 200_000 if observe is late_log else 40_000
    result = sc.fit(observe(simulate_population(size, business)), model=model)
    likelihood, peak = result.evidence.likelihood, result.evidence.peak
    assert likelihood.pooled(FINE) is not likelihood

    value, gradient, curvature = measure(exact_objective(result), peak.point)
    errors = np.exp(peak.point) * np.sqrt(np.diag(np.linalg.inv(curvature)))
    assert peak.value == pytest.approx(value, abs=1e-5)
    assert np.abs(np.linalg.solve(curvature, gradient)).max() < 1e-5
    assert list(result.stderr.values()) == pytest.approx(errors, rel=0.005)


@pytest.mark.parametrize("spread", [0.1, 0.6, 3])
def test_pools_are_possible_records_with_the_same_weight_and_mean(spread):
    population = simulate_population(5000, HEAVY)
    answers = simulate_survey(population, "ordinary").customers()
    later = np.random.default_rng(0).integers(0, 30, len(answers))
    times = ("first_min", "first_max", "last_min", "last_max")
    over_a_month = replace(answers, **{name: getattr(answers, name) + later for name in times})
    for customers in (summary(population, 400), over_a_month):
        customers = customers.take(customers.is_possible & customers.has_possible_count)
        pools = pooled(distinct(customers)[0], spread)
        assert len(pools) < len(customers)
        assert (pools.is_possible & pools.has_possible_count).all()
        assert pools.weight.sum() == len(customers)
        assert pools.weight @ pools.last_min == pytest.approx(customers.last_min.sum())


@pytest.fixture(scope="module")
def counted():
    return sc.fit(simulate_survey(simulate_population(600), "ordinary").customers())


def test_the_emulator_is_right_wherever_it_is_sure(counted):
    peak, exact = counted.evidence.peak, exact_objective(counted)
    root = np.linalg.cholesky(np.linalg.inv(peak.curvature))
    z = np.random.default_rng(1).standard_normal((60, 4)) * np.repeat([1, 4], [50, 10])[:, None]
    points = peak.point + z @ root.T
    heights, in_doubt = Emulator(exact, peak.point, root)(points)
    truth, _ = exact(points)

    matters = ~in_doubt & (truth > peak.value - 10)
    assert matters.sum() > 35
    assert in_doubt[50:].any()
    assert np.abs(heights - truth)[matters].mean() < 0.03


def test_the_emulator_doubts_everything_after_an_impossible_point():
    def cliff(points):
        return np.where(points[:, 0] > 1, -np.inf, -(points**2).sum(axis=1) / 2), -points

    _, in_doubt = Emulator(cliff, np.zeros(4), np.eye(4))(np.zeros((3, 4)))
    assert in_doubt.all()


def test_a_what_if_agrees_with_a_fresh_fit(counted):
    customers = counted.evidence.customers
    changed = replace(customers, weight=1.0 + (customers.last_min >= 365))
    assert refit(counted, changed).params == pytest.approx(sc.fit(changed).params, rel=0.02)
