"""What `predict` gives beyond the expected purchases, against what simulated customers then do."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from examples.studies import worlds
from surveyclv.simulation import Business, order_log, simulate_population, simulate_survey, summary
from surveyclv.units import YEAR

EXAMPLE = Path(__file__).parents[2] / "examples/simulated_survey.csv"

LOYAL = worlds.world(0.8, 8, 0.5, 40)


@pytest.fixture(scope="module")
def log():
    return order_log(simulate_population(800, LOYAL))


@pytest.fixture(scope="module")
def fitted(log):
    return sc.fit(log, model="pareto-nbd")


@pytest.mark.parametrize(
    ("business", "observe", "options"),
    [
        (LOYAL, summary, {}),
        (LOYAL, lambda people: simulate_survey(people, "ordinary").customers(), {}),
        (Business.like_cdnow("bg-nbd"), summary, {"model": "bg-nbd"}),
        (replace(LOYAL, regularity=3), lambda people: summary(people), {"regularity": 3}),
    ],
    ids=["records", "answers", "BG/NBD", "regular"],
)
def test_chances_of_buying_and_ranges_come_true(business, observe, options):
    people = simulate_population(2000, business)
    customers, bought = observe(people), people.future_purchases(YEAR)
    if customers.audit and customers.audit.kind == "survey":
        bought = bought[simulate_survey(people, "ordinary").who(customers)]
    scores = sc.fit(customers, **options).predict(customers, ranges=True)
    for rows in (scores["p_buy"] < 0.5, scores["p_buy"] >= 0.5):
        assert scores["p_buy"][rows].mean() == pytest.approx((bought[rows] > 0).mean(), abs=0.05)
    assert (scores["p_buy"] <= np.minimum(scores["p_alive"], scores["purchases"]) + 1e-9).all()
    assert (bought < scores["purchases_low"]).mean() < 0.03
    assert 0.003 < (bought > scores["purchases_high"]).mean() < 0.03
    # The range is found on the grid, and for records the chance in closed form.
    assert ((scores["purchases_high"] > 0) == (scores["p_buy"] > 0.025)).mean() > 0.995


def test_value_is_the_expected_spend_on_each_purchase(log, fitted):
    scores = fitted.predict(log, discount=0, horizon=timedelta(weeks=26))
    assert scores["value"].to_numpy() == pytest.approx(scores["spend"] * scores["purchases"])
    pd.testing.assert_frame_equal(scores, fitted.predict(log, discount=0, horizon="26w"))


def test_a_lapsed_customers_few_orders_are_scored_as_of_the_fit(log, fitted, tmp_path):
    everyone = fitted.predict(log).set_index("id")
    counts = log.groupby("customer_id").size()
    lapsed = everyone.loc[counts.index[counts > 5], "p_alive"].idxmin()
    own = log[log["customer_id"] == lapsed]
    fitted.save(tmp_path / "fit.json")
    with pytest.warns(UserWarning, match=f"scored as of {fitted.as_of}"):
        alone = sc.load(tmp_path / "fit.json").predict(own).set_index("id")
    pd.testing.assert_frame_equal(alone, everyone.loc[[lapsed]])
    assert fitted.predict(own, as_of=own["date"].max())["p_alive"].item() == pytest.approx(1)


def test_a_keyword_that_nothing_takes_is_refused(log, fitted):
    with pytest.raises(TypeError, match="horizn"):
        fitted.predict(log, horizn="6m")


@pytest.mark.parametrize("questionnaire", ["current", "post-purchase"])
def test_one_respondent_is_scored_as_among_the_rest(questionnaire, tmp_path):
    table = simulate_survey(simulate_population(30_000, LOYAL), questionnaire, 400).table(
        worded=True
    )
    sc.fit(table).save(tmp_path / "fit.json")
    loaded = sc.load(tmp_path / "fit.json")
    everyone = loaded.predict(table).set_index("id")["purchases"]
    keenest = everyone.idxmax()
    alone = loaded.predict(table[table["id"] == keenest])["purchases"].item()
    assert alone == pytest.approx(everyone[keenest], rel=0.02)


def test_a_fit_by_segments_finds_their_column_again_or_says_that_it_is_missing(log):
    split = log.assign(Region=np.where(log["customer_id"] % 2, "north", "south"))
    result = sc.fit(split, by="Region", model="pareto-nbd")
    assert set(result.predict(split)["segment"]) == {"north", "south"}
    with pytest.warns(UserWarning, match="the segment is missing"):
        assert "segment" not in result.predict(log)


@pytest.mark.parametrize("calibration", [0.5, 1.9])
def test_calibrated_ranges_agree_with_the_chance_of_buying(calibration):
    customers = sc.read(EXAMPLE)
    fit = replace(sc.fit(customers, model="interval"), calibration=calibration)
    scores = fit.predict(customers, ranges=True)
    assert ((scores["purchases_high"] > 0) == (scores["p_buy"] > 0.025)).all()
    assert (scores["purchases_low"] <= scores["purchases_high"]).all()


def test_a_reading_option_for_customers_already_read_is_explained():
    with pytest.raises(sc.InputError, match="already read"):
        sc.fit(sc.read(EXAMPLE), by="segment")


@pytest.mark.parametrize("days", [14, 30])
def test_a_short_export_is_not_scored_as_if_everyone_were_new(log, fitted, days):
    lately = log[log["date"] > log["date"].max() - timedelta(days)]
    for given in (lately, sc.read(lately)):
        with pytest.raises(sc.InputError, match="export the whole history"):
            fitted.predict(given)
    start = lately["date"].min().date()
    assert "p_new" in fitted.predict(lately, records_start=start, opened=log["date"].min().date())
    assert "p_new" not in fitted.predict(lately, records_start=start, opened=start)


def test_a_fit_to_recent_buyers_scores_the_lapsed_too():
    people = simulate_population(1500)
    days = {"first_purchase": people.first, "last_purchase": people.last}
    table = pd.DataFrame(
        {n: np.datetime64("2025-12-31") - t.astype("m8[D]") for n, t in days.items()}
    )
    recent = sc.read(table[people.last < 365], as_of="2025-12-31")
    assert np.isfinite(recent.screened_days).all()
    assert len(sc.fit(recent).predict(table, as_of="2025-12-31")) == len(table)
