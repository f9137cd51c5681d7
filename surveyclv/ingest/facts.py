"""Columns that several kinds of input share: IDs, response dates, weights and segments."""

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints, Texts
from surveyclv.ingest.dates import Days, parse_dates
from surveyclv.ingest.layouts import PLAIN, layout_named
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import are_personal, name_key, quote

NO_SEGMENT = "(blank)"
_HEAVIEST = 1e100
_WEIGHTS = ("weight", "weights", "survey_weight", "sample_weight", "sampling_weight", "wt", "wgt")
# What LimeSurvey writes when it was told not to record dates.
_NO_DATE = np.datetime64("1980-01-01")


def response_ids(table: Table) -> Texts | Ints:
    """Each row's ID, or its row number where it has none. Repeats of an ID are left out."""
    ids, is_repeat = row_ids(table)
    table.leave_out(is_repeat, "repeated ID")
    return ids


def row_ids(table: Table) -> tuple[Texts | Ints, Bools]:
    """Each row's ID or else its row number, and whether an earlier row has the same ID."""
    column = table.find("id", *layout_named(table.layout).ids, *PLAIN.ids)
    is_repeat = np.zeros(len(table), bool)
    if column is None:
        return table.rows, is_repeat
    if column.cells.dtype == np.int64:
        # Whole numbers stay as they are, so that results can be joined to their source.
        ids = keys = column.cells.to_numpy(copy=True)
        counted = table.kept
    else:
        keys, values = table.ids(column)
        ids, is_blank = values[keys], ~values.astype(bool)[keys]
        ids[is_blank] = [f"row {row}" for row in table.rows[is_blank]]
        if table.options.id_column is None and are_personal(values):
            heading = quote(column.heading)
            table.notes.append(
                f"{heading} is personal, so results give row numbers. To show it, give "
                f"--id-column {heading}."
            )
            ids = table.rows
        if len(values) == len(table):
            return ids, is_repeat
        counted = table.kept & ~is_blank
    is_repeat[counted] = pd.Index(keys[counted]).duplicated()
    return ids, is_repeat


def response_dates(table: Table) -> Days | None:
    """The day of each response, or `--as-of` where it has none. None if there is neither."""
    days = np.full(len(table), "NaT", "datetime64[D]")
    for column in _date_columns(table):
        is_undated = np.isnat(days) & table.kept
        if not is_undated.any():
            break
        stamps = parse_dates(table, column)
        is_found = is_undated & ~np.isnat(stamps) & (stamps != _NO_DATE)
        if is_found.any():
            days[is_found] = stamps[is_found]
            table.matched.setdefault("date", column.heading)

    as_of, is_undated = table.options.as_of, np.isnat(days)
    if is_undated.all():
        table.matched.pop("date", None)
        return None if as_of is None else np.full(len(table), as_of, "datetime64[D]")
    days[is_undated] = fallback = np.datetime64(as_of) if as_of else days[~is_undated].max()
    if undated := np.count_nonzero(is_undated & table.kept):
        table.notes.append(f"Responses with no date ({undated:,}) are dated {fallback}.")
    elif as_of:
        table.notes.append("Every response has its own date, so --as-of was not needed.")
    return days


def _date_columns(table: Table) -> list[Column]:
    """The columns that may date a response, best first."""
    layout = layout_named(table.layout)
    if table.options.date_column is None and layout is not PLAIN:
        keys = map(name_key, layout.dates)
        return [c for key in keys for c in table.columns if c.is_metadata and key in c.keys]
    column = table.find("date", *PLAIN.dates)
    return [column] if column else []


def weights(table: Table) -> Floats:
    """Each row's weight, or 1 without such a column. Rows that weigh nothing are left out."""
    column = table.find("weight", *_WEIGHTS)
    if column is None:
        return np.ones(len(table))
    weight = parse_numbers(table, column)
    if (is_bad := ~(weight >= 0) & table.kept).any():
        raise table.error(
            "a weight is missing or negative",
            column,
            is_bad,
            "Give every row a weight, or 0 to leave it out.",
        )
    if (is_huge := (weight > _HEAVIEST) & table.kept).any():
        raise table.error("a weight is absurdly large", column, is_huge, "Correct it.")
    table.leave_out(weight == 0, "weight of zero")
    return weight


def segments(table: Table, *names: str) -> Texts | None:
    """Each row's value in the `--by` column, or else in one with these names."""
    column = table.find("segment", *names)
    if column is None:
        return None
    codes, values = table.labels(column)
    return np.where(values == "", NO_SEGMENT, values)[codes]
