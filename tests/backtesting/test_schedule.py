from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from surveyclv.backtesting.schedule import Schedule
from surveyclv.ingest.logs import load_records
from surveyclv.ingest.options import ReadOptions

END = date(2025, 12, 31)


def holdouts(days, cutoff=None, count=None, horizon=None, stray=None):
    dates = [*pd.date_range(end=END, periods=days), *([pd.Timestamp(stray)] if stray else [])]
    orders = pd.DataFrame({"customer_id": range(1, len(dates) + 1), "date": dates})
    log = load_records(orders, ReadOptions())
    return Schedule.of(cutoff, count, horizon).holdouts(log, ReadOptions())


@pytest.mark.parametrize(
    ("days", "horizon", "count"),
    [(3650, 365, 5), (1093, 365, 5), (730, 244, 5), (365, 122, 5), (60, 14, 4), (10, 3, 1)],
)
def test_cutoffs_are_evenly_spaced_and_suit_the_log(days, horizon, count):
    chosen = holdouts(days)
    assert [holdout.days for holdout in chosen] == [horizon] * count
    assert len(set(np.diff([holdout.cutoff for holdout in chosen]))) <= 1
    assert chosen[-1].end == END
    assert chosen[0].cutoff >= END - timedelta(days * 0.7)


def test_the_number_and_the_horizon_can_be_chosen():
    assert [holdout.days for holdout in holdouts(730, count=8, horizon="3m")] == [91] * 8


def test_a_stray_early_order_does_not_move_the_cutoffs():
    assert holdouts(730, stray="2019-01-01") == holdouts(730)


@pytest.mark.parametrize(
    ("cutoff", "horizon", "days"),
    [
        ("2023-12-31", None, [731]),
        (["2023-12-31"], "6m", [183]),
        ("2025-07-01", "6m", [183]),
        ("2025-09-30", "3m", [91]),
        ("2025-10-03", "3m", [89]),
        ([date(2025, 6, 30), "2023-12-31", pd.Timestamp("2023-12-31")], None, [365, 184]),
        ("2023-12-31, 2024-06-30", None, [365, 365]),
    ],
)
def test_given_cutoffs_look_as_far_as_the_log_allows(cutoff, horizon, days):
    assert [holdout.days for holdout in holdouts(1500, cutoff, horizon=horizon)] == days
