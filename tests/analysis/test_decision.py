import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad

import surveyclv as sc
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.simulation import Business, order_log, simulate_population

WEEKS = 365.25 / 7


@pytest.fixture(scope="module")
def orders():
    return order_log(simulate_population(300))


def habits(spends=("£5 to £10", "£10 to £20", "£20 to £40")):
    often = np.resize(["Weekly", "Monthly", "Monthly", "Every 3 months", "Once a year"], 90)
    return sc.read(pd.DataFrame({"how_often": often, "spend": np.resize(spends, 90)}))


def test_the_decision_follows_from_the_closed_form(orders):
    options = {"spend": "€50", "margin": 0.4, "acquisition_cost": 45, "target_return": "4:1"}
    analysis = sc.analyse(sc.read(orders), model="pareto-nbd", **options)
    decision, (r, alpha, s, beta) = analysis.decision, analysis.fit.params.values()

    def active(years):
        return (1 + years * WEEKS / beta) ** -s

    def value(years):
        return 20 * (1 + quad(lambda t: WEEKS * r / alpha * active(t) / 1.1**t, 0, years)[0])

    assert decision.most_to_pay.estimate == pytest.approx(value(5) / 4, 1e-4)
    assert decision.return_on_cost.estimate == pytest.approx(value(5) / 45, 1e-4)
    payback = decision.payback_months
    assert payback.low < payback.estimate == next(m for m in range(61) if value(m / 12) >= 45)
    kept = decision.retention_1y.estimate, decision.retention_2y.estimate
    assert kept == pytest.approx((active(1), active(2)), 1e-4)
    found = analysis.to_dict()
    assert found["decision"]["chance_of_paying"] == decision.chance_of_paying
    assert found["decision"]["bought_again_1y"]["high"] == decision.bought_again_1y.high
    assert found["assumptions"]["currency"] == "€"


@pytest.mark.parametrize("model", ["pareto-nbd", "bg-nbd"])
def test_the_share_who_buy_again_is_that_counted_in_the_simulator(orders, model):
    analysis = sc.analyse(sc.read(orders), model=model)
    people = simulate_population(60_000, Business(analysis.fit.params))
    bought, first = people.purchases, people.first[people.purchases.buyer]
    is_soon = (bought.days_ago < first) & (bought.days_ago > first - 365.25)
    came_back = np.bincount(bought.buyer[is_soon], minlength=len(people)) > 0
    share = analysis.decision.bought_again_1y
    assert share.estimate == pytest.approx(came_back[people.first > 365.25].mean(), abs=0.008)
    assert share.low < share.estimate < share.high


def test_the_chance_of_paying_agrees_with_the_range():
    value = sc.analyse(habits(), retention=0.6).decision.value
    for cost, chance in ((value.low, 0.975), (value.high, 0.025)):
        decision = sc.analyse(habits(), retention=0.6, acquisition_cost=cost).decision
        assert decision.chance_of_paying == pytest.approx(chance, abs=0.006)
    assert decision.payback_months.estimate is None


def test_without_retention_only_a_first_year_counts():
    analysis = sc.analyse(habits(), spend=10, discount=0)
    decision, pace = analysis.decision, analysis.figures["per_customer"]["purchases"]
    assert (decision.years, decision.retention_1y, decision.payback_months) == (1, None, None)
    assert decision.bought_again_1y is None
    assert decision.value.estimate == pytest.approx(10 * (1 + pace.estimate))


@pytest.mark.parametrize(
    ("spends", "sign"),
    [
        (["Less than RM20", "RM20 - RM40", "More than RM40"], "RM"),
        (["Under 10 euros", "10 to 20 euros", "20 to 50 euros"], "€"),
        (["CHF 5", "CHF 12.50", "CHF 30"], "CHF"),
        (["Under 10", "10 to 20", "20 or more"], None),
    ],
)
def test_a_surveys_answers_set_the_currency(spends, sign):
    assert sc.analyse(habits(spends)).assumptions.currency == sign


def test_a_logs_cells_heading_or_column_set_the_currency(orders):
    logs = {
        "A$": orders.assign(amount=orders["amount"].map("A${:.2f}".format)),
        "£": orders.rename(columns={"amount": "amount_gbp"}),
        "SEK": orders.assign(currency="SEK"),
        None: orders,
    }
    assert [sc.read(log).audit.currency for log in logs.values()] == list(logs)


def test_the_books_set_the_currency_if_nothing_else_does():
    books = pd.DataFrame({"month": pd.period_range("2024-01", periods=12, freq="M")})
    books["Sales (€)"] = 9000 + 100 * np.arange(12)
    unsigned = habits(["Under 10", "10 to 20", "20 or more"])
    assert sc.analyse(unsigned, books=books).assumptions.currency == "€"
    assert sc.analyse(habits(), books=books).assumptions.currency == "£"


def test_a_cost_in_another_currency_is_refused():
    with pytest.raises(sc.InputError, match="is in €, but the data are in £"):
        sc.analyse(habits(), acquisition_cost="€30")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"spend": "SEK 400", "acquisition_cost": "NOK 250"},
            "SEK, but --acquisition-cost is in NOK",
        ),
        (
            {"spend": "USD 40", "acquisition_cost": "AUD 25"},
            "USD, but --acquisition-cost is in AUD",
        ),
        ({"spend": "€40", "currency": "CHF"}, "€, but --currency is in CHF"),
        ({"spend": "JPY 400"}, r"JPY, but the data are in £.*\n +--currency JPY"),
    ],
)
def test_money_in_two_currencies_is_asked_about(options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.analyse(habits(), **options)


def test_signs_that_may_be_one_currency_pass():
    assert sc.analyse(habits(), acquisition_cost="GBP 30").assumptions.currency == "£"
    typed = {"spend": "400 kr", "acquisition_cost": "SEK 250", "currency": "SEK"}
    assert sc.analyse(habits(), **typed).assumptions.spend == 400


@pytest.mark.parametrize(
    "option",
    [
        {"target_return": "30%"},
        {"target_return": 0.3},
        {"currency": '"&A1'},
        {"business": "x" * 99},
    ],
)
def test_bad_terms_are_refused(option):
    with pytest.raises(sc.InputError, match=next(iter(option)).replace("_", ".")):
        Assumptions.of(**option)
