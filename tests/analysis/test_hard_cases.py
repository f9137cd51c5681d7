"""Simulated inputs of the kinds that strain a forecast: in cost, in its sums or by one event."""

import re
import tracemalloc
from datetime import date

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from examples.studies import worlds
from surveyclv.data.customers import Recruited
from surveyclv.simulation import (
    AS_OF,
    Faults,
    order_log,
    signups,
    simulate_population,
    simulate_survey,
)
from surveyclv.units import YEAR

EXAMPLE = "examples/simulated_survey.csv"
SHOP = worlds.world(0.8, 10, 0.7, 50, open_days=4 * YEAR)


@pytest.fixture(scope="module")
def shop():
    return simulate_population(800, SHOP, seed=2)


def estimate(analysis, group, name):
    return analysis.figures[group][name].estimate


@pytest.mark.parametrize(
    ("business", "start"),
    [
        pytest.param(worlds.world(200, 10_400, 1, 200, open_days=3000, regularity=400), None),
        pytest.param(worlds.world(500, 2170, 0.8, 50, open_days=1500, regularity=900), None),
        pytest.param(worlds.world(3, 3, 1, 400, open_days=4000, regularity=6), date(2021, 1, 1)),
    ],
    ids=["yearly", "subscribers", "weekly wholesale, from a late log"],
)
def test_regular_buyers_get_a_report_in_little_memory(business, start):
    people = simulate_population(400, business)
    orders = order_log(people, records_start=start)
    tracemalloc.start()
    try:
        analysis = sc.analyse(orders)
        total = estimate(analysis, "total", "purchases")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 300e6
    followed = people.future_purchases(YEAR)[analysis.customers.id.astype(int) - 1].sum()
    assert total == pytest.approx(followed, rel=0.1)


def test_buyers_at_random_may_be_called_regular(shop, cli, tmp_path):
    order_log(shop).to_csv(path := tmp_path / "orders.csv", index=False)
    run = cli("report", path, "--regularity", 12, "-o", tmp_path / "report.xlsx")
    assert run.code == 0
    assert "vary by about 29%" in " ".join(run.out.split())


def test_a_late_log_with_sign_ups_gets_a_report(shop, tmp_path):
    start = date(2024, 7, 1)
    orders = order_log(shop, records_start=start)
    analysis = sc.analyse(orders, signups=signups(shop), records_start=start)
    sc.Report(analysis).save(tmp_path / "report.xlsx")
    total = analysis.figures["total"]["purchases"]
    assert len(analysis.customers) == len(shop)
    assert total.low < shop.future_purchases(YEAR).sum() < total.high


def test_the_example_adds_up_in_the_workbook_and_in_predict(cli, tmp_path):
    book, fit, scores = (tmp_path / name for name in ("report.xlsx", "fit.json", "scores.csv"))
    total = estimate(sc.analyse(EXAMPLE), "total", "purchases")
    assert not cli("report", EXAMPLE, "-o", book).code
    assert not cli("fit", EXAMPLE, "-o", fit).code
    assert not cli("predict", fit, EXAMPLE, "-o", scores).code
    scored = pd.read_csv(scores)
    assert scored["purchases"] @ scored["weight"] == pytest.approx(total, rel=0.005)
    sheet = pd.read_excel(book, "Customers", header=None).dropna(thresh=4)
    columns = {heading: sheet[place].iloc[1:] for place, heading in sheet.iloc[0].items()}
    purchases = next(
        values for heading, values in columns.items() if "Purchases in" in str(heading)
    )
    assert purchases @ columns["Weight"] == pytest.approx(total, rel=0.005)


