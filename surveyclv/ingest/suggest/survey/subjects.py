"""Whether a question is about what the rest of the survey is, and about all of it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from surveyclv.ingest.answers.vocabulary import fold
from surveyclv.ingest.apply.survey.asked import TELLING_ROLES
from surveyclv.ingest.suggest.parse import STEM
from surveyclv.ingest.suggest.roles import values
from surveyclv.ingest.suggest.roles.catalogue import QUESTIONS
from surveyclv.ingest.suggest.roles.finding import candidates, topic_of
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.terms import terms_of
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.questionnaire.definition import TIME_ROLES

ASKING = ("when", "how_long", "often", "frequency", "how_many", "purchases", "spend")
"""The cues with which the questions on buying ask."""
MEASURES = ("how_often", "count", "spend")
"""The questions whose answers a few more words can halve or double."""


def asks_questions(table: Table) -> bool:
    """Return whether any heading has a question mark, as a list's would not."""
    return any("?" in column.heading for column in table.questions)


def has_question(table: Table, *roles: str) -> bool:
    """Return whether a heading plainly asks one of these questions."""
    return any(candidates(table, QUESTIONS[r], Strength.NAMED, Strength.WORDED) for r in roles)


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
        # Two questions about one unknown thing bear each other out.
        subjects |= {stem for stem, roles in hinted.items() if roles > 1}
        is_on_buying = has_question(table, "first_purchase", "spend")
        return cls(frozenset(subjects), is_on_buying and not has_question(table, *TELLING_ROLES))

    def backs(self, role: str, column: Column) -> bool:
        """Return whether the rest of the survey bears out a heading that only hints at a role."""
        wording = wording_of(column.heading)
        is_on_subject = wording.subject <= self.subjects
        if not wording.has(*ASKING):
            if role == "spend":  # Its answers must look like money.
                return is_on_subject
            is_likely = wording.fits("buy !ever") or (is_on_subject and wording.has("bare", "name"))
            return is_likely and values.is_ladder(column)
        is_needed = self.lacks_a_pace and wording.fits("name frequency")
        return is_on_subject or is_needed or wording.has("us") or wording.fits("name buy")


def agreement(column: Column, role: str, main: Column, table: Table) -> Strength:
    """Return how surely a question has the subject of the survey's `main` one.

    That is WORDED if it has, HINTED if it may have, and NONE if it is about something else.
    """
    ours, theirs = wording_of(main.heading), wording_of(column.heading)
    if theirs.has("elsewhere") and not ours.has("elsewhere"):
        return Strength.NONE
    if theirs.fits("supposed hypothetical") or (theirs.has("hearsay") and not ours.has("hearsay")):
        return Strength.NONE
    if theirs.sellers and not (theirs.has("us") or theirs.subject & ours.subject):
        if ours.sellers:
            return Strength.NONE
        # Beside "from us", the name in "spend at Zenith" may be the business's own or a rival's.
        if ours.has("us") and role not in TIME_ROLES:
            return Strength.HINTED if topic_of(table) in theirs.subject else Strength.NONE
    if not theirs.subject or theirs.has("us") or theirs.subject & {*ours.subject, topic_of(table)}:
        return Strength.WORDED
    # Beside a question on buying, "How long have you used a smartphone?" is about something else.
    if ours.has("purchase", "visit") and theirs.fits(
        "use !purchase|visit|person|channel|plain|spend"
    ):
        return Strength.NONE
    if not ours.subject and (theirs.has("plain") or not ours.has("us")):
        may_be_rival = role == "spend" and ours.has("us")
        return Strength.WORDED if theirs.has("plain") and not may_be_rival else Strength.HINTED
    # "Shop at Acme" and "shop at Zenith" differ. "Join Acme" and "visit the club" may not.
    is_other = theirs.has_object and theirs.verb == ours.verb
    if role == "spend":
        is_other = theirs.fits("rate|window !buy")
    return Strength.NONE if is_other else Strength.HINTED


def narrower_questions(table: Table, name: str, main: Column) -> dict[Column, str]:
    """Return the columns that cover only a part of what the main question does, each with why."""
    if name not in MEASURES:
        return {}
    role, ours, found = QUESTIONS[name], wording_of(main.heading), {}
    for strength in (Strength.WORDED, Strength.HINTED):
        for column in candidates(table, role, strength):
            theirs = wording_of(column.heading)
            is_pace = name != "spend" and strength is Strength.WORDED
            if phrases := [each for each in theirs.narrowing if not _is_in(each, ours.words)]:
                if role.read(table, column).is_usable:
                    found[column] = f"it is narrowed by {_as_written(phrases[:1], column)}"
            elif is_pace and theirs.has("channel") and not ours.has("channel"):
                found[column] = "it covers only one way of buying"
    return found


def words_left_over(table: Table, column: Column, others: Sequence[Column]) -> str:
    """Return, in quotes, the words of a heading that neither its role nor the `others` explain."""
    wording = wording_of(column.heading)
    main, *rest = (wording_of(other.heading) for other in others)
    shared = {topic_of(table) or "", *(word[:STEM] for word in main.words)}
    shared.update(*(each.subject for each in rest))
    if wording.sellers and wording.has("plain"):  # A shop's name has a test of its own.
        shared |= wording.subject
    left = [word for word in wording.leftover if word[:STEM] not in shared]
    if wording.has("name"):  # A list's headings are in the terms of its records.
        left = [word for word in left if not terms_of(word).fits("bare !place !product !trait")]
    return _as_written(left, column)


def _is_in(phrase: str, words: tuple[str, ...]) -> bool:
    return phrase.split()[-1] in words


def _as_written(phrases: Iterable[str], column: Column) -> str:
    """Return folded phrases in quotes, with the capitals and accents of the heading."""
    written = {fold(word): word for word in re.findall(r"[^\W\d_]+", column.heading)}
    spelled = (" ".join(written.get(word, word) for word in each.split()) for each in phrases)
    return ", ".join(map(quote, dict.fromkeys(spelled)))
