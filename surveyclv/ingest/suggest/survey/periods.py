"""The periods that a count and a spend cover, and whether the other answers bear them out."""

import math
from dataclasses import replace

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.data.customers import Customers
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.apply.survey.respondents import FEWEST_CONTRADICTIONS, are_too_many
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.mapping.questions import Choice
from surveyclv.ingest.mapping.survey import stated_periods
from surveyclv.ingest.suggest.roles.catalogue import QUESTIONS
from surveyclv.ingest.suggest.survey.draft import Draft
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.suggest.wording import count_period, spend_period, wording_of
from surveyclv.ingest.text import quote
from surveyclv.ingest.totals import are_totals
from surveyclv.questionnaire import Question, Questionnaire
from surveyclv.units import LONGEST_SPAN

_PERIODS = {
    "purchase": "one purchase",
    "1m": "a month's",
    "12m": "a year's",
    "all": "all since the first purchase",
}


def find_periods(draft: Draft) -> None:
    """Enter the period of the count and of the spend, as given or else as worded."""
    for role in ("count", "spend"):
        if (answers := draft.answers.get(role)) is None:
            continue
        question = draft.given.questions.get(role)
        days = _stated(draft, role)
        days = draft.shown_days.get(role) if days is None else days
        if days is None and (question or not _is_foreign(answers)):
            days = _count_days(answers) if role == "count" else _spend_days(answers, question)
        if days is not None:
            _enter(draft, role, days)
            continue
        draft.ask(
            ("answers", role, "period"),
            f"What period does {quote(answers.column.heading)} cover? Any span will do.",
            (
                Choice(span, f"{role}_period", span, effect)
                for span, effect in _PERIODS.items()
                if role == "spend" or span != "purchase"
            ),
        )


def check_against_dates(draft: Draft, dates: StatedDates) -> None:
    """Mend or drop any reading that much of the file contradicts."""
    if not draft.asked.among("repeat", "count"):
        return
    dated = Customers.of(
        first_min=dates.first.low,
        first_max=np.minimum(dates.first.high, LONGEST_SPAN),
        last_min=dates.last.low,
        last_max=dates.last.high,
    )
    is_possible = dated.is_possible & draft.table.kept & ~dates.never
    if "repeat" in draft.answers:
        once = draft.answers["repeat"].said("no") & is_possible
        _drop_if_contradicted(draft, "repeat", once & ~dated.may_be_one_time, once)
    if "count" in draft.answers:
        counts = draft.answers["count"].bounds()
        is_given = counts.is_known & is_possible & ~dates.predates_records
        counted = replace(dated, count_min=counts.low, count_max=counts.high).take(is_given)
        _drop_if_contradicted(draft, "count", _with_fitting_period(draft, counted), is_given)
    if "count" in draft.answers and "spend" in draft.answers:
        _check_spend(draft)


def _enter(draft: Draft, role: str, days: float) -> None:
    draft.enter(answers=replace(draft.mapping.answers, **{f"{role}_days": days}))  # type: ignore[arg-type]


def _stated(draft: Draft, role: str) -> float | None:
    """Return the period that an option or the questionnaire gives."""
    in_file = getattr(draft.given, f"{role}_days") if role in draft.given.questions else None
    days: float | None = stated_periods(draft.table.options).get(f"{role}_days", in_file)
    return days


def _is_foreign(answers: Answers) -> bool:
    """Return whether a heading is a whole question of which most words are unknown."""
    wording = wording_of(answers.column.heading)
    is_unworded = not (
        wording.has("name") or QUESTIONS[answers.role].strength(answers.column.heading)
    )
    return (
        is_unworded and 2 * len(wording.subject) > sum(len(word) > 2 for word in wording.words) > 2
    )


def _count_days(answers: Answers) -> float | None:
    """Return the count's period. A column with no wording counts the last 12 months."""
    heading = answers.column.heading
    days = count_period(heading)
    is_worded = QUESTIONS["count"].strength(heading) or wording_of(heading).has("in_all")
    return days if is_worded or days != math.inf else Questionnaire.count_days


def _spend_days(answers: Answers, question: Question | None) -> float | None:
    """Return the spend's period, from the question or from labels such as "$20-50 a month"."""
    worded = question.text if question and question.text else answers.column.heading
    stated = {wording_of(answers.labels[i].text).rate for i in list(answers.rungs)[:20]} - {None}
    if stated:
        return stated.pop() if len(stated) == 1 else None
    # A customer's "Revenue" or "Sales" is that of all their purchases.
    is_total = terms_of(worded).fits("revenue|sales bare !ratio !unit !order !transaction")
    days = spend_period(worded)
    return math.inf if is_total and days == 0 else days


def _with_fitting_period(draft: Draft, counted: Customers) -> Bools:
    """Enter the count's period that fits the dates, and return the rows that still do not."""

    def contradictions(days: float) -> Bools:
        return ~replace(counted, counted_days=np.full(len(counted), days)).has_possible_count

    days, heading = draft.asked.count_days, draft.answers["count"].column.heading
    is_wrong = contradictions(days)
    is_stated = _stated(draft, "count") is not None or wording_of(heading).has("window", "in_all")
    if is_stated or is_wrong.sum() < FEWEST_CONTRADICTIONS:
        return is_wrong
    # A heading that names no period may mean either of the usual two.
    other = math.inf if math.isfinite(days) else Questionnaire.count_days
    if 10 * (fewer := contradictions(other)).sum() >= is_wrong.sum():
        return is_wrong
    _enter(draft, "count", other)
    return fewer


def _check_spend(draft: Draft) -> None:
    """Enter a spend that rises with the count as their total, if its wording leaves that open."""
    asked, spends = draft.asked, draft.answers["spend"]
    heading, wording = spends.column.heading, wording_of(spends.column.heading)
    # A list's "Order value" may be the value of all their orders.
    is_open = wording.has("name") and terms_of(heading).fits("!ratio !unit !latest")
    is_stated = wording.has("rate", "window") or (wording.has("each_time") and not is_open)
    if is_stated or "spend" in draft.given.questions or draft.table.options.spend_period:
        return
    is_total = are_totals(asked.answers["count"].bounds().low, spends.bounds().low)
    if is_total is None or is_total == bool(asked.spend_days):
        return
    if "spend" in spends.column.keys:  # The manual says what this name means.
        other = Choice("", "spend_period", "all" if math.isinf(asked.count_days) else "12m")
        draft.note(
            f"{quote(heading)} is read as one purchase's, though it rises with the count. For a "
            f"total, give {other.option}."
        )
    else:
        _enter(draft, "spend", asked.count_days if is_total else 0.0)


def _drop_if_contradicted(draft: Draft, role: str, wrong: Bools, given: Bools) -> None:
    if not are_too_many(wrong, given):
        return
    answers = draft.answers[role]
    problem = f"{wrong.sum():,} of {given.sum():,} answers contradict the dates"
    if draft.named(role) or role in draft.given.questions:
        draft.ask(
            ("columns", role),
            f"{quote(answers.column.heading)} cannot be the {role} as it is read: {problem}.",
            [draft.choice(role, None, "do without it")],
        )
    else:
        draft.note(f"{quote(answers.column.heading)} is not used as the {role}: {problem}.")
        draft.drop(role)
