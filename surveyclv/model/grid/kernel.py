"""The chance of each region for a customer at each node of the grid.

A history is the density of its last purchase, times the chance of no purchase since. Given the
traits, what follows a purchase owes nothing to what came before it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.model.grid.nodes import Nodes, nodes_of
from surveyclv.model.grid.regions import Kind, Regions
from surveyclv.model.grid.traits import Cycle, TraitGrid
from surveyclv.model.terms import State
from surveyclv.numerics import poisson
from surveyclv.numerics.batches import slices

_BLOCK, _IN_CACHE = 600_000, 60_000
_LAST = slice(-1, None)


@dataclass(frozen=True, eq=False)
class Kernel:
    """The chance of each cell, which is a region in a state, at each node of the grid."""

    grid: TraitGrid
    region: Ints
    state: Ints
    active: Floats
    """Each region's chance jointly with being active, as (regions, phases, rates, ways)."""
    gone: Floats

    @classmethod
    def of(
        cls,
        regions: Regions,
        counts: tuple[Ints, Ints],
        grid: TraitGrid,
        counted: float,
        region: Ints,
        state: Ints,
    ) -> Kernel:
        """Return the kernel of `regions`, in weeks. `counted` is the factor of any miscount."""
        active = np.empty((len(regions), grid.phases, *grid.shape))
        gone = np.empty((len(regions), *grid.shape))
        sizes = counts[0] * counts[1]
        size_of_node = grid.phases * grid.shape[0] * len(grid.exit)
        for kind in np.unique(regions.kind):
            chosen = np.flatnonzero(regions.kind == kind)
            chosen = chosen[sizes[chosen].argsort(kind="stable")]
            blocks = (sizes[chosen] * size_of_node + grid.size).cumsum() // _BLOCK
            for rows in np.split(chosen, np.flatnonzero(np.diff(blocks)) + 1):
                own = regions.take(rows)
                nodes = nodes_of(own, (counts[0][rows], counts[1][rows]), grid)
                for k, share, phases in grid.cycles:
                    theirs = replace(nodes, weight=share * nodes.weight)
                    active[rows, phases], left = _integrated(
                        own, theirs, sizes[rows], grid, k, counted
                    )
                    gone[rows] = gone[rows] + left if phases.start else left
        return cls(grid, region, state, active, gone)

    @cached_property
    def chances(self) -> Floats:
        """The chance of each cell."""
        chances = np.empty((len(self.region), *self.grid.shape))
        for state in np.unique(self.state):
            (cells,) = np.nonzero(self.state == state)
            for some in slices(len(cells), self.grid.size, _IN_CACHE):
                chances[cells[some]] = self._in_state(self.region[cells[some]], State(state))
        return chances

    def _in_state(self, regions: Ints, state: State) -> Floats:
        """Return the chance of some regions, jointly with a state."""
        if state == State.GONE:
            return self.gone[regions]
        if state == State.BUYING:
            return reduce(np.add, (self._buying(regions, cycle) for cycle in self.grid.cycles))
        active = reduce(np.add, self.active[regions].swapaxes(0, 1))
        return active if state == State.ACTIVE else active + self.gone[regions]

    def still_active(self, cells: Ints) -> Floats:
        """Return the chance of some cells jointly with being a customer just afterwards."""
        region, state = self.region[cells], self.state[cells]
        active, is_buying = self.active[region], state == State.BUYING
        active[is_buying | (state == State.GONE)] = 0
        for cycle in self.grid.cycles:
            stayed = self._buying(region[is_buying], cycle) * (1 - self.grid.exit)
            active[is_buying, cycle.phases.start] = stayed
        return active

    def _buying(self, regions: Ints, cycle: Cycle) -> Floats:
        """Return the rate at which one cycle's customers in these regions are buying just now."""
        return self.active[regions, cycle.phases.stop - 1] * (cycle.k * self.grid.rate)


