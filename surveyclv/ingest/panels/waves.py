"""The column that tells a survey's waves apart."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from surveyclv.errors import InputError
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.dates import Days, parse_dates
from surveyclv.ingest.facts import response_dates
from surveyclv.ingest.panels.rows import Division, unmarked
from surveyclv.ingest.roles.finding import MOST_HEADINGS
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import quote
from surveyclv.ingest.traits.words import mentions
from surveyclv.options import option

SHORTEST_TRACKER = 80
"""Days from the first wave to the last. Sooner than that, they are batches of one fieldwork."""
SMALLEST_WAVE = 100
"""Smaller waves are more use pooled, unless the user or their IDs say otherwise."""


def wave_tables(table: Table) -> dict[str, Table]:
    """Return a table for each wave, or none if the responses are one sample."""
    if table.options.wave_column is not None:
        division = Division.named(table, "wave")
    else:
        division = next(filter(_are_waves, _candidates(table)), None)
    if division is None or len(division.levels.names) < 2:
        return {}
    return replace(division, table=_with_dates_read(table, division)).tables()


def _candidates(table: Table) -> list[Division]:
    """Return the divisions by columns called "Wave" or the like, and then "Year" or the like."""
    short = [c for c in table.questions[:MOST_HEADINGS] if "?" not in c.heading]
    short = [c for c in short if wording_of(c.heading).fits("name !buy !first !last")]
    columns = [c for word in ("wave", "period") for c in short if mentions(c.heading, word)]
    return list(filter(None, (Division.possible(table, c, "wave") for c in dict.fromkeys(columns))))


def _are_waves(division: Division) -> bool:
    table, heading = division.table, division.column.heading
    is_called_so, is_meant = (
        mentions(heading, "wave"),
        division.is_segmented or division.repeats_ids,
    )
    if is_called_so == bool(is_meant):
        return is_called_so
    span = _days_spanned(division)
    if is_meant:
        return bool(division.repeats_ids if span is None else span)
    sizes = [division.rows(code).sum() for code in range(len(division.levels.names))]
    if span and span >= SHORTEST_TRACKER and np.median(sizes) >= SMALLEST_WAVE:
        return True
    table.notes.append(
        f"The {len(sizes)} values of {quote(heading)} are read as one sample. To compare them, "
        f"give {option('wave_column', quote(heading))}."
    )
    return False


def _days_spanned(division: Division) -> float | None:
    """Return the days from the first group to the last: 0 if they overlap, and None if undated."""
    days = _response_days(division.table)
    if days is None:
        return None
    groups = (days[division.rows(code)] for code in range(len(division.levels.names)))
    dated = [known.astype(int) for group in groups if len(known := group[~np.isnat(group)])]
    spreads = sorted(np.quantile(known, [0.1, 0.5, 0.9]).tolist() for known in dated)
    if not spreads or any(earlier[2] >= later[0] for earlier, later in pairwise(spreads)):
        return 0
    return spreads[-1][1] - spreads[0][1]


def _date_place(table: Table) -> int | None:
    """Return the place of the column that dates the responses, if the whole table has one."""
    trial = unmarked(table)
    with suppress(InputError):
        response_dates(trial)
        headings = [column.heading for column in table.columns]
        return headings.index(trial.matched["date"]) if "date" in trial.matched else None
    return None


def _response_days(table: Table) -> Days | None:
    place = _date_place(table)
    return None if place is None else parse_dates(unmarked(table), table.columns[place])


def _with_dates_read(table: Table, division: Division) -> Table:
    """Return the table with its dates parsed, since one wave's may not show which way they go."""
    place = _date_place(table)
    if place is None or table.columns[place] is division.column:
        return table
    dated = unmarked(table)
    dated.columns = columns = list(table.columns)
    days = parse_dates(dated, columns[place]).astype("datetime64[s]")
    columns[place] = replace(columns[place], cells=pd.Series(days))
    return dated
