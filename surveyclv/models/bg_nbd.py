"""BG/NBD (Fader, Hardie and Lee, 2005): customers may leave only just after a repeat purchase."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import betaln, digamma, log_expit

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.models.fading import over_spans, reach_of
from surveyclv.models.gamma_rate import GammaRate, log_rising
from surveyclv.models.histories import History, LastAt, LastBetween, Silent, Tally
from surveyclv.models.process import Params, Span
from surveyclv.numerics.logs import Log
from surveyclv.numerics.overlap import Evaluator
from surveyclv.numerics.quadrature import integrate
from surveyclv.numerics.tabulate import Series, Smooth, tabulated


class BetaGeometricNBD:
    """The purchase rate is Gamma(r, α), and the chance p of leaving after a purchase Beta(a, b).

    Given p, final purchases come at the rate λp. So being active at age t is having no event in
    p·t weeks, and each history is a gamma-rate probability, averaged over p.
    """

    names: ClassVar[tuple[str, ...]] = ("r", "alpha", "a", "b")
    most_at_once: ClassVar[int] = 32

    def __init__(self, params: Params, evaluator: Evaluator, with_slopes: bool = False) -> None:
        self.evaluator, self.with_slopes = evaluator, with_slopes
        self.buying = GammaRate(
            params["r"], params["alpha"], ("r", "alpha") if with_slopes else None
        )
        self.a, self.b = params["a"], params["b"]

    @cached_property
    def quickest_change(self) -> float:
        return float(np.median(self.buying.scale / np.maximum(self.buying.shape, 1)))

    def chance(self, history: History, T: Floats) -> Log:
        if isinstance(history, Tally):
            final = self.buying.events(history.count, T - history.last) * self._exit(history.count)
            return self.active(history, T) + final
        if _is_one_time(history, T):
            return self.active(history, T)
        return self._averaged(
            history, T, lambda *given: _active(self.buying, *given) + _gone(self.buying, *given)
        )

    def active(self, history: History, T: Floats) -> Log:
        if isinstance(history, Tally):
            return self.buying.events(history.count, T) * self._stay(history.count)
        if _is_one_time(history, T):
            return self.buying.events(0, T)
        return self._averaged(history, T, lambda *given: _active(self.buying, *given))

    def purchases(self, history: History, T: Floats, spans: Sequence[Span]) -> Log:
        if isinstance(history, Tally):
            return self.active(history, T) * self._ahead_of_active(history.count, T, spans)
        if _is_one_time(history, T) and not np.ndim(self.a):
            return self.active(history, T) * self._ahead_of_active(np.zeros(len(T), int), T, spans)

        count, digits = int(isinstance(history, LastAt)), self.evaluator.digits
        share_left = self._share_left(count, spans, T.max(), self.buying.scale)

        def rate(rows: Ints, later: Floats) -> Log:
            def after(quiet: Floats) -> Log:
                z = (T[rows] + later - quiet) / (self.buying.scale + quiet)
                return self.buying.events(count + 1, quiet) * Log(share_left(z))

            match history.take(rows):
                case Silent(window):
                    return after(np.minimum(window, T[rows]))
                case LastAt(last):
                    return after(last) * Log.of(self.b / (self.a + self.b))
                case LastBetween(low, high):
                    return after(low) - after(np.minimum(high, T[rows]))
            raise TypeError(history)

        return Log(over_spans(rate, spans, self.quickest_change + T / 2, digits))

    def _stay(self, count: Ints) -> Log:
        """E[(1−p)^count]."""
        (top, top_slope), (bottom, bottom_slope) = (
            log_rising(base, count) for base in (self.b, self.a + self.b)
        )
        return self._log(top - bottom, -bottom_slope, top_slope - bottom_slope)

    def _exit(self, count: Ints) -> Log:
        """E[p (1−p)^(count−1)]."""
        rest = self.b + (count - 1)
        return self._stay(count) * self._log(np.log(self.a / rest), 1 / self.a, -1 / rest)

    def _log(self, value: Real, by_a: Real, by_b: Real) -> Log:
        slopes = {"a": self.a * by_a, "b": self.b * by_b} if self.with_slopes else {}
        return Log(np.asarray(value), slopes)

    def _ahead_of_active(self, count: Ints, T: Floats, spans: Sequence[Span]) -> Log:
        """Purchases by a customer who is still active after making `count` in T weeks."""
        counts, which = np.unique(count, return_inverse=True)
        counts, digits, scales = counts[:, None], self.evaluator.digits, self.buying.scale + T
        share_left = self._share_left(counts, spans, 0.0, scales)

        def at(log_scale: Floats) -> Floats:
            scale = np.exp(log_scale)

            def rate(rows: Ints, later: Floats) -> Log:
                return Log(share_left(later / scale[rows]))

            weeks = over_spans(rate, spans, self._onset(counts) * scale, digits)
            return weeks + np.log((self.buying.shape + counts) / scale)

        return Log(tabulated(at, np.log(scales), digits - 1, which))

    def _share_left(
        self, count: int | Ints, spans: Sequence[Span], age: float, scale: Real
    ) -> Smooth:
        """log E[(1 + pz)^−(r + count + 1)] as a function of z, as far as `spans` reach from `age`.

        It is the share of their purchase rate that those who survived `count` purchases keep
        after z times their rate's scale. So one average over p serves for every age and span.
        """
        power, onset = self.buying.shape + count + 1, self._onset(count)

        # A band's rate is a difference of two shares, so even a rough forecast needs them well.
        digits = max(self.evaluator.digits, 6)

        def exactly(stretch: Floats) -> Floats:
            z = onset * np.expm1(stretch)
            return self.over_p(
                lambda rows, p, _: Log(-power * np.log1p(p * z[rows])),
                len(z),
                self.b + count,
                digits,
            ).value

        farthest = (age + max(reach_of(span, digits) for span in spans)) / np.min(scale)
        series = Series.of(exactly, 0, np.log1p(farthest / onset), digits - 1)
        return lambda z: series(np.log1p(z / onset))

    def _onset(self, count: int | Ints) -> float:
        """Roughly the z at which `_share_left` starts to fall."""
        mean_p = self.a / (self.a + self.b + count)
        return float(min(np.min(1 / (mean_p * (self.buying.shape + count + 1))), 1))

    def _averaged(
        self, history: History, T: Floats, given: Callable[[History, Floats, Floats, Floats], Log]
    ) -> Log:
        return self.over_p(
            lambda rows, p, q: given(history.take(rows), T[rows], p, q), len(T), self.b
        )

    def over_p(
        self,
        given: Callable[[Ints, Floats, Floats], Log],
        size: int,
        b: Real,
        digits: int | None = None,
    ) -> Log:
        """The mean over p ~ Beta(a, b), integrating outwards from the mode of its log-odds."""
        a, digits = self.a, digits or self.evaluator.digits
        mode, spread = np.median(np.log(a / b)), np.median(np.sqrt(1 / a + 1 / b))
        fall = (digits + 1) * np.log(10)
        widths = [np.max(fall / tail + np.sqrt(2 * fall) * spread) for tail in (a, b)]
        by_a, by_b = digamma(a + b) - digamma(a), digamma(a + b) - digamma(b)

        def integrand(sides: Ints, distance: Floats) -> Log:
            odds = mode + np.where(sides % 2, distance, -distance)
            log_p, log_q = log_expit(odds), log_expit(-odds)
            density = a * log_p + b * log_q - betaln(a, b)
            # No history can tell a smaller p from this one, and it keeps scale / p finite.
            p, q = np.exp(np.maximum(log_p, -200)), np.exp(log_q)
            return given(sides // 2, p, q) * self._log(density, log_p + by_a, log_q + by_b)

        scale = np.full(2 * size, 2 * min(spread, 2))
        sides = integrate(integrand, np.tile(widths, size), scale, digits)
        return sides.sum_runs(np.arange(0, 2 * size, 2))


def _is_one_time(history: History, T: Floats) -> bool:
    return isinstance(history, Silent) and bool((history.window >= T).all())


def _active(buying: GammaRate, history: History, T: Floats, p: Floats, q: Floats) -> Log:
    """The history and still being a customer, given p and q = 1 − p."""
    match history:
        case Silent(window):
            return buying.events(0, p * T + q * np.minimum(window, T))
        case LastAt(last):
            return Log.of(q) * buying.events(1, p * T + q * last)
        case LastBetween(low, high):
            return buying.first_between(p * T + q * low, q * (np.minimum(high, T) - low))
    raise TypeError(history)


def _gone(buying: GammaRate, history: History, T: Floats, p: Floats, q: Floats) -> Log:
    """The history, its last purchase being a final one."""
    match history:
        case Silent(window):
            return buying.first_between(0.0, p * (T - np.minimum(window, T)))
        case LastAt(last):
            return Log.of(p) * buying.events(1, p * (T - last))
        case LastBetween(low, high):
            earliest = np.minimum(high, T)
            return buying.first_between(p * (T - earliest), p * (earliest - low))
    raise TypeError(history)
