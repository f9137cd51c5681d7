"""A business that shut for a while is valued as its twin that never did."""

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.data.closures import Closures
from surveyclv.forecast.stated import StatedPace
from surveyclv.inference.blocks import books_of
from surveyclv.inference.known import Known
from surveyclv.inference.selection.seasonality import from_books
from surveyclv.model.clocks.clock import Clock
from surveyclv.model.clocks.seasons import Seasons
from surveyclv.simulation import order_log, simulate_population

TODAY, DAY = "2025-12-31", pd.Timedelta("1D")
SPRING, AUTUMN = "2025-03-01..2025-05-31", "2025-09-20..2025-12-29"
NAMED = {"model": "pareto-nbd"}


@pytest.fixture(scope="module")
def twin():
    return order_log(simulate_population(800)).drop(columns="data")


@pytest.fixture(scope="module")
def twins_fit(twin):
    return sc.fit(twin, as_of=TODAY, **NAMED)


def shut(log, *closed):
    """Return the log with time stopped in each closure, the latest first."""
    for stretch in closed:
        first, last = map(pd.Timestamp, stretch.split(".."))
        last = min(last, pd.Timestamp(TODAY))
        log = log.assign(date=log.date.where(log.date > last, log.date - (last - first + DAY)))
    return log


def monthly(closed):
    """Return three years of books with 100 orders on every open day."""
    days = pd.Series(100, pd.date_range("2023-01-01", TODAY))
    days[slice(*closed.split(".."))] = 0
    orders = days.resample("MS").sum()
    return pd.DataFrame({"month": orders.index.strftime("%Y-%m"), "orders": orders.to_numpy()})


def respondents(last="1-3 months ago", **options):
    answers = pd.DataFrame({"first_purchase": ["2-5 years ago"] * 20, "last_purchase": last})
    return sc.read(answers, as_of=TODAY, **options)


@pytest.mark.parametrize(
    "closed",
    [
        [AUTUMN],
        ["2025-10-01..2025-12-31"],
        ["2025-08-01..2025-09-15", "2023-01-01..2023-12-31"],
    ],
)
def test_a_log_scores_as_its_twin_does(twin, twins_fit, closed, tmp_path):
    log = shut(twin, *closed)
    fit = sc.fit(log, as_of=TODAY, closed=closed, **NAMED)
    assert fit.params == pytest.approx(twins_fit.params, rel=0.05)
    fit.save(tmp_path / "fit.json")
    scores = sc.load(tmp_path / "fit.json").predict(log, as_of=TODAY)
    np.testing.assert_allclose(scores.purchases, twins_fit.predict(twin).purchases, 0.03, 0.005)


def test_a_summary_and_a_mapping_keep_the_closure(twin, twins_fit, tmp_path):
    log = shut(twin, AUTUMN).assign(date=lambda log: log.date.dt.normalize())
    days = log.groupby("customer_id").date.agg(["min", "max", "nunique"])
    summary = pd.DataFrame(
        {
            "x": days["nunique"] - 1,
            "t_x": (days["max"] - days["min"]) / DAY,
            "T": (pd.Timestamp(TODAY) - days["min"]) / DAY,
        }
    )
    sc.suggest(summary, unit="day", as_of=TODAY, closed=AUTUMN).save(tmp_path / "mapping.toml")
    fit = sc.fit(sc.read(summary, as_of=TODAY, mapping=tmp_path / "mapping.toml"), **NAMED)
    assert fit.params == pytest.approx(twins_fit.params, rel=0.05)


def test_a_closure_is_no_sign_of_a_late_start(twin):
    """The log opens with its old customers, and so has some surge for a closure to disturb."""
    log, closed = twin[twin.date >= "2023-01-01"], "2025-03-01..2025-11-30"
    surge = sc.read(log).history.surge
    assert 0 < surge < 1
    assert sc.read(shut(log, closed), closed=closed).history.surge == pytest.approx(surge, abs=0.02)


def test_a_years_count_is_of_the_open_days():
    counts = pd.DataFrame({"count": [3, 6, 9] * 10})
    assert StatedPace.of(sc.read(counts, as_of=TODAY, closed=SPRING)).mean == pytest.approx(8, 0.01)


