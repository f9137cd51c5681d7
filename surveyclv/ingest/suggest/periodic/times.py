"""What a column of dates, periods or spans of time shows of itself and of the business."""

from collections.abc import Iterable
from datetime import date
from typing import Any

import numpy as np

from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.periods import DAY, Period
from surveyclv.ingest.suggest.survey.estimates import oldest_age
from surveyclv.ingest.table import Column
from surveyclv.model.priors import USUAL_AGE_YEARS
from surveyclv.units import DAYS_IN, YEAR

_MOST_LABELS = 40


def ladders(**by_role: Answers) -> dict[str, Any]:
    """Return a mapping's entries for the bands of time that several gave, and for their units."""
    names = {days: name for name, days in DAYS_IN.items()}
    offered = {role: [each.labels[n] for n in each.rungs] for role, each in by_role.items()}
    return {
        "labels": {r: tuple(x.text for x in each if not x.is_rare) for r, each in offered.items()},
        "units": {role: names[each.unit] for role, each in by_role.items() if each.unit in names},
    }


def presumed_age(first: Bounds, room: float = 1.0) -> float | None:
    """Return the years for which the business has been open, if some beginnings are open-ended."""
    if np.isfinite(first.high).all():
        return None
    days = float(oldest_age(first, np.ones(len(first.low)), room) or 0)
    return round(max(days or USUAL_AGE_YEARS * YEAR, float(first.low.max()) + YEAR / 12) / YEAR, 3)


def last_day_of(month: int) -> date:
    """Return the last day of a month that `month_index` counts."""
    return Period.of_months(month).end - DAY


def first_cells(column: Column, count: int = 2000) -> Iterable[object]:
    """Return the distinct cells among the first few."""
    return column.cells.iloc[:count].dropna().unique().tolist()


def few_cells(column: Column) -> list[object]:
    """Return a column's distinct cells, unless they are too many to be labels."""
    is_few = len(list(first_cells(column))) <= _MOST_LABELS
    return list(column.distinct.values[:_MOST_LABELS]) if is_few else []
