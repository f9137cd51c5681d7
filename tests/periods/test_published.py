"""Fader, Hardie and Shang (2010), and Fader and Hardie (2007)."""

import json

import mpmath
import numpy as np
import pandas as pd
import pytest

import surveyclv as sc

# The 1995 donors with each number of repeat gifts, by the year of the last, from that number on.
DONORS = {
    0: [3464],
    1: [1091, 277, 129, 78, 119, 129],
    2: [613, 255, 155, 173, 234],
    3: [322, 181, 225, 357],
    4: [240, 284, 512],
    5: [335, 728],
    6: [1203],
}
SUMMARY = pd.DataFrame(
    [(x, t, 6, count) for x, counts in DONORS.items() for t, count in enumerate(counts, x)],
    columns=["frequency", "recency", "n", "donors"],
)


def records(*rows):
    return sc.read(pd.DataFrame(rows, columns=["frequency", "recency", "n"]), period="year")


def typed(folder, model, **params):
    (path := folder / "fit.json").write_text(
        json.dumps({"format": 1, "model": model, "params": params})
    )
    return sc.load(path)


def test_the_donors_fit_and_forecasts():
    customers = sc.read(SUMMARY, period="year")
    fit = sc.fit(customers)
    published = {"alpha": 1.2035, "beta": 0.7497, "gamma": 0.6567, "delta": 2.7834}
    assert (fit.model, fit.size) == ("bg-bb", 11_104)
    assert fit.params == pytest.approx(published, abs=5e-5)
    assert fit.log_likelihood == pytest.approx(-33_225.58, abs=0.005)
    assert fit.predict(customers, horizon="5y")["purchases"].sum() == pytest.approx(12_884, abs=0.5)
    scores = fit.predict(records((0, 0, 6), (1, 6, 6), (5, 5, 6), (6, 6, 6)), horizon="5y")
    assert list(scores["purchases"]) == pytest.approx([0.073, 1.148, 1.813, 3.753], abs=5e-4)


def test_the_last_year_alone_holds_the_gifts_that_followed():
    last = np.repeat(1995 + SUMMARY["recency"], SUMMARY["donors"])
    years = pd.DataFrame({"First gift": 1995, "Last gift": last})
    total = sc.analyse(years, as_of="2001-12-31", horizon="5y").figures["total"]["purchases"]
    assert total.estimate == pytest.approx(13_260, rel=0.03)
    assert total.low < 13_260 < total.high


@pytest.mark.parametrize(
    ("left", "alpha", "beta"),
    [
        ([63.1, 46.8, 38.2, 32.6, 28.9, 26.2, 24.1], 0.704, 1.182),
        ([86.9, 74.3, 65.3, 59.3, 55.1, 51.7, 49.1], 0.668, 3.806),
    ],
)
def test_the_subscription_fits(left, alpha, beta):
    fit = sc.fit(pd.DataFrame({"Year": range(1, 8), "% left": left}), model="subscription")
    assert fit.params == pytest.approx({"alpha": alpha, "beta": beta}, abs=5e-4)


@pytest.mark.parametrize(("gamma", "discount"), [(0.3, 0.001), (1.0, 0.1), (40.0, 0.1)])
def test_purchases_for_life_match_the_papers_closed_form(tmp_path, gamma, discount):
    alpha, beta, delta, (x, t, n) = 1.2, 0.75, 2.8, (2, 4, 6)
    fit = typed(tmp_path, "bg-bb", alpha=alpha, beta=beta, gamma=gamma, delta=delta)
    (score,) = fit.predict(records((x, t, n)), discount=discount).itertuples()
    B = mpmath.beta
    alive = B(alpha + x, beta + n - x) * B(gamma, delta + n)
    whole = alive + sum(B(alpha + x, beta + m - x) * B(gamma + 1, delta + m) for m in range(t, n))
    series = mpmath.hyp2f1(1, delta + n + 1, gamma + delta + n + 1, 1 / (1 + discount))
    at_year_ends = (
        B(alpha + x + 1, beta + n - x) * B(gamma, delta + n + 1) * series / (1 + discount)
    )
    # Ours fall anywhere within their years, and so a little sooner.
    sooner = discount / np.log1p(discount)
    assert score.lifetime_discounted == pytest.approx(
        float(at_year_ends / whole) * sooner, rel=1e-6
    )
    assert score.p_alive == pytest.approx(float(alive / whole) * (delta + n) / (gamma + delta + n))
    assert score.p_buy == pytest.approx(score.purchases)


def test_a_subscribers_range_is_that_of_how_long_they_stay(tmp_path):
    fit = typed(tmp_path, "subscription", alpha=2, beta=100)
    scores = fit.predict(records((3, 3, 3), (1, 1, 3)), horizon="5y", ranges=True)
    staying = np.cumprod([(100 + k) / (102 + k) for k in range(3, 8)])
    assert list(scores["purchases"]) == pytest.approx([staying.sum(), 0])
    assert list(scores["p_buy"]) == pytest.approx([staying[0], 0])
    assert list(scores["p_alive"]) == [1, 0]
    assert list(scores["purchases_low"]) == [np.sum(staying >= 0.975), 0]
    assert list(scores["purchases_high"]) == [5, 0]
