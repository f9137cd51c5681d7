"""Each customer's traits, which are those of their earliest order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints, Texts
from surveyclv.ingest.apply.log.columns import LogColumns
from surveyclv.ingest.apply.log.lines import Lines
from surveyclv.ingest.dates import CLOCK, Days
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text
from surveyclv.ingest.traits import Traits, read_traits


def first_traits(
    table: Table,
    columns: LogColumns,
    customer: Ints,
    size: int,
    day: Days,
    is_purchase: Bools,
    lines: Lines | None,
) -> Traits:
    """Return the traits of each of `size` customers, whatever the order of the rows."""
    traits = read_traits(table, may_lack=table.options.signups is not None)
    if not traits.each:
        return traits
    first_day = np.full(size, np.iinfo(np.int64).max)
    np.minimum.at(first_day, customer[is_purchase], day[is_purchase].view(np.int64))
    rows = np.flatnonzero(is_purchase & (day.view(np.int64) == first_day[customer]))

    def earliest(cells: Texts) -> Texts:
        codes, values = pd.factorize(cells, sort=True)
        if lines is not None:
            codes = lines.filled(codes, (values == "")[codes])
        found = _on_first_day(codes, rows, customer, size, columns.time or columns.date)
        return np.append(values, np.array([""], object))[found]

    return Traits(tuple(replace(trait, values=earliest(trait.values)) for trait in traits.each))


def _on_first_day(codes: Ints, rows: Ints, customer: Ints, size: int, clock: Column) -> Ints:
    """Return each customer's code among the `rows` of their first day, or -1 if there are none."""
    found = np.full(size, -1)
    found[customer[rows]] = codes[rows]
    disagrees = np.zeros(size, bool)
    disagrees[customer[rows][found[customer[rows]] != codes[rows]]] = True
    # Within a day the time decides, and failing that the value that most first orders have.
    usual = np.bincount(codes[rows[~disagrees[customer[rows]]]], minlength=codes.max() + 1)
    rows = rows[disagrees[customer[rows]]]
    seconds = _seconds(clock.at(rows))
    rows = rows[np.lexsort((codes[rows], -usual[codes[rows]], seconds, customer[rows]))]
    buyers, firsts = np.unique(customer[rows], return_index=True)
    found[buyers] = codes[rows[firsts]]
    return found


def _seconds(column: Column) -> Floats:
    """Return the time of day in each cell, or 0."""
    codes, values = column.distinct
    seconds = np.zeros(len(values))
    for place, value in enumerate(values):
        if match := CLOCK.search(as_text(value)):
            hours, minutes, rest = (int(part or 0) for part in match.groups()[:3])
            if match[4]:
                hours = hours % 12 + 12 * (match[4].lower() == "p")
            seconds[place] = 3600 * hours + 60 * minutes + rest
    return seconds[codes]
