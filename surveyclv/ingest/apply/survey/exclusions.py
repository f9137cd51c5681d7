"""Respondents who are left out: those whom an answer rules out, and those who do not buy."""

import math

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.data.answer import Band
from surveyclv.data.customers import Recruited
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.apply.survey.asked import Asked, columns_for, ruling_on
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.table import Column, Table
from surveyclv.questionnaire import Question
from surveyclv.questionnaire.definition import ANSWER_ROLES, MAIN_ROLES, TIME_ROLES


def leave_out_marked(table: Table, mapping: SurveyMapping, *roles: str) -> None:
    """Leave out whoever gives an answer, in these roles' columns, for which the mapping says to."""
    for role in roles:
        for column in columns_for(table, mapping, role):
            is_ours = role in (*ANSWER_ROLES, "source")
            question = mapping.question(role) if is_ours else ruling_on(table, mapping, column)
            if question.leaves_out:
                leave_out_answers(table, column, question)


def leave_out_answers(table: Table, column: Column, question: Question) -> None:
    def reason(label: str) -> str:
        option = question.option_for(label)
        return (option.leave_out if option else label and question.leave_out_others) or ""

    codes, labels = table.labels(column)
    reasons = np.array(list(map(reason, labels)), object)
    for why in sorted(set(reasons) - {""}):
        table.leave_out((reasons == why)[codes], why)


def never_bought(asked: Asked, dates: StatedDates) -> Bools:
    """Return the rows that say that there was no purchase, or at the till, no earlier one."""
    has_date = dates.first.is_known | dates.last.is_known
    # From someone with a date to give, these describe the present.
    does_not_buy = asked.said("never", to=("how_often",))
    if math.isinf(asked.count_days):
        does_not_buy |= asked.said(Range(0, 0), Band(0, 0), to=("count",))
    return dates.never | asked.said("never", to=("repeat",)) | (does_not_buy & ~has_date)


def leave_out_non_customers(asked: Asked, never: Bools) -> Bools | None:
    """Leave out those who are no customers, and return them. None if nobody could say so."""
    table = asked.table
    never = never & ~(asked.is_buying & asked.never_means_first)
    table.leave_out(never, "never bought")
    has_stopped = asked.said("never", "lapsed", to=("how_often",))
    has_stopped &= asked.recruited == Recruited.CURRENT
    table.leave_out(has_stopped, "no longer a customer")
    could_deny = any(each.offers("never", "lapsed") for each in asked.among(*MAIN_ROLES, "repeat"))
    is_denied = never | has_stopped
    if asked.is_buying.all() and asked.never_means_first:
        return None
    return is_denied if could_deny or is_denied.any() else None


def leave_out_unanswered(asked: Asked, is_first_timer: Bools) -> None:
    has_last = "last_purchase" in asked.answers
    roles = TIME_ROLES if has_last else MAIN_ROLES
    about = "the first or last purchase" if has_last else "their purchases"
    asked.table.leave_out(asked.skipped(*roles) & ~is_first_timer, f"no answer on {about}")
