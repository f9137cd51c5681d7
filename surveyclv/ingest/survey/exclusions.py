"""Respondents whom an answer rules out, as those recruited at the till are."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from surveyclv.ingest.answers.wording import is_at_purchase, role_of
from surveyclv.ingest.survey.questions import columns_asking
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.questionnaire import SHIPPED, Option, Question, Questionnaire, load

AT_PURCHASE = "recruited while buying"
MOST_WAYS = 2_000
"""Distinct answers on how respondents came to the survey that are read, commonest first."""


def leave_out_recruits(table: Table, questionnaire: Questionnaire) -> Question | None:
    """Leave out those who came to the survey by buying. Returns the question as it was applied."""
    question = questionnaire.questions.get("source")
    worded = [column for column in table.questions if role_of(column.heading) == "source"]
    columns = columns_asking(table, "source", question) if question or not worded else []
    column = next(iter(columns or worded), None)
    if column is None:
        if question:
            table.notes.append(
                "The file does not say how respondents came to the survey, so any who were "
                "recruited while buying are still in."
            )
        return None
    # In a customer list, a column that is only called "source" is where customers came from.
    reads_words = column in worded
    codes, labels = table.labels(column)
    common = labels[np.argsort(-np.bincount(codes))[:MOST_WAYS]]
    asked = question or _shipped_source()
    guessed = [
        Option(label, leave_out=AT_PURCHASE)
        for label in common
        if reads_words and not asked.option_for(label) and is_at_purchase(label)
    ]
    asked = replace(asked, column=column.code, options=(*asked.options, *guessed))
    if not (question or reads_words or any(map(asked.option_for, common))):
        return None
    if not guessed and not any(map(asked.option_for, common)) and _are_codes(common):
        table.notes.append(
            f"{quote(column.heading)} holds codes, so any respondents who were recruited while "
            "buying are still in. Mark those codes with leave_out in a questionnaire file."
        )
    table.matched["source"] = column.heading
    _leave_out(table, column, asked)
    return asked


def _are_codes(labels: np.ndarray) -> bool:
    return all(len(label) < 5 for label in labels) and any(labels)


def leave_out_excluded(
    table: Table, questionnaire: Questionnaire, name: str, column: Column
) -> None:
    """Apply the exclusions of a question whose column is known."""
    question = questionnaire.questions.get(name)
    if question and question.leaves_out:
        _leave_out(table, column, question)


def leave_out_screened(
    table: Table, questionnaire: Questionnaire, roles: Callable[[str], bool]
) -> None:
    """Apply the questions that are there only to leave respondents out."""
    for name, question in questionnaire.questions.items():
        if roles(name) or not question.leaves_out:
            continue
        columns = columns_asking(table, name, question)
        if len(columns) != 1:
            raise table.error(
                f"the questionnaire's question {name} matches {len(columns) or 'no'} columns. "
                f'Give it a line: column = "its heading". {table.list_columns()}'
            )
        labels = table.labels(columns[0]).values
        if question.leave_out_others is None and _is_unmatched(question, labels):
            raise table.error(f"no answer is among the options of the question {name}", columns[0])
        table.matched[name] = columns[0].heading
        _leave_out(table, columns[0], question)


def _is_unmatched(question: Question, labels: np.ndarray) -> bool:
    """Whether a question lists answers to keep, and the file has other answers altogether."""
    lists_all = any(not option.leave_out for option in question.options)
    return lists_all and any(labels) and not any(map(question.option_for, labels))


def _leave_out(table: Table, column: Column, question: Question) -> None:
    def reason(label: str) -> str:
        option = question.option_for(label)
        return (option.leave_out if option else label and question.leave_out_others) or ""

    codes, labels = table.labels(column)
    reasons = np.array(list(map(reason, labels)), object)
    for why in sorted(set(reasons) - {""}):
        table.leave_out((reasons == why)[codes], why)


@cache
def _shipped_source() -> Question:
    """Every way of coming to the survey that a shipped questionnaire offers."""
    questions = (load(name).questions["source"] for name in SHIPPED)
    options = {o.label: replace(o, code=None) for question in questions for o in question.options}
    return Question(options=tuple(options.values()))
