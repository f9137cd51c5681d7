import os
import subprocess
import sys

import pytest

import surveyclv as sc

SURVEY = """\
id,first_purchase,last_purchase
Zoë 顧客,1 to 2 years ago,Less than 3 months ago
[bold]b,3 to 12 months ago,3 to 12 months ago
[bold]b,Less than 3 months ago,Less than 3 months ago
"""
COMMAND = [sys.executable, "-c", "from surveyclv.cli import main; main()", "ingest"]


@pytest.fixture
def survey(tmp_path):
    (tmp_path / "réponses.csv").write_text(SURVEY, encoding="utf-8")
    return tmp_path / "réponses.csv"


def test_it_shows_how_the_file_was_read(cli, survey):
    run = cli("ingest", survey)
    assert (run.code, run.err) == (0, "")
    for expected in [
        "Read réponses.csv as a survey",
        "Rows: 3 read, 2 used, 1 left out.",
        "repeated ID (row 4)",
        "1 to 2 years ago",
        "[bold]b",
    ]:
        assert expected in run.out
    assert list(survey.parent.iterdir()) == [survey]


def test_it_writes_the_customer_table(cli, survey, tmp_path):
    assert cli("ingest", survey, "-o", tmp_path / "customers.csv").code == 0
    customers = sc.read(tmp_path / "customers.csv")
    assert customers.id.tolist() == ["Zoë 顧客", "[bold]b"]
    assert customers.first_min.tolist() == [365.25, 365.25 / 4]


@pytest.mark.parametrize(
    ("name", "message"), [("réponses.csv", "it is an input"), ("out.xlsx", "ends in .csv")]
)
def test_a_wrong_output_is_refused(cli, survey, name, message):
    run = cli("ingest", survey, "-o", survey.with_name(name))
    assert (run.code, run.out) == (2, "")
    assert message in run.err
    assert survey.read_text(encoding="utf-8") == SURVEY


def test_bad_input_leaves_the_output_as_it_was(cli, survey, tmp_path):
    (tmp_path / "empty.csv").touch()
    run = cli("ingest", tmp_path / "empty.csv", "-o", survey)
    assert (run.code, run.out, run.err) == (2, "", "empty.csv is empty.\n")
    assert survey.read_text(encoding="utf-8") == SURVEY


def test_a_console_without_unicode_still_gets_the_account(survey):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    run = subprocess.run([*COMMAND, survey], capture_output=True, env=environment, check=True)
    assert b"Zo? ??" in run.stdout


def test_a_closed_pipe_costs_neither_the_file_nor_a_traceback(survey, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, survey, "-o", tmp_path / "out.csv"]
    run = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert run.stderr == b""
    assert len(sc.read(tmp_path / "out.csv")) == 2
