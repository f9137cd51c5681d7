"""Customers' answers as sums over regions, each weighted by the model's parts."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.data.customers import Customers
from surveyclv.errors import impossible_records
from surveyclv.model.grid.kernel import Kernel
from surveyclv.model.grid.nodes import node_counts
from surveyclv.model.grid.regions import Kind, Regions, regions_of
from surveyclv.model.grid.sorts import RateWeights, sorts_of
from surveyclv.model.grid.traits import Extent, StickyGrid, TraitGrid
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.model.processes.process import Traits
from surveyclv.model.terms import State, Terms
from surveyclv.numerics.batches import slices
from surveyclv.units import WEEK

_IN_CACHE = 400_000
# Numbers in one kernel, and in all that a sample keeps. Any beyond those are worked out again.
_KERNEL, _KEPT = 4_000_000, 40_000_000
# A stated pace pins a rate down about as well as this many counted purchases.
_PACE_AS_PURCHASES = 12


class _Batch(NamedTuple):
    kernel: Kernel
    entries: Ints
    cells: Ints
    """Each entry's cell, as an index within the kernel."""


class GridRecords:
    """The likelihood of any records, on a grid of traits. An entry is one region of one term.

    A cell is a region in a state, which entries share. A profile is a pair of rate offsets.
    """

    def __init__(
        self,
        model: Model,
        customers: Customers,
        weeks_ahead: float = 0.0,
        cuts: tuple[float, ...] = (),
        share: float = 1.0,
    ) -> None:
        """Find the regions of each record, with unknown ages also cut at `cuts`.

        `share` is these customers' share of their sample, and so of the memory for kernels.
        """
        self._model, self._most_kept = model, share * _KEPT
        terms = Terms.of(customers)
        for part in model.survey_parts:
            terms = part.terms(terms)
        last_cuts = tuple(cut for part in model.survey_parts for cut in part.last_cuts)
        regions, ages = regions_of(terms.record, model.arrivals.cuts(customers) + cuts, last_cuts)
        order = terms.row[ages.rows].argsort(kind="stable")
        regions, self._ages = regions.take(order), ages.take(order)
        term = self._ages.rows
        self._row, self._label = terms.row[term], terms.label[term]
        entries = np.bincount(self._row, minlength=len(customers))
        if not entries.all():
            raise impossible_records(customers.id[entries == 0])
        self._starts = entries.cumsum() - entries
        self._last_days = np.where(terms.state[term] >= State.BUYING, 0, regions.last_middle)

        self._regions, places = regions.distinct()
        cells, self._cell = np.unique(places * len(State) + terms.state[term], return_inverse=True)
        self._cells = np.divmod(cells, len(State))
        self._marks, self._sort = sorts_of(model, terms.take(term), regions, self._ages.middle)
        self._offsets, self._profile = customers.offsets, np.zeros(len(term), int)
        if self._offsets is not None:
            self._offsets, profiles = np.unique(self._offsets, axis=1, return_inverse=True)
            self._profile = profiles.ravel()[self._row]

        edges = np.where(np.isfinite(regions.most), regions.most, regions.fewest)
        purchases = edges[regions.is_counted].max(initial=0)
        purchases += _PACE_AS_PURCHASES * terms.record.has_pace.any()
        weeks = max(regions.first_high.max() / WEEK, 1)
        pace = np.inf if terms.record.has_pace.any() else _quickest_pace(regions)
        self.grids = StickyGrid(Extent(weeks, purchases, weeks_ahead, pace))
        self.cost = len(cells)
        self._kept: tuple[list[_Batch], list[Real]] | None = None

    def resolve(self, purchases: float) -> None:
        """Make later grids fine enough to tell apart so many further purchases."""
        extent = self.grids.extent
        self.grids = StickyGrid(replace(extent, purchases=extent.purchases + purchases))

    def grid_for(self, params: Params, digits: int) -> TraitGrid:
        """Return a grid that serves every draw and every profile."""
        ends = self._offsets
        if ends is not None:
            ends = np.stack([ends.min(axis=1), ends.max(axis=1)], axis=1)
        return self.grids.serving(self._traits(params, ends), digits)

    def mass(self, whole: Model, points: Floats, digits: int) -> Floats:
        """Return each record's chance, up to its frame's factor, as (draws, rows) (equation 6).

        The points are those of `whole`, which has at least the parts of this model.
        """
        grid = self.grid_for(whole.params(points), digits)
        mass = np.empty((len(points), len(self._starts)))
        for draws in whole.alike(points):
            mass[draws] = self.mass_on(grid, whole.params(points[draws]), keep=draws[0] == 0)
        return mass

    def mass_on(
        self, grid: TraitGrid, params: Params, keep: bool = True, of_rate: Real = 1.0
    ) -> Floats:
        """Return `mass` for draws that read records alike (equation 8). `keep` keeps the kernel.

        With `of_rate`, a column with a value for each rate, it is times that value's expectation.
        """
        rates, by_leaving = self._node_weights(params, grid)
        rates = replace(rates, shares=rates.shares * np.transpose(of_rate))
        totals = np.empty((by_leaving.shape[1], len(self._row)))
        for kernel, entries, cells in self._batches(grid, params, keep):
            chances, sorts = kernel.chances, self._sort[entries]
            if len(by_leaving) == 1:
                totals[:, entries] = rates.summed(chances, by_leaving[0], cells, sorts)
                continue
            size = grid.shape[0] * max(len(totals), grid.shape[1])
            for at in slices(len(entries), size, _IN_CACHE):
                own = self._profile[entries[at]]
                each = by_leaving[own] @ chances[cells[at]].swapaxes(1, 2)
                totals[:, entries[at]] = np.einsum(
                    "edr,edr->de", each, rates.of_all[own, ..., sorts[at]]
                )
        return np.add.reduceat(totals * self._entry_weights(params), self._starts, axis=1)

    def sum_active(
        self,
        grid: TraitGrid,
        params: Params,
        weights: Floats,
        measure: Callable[[Floats], Floats],
    ) -> Floats:
        """Return a linear `measure` of how many customers are active at each phase and node.

        They are weighted by `weights` times `mass`, with a row for each draw or, with one draw,
        for each group of customers. All must have one profile.
        """
        rates, leaving = self._node_weights(params, grid)
        by_rate, by_leaving = (
            np.broadcast_to(each, (len(weights), *each.shape[1:]))
            for (each,) in (rates.of_all, leaving)
        )
        by_entry, total = weights[:, self._row] * self._entry_weights(params), []
        for rows in slices(len(weights), grid.size, _KERNEL):
            active: Real = 0.0
            for kernel, entries, cells in self._batches(grid, params, keep=True):
                for sort in np.unique(self._sort[entries]):
                    own = self._sort[entries] == sort
                    used, places = np.unique(cells[own], return_inverse=True)
                    shares = np.zeros((len(used), len(by_entry[rows])))
                    np.add.at(shares, places, by_entry[rows, entries[own]].T)
                    theirs = kernel.still_active(used)
                    active += np.tensordot(shares.T, theirs, 1) * by_rate[rows, None, :, sort, None]
            total.append(measure(active * by_leaving[rows, None, None, :]))
        return np.concatenate(total)

    def each_active(
        self, grid: TraitGrid, params: Params, measure: Callable[[Floats], Floats]
    ) -> Floats:
        """Return a linear `measure` of each customer's active `mass` by phase and node."""
        rates, by_leaving = self._node_weights(params, grid)
        by_entry = rates.of_all[self._profile, 0, :, self._sort]
        by_entry *= np.reshape(self._entry_weights(params), (-1, 1))
        measured, order = [], []
        for kernel, entries, cells in self._batches(grid, params, keep=True):
            for at in slices(len(entries), grid.size):
                active = kernel.still_active(cells[at])
                active *= by_entry[entries[at], None, :, None]
                measured.append(measure(active * by_leaving[self._profile[entries[at]], :, None]))
            order.append(entries)
        in_order = np.concatenate(measured)[np.concatenate(order).argsort()]
        return np.add.reduceat(in_order, self._starts)

    def _batches(self, grid: TraitGrid, params: Params, keep: bool) -> Iterable[_Batch]:
        """Return the kernel in batches of bounded size."""
        parameters = self._model.parameters.values()
        moving = [params[each.name] for each in parameters if each.moves_records]
        if self._kept and self._kept[0][0].kernel.grid is grid and self._kept[1] == moving:
            return self._kept[0]
        size = grid.size * (grid.phases + 2) // grid.phases
        batches = self._worked_out(grid, params, size)
        if not keep or len(self._regions) * size > self._most_kept:
            return batches
        self._kept = list(batches), moving
        return self._kept[0]

    def _worked_out(self, grid: TraitGrid, params: Params, size: int) -> Iterator[_Batch]:
        model = self._model
        # Node counts that followed the parameters would put steps in the likelihood.
        counts = node_counts(self._regions.timed(lambda days, _: days / WEEK), grid)
        regions = self._regions.timed(lambda days, at: model.weeks_ago(params, days, at))
        if model.recall:
            window = np.where(np.isfinite(regions.window), self._regions.window, 1.0)
            stated, true = (
                each.weeks_ago(params, window, regions.answered)
                for each in (model, model.for_records())
            )
            regions = replace(
                regions, reach=np.where(np.isfinite(regions.window), true / stated, 1)
            )
        counted = math.prod(float(part.count_factor(params)) for part in model.recall)
        region, state = self._cells
        for some in slices(len(regions), size, _KERNEL):
            first, last = np.searchsorted(region, [some.start, some.stop])
            cells = region[first:last] - some.start, state[first:last]
            own = counts[0][some], counts[1][some]
            entries = np.flatnonzero((first <= self._cell) & (self._cell < last))
            kernel = Kernel.of(regions.take(some), own, grid, counted, *cells)
            yield _Batch(kernel, entries, self._cell[entries] - first)

    def _node_weights(self, params: Params, grid: TraitGrid) -> tuple[RateWeights, Floats]:
        """Return the weights of rates, and those of leaving as (profiles, draws, ways)."""
        weights = grid.weights(self._traits(params, self._offsets))
        buying, leaving = (each.reshape(-1, *each.shape[-2:]) for each in weights)
        factors = [
            (part.rate_weight(params, grid.rate[:, 0], marks), places)
            for part, marks, places in self._marks
        ]
        return RateWeights(buying, factors), leaving

    def _traits(self, params: Params, offsets: Floats | None) -> Traits:
        process = self._model.process
        by_profile = None if offsets is None else offsets[..., None, None]
        return process.traits(process.shifted(params, by_profile))

    def _entry_weights(self, params: Params) -> Real:
        ages = self._ages
        T = self._model.weeks_ago(params, np.array([ages.low, ages.high])).mean(axis=0)
        rate = self._model.arrivals.rate(params, ages, T)
        weight = 1.0 if rate is None else np.exp(rate.log)
        for part in self._model.survey_parts:
            weight = weight * part.weight(params, self._label, self._last_days)
        return weight


def _quickest_pace(regions: Regions) -> float:
    """Return twice the highest weekly pace that a record implies, to leave room for seasons."""
    again = regions.take((regions.kind == Kind.AGAIN) & regions.is_counted)
    days = np.minimum(again.window, again.first_low) - again.last_high
    if not len(again) or days.min() <= 0:
        return np.inf
    return float(2 * WEEK * np.max(again.fewest / days))
