"""Dates and amounts that were typed in. They are too many to be read as labels."""

from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import NO_DAY, ONE_DAY, Bools, Floats
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.dates import Days, parse_dates, read_date, with_months_as_text
from surveyclv.ingest.financial_years import with_financial_years_as_months
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import tidy
from surveyclv.questionnaire.definition import Question


@dataclass(frozen=True, eq=False)
class Dates:
    start: Days
    are_months: bool = False
    """Whether each stands for its month, as when a spreadsheet has stored "March 2024"."""

    def before(self, days: Days) -> Bounds:
        """Return the days from each date to the day of its response."""
        ago = (days - self.start) / ONE_DAY
        if not self.are_months:
            return Bounds(ago, ago)
        following = (self.start.astype("M8[M]") + np.timedelta64(1, "M")).astype("M8[D]")
        return Bounds(np.maximum((days - following) / ONE_DAY + 1, 0), ago + 1)


def typed_dates(table: Table, column: Column, question: Question) -> tuple[Dates | None, Column]:
    """Return a column's dates, each as one day, and the column without them."""
    column = with_financial_years_as_months(table, with_months_as_text(column))
    days = parse_dates(table, _without_options(column, question), strict=False)
    is_date = ~np.isnat(days) & table.kept
    if not is_date.any():
        return None, column
    return Dates(np.where(is_date, days, NO_DAY)), _without(column, is_date)


def _without_options(column: Column, question: Question) -> Column:
    """Return a column without the listed answers, of which a spreadsheet may have made dates."""
    if not any(read_date(option.label) for option in question.options):
        return column
    codes, values = column.distinct
    return _without(column, np.array([bool(question.option_for(tidy(v))) for v in values])[codes])


def typed_amounts(table: Table, column: Column) -> tuple[Floats | None, Column]:
    """Return a column's amounts of money, and the column without them."""
    amounts = parse_numbers(table, column, money=True, strict=False)
    is_amount = (amounts >= 0) & table.kept
    if not is_amount.any():
        return None, column
    return np.where(is_amount, amounts, np.nan), _without(column, is_amount)


def _without(column: Column, rows: Bools) -> Column:
    return replace(column, cells=column.cells.mask(rows))
