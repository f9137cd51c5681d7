"""Respondents whom an answer rules out, as those recruited at the till are."""

from dataclasses import replace
from functools import cache

import numpy as np

from surveyclv.ingest.answers.wording import is_at_purchase, role_of
from surveyclv.ingest.survey.questions import Asked, columns_asking
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.questionnaire import SHIPPED, Option, Question, Questionnaire, load

MOST_WAYS = 2_000
"""Distinct ways of coming to the survey that are read, commonest first."""


def leave_out_excluded(table: Table, questionnaire: Questionnaire, asked: Asked) -> None:
    if source := source_question(table, questionnaire):
        _leave_out(table, *source)
    for name, question in questionnaire.questions.items():
        if question.leaves_out and name != "source":
            found = asked.answers.get(name)
            _leave_out(table, found.column if found else _screener(table, name, question), question)


def source_question(table: Table, questionnaire: Questionnaire) -> tuple[Column, Question] | None:
    """The question on how respondents came to the survey, with the answers that were given."""
    given = questionnaire.questions.get("source")
    worded = [column for column in table.questions if role_of(column.heading) == "source"]
    named = columns_asking(table, "source", given)
    column = next(iter(named + worded if given else worded + named), None)
    if column is None:
        if given:
            _warn(table, "The file does not say how respondents came to the survey")
        return None

    codes, labels = table.labels(column)
    counts = np.bincount(codes)
    common = [i for i in np.argsort(-counts, kind="stable")[:MOST_WAYS] if labels[i]]
    question = given or _shipped_source()
    is_known = any(question.option_for(labels[i]) for i in common)
    # In a customer list, a column that is only called "source" says where customers came from.
    if not (given or is_known or column in worded):
        return None
    options = dict.fromkeys(given.options if given else ())
    for i in common:
        if option := question.option_for(labels[i]):
            options[option] = None
        elif is_at_purchase(labels[i]):
            options[Option(labels[i], leave_out="recruited while buying")] = None
        elif counts[i] > 2 and not question.leave_out_others:
            options[Option(labels[i])] = None
    if common and not is_known and all(labels[i].isdecimal() for i in common):
        _warn(table, f"{quote(column.heading)} holds codes that no questionnaire explains")
    table.matched["source"] = column.heading
    return column, replace(question, options=tuple(options))


def _warn(table: Table, cause: str) -> None:
    table.notes.append(f"{cause}, so any who were recruited while buying are still in.")


def _screener(table: Table, name: str, question: Question) -> Column:
    """The column of a question that is asked only to leave respondents out."""
    columns = columns_asking(table, name, question)
    if len(columns) != 1:
        raise table.error(
            f"the questionnaire's question {name} matches {len(columns) or 'no'} columns. "
            f'Give it a line: column = "its heading". {table.list_columns()}'
        )
    labels = list(filter(None, table.labels(columns[0]).values))
    lists_passes = any(not option.leave_out for option in question.options)
    if labels and lists_passes and not any(map(question.option_for, labels)):
        raise table.error(
            f"no answer is a label or code of the questionnaire's question {name}", columns[0]
        )
    table.matched[name] = columns[0].heading
    return columns[0]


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
