"""What some customers must show for any fit to them to mean anything."""

import numpy as np

from surveyclv.data.customers import Customers
from surveyclv.errors import FitError

FEWEST_CUSTOMERS = 3
_MISSED_ONE_TIME_BUYERS = 30


def require_enough(customers: Customers) -> None:
    if len(customers) < FEWEST_CUSTOMERS:
        raise FitError(
            f"A fit needs at least {FEWEST_CUSTOMERS} customers, and a useful one some hundreds. "
            f"There {'is' if len(customers) == 1 else 'are'} {len(customers)}."
        )
    _require_repeat_buying(customers)
    _require_one_time_buyers(customers)


def _require_repeat_buying(customers: Customers) -> None:
    is_first_counted = (customers.first_max < customers.counted_days) | (
        customers.first_unrecorded == 1
    )
    period = customers.cycle.days if customers.cycle else 0
    may_repeat = (customers.last_min + 1.01 * period < customers.first_max) & (
        customers.repeat != 0
    )
    if not (may_repeat & (customers.count_max > is_first_counted)).any():
        raise FitError(
            "No customer has made a repeat purchase, so nothing shows how often they come back. "
            "Check that the data cover long enough for a second purchase."
        )


def _require_one_time_buyers(customers: Customers) -> None:
    """Refuse data in which many bought twice but none once, as they must have been filtered."""
    if not (customers.repeat == 1).all() or np.isfinite(customers.counted_days).any():
        return
    twice, thrice = (np.count_nonzero(customers.count_max == n) for n in (2, 3))
    # The fewest that any mixture of Poisson rates leaves with no repeat purchase.
    is_list = customers.design.is_from_list
    if is_list and twice**2 / (2 * thrice + 1) > _MISSED_ONE_TIME_BUYERS:
        raise FitError(
            f"{twice:,} customers bought exactly twice and none only once, so the one-time buyers "
            "seem to have been filtered out, as with frequency > 0. Without them every figure "
            "would be too high. Fit all the customers: spend uses only the repeat buyers anyway."
        )
