"""Logs that begin after their business, with no surge to give them away."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from examples.studies import legacy_logs, worlds
from surveyclv.inference.draws import LATE_LOG
from surveyclv.simulation import AS_OF, order_log, simulate_population
from surveyclv.units import YEAR

GROWING = worlds.world(0.8, 16, 0.5, 40, open_days=7 * YEAR, growth=0.5)
START = AS_OF - timedelta(round(2 * YEAR))
NEWCOMER = sc.Customers.of_summary(x=0, t_x=0, T=0)


@pytest.fixture(scope="module")
def late():
    """A campaign in the middle of the log outdoes the crowd of old customers at its start."""
    usual = order_log(simulate_population(5000, GROWING), records_start=START)
    campaign = replace(GROWING, open_days=550, arrival_days=300, growth=0)
    won = order_log(simulate_population(1500, campaign, seed=5))
    return pd.concat([usual, won.assign(customer_id=won["customer_id"] + 5000)])


@pytest.fixture(scope="module")
def fit(late):
    return sc.fit(sc.read(late))


def test_the_likelihood_finds_what_the_reader_cannot(late, fit):
    as_read = sc.read(late)
    assert not as_read.first_unrecorded.any()
    assert fit.log_start.opened < fit.log_start.start == START
    chosen, named = (
        each.predict(NEWCOMER, horizon="3y")["purchases"].item() / legacy_logs.truth(GROWING) - 1
        for each in (fit, sc.fit(as_read, model="pareto-nbd"))
    )
    assert abs(chosen) < 0.1 < named


def test_the_other_reading_stays_in_the_range_as_far_as_it_is_likely(late):
    analysis = sc.analyse(sc.read(late))

    def moves(group):
        estimate = analysis.figures[group]["purchases_5y"].estimate
        readings = ("The log is complete", "The log began after the business")
        others = [analysis.sensitivity[each][group]["purchases_5y"] for each in readings]
        return *np.log(others) - np.log(estimate), analysis.sources(group, "purchases_5y")[LATE_LOG]

    complete, surely_late, allowed = moves("new_customer")
    # The standard deviation of a choice between the two, whose mean is the estimate.
    assert np.sqrt(-complete * surely_late) <= allowed
    # A new customer follows the latest cohorts on either reading, so these show the whole gap.
    complete, surely_late, allowed = moves("per_customer")
    assert allowed < abs(complete - surely_late) / 2


def test_a_complete_log_is_left_so():
    fit = sc.fit(sc.read(order_log(simulate_population(3000, GROWING))))
    assert fit.log_start.opened is None


@pytest.mark.parametrize("chosen", ["latest", "keenest", "one"])
def test_a_score_does_not_depend_on_who_else_is_in_the_file(late, fit, chosen, tmp_path):
    fit.save(tmp_path / "fit.json")
    each = late.groupby("customer_id")["date"].agg(["min", "size"])
    some = {
        "latest": each.nlargest(300, "min"),
        "keenest": each.nlargest(300, "size"),
        "one": each[each["size"] == 3].head(1),
    }[chosen]
    among_all, apart = (
        sc.load(tmp_path / "fit.json").predict(sc.read(log, as_of=AS_OF)).set_index("id")
        for log in (late, late[late["customer_id"].isin(some.index)])
    )
    pd.testing.assert_frame_equal(apart, among_all.loc[apart.index], rtol=1e-6)
