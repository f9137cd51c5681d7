"""Keeping only the periods that are over and have amounts."""

import math
from collections import defaultdict
from datetime import date
from statistics import median

from surveyclv.errors import name_some
from surveyclv.ingest.apply.books.amounts import Amounts
from surveyclv.ingest.mapping.books import BooksMapping, Measure
from surveyclv.ingest.periods import DAY, Period, month_index

_MOST_NAMED = 4
# A part-month falls short of what is expected by a quarter, and by four times the usual error.
# With no year before it to go by, it is 40% below the lowest. All three are assumed.
_SHORTFALL, _ERRORS, _BELOW_LOWEST = 0.75, 4, 0.6


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def finished_periods(
    found: dict[Measure, Amounts], as_of: date | None, mapping: BooksMapping
) -> tuple[list[Period], list[str]]:
    """Return the periods to use, oldest first, and a note for each reason to leave others out."""
    periods = sorted({period for amounts in found.values() for period in amounts})
    amounts = {p: [each[p] for each in found.values() if p in each] for p in periods}
    selling = [p for p in periods if any(abs(amount.value) > 0 for amount in amounts[p])]
    today = date.today()

    def reason(period: Period) -> str | None:
        if period.start > (as_of or today):
            return f"after the as-of date, {as_of}" if as_of else "in the future"
        if not any(amount.is_given for amount in amounts[period]):
            return "with no amount"
        if not selling or not selling[0] <= period <= selling[-1]:
            return "with only zeros, before the first sales or after the last"
        if as_of and period.end > as_of + DAY:
            return f"unfinished on the as-of date, {as_of}"
        if period.start <= today < period.end and (as_of is None or period == selling[-1]):
            return "not over yet"
        if any(amount.is_unfinished for amount in amounts[period]):
            return "only part of the period"
        is_doubted = period == selling[-1] and mapping.short_ending == "unfinished"
        if is_doubted and _looks_unfinished(period, found):
            return "so far below earlier periods that it looks unfinished"
        return None

    by_reason: dict[str | None, list[Period]] = defaultdict(list)
    for period in periods:
        by_reason[reason(period)].append(period)
    row_word = "column" if mapping.direction == "across" else "row"
    kept, notes = by_reason.pop(None, []), []
    for why, left_out in by_reason.items():
        rows = sum(len({row for amount in amounts[p] for row in amount.rows}) for p in left_out)
        named = name_some(left_out, _MOST_NAMED)
        notes.append(f"Left out {count(rows, row_word)}: {why} ({named}).")
    for measure, each in found.items():
        if gaps := [period for period in kept if period not in each or not each[period].is_given]:
            thing = measure.replace("_", " ")
            notes.append(f"The books give no {thing} for {name_some(gaps, _MOST_NAMED)}.")
    return kept, notes


def _looks_unfinished(period: Period, found: dict[Measure, Amounts]) -> bool:
    sales = [found[measure] for measure in found if measure != "new_customers"]
    given = [amounts for amounts in sales if period in amounts and amounts[period].value > 0]
    return bool(given) and all(_falls_short(period, amounts) for amounts in given)


def _falls_short(last: Period, amounts: Amounts) -> bool:
    """Return whether the last period is plainly short of a whole one.

    It is expected to be the same period a year before, grown as the three before it have grown.
    """
    length = last.months
    values = {
        month_index(period.start): amount.value
        for period, amount in amounts.items()
        if period.months == length and amount.value > 0
    }

    def surprise(month: int) -> float | None:
        before = [month - length * back for back in (1, 2, 3)]
        growth = [values[m] / values[m - 12] for m in before if m in values and m - 12 in values]
        if month - 12 not in values or not growth:
            return None
        return math.log(values[month] / values[month - 12] / median(growth))

    month = month_index(last.start)
    if len(earlier := [values[m] for m in sorted(values) if m < month]) < 3:
        return False
    errors = [abs(error) for m in values if m < month and (error := surprise(m)) is not None]
    if length == 12 or len(errors) < 3 or (shortfall := surprise(month)) is None:
        return values[month] < _BELOW_LOWEST * min(earlier[-max(12 // length, 2) :])
    usual_error = 1.48 * median(errors)  # the standard deviation, if they are normal
    return shortfall < min(math.log(_SHORTFALL), -_ERRORS * usual_error)
