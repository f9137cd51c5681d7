import json
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

import surveyclv as sc
from surveyclv.inference.specification import Specification
from surveyclv.model import priors
from surveyclv.model.clocks.seasons import Seasons
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.planning import business as planned
from surveyclv.planning.answers import expected_answers
from surveyclv.questionnaire import SHIPPED, Question, load
from surveyclv.simulation import CDNOW, Business, Faults, simulate_population, simulate_survey
from surveyclv.units import YEAR

MONTHLY = {"r": 1.0, "alpha": 4.0, "s": 0.8, "beta": 60.0}
NEAR_DAILY = {"r": 2.0, "alpha": 0.4, "s": 0.8, "beta": 40.0}
ORDINARY = load("ordinary")


def fit_of(params, *parts):
    return sc.Fit(Specification("interval", "weak", parts=parts), params)


def with_question(role, question):
    return replace(ORDINARY, questions={**ORDINARY.questions, role: question})


def only(name, *roles):
    whole = load(name)
    return replace(whole, questions={role: whole.questions[role] for role in roles})


@pytest.fixture(scope="module")
def usual():
    return sc.plan()


@pytest.fixture(scope="module")
def people():
    return simulate_population(30_000, Business(MONTHLY, growth=0.1), seed=1)


@pytest.mark.parametrize(
    ("asked", "screened_days"),
    [
        (ORDINARY, np.inf),
        (ORDINARY, YEAR),
        (only("minimal", "last_purchase"), np.inf),
        (load("current"), np.inf),
        (only("ordinary", "first_purchase", "count"), 45),
        (load("post-purchase"), np.inf),
        (replace(ORDINARY, recruited="purchase"), np.inf),
    ],
    ids=["list", "screened", "last alone", "current", "screened count", "till", "today counted"],
)
def test_answers_are_expected_as_often_as_they_are_simulated(people, asked, screened_days):
    size, business = 3000, planned.TrueBusiness.fitted(fit_of(MONTHLY), 5 * YEAR, growth=0.1)
    expected = expected_answers(asked, business, screened_days)
    right_on_average = Faults(habit_noise=0.45, habit_factor=np.exp(-(0.45**2) / 2))
    simulated = simulate_survey(
        people, asked, size, faults=right_on_average, screened_days=screened_days, fieldwork_days=15
    ).customers()

    def keys(c):
        facts = [c.first_min, c.last_min, np.nan_to_num(c.repeat), c.count_min, c.pace_min]
        return list(zip(*facts, strict=True))

    tally, due = Counter(keys(simulated)), size * expected.weight
    seen = np.array([tally[key] for key in keys(expected)])
    assert seen.sum() == size
    assert (np.abs(seen - due) < 4 * np.sqrt(due + 1)).all()


@pytest.mark.parametrize("name", ["ordinary", "post-purchase", "current"])
def test_a_margin_is_half_the_reports_range_from_chance(people, name):
    customers = simulate_survey(people, name, 3000).customers()
    figures = sc.analyse(customers, spend=1).figures
    margin = sc.plan(name, fit=fit_of(MONTHLY), responses=3000).margin.loc[3000]
    found = [figures["per_customer"]["purchases"], figures["new_customer"]["clv"]]
    halves = [(each.chance_high - each.chance_low) / 2 / each.estimate for each in found]
    assert list(margin[["purchases", "new_clv"]]) == pytest.approx(halves, rel=0.25)


def test_the_usual_plan_is_the_one_in_the_manual(usual):
    assert list(usual.margin.loc[1000]) == pytest.approx([0.22, 0.18, 0.21, 0.10], abs=0.005)
    assert list(usual.stderr.loc[1000]) == pytest.approx([0.11, 0.09, 0.105, 0.04], abs=0.005)


def test_the_responses_needed_are_the_fewest_that_reach_the_target(usual):
    needed = usual.needed.loc[usual.asked, "purchases"]
    margins = sc.plan(responses=[0.9 * needed, needed]).margin["purchases"]
    assert margins.iloc[0] > 0.2 >= margins.iloc[1]


def test_each_optional_question_pays(usual):
    needed = usual.needed
    assert needed.loc["dates, repeat", "p_alive"] < needed.loc["dates", "p_alive"] / 3
    assert needed.loc["dates, count", "purchases"] < needed.loc["dates", "purchases"] / 3
    minimal = sc.plan("minimal")
    assert minimal.asked == "dates"
    assert minimal.needed.equals(needed)


def test_a_typed_count_says_a_little_more_than_a_banded_one(usual):
    typed = sc.plan(with_question("count", Question("How many?")))
    ratio = typed.margin.loc[1000, "purchases"] / usual.margin.loc[1000, "purchases"]
    assert 0.9 < ratio < 1


