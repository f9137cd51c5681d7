"""Which column answers which of our questions, and the periods that they cover."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from surveyclv.errors import InputError
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.answers.wording import count_period, spend_period, wording_of
from surveyclv.ingest.options import column_option
from surveyclv.ingest.rfm import score_columns
from surveyclv.ingest.roles.catalogue import QUESTIONS
from surveyclv.ingest.roles.finding import Match, candidates, find, untwinned
from surveyclv.ingest.roles.role import Strength
from surveyclv.ingest.survey.asked import ONCE, Asked
from surveyclv.ingest.survey.by_values import find_by_values
from surveyclv.ingest.survey.doubts import note_doubts, note_unused
from surveyclv.ingest.survey.hints import (
    TELLING_ROLES,
    Context,
    Mismatch,
    mismatch,
    unbacked,
)
from surveyclv.ingest.survey.scope import parts
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.terms import terms_of
from surveyclv.ingest.text import name_key, quote
from surveyclv.options import option
from surveyclv.questionnaire import Question, Questionnaire, load
from surveyclv.questionnaire.definition import MAIN_ROLES, TIME_ROLES, exported_name

MOST_NOT_APPLICABLE = 0.25
_WHAT_TO_ASK = (
    'Ask "When did you last buy?" or "How often do you buy?", and with either, "When did you first '
    'buy?". `surveyclv questionnaire` lists ready-made surveys.'
)


def questionnaire_for(table: Table) -> Questionnaire:
    """The questionnaire given, if any. The columns that it names for `id` and `weight` apply."""
    if table.options.questionnaire is None:
        return Questionnaire({})
    questionnaire = load(table.options.questionnaire)
    for role in questionnaire.questions.keys() & {"id", "weight"}:
        question = questionnaire.questions[role]
        name = table.options.column_for(role) or question.column or question.text or role
        table.options = replace(table.options, **{column_option(role): name})  # type: ignore[arg-type]
    return questionnaire


def columns_asking(table: Table, name: str, question: Question | None) -> list[Column]:
    """Return the columns that a questionnaire's question points to."""
    if question is None:
        return []
    if question.column:
        if found := table.called(question.column):
            return found
        raise table.error(
            f"the questionnaire's question {name} is in a column {quote(question.column)}, "
            f"and there is none. {table.list_columns()}"
        )
    keys = {name_key(name), name_key(exported_name(name))}
    named = [column for column in table.questions if keys & column.keys]
    return named or [
        column
        for column in table.questions
        if question.is_worded(column.heading) or question.is_worded(untwinned(column.heading))
    ]


def find_questions(table: Table, questionnaire: Questionnaire) -> Asked:
    """Return the answers to our questions. Those that must be read may yet be unreadable."""
    questions, context = questionnaire.questions, Context.of(table)
    matches: dict[str, Match[Answers]] = {}
    set_aside: list[Column] = []
    named = {name: _named(table, name, questions.get(name)) for name in QUESTIONS}
    if scores := score_columns(table):
        listed = ", ".join(quote(column.heading) for column in scores)
        table.notes.append(f"{listed} look like scores, and are not used.")
    for name, role in QUESTIONS.items():
        question = questions.get(name)
        taken = [each.column for each in matches.values() if not each.reading.objection]
        main = matches.get("last_purchase") or matches.get("how_often")
        partial_ones = parts(table, name, main.column) if main else {}
        match = find(
            table,
            replace(role, read=partial(role.read, question=question, coded=_is_coded(matches))),  # type: ignore[call-arg]
            named=named[name],
            taken=[
                *taken,
                *partial_ones,
                *scores,
                *(column for columns in named.values() for column in columns),
            ],
            is_backed=partial(context.backs, name),
            subject={stem for column in taken for stem in wording_of(column.heading).subject},
        )
        if agreeing := match and _in_agreement(table, name, match, matches):
            matches[name] = agreeing
        elif partial_ones and match is None and table.options.column_for(name) is None:
            column, reason = next(iter(partial_ones.items()))
            set_aside.append(column)
            note_unused(table, name, column, reason)
        elif question and table.options.column_for(name) is None:
            table.notes.append(f"The questionnaire's {name} question is not in the file.")

    unworded = find_by_values(table, matches)
    matches |= unworded
    answers = _kept(table, questionnaire, matches)
    if len({each.column for each in answers.values()}) < len(answers):
        raise table.error("one column cannot be the answer to two of the questions")
    if not answers.keys() & set(TELLING_ROLES):
        raise _nothing_to_go_on(table, answers)
    note_doubts(table, matches, set_aside)
    if "last_purchase" in answers:
        answers["last_purchase"] = _doubting_not_applicable(answers)
    count_days, spend_days = questionnaire.count_days, questionnaire.spend_days
    if "count" in answers and "count" not in questions:
        count_days = math.inf if "count" in unworded else _count_days(answers["count"])
    if "spend" in answers and spend_days is None and answers["spend"].is_readable:
        spend_days = _spend_days(answers["spend"], questions.get("spend"))
    return Asked(table, questionnaire, answers, count_days, spend_days or 0.0)


def _named(table: Table, name: str, question: Question | None) -> list[Column]:
    """Return the columns that an option, the questionnaire or its own name gives to a role."""
    if wanted := table.options.column_for(name):
        return table.called(wanted)
    return columns_asking(table, name, question) or candidates(
        table, QUESTIONS[name], Strength.NAMED
    )


