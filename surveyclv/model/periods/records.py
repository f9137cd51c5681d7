"""The chance of each record of periods, and what is to be expected after it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import binom

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.data.customers import Customers, Recruited
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.model.periods.lives import lives_of
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.periods.sums import Sums
from surveyclv.model.processes.process import Span
from surveyclv.numerics.batches import slices
from surveyclv.units import WEEK

_IN_CACHE = 400_000
# A pattern takes each of so many periods ahead, and then ever fewer.
_EVERY_PERIOD, _WIDENING = 60, 1.3


class PeriodRecords:
    """The likelihood of customers `in_whole_periods`, or their frames. It is 0 if impossible."""

    def __init__(self, model: Model, customers: Customers) -> None:
        assert isinstance(model.process, PeriodProcess)
        self._model, self._process, self._customers = model, model.process, customers
        self._kept: dict[tuple[object, ...], Sums] = {}

    def mass(self, whole: Model, points: Floats, digits: int = 0) -> Floats:
        """Return the chance of each record up to a factor that its frame shares, as (draws, rows).

        The points are those of `whole`, which has at least the parts of this model.
        """
        mass = np.empty((len(points), len(self._customers)))
        for draws, params in self._batches(whole, points):
            mass[draws] = self.mass_at(params).T
        return mass

    def mass_at(self, params: Params) -> Floats:
        """Return `mass` for draws that read records alike, as (rows, draws)."""
        sums = self._sums(params)
        return sums.total(params, sums.buying(params), sums.staying(params))

    def p_alive(self, params: Params) -> Floats:
        """Return the chance of being a customer: now under a contract, or else next period."""
        if self._process.is_contract:
            return self._lasting(params, 0) * (1 - self._customers.notice[:, None])
        return self._lasting(params, 1)

    def purchases(self, params: Params, spans: Sequence[Span]) -> Floats:
        """Return each customer's expected purchases at one point, as (spans, customers)."""
        sums, (periods, weights) = self._sums(params, True), self._process.counted(spans)
        ahead = np.empty((len(sums.began), len(spans)))
        for some in slices(len(ahead), len(periods)):
            own, age = sums.of_cells(params, some), sums.began[some]
            later, now = (self._process.log_staying(own, age + k) for k in (periods[:, None], 0))
            ahead[some] = np.exp(later - now).T @ weights
        joint = sums.total(params, sums.buying(params, 1), sums.staying(params) * ahead)
        return (joint * self._given_record(params)).T

    def at_least(self, params: Params, counts: Ints, weeks: float) -> Floats:
        """Return the chance of at least each count in so many weeks, as (customers, counts).

        It is the chance that the purchase with that number comes in time.
        """
        sums, (periods, weights) = self._sums(params, True), self._process.counted([Span(weeks)])
        own, staying = sums.of_cells(params), sums.staying(params)
        found: Floats = np.zeros((len(self._customers), len(counts)))
        now = self._process.log_staying(own, sums.began)
        for period, (weight,) in zip(periods, weights, strict=True):
            lasts = np.exp(self._process.log_staying(own, sums.began + period) - now)
            missed = np.maximum(period - counts, 0)
            buying = sums.buying(params, counts[:, None], missed[:, None])
            orders = weight * binom(period - 1, counts - 1) * (counts <= period)
            found += sums.total(params, buying * orders, staying * lasts[:, None])
        return found * self._given_record(params)

    def pattern(self, whole: Model, points: Floats, weights: Floats, edges: Floats) -> Floats:
        """Return the share active, then the purchases by each of some days, for each point.

        They are sums over the customers, whose `weights` have a row for each point.
        """
        days, found = self._process.days, np.zeros((len(points), 1 + len(edges)))
        periods, between = _some_periods(np.ceil((edges[:-1] + edges[1:]) / 2 / days))
        for draws, params in self._batches(whole, points):
            weight = weights[draws].T
            rates = np.exp(np.log(self._rates(params, weight, periods) + 1e-300) @ between)
            found[draws, 0] = (weight * self.p_alive(params)).sum(axis=0)
            found[draws, 2:] = np.cumsum(rates * np.diff(edges) / days, axis=1)
        return found

    def _rates(self, params: Params, weights: Floats, periods: Floats) -> Floats:
        """Return the customers' weighted purchases in each of some periods, as (draws, periods)."""
        sums, weights = self._sums(params, True), weights * self._given_record(params)
        by_cell = sums.by_cell(params, sums.buying(params, 1), weights) * sums.staying(params)
        ages, places = np.unique(sums.began + np.r_[0, periods][:, None], return_inverse=True)
        by_age = np.atleast_2d(self._process.log_staying(params, ages)).T
        logs = by_age[places.reshape(1 + len(periods), -1)]
        return (np.exp(logs[1:] - logs[0]) * by_cell).sum(axis=1).T

    def _lasting(self, params: Params, periods: int) -> Floats:
        """Return each customer's chance of being active now (`periods` 0) or next period (1)."""
        sums = self._sums(params, True)
        leaving = np.atleast_2d(self._process.chance_of_leaving(sums.of_cells(params), sums.began))
        staying = sums.staying(params) * (1 - periods * leaving.T)
        return sums.total(params, sums.buying(params), staying) / (self.mass_at(params) + 1e-300)

    def _given_record(self, params: Params) -> Floats:
        """Return the factor that conditions a joint chance of record and purchase on the record.

        Notice is no part of a fit, since only some leavers give it. It shares out the renewals.
        """
        notice, given = self._customers.notice[:, None], 1 / (self.mass_at(params) + 1e-300)
        if not (notice.any() or self._process.noticed):
            return given
        without = 1 - self._process.noticed * (1 - self._lasting(params, 1))
        return given * (1 - notice) / (without + 1e-300)

    def _batches(self, whole: Model, points: Floats) -> Iterator[tuple[Ints, Params]]:
        for alike in whole.alike(points):
            cost = self._sums(whole.params(points[alike[:1]])).cost
            for some in slices(len(alike), cost, _IN_CACHE):
                yield alike[some], whole.params(points[alike[some]])

    def _sums(self, params: Params, are_active: bool = False) -> Sums:
        """Return the sums over all lives, or over those that have not ended."""
        model, parameters = self._model, self._model.parameters.values()
        key = (are_active, *(params[each.name] for each in parameters if each.moves_records))
        if key not in self._kept:

            def periods(days: Real) -> Floats:
                weeks = model.weeks_ago(params, np.asarray(days))
                return (weeks * WEEK / self._process.days).round(9)

            own = self._customers
            is_free = ~(own.has_last | own.has_count | np.isfinite(own.screened_days))
            is_free &= (own.recruited == Recruited.LIST) & (not (are_active or model.response))
            lives = lives_of(own, periods, self._process.is_contract, is_free)
            if are_active:
                lives = lives.take(lives.left == 0)
            self._kept = dict([*self._kept.items()][-5:])
            self._kept[key] = Sums(model, self._customers, lives)
        return self._kept[key]


def _some_periods(due: Floats) -> tuple[Floats, Floats]:
    """Return the periods to work out, and the matrix that interpolates from them to those due."""
    steps = np.arange(np.log(max(due.max() / _EVERY_PERIOD, 1)) / np.log(_WIDENING) + 1)
    periods = np.unique(np.r_[due[due < _EVERY_PERIOD], _EVERY_PERIOD * _WIDENING**steps].round())
    between = [np.interp(np.log(due), np.log(periods), each) for each in np.eye(len(periods))]
    return periods, np.array(between)
