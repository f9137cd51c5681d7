"""Quadrature and interpolation against functions whose answers are known."""

import numpy as np
import pytest

from surveyclv.numerics.logs import Log
from surveyclv.numerics.quadrature import integrate
from surveyclv.numerics.tabulate import tabulated


@pytest.mark.parametrize("digits", [4, 12])
def test_integrals_reach_the_digits_asked_for(digits):
    rates, widths = np.array([1e-3, 1.0, 40.0, -3.0]), np.array([5.0, 30.0, 100.0, 9.0])
    total = integrate(lambda rows, u: Log(-rates[rows] * u), widths, np.ones(4), digits)
    assert np.exp(total.value) == pytest.approx(
        -np.expm1(-rates * widths) / rates, rel=10.0**-digits
    )


def test_noise_cannot_make_an_integral_run_away():
    rng, points = np.random.default_rng(0), []

    def noisy(rows, u):
        points.append(len(u))
        return Log(rng.normal(0, 0.1, len(u)))

    total = integrate(noisy, np.ones(50), np.ones(50), 12)
    assert np.exp(total.value) == pytest.approx(1, abs=0.1)
    assert sum(points) < 40 * points[0]


@pytest.mark.parametrize("size", [1, 10, 10_000])
@pytest.mark.parametrize("function", [np.sin, np.abs])
def test_a_table_gives_the_function_whether_or_not_it_is_smooth(function, size):
    points = np.random.default_rng(0).uniform(-3, 3, size)
    speeds, which = np.array([[1.0], [2.0], [5.0]]), np.arange(size) % 3
    every = tabulated(lambda x: function(speeds * x), points, 11)
    picked = tabulated(lambda x: function(speeds * x), points, 11, which)
    assert every == pytest.approx(function(speeds * points), abs=1e-10)
    assert picked == pytest.approx(function(speeds[which, 0] * points), abs=1e-10)
