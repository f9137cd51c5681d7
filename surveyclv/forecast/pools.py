"""The forecast for a few pools of like records, at many times and many draws.

It is too costly for every record, so it gives only a pattern: how a total of scores is spread over
time, and how much each draw changes it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Customers, Recruited
from surveyclv.data.distinct import distinct
from surveyclv.forecast.scores import as_if_new
from surveyclv.model.exact.records import is_exact
from surveyclv.model.exact.tallies import Tallies, is_tallied
from surveyclv.model.grid.records import GridRecords
from surveyclv.model.grid.traits import FURTHEST, TraitGrid
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.periods.records import PeriodRecords
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.processes.process import Span
from surveyclv.model.processes.regular import RegularParetoNBD
from surveyclv.model.records import any_records, needs_frame
from surveyclv.model.response.frame import frame_of
from surveyclv.numerics.batches import slices
from surveyclv.units import WEEK, YEAR

_Records: TypeAlias = Tallies | GridRecords | PeriodRecords
_TALLY_DIGITS = 4
# About how many numbers the integrals of one history take.
_NODES = 20


class Pattern(NamedTuple):
    """The average customer's purchases and chance of being active. Points are columns."""

    by_period: Floats
    p_alive: Floats


class Pools:
    """Records that stand for a population, each weighed against how readily it answers."""

    def __init__(
        self, whole: Model, customers: Customers, digits: int, is_sample: bool = True
    ) -> None:
        """Pool `customers`, who are the population itself unless `is_sample`."""
        self._whole, self.customers, self._digits = whole, customers, digits
        self._sampling = whole.for_records() if is_exact(customers).all() else whole
        self.model = replace(self._sampling, response=())
        """The model of the population, in which everyone is as likely to answer."""
        if not is_sample:
            self._sampling = self.model
        self._are_tallies = isinstance(whole.process, ParetoNBD) and bool(
            is_tallied(customers).all()
        )
        self._everyone = self._sampled = self._records(self.model, customers)
        self._latest: tuple[Floats, Floats] | None = None
        if self._sampling.response:
            self._sampled = self._records(self._sampling, customers)

    @property
    def are_fair(self) -> bool:
        return self._sampled is self._everyone

    def pattern(
        self, points: Floats, weights: Floats, edges: Floats, has_waves: bool = True
    ) -> Pattern:
        """Return the purchases between `edges` days from now. `weights` have a row for each point.

        Regular buying comes in waves about a steady rate. For tallies those are too slow to work
        out at every point, and all share the first one's.
        """
        weights = np.broadcast_to(weights, (len(points), len(self.customers)))
        so_far = self._sums(points, weights, edges)
        by_period = np.diff(so_far[:, 1:]).clip(0).T
        if has_waves and self._are_tallies and isinstance(self._whole.process, RegularParetoNBD):
            with_waves = np.diff(self._sums(points[:1], weights[:1], edges, has_waves=True)[0, 1:])
            by_period *= (with_waves.clip(0) / np.maximum(by_period[:, 0], 1e-300))[:, None].clip(
                0, 1e3
            )
        return Pattern(by_period, np.minimum(so_far[:, 0], 1))

    def standing(self, points: Floats) -> Floats:
        """Return how many of the population each record stands for, at a point or rows of them."""
        shape = (*points.shape[:-1], len(self.customers))
        if self.are_fair:
            return np.ones(shape)
        everyone, sampled = (
            self._log_mass(r, np.atleast_2d(points)) for r in (self._everyone, self._sampled)
        )
        return np.exp(everyone - sampled).reshape(shape)

    def log_likelihood(self, points: Floats) -> Floats:
        """Return each record's log-likelihood, as (points, customers)."""
        if not needs_frame(self._sampling, self.customers).any():
            return self._sampled_mass(points)
        frames, places = distinct(frame_of(self.customers, self._whole.arrivals))
        of_frames = self._log_mass(self._records(self._sampling, frames), points)
        return self._sampled_mass(points) - of_frames[:, places]

    def ever_bought(self, points: Floats, weights: Floats) -> Floats:
        """Return everyone who ever bought, for each one whom these customers stand for."""
        frames, places = distinct(frame_of(self.customers, self._whole.arrivals))
        if np.isinf(frames.screened_days).all() and frames.design.is_from_list:
            return np.ones(len(points))
        anyone = frames.changed(screened_days=np.inf, recruited=Recruited.LIST)
        eligible = self._mass(frames, points, self.model)
        sampled = eligible if self.are_fair else self._mass(frames, points, self._sampling)
        shares = weights / sampled[:, places]
        everyone = shares * self._mass(anyone, points, self.model)[:, places]
        return everyone.sum(axis=1) / (shares * eligible[:, places]).sum(axis=1)

    def unseen_purchases(self, point: Floats, edges: Floats) -> Floats | None:
        """Return the purchases between `edges` days by those whom a screen hides, for each seen."""
        frames, _ = distinct(frame_of(self.customers, self._whole.arrivals))
        may_hide = (frames.screened_days < frames.first_max) & (frames.recruited == Recruited.LIST)
        if not may_hide.any():
            return None
        seen, points = frames.take(may_hide), point[None]
        hidden = seen.changed(
            first_min=np.maximum(seen.first_min, seen.screened_days),
            last_min=seen.screened_days,
            screened_days=np.inf,
        )
        (of_hidden,), (of_seen,) = (self._mass(each, points, self.model) for each in (hidden, seen))
        weight = seen.weight * of_hidden / np.maximum(of_seen, 1e-300) + 1e-100
        pools = Pools(self._whole, hidden, self._digits, is_sample=False)
        each = pools.pattern(points, weight[None], edges).by_period[:, 0]
        return each * weight.sum() / frames.weight.sum()

    def chance_of_being_new(self, points: Floats) -> Floats:
        """Return each late-log record's chance of being a new customer, as (points, customers)."""
        as_new = self._records(self._sampling, as_if_new(self._whole, self.customers))
        return np.exp(self._log_mass(as_new, points) - self._sampled_mass(points)).clip(max=1)

    def share_buying(self, points: Floats, weights: Floats) -> Floats:
        """Return the buyers in the last 12 months, for each one whom these customers stand for."""
        own = self.customers
        if (own.screened_days < YEAR).any() or not own.design.is_from_list:
            own = frame_of(own, self._whole.arrivals)
            recent = own.changed(screened_days=YEAR, recruited=Recruited.LIST)
        else:
            recent = own.changed(screened_days=np.minimum(own.screened_days, YEAR))
        may_be = recent.is_possible & recent.has_possible_count
        if not may_be.any():
            return np.zeros(len(points))
        shares = weights / self._mass(own, points, self._sampling)
        buyers = shares[:, may_be] * self._mass(recent.take(may_be), points, self.model)
        return buyers.sum(axis=1) / (shares * self._mass(own, points, self.model)).sum(axis=1)

    def _sums(
        self, points: Floats, weights: Floats, edges: Floats, has_waves: bool = False
    ) -> Floats:
        """Return the share who are active and then their purchases by each edge, for each point."""
        sampled = self._sampled_mass(points)
        everyone = sampled if self.are_fair else self._log_mass(self._everyone, points)
        standing = (weights * np.exp(everyone - sampled)).sum(axis=1, keepdims=True)
        logs, records = np.log(weights / standing + 1e-300) - sampled, self._everyone
        if isinstance(records, PeriodRecords):
            return records.pattern(self._whole, points, np.exp(logs + everyone), edges)
        found = np.empty((len(points), 1 + len(edges)))
        grid = self._grid(points)
        for draws, params in self._batches(points):
            weeks = self._whole.clock.elapsed(params, edges) / WEEK
            if isinstance(records, Tallies):
                found[draws] = _of_tallies(records, params, logs[draws], weeks, has_waves)
            else:
                assert grid
                measure = partial(_on_the_grid, grid, weeks)
                found[draws] = records.sum_active(grid, params, np.exp(logs[draws]), measure)
        return found

    def _records(self, model: Model, customers: Customers) -> _Records:
        if isinstance(model.process, PeriodProcess):
            return PeriodRecords(model, customers)
        return (
            Tallies(model, customers)
            if self._are_tallies
            else GridRecords(model, customers, FURTHEST)
        )

    def _grid(self, points: Floats) -> TraitGrid | None:
        if not isinstance(self._everyone, GridRecords):
            return None
        return self._everyone.grid_for(self._whole.params(points), self._digits)

    def _sampled_mass(self, points: Floats) -> Floats:
        """Return the sampled records' `_log_mass`, which is kept for the next call."""
        if self._latest is None or self._latest[0] is not points:
            self._latest = points, self._log_mass(self._sampled, points)
        return self._latest[1]

    def _log_mass(self, records: _Records, points: Floats) -> Floats:
        if not isinstance(records, Tallies):
            return np.log(np.maximum(records.mass(self._whole, points, self._digits), 1e-300))
        parts = [
            (draws, np.atleast_2d(records.total("likelihood", params, _TALLY_DIGITS).log))
            for draws, params in self._batches(points)
        ]
        rows, logs = map(np.concatenate, zip(*parts, strict=True))
        return logs[rows.argsort()]

    def _mass(self, customers: Customers, points: Floats, model: Model) -> Floats:
        return any_records(model, customers).mass(self._whole, points, self._digits)

    def _batches(self, points: Floats) -> Iterator[tuple[Ints, Params]]:
        size = _NODES * self._everyone.cost if isinstance(self._everyone, Tallies) else 1
        for alike in self._whole.alike(points):
            for some in slices(len(alike), size):
                yield alike[some], self._whole.params(points[alike[some]])


def _on_the_grid(grid: TraitGrid, weeks: Floats, active: Floats) -> Floats:
    return np.column_stack([active.sum(axis=(1, 2, 3)), grid.purchases(active, weeks)])


def _of_tallies(
    records: Tallies, params: Params, log_weights: Floats, weeks: Floats, has_waves: bool
) -> Floats:
    active = np.exp(records.total("active", params, _TALLY_DIGITS).log + log_weights).sum(axis=1)
    if has_waves:
        logs = records.total([Span(each) for each in weeks], params, _TALLY_DIGITS).log
        return np.append(active, np.exp(logs + log_weights).sum(axis=1))
    return np.column_stack(
        [active, records.steady_purchases(params, log_weights, weeks, _TALLY_DIGITS)]
    )
