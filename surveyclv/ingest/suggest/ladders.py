"""What a column's answers seem to mean, taken together, and the options that say so."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import cast, get_args

import numpy as np

from surveyclv.data.answer import Band, Habit, Meaning, Period, Phrase
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.grammar import Vague
from surveyclv.ingest.answers.labels import (
    MOST_CODES,
    TOO_MANY,
    Label,
    claims_of,
    interpret,
    is_relative,
    labels_in,
    look_like_codes,
    option_words,
    unread,
)
from surveyclv.ingest.answers.ladder import days_ago
from surveyclv.ingest.answers.periods import Named
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.answers.typed import Dates, typed_amounts, typed_dates
from surveyclv.ingest.mapping.survey import UNKNOWN_MEANING
from surveyclv.ingest.suggest.wording import asks_if_only_once, unit_of, wording_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import as_text, tidy
from surveyclv.questionnaire.definition import TIME_ROLES, Option, Question, plain
from surveyclv.units import DAYS_IN

_FEWEST_TYPED_POINTS = 12
"""So many single values were typed in, and are no list of options."""
_MOST_MANGLED_BANDS = 12
_AFTER_EVERY_PERIOD = np.datetime64("2200-01-01")


def guess_answers(
    table: Table, column: Column, role: str, question: Question | None = None, coded: bool = False
) -> Answers:
    """Return a column's answers, with any uncertain one unread. A `coded` file holds codes."""
    is_typed_in = question is not None and not question.options
    question = question or Question()
    is_numbered = coded and not is_typed_in and _holds_codes(table, column)
    dates = amounts = None
    rest, unit = column, DAYS_IN[question.unit] if question.unit else None
    if role in TIME_ROLES:
        unit = unit or unit_of(column.heading)
        dates, rest = _real_dates(table, column, question, unit)
    elif role == "how_often":
        unit = unit or wording_of(column.heading).rate
    elif role == "spend" and not (is_numbered or question.has_numbers):
        amounts, rest = typed_amounts(table, column)
    answered = int(np.count_nonzero(column.is_filled & table.kept))
    codes, labels = labels_in(table, rest, question, min(max(2, answered / 200), answered / 50))
    # The commonest answers tell the column's language.
    texts = [
        option_words(label, question) for label in sorted(labels, key=lambda label: -label.rows)
    ]
    said = dict(zip(texts, claims_of(texts, role, unit), strict=True))
    is_inverted = role == "repeat" and asks_if_only_once(column.heading)
    labels = [
        interpret(x, said[option_words(x, question)], role, question, is_inverted) for x in labels
    ]
    labels = unread(
        labels, _unexplained_codes(labels, question, is_numbered and role not in TIME_ROLES)
    )
    if role in TIME_ROLES:
        labels = unread(labels, _doubtful_times(labels, has_unit=bool(question.unit)))
    answers = Answers(table, role, column, labels, codes, dates, amounts, unit)
    if role != "how_often" or any(
        isinstance(x.claim, Range | Habit) and not x.is_rare for x in labels
    ):
        return answers
    vague = [i for i, label in enumerate(labels) if isinstance(label.claim, Vague)]
    is_vague = sum(labels[i].rows for i in vague) > sum(each.rows for each in answers.unreadable)
    reason = 'no answer gives a rate. Ask how often with answers such as "About once a month"'
    return replace(answers.with_unread(vague, reason * is_vague), is_vague=is_vague)


def question_for(answers: Answers, given: Question) -> Question:
    """Return the given question, with the unit and the options by which any rows read the same."""
    units = (name for name, days in DAYS_IN.items() if days == answers.unit and answers.is_readable)
    given = replace(given, unit=given.unit or next(units, None))
    options = {plain(option.label): option for option in given.options}
    for label, meaning in _meanings(answers, given):
        option = given.option_for(label) or options.get(plain(label)) or Option(label)
        if not (option.meaning or option.leave_out):
            options[plain(option.label)] = replace(option, meaning=meaning)
    return replace(given, options=tuple(options.values()))


