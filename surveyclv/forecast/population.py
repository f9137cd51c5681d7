"""The existing customers whom a total covers.

They are the sample's own records where those are a fair picture, and otherwise the population that
the model infers, whose records say only when each customer began.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Customers, Recruited
from surveyclv.data.distinct import distinct, pooled_to
from surveyclv.forecast.booked import Booked
from surveyclv.forecast.newcomer import buying_again, newcomer_pattern, retention
from surveyclv.forecast.pools import Pools
from surveyclv.forecast.scores import Scores, scores_of
from surveyclv.forecast.timeline import MONTHS
from surveyclv.forecast.uncertain import ErrorModel, Uncertain
from surveyclv.inference.draws import Draws
from surveyclv.inference.likelihood import ENOUGH
from surveyclv.model.arrivals.levels import Levels
from surveyclv.model.exact.records import is_exact
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.processes.process import Span
from surveyclv.model.response.frame import frame_of
from surveyclv.units import MONTH, YEAR

_POOLS, _LATE_POOLS, _PERIOD_POOLS = 300, 100, 800
_DIGITS = 5


class Shapes(NamedTuple):
    """The costly part of a forecast, which no assumption about money changes."""

    existing: Uncertain
    new: Uncertain
    """Existing and new customers' purchases by period, each up to a factor."""
    active: Uncertain
    retention: Uncertain
    bought_again: Uncertain
    ever_bought: Uncertain
    booked: Booked | None


