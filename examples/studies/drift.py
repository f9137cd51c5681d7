"""Fit the sizes of drift to real businesses, and test them on each business left out in turn.

    python -m examples.studies.drift FOLDER

FOLDER holds order logs as CSV files, gzipped or not, each with a row for each order and the columns
customer_id, date and any amount. Each log is cut at several days, and every figure of the report
from before the cut is set against what followed. The sizes that it prints go in `model/priors.py`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

import surveyclv as sc
from surveyclv.forecast import drift
from surveyclv.model import priors

SIZES = {
    "DRIFT": drift.DRIFT,
    "SWING": drift.SWINGS,
    "COHORT": drift.COHORTS,
    "PRICES": drift.PRICES,
    "NEW_PRICES": drift.NEW_PRICES,
}
CUTS, YEAR, QUARTER, FIVE_YEARS = 6, 365, 91, 1826
FEWEST_NEW, SHORTEST_INTAKE = 40, 60
# The sizes in use are a prior with this SD in logs, which settles any that the logs hardly show.
PRIOR_SD = 1.0
Z = 1.96


def purchases_in(path):
    """Return a row for each customer and day, with the ages of the log and the customer."""
    log = pd.read_csv(path, parse_dates=["date"], dtype={"customer_id": str})
    log = log.reindex(columns=["customer_id", "date", "amount"])
    log = log.groupby(["customer_id", "date"], as_index=False).amount.sum(min_count=1)
    log["day"] = (log.date - log.date.min()).dt.days
    log["won"] = log.groupby("customer_id").day.transform("min")
    return log.assign(age=log.day - log.won)


def cuts_of(log):
    """Return even days, from a year in or else halfway, that leave at least a quarter to come."""
    last = log.day.max()
    first, final = min(YEAR, last // 2), last - min(YEAR, max(last // 4, QUARTER))
    return sorted({round(day) for day in np.linspace(first, final, CUTS)}) if first <= final else []


def what_followed(log, cut, horizon) -> Iterator[tuple[tuple[str, str], float, float]]:
    """Yield each figure that the log shows after a cut, with the standard error of its log."""
    left, has_money = log.day.max() - cut, log.amount.notna().any()
    # Until a log is a few years old, many who seem new in it may not be.
    shows_new = cut > 3 * YEAR or log.day[log.age == 0].lt(QUARTER).mean() < QUARTER / log.day.max()
    for days, suffix in ((horizon, ""), (FIVE_YEARS, "_5y"))[: 1 + (horizon == YEAR)]:
        if days > left:
            continue
        ahead = log[(log.won <= cut) & log.day.between(cut + 1, cut + days)]
        yield ("total", f"purchases{suffix}"), len(ahead), 0.0
        if has_money:
            yield ("total", f"value{suffix}"), ahead.amount.sum(), 0.0
        intake = min(YEAR, left - days)
        new = log[log.won.between(cut + 1, cut + intake) & (log.age <= days)].groupby("customer_id")
        if not shows_new or intake < SHORTEST_INTAKE or len(new) < FEWEST_NEW:
            continue
        each = {("new_customer", f"purchases{suffix}"): new.size() - 1}
        each |= {("new_customer", f"value{suffix}"): new.amount.sum()} if has_money else {}
        each |= {("decision", "bought_again_1y"): new.size() > 1} if days == YEAR else {}
        for figure, values in each.items():
            yield figure, values.mean(), values.sem() / max(values.mean(), 1e-9)


def forecasts(path) -> Iterator[dict]:
    """Yield each figure's error in logs, and the variance that each source of error gave it."""
    log = purchases_in(path)
    for cut in cuts_of(log):
        past = log.loc[log.day <= cut, ["customer_id", "date", "amount"]].dropna(axis=1, how="all")
        as_of = str((log.date.min() + pd.Timedelta(days=cut)).date())
        for horizon in {QUARTER, min(YEAR, int(log.day.max()) - cut)}:
            try:
                analysis = sc.analyse(past, as_of=as_of, horizon=f"{horizon}d", discount=0)
                draws = analysis.valuation.draws
            except (sc.FitError, sc.InputError) as error:
                print(f"{path.name} at {as_of} has no forecast: {error}")
                continue
            draws = draws | {"decision": {"bought_again_1y": analysis.valuation.bought_again}}
            for (group, name), truth, noise in what_followed(log, cut, horizon):
                if truth > 0:
                    sources = draws[group][name].sources
                    sized = {size: sources.pop(source) ** 2 for size, source in SIZES.items()}
                    yield {
                        "log": path.name,
                        "figure": f"{group}.{name}" + " (3 months)" * (horizon == QUARTER),
                        "error": np.log(float(draws[group][name]) / truth),
                        "noise": noise,
                        "rest": sum(sd**2 for sd in sources.values()),
                        **sized,
                    }


def reach(table, factors):
    """Return half the width of each range in logs, with each size so many times what it is."""
    return Z * np.sqrt(table.rest + table[list(SIZES)] @ np.square(factors))


def misses(table, factors):
    """Return how far each truth lies outside its range, beyond what its own noise explains."""
    return (table.error.abs() - np.hypot(reach(table, factors), Z * table.noise)).clip(lower=0)


def best_factors(table):
    """Return the factors with the best interval score (Gneiting and Raftery, 2007).

    Each business counts equally, and within it each figure.
    """
    figures = table.groupby("log").figure.transform("nunique")
    weight = 1 / figures / table.groupby(["log", "figure"]).error.transform("size")

    def loss(logs):
        factors = np.exp(logs)
        scores = 2 * reach(table, factors) + 40 * misses(table, factors)
        return weight @ scores + (logs / PRIOR_SD) @ (logs / PRIOR_SD) / 20

    return np.exp(minimize(loss, np.zeros(len(SIZES)), method="Powell").x)


def left_out(table):
    """Return how each figure's range does, when the other businesses set the sizes."""
    parts = []
    for name, own in table.groupby("log"):
        others = table[table.log != name]
        factors = best_factors(others) if len(others) else np.ones(len(SIZES))
        width, held = np.exp(2 * reach(own, factors)), misses(own, factors) == 0
        parts.append(own.assign(width=width, held=held, size=own.error.abs()))
    each = pd.concat(parts).groupby(["figure", "log"])
    by_log = each[["size", "error", "width"]].median().join(each.held.mean()).groupby("figure")
    found = by_log.mean().rename(columns={"size": "error", "error": "bias"})
    return found.assign(width=by_log.width.median(), businesses=by_log.size())


def main(folder):
    paths = [path for path in sorted(folder.glob("*.csv*")) if "date" in pd.read_csv(path, nrows=0)]
    table = pd.DataFrame(row for path in paths for row in forecasts(path))
    if table.empty:
        raise SystemExit(f"{folder} has no log that is long enough to forecast.")
    for size, factor in zip(SIZES, best_factors(table), strict=True):
        print(f"{size} = {factor * getattr(priors, size):.2f}")
    print(left_out(table).round(2).to_string())
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
