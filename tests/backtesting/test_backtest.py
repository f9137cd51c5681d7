import json

import numpy as np
import pandas as pd
import pytest
from lifetimes import BetaGeoFitter, ParetoNBDFitter

import surveyclv as sc

CUTOFF = "1997-09-30"
MODELS = ["pareto-nbd", "recency-only", "bg-nbd", "survey"]


@pytest.fixture(scope="module")
def cdnow(cdnow_log):
    return sc.backtest(cdnow_log, cutoff=CUTOFF)


def log_of(*rows):
    return pd.DataFrame([row.split() for row in rows], columns=["customer_id", "date", "amount"])


def test_cdnow_gives_the_published_figures(cdnow):
    assert cdnow.methods.index.tolist() == [*MODELS, "last-period"]
    row = cdnow.methods.loc["pareto-nbd"]
    assert row["actual"] == 1882
    assert row["forecast"] / 2357 == pytest.approx(0.70663, abs=2e-5)
    assert row["chi2_in_sample"] == pytest.approx(11.99, abs=0.005)
    assert row["chi2_holdout"] == pytest.approx(107.9, abs=0.05)
    assert row[["df_in_sample", "df_holdout"]].tolist() == [3, 7]
    # Fader, Hardie and Lee (2005) give these counts, and this χ² for BG/NBD.
    assert cdnow.in_sample["actual"].tolist() == [1411, 439, 214, 100, 62, 38, 29, 64]
    assert cdnow.methods.loc["bg-nbd", "chi2_in_sample"] == pytest.approx(4.82, abs=0.005)


@pytest.mark.parametrize(
    ("name", "fitter"), [("pareto-nbd", ParetoNBDFitter), ("bg-nbd", BetaGeoFitter)]
)
def test_forecasts_agree_with_lifetimes_at_equal_parameters(cdnow, name, fitter):
    fit, theirs = cdnow.fits[name], fitter()
    theirs.params_ = pd.Series(fit.params)
    customers = fit.evidence.customers
    T = customers.first_min / 7
    history = (customers.count_min - 1, T - customers.last_min / 7, T)
    forecast = theirs.conditional_expected_number_of_purchases_up_to_time(39, *history)
    np.testing.assert_allclose(cdnow.customers[name], forecast, rtol=1e-8)
    alive = theirs.conditional_probability_alive(*history)
    np.testing.assert_allclose(fit.predict(customers)["p_alive"], alive, rtol=1e-8)

    last_week = theirs.expected_number_of_purchases_up_to_time(T + 39).sum()
    assert cdnow.cumulative[name].iloc[-1] == pytest.approx(last_week, rel=1e-5)


def test_the_tables_add_up(cdnow, cdnow_log):
    assert cdnow.in_sample.sum().to_numpy() == pytest.approx(2357)
    assert cdnow.holdout.sum().to_numpy() == pytest.approx(2357)
    assert cdnow.weekly.groupby("is_holdout")["actual"].sum().tolist() == [2457, 1882]
    assert cdnow.weekly[MODELS].cumsum().to_numpy() == pytest.approx(cdnow.cumulative[MODELS])
    totals = cdnow.conditional["customers"] @ cdnow.conditional[cdnow.methods.index]
    assert totals.to_numpy() == pytest.approx(cdnow.methods["forecast"])

    row, misses = cdnow.methods.loc["bg-nbd"], cdnow.customers.eval("`bg-nbd` - actual")
    assert row["mae"] == pytest.approx(misses.abs().mean())
    assert row["rmse"] == pytest.approx(np.sqrt((misses**2).mean()))
    revenue = cdnow_log["amount"][cdnow_log["date"] > 19970930].sum()
    assert row["revenue_actual"] == pytest.approx(revenue)
    assert cdnow.spend["actual"].to_numpy() == pytest.approx(revenue / 1882)
    assert cdnow.spend["mae"].idxmin() == "model"


def test_nothing_after_the_cutoff_reaches_a_forecast(cdnow, cdnow_log):
    later = cdnow_log[cdnow_log["date"] > 19970930]
    refunds = later[::2].assign(amount=-later["amount"])
    newcomers = later.assign(customer_id="new " + later["customer_id"], amount=9999.0)
    last_day = later[later["date"] == later["date"].max()]
    changed = pd.concat([cdnow_log.drop(later.index), refunds, newcomers, last_day])
    other = sc.backtest(changed, cutoff=CUTOFF)
    forecasts = ["forecast", "revenue_forecast"]
    assert other.methods[forecasts].to_numpy() == pytest.approx(cdnow.methods[forecasts], rel=1e-12)
    assert other.methods["actual"].iloc[0] == len(last_day)


@pytest.fixture(scope="module")
def tiny():
    log = log_of(
        *("a 2025-01-01 10", "b 2025-01-05 10"),
        *("a 2025-01-11 10", "a 2025-01-11 20", "b 2025-01-12 -4", "c 2025-01-13 50"),
        *("a 2025-01-30 5", "a 2025-02-20 7"),
    )
    return sc.backtest(log, cutoff="2025-01-10", as_of="2025-01-30")


def test_a_model_that_cannot_be_fitted_is_a_row_that_says_why(tiny):
    assert tiny.methods["forecast"].isna().tolist() == [True] * 4 + [False]
    assert "at least 3 customers" in tiny.methods.loc["bg-nbd", "note"]
    assert json.loads(json.dumps(tiny.to_dict(), allow_nan=False))["methods"][0]["error"] is None
    assert "Same as the last period" in repr(tiny)


def test_the_holdout_merges_days_nets_refunds_and_counts_every_row(tiny):
    assert tiny.customers["actual"].tolist() == [2, 0]
    assert tiny.methods["revenue_actual"].iloc[0] == 31
    assert {group.reason: group.rows.tolist() for group in tiny.audit.left_out} == {
        "after the cutoff, by a customer not known at the cutoff": [6],
        "after the as-of date, 2025-01-30": [8],
    }
    weeks = {day.day: actual for day, actual in tiny.weekly["actual"].items()}
    assert weeks == {3: 0, 10: 0, 17: 1, 24: 0, 30: 1}


@pytest.mark.parametrize(("end", "forecast"), [("2025-01-15", 1), ("2025-01-30", 4)])
def test_the_last_period_is_as_long_as_the_holdout(end, forecast):
    log = log_of("a 2025-01-01 1", "a 2025-01-05 1", "a 2025-01-06 1", f"a {end} 1")
    result = sc.backtest(log.drop(columns="amount"), cutoff="2025-01-10")
    assert result.methods.loc["last-period", "forecast"] == forecast
    assert result.spend is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cutoff": "2024-12-31"}, "both sides.*2025-01-01 to 2025-12-31"),
        ({"cutoff": "2025-12-31"}, "both sides"),
        ({"cutoff": "2025-07-01", "as_of": "2025-06-01"}, "both sides"),
        ({"cutoff": "1/7/25"}, "--cutoff.*year first"),
        ({"screened": "3m"}, "only recent buyers"),
        ({"unit": "week"}, "no use for --unit"),
        ({"kind": "survey"}, "needs an order log"),
        ({"questionnaire": "missing.toml"}, "missing.toml"),
    ],
)
def test_bad_options_are_refused_with_the_cause(options, message):
    log = log_of("a 2025-01-01 1", "a 2025-12-31 1")
    with pytest.raises(sc.InputError, match=message):
        sc.backtest(log, **{"cutoff": "2025-07-01"} | options)
