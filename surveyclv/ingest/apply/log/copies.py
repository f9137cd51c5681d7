"""Rows that are there twice or more, because exports that overlap were joined."""

import math
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import groupby

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Ints
from surveyclv.ingest.apply.log.columns import LogColumns
from surveyclv.ingest.dates import Days
from surveyclv.ingest.mapping.log import Overlap
from surveyclv.ingest.table import Table
from surveyclv.options import option

_EPOCH = date(1970, 1, 1)
_ROWS_SAMPLED = 40_000
_FEWEST_ORDERS = 20
_LEAST_SHARE_OF_TWINS = 0.02
# How seldom a run of twins may come about by chance, to be copies and to be worth a closer look.
_CHANCE, _CHANCE_IN_A_SAMPLE = 1e-7, 1e-5


def leave_out_copies(
    table: Table,
    columns: LogColumns,
    overlaps: Sequence[Overlap],
    customer: Ints,
    day: Days,
    dated: Bools,
) -> None:
    """Leave out the copies. Every `dated` row counts, as a status may change between exports."""
    if not overlaps:
        return
    times = np.ones(len(day), int)
    for overlap in overlaps:
        is_within = (day >= np.datetime64(overlap.first)) & (day <= np.datetime64(overlap.last))
        times[is_within] = overlap.times
    places = np.flatnonzero(dated & (times > 1))
    rows = _alike(columns, customer, day, places)
    wanted = np.ceil(np.bincount(rows["group"])[rows["group"]] / times[places])
    is_kept, is_copy = table.kept[places], np.zeros(len(table), bool)
    is_copy[places[is_kept]] = rows[is_kept].groupby("group").cumcount() >= wanted[is_kept]
    table.leave_out(is_copy, "copy of another row, as in exports that overlap")
    if is_copy.any():
        table.notes.append(
            "On some days every row is there more than once, so the copies are left out. To keep "
            f"them, give {option('accept', 'copies')}."
        )


def times_exported(columns: LogColumns, customer: Ints, day: Days, dated: Bools) -> dict[int, int]:
    """Return how often every row of a day is there, for each day counted from 1970.

    Real orders are alike now and then, but not every order for days on end. With no such days,
    the result is empty.
    """
    # Of a large log, one customer in 2, 4, 8 or more will show whether there is anything to find.
    if (every := 1 << (len(day) // _ROWS_SAMPLED).bit_length()) > 1:
        places = np.flatnonzero(customer.astype(np.uint16) & (min(every, 2**16) - 1) == 0)
        if not _times(_alike(columns, customer, day, places[dated[places]]), _CHANCE_IN_A_SAMPLE):
            return {}
    return _times(_alike(columns, customer, day, np.flatnonzero(dated)), _CHANCE)


def overlaps_in(times: Mapping[int, int]) -> tuple[Overlap, ...]:
    """Return the runs of days in `times_exported` whose rows are there more than once."""
    runs = (list(run) for _, run in groupby(sorted(times), times.__getitem__))
    return tuple(
        Overlap(_EPOCH + timedelta(run[0]), _EPOCH + timedelta(run[-1]), times[run[0]])
        for run in runs
        if times[run[0]] > 1
    )


def _alike(columns: LogColumns, customer: Ints, day: Days, places: Ints) -> pd.DataFrame:
    """Return the day of each of some rows, and a group that it shares with those just like it."""
    group = customer[places].astype(np.int64)
    details = (columns.date, columns.time, columns.order, columns.product, columns.money)
    for column in filter(None, details):
        codes, values = pd.factorize(column.cells.iloc[places])
        group = pd.factorize(group * (len(values) + 1) + codes + 1)[0]
    return pd.DataFrame({"day": day[places].view(np.int64), "group": group})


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


def _share_of_twins(days: pd.DataFrame) -> float:
    """Return the share of orders that have a twin, on the days that are not plainly doubled."""
    usual = days[days["times"] == 1]
    return max(usual["twins"].sum() / max(usual["orders"].sum(), 1), _LEAST_SHARE_OF_TWINS)


def _times(rows: pd.DataFrame, chance: float) -> dict[int, int]:
    if rows.empty:
        return {}
    days = _by_day(rows)
    if not (is_doubled := days["times"] > 1).any():
        return {}
    runs = days.groupby((is_doubled != is_doubled.shift()).cumsum())
    fewest = math.log(chance) / math.log(min(_share_of_twins(days), 0.99))
    is_sure = runs["orders"].transform("sum") >= (_FEWEST_ORDERS if is_doubled.all() else fewest)
    # A day's one order, placed twice and then copied, is there four times.
    least = runs["times"].transform(lambda run: run.rolling(3, 1, center=True).min())
    times = days["times"].where(days["orders"] > 1, least).where(is_sure, 1)
    return dict(zip(days.index.tolist(), map(int, times), strict=True)) if times.max() > 1 else {}
