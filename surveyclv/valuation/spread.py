"""When the purchases fall of customers who are won over a stretch of the future."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.closures import open_share
from surveyclv.forecast.forecast import Forecast
from surveyclv.units import MONTH


@dataclass(frozen=True, eq=False)
class Spread:
    """Cohorts are won between `cohorts`, and sales are counted between `ends`, in months ahead."""

    cohorts: Floats
    ends: Floats
    years: Floats
    """How many years' worth of new customers each cohort holds."""
    firsts: Floats
    """The share of a cohort's first purchases in each stretch, as (cohorts, stretches)."""
    repeats: Floats
    """The share of each age's repeats in each stretch, as (cohorts, stretches, periods)."""
    existing: Floats
    """The share of each of the timeline's periods in each stretch, as (stretches, periods)."""

    @classmethod
    def of(
        cls, forecast: Forecast, seasons: Floats | None, cohorts: Floats, ends: Floats
    ) -> Spread:
        """Return the spread. New customers come by their own `seasons`, or as purchases do."""
        periods, months = forecast.timeline.months, np.arange(np.ceil(ends[-1]) + 1)
        busy = arriving = months
        if draws := forecast.draws:
            clock = draws.model.clock
            busy = arriving = (
                clock.elapsed(draws.model.values(draws.estimate), months * MONTH) / MONTH
            )
            if seasons is not None:
                open_part = open_share(clock.closed, -months[1:] * MONTH, -months[:-1] * MONTH)
                arriving = np.append(0, np.cumsum(np.resize(seasons, len(open_part)) * open_part))

        cuts = np.union1d(cohorts, months[months < cohorts[-1]])
        start, width = cuts[:-1, None], np.diff(cuts)[:, None]
        is_in = (cohorts[:-1, None] <= cuts[:-1]) & (cuts[:-1] < cohorts[1:, None])
        won = is_in * (np.diff(np.interp(cuts, months, arriving)) + 1e-12)
        shares = won / won.sum(axis=1, keepdims=True)
        firsts = shares @ np.diff((ends - start).clip(0, width) / width)

        # Those who pay by the period do so as it ends.
        ages = periods[1:] if forecast.customers.cycle else forecast.timeline.middles
        soonest = (start + ages[ages < ends[-1]])[:, None]
        reached = ends[:, None].clip(soonest, soonest + width[:, None])
        each = np.diff(np.interp(reached, months, busy), axis=1) / width[:, None]
        repeats = np.zeros((*firsts.shape, len(ages)))
        repeats[..., : each.shape[-1]] = np.tensordot(shares, each, 1)
        covered = ((ends[:, None] - periods[:-1]) / np.diff(periods)).clip(0, 1)
        return cls(cohorts, ends, won.sum(axis=1) / 12, firsts, repeats, np.diff(covered, axis=0))


def yearly_edges(end: float, first: float = 12.0) -> Floats:
    """Return the months ahead at which years end, from now to `end`, if one ends at `first`."""
    inner = np.arange(first % 12, end - 1e-6, 12)
    return np.unique([0.0, *inner[inner > 1e-6], end])
