"""A log's customers as they stood on an earlier day."""

from dataclasses import replace
from datetime import timedelta

import numpy as np

from surveyclv.arrays import Ints
from surveyclv.data.customers import Customers

_SHIFTED = ("first_min", "first_max", "counted_days", "screened_days")


def followed(customers: Customers) -> Customers:
    """Return the customers whose every purchase is in the history."""
    assert customers.history
    is_followed = customers.history.is_followed
    return customers if is_followed.all() else customers.take(is_followed)


def days_earlier(customers: Customers, days: int, horizon: int) -> tuple[Customers, Ints]:
    """Return followed customers as of `days` ago, and their purchases in the next `horizon`."""
    history = customers.history
    assert history
    is_past = history.days_ago >= days
    # A first purchase from a list of sign-ups is counted, though the history lacks it.
    count = customers.count_min - history.count(~is_past)
    ahead = history.count(~is_past & (history.days_ago >= days - horizon))
    last = np.where(count > 0, customers.first_min, history.recorded_days)
    last[history.buyer[is_past]] = history.days_ago[is_past]
    is_known = (customers.first_min >= days) & ((count > 0) | np.isinf(customers.screened_days))
    is_repeat = np.where(count > 0, customers.first_min > last, np.nan)
    earlier = customers.changed(
        **{name: getattr(customers, name) - days for name in _SHIFTED},
        last_min=last - days,
        last_max=np.where(count > 0, last - days, np.inf),
        count_min=count,
        count_max=count,
        repeat=np.where(customers.first_unrecorded.astype(bool) & (count == 1), np.nan, is_repeat),
    )
    past = replace(
        history,
        buyer=history.buyer[is_past],
        days_ago=history.days_ago[is_past] - days,
        amount=None,
        recorded_days=history.recorded_days - days,
    )
    audit = customers.audit
    if audit and audit.as_of:
        audit = replace(audit, as_of=audit.as_of - timedelta(days))
    return replace(earlier, history=past, audit=audit).take(is_known), ahead[is_known]
