"""What a backtest found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd

from surveyclv.backtesting import verdicts
from surveyclv.data.audit import Audit
from surveyclv.display import Displayed, View
from surveyclv.fitting.fit import Fit
from surveyclv.tables import records

_TABLES = (
    *("rolling", "methods", "in_sample", "holdout"),
    *("weekly", "cumulative", "conditional", "spend"),
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Backtest(Displayed):
    """The result of `backtest`. All but `rolling` is for the latest cutoff and its customers.

    Methods go by name: "default", which is what `fit` and `report` give; each published model,
    such as "pareto-nbd" or "bg-nbd"; "naive", where customers are older than the records;
    "survey"; "last-period"; and "last-year". A table with a column for each method leaves out
    those that have nothing to put there. Errors are shares of the actual figure, and positive
    where the forecast was too high.
    """

    start: date
    cutoff: date
    end: date
    """The fit saw `start` to `cutoff`, and the holdout runs from the next day to `end`."""
    audit: Audit
    rolling: pd.DataFrame
    """The default method by `cutoff`: `horizon_days`, `customers`; their total purchases as
    `actual`, `forecast` and `error`; the 95% range as `low` and `high`, that from sampling alone
    as `chance_low` and `chance_high`, and whether the first `held`; `last_year_forecast` and
    `last_year_error`; for subscribers, the same two for `flat_churn`; and a `note`.

    Columns such as `business_actual` and `business_held` say the same of all sales, with new
    customers, in the `business_unit` of "revenue" or "purchases".
    """
    methods: pd.DataFrame
    """A row for each method: `title`; total purchases as `forecast`, `actual` and `error`; `mae`
    and `rmse` for one customer; the default's range, as in `rolling`; the first five for revenue,
    such as `revenue_error`, where there are amounts; `chi2_in_sample`, `chi2_holdout` and the `df_`
    of each; and a `note`."""
    in_sample: pd.DataFrame
    holdout: pd.DataFrame
    """Customers by repeat purchases on each side of the cutoff: `actual`, and by each model."""
    weekly: pd.DataFrame
    cumulative: pd.DataFrame
    """Repeat purchases by the week's last day: `is_holdout`, `actual`, and by each model.

    For customers who pay by the period, they are by period, and cover the holdout alone.
    """
    conditional: pd.DataFrame
    """By repeat purchases before the cutoff: `customers`, and their mean purchases after it."""
    spend: pd.DataFrame | None
    """Spend on one purchase after the cutoff, by those who bought, for three ways to predict it:
    `title`, `forecast`, `actual`, `error` and `mae`. None without amounts."""
    customers: pd.DataFrame
    """A row for each: `id`, repeat purchases `before` the cutoff, `actual`, and each forecast."""
    fits: Mapping[str, Fit]
    options: Mapping[str, object]
    """The options of `backtest` beyond reading, as the command would take them."""

    @property
    def summary(self) -> str:
        """How often the range held, and whether the forecast beat the same period last year."""
        return verdicts.on_rolling(self.rolling)

    @property
    def business_summary(self) -> str:
        """The `summary` for all sales, with customers won after each cutoff. It may be empty."""
        return " ".join(verdicts.on_business(self.rolling))

    @property
    def verdict(self) -> str:
        """Which method came closest, in a sentence or two."""
        return verdicts.on_methods(self.methods, len(self.customers))

    def to_dict(self) -> dict[str, Any]:
        """Return what `backtest --json` prints: everything but the row for each customer."""
        return {
            **{name: getattr(self, name).isoformat() for name in ("start", "cutoff", "end")},
            **self.audit.describe(),
            "customers": len(self.customers),
            "summary": self.summary,
            "business_summary": self.business_summary,
            "verdict": self.verdict,
            **{name: _records(getattr(self, name)) for name in _TABLES},
            "params": {name: dict(fit.params) for name, fit in self.fits.items()},
        }

    def _view(self) -> View:
        methods = self.methods[["forecast", "actual", "error", "mae", "rmse"]]
        heading = (
            f"Backtest of {self.audit.source}, fitted to {self.cutoff} and tested to {self.end}"
        )
        return View(heading, methods, [self.verdict, self.summary, self.business_summary])


def _records(table: pd.DataFrame | None) -> list[dict[str, Any]] | None:
    return None if table is None else records(table.set_axis(table.index.astype(str)))
