"""Ranges for what will really happen widen with the horizon, and follow a track record."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from examples.studies import worlds
from surveyclv.forecast.drift import COHORTS, DRIFT, SWINGS, Drift
from surveyclv.forecast.track_record import Miss, booked_record, track_record
from surveyclv.ingest.books import read_books
from surveyclv.model.priors import BOOKED_MISS
from surveyclv.simulation import AS_OF, order_log, simulate_population, simulate_survey
from surveyclv.units import YEAR

BUSINESS = worlds.world(1.5, 12, 0.6, 60, open_days=3 * YEAR)


@pytest.fixture(scope="module")
def orders():
    return order_log(simulate_population(3000, BUSINESS))


def analysed(orders, **options):
    customers = sc.read(orders, as_of=AS_OF, opened=BUSINESS.opened())
    return sc.analyse(customers, model="pareto-nbd", **options)


@pytest.fixture(scope="module")
def steady(orders):
    return analysed(orders)


def test_a_range_holds_its_chance_range(steady):
    figure = steady.figures["total"]["purchases"]
    assert figure.low < figure.chance_low < figure.estimate < figure.chance_high < figure.high


def test_drift_grows_with_the_horizon_while_swings_even_out(orders, steady):
    quarter = analysed(orders, horizon="3m").sources("total", "purchases")
    year, five = (steady.sources("total", name) for name in ("purchases", "purchases_5y"))
    assert year[DRIFT] == pytest.approx(2 * quarter[DRIFT], rel=0.1)
    assert year[SWINGS] == pytest.approx(quarter[SWINGS] / 2, rel=0.01)
    assert five[DRIFT] > 1.7 * year[DRIFT]


def test_only_a_new_customer_may_differ_from_earlier_ones(steady):
    new, old = (steady.sources(group, "purchases_5y") for group in ("new_customer", "total"))
    assert max(old[COHORTS], new[SWINGS]) < 1e-12
    assert min(new[COHORTS], old[SWINGS]) > 0.01


def test_larger_misses_mean_a_less_steady_business():
    small, usual, large = (
        Drift.after([Miss(365, sign * error) for sign in (1, -1, 1, -1)]).unsteadiness
        for error in (0.01, 0.15, 0.6)
    )
    assert small < 0.7 < usual < Drift.after([]).unsteadiness < 1.5 < large


def test_a_log_that_its_own_forecasts_missed_gets_a_wider_range(orders, steady):
    is_lately = orders["date"] > pd.Timestamp(AS_OF) - pd.Timedelta(days=270)
    is_lost = is_lately & (np.random.default_rng(0).random(len(orders)) < 0.6)
    slump = analysed(orders[~is_lost | ~orders.duplicated("customer_id")])
    assert max(abs(miss.error) for miss in track_record(steady.fit)) < 0.08
    assert max(miss.error for miss in track_record(slump.fit)) == pytest.approx(0.92, abs=0.1)
    narrow, wide = (each.figures["total"]["purchases"] for each in (steady, slump))
    assert np.log(wide.high / wide.low) > 1.5 * np.log(narrow.high / narrow.low)


def test_a_survey_has_no_track_record():
    assert track_record(sc.fit(worlds.survey(worlds.CDNOW, "minimal", 300, seed=0))) == []


def monthly(orders):
    months = pd.period_range(end=AS_OF, periods=len(orders), freq="M").astype(str)
    return pd.DataFrame({"month": months, "orders": orders})


SEASONAL_GROWTH = 1000 * 1.02 ** np.arange(48) * np.resize([1.0] * 10 + [1.5, 3], 48)


@pytest.mark.parametrize("missing", [[], [33]])
def test_books_that_keep_their_growth_and_seasons_never_miss(missing):
    misses = booked_record(read_books(monthly(SEASONAL_GROWTH).drop(index=missing), AS_OF))
    assert [miss.days for miss in misses] == [183, 365, 365, 365]
    assert max(abs(miss.error) for miss in misses) < 1e-3


def test_books_that_halved_half_a_year_ago_miss_by_that():
    halved = SEASONAL_GROWTH * np.where(np.arange(48) < 42, 1, 0.5)
    latest, *_ = booked_record(read_books(monthly(halved), AS_OF))
    assert latest.error * BOOKED_MISS == pytest.approx(np.log(2), abs=1e-3)


def test_short_or_quarterly_books_have_no_record():
    quarters = pd.period_range(end=AS_OF, periods=20, freq="Q").strftime("%Y Q%q")
    for books in monthly(SEASONAL_GROWTH[:18]), pd.DataFrame({"quarter": quarters, "orders": 900}):
        assert booked_record(read_books(books, AS_OF)) == []


def test_a_survey_with_jumpy_books_gets_a_wider_range_for_existing_customers():
    people = simulate_population(20_000, replace(BUSINESS, open_days=8 * YEAR))
    customers, books = simulate_survey(people, "minimal", 500).customers(), worlds.books(people)
    jumps = np.exp(0.4 * np.sin(np.arange(len(books)) / 1.3))
    steady, jumpy = (
        sc.analyse(customers, books=each, seasons="none")
        for each in (books, books.assign(orders=(books["orders"] * jumps).round()))
    )
    narrow, wide = (each.sources("total", "purchases")[SWINGS] for each in (steady, jumpy))
    assert wide > 1.5 * narrow
    narrow, wide = (each.sources("new_customer", "purchases")[COHORTS] for each in (steady, jumpy))
    assert wide == pytest.approx(narrow)
