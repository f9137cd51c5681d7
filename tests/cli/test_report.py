import json
import shlex
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.simulation import order_log, simulate_population

ENDS = ("estimate", "low", "high")
FIGURES = {
    "per_customer": {"purchases", "p_alive", "value", "clv"},
    "new_customer": {"purchases", "clv"},
    "total": {"purchases", "value", "clv"},
}


@pytest.fixture(autouse=True)
def orders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = order_log(simulate_population(300))
    log.to_csv("orders.csv", index=False)
    return log


@pytest.fixture
def till():
    """A survey whose figures are withheld."""
    firsts = ["Less than 1 year ago", "1 to 2 years ago", "2 to 3 years ago"]
    lasts = ["Less than 1 month ago"] * 19 + ["1 to 12 months ago"]
    answers = {"first_purchase": np.resize(firsts, 600), "last_purchase": np.resize(lasts, 600)}
    pd.DataFrame(answers).to_csv("till.csv", index=False)
    return "till.csv"


def sheet_of(path, name):
    return pd.read_excel(path, name, header=None, engine="openpyxl")


def words_on(path, name):
    return " ".join(map(str, sheet_of(path, name).stack().dropna()))


def test_the_screen_the_json_and_the_method_sheets_command_agree(cli, monkeypatch):
    options = ["--margin", "30%", "--horizon", "26w", "--customer-count", 5000, "--seed", 3]
    options += ["--spend", "€50,50", "--acquisition-cost", 40, "--target-return", "2:1"]
    run = cli("report", "orders.csv", *options)
    assert (run.code, run.err) == (0, "")

    command = sheet_of("orders_clv.xlsx", "Method").set_index(1).loc["Command", 2]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    again = cli(*shlex.split(command)[1:], "--json")
    assert "Writing the workbook" in again.err
    found = json.loads(again.out)
    assert found["files"] == ["orders_clv.xlsx"]
    for figure in (found[group][name] for group, names in FIGURES.items() for name in names):
        assert figure["low"] < figure["estimate"] < figure["high"]
    assert (found["assumptions"]["horizon_days"], found["total"]["customers"]["low"]) == (182, 5000)

    screen = " ".join(run.out.splitlines()[:24])
    for words, name in (("over 5 years", "value"), ("to win one", "most_to_pay")):
        estimate, low, high = (
            f"€{float(format(found['decision'][name][end], '.2g')):g}" for end in ENDS
        )
        assert f"{words}: {estimate} (95% range {low} to {high})" in screen
    assert f"cost of €40: {found['decision']['payback_months']['estimate']} months" in screen
    assert "Buy again within a year" in screen


def test_a_workbook_that_someone_has_saved_is_kept(cli, till):
    cli("report", till)
    book = openpyxl.load_workbook("till_clv.xlsx")
    book["Summary"]["A1"] = "My notes"
    book.save("till_clv.xlsx")
    assert cli("report", till).out.endswith("Wrote till_clv_2.xlsx.\n")
    assert "My notes" in words_on("till_clv.xlsx", "Summary")


@pytest.mark.parametrize("command", [["report"], ["backtest", "--cutoff", "2024-12-31"]])
@pytest.mark.parametrize(
    ("output", "message"),
    [("orders.xlsx", "it is an input"), ("open.xlsx", "open in Excel"), ("a.csv", "ends in .xlsx")],
)
def test_an_output_that_must_not_be_written_is_refused(cli, command, output, message):
    for name in ("orders.xlsx", "open.xlsx", "~$open.xlsx"):
        Path(name).write_text("kept")
    run = cli(*command, "orders.xlsx", "-o", output)
    assert (run.code, run.out) == (2, "")
    assert message in run.err
    assert {path.read_text() for path in Path().glob("*.xlsx")} == {"kept"}


def test_a_withheld_headline_gives_the_reason_and_no_figures(cli, till):
    found, run = json.loads(cli("report", till, "--json").out), cli("report", till)
    assert run.code == 0
    assert not FIGURES.keys() & found.keys()
    assert found["withheld"][:40] in run.out
    assert "Estimate" not in run.out
    assert pd.ExcelFile("till_clv.xlsx", engine="openpyxl").sheet_names[:2] == ["Summary", "Model"]
    assert found["withheld"][:40] in words_on("till_clv.xlsx", "Summary")


def test_where_nobody_leaves_value_for_life_is_absent_and_explained(cli):
    days = pd.date_range("2023-01-01", "2025-12-31", freq="D")
    rows = [(n, day, 20) for n in range(80) for day in days[n :: 10 + n % 25]]
    pd.DataFrame(rows, columns=["customer_id", "date", "amount"]).to_csv("loyal.csv", index=False)
    run, words = (
        cli("report", "loyal.csv", "--regularity", "none"),
        words_on("loyal_clv.xlsx", "Summary"),
    )
    for text in (" ".join(run.out.split()), words):
        assert "Revenue over 5 years" in text
        assert "CLV" not in text
        assert "value for life cannot be told" in text


def test_a_backtest_writes_a_workbook_only_when_asked(cli):
    arguments = ("backtest", "orders.csv", "--cutoff", "2024-12-31", "--model", "pareto-nbd")
    found = json.loads(cli(*arguments, "--json").out)
    assert not list(Path().glob("*.xlsx"))
    assert cli(*arguments, "-o", "test.xlsx").out.endswith("Wrote test.xlsx.\n")
    assert found["verdict"] in words_on("test.xlsx", "Summary")


def test_several_files_are_waves_and_none_is_written_over(cli):
    for name, answers in (
        ("a", ["Weekly", "Monthly"]),
        ("b", ["Monthly", "Once a year", "Weekly"]),
    ):
        pd.DataFrame({"how_often": np.resize(answers, 60)}).to_excel(f"{name}.xlsx", index=False)
    assert "b against a, the average customer's purchases" in cli("report", "a.xlsx", "b.xlsx").out
    assert "surveyclv report a.xlsx b.xlsx " in words_on("b_clv.xlsx", "Method")
    with pytest.raises(sc.InputError, match="it is an input"):
        sc.Report(sc.analyse(sc.read(["a.xlsx", "b.xlsx"]))).save("a.xlsx")