def _meanings(answers: Answers, question: Question) -> Iterator[tuple[str, Meaning | None]]:
    """Yield the labels to list, from the lowest band. Typed numbers and free text are not."""
    claims = [rung.claim for rung in answers.rungs.values()]
    reads_numbers = not question.has_codes if answers.role == "count" else question.unit
    are_numbers = reads_numbers and len(claims) > _FEWEST_TYPED_POINTS
    are_numbers = are_numbers and all(isinstance(c, Range) and c.is_point for c in claims)
    low, high = answers.label_bounds(_AFTER_EVERY_PERIOD)
    for i in answers.in_order(_AFTER_EVERY_PERIOD):
        label, is_band = answers.labels[i], i in answers.rungs or i in answers.paces
        if plain(label.text) in ("", TOO_MANY) or (is_band and are_numbers):
            continue
        if label.claim is None:
            is_private = label.rows == 1 and label.is_rare and label.may_be_personal
            if label.rows and not (answers.is_readable or is_private):
                yield label.text, UNKNOWN_MEANING
        # Among calendar bands, listing a stray answer would move its neighbours.
        elif not label.is_rare or not (label.may_be_personal or (is_band and answers.is_calendar)):
            yield label.text, _meaning(answers, i, Band(float(low[i]), float(high[i])))


def _meaning(answers: Answers, place: int, band: Band) -> Meaning | None:
    """Return a label's meaning, or None where only its words can say it, as for "this year"."""
    claim = answers.labels[place].claim
    if claim in get_args(Phrase):
        return cast(Meaning, claim)
    if pace := answers.paces.get(place):
        is_within = band.low <= pace.stated <= band.high
        return Habit(pace.stated if is_within else None, band)
    if isinstance(claim, Period):
        stated = days_ago(claim, _AFTER_EVERY_PERIOD.astype(date))
        is_closed = claim.start is not None and claim.before is not None
        return claim if is_closed and band == Band(stated.low, stated.high) else None
    return band if place in answers.rungs and not answers.is_calendar else None


def _real_dates(
    table: Table, column: Column, question: Question, unit: float | None
) -> tuple[Dates | None, Column]:
    """Return `typed_dates`, unless a spreadsheet made them out of ranges such as 3-6."""
    dates, rest = typed_dates(table, column, question)
    if dates is None:
        return None, rest
    is_date = ~np.isnat(dates.start)
    distinct = np.unique(dates.start[is_date])
    if len(distinct) <= _MOST_MANGLED_BANDS and is_date.mean() >= 0.05:
        codes, values = rest.distinct
        common = values[np.bincount(codes) >= len(codes) / 50]
        if unit is not None or any(is_relative(as_text(value)) for value in common):
            return None, column
    is_telling = len(distinct) > 2 or (len(distinct) == 2 and is_date.sum() >= 10)
    are_firsts = bool((distinct == distinct.astype("datetime64[M]")).all())
    return replace(dates, are_months=is_telling and are_firsts), rest


def _holds_codes(table: Table, column: Column) -> bool:
    values = column.distinct.among(table.kept).values
    return look_like_codes(map(tidy, values[: MOST_CODES + 2]))


def _unexplained_codes(labels: Sequence[Label], question: Question, are_all: bool) -> list[int]:
    """Return the places of the answers that are codes, and that no option has as its own."""
    codes = {plain(option.code) for option in question.options if option.code}
    given = {i: label.text for i, label in enumerate(labels) if label.rows and label.text}
    if not (are_all or codes & set(map(plain, given.values()))):
        return []
    options = {i: question.option_for(text) for i, text in given.items() if look_like_codes([text])}
    return [i for i, option in options.items() if option is None or (are_all and not option.code)]


def _doubtful_times(labels: Sequence[Label], has_unit: bool) -> list[int]:
    """Return the places of the labels that do not say for certain how long ago."""
    claims = [label.claim for label in labels]
    ranges = {i: claim for i, claim in enumerate(claims) if isinstance(claim, Range)}
    doubtful = _loose_points(ranges, labels)
    if not has_unit and look_like_codes(label.text for label in labels if label.rows):
        # Under "How many months ago?", 1 to 6 could be months, but with no 0 they are more likely
        # the options' numbers.
        numbers = {round(claim.low / claim.step) for claim in ranges.values()}
        if 0 not in numbers and max(numbers, default=0) <= min(len(numbers) + 2, 11):
            doubtful = list(ranges)
    if not any(isinstance(claim, Range | Period | Named | Band) for claim in claims):
        doubtful += [i for i, claim in enumerate(claims) if claim == "longer_ago"]
    return doubtful


def _loose_points(ranges: dict[int, Range], labels: Sequence[Label]) -> list[int]:
    """Return the places of options such as "1 month, 3 months, 6 months", which leave gaps."""
    if sum(claim.is_point for claim in ranges.values()) >= _FEWEST_TYPED_POINTS:
        return []
    points = {i: c for i, c in ranges.items() if c.is_point and not labels[i].is_rare}
    following = dict(pairwise(sorted({claim.low for claim in ranges.values()})))
    loose = sum(following.get(c.low, 0) > c.low + 1.5 * c.step for c in points.values())
    return list(points) if loose >= max(2, len(points) / 2) else []
