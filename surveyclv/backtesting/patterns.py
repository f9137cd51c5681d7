"""The shape of buying on each side of the cutoff, as it was and as each model has it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from surveyclv.arrays import ONE_DAY, Bools, Floats, Ints
from surveyclv.backtesting.method import Method
from surveyclv.backtesting.period_split import PeriodSplit
from surveyclv.backtesting.split import Split
from surveyclv.data.customers import Customers
from surveyclv.forecast.scores import fitted_scores
from surveyclv.model.entries import Entries
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.model.periods.records import PeriodRecords
from surveyclv.model.processes.process import Span
from surveyclv.units import WEEK

# The last bar of a histogram is "7 or more", unless that would hold over a tenth of customers.
_LAST_BAR = (7, 20)
_LAST_BAR_BY_PERIOD = 12


@dataclass(frozen=True, eq=False)
class Patterns:
    """The histograms and the weekly tracking of a log's backtest.

    A repeat purchase is one after the day on which its customer entered the records.
    """

    split: Split
    methods: Sequence[Method]

    @cached_property
    def before(self) -> Ints:
        """Each customer's repeat purchases up to the cutoff."""
        return self.split.recorded - (self.split.first_recorded == self._entries.days_ago)

    def histograms(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the customers by their number of purchases, before the cutoff and after it."""
        in_sample, holdout = _observed(self)
        for name, entries, model, params in self._models():
            in_sample[name], holdout[name] = entries.histograms(
                model, params, self.split.days_after, self.most
            )
        return in_sample, holdout

    def tracking(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the repeat purchases in each week, and up to its end.

        Weeks run from the cutoff both ways, so the first and the last may be short.
        """
        split = self.split
        weeks = np.arange((split.days_before - 1) // 7, -split.days_after // 7 - 1, -1)
        ends_ago = np.maximum(7 * weeks, -split.days_after)
        so_far = split.daily_purchases(self._entries.days_ago).cumsum()
        totals = {"actual": so_far[split.days_before - 1 - ends_ago]} | {
            name: entries.cumulative_purchases(model, params, ends_ago)
            for name, entries, model, params in self._models()
        }
        ends = np.datetime64(split.cutoff) - ends_ago * ONE_DAY
        return _tracked(totals, pd.DatetimeIndex(ends, name="week_ending"), ends_ago < 0)

    @cached_property
    def most(self) -> int:
        """The number of purchases at which the last bar of a histogram begins."""
        busiest = np.quantile(np.maximum(self.before, self.split.actual), 0.9)
        return int(np.clip(busiest, *_LAST_BAR))

    @cached_property
    def _entries(self) -> Entries:
        return self._entries_of(self.split.customers)

    @cached_property
    def _as_new(self) -> Entries | None:
        """The entries of a naive fit, unless it has other customers or other first days."""
        split = self.split
        is_alike = np.array_equal(self._entries.days_ago, split.first_recorded)
        return self._entries_of(split.naive) if is_alike else None

    def _entries_of(self, customers: Customers) -> Entries:
        return Entries.given(customers, self.split.first_recorded, self.split.days_before)

    def _models(self) -> Iterator[tuple[str, Entries, Model, Params]]:
        """Yield the fits that can say what these very customers would buy from entering."""
        for method in self.methods:
            if not method.fit:
                continue
            entries = self._as_new if method.is_naive else self._entries
            # The default may have read the log as late, where the others take it as it was read.
            if method.total:
                entries = self._entries_of(method.fit.require_evidence().customers)
            if entries:
                yield method.name, entries, *method.fit.marginal.applied_to(self.split.customers)


@dataclass(frozen=True, eq=False)
class PeriodPatterns:
    """`Patterns` for customers who pay by the period. The models cover the holdout alone."""

    split: PeriodSplit
    methods: Sequence[Method]

    @cached_property
    def before(self) -> Ints:
        customers = self.split.customers
        return (customers.count_min - (customers.first_min < customers.counted_days)).astype(int)

    @property
    def most(self) -> int:
        return int(np.clip(max(self.before.max(), self.split.actual.max()), 1, _LAST_BAR_BY_PERIOD))

    def histograms(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        split, (in_sample, holdout) = self.split, _observed(self)
        for method in self.methods:
            if method.fit:
                kinds, _ = method.fit.kinds(split.customers)
                model, params = method.fit.applied_to(kinds)
                counts, weeks = np.arange(1, self.most + 1), split.days_after / WEEK
                tails = kinds.weight @ PeriodRecords(model, kinds).at_least(params, counts, weeks)
                holdout[method.name] = -np.diff(tails, prepend=kinds.weight.sum(), append=0)
        return in_sample, holdout

    def tracking(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        split = self.split
        periods = range(1, split.periods + 1)
        spans = [Span(each * split.cycle.days / WEEK) for each in periods]
        totals = {"actual": np.array([split.purchases(0, each).sum() for each in periods])} | {
            each.name: fitted_scores(each.fit, split.customers, spans).purchases.sum(axis=1)
            for each in self.methods
            if each.fit
        }
        ends = [split.cycle.moved(split.cutoff, each) for each in periods]
        index = pd.DatetimeIndex(ends, name=f"{split.cycle.name}_ending")
        return _tracked(totals, index, True)


def conditional(patterns: Patterns | PeriodPatterns) -> pd.DataFrame:
    """Return the mean purchases after the cutoff, by the number before it."""
    most = patterns.most
    bar = np.minimum(patterns.before, most)
    customers = np.bincount(bar, minlength=most + 1)
    purchases = {"actual": patterns.split.actual} | {m.name: m.purchases for m in patterns.methods}
    means = {
        name: np.bincount(bar, each, most + 1) / np.maximum(customers, 1)
        for name, each in purchases.items()
        if each is not None
    }
    return pd.DataFrame({"customers": customers, **means}, _bars(most))[customers > 0]


def _observed(patterns: Patterns | PeriodPatterns) -> Iterator[pd.DataFrame]:
    """Yield the actual customers by their purchases, before the cutoff and then after it."""
    most = patterns.most
    for bar in np.minimum([patterns.before, patterns.split.actual], most):
        yield pd.DataFrame({"actual": np.bincount(bar, minlength=most + 1)}, _bars(most))


def _tracked(
    totals: Mapping[str, Floats | Ints], ends: pd.DatetimeIndex, is_holdout: Bools | bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a table of the steps between some running totals, and a table of the totals."""
    steps = {name: np.diff(total, prepend=0) for name, total in totals.items()}
    first, second = (
        pd.DataFrame({"is_holdout": is_holdout, **each}, ends) for each in (steps, totals)
    )
    return first, second


def _bars(most: int) -> pd.Index[str]:
    return pd.Index([*map(str, range(most)), f"{most}+"], name="purchases")
