"""The ₂F₁ integral behind every Pareto/NBD record (equation 2):

J = ∫₀ᴸ (1 + u/A)^−p (1 + u/B)^−q du
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.numerics.log_value import LogValue, is_mild, log_stretch
from surveyclv.numerics.quadrature import gauss

_NODE_COUNTS = np.array([2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 34, 48, 64])
# Work on this many nodes at a time, which keeps the arrays in the processor's cache.
_BLOCK = 16_384


@dataclass(frozen=True)
class PowerIntegral:
    """The arguments of J, which broadcast against one another. `length` has one entry a row."""

    p: Real
    q: Real
    A: Real
    B: Real
    length: Floats

    def take(self, rows: Ints | slice) -> PowerIntegral:
        def cut(value: Real) -> Real:
            is_by_row = np.shape(value)[-1:] == self.length.shape
            return np.asarray(value)[..., rows] if is_by_row else value

        return PowerIntegral(cut(self.p), cut(self.q), cut(self.A), cut(self.B), self.length[rows])

    def evaluate(self, digits: int, with_gradient: bool = False) -> LogValue:
        """Return J by Gauss–Legendre quadrature, or by mpmath where a row needs too many nodes.

        The gradient is by "p", "q" and the logarithms "A" and "B".
        """
        span, needed = self._plan(digits)
        most = int(needed.max(initial=1))
        if most <= _NODE_COUNTS[-1] and most * span.size <= _BLOCK:
            return self._quadrature(span, most, with_gradient)

        level = np.searchsorted(_NODE_COUNTS, np.arange(most + 1)).astype(np.int8)[needed]
        order = level.argsort(kind="stable")
        integral, span = self.take(order), span[..., order]
        edges = np.searchsorted(level[order], np.arange(len(_NODE_COUNTS) + 1))
        parts = []
        for count, start, stop in zip(_NODE_COUNTS, edges, edges[1:], strict=False):
            step = max(_BLOCK * len(order) // (count * span.size), 1)
            for low in range(start, stop, step):
                rows = slice(low, min(low + step, stop))
                parts.append(integral.take(rows)._quadrature(span[..., rows], count, with_gradient))
        if edges[-1] < len(order):
            hard = integral.take(slice(edges[-1], None))
            # The gradient only steers the search, so the best that float64 can do will serve.
            best = hard._quadrature(span[..., edges[-1] :], 4 * _NODE_COUNTS[-1], with_gradient)
            parts.append(LogValue(hard.in_high_precision(), best.gradient))
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        return LogValue.joined(parts).take(place)

    def in_high_precision(self) -> Floats:
        """Return log J from its closed form in mpmath, at a few milliseconds a row."""
        from surveyclv.numerics.high_precision import log_power_integral

        return np.vectorize(log_power_integral, otypes=[float])(*vars(self).values())

    def _plan(self, digits: int) -> tuple[Floats, Ints]:
        """Return how far nodes run in v = log(1 + u / min(A, B)), and how many each row needs."""
        # Stop where either factor alone has left too little of the integral to matter.
        enough = (digits + 1) * np.log(10)
        reach_a, reach_b = (
            scale * np.expm1(enough / np.maximum(power - 1, enough / 200))
            for power, scale in ((self.p, self.A), (self.q, self.B))
        )
        length = np.minimum(self.length, np.minimum(reach_a, reach_b))
        span = np.log1p(length / np.minimum(self.A, self.B))
        # A bound fitted to 40,000 random integrals, from how far the integrand falls and runs.
        fall = self.p * np.log(1 + length / self.A) + self.q * np.log(1 + length / self.B) + span
        count = 0.2 * digits + 0.77 * np.sqrt(digits * fall) + 0.15 * digits * span
        most = count.reshape(-1, count.shape[-1]).max(axis=0)
        return span, np.fmin(most, 999).astype(np.intp) + 1

    def _quadrature(self, span: Floats, count: int, with_gradient: bool) -> LogValue:
        """Return J by `count` nodes in v, where the smaller scale's factor is a power of e^v."""
        is_a = np.less_equal(self.A, self.B)
        nearer, further = np.minimum(self.A, self.B), np.maximum(self.A, self.B)
        near, far = np.where(is_a, self.p, self.q), np.where(is_a, self.q, self.p)
        nodes, weights = gauss(count)

        def add(terms: Floats) -> Floats:
            return (weights @ terms.reshape(count, -1)).reshape(span.shape)

        v = np.multiply.outer(nodes, span)
        stretched = np.exp(v) - 1 if is_mild(far) else np.expm1(v)
        over = stretched * (nearer / further)
        log_far = log_stretch(over, far)
        terms = np.exp((1 - near) * v - far * log_far)
        total = add(terms)
        value = LogValue.of(total * span * nearer)
        if not with_gradient:
            return value

        by_power = -add(terms * v), -add(terms * log_far)
        by_scale = [x * add(terms * u / (1 + u)) for x, u in ((near, stretched), (far, over))]
        by = {
            "p": np.where(is_a, *by_power),
            "q": np.where(is_a, *by_power[::-1]),
            "A": np.where(is_a, *by_scale),
            "B": np.where(is_a, *by_scale[::-1]),
        }
        inverse = 1 / np.maximum(total, np.finfo(float).tiny)
        return LogValue(value.log, {name: partial * inverse for name, partial in by.items()})
