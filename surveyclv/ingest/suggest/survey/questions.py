"""Which column answers each question on buying, and what its answers mean."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import chain

import numpy as np

from surveyclv.data.answer import Band, Habit
from surveyclv.ingest.answers.account import overlap, unreadable_error
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.apply.survey.asked import ONCE, TELLING_ROLES, column_for
from surveyclv.ingest.apply.survey.samples import MOST_SAMPLES
from surveyclv.ingest.suggest.ladders import guess_answers, question_for
from surveyclv.ingest.suggest.roles.catalogue import QUESTIONS
from surveyclv.ingest.suggest.roles.finding import Match, best_match, candidates
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.summaries.recognition import score_columns
from surveyclv.ingest.suggest.survey.by_values import find_by_values
from surveyclv.ingest.suggest.survey.doubts import note_unused, weigh_doubts, weigh_ties
from surveyclv.ingest.suggest.survey.draft import Draft
from surveyclv.ingest.suggest.survey.subjects import Context, agreement, narrower_questions
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import quote
from surveyclv.questionnaire import Option, Question
from surveyclv.questionnaire.definition import ANSWER_ROLES, TIME_ROLES, plain

MOST_NOT_APPLICABLE = 0.25


def find_questions(draft: Draft) -> None:
    """Enter the column of each question on buying, and note or ask about any in doubt."""
    matches, passed_over = match_questions(draft)
    for role, match in draft.matches.items():
        draft.take(role, *(match.branches or [match.column]))
    weigh_ties(draft)
    weigh_doubts(draft, matches, passed_over)
    if "last_purchase" in draft.answers:
        draft.answers["last_purchase"] = _doubting_not_applicable(draft.answers)


def match_questions(draft: Draft) -> tuple[dict[str, Match[Answers]], list[Column]]:
    """Give the draft the answers that are used or must be corrected.

    Return each role's match, whether used or not, and the columns that were passed over.
    """
    table, questions, context = draft.table, draft.given.questions, Context.of(draft.table)
    matches: dict[str, Match[Answers]] = {}
    if passed_over := score_columns(table):
        listed = ", ".join(quote(column.heading) for column in passed_over)
        draft.note(f"{listed} look like scores, and are not used.")
    # In a grid, a question that names no brand is about the whole category.
    shared = [c for i, c in enumerate(table.columns) if draft.grids and i not in draft.grids]
    named = {name: _named(draft, name, shared) for name in QUESTIONS}
    for name, role in QUESTIONS.items():
        question = questions.get(name)
        taken = [each.column for each in matches.values() if not each.reading.objection]
        main = matches.get("last_purchase") or matches.get("how_often")
        unfit = narrower_questions(table, name, main.column) if main else {}
        unfit |= {c: "it names no brand" for c in shared if _is_usable(draft, name, c)}
        read = partial(role.read, question=question, coded=_is_coded(matches))  # type: ignore[call-arg]
        match = best_match(
            table,
            replace(role, names=(), read=read),
            named=named[name],
            taken={*taken, *unfit, *shared, *passed_over, *chain(*named.values())},
            is_backed=partial(context.backs, name),
            subject={stem for column in taken for stem in wording_of(column.heading).subject},
        )
        if match and (agreeing := _in_agreement(draft, name, match, matches)):
            matches[name] = agreeing
        elif match:
            note_unused(draft, name, match.column, "it seems to be about something else")
            passed_over.append(match.column)
        elif unfit and draft.named(name) is None:
            note_unused(draft, name, *next(iter(unfit.items())))
            passed_over += unfit
        elif question and draft.named(name) is None:
            draft.note(f"The questionnaire's {name} question is not in the file.")

    matches |= find_by_values(draft, matches)
    draft.matches = _kept(draft, matches)
    draft.answers = {role: match.reading.values for role, match in draft.matches.items()}
    return matches, [*passed_over, *shared]


def list_answers(draft: Draft) -> None:
    """Enter the meaning of each answer, and ask about any that is not clear."""
    for role, answers in draft.answers.items():
        given, heading = draft.given.questions.get(role, Question()), answers.column.heading
        question = replace(question_for(answers, given), text=heading, column=None)
        if answers.is_readable and (waves := column_for(draft.table, draft.mapping, "wave")):
            question = _by_wave(question, answers, waves, draft.given.questions.get(role))
        draft.mapping = draft.mapping.with_question(role, question)
        if not answers.is_readable:
            error = unreadable_error(answers)
            text = str(error).replace(f"{answers.table.source}, column", "In column", 1)
            draft.ask(("answers", role, "options"), text)
        elif role in TIME_ROLES:
            usual = (i for i in answers.rungs if not answers.labels[i].is_rare)
            if pair := overlap(answers, usual, np.datetime64(date.today())):
                draft.note(f"The answers {pair} overlap. Each is read as it is worded.")


def _by_wave(pooled: Question, answers: Answers, waves: Column, given: Question | None) -> Question:
    """Return a question with each band as the waves that offer it have it, if they agree.

    A tracker's ladder may change, and one wave's rungs must not narrow another's.
    """
    meanings = defaultdict(set)
    for code in np.unique(waves.distinct.codes)[:MOST_SAMPLES]:
        wave = answers.table.draft()
        wave.kept = wave.kept & (waves.distinct.codes == code)
        own = guess_answers(wave, answers.column, answers.role, given)
        for option in question_for(own, given or Question()).options:
            meanings[plain(option.label)].add(option.meaning)

    def settled(option: Option) -> Option:
        meaning, *others = meanings[plain(option.label)] or [None]
        is_agreed = not others and option.meaning and isinstance(meaning, Band | Habit)
        return replace(option, meaning=meaning) if is_agreed else option

    return replace(pooled, options=tuple(map(settled, pooled.options)))


def _named(draft: Draft, name: str, shared: list[Column]) -> list[Column]:
    """Return the columns that an option, the questionnaire or its own name gives to a role."""
    if wanted := draft.table.options.column_for(name):
        return draft.table.called(wanted)
    by_name = candidates(draft.table, QUESTIONS[name], Strength.NAMED)
    return draft.columns_asking(name) or [column for column in by_name if column not in shared]


def _is_usable(draft: Draft, name: str, column: Column) -> bool:
    role = QUESTIONS[name]
    is_worded = name in column.keys or role.strength(column.heading) is Strength.WORDED
    return is_worded and not column.is_metadata and role.read(draft.table, column).is_usable


def _in_agreement(
    draft: Draft, name: str, match: Match[Answers], earlier: dict[str, Match[Answers]]
) -> Match[Answers] | None:
    """Return a match unless its subject is not the main question's. If in doubt, it is a hint."""
    main = next((each for each in earlier.values() if not each.reading.objection), None)
    if main is None or match.strength is Strength.NAMED or match.reading.objection:
        return match
    strength = min(match.strength, agreement(match.column, name, main.column, draft.table))
    return replace(match, strength=strength) if strength else None


