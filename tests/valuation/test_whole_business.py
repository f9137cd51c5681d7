"""The whole business, against simulated futures and the Pareto/NBD's closed forms."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad

import surveyclv as sc
from surveyclv.forecast.intake import todays_rate
from surveyclv.ingest.targets import read_targets
from surveyclv.simulation import (
    Business,
    order_log,
    simulate_periods,
    simulate_population,
    simulate_survey,
)

CUT, YEAR_AGO, WEEKS = "2024-12-31", "2023-12-31", 365.25 / 7
PLAN, SPEND, COST = [66_000, 76_000, 88_000], 40, 25


@pytest.fixture(scope="module")
def log():
    """Five years of a steady business, of which the last is to be forecast."""
    slow = Business.like_cdnow(r=1, alpha=40, s=1, beta=150)
    orders = order_log(simulate_population(2500, slow))
    return orders.assign(won=orders.groupby("customer_id")["date"].transform("min"))


def won_between(log, start, end):
    return log["customer_id"][(log["won"] > start) & (log["won"] <= end)].nunique()


def holds(figure, truth, tolerance):
    return figure.low <= truth <= figure.high and figure.estimate == pytest.approx(truth, tolerance)


def known(log, since="2000-01-01"):
    return log.loc[log["date"].between(since, CUT), ["customer_id", "date", "amount"]]


def test_a_log_counts_each_years_customers_and_forecasts_all_sales(log):
    analysis = sc.analyse(known(log), as_of=CUT)
    counts = [won_between(log, f"{y - 1}-12-31", f"{y}-12-31") for y in range(2021, 2025)]
    assert analysis.customers_won["estimate"].tolist() == pytest.approx(counts)
    whole, later = analysis.figures["whole_business"], log[log["date"] > CUT]
    assert holds(whole["revenue"], later["amount"].sum(), 0.08)
    assert holds(whole["purchases"], len(later.drop_duplicates(["customer_id", "date"])), 0.08)
    assert "Past sales" not in [check.topic for check in analysis.checks]


def test_a_short_late_log_allows_for_those_who_only_look_new_and_those_who_return(log):
    recent = known(log, "2024-01-01")
    analysis = sc.analyse(recent, as_of=CUT, opened="2021-01-01")
    whole, truth = analysis.figures["whole_business"], won_between(log, YEAR_AGO, CUT)
    assert recent["customer_id"].nunique() > 1.8 * truth
    assert holds(whole["new_customers"], truth, 0.25)
    assert holds(whole["revenue"], log["amount"][log["date"] > CUT].sum(), 0.1)


def test_todays_rate_follows_a_step_and_the_seasons_but_not_one_campaign():
    rng, always = np.random.default_rng(0), np.ones(48)

    def rate(monthly, open_part=always):
        return todays_rate(1.0 * rng.poisson(monthly), open_part)

    assert rate([200] * 6 + [100] * 42)[0] == pytest.approx(2400, 0.1)
    assert rate([0] * 6 + [1000] * 3, np.ones(9))[0] < 20
    assert rate([0] * 5 + [40] * 43)[0] < 50
    yearly, seasons = rate([400, *[100] * 11] * 4)
    assert yearly == pytest.approx(1500, 0.1)
    assert seasons.argmax() == 11
    shut = np.repeat([1, 0, 1], [2, 3, 43])
    assert rate(100 * shut, shut)[0] == pytest.approx(1200, 0.1)


@pytest.fixture(scope="module")
def surveyed():
    population = simulate_population(20_000, Business(growth=0.2), 1)
    orders = order_log(population)
    months = orders.groupby(pd.to_datetime(orders["date"]).dt.strftime("%Y-%m"))["amount"].sum()
    customers = simulate_survey(population, "ordinary", 800, seed=1).customers()
    return customers, months[-36:].rename("revenue").reset_index(), population


@pytest.mark.parametrize("by", ["books", "customer_count"])
def test_a_survey_infers_the_customers_won(surveyed, by):
    customers, books, population = surveyed
    won = sc.analyse(customers, **{by: books if by == "books" else 20_000}).customers_won
    truth = np.bincount((population.first // 365.25).astype(int))
    for ago in range(3):
        assert holds(won.loc[ago], truth[ago], 0.25)


def test_a_sample_of_records_has_a_range_for_its_customers_won(log):
    orders = known(log)
    sample = orders[orders["customer_id"] % 5 == 0]
    analysis = sc.analyse(sample, as_of=CUT, customer_count=orders["customer_id"].nunique())
    won = analysis.figures["whole_business"]["new_customers"]
    assert holds(won, won_between(log, YEAR_AGO, CUT), 0.2)


def test_books_that_part_from_the_model_get_a_caution(log):
    orders = known(log)
    books = orders.groupby(pd.to_datetime(orders["date"]).dt.year)["amount"].sum()
    books = (books * [1, 1, 1.5, 1]).rename("revenue").rename_axis("year").reset_index()
    (check,) = (c for c in sc.analyse(orders, books=books, as_of=CUT).checks if c.gravity)
    assert "parts from the books" in check.finding
    assert "less revenue for the year to December 2023" in check.finding


def test_donors_are_recruited_by_the_year():
    params = {"alpha": 1.2, "beta": 0.75, "gamma": 0.66, "delta": 2.8}
    table = simulate_periods(1500, "bg-bb", params, periods=8).table()
    gave = table.filter(regex=r"^\d{4}$").to_numpy().astype(bool)
    analysis = sc.analyse(table)
    whole, new = analysis.figures["whole_business"], (gave.argmax(axis=1) == 7).sum()
    assert whole["new_customers"].estimate == pytest.approx(new)
    # A new donor gives once in their first year, however early in it they come.
    existing = analysis.figures["total"]["purchases"].estimate
    assert whole["purchases"].estimate == pytest.approx(existing + new)


@pytest.fixture(scope="module")
def planned(log):
    options = {"model": "pareto-nbd", "spend": SPEND, "acquisition_cost": COST, "margin": 0.5}
    return sc.analyse(known(log), as_of=CUT, targets=PLAN, new_customers=150, **options)


def by_hand(analysis, churn=1.0):
    """Return each year's revenue from existing customers, and from one won in the first year."""
    r, alpha, s, beta = analysis.fit.params.values()
    own = analysis.customers
    x, T, alive = own.count_min - 1, own.first_min / 7, analysis.scores["p_alive"].to_numpy()

    def existing(years):
        staying = (1 + churn * years * WEEKS / (beta + T)) ** -s
        return WEEKS * (alive * (r + x) / (alpha + T)) @ staying

    def so_far(years):
        pace = quad(lambda t: r / alpha * (1 + churn * t / beta) ** -s, 0, years * WEEKS)[0]
        return 1 + pace

    old = [quad(existing, year, year + 1)[0] for year in range(3)]
    new = np.diff([quad(so_far, year, year + 1)[0] for year in range(3)], prepend=0)
    return SPEND * np.array(old), SPEND * new


