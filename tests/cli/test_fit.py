"""`fit` and `predict`, as a user types them."""

import json

import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.simulation import simulate_population, summary_table


@pytest.fixture
def summary(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    summary_table(simulate_population(500, seed=2)).to_csv("summary.csv", index=False)
    return "summary.csv", "--unit", "week"


def test_json_is_all_that_is_printed_and_matches_the_library(cli, summary):
    content = json.loads(cli("fit", *summary, "--json", "--profile").out)
    result = sc.fit(sc.read("summary.csv", unit="week"))
    assert content["params"] == result.params
    assert content["stderr"] == result.stderr
    assert content["log_likelihood"] == result.log_likelihood
    assert content["rows"] == {"read": 500, "used": 500}
    assert content["intervals"]["r"]["low"] < result.params["r"] < content["intervals"]["r"]["high"]


def test_fit_then_predict(cli, summary):
    fitted = cli("fit", *summary, "--model", "bg-nbd", "-o", "fit.json")
    scored = cli("predict", "fit.json", *summary, "--margin", "30%", "-o", "scores.csv")
    assert "BG/NBD, fitted to 500 customers" in fitted.out
    assert "every one-time buyer as still active" in scored.out
    expected = sc.load("fit.json").predict(sc.read("summary.csv", unit="week"), margin=0.3)
    pd.testing.assert_frame_equal(pd.read_csv("scores.csv"), expected.astype({"id": int}))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--discount", "10"], "ambiguous"),
        (["--spend", "-4"], "above 0"),
        (["-o", "summary.csv"], "it is an input"),
        (["-o", "scores.xlsx"], "ends in .csv"),
    ],
)
def test_bad_options_leave_an_existing_output_intact(cli, summary, tmp_path, arguments, cause):
    cli("fit", *summary, "-o", "fit.json")
    (tmp_path / "scores.csv").write_text("kept")
    output = [] if "-o" in arguments else ["-o", "scores.csv"]
    run = cli("predict", "fit.json", *summary, *output, *arguments)
    assert run.code == 2
    assert cause in run.err
    assert (tmp_path / "scores.csv").read_text() == "kept"


def test_predict_says_why_no_discount_gives_no_value_for_life(cli, summary):
    cli("fit", *summary, "--model", "bg-nbd", "-o", "fit.json")
    assert "With no discount, clv" in cli("predict", "fit.json", *summary, "--discount", "0").out
    assert "With no discount" not in cli("predict", "fit.json", *summary).out
