"""In every form, the chances sum to 1, and they and the forecasts match the simulator."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import surveyclv as sc
from surveyclv.simulation import simulate_periods
from surveyclv.simulation.periods import PUBLISHED

SIZE, YEARS = 20_000, ["2021", "2022", "2023", "2024", "2025"]
DATED = {"as_of": "2025-12-31", "opened": "2021-01-01"}
BANDS = {"2021": "before 2023", "2022": "before 2023", "2023": "2023-2024", "2024": "2023-2024"}
DONORS = simulate_periods(SIZE, periods=5, seed=3)
SUBSCRIBERS = simulate_periods(SIZE, "subscription", periods=5, seed=3)
FIRST = DONORS.survey()["first_purchase"]
LATE = DONORS.table(records_start=date(2023, 1, 1))
COUNTED = np.where(DONORS.bought.sum(axis=1) > 2, "3 or more", "1-2")

# The truth, the table, its options, and what its records are conditional on.
FORMS = {
    "every year": (DONORS, DONORS.table(), {}, FIRST),
    "first and last": (DONORS, DONORS.survey(), DATED, FIRST),
    "bands": (DONORS, DONORS.survey().replace(BANDS), DATED, FIRST.replace(BANDS)),
    "last alone": (DONORS, DONORS.survey().drop(columns="first_purchase"), DATED, None),
    "bands of counts": (
        DONORS,
        DONORS.survey().replace(BANDS).assign(count=COUNTED),
        DATED | {"period": "year", "count_period": "all"},
        FIRST.replace(BANDS),
    ),
    "recent givers' years": (DONORS, DONORS.survey()[DONORS.last >= 2], DATED, FIRST),
    "recent years": (
        DONORS,
        DONORS.table()
        .drop(columns=YEARS[:2])
        .assign(first_year=FIRST.replace({"2021": "2021-2022", "2022": "2021-2022"})),
        DATED,
        FIRST.replace({"2021": "2022"}),
    ),
    "recent givers' recent years": (DONORS, LATE, DATED, None),
    "two dates": (SUBSCRIBERS, SUBSCRIBERS.table(), DATED, pd.Series(SUBSCRIBERS.first)),
    "two dates, late": (
        SUBSCRIBERS,
        SUBSCRIBERS.table(records_start=date(2023, 1, 1)),
        DATED | {"records_start": "2023-01-01"},
        pd.Series(SUBSCRIBERS.first),
    ),
    "how long and when": (SUBSCRIBERS, SUBSCRIBERS.survey(), DATED, None),
}


@pytest.mark.parametrize("form", FORMS)
def test_chances_and_forecasts(form):
    truth, table, options, given = FORMS[form]
    model = "subscription" if truth.is_contract else "bg-bb"
    table = table.drop(columns=["customer_id", "amount"], errors="ignore")
    customers = sc.read(table, **options | ({"period": "year"} if truth.is_contract else {}))
    fit = sc.fit(customers, model=model)
    true = replace(fit, params=dict.fromkeys(fit.params, 1.0) | PUBLISHED[model])
    scores = true.predict(customers, horizon="3y").set_index(table.index)

    rows = table.astype(str).assign(given="" if given is None else given)
    rows = rows.assign(chance=np.exp(scores["log_likelihood"]), forecast=scores["purchases"])
    rows["due"] = truth.expected_purchases(3)[table.index]
    kinds = rows.groupby([*table.columns, "given"], dropna=False).agg(
        seen=("chance", "size"),
        chance=("chance", "first"),
        forecast=("forecast", "mean"),
        due=("due", "mean"),
        error=("due", "sem"),
    )
    by_frame = kinds.groupby("given")
    assert by_frame["chance"].sum().to_numpy() == pytest.approx(1, abs=1e-9)
    expected = kinds["chance"] * by_frame["seen"].transform("sum")
    statistic = ((kinds["seen"] - expected) ** 2 / expected).sum()
    assert chi2.sf(statistic, len(kinds) - by_frame.ngroups) > 0.001
    common = kinds[kinds["seen"] > 100]
    assert (np.abs(common["forecast"] - common["due"]) <= 4 * common["error"] + 1e-9).all()


def test_a_first_period_that_differs_is_found():
    """Half of these subscribers leave after a trial, whatever their later loyalty."""
    people = simulate_periods(SIZE, "subscription", period="month", periods=18, seed=4)
    leaves = np.arange(SIZE) % 2 == 0
    summary = people.summary()
    summary.loc[leaves, ["frequency", "recency"]] = 0
    fit = sc.fit(summary, period="month")
    alpha, beta = PUBLISHED["subscription"].values()
    staying = 0.5 * np.cumprod([(beta + k) / (alpha + beta + k) for k in range(12)])
    newcomer = summary[summary["n"] == 0][:1]
    (own,), (plain,) = (
        each.predict(newcomer)["purchases"]
        for each in (fit, sc.fit(summary, period="month", model="subscription"))
    )
    assert own == pytest.approx(staying.sum(), rel=0.025)
    assert fit.params["first_period"] > 2
    assert plain != pytest.approx(own, rel=0.01)


def test_a_late_log_of_payments_finds_how_long_its_oldest_have_stayed():
    people = simulate_periods(8000, "subscription", period="month", periods=36, seed=5)
    whole, late = (sc.fit(people.log(records_start=day)) for day in (None, date(2024, 7, 1)))
    assert late.params["opening"] * 5 == pytest.approx(1.5, rel=0.4)
    assert late.params["alpha"] == pytest.approx(whole.params["alpha"], rel=0.2)
