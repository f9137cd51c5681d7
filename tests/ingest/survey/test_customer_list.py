import math

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc

END, START, OPENED = (np.datetime64(day) for day in ("2024-12-31", "2022-01-01", "2017-01-01"))
RECORDED, AGE = (END - START).astype(int), (END - OPENED).astype(int)


@pytest.fixture(scope="module")
def ago():
    """The true days since each customer's first and last purchase."""
    rng = np.random.default_rng(1)
    first = np.append(0, rng.integers(0, AGE, 1999))
    return first, np.where(rng.random(2000) < 0.4, first, rng.integers(0, first + 1))


def listed(ago, old_first=None, old_last=None):
    first, last = (
        (END - days.astype("m8[D]")).astype(str)
        if old is None
        else np.where(days > RECORDED, old, (END - days.astype("m8[D]")).astype(str))
        for days, old in zip(ago, (old_first, old_last), strict=True)
    )
    return pd.DataFrame({"Customer ID": range(2000), "First order": first, "Last order": last})


def assert_holds(read, ago):
    for low, high, true in zip(
        (read.first_min, read.last_min), (read.first_max, read.last_max), ago, strict=True
    ):
        assert ((low <= true) & (true <= high)).all()


def test_dates_are_exact_as_of_the_latest(ago):
    read = sc.read(listed(ago))
    assert read.has_exact_dates.all()
    assert_holds(read, ago)
    assert read.repeat.tolist() == (ago[0] > ago[1]).tolist()
    assert read.audit.as_of == END


@pytest.mark.parametrize("old_last", ["", "before records began", "1900-01-01", str(START)])
@pytest.mark.parametrize("old_first", [None, str(START), "1970-01-01", "Before records began"])
@pytest.mark.parametrize("given", [None, str(START)])
def test_placeholders_and_gaps_become_intervals(ago, old_first, old_last, given):
    read = sc.read(listed(ago, old_first, old_last), opened=str(OPENED), records_start=given)
    assert_holds(read, ago)
    assert read.has_exact_dates[ago[0] < RECORDED - 7].all()
    is_lapsed = ago[1] > RECORDED
    np.testing.assert_allclose(read.last_min[is_lapsed], RECORDED, atol=7)
    assert (read.last_max[is_lapsed] == math.inf).all()
    if old_first:
        assert (read.first_max[ago[0] > RECORDED] == AGE).all()


def test_the_opening_date_is_inferred_from_later_arrivals(ago):
    read = sc.read(listed(ago, str(START), ""))
    assert read.first_max.max() == pytest.approx(AGE, rel=0.1)


def test_a_launch_or_a_sale_is_no_placeholder(ago):
    launch = listed(tuple(np.minimum(days, RECORDED) for days in ago))
    assert sc.read(launch, opened=str(START)).has_exact_dates.all()
    first = np.where(np.arange(2000) % 10 == 1, 400, ago[0])
    assert sc.read(listed((first, np.minimum(ago[1], first)))).has_exact_dates.all()


def test_an_empty_last_purchase_in_full_records_is_a_one_time_buyer(ago, assert_same):
    frame = listed(ago)
    blanked = frame.assign(**{"Last order": frame["Last order"].mask(ago[0] == ago[1])})
    assert_same(sc.read(blanked, as_of=str(END)), sc.read(frame))


def test_a_mistyped_year_does_not_move_the_as_of_date(ago, left_out):
    frame = listed(ago)
    frame.loc[5, "Last order"] = "2042-05-01"
    read = sc.read(frame)
    assert (read.audit.as_of, left_out(read)) == (END, {"purchase after the as-of date": [6]})


def test_an_as_of_date_that_would_drop_recent_buyers_is_refused(ago):
    with pytest.raises(sc.InputError, match="after the as-of date"):
        sc.read(listed(ago), as_of="2023-12-31")


def test_a_date_mistyped_by_centuries_does_not_stop_the_reading():
    firsts = ["1820-03-01", *[f"2023-01-{day:02}" for day in range(2, 22)], ""]
    frame = pd.DataFrame({"first_purchase": firsts, "last_purchase": "2024-06-03"})
    assert len(sc.read(frame, as_of="2024-12-31")) >= len(frame) - 1


@pytest.mark.parametrize("slip", ["1923-03-01", "2003-03-01"])
def test_a_mistyped_first_purchase_does_not_age_those_who_have_none(slip):
    firsts = [*pd.date_range("2020-01-01", "2024-06-01", 60).strftime("%Y-%m-%d"), ""]

    def oldest_possible(first):
        frame = pd.DataFrame({"first_purchase": [first, *firsts], "last_purchase": "2024-06-03"})
        return sc.read(frame, as_of="2024-12-31").first_max[-1]

    assert oldest_possible(slip) == oldest_possible("2023-03-01") == pytest.approx(1826, abs=1)


LAYOUTS = {
    "list": lambda first, last: listed((first, last)),
    "summary": lambda first, last: pd.DataFrame({"t_x_days": first - last, "T_days": first}),
}


@pytest.mark.parametrize(("days", "screened"), [(365, 365.25), (200, 200), (730, 730.5)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_list_cut_at_recent_buyers_is_read_as_screened(ago, layout, days, screened):
    whole, is_recent = LAYOUTS[layout](*ago), ago[1] < days
    options = {} if layout == "list" else {"columns": {"t_x": "t_x_days", "T": "T_days"}}
    assert np.isinf(sc.read(whole, **options).screened_days).all()
    cut = sc.read(whole[is_recent], **options)
    assert len(cut) == is_recent.sum()
    np.testing.assert_allclose(cut.screened_days, screened, atol=2)
    assert (sc.read(whole[is_recent], screened="3y", **options).screened_days > 1000).all()


def test_a_list_of_loyal_customers_is_not_taken_as_cut(ago):
    last = np.minimum(np.random.default_rng(2).exponential(30, 2000).astype(int), ago[0])
    assert np.isinf(sc.read(listed((ago[0], last))).screened_days).all()


def test_a_cut_shows_among_regulars_of_whom_few_leave(ago):
    last = np.arange(2000) % 7
    last[np.flatnonzero(ago[0] > 365)[:30]] = np.arange(12, 372, 12)
    assert sc.read(listed((ago[0], np.minimum(last, ago[0])))).audit.mapping["screened"] == "12m"
