"""Gauss–Legendre nodes over regions, crowded where chances change fastest."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.model.grid.regions import Kind, Regions
from surveyclv.model.grid.traits import TraitGrid
from surveyclv.numerics.quadrature import ragged_gauss

_MOST_NODES = 160


@dataclass(frozen=True)
class Nodes:
    """Quadrature nodes over first and last purchases, in weeks and in order of region."""

    region: Ints
    T: Floats
    R: Floats
    """The weeks since the last purchase."""
    weight: Floats


def node_counts(regions: Regions, grid: TraitGrid) -> tuple[Ints, Ints]:
    """Return how many nodes each region needs along its first purchase and along its last."""
    scale = grid.quickest_change / grid.cycles[-1].k ** 0.5
    first = np.log1p((regions.first_high - regions.first_low) / _first_scale(regions, scale))
    reach = np.minimum(regions.last_high, regions.first_high) - regions.last_low
    near, far = _last_scales(regions, scale)
    last = (np.log1p(reach / near) + np.log1p(reach / far)) * (regions.kind == Kind.AGAIN)

    # A count of n adds the n-th power of the time that it had, which is steep where that is short.
    power = grid.cycles[-1].k * (regions.fewest - 1)
    longest = np.minimum(regions.window, regions.first_high) - regions.last_low + 1e-9
    widths = (regions.first_high - regions.first_low) * np.isinf(regions.window), reach
    fall = (grid.digits - 1) * math.log(10)
    counts = []
    for span, width in zip((first, last), widths, strict=True):
        # The rule's error falls with the ellipse in which the integrand is analytic.
        smooth = fall / (2 * np.arcsinh(2.4 / grid.cycles[-1].k ** 0.3 / np.maximum(span, 1e-9)))
        steep = 0.3 * np.sqrt(fall * np.minimum(power, 100) * width / longest)
        needed = np.ceil(np.hypot(smooth, steep) + 0.4).clip(2, _MOST_NODES)
        counts.append(np.where(span > 0, needed, 1).astype(int))
    return counts[0], counts[1]


def nodes_of(regions: Regions, counts: tuple[Ints, Ints], grid: TraitGrid) -> Nodes:
    scale = grid.quickest_change / grid.cycles[-1].k ** 0.5
    region, place, weight = ragged_gauss(counts[0])
    own = regions.take(region)
    first_scale, width = _first_scale(own, scale), own.first_high - own.first_low
    span = np.log1p(width / first_scale)
    T = own.first_low + first_scale * np.expm1(place * span)
    weight = np.where(width > 0, weight * span * first_scale * np.exp(place * span), 1)

    # Even in log((near + u) / (far + reach − u)), which crowds both ends.
    node, place, inner = ragged_gauss(counts[1][region])
    own, T = own.take(node), T[node]
    reach = np.where(own.kind == Kind.AGAIN, np.minimum(own.last_high, T) - own.last_low, 0)
    near, far = _last_scales(own, scale)
    span = np.log1p(reach / near) + np.log1p(reach / far)
    grown = np.expm1(place * span)
    u = near * grown * (far + reach) / (far + reach + near * (1 + grown))
    inner = np.where(reach > 0, inner * span * (near + u) * (far + reach - u), 1)
    inner /= np.where(reach > 0, near + far + reach, 1)
    R = np.where(own.kind == Kind.AGAIN, own.last_low + u, T)
    return Nodes(region[node], T, R, weight[node] * inner)


def _first_scale(regions: Regions, scale: float) -> Floats:
    return scale + regions.first_low - regions.edge


def _last_scales(regions: Regions, scale: float) -> tuple[Floats, Floats]:
    """Return the distances over which chances change at the recent end, and at the other."""
    start = np.minimum(regions.window, regions.first_high)
    counted = np.maximum(start - regions.last_low, 0) / regions.fewest
    near = regions.last_low + np.where(regions.is_counted, np.minimum(scale, counted + 1e-3), scale)
    room = np.minimum(regions.window, regions.first_low) - regions.last_high
    return near, scale + np.maximum(room, 0)
