"""Suggesting the mapping of a survey or a customer list.

A `Draft` is taken through the steps, of which each other file holds one.
"""

from dataclasses import replace
from datetime import date

from surveyclv.ingest.apply.survey.asked import TELLING_ROLES, column_for
from surveyclv.ingest.apply.survey.samples import mapping_of
from surveyclv.ingest.apply.survey.stated_dates import stated_dates
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.suggest.ladders import guess_answers
from surveyclv.ingest.suggest.survey import exclusions, grids, identities, lists, periods, questions
from surveyclv.ingest.suggest.survey.counted import find_counted_rows
from surveyclv.ingest.suggest.survey.crosstabs import CountedTable
from surveyclv.ingest.suggest.survey.divisions import find_brand_rows, find_waves
from surveyclv.ingest.suggest.survey.draft import Draft, thinned
from surveyclv.ingest.suggest.survey.estimates import with_estimates
from surveyclv.ingest.suggest.survey.recruitment import (
    find_panel,
    find_recruitment,
    find_source,
    mark_previous,
)
from surveyclv.ingest.suggest.survey.screeners import find_screeners
from surveyclv.ingest.table import Table
from surveyclv.questionnaire.definition import ANSWER_ROLES


def suggest_survey(table: Table) -> SurveyMapping:
    """Return how a survey seems to be meant, with a question for each doubt that matters."""
    draft = Draft.of(table)
    draft.enter(crosstab=table.crosstab if isinstance(table, CountedTable) else None)
    _find_everything(draft)
    # What was made of a column in doubt must not be applied to whichever the user chooses.
    for role in [role for role in ANSWER_ROLES if draft.asks(("columns", role))]:
        draft.drop(role)
    return with_estimates(table, draft.mapping)


def completed(table: Table, mapping: SurveyMapping) -> SurveyMapping:
    """Return a mapping with what it leaves out worked out. A whole suggestion leaves out nothing.

    Whoever writes only a role's column then gets what naming that column would give.
    """
    explained = mapping.answers.questions
    if not (lacking := [r for r in ANSWER_ROLES if mapping.has(r) and r not in explained]):
        return with_estimates(table, mapping)
    draft = replace(Draft.of(table), given=mapping.answers, mapping=mapping)
    grids.pool_mapped_brands(draft)
    own = mapping_of(table, mapping, next(iter(mapping.brands))) if mapping.brands else mapping
    for role in ANSWER_ROLES:
        if column := column_for(draft.table, own, role):
            draft.answers[role] = guess_answers(draft.table, column, role, explained.get(role))
    _explain_answers(draft)
    mark_previous(draft)
    draft.note(*(f"The mapping has no [answers.{r}], so their words are read." for r in lacking))
    kept = {name: getattr(mapping, name) for name in mapping.as_data().keys() - {"answers"}}
    answers = replace(
        draft.mapping.answers, questions={**draft.mapping.answers.questions, **explained}
    )
    return with_estimates(table, replace(draft.mapping, **kept, answers=answers))


def _explain_answers(draft: Draft) -> None:
    questions.list_answers(draft)
    identities.find_notation(draft)
    lists.find_records(draft)
    periods.find_periods(draft)


def _find_everything(draft: Draft) -> None:
    identities.find_identities(draft)
    find_counted_rows(draft)
    find_waves(draft)
    if not find_brand_rows(draft):
        grids.find_grids(draft)
    draft.table = thinned(draft.table).draft()
    exclusions.find_checks(draft)
    identities.find_date_orders(draft)
    questions.find_questions(draft)
    _explain_answers(draft)
    if not draft.answers.keys() & set(TELLING_ROLES):
        return
    if any(answers.is_calendar or answers.dates for answers in draft.answers.values()):
        # Reading asks for the day of undated responses. Until then, today will do.
        is_dated = draft.mapping.is_list or draft.table.options.as_of
        if not (is_dated or draft.mapping.has("date")):
            draft.table.options = replace(draft.table.options, as_of=date.today())
    dates = stated_dates(draft.asked)
    periods.check_against_dates(draft, dates)
    find_source(draft, dates)
    exclusions.find_strangers(draft)
    find_recruitment(draft, dates)
    find_screeners(draft, dates)
    find_panel(draft, dates)
    lists.find_years(draft, dates)
    lists.find_cut(draft, dates)
