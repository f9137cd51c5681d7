"""How far each method's forecast was from what followed."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints
from surveyclv.backtesting.baselines import own_spend
from surveyclv.backtesting.method import AnySplit, Method
from surveyclv.diagnostics.agreement import chi_squared

_ENDS = ("low", "high", "chance_low", "chance_high")


def by_method(
    split: AnySplit, methods: Sequence[Method], in_sample: pd.DataFrame, holdout: pd.DataFrame
) -> pd.DataFrame:
    """Return `Backtest.methods`."""
    rows = {}
    for method in methods:
        row = {"title": method.title, **_total(method.forecast, split.actual)}
        row |= _each(method.purchases, split.actual) | _range(method, split)
        if split.revenue is not None:
            purchases, spend = method.purchases, method.spend
            revenue = None if purchases is None or spend is None else purchases * spend
            row |= {f"revenue_{name}": v for name, v in _errors(revenue, split.revenue).items()}
        fitted = len(method.fit.specification.composed.process.parameters) if method.fit else 0
        for side, table, lost in (("in_sample", in_sample, fitted), ("holdout", holdout, 0)):
            row[f"chi2_{side}"] = row[f"df_{side}"] = math.nan
            if method.name in table:
                statistic, free = chi_squared(*table[["actual", method.name]].to_numpy().T)
                row[f"chi2_{side}"], row[f"df_{side}"] = statistic, max(free - lost, 0)
        rows[method.name] = row | {"note": " ".join(method.notes)}
    return pd.DataFrame.from_dict(rows, "index").astype({"held": "boolean"}).rename_axis("method")


def at_cutoff(split: AnySplit, default: Method, *baselines: Method) -> dict[str, Any]:
    """Return a row of `Backtest.rolling`."""
    own, *others = (_total(method.forecast, split.actual) for method in (default, *baselines))
    return {
        "cutoff": pd.Timestamp(split.cutoff),
        "horizon_days": (split.end - split.cutoff).days,
        "customers": len(split.customers),
        **{name: own[name] for name in ("actual", "forecast", "error")},
        **_range(default, split),
        **{
            f"{method.name.replace('-', '_')}_{name}": other[name]
            for method, other in zip(baselines, others, strict=True)
            for name in ("forecast", "error")
        },
        **{f"business_{name}": value for name, value in _of_business(split, default).items()},
        "note": " ".join(default.notes),
    }


def by_cutoff(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Return `Backtest.rolling`."""
    kinds = dict.fromkeys(("held", "business_held"), "boolean")
    return pd.DataFrame(rows).astype(kinds).set_index("cutoff").sort_index()


def of_spend(split: AnySplit, modelled: Floats, mean: float) -> pd.DataFrame | None:
    """Return `Backtest.spend`, which takes each customer's real number of purchases as given."""
    if split.revenue is None or not split.actual.any():
        return None
    bought, same = split.actual > 0, np.full(len(modelled), mean)
    purchases, revenue = split.actual[bought], split.revenue[bought]
    ways = {
        "model": ("The spend model", modelled),
        "own": ("Each customer's own average", own_spend(split, same)),
        "mean": ("One average for all", same),
    }
    rows = {}
    for name, (title, spend) in ways.items():
        errors = _errors(spend[bought] * purchases, revenue)
        rows[name] = {
            "title": title,
            "forecast": errors["forecast"] / purchases.sum(),
            "actual": errors["actual"] / purchases.sum(),
            "error": errors["error"],
            "mae": errors["mae"] / purchases.mean(),
        }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("method")


def _of_business(split: AnySplit, default: Method) -> dict[str, Any]:
    """Return how the forecast of all revenue did or, with no amounts, that of all purchases."""
    is_money = split.revenue is not None and "revenue" in default.business
    unit = "revenue" if is_money else "purchases"
    figure = default.business.get(unit)
    forecast, low, high = (figure.estimate, figure.low, figure.high) if figure else [math.nan] * 3
    actual, last_year = split.all_sales(is_money), split.all_sales(is_money, a_year_before=True)
    return {
        "unit": unit,
        "actual": actual,
        "forecast": forecast,
        "error": _error(forecast, actual),
        "low": low,
        "high": high,
        "held": low <= actual <= high if figure else None,
        "last_year_forecast": last_year,
        "last_year_error": _error(last_year, actual),
    }


def _errors(forecast: Floats | None, actual: Floats) -> dict[str, Any]:
    total = math.nan if forecast is None else float(forecast.sum())
    return _total(total, actual) | _each(forecast, actual)


def _total(forecast: float, actual: Floats | Ints) -> dict[str, Any]:
    total = float(actual.sum())
    return {"forecast": forecast, "actual": total, "error": _error(forecast, total)}


def _error(forecast: float, actual: float) -> float:
    return forecast / actual - 1 if actual > 0 else math.nan


def _each(forecast: Floats | None, actual: Floats | Ints) -> dict[str, Any]:
    misses = np.full(1, np.nan) if forecast is None else forecast - actual
    return {"mae": np.abs(misses).mean(), "rmse": math.sqrt(misses @ misses / len(misses))}


def _range(method: Method, split: AnySplit) -> dict[str, Any]:
    if not (total := method.total):
        return dict.fromkeys(_ENDS, math.nan) | {"held": None}
    held = total.low <= split.actual.sum() <= total.high
    return {end: getattr(total, end) for end in _ENDS} | {"held": bool(held)}
