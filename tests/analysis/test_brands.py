"""Brands side by side, on a simulated panel."""

import json
from dataclasses import replace

import pytest

import surveyclv as sc
from surveyclv.groups.borrowing import reply_rate
from surveyclv.simulation import AS_OF, Business, Faults, simulate_panel, simulate_population
from surveyclv.units import YEAR

MEMBERS, MARKET = 2000, 2_000_000
OPENED = Business().opened(AS_OF)
USUAL = {"r": 1.5, "alpha": 15, "s": 1, "beta": 80}


@pytest.fixture(scope="module")
def truth():
    keen = Business.like_cdnow(**USUAL | {"alpha": 5})
    return {
        "Acme": simulate_population(1200, Business.like_cdnow(**USUAL), 1),
        "Twin": simulate_population(1000, Business.like_cdnow(**USUAL), 2),
        "Keen": simulate_population(600, keen, 3),
        "Tiny": simulate_population(3, keen, 4),
    }


@pytest.fixture(scope="module")
def panel(truth):
    return simulate_panel(truth, MEMBERS, "minimal")


@pytest.fixture(scope="module")
def analysis(panel):
    customers = sc.read(panel, opened=OPENED)
    return sc.analyse(customers, population=MARKET, spend=40, model="interval")


def test_the_table_holds_the_truth(analysis, truth):
    table = analysis.brands.table
    assert list(table.index) == ["Acme", "Twin", "Keen"]
    assert list(analysis.brands.missing) == ["Tiny"]
    for brand, row in table.iterrows():
        scale = MARKET / MEMBERS
        assert row.penetration == pytest.approx(len(truth[brand]) / MEMBERS)
        assert row.customers == pytest.approx(scale * len(truth[brand]))
        assert (
            row.purchases_low
            < scale * truth[brand].expected_purchases(YEAR).sum()
            < row.purchases_high
        )
        assert row.retention_low < 80 / (80 + 52.18) < row.retention_high
    assert table.share.to_numpy() == pytest.approx(table.equity / table.equity.sum())


def test_what_brands_share_cancels_and_chance_does_not(analysis):
    found = {d.name: d for d in analysis.brands.differences if d.group == "per_customer"}
    assert (found["Keen"].is_clear, found["Twin"].is_clear) == (True, False)
    alone = analysis.brands.each["Twin"].figures["per_customer"]["purchases"]
    spread = (1 + found["Twin"].high) / (1 + found["Twin"].low)
    assert alone.chance_high / alone.chance_low < spread < alone.high / alone.low


def test_with_no_brand_named_nothing_is_one_brands(analysis, panel):
    content = json.loads(json.dumps(analysis.to_dict(), allow_nan=False))
    assert not {"params", "per_customer", "new_customer", "total"} & content.keys()
    assert {"per_customer", "new_customer", "total", "share"} <= content["brands"]["Keen"].keys()
    assert repr(analysis).startswith("The brands side by side")
    customers = sc.read(panel)
    with pytest.raises(sc.InputError, match="Name one with"):
        sc.fit(customers)
    with pytest.raises(sc.InputError, match="Name one with"):
        analysis.fit.predict(customers)
    with pytest.raises(sc.InputError, match="say whose"):
        sc.analyse(customers, customer_count=1000)


def test_one_brands_books_correct_and_size_the_others(truth):
    rivals = {name: truth[name] for name in ("Acme", "Twin")}
    panel = simulate_panel(rivals, MEMBERS, "minimal", faults=Faults(too_recent=0.25))
    customers = sc.read(panel, brand="Acme", opened=OPENED)
    orders = 1000 * truth["Acme"].count_within(YEAR).sum()
    plain, informed = (
        sc.analyse(customers, customer_count=1_200_000, orders_last_year=known).brands
        for known in (None, orders)
    )
    actual = 1000 * truth["Twin"].expected_purchases(YEAR).sum()
    errors = [abs(brands.table.purchases["Twin"] / actual - 1) for brands in (informed, plain)]
    assert errors[0] < errors[1] / 2
    assert informed.each["Twin"].fit.params["recalled"] < 0.95
    assert informed.table.customers["Twin"] == pytest.approx(1_000_000, rel=0.01)
    # All of that gap is in how many of each brand's buyers are taken to say "never".
    own, twin = (reply_rate(informed.each[name].marginal.require_evidence()) for name in rivals)
    assert informed.table.customers["Twin"] * twin / own == pytest.approx(1_000_000)
    assert any("Every brand allows for that" in note for note in informed.notes)


def test_overstated_answers_cancel_and_a_small_brand_leans_on_the_rest(truth, tmp_path):
    people = {name: truth[name] for name in ("Acme", "Twin")}
    people["Few"] = simulate_population(40, truth["Acme"].business, 5)
    for name, each in people.items():
        # Everyone says that they spend half as much again as they do.
        said = replace(each.purchases, amount=1.5 * each.purchases.amount)
        people[name] = replace(each, mean_spend=1.5 * each.mean_spend, purchases=said)
    panel = simulate_panel(people, MEMBERS, faults=Faults(count_factor=1.5))
    sold = truth["Acme"].purchases.amount[truth["Acme"].purchases.days_ago < YEAR]
    analysis = sc.analyse(
        sc.read(panel, brand="Acme", opened=OPENED),
        population=MARKET,
        orders_last_year=1000 * len(sold),
        revenue_last_year=1000 * sold.sum(),
    )
    brands, table = analysis.brands, analysis.brands.table
    assert table.new_value["Twin"] == pytest.approx(table.new_value["Acme"], rel=0.15)
    assert table.new_value_horizon["Twin"] < table.new_value["Twin"]
    assert all(each.low < 0 < each.high for each in brands.differences)
    actual = 1000 * people["Few"].expected_purchases(YEAR).sum()
    assert table.purchases_low["Few"] < actual < table.purchases_high["Few"]

    few = sc.Report(analysis).tables["brands_few"].set_index(["Brand", "Figure"])
    assert set(few.index.get_level_values("Brand")) == {"Few"}
    for figure, name in {"Customer equity": "equity", "Share": "share"}.items():
        ends = table.loc["Few", [name, f"{name}_low", f"{name}_high"]]
        assert list(few.loc["Few", figure]) == pytest.approx(list(ends))

    rival = brands.each["Few"]
    rival.fit.save(tmp_path / "fit.json")
    scores = sc.load(tmp_path / "fit.json").predict(rival.customers)
    assert scores.purchases @ scores.weight == pytest.approx(table.purchases["Few"], rel=0.01)
    assert not any("books" in note for note in rival.notes)
