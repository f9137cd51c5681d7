"""The shape of buying on each side of the cutoff, as it was and as each model has it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from surveyclv.arrays import ONE_DAY, Ints
from surveyclv.backtesting.method import Method
from surveyclv.backtesting.split import Split
from surveyclv.data.customers import Customers
from surveyclv.model.entries import Entries
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params

# The last bar of a histogram is "7 or more", unless that would hold over a tenth of customers.
_LAST_BAR = (7, 20)


@dataclass(frozen=True, eq=False)
class Patterns:
    """A repeat purchase is one after the day on which its customer entered the records."""

    split: Split
    methods: Sequence[Method]

    @cached_property
    def before(self) -> Ints:
        """Each customer's repeat purchases up to the cutoff."""
        return self.split.recorded - (self.split.first_recorded == self._entries.days_ago)

    def histograms(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the customers by their number of purchases, before the cutoff and after it."""
        most = self._most
        in_sample, holdout = (
            pd.DataFrame({"actual": np.bincount(bar, minlength=most + 1)}, bars(most))
            for bar in np.minimum([self.before, self.split.actual], most)
        )
        for name, entries, model, params in self._models():
            in_sample[name], holdout[name] = entries.histograms(
                model, params, self.split.days_after, most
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
        index, period = pd.DatetimeIndex(ends, name="week_ending"), {"is_holdout": ends_ago < 0}
        steps = {name: np.diff(total, prepend=0) for name, total in totals.items()}
        return pd.DataFrame(period | steps, index), pd.DataFrame(period | totals, index)

    def conditional(self) -> pd.DataFrame:
        return conditional(self.before, self.split.actual, self.methods, self._most)

    @cached_property
    def _most(self) -> int:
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
        """Yield those that can say what these very customers would buy from entering."""
        for method in self.methods:
            if not method.fit:
                continue
            entries = self._as_new if method.is_naive else self._entries
            # The default may have read the log as late, where the others take it as it was read.
            if method.total:
                entries = self._entries_of(method.fit.require_evidence().customers)
            if entries:
                yield method.name, entries, *method.fit.marginal.applied_to(self.split.customers)


def conditional(before: Ints, actual: Ints, methods: Sequence[Method], most: int) -> pd.DataFrame:
    """Return the mean purchases after the cutoff, by the number before it."""
    bar = np.minimum(before, most)
    customers = np.bincount(bar, minlength=most + 1)
    purchases = {"actual": actual} | {m.name: m.purchases for m in methods}
    means = {
        name: np.bincount(bar, each, most + 1) / np.maximum(customers, 1)
        for name, each in purchases.items()
        if each is not None
    }
    return pd.DataFrame({"customers": customers, **means}, bars(most))[customers > 0]


def bars(most: int) -> pd.Index[str]:
    return pd.Index([*map(str, range(most)), f"{most}+"], name="purchases")
