"""A quick slice of each study. The limits allow for the slices' few runs."""

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from examples.studies import (
    comparisons,
    cramer_rao,
    drift,
    false_alarms,
    faults,
    habits,
    interval_coverage,
    legacy_logs,
    midpoints,
    planning,
    sampling,
    thesis,
    worlds,
)
from surveyclv.simulation import order_log, simulate_population, summary
from surveyclv.units import YEAR


def mean_coverage(row):
    return sum(row[f"{figure} covered"] for figure in worlds.FIGURES) / len(worlds.FIGURES)


def test_the_truth_is_what_simulated_customers_do():
    everyone, true = simulate_population(200_000, worlds.CDNOW), worlds.truth(worlds.CDNOW)
    assert everyone.future_purchases(YEAR).mean() == pytest.approx(true["purchases"], rel=0.02)
    assert everyone.alive.mean() == pytest.approx(true["active"], rel=0.02)


def test_chance_ranges_cover_the_truth():
    runs = interval_coverage.outcomes(worlds.THESIS_WORLDS[::12], "minimal", 300, 1)
    assert mean_coverage(worlds.summary(runs)) > 0.8


def test_the_books_repair_what_silent_customers_do_to_the_total():
    case = faults.CASES["those lapsed over a year reply half as often"]
    alone, with_books = (faults.summary(*case, has_books, 1) for has_books in (False, True))
    assert abs(with_books["total error"]) < 0.1 < alone["total error"]


@pytest.mark.parametrize(("study", "setting"), [(sampling.screened, YEAR), (sampling.weighted, 3)])
def test_uneven_samples_recover_the_truth_once_declared(study, setting):
    declared, hidden = (study(setting, is_declared, 10_000, 1) for is_declared in (True, False))
    assert abs(declared["active bias"]) < 0.1 < hidden["active bias"]


def test_honest_samples_are_not_withheld():
    assert false_alarms.alarms([worlds.CDNOW], "minimal", 1)["withheld"] == 0


def test_small_segments_are_better_pooled_than_fitted_alone():
    rows = list(comparisons.pooling(worlds.CDNOW, 1))
    pooled, alone = (
        sum(row[f"RMS error, {way}"] for row in rows) for way in ("pooled", "separate")
    )
    assert pooled < alone


def test_plan_foresees_the_margins():
    _, (predicted, simulated) = planning.compare(worlds.CDNOW, "ordinary-count", 1000, 5)
    assert predicted == pytest.approx(simulated, rel=0.2)


def test_bands_beat_midpoints_on_the_active_share():
    rows = {row["figure"]: row for row in midpoints.compare([worlds.CDNOW], "minimal", 1000, 3)}
    assert rows["active"]["bands closer"] == 1


def test_only_the_naive_reading_of_a_late_log_overvalues_a_new_customer():
    business = worlds.world(*legacy_logs.LOYAL, open_days=7 * YEAR)
    errors = legacy_logs.errors(business, 4000, 2, seed=0)
    assert errors.pop("naive") > 0.2
    assert max(map(abs, errors.values())) < 0.12


def test_the_models_of_the_thesis_forecast_a_simulated_cohort():
    rows = {row["model"]: row for row in thesis.one_run(thesis.FEATURED["MM"], seed=0)}
    assert rows["RF"]["chi2"] < 20
    assert max(row["DET total"] for row in rows.values()) < 25


def test_the_bound_counts_every_record_even_in_the_busiest_world():
    once, again = cramer_rao.chances(**thesis.FEATURED["HH"].params, weeks=2 * thesis.WEEKS)
    assert once + again.sum() == pytest.approx(1, abs=1e-8)


def test_standard_errors_from_the_hessian_are_at_the_bound():
    customers = summary(thesis.cohort(thesis.FEATURED["MM"], seed=0))
    for row, model in {"RF": "pareto-nbd", "RO": "recency-only"}.items():
        fit = sc.fit(customers, model=model, prior="none")
        bound = cramer_rao.bounds(fit.params, thesis.WEEKS, thesis.CUSTOMERS).loc[row]
        assert fit.stderr == pytest.approx(np.sqrt(bound).to_dict(), rel=0.1)


def test_the_sizes_of_drift_are_fitted_to_the_misses():
    errors = np.random.default_rng(0).normal(0, 0.3, 4000)
    sizes = dict.fromkeys(drift.SIZES, 0.0) | {"DRIFT": 0.1**2}
    table = pd.DataFrame(
        {"error": errors, "log": "a", "figure": "b", "noise": 0, "rest": 0} | sizes
    )
    assert drift.best_factors(table)[0] == pytest.approx(3, rel=0.1)


def test_a_steady_log_is_forecast_within_its_ranges(tmp_path, monkeypatch):
    monkeypatch.setattr(drift, "CUTS", 1)
    order_log(simulate_population(1500)).to_csv(path := tmp_path / "log.csv")
    table = drift.left_out(pd.DataFrame(drift.forecasts(path)))
    assert table.held["total.value"] == table.held["total.purchases (3 months)"] == 1


def test_the_bias_and_noise_of_a_habit_are_recovered():
    rng, edges = np.random.default_rng(0), np.array([0, 12, 50, 100, np.inf])
    rate = rng.gamma(3, 15, 5000)
    band = np.digitize(1.3 * rate * rng.lognormal(-(0.6**2) / 2, 0.6, len(rate)), edges)
    found = habits.bias_and_noise(edges[band - 1], edges[band], rng.poisson(rate))
    assert found == pytest.approx([1.3, 0.6], rel=0.07)
