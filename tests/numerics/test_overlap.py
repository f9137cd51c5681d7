"""The two evaluators of J against each other, and against plain numerical integration."""

import numpy as np
import pytest
from mpmath import mp

from surveyclv.numerics import closed_form
from surveyclv.numerics.overlap import EXACT, ROUGH, Mpmath, Overlap


def random_integrals(size, with_gap):
    rng = np.random.default_rng(1)

    def between(low, high):
        return np.exp(rng.uniform(np.log(low), np.log(high), size))

    gap = between(1e-6, 300) if with_gap else None
    powers = 1 + between(0.01, 300), between(0.01, 30)
    return Overlap(*powers, between(0.05, 3000), between(0.05, 3000), between(1e-6, 1000), gap)


@pytest.mark.parametrize("with_gap", [False, True])
def test_float64_reaches_its_digits(with_gap):
    integrals = random_integrals(120, with_gap)
    certain = Mpmath()(integrals, False).value
    assert np.abs(EXACT(integrals, False).value - certain).max() < 1e-10
    assert np.abs(ROUGH(integrals, False).value - certain).max() < 1e-3


@pytest.mark.parametrize(
    ("p", "q", "A", "B", "length"), [(1.5, 1.6, 10, 30, 20), (1.01, 0.01, 500, 0.1, 52)]
)
def test_the_closed_form_is_the_integral(p, q, A, B, length):
    integral = mp.quad(lambda u: (1 + u / A) ** -p * (1 + u / B) ** -q, [0, 0.1, 1, length])
    value = closed_form.log_overlap(p, q, A, B, length, np.inf)
    assert value == pytest.approx(float(mp.log(integral)), abs=1e-12)


@pytest.mark.parametrize("gap", [None, np.array([0.01, 3.0, 40.0])])
def test_mpmath_copes_with_the_shapes_of_a_fit_at_a_limit(gap):
    p, q = np.array([2e7, 7e5, 1.5]), np.array([1.007, 1e8, 5e4])
    integrals = Overlap(
        p, q, np.array([1e8, 9e5, 4.0]), np.array([3e6, 4e7, 10.0]), np.full(3, 30.0), gap
    )
    assert Mpmath()(integrals, False).value == pytest.approx(
        EXACT(integrals, False).value, abs=1e-10
    )


def test_mpmath_takes_only_the_rows_that_float64_cannot(monkeypatch):
    handed_over, original = [], closed_form.log_overlap
    monkeypatch.setattr(
        closed_form, "log_overlap", lambda *row: handed_over.append(row) or original(*row)
    )
    integrals = Overlap(1.1, 0.2, np.array([10, 1e-14]), 20.0, np.array([30.0, 900.0]))
    values = EXACT(integrals, False).value
    assert [row[2] for row in handed_over] == [1e-14]
    assert values == pytest.approx(Mpmath()(integrals, False).value, abs=1e-11)


def test_many_rows_give_what_each_gives_alone():
    integrals = random_integrals(6000, with_gap=False)
    together = EXACT(integrals, False).value[::200]
    alone = [EXACT(integrals.take(slice(i, i + 1)), False).value[0] for i in range(0, 6000, 200)]
    assert together == pytest.approx(alone, abs=1e-10)
