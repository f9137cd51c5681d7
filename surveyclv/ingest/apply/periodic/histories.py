"""The purchases of customers who are read by the period, as a log would hold them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.data.history import MOST_FOLLOWED, PurchaseLog


def with_history(
    customers: Customers,
    recorded_days: int,
    purchases: Callable[[Ints], tuple[Ints, Ints, Floats | None]],
    is_first_guessed: Bools | bool = False,
) -> Customers:
    """Return the customers with a history, from the `purchases` of those at some places.

    Those are each one's buyer, as an index into the places, its days ago and any amount.
    """
    size = len(customers)
    is_followed = np.random.default_rng(0).random(size) < MOST_FOLLOWED / size
    places = np.flatnonzero(is_followed)
    buyer, days_ago, amount = purchases(places)
    is_guessed = np.broadcast_to(is_first_guessed, size)
    history = PurchaseLog(places[buyer], days_ago, amount, recorded_days, is_followed, is_guessed)
    return replace(customers, history=history)


def with_payments(customers: Customers, period_days: float) -> Customers:
    """Return subscribers with a history, if all their dates are known."""
    # Where the records are screened, the payments of those who left are missing.
    if not customers.design.is_complete or np.isfinite(customers.screened_days).any():
        return customers

    def payments(places: Ints) -> tuple[Ints, Ints, None]:
        own = customers.take(places)
        count = own.count_min.astype(int)
        buyer = np.repeat(np.arange(len(places)), count)
        later = np.arange(len(buyer)) - (count.cumsum() - count)[buyer]
        gap = np.where(
            count > 1, (own.first_min - own.last_min) / np.maximum(count - 1, 1), period_days
        )
        return buyer, (own.first_min[buyer] - later * gap[buyer]).round().astype(int), None

    return with_history(customers, int(customers.first_max.max()) + 1, payments)
