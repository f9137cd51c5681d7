import json

import pytest

from surveyclv.simulation import order_log, simulate_population


@pytest.fixture
def log(tmp_path):
    order_log(simulate_population(400)).to_csv(tmp_path / "orders.csv", index=False)
    return tmp_path / "orders.csv"


def test_the_terminal_and_the_json_tell_one_story(cli, log):
    found = json.loads(cli("backtest", log, "--cutoff", "2024-12-31", "--json").out)
    run = cli("backtest", log, "--cutoff", "2024-12-31")
    assert run.code == 0
    for method in found["methods"]:
        line = next(line for line in run.out.splitlines() if line.startswith(method["title"]))
        assert f"{method['error']:+.1%}" in line
    assert found["rows"]["read"] == found["rows"]["used"] + sum(found["left_out"].values())
    assert found["weekly"][-1]["week_ending"] == found["end"]


def test_a_cutoff_outside_the_log_suggests_one_inside(cli, log):
    run = cli("backtest", log, "--cutoff", "2030-01-01", "--json")
    assert (run.code, run.out) == (2, "")
    assert "such as 2024-" in run.err