class Population:
    def __init__(
        self,
        draws: Draws,
        errors: ErrorModel,
        kinds: Customers,
        variances: Floats | None = None,
        covers_lapsed: bool = True,
    ) -> None:
        """`kinds` are a sample's distinct records, whose weights have the sampling `variances`.

        `covers_lapsed` is whether a sample without lapsed customers stands for them too.
        """
        self.draws, self.errors, self._kinds, model = draws, errors, kinds, draws.model
        self._variances = kinds.weight if variances is None else variances
        self._shapes: tuple[tuple[float, ...], Shapes] | None = None
        self.pool: Ints | None = None
        """Where each of `kinds` is among the pools, unless the model infers the population."""
        if not isinstance(model.arrivals, Levels) or is_exact(kinds).all():
            most = _LATE_POOLS if kinds.design.is_late else _POOLS
            pools, self.pool = pooled_to(kinds, _PERIOD_POOLS if kinds.cycle else most)
            self.pools = Pools(model, pools, _DIGITS)
            return
        frames = frame_of(kinds, model.arrivals).changed(answered=0)
        if kinds.design.has_lapsed:
            frames = frames.take(frames.recruited == Recruited.LIST)
        else:
            who = Recruited.LIST if covers_lapsed else Recruited.CURRENT
            frames = frames.changed(recruited=who, screened_days=np.inf)
        self.pools = Pools(model, distinct(frames)[0], _DIGITS, is_sample=False)

    @cached_property
    def is_the_sample(self) -> bool:
        """Whether the sample's own scores add up to the total, with only their survey weights."""
        return self.pool is not None and np.allclose(self.pools.standing(self.draws.estimate), 1)

    @property
    def covers_only_current(self) -> bool:
        return self.pools.customers.design.recruited == {Recruited.CURRENT}

    @property
    def has_known_subscribers(self) -> bool:
        """Whether records show who is still paying, so that only their renewals are in doubt."""
        process = self.draws.model.process
        is_contract = isinstance(process, PeriodProcess) and process.is_contract
        return is_contract and not self._kinds.design.is_survey

    @property
    def reply_rate(self) -> float:
        """The share of the population who answer, if the response parts are the whole story."""
        sample = Pools(self.draws.model, pooled_to(self._kinds, _POOLS)[0], _DIGITS)
        standing = sample.standing(self.draws.estimate)
        return float(1 / np.average(standing, weights=sample.customers.weight))

    def mean_scores(self, spans: Sequence[Span]) -> Scores:
        """Return the average customer's scores. A large sample's are those of its pools."""
        members, point = self.pools.customers, self.draws.estimate
        scores = scores_of(self.pools.model, self.draws.model.values(point), members, spans, ENOUGH)
        return scores.mean(members.weight * self.pools.standing(point))

    def shapes(self, months: tuple[float, ...]) -> Shapes:
        """Return what each draw gives for periods with these edges. The latest are kept."""
        if self._shapes is None or self._shapes[0] != months:
            self._shapes = months, self._shapes_for(np.array(months) * MONTH)
        return self._shapes[1]

    def _shapes_for(self, edges: Floats) -> Shapes:
        draws, errors, model = self.draws, self.errors, self.draws.model

        def at_points(figure: Callable[[Floats], Floats], is_share: bool = False) -> Uncertain:
            each = [figure(draws.points[rows]) for rows in draws.batches]
            return errors.at_points(np.hstack(each), is_share)

        if len(draws.points) > 1:
            existing, active = self.pattern(edges)
            new = at_points(lambda points: newcomer_pattern(model, points, edges))
        else:
            # An estimate alone is wanted for its totals, which any pattern gives.
            existing, new, active = (errors.certain(x) for x in (np.diff(edges),) * 2 + (1.0,))
        ever_bought = self.ever_bought()
        return Shapes(
            existing,
            new,
            active,
            at_points(lambda points: retention(model, points, MONTHS * MONTH), is_share=True),
            at_points(lambda points: buying_again(model, points), is_share=True),
            ever_bought,
            Booked.of_model(draws, errors, ever_bought) if model.books else None,
        )

    def pattern(self, edges: Floats) -> tuple[Uncertain, Uncertain]:
        """Return the average customer's purchases between some days, and the share active."""
        parts = [self.pools.pattern(*batch, edges) for batch in self._batches]
        by_period, p_alive = map(np.hstack, zip(*parts, strict=True))
        return self.errors.at_points(by_period), self.errors.at_points(p_alive, is_share=True)

    def mean_by_period(self, values: Floats, weight: Floats, edges: Floats) -> Floats:
        """Return the mean over each period's purchases of a value that each of `kinds` has."""
        assert self.pool is not None
        each = np.bincount(self.pool, weight * values) / np.bincount(self.pool, weight + 1e-100)
        weights = self.pools.customers.weight * np.array([each, 0 * each + 1]) + 1e-100
        points = np.array([self.draws.estimate] * 2)
        valued, plain = self.pools.pattern(points, weights, edges, has_waves=False).by_period.T
        return weights[0].sum() / weights[1].sum() * (valued + 1e-200) / (plain + 1e-200)

    def ever_bought(self) -> Uncertain:
        """Return everyone who ever bought, for each customer in this population."""
        return self._at_points(self.pools.ever_bought)

    def bought_last_year(self) -> Uncertain:
        """Return the buyers in the last 12 months, for each customer in this population."""
        kinds = self._kinds
        if is_exact(kinds).all() and not (kinds.screened_days < YEAR).any():
            return self.errors.certain(np.average(kinds.last_min < YEAR, weights=kinds.weight))
        return self._at_points(self.pools.share_buying)

    def odds_of_being_new(self) -> Uncertain:
        """Return each pool's odds of being new to a late log, over those at the estimate."""
        chances = np.vstack([self.pools.chance_of_being_new(points) for points, _ in self._batches])
        odds = chances.clip(1e-6) / (1 - chances).clip(1e-6)
        return self.errors.at_points((odds / odds[0]).T)

    def standing(self) -> Floats:
        """Return how many of the population each pool stands for, as (points, pools)."""
        weights = np.vstack([weights for _, weights in self._batches])
        # Chance hardly bears on who answers, so every posterior draw has the estimate's.
        first = self.draws.points[: 1 + len(self.draws.sources)]
        each = self.pools.standing(first)
        return weights * np.vstack([each, each[:1].repeat(len(weights) - len(each), axis=0)])

    def _at_points(self, figure: Callable[[Floats, Floats], Floats]) -> Uncertain:
        return self.errors.at_points(np.hstack([figure(*batch) for batch in self._batches]))

    @cached_property
    def _batches(self) -> list[tuple[Floats, Floats]]:
        """The points, and each pool's weight at each."""
        batches = [self.draws.points[rows] for rows in self.draws.batches]
        count = len(self.draws.posterior)
        weights = np.tile(self.pools.customers.weight + 1e-100, (len(self.draws.points), 1))
        if self.pool is not None and count and not self.has_known_subscribers:
            logs = np.vstack(list(map(self.pools.log_likelihood, batches)))
            weights[-count:] = self._resampled(weights[0], self.pool, logs[-count:] - logs[0])
        return list(zip(batches, (weights[rows] for rows in self.draws.batches), strict=True))

    def _resampled(self, weight: Floats, pool: Ints, likelier: Floats) -> Floats:
        """Return each pool's share of the population, at each posterior draw.

        In a draw, a record is as much commoner as that draw's parameters make it. What they leave
        unexplained varies as in a Bayesian bootstrap.
        """
        draws, likelier = self.draws, likelier.clip(-50, 50)
        noise = np.bincount(pool, self._variances) + 1e-100
        resampled = self.errors.random(0).gamma(weight**2 / noise, noise / weight, likelier.shape)
        # The draws span the directions in which the parameters can move the records' shares.
        moves = draws.posterior - draws.posterior.mean(axis=0)
        scores = np.linalg.lstsq(moves, likelier - likelier.mean(axis=0), rcond=1e-9)[0]
        scores -= np.average(scores, axis=1, weights=weight)[:, None]
        information = scores * weight @ scores.T + draws.model.prior().precision
        explained = np.linalg.solve(information, scores @ (resampled - weight).T).T @ scores
        return resampled * np.exp(likelier - explained) + np.finfo(float).tiny
