"""MBG/NBD on CDNOW, against figures from lifetimes 0.11.3's ModifiedBetaGeoFitter."""

import pytest

import surveyclv as sc
from surveyclv.forecast.newcomer import newcomer_repeats
from surveyclv.inference.specification import Specification
from surveyclv.model.processes.process import Span
from surveyclv.units import WEEK

# Fitted with tol=1e-12 to the 39 weeks to 30 September 1997, with times in days over 7.
ESTIMATES = {"r": 0.5248432, "alpha": 6.183085, "a": 0.8913594, "b": 1.614002}
ERRORS = {"r": 0.083268, "alpha": 0.695621, "a": 0.154790, "b": 0.537495}
ROUNDED = sc.Fit(
    Specification("mbg-nbd", "none"), {"r": 0.525, "alpha": 6.18, "a": 0.891, "b": 1.61}
)


@pytest.fixture(scope="module")
def customers(cdnow_log):
    return sc.read(cdnow_log[["customer_id", "date"]].astype(str), as_of="1997-09-30")


@pytest.fixture(scope="module")
def fit(customers):
    return sc.fit(customers, model="mbg-nbd")


def test_estimates(fit):
    assert fit.log_likelihood == pytest.approx(-9582.135716, abs=1e-5)
    assert fit.params == pytest.approx(ESTIMATES, rel=1e-5)
    assert fit.stderr == pytest.approx(ERRORS, rel=1e-3)


def test_mean_forecasts(fit, customers):
    scores = fit.predict(customers, horizon="39w")
    assert scores["p_alive"].mean() == pytest.approx(0.4487214, rel=1e-5)
    assert scores["purchases"].mean() == pytest.approx(0.6689556, rel=1e-5)


@pytest.mark.parametrize(
    ("x", "t_x", "T", "expected"),
    [
        (0, 0, 38.86, [-0.5392912718, 0.3890928110, 0.1537460713]),
        (1, 1.71, 38.86, [-4.460120117, 0.1705520158, 0.1885067329]),
        (2, 30.43, 38.86, [-9.486793005, 0.7059644063, 1.262446261]),
        (29, 37.71, 38, [-44.40814149, 0.9658516170, 18.95278279]),
    ],
)
def test_single_customers(x, t_x, T, expected):
    scores = ROUNDED.predict(
        sc.Customers.of_summary(x=x, t_x=t_x * WEEK, T=T * WEEK), horizon="39w"
    )
    found = scores.loc[0, ["log_likelihood", "p_alive", "purchases"]]
    assert list(found) == pytest.approx(expected, rel=1e-9)


def test_a_new_customer():
    model = ROUNDED.specification.composed
    spans = [Span(weeks) for weeks in (13, 39, 260)]
    so_far = newcomer_repeats(model, model.point(ROUNDED.params), spans)
    assert so_far == pytest.approx([0.5349495299, 1.181747059, 3.303685743], rel=1e-7)
