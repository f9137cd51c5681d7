from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import surveyclv as sc
from surveyclv.simulation import Business, order_log, simulate_panel, simulate_population

FIRSTS = ["Less than 1 year ago", "1 to 2 years ago", "2 to 3 years ago", "3 to 5 years ago"]
LASTS = ["Less than 1 month ago", "1 to 3 months ago", "3 to 12 months ago", *FIRSTS[1:]]
AWKWARD = [
    "=1+1",
    "+44 20",
    "-5",
    "@home",
    "007",
    "1e5",
    "a\x01b",
    "<r>&</r>",
    "http://a.b",
    "{=A1}",
]


@pytest.fixture(scope="session")
def log():
    return order_log(simulate_population(300))


@pytest.fixture(scope="session")
def inputs(log):
    """Simulated customers, by the kind of input that they were read from."""

    @cache
    def read(kind):
        dates = pd.to_datetime(log["date"])
        match kind:
            case "log":
                return sc.read(log)
            case "awkward":
                customers = read("log")
                ids = np.array([*AWKWARD, *customers.id[len(AWKWARD) :]], object)
                segment = np.resize(np.array(['=cmd|"a', "<b>$x^$\x02"], object), len(ids))
                return replace(
                    customers, id=ids, segment=segment, covariates={"Age": np.arange(300.0) % 7}
                )
            case "brands":
                keen = simulate_population(300, Business.like_cdnow(r=1.5, alpha=5), 1)
                panel = simulate_panel(
                    {"Acme": simulate_population(400), "Keen": keen}, 800, "minimal"
                )
                return sc.read(panel)
            case "late":
                return sc.read(log[dates >= "2023-07-01"], opened="2020-12-31")
            case "often" | "waves":
                often = np.resize(
                    ["Weekly", "Monthly", "Monthly", "Twice a year", "Once a year"], 90
                )
                spend = np.resize(["£5 to £10", "£10 to £20", "£20 to £40"], 90)
                answers = pd.DataFrame({"how_often": often, "spend": spend})
                if kind == "often":
                    return sc.read(answers)
                answers["Club"] = np.resize(["in", "out", "out", "in", "out"], 90)
                waves = {"Spring": answers[:60], "Autumn": answers}
                return sc.read(waves, covariates=["Club"])
        days = (dates.max() - dates).dt.days.groupby(log["customer_id"])
        answers = {
            "first_purchase": pd.cut(days.max() / 30.44, [-1, 12, 24, 36, 61], labels=FIRSTS),
            "last_purchase": pd.cut(days.min() / 30.44, [-1, 1, 3, 12, 24, 36, 61], labels=LASTS),
        }
        recruited = "records" if kind == "records" else None
        table = pd.DataFrame(answers).astype(str).reset_index(drop=True)
        return sc.read(table, recruited=recruited)

    return read


@pytest.fixture(scope="session")
def analysed(inputs):
    return cache(lambda kind, **options: sc.analyse(inputs(kind), **options))


@pytest.fixture(scope="session")
def reported(analysed, log):
    def report(kind, **options):
        if kind == "backtest":
            return sc.Report(sc.backtest(log, cutoff="2024-12-31"))
        return sc.Report(analysed(kind, **options))

    return cache(report)


@pytest.fixture(scope="session")
def saved(reported, tmp_path_factory):
    """The path of a workbook, which is written only once."""

    def save(kind, **options):
        return reported(kind, **options).save(tmp_path_factory.mktemp(kind) / "clv.xlsx")[0]

    return cache(save)
