"""Published estimates for Fader and Hardie's CDNOW sample, reproduced from the raw log."""

import pandas as pd
import pytest

import surveyclv as sc

PUBLISHED = {
    "pareto-nbd": (-9594.9762, [0.5533, 10.578, 0.6062, 11.669], [0.0476, 0.843, 0.187, 6.21]),
    "recency-only": (-4853.8384, [0.668, 12.19, 0.522, 7.58], [0.214, 5.32, 0.206, 5.73]),
    "bg-nbd": (-9582.4292, [0.2426, 4.4136, 0.7929, 2.4259], [0.01256, 0.378, 0.186, 0.705]),
}


@pytest.fixture(scope="module")
def customers(cdnow_folder):
    names = ["master_id", "customer_id", "date", "cds", "amount"]
    log = pd.read_csv(cdnow_folder / "CDNOW_sample.txt", sep=r"\s+", names=names, dtype=str)
    return sc.read(log[["customer_id", "date", "amount"]], as_of="1997-09-30")


@pytest.mark.parametrize("model", PUBLISHED)
def test_estimates(customers, model):
    log_likelihood, estimates, errors = PUBLISHED[model]
    result = sc.fit(customers, model=model, prior="none")
    assert result.log_likelihood == pytest.approx(log_likelihood, abs=1e-3)
    assert list(result.params.values()) == pytest.approx(estimates, rel=0.005)
    assert list(result.stderr.values()) == pytest.approx(errors, rel=0.02)


def test_bg_nbd_profile_intervals_and_forecast(customers):
    result = sc.fit(customers, model="bg-nbd")
    summary = result.summary(profile=True)
    assert list(summary["low"]) == pytest.approx([0.2193, 3.725, 0.516, 1.430], rel=0.002)
    assert list(summary["high"]) == pytest.approx([0.2686, 5.211, 1.319, 4.567], rel=0.002)
    customer = sc.read(pd.DataFrame({"x": [2], "t_x": [30.43], "T": [38.86]}), unit="week")
    forecast = result.predict(customer, horizon="39w")["purchases"].item()
    assert forecast == pytest.approx(1.226, abs=5e-4)


def test_pareto_nbd_forecasts(customers):
    scores = sc.fit(customers).predict(customers, horizon="39w")
    assert scores["p_alive"].mean() == pytest.approx(0.44628, abs=2e-5)
    assert scores["purchases"].mean() == pytest.approx(0.70663, abs=2e-5)
