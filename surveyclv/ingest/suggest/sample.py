"""A few thousand of a log's rows, on which its columns are judged."""

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import is_missing

SAMPLE_ROWS = 6_000
_BLOCKS = 12


def sample_of(table: Table) -> Table:
    """Return the table's rows in use or, of many, some runs of them. Its audit is its own."""
    # If no row is in use, any will do.
    places = np.arange(0) if table.kept.all() else np.flatnonzero(table.kept)
    size = len(places) or len(table)
    if size > SAMPLE_ROWS:
        # Runs of rows keep the lines of an order together.
        run = SAMPLE_ROWS // _BLOCKS
        picks = np.add.outer(np.linspace(0, size - run, _BLOCKS, dtype=int), np.arange(run)).ravel()
        places = places[picks] if len(places) else picks
    if not len(places):
        return table.with_rows(table.columns, table.rows)
    return table.with_rows([column.at(places) for column in table.columns], table.rows[places])


def key_codes(column: Column) -> Ints:
    """Return a code for each row's value, and -1 for an empty cell."""
    if column.cells.dtype.kind != "O":
        return pd.factorize(column.cells)[0]
    codes, values = column.distinct
    return np.where(np.fromiter(map(is_missing, values), bool, len(values))[codes], -1, codes)


def share_with_several(keys: Ints, facts: Ints | Floats) -> float:
    """Return the share of the keys that occur with more than one fact. Keys under 0 are skipped."""
    is_known = (keys >= 0) & ~np.isnan(facts)
    (codes, distinct), facts = pd.factorize(keys[is_known]), facts[is_known]
    any_fact = np.empty(len(distinct), facts.dtype)
    any_fact[codes] = facts
    return len(np.unique(codes[facts != any_fact[codes]])) / max(len(distinct), 1)


def are_alike(one: Ints, other: Ints) -> bool:
    """Return whether two columns of codes group the rows in the same way."""
    return bool((pd.factorize(one)[0] == pd.factorize(other)[0]).all())
