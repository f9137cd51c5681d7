"""What a column's values must look like, for each kind of role."""

import re
from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.errors import InputError
from surveyclv.ingest.answers.account import why_unreadable
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.dates import parse_dates
from surveyclv.ingest.layouts import LAYOUTS
from surveyclv.ingest.numbers import parse_numbers
from surveyclv.ingest.periods import read_label
from surveyclv.ingest.suggest.ladders import guess_answers
from surveyclv.ingest.suggest.roles.role import Reading
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.suggest.wording import count_period, spend_period, wording_of
from surveyclv.ingest.table import Column, Distinct, Table
from surveyclv.ingest.text import as_text, is_missing, name_key
from surveyclv.questionnaire import Question
from surveyclv.questionnaire.definition import TIME_ROLES

MOST_CHOICES = 200
LONGEST_FIELDWORK = np.timedelta64(5 * 365, "D")
_BRIEF_FIELDWORK = np.timedelta64(92, "D")
_SAMPLE = 2_000
_FEW_CELLS = 10
_HIGHEST_RATING = 10
_QUESTION = re.compile(r".*\?|Q\d+[.:)] ", re.DOTALL)
_CENTS = re.compile(r"[\d.,]*\d[.,]\d\d")
_ASKS_FOR_A_RATE = ("often", "frequency", "how_many", "rate")
_MOST_LABELS_IN_A_LADDER = 40


def answers(
    role: str, table: Table, column: Column, question: Question | None = None, coded: bool = False
) -> Reading[Answers]:
    """Return a column as the answers to a question on buying."""
    found = guess_answers(table, column, role, question, coded=coded)
    objection = ""
    if not found.answered:
        objection = "nobody answered it"
    elif not found.is_readable:
        objection = why_unreadable(found) if len(found.labels) < 20 else "it holds free text"
    elif not (question or _has_period(role, column.heading)):
        objection = "its period is not a span of time up to the response"
    return Reading(found, objection, _is_akin(found, coded))


def _is_akin(found: Answers, coded: bool) -> bool:
    """Return whether answers are of their question's kind, even if some cannot be read."""
    wording = wording_of(found.column.heading)
    is_mostly_read = 2 * sum(label.rows for label in found.unreadable) < found.answered
    has_bands = bool(found.rungs or found.paces or found.is_typed.any())
    if found.role in TIME_ROLES:
        # "Under an hour, 1-2 hours, longer" is the length of a visit.
        steps = [rung.claim.step for rung in found.rungs.values() if isinstance(rung.claim, Range)]
        is_in_hours = bool(steps) and max(steps) < 1
        return not is_in_hours and (has_bands or found.is_coded or wording.fits("when !name"))
    if found.role == "repeat":
        return is_mostly_read or (coded and found.is_coded)
    if found.role == "spend" and wording.fits("!spend !name") and not shows_currency(found.column):
        # With no word for another unit, what "a typical order comes to" is money.
        is_plain = wording.fits("each_time|typical purchase !use !name") and not wording.leftover
        if not (is_plain and are_like_amounts(found.table, found.column)):
            return False
    if found.role != "how_often":
        return (has_bands and is_mostly_read) or found.is_coded
    if wording.fits("often buy !name !window"):
        return True
    if holds_periods(found.column):  # "Purchase year" is worded as "Purchases a year" is.
        return False
    if wording.has(*_ASKS_FOR_A_RATE):
        is_coded = found.is_coded and not wording.has("window")
        return (has_bands and is_mostly_read) or found.is_vague or is_coded
    # "1-2 years" can be the gap between purchases, but only if the heading says so.
    rates = {label.claim for label in found.labels if isinstance(label.claim, Range)}
    if not is_mostly_read or len(rates) < 2:
        return False
    return not guess_answers(found.table, found.column, TIME_ROLES[0]).is_readable


def holds_periods(column: Column) -> bool:
    """Return whether a column's first cells all name periods, such as 2023/24 or 2024-03."""
    cells = column.cells.iloc[:_SAMPLE].dropna().map(as_text).unique()
    labels = [read_label(cell) for cell in cells[:_FEW_CELLS] if not is_missing(cell)]
    return bool(labels) and all(label and label.year for label in labels)


