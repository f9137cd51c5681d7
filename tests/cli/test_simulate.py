import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.data.customers import Recruited
from surveyclv.simulation import Business, simulate_population, summary

ROOT = Path(__file__).parents[2]


def test_the_documented_command_makes_the_example_survey(cli, tmp_path):
    manual = (ROOT / "docs/simulation.md").read_text("utf-8")
    options, example = re.search(r"surveyclv simulate (.*) -o (examples/\S+)", manual).groups()
    assert cli("simulate", *options.split(), "-o", tmp_path / "again.csv").code == 0
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "again.csv"), pd.read_csv(ROOT / example))


@pytest.mark.parametrize("kind", ["survey", "log", "summary"])
def test_output_is_marked_and_follows_the_seed(cli, kind):
    one, same, other = (cli("simulate", kind, "-n", 20, "--seed", seed).out for seed in (1, 1, 2))
    assert one == same != other
    assert set(pd.read_csv(io.StringIO(one))["data"]) == {"simulated"}


@pytest.mark.parametrize(
    "arguments",
    [
        ["survey", "--questionnaire", "fast", "--as-of", "2024-02-29"],
        ["log", "--growth", "30%"],
        ["log", "--records-start", "2024-01-01", "--signups", "signups.csv"],
        ["summary", "--model", "bg-nbd"],
    ],
)
def test_the_suggested_options_read_every_customer(cli, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    suggested = cli("simulate", *arguments, "-n", 300, "-o", "data.csv").out.partition(" report ")[
        2
    ]
    assert cli("ingest", *suggested.split(), "-o", "customers.csv").code == 0
    assert len(sc.read("customers.csv")) == 300


@pytest.mark.parametrize(
    ("arguments", "recruited"),
    [
        (["--recruited", "purchase"], Recruited.PURCHASE),
        (["--questionnaire", "post-purchase"], Recruited.PURCHASE),
        (["--recruited", "current", "--model", "mbg-nbd"], Recruited.CURRENT),
    ],
)
def test_other_samples_have_as_many_responses_as_asked(cli, tmp_path, arguments, recruited):
    run = cli("simulate", *arguments, "-n", 200, "-o", tmp_path / "data.csv")
    assert int(re.search(r"--customer-count (\d+)", run.out)[1]) > 200
    assert sc.read(tmp_path / "data.csv").recruited.tolist() == [recruited] * 200


@pytest.mark.parametrize("option", ["--output", "--signups"])
@pytest.mark.parametrize(
    "content", [b"id,date\n1,2024-01-01\n", b"data\nsimulated\nreal\n", b"\xff\0"]
)
def test_only_simulated_data_are_written_over(cli, tmp_path, option, content):
    path = tmp_path / "orders.csv"
    assert [cli("simulate", "log", "-n", 20, option, path).code for _ in range(2)] == [0, 0]
    path.write_bytes(content)
    run = cli("simulate", "log", "-n", 20, option, path)
    assert (run.code, path.read_bytes()) == (2, content)
    assert "not marked as simulated" in run.err


def test_a_summary_reads_back_exactly(cli, tmp_path):
    path = tmp_path / "summary.csv"
    cli("simulate", "summary", "--params", "r=2, gamma=30", "--opened", "2025-01-01", "-o", path)
    story = Business.like_cdnow(r=2, gamma=30)
    exact = summary(simulate_population(1500, Business(story.params, 364, spend=story.spend)))
    read = sc.read(path, unit="week")
    for fact in ("first_min", "last_min", "count_min"):
        np.testing.assert_allclose(getattr(read, fact), getattr(exact, fact))
    again = exact.repeat == 1
    np.testing.assert_allclose(read.spend_min[again], exact.spend_min[again], atol=0.005)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--params", "r:1"], "Write it as r=0.5,alpha=8"),
        (["--opened", "2026-01-01"], "is after --as-of 2025-12-31"),
        (["--signups", "s.csv"], "--signups is for a log"),
        (["log", "--recruited", "current"], "--recruited is for a survey"),
        (["log", "--signups", "a.csv", "-o", "a.csv"], "the same file"),
        (["log", "--signups", "s.csv", "-o", "missing/a.csv"], "there is no folder"),
        (["-o", "a.xlsx"], "written as CSV"),
        (["-n", 10**9], "from 1 to 10,000,000"),
    ],
)
def test_a_mistake_writes_nothing(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    run = cli("simulate", *arguments)
    assert (run.code, list(tmp_path.iterdir())) == (2, [])
    assert message in run.err


def test_the_suggested_command_keeps_a_name_with_a_space_whole(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert 'report "my data.csv" --' in cli("simulate", "-n", 20, "-o", "my data.csv").out
