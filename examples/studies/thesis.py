"""Rajagopalan's "A Recency-Only Pareto/NBD" (2018), run again, and two questions it left open.

Run it with `python -m examples.studies.thesis FOLDER`. The CDNOW charts go in that folder.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import pyplot

import surveyclv as sc
from examples.cdnow_survey import cdnow_orders
from examples.studies import cramer_rao, worlds
from surveyclv.backtesting.models import answers
from surveyclv.diagnostics.agreement import chi_squared
from surveyclv.inference.likelihood import EXACT, LogPosterior
from surveyclv.inference.optimiser import maximise
from surveyclv.model.entries import Entries
from surveyclv.simulation import Business, Population, simulate_population, summary
from surveyclv.units import WEEK

CUSTOMERS, RUNS, WEEKS, LAST_BAR = 10_000, 10, 52, 7
FEATURED = {
    "MM": worlds.world(0.5, 5, 0.5, 5),
    "LL": worlds.world(0.5, 15, 1.5, 5),
    "LH": worlds.world(0.5, 15, 0.5, 15),
    "HL": worlds.world(1.5, 5, 1.5, 5),
    "HH": worlds.world(1.5, 5, 0.5, 15),
}


def cohort(world: Business, seed: int, weeks: int = WEEKS) -> Population:
    return simulate_population(
        CUSTOMERS, replace(world, open_days=weeks * WEEK, arrival_days=0), seed
    )


def fits(customers: sc.Customers) -> Iterator[tuple[str, sc.Fit, sc.Customers]]:
    """Each model, and what it is told. The thesis's two use plain maximum likelihood."""
    yield "RF", sc.fit(customers, model="pareto-nbd"), customers
    yield "RO", sc.fit(customers, model="recency-only", prior="none"), customers
    yield "RO, weak prior", sc.fit(customers, model="recency-only"), customers
    banded = answers(customers, worlds.asking("ordinary-count"), np.zeros(0, int))
    # Everyone knows when the cohort began, so only the last purchase is banded.
    banded = replace(banded, first_min=customers.first_min, first_max=customers.first_max)
    yield "interval", sc.fit(banded, model="interval"), banded


def one_run(world: Business, seed: int) -> Iterator[dict[str, object]]:
    population = cohort(world, seed)
    customers = summary(population)
    later = population.future_purchases(WEEKS * WEEK).astype(int)
    actual = np.bincount(np.minimum(later, LAST_BAR), minlength=LAST_BAR + 1)
    days = round(WEEKS * WEEK)
    entries = Entries.given(customers, customers.first_min, days)
    fitted = list(fits(customers))
    full = fitted[0][1]
    true_det = replace(full, params=world.params).predict(customers)["lifetime_discounted"]

    for name, fit, seen in fitted:
        _, expected = entries.histograms(*fit.applied_to(seen), days, LAST_BAR)
        on_full_data = replace(full, params=fit.params).predict(customers)
        own_det = fit.predict(seen)["lifetime_discounted"]
        yield {
            "model": name,
            **{key: (fit.params[key] - value) ** 2 for key, value in world.params.items()},
            "chi2": chi_squared(actual, expected)[0],
            "DET each": 100 * (on_full_data["lifetime_discounted"] / true_det - 1).abs().mean(),
            "DET total": 100 * abs(own_det.sum() / true_det.sum() - 1),
            "distortion": 100 * (on_full_data["log_likelihood"].sum() / full.log_likelihood - 1),
            "at a limit": fit.limit is not None,
        }


def bounds(weeks: int) -> pd.DataFrame:
    """Return each parameter's Cramér–Rao bound, with a row for each model and world."""
    each = [cramer_rao.bounds(world.params, weeks, CUSTOMERS) for world in worlds.THESIS_WORLDS]
    return pd.concat(dict(enumerate(each)), names=["world", "model"]).swaplevel()


