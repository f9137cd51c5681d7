"""Small, odd data sets through the commands: each gives sound figures or a clear refusal.

SURVEYCLV_FUZZ sets how many are tried.
"""

import json
import os

import numpy as np
import pandas as pd
import pytest

from tests.random_inputs import random_case

DATA_SETS = int(os.environ.get("SURVEYCLV_FUZZ", 12))
FIGURES = ("per_customer", "new_customer", "total")


def numbers_in(content):
    if isinstance(content, dict):
        return [number for value in content.values() for number in numbers_in(value)]
    return [content] if isinstance(content, int | float) else []


def test_a_result_or_a_refusal_and_not_always_a_refusal(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sum(is_reported(seed, cli, tmp_path) for seed in range(DATA_SETS)) >= DATA_SETS / 3


def is_reported(seed, cli, tmp_path):
    """Check whatever the commands make of one data set, and return whether it gave a report."""
    table, is_log, reading, model, value, books = random_case(seed)
    table.to_csv(path := tmp_path / "data.csv", index=False)

    def succeeds(*arguments):
        run = cli(*arguments)
        assert run.code == 0 or (run.code == 2 and run.err.strip()), f"seed {seed}: {run.err}"
        return run.code == 0 and run

    if report := succeeds("report", path, "--json", *reading, *model, *value, *books):
        content = json.loads(report.out, parse_constant=pytest.fail)
        assert content["withheld"] or all(group in content for group in FIGURES)
        assert min(numbers_in(content.get("sensitivity")), default=0) >= 0
        for figure in (each for group in FIGURES for each in content.get(group, {}).values()):
            assert 0 <= figure["low"] <= figure["estimate"] <= figure["high"]

    fit, scores = tmp_path / "fit.json", tmp_path / "scores.csv"
    if succeeds("fit", path, "-o", fit, *reading, *model):
        assert succeeds("predict", fit, path, "-o", scores, *reading, *value)
        scored = pd.read_csv(scores).drop(columns=["id", "segment"], errors="ignore")
        assert np.isfinite(scored).all(axis=None)
        assert (scored.drop(columns="log_likelihood") >= 0).all(axis=None)
        assert (scored["p_alive"] <= 1).all()
    if is_log:
        middle = table["date"].iloc[len(table) * 2 // 3].date()
        if run := succeeds("backtest", path, "--cutoff", middle, "--json", *reading):
            json.loads(run.out, parse_constant=pytest.fail)
    return bool(report)
