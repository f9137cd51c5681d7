"""One column's answers, by the ladder that a mapping lists."""

import math
from dataclasses import replace

import numpy as np

from surveyclv.data.answer import Band, Habit, Period
from surveyclv.errors import name_rows, name_some
from surveyclv.ingest.answers.account import overlap, remedy, unreadable_error
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.grammar import Claim, Vague
from surveyclv.ingest.answers.labels import (
    Label,
    claims_of,
    interpret,
    labels_in,
    look_like_codes,
    option_words,
    unread,
)
from surveyclv.ingest.answers.periods import Named
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.answers.typed import typed_amounts, typed_dates
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.questionnaire.definition import TIME_ROLES, Question
from surveyclv.units import DAYS_IN


def read_answers(
    table: Table, column: Column, role: str, question: Question, are_months: bool = False
) -> Answers:
    """Return a column's answers. A label that is not listed is read from its own words alone."""
    dates = amounts = None
    rest, unit = column, DAYS_IN[question.unit] if question.unit else None
    if role in TIME_ROLES:
        dates, rest = typed_dates(table, column, question)
        dates = dates and replace(dates, are_months=are_months)
    elif role == "spend" and not question.has_numbers:
        amounts, rest = typed_amounts(table, column)
    codes, labels = labels_in(table, replace(rest, options=()), question, most_rare=math.inf)
    labels = [replace(label, is_unlisted=label.is_rare) for label in labels]
    open_ones = [each.label for each in question.options if not (each.meaning or each.leave_out)]
    said = dict(zip(open_ones, claims_of(open_ones, role, unit), strict=True))
    is_inverted = role == "repeat" and _is_inverted(question)

    def claim(label: Label) -> Claim | None:
        if not label.is_unlisted:
            return said.get(option_words(label, question))
        is_code = question.has_codes and not unit and look_like_codes([label.text])
        return None if is_code else claims_of([label.text], role, unit)[0]

    labels = [interpret(label, claim(label), role, question, is_inverted) for label in labels]
    return Answers(
        table,
        role,
        column,
        _without_adrift(labels, role),
        codes,
        dates,
        amounts,
        unit,
        is_mapped=True,
    )


def check_answers(answers: Answers, day: np.datetime64 | None) -> None:
    """Refuse answers of which the mapping leaves many unclear, and note any few."""
    table, heading = answers.table, quote(answers.column.heading)
    if not answers.is_readable:
        raise unreadable_error(answers)
    if strays := sum(label.rows for label in answers.unreadable):
        rows = name_rows(table.rows[answers.said(None)])
        table.notes.append(
            f"Stray answers to {heading} ({strays:,}) are read as not known: {rows}."
        )
    if answers.dates is not None and answers.dates.are_months:
        table.notes.append(f"Each date in {heading} is read as its whole month.")
    bands = [i for i, rung in answers.rungs.items() if not _is_a_number(rung.claim)]
    new = [answers.labels[i] for i in (*bands, *answers.paces) if answers.labels[i].is_unlisted]
    if answers.are_strays([label.rows for label in new]):
        return
    # Where a ladder nests, each answer means less than it says.
    is_tidy = not overlap(answers, (i for i in bands if not answers.labels[i].is_unlisted), day)
    if is_tidy and (pair := overlap(answers, bands, day)):
        raise answers.error(
            f"{pair} overlap, and the mapping lacks one of them.", None, remedy(answers)
        )
    named = name_some([label.text for label in new if not label.may_be_personal], 3, quote)
    table.notes.append(f"Answers that the mapping does not list are read as worded: {named}.")


def _is_a_number(claim: object) -> bool:
    return isinstance(claim, Range) and claim.is_point


def _is_inverted(question: Question) -> bool:
    """Return whether a listed "yes" means one purchase, or a listed "no" more."""
    meant = [each for each in question.options if each.meaning in ("yes", "no")]
    said = claims_of([each.label for each in meant], "repeat", None)
    return any({x.meaning, claim} == {"yes", "no"} for x, claim in zip(meant, said, strict=True))


def _without_adrift(labels: list[Label], role: str) -> list[Label]:
    """Return the labels, with "longer ago" and any habits unread unless some band is listed."""
    if any(
        isinstance(x.claim, Range | Band | Period | Named | Habit) and not x.is_unlisted
        for x in labels
    ):
        return labels
    is_habit = role == "how_often"
    adrift = (
        i
        for i, label in enumerate(labels)
        if label.claim == "longer_ago" or (is_habit and isinstance(label.claim, Range | Vague))
    )
    return unread(labels, adrift)