def all_worlds() -> None:
    runs = pd.DataFrame(
        {"world": number, **row}
        for number, world in enumerate(worlds.THESIS_WORLDS)
        for run in range(RUNS)
        for row in one_run(world, seed=RUNS * number + run)
    )
    by_world = runs.groupby(["model", "world"], sort=False)
    means, medians = by_world.mean(), by_world.median()

    def spread(values: pd.Series) -> pd.DataFrame:
        return values.groupby("model", sort=False).describe().drop(columns=["count", "std"])

    names, bound = list(worlds.CDNOW.params), bounds(WEEKS)
    for title, table in {
        "Mean squared error": means[names],
        "Median squared error": medians[names],
        "Cramér–Rao bound": bound,
        "Mean squared error over that bound": (means[names] / bound).dropna(),
        "The bound if the holdout were fitted too": bounds(2 * WEEKS),
    }.items():
        show(f"{title}, median over the worlds", table.groupby("model", sort=False).median(), 5)
    show("Holdout χ², mean over the runs", spread(means["chi2"]))
    show("Error in each customer's DET (%), median over the runs", spread(medians["DET each"]))
    show("Error in total DET (%), median over the runs", spread(medians["DET total"]))
    show("Fits at a limit", runs.groupby("model", sort=False)[["at a limit"]].sum())
    numbers = {worlds.THESIS_WORLDS.index(world): name for name, world in FEATURED.items()}
    for title, column in (("Likelihood distortion (%)", "distortion"), ("Holdout χ²", "chi2")):
        show(title, means[column].unstack(sort=False)[list(numbers)].rename(columns=numbers))


def cdnow(folder: Path) -> None:
    backtest = sc.backtest(cdnow_orders(sample=True), cutoff="1997-09-30", as_of="1998-06-30")
    customers = backtest.fits["pareto-nbd"].require_evidence().customers
    both = {name: fit for name, fit, _ in fits(customers) if name != "interval"}
    table = pd.DataFrame({name: {**f.params, "ll": f.log_likelihood} for name, f in both.items()}).T
    show("CDNOW estimates", table, digits=4)
    show("CDNOW fit", backtest.methods[["chi2_in_sample", "chi2_holdout", "forecast", "actual"]])

    report = sc.Report(backtest)
    figure, panels = pyplot.subplots(2, 2, figsize=(13, 8), layout="constrained")
    for name, axes in zip(
        ("in_sample", "holdout", "weekly", "cumulative"), panels.flat, strict=True
    ):
        report.plot(name, axes)
    figure.savefig(folder / "cdnow.png", dpi=80)


def calibration_periods() -> None:
    orders, rows = cdnow_orders(), {}
    for day in ("1997-06-30", "1997-09-30", "1997-12-31", "1998-03-31", "1998-06-30"):
        customers = sc.read(orders, as_of=day)
        for name, fit, _ in list(fits(customers))[:2]:
            rows[name, day] = {**fit.params, "first year": first_year(fit)}
    show("All of CDNOW, by the last day fitted", pd.DataFrame(rows).T.sort_index())

    errors = {}
    for weeks in (13, 26, 52, 104):
        for label, world in FEATURED.items():
            for run in range(RUNS):
                for name, fit, _ in list(fits(summary(cohort(world, run, weeks))))[:3]:
                    truth = first_year(replace(fit, params=world.params))
                    errors[weeks, label, run, name] = 100 * abs(first_year(fit) / truth - 1)
    table = pd.Series(errors).groupby(level=[3, 0]).median().unstack()
    show("Median error in a new customer's first year (%), by weeks fitted", table)


def first_year(fit: sc.Fit) -> float:
    return fit.predict(sc.Customers.of_summary(x=0, t_x=0, T=0))["purchases"].item()


def starts(customers: sc.Customers, prior: str, count: int = 20) -> dict[str, float]:
    """Return where single searches end, from starts up to 20 times too high or low."""
    fit = sc.fit(customers, model="recency-only", prior=prior)
    evidence = fit.require_evidence()
    best = evidence.optimum
    objective = LogPosterior(evidence.likelihood, evidence.model.prior(prior == "weak"), EXACT)
    shifts = np.random.default_rng(0).uniform(-3, 3, (count, len(best.point)))
    ends = [maximise(objective, best.point + shift, 1e-5) for shift in shifts]
    return {
        "same optimum": sum(np.abs(end.point - best.point).max() < 1e-3 for end in ends),
        "lower": sum(end.value < best.value - 1e-3 for end in ends),
        "higher": sum(end.value > best.value + 1e-3 for end in ends),
    }


def show(title: str, table: pd.DataFrame, digits: int = 4) -> None:
    print(f"\n{title}\n{table.round(digits).to_string()}", flush=True)


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    cdnow(folder)
    all_worlds()
    calibration_periods()
    samples = {name: summary(cohort(world, 0)) for name, world in FEATURED.items()}
    samples["CDNOW"] = sc.read(cdnow_orders(sample=True), as_of="1997-09-30")
    ends = {(p, name): starts(each, p) for p in ("none", "weak") for name, each in samples.items()}
    show("Recency-only fits from 20 starts, by prior", pd.DataFrame(ends).T)


if __name__ == "__main__":
    main()
