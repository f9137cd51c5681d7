from datetime import date

import numpy as np
import pandas as pd
import pytest

from surveyclv.simulation import order_log, signups, simulate_population, summary

AS_OF = date(2024, 6, 30)


@pytest.fixture(scope="module")
def people():
    return simulate_population(2000)


def days_ago(dates):
    return (pd.Timestamp(AS_OF) - dates).dt.days.to_numpy()


def test_the_log_and_the_summary_tell_one_story(people):
    log, exact = order_log(people, AS_OF), summary(people)
    assert log["date"].is_monotonic_increasing
    assert log["date"].min().date() >= people.business.opened(AS_OF)
    orders = log.groupby("customer_id")
    assert np.array_equal(orders.size(), exact.count_min)
    assert np.array_equal(days_ago(orders["date"].min()), np.floor(exact.first_min))
    assert np.array_equal(days_ago(orders["date"].max()), np.floor(exact.last_min))
    spend = orders["amount"].agg(lambda paid: paid.iloc[min(1, len(paid) - 1) :].mean())
    np.testing.assert_allclose(spend, exact.spend_min, atol=0.005)


def test_late_records_miss_old_orders_but_signups_do_not(people):
    whole, late = order_log(people, AS_OF), order_log(people, AS_OF, date(2024, 1, 1))
    pd.testing.assert_frame_equal(late, whole[whole["date"] >= "2024"].reset_index(drop=True))
    first = whole.groupby("customer_id")["date"].min()
    assert np.array_equal(signups(people, AS_OF)["first_purchase"], first)

    partial = summary(people, recorded_days=182)
    assert np.array_equal(partial.count_min, np.bincount(late["customer_id"] - 1, minlength=2000))
    assert np.array_equal(np.isinf(partial.last_max), people.last >= 182)
