"""Columns whose headings only hint at our questions, as "When did you last send money?" does."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.roles import values
from surveyclv.ingest.roles.catalogue import HOW_OFTEN, QUESTIONS
from surveyclv.ingest.roles.finding import candidates, topic_of
from surveyclv.ingest.roles.role import Strength
from surveyclv.ingest.table import Column, Table
from surveyclv.questionnaire.definition import TIME_ROLES

ASKING = ("when", "how_long", "often", "frequency", "how_many", "purchases", "spend")
"""The cues with which our questions ask."""
TELLING_ROLES = ("last_purchase", "how_often", "count")
"""The questions of which one is enough."""


def has_question(table: Table, *roles: str) -> bool:
    """Return whether a heading plainly asks one of these questions."""
    return any(
        candidates(table, QUESTIONS[role], strength)
        for role in roles
        for strength in (Strength.NAMED, Strength.WORDED)
    )


class Mismatch(Enum):
    OTHER = auto()
    """The question is about something else."""
    DOUBTFUL = auto()


@dataclass(frozen=True)
class Context:
    """What the rest of a survey's headings say that it is about."""

    subjects: frozenset[str]
    lacks_a_pace: bool
    """Whether the survey asks about buying, but plainly has no question that would be enough."""

    @classmethod
    def of(cls, table: Table) -> "Context":
        subjects, hinted = {topic_of(table) or ""}, Counter[str]()
        for role in map(QUESTIONS.__getitem__, (*TIME_ROLES, "how_often")):
            for column in candidates(table, role, Strength.WORDED):
                subjects |= wording_of(column.heading).subject
            hints = (wording_of(c.heading) for c in candidates(table, role, Strength.HINTED))
            hinted.update({stem for each in hints if each.has(*ASKING) for stem in each.subject})
        # Two of our questions about one unknown thing bear each other out.
        subjects |= {stem for stem, roles in hinted.items() if roles > 1}
        is_on_buying = has_question(table, "first_purchase", "spend")
        return cls(frozenset(subjects), is_on_buying and not has_question(table, *TELLING_ROLES))

    def backs(self, role: str, column: Column) -> bool:
        wording = wording_of(column.heading)
        is_on_subject = wording.subject <= self.subjects
        if not wording.has(*ASKING):
            if role == "spend":  # Its answers must look like money.
                return is_on_subject
            is_likely = wording.fits("buy !ever") or (is_on_subject and wording.has("bare", "name"))
            return is_likely and values.is_ladder(column)
        is_needed = self.lacks_a_pace and wording.fits("name frequency")
        return is_on_subject or is_needed or wording.has("us") or wording.fits("name buy")


def mismatch(column: Column, role: str, main: Column, table: Table) -> Mismatch | None:
    """Return how a question's subject differs from that of the survey's main one, if it does."""
    ours, theirs = wording_of(main.heading), wording_of(column.heading)
    if theirs.has("elsewhere") and not ours.has("elsewhere"):
        return Mismatch.OTHER
    if theirs.fits("supposed hypothetical") or (theirs.has("hearsay") and not ours.has("hearsay")):
        return Mismatch.OTHER
    if theirs.sellers and not (theirs.has("us") or theirs.subject & ours.subject):
        if ours.sellers:
            return Mismatch.OTHER
        # Beside "from us", the name in "spend at Zenith" may be the business's own or a rival's.
        if ours.has("us") and role not in TIME_ROLES:
            return Mismatch.DOUBTFUL if topic_of(table) in theirs.subject else Mismatch.OTHER
    if not theirs.subject or theirs.has("us") or theirs.subject & {*ours.subject, topic_of(table)}:
        return None
    # Beside a question on buying, "How long have you used a smartphone?" is about something else.
    if ours.has("purchase", "visit") and theirs.fits(
        "use !purchase|visit|person|channel|plain|spend"
    ):
        return Mismatch.OTHER
    if not ours.subject and (theirs.has("plain") or not ours.has("us")):
        may_be_rival = role == "spend" and ours.has("us")
        return None if theirs.has("plain") and not may_be_rival else Mismatch.DOUBTFUL
    # "Shop at Acme" and "shop at Zenith" differ. "Join Acme" and "visit the club" may not.
    is_other = theirs.has_object and theirs.verb == ours.verb
    if role == "spend":
        is_other = theirs.fits("rate|window !buy")
    return Mismatch.OTHER if is_other else Mismatch.DOUBTFUL


def unbacked(
    table: Table, name: str, taken: Collection[Column] = (), by_values: bool = False
) -> Column | None:
    """Return a column whose wording and values suit a role, though its subject is in doubt."""
    role = QUESTIONS[name]
    for column in candidates(table, role, Strength.HINTED)[: values.MOST_CHOICES]:
        is_ladder = by_values and role is HOW_OFTEN and values.is_ladder(column)
        may_ask = is_ladder or name == "spend" or wording_of(column.heading).has(*ASKING)
        if column not in taken and may_ask:
            reading = role.read(table, column)
            if not reading.objection and (reading.is_akin or _may_be_spend(table, name, column)):
                return column
    return None


def _may_be_spend(table: Table, name: str, column: Column) -> bool:
    return name == "spend" and values.are_like_amounts(table, column)
