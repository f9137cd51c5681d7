"""The kinds of record, each of which takes its own way through the likelihood."""

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.customers import Customers, Recruited

# A count of this many has purchases between its first and last. Wider bands are slow to check.
_SEVERAL, _NARROW = 3, 10


def examples(customers: Customers) -> dict[str, int]:
    """Return a row for each kind of record present: the commonest of its most informative."""
    fullness = (customers.repeat != 0) * (1 + np.minimum(customers.count_min, _SEVERAL))
    is_narrow = counts_to_add(customers) <= _NARROW
    rank = 2 * fullness + is_narrow + customers.weight / (2 * customers.weight.max())
    return {
        kind: int(np.where(is_kind, rank, -1).argmax())
        for kind, is_kind in _kinds(customers).items()
        if is_kind.any()
    }


def counts_to_add(own: Customers) -> Floats:
    """Return how many counts each band holds or, if it is open-ended, leaves out."""
    bands = (own.count_min, own.count_max), (own.pace_min, own.pace_max)
    return np.maximum(*(np.where(np.isinf(high), low, high - low + 1) for low, high in bands))


def _kinds(own: Customers) -> dict[str, Bools]:
    """Return who is of each kind. Everyone is of at least one."""
    is_listed, is_late = own.recruited == Recruited.LIST, own.first_unrecorded == 1
    is_dated = own.last_min == own.last_max
    is_first_timer = own.may_be_first_timer & ~own.may_have_history
    is_exact = is_listed & own.has_exact_dates & ~is_late
    is_dormant = is_listed & (own.first_min == own.first_max) & np.isinf(own.last_max) & ~is_late
    is_banded = ~(is_exact | is_dormant | is_late | is_first_timer)
    is_plain = is_banded & is_listed & ~is_dated & ~own.has_count & ~own.has_pace
    return {
        "exact dates and a count": is_exact & own.has_count,
        "exact dates alone": is_exact & ~own.has_count,
        "a one-time buyer": is_listed & (own.repeat == 0),
        "dormant since the log began": is_dormant,
        "older than the log": is_exact & (own.first_min > own.counted_days),
        "perhaps older than the log, with one order": is_late & (own.count_min <= 1),
        "perhaps older than the log, with more": is_late & (own.count_min > 1),
        "banded dates": is_plain & own.has_first & np.isnan(own.repeat),
        'banded dates and "more than once"': is_plain & own.has_first & ~np.isnan(own.repeat),
        "the last purchase alone": is_plain & ~own.has_first,
        "an exact last purchase and a banded first": is_banded & is_dated,
        "a band of counts": is_banded & np.isfinite(own.count_max),
        "an open-ended count": is_banded & own.has_count & np.isinf(own.count_max),
        "a stated habit": own.has_pace,
        "screened": np.isfinite(own.screened_days) & ~is_late,
        "a current customer": own.recruited == Recruited.CURRENT,
        "asked at a purchase": (own.recruited == Recruited.PURCHASE) & ~is_first_timer,
        "asked at a first purchase": is_first_timer,
    }
