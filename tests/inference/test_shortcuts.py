"""What makes large fits and posteriors quick must not change what they say."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np
import pytest

import surveyclv as sc
from surveyclv.data.distinct import distinct, pooled
from surveyclv.inference.coreset import coreset
from surveyclv.inference.estimation import refit
from surveyclv.inference.likelihood import EXACT, ROUGH, Likelihood, LogPosterior
from surveyclv.inference.search import FINE
from surveyclv.simulation import (
    AS_OF,
    Business,
    order_log,
    simulate_population,
    simulate_survey,
    summary,
)
from tests.random_inputs import random_case

HEAVY = Business.like_cdnow(r=1.5, alpha=3, s=0.5, beta=40)


def exact_objective(result):
    likelihood = result.evidence.likelihood
    return LogPosterior(likelihood, likelihood.model.prior(result.prior == "weak"), EXACT)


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
    likelihood, peak = result.evidence.likelihood, result.evidence.optimum
    assert likelihood.pooled(FINE) is not likelihood

    exact = exact_objective(result)
    (value, gradient, _), curvature = exact.expand(peak.point), exact.hessian(peak.point)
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
        pools, _ = pooled(distinct(customers)[0], spread)
        assert len(pools) < len(customers)
        assert (pools.is_possible & pools.has_possible_count).all()
        assert pools.weight.sum() == len(customers)
        assert pools.weight @ pools.last_min == pytest.approx(customers.last_min.sum())


@pytest.fixture(scope="module")
def counted():
    return sc.fit(simulate_survey(simulate_population(600), "ordinary").customers())


def test_a_coreset_matches_the_whole_likelihood_at_other_points():
    evidence = sc.fit(summary(simulate_population(5000, HEAVY))).evidence
    whole, root = evidence.likelihood, np.linalg.cholesky(np.linalg.inv(evidence.optimum.hessian))
    points = evidence.optimum.point + np.random.default_rng(1).standard_normal((100, 4)) @ root.T
    small = coreset(whole, points[:60], ROUGH)
    assert len(small.customers) < len(whole.customers) / 10
    assert np.std(small.values(points[60:], ROUGH) - whole.values(points[60:], EXACT)) < 0.1


def test_a_what_if_agrees_with_a_fresh_fit(counted):
    customers = counted.evidence.customers
    changed = replace(customers, weight=1.0 + (customers.last_min >= 365))
    assert refit(counted, customers=changed).params == pytest.approx(
        sc.fit(changed).params, rel=0.02
    )


@pytest.mark.parametrize(
    ("business", "observe", "options"),
    [
        (Business(growth=-0.6), late_log, {"model": "pareto-nbd"}),
        (Business.like_cdnow("bg-nbd"), summary, {"model": "bg-nbd", "counts": False}),
    ],
)
def test_values_in_bulk_differ_from_the_closed_form_by_a_constant(business, observe, options):
    evidence = sc.fit(observe(simulate_population(3000, business)), **options).evidence
    shifts = np.random.default_rng(0).normal(0, 0.3, (10, len(evidence.optimum.point)))
    points = evidence.optimum.point + shifts
    in_bulk = Likelihood(evidence.model, evidence.kinds, in_bulk=True)
    assert evidence.likelihood.is_analytic
    assert not in_bulk.is_analytic
    assert np.ptp(in_bulk.values(points, 6) - evidence.likelihood.values(points, EXACT)) < 0.005


def test_bg_nbd_has_a_range_where_dates_leave_its_posterior_wide():
    case = random_case(17)
    analysis = sc.analyse(case.table, records_start="2025-01-01", model="bg-nbd")
    figure = analysis.figures["total"]["purchases"]
    assert 0 < figure.low < figure.estimate < figure.high < np.inf
