"""Rows that each stand for several people, which become a row for each."""

import math

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.errors import name_rows
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.dates import read_date
from surveyclv.ingest.layouts import PLAIN
from surveyclv.ingest.limits import MOST_PEOPLE
from surveyclv.ingest.numbers import parse_numbers, split_number
from surveyclv.ingest.roles.catalogue import RESPONDENTS
from surveyclv.ingest.roles.finding import find
from surveyclv.ingest.roles.role import Strength
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, quote
from surveyclv.options import option

FEWEST_PEOPLE = 20
"""A column called "count" that sums to less counts purchases."""
TALLY = "(people)"
"""The heading of the counts that are taken from a crosstab."""
_CLEARLY_PEOPLE = 50
_EXPECTED_MATCHES = 3
_MOST_ANSWERS = 40
MOST_COUNTED_ROWS = 20_000


def expand_counted_rows(table: Table) -> None:
    """Give the table a row for each person, if a column says how many each row stands for."""
    column = _tally(table)
    if column is None:
        return
    others = [other for other in table.columns if other is not column]
    is_total = _are_totals(table, others)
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
    table.columns = [_filled_down(other) for other in others]
    table.repeat_rows(people)


def _tally(table: Table) -> Column | None:
    """Return the column of numbers of people. "Count" may as well be each person's purchases."""
    if table.columns[-1].heading == TALLY:
        return table.columns[-1]
    is_named = table.options.respondents_column is not None
    if not is_named and (table.layout or len(table) > MOST_COUNTED_ROWS or table.named(*PLAIN.ids)):
        return None
    taken = table.called(table.options.count_column) if table.options.count_column else []
    notes, matched = len(table.notes), dict(table.matched)
    match = find(table, RESPONDENTS, taken=taken, is_backed=lambda column: True)
    if match is None or is_named:
        return match.column if match else None
    people = np.nan_to_num(match.reading.values[table.kept])
    is_plain = match.strength is Strength.WORDED
    is_telling = people.sum() >= FEWEST_PEOPLE and (is_plain or np.ptp(people))
    if not (is_telling and _are_combinations(table, match.column)):
        table.notes[notes:], table.matched = [], matched
        return None
    if not is_plain and people.sum() < _CLEARLY_PEOPLE:
        heading = quote(match.column.heading)
        raise table.error(
            "cannot tell whether this counts people or their purchases. Give "
            f"{option('respondents_column', heading)} or {option('count_column', heading)}.",
            match.column,
        )
    return match.column


def _are_combinations(table: Table, tally: Column) -> bool:
    """Return whether no two rows give the same answers, though people's would have by chance."""
    rows = np.count_nonzero(table.kept)
    others = [_filled_down(column) for column in table.columns if column is not tally]
    # Numbers with few values, such as waves, divide the rows too.
    groups = [c for c in others if holds_labels(c) or len(c.distinct.values) <= rows / 3]
    codes = [column.distinct.codes[table.kept] for column in groups]
    if not codes or len(set(zip(*codes, strict=True))) < rows:
        return False
    # A label that is on one row each is an ID, unless it is a lone question's few answers.
    most_answers = 5 if len(codes) > 1 else _MOST_ANSWERS
    if any(len(set(each)) == rows > most_answers for each in codes):
        return False
    chance_of_a_match = math.prod(np.sum((np.bincount(each) / rows) ** 2) for each in codes)
    return len(codes) <= 2 or float(chance_of_a_match) * math.comb(rows, 2) >= _EXPECTED_MATCHES


def holds_labels(column: Column) -> bool:
    """Return whether a column holds words, and not figures or dates."""
    texts = [text for value in column.distinct.values[:50] if (text := as_text(value).strip())]
    are_values = [bool(split_number(t.rstrip("% "), money=True) or read_date(t)) for t in texts]
    return 2 * sum(are_values) < len(are_values)


def _are_totals(table: Table, columns: list[Column]) -> Bools:
    is_total = np.zeros(len(table), bool)
    for column in filter(holds_labels, columns):
        codes, values = column.distinct
        is_total |= np.array([is_total_label(as_text(value)) for value in values])[codes]
    return is_total


def is_total_label(text: str) -> bool:
    """Return whether a label heads a base or a total, and not an answer."""
    wording = wording_of(text)
    if wording.has("base", "sum", "unweighted"):
        return text.casefold() not in ("n", "n/a")
    # "All the time" and "alle 2 Wochen" are answers.
    return wording.has("everyone") and len(wording.words) == 1


def _filled_down(column: Column) -> Column:
    """Return a column with its gaps filled, if it names each group once, as a pivot table does."""
    codes, values = column.distinct
    is_blank = (values == "")[codes]
    named = codes[~is_blank]
    if is_blank[0] or len(set(named)) < len(named) or is_blank.sum() < 2:
        return column
    above = np.maximum.accumulate(np.where(is_blank, 0, np.arange(len(codes))))
    return column.at(above)
