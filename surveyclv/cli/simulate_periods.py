"""`surveyclv simulate` for customers who give or pay by the period."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

    from surveyclv.arrays import Bools, Floats
    from surveyclv.ingest.options import ReadOptions

_USUAL_YEARS = {"year": 10, "quarter": 5, "month": 5}


class Truth(NamedTuple):
    brand: str
    alive: "Bools"
    purchases: "Floats"
    """What each customer can be expected to make in the next 12 months."""


def by_period(
    kind: str,
    model: str,
    params: dict[str, float],
    period: str,
    size: int,
    growth: float,
    dates: "ReadOptions",
    seed: int,
) -> tuple["pd.DataFrame", Truth, str]:
    """Return the data of a kind, their truth, and the options that read them."""
    from surveyclv.data.cycle import PERIOD_MONTHS
    from surveyclv.simulation import simulate_periods
    from surveyclv.units import YEAR

    today, start, in_a_year = dates.as_of, dates.records_start, 12 // PERIOD_MONTHS[period]
    assert today
    years = (today - dates.opened).days / YEAR if dates.opened else _USUAL_YEARS[period]
    people = simulate_periods(
        size,
        model,
        params,
        period=period,
        periods=round(years * in_a_year),
        growth=growth,
        seed=seed,
    )
    makers: dict[str, Callable[[], pd.DataFrame]] = {
        "table": lambda: people.table(today, start),
        "log": lambda: people.log(today, start),
        "summary": people.summary,
        "survey": lambda: people.survey(today),
    }
    table, options = makers[kind](), f"--period {period} --as-of {today}"
    options += f" --opened {people.opened(today)}" * (kind != "summary")
    rows = table["customer_id"].unique() - 1
    return table, Truth("", people.alive[rows], people.expected_purchases(in_a_year)[rows]), options
