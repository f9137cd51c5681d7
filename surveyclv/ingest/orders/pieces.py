"""What a cluster's workers do: cut each file or partition up by customer, and rejoin the pieces.

All of a customer's rows end up in one table, which is then read as any other log is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from surveyclv.arrays import Ints
from surveyclv.data.audit import LeftOut
from surveyclv.errors import InputError, NoRows
from surveyclv.ingest.apply.log.buyers import contact_pairs, find_buyers, plain_key
from surveyclv.ingest.apply.log.columns import LogColumns
from surveyclv.ingest.apply.log.lines import find_lines, leave_out_stranded_lines
from surveyclv.ingest.apply.log.rows import Census, orders_of
from surveyclv.ingest.mapping.log import LogMapping
from surveyclv.ingest.opening import open_table
from surveyclv.ingest.opening.filtering import NothingMatches, filter_rows
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.orders.record import Orders
from surveyclv.ingest.suggest.sample import sample_of
from surveyclv.ingest.table import Table


class Outline(NamedTuple):
    """What is left of a file or partition once its rows have been dealt out."""

    notes: list[str]
    length: int
    left_out: list[LeftOut]
    """Rows are numbered from 1 within it."""
    unmatched: NothingMatches | None
    """The error to raise if no other part has a row that meets `--where` either."""


@dataclass(frozen=True, eq=False)
class Plan:
    """How every part of a log is read."""

    source: str
    bare: Table
    """The columns of one file, with no rows."""
    mapping: LogMapping
    accounts: Mapping[str, str]

    def columns_in(self, table: Table) -> LogColumns:
        require_one_layout(self.source, self.bare, table)
        return LogColumns.of(table, self.mapping)


def require_one_layout(name: str, first: Table, other: Table) -> None:
    if [c.keys for c in other.columns] != [c.keys for c in first.columns]:
        raise InputError(
            f"{name}: {other.source} has other columns than {first.source}. "
            "Keep only the log's files in the folder, all exported the same way."
        )


def open_part(
    source: Path | pd.DataFrame, options: ReadOptions
) -> tuple[Table, NothingMatches | None] | None:
    """Return a file or partition as a table, with its error if `--where` leaves no row."""
    try:
        table = open_table(source, replace(options, where=None))
    except NoRows:
        return None
    table.options, notes, unmatched = options, list(table.notes), None
    try:
        filter_rows(table)
    except NothingMatches as error:
        unmatched = error
    table.notes = notes  # Whether a condition is idle in one part is of no interest.
    return table, unmatched


def sample_part(source: Path | pd.DataFrame, options: ReadOptions) -> Table | None:
    opened = open_part(source, options)
    return opened and sample_of(opened[0])


def pairs_in_part(source: Path | pd.DataFrame, plan: Plan) -> pd.DataFrame | None:
    """Return the contacts in a file or partition, each with the accounts that have it."""
    if not (opened := open_part(source, plan.bare.options)):
        return None
    columns = plan.columns_in(opened[0])
    return contact_pairs(opened[0], columns, plan.mapping, find_lines(columns.order))


def cut(source: Path | pd.DataFrame, plan: Plan, count: int) -> list[object]:
    """Return an `Outline` and `count` DataFrames indexed by row, or all None if it has no rows."""
    if not (opened := open_part(source, plan.bare.options)):
        return [None] * (count + 1)
    table, unmatched = opened
    share = _fingerprints(table, plan) % count
    share[~table.kept] = count
    place = np.arange(1, len(table) + 1)
    frame = pd.DataFrame({i: c.cells.array for i, c in enumerate(table.columns)}, place)
    left_out = [LeftOut(g.reason, place[np.isin(table.rows, g.rows)]) for g in table.left_out]
    order = np.argsort(share.astype(np.int16), kind="stable")
    *shares, _ = np.split(order, np.bincount(share, minlength=count)[:count].cumsum())
    return [Outline(table.notes, len(table), left_out, unmatched), *map(frame.take, shares)]


def _fingerprints(table: Table, plan: Plan) -> Ints:
    """Return a number that is the same on all of a customer's rows, in whichever file they are."""
    columns = plan.columns_in(table)
    lines = find_lines(columns.order)
    leave_out_stranded_lines(table, columns.money, lines)
    codes, keys, is_contact = find_buyers(table, columns, plan.mapping, lines, plan.accounts)
    are_numbers = columns.customer.cells.dtype.kind != "O" and is_contact is None
    plain = keys if are_numbers else np.fromiter(map(plain_key, keys), object, len(keys))
    hashes = pd.util.hash_array(plain, categorize=False) >> np.uint64(1)
    # Guests are spread evenly, each order whole.
    head = np.arange(len(table)) if lines is None else lines.head
    return np.where((keys == "")[codes], head, hashes.astype(np.int64)[codes])


def rejoin(
    plan: Plan, starts: Sequence[int], *pieces: pd.DataFrame
) -> tuple[Orders, Census] | None:
    """Return the orders in some pieces. `starts` counts the rows of the files before each one's."""
    filled = [
        p.set_axis(p.index + start) for p, start in zip(pieces, starts, strict=True) if len(p)
    ]
    if not filled:
        return None
    frame = pd.concat(filled).sort_index()
    columns = [replace(column, cells=frame[i]) for i, column in enumerate(plan.bare.columns)]
    table = plan.bare.with_rows(columns, frame.index.to_numpy())
    table.source = plan.source
    orders, census = orders_of(table, plan.mapping, plan.accounts)
    return _without_guest(orders), census


def _without_guest(orders: Orders) -> Orders:
    """Return a part's orders without the nameless guest, who has none left."""
    named = orders.keys != ""
    keys = orders.keys[named]
    return replace(
        orders,
        customer=(np.cumsum(named, dtype=np.int32) - 1)[orders.customer],
        keys=keys,
        ids=keys if orders.ids is orders.keys else orders.ids[named],
        traits=orders.traits.take(named),
    )
