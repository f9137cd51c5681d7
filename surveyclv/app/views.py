"""What the worker hands back for a page to show. Nothing here needs the library's arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from surveyclv.app.fields import FIELDS, Control, Key
from surveyclv.errors import SurveyCLVError
from surveyclv.ingest.mapping.questions import OpenQuestions, Question


class Problem(NamedTuple):
    """Why something could not be done: questions to answer, or else one with no choices."""

    questions: Sequence[Question]

    @classmethod
    def of(cls, error: SurveyCLVError | str) -> Problem:
        return cls(
            error.questions if isinstance(error, OpenQuestions) else [Question((), str(error))]
        )

    @property
    def controls(self) -> list[Control]:
        """The controls that the questions name."""
        words = " ".join(question.text for question in self.questions)
        return [each for each in FIELDS.values() if f"“{each.label}”" in words]


class Grid(NamedTuple):
    """Some of a file's first rows."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    roles: Sequence[str] = ()
    """What each column is used for."""


@dataclass
class FileReading:
    """How one of the files is read."""

    name: str
    summary: str = ""
    problem: Problem | None = None
    totals: list[tuple[str, str]] = field(default_factory=list)
    grid: Grid | None = None
    columns: list[Control] = field(default_factory=list)
    groups: list[tuple[str, list[tuple[str, list[Control]]]]] = field(default_factory=list)
    """Further things to change: under each title, some lists of them with a heading."""
    notes: list[str] = field(default_factory=list)


class Reading(NamedTuple):
    """What the steps on the reading and on the business show."""

    files: dict[str, FileReading]
    """How each file is read, by its slot."""
    business: list[tuple[str, list[Control]]]
    """The questions that suit these data, under headings."""
    rarer: list[Control]

    @property
    def columns(self) -> dict[Key, str]:
        """The heading that each role has, which an answer may have named by its number."""
        return {c.key: c.guess for f in self.files.values() if not f.problem for c in f.columns}

    @property
    def is_settled(self) -> bool:
        return not any(each.problem for each in self.files.values())


class Result(NamedTuple):
    title: str
    provenance: str
    html: str
    terms: list[Control]
    downloads: list[str]


class Download(NamedTuple):
    name: str
    content: bytes


class SurveySize(NamedTuple):
    suits: str
    business: str
    needed: list[tuple[str, str]]
    notes: Sequence[str]
    questions: str
