"""A row for each customer and period is never taken for a survey."""

import pandas as pd
import pytest

import surveyclv as sc

YEARS = [2021, 2022, 2023, 2024]


def stacked(who, when, periods, **others):
    rows = [(100 + i, period) for i in range(90) for period in periods[i % 3 :: 1 + i % 2]]
    frame = pd.DataFrame(rows, columns=[who, when])
    return frame.assign(**{name: least + frame.index % 7 for name, least in others.items()})


@pytest.mark.parametrize(
    ("who", "when", "periods", "others"),
    [
        ("customer_id", "year", YEARS, {"amount": 20}),
        ("customer_id", "year", YEARS, {}),
        ("customer_id", "year", YEARS, {"orders": 1, "amount": 20}),
        ("Customer", "Purchase year", YEARS, {"Amount": 20}),
        ("donor_id", "Year", YEARS, {"Gift": 20}),
        ("donor_id", "FY", ["2021/22", "2022/23", "2023/24"], {"gifts": 1}),
        ("id", "month", ["2024-01", "2024-02", "2024-03"], {"amount": 20}),
    ],
)
def test_it_is_refused_with_its_cause(who, when, periods, others):
    with pytest.raises(sc.InputError, match=f'a row for each customer and "{when}".*Pivot'):
        sc.read(stacked(who, when, periods, **others))


def test_the_remedy_works():
    frame = stacked("donor_id", "year", YEARS, amount=20)
    wide = frame.pivot(index="donor_id", columns="year", values="amount")
    assert sc.read(wide).audit.kind == "periods"


@pytest.mark.parametrize(
    ("column", "options"),
    [
        ("orders", {"kind": "survey"}),
        ("orders", {"wave_column": "year"}),
        ("How many orders did you place in the last 12 months?", {}),
    ],
)
def test_a_tracker_still_has_its_waves(column, options):
    customers = sc.read(stacked("id", "year", YEARS, **{column: 1}), **options)
    assert list(customers.peers.samples) == list(map(str, YEARS))


@pytest.mark.parametrize("day", ["01-01", "12-31"])
def test_years_written_as_dates_are_read_as_a_column_for_each_would_be(day):
    frame = stacked("customer_id", "date", [f"{year}-{day}" for year in YEARS], amount=20)
    wide = frame.assign(date=frame["date"].str[:4]).pivot(
        index="customer_id", columns="date", values="amount"
    )
    long, wide = (sc.read(each) for each in (frame, wide))
    assert long.audit.cycle == wide.audit.cycle
    assert long.count_min.tolist() == wide.count_min.tolist()
    ours, theirs = (sc.fit(each).predict(each)["purchases"].tolist() for each in (long, wide))
    assert ours == pytest.approx(theirs, rel=1e-4)
    assert sc.read(frame, period="none").audit.cycle is None


def test_years_are_no_pace():
    frame = pd.DataFrame({"Customer": range(80), "Purchase year": YEARS * 20})
    with pytest.raises(sc.InputError):
        sc.read(frame)