def test_one_huge_order_on_the_last_day(shop):
    orders = order_log(shop)
    huge = orders.iloc[[len(orders) // 2]].assign(date=pd.Timestamp(AS_OF), amount=30_000)
    before, after = (
        estimate(sc.analyse(each, accept="amounts"), "new_customer", "value_5y")
        for each in (orders, pd.concat([orders, huge]))
    )
    implied = 30_000 / orders["amount"].sum()
    assert before <= after < before * (1.05 + implied)


def test_a_yearly_campaign_counts_alike_on_either_side_of_a_month_end(shop):
    orders, rng = order_log(shop), np.random.default_rng(0)
    moved = (rng.random(len(orders)) < 0.25) & (orders["date"].dt.month < 11)
    campaign = pd.to_datetime(orders["date"].dt.year.astype(str) + "-10-31")
    orders["date"] = orders["date"].mask(moved, campaign)
    first, second = (
        estimate(sc.analyse(orders.assign(date=orders["date"] + days)), "total", "purchases")
        for days in pd.to_timedelta([0, 1], "D")
    )
    assert second == pytest.approx(first, rel=0.01)


def test_answers_at_the_till_count_by_degrees_and_are_named(base):
    asked = worlds.asking("ordinary-count")
    notes = [
        " ".join(sc.analyse(simulate_survey(base, asked, 1500, faults=faults).customers()).notes)
        for faults in (Faults(), Faults(at_till=0.15))
    ]
    named = [re.search(r"given at the till lowers [^.]* by \d+%", each) for each in notes]
    assert [bool(each) for each in named] == [False, True]


def test_one_invited_respondent_among_those_at_the_till(base):
    at_till = simulate_survey(base, "post-purchase", 400).customers()
    is_stray = np.arange(len(at_till)) == np.argmax(at_till.last_min > 0)
    mixed = at_till.changed(recruited=np.where(is_stray, Recruited.LIST, at_till.recruited))
    before, after = sc.analyse(at_till), sc.analyse(mixed)
    assert after.fit.specification == before.fit.specification
    next_year = [estimate(each, "per_customer", "purchases") for each in (before, after)]
    assert next_year[1] == pytest.approx(next_year[0], rel=0.05)
    # The till says little of lifetimes, so one such answer is real news, though small in the range.
    old, new = (each.figures["new_customer"]["purchases_5y"] for each in (before, after))
    assert abs(new.estimate - old.estimate) < (old.high - old.low) / 10


@pytest.mark.parametrize("questionnaire", ["ordinary", "post-purchase"])
def test_a_saved_fit_with_segments_adds_up_to_the_total_without_them(base, questionnaire, tmp_path):
    table = simulate_survey(base, questionnaire, 200).table()
    table["letter"] = np.random.default_rng(0).choice(list("ABC"), len(table))
    total = sc.analyse(table).figures["total"]
    sc.fit(table, by="letter").save(tmp_path / "fit.json")
    scores = sc.load(tmp_path / "fit.json").predict(table)
    for name in ("purchases", "lifetime_discounted"):
        summed = (scores[name] * scores.get("weight", 1)).sum()
        assert summed == pytest.approx(total[name].estimate, rel=0.005)


@pytest.mark.parametrize("seed", range(2))
def test_right_books_do_not_widen_a_range(seed):
    people = simulate_population(20_000, SHOP, seed)
    customers = simulate_survey(people, "ordinary", 1000, seed=seed).customers()
    months = order_log(people)["date"].dt.strftime("%Y-%m").value_counts().sort_index()[-36:]
    books = pd.DataFrame({"month": months.index, "orders": months.to_numpy()})
    alone, booked = (
        sc.analyse(customers, **known).figures["new_customer"]["purchases_5y"]
        for known in ({}, {"books": books})
    )
    assert booked.high / booked.low < alone.high / alone.low


def test_books_below_a_log_lower_it_in_proportion_and_say_so(shop):
    log = sc.read(order_log(shop))
    last_year = np.count_nonzero(log.history.days_ago < YEAR)
    plain = estimate(sc.analyse(log), "total", "purchases")
    for share in (1, 0.7, 0.65):
        analysis = sc.analyse(log, orders_last_year=share * last_year, customer_count=len(log))
        assert estimate(analysis, "total", "purchases") == pytest.approx(share * plain, rel=0.01)
        assert (analysis.scores["p_buy"] <= analysis.scores["purchases"]).all()
        cautions = " ".join(each.finding for each in analysis.checks if each.status == "caution")
        assert (f"show {share:.2f} times" in cautions) == (share < 1)
        gap = f"imply {1 / share - 1:.0%} more orders"
        assert (gap in " ".join(analysis.notes)) == (share < 1)
