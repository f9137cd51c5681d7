"""Whether each row stands for several people, and which rows only sum others."""

import math

import numpy as np

from surveyclv.ingest.apply.survey.counted import expand_counted_rows, fill_down, filled_down
from surveyclv.ingest.dates import read_date
from surveyclv.ingest.layouts import PLAIN
from surveyclv.ingest.numbers import split_number
from surveyclv.ingest.suggest.roles.catalogue import RESPONDENTS
from surveyclv.ingest.suggest.roles.finding import best_match
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.survey.draft import Draft
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, quote

FEWEST_PEOPLE = 20
"""A column called "count" that sums to less counts purchases."""
TALLY = "(people)"
"""The heading of the counts that are taken from a crosstab."""
MOST_COUNTED_ROWS = 20_000
_CLEARLY_PEOPLE = 50
_EXPECTED_MATCHES = 3
_MOST_ANSWERS = 40


def find_counted_rows(draft: Draft) -> None:
    """Enter any column of numbers of people, and judge the rest on a row for each person."""
    table = draft.table
    if (tally := _tally(draft)) is None:
        return
    place, others = draft.place(tally), [c for c in table.columns if c is not tally]
    labels = (as_text(x) for column in filter(holds_labels, others) for x in column.distinct.values)
    draft.take("respondents", tally)
    draft.enter(
        totals=tuple(dict.fromkeys(filter(is_total_label, labels))),
        filled_down=tuple(map(table.name_of, filter(_names_each_group_once, others))),
    )
    fill_down(table, draft.mapping)
    expand_counted_rows(table, draft.mapping)
    # It is no answer, though it may be called "count".
    draft.table = table.draft()
    draft.table.columns = [
        Column(TALLY, TALLY, c.cells, is_metadata=True) if i == place else c
        for i, c in enumerate(table.columns)
    ]


def holds_labels(column: Column) -> bool:
    """Return whether a column holds words, and not figures or dates."""
    texts = [text for value in column.distinct.values[:50] if (text := as_text(value).strip())]
    are_values = [bool(split_number(t.rstrip("% "), money=True) or read_date(t)) for t in texts]
    return 2 * sum(are_values) < len(are_values)


def is_total_label(text: str) -> bool:
    """Return whether a label heads a base or a total, and not an answer."""
    wording = wording_of(text)
    if wording.has("base", "sum", "unweighted"):
        return text.casefold() not in ("n", "n/a")
    # "All the time" and "alle 2 Wochen" are answers.
    return wording.has("everyone") and len(wording.words) == 1


def _tally(draft: Draft) -> Column | None:
    """Return the column of numbers of people. "Count" may as well be each person's purchases."""
    table = draft.table
    if table.columns[-1].heading == TALLY:
        return table.columns[-1]
    if (named := draft.named("respondents")) is not None:
        return next(iter(named), None)
    if table.layout or len(table) > MOST_COUNTED_ROWS or table.named(*PLAIN.ids):
        return None
    match = best_match(table, RESPONDENTS, taken=draft.named("count") or (), is_backed=bool)
    if match is None:
        return None
    people = np.nan_to_num(match.reading.values[table.kept])
    is_plain = match.strength is Strength.WORDED
    is_telling = people.sum() >= FEWEST_PEOPLE and (is_plain or np.ptp(people))
    if not (is_telling and _are_combinations(table, match.column)):
        return None
    if not is_plain and people.sum() < _CLEARLY_PEOPLE:
        choices = (
            draft.choice("respondents", match.column, f"{people.sum():,.0f} people"),
            draft.choice("respondents", None, f"the purchases of {len(people):,} people"),
        )
        text = f"Does {quote(match.column.heading)} count people, or their purchases?"
        draft.ask(("columns", "respondents"), text, choices)
    return match.column


def _are_combinations(table: Table, tally: Column) -> bool:
    """Return whether no two rows give the same answers, though people's would have by chance."""
    rows = np.count_nonzero(table.kept)
    others = [
        filled_down(c) if _names_each_group_once(c) else c for c in table.columns if c is not tally
    ]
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


def _names_each_group_once(column: Column) -> bool:
    """Return whether a column has gaps under each label, as a pivot table's first has."""
    named = column.distinct.codes[column.is_filled]
    return bool(column.is_filled[0] and len(set(named)) == len(named) < len(column.cells) - 1)
