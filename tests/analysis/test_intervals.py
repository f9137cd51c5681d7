import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import surveyclv as sc
from examples.studies import worlds
from surveyclv.inference.estimation import Estimation, refit
from surveyclv.inference.likelihood import ROUGH, LogPosterior
from surveyclv.simulation import simulate_population, summary
from surveyclv.units import YEAR


def width(figure):
    return np.log(figure.chance_high / figure.chance_low)


def every_figure(analysis):
    return [
        number
        for group in analysis.figures.values()
        for figure in group.values()
        for number in (figure.estimate, figure.low, figure.high)
    ]


def test_a_large_sample_recovers_every_figure(base, ask, usual):
    figures = sc.analyse(ask(100_000), margin=0.3, customer_count=len(base)).figures
    worth = 0.3 * base.mean_spend
    truth = {
        ("per_customer", "p_alive"): base.alive.mean(),
        ("per_customer", "purchases"): base.expected_purchases(YEAR).mean(),
        ("per_customer", "value"): (worth * base.expected_purchases(YEAR, 0.1)).mean(),
        ("total", "clv"): (worth * base.expected_purchases(np.inf, 0.1)).sum(),
        ("total", "active"): base.alive.sum(),
        ("new_customer", "clv"): worth.mean() * worlds.truth(worlds.CDNOW)["new CLV"],
    }
    for (group, name), true in truth.items():
        assert figures[group][name].estimate == pytest.approx(true, rel=0.06), name
        narrowing = width(usual.figures[group][name]) / width(figures[group][name])
        assert narrowing == pytest.approx(np.sqrt(100_000 / 2000), rel=0.3), name


def test_the_posterior_matches_a_sum_over_a_grid(ask):
    analysis = sc.analyse(ask(300, questions="minimal"))
    evidence = analysis.fit.evidence
    draws, optimum = analysis.valuation.forecast.draws.posterior[:, :4], evidence.optimum
    root = np.linalg.cholesky(np.linalg.inv(optimum.hessian))
    grid = optimum.point + np.array(list(product(np.linspace(-5, 5, 9), repeat=4))) @ root.T
    heights = LogPosterior(evidence.likelihood, evidence.model.prior(), ROUGH).values(grid)
    weights = np.exp(heights - heights.max())
    mean = np.average(grid, axis=0, weights=weights)
    spread = np.sqrt(np.average((grid - mean) ** 2, axis=0, weights=weights))
    assert (np.abs(draws.mean(axis=0) - mean) < 0.2 * spread).all()
    assert draws.std(axis=0) == pytest.approx(spread, rel=0.15)


def test_a_seed_fixes_the_ranges_and_another_barely_moves_them(usual):
    assert every_figure(sc.analyse(usual.customers)) == every_figure(usual)
    other = sc.analyse(usual.customers, seed=1)
    assert every_figure(other) != every_figure(usual)
    for group, figures in usual.figures.items():
        for name, one in figures.items():
            two = other.figures[group][name]
            assert two.chance_low == pytest.approx(one.chance_low, rel=0.06)
            assert two.chance_high == pytest.approx(one.chance_high, rel=0.06)
            moves = np.log([two.low / one.low, two.high / one.high])
            assert np.abs(moves).max() <= 0.08 * np.log(one.high / one.low)


def test_a_loose_range_reaches_further_up_than_down(ask):
    figure = sc.analyse(ask(200, questions="minimal")).figures["new_customer"]["purchases"]
    assert figure.chance_high - figure.estimate > 1.5 * (figure.estimate - figure.chance_low) > 0


def test_the_prior_is_named_only_where_it_decides(ask):
    few, many = (sc.analyse(ask(size, questions="minimal")) for size in (30, 20_000))
    assert few.parameters["from_prior"].any()
    assert not many.parameters["from_prior"].any()
    assert not any(f.from_prior for group in many.figures.values() for f in group.values())


def test_the_scale_of_weights_changes_nothing(usual):
    weight = np.random.default_rng(0).lognormal(0, 0.8, len(usual.customers))
    small, large = (sc.analyse(replace(usual.customers, weight=weight * k)) for k in (1e-3, 1e4))
    assert every_figure(small) == pytest.approx(every_figure(large), rel=1e-4)
    # Such weights leave exp(−0.8²) of the sample's worth.
    widening = width(small.figures["per_customer"]["p_alive"]) / width(
        usual.figures["per_customer"]["p_alive"]
    )
    assert widening == pytest.approx(np.exp(0.32), rel=0.2)


def test_a_screened_sample_describes_those_who_pass(base, ask):
    analysis = sc.analyse(ask(30_000, screened_days=YEAR), customer_count=len(base))
    passes, total = base.last < YEAR, analysis.figures["total"]
    assert "who bought in the last 12 months" in analysis.population
    assert total["customers"].low < passes.sum() < total["customers"].high
    each = analysis.figures["per_customer"]["purchases"].estimate
    assert each == pytest.approx(base.expected_purchases(YEAR)[passes].mean(), rel=0.06)


def test_the_scores_add_up_to_the_totals(usual):
    for name in ("purchases", "value", "clv"):
        assert usual.scores[name].sum() == pytest.approx(usual.figures["total"][name].estimate)


def test_money_needs_a_spend_and_value_for_life_a_discount(ask):
    customers = ask(1000, questions="minimal")
    assert "value" not in sc.analyse(customers).figures["total"]
    undiscounted = sc.analyse(customers, spend=40, discount=0)
    total = undiscounted.figures["total"]
    assert "clv" not in total
    assert total["value"].estimate == pytest.approx(40 * total["purchases"].estimate)
    assert any("no discount" in note for note in undiscounted.notes)


@pytest.mark.parametrize("model", ["pareto-nbd", "recency-only", "bg-nbd"])
def test_complete_records_are_valued_without_a_surveys_doubts(model):
    analysis = sc.analyse(summary(simulate_population(400, seed=3)), model=model)
    content = json.loads(json.dumps(analysis.to_dict(), allow_nan=False))
    purchases = content["per_customer"]["purchases"]
    assert purchases["low"] < purchases["estimate"] < purchases["high"]
    assert not any("recalled" in doubt for doubt in content["sensitivity"])


def test_heavy_weights_on_the_keenest_widen_the_range_as_a_bootstrap_does():
    customers = worlds.uneven_survey(worlds.CDNOW, "ordinary-count", 10_000, 0, recent_odds=0.2)
    rng, size = np.random.default_rng(0), len(customers)
    analysis = sc.analyse(customers, model="interval")
    resampled = (customers.take(rng.integers(size, size=size)) for _ in range(200))
    spread = np.std(
        [
            np.log(
                worlds.forecast(
                    sc.Fit.of(Estimation(refit(analysis.fit, customers=each)), None, None)
                )
            )
            for each in resampled
        ],
        ddof=1,
    )
    figure = analysis.figures["per_customer"]["purchases"]
    assert width(figure) == pytest.approx(2 * 1.96 * spread, rel=0.15)