def _in_agreement(
    table: Table, name: str, match: Match[Answers], earlier: dict[str, Match[Answers]]
) -> Match[Answers] | None:
    """Return a match unless its subject is not the main question's. If in doubt, it is a hint."""
    main = next((each for each in earlier.values() if not each.reading.objection), None)
    if main is None or match.strength is Strength.NAMED or match.reading.objection:
        return match
    found = mismatch(match.column, name, main.column, table)
    if found is None or found is Mismatch.DOUBTFUL:
        return replace(match, strength=Strength.HINTED) if found else match
    del table.matched[name]
    note_unused(table, name, match.column, "it seems to be about something else")
    return None


def _is_coded(matches: dict[str, Match[Answers]]) -> bool:
    """Return whether the file holds options' numbers, to judge by its main questions."""
    return any(
        match.reading.values.is_coded and (role in TIME_ROLES or not match.reading.objection)
        for role, match in matches.items()
        if role in (*TIME_ROLES, "how_often")
    )


def _kept(
    table: Table, questionnaire: Questionnaire, matches: dict[str, Match[Answers]]
) -> dict[str, Answers]:
    """Return the answers that are used or must be corrected, with a note on each of the others."""
    used = {role: match for role, match in matches.items() if not match.reading.objection}
    has_enough = bool(used.keys() & set(TELLING_ROLES))
    answers, seen = {}, {match.column for match in used.values()}
    for role, match in matches.items():
        found, question = match.reading.values, questionnaire.questions.get(role)
        if role not in used and match.column in seen:
            continue
        seen.add(match.column)
        # In format 1, a question called how_often could only leave respondents out.
        may_lapse = role == "how_often" and (
            found.is_vague or bool(question and question.leaves_out)
        )
        is_needed = (
            (match.strength is Strength.NAMED and not may_lapse)
            or (
                role in TIME_ROLES
                and "last_purchase" in matches
                and match.strength > Strength.HINTED
            )
            or (role in TELLING_ROLES and not has_enough)
            or (found.is_coded and _is_coded(matches))
        )
        if role in used or is_needed:
            answers[role] = found
            table.matched[role] = match.column.heading
        else:
            table.matched.pop(role, None)
            table.notes.append(
                f"{quote(match.column.heading)} is not used as the {QUESTIONS[role].title}: "
                f"{match.reading.objection}."
            )
    return {role: answers[role] for role in (*MAIN_ROLES, "repeat", "spend") if role in answers}


def _nothing_to_go_on(table: Table, answers: dict[str, Answers]) -> InputError:
    for name in TELLING_ROLES:
        if table.options.column_for(name) is None and (
            column := unbacked(table, name, by_values=True)
        ):
            return table.error(
                f"{quote(column.heading)} may not be about buying. If it is, give "
                f"{QUESTIONS[name].option(table.columns.index(column) + 1)}. If not, this survey "
                f"has none of the questions that are needed. {_WHAT_TO_ASK}"
            )
    only = "says only how long people have been customers" if "first_purchase" in answers else ""
    return table.error(
        f"this survey {only or 'has none of the questions that are needed'}. {_WHAT_TO_ASK} If it "
        f"does ask one, give its name or number with {option('last_column')}, "
        f"{option('how_often_column')} or {option('count_column')}. {table.list_columns()}"
    )


def _doubting_not_applicable(answers: dict[str, Answers]) -> Answers:
    """Return the last purchases, with "not applicable" unread if many who did buy say it."""
    lasts = answers["last_purchase"]
    places = [i for i, label in enumerate(lasts.labels) if label.claim == "blank" and label.text]
    if not places:
        return lasts
    rows = np.isin(lasts.codes, [i for i in places if not lasts.labels[i].is_fixed])
    if "first_purchase" in answers:
        rows &= ~answers["first_purchase"].said("blank", "never", *ONCE)
    if "repeat" in answers:
        rows &= ~answers["repeat"].said("no")
    if np.count_nonzero(rows) <= max(3, MOST_NOT_APPLICABLE * lasts.answered):
        return lasts
    return lasts.with_unread(
        places, "so many say it that it matters whether they bought only once, never or long ago"
    )


def _count_days(answers: Answers) -> float:
    """Return the count's period. A column with no wording counts the last 12 months."""
    heading = answers.column.heading
    if (days := count_period(heading)) is None:
        raise _unclear_period(answers)
    is_worded = QUESTIONS["count"].strength(heading) or wording_of(heading).has("in_all")
    return days if is_worded or math.isfinite(days) else Questionnaire.count_days


def _spend_days(answers: Answers, question: Question | None) -> float:
    """Return the spend's period, from the question or from labels such as "$20-50 a month"."""
    worded = question.text if question and question.text else answers.column.heading
    stated = {wording_of(answers.labels[i].text).rate for i in list(answers.rungs)[:20]} - {None}
    days = stated.pop() if len(stated) == 1 else spend_period(worded)
    if days is None or stated:
        raise _unclear_period(answers)
    # A customer's "Revenue" or "Sales" is that of all their purchases.
    is_total = terms_of(worded).fits("revenue|sales bare !ratio !unit !order !transaction")
    return math.inf if is_total and not days else days


def _unclear_period(answers: Answers) -> InputError:
    return answers.error(
        f"cannot tell what period this {answers.role} covers. "
        f"Give it in a {option('questionnaire')} file, "
        f'with the lines: format = 2, [questions.{answers.role}] and period = "12m".'
    )
