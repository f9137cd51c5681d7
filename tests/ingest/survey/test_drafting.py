from pathlib import Path

import pytest

import surveyclv as sc
from surveyclv.units import MONTH

EXAMPLE = Path(__file__).parents[3] / "examples/simulated_survey.csv"


def test_the_example_reads_the_same_through_its_draft(cli, tmp_path, assert_same, left_out):
    assert cli("ingest", EXAMPLE, "--draft", tmp_path / "survey.toml").code == 0
    direct, drafted = sc.read(EXAMPLE), sc.read(EXAMPLE, questionnaire=tmp_path / "survey.toml")
    assert_same(drafted, direct)
    assert left_out(drafted) == left_out(direct)


@pytest.mark.parametrize(
    "lasts",
    [
        ["Within a week", "Within a month", "2-3 months", "4-6 months", "Longer ago", "Never"],
        ["This month", "Last month", "Earlier this year", "2024", "Before 2024"],
        ["Today was my first time", "1 year", "2 years", "More than 2 years", "1 YEAR"],
        ["2025-01-31", "2024-06-02", "Don't remember"],
    ],
)
def test_a_draft_changes_nothing_and_repeats_no_free_text(responses, tmp_path, assert_same, lasts):
    frame = responses(*(("2015-2018", last, 40) for last in lasts), ("2019", "ask Pat Example"))
    frame["Was this your first order?"] = "No"
    frame["How many times have you bought from us?"] = "2-3"
    frame["spend"] = ["12.50", *["Over 20"] * (len(frame) - 1)]
    sc.draft(frame).save(path := tmp_path / "survey.toml")
    read = sc.read(frame, questionnaire=path, as_of="2025-06-15")
    assert_same(read, sc.read(frame, as_of="2025-06-15"))
    assert "Pat" not in path.read_text("utf-8")


def test_codes_are_read_once_the_draft_gives_them_all_a_meaning(cli, responses, tmp_path):
    source, path = tmp_path / "codes.csv", tmp_path / "survey.toml"
    responses((2, 1), (2, 2), count=[2, 1]).to_csv(source, index=False)
    assert cli("ingest", source, "--draft", path).code == 0
    times, count = path.read_text("utf-8").split("[questions.count]")
    assert (times.count("NOT UNDERSTOOD"), count.count("NOT UNDERSTOOD")) == (3, 2)

    times = times.replace('"1" }', '"1", under = "6m" }')
    times = times.replace('"2" }', '"2", at_least = "1y", under = "2y" }') + "[questions.count]"
    path.write_text(times + count, "utf-8")
    with pytest.raises(sc.InputError, match=r"column count.*codes"):
        sc.read(source, questionnaire=path)

    count = count.replace('"1" }', '"1", exactly = 0 }').replace('"2" }', '"2", at_least = 1 }')
    path.write_text(times + count, "utf-8")
    read = sc.read(source, questionnaire=path)
    assert (read.last_max.tolist(), read.count_min.tolist()) == ([6 * MONTH, 24 * MONTH], [1, 0])


@pytest.mark.parametrize(
    "command", [("ingest", EXAMPLE, "--draft"), ("questionnaire", "ordinary", "-o")]
)
def test_a_questionnaire_file_is_never_written_over(cli, tmp_path, command):
    (path := tmp_path / "survey.toml").write_text("corrected")
    run = cli(*command, path)
    assert (run.code, "may hold corrections" in " ".join(run.err.split())) == (2, True)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["corrected"]
