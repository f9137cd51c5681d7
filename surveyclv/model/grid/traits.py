"""The grid of purchase rates and ways of leaving, and what a customer at each node goes on to buy.

Arrays over the grid end in (rates, ways of leaving). Before those may come the phase: how many of
the k events between two purchases have passed. With two values of k, their phases are end to end.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.special import gammainc

from surveyclv.arrays import Floats, Ints
from surveyclv.model.distributions import BetaChance, GammaRate
from surveyclv.model.processes.process import Traits
from surveyclv.numerics.batches import slices
from surveyclv.numerics.poisson import remainders, roots_of_unity
from surveyclv.numerics.trapezoid import Trapezoid

FURTHEST = 5200.0
"""Weeks after which discounting leaves next to nothing, so no slower leaving need be resolved."""
_IN_CACHE = 100_000
_AT_ONCE = 1e30
"""The weekly rate of leaving that stands for leaving straight after a first purchase."""


@dataclass(frozen=True)
class Extent:
    """What a grid must resolve."""

    weeks: float
    """The most weeks for which anyone is followed."""
    purchases: float = 0.0
    """The most purchases that any record counts."""
    ahead: float = 0.0
    """The weeks that are forecast."""
    pace: float = math.inf
    """The most purchases a week that any record shows."""


class Cycle(NamedTuple):
    """The customers for whom a purchase is every k-th event."""

    k: int
    share: float
    phases: slice


@dataclass(frozen=True, eq=False)
class TraitGrid:
    traits: Traits
    """The traits that the grid was made for. It serves any others that it `covers`."""
    buying_rule: Trapezoid
    leaving_rule: Trapezoid
    quickest_change: float
    digits: int

    @classmethod
    def of(cls, traits: Traits, extent: Extent, digits: int) -> TraitGrid:
        k = math.ceil(traits.regularity)
        events, longest = k * (extent.purchases + 1), max(extent.weeks, extent.ahead)
        if isinstance(traits.leaving, GammaRate):
            # How long these customers stay owes nothing to how often they buy.
            buying = traits.buying.rule(events, k * extent.weeks, digits, extent.pace)
            leaving = traits.leaving.rule(1, longest, digits)
        else:
            buying = traits.buying.rule(events, k * longest, digits, extent.pace)
            busiest = extent.purchases + np.exp(buying.highest) * longest
            power = float(np.max(traits.buying.shape)) + 2 * events
            leaving = traits.leaving.rule(busiest, power, digits)
        return cls(traits, buying, leaving, float(np.min(traits.quickest_change)), digits)

    def covers(self, other: TraitGrid) -> bool:
        return (
            self.digits == other.digits
            and self.quickest_change <= other.quickest_change
            and self.buying_rule.covers(other.buying_rule)
            and self.leaving_rule.covers(other.leaving_rule)
        )

    def with_margin(self) -> TraitGrid:
        return replace(
            self,
            buying_rule=self.buying_rule.with_margin(),
            leaving_rule=self.leaving_rule.with_margin(),
            quickest_change=self.quickest_change / 1.5,
        )

    @cached_property
    def cycles(self) -> list[Cycle]:
        ends = accumulate(k for k, _ in self.traits.cycles)
        return [
            Cycle(k, share, slice(end - k, end))
            for (k, share), end in zip(self.traits.cycles, ends, strict=True)
        ]

    @property
    def phases(self) -> int:
        return self.cycles[-1].phases.stop

    @property
    def size(self) -> int:
        """The number of nodes, over all phases."""
        return self.phases * math.prod(self.shape)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rate), len(self.hazard)

    @cached_property
    def rate(self) -> Floats:
        """λ, as a column."""
        return self.traits.buying.nodes(self.buying_rule)[:, None]

    @cached_property
    def hazard(self) -> Floats:
        """μ, as a row. Any who leave straight after their first purchase come last."""
        nodes = self.traits.leaving.nodes(self.leaving_rule)
        return self._with_one_time(nodes * isinstance(self.traits.leaving, GammaRate), _AT_ONCE)

    @cached_property
    def exit(self) -> Floats:
        """p, as a row, or one 0 where nobody leaves at a purchase."""
        if isinstance(self.traits.leaving, BetaChance):
            return self._with_one_time(self.traits.leaving.nodes(self.leaving_rule), 0.0)
        return np.zeros(1)

    @cached_property
    def stays(self) -> Floats:
        """For each way of leaving: 1 if such customers stay past their first purchase, else 0."""
        return 1.0 * (self.hazard < _AT_ONCE)

    @cached_property
    def decay(self) -> Floats:
        """The rate at which customers leave, by either way."""
        return self.hazard + self.rate * self.exit if self.exit.any() else self.hazard[None]

    def weights(self, traits: Traits) -> tuple[Floats, Floats]:
        """Return the share of customers at each rate and at each way of leaving, by draw."""
        buying = np.atleast_2d(traits.buying.weights(self.buying_rule))
        leaving = np.atleast_2d(traits.leaving.weights(self.leaving_rule))
        if traits.one_time is not None:
            share = traits.one_time + np.zeros((*leaving.shape[:-1], 1))
            leaving = np.concatenate([leaving * (1 - share), share], axis=-1)
        return buying, leaving

    def repeats(self, traits: Traits, weeks: Floats) -> Floats:
        """Return a new customer's repeat purchases by each age, as (draws, ages)."""
        if self.phases == len(self.decay) == 1:
            # How long they stay owes nothing to how often they buy.
            stayed = self._over_newcomers(
                traits, weeks, lambda spans: -np.expm1(-spans * self.decay) / self.decay
            )
            return self.weights(traits)[0] @ self.rate * stayed

        def at(spans: Floats) -> Floats:
            total = self.rate * -np.expm1(-spans * self.decay) / self.decay
            for weight, turning in self._newcomers_waves():
                z = turning + self.decay
                left = np.exp(-spans * turning) * np.exp(-spans * self.decay)
                total += (weight * (1 - left) / z).real
            return total

        return self._over_newcomers(traits, weeks, at)

    def _newcomers_waves(self) -> Iterator[tuple[Floats, Floats]]:
        """Yield each oscillation in newcomers' renewal density: its size and complex decay rate."""
        for k, share, _ in self.cycles:
            for root, multiple in zip(*roots_of_unity(k), strict=True):
                yield share * multiple * root * self.rate, k * self.rate * (1 - root)

    def retention(self, traits: Traits, weeks: Floats) -> Floats:
        """Return the share of new customers still active at each age, as (draws, ages)."""
        return self._over_newcomers(traits, weeks, lambda spans: np.exp(-spans * self.decay))

    def buying_again(self, traits: Traits, weeks: float) -> Floats:
        """Return the share of new customers who buy again within `weeks`, for each draw."""
        (chances,) = self.at_least(np.ones(1, int), weeks)
        first = sum(share * chances[phases.start] for _, share, phases in self.cycles)
        return self._over_newcomers(traits, np.ones(1), lambda _: np.array([first]))[:, 0]

    def _over_newcomers(
        self, traits: Traits, weeks: Floats, at: Callable[[Floats], Floats]
    ) -> Floats:
        """Return the mean over the nodes of a function of age, as (draws, ages)."""
        buying, leaving = self.weights(traits)
        leaving, found = leaving * self.stays, np.empty((len(buying), len(weeks)))
        for times in slices(len(weeks), math.prod(self.shape), _IN_CACHE):
            values = at(weeks[times, None, None])
            if values.shape[1] == 1:
                found[:, times] = leaving @ values[:, 0].T
            else:
                found[:, times] = np.einsum("tdl,dl->dt", buying @ values, leaving)
        return found

    def purchases(self, active: Floats, weeks: Floats, discount: float = 0.0) -> Floats:
        """Return the purchases by each of `weeks`, as (groups, times).

        `active` holds how many of each group are at each phase and node.
        """
        total = self._steady_purchases(active.sum(axis=1), weeks, discount)
        for k, _, phases in self.cycles:
            total += self._waves(active[:, phases], weeks, discount) if k > 1 else 0
        return np.maximum(total, 0)

    def _steady_purchases(self, active: Floats, weeks: Floats, discount: float = 0.0) -> Floats:
        """Return `purchases` for customers at a random phase, from how many are at each node."""
        z = self.decay + discount
        rates = self.rate.T @ active if len(z) == 1 else active * self.rate
        spans = (weeks[times, None] for times in slices(len(weeks), z.size))
        return np.hstack([_flat(rates) @ (-np.expm1(-t * z.ravel()) / z.ravel()).T for t in spans])

    def _waves(self, active: Floats, weeks: Floats, discount: float) -> Floats:
        """Return what being nearer to a purchase, or further, adds to one cycle's steady rate."""
        # The slowest rates keep their waves longest, and often hold next to nobody.
        by_rate = active.sum(axis=(1, 3)) * self.rate.T
        is_held = by_rate > 10.0 ** -(self.digits + 3) * by_rate.sum(axis=1, keepdims=True)
        first, last = np.flatnonzero(is_held.any(axis=0) | ~is_held.any())[[0, -1]]
        rate, total = self.rate[first : last + 1], np.zeros((len(active), len(weeks)))
        k, z = active.shape[1], self.decay + discount
        active = active[:, :, first : last + 1].reshape(len(active), k, -1)
        for root, multiple in zip(*roots_of_unity(k), strict=True):
            turning, phases = k * rate * (1 - root), root ** np.arange(1, k + 1)
            waves = (np.array([phases.real, -phases.imag]) @ active).reshape(len(active), -1)
            whole = multiple * rate / (turning + z)
            total += waves @ _parts(whole[None]).T
            fall = weeks * (turning.real.min() + z.min())
            early = np.flatnonzero(fall < math.log(10) * (self.digits + 1))
            for times in (early[some] for some in slices(len(early), 2 * whole.size)):
                spans = weeks[times, None, None]
                left = whole * np.exp(-spans * turning) * np.exp(-spans * z)
                total[:, times] -= waves @ _parts(left).T
        return total

    def purchases_by_age(self, traits: Traits, weeks: Floats) -> Floats:
        """Return the repeat purchases so far of customers won at the rate of 1 a week for `weeks`.

        The result is (draws, times).
        """

        def at(spans: Floats) -> Floats:
            fall = np.maximum(spans * self.decay, 1e-5)
            total = self.rate * spans**2 * ((np.expm1(-fall) + fall) / fall**2)
            for weight, turning in self._newcomers_waves():
                z = turning + self.decay
                left = np.exp(-spans * turning) * np.exp(-spans * self.decay)
                # Where next to nothing has happened, the wave only cancels its share of the rate.
                lag = np.where(np.abs(z) * spans > 1e-4, (spans - (1 - left) / z) / z, spans**2 / 2)
                total += (weight * lag).real
            return total

        return self._over_newcomers(traits, weeks, at)

    def at_least(self, counts: Ints, weeks: float, rates: slice = slice(None)) -> Floats:
        """Return the chance of at least each count of purchases in `weeks`, by phase and node."""
        counts = counts[:, None, None, None]
        k, phase = np.array([(k, j) for k, *_ in self.cycles for j in range(k)]).T[..., None, None]
        events, either = counts * k - phase, k * self.rate[rates] + self.hazard
        in_time = (k * self.rate[rates] / either) ** events * gammainc(events, either * weeks)
        return in_time * (1 - self.exit) ** (counts - 1)

    def later(self, active: Floats, weeks: float) -> Floats:
        """Return who is active at each phase and node after `weeks`, whatever they buy."""
        moved = np.zeros(active.shape)
        for k, _, phases in self.cycles:
            for steps, chance in enumerate(remainders(k * self.rate * weeks, k)):
                moved[:, phases] += np.roll(active[:, phases], steps, axis=1) * chance
        return moved * np.exp(-self.decay * weeks)

    def _with_one_time(self, nodes: Floats, value: float) -> Floats:
        return nodes if self.traits.one_time is None else np.append(nodes, value)


class StickyGrid:
    """Keeps to one grid for as long as it serves, so that a search sees a smooth likelihood."""

    def __init__(self, extent: Extent) -> None:
        self.extent = extent
        self._grid: TraitGrid | None = None

    def serving(self, traits: Traits, digits: int) -> TraitGrid:
        needed = TraitGrid.of(traits, self.extent, digits)
        if not (self._grid and self._grid.covers(needed)):
            self._grid = needed.with_margin()
        return self._grid


def _parts(array: Floats) -> Floats:
    """Return the real parts of each complex layer, followed by its imaginary ones."""
    return np.hstack([_flat(array).real, _flat(array).imag])


def _flat(array: Floats) -> Floats:
    return array.reshape(len(array), array.shape[-2] * array.shape[-1])
