"""How groups of customers differ, apart from all that they share.

Each figure ends in an axis of its estimate and its draws from chance. Only ratios between groups
mean anything: the level, the biases and the drift are the whole's.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol, TypeAlias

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


Name: TypeAlias = Literal["existing", "new", "p_alive", "retention", "bought_again"]
"""The first two are purchases, by period or as one row for all. The last is in odds."""


class Contrast(Protocol):
    def figure(self, name: Name, group: int) -> Floats:
        """Return a figure of a group's average customer, or of its new one."""

    @property
    def standing(self) -> Floats:
        """How many customers one respondent of each group stands for."""


@dataclass(frozen=True, eq=False)
class PaceContrast:
    """Groups that differ only in how often they buy."""

    paces: Floats
    """Each group's pace, up to a factor, as (groups, draws)."""
    standing: Floats

    def figure(self, name: Name, group: int) -> Floats:
        is_purchases = name in ("existing", "new")
        return self.paces[group : group + 1] if is_purchases else np.ones(self.paces.shape[1])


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

    def figure(self, name: Name, group: int) -> Floats:
        values = self.jacobians.figures[name]
        values = np.maximum(
            values.reshape(*values.shape[:-1], len(self.moves), -1)[..., group, :], 1e-200
        )
        slopes = np.log(values[..., 1:] / values[..., :1]) / _STEP
        # Single precision is ample for a draw's factor, and the estimate's is exactly 1.
        factors = slopes.astype(np.float32) @ self.moves[group].T.astype(np.float32)
        factors = np.exp(factors.clip(-_WIDEST, _WIDEST))
        if (by_cohort := self.jacobians.by_cohort.get(name)) is not None:
            # Which cohorts answered is a matter of chance too.
            by_cohort = (by_cohort + 1e-200) / (by_cohort.max(axis=-1, keepdims=True) + 1e-200)
            mixed = (by_cohort + 1e-20).astype(np.float32) @ self._cohort_shares[group]
            factors *= mixed / mixed[..., :1]
        return values[..., :1] * factors

    @property
    def standing(self) -> Floats:
        return self.jacobians.standing

    @cached_property
    def _cohort_shares(self) -> list[Floats]:
        """Each group's share in each cohort, as (cohorts, its estimate and its draws)."""
        found = []
        for group, mix in enumerate(self.jacobians.cohorts.mixes):
            rng = np.random.default_rng([self.seed, 5, group])
            sizes = np.vstack([mix, rng.gamma(mix, size=(DRAWS, len(mix))) + 1e-100])
            found.append((sizes.T / sizes.sum(axis=1)).astype(np.float32))
        return found


class Jacobians:
    """Each group's figures at its estimate and a step along each parameter, end to end."""

    def __init__(
        self, model: Model, estimates: Floats, moving: Ints, cohorts: CohortMix, edges: Floats
    ) -> None:
        """Evaluate at each group's point in `estimates`. Only the `moving` parameters vary."""
        self._estimates, self.cohorts = estimates, cohorts
        steps = np.vstack([0 * estimates[0], _STEP * np.eye(estimates.shape[1])[moving]])
        points = (estimates[:, None] + steps).reshape(-1, estimates.shape[1])
        weights = cohorts.mixes.repeat(len(steps), axis=0)
        existing = cohorts.population.pattern(points, weights, edges)
        self.figures: dict[Name, Floats] = {
            "existing": existing.by_period,
            "new": newcomer_pattern(model, points, edges),
            "p_alive": existing.p_alive,
            "retention": retention(model, points, MONTHS * MONTH),
            "bought_again": odds(buying_again(model, points)),
        }
        each = np.eye(weights.shape[1]) + 1e-100
        average = np.tile(estimates[0] + (estimates - estimates[0]).mean(axis=0), (len(each), 1))
        by_cohort = cohorts.population.pattern(average, each, edges)
        self.by_cohort = {"existing": by_cohort.by_period, "p_alive": by_cohort.p_alive}

    @cached_property
    def standing(self) -> Floats:
        cohorts = self.cohorts
        if cohorts.population is cohorts.sampled:
            return np.ones(len(self._estimates))
        ever = cohorts.sampled.ever_bought(self._estimates, cohorts.counts + 1e-100)
        return ever / cohorts.population.ever_bought(self._estimates, cohorts.mixes)


def odds(share: Floats) -> Floats:
    return share / np.maximum(1 - share, 1e-12)
