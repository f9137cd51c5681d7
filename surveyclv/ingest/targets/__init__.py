"""Reading a plan's revenue for each year, as people type it: across or down, in any units."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from surveyclv.data.targets import Target, Targets
from surveyclv.errors import InputError, name_some
from surveyclv.ingest.opening.sheets import open_sheets
from surveyclv.ingest.signs import commonest_sign
from surveyclv.ingest.targets.amounts import amounts_of
from surveyclv.ingest.targets.layout import PlanLayout
from surveyclv.ingest.targets.years import starts_of
from surveyclv.ingest.text import as_text, quote

MOST_YEARS = 10
# So little is left of a year with fewer months to run that no plan could change it.
_FEWEST_MONTHS = 2


def read_targets(source: Any, as_of: date | None, year_end: int | None = None) -> Targets:
    """Return the targets in a file, a DataFrame, a dict by year, or a list from next year on.

    `year_end` is the month in which the books' year ends. Bad input raises `InputError`.
    """
    path = Path(source).resolve() if isinstance(source, str | os.PathLike) else None
    layout = PlanLayout.of(
        open_sheets(source if path else _as_table(source), None, None, "the targets")
    )
    (sheet, _, years), titles = layout, layout.titles
    starts, notes = starts_of(list(years.values()), as_of, year_end, titles, sheet.source)
    ahead = {c: at for c, at in zip(years, starts, strict=True) if at + 12 >= _FEWEST_MONTHS}
    line, unused = layout.revenue(ahead)
    amounts = amounts_of(sheet, *line, years, titles)
    targets = [Target(years[c].name, ahead[c], amount) for c, amount in amounts.items()]
    targets.sort(key=lambda target: target.start)
    if targets[-1].start > 12 * MOST_YEARS - 1e-6:
        raise InputError(
            f"{sheet.source}: {targets[-1].year} is more than {MOST_YEARS} years away, which is "
            "too far to forecast. Leave out the later years."
        )
    if over := [year.name for column, year in years.items() if column not in ahead]:
        notes.append(f"Targets are for the years ahead, so {name_some(over, 6)} went unused.")
    if empty := [years[column].name for column in ahead if column not in amounts]:
        notes.append(f"There is no target for {name_some(empty, 6)}, whose cell is empty.")
    if unused:
        notes.append(f"The targets are {quote(line.name)}, and not {name_some(unused, 6, quote)}.")
    texts = [line.name, *map(as_text, line.cells.values()), *(y.text for y in years.values())]
    currency = commonest_sign(texts) or commonest_sign(titles)
    return Targets(tuple(targets), sheet.source, tuple(notes), currency, path)


def _as_table(source: Any) -> Any:
    """Return Python's own kinds of plan as a table. An index that counts from 0 holds no years."""
    if isinstance(source, Mapping | list | tuple | pd.Series):
        source = pd.Series(source)
        source = source.to_frame(source.name or "Revenue")
    if not isinstance(source, pd.DataFrame):
        return source
    index = source.index
    if isinstance(index, pd.PeriodIndex):
        return source.set_axis(index.to_timestamp(how="end").date)
    is_of_years = source.shape[1] == 1 and index.dtype.kind == "i" and index.min() > 0
    return source.rename_axis("Year") if is_of_years else source
