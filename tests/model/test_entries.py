"""What a log's customers are expected to buy from entering it, with seasons and late starts."""

import numpy as np
import pytest

from surveyclv.data.log_start import as_late
from surveyclv.model.arrivals.trend import Trend
from surveyclv.model.entries import Entries
from surveyclv.simulation import summary
from tests.model.worlds import AGE, SEASONS, assert_near_mean, model_of, params_of, world_of

RECORDED, MOST = 500, 6


def entered(world, how):
    """Return the entries, who they are, and who made each purchase since entering and when."""
    population, purchases = world.population, world.population.purchases
    days = RECORDED if how != "complete" else int(AGE) + 1
    is_recorded = purchases.days_ago < days
    first_recorded = np.full(len(population), -1.0)
    np.maximum.at(first_recorded, purchases.buyer[is_recorded], purchases.days_ago[is_recorded])
    customers, entry = summary(population, days), np.minimum(population.first, days)
    who = np.arange(len(population))
    if how == "late":
        who, entry = np.flatnonzero(first_recorded >= 0), first_recorded
        customers = as_late(customers.changed(first_min=entry), entry >= 0, days, AGE)
    is_later = purchases.days_ago < entry[purchases.buyer]
    entries = Entries.given(customers.take(who), first_recorded[who], days)
    return entries, who, purchases.buyer[is_later], purchases.days_ago[is_later]


@pytest.mark.parametrize(
    ("process", "is_seasonal", "how"),
    [
        ("pareto-nbd", True, "complete"),
        ("regular", True, "complete"),
        ("mbg-nbd", False, "complete"),
        ("regular", False, "with sign-ups"),
        ("pareto-nbd", False, "late"),
        ("regular", False, "late"),
    ],
)
def test_counts_and_running_totals(process, is_seasonal, how):
    world = world_of(process, is_seasonal)
    model = model_of(process, *[SEASONS] * is_seasonal, *[Trend()] * (how == "late"))
    (entries, who, buyer, days_ago), params = entered(world, how), params_of(model)
    so_far = np.bincount(buyer, minlength=len(world.population))[who]
    ahead = world.purchases(200)[who]

    histograms = entries.histograms(model, params, 200, MOST)
    for expected, counts in zip(histograms, (so_far, ahead), strict=True):
        assert_near_mean(expected / len(who), np.arange(MOST + 1)[:, None] == counts.clip(0, MOST))
    earlier = np.bincount(buyer, days_ago > 180, len(world.population))[who]
    totals = entries.cumulative_purchases(model, params, np.array([180, 0, -200]))
    assert_near_mean(totals / len(who), np.array([earlier, so_far, so_far + ahead]))
