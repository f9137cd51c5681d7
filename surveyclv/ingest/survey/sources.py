"""The column that says how each respondent came to the survey."""

from dataclasses import dataclass, replace
from functools import cache
from typing import get_args

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.answer import Recruitment
from surveyclv.data.customers import Recruited
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.roles.catalogue import SOURCE
from surveyclv.ingest.roles.finding import MOST_CANDIDATES, candidates
from surveyclv.ingest.roles.role import Strength
from surveyclv.ingest.survey.asked import Asked
from surveyclv.ingest.survey.questions import columns_asking
from surveyclv.ingest.survey.stated_dates import StatedDates
from surveyclv.ingest.table import Column, Table
from surveyclv.ingest.text import quote
from surveyclv.questionnaire import Option, Question
from surveyclv.questionnaire.loading import shipped_sources
from surveyclv.units import WEEK

MOST_WAYS = 200
"""Distinct ways of coming to the survey that are read, commonest first."""
_FEWEST_IN_A_GROUP = 20


@dataclass(frozen=True, eq=False)
class Source:
    column: Column
    question: Question
    """The column's question, with an option for each answer that was given."""

    def recruited(self, table: Table) -> Floats | None:
        """Return each row's `Recruited`, or NaN where it does not say. None if no row does."""
        codes, labels = table.labels(self.column)
        names = [option and option.recruited for option in map(self.question.option_for, labels)]
        if not any(names):
            return None
        return np.array([Recruited[name.upper()] if name else np.nan for name in names])[codes]


def find_source(asked: Asked, dates: StatedDates | None) -> Source | None:
    """Return the column on how respondents came, whether it is found by heading or by values."""
    table, given = asked.table, asked.questionnaire.questions.get("source")
    recency = _Recency.of(asked, dates)
    worded = [*columns_asking(table, "source", given), *candidates(table, SOURCE, Strength.WORDED)]
    source = _read(table, worded[0], given, recency) if worded else None
    if source is None and not (dates and dates.is_list):
        source = _by_values(asked, recency)
    if source:
        table.matched["source"] = source.column.heading
    elif given:
        _warn(table, "The file does not say how respondents came to the survey")
    return source


@dataclass(frozen=True, eq=False)
class _Recency:
    """Who gives a last purchase, and who one so recent that they may have answered at it."""

    is_given: Bools
    is_recent: Bools

    @classmethod
    def of(cls, asked: Asked, dates: StatedDates | None) -> "_Recency | None":
        if (
            dates is None
            or "last_purchase" not in asked.answers
            or asked.is_previous("last_purchase")
        ):
            return None
        is_given = dates.last.is_known & asked.table.kept
        return cls(is_given, is_given & (dates.last.low < WEEK))

    def share(self, rows: Bools) -> float:
        given = np.count_nonzero(rows & self.is_given)
        return np.count_nonzero(rows & self.is_recent) / given if given else 1.0

    def stands_out(self, rows: Bools) -> bool:
        """Return whether these rows have all just bought, and the others have not."""
        is_large = np.count_nonzero(rows & self.is_given) >= _FEWEST_IN_A_GROUP
        return bool(is_large) and self.share(rows) >= 0.95 and self.share(~rows) < 0.6


def _read(table: Table, column: Column, given: Question | None, recency: _Recency | None) -> Source:
    """Return a column that is known to ask how respondents came."""
    codes, labels = table.labels(column)
    counts = np.bincount(codes)
    common = [i for i in np.argsort(-counts, kind="stable")[:MOST_WAYS] if labels[i]]
    question = given or _shipped_source()
    options = dict.fromkeys(given.options if given else ())
    for i in common:
        if option := question.option_for(labels[i]):
            options[option] = None
        elif _is_at_purchase(table, labels[i], codes == i, recency):
            options[Option(labels[i], recruited="purchase")] = None
        elif counts[i] > 2 and not question.leave_out_others:
            options[Option(labels[i])] = None
    is_explained = any(option.recruited or option.code for option in options)
    if common and not is_explained and all(labels[i].isdecimal() for i in common):
        _warn(table, f"{quote(column.heading)} holds codes that no questionnaire explains")
    return Source(column, replace(question, options=tuple(options)))


def _is_at_purchase(table: Table, label: str, rows: Bools, recency: _Recency | None) -> bool:
    if not wording_of(label).has("at_purchase", "on_site"):
        return recency is not None and recency.stands_out(rows)
    if recency is None or recency.share(rows) >= 0.5:
        return True
    table.notes.append(
        f"Those who came to the survey by {quote(label)} had mostly not just bought, so they are "
        "read like the others."
    )
    return False


def _by_values(asked: Asked, recency: _Recency | None) -> Source | None:
    """Return a column whose heading leaves it open, but whose values show recruitment.

    "In store" under "Source" may as well say where a customer was won, so it needs the dates' word.
    """
    table, taken = asked.table, [answers.column for answers in asked.answers.values()]
    others = [c for c in candidates(table, SOURCE, Strength.HINTED) if c not in taken]
    hinted = [c for c in others if wording_of(c.heading).fits("source name")]
    texts = [c for c in others if c not in hinted and c.cells.dtype.kind == "O"] if recency else []
    for column in [*hinted, *texts[: 10 * MOST_CANDIDATES]]:
        if (found := SOURCE.read(table, column).values) is None:
            continue
        codes, labels = found
        if any(map(_shipped_source().option_for, labels)) and column in hinted:
            return _read(table, column, None, recency)
        ways = [
            Option(label, recruited="purchase")
            for i, label in enumerate(labels[:MOST_WAYS])
            if label and _is_evident(label, codes == i, recency, column in hinted)
        ]
        if ways:
            return Source(column, Question(options=tuple(ways)))
    return None


def _is_evident(label: str, rows: Bools, recency: _Recency | None, is_hinted: bool) -> bool:
    if recency is None:
        return wording_of(label).has("at_purchase")
    if recency.share(rows) < 0.9:
        return False
    if recency.stands_out(rows):
        return is_hinted or wording_of(label).has("at_purchase")
    return is_hinted and wording_of(label).has("at_purchase")


def _warn(table: Table, cause: str) -> None:
    table.notes.append(f"{cause}, so any who were recruited while buying are not told apart.")


@cache
def _shipped_source() -> Question:
    """Return every way of coming to the survey that a shipped questionnaire offers."""
    plain = (Option(name, recruited=name) for name in get_args(Recruitment))
    return Question(options=(*shipped_sources(), *plain))
