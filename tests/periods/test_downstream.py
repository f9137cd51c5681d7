"""Values, groups, saved fits, backtests and reports, for those who give or pay by the period."""

import re

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import surveyclv as sc
from surveyclv.report.formulas import phrase
from surveyclv.report.wording import Wording
from surveyclv.simulation import simulate_periods

BY_MONTH = {"period": "month", "as_of": "2025-12-31"}


@pytest.fixture(scope="module")
def charity(donors):
    table = donors.table().rename(columns={"customer_id": "Donor ID"})
    table["Source"] = np.where(donors.chance > 0.6, "Shop customers", "Street")
    return sc.analyse(table, spend=40, by="Source")


def test_a_new_donor_is_worth_their_discounted_gifts(charity):
    alpha, beta, gamma, delta = charity.marginal.params.values()
    gifts = (
        alpha / (alpha + beta) * np.cumprod([(delta + k) / (gamma + delta + k) for k in range(5)])
    )
    assert charity.decision.value.estimate == pytest.approx(
        40 + 40 * gifts @ 1.1 ** -np.arange(1, 6)
    )
    again, repeats = charity.decision.bought_again_1y, charity.figures["new_customer"]["purchases"]
    assert (again.estimate, again.high) == pytest.approx((gifts[0], repeats.high))


def test_segments_and_scores_add_up_to_the_truth(charity, donors):
    total, due = charity.figures["total"]["purchases"].estimate, donors.expected_purchases(1)
    assert total == pytest.approx(due.sum(), rel=0.05)
    assert charity.scores["purchases"].sum() == pytest.approx(total)
    keen, _ = (each.figures["total"]["purchases"].estimate for each in charity.segments.each)
    assert keen == pytest.approx(due[donors.chance > 0.6].sum(), rel=0.08)


