"""Quadrature and interpolation against functions whose answers are known."""

import numpy as np
import pytest
from scipy.special import betaln

from surveyclv.errors import ConvergenceError
from surveyclv.model.distributions import BetaChance, GammaRate
from surveyclv.numerics.log_value import LogValue
from surveyclv.numerics.quadrature import integrate, ragged_gauss
from surveyclv.numerics.tabulate import Series, tabulated


@pytest.mark.parametrize("digits", [4, 12])
def test_integrals_reach_the_digits_asked_for(digits):
    rates, widths = np.array([1e-3, 1.0, 40.0, -3.0]), np.array([5.0, 30.0, 100.0, 9.0])
    total = integrate(lambda rows, u: LogValue(-rates[rows] * u), widths, np.ones(4), digits)
    assert np.exp(total.log) == pytest.approx(-np.expm1(-rates * widths) / rates, rel=10.0**-digits)


def test_noise_is_refused_and_quickly():
    rng, points = np.random.default_rng(0), []

    def noisy(rows, u):
        points.append(len(u))
        return LogValue(rng.normal(0, 0.1, len(u)))

    with pytest.raises(ConvergenceError):
        integrate(noisy, np.ones(50), np.ones(50), 12)
    assert sum(points) < 40 * points[0]


@pytest.mark.parametrize(
    "logs",
    [lambda u: -0.9 * np.log(u), lambda u: 1.0 * (u > 0.3)],
    ids=["a pole", "a step"],
)
def test_an_integral_that_does_not_converge_is_refused(logs):
    with pytest.raises(ConvergenceError):
        integrate(lambda rows, u: LogValue(logs(u)), np.ones(1), np.ones(1), 10)


def test_an_integrand_that_is_partly_undefined_gives_no_number():
    total = integrate(
        lambda _, u: LogValue(np.where(u > 0.3, np.nan, 0)), np.ones(1), np.ones(1), 9
    )
    assert np.isnan(total.log).all()


def test_rules_of_several_sizes_are_each_exact_to_their_degree():
    counts = np.array([1, 9, 2, 30])
    owner, places, weights = ragged_gauss(counts)
    integrals = np.bincount(owner, weights * places ** (2 * counts[owner] - 1))
    assert integrals == pytest.approx(1 / (2 * counts), rel=1e-12)


@pytest.mark.parametrize("digits", [4, 10])
@pytest.mark.parametrize("shape", [0.02, 0.6, 30, 1e5])
def test_a_gamma_rule_gives_the_laplace_transform(shape, digits):
    rates = GammaRate(shape, 10 * shape)
    rule = rates.rule(20, 500, digits)
    nodes, weights = rates.nodes(rule), rates.weights(rule)
    for count, weeks in [(0, 0.5), (0, 50), (1, 20), (20, 50)]:
        found = weights @ (nodes**count * np.exp(-nodes * weeks))
        assert np.abs(np.log(found) - rates.events(count, weeks).log) < 20 * 10.0**-digits


@pytest.mark.parametrize(("a", "b"), [(0.05, 0.05), (0.8, 2.4), (40, 900)])
def test_a_beta_rule_gives_the_moments(a, b):
    chances = BetaChance(a, b)
    rule = chances.rule(100, 100, 10)
    nodes, weights = chances.nodes(rule), chances.weights(rule)
    for leaves, stays in [(1, 0), (0, 3), (1, 100)]:
        found = np.log(weights @ (nodes**leaves * (1 - nodes) ** stays))
        assert found == pytest.approx(betaln(a + leaves, b + stays) - betaln(a, b), abs=1e-8)


@pytest.mark.parametrize("size", [1, 10, 10_000])
@pytest.mark.parametrize("function", [np.sin, np.abs])
def test_a_table_gives_the_function_whether_or_not_it_is_smooth(function, size):
    points = np.random.default_rng(0).uniform(-3, 3, size)
    speeds, which = np.array([[1.0], [2.0], [5.0]]), np.arange(size) % 3
    every = tabulated(lambda x: function(speeds * x), points, 11)
    picked = tabulated(lambda x: function(speeds * x), points, 11, which)
    assert every == pytest.approx(function(speeds * points), abs=1e-10)
    assert picked == pytest.approx(function(speeds[which, 0] * points), abs=1e-10)


def test_a_series_that_does_not_converge_is_refused():
    with pytest.raises(ConvergenceError):
        Series.of(np.abs, -1, 2, 10)
