"""Screeners: questions that routed those who do not buy past the questions on buying."""

import math

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.suggest.ladders import guess_answers
from surveyclv.ingest.suggest.parse import DEEDS
from surveyclv.ingest.suggest.roles.catalogue import SCREENER
from surveyclv.ingest.suggest.roles.finding import candidates
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.survey.draft import FEWEST_CHOOSERS, Draft
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import quote
from surveyclv.questionnaire import Option
from surveyclv.questionnaire.definition import MAIN_ROLES
from surveyclv.units import describe_span, type_span

MOST_SCREENERS = 40
"""The columns that are tried."""


def find_screeners(draft: Draft, dates: StatedDates) -> None:
    """Enter each screener, with the answers that rule a respondent out."""
    asked, table, named = draft.asked, draft.table, draft.named("screener")
    blanks = [answers.said("blank") for answers in asked.among(*MAIN_ROLES)]
    is_blank = np.logical_and.reduce(blanks) & table.kept
    has_nothing, failed = is_blank | asked.said("never"), np.zeros(len(table), bool)
    for column in _may_screen(draft) if named is None else named:
        if SCREENER.read(table, column).values is None:
            continue
        rows = _routed(draft, column, is_blank & ~failed, has_nothing, is_named=bool(named))
        if not rows.any() and (named or _is_about_the_same(draft, column)):
            rows = _said_no(draft, column) & ~dates.last.is_known & ~failed & table.kept
        if not (rows.any() or named):
            continue
        failed |= rows
        _enter(draft, column, rows)
        window = wording_of(column.heading).window or math.inf
        is_screen = math.isfinite(window) and not (dates.last.low[table.kept] >= window).any()
        if is_screen and draft.mapping.screened is None:
            draft.enter(screened=type_span(window))
            draft.note(
                f"Those who passed {quote(column.heading)} are taken to have bought in the last "
                f"{describe_span(window)}."
            )


def _enter(draft: Draft, column: Column, failed: Bools) -> None:
    if (place := draft.place(column)) in draft.ticks:
        labels = draft.whole.labels(draft.whole.columns[place]).values
        nothing = [Option(x, meaning="never") for x in labels if mentions(x, "none_of_them")]
        draft.take_ruling("ticks", column, nothing[:1])
        return
    codes, labels = draft.table.labels(column)
    fails, rows = (np.bincount(codes, each, len(labels)) for each in (failed, draft.table.kept))
    # Where nobody failed, a "no" is left to be read from its words.
    is_open = np.bincount(codes, _said_no(draft, column), len(labels)) * (not failed.any())
    options = [
        Option(label, meaning="never" if fails[i] else None)
        for i, label in enumerate(labels)
        if label and rows[i] >= FEWEST_CHOOSERS and not is_open[i]
    ]
    draft.take_ruling("screener", column, options)


def _may_screen(draft: Draft) -> list[Column]:
    """Return the free columns that are worded as screeners, or precede a question on buying."""
    if draft.mapping.is_list:
        return []
    table, ours = draft.table, [answers.column for answers in draft.answers.values()]
    end = max(draft.place(answers.column) for answers in draft.asked.among(*MAIN_ROLES))
    found = candidates(table, SCREENER, Strength.WORDED)
    found += [c for c in candidates(table, SCREENER, Strength.HINTED) if c in table.columns[:end]]
    used = {*ours, *draft.used}
    return [column for column in found if column not in used][:MOST_SCREENERS]


def _routed(
    draft: Draft, column: Column, is_blank: Bools, has_nothing: Bools, is_named: bool
) -> Bools:
    """Return the rows whose answer in a column is one after which nobody told of their buying."""
    table = draft.table
    if not is_blank.any():
        return is_blank
    codes, labels = table.labels(column)
    is_given = (labels != "")[codes] & table.kept
    size, empty = (
        np.bincount(codes, rows, len(labels)) for rows in (is_given, is_given & has_nothing)
    )
    is_past = (empty >= 0.95 * size)[codes] & is_given
    # Any answer about buying may do that, but to another question only a "no".
    is_on_buying = is_named or wording_of(column.heading).has("buy")
    if not is_on_buying or np.count_nonzero(size) > is_given.sum() / 5:
        is_past &= _said_no(draft, column)
    rows, others = is_past & is_blank, is_given & ~is_past
    explains_most = 2 * rows.sum() >= np.count_nonzero(is_blank & is_given) and rows.sum() >= 5
    is_plain = is_named or SCREENER.strength(column.heading) is Strength.WORDED
    return rows & bool(others.any() and (is_plain or explains_most))


def _is_about_the_same(draft: Draft, column: Column) -> bool:
    """Return whether a screener asks about the same buying as the question on how often.

    A form that requires every answer makes even those who say no pick a habit.
    """
    wording = wording_of(column.heading)
    is_plain = SCREENER.strength(column.heading) is Strength.WORDED and not wording.has("window")
    return is_plain and any(
        (ours.subject, ours.cues & DEEDS) == (wording.subject, wording.cues & DEEDS)
        for ours in (wording_of(each.column.heading) for each in draft.asked.among("how_often"))
    )


def _said_no(draft: Draft, column: Column) -> Bools:
    return guess_answers(draft.table, column, "screener").said("no", "never")
