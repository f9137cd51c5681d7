"""Pareto/NBD (Schmittlein, Morrison and Colombo, 1987): customers buy, and leave, at random."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.models.counts import all_within, last_between
from surveyclv.models.fading import log_weeks_ahead
from surveyclv.models.gamma_rate import GammaRate
from surveyclv.models.histories import Counted, History, LastAt, LastBetween, Silent, Tally
from surveyclv.models.process import Params, Span
from surveyclv.numerics.logs import Log
from surveyclv.numerics.overlap import Evaluator, Overlap
from surveyclv.numerics.quadrature import integrate
from surveyclv.numerics.tabulate import tabulated


class ParetoNBD:
    """The purchase rate is Gamma(r, α) across customers, and the rate of leaving Gamma(s, β)."""

    names: ClassVar[tuple[str, ...]] = ("r", "alpha", "s", "beta")
    most_at_once: ClassVar[int] = 1000

    def __init__(self, params: Params, evaluator: Evaluator, with_slopes: bool = False) -> None:
        self.evaluator, self.with_slopes = evaluator, with_slopes
        self.buying, self.leaving = (
            GammaRate(params[shape], params[scale], (shape, scale) if with_slopes else None)
            for shape, scale in (("r", "alpha"), ("s", "beta"))
        )

    @cached_property
    def quickest_change(self) -> float:
        rates = (self.buying, self.leaving)
        return float(min(np.median(rate.scale / np.maximum(rate.shape, 1)) for rate in rates))

    def chance(self, history: History, T: Floats) -> Log:
        if isinstance(history, LastBetween):
            return self._last_between(history, T)
        return self.active(history, T) + self._gone(history, T)

    def active(self, history: History, T: Floats) -> Log:
        return _if_still_buying(self.buying, history, T) * self.leaving.events(0, T)

    def purchases(self, history: History, T: Floats, spans: Sequence[Span]) -> Log:
        """Whatever an active customer bought, their rate of leaving is Gamma(s, β + T)."""
        s, beta, digits = self.leaving.shape, self.leaving.scale, self.evaluator.digits
        if np.ndim(beta):
            weeks = log_weeks_ahead(s, np.asarray(beta + T), spans, digits)
        else:
            weeks = tabulated(
                lambda log_scale: log_weeks_ahead(s, np.exp(log_scale), spans, digits),
                np.log(beta + T),
                digits,
            )
        rate = self.buying.events(1, 0.0) * _if_still_buying(self.buying.size_biased, history, T)
        return rate * self.leaving.events(0, T) * Log(weeks)

    def _gone(self, history: History, T: Floats) -> Log:
        """The chance of the history, jointly with having left since its last purchase."""
        match history:
            case Silent(window):
                watched = np.minimum(window, T)
                gone = self._overlap(0, 0.0, 1, T - watched, watched)
                if (watched < T).any():
                    gone += self.leaving.first_between(0.0, T - watched)
                return gone
            case Tally(count, last, window):
                return self._overlap(count, np.minimum(window, T) - last, 1, T - last, last)
            case LastAt(last):
                return self._overlap(1, 0.0, 1, T - last, last)
            case Counted():
                return self._gone_counted(history, T)
        raise TypeError(history)

    def _last_between(self, history: LastBetween, T: Floats) -> Log:
        """H(T − high) − H(T − low), where H(t) is the chance of any purchase after age t.

        Written as two positive integrals over the wait for that purchase, so nothing cancels.
        """
        high = np.minimum(history.high, T)
        low, width = history.low, high - history.low
        return self._overlap(1, low, 0, T - width, width) + self._overlap(
            1, 0.0, 0, T - high, low, gap=width
        )

    def _gone_counted(self, history: Counted, T: Floats) -> Log:
        """Integrates over how long ago they left: before the band ended, or since."""
        watched = np.minimum(history.window, T)
        edges = np.column_stack([0 * T, history.low, np.minimum(history.high, watched)])
        is_open = np.diff(edges) > 0
        owner, side = np.nonzero(is_open | np.outer(~is_open.any(axis=1), [True, False]))
        recent, early = edges[owner, side], edges[owner, side + 1]

        def integrand(pieces: Ints, later: Floats) -> Log:
            rows, ago = owner[pieces], early[pieces] - later
            bought = _counted(self.buying, history.take(rows), T[rows], ago)
            return bought * self.leaving.events(1, T[rows] - ago)

        scale = self.quickest_change + (watched[owner] - early) / 2
        parts = integrate(integrand, early - recent, scale, self.evaluator.digits)
        return parts.sum_runs(np.searchsorted(owner, np.arange(len(T))))

    def _overlap(
        self,
        bought: int | Ints,
        buying_weeks: Real,
        left: int,
        age: Floats,
        length: Floats,
        gap: Floats | None = None,
    ) -> Log:
        """∫₀^length buying.events(bought, buying_weeks + u) · leaving.events(left, age + u) du."""
        buying, leaving = self.buying, self.leaving
        A, B = buying.scale + buying_weeks, leaving.scale + age
        integral = Overlap(buying.shape + bought, leaving.shape + left, A, B, length, gap)
        J = self.evaluator(integral, self.with_slopes)
        if self.with_slopes:
            by = J.slopes
            slopes = (
                by["p"] * buying.shape,
                by["A"] * (buying.scale / A),
                by["q"] * leaving.shape,
                by["B"] * (leaving.scale / B),
            )
            J = Log(J.value, dict(zip(self.names, slopes, strict=True)))
        return buying.events(bought, buying_weeks) * leaving.events(left, age) * J


def _if_still_buying(buying: GammaRate, history: History, T: Floats) -> Log:
    """The chance of the history for a customer who has not left."""
    match history:
        case Silent(window):
            return buying.events(0, np.minimum(window, T))
        case Tally(count, _, window):
            return buying.events(count, np.minimum(window, T))
        case LastAt(last):
            return buying.events(1, last)
        case LastBetween(low, high):
            return buying.first_between(low, np.minimum(high, T) - low)
        case Counted():
            return _counted(buying, history, T, left_ago=0.0)
    raise TypeError(history)


def _counted(buying: GammaRate, history: Counted, T: Floats, left_ago: Real) -> Log:
    """The chance of a count and a last purchase, for a customer who left at a known time."""
    watched = np.minimum(history.window, T)
    spread = history.most[0] - history.fewest[0]
    active = watched - left_ago
    if _is_density(history):
        return _count_density(buying, history, watched - history.low, active)
    latest = np.maximum(watched - np.maximum(history.low, left_ago), 0)
    earliest = np.maximum(watched - history.high, 0)
    return last_between(buying, history.fewest, spread, earliest, latest, active)


def _count_density(buying: GammaRate, history: Counted, t: Floats, active: Floats) -> Log:
    """One purchase at t, which favours faster buyers, and the rest before it."""
    spread = history.most[0] - history.fewest[0]
    faster = buying.size_biased
    rest = all_within(faster, history.fewest - 1, spread, t, active)
    if buying.names:
        shape, scale = buying.names
        by_shape = rest.slopes[shape] * buying.shape / faster.shape
        rest = buying.log(rest.value, by_shape, rest.slopes[scale])
    return buying.events(1, 0.0) * rest


def _is_density(history: Counted) -> bool:
    return bool(history.low[0] == history.high[0])
