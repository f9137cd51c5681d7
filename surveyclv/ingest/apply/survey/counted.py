"""Rows that each stand for several people, which become a row for each."""

import numpy as np

from surveyclv.errors import name_rows
from surveyclv.ingest.apply.survey.asked import column_for
from surveyclv.ingest.limits import MOST_PEOPLE
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, quote
from surveyclv.questionnaire.definition import plain


def fill_down(table: Table, mapping: SurveyMapping) -> None:
    """Fill the gaps in the columns that name each group once, as a pivot table does."""
    gapped = [mapping.column_in(table, "filled_down", name) for name in mapping.filled_down]
    table.columns = [filled_down(c) if c in gapped else c for c in table.columns]


def filled_down(column: Column) -> Column:
    return column.filled_down(column.is_filled, ~column.is_filled)


def expand_counted_rows(table: Table, mapping: SurveyMapping) -> None:
    """Give the table a row for each person, if a column says how many each row stands for."""
    if (column := column_for(table, mapping, "respondents")) is None:
        return
    is_total, sums = np.zeros(len(table), bool), set(map(plain, mapping.totals))
    for codes, values in (other.distinct for other in table.columns if other is not column):
        is_total |= np.array([plain(as_text(value)) in sums for value in values])[codes]
    # Rows that --where left out stand for people too.
    kept, table.kept = table.kept, ~is_total
    people = np.where(is_total, 0, parse_numbers(table, column))
    table.kept = kept
    if (is_empty := np.isnan(people)).any():
        rows = name_rows(table.rows[is_empty])
        table.notes.append(f"An empty {quote(column.heading)} is read as nobody: {rows}.")
        people[is_empty] = 0
    if (people < 0).any():
        raise table.error("a number of people is negative", column, people < 0, "Correct it.")
    if not 0 < people.sum() <= MOST_PEOPLE:
        raise table.error(
            f"the rows stand for {people.sum():,.0f} people, and from 1 to {MOST_PEOPLE:,} can be "
            "read. Give the numbers who answered, not the population that they represent.",
            column,
        )
    totals = f", and {is_total.sum():,} more are totals" if is_total.any() else ""
    table.notes.append(
        f"{len(set(table.rows[~is_total])):,} rows stand for {people.sum():,.0f} people{totals}. "
        "What was read and left out is counted in people."
    )
    table.repeat_rows(people)