def test_a_description_means_what_it_says():
    opened = date.today() - timedelta(3 * 365)
    plan = sc.plan("minimal", buys_every="6w", stays="18m", opened=opened)
    cohort = simulate_population(40_000, Business(plan.params, 1.5 * YEAR, arrival_days=0))
    assert cohort.alive.mean() == pytest.approx(0.5, abs=0.01)
    assert 1 / cohort.rate.mean() == pytest.approx(6, rel=0.03)
    assert all(span in plan.business for span in ("6 weeks", "18 months", "3 years"))


@pytest.mark.parametrize("name", sorted(set(SHIPPED) - {"ordinary", "minimal"}))
def test_more_responses_narrow_every_shipped_questionnaire(name):
    margin = sc.plan(name).margin.dropna(axis="columns")
    assert {"purchases", "new_clv"} <= set(margin)
    assert (margin.diff().iloc[1:] < 0).all(axis=None)


@pytest.mark.parametrize("name", ["post-purchase", "current"])
def test_without_lapsed_customers_a_new_one_needs_the_books_and_the_count(name):
    plan = sc.plan(name)
    limit, both = plan.limit["new_clv"], "books, customer count"
    assert limit[both] < limit.drop(both).min() / 1.5
    assert plan.needed["new_clv"].isna().all()
    assert plan.needed["purchases"].notna().all()
    assert list(plan.limit["p_alive"].dropna().index) == ["customer count", both]
    assert "cannot tell growth from leaving" in " ".join(plan.notes)


def test_the_last_purchase_alone_cannot_settle_the_active_share():
    plan = sc.plan(only("minimal", "last_purchase"))
    assert plan.asked == "last purchase"
    assert list(plan.needed["p_alive"].dropna().index) == ["dates", "last purchase, count"]


def test_how_often_alone_gives_a_pace_and_no_lifetime(people):
    asked = only("current", "how_often")
    plan = sc.plan(asked, fit=fit_of(MONTHLY), responses=2000)
    survey = simulate_survey(
        people, asked, 2000, faults=Faults(habit_noise=priors.PACE_NOISE.median)
    )
    pace = sc.analyse(survey.customers()).figures["per_customer"]
    half = (pace["purchases"].chance_high - pace["purchases"].chance_low) / 2
    (margin,) = json.loads(json.dumps(plan.to_dict(), allow_nan=False))["margin"]
    assert margin["purchases"] == pytest.approx(half / pace["purchases"].estimate, rel=0.15)
    assert margin["p_alive"] is margin["new_clv"] is None
    assert "not how long they stay" in plan.notes[0]


def test_a_fit_lends_its_regularity_and_nothing_of_its_own_data():
    process, seasons = RegularParetoNBD(3), Seasons.of_shares([1] * 11 + [3], date(2025, 1, 1))
    params = MONTHLY | {"one_time": 0.25}
    plan = sc.plan("minimal", fit=fit_of(params | {"recalled": 0.8}, process, seasons))
    assert plan.params == params
    assert "20% of new ones buy only once" in plan.business
    assert plan.margin.equals(sc.plan("minimal", fit=fit_of(params, process)).margin)


def test_bands_too_coarse_are_foreseen(usual):
    assert "would withhold" in sc.plan("minimal", fit=fit_of(NEAR_DAILY)).notes[0]
    assert "coarse" not in usual.notes[0]


LAST = ORDINARY.questions["last_purchase"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"questionnaire": with_question("last_purchase", Question())}, "needs a list of options"),
        (
            {"questionnaire": with_question("last_purchase", Question("", LAST.options[1:]))},
            "leave gaps",
        ),
        ({"questionnaire": only("ordinary", "spend")}, "ask at least one of"),
        ({"questionnaire": "post-purchase", "screened": "1y"}, "--screened"),
        ({"questionnaire": only("minimal", "last_purchase"), "recruited": "purchase"}, "today's"),
        ({"recruited": "mailing"}, "mailing list's lean"),
        ({"recruited": "anyone"}, "--recruited"),
        ({"fit": fit_of(CDNOW["pareto-nbd"]), "stays": "1y"}, "either --fit"),
        ({"fit": sc.Fit(Specification("bg-nbd", "none"), {})}, "cannot be planned from"),
        ({"responses": 0}, "--responses"),
        ({"target": 20}, "ambiguous"),
        ({"target": 0}, "above 0"),
        ({"buys_every": "often"}, "--buys-every"),
        ({"opened": "2199-01-01"}, "--opened"),
    ],
)
def test_what_cannot_be_planned_is_refused(options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.plan(**options)