def test_the_customers_needed_meet_each_target_exactly(planned):
    (old, each), years = by_hand(planned), planned.targets
    needed = [year.new_customers.estimate for year in years]
    assert old + np.convolve(needed, each)[:3] == pytest.approx(PLAN, 2e-3)
    for year, own, one_a_year in zip(years, old, each.cumsum(), strict=True):
        assert year.expected.estimate == pytest.approx(own + 150 * one_a_year, 2e-3)
        assert own + year.steady_rate * one_a_year == pytest.approx(year.revenue, 2e-3)
        assert (1 + year.spend_change) * year.expected.estimate == pytest.approx(year.revenue)
        assert year.cost.high == pytest.approx(COST * year.new_customers.high)
    assert [year.chance for year in years] == sorted((y.chance for y in years), reverse=True)


def test_the_change_in_churn_would_meet_the_target(planned):
    targets = [
        1.05 * planned.targets[0].expected.estimate,
        1e6,
        1.3 * planned.targets[2].expected.estimate,
    ]
    first, beyond, third = replace(planned, plan=read_targets(targets, None)).targets
    assert beyond.churn_change is None
    for place, year in ((0, first), (2, third)):
        old, each = by_hand(planned, 1 + year.churn_change)
        assert old[place] + 150 * each.cumsum()[place] == pytest.approx(year.revenue, 0.02)


def test_a_target_at_the_forecast_is_an_even_chance_and_needs_todays_rate(planned):
    today = replace(planned, new_customers=None)
    expected = [year.expected.estimate for year in today.targets]
    for year in replace(today, plan=read_targets(expected, None)).targets:
        assert year.chance == pytest.approx(0.5, abs=0.1)
        assert year.new_customers.estimate == pytest.approx(year.new_customers_at_rate)
    rate = today.figures["whole_business"]["new_customer_rate"].estimate
    assert year.new_customers_at_rate == pytest.approx(rate)


def test_equity_adds_five_years_of_newcomers_less_their_cost(planned):
    whole, value = planned.figures["whole_business"], planned.decision.value.estimate
    assert whole["customer_equity"].estimate == planned.figures["total"]["value_5y"].estimate
    added = whole["customer_equity_with_new"].estimate - whole["customer_equity"].estimate
    assert added == pytest.approx(150 * (value - COST) * quad(lambda t: 1.1**-t, 0, 5)[0], 1e-3)


def test_a_year_under_way_starts_from_its_sales_so_far(planned, log):
    plan = read_targets(
        {"Year to June 2025": 70_000, "Year to June 2027": 80_000}, date(2024, 12, 31)
    )
    analysis = replace(planned, plan=plan)
    orders = known(log, "2024-07-01").drop_duplicates(["customer_id", "date"])
    assert analysis.years.so_far[0] == pytest.approx(SPEND * len(orders), 0.02)
    assert [year.end for year in analysis.targets] == [date(2025, 6, 30), date(2027, 6, 30)]
    assert analysis.targets[0].new_customers_at_rate == pytest.approx(75, 0.02)
    assert analysis.years.needed.estimate[1] == pytest.approx(150)


def test_what_cannot_be_planned_is_refused_with_the_remedy(log, surveyed, planned):
    customers = surveyed[0]
    assert sc.analyse(customers).figures["whole_business"] == {}
    with pytest.raises(sc.InputError, match="--targets needs the size of the business"):
        sc.analyse(customers, targets=PLAN).to_dict()
    with pytest.raises(sc.InputError, match="thousands or millions"):
        replace(planned, plan=read_targets([45, 52], None)).to_dict()
    with pytest.raises(sc.InputError, match=r"The targets are in \$, but the figures in £"):
        sc.analyse(planned.customers, spend="£40", targets=["$45k"])
    with pytest.raises(sc.InputError, match="--new-customers must be 0 or more"):
        sc.analyse(customers, new_customers=-1)


def test_the_backtest_scores_all_sales(log):
    result = sc.backtest(log.drop(columns="won").query("customer_id % 8 == 0"), cutoff=CUT)
    row, own = result.rolling.iloc[0], log.query("customer_id % 8 == 0")
    by_year = own.groupby(pd.to_datetime(own["date"]).dt.year)["amount"].sum()
    assert row["business_actual"] == pytest.approx(by_year[2025])
    assert row["business_last_year_forecast"] == pytest.approx(by_year[2024])
    assert row["business_held"]
    assert "For the whole business's revenue" in result.business_summary
