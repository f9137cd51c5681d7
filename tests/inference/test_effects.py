"""Covariates, against a plain likelihood that scipy maximises and against simulated effects."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import gammaln

import surveyclv as sc
from examples.studies import comparisons, worlds
from surveyclv.forecast.scores import scores_of
from surveyclv.model.model import Model
from surveyclv.model.processes.mbg_nbd import ModifiedBetaGeometricNBD
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.processes.process import Span
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.simulation import simulate_population, simulate_survey, summary, summary_table
from surveyclv.units import WEEK

SIZE = 400


@pytest.fixture(scope="module")
def logged():
    """Those who came online buy twice as often, and spend half as much again."""
    groups = [
        summary(simulate_population(SIZE, comparisons.scaled(worlds.CDNOW, rate), seed))
        for seed, rate in enumerate((1, 2))
    ]
    customers, dearer = sc.Customers.joined(groups), np.repeat([1, 1.5], SIZE)
    amounts = {name: getattr(customers, name) * dearer for name in ("spend_min", "spend_max")}
    covariates = {
        "Channel": np.repeat(np.array(["Shop", "Web"], object), SIZE),
        "Income": np.random.default_rng(0).normal(50_000, 9000, 2 * SIZE),
    }
    return replace(customers.changed(**amounts), covariates=covariates)


@pytest.fixture(scope="module")
def fitted(logged):
    return sc.fit(logged, model="pareto-nbd")


LEGENDRE = np.polynomial.legendre.leggauss(80)


def plain_log_likelihood(customers, r, alpha, s, beta):
    """Fader and Hardie's likelihood, with the time of leaving integrated numerically."""
    x, T = customers.count_min - 1, customers.first_min / WEEK
    nodes, weights = LEGENDRE
    quiet = customers.last_min / WEEK
    left = T - quiet * (1 - nodes[:, None]) / 2
    gone = weights @ (s * (alpha + left) ** -(r + x) * (beta + left) ** -(s + 1)) * quiet / 2
    either = (alpha + T) ** -(r + x) * (beta + T) ** -s + gone
    return gammaln(r + x) - gammaln(r) + r * np.log(alpha) + s * np.log(beta) + np.log(either)


def test_the_fit_is_the_top_of_the_plain_likelihood(logged, fitted):
    income = logged.covariates["Income"]
    z = np.array([logged.covariates["Channel"] == "Web", (income - income.mean()) / 1e4])

    def loss(point):
        r, alpha, s, beta = np.exp(point[:4])
        alphas, betas = alpha * np.exp(-point[4:6] @ z), beta * np.exp(-point[6:] @ z)
        return -plain_log_likelihood(logged, r, alphas, s, betas).sum()

    best = minimize(loss, [0, 2, 0, 2, 0, 0, 0, 0])
    found = np.array(list(fitted.params.values())[:8]) * [1, 1, 1, 1, 1, 1e4, 1, 1e4]
    assert fitted.log_likelihood == pytest.approx(-best.fun, abs=1e-3)
    assert found == pytest.approx(np.r_[np.exp(best.x[:4]), best.x[4:]], rel=2e-3, abs=2e-3)


def test_effects_are_told_in_plain_words_with_ranges_that_hold(logged):
    effects = sc.analyse(logged).effects
    for name, true in {"purchase.Channel=Web": 1, "spend.Channel=Web": 0.5}.items():
        assert 0 < effects.loc[name, "low"] < true < effects.loc[name, "high"]
    assert "whose Channel is “Web” buy" in effects.loc["purchase.Channel=Web", "sentence"]
    assert "For each 10,000 more in Income" in effects.loc["purchase.Income", "sentence"]
    assert "too few to tell" in effects.loc["purchase.Income", "sentence"]


