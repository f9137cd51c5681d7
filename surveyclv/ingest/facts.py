"""Columns that several kinds of input share: IDs, response dates and weights."""

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Floats, Ints, Texts
from surveyclv.ingest.dates import Days, parse_dates
from surveyclv.ingest.layouts import PLAIN, layout_named
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.roles.catalogue import ID, RESPONSE_DATE, WEIGHT
from surveyclv.ingest.roles.finding import find
from surveyclv.ingest.roles.role import Strength
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import are_personal, name_key, quote
from surveyclv.ingest.traits import read_traits
from surveyclv.ingest.traits.levels import labelled
from surveyclv.options import option

_HEAVIEST = 1e100
_FEWEST_STACKED, _MOST_STACKS = 20, 50
# What LimeSurvey writes when it was told not to record dates.
_NO_DATE = np.datetime64("1980-01-01")


def response_ids(table: Table) -> Texts | Ints:
    """Return each row's ID, or its row number. Of those with one ID, the fullest is kept."""
    if table.shares is not None:
        return np.arange(1, len(table) + 1)
    ids, keys = row_ids(table)
    if keys is None:
        return ids
    rows = np.flatnonzero(pd.Index(keys).duplicated(keep=False) & table.kept)
    filled = np.sum([column.at(rows).is_filled for column in table.questions], axis=0, dtype=int)
    rows = rows[np.argsort(-filled, kind="stable")]
    # Each segment, such as a country, may number its own respondents.
    dividing = [trait for trait in read_traits(table).take(rows).each if trait.role == "segment"]
    groups = pd.DataFrame(
        np.column_stack([keys[rows], *(labelled(t.values).codes for t in dividing)])
    )
    is_repeat = np.zeros(len(table), bool)
    is_repeat[rows] = groups.duplicated()
    _refuse_stacked(table, keys, is_repeat)
    table.leave_out(is_repeat, "repeated ID")
    return ids


def _refuse_stacked(table: Table, keys: Ints, is_repeat: Bools) -> None:
    """Refuse many repeats that a column tells apart, as it does with brands or waves."""
    if is_repeat.sum() < max(_FEWEST_STACKED, table.kept.sum() / 5):
        return
    for column in table.questions:
        codes, values = column.distinct
        pairs = pd.DataFrame({"id": keys, "by": codes})[table.kept]
        if len(values) <= _MOST_STACKS and "" not in values and not pairs.duplicated().any():
            heading, first = quote(column.heading), quote(f"{column.heading}={values[0]}")
            raise table.error(
                f"each ID occurs once for each value of {heading}. Compare them with "
                f"{option('brand_column')}, {option('wave_column')} or {option('by', heading)}, or "
                f"take one with {option('where', first)}."
            )


def row_ids(table: Table) -> tuple[Texts | Ints, Ints | None]:
    """Return each row's ID or else its row number and, if any repeats, a key for each ID."""
    match = find(table, ID, named=table.named(*layout_named(table.layout).ids))
    if match is None:
        return table.rows, None
    column = match.column
    may_show = table.options.id_column is not None
    is_whole = column.cells.dtype == np.int64
    if is_whole and (may_show or not are_personal(column.cells.iloc[:1000].astype(str).to_numpy())):
        # Whole numbers stay as they are, so that results can be joined to their source.
        ids = column.cells.to_numpy(copy=True)
        return ids, None if pd.Index(ids).is_unique else ids
    keys, values = table.ids(column)
    texts, is_blank = values[keys], ~values.astype(bool)[keys]
    texts[is_blank] = [f"row {row}" for row in table.rows[is_blank]]
    is_hidden = not may_show and are_personal(values)
    if is_hidden:
        heading = quote(column.heading)
        table.notes.append(
            f"{heading} is personal, so results give row numbers. To show it, give "
            f"{option('id_column', heading)}."
        )
    keys = np.where(is_blank, -1 - np.arange(len(keys)), keys)
    return table.rows if is_hidden else texts, None if len(values) == len(table) else keys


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
        table.notes.append(f"Every response has its own date, so {option('as_of')} was not needed.")
    return days


def _date_columns(table: Table) -> list[Column]:
    """Return the columns that may date a response, best first."""
    layout = layout_named(table.layout)
    keys = map(name_key, () if table.options.date_column or layout is PLAIN else layout.dates)
    if own := [c for key in keys for c in table.columns if c.is_metadata and key in c.keys]:
        return own
    match = find(table, RESPONSE_DATE)
    if match and match.reading.objection and match.strength is not Strength.NAMED:
        table.notes.append(
            f"{quote(match.column.heading)} is not used to date the responses: "
            f"{match.reading.objection}."
        )
        return []
    return [match.column] if match else []


def weights(table: Table) -> Floats:
    """Each row's weight, or 1 without such a column. Rows that weigh nothing are left out."""
    shares = np.ones(len(table)) if table.shares is None else table.shares
    match = find(table, WEIGHT)
    if match is None:
        return shares
    column = match.column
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
    return weight * shares