def test_a_closure_that_goes_on_shortens_the_forecast(twin, twins_fit):
    closed = "2025-12-01..2026-03-31"
    scores = twins_fit.predict(
        shut(twin, closed), as_of=TODAY, closed=closed, records_start="2020-01-01", horizon="120d"
    )
    expected = twins_fit.predict(twin, horizon="30d")
    assert scores.purchases.sum() == pytest.approx(expected.purchases.sum(), rel=0.04)


def test_a_fit_keeps_closure_and_tax_for_another_layout(twin):
    log = shut(twin, AUTUMN)
    fit = sc.fit(log, closed=AUTUMN, tax="25%", **NAMED)
    renamed = log.rename(columns={"amount": "Total"})
    usual, untaxed = (fit.read(renamed, options)[0].audit for options in ({}, {"tax": 0}))
    assert usual.closed == untaxed.closed == (AUTUMN,)
    revenue = [audit.totals["revenue_last_year"] for audit in (usual, untaxed)]
    assert 1.25 * revenue[0] == pytest.approx(revenue[1])


def test_a_closure_takes_its_own_season_out_of_the_year():
    shares, closed = [1] * 11 + [9], Closures(("2025-12-01..2025-12-31",), "2026-01-31")
    seasons = Seasons.of_shares(shares, pd.Timestamp(closed.today).date())
    clock = Seasons(seasons.levels, seasons.today, closed=closed)
    assert clock.elapsed({}, -365.25) / 365.25 == pytest.approx(-11 / 20, abs=0.01)
    assert clock.elapsed({}, np.array([100, np.inf])) == pytest.approx(
        seasons.elapsed({}, np.array([100, np.inf]))
    )


def test_closed_months_in_the_books_are_neither_a_fall_nor_a_season():
    closed = "2025-03-10..2025-06-19"
    known = Known.of(respondents(closed=closed), monthly(closed))
    assert from_books(known.books, known.as_of, known.closed) is None
    books = books_of(known.ledger, known, Clock(), None)
    rates = np.divide(books.orders, np.subtract(books.distant, books.recent))
    np.testing.assert_allclose(rates, 100, 0.02)


@pytest.mark.parametrize("measure", ["orders", "revenue"])
def test_a_hole_in_the_books_is_asked_about_if_it_matters(measure):
    def known(hole, **options):
        return Known.of(respondents(**options), monthly(hole).rename(columns={"orders": measure}))

    with pytest.raises(sc.InputError, match=f"has a hole.*{SPRING}.*gaps"):
        known(SPRING)
    known(SPRING, accept="gaps")
    known("2023-06-01..2023-06-30")
    with pytest.raises(sc.InputError, match="business going on from 2024-03-01"):
        known(SPRING, closed=[SPRING, SPRING.replace("2025", "2024")])


def test_only_a_hole_that_matters_stops_a_log(twin):
    assert len(sc.read(shut(twin, "2023-05-01..2023-05-31"))) == 800
    with pytest.raises(sc.InputError, match=r"has a hole.*closed.*2025-11-\d\d\.\.2025-1"):
        sc.read(shut(twin, "2025-11-05..2025-12-04"))


def test_a_few_purchases_in_a_closure_are_noted_and_many_refused(twin):
    stray = pd.DataFrame({"customer_id": [1], "date": pd.Timestamp("2025-04-01"), "amount": 9.0})
    read = sc.read(pd.concat([shut(twin, SPRING), stray]), closed=SPRING)
    assert "within a closure (1)" in " ".join(read.audit.notes)
    with pytest.raises(sc.InputError, match="business going on"):
        sc.read(twin, closed=SPRING)
    with pytest.raises(sc.InputError, match="20 rows date a purchase"):
        respondents(closed="2025-09-01..2025-12-15")


def test_closures_are_joined_and_bad_ones_refused():
    read = respondents(closed=[("2025-04-01", "2025-06-10"), SPRING, "2020-01-01..2020-01-01"])
    assert read.audit.closed == ("2020-01-01..2020-01-01", "2025-03-01..2025-06-10")
    for text in ("2025-03-01", "2025-03-01..", "2025-05-01..2025-03-01", "March..May"):
        with pytest.raises(sc.InputError, match="closed"):
            respondents(closed=text)
    with pytest.raises(sc.InputError, match=r"as.of"):
        sc.read(pd.DataFrame({"x": [1], "t_x": 5, "T": 9}), unit="week", closed=SPRING)
