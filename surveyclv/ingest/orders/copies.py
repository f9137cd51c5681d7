"""Rows that are there twice or more, because exports that overlap were joined."""

import math

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Ints
from surveyclv.ingest.dates import Days
from surveyclv.ingest.orders.columns import LogColumns
from surveyclv.ingest.table import Table
from surveyclv.options import option

_ROWS_SAMPLED = 40_000
_FEWEST_ORDERS = 20
_LEAST_SHARE_OF_TWINS = 0.02
# How seldom a run of twins may come about by chance, to be copies and to be worth a closer look.
_CHANCE, _CHANCE_IN_A_SAMPLE = 1e-7, 1e-5


def leave_out_copies(
    table: Table, columns: LogColumns, customer: Ints, day: Days, dated: Bools
) -> None:
    """Leave out the copies. Every `dated` row is evidence, as a status may change between exports.

    Real orders are alike now and then, but not every order for days on end.
    """
    if columns.amount is None or table.options.accepts("copies"):
        return
    details = (columns.date, columns.clock, columns.order, columns.product, columns.amount)

    def alike(places: Ints) -> pd.DataFrame:
        group = customer[places].astype(np.int64)
        for column in filter(None, details):
            codes, values = pd.factorize(column.cells.iloc[places])
            group = pd.factorize(group * (len(values) + 1) + codes + 1)[0]
        return pd.DataFrame({"day": day[places].view(np.int64), "group": group})

    # Of a large log, one customer in 2, 4, 8 or more will show whether there is anything to find.
    if (every := 1 << (len(table) // _ROWS_SAMPLED).bit_length()) > 1:
        places = np.flatnonzero(customer.astype(np.uint16) & (min(every, 2**16) - 1) == 0)
        if not _may_have_copies(alike(places[dated[places]])):
            return
    rows = alike(places := np.flatnonzero(dated))
    if rows.empty or not ((times := _times_exported(rows)) > 1).any():
        return
    wanted = np.bincount(rows["group"])[rows["group"]] // times
    is_kept, is_copy = table.kept[places], np.zeros(len(table), bool)
    is_copy[places[is_kept]] = rows[is_kept].groupby("group").cumcount() >= wanted[is_kept]
    table.leave_out(is_copy, "copy of another row, as in exports that overlap")
    if is_copy.any():
        table.notes.append(
            "On some days every row is there more than once, so the copies are left out. To keep "
            f"them, give {option('accept', 'copies')}."
        )


def _by_day(rows: pd.DataFrame) -> pd.DataFrame:
    """Return for each day its distinct orders, those that have twins, and the times all occur."""
    groups, sizes = rows["group"].to_numpy(), np.bincount(rows["group"])
    day = np.empty(len(sizes), np.int64)
    day[groups] = rows["day"]
    order = np.argsort(day)
    days, starts = np.unique(day[order], return_index=True)
    facts = {
        "orders": np.diff(starts, append=len(sizes)),
        "twins": np.add.reduceat(sizes[order] > 1, starts),
        "times": np.gcd.reduceat(sizes[order], starts),
    }
    return pd.DataFrame(facts, days)


def _may_have_copies(rows: pd.DataFrame) -> bool:
    """Return whether, in a sample, some stretch of days has more twins than chance would give."""
    return not rows.empty and bool((_times_exported(rows, _CHANCE_IN_A_SAMPLE) > 1).any())


def _share_of_twins(days: pd.DataFrame) -> float:
    """Return the share of orders that have a twin, on the days that are not plainly doubled."""
    usual = days[days["times"] == 1]
    return max(usual["twins"].sum() / max(usual["orders"].sum(), 1), _LEAST_SHARE_OF_TWINS)


def _times_exported(rows: pd.DataFrame, chance: float = _CHANCE) -> Ints:
    """Return how many times each row was exported, as all the orders of its day show."""
    days = _by_day(rows)
    is_doubled = days["times"] > 1
    runs = days.groupby((is_doubled != is_doubled.shift()).cumsum())
    fewest = math.log(chance) / math.log(min(_share_of_twins(days), 0.99))
    is_sure = runs["orders"].transform("sum") >= (_FEWEST_ORDERS if is_doubled.all() else fewest)
    # A day's one order, placed twice and then copied, is there four times.
    least = runs["times"].transform(lambda run: run.rolling(3, 1, center=True).min())
    times = days["times"].where(days["orders"] > 1, least).where(is_sure, 1)
    return times[rows["day"]].to_numpy(int)
