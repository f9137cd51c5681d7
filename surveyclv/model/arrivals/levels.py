"""Arrivals with a level in each stretch of the past, for the books and the answers to settle."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.customers import Customers, Recruited
from surveyclv.model import priors
from surveyclv.model.ages import Ages
from surveyclv.model.arrivals.observed import Arrivals
from surveyclv.model.arrivals.trend import ASSUMED_GROWTH, GROWTH
from surveyclv.model.parameters import Parameter, Params
from surveyclv.numerics.log_value import LogValue
from surveyclv.units import YEAR, describe_roughly

_USUAL_YEARS = (0.25, 1, 2, 3, 4, 5, 7.5, 11, 17, 27, 45)
_MOST_BANDS = 14


@dataclass(frozen=True)
class Levels(Arrivals):
    """Yearly growth, times a random walk over the stretches between `edges`."""

    kind = "levels"
    edges: tuple[float, ...]
    """Days ago, from 0 to the opening."""
    spreads: tuple[float, ...]
    """The walk's standard deviation at each inner edge."""
    growth: float | None = None
    """The yearly growth factor, where it is given and not estimated."""
    usual_growth: float = 1.0
    is_growth_in_doubt: bool = False
    """Whether the data say little or nothing of the growth."""
    growth_trust: float = 1.0
    """The factor on the SD of growth's prior, below 1 where few answers show arrivals."""
    is_opening_booked: bool = False
    """Whether the books go back before the opening that was inferred from the answers."""

    @classmethod
    def suiting(cls, customers: Customers, age: float, swing: float | None = None) -> Levels:
        """Return levels that step where the answers do.

        `swing` is how much the growth in the books varies, since arrivals are no smoother.
        """
        edges = _edges(customers, age)
        years = np.diff(edges[:-1] + edges[1:]) / 2 / YEAR
        walk = priors.ARRIVAL_WALK if swing is None else max(swing, priors.LEAST_ARRIVAL_WALK)
        spreads = np.hypot(min(priors.ARRIVAL_JITTER, walk), walk * np.sqrt(years))
        # The walk must not fight a launch or a closed cohort that the answers plainly show.
        # A mailing list shows no such thing, since people take time to join it.
        shown = _shows_arrival(customers) & (customers.volunteered != 1)
        steps = np.abs(np.diff(_log_levels_seen(customers.take(shown), edges))) / priors.SEEN_STEP
        spreads = np.maximum(spreads, steps * np.interp(shown.mean(), priors.GROWTH_SHOWN, [0, 1]))
        return cls(tuple(edges.tolist()), tuple(spreads.tolist()))

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        prior = priors.LogNormal(self.usual_growth, priors.GROWTH.sd * self.growth_trust)
        growth = Parameter("growth", prior, GROWTH)
        if self.is_growth_in_doubt and self.growth_trust == 1:
            growth = Parameter("growth", priors.UNSEEN_GROWTH, GROWTH, source=ASSUMED_GROWTH)
        levels = (
            Parameter(
                f"arrivals.{number}",
                priors.LogNormal(1, spread),
                f"New customers from {describe_roughly(self.edges[number])} ago back, as a "
                "multiple of that trend.",
                relative_to=f"arrivals.{number - 1}" if number > 1 else None,
            )
            for number, spread in enumerate(self.spreads, 1)
        )
        return (*[growth] * (self.growth is None), *levels)

    @property
    def is_sound(self) -> bool:
        is_ordered = len(self.edges) == len(self.spreads) + 2 and (np.diff(self.edges) > 0).all()
        return bool(is_ordered) and 0 not in (
            *self.spreads,
            self.growth,
            self.usual_growth,
            self.growth_trust,
        )

    @property
    def steps(self) -> tuple[float, ...]:
        return self.edges[1:-1]

    def rate(self, params: Params, ages: Ages, T: Floats, with_gradient: bool = False) -> LogValue:
        return LogValue(self.log_rates(params)[..., np.digitize(ages.middle, self.steps)])

    def log_rates(self, params: Params) -> Floats:
        """Return the log of the rate in each stretch, along the last axis."""
        edges = np.array(self.edges)
        years = priors.TREND_YEARS * np.tanh(
            (edges[:-1] + edges[1:]) / (2 * YEAR * priors.TREND_YEARS)
        )
        levels = [1.0, *(params[f"arrivals.{n}"] for n in range(1, len(years)))]
        walk = np.concatenate(np.broadcast_arrays(*map(np.atleast_1d, levels)), axis=-1)
        return np.log(walk) - years * np.log(self.growth or params["growth"])

    def unasked(self, customers: Customers) -> Customers:
        oldest = np.maximum(customers.first_max, self.edges[-1])
        return customers.changed(first_min=0, first_max=oldest, first_unrecorded=0)


def arrivals_shown(customers: Customers) -> float:
    """Return how far the answers show when customers arrived, from 0 to 1."""
    return float(np.interp(_shows_arrival(customers).mean(), priors.GROWTH_SHOWN, [0, 1]))


def _shows_arrival(customers: Customers) -> Bools:
    return customers.has_first & (customers.recruited == Recruited.LIST)


def _edges(customers: Customers, age: float) -> Floats:
    """Return the edges of the first-purchase bands, with usual ones where those are far apart."""
    bands = customers.take(
        (customers.first_min < customers.first_max) & (customers.first_unrecorded == 0)
    )
    days, places = np.unique([bands.first_min, bands.first_max], return_inverse=True)
    # An edge that few share is the opening, as it stood on the day of their response.
    is_shared = np.bincount(places.ravel(), minlength=len(days)) > 0.01 * len(bands)
    edges = np.unique([0, *days[is_shared & (days < 0.97 * age)], age])
    if len(edges) > _MOST_BANDS + 1:
        edges = np.array([0, age])
    usual = [customers.first_min.min(), *(YEAR * years for years in _USUAL_YEARS)]
    shortest = customers.cycle.days if customers.cycle else 0
    for edge in usual:
        if shortest <= edge < age and np.abs(edges - edge).min() > 0.12 * edge:
            edges = np.sort(np.append(edges, edge))
    return edges


def _log_levels_seen(seen: Customers, edges: Floats) -> Floats:
    """Return the log of these customers' first purchases a day, in each stretch."""
    if not len(seen):
        return np.zeros(len(edges) - 1)
    low = seen.first_min[:, None]
    high = np.where(seen.first_unrecorded, seen.first_min, seen.first_max)[:, None]
    younger = seen.weight @ ((edges - low) / np.maximum(high - low, 1e-9)).clip(0, 1)
    return np.log((np.diff(younger) + 0.1) / np.diff(edges))
