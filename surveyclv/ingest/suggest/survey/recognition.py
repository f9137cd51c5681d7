"""Whether a table is a survey."""

from surveyclv.errors import InputError
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.apply.survey.asked import TELLING_ROLES
from surveyclv.ingest.options import ReadOptions
from surveyclv.ingest.suggest.survey.by_values import list_columns
from surveyclv.ingest.suggest.survey.doubts import hinted_column
from surveyclv.ingest.suggest.survey.draft import Draft, thinned
from surveyclv.ingest.suggest.survey.questions import match_questions
from surveyclv.ingest.suggest.survey.subjects import asks_questions, has_question
from surveyclv.ingest.table import Table


def is_plainly_survey(table: Table, options: ReadOptions) -> bool:
    """Return whether an option names a question on buying, or a heading asks one."""
    if options.questionnaire or any(map(options.column_for, (*TELLING_ROLES, "respondents"))):
        return True
    return asks_questions(table) and has_question(table, *TELLING_ROLES)


def looks_like_survey(table: Table, options: ReadOptions) -> bool:
    """Return whether the table is plainly a survey, or has both of a customer list's dates."""
    has_dates = has_question(table, "last_purchase") and has_question(table, "first_purchase")
    return has_dates or is_plainly_survey(table, options)


def tells_of_buying(table: Table) -> bool:
    """Return whether a heading gives the last purchase or the pace, or the values show a list."""
    return has_question(table, "last_purchase", "how_often") or "count" in list_columns(table, {})


def may_be_survey(table: Table) -> bool:
    """Return whether a table of no recognised kind is more like a survey than any other."""
    options = table.options
    has_labels = any(column.heading != column.code for column in table.columns)
    if (
        table.layout
        or has_labels
        or options.first_column
        or options.recruited
        or asks_questions(table)
    ):
        return True
    if options.unit or options.amount_column or options.date_column:
        return False
    if has_question(table, "first_purchase", "count") and not table.named("recency", "t_x"):
        return True
    return hinted_column(table, "how_often", by_values=True) is not None


def likely_answers(table: Table) -> dict[str, Answers]:
    """Return the answers on buying that a table seems to hold, if they are enough to read it."""
    try:
        draft = Draft.of(thinned(table))
        match_questions(draft)
    except InputError:
        return {}
    return draft.answers if draft.answers.keys() & set(TELLING_ROLES) else {}


def holds_answers(table: Table) -> bool:
    """Return whether a sheet has people's answers in words, and not codes for them or a tally."""
    answers = likely_answers(table)
    found = [answers[role] for role in TELLING_ROLES if role in answers]
    return any(a.is_readable and len(a.labels) < a.answered for a in found[:1])
