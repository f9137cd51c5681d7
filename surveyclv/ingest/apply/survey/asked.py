"""What a survey asked, the answers, and who could have given them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.answer import Recruitment, volunteering
from surveyclv.data.customers import Recruited
from surveyclv.ingest.answers.column import Answers, joined
from surveyclv.ingest.apply.survey.answers import read_answers
from surveyclv.ingest.mapping.base import names_in
from surveyclv.ingest.mapping.survey import SurveyMapping
from surveyclv.ingest.table import Column, Table
from surveyclv.questionnaire.definition import ANSWER_ROLES, MAIN_ROLES, Question, reach_of

ONCE = ("first_time", "today_only")
"""The claims of someone who has bought once."""
TELLING_ROLES = ("last_purchase", "how_often", "count")
"""The questions of which one is enough."""


def columns_for(table: Table, mapping: SurveyMapping, role: str) -> list[Column]:
    """Return a role's columns, and enter the first in the audit."""
    names = names_in(mapping.columns.get(role, ()))
    found = [mapping.column_in(table, role, name) for name in names]
    for column in reversed(found):
        table.choose("id" if role == "customer" else role, [column])
    return found


def column_for(table: Table, mapping: SurveyMapping, role: str) -> Column | None:
    """Return a role's column. Several are the branches of one question."""
    found = columns_for(table, mapping, role)
    return joined(found) if found else None


def ruling_on(table: Table, mapping: SurveyMapping, column: Column) -> Question:
    """Return what a mapping says of a screener's or an exclusion's answers, under any name."""
    names = (name for name in mapping.answers.questions if column in table.called(name))
    return mapping.question(next(names, ""))


@dataclass(frozen=True, eq=False)
class Asked:
    """A sample's answers to the questions on buying."""

    table: Table
    mapping: SurveyMapping
    answers: dict[str, Answers]
    """For each role that the survey has, readable or not."""

    @classmethod
    def read(cls, table: Table, mapping: SurveyMapping) -> "Asked":
        found = {r: c for r in ANSWER_ROLES if (c := column_for(table, mapping, r))}
        if not found.keys() & {*TELLING_ROLES}:
            raise table.error(f"no column has one of the roles {', '.join(TELLING_ROLES)}.")
        if len(set(found.values())) < len(found):
            raise table.error("one column cannot be the answer to two of the questions")
        answers = {
            role: read_answers(
                table, column, role, mapping.question(role), role in mapping.whole_months
            )
            for role, column in found.items()
        }
        return cls(table, mapping, answers)

    @property
    def count_days(self) -> float:
        return self.mapping.answers.count_days

    @property
    def spend_days(self) -> float:
        return self.mapping.answers.spend_days or 0.0

    def among(self, *roles: str) -> list[Answers]:
        """Return the answers to each of these questions that was asked."""
        return [self.answers[role] for role in roles if role in self.answers]

    def said(self, *claims: object, to: tuple[str, ...] = MAIN_ROLES) -> Bools:
        """Return the rows that make one of the claims in answer to any of these questions."""
        rows = np.zeros(len(self.table), bool)
        for answers in self.among(*to):
            rows |= answers.said(*claims)
        return rows

    def skipped(self, *roles: str) -> Bools:
        """Return the rows with no answer that can be read to any of these questions."""
        return np.logical_and.reduce([a.said("blank", None) for a in self.among(*roles)])

    @property
    def usual_recruitment(self) -> str:
        """The name of the `Recruited` of those who do not say how they came."""
        return reach_of(self.mapping.recruited, "last_purchase" in self.answers)

    @cached_property
    def recruited(self) -> Floats:
        """Each row's value of `Recruited`: by how they came to the survey, or else the usual."""
        usual = self.usual_recruitment
        # A fair or a self-chosen sample of current customers still has nobody who left.
        can_lapse = usual == "list" or (usual == "purchase" and "last_purchase" in self.answers)
        listed = Recruited.LIST if can_lapse else Recruited.CURRENT
        own = {"current": Recruited.CURRENT, "purchase": Recruited.PURCHASE}
        return self._by_way(lambda way: own.get(way or usual, listed))

    @property
    def volunteered(self) -> Floats:
        """1 for each row from a mailing list, 0 for one of a fair sample, and NaN if unsaid."""
        stated = self._by_way(volunteering)
        return np.nan_to_num(stated) if self.mapping.is_panel else stated

    def _by_way(self, fact: Callable[[Recruitment | None], float]) -> Floats:
        """Return a fact for each row, from its own way of coming or else that of the survey."""
        usual, question = self.mapping.recruited, self.mapping.question("source")
        column = column_for(self.table, self.mapping, "source")
        if column is None or not any(option.recruited for option in question.options):
            return np.broadcast_to(float(fact(usual)), len(self.table))
        codes, labels = self.table.labels(column)
        ways = [(x and x.recruited) or usual for x in map(question.option_for, labels)]
        return np.array(list(map(fact, ways)), float)[codes]

    @cached_property
    def is_buying(self) -> Bools:
        """The rows that answered as they bought."""
        return self.recruited == Recruited.PURCHASE

    def includes_today(self, role: str) -> bool:
        """Return whether an answer takes in the purchase at which it was given."""
        return not self.mapping.question(role).before_today

    @property
    def never_means_first(self) -> bool:
        """Whether "never", from someone who answered as they bought, means "never before"."""
        if any(answers.offers(*ONCE) for answers in self.among(*MAIN_ROLES)):
            return False
        if "last_purchase" in self.answers:
            return not self.includes_today("last_purchase")
        return self.usual_recruitment == "purchase"
