"""Whether subscribers are bound for their first few periods."""

import numpy as np
from scipy.special import xlogy

from surveyclv.data.customers import Customers
from surveyclv.model import priors
from surveyclv.model.processes.subscription import LONGEST_TERM


def least_term(customers: Customers, period_days: float) -> int:
    """Return the least term in periods, from the renewal at which churn rises, or else 1.

    Ages are compared within each period of the calendar, or one bad month would pass for a term.
    """
    c = customers
    is_dated = np.maximum(c.first_max - c.first_min, c.last_max - c.last_min) < 1.5 * period_days
    c = c.take(is_dated & (c.first_max <= c.screened_days))
    began, last = (np.round(each / period_days).astype(int) for each in (c.first_min, c.last_min))
    size, has_left = max(began.max(initial=0), LONGEST_TERM) + 2, last > 0
    due = began * size + began - last + has_left
    left, ended = (
        np.bincount(due, c.weight * each, size * size).reshape(size, size) for each in (has_left, 1)
    )
    faced = ended[:, ::-1].cumsum(axis=1)[:, ::-1]
    # These are by cohort and renewal. The first renewal may differ anyway.
    left[:, :2] = faced[:, :2] = 0
    ago = np.maximum(np.subtract.outer(np.arange(size), np.arange(size)), 0)
    churn = np.bincount(ago.ravel(), left.ravel()) / np.bincount(ago.ravel(), faced.ravel() + 1e-99)
    so_far = np.cumsum(np.sum([left, faced * churn[ago]], axis=1) + 1e-9, axis=1)

    terms = np.arange(3, LONGEST_TERM + 1)
    before, after = so_far[:, terms - 1], so_far[:, -1:] - so_far[:, terms - 1]
    early, later = (actual / expected for actual, expected in (before, after))
    factor, errors = priors.LEAST_TERM
    gains = (later > factor * early) * (xlogy(before[0], early) + xlogy(after[0], later))
    return int(terms[gains.argmax()]) if 2 * gains.max() > errors**2 else 1
