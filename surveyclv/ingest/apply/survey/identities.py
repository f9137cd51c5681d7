"""Who gave each response, on which day, and how much it weighs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from surveyclv.arrays import Bools, Ints, Texts
from surveyclv.ingest.apply.survey.asked import column_for, columns_for
from surveyclv.ingest.dates import Days, parse_dates
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.rows import ids_in
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import are_personal, quote
from surveyclv.ingest.traits import read_traits
from surveyclv.ingest.traits.levels import labelled
from surveyclv.options import option

_IDS_JUDGED = 1_000
_FEWEST_STACKED, _MOST_STACKS = 20, 50
# What LimeSurvey writes when it was told not to record dates.
_NO_DATE = np.datetime64("1980-01-01")


def response_ids(table: Table, mapping: SurveyMapping) -> Texts | Ints:
    """Return each row's ID or row number, and leave out all but the fullest row for each ID."""
    if table.shares is not None:
        return np.arange(1, len(table) + 1)
    if (column := column_for(table, mapping, "customer")) is None:
        return table.rows
    # Another file of the same layout may have names where this one had codes.
    is_personal = mapping.ids == "personal" or (
        mapping.ids == "codes" and holds_personal_ids(table, column)
    )
    ids, keys = ids_in(table, column, is_personal)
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


def holds_personal_ids(table: Table, column: Column) -> bool:
    """Return whether a column's first IDs are names, addresses or phone numbers."""
    return are_personal(table.ids(column.at(np.arange(min(len(table), _IDS_JUDGED)))).values)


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


def response_days(table: Table, mapping: SurveyMapping) -> Days | None:
    """Return the day of each response, or `--as-of` where it has none. None if there is neither."""
    days, stamped = np.full(len(table), "NaT", "datetime64[D]"), table.draft()
    stamped.options = replace(
        table.options, date_order=mapping.stamp_order or table.options.date_order
    )
    for column in columns_for(stamped, mapping, "date"):
        is_undated = np.isnat(days) & table.kept
        if not is_undated.any():
            break
        stamps = parse_dates(stamped, column)
        is_found = is_undated & ~np.isnat(stamps) & (stamps != _NO_DATE)
        if is_found.any():
            days[is_found] = stamps[is_found]
            table.matched.setdefault("date", column.heading)

    as_of, is_undated = table.options.as_of, np.isnat(days)
    if is_undated.all():
        return None if as_of is None else np.full(len(table), as_of, "datetime64[D]")
    days[is_undated] = fallback = np.datetime64(as_of) if as_of else days[~is_undated].max()
    if undated := np.count_nonzero(is_undated & table.kept):
        table.notes.append(f"Responses with no date ({undated:,}) are dated {fallback}.")
    elif as_of:
        table.notes.append(f"Every response has its own date, so {option('as_of')} was not needed.")
    return days
