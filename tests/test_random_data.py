"""Small, odd data sets through the commands: each gives sound figures or a clear refusal.

SURVEYCLV_FUZZ sets how many are tried.
"""

import json
import os

import numpy as np
import pandas as pd
import pytest

from surveyclv.questionnaire import load
from surveyclv.simulation import AS_OF, Business, order_log, simulate_population, simulate_survey

DATA_SETS = int(os.environ.get("SURVEYCLV_FUZZ", 12))
FIGURES = ("per_customer", "new_customer", "total")


def spread(rng, low, high, size=None):
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def population(rng, size):
    params = dict(zip(("r", "s"), spread(rng, 0.1, 5, 2), strict=True))
    params |= {"alpha": spread(rng, 1, 300), "beta": spread(rng, 0.3, 3000)}
    return simulate_population(size, Business(params, spread(rng, 5, 4000)), rng.integers(1e6))


def survey(rng, size):
    questionnaire = load(rng.choice(["minimal", "ordinary", "fast", "slow"]))
    table = simulate_survey(population(rng, size), questionnaire).table(worded=True)
    for question in questionnaire.questions.values():
        if question.options and rng.random() < 0.2:
            labels = [option.label for option in question.options]
            table[question.text] = rng.choice(rng.choice(labels, rng.integers(1, 5)), size)
    if rng.random() < 0.3:
        table["weight"] = spread(rng, 1, rng.choice([3, 1e3, 1e12]), size)
    return table, some(rng, {"--by": ["segment"], "--screened": ["12m", "3y"]})


def log(rng, size):
    table = order_log(population(rng, size))
    table = table.iloc[rng.choice([0, 0, len(table) // 2]) :]
    if rng.random() < 0.3:
        table["amount"] *= rng.choice([1, 1, 0, -1, 1e4], len(table))
    return table, some(rng, {"--opened": ["1990-01-01", "2014-06-30"], "--as-of": ["2028-01-01"]})


def summary(rng, size):
    T = spread(rng, 0.2, 2000) * rng.random(size) ** rng.integers(2)
    x = rng.poisson(spread(rng, 0.1, 500) * rng.gamma(spread(rng, 0.2, 50), size=size) / 5)
    t_x = (x > 0) * T * rng.random(size) ** spread(rng, 1e-3, 10)
    table = pd.DataFrame({"x": x, "t_x": t_x, "T": T})
    return table.drop(columns=["x"] * (rng.random() < 0.3)), ["--unit", rng.choice(["day", "week"])]


def customer_list(rng, size):
    people = population(rng, size)
    days = {"first_purchase": people.first, "last_purchase": people.last}
    table = pd.DataFrame(
        {name: np.datetime64(AS_OF) - t.astype(int).astype("m8[D]") for name, t in days.items()}
    )
    table.loc[rng.random(size) < rng.choice([0, 0.3]), "last_purchase"] = pd.NaT
    return table, some(rng, {"--records-start": ["2025-01-01"]})


def some(rng, choices):
    chosen = [option for option in choices if rng.random() < 0.2]
    return [word for option in chosen for word in (option, rng.choice(choices[option]))]


def numbers_in(content):
    if isinstance(content, dict):
        return [number for value in content.values() for number in numbers_in(value)]
    return [content] if isinstance(content, int | float) else []


def test_a_result_or_a_refusal_and_not_always_a_refusal(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sum(is_reported(seed, cli, tmp_path) for seed in range(DATA_SETS)) >= DATA_SETS / 3


def is_reported(seed, cli, tmp_path):
    """Check whatever the commands make of one data set, and return whether it gave a report."""
    rng, path = np.random.default_rng(seed), tmp_path / "data.csv"
    make = (survey, log, summary, survey, log, customer_list)[seed % 6]
    table, reading = make(rng, round(spread(rng, 1, 300)))
    table.to_csv(path, index=False)
    model = some(rng, {"--model": ["bg-nbd", "recency-only", "interval"], "--prior": ["none"]})
    value = some(rng, {"--spend": [40], "--discount": [0, "60%"], "--horizon": ["1d", "30y"]})
    books = some(rng, {"--orders-last-year": [1, 5000], "--active-customers": [900]})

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
    if make is log:
        middle = table["date"].iloc[len(table) * 2 // 3].date()
        if run := succeeds("backtest", path, "--cutoff", middle, "--json", *reading):
            json.loads(run.out, parse_constant=pytest.fail)
    return bool(report)
