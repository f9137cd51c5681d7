"""Simulated files to try the page on, by the slot that each goes in."""

import pandas as pd

from surveyclv.app.project import DATA
from surveyclv.app.views import Download
from surveyclv.simulation import Business, order_log, simulate_population, simulate_survey

_SHOP = Business.like_cdnow(r=0.9, alpha=14, s=0.8, beta=60)
_PLANNED_GROWTH = 1.2


def survey() -> dict[str, list[Download]]:
    customers = simulate_population(12_000, _SHOP)
    answers = simulate_survey(customers, "ordinary", 800).table(worded=True)
    answers = answers.rename(columns=lambda heading: heading.replace("{business}", "us"))
    books = _revenue(order_log(customers), "%Y-%m")[-36:].rename_axis("Month").reset_index()
    return {DATA: [_csv("simulated_survey", answers)], "books": [_csv("simulated_books", books)]}


def log() -> dict[str, list[Download]]:
    orders = order_log(simulate_population(1500, _SHOP))
    by_year = _revenue(orders, "%Y")
    year, revenue = int(by_year.index[-1]), by_year.iloc[-1]
    targets = [(year + n, round(revenue * _PLANNED_GROWTH**n, -3)) for n in (1, 2, 3)]
    plan = pd.DataFrame(targets, columns=["Year", "Revenue"])
    return {DATA: [_csv("simulated_orders", orders)], "targets": [_csv("simulated_plan", plan)]}


def samples() -> list[pd.DataFrame]:
    """Return a small survey and a small log."""
    customers = simulate_population(100, _SHOP)
    return [simulate_survey(customers).table(worded=True), order_log(customers)]


def _revenue(orders: pd.DataFrame, period: str) -> pd.Series:
    periods = pd.to_datetime(orders["date"]).dt.strftime(period)
    return orders["amount"].groupby(periods).sum().round().rename("Revenue")


def _csv(name: str, table: pd.DataFrame) -> Download:
    return Download(f"{name}.csv", table.to_csv(index=False).encode())
