"""How regularly a log's customers buy, from the gaps between their purchases."""

import numpy as np
from scipy.special import gammaln

from surveyclv.data.history import PurchaseLog
from surveyclv.model import priors
from surveyclv.model.clocks.clock import Clock
from surveyclv.model.processes.regular import MOST_REGULAR
from surveyclv.model.shrinkage import weight_of_chance, weight_of_gain

_SHAPES = np.arange(1, MOST_REGULAR + 0.01, 0.01)
_STEPS = np.array([1, 2, 3, 4, 6, 8, MOST_REGULAR])


def regularity_of(history: PurchaseLog, clock: Clock) -> float:
    """Return the shape of gamma-distributed gaps, which is 1 for buying at random.

    The likelihood is given each customer's number of gaps and their sum, so it owes nothing to
    how fast they buy.
    """
    moments = clock.elapsed({}, -1.0 * history.days_ago)
    is_gap = ~history.is_first[1:]
    days = -np.diff(history.days_ago) * is_gap
    # A day holds one purchase at most, which alone makes those who buy most days look regular.
    spare_days = np.bincount(history.buyer[1:], days - priors.SHORTEST_MEAN_GAP * is_gap)
    is_gap &= spare_days[history.buyer[1:]] >= 0
    buyer, gaps = history.buyer[1:][is_gap], np.diff(moments)[is_gap] * (1 - 0.5 / days[is_gap])
    shares = np.log(gaps / np.bincount(buyer, gaps)[buyer]).sum()
    counts, customers = np.unique(np.bincount(buyer)[np.unique(buyer)], return_counts=True)
    shapes = _SHAPES[:, None]
    fits = (gammaln(shapes * counts) - counts * gammaln(shapes)) @ customers
    fits += (_SHAPES - 1) * shares
    # Too much regularity writes off customers who are only late, so a shape is mostly rounded down.
    ramps = np.outer(_STEPS[1:], priors.REGULAR_SHARES).ravel()
    shape = np.interp(_SHAPES[fits.argmax()], ramps, _STEPS.repeat(2)[1:-1])
    shape = 1 + weight_of_gain(fits.max() - fits[0], priors.REGULAR_GAIN) * float(shape - 1)
    # A fraction mixes two whole shapes, at twice the cost.
    return round(shape // 1 + weight_of_chance(shape % 1), 2)
