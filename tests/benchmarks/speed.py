"""Time surveyclv beside lifetimes and other yardsticks, and print the ratios as Markdown.

python -m tests.benchmarks.speed [--seed N] [--logs FOLDER] [--pymc PYTHON] [JOB ...]
"""

import argparse
import subprocess
import tempfile
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import lifetimes
import numpy as np
import pandas as pd
from lifetimes.utils import summary_data_from_transaction_data
from typer.testing import CliRunner

import surveyclv as sc
from examples.cdnow_survey import cdnow_orders
from examples.studies import worlds
from surveyclv.cli import app
from surveyclv.simulation import (
    AS_OF,
    order_log,
    simulate_panel,
    simulate_periods,
    simulate_population,
    simulate_survey,
)
from surveyclv.units import WEEK, YEAR
from tests.benchmarks import workloads
from tests.benchmarks.measure import command, megabytes, python, seconds
from tests.random_inputs import random_case

FITTERS = {
    "pareto-nbd": lifetimes.ParetoNBDFitter,
    "bg-nbd": lifetimes.BetaGeoFitter,
    "mbg-nbd": lifetimes.ModifiedBetaGeoFitter,
}
CUSTOMERS, SMALL = 100_000, 300


def row(job, ours, theirs, yardstick=None, unit="s"):
    verdict = f"{ours / theirs:.2f}× {yardstick}" if yardstick else f"{theirs / ours:.1f}× faster"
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


def fits(given, _):
    for model in FITTERS:
        table = workloads.summary(
            CUSTOMERS, workloads.business(given.seed, model), whole_days=False
        )
        against_lifetimes("100,000 customers", table, model)
    table = summary_data_from_transaction_data(
        cdnow_orders(sample=True), "customer_id", "date", observation_period_end="1997-09-30"
    )
    against_lifetimes("CDNOW sample", table / [1, WEEK, WEEK], "pareto-nbd", with_scores=False)


def default(given, _):
    business = replace(workloads.business(given.seed, years=3), seasonality=0.4, regularity=3)
    log = order_log(simulate_population(CUSTOMERS, business))
    table = summary_data_from_transaction_data(log, "customer_id", "date") / [1, WEEK, WEEK]
    np.random.seed(0)  # noqa: NPY002
    theirs = seconds(lambda: lifetimes.ParetoNBDFitter().fit(*(table[name] for name in table)))
    row("Default fit of a seasonal, regular log", seconds(lambda: sc.fit(log)), theirs)


def covariates(given, folder):
    if not given.pymc:
        return
    table = workloads.with_covariates(CUSTOMERS, workloads.business(given.seed))
    table.to_csv(path := folder / "covariates.csv", index=False)
    rival = [given.pymc, Path(__file__).with_name("pymc_map.py"), path]
    theirs = float(subprocess.check_output(rival, stderr=subprocess.DEVNULL).split()[-1])
    fit = partial(sc.fit, table, unit="week", model="pareto-nbd", covariates=list("abcd"))
    row("Four covariates, against PyMC-Marketing", seconds(fit), theirs)


def orders(given, _):
    log = workloads.log(5_000_000, workloads.business(given.seed))
    ours = partial(sc.read, log)
    theirs = partial(summary_data_from_transaction_data, log, "customer_id", "date", "amount")
    row("5 million orders to customers", seconds(ours), seconds(theirs))
    row("The same, memory", megabytes(ours), megabytes(theirs), "lifetimes'", "MB")


def responses(given, folder):
    for questionnaire in ("minimal", "ordinary"):
        path = folder / "million.csv"
        workloads.survey(10**6, workloads.business(given.seed), questionnaire).to_csv(
            path, index=False
        )
        ours = seconds(partial(lambda path: sc.fit(sc.read(path)), path))
        label = f"Read and fit a million responses, `{questionnaire}`"
        row(label, ours, seconds(partial(pd.read_csv, path)), "`read_csv`")


def donors(given, folder):
    table = simulate_periods(10 * CUSTOMERS, periods=12, seed=given.seed)
    summary, path = table.summary()[:CUSTOMERS].drop(columns="customer_id"), folder / "donors.csv"
    grouped = summary.value_counts(["frequency", "recency", "n"]).reset_index()
    for label, rows in (("a row for each", summary), ("grouped", grouped)):
        columns = [rows[name] for name in ("frequency", "recency", "n", "count") if name in rows]
        theirs = seconds(partial(lifetimes.BetaGeoBetaBinomFitter().fit, *columns))
        ours = seconds(partial(sc.fit, rows, period="year", model="bg-bb"))
        row(f"BG/BB fit, {label}", ours, theirs)

    marks = table.table().set_index("customer_id").drop(columns="data")
    words = marks.replace({1: "Yes", 0: "No"}).rename("D{}".format)
    forms = {"1 and 0": marks, "words": words, "amounts": marks.mul(table.amount, axis=0)}
    for label, form in forms.items():
        form.to_csv(path)
        ours, theirs = seconds(partial(sc.fit, path)), seconds(partial(pd.read_csv, path))
        row(f"Read and fit a million donors, {label}", ours, theirs, "read_csv")


