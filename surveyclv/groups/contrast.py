"""How groups of customers differ, apart from all that they share.

Each figure ends in an axis of its estimate and its draws from chance. Only ratios between groups
mean anything: the level, the biases and the drift are the whole's.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.data.distinct import distinct, pooled_to
from surveyclv.forecast.newcomer import buying_again, newcomer_pattern, retention
from surveyclv.forecast.pools import Pools
from surveyclv.forecast.timeline import MONTHS
from surveyclv.inference.posterior import DRAWS
from surveyclv.model import priors
from surveyclv.model.arrivals.observed import Arrivals
from surveyclv.model.model import Model
from surveyclv.model.response.frame import frame_of
from surveyclv.units import MONTH

_DIGITS, _STEP = 5, 0.01
_COHORTS = 30
_WIDEST = 6.0


class Contrast(Protocol):
    def existing(self, group: int) -> Floats:
        """Return the average customer's purchases, by period or as one row for all."""

    def new(self, group: int) -> Floats: ...

    def p_alive(self, group: int) -> Floats: ...

    def retention(self, group: int) -> Floats: ...

    def bought_again(self, group: int) -> Floats: ...

    @property
    def standing(self) -> Floats:
        """How many customers one respondent of each group stands for."""


@dataclass(frozen=True, eq=False)
class PaceContrast:
    """Groups that differ only in how often they buy."""

    paces: Floats
    """Each group's pace, up to a factor, as (groups, draws)."""
    standing: Floats

    def existing(self, group: int) -> Floats:
        return self.paces[group : group + 1]

    new = existing

    def p_alive(self, group: int) -> Floats:
        return np.ones(self.paces.shape[1])

    retention = bought_again = p_alive


@dataclass(frozen=True, eq=False)
class CohortMix:
    """Each group's customers as known before their answers, which is mostly when they began."""

    sampled: Pools
    population: Pools
    counts: Floats
    """Each group's weight in each cohort, as (groups, cohorts of `sampled`)."""

    @classmethod
    def of(cls, model: Model, kinds: Customers, counts: Floats, whole: Customers) -> CohortMix:
        """Return the mix for `counts` as (groups, kinds). `whole` serves if ages are biased."""
        is_listed = kinds.design.is_from_list and bool(kinds.has_first.any())
        frames = frame_of(kinds, Arrivals() if is_listed else model.arrivals).changed(answered=0)
        frames, frame = distinct(frames)
        pools, pool = pooled_to(frames, _COHORTS)
        by_pool = np.array([np.bincount(pool[frame], row, len(pools)) for row in counts], float)
        sampled = Pools(model, pools, _DIGITS)
        if is_listed:
            return cls(sampled, sampled, by_pool)
        population = distinct(frame_of(whole, model.arrivals))[0]
        return cls(sampled, Pools(model, population, _DIGITS, is_sample=False), by_pool)

    @cached_property
    def mixes(self) -> Floats:
        """Each group's Dirichlet posterior, which leans on the whole as far as groups are alike."""
        sizes = self.counts.sum(axis=1, keepdims=True)
        if self.population is not self.sampled:
            weight = self.population.customers.weight
            return np.tile(weight * (1e12 / weight.sum()), (len(sizes), 1))
        shares = self.counts.sum(axis=0) / sizes.sum()
        expected = sizes * shares + 1e-12
        freedom = max((len(sizes) - 1) * (len(shares) - 1), 1)
        excess = ((self.counts - expected) ** 2 / expected).sum() / freedom - 1
        borrowed = sizes.mean() / max(excess, sizes.mean() / priors.BORROWED_COHORTS)
        return self.counts + borrowed * shares + 1e-9


@dataclass(frozen=True, eq=False)
class ModelContrast:
    """Groups' figures by the delta method: log-linear in the parameters about each estimate."""

    jacobians: Jacobians
    moves: Floats
    """Each draw less the estimate, after a row of zeros, as (groups, draws, parameters)."""
    seed: int

    def existing(self, group: int) -> Floats:
        cohorts = self.jacobians.by_cohort.by_period
        return self._drawn(self.jacobians.existing.by_period, group) * self._mixed(cohorts, group)

    def new(self, group: int) -> Floats:
        return self._drawn(self.jacobians.new, group)

    def p_alive(self, group: int) -> Floats:
        cohorts = self.jacobians.by_cohort.p_alive
        return self._drawn(self.jacobians.existing.p_alive, group) * self._mixed(cohorts, group)

    def retention(self, group: int) -> Floats:
        return self._drawn(self.jacobians.retention, group)

    def bought_again(self, group: int) -> Floats:
        return 1 - 1 / (1 + self._drawn(odds(self.jacobians.bought_again), group))

    @property
    def standing(self) -> Floats:
        return self.jacobians.standing

    def _drawn(self, values: Floats, group: int) -> Floats:
        by_group = values.reshape(*values.shape[:-1], len(self.moves), -1)
        logs = np.log(np.maximum(by_group[..., group, :], 1e-200))
        changes = (logs[..., 1:] - logs[..., :1]) / _STEP @ self.moves[group].T
        return np.exp(logs[..., :1] + changes.clip(-_WIDEST, _WIDEST))

    def _mixed(self, by_cohort: Floats, group: int) -> Floats:
        """Return the factor from chance in which cohorts answered."""
        mix = self.jacobians.cohorts.mixes[group]
        draws = np.random.default_rng([self.seed, 5, group]).gamma(mix, size=(DRAWS, len(mix)))
        shares = np.vstack([mix, draws + 1e-100])
        found = (by_cohort + 1e-200) @ (shares.T / shares.sum(axis=1))
        return found / found[..., :1]


class Jacobians:
    """Each group's figures at its estimate and a step along each parameter, end to end."""

    def __init__(
        self, model: Model, estimates: Floats, moving: Ints, cohorts: CohortMix, edges: Floats
    ) -> None:
        """Evaluate at each group's point in `estimates`. Only the `moving` parameters vary."""
        self._estimates, self.cohorts = estimates, cohorts
        steps = np.vstack([0 * estimates[0], _STEP * np.eye(estimates.shape[1])[moving]])
        self._points = (estimates[:, None] + steps).reshape(-1, estimates.shape[1])
        weights = cohorts.mixes.repeat(len(steps), axis=0)
        self.existing = cohorts.population.pattern(self._points, weights, edges)
        self.new = newcomer_pattern(model, self._points, edges)
        each = np.eye(weights.shape[1]) + 1e-100
        average = np.tile(estimates[0] + (estimates - estimates[0]).mean(axis=0), (len(each), 1))
        self.by_cohort = cohorts.population.pattern(average, each, edges)
        self.retention = retention(model, self._points, MONTHS * MONTH)
        self.bought_again = buying_again(model, self._points)

    @cached_property
    def standing(self) -> Floats:
        cohorts = self.cohorts
        if cohorts.population is cohorts.sampled:
            return np.ones(len(self._estimates))
        ever = cohorts.sampled.ever_bought(self._estimates, cohorts.counts + 1e-100)
        return ever / cohorts.population.ever_bought(self._estimates, cohorts.mixes)


def odds(share: Floats) -> Floats:
    return share / np.maximum(1 - share, 1e-12)
