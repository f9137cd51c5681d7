"""Backtests of real donors and subscribers, as docs/validation/periods.md gives them.

python -m examples.studies.periods DONORS.csv SUBSCRIPTIONS.csv ...

DONORS has a column of IDs, and then a 1 or a 0 for each year from the cohort's first. Each of the
others is a list of monthly subscriptions, or a log of their payments.
"""

import sys
from pathlib import Path

import pandas as pd

import surveyclv as sc

FIRST_YEARS, LATER_YEARS = 5, 3
HORIZON_MONTHS = (3, 6, 12)
FITTED_MONTHS = 15


def last_year_alone(path: str) -> None:
    gave = pd.read_csv(path, index_col=0).rename(columns=int)
    print("| cutoff | followed | forecast | 95% range | error | every year's error |")
    for year in gave.columns[FIRST_YEARS - 1 : -LATER_YEARS]:
        known, actual = gave.loc[:, :year], gave.loc[:, year + 1 :].sum(axis=None)
        years = pd.DataFrame(
            {"first_gift": gave.columns[0], "last_gift": known.iloc[:, ::-1].idxmax(axis=1)}
        )
        options = {"as_of": f"{year}-12-31", "horizon": f"{gave.columns[-1] - year}y"}
        own, full = (
            sc.analyse(table.reset_index(), **options).figures["total"]["purchases"]
            for table in (years, known)
        )
        print(
            f"| {year} | {actual:,} | {own.estimate:,.0f} | {own.low:,.0f} to {own.high:,.0f} "
            f"| {own.estimate / actual - 1:+.1%} | {full.estimate / actual - 1:+.1%} |"
        )


def every_month(path: str) -> None:
    customers = sc.read(path, period="month")
    end = pd.Timestamp(customers.as_of)
    start = end - pd.Timedelta(days=customers.first_min.max())
    for months in HORIZON_MONTHS:
        cutoffs = pd.date_range(
            start + pd.DateOffset(months=FITTED_MONTHS),
            end - pd.DateOffset(months=months),
            freq="ME",
        )
        rolling = sc.backtest(
            path, period="month", cutoff=cutoffs.date, horizon=f"{months}m"
        ).rolling
        own, flat = rolling["error"].abs(), rolling["flat_churn_error"].abs()
        print(
            f"| {Path(path).name} | {months} | {len(rolling)} | {own.mean():.1%} "
            f"| {flat.mean():.1%} | {(own < flat).mean():.0%} | {rolling['held'].mean():.0%} |"
        )


if __name__ == "__main__":
    donors, *subscriptions = sys.argv[1:]
    last_year_alone(donors)
    print("\n| data | months ahead | cutoffs | mean miss | flat churn's | closer at | range held |")
    for each in subscriptions:
        every_month(each)
