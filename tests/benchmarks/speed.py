"""Time surveyclv beside lifetimes and other yardsticks, and print the ratios as Markdown.

OMP_NUM_THREADS=1 python -m tests.benchmarks.speed [--seed N] [JOB ...]
"""

import argparse
import tempfile
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import lifetimes
import numpy as np
import pandas as pd
from lifetimes.utils import summary_data_from_transaction_data

import surveyclv as sc
from examples.cdnow_survey import cdnow_orders
from surveyclv.simulation import AS_OF, simulate_population, summary
from surveyclv.units import WEEK, YEAR
from tests.benchmarks import workloads
from tests.benchmarks.measure import command, megabytes, python, seconds

FITTERS = {"pareto-nbd": lifetimes.ParetoNBDFitter, "bg-nbd": lifetimes.BetaGeoFitter}
CUSTOMERS = 100_000


def row(job, ours, theirs, yardstick="lifetimes", unit="s"):
    ratio = theirs / ours if yardstick == "lifetimes" else ours / theirs
    verdict = f"{ratio:.0f}× faster" if ratio > 9.5 else f"{ratio:.1f}× faster"
    if yardstick != "lifetimes":
        verdict = f"{ratio:.2f}× {yardstick}"
    print(f"| {job} | {ours:.3g} {unit} | {theirs:.3g} {unit} | {verdict} |", flush=True)


def against_lifetimes(label, table, model, with_scores=True):
    """Both sides start from the same DataFrame, so our times include reading it."""
    columns, fitter = [table[name] for name in ("frequency", "recency", "T")], FITTERS[model]()
    read = partial(sc.read, table, unit="week")
    # lifetimes starts its search from NumPy's global generator.
    np.random.seed(0)  # noqa: NPY002
    theirs = seconds(lambda: fitter.fit(*columns))
    row(f"{model} fit, {label}", seconds(lambda: sc.fit(read(), model=model)), theirs)
    if not with_scores:
        return

    fit, spend = sc.fit(read(), model=model), lifetimes.GammaGammaFitter()
    spend.params_ = pd.Series({"p": 6.25, "q": 3.74, "v": 15.44})

    def three_calls():
        fitter.conditional_probability_alive(*columns)
        fitter.predict(YEAR / WEEK, *columns)
        spend.customer_lifetime_value(fitter, *columns, 0 * table["T"] + 35, time=12, freq="W")

    ours = seconds(lambda: fit.predict(read(), spend=35))
    row(f"{model} scores, {label}", ours, seconds(three_calls))


def fits(seed, _):
    for model in FITTERS:
        for label, whole_days in (("whole days", True), ("continuous times", False)):
            table = workloads.summary(CUSTOMERS, workloads.business(seed, model), whole_days)
            against_lifetimes(label, table, model)
    table = summary_data_from_transaction_data(
        cdnow_orders(sample=True), "customer_id", "date", observation_period_end="1997-09-30"
    )
    against_lifetimes("CDNOW sample", table / [1, WEEK, WEEK], "pareto-nbd", with_scores=False)


def variants(seed, _):
    business = workloads.business(seed, years=4)
    population = simulate_population(CUSTOMERS, business)
    whole, gap = summary(population), summary(population, recorded_days=2 * YEAR)
    usual = seconds(lambda: sc.fit(whole))
    row("Recency-only fit", seconds(lambda: sc.fit(whole, model="recency-only")), usual, "ours")
    row("Known-gap fit", seconds(lambda: sc.fit(gap)), usual, "ours")

    log = workloads.log(500_000, business, recorded_years=2)
    unknown = sc.read(log, opened=business.opened())
    as_new = sc.read(log, opened=log["date"].min().date())
    label = f"Unknown sign-up dates, {len(unknown):,} customers"
    row(label, seconds(lambda: sc.fit(unknown)), seconds(lambda: sc.fit(as_new)), "ours")


def orders(seed, _):
    log = workloads.log(5_000_000, workloads.business(seed))
    ours = partial(sc.read, log)
    theirs = partial(summary_data_from_transaction_data, log, "customer_id", "date", "amount")
    row("5 million orders to customers", seconds(ours), seconds(theirs))
    row("The same, memory", megabytes(ours), megabytes(theirs), "lifetimes'", "MB")


def responses(seed, folder):
    for questionnaire in ("minimal", "ordinary"):
        path = folder / "million.csv"
        workloads.survey(10**6, workloads.business(seed), questionnaire).to_csv(path, index=False)
        ours = seconds(partial(lambda path: sc.fit(sc.read(path)), path))
        label = f"Read and fit a million responses, `{questionnaire}`"
        row(label, ours, seconds(partial(pd.read_csv, path)), "`read_csv`")


def report(seed, folder):
    imports = python("-c", "import pandas, scipy.optimize, openpyxl").seconds
    for questionnaire in ("minimal", "ordinary"):
        path = folder / "responses.csv"
        workloads.survey(2000, workloads.business(seed), questionnaire).to_csv(path, index=False)
        ours = command("report", path, "-o", folder / "report.xlsx").seconds
        row(f"`report`, 2,000 responses, `{questionnaire}`", ours, imports, "the import")
    row("`--help`", command("--help").seconds, imports, "the import")


def scaling(seed, folder):
    business, usages = workloads.business(seed), {}
    survey, log, table, fit = (folder / n for n in ("s.csv", "o.csv", "t.csv", "fit.json"))
    cutoff = AS_OF.replace(month=6, day=30)
    commands = {
        "`report`, survey": ("report", survey, "-o", folder / "s.xlsx"),
        "`report`, log": ("report", log, "-o", folder / "o.xlsx"),
        "`ingest`, log": ("ingest", log, "-o", folder / "customers.csv"),
        "`backtest`, log": ("backtest", log, "--cutoff", cutoff),
        "`fit`, summary": ("fit", table, "--unit", "week", "-o", fit),
        "`predict`, summary": ("predict", fit, table, "--unit", "week", "-o", folder / "p.csv"),
    }
    for size in (10**5, 10**6):
        workloads.survey(size, business, "ordinary").to_csv(survey, index=False)
        workloads.log(size, replace(business, growth=0.2)).to_csv(log, index=False)
        workloads.summary(size, business, whole_days=False).to_csv(table, index=False)
        for label, arguments in commands.items():
            usages.setdefault(label, []).append(command(*arguments))
    for label, (small, large) in usages.items():
        row(f"{label}, a million rows", large.seconds, small.seconds, "a tenth's")
        row("The same, memory", large.megabytes, small.megabytes, "a tenth's", "MB")


JOBS = {job.__name__: job for job in (fits, variants, orders, responses, report, scaling)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=JOBS, help=", ".join(JOBS))
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    warnings.filterwarnings("ignore", module="lifetimes|autograd|pandas")
    print(*(workloads.business(given.seed, model).params for model in FITTERS), sep="\n")
    print("| job | surveyclv | yardstick | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in given.jobs:
            JOBS[name](given.seed, Path(folder))


if __name__ == "__main__":
    main()
