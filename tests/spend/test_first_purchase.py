"""A first purchase's amount, as evidence of later ones and as a price of its own."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.model.spend import fit_spend
from surveyclv.simulation import order_log, simulate_population
from tests.spend.saving import reopened

P, Q, GAMMA = 6.0, 4.0, 15.0


def buyers(first, later, count):
    spend = np.where(np.equal(count, 0), first, later)
    return sc.Customers.of(
        **dict.fromkeys(["first_min", "first_max", "last_min", "last_max"], 9),
        spend_min=spend,
        spend_max=spend,
        spend_count=count,
        spend_first=first,
    )


def simulated(size=6000):
    """Return Gamma-Gamma's first amounts, mean repeat amounts and counts."""
    rng = np.random.default_rng(0)
    rate, count = rng.gamma(Q, 1 / GAMMA, size), rng.geometric(0.3, size) - 1
    repeats = np.maximum(count, 1)
    return rng.gamma(P, 1 / rate), rng.gamma(P * repeats, 1 / (repeats * rate)), count


def expected(model, first, later=np.nan, count=0):
    return model.expected(buyers(first, later, count))


@pytest.fixture(scope="module")
def model():
    return fit_spend(buyers(*simulated()), is_published=False)


@pytest.mark.parametrize("count", [0, 1, 5])
def test_a_first_amount_like_the_rest_counts_as_one_more_purchase(model, count):
    first, later = np.array([10.0, 30, 90]), 40
    posterior_mean = P * (GAMMA + first + count * later) / (Q + P * (count + 1) - 1)
    assert expected(model, first, later, count) == pytest.approx(posterior_mean, rel=0.06)
    assert model.first_mean == pytest.approx(P * GAMMA / (Q - 1), rel=0.03)


def test_a_first_amount_on_another_level_and_scale_says_as_much(model):
    first, later, count = simulated()
    offer = fit_spend(buyers(first**1.5 / 50, later, count), is_published=False)
    usual = np.array([10.0, 30, 90])
    assert expected(offer, usual**1.5 / 50) == pytest.approx(expected(model, usual), rel=0.03)
    assert offer.first_mean == pytest.approx(np.mean(first**1.5 / 50), rel=0.02)


@pytest.mark.parametrize("price", [0.0, 5.0, None], ids=["free", "fixed", "unrelated"])
def test_a_first_amount_that_shows_nothing_counts_for_nothing(price):
    first, later, count = simulated()
    customers = buyers(np.roll(first, 1) if price is None else price + 0 * first, later, count)
    model = fit_spend(customers, is_published=False)
    assert np.array_equal(model.expected(customers), fit_spend(customers).expected(customers))
    assert model.first_purchase[0] == pytest.approx(30 if price is None else price, 0.05, 0.001)


def test_one_paid_first_purchase_among_free_ones_leaves_them_nearly_free():
    first, later, count = simulated()
    first[1:] = 0
    assert fit_spend(buyers(first, later, count), is_published=False).first_mean < 0.1


def test_the_curve_goes_no_further_than_repeat_buyers_show(model):
    first, _, count = simulated()
    assert expected(model, 1e6) == expected(model, first[count > 0].max())


def test_a_free_first_purchase_leaves_the_baseline(model):
    assert expected(model, 0.0) == model.baseline


@pytest.mark.parametrize("first_order", [40.0, 40_000.0])
def test_key_accounts_keep_their_own_mean_and_move_nobody_else(model, first_order):
    first, later, count = simulated()
    first[:3], later[:3], count[:3] = first_order, 40_000, 8
    with_them = fit_spend(buyers(first, later, count), is_published=False)
    assert expected(with_them, first_order, 40_000, 8) == 40_000
    assert expected(with_them, 30.0) == pytest.approx(expected(model, 30.0), rel=0.1)
    # A newcomer may be one too, but so few do not show how often.
    assert 0.95 * 30 < with_them.first_purchase[0] < 1.01 * first.mean()


