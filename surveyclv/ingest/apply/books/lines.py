"""The lines into which the books divide their sales, such as one for each site."""

import math
from collections.abc import Sequence

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.sales import Line
from surveyclv.ingest.apply.books.amounts import Amounts, Books
from surveyclv.ingest.apply.books.months import into_months
from surveyclv.ingest.periods import Period


def lines_in(books: Books, periods: Sequence[Period]) -> tuple[Line, ...]:
    """Return the `parts`, or else what the sales add up, each divided by any `segment` column."""
    measure, closed_days = books.mapping.sales, books.mapping.closed_days or 0
    named = books.named("parts") or [each for part in books.parts_of(measure) for each in part]
    series = [each for one in named for each in books.layouts[one.sheet].divided(one, "segment")]
    if len(series) < 2:
        return ()
    # A title that they all stand under, such as the firm's name, tells none of them apart.
    shared = set.intersection(*(set(each.names) for each in series))
    return tuple(
        Line(
            tuple(name for name in each.names if name not in shared),
            in_periods(into_months(books.alone(each, measure), closed_days), periods),
        )
        for each in series
    )


def in_periods(amounts: Amounts, periods: Sequence[Period]) -> Floats:
    return np.array([amounts[p].value if p in amounts else math.nan for p in periods])
