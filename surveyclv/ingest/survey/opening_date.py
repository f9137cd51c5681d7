"""Where an open-ended first purchase ends: at the opening date, given or inferred."""

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.units import YEAR

FEWEST_NEIGHBOURS = 5
OLDEST_BUSINESS = 100 * YEAR


def inferred_age(first: Bounds, weight: Floats) -> float | None:
    """The business's age, if its oldest customers arrived at the rate of those just after them.

    None if no customer's first purchase is bounded.
    """
    is_closed = np.isfinite(first.high)
    is_oldest = ~is_closed & (first.low > 0)
    if not is_closed.any():
        return None
    if not is_oldest.any():
        return float(first.high[is_closed].max())
    edge = float(np.median(first.low[is_oldest]))
    low, high, closed_weight = first.low[is_closed], first.high[is_closed], weight[is_closed]
    if not (low < edge).any():
        return None
    # The neighbouring band, or for dates and narrow bands enough of them to give a rate.
    start = min(low[low < edge].max(), edge - min(YEAR, edge / 4))
    if np.count_nonzero((high > start) & (low < edge)) < FEWEST_NEIGHBOURS:
        start = 0.0
    inside = (np.minimum(high, edge) - np.maximum(low, start)).clip(0)
    share = np.divide(
        inside, high - low, out=1.0 * ((low >= start) & (low < edge)), where=high > low
    )
    rate = closed_weight @ share / (edge - start)
    older = weight[is_oldest].sum() + closed_weight[low >= edge].sum()
    return max(min(edge + older / rate, OLDEST_BUSINESS), edge + 1)
