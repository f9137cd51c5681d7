"""A simulated seasonal business, forecast from two cutoffs."""

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.backtesting import verdicts
from surveyclv.simulation import Business, order_log, simulate_periods, simulate_population
from surveyclv.units import YEAR

CUTOFFS = ["2025-03-31", "2025-09-30"]
ENDS = ["low", "high", "chance_low", "chance_high"]


@pytest.fixture(scope="module")
def log():
    return order_log(simulate_population(1000, Business(open_days=3 * YEAR, seasonality=0.6)))


@pytest.fixture(scope="module")
def result(log):
    return sc.backtest(log, cutoff=CUTOFFS, horizon="3m", questionnaire="minimal")


def test_the_default_is_what_fit_and_analyse_give_at_the_cutoff(result, log):
    customers = sc.read(log, as_of=CUTOFFS[1])
    analysis = sc.analyse(customers, horizon="91d")
    figure = analysis.figures["total"]["purchases"]
    expected = [figure.estimate, *(getattr(figure, end) for end in ENDS)]
    for row in (result.rolling.loc[CUTOFFS[1]], result.methods.loc["default"]):
        assert row[["forecast", *ENDS]].tolist() == expected
    scores = sc.fit(customers).predict(customers, horizon="91d")
    np.testing.assert_allclose(result.customers["default"], scores["purchases"], rtol=1e-6)


def test_only_the_default_learns_the_seasons(result):
    notes, errors = result.methods["note"], result.methods["error"].abs()
    assert notes.str.contains("seasons").tolist() == [True] + [False] * 7
    assert errors["default"] < errors["pareto-nbd"] / 2
    misses = result.weekly[["default", "pareto-nbd"]].sub(result.weekly["actual"], axis=0).std()
    assert misses["default"] < 0.8 * misses["pareto-nbd"]


def test_each_row_counts_the_purchases_of_those_known_then(result, log):
    days = log[["customer_id", "date"]].drop_duplicates()

    def bought(cutoff, end):
        known = days["customer_id"].isin(days["customer_id"][days["date"] <= cutoff])
        return (known & days["date"].between(cutoff, end, inclusive="right")).sum()

    assert len(result.rolling) == 2
    for row in result.rolling.itertuples():
        ends = row.Index, row.Index + pd.Timedelta(days=91)
        assert row.actual == bought(*ends)
        assert row.last_year_forecast == bought(*(day - pd.DateOffset(years=1) for day in ends))
        assert row.held == (row.low <= row.actual <= row.high)


def test_nothing_after_a_cutoff_reaches_its_forecast_or_its_range(result, log):
    """The later orders become refunds, and a weekly crowd that would look regular and seasonal."""
    is_later = log["date"] > CUTOFFS[0]
    refunds = log[is_later][::2].assign(amount=-5.0)
    weeks = pd.DataFrame({"date": pd.date_range("2025-04-01", "2025-12-31", freq="7D")})
    crowd = weeks.merge(pd.DataFrame({"customer_id": range(900, 1100), "amount": 99.0}), "cross")
    changed = pd.concat([crowd, refunds, log[~is_later]]).drop(columns="data")
    other = sc.backtest(changed, cutoff=CUTOFFS[0], horizon="3m", questionnaire="minimal")

    told = ["forecast", *ENDS, "last_year_forecast", "note"]
    pd.testing.assert_frame_equal(other.rolling[told], result.rolling[told][:1], rtol=1e-9)
    assert other.rolling["actual"].iloc[0] > 2 * result.rolling["actual"].iloc[0]
    assert "did not hold" in other.summary


def test_a_folder_gives_the_same_as_one_file(log, tmp_path, monkeypatch):
    monkeypatch.setattr("surveyclv.ingest.orders.partitioned.BYTES_A_PART", 40_000)
    monkeypatch.setattr("surveyclv.ingest.orders.partitioned.FEWEST_ROWS_A_PART", 700)
    for year, orders in log.groupby(log["date"].dt.year):
        orders.to_csv(tmp_path / f"{year}.csv", index=False)
    options = {"cutoff": CUTOFFS[1], "model": "bg-nbd", "questionnaire": "minimal"}
    parts = sc.backtest(tmp_path, **options)
    # Nor may a history that follows only some of the customers change a named model's tables.
    monkeypatch.setattr("surveyclv.ingest.orders.totals.MOST_FOLLOWED", 500)
    whole = sc.backtest(log, **options)

    for name in ("in_sample", "holdout", "weekly", "conditional", "spend", "customers"):
        pd.testing.assert_frame_equal(getattr(parts, name), getattr(whole, name))
    pd.testing.assert_frame_equal(parts.methods[1:], whole.methods[1:])
    assert parts.audit.describe() == whole.audit.describe()
    assert parts.methods.loc["default", "title"] == "Your choice"
    assert parts.fits["default"].params == parts.fits["bg-nbd"].params


def test_the_summary_counts_ranges_that_held_and_closer_forecasts():
    rolling = pd.DataFrame(
        {
            "horizon_days": 365,
            "actual": 100,
            "forecast": [np.nan, 150, 110, 105],
            "held": pd.array([None, False, True, True]),
            "last_year_forecast": [np.nan, np.nan, 98, 80],
        },
        pd.date_range("2023-01-01", periods=4, freq="6MS"),
    ).eval("error = forecast / actual - 1\nlast_year_error = last_year_forecast / actual - 1")
    assert verdicts.on_rolling(rolling) == (
        "Forecasting 12 months ahead, the 95% range held at 2 of 3 cutoffs. The forecast was "
        "typically off by 10.0%, and always too high. It was closer than the same period last "
        "year at 1 of 2 cutoffs with a figure for last year, with a typical miss of 7.5% against "
        "11.0%. The periods overlap, so one unusual stretch can count against several. At 1 cutoff "
        "more, no model could be fitted."
    )
    assert "grows fast" in verdicts.on_rolling(rolling.assign(last_year_error=-0.6))


def test_where_no_method_has_a_forecast_the_verdict_says_so():
    result = sc.backtest(simulate_periods(12, periods=4).table(), cutoff="2023-12-31")
    assert result.methods["forecast"].isna().all()
    assert "No method has a forecast" in repr(sc.Report(result))