def _integrated(
    regions: Regions, nodes: Nodes, sizes: Ints, grid: TraitGrid, k: int, counted: float
) -> tuple[Floats, Floats]:
    """Return `active` and `gone` for regions of one kind."""
    T, R, weight = (x[:, None, None] for x in (nodes.T, nodes.R, nodes.weight))
    events = k * grid.rate
    if regions.kind[0] == Kind.ANYONE:
        phases = weight * poisson.remainders(events * T, k)
        active = _summed(phases, np.exp(-grid.decay * T) * grid.stays, sizes)
        everyone = np.bincount(nodes.region, nodes.weight)[:, None, None]
        return active, np.maximum(everyone - active.sum(axis=1), 0)

    is_again = regions.kind[0] == Kind.AGAIN
    last = (
        weight * _density(regions.take(nodes.region), nodes, grid, k, counted)
        if is_again
        else weight
    )
    survived = np.exp(-grid.decay * (T - R))
    reached = _summed((last + 0 * events)[None], survived, sizes)[:, 0]
    silent = np.empty((k, *np.broadcast_shapes(last.shape, events.shape)))
    silent[0] = last * np.exp(-events * R)
    for phase in range(1, k):
        silent[phase] = silent[phase - 1] * (events * R / phase)
    active = _summed(silent, survived * (np.exp(-grid.hazard * R) * grid.stays), sizes)
    if is_again and grid.exit.any():
        return active * (1 - grid.exit), grid.exit * reached

    # They are gone if they never buy again, unless that leaving is still to come.
    to_go = np.arange(k, 0, -1)[:, None, None]
    never = -np.expm1(-to_go * np.log1p(grid.hazard / events))
    reached *= never[0]
    reached -= np.einsum("rpij,pij->rij", active, never)
    return active, np.maximum(reached, 0, out=reached)


def _density(regions: Regions, nodes: Nodes, grid: TraitGrid, k: int, counted: float) -> Floats:
    """Return the density of a purchase R ago with the count in its band, for one who stayed."""
    events = k * grid.rate
    age = (nodes.T - nodes.R)[:, None, None]
    density = events * poisson.remainders(events * age, k, _LAST)[0]
    if not regions.is_counted.any():
        return density
    density = density + 0 * grid.exit
    watched = np.minimum(regions.window, nodes.T) - nodes.R
    widths = np.where(regions.is_counted, regions.most - regions.fewest + 1, 0)
    if (rows := regions.entered > 0).any():
        widths[rows] = 0
        wait = (regions.window - regions.entered)[rows, None, None]
        rest, kept = watched[rows, None, None] - wait, events * (1 - grid.exit)
        phases = poisson.remainders(events * (age[rows] - wait - rest), k)
        first = sum(phases[j] * poisson.probability(k - 1 - j, kept * wait) for j in range(k))
        others = poisson.probability(k * regions.fewest[rows, None, None] - k - 1, kept * rest)
        density[rows] = events * first * kept * others
    for width in np.unique(widths[widths > 0]):
        rows = widths == width
        inside = watched[rows, None, None]
        # Older customers' windows are alike, so many nodes share the costly sums.
        covered = (watched * regions.reach)[rows]
        spans, places = np.unique(covered + 1j * regions.fewest[rows], return_inverse=True)
        within = events * (1 - grid.exit) * spans.real[:, None, None]
        if counted != 1:
            # The last purchase is counted too often as well, and the others must make that up.
            within = within * counted ** (1 + k / (k + within))
        chances = poisson.between(k * (spans.imag - 1), k * width, within, k)[:, places]
        if k > 1:
            # Whoever enters the window j events past a purchase needs j fewer to reach the count.
            before = events * np.maximum(age[rows] - inside, 0)
            chances = np.einsum("k...,k...->...", chances[::-1], poisson.remainders(before, k))[
                None
            ]
            is_off = counted != 1 or (regions.reach != 1).any()
            whole = poisson.remainders(before + within[places], k, _LAST)[0] if is_off else None
            chances /= np.maximum(density[rows] / events if whole is None else whole, 1e-300)
        density[rows] *= chances[0]
    return density


def _summed(by_rate: Floats, by_leaving: Floats, sizes: Ints) -> Floats:
    """Return the sum of `by_rate` × `by_leaving` over each region, as (regions, phases, …).

    The factors are (phases, nodes, …) and (nodes, …). Regions of one size come together.
    """
    phases, _, rates, _ = by_rate.shape
    is_separable = by_rate.shape[-1] == 1 and by_leaving.shape[-2] == 1
    parts, start = [], 0
    for size, count in zip(*np.unique(sizes, return_counts=True), strict=True):
        nodes, start = slice(start, start + size * count), start + size * count
        left = by_rate[:, nodes].reshape(phases, count, size, rates, -1)
        right = by_leaving[nodes].reshape(count, size, -1, by_leaving.shape[-1])
        if is_separable:
            parts.append(left[..., 0].transpose(1, 0, 3, 2) @ right[:, None, :, 0])
        else:
            parts.append(np.einsum("prnij,rnij->rpij", left, right))
    return np.concatenate(parts) if parts[1:] else parts[0]