def test_spend_rises_smoothly_into_a_key_account(model):
    amounts = np.geomspace(5, 40, 200) * model.first_curve.level
    spends = np.hstack([expected(model, 30.0, amount, 5) for amount in amounts])
    assert 0 < np.diff(np.log(spends)).min() < np.diff(np.log(spends)).max() < 0.03


def test_a_summary_spreads_one_time_buyers_about_the_baseline():
    customers = buyers(*simulated()).changed(spend_first=np.nan)
    published, model = fit_spend(customers), fit_spend(customers, is_published=False)
    own, once = model.expected(customers), customers.spend_count == 0
    assert own[once].mean() == pytest.approx(published.baseline)
    assert (np.diff(own[once][customers.spend_min[once].argsort()]) > 0).all()
    assert np.array_equal(own[~once], published.expected(customers)[~once])


def test_a_late_log_prices_a_first_purchase_by_its_later_arrivals():
    first, later, count = simulated()
    days_ago = np.linspace(1, 700, len(first))
    customers = buyers(np.where(days_ago < 400, 5, first), later, count)
    customers = customers.changed(first_min=days_ago, first_unrecorded=1, counted_days=700)
    assert fit_spend(customers, is_published=False).first_mean == pytest.approx(5, rel=0.03)


def test_the_currency_changes_nothing(model):
    first, later, count = simulated()
    in_cents = fit_spend(buyers(100 * first, 100 * later, count), is_published=False)
    assert expected(in_cents, 100 * first) / 100 == pytest.approx(expected(model, first))


@pytest.mark.parametrize("curve", [3, {"level": 1}, {"power": 2}, {"typical": 0}])
def test_a_damaged_curve_is_refused(model, curve):
    saved = asdict(model)
    if curve not in (3, {"level": 1}):
        curve = saved["first_curve"] | curve
    with pytest.raises(sc.InputError, match=r"first_curve|power|typical"):
        reopened(model, first_curve=curve)


def test_a_log_gives_each_first_amount_net_of_its_refunds():
    rows = [("a", 1, 30), ("a", 1, 5), ("a", 9, 50), ("b", 2, 40), ("b", 3, -15), ("c", 4, None)]
    log = pd.DataFrame(rows, columns=["customer_id", "date", "amount"])
    customers = sc.read(log.assign(date=[f"2025-01-0{day}" for day in log.date]), kind="log")
    assert customers.spend_first == pytest.approx([35, 25, np.nan], nan_ok=True)


@pytest.fixture(scope="module")
def half_price():
    """Simulated customers whose first order is at half price."""
    log = order_log(simulate_population(1500, seed=1))
    return sc.read(log.assign(amount=log.amount / (2 - log.customer_id.duplicated())))


@pytest.fixture(scope="module")
def analysis(half_price):
    return sc.analyse(half_price, margin=0.5)


def test_a_new_customer_pays_the_first_price_once(half_price, analysis):
    figures, spend = analysis.figures["new_customer"], analysis.fit.spend
    first, repeats = half_price.spend_first.mean(), figures["lifetime_discounted"].estimate
    assert first == pytest.approx(spend.mean / 2, rel=0.1)
    assert spend.first_mean == pytest.approx(first, rel=spend.first_error)
    assert figures["clv"].estimate == pytest.approx(0.5 * (spend.first_mean + spend.mean * repeats))


def test_a_saved_fit_scores_each_customer_as_the_fresh_one(half_price, analysis, tmp_path):
    analysis.fit.save(path := tmp_path / "fit.json")
    alone = sc.load(path).predict(replace(half_price.take(slice(20)), history=None))
    pd.testing.assert_frame_equal(alone, analysis.fit.predict(half_price).head(20))


def test_a_named_model_keeps_the_published_spend(half_price):
    spend = sc.fit(half_price, model="pareto-nbd").spend
    assert spend == fit_spend(half_price)
    assert spend.first_curve is spend.first_mean is None
    assert np.ptp(spend.expected(half_price)[half_price.spend_count == 0]) == 0
