"""A quick slice of each study of surveys. The limits allow for the slices' few runs."""

import pytest

from examples.studies import (
    counts,
    false_alarms,
    interval_coverage,
    known_totals,
    midpoints,
    planning,
    sampling,
    till,
    worlds,
)
from surveyclv.simulation import Faults, simulate_population
from surveyclv.units import YEAR


def mean_coverage(row):
    return sum(row[f"{figure} covered"] for figure in worlds.FIGURES) / len(worlds.FIGURES)


def test_the_truth_is_what_simulated_customers_do():
    everyone, true = simulate_population(200_000, worlds.CDNOW), worlds.truth(worlds.CDNOW)
    assert everyone.future_purchases(YEAR).mean() == pytest.approx(true["purchases"], rel=0.02)
    assert everyone.alive.mean() == pytest.approx(true["active"], rel=0.02)


def test_intervals_cover_the_truth():
    row = interval_coverage.coverage(worlds.THESIS_WORLDS[::8], "minimal", (300,), 1)
    assert mean_coverage(row) > 0.8
    assert row["ran away"] == 0


@pytest.mark.parametrize(
    ("faults", "most"), [(Faults(too_recent=0.2), 0.05), (Faults(lapsed_reply=0.5), 0.15)]
)
def test_known_orders_repair_the_total(faults, most):
    errors = known_totals.errors(faults, "minimal", 200_000, 100_000)
    assert abs(errors["total, orders"]) < most < errors["total, count"]


def test_accurate_counts_are_used_and_halved_ones_are_not():
    accurate, halved = (
        counts.accuracy("ordinary", counts.MISCOUNTS[name], 10_000, 1)
        for name in ("accurate", "halved")
    )
    assert accurate["RMS error"] < 0.1
    assert (accurate["counts set aside"], halved["counts set aside"]) == (0, 1)


@pytest.mark.parametrize(("study", "setting"), [(sampling.screened, YEAR), (sampling.weighted, 3)])
def test_uneven_samples_recover_the_truth_once_declared(study, setting):
    declared, hidden = (study(setting, is_declared, 10_000, 1) for is_declared in (True, False))
    assert abs(declared["active bias"]) < 0.1 < hidden["active bias"]


def test_the_till_is_never_silent():
    assert till.verdicts(worlds.CDNOW, "minimal", 0.3, 300, 4)["withheld"] == 4


def test_honest_samples_are_not_withheld():
    assert false_alarms.alarms([worlds.CDNOW], "minimal", 1)["withheld"] == 0


def test_plan_foresees_the_margins():
    _, (predicted, simulated) = planning.compare(worlds.CDNOW, "ordinary-count", 1000, 5)
    assert predicted == pytest.approx(simulated, rel=0.2)


def test_bands_beat_midpoints_on_the_active_share():
    rows = {row["figure"]: row for row in midpoints.compare([worlds.CDNOW], "minimal", 1000, 3)}
    assert rows["active"]["bands closer"] == 1
