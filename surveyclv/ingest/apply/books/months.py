"""From amounts for any periods to amounts for whole months, in all and for each site or line."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.sales import Line
from surveyclv.ingest.apply.books.amounts import Amount, Amounts, Books, add
from surveyclv.ingest.periods import DAY, Period, month_index

_LONGEST_HOLIDAY = 16
"""Days with no row that are taken for a holiday, and not for a hole in the export. Assumed."""


def into_months(amounts: Amounts, closed_days: int) -> Amounts:
    """Return the amounts with days and weeks added up. A month that they do not fill is unfinished.

    A week that lies in two months is shared between them by its days.
    """
    short = sorted(p for p, amount in amounts.items() if amount.is_given and not p.months)
    shares: dict[Period, list[Amount]] = defaultdict(list)
    for period in short:
        amount = amounts[period]
        for month in _months_of(period):
            days = (min(period.end, month.end) - max(period.start, month.start)).days
            shares[month].append(amount._replace(value=amount.value * days / period.days))
    holes = _holes(short, closed_days) if short else []
    unfilled = {month for hole in holes for month in _months_of(hole)}
    whole = {period: amount for period, amount in amounts.items() if period.months}
    for month, each in shares.items():
        total = add(each)
        whole[month] = total._replace(is_unfinished=total.is_unfinished or month in unfilled)
    return whole


def _months_of(period: Period) -> Iterator[Period]:
    months = range(month_index(period.start), month_index(period.end - DAY) + 1)
    return map(Period.of_months, months)


def _holes(periods: list[Period], closed_days: int) -> list[Period]:
    """Return the days that are not covered, apart from those on which the business was shut."""
    gaps = [Period(earlier.end, later.start) for earlier, later in pairwise(periods)]
    first, last = periods[0].start, periods[-1].end
    before = Period(first.replace(day=1), first)
    after = Period(last, Period.of_months(month_index(last - DAY)).end)
    if any(period.days > 1 for period in periods):
        return [gap for gap in (before, *gaps, after) if gap.days > 0]
    holes = [gap for gap in gaps if gap.days > max(_LONGEST_HOLIDAY, 3 * closed_days)]
    is_new_year = first.month == 1
    holes += [before] * (before.days > closed_days + is_new_year)
    return holes + [after] * (after.days > closed_days)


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
