"""A survey's reading as a questionnaire file, for the user to correct."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from surveyclv.files import PathLike, refuse_existing, replacing
from surveyclv.ingest.mapping.survey import UNKNOWN_MEANING, SurveyMapping
from surveyclv.ingest.options import ReadOptions, Source
from surveyclv.ingest.suggest.recognition import open_input
from surveyclv.ingest.suggest.survey import suggest_survey
from surveyclv.questionnaire import Question, Questionnaire, dump, load
from surveyclv.questionnaire.definition import ANSWER_ROLES


@dataclass(frozen=True)
class Draft:
    questionnaire: Questionnaire
    unread: dict[str, list[str]]
    """For each question, the labels that were not understood."""
    is_complete: bool
    """Whether the responses can be read without corrections."""
    inputs: tuple[PathLike, ...]

    def save(self, path: PathLike) -> None:
        """Write the file. An existing one may hold corrections, and is never replaced."""
        refuse_existing(path)
        with replacing(path, self.inputs) as temporary:
            temporary.write_bytes(dump(self.questionnaire, self.unread).encode())


def draft(source: Source, **options: Any) -> Draft:
    """Return the part of a survey's mapping that a questionnaire holds: its questions and answers.

    The keywords are those of `read`. Given as its `questionnaire`, the draft reads the same.
    """
    parsed = ReadOptions.parse(**options)
    table = open_input(source, parsed)
    whole = suggest_survey(table)
    mapping = whole.for_brand(next(iter(whole.brands))) if whole.brands else whole
    replace(
        whole, questions=tuple(q for q in whole.questions if q.key[0] == "columns")
    ).require_answers(table.source)
    given = Questionnaire({}) if parsed.questionnaire is None else load(parsed.questionnaire)
    questions, unread = dict(given.questions), {}
    for role in filter(mapping.has, ("source", *ANSWER_ROLES)):
        questions[role] = _question(mapping, role, questions.get(role, Question()))
        unread[role] = [
            x.label for x in mapping.question(role).options if x.meaning == UNKNOWN_MEANING
        ]
    for role in ("id", "weight"):
        if name := parsed.column_for(role):
            questions[role] = Question(column=name)
    return Draft(
        replace(
            given,
            questions=questions,
            count_days=mapping.answers.count_days,
            spend_days=mapping.answers.spend_days or given.spend_days,
            recruited=parsed.recruited or given.recruited,
            brands=tuple(whole.brands) or given.brands,
        ),
        unread,
        not any(question.key[0] == "answers" for question in whole.questions),
        tuple(path for path in (source, parsed.questionnaire) if isinstance(path, str | Path)),
    )


def _question(mapping: SurveyMapping, role: str, given: Question) -> Question:
    question, name = mapping.question(role), mapping.columns[role]
    options = (
        replace(x, meaning=None) if x.meaning == UNKNOWN_MEANING else x for x in question.options
    )
    return replace(
        question,
        text=given.text or (question.text if question.text != name else ""),
        # A question that several branches ask is in no one column.
        column=name if isinstance(name, str) else None,
        options=tuple(options),
        before_today=given.before_today,
    )
