"""Saving a mapping, answering questions, and the mapping that a fit keeps."""

import io
import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.fitting.layout import Layout
from surveyclv.simulation import order_log, simulate_population, summary_table

PEOPLE = simulate_population(300, seed=2)
TOTALS = summary_table(PEOPLE).assign(monetary_value=lambda table: table.monetary_value * table.x)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TOTALS.to_csv("totals.csv", index=False)


@pytest.fixture(scope="module")
def fitted():
    return sc.fit(TOTALS, unit="week", model="pareto-nbd")


def test_a_saved_mapping_replaces_the_options_and_is_never_overwritten(cli):
    first = cli("ingest", "totals.csv", "--unit", "week", "--save-mapping", "m.toml", "-o", "a.csv")
    assert f"Found 300 customers, {(TOTALS.x + 1).sum():,} orders." in first.out
    assert cli("ingest", "totals.csv", "--mapping", "m.toml", "-o", "b.csv").code == 0
    assert Path("a.csv").read_text("utf-8") == Path("b.csv").read_text("utf-8")
    saved = Path("m.toml").read_text()
    again = cli("ingest", "totals.csv", "--unit", "day", "--save-mapping", "m.toml")
    assert (again.code, Path("m.toml").read_text()) == (2, saved)
    assert "may hold corrections" in again.err


def test_an_open_question_is_marked_in_the_file_and_answered_there(cli):
    run = cli("ingest", "totals.csv", "--save-mapping", "m.toml")
    assert run.code == 2
    assert "--unit week" in run.err
    assert "need an answer" in cli("ingest", "totals.csv", "--mapping", "m.toml").err
    text = Path("m.toml").read_text()
    assert "# QUESTION: What are its times counted in?" in text
    Path("m.toml").write_text(text.replace('unit = "?"', 'unit = "week"'))
    assert cli("ingest", "totals.csv", "--mapping", "m.toml").code == 0


@pytest.mark.parametrize(
    ("text", "marked"),
    [("kund,när\n1,2\n3,4\n", 'kind = "?"'), ("x,t_x,T_days\n1,9,4\n", "greater than T (row 2)")],
)
def test_a_file_that_cannot_yet_be_read_gets_a_mapping(cli, text, marked):
    Path("data.csv").write_text(text)
    options = ["--unit", "day"] * ("t_x" in text)
    assert cli("ingest", "data.csv", *options, "--save-mapping", "m.toml").code == 2
    assert marked in Path("m.toml").read_text()


@pytest.fixture
def typing(monkeypatch):
    def type_in(text):
        monkeypatch.setattr("surveyclv.cli.asking.is_attended", lambda: True)
        monkeypatch.setattr("sys.stdin", io.StringIO(text))

    return type_in


def test_a_person_at_the_terminal_is_asked_and_told_how_to_repeat_the_run(cli, typing):
    TOTALS.rename(columns={"T": "så länge"}).to_csv("own.csv", index=False)
    typing("1\nweek\n9\n2\n")
    run = cli("fit", "own.csv", "--kind", "summary", "--model", "bg-nbd", "--json")
    assert "  2.  --unit week" in run.err
    assert run.err.endswith("add: --age-column 'så länge' --unit week\n")
    assert json.loads(run.out)["mapping"]["unit"] == "week"


def test_no_answer_stops_the_run(cli, typing):
    typing("")
    assert cli("ingest", "totals.csv").code == 2


def test_a_fit_scores_an_extract_as_it_does_the_whole_file(cli, fitted):
    fitted.save("fit.json")
    keenest = TOTALS.nlargest(3, "x")
    keenest.to_csv("three.csv", index=False, sep=";", decimal=",")
    assert cli("predict", "fit.json", "three.csv", "-o", "scores.csv").code == 0
    whole = fitted.predict(TOTALS)["value"][keenest.index]
    assert pd.read_csv("scores.csv")["value"].tolist() == pytest.approx(whole.tolist())
    with pytest.warns(UserWarning, match='does not use "note"'):
        noted = fitted.predict(keenest.assign(note="call"))
    assert noted["value"].tolist() == pytest.approx(whole.tolist())


def test_the_same_columns_saved_in_another_way_are_the_same_layout(cli):
    cli("fit", "totals.csv", "--unit", "week", "--model", "pareto-nbd", "-o", "fit.json")
    TOTALS.to_csv("again.csv", index=False, sep=";", decimal=",")
    run = cli("predict", "fit.json", "again.csv")
    assert (run.code, "afresh" in run.out) == (0, False)


@pytest.mark.parametrize(
    ("table", "options"),
    [(order_log(PEOPLE), {}), (TOTALS.assign(weight=2), {"unit": "week"})],
    ids=["another kind", "a new role"],
)
def test_another_layout_is_read_afresh_and_that_is_said(cli, fitted, table, options):
    with pytest.warns(UserWarning, match="read afresh"):
        scores = fitted.predict(table, **options)
    pd.testing.assert_frame_equal(scores, fitted.predict(sc.read(table, **options)))


def test_a_fault_in_a_file_of_the_same_layout_is_not_guessed_around(fitted):
    with pytest.raises(sc.InputError, match="t_x is greater than T"):
        fitted.predict(TOTALS.assign(T=1))


def test_a_fit_file_holds_no_value_that_picks_out_a_customer():
    read = sc.read(TOTALS.assign(who="anyone"), unit="week", where="who!=somebody")
    mapping = {**read.audit.mapping, "crowds": ["somebody"]}
    kept = Layout.of(replace(read, audit=replace(read.audit, mapping=mapping)))
    assert "somebody" in json.dumps(read.audit.mapping)
    assert "somebody" not in json.dumps(kept.entries)


def test_a_fit_file_with_a_faulty_mapping_is_refused(fitted):
    fitted.save("fit.json")
    Path("fit.json").write_text(Path("fit.json").read_text().replace('"week"', '"year"'))
    with pytest.raises(sc.InputError, match='"mapping": unit'):
        sc.load("fit.json")


def test_the_reading_comes_before_the_figures_and_the_workbook_records_it(cli):
    TOTALS.assign(**{"=1+1": "a"}).to_csv("own.csv", index=False)
    out = cli("report", "own.csv", "--unit", "week", "--model", "pareto-nbd", "-o", "r.xlsx").out
    orders = f"{(TOTALS.x + 1).sum():,} orders"
    assert out.index(orders) < out.index("new customer")
    sheets = pd.read_excel("r.xlsx", ["Summary", "Data audit"], header=None, engine="calamine")
    assert orders in sheets["Summary"].iloc[1, 1]
    recorded = dict(
        sheets["Data audit"].apply(lambda row: [*row.dropna(), "", ""][:2], axis=1).tolist()
    )
    assert (recorded["spend_is"], recorded["ignored"]) == ('"repeats"', '["data", "=1+1"]')
