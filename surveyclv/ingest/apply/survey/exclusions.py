"""Respondents who are left out: those whom an answer rules out, and those who do not buy."""

import math
import re
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.answer import Band
from surveyclv.data.customers import Recruited
from surveyclv.ingest.answers.labels import claims_of
from surveyclv.ingest.answers.ranges import Range
from surveyclv.ingest.apply.survey.asked import Asked, columns_for, ruling_on
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.questionnaire import Question
from surveyclv.questionnaire.definition import ANSWER_ROLES, MAIN_ROLES, TIME_ROLES, plain

TICKS = frozenset({"1", "x", "true", "yes", "selected", "checked"})
"""What platforms write in a ticked box, if not the brand's name."""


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
    """Leave out and return the rows that are no customers, or None if nobody could say so."""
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


@dataclass(frozen=True, eq=False)
class Screening:
    """The outcome of the questions that routed those who do not buy past the rest."""

    failed: Bools
    """Who said that they do not buy."""
    passed: Bools

    def rebalanced(self, weight: Floats, has_answered: Bools) -> Floats:
        """Return weights that keep the ratio of non-buyers to buyers as it was at the screener.

        Some who passed are not asked, or give up, and leaving them out would understate buyers.
        """
        if not (self.failed.any() and (self.passed & has_answered).any()):
            return weight
        share = weight[self.passed & has_answered].sum() / weight[self.passed].sum()
        return np.where(self.failed, share * weight, weight)


def screening_of(asked: Asked, dates: StatedDates, brand: str) -> Screening:
    """Return who failed a screener. Whoever gives a last purchase all the same has not."""
    table, mapping = asked.table, asked.mapping
    failed, passed = np.zeros(len(table), bool), table.kept
    for role in ("screener", "ticks"):
        for column in columns_for(table, mapping, role):
            question, is_given = ruling_on(table, mapping, column), column.is_filled
            if role == "ticks":
                # Unless "None of these" is on offer, ticking nothing says just that.
                is_given = is_given | (not question.options)
                says_no = is_given & ~has_ticked(table, column, brand)
            else:
                says_no = _says_no(table, column, question)
            rows = says_no & ~dates.last.is_known & table.kept & ~failed
            failed, passed = failed | rows, passed & is_given & ~rows
            if rows.any():
                table.notes.append(
                    f"Those ruled out by {quote(column.heading)} ({rows.sum():,}) are counted as "
                    "not having bought."
                )
    return Screening(failed, passed)


def has_ticked(table: Table, column: Column, brand: str) -> Bools:
    """Return the rows whose cell is a tick, or a list that has the brand in it."""
    codes, labels = table.labels(column)
    return np.array([plain(x) in TICKS or lists_brand(x, brand) for x in labels])[codes]


def lists_brand(cell: str, brand: str) -> bool:
    item = rf"(?:^|[,;|] ?){re.escape(plain(brand))}(?:$| ?[,;|])"
    return bool(brand and re.search(item, plain(cell)))


def _says_no(table: Table, column: Column, question: Question) -> Bools:
    def is_no(label: str) -> bool:
        if option := question.option_for(label):
            return option.meaning == "never"
        return claims_of([label], "screener", None)[0] in ("no", "never")

    codes, labels = table.labels(column)
    return np.array(list(map(is_no, labels)))[codes]
