"""Each row's ID and weight, from columns that are already chosen."""

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints, Texts
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.options import option

_HEAVIEST = 1e100


def ids_in(table: Table, column: Column, is_personal: bool) -> tuple[Texts | Ints, Ints | None]:
    """Return each row's ID or else its row number and, if any repeats, a key for each ID."""
    if column.cells.dtype == np.int64 and not is_personal:
        # Whole numbers stay as they are, so that results can be joined to their source.
        ids = column.cells.to_numpy(copy=True)
        return ids, None if pd.Index(ids).is_unique else ids
    keys, values = table.ids(column)
    texts, is_blank = values[keys], ~values.astype(bool)[keys]
    texts[is_blank] = [f"row {row}" for row in table.rows[is_blank]]
    if is_personal:
        heading = quote(column.heading)
        table.notes.append(
            f"{heading} is personal, so results give row numbers. To show it, give "
            f"{option('id_column', heading)}."
        )
    keys = np.where(is_blank, -1 - np.arange(len(keys)), keys)
    return table.rows if is_personal else texts, None if len(values) == len(table) else keys


def weights_in(table: Table, column: Column | None) -> Floats:
    """Return each row's weight, or 1 without a column. Rows that weigh nothing are left out."""
    shares = np.ones(len(table)) if table.shares is None else table.shares
    if column is None:
        return shares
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
