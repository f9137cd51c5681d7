"""What the records hold on each customer: when they bought, how often and for how much."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.history import MOST_FOLLOWED, PurchaseLog
from surveyclv.ingest.dates import Days
from surveyclv.ingest.orders.record import (
    Day,
    Log,
    Orders,
    joined,
    merge_days,
    pack,
    total_by,
    unpack,
)


@dataclass(frozen=True, eq=False)
class Totals:
    """Each customer's first and last purchase, or NaT if there is none, and their number."""

    first: Days
    last: Days
    count: Ints

    @classmethod
    def of(cls, log: Log, size: int, since: Day | None, until: Day | None) -> "Totals":
        """Return the totals of `size` customers, from the purchases on and between two days."""
        parts = log.each(partial(cls._of_part, since=since, until=until))
        return cls(
            joined([part.first for part in parts], size, "NaT"),
            joined([part.last for part in parts], size, "NaT"),
            joined([part.count for part in parts], size, 0),
        )

    @classmethod
    def _of_part(cls, orders: Orders, since: Day | None, until: Day | None) -> "Totals":
        purchases, size = orders.purchases(since, until), len(orders.ids)
        starts = np.flatnonzero(purchases.is_first)
        lengths = np.diff(starts, append=len(purchases.day))
        buyers = purchases.customer[starts]
        first, last = np.full((2, size), "NaT", "datetime64[D]")
        count = np.zeros(size, int)
        first[buyers], last[buyers] = purchases.day[starts], purchases.day[starts + lengths - 1]
        count[buyers] = lengths
        return cls(first, last, count)


def net_spend(
    orders: Orders, first_day: Days, purchases: Ints, first_is_repeat: Bools
) -> tuple[Floats, Floats, Floats]:
    """Return each customer's mean repeat amount, how many that averages, and their first amount.

    With no repeat purchase the mean is the first's amount and the count 0. What is unknown is NaN.
    """
    size, customer = len(purchases), orders.customer
    is_priced = ~np.isnan(orders.amount)
    if not is_priced.any():
        return (unknown := np.full(size, np.nan)), unknown, unknown
    is_sale = is_priced & ~orders.is_refund
    is_first = orders.day == first_day[customer]
    is_first &= is_sale & ~first_is_repeat[customer]
    first_buyer = customer.compress(is_first)
    first = total_by(first_buyer, orders.amount.compress(is_first), size)
    has_first = np.bincount(first_buyer, minlength=size) > 0
    is_repeat = is_sale & ~is_first
    repeat = total_by(customer, np.where(is_repeat, orders.amount, 0), size)
    if is_priced.all():
        count = purchases - has_first
    else:
        count = np.bincount(merge_days(customer, orders.day, is_repeat).customer, minlength=size)

    if (is_refund := is_priced & orders.is_refund).any():
        buyer, refund = customer[is_refund], -orders.amount[is_refund]
        # A refund is for a repeat purchase if those so far can cover it, and else for the first.
        is_for_first = refund > _spent_until(orders, is_repeat, is_refund) + 0.005
        first -= total_by(buyer, refund * is_for_first, size)
        repeat -= total_by(buyer, refund * ~is_for_first, size)
        first, repeat = first + np.minimum(repeat, 0), repeat + np.minimum(first, 0)
    first[~has_first] = np.nan
    spend = np.where(count > 0, repeat / np.maximum(count, 1), first)
    # This clears the dust that a refund in full can leave.
    spend[spend < 1e-9] = first[first < 1e-9] = 0
    return spend, np.where(np.isnan(spend), np.nan, count), first


def _spent_until(orders: Orders, sales: Bools, moments: Bools) -> Floats:
    """Return the customer's total over the `sales` so far, at each of the `moments`."""
    buyer = orders.customer[moments]
    sales = sales & np.isin(orders.customer, buyer, kind="table")
    key = pack(orders.customer[sales], orders.day[sales])
    order = np.argsort(key)
    key, running = key[order], np.append(0, np.cumsum(orders.amount[sales][order]))
    start = np.searchsorted(orders.customer[sales][order], buyer)
    end = np.searchsorted(key, pack(buyer, orders.day[moments]), side="right")
    return running[end] - running[start]


def follow(
    log: Log, used: Bools, is_guessed: Bools, surge: float, start: np.datetime64, end: np.datetime64
) -> PurchaseLog:
    """Return the purchases of the `used` customers, who include any only on a sign-up list."""
    is_followed = used
    if (share := MOST_FOLLOWED / np.count_nonzero(used)) < 1:
        # Those only on a sign-up list have no key here, and no purchases to tell them apart by.
        spare = np.arange(len(used) - len(log.keys))
        hashes = [pd.util.hash_array(keys, categorize=False) for keys in (log.keys, spare)]
        is_followed = used & (np.concatenate(hashes) < share * 2.0**64)
    place = np.where(is_followed, used.cumsum() - 1, -1)
    buyer, days_ago, amount = np.hstack(log.each(partial(_purchases, start=start, end=end), place))
    return PurchaseLog(
        buyer.astype(np.int32),
        days_ago.astype(np.int32),
        None if np.isnan(amount).all() else amount,
        int((end - start).astype(int)) + 1,
        is_followed[used],
        is_guessed[used],
        surge,
    )


def _purchases(orders: Orders, place: Ints, start: np.datetime64, end: np.datetime64) -> Floats:
    """Return the buyer, the days ago and the amount of each purchase, as rows."""
    rows = np.flatnonzero((place >= 0)[orders.customer] & ~orders.is_refund)
    rows = rows[(orders.day[rows] >= start) & (orders.day[rows] <= end)]
    keys = pack(orders.customer[rows], orders.day[rows])
    keys, purchase = np.unique(keys, return_inverse=True)
    amount, (buyer, day) = np.bincount(purchase, orders.amount[rows], len(keys)), unpack(keys)
    return np.array([place[buyer], (end - day).astype(int), amount])