def _is_coded(matches: dict[str, Match[Answers]]) -> bool:
    """Return whether the file holds options' numbers, to judge by its main questions."""
    return any(
        match.reading.values.is_coded and (role in TIME_ROLES or not match.reading.objection)
        for role, match in matches.items()
        if role in (*TIME_ROLES, "how_often")
    )


def _kept(draft: Draft, matches: dict[str, Match[Answers]]) -> dict[str, Match[Answers]]:
    """Return the matches that are used or must be corrected, with a note on each of the others."""
    used = {role: match for role, match in matches.items() if not match.reading.objection}
    has_enough = bool(used.keys() & set(TELLING_ROLES))
    kept, seen = {}, {match.column for match in used.values()}
    for role, match in matches.items():
        found, question = match.reading.values, draft.given.questions.get(role)
        if role not in used and match.column in seen and not draft.named(role):
            continue
        seen.add(match.column)
        # In format 1, a question called how_often could only leave respondents out.
        may_lapse = role == "how_often" and (
            found.is_vague or bool(question and question.leaves_out)
        )
        is_date = role in TIME_ROLES and "last_purchase" in matches
        is_needed = (
            (match.strength is Strength.NAMED and not may_lapse)
            or (is_date and match.strength > Strength.HINTED)
            or (role == "spend" and match.strength > Strength.HINTED and not found.is_readable)
            or (role in TELLING_ROLES and not has_enough)
            or (found.is_coded and _is_coded(matches))
        )
        if is_needed and is_date and not found.answered:
            raise found.error("nobody answered this. Check that it is the right column.")
        if role in used or is_needed:
            kept[role] = match
        else:
            title, objection = QUESTIONS[role].title, match.reading.objection
            draft.note(f"{quote(match.column.heading)} is not used as the {title}: {objection}.")
    return {role: kept[role] for role in ANSWER_ROLES if role in kept}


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
