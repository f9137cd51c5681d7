"""The integral J in arbitrary precision, from its hypergeometric closed form where it can be."""

import math
from typing import Any

from mpmath import mp

_SPARE_DIGITS = 18
# A fit at a limit has shapes in the millions, and the series for those can run for hours.
_LARGEST_POWER = 1200


def log_overlap(p: float, q: float, A: float, B: float, length: float, gap: float) -> float:
    """log J for one row. An infinite `gap` means none."""
    if length == 0 or gap == 0:
        return -math.inf
    digits = _SPARE_DIGITS + 8
    if max(p, q) > _LARGEST_POWER:
        with mp.workdps(digits + math.log10(max(p, q))):
            return float(mp.log(_by_quadrature(*map(mp.mpf, (p, q, A, B, length, gap)))))
    while True:
        with mp.workdps(digits):
            terms = _terms(*map(mp.mpf, (p, q, A, B, length, gap)))
            total, size = mp.fsum(terms), mp.fsum(terms, absolute=True)
            # The terms cancel, so raise the precision until enough of it survives.
            if total > size * mp.mpf(10) ** (_SPARE_DIGITS - digits):
                return float(mp.log(total))
        digits *= 2


def _by_quadrature(p: Any, q: Any, A: Any, B: Any, length: Any, gap: Any) -> Any:
    """On panels that grow from the distance over which the integrand first falls."""

    def integrand(u: Any) -> Any:
        fallen = -mp.expm1(-q * mp.log1p(gap / (B + u))) if mp.isfinite(gap) else 1
        return mp.exp(-p * mp.log1p(u / A) - q * mp.log1p(u / B)) * fallen

    edges, unit = [0, min(1 / ((p + 1) / A + (q + 1) / B), length)], integrand(mp.zero)
    while edges[-1] < length and integrand(edges[-1]) * length > unit * edges[1] * mp.eps:
        edges.append(min(4 * edges[-1], length))
    return unit * mp.quad(lambda u: integrand(u) / unit, edges, method="gauss-legendre")


def _terms(p: Any, q: Any, A: Any, B: Any, length: Any, gap: Any) -> list[Any]:
    terms = [_tail(p, q, A, B), -_tail(p, q, A + length, B + length)]
    if mp.isfinite(gap):
        terms += [-_tail(p, q, A, B + gap), _tail(p, q, A + length, B + gap + length)]
    return [A**p * B**q * term for term in terms]


def _tail(p: Any, q: Any, A: Any, B: Any) -> Any:
    """∫₀^∞ (A+u)^−p (B+u)^−q du, in Euler's form of the series, whose terms only shrink."""
    if A < B:
        p, q, A, B = q, p, B, A
    k = p + q - 1
    return A**-p * B ** (1 - q) / k * mp.hyp2f1(1, p, k + 1, (A - B) / A, maxterms=10**6)
