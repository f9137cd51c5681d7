"""A customer list's columns that are known by how they agree with its dates, under any heading."""

import math
from collections.abc import Mapping
from itertools import permutations

import numpy as np

from surveyclv.arrays import ONE_DAY, Floats
from surveyclv.errors import InputError
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.dates import read_date
from surveyclv.ingest.numbers import numbers_in
from surveyclv.ingest.suggest.ladders import guess_answers
from surveyclv.ingest.suggest.roles.catalogue import QUESTIONS
from surveyclv.ingest.suggest.roles.finding import Match
from surveyclv.ingest.suggest.roles.role import Reading, Strength
from surveyclv.ingest.suggest.survey.draft import Draft, thinned
from surveyclv.ingest.suggest.survey.subjects import asks_questions
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.suggest.wording import unit_of, wording_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text
from surveyclv.questionnaire.definition import TIME_ROLES

_FEWEST_ROWS, _ROWS_TRIED = 10, 6_000
_MOST_COLUMNS, _MOST_DATES = 100, 6
_NEARLY_ALL = 0.9
_HIGHEST_SCORE = 5
_FIRST, _LAST = TIME_ROLES
_LATEST_SALE = "latest revenue|sales|spend|payment|paid|delivered"


def find_by_values(draft: Draft, worded: Mapping[str, Match[Answers]]) -> dict[str, Match[Answers]]:
    """Return the dates and the count of a list, where no heading gave them."""
    table, found = draft.table, {}
    # A column that only sounds like the count, as "Days between orders" does, gives way.
    known = {
        name: draft.place(match.column)
        for name, match in worded.items()
        if name in TIME_ROLES or match.strength is Strength.NAMED or not match.reading.objection
    }
    if known.keys() >= {*TIME_ROLES, "count"}:
        return {}
    for name, place in list_columns(table, known).items():
        if name not in known and draft.named(name) is None:
            answers = guess_answers(table, table.columns[place], name)
            if answers.is_readable:
                found[name] = Match(answers.column, Reading(answers), Strength.HINTED)
    if "count" in found:
        draft.shown_days["count"] = math.inf
    return found


def list_columns(table: Table, known: Mapping[str, int]) -> dict[str, int]:
    """Return the places of the only first purchase, last purchase and count that agree, if any do.

    They agree if the two dates are one day just where the count is 1. Two dates with no count
    need a heading that calls the later a purchase, since "Last modified" agrees with a first too.
    """
    if table.layout or table.options.questionnaire or asks_questions(table):
        return {}
    sample = thinned(table, _ROWS_TRIED)
    columns = {i: c for i, c in enumerate(sample.columns[:_MOST_COLUMNS]) if not c.is_personal}

    def may_be(name: str, place: int) -> bool:
        if name in known or place in known.values():
            return known.get(name) == place
        return not QUESTIONS[name].is_ruled_out(columns[place].heading)

    dated = [i for i, column in columns.items() if _may_be_times(column)][:_MOST_DATES]
    if len(dated) < 2:
        return {}
    times = {i: days for i in dated if (days := _times(sample, columns[i])) is not None}
    found = []
    for first, last in permutations(times, 2):
        gaps, terms = times[last] - times[first], terms_of(columns[last].heading)
        if not (may_be(_FIRST, first) and may_be(_LAST, last) and _are_spans_of_buying(gaps)):
            continue
        counts = [i for i in columns if may_be("count", i) and _is_count(sample, gaps, columns[i])]
        is_headed = _LAST in known or terms.fits(_LATEST_SALE)
        if is_headed or (counts and not (_FIRST in known and terms.has("bare"))):
            count = {"count": counts[0]} if len(counts) == 1 else {}
            found.append({_FIRST: first, _LAST: last} | count)
    return found[0] if len(found) == 1 else {}


def _may_be_times(column: Column) -> bool:
    """Return whether a column's first cells are dates, or its heading counts days. It is cheap."""
    texts = [text for cell in column.cells.iloc[:40] if (text := as_text(cell))]
    dates = [text for text in texts if not text.isdecimal() and read_date(text)]
    is_dated = 2 * len(dates) > len(texts)
    return is_dated or unit_of(column.heading) == 1 or terms_of(column.heading).has("date")


def _times(sample: Table, column: Column) -> Floats | None:
    """Return dates, or numbers of days ago, as days that grow with time. None for anything else."""
    try:
        answers = guess_answers(sample, column, "last_purchase")
    except InputError:
        return None
    if answers.dates is not None:
        return (answers.dates.start - np.datetime64(0, "D")) / ONE_DAY
    return -numbers_in(sample, column) if answers.unit == 1 else None


def _are_spans_of_buying(gaps: Floats) -> bool:
    """Return whether gaps could run from first to last purchases: many 0, and few negative."""
    gaps = gaps[~np.isnan(gaps)]
    fewest = max(_FEWEST_ROWS, len(gaps) / 20)
    return bool(min(np.sum(gaps == 0), np.sum(gaps > 0)) >= fewest and np.mean(gaps < 0) < 0.01)


def _is_count(sample: Table, gaps: Floats, column: Column) -> bool:
    """Return whether a column counts purchases: 1 where the first is the last, and else more."""
    if wording_of(column.heading).window != math.inf:  # "Active months" would do so too.
        return False
    counts = numbers_in(sample, column)
    once, again = counts[gaps == 0], counts[gaps > 0]
    if not (again > _HIGHEST_SCORE).any():
        return False
    return bool(min(np.mean(once == 1), np.mean((again > 1) & (again % 1 == 0))) > _NEARLY_ALL)