def shows_currency(column: Column) -> bool:
    """Return whether a column's heading, or most of its cells, name a currency."""
    texts = map(as_text, column.distinct.values[:_FEW_CELLS])
    shown = [terms_of(text).has("currency_code") for text in texts]
    return 2 * sum(shown) > len(shown) or terms_of(column.heading).has("currency_code")


def looks_like_money(column: Column) -> bool:
    """Return whether a column names a currency, or many of its cells have cents."""
    texts = [as_text(value) for value in column.distinct.values[:_FEW_CELLS]]
    return shows_currency(column) or 3 * sum(bool(_CENTS.fullmatch(t)) for t in texts) > len(texts)


def are_like_amounts(table: Table, column: Column) -> bool:
    """Return whether a column's numbers are too large and varied to be items or a rating."""
    numbers = _numbers(table, column)
    numbers = numbers[numbers > 0]
    return len(np.unique(numbers)) > _HIGHEST_RATING and bool(np.median(numbers) > _HIGHEST_RATING)


def _has_period(role: str, heading: str) -> bool:
    period = {"count": count_period, "spend": spend_period}.get(role)
    return period is None or period(heading) is not None


def is_ladder(column: Column) -> bool:
    """Return whether a column's first rows hold a few texts, as options would be. It is cheap."""
    if column.cells.dtype.kind != "O":
        return False
    return 1 < variety(column) <= _MOST_LABELS_IN_A_LADDER


def variety(column: Column) -> int:
    """Return how many distinct values a column's first rows hold."""
    return len(Distinct.of(column.cells.iloc[:_SAMPLE]).values)


def choices(table: Table, column: Column) -> Reading[Distinct | None]:
    """Return the labels of a column that divides the rows into a few groups."""
    if variety(column) > MOST_CHOICES:
        return Reading(None, "it holds free text", is_akin=False)
    return Reading(table.labels(column))


def weights(table: Table, column: Column) -> Reading[None]:
    """Judge a column as survey weights: numbers, but not people's own beside their height."""
    numbers = _numbers(table, column)[table.kept]
    is_bodily = any(wording_of(other.heading).fits("body name") for other in table.questions)
    is_bodily &= bool(np.count_nonzero((numbers > 30) & (numbers < 500)) > 0.9 * len(numbers))
    is_akin = bool(np.isfinite(numbers).any()) and not is_bodily
    return Reading(None, "" if is_akin else "it holds no survey weights", is_akin)


def tallies(table: Table, column: Column) -> Reading[Floats]:
    """Return a column of numbers of people."""
    numbers = _numbers(table, column)
    is_akin = bool(2 * np.count_nonzero((numbers >= 0) & table.kept) > table.kept.sum())
    return Reading(numbers, "" if is_akin else "it holds no numbers", is_akin)


def keys(table: Table, column: Column) -> Reading[None]:
    """Judge a column as IDs, which differ from row to row."""
    is_akin = variety(column) > 0.9 * min(len(column.cells), _SAMPLE)
    return Reading(None, "" if is_akin else "its values repeat", is_akin)


def fieldwork(table: Table, column: Column) -> Reading[None]:
    """Judge a column as the days of the responses, which come within a few years.

    In a file with no questions, it must have a survey platform's heading and span only some weeks.
    """
    is_asked = any(_QUESTION.match(other.heading) for other in table.questions)
    if is_asked or any(name_key(each) in column.keys for x in LAYOUTS for each in x.dates[:1]):
        longest = LONGEST_FIELDWORK if is_asked else _BRIEF_FIELDWORK
        places = np.arange(0, len(table), len(table) // _SAMPLE + 1)
        sample = replace(table, rows=table.rows[places], notes=[])
        try:
            days = parse_dates(sample, column.at(places), strict=False)
        except InputError as error:
            return Reading(None, error.detail.rstrip("."))
        known = days[~np.isnat(days)]
        if 2 * len(known) > len(days) and np.ptp(known) < longest:
            return Reading(None)
    return Reading(None, "it holds no days of fieldwork", is_akin=False)


def _numbers(table: Table, column: Column) -> Floats:
    try:
        return parse_numbers(table, column, strict=False)
    except InputError:  # The role's own reader says why, should the column be chosen.
        return np.ones(len(table))
