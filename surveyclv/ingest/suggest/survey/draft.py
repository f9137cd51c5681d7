"""A survey's mapping while it is being suggested."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from surveyclv import questionnaire
from surveyclv.ingest.answers.column import Answers
from surveyclv.ingest.apply.survey.asked import Asked
from surveyclv.ingest.apply.survey.samples import at_rows
from surveyclv.ingest.mapping.base import names_in
from surveyclv.ingest.mapping.questions import Choice, Key, Question
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.options import NO_COLUMN, column_option
from surveyclv.ingest.suggest.choices import column_choice
from surveyclv.ingest.suggest.roles.finding import Match, untwinned
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import name_key, quote
from surveyclv.questionnaire import Option, Questionnaire, load
from surveyclv.questionnaire.definition import exported_name, plain

Grid: TypeAlias = dict[str, Column]
"""One question's column for each brand."""
FEWEST_CHOOSERS = 3
"""An answer that fewer gave may be free text, which a mapping does not repeat."""
MOST_JUDGED = 50_000
"""The rows on which a reading is judged."""


@dataclass(eq=False)
class Draft:
    """What is known of a survey so far, and the mapping that records it."""

    whole: Table
    table: Table
    """The rows that are judged. Each column has the place of one in the `whole`."""
    given: Questionnaire
    """The user's questionnaire, which is empty if they gave none."""
    mapping: SurveyMapping
    answers: dict[str, Answers] = field(default_factory=dict)
    matches: dict[str, Match[Answers]] = field(default_factory=dict)
    """How the column of each of the `answers` was found."""
    shown_days: dict[str, float] = field(default_factory=dict)
    """The period of any role that was found by its values, which show that too."""
    grids: dict[int, Grid] = field(default_factory=dict)
    """For the place of each brand's column, its grid. That column pools all brands' answers."""
    ticks: set[int] = field(default_factory=set)
    """The places of the columns in which ticked brands have become a yes or a no."""

    @classmethod
    def of(cls, table: Table) -> Draft:
        whole, source = table.draft(), table.options.questionnaire
        given = Questionnaire({}) if source is None else load(source)
        for role in given.questions.keys() & {"id", "weight"}:
            question = given.questions[role]
            name = whole.options.column_for(role) or question.column or question.text or role
            whole.options = replace(whole.options, **{column_option(role): name})  # type: ignore[arg-type]
        mapping = SurveyMapping(kind="survey").overridden_by(whole.options)
        return cls(whole, whole, given, replace(mapping, columns={}))

    @property
    def asked(self) -> Asked:
        return Asked(self.table, self.mapping, self.answers)

    @property
    def used(self) -> set[Column]:
        """The columns that have a role so far."""
        return {column for name in self.mapping.used for column in self.table.called(name)}

    def enter(self, **entries: Any) -> None:
        self.mapping = replace(self.mapping, **entries)

    def note(self, *notes: str) -> None:
        self.enter(notes=(*self.mapping.notes, *notes))

    def asks(self, key: Key) -> bool:
        return any(question.key == key for question in self.mapping.questions)

    def ask(self, key: Key, text: str, choices: Iterable[Choice] = ()) -> None:
        if not self.asks(key):
            self.enter(questions=(*self.mapping.questions, Question(key, text, tuple(choices))))

    def place(self, column: Column) -> int:
        """Return a column's place from 0. One joined from several has that of the first."""
        columns = self.table.columns
        if column in columns:
            return columns.index(column)
        return [each.code for each in columns].index(column.code)

    def names(self, column: Column) -> list[str]:
        """Return the name in the mapping of a column, or of each in its grid."""
        place = self.place(column)
        originals = self.grids.get(place, {"": self.whole.columns[place]})
        return list(map(self.whole.name_of, originals.values()))

    def take(self, role: str, *columns: Column) -> None:
        """Give a role to some columns, besides any that have it."""

        def added(own: dict[str, Any], column: Column) -> dict[str, Any]:
            names = (*names_in(own.get(role, ())), self.whole.name_of(column))
            return own | {role: names if len(names) > 1 else names[0]}

        shared, brands = self.mapping.columns, dict(self.mapping.brands)
        for place in map(self.place, columns):
            if grid := self.grids.get(place):
                brands |= {b: added(brands[b], column) for b, column in grid.items()}
            else:
                shared = added(shared, self.whole.columns[place])
        self.enter(columns=shared, brands=brands)

    def drop(self, role: str) -> None:
        """Take a question on buying out of the mapping again."""

        def rest(entries: Any) -> Any:
            return {name: each for name, each in entries.items() if name != role}

        self.answers, mapping = rest(self.answers), self.mapping
        self.enter(
            questions=tuple(
                each for each in mapping.questions if each.key[:2] != ("answers", role)
            ),
            columns=rest(mapping.columns),
            brands={brand: rest(own) for brand, own in mapping.brands.items()},
            answers=replace(mapping.answers, questions=rest(mapping.answers.questions)),
        )

    def take_ruling(
        self,
        role: str,
        column: Column,
        options: Iterable[Option],
        leave_out_others: str | None = None,
    ) -> None:
        """Give a column a role by which answers rule respondents out, and enter its options."""
        distinct = {plain(option.label): option for option in options}
        question = questionnaire.Question(
            options=tuple(distinct.values()), leave_out_others=leave_out_others
        )
        self.take(role, column)
        for name in self.names(column):
            self.mapping = self.mapping.with_question(name, question)

    def choice(self, role: str, column: Column | None, effect: str) -> Choice:
        """Return the answer that gives a role to a column, or to none."""
        if column is None:
            return column_choice(role, NO_COLUMN, effect)
        # A question's number is easier to type than its heading.
        place = self.place(column)
        choice = column_choice(role, str(place + 1), effect)
        return choice._replace(entry=self.whole.name_of(self.whole.columns[place]))

    def named(self, role: str) -> list[Column] | None:
        """Return the user's columns for a role, which is [] for "none" and None if unsaid."""
        if (wanted := self.table.options.column_for(role)) is None:
            return None
        return [] if wanted == NO_COLUMN else [self.mapping.column_in(self.table, role, wanted)]

    def columns_asking(self, name: str) -> list[Column]:
        """Return the columns that the questionnaire's question of this name points to."""
        table, question = self.table, self.given.questions.get(name)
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
        return [column for column in table.questions if keys & column.keys] or [
            column
            for column in table.questions
            if question.is_worded(column.heading) or question.is_worded(untwinned(column.heading))
        ]


def thinned(table: Table, most: int = MOST_JUDGED) -> Table:
    """Return the table or, if it is long, a fixed random choice of its rows."""
    if len(table) <= most:
        return table
    return at_rows(table, np.sort(np.random.default_rng(0).choice(len(table), most, replace=False)))
