"""BG/NBD (Fader, Hardie and Lee, 2005): customers may leave only just after a repeat purchase."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, digamma, log_expit

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.model import priors
from surveyclv.model.distributions import BetaChance, GammaRate, log_rising
from surveyclv.model.exact.fading import over_spans, reach_of
from surveyclv.model.exact.histories import History, LastAt, Recent, Silent, Tally
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.processes.process import (
    BUYING,
    ClosedForm,
    Process,
    Published,
    Span,
    Traits,
    gamma_rate,
    weak,
)
from surveyclv.numerics.log_value import LogValue
from surveyclv.numerics.quadrature import integrate
from surveyclv.numerics.tabulate import Series, Smooth, tabulated

_LEAVING = (
    weak("a", priors.SHAPE, "With b, it sets the chance of leaving after a purchase."),
    weak("b", priors.ODDS_OF_STAYING, "That chance is a / (a + b), on average.", per="a"),
)


@dataclass(frozen=True)
class BetaGeometricNBD(Process):
    """The purchase rate is Gamma(r, α), and the chance p of leaving after a purchase Beta(a, b)."""

    kind = "bg-nbd"
    has_closed_form = True
    scales = ("alpha", "b")
    published = (Published("bg-nbd", "BG/NBD", "whole histories"),)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return BUYING + _LEAVING

    @property
    def assumes(self) -> tuple[str, ...]:
        return (
            "BG/NBD assumes that customers leave only after a repeat purchase, so it counts every "
            "one-time buyer as still active.",
        )

    def traits(self, params: Params) -> Traits:
        return Traits(gamma_rate(params, "r", "alpha"), BetaChance(params["a"], params["b"]))

    def start(self, between: float, age: float) -> dict[str, float]:
        return {"alpha": between, "b": max(age / between, 2.0)}

    def closed_form(self, params: Params, digits: int, with_gradient: bool) -> ClosedForm:
        buying = gamma_rate(params, "r", "alpha", with_gradient)
        return _ClosedForm(buying, params["a"], params["b"], digits)


@dataclass(frozen=True)
class _ClosedForm:
    """BG/NBD's closed forms. Given p, final purchases come at the rate λp.

    So being active at the age t is having no event in p·t weeks, and each history is a gamma-rate
    probability, averaged over p.
    """

    buying: GammaRate
    a: Real
    b: Real
    digits: int

    def likelihood(self, history: History, T: Floats) -> LogValue:
        """Return each history's likelihood. A tally's is equation 11, and the paper's 6."""
        if isinstance(history, Tally):
            final = self.buying.events(history.count, T - history.last) * self._exit(history.count)
            return self.active(history, T) + final
        if _is_one_time(history, T):
            return self.active(history, T)
        return self._averaged(history, T, _active_or_gone)

    def active(self, history: History, T: Floats) -> LogValue:
        if isinstance(history, Tally):
            return self.buying.events(history.count, T) * self._stay(history.count)
        if _is_one_time(history, T):
            return self.buying.events(0, T)
        return self._averaged(history, T, _active)

    def purchases(self, history: History, T: Floats, spans: Sequence[Span]) -> LogValue:
        if isinstance(history, Tally):
            return self.active(history, T) * self._ahead_of_active(history.count, T, spans)
        if _is_one_time(history, T):
            return self.active(history, T) * self._ahead_of_active(np.zeros(len(T), int), T, spans)

        assert isinstance(history, LastAt | Silent)
        count = int(isinstance(history, LastAt))
        quiet = history.last if isinstance(history, LastAt) else np.minimum(history.window, T)
        share_left = self._share_left(count, spans, T.max(), self.buying.rate)

        def rate(rows: Ints, later: Floats) -> LogValue:
            z = (T[rows] + later - quiet[rows]) / (self.buying.rate + quiet[rows])
            return self.buying.events(count + 1, quiet[rows]) * LogValue(share_left(z))

        scale = self.buying.quickest_change + T / 2
        return self._stay(np.array([count])) * LogValue(over_spans(rate, spans, scale, self.digits))

    def _stay(self, count: Ints) -> LogValue:
        """Return E[(1−p)^count]."""
        (top, by_top), (bottom, by_bottom) = (
            log_rising(base, count) for base in (self.b, self.a + self.b)
        )
        return self._with_gradient(top - bottom, -by_bottom, by_top - by_bottom)

    def _exit(self, count: Ints) -> LogValue:
        """Return E[p (1−p)^(count−1)]."""
        rest = self.b + (count - 1)
        return self._stay(count) * self._with_gradient(np.log(self.a / rest), 1 / self.a, -1 / rest)

    def _with_gradient(self, value: Real, by_a: Real, by_b: Real) -> LogValue:
        gradient = {"a": self.a * by_a, "b": self.b * by_b} if self.buying.names else {}
        return LogValue(np.asarray(value), gradient)

    def _ahead_of_active(self, count: Ints, T: Floats, spans: Sequence[Span]) -> LogValue:
        """Return the purchases of a customer who is still active after `count` in T weeks."""
        counts, which = np.unique(count, return_inverse=True)
        counts, scales = counts[:, None], self.buying.rate + T
        share_left = self._share_left(counts, spans, 0.0, scales)

        def at(log_scale: Floats) -> Floats:
            scale = np.exp(log_scale)

            def rate(rows: Ints, later: Floats) -> LogValue:
                return LogValue(share_left(later / scale[rows]))

            weeks = over_spans(rate, spans, self._onset(counts) * scale, self.digits)
            return weeks + np.log((self.buying.shape + counts) / scale)

        return LogValue(tabulated(at, np.log(scales), self.digits - 1, which))

    def _share_left(
        self, count: int | Ints, spans: Sequence[Span], age: float, scale: Real
    ) -> Smooth:
        """Return log E[(1 + pz)^−(r + count + 1)] as a function of z, as far as `spans` reach.

        It is the share of their purchase rate that those who survived `count` purchases keep
        after z times their rate's scale. So one average over p serves for every age and span.
        """
        power, onset = self.buying.shape + count + 1, self._onset(count)

        def exactly(stretch: Floats) -> Floats:
            z = onset * np.expm1(stretch)
            return self._over_p(
                lambda rows, p, _: LogValue(-power * np.log1p(p * z[rows])), len(z), self.b + count
            ).log

        farthest = (age + max(reach_of(span, self.digits) for span in spans)) / np.min(scale)
        series = Series.of(exactly, 0, np.log1p(farthest / onset), self.digits - 1)
        return lambda z: series(np.log1p(z / onset))

    def _onset(self, count: int | Ints) -> float:
        """Return roughly the z at which `_share_left` starts to fall."""
        mean_p = self.a / (self.a + self.b + count)
        return float(min(np.min(1 / (mean_p * (self.buying.shape + count + 1))), 1))

    def _averaged(
        self,
        history: History,
        T: Floats,
        given: Callable[[GammaRate, History, Floats, Floats, Floats], LogValue],
    ) -> LogValue:
        return self._over_p(
            lambda rows, p, q: given(self.buying, history.take(rows), T[rows], p, q), len(T), self.b
        )

    def _over_p(
        self, given: Callable[[Ints, Floats, Floats], LogValue], size: int, b: Real
    ) -> LogValue:
        """Return the mean over p ~ Beta(a, b), integrating out from the mode of its log-odds."""
        a = self.a
        mode, spread = np.median(np.log(a / b)), np.median(np.sqrt(1 / a + 1 / b))
        fall = (self.digits + 1) * np.log(10)
        widths = [np.max(fall / tail + np.sqrt(2 * fall) * spread) for tail in (a, b)]
        by_a, by_b = digamma(a + b) - digamma(a), digamma(a + b) - digamma(b)

        def integrand(sides: Ints, distance: Floats) -> LogValue:
            odds = mode + np.where(sides % 2, distance, -distance)
            log_p, log_q = log_expit(odds), log_expit(-odds)
            density = a * log_p + b * log_q - betaln(a, b)
            # No history can tell a smaller p from this one, and it keeps scale / p finite.
            p, q = np.exp(np.maximum(log_p, -200)), np.exp(log_q)
            weight = self._with_gradient(density, log_p + by_a, log_q + by_b)
            return given(sides // 2, p, q) * weight

        scale = np.full(2 * size, 2 * min(spread, 2))
        sides = integrate(integrand, np.tile(widths, size), scale, self.digits)
        return sides.sum_runs(np.arange(0, 2 * size, 2))


def _is_one_time(history: History, T: Floats) -> bool:
    return isinstance(history, Silent) and bool((history.window >= T).all())


def _active(buying: GammaRate, history: History, T: Floats, p: Floats, q: Floats) -> LogValue:
    """Return the chance of the history and of still being a customer, given p and q = 1 − p."""
    match history:
        case Silent(window):
            return buying.events(0, p * T + q * np.minimum(window, T))
        case LastAt(last):
            return LogValue.of(q) * buying.events(1, p * T + q * last)
    raise TypeError(history)


def _active_or_gone(
    buying: GammaRate, history: History, T: Floats, p: Floats, q: Floats
) -> LogValue:
    match history:
        case Silent(window):
            gone = buying.first_between(0.0, p * (T - np.minimum(window, T)))
        case LastAt(last):
            gone = LogValue.of(p) * buying.events(1, p * (T - last))
        case Recent(window):
            return buying.first_between(p * (T - window), window)
        case _:
            raise TypeError(history)
    return _active(buying, history, T, p, q) + gone
