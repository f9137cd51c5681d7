"""Whether a table is a survey."""

from dataclasses import replace

from surveyclv.errors import InputError
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.survey.asked import Asked
from surveyclv.ingest.survey.hints import TELLING_ROLES, has_question, unbacked
from surveyclv.ingest.survey.questions import find_questions, questionnaire_for
from surveyclv.ingest.table import Table


def is_plainly_survey(table: Table, options: ReadOptions) -> bool:
    """Return whether the options name our questions, or the headings put them as questions."""
    if options.questionnaire or any(map(options.column_for, (*TELLING_ROLES, "respondents"))):
        return True
    return _asks(table) and has_question(table, *TELLING_ROLES)


def looks_like_survey(table: Table, options: ReadOptions) -> bool:
    """Return whether the table is plainly a survey, or has both of a customer list's dates."""
    has_dates = has_question(table, "last_purchase") and has_question(table, "first_purchase")
    return has_dates or is_plainly_survey(table, options)


def may_be_survey(table: Table) -> bool:
    """Return whether a table of no recognised kind is more like a survey than any other."""
    options = table.options
    has_labels = any(column.heading != column.code for column in table.columns)
    if table.layout or has_labels or options.first_column or options.recruited or _asks(table):
        return True
    if options.unit or options.amount_column or options.date_column:
        return False
    if has_question(table, "first_purchase", "count") and not table.named("recency", "t_x"):
        return True
    return unbacked(table, "how_often", by_values=True) is not None


def tried(table: Table) -> Asked:
    """Return a table's questions, and leave its account as it was."""
    trial = replace(table, matched={}, notes=[], left_out=[])
    trial.kept = table.kept
    return find_questions(trial, questionnaire_for(trial))


def holds_answers(table: Table) -> bool:
    """Return whether a sheet has people's answers in words, and not codes for them or a tally."""
    try:
        found = tried(table).among(*TELLING_ROLES)
    except InputError:
        return False
    return any(a.is_readable and len(a.labels) < a.answered for a in found[:1])


def _asks(table: Table) -> bool:
    return any("?" in column.heading for column in table.questions)
