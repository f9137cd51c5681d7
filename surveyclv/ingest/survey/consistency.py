"""Testing how one question was read against the answers to the others, before it is used."""

import math
from dataclasses import replace

import numpy as np

from surveyclv.arrays import Bools, Ints
from surveyclv.data.customers import Customers
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.roles.catalogue import QUESTIONS
from surveyclv.ingest.survey.asked import Asked
from surveyclv.ingest.survey.stated_dates import StatedDates
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import quote
from surveyclv.ingest.totals import are_totals
from surveyclv.units import LONGEST_SPAN

MOST_CONTRADICTED = 1 / 3
"""Beyond this share of a question's answers, it is the reading that is wrong and not memory."""
FEWEST_CONTRADICTIONS = 10
MOST_TESTED = 50_000
"""Rows, spread over the file."""


def tested(asked: Asked, dates: StatedDates) -> Asked:
    """Return what was asked, without any reading that much of the file contradicts."""
    if not asked.among("repeat", "count"):
        return asked
    rows = np.flatnonzero(asked.table.kept & ~dates.never)
    rows = rows[:: len(rows) // MOST_TESTED + 1]
    dated = Customers.of(
        first_min=dates.first.low[rows],
        first_max=np.minimum(dates.first.high[rows], LONGEST_SPAN),
        last_min=dates.last.low[rows],
        last_max=dates.last.high[rows],
    )
    if "repeat" in asked.answers:
        once = asked.said("no", Range(1, 1), to=("repeat",))[rows] & dated.is_possible
        asked = _unless_contradicted(asked, "repeat", rows[once & ~dated.may_be_one_time], once)
    if "count" in asked.answers:
        counts = Bounds(*(each[rows] for each in asked.answers["count"].bounds()))
        is_given = counts.is_known & dated.is_possible & ~dates.predates_records[rows]
        counted = replace(dated, count_min=counts.low, count_max=counts.high).take(is_given)
        asked, is_wrong = _with_fitting_period(asked, counted)
        asked = _unless_contradicted(asked, "count", rows[is_given][is_wrong], is_given)
    if "count" in asked.answers and "spend" in asked.answers:
        asked = _with_tested_spend(asked)
    return asked


def _with_fitting_period(asked: Asked, counted: Customers) -> tuple[Asked, Bools]:
    """Return the count's period that fits the dates, and the counts that contradict them still."""

    def contradictions(days: float) -> Bools:
        return ~replace(counted, counted_days=np.full(len(counted), days)).has_possible_count

    is_wrong = contradictions(asked.count_days)
    is_stated = "count" in asked.questionnaire.questions or asked.says("count", "window", "in_all")
    if is_stated or is_wrong.sum() < FEWEST_CONTRADICTIONS:
        return asked, is_wrong
    # A heading that names no period may mean either of the usual two.
    other = math.inf if math.isfinite(asked.count_days) else asked.questionnaire.count_days
    fewer = contradictions(other)
    is_better = 10 * fewer.sum() < is_wrong.sum()
    return (replace(asked, count_days=other), fewer) if is_better else (asked, is_wrong)


def _with_tested_spend(asked: Asked) -> Asked:
    """Where the wording leaves it open, a spend that rises with the count is their total."""
    spends = asked.answers["spend"]
    wording = wording_of(spends.column.heading)
    # A list's "Order value" may be the value of all their orders.
    is_open = wording.has("name") and terms_of(spends.column.heading).fits("!ratio !unit !latest")
    is_stated = wording.has("rate", "window") or (wording.has("each_time") and not is_open)
    if is_stated or "spend" in asked.questionnaire.questions:
        return asked
    is_total = are_totals(asked.answers["count"].bounds().low, spends.bounds().low)
    if is_total is None or is_total == bool(asked.spend_days):
        return asked
    return replace(asked, spend_days=asked.count_days if is_total else 0.0)


def _unless_contradicted(asked: Asked, role: str, wrong: Ints, given: Bools) -> Asked:
    count = len(wrong)
    if count < FEWEST_CONTRADICTIONS or count <= MOST_CONTRADICTED * given.sum():
        return asked
    table, answers = asked.table, asked.answers[role]
    problem = f"{count:,} of {given.sum():,} answers contradict the dates"
    if table.options.column_for(role) or role in asked.questionnaire.questions:
        raise answers.error(
            f"{problem}, so this cannot be the {role} as it is read",
            np.isin(np.arange(len(table)), wrong),
            f"Check the question, or do without it: {QUESTIONS[role].option('none')}.",
        )
    table.notes.append(f"{quote(answers.column.heading)} is not used as the {role}: {problem}.")
    del table.matched[role]
    return replace(asked, answers={r: each for r, each in asked.answers.items() if r != role})
