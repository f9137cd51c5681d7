"""Run a backtest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pandas as pd

from surveyclv.backtesting import accuracy, baselines, models
from surveyclv.backtesting.patterns import Patterns, PeriodPatterns, conditional
from surveyclv.backtesting.period_split import period_splits
from surveyclv.backtesting.result import Backtest
from surveyclv.backtesting.schedule import Cutoffs, Schedule
from surveyclv.backtesting.split import Split
from surveyclv.data.audit import KIND_NAMES, PERIODIC
from surveyclv.errors import InputError
from surveyclv.inference.choice import Choice
from surveyclv.inference.specification import Specification
from surveyclv.ingest.logs import load_records
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.orders.partitioned import is_partitioned, open_partitioned
from surveyclv.ingest.orders.record import Log
from surveyclv.ingest.reading import parse_options
from surveyclv.ingest.snapshots import Snapshots, snapshots_of_log
from surveyclv.model.spend import fit_spend
from surveyclv.questionnaire import Questionnaire, load
from surveyclv.threads import single_threaded

_SNAPSHOTS_KEPT = 4


@single_threaded
def backtest(
    log: Source,
    *,
    cutoff: Cutoffs | None = None,
    cutoffs: int | None = None,
    horizon: str | None = None,
    model: str | None = None,
    prior: str | None = None,
    seasons: str | Sequence[float] | None = None,
    regularity: str | int | None = None,
    **reading: Any,
) -> Backtest:
    """Forecast from earlier days in an order log, and compare with what followed.

    Args:
        log: A path, a folder, or a pandas or Dask DataFrame. It may also be a table of periods, a
            list of subscriptions or a table of dated cohorts.
        cutoff: The last day that the fits may see, or a list of them. By default, several evenly
            spaced ones. Every method is compared at the latest.
        cutoffs: How many to choose, where no `cutoff` is given.
        horizon: How far to forecast, such as "6m". By default, to the end of the log for one given
            cutoff, and otherwise 12 months or what the log allows.
        model, prior, seasons, regularity: As for `fit`. They apply to the method "default".
        reading: As for `read`. `as_of` ends the log, and `questionnaire` is the one that the
            survey's row uses; by default, the shipped one that suits how often customers buy.
    """
    schedule = Schedule.of(cutoff, cutoffs, horizon)
    questionnaire = reading.pop("questionnaire", None)
    choice: dict[str, Any] = {
        "model": model,
        "prior": prior,
        "seasons": seasons,
        "regularity": regularity,
    }
    typed = {
        "cutoff": ",".join(map(str, schedule.cutoffs)) or None,
        "cutoffs": cutoffs,
        "horizon": horizon,
        **Choice.of(**choice).as_typed(),
        "questionnaire": None if isinstance(questionnaire, Questionnaire) else questionnaire,
    }
    # A misspelt name is the user's to mend, where a fit that the data refuse is only a note.
    named = Specification((model or "bg-bb").lower(), (prior or "weak").lower())
    options, survey = parse_options(reading), load(questionnaire) if questionnaire else None
    with _opened(log, options) as orders:
        if not isinstance(orders, Log):
            if named.published.reads != "periods":
                raise InputError(f"A backtest of the {named.model} model needs an order log.")
            return _by_period(orders, schedule, choice, typed)
        if named.published.reads == "periods" and (found := snapshots_of_log(orders, options)):
            return _by_period(found, schedule, choice, typed)
        orders = replace(orders, mapping=replace(orders.mapping, period="none"))
        *earlier, latest = schedule.holdouts(orders, options)
        rows = [_rolled(Split.of(orders, holdout, options), choice) for holdout in earlier]
        return _compared(Split.of(orders, latest, options), choice, survey, rows, typed)


def _opened(source: Source, options: ReadOptions) -> AbstractContextManager[Log | Snapshots]:
    if options.kind and options.kind not in ("log", *PERIODIC):
        raise InputError(f"A backtest needs an order log, not {KIND_NAMES[options.kind]}.")
    if is_partitioned(source):
        return open_partitioned(source, options)
    return nullcontext(load_records(source, options))


def _rolled(split: Split, choice: Mapping[str, Any]) -> dict[str, Any]:
    """Return the row of `Backtest.rolling` for a cutoff before the latest."""
    default = models.default(split, choice, by_customer=False)
    return accuracy.at_cutoff(split, default, baselines.last_year(split))


def _compared(
    split: Split,
    choice: Mapping[str, Any],
    survey: Questionnaire | None,
    earlier: Sequence[dict[str, Any]],
    typed: Mapping[str, object],
) -> Backtest:
    """Return every method's results at the latest cutoff, beside the rows of the earlier ones."""
    spend_model = None if split.revenue is None else fit_spend(split.customers)
    spend = spend_model.expected(split.customers) if spend_model else None
    methods = [
        default := models.default(split, choice),
        *models.published(split, spend, survey),
        baselines.last_period(split, spend),
        last_year := baselines.last_year(split, spend),
    ]
    rows = [*earlier, accuracy.at_cutoff(split, default, last_year)]
    by_spend = None
    if spend_model and spend is not None:
        by_spend = accuracy.of_spend(split, spend, spend_model.mean)
    return _result(Patterns(split, methods), rows, by_spend, typed)


def _by_period(
    snapshots: Snapshots, schedule: Schedule, choice: Mapping[str, Any], typed: Mapping[str, object]
) -> Backtest:
    """Return the backtest of customers who give or pay by the period."""
    rows = []
    for split in (splits := period_splits(lru_cache(_SNAPSHOTS_KEPT)(snapshots), schedule)):
        default = models.default(split, choice, by_customer=split is splits[-1])
        simple = [baselines.last_year_by_period(split)]
        simple += [baselines.flat_churn(split)] if split.cycle.is_contract else []
        rows.append(accuracy.at_cutoff(split, default, *simple))
    spend, others = default.spend, (*models.published_by_period(split), *simple)
    methods = [default, *(replace(method, spend=spend) for method in others)]
    by_spend = None if spend is None else accuracy.of_spend(split, spend, float(spend.mean()))
    return _result(PeriodPatterns(split, methods), rows, by_spend, typed)


def _result(
    patterns: Patterns | PeriodPatterns,
    rows: Sequence[dict[str, Any]],
    spend: pd.DataFrame | None,
    typed: Mapping[str, object],
) -> Backtest:
    """Return the backtest with these `rows` for its cutoffs, and the `patterns` of the latest."""
    split, methods = patterns.split, patterns.methods
    (in_sample, holdout), (weekly, cumulative) = patterns.histograms(), patterns.tracking()
    counts = {"before": patterns.before, "actual": split.actual}
    forecasts = {each.name: each.purchases for each in methods if each.purchases is not None}
    return Backtest(
        start=split.start,
        cutoff=split.cutoff,
        end=split.end,
        audit=split.audit,
        rolling=accuracy.by_cutoff(rows),
        methods=accuracy.by_method(split, methods, in_sample, holdout),
        in_sample=in_sample,
        holdout=holdout,
        weekly=weekly,
        cumulative=cumulative,
        conditional=conditional(patterns),
        spend=spend,
        customers=pd.DataFrame({"id": split.customers.id, **counts, **forecasts}, copy=False),
        fits={method.name: method.fit for method in methods if method.fit},
        options=typed,
    )
