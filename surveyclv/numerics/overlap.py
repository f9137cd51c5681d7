"""The ₂F₁ integral behind every Pareto/NBD probability, and its two evaluators.

    J = ∫₀ᴸ (1 + u/A)^−p (1 + u/B)^−q du

With a `gap` w, the second factor gives way to its fall, (1 + u/B)^−q − (1 + (u+w)/B)^−q, so that
the chance of a narrow band need not be the difference of two nearly equal integrals.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from surveyclv.arrays import Floats, Ints, Real
from surveyclv.numerics.logs import Log
from surveyclv.numerics.quadrature import gauss

_NODE_COUNTS = np.array([2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 34, 48, 64])
# Work on this many nodes at a time, which keeps the arrays in the processor's cache.
_BLOCK = 16_384


@dataclass(frozen=True)
class Overlap:
    """The arguments of J, which broadcast against one another. `length` has one entry a row."""

    p: Real
    q: Real
    A: Real
    B: Real
    length: Floats
    gap: Floats | None = None

    def take(self, rows: Ints | slice) -> Overlap:
        def cut(value: Real) -> Real:
            is_by_row = np.shape(value)[-1:] == self.length.shape
            return np.asarray(value)[..., rows] if is_by_row else value

        gap = None if self.gap is None else self.gap[rows]
        return Overlap(cut(self.p), cut(self.q), cut(self.A), cut(self.B), self.length[rows], gap)


class Evaluator(Protocol):
    @property
    def digits(self) -> int:
        """Correct digits to aim for, here and in any integral around this one."""

    def __call__(self, integral: Overlap, with_slopes: bool) -> Log:
        """J, with the derivatives of its logarithm by "p", "q" and the logarithms "A" and "B"."""


@dataclass(frozen=True)
class Mpmath:
    """J from its closed form in arbitrary precision: certain, and a few milliseconds a row."""

    digits: int = 12

    def __call__(self, integral: Overlap, with_slopes: bool) -> Log:
        from surveyclv.numerics.closed_form import log_overlap

        gap = np.inf if integral.gap is None else integral.gap
        value = np.vectorize(log_overlap, otypes=[float])(
            integral.p, integral.q, integral.A, integral.B, integral.length, gap
        )
        # Slopes only steer the search, so the best that float64 can do will serve.
        return Log(value, _Nodes(integral, self.digits).best().slopes if with_slopes else {})


@dataclass(frozen=True)
class Float64:
    """J by Gauss–Legendre quadrature. Rows that need more nodes than it has go to mpmath."""

    digits: int

    def __call__(self, integral: Overlap, with_slopes: bool) -> Log:
        nodes = _Nodes(integral, self.digits)
        needed = nodes.needed()
        most = int(needed.max(initial=1))
        if most <= _NODE_COUNTS[-1] and most * nodes.span.size <= _BLOCK:
            return _quadrature(integral, nodes.span, most, with_slopes)

        level = np.searchsorted(_NODE_COUNTS, np.arange(most + 1)).astype(np.int8)[needed]
        order = level.argsort(kind="stable")
        integral, span = integral.take(order), nodes.span[..., order]
        edges = np.searchsorted(level[order], np.arange(len(_NODE_COUNTS) + 1))
        parts = []
        for count, start, stop in zip(_NODE_COUNTS, edges, edges[1:], strict=False):
            step = max(_BLOCK * len(order) // (count * span.size), 1)
            for low in range(start, stop, step):
                rows = slice(low, min(low + step, stop))
                parts.append(_quadrature(integral.take(rows), span[..., rows], count, with_slopes))
        if edges[-1] < len(order):
            parts.append(Mpmath(self.digits)(integral.take(slice(edges[-1], None)), with_slopes))
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        return Log.joined(parts).take(place)


EXACT = Float64(digits=12)
ROUGH = Float64(digits=4)
"""For the early steps of a search and for posterior draws, whose own noise is far larger."""


class _Nodes:
    """Where to put nodes, evenly in v = log(1 + u / min(A, B)), and how many."""

    def __init__(self, integral: Overlap, digits: int) -> None:
        self.integral, self.digits = integral, digits
        # Stop where either factor alone has left too little of the integral to matter.
        fall = (digits + 1) * np.log(10)
        reach_a, reach_b = (
            scale * np.expm1(fall / np.maximum(power - 1, fall / 200))
            for power, scale in ((integral.p, integral.A), (integral.q, integral.B))
        )
        self.length = np.minimum(integral.length, np.minimum(reach_a, reach_b))
        self.span = np.log1p(self.length / np.minimum(integral.A, integral.B))

    def needed(self) -> Ints:
        """A bound fitted to 40,000 random integrals, from how far the integrand falls and runs."""
        integral, digits = self.integral, self.digits
        fall = integral.p * np.log1p(self.length / integral.A)
        fall = fall + integral.q * np.log1p(self.length / integral.B) + self.span
        count = 0.2 * digits + 0.77 * np.sqrt(digits * fall) + 0.15 * digits * self.span
        return np.fmin(count.reshape(-1, count.shape[-1]).max(axis=0), 999).astype(np.intp) + 1

    def best(self) -> Log:
        return _quadrature(self.integral, self.span, 4 * _NODE_COUNTS[-1], with_slopes=True)


def _quadrature(integral: Overlap, span: Floats, count: int, with_slopes: bool) -> Log:
    p, q, A, B, gap = integral.p, integral.q, integral.A, integral.B, integral.gap
    nodes, weights = gauss(count)

    def add(terms: Floats) -> Floats:
        return (weights @ terms.reshape(count, -1)).reshape(span.shape)

    nearer = np.minimum(A, B)
    v = np.multiply.outer(nodes, span)
    stretched = np.expm1(v)
    over_a, over_b = stretched * (nearer / A), stretched * (nearer / B)
    log_a, log_b = np.log1p(over_a), np.log1p(over_b)
    terms = np.exp(v - p * log_a - q * log_b)
    if gap is not None:
        gap_over = gap / (B * (1 + over_b))
        log_gap = np.log1p(gap_over)
        fallen = -np.expm1(-q * log_gap)
        kept = terms * (1 - fallen)
        terms *= fallen
    total = add(terms)
    value = Log.of(total * span * nearer).value
    if not with_slopes:
        return Log(value)

    by_p, by_q = -add(terms * log_a), -add(terms * log_b)
    by_a, by_b = add(terms * over_a / (1 + over_a)), add(terms * over_b / (1 + over_b))
    if gap is not None:
        by_q += add(kept * log_gap)
        by_b -= add(kept * gap_over / ((1 + over_b) * (1 + gap_over)))
    inverse = 1 / np.maximum(total, np.finfo(float).tiny)
    by = {"p": by_p, "q": by_q, "A": p * by_a, "B": q * by_b}
    return Log(value, {name: slope * inverse for name, slope in by.items()})
