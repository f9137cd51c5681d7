import numpy as np
import pandas as pd
import pytest

import surveyclv as sc

ANSWERS = pd.DataFrame({"how_often": np.repeat(["Once a week", "Once a month"], 200)})
YEARLY = 32
"""Purchases by the average respondent."""


def books(customers, year=2025):
    months = pd.period_range(f"{year}-01", periods=12, freq="M")
    return pd.DataFrame({"month": months, "orders": round(customers * YEARLY / 12)})


def figures(**known):
    return sc.analyse(ANSWERS, as_of="2025-12-31", **known).figures


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ({"books": books(5e9)}, "there are 5,000,000,000 customers"),
        ({"books": books(3)}, "there are 3 customers, and the data hold 400"),
        ({"books": books(5e6), "active_customers": 5000}, "buys 1,000 times as much"),
        ({"books": books(5000, 1975)}, "January 1975 to December 1975.*cannot belong"),
        ({"books": books(5000, 2026)}, "no finished period"),
        ({"books_columns": {"revenue": "Sales"}}, "says how to read"),
    ],
)
def test_impossible_books_stop_the_run(known, message):
    with pytest.raises(sc.InputError, match=message):
        figures(**known)


@pytest.mark.parametrize(
    "known",
    [
        {"books": books(100)},
        {"books": books(5000, 2022)},
        {"books": books(50_000), "active_customers": 5000},
    ],
)
def test_a_poor_match_goes_on(known):
    assert figures(**known)["total"]["purchases"].calibrated


def test_a_fit_refuses_them_too(cdnow_log):
    months = pd.period_range("1997-01", periods=18, freq="M")
    with pytest.raises(sc.InputError, match="cannot belong"):
        sc.fit(cdnow_log, model="bg-nbd", books=pd.DataFrame({"month": months, "orders": 1e11}))


def test_the_command_asks_obeys_and_shows_the_reading_first(cli, tmp_path):
    ANSWERS.to_csv(answers := tmp_path / "answers.csv", index=False)
    books(4500).set_axis(["Månad", "Köp"], axis=1).to_csv(path := tmp_path / "b.csv", index=False)
    command = ("report", answers, "--as-of", "2025-12-31", "--books", path)
    command += ("-o", tmp_path / "report.xlsx")
    asked = cli(*command)
    assert (asked.code, "--books-column orders=NAME" in asked.err) == (2, True)
    sc.suggest(path, kind="books", columns={"orders": "Köp"}).save(saved := tmp_path / "b.toml")
    halved = ("--books-mapping", saved, "--books-setting", "orders_scale=0.5")
    out = " ".join(cli(*command, *halved, "--books-column", "revenue=none").out.split())
    assert out.index("The latest 12 months had 72,000 orders") < out.index("Estimate")
    assert out.count("The latest 12 months had") == 1
