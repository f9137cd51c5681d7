"""How the forecast of the whole business's sales, with customers yet to be won, would have done."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from surveyclv.backtesting.method import AnySplit, Method
from surveyclv.valuation.figures import Estimate


def business_columns(split: AnySplit, default: Method) -> dict[str, Any]:
    """Return the columns of `Backtest.rolling` for revenue or, with no amounts, for purchases."""
    is_money = split.revenue is not None and "revenue" in default.business
    unit = "revenue" if is_money else "purchases"
    figure = default.business.get(unit, Estimate(*[math.nan] * 5))  # type: ignore[arg-type]  # mypy cannot count them
    actual, last_year = split.all_sales(is_money), split.all_sales(is_money, a_year_before=True)
    columns = {
        "unit": unit,
        "actual": actual,
        "forecast": figure.estimate,
        "error": figure.estimate / actual - 1 if actual > 0 else math.nan,
        "low": figure.low,
        "high": figure.high,
        "held": figure.low <= actual <= figure.high if unit in default.business else None,
        "last_year_forecast": last_year,
        "last_year_error": last_year / actual - 1 if actual > 0 else math.nan,
    }
    return {f"business_{name}": value for name, value in columns.items()}


def of_business(rolling: pd.DataFrame) -> pd.DataFrame:
    """Return the whole business's columns, under the names that existing customers' have."""
    own = rolling.filter(regex="^business_").rename(columns=lambda name: name.partition("_")[2])
    return own.join(rolling[["horizon_days"]]).dropna(subset="forecast")


def on_business(rolling: pd.DataFrame) -> Iterator[str]:
    """Yield how often its range held, and whether it beat the same period last year."""
    if (found := of_business(rolling).dropna(subset="error")).empty:
        return
    count = len(found)
    held = f"held at {found['held'].sum()} of {count} cutoffs"
    if count == 1:
        held = "held" if found["held"].all() else "did not hold"
    typically = "typically " * (count > 1)
    yield (
        f"For the whole business's {found['unit'].iloc[-1]}, with new customers, the range {held}, "
        f"and the forecast was {typically}off by {found['error'].abs().median():.1%}."
    )
    if len(both := found.dropna(subset="last_year_error")):
        own, other = np.median(both[["error", "last_year_error"]].abs(), axis=0)
        where = f", where ours was {own:.1%}" * (len(both) < count)
        yield f"“The same as last year” was {typically}off by {other:.1%}{where}."
