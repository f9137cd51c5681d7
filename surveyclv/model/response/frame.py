"""Who could have been in the data: a list, a screen, a late log, current customers or the till."""

import numpy as np

from surveyclv.data.customers import Customers
from surveyclv.model.arrivals.observed import Arrivals


def frame_of(customers: Customers, arrivals: Arrivals) -> Customers:
    """Return each customer as known before their answers: how they came, and any rule they passed.

    The chance of this frame is that of being in the data at all, so it divides the record's.
    """
    unanswered = customers.without_counts().without_paces()
    return arrivals.unasked(unanswered.changed(last_min=0, last_max=np.inf, repeat=np.nan))
