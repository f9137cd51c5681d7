from dataclasses import replace

import numpy as np
import pytest

import surveyclv as sc
from examples.studies import worlds
from surveyclv.data.audit import Audit
from surveyclv.simulation import Faults, simulate_population, summary
from surveyclv.units import YEAR


@pytest.fixture(scope="module")
def books(base):
    bought, recent = base.count_within(YEAR), base.purchases.days_ago < YEAR
    return {
        "customer_count": len(base),
        "active_customers": int((bought > 0).sum()),
        "orders_last_year": int(bought.sum()),
        "revenue_last_year": float(base.purchases.amount[recent].sum()),
    }


def given(books, *names):
    return {name: books[name] for name in names}


@pytest.mark.parametrize("questions", ["minimal", "ordinary-count"])
@pytest.mark.parametrize(
    "names",
    [
        ("revenue_last_year",),
        ("revenue_last_year", "orders_last_year"),
        ("revenue_last_year", "customer_count"),
        ("revenue_last_year", "orders_last_year", "active_customers"),
    ],
)
def test_revenue_gives_next_years_revenue(base, ask, books, names, questions):
    analysis = sc.analyse(ask(20_000, questions=questions), **given(books, *names))
    value = analysis.figures["total"]["value"]
    true = base.mean_spend @ base.expected_purchases(YEAR, 0.1)
    assert value.estimate == pytest.approx(true, rel=0.05)
    assert value.calibrated


def test_sales_alone_calibrate_only_the_total(ask, books, usual):
    analysis = sc.analyse(ask(2000), **given(books, "orders_last_year"))
    each, alone = (a.figures["per_customer"]["purchases"] for a in (analysis, usual))
    assert each.estimate == pytest.approx(alone.estimate, rel=0.02)
    assert not each.calibrated
    calibrated, plain = (each.figures["total"]["purchases"] for each in (analysis, usual))
    assert calibrated.calibrated
    assert not plain.calibrated
    assert calibrated.high / calibrated.low < (plain.high / plain.low) ** 0.7


def test_a_size_and_sales_correct_for_silent_lapsed_customers(base, ask, books):
    customers = ask(30_000, Faults(lapsed_reply=0.3))
    analysis = sc.analyse(customers, **given(books, "orders_last_year", "customer_count"))
    each, true = analysis.figures["per_customer"], base.expected_purchases(YEAR).mean()
    assert sc.analyse(customers).figures["per_customer"]["purchases"].estimate > 1.4 * true
    assert each["purchases"].estimate == pytest.approx(true, rel=0.05)
    assert each["purchases"].calibrated
    assert each["p_alive"].estimate == pytest.approx(base.alive.mean(), rel=0.15)


def test_books_far_from_the_survey_get_a_caution(ask, books):
    doubled = {"orders_last_year": 2 * books["orders_last_year"], **given(books, "customer_count")}
    gravest = sc.analyse(ask(20_000), **doubled).checks[0]
    assert (gravest.topic, gravest.status) == ("Your totals", "caution")


def test_active_customers_give_the_size_of_the_base(base, ask, books):
    size = sc.analyse(ask(20_000), **given(books, "active_customers")).figures["total"]["customers"]
    assert size.estimate == pytest.approx(len(base), rel=0.03)
    assert size.low < size.estimate < size.high


def test_a_panel_is_scaled_by_the_share_who_ever_bought(ask):
    audit = Audit("panel.csv", "survey", rows_read=8000, never_bought=6000)
    analysis = sc.analyse(replace(ask(2000), audit=audit), population=1e6)
    size, margin = analysis.figures["total"]["customers"], 1.96e6 * (0.25 * 0.75 / 8000) ** 0.5
    assert size.estimate == pytest.approx(250_000)
    assert (size.high - size.low) / 2 == pytest.approx(margin, rel=0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"customer_count": 9000, "population": 1e6}, "only one of"),
        ({"active_customers": 9000, "orders_last_year": 5000}, "swapped"),
        ({"orders_last_year": -1}, "--orders-last-year must be a number above 0"),
        ({"revenue_last_year": float("nan")}, "--revenue-last-year must be"),
        ({"population": 1e6}, 'nobody in this file answered "never"'),
        ({"orders_last_year": 9, "revenue_last_year": 90, "spend": 5}, "already fix the spend"),
        ({"seed": -1}, "--seed"),
    ],
)
def test_totals_that_cannot_be_used_are_refused(options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.analyse(worlds.survey(worlds.CDNOW, "minimal", 300, 0), **options).to_dict()


@pytest.mark.parametrize("sales", [{"orders_last_year": 90_000}, {"revenue_last_year": 3e6}])
def test_the_samples_luck_does_not_push_a_calibrated_newcomer_off_their_range(sales):
    for seed in range(3):
        customers = summary(simulate_population(2000, seed=seed))
        figure = sc.analyse(customers, customer_count=80_000, **sales).figures["new_customer"]
        low, estimate, high = (getattr(figure["value_5y"], e) for e in ("low", "estimate", "high"))
        assert 0.35 < np.log(estimate / low) / np.log(high / low) < 0.65