def test_effects_are_recovered_from_bands():
    table = sc.fit(comparisons.survey_with_effects(6000, 0)).summary()
    for name, true in comparisons.EFFECTS.items():
        assert abs(table.loc[name, "estimate"] - true) < 3 * table.loc[name, "stderr"]
    assert table.loc["purchase.member", "stderr"] < 0.1


@pytest.mark.parametrize("process", [ParetoNBD(), RegularParetoNBD(3), ModifiedBetaGeometricNBD()])
def test_an_offset_is_the_same_as_other_parameters(process):
    people, model = simulate_population(12, seed=4), Model(process)
    params = model.values(model.point({}))
    offsets = np.array([[0.7, -0.4], [-1, 0.5]])
    for customers in (summary(people), simulate_survey(people).customers()):
        side = np.arange(len(customers)) % 2
        buying, leaving = offsets[:, side]
        shifted = customers.changed(buying_offset=buying, leaving_offset=leaving)
        together = scores_of(model, params, shifted, [Span(52)], 7)
        for each in (0, 1):
            own = dict(params)
            for name, offset in zip(process.scales, offsets[:, each], strict=True):
                own[name] /= np.exp(offset)
            alone = scores_of(model, own, customers.take(side == each), [Span(52)], 7)
            assert together.purchases[:, side == each] == pytest.approx(alone.purchases, rel=1e-3)


def test_a_saved_fit_scores_by_traits_and_counts_those_it_does_not_know(logged, fitted, tmp_path):
    fitted.save(tmp_path / "fit.json")
    loaded = sc.load(tmp_path / "fit.json")
    pd.testing.assert_frame_equal(loaded.predict(logged), fitted.predict(logged))
    assert loaded.params == fitted.params

    newcomers = replace(
        sc.Customers.of_summary(x=[0] * 4, t_x=0, T=[1] * 4),
        covariates={
            "channel": np.array(["shop", "WEB", "Phone", None], object),
            "Income": np.full(4, 50_000.0),
        },
    )
    with pytest.warns(UserWarning, match="2 of 4 customers, the Channel is missing"):
        scores = loaded.predict(newcomers)
    shop, web, unseen, missing = scores["value"]
    assert shop < unseen == missing < web
    with pytest.raises(sc.InputError, match='--covariate "Channel"'):
        loaded.predict(replace(newcomers, covariates={}))


def test_a_binned_covariate_is_binned_again_for_scoring(tmp_path):
    people = simulate_population(600)
    table = summary_table(people).assign(
        Age=np.where(people.is_member, 50, 20) + np.arange(600) % 15
    )
    result = sc.fit(table, unit="week", covariates=["Age:40"])
    result.save(tmp_path / "fit.json")
    scores = sc.load(tmp_path / "fit.json").predict(table, unit="week")
    pd.testing.assert_frame_equal(scores, result.predict(result.evidence.customers))


def test_a_covariate_that_follows_from_another_is_refused(logged):
    twice = {**logged.covariates, "Twice": 2 * logged.covariates["Income"] + 1}
    with pytest.raises(sc.InputError, match='"Twice" follows from the others'):
        sc.fit(replace(logged, covariates=twice))


@pytest.mark.parametrize("terms", [[], [{"column": 3}], [{"column": "a", "purchase": "x"}], 7])
def test_mangled_effects_are_refused(fitted, tmp_path, terms):
    fitted.save(path := tmp_path / "fit.json")
    content = json.loads(path.read_text())
    content["effects"]["terms"] = terms
    path.write_text(json.dumps(content))
    with pytest.raises(sc.InputError, match="effects"):
        sc.load(path)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.ones(2 * SIZE), "the same for everyone"),
        (np.arange(2 * SIZE).astype(str).astype(object), "needs two values"),
        ((np.arange(2 * SIZE) % 70).astype(str).astype(object), "the most is 60"),
    ],
)
def test_a_column_that_can_show_nothing_is_refused(logged, values, message):
    with pytest.raises(sc.InputError, match=message):
        sc.fit(replace(logged, covariates={"Odd": values}))
