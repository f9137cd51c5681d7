"""The backtest of customers who give or pay by the period."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from surveyclv.backtesting import accuracy, models
from surveyclv.backtesting.method import Method
from surveyclv.backtesting.patterns import bars, conditional
from surveyclv.backtesting.period_split import PeriodSplit, period_splits, start_of
from surveyclv.backtesting.result import Backtest
from surveyclv.backtesting.schedule import Schedule
from surveyclv.data.whole_periods import in_whole_periods, share_giving_notice
from surveyclv.errors import SurveyCLVError
from surveyclv.fitting.entry import fit
from surveyclv.forecast.scores import fitted_scores
from surveyclv.ingest.snapshots import Snapshots
from surveyclv.model.periods.records import PeriodRecords
from surveyclv.model.processes.process import Span
from surveyclv.units import WEEK

_KEPT, _LAST_BAR = 4, 12


def backtest_by_period(
    snapshots: Snapshots, schedule: Schedule, choice: Mapping[str, Any], typed: Mapping[str, object]
) -> Backtest:
    rows = []
    for split in (splits := period_splits(lru_cache(_KEPT)(snapshots), schedule)):
        default = models.default(split, choice, by_customer=split is splits[-1])
        baselines = [_last_year(split), *[_flat_churn(split)] * split.cycle.is_contract]
        rows.append(accuracy.at_cutoff(split, default, *baselines))
    customers = split.customers
    methods = [
        default,
        *(replace(m, spend=default.spend) for m in (*_published(split), *baselines)),
    ]
    before = (customers.count_min - (customers.first_min < customers.counted_days)).astype(int)
    most = int(np.clip(max(before.max(), split.actual.max()), 1, _LAST_BAR))
    in_sample, holdout = (
        pd.DataFrame({"actual": np.bincount(each, minlength=most + 1)}, bars(most))
        for each in np.minimum([before, split.actual], most)
    )
    for method in methods:
        if method.fit:
            kinds, _ = method.fit.kinds(customers)
            model, params = method.fit.applied_to(kinds)
            counts, weeks = np.arange(1, most + 1), split.days_after / WEEK
            tails = kinds.weight @ PeriodRecords(model, kinds).at_least(params, counts, weeks)
            holdout[method.name] = -np.diff(tails, prepend=kinds.weight.sum(), append=0)
    weekly, cumulative = _tracking(split, methods)
    forecasts = {each.name: each.purchases for each in methods if each.purchases is not None}
    audit = split.snapshots(None)[0].audit
    assert audit
    return Backtest(
        start=start_of(customers),
        cutoff=split.cutoff,
        end=split.end,
        audit=audit,
        rolling=accuracy.by_cutoff(rows),
        methods=accuracy.by_method(split, methods, in_sample, holdout),
        in_sample=in_sample,
        holdout=holdout,
        weekly=weekly,
        cumulative=cumulative,
        conditional=conditional(before, split.actual, methods, most),
        spend=None
        if default.spend is None
        else accuracy.of_spend(split, default.spend, float(default.spend.mean())),
        customers=pd.DataFrame(
            {"id": customers.id, "before": before, "actual": split.actual} | forecasts
        ),
        fits={method.name: method.fit for method in methods if method.fit},
        options=typed,
    )


def _published(split: PeriodSplit) -> Iterator[Method]:
    ways = [(Method("subscription", "Shifted beta-geometric"), "subscription", True)]
    if not split.cycle.is_contract:
        note = f"It sees only each customer's first and last {split.cycle.name}."
        recency = Method("recency-only", "Recency-only BG/BB", (note,))
        ways = [(Method("bg-bb", "BG/BB"), "bg-bb", True), (recency, "bg-bb", False)]
    for method, model, counts in ways:
        try:
            yield method.by(fit(split.customers, model=model, counts=counts), split)
        except SurveyCLVError as error:
            yield method.refused(error)


def _last_year(split: PeriodSplit) -> Method:
    method, year = Method("last-year", "Same period last year"), 12 // split.cycle.months
    if split.periods > year:
        return replace(method, notes=("It needs a holdout of at most 12 months.",))
    try:
        purchases = split.purchases(-year, split.periods - year) * 1.0
    except SurveyCLVError:
        return replace(method, notes=("It needs more than a year of records before the cutoff.",))
    note = "It is the purchases a year earlier, by those known before then."
    return replace(method, notes=(note,), purchases=purchases)


def _flat_churn(split: PeriodSplit) -> Method:
    own, days = in_whole_periods(split.customers, split.cycle), split.cycle.days
    has_left = own.last_min > 0
    renewed = (np.minimum(own.first_min, own.screened_days - days) - own.last_min) / days
    kept = renewed.sum() / max(renewed.sum() + has_left.sum(), 1)
    paying = (
        ~has_left * (1 - own.notice) / (1 - share_giving_notice(own, days) * (1 - kept) + 1e-300)
    )
    payments = paying * (kept ** np.arange(1, split.periods + 1)).sum()
    note = f"Everyone cancels at the records' one rate, of {1 - kept:.1%} a {split.cycle.name}."
    return Method("flat-churn", "One flat rate of churn", (note,), payments)


def _tracking(split: PeriodSplit, methods: Sequence[Method]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the purchases in each period of the holdout, and up to its end."""
    periods = range(1, split.periods + 1)
    spans = [Span(each * split.cycle.days / WEEK) for each in periods]
    totals = {"actual": np.array([split.purchases(0, each).sum() for each in periods])} | {
        each.name: fitted_scores(each.fit, split.customers, spans).purchases.sum(axis=1)
        for each in methods
        if each.fit
    }
    ends = [split.cycle.moved(split.cutoff, each) for each in periods]
    index = pd.DatetimeIndex(ends, name=f"{split.cycle.name}_ending")
    steps = {name: np.diff(total, prepend=0) for name, total in totals.items()}
    first, second = (pd.DataFrame({"is_holdout": True} | each, index) for each in (steps, totals))
    return first, second