def test_the_workbook_speaks_of_donors_and_keeps_the_users_words(charity, tmp_path):
    sc.Report(charity).save(tmp_path / "value.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "value.xlsx")
    texts = {name: str(book.get_sheet_by_name(name).to_python()) for name in book.sheet_names}
    assert "A new donor's value over 5 years" in texts["Summary"]
    assert "Shop customers" in texts["Segments"]
    ours = " ".join(text for name, text in texts.items() if name != "Data audit")
    assert not re.findall(r"(?i)(?<![-\w])(?<!Shop )(?:customer|purchase)s?\b(?![-.])", ours)


def test_a_reworded_formula_keeps_its_names_and_its_texts_short():
    formula = Wording({"customer": "subscriber"})(phrase("customers " * 25 + "--customer-count"))
    assert str(formula) == "subscribers " * 25 + "--customer-count"
    assert max(map(len, re.findall(r'"([^"]*)"', formula.text))) <= 255


def test_yearly_income_prices_a_gift(donors):
    gifts = donors.bought.sum(axis=0)
    income = pd.DataFrame(
        {"Year": range(2016, 2026), "Donations": 40 * gifts, "Gift Aid": 7 * gifts}
    )
    income["Total income"] = 47 * gifts
    priced = sc.analyse(donors.survey(), as_of="2025-12-31", books=income)
    assert float(priced.valuation.spend.repeat) == pytest.approx(40, rel=0.03)


def test_subscribers_cannot_pay_more_than_once_a_period(subscribers):
    analysis = sc.analyse(subscribers.table(), **BY_MONTH)
    total = analysis.figures["total"]
    active, due = subscribers.alive.sum(), subscribers.expected_purchases(12).sum()
    assert (total["active"].low, total["active"].high) == pytest.approx((active, active))
    assert total["purchases"].estimate == pytest.approx(due, rel=0.04)
    assert total["purchases"].high < 12 * active
    kept = analysis.decision.retention_1y
    assert kept.low < 0.8 * kept.chance_low < kept.chance_high < kept.high < 1


def test_a_short_life_is_worth_no_less_than_its_first_five_years():
    brief = simulate_periods(
        90, "subscription", {"alpha": 9, "beta": 40}, period="month", periods=30
    )
    for group in sc.analyse(brief.log()).valuation.figures.values():
        assert group["clv"].low >= group["value_5y"].low


def test_notice_moves_renewals_to_those_who_have_given_none(subscribers):
    table = subscribers.table()
    gave_notice = subscribers.alive & (table["customer_id"] % 40 == 0)
    later = table.assign(cancelled=table["cancelled"].mask(gave_notice, pd.Timestamp("2025-12-10")))
    before, after = (sc.fit(each, **BY_MONTH).predict(each, **BY_MONTH) for each in (table, later))
    assert not after.loc[gave_notice, ["p_alive", "purchases"]].any(axis=None)
    assert after["purchases"].sum() == pytest.approx(before["purchases"].sum(), rel=0.005)


def test_a_covariate_of_subscribers_bears_only_on_leaving_and_is_saved(tmp_path):
    tables = [
        simulate_periods(2000, "subscription", {"beta": beta}, periods=6, seed=beta).summary()
        for beta in (2, 6)
    ]
    table = pd.concat(tables, ignore_index=True).drop(columns="customer_id")
    table["loyal"] = np.repeat([0, 1], 2000)
    fit = sc.fit(table, period="year", covariates="loyal", model="subscription")
    assert list(fit.params) == ["alpha", "beta", "dropout.loyal"]
    assert fit.params["dropout.loyal"] == pytest.approx(
        -np.log(3), abs=3 * fit.stderr["dropout.loyal"]
    )
    fit.save(tmp_path / "fit.json")
    extract = sc.load(tmp_path / "fit.json").predict(table[-50:])
    assert list(extract["purchases"]) == pytest.approx(list(fit.predict(table)["purchases"][-50:]))


def test_a_fit_refuses_customers_of_another_period(donors, subscribers):
    with pytest.raises(sc.InputError, match="at most once in a year"):
        sc.fit(donors.table()).predict(sc.read(subscribers.table(), **BY_MONTH))


def test_a_backtest_of_a_table_sees_nothing_after_its_cutoff(donors):
    result = sc.backtest(donors.table(), cutoff="2021-12-31")
    followed = donors.bought[donors.first < 6, 6:]
    assert list(result.customers["actual"]) == list(followed.sum(axis=1))
    assert list(result.weekly["actual"]) == list(followed.sum(axis=0))
    earlier = donors.table().iloc[:, :7]
    forecast = sc.fit(earlier).predict(earlier, horizon="4y")["purchases"].sum()
    assert result.rolling["forecast"].item() == pytest.approx(forecast)
    assert list(result.methods.index) == ["default", "bg-bb", "recency-only", "last-year"]
    assert result.holdout["default"].sum() == pytest.approx(len(followed))
    assert "Repeat purchases each year" in [b.title for b in sc.Report(result)._blocks]


def test_the_model_beats_one_flat_rate_where_subscribers_differ(subscribers):
    listed, logged = (
        sc.backtest(source, cutoffs=2, **BY_MONTH).rolling
        for source in (subscribers.table(), subscribers.log())
    )
    assert listed["actual"].equals(logged["actual"])
    # The list also knows who has cancelled since their last payment.
    assert listed["error"].abs().sum() < logged["error"].abs().sum() < 0.1
    assert listed["held"].all()
    assert (listed["error"].abs() < listed["flat_churn_error"].abs() / 2).all()


@pytest.mark.parametrize("kind", ["table", "log", "summary", "survey"])
@pytest.mark.parametrize("model", ["bg-bb", "subscription"])
def test_simulated_data_are_read_by_the_suggested_options(cli, tmp_path, kind, model):
    path = tmp_path / "practice.csv"
    made = cli("simulate", kind, "--model", model, "--period", "year", "-n", 200, "-o", path)
    read = cli("ingest", *made.out.split("surveyclv report ")[1].split())
    assert f"Found 200 {'customers' if model == 'bg-bb' else 'subscribers'}" in read.out
    assert ("read as subscriptions" in read.out) == (model == "subscription")
