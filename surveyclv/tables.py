"""Tables as JSON can hold them."""

from typing import Any

import numpy as np
import pandas as pd


def as_plain(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with Python's own values, and None for any that is missing or infinite."""
    return table.astype(object).where(table.notna() & ~table.isin([np.inf, -np.inf]), None)


def records(table: pd.DataFrame) -> list[Any]:
    """Return a dictionary for each row, with the index in it."""
    return as_plain(table.reset_index()).to_dict("records")