def the_import():
    return python("-c", "import pandas, scipy.optimize, openpyxl").seconds


def timed_report(folder, imports, label, *arguments):
    ours = command("report", *arguments, "-o", folder / "report.xlsx").seconds
    row(f"`report`, {label}", ours, imports, "the import")


def report(given, folder):
    timed = partial(timed_report, folder, imports := the_import())
    business = replace(workloads.business(given.seed), open_days=6 * YEAR)
    people, path, books = simulate_population(200_000, business), folder / "a.csv", folder / "b.csv"
    worlds.books(people).to_csv(books, index=False)
    known = (path, "--books", books, "--customer-count", len(people))
    simulate_survey(people, "ordinary", 2000, recruited="mailing").table().to_csv(path, index=False)
    timed("2,000 responses with books, from a mailing list", *known, "--recruited", "mailing")
    for questionnaire in ("minimal", "post-purchase", "current", "ordinary"):
        table = simulate_survey(people, questionnaire, 2000).table(worded=True)
        table.to_csv(path, index=False)
        timed(f"2,000 responses with books, `{questionnaire}`", *known)
    for model in ("interval", "bg-nbd", "mbg-nbd"):
        timed(f"the same, `--model {model}`", *known, "--model", model)
    table.assign(segment=np.arange(len(table)) % 50).to_csv(path, index=False)
    timed("50 segments", path, "--by", "segment:each")
    names = ("Acme", "Borealis", "Meridian", "Solstice", "Zenith")
    brands = {n: simulate_population(1500 - 250 * i, business, i) for i, n in enumerate(names)}
    simulate_panel(brands, 3000).to_csv(path, index=False)
    timed("five brands", path, "--population", 10**7)
    workloads.customer_list(CUSTOMERS, business).to_csv(path, index=False)
    timed("a list of 100,000", path, "--as-of", AS_OF)
    row("`--help`", command("--help").seconds, imports, "the import")


def logs(given, folder):
    """Each log whole, and cut a third and two thirds of the way through its orders."""
    timed = partial(timed_report, folder, the_import())
    for log in sorted(given.logs.glob("*.csv*")) if given.logs else ():
        if "date" not in (table := pd.read_csv(log)):
            continue
        timed(f"`{log.name}`", log)
        for cutoff in pd.to_datetime(table["date"]).quantile([1 / 3, 2 / 3]).dt.date:
            timed(f"the same to {cutoff}", log, "--as-of", cutoff)


def small(given, folder):
    """Random small inputs are ranked in this process, and the slowest are timed as commands."""
    path, times = folder / "small.csv", {}

    def arguments(seed):
        case = random_case(seed)
        case.table.to_csv(path, index=False)
        return [str(each) for each in (path, *case.reading, *case.model, *case.value, *case.books)]

    for seed in range(SMALL * given.seed, SMALL * (given.seed + 1)):
        words = ["report", *arguments(seed), "-o", str(folder / "report.xlsx")]
        times[seed] = seconds(partial(CliRunner().invoke, app, words), repeats=1)
    imports = the_import()
    for seed in sorted(times, key=times.get)[-3:]:
        timed_report(folder, imports, f"random small input {seed}", *arguments(seed))


def scaling(given, folder):
    business, usages = workloads.business(given.seed), {}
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


JOBS = {
    job.__name__: job
    for job in (fits, default, covariates, orders, responses, donors, report, logs, small, scaling)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=JOBS, help=", ".join(JOBS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--logs", type=Path, help="a folder of real order logs, for `logs`")
    parser.add_argument("--pymc", help="a Python that has PyMC-Marketing, for `covariates`")
    given = parser.parse_args()
    warnings.filterwarnings("ignore", module="lifetimes|autograd|pandas")
    print(*(workloads.business(given.seed, model).params for model in FITTERS), sep="\n")
    print("| job | surveyclv | yardstick | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in given.jobs:
            JOBS[name](given, Path(folder))


if __name__ == "__main__":
    main()
