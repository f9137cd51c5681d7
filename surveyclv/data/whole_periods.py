"""Customers as a model of periods sees them, with every time a band of periods."""

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.data.customers import Customers
from surveyclv.data.cycle import Cycle

# Calendar months stray from their mean length by fewer days than this.
SLACK_DAYS = 4


def in_whole_periods(customers: Customers, cycle: Cycle) -> Customers:
    """Return the customers with each exact day widened to its period, of `cycle.days` each.

    A subscriber's periods run from their own last payment, so that paying late skips none.
    """
    c, length, slack = customers, cycle.days, SLACK_DAYS / cycle.days
    edges = cycle.edges(c.as_of, float(c.first_max.max(initial=0)))

    def period_of(days: Floats) -> Floats:
        return np.searchsorted(edges[1:], days, "right") * 1.0

    def snapped(days: Floats) -> Floats:
        periods = days / length
        with np.errstate(invalid="ignore"):
            is_near = (np.abs(periods - periods.round()) < slack) & (periods > 0.5)
        return np.where(is_near, periods.round(), periods)

    has_last = c.last_min == c.last_max
    has_first = (c.first_min == c.first_max) | ((c.first_unrecorded == 1) & has_last)
    last, first = period_of(c.last_min - cycle.grace_days), period_of(c.first_min)
    if cycle.is_contract:
        first = np.where(has_last, last + ((c.first_min - c.last_min) / length).round(), first)
    is_dated = has_first & has_last
    periods: dict[str, Real] = {
        "first_min": np.where(has_first, first, snapped(c.first_min)),
        "first_max": np.where(c.first_min == c.first_max, first + 1, snapped(c.first_max)),
        "last_min": np.where(has_last, last, snapped(c.last_min)),
        "last_max": np.where(has_last, last + 1, snapped(c.last_max)),
        "counted_days": np.maximum(
            np.ceil(snapped(c.counted_days)), c.first_unrecorded * (first + 1)
        ),
        "screened_days": np.maximum(np.ceil(snapped(c.screened_days)), last + 1),
    }
    if cycle.is_contract:
        # Only those who paid in a late log's first cycle can be older, and had lasted till then.
        is_late = (c.first_unrecorded == 1) & has_last
        is_old = is_late & (c.first_min >= c.counted_days - length - cycle.grace_days - 1)
        periods["first_max"] = np.where(is_late & ~is_old, first + 1, periods["first_max"])
        periods["screened_days"] = np.where(is_late, first + 1, periods["screened_days"])
        if c.first_max_inferred is not None:
            c = replace(c, first_max_inferred=c.first_max_inferred & (is_old | ~is_late))
        c = c.changed(first_unrecorded=0).without_counts(
            is_dated | (c.count_max == 0) | np.isfinite(c.counted_days)
        )
        periods["counted_days"] = np.inf
    else:
        # Two purchases in one period are one, and those before the count began are not in it.
        most = np.minimum(periods["counted_days"], np.ceil(periods["first_max"]))
        most = np.where(is_dated, np.minimum(most, first + 1), most) - np.floor(periods["last_min"])
        c = c.changed(count_min=np.minimum(c.count_min, np.maximum(most, 0)))
        c = c.changed(
            count_max=np.where(customers.count_min < c.count_max, c.count_max, c.count_min)
        )
    for end in ("first", "last"):
        periods[f"{end}_max"] = np.maximum(periods[f"{end}_max"], periods[f"{end}_min"] + slack)
    days = {name: each * length for name, each in periods.items()}
    return c.without_paces().changed(**days, repeat=np.nan, answered=0)


def share_giving_notice(customers: Customers, period_days: float) -> float:
    """Return the share of non-renewers who have given notice. Times are in whole periods.

    As large a share are taken to be leaving as left at the last renewal.
    """
    weight, periods_ago = customers.weight, (customers.last_min / period_days).round()
    paid, left = weight @ (periods_ago == 0), weight @ (periods_ago == 1)
    renewed = weight @ ((periods_ago == 0) & (customers.first_min >= period_days / 2))
    noticed, leaving = weight @ customers.notice, paid * left / (left + renewed or 1)
    return float(noticed and noticed / max(leaving, noticed))
