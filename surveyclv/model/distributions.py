"""How a trait varies across customers: a gamma-distributed rate, or a beta-distributed chance."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, gammaln, log_expit, softmax

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.numerics.log_value import LogValue, log_stretch, quotient
from surveyclv.numerics.trapezoid import Trapezoid

# Below this many expected events, a record hardly depends on the rate.
_FEW_EVENTS = 0.15
_UNDERFLOW = 750


@dataclass(frozen=True)
class GammaRate:
    """A Poisson rate, of buying or of leaving, that is Gamma(shape, rate) across customers."""

    shape: Real
    rate: Real
    """The papers' α or β, in weeks."""
    names: tuple[str, str] | None = None
    """The two parameters' names, where a gradient is wanted."""

    @property
    def mean(self) -> Real:
        return self.shape / self.rate

    @property
    def quickest_change(self) -> Real:
        """Roughly the shortest time, in weeks, over which the chance of no event changes much."""
        return self.rate / np.maximum(self.shape, 1)

    @property
    def size_biased(self) -> GammaRate:
        """The same rates, each weighted by itself: E[λ f(λ)] is the mean rate times E'[f(λ)]."""
        return replace(self, shape=self.shape + 1)

    def events(self, count: int | Ints, weeks: Real) -> LogValue:
        """Return E[λ^count e^(−λ weeks)], the density of events at given times (equation 1)."""
        power = self.shape + count
        stretch = log_stretch(weeks / self.rate, power)
        rising, by_base = log_rising(self.shape, count)
        value = rising - count * np.log(self.rate) - power * stretch
        if not self.names:
            return LogValue(value)
        by_rate = (self.shape * weeks - count * self.rate) / (self.rate + weeks)
        return self._with_gradient(value, self.shape * (by_base - stretch), by_rate)

    def first_between(self, start: Real, width: Floats) -> LogValue:
        """Return the chance that the first event falls in the `width` weeks after `start`."""
        rate = self.rate + start
        stretch = np.log1p(width / rate)
        fallen = -np.expm1(-self.shape * stretch)
        within = LogValue.of(fallen)
        if self.names:
            odds = self.shape * quotient(1 - fallen, fallen)
            by_rate = -odds * self.rate * width / (rate * (rate + width))
            within = self._with_gradient(within.log, odds * stretch, by_rate)
        return self.events(0, start) * within

    def rule(self, events: float, weeks: float, digits: int, pace: float = math.inf) -> Trapezoid:
        """Return a quadrature rule in the log rate, for records of up to `events` and `weeks`.

        Where no record has more than `pace` events a week, the rule need reach less far.
        """
        fall, shape = digits * math.log(10), self.shape + events + 1
        pull = _pull(self.shape, weeks / self.rate)
        at_once = _highest(shape, fall) - np.log(self.rate)
        # A record moves the mean rate only towards its own pace, and narrows the spread about it.
        spread = _highest(self.shape + 2, fall) - np.log(self.shape + 2)
        at_pace = np.log(np.maximum((self.shape + 2) / self.rate, pace)) + spread
        return Trapezoid(
            lowest=float(np.min(_lowest(self.shape, fall) - np.log(self.rate) - pull)),
            highest=float(np.max(np.minimum(at_once, at_pace))),
            dense_from=math.log(_FEW_EVENTS / (np.max(self.rate) + weeks)),
            dense_to=math.inf,
            step=_step(np.max(shape), fall - math.log(10)),
        )

    def nodes(self, rule: Trapezoid) -> Floats:
        return np.exp(np.maximum(rule.nodes_and_weights[0], -200))

    def weights(self, rule: Trapezoid) -> Floats:
        """Return each node's share of customers, along the last axis."""
        logs, steps = rule.nodes_and_weights
        return softmax(self.shape * logs - self.rate * np.exp(logs) + np.log(steps), axis=-1)

    def _with_gradient(self, value: Floats, by_shape: Real, by_rate: Real) -> LogValue:
        return LogValue(value, dict(zip(self.names or (), (by_shape, by_rate), strict=False)))


@dataclass(frozen=True)
class BetaChance:
    """A chance of leaving at each repeat purchase, that is Beta(a, b) across customers."""

    a: Real
    b: Real

    @property
    def mean(self) -> Real:
        return self.a / (self.a + self.b)

    def rule(self, purchases: float, power: float, digits: int) -> Trapezoid:
        """Return a quadrature rule in the log-odds, for customers who survive up to `purchases`.

        Averaged over purchase rates, no record falls faster than this `power` of the odds.
        """
        a, b, fall = self.a, self.b, digits * math.log(10)
        # The odds are a ratio of two gamma variables.
        return Trapezoid(
            lowest=float(np.min(_lowest(a, fall) - _highest(b, fall) - _pull(a, purchases / b))),
            highest=float(np.max(_highest(a + 1, fall) - _lowest(b, fall))),
            dense_from=math.log(_FEW_EVENTS / (np.max(b) + purchases + 1)),
            dense_to=math.log((np.max(a) + 1) / _FEW_EVENTS),
            step=_step(np.max(np.minimum(a, b + min(purchases, power))) + 2, fall),
        )

    def nodes(self, rule: Trapezoid) -> Floats:
        return expit(np.maximum(rule.nodes_and_weights[0], -200))

    def weights(self, rule: Trapezoid) -> Floats:
        """Return each node's share of customers, along the last axis."""
        odds, steps = rule.nodes_and_weights
        logs = self.a * log_expit(odds) + self.b * log_expit(-odds)
        return softmax(logs + np.log(steps), axis=-1)


def log_rising(base: Real, count: int | Ints) -> tuple[Real, Real]:
    """Return the log of base (base+1) … (base+count−1), and its derivative by `base`.

    A running sum is quicker than log-gammas, and keeps its digits when `base` is huge.
    """
    if isinstance(count, int) and count <= 1:
        return (np.log(base), 1 / base) if count else (0.0, 0.0)
    factors = base + np.arange(np.max(count))
    sums = np.zeros((2, *factors.shape[:-1], factors.shape[-1] + 1))
    np.cumsum([np.log(factors), 1 / factors], axis=-1, out=sums[..., 1:])
    value, derivative = sums.take(np.atleast_1d(count), axis=-1)
    return value, derivative


def _pull(shape: Real, exposure: Real) -> Real:
    """Return how far a record with no event lowers the log of a trait, unless it is impossible."""
    return np.minimum(np.log1p(exposure), _UNDERFLOW / shape)


def _lowest(shape: Real, fall: float) -> Real:
    """Return the log of a value that a standard gamma variable is below with chance e^−fall."""
    by_series = (gammaln(shape + 1) - fall) / shape
    return np.maximum(by_series, LogValue.of(np.maximum(shape - np.sqrt(2 * shape * fall), 0)).log)


def _highest(shape: Real, fall: float) -> Real:
    """Return the log of a value that a standard gamma variable exceeds with chance e^−fall."""
    return np.log(shape + np.sqrt(2 * shape * fall) + fall)


def _step(shape: float, fall: float) -> float:
    """Return the step at which the rule's error, |Γ(shape + 2πi/step)| / Γ(shape), is e^−fall."""
    return 2 * math.pi / (math.sqrt(2 * shape * fall + (2 * fall / math.pi) ** 2) + 1)
