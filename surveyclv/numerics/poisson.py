"""Sums of Poisson probabilities, for processes in which every k-th event is a purchase.

Rows run along the first axis of `mean`.
"""

import math
from itertools import accumulate
from operator import mul

import numpy as np
from scipy.special import gammainc, gammaincc, gammaln

from surveyclv.arrays import Floats, Ints
from surveyclv.numerics.batches import slices

_WIDEST_SERIES = 120
_IN_CACHE = 16_000
_NEGLIGIBLE = 1e-13
# The mean count by which every wave has died out, for k up to 100.
_FADED = 25_000


def probability(count: Floats | Ints | int, mean: Floats) -> Floats:
    """Return the chance of exactly `count` events."""
    return np.exp(count * np.log(np.maximum(mean, 1e-300)) - mean - gammaln(count + 1))


def roots_of_unity(k: int) -> tuple[Floats, Floats]:
    """Return the k-th roots in the upper half plane but 1, and how many roots each stands for."""
    turns = np.arange(1, k // 2 + 1)
    return np.exp(2j * np.pi * turns / k), np.where(2 * turns == k, 1.0, 2.0)


def remainders(mean: Floats, k: int, which: slice = slice(None)) -> Floats:
    """Return the chance of each remainder of the count on division by k, along a new first axis."""
    if k == 1:
        return np.ones((1, *mean.shape))
    roots, multiples = roots_of_unity(k)
    turned = multiples / k * roots ** -np.arange(k)[which, None]
    mixing = np.hstack([turned.real, -turned.imag])
    flat, chances = mean.ravel(), np.empty((len(turned), mean.size))
    for some in slices(len(flat), k, 4 * _IN_CACHE):
        capped = np.minimum(flat[some], _FADED)
        size = np.exp(np.outer(roots.real - 1, capped).clip(-50))
        # One tangent gives both the cosine and the sine, several times as fast.
        tangent = np.tan(np.outer(roots.imag / 2, capped))
        twice = 2 * size / (1 + tangent**2)
        chances[:, some] = 1 / k + mixing @ np.vstack([twice - size, twice * tangent])
    # The roots cancel where a remainder has hardly been reached, and there two rounds are enough.
    (early,) = np.nonzero(flat < math.exp((math.lgamma(k) - 14) / (k - 1)))
    chances[:, early] = _series(0, 2 * k, flat[early], k)[which]
    return chances.reshape(-1, *mean.shape)


def between(first: Floats, width: float, mean: Floats, k: int) -> Floats:
    """Return the chance of `first` to `first + width − 1` events, for an infinite width too.

    It is split by the remainder of the count less `first`, along a new first axis of length k.
    """
    first = first.reshape(-1, *[1] * (mean.ndim - 1))
    if k == 1 and width > _WIDEST_SERIES:
        return _by_incomplete_gamma(first, width, mean)[None]
    if np.isfinite(width):
        return _series(first, int(width), mean, k)
    # `first` is a multiple of k. Whichever side of it is the smaller is the one to add up.
    first, is_below = np.broadcast_to(first, mean.shape), mean < first
    chances = remainders(mean, k)
    chances[:, is_below] = _tail(first[is_below], mean[is_below], k, upwards=True)
    chances[:, ~is_below] -= _tail(first[~is_below], mean[~is_below], k, upwards=False)
    return chances


def _by_incomplete_gamma(first: Floats, width: float, mean: Floats) -> Floats:
    if np.isinf(width):
        return np.where(first > 0, gammainc(np.maximum(first, 1), mean), 1)
    # The smaller tails are the ones to subtract.
    first, chances = np.broadcast_to(first, mean.shape), np.empty(mean.shape)
    low, at = first[is_below := mean < first], mean[is_below]
    chances[is_below] = gammainc(low, at) - gammainc(low + width, at)
    low, at = first[~is_below], mean[~is_below]
    chances[~is_below] = gammaincc(low + width, at) - (low > 0) * gammaincc(np.maximum(low, 1), at)
    return chances


def _series(first: Floats | int, width: int, mean: Floats, k: int) -> Floats:
    sums, rounds = np.zeros((k, *mean.shape)), _WIDEST_SERIES // k * k
    for rows in slices(len(mean), mean[:1].size, _IN_CACHE):
        own = first if isinstance(first, int) else first[rows]
        # Starting afresh now and then keeps a term that underflowed from hiding later ones.
        for start in range(0, width, rounds):
            _add_terms(sums[:, rows], own + start, min(rounds, width - start), mean[rows])
    return sums


def _add_terms(sums: Floats, first: Floats | int, width: int, mean: Floats) -> None:
    """Add `width` Poisson terms from `first` to each remainder's sum, by Horner's rule."""
    k, scale = len(sums), first + width
    # Past this mean, every term is 0.
    ratio, lead = np.minimum(mean, 3 * scale + 1500) / scale, probability(first, mean)
    steps = (scale / (first + step) for step in range(1, width))
    coefficients, power = list(accumulate(steps, mul, initial=scale / scale)), ratio**k
    for remainder in range(min(k, width)):
        *others, highest = coefficients[remainder::k]
        total = np.full(mean.shape, highest)
        for coefficient in reversed(others):
            total *= power
            total += coefficient
        sums[remainder] += total * lead
        lead *= ratio


def _tail(first: Floats, mean: Floats, k: int, upwards: bool) -> Floats:
    """Return the sums from `first` up, or from `first − 1` down, for terms that only shrink."""
    sums, count = np.zeros((k, len(mean))), first if upwards else first - 1
    term = np.where(count >= 0, probability(np.maximum(count, 0), mean), 0)
    floor = _NEGLIGIBLE * (term if upwards else np.ones(len(mean)))
    rows: Ints = np.arange(len(mean))
    while (is_open := term > floor).any():
        rows = rows[is_open]
        term, count, mean, floor = term[is_open], count[is_open], mean[is_open], floor[is_open]
        block = np.empty((k, len(rows)))
        for remainder in range(k) if upwards else reversed(range(k)):
            block[remainder] = term
            term = term * (mean / (count + 1) if upwards else count / mean)
            count = count + (1 if upwards else -1)
        sums[:, rows] += block
    return sums
