"""The days on which a log's customers bought, for seasons, regularity and its own backtests."""

from functools import partial

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.history import MOST_FOLLOWED, PurchaseLog
from surveyclv.ingest.orders.record import Log, Orders, pack, unpack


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
