"""Simulated logs that begin five years after opening, with two years to fit and one to test."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import surveyclv as sc
from surveyclv.backtesting.schedule import Holdout
from surveyclv.backtesting.split import Split
from surveyclv.ingest.logs import load_records
from surveyclv.ingest.options import ReadOptions
from surveyclv.simulation import AS_OF, Business, order_log, signups, simulate_population
from surveyclv.units import YEAR

START, CUTOFF = AS_OF - timedelta(1095), AS_OF - timedelta(365)


@pytest.fixture(scope="module")
def population():
    return simulate_population(20_000, Business(open_days=8 * YEAR))


@pytest.fixture(scope="module")
def log(population):
    return order_log(population, records_start=START)


@pytest.fixture(scope="module", params=["sign-ups", "purged", "no list"])
def result(request, population, log):
    listed = signups(population)
    if request.param == "purged":
        listed = listed[listed["customer_id"].isin(log["customer_id"])]
    options = {"signups": listed, "records_start": START}
    if request.param == "no list":
        options = {"model": "bg-nbd"}  # Which cannot be fitted to such a log.
    return sc.backtest(log, cutoff=CUTOFF, questionnaire="minimal", **options)


def test_the_legacy_model_describes_both_sides_of_the_cutoff(result):
    row = result.methods.loc["pareto-nbd"]
    assert abs(row["error"]) < 0.05
    assert max(row["chi2_in_sample"], row["chi2_holdout"]) < chi2.ppf(0.999, 7)
    totals = result.cumulative[25:]
    np.testing.assert_allclose(totals["pareto-nbd"], totals["actual"], rtol=0.05)


def test_the_naive_model_stands_beside_it(result):
    assert result.methods["forecast"][1:].notna().all()
    assert result.methods["title"][1:3].tolist() == ["Legacy Pareto/NBD", "Naive Pareto/NBD"]
    assert result.methods.loc["pareto-nbd", "rmse"] < result.methods.loc["naive", "rmse"]


def test_the_default_is_the_legacy_model_or_says_why_not(result):
    default, legacy = result.methods.iloc[0], result.methods.iloc[1]
    if result.options["model"]:
        assert "cannot allow for customers who may be older than the log" in default["note"]
    else:
        assert default["forecast"] == pytest.approx(legacy["forecast"], rel=0.01)


def test_later_orders_do_not_change_whether_a_log_is_read_as_late(log):
    known = log["customer_id"][log["date"].dt.date <= CUTOFF]
    # With no newcomers in its last year, the whole log passes for a single cohort's.
    closed = log[log["customer_id"].isin(known)]
    assert not sc.read(closed).first_unrecorded.any()
    plain, changed = (
        Split.of(load_records(each, ReadOptions()), Holdout(CUTOFF, AS_OF), ReadOptions()).customers
        for each in (log, closed)
    )
    assert changed.first_unrecorded.all()
    pd.testing.assert_frame_equal(sc.customer_table(changed), sc.customer_table(plain))
    np.testing.assert_array_equal(changed.history.days_ago, plain.history.days_ago)


def test_later_sign_ups_do_not_change_how_earlier_ones_are_read(population, log):
    listed, options = signups(population), {"records_start": START, "as_of": START + timedelta(60)}
    earlier = listed[listed["first_purchase"].dt.date <= options["as_of"]]
    whole, part = (sc.read(log, signups=each, **options) for each in (listed, earlier))
    assert whole.audit.notes == part.audit.notes
    assert whole.first_min.tolist() == part.first_min.tolist()
