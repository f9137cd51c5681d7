"""Exact records as sums of histories, each at one age or over a range of ages."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, TypeAlias

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.customers import Customers, Recruited
from surveyclv.errors import impossible_records
from surveyclv.model.ages import Ages, ages_of
from surveyclv.model.distributions import GammaRate
from surveyclv.model.exact.histories import History, LastAt, Recent, Silent, Tally
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.model.processes.process import Span
from surveyclv.numerics.log_value import LogValue
from surveyclv.numerics.quadrature import integrate

Quantity: TypeAlias = Literal["likelihood", "active"] | Sequence[Span] | float
"""What to integrate. Spans mean the purchases in each, and a number none in so many weeks."""


def is_exact(customers: Customers) -> Bools:
    """Return whose record has a whole count or none, and dates the last purchase or the silence."""
    has_first = (customers.first_min == customers.first_max) | (customers.first_unrecorded == 1)
    is_tallied = has_first & (customers.count_min == customers.count_max)
    is_dated = (customers.last_min == customers.last_max) & (is_tallied | ~customers.has_count)
    is_dormant = has_first & np.isinf(customers.latest_max) & (customers.repeat != 1)
    has_none = (customers.last_min == customers.counted_days) & (customers.count_max == 0)
    is_dormant &= has_none | ~customers.has_count
    return (is_dated | is_dormant) & (customers.recruited == Recruited.LIST) & ~customers.has_pace


class ExactRecords:
    """The closed-form likelihood of customers for whom `is_exact` holds, or of their frames."""

    def __init__(self, model: Model, customers: Customers) -> None:
        self._model, answered = model, customers.answered
        is_spread = not model.clock.is_steady and answered.any()
        offsets = customers.offsets
        self._groups = [
            _Group(
                ages.take(chosen),
                history,
                answered[ages.rows[chosen]] if is_spread else None,
                None if offsets is None else offsets[:, ages.rows[chosen]],
            )
            for ages in ages_of(customers, model.arrivals.steps)
            for chosen, history in histories_of(customers, ages)
        ]
        rows = np.concatenate([group.ages.rows for group in self._groups] or [np.zeros(0, int)])
        terms = np.bincount(rows, minlength=len(customers))
        if not terms.all():
            raise impossible_records(customers.id[terms == 0])
        self._order = rows.argsort(kind="stable")
        self._starts = terms.cumsum() - terms
        self.cost = sum(len(g.ages.rows) * 6**g.ages.are_ranges for g in self._groups)
        """Roughly how many histories one evaluation scores."""

    def total(
        self,
        quantity: Quantity,
        params: Params,
        digits: int,
        with_gradient: bool = False,
    ) -> LogValue:
        """Return a quantity in closed form, summed over all that each record allows."""
        at = _Evaluation(self._model, params, digits, with_gradient, quantity)
        parts = [group.total(at) for group in self._groups]
        return LogValue.joined(parts).take(self._order).sum_runs(self._starts)


@dataclass(frozen=True)
class _Evaluation:
    model: Model
    params: Params
    digits: int
    with_gradient: bool
    quantity: Quantity

    def score(self, history: History, T: Floats, offsets: Floats | None) -> LogValue:
        process = self.model.process
        params = process.shifted(self.params, offsets)
        form = process.closed_form(params, self.digits, self.with_gradient)
        match self.quantity:
            case str(name):
                return (form.active if name == "active" else form.likelihood)(history, T)
            case float() | int() as quiet:
                return form.likelihood(history.timed(lambda weeks: weeks + quiet), T + quiet)
            case spans:
                return form.purchases(history, T, spans)


@dataclass(frozen=True)
class _Group:
    """Histories of one kind, with their times in days."""

    ages: Ages
    history: History
    answered: Floats | None
    """The days since each response, where a season makes that matter."""
    offsets: Floats | None

    @cached_property
    def _distinct(self) -> tuple[_Group, Ints] | None:
        """The distinct histories and each row's index, where a late log's rows share integrals."""
        if self.answered is not None or not (
            self.ages.are_ranges and self.ages.is_unrecorded.any()
        ):
            return None
        _, *facts = vars(self.ages).values()
        offsets = () if self.offsets is None else self.offsets
        table = np.column_stack([*facts, *vars(self.history).values(), *offsets])
        rows = table.view(f"V{table.strides[0]}").ravel()
        _, chosen, places = np.unique(rows, return_index=True, return_inverse=True)
        if len(chosen) == len(places):
            return None
        ages, history = self.ages.take(chosen), self.history.take(chosen)
        return _Group(ages, history, None, self._offsets_of(chosen)), places

    def _offsets_of(self, rows: Ints | slice) -> Floats | None:
        return None if self.offsets is None else self.offsets[:, rows]

    def total(self, at: _Evaluation) -> LogValue:
        if self._distinct:
            group, places = self._distinct
            return group.total(at).take(places)
        answered = 0.0 if self.answered is None else self.answered
        weeks = partial(at.model.weeks_ago, at.params, answered=answered)
        ages, history, start = self.ages, self.history.timed(weeks), weeks(self.ages.low)

        def weighted(rows: Ints | slice, later: Floats | float) -> LogValue:
            T = start[rows] + later
            scored = at.score(history.take(rows), T, self._offsets_of(rows))
            rate = at.model.arrivals.rate(at.params, ages.take(rows), T, at.with_gradient)
            return scored if rate is None else scored * rate

        if not ages.are_ranges:
            return weighted(slice(None), 0.0)
        traits = at.model.process.traits(at.params)
        scale = np.median(traits.quickest_change) + start - weeks(ages.edge)
        if isinstance(traits.leaving, GammaRate) and ages.is_before_records.all():
            # Their age bears only on when they left, which was after their last purchase.
            quiet = history.last if isinstance(history, Tally | LastAt) else start
            scale = np.median(traits.leaving.quickest_change) + start - quiet
        return integrate(weighted, weeks(ages.high) - start, scale, at.digits)


def histories_of(customers: Customers, ages: Ages) -> Iterator[tuple[Ints, History]]:
    """Yield which of the ages allow each kind of history, and that history."""
    is_everyone = not ages.are_ranges and len(ages.rows) == len(customers)
    own = customers if is_everyone else customers.take(ages.rows)
    T, low, high, window = ages.middle, own.last_min, own.latest_max, own.counted_days
    is_first_counted = window > T
    fewest, most = own.count_min - is_first_counted, own.count_max - is_first_counted
    is_dated = low == high

    once = (own.repeat != 1) & (fewest <= 0) & (most >= 0) & ((low == T) | ((low < T) & (high > T)))
    again = (own.repeat != 0) & (low < T) & (most >= 0)
    is_before_window = (low >= window) & (fewest <= 0)
    is_tally = again & is_dated & (low < window) & (fewest == most) & (most >= 1)
    kinds: list[tuple[Bools, Callable[[Ints], History]]] = [
        (once, lambda at: Silent(np.where(again[at], low[at], np.inf))),
        (again & is_dated & (np.isinf(most) | is_before_window), lambda at: LastAt(low[at])),
        (again & ~is_dated & ~once, lambda at: Recent(high[at])),
        (is_tally, lambda at: Tally(most[at].astype(int), low[at], window[at])),
    ]
    for is_kind, build in kinds:
        if (chosen := np.flatnonzero(is_kind)).size:
            yield chosen, build(chosen)
