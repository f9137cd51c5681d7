"""Surveys that say how often people buy and not how long they stay, against the textbook sums."""

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.analysis.retention import QUESTION

HABITS = {"Once a week": 100, "Once a month": 200, "Once a year": 100}
PACES, PEOPLE = np.array([52.18, 12, 1]), np.array(list(HABITS.values()))
PACE = np.average(PACES, weights=PEOPLE)


def answers(**reading):
    table = pd.DataFrame({"how_often": np.repeat(list(HABITS), PEOPLE)})
    return sc.read(table, as_of="2025-12-31", **reading)


@pytest.fixture(scope="module")
def stated():
    return sc.analyse(answers(), spend=10)


def test_the_year_is_at_the_stated_pace(stated):
    figure = stated.figures["per_customer"]["purchases"]
    assert figure.estimate == pytest.approx(PACE)
    error = np.repeat(PACES, PEOPLE).std() / np.sqrt(PEOPLE.sum())
    assert figure.chance_high - figure.chance_low == pytest.approx(2 * 1.96 * error, rel=0.1)
    assert figure.low < 0.7 * PACE
    assert stated.figures["per_customer"]["revenue"].estimate == pytest.approx(10 * PACE)


def test_no_lifetime_is_given_and_the_question_that_would_show_it_is_named(stated):
    assert (
        not {"p_alive", "purchases_5y", "value_5y", "clv"} & stated.figures["per_customer"].keys()
    )
    assert not stated.figures["new_customer"]
    assert stated.withheld is None
    assert any(QUESTION in check.advice for check in stated.checks)
    with pytest.raises(sc.FitError, match="values them at their stated pace"):
        sc.fit(stated.customers)


@pytest.mark.parametrize("kept", [0.3, 0.8])
def test_a_retention_gives_the_geometric_sums(stated, kept):
    figures = sc.analyse(answers(), spend=10, retention=f"{kept:.0%}").figures["per_customer"]
    first_year = 10 * PACE * (1 - 1 / 1.1) / np.log(1.1)
    assert figures["purchases_5y"].estimate == pytest.approx(PACE * (1 - kept**5) / (1 - kept))
    assert figures["clv"].estimate == pytest.approx(first_year / (1 - kept / 1.1), rel=0.005)
    assert stated.by_retention.loc[kept, "clv"] == pytest.approx(figures["clv"].estimate)


def test_those_asked_as_they_buy_stand_for_fewer_the_more_they_buy():
    figure = sc.analyse(answers(recruited="purchase")).figures["per_customer"]["purchases"]
    assert figure.estimate == pytest.approx(PEOPLE.sum() / (PEOPLE / PACES).sum())


def test_only_a_count_of_active_customers_scales_current_ones():
    active = sc.analyse(answers(), active_customers=5000)
    assert active.figures["total"]["purchases"].estimate == pytest.approx(5000 * PACE)
    everyone = sc.analyse(answers(), customer_count=5000)
    assert everyone.figures["total"]["customers"].estimate == PEOPLE.sum()
    assert any("--customer-count is not used" in note for note in everyone.notes)


def counted(counts):
    table = pd.DataFrame({"How many times did you buy from us in the last 12 months?": counts})
    return sc.read(table, as_of="2025-12-31", recruited="current")


def test_those_who_bought_nothing_are_not_among_the_active_customers():
    analysis = sc.analyse(counted([0, 0, 2, 6] * 100), active_customers=5000)
    assert analysis.figures["total"]["purchases"].estimate == pytest.approx(5000 * 4)


def test_a_pace_needs_somebody_who_bought():
    with pytest.raises(sc.FitError, match="Nobody here bought"):
        sc.analyse(counted([0] * 100)).to_frame()


def test_the_books_correct_the_pace():
    analysis = sc.analyse(answers(), active_customers=5000, orders_last_year=50_000)
    assert analysis.figures["per_customer"]["purchases"].estimate == pytest.approx(10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"retention": "120%"}, "--retention"),
        ({"model": "bg-nbd"}, "No model is fitted to a stated pace"),
        ({"growth": 0.2}, "No model is fitted to a stated pace"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.analyse(answers(), **options)


def test_a_retention_is_refused_where_the_answers_show_it(ask):
    with pytest.raises(sc.InputError, match="leave out --retention"):
        sc.analyse(ask(300), retention=0.7)
