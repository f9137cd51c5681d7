"""The column that says how each respondent came to the survey."""

from dataclasses import dataclass, replace
from functools import cache
from typing import get_args

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.data.answer import Recruitment
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.suggest.roles.catalogue import SOURCE
from surveyclv.ingest.suggest.roles.finding import MOST_CANDIDATES, candidates
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.survey.draft import FEWEST_CHOOSERS, Draft
from surveyclv.ingest.suggest.survey.recruitment import is_previous
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.suggest.wording import wording_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import quote
from surveyclv.questionnaire import Option, Question
from surveyclv.questionnaire.definition import plain
from surveyclv.questionnaire.loading import shipped_sources
from surveyclv.units import WEEK

MOST_WAYS = 200
"""Distinct ways of coming to the survey that are read, commonest first."""
_FEWEST_IN_A_GROUP = 20


def find_source(draft: Draft, dates: StatedDates) -> None:
    """Enter the column on how respondents came, whether it is found by heading or by values."""
    recency, given = _Recency.of(draft, dates), draft.given.questions.get("source")
    if (named := draft.named("source")) is not None:
        columns = named
    else:
        columns = draft.columns_asking("source") or candidates(draft.table, SOURCE, Strength.WORDED)
    if columns:
        _enter(draft, columns[0], given, recency)
    elif named is None and not draft.mapping.is_list:
        _find_by_values(draft, recency)
    if given and not draft.mapping.has("source"):
        _warn(draft, "The file does not say how respondents came to the survey")


@dataclass(frozen=True, eq=False)
class _Recency:
    """Who gives a last purchase, and who one so recent that they may have answered at it."""

    is_given: Bools
    is_recent: Bools

    @classmethod
    def of(cls, draft: Draft, dates: StatedDates) -> "_Recency | None":
        if "last_purchase" not in draft.answers or is_previous(draft, "last_purchase"):
            return None
        is_given = dates.last.is_known & draft.table.kept
        return cls(is_given, is_given & (dates.last.low < WEEK))

    def share(self, rows: Bools) -> float:
        given = np.count_nonzero(rows & self.is_given)
        return np.count_nonzero(rows & self.is_recent) / given if given else 1.0

    def stands_out(self, rows: Bools) -> bool:
        """Return whether these rows have all just bought, and the others have not."""
        is_large = np.count_nonzero(rows & self.is_given) >= _FEWEST_IN_A_GROUP
        return bool(is_large) and self.share(rows) >= 0.95 and self.share(~rows) < 0.6


def _enter(draft: Draft, column: Column, given: Question | None, recency: _Recency | None) -> None:
    """Enter a column that is known to ask how respondents came."""
    codes, labels = draft.table.labels(column)
    counts = np.bincount(codes)
    common = [i for i in np.argsort(-counts, kind="stable")[:MOST_WAYS] if labels[i]]
    question, options = given or _shipped_source(), list(given.options if given else ())
    for i in common:
        if option := question.option_for(labels[i]):
            options.append(option)
        elif counts[i] < FEWEST_CHOOSERS and not wording_of(labels[i]).has("bare"):
            continue
        elif _is_at_purchase(draft, labels[i], codes == i, recency):
            options.append(Option(labels[i], recruited="purchase"))
        elif not question.leave_out_others:
            options.append(Option(labels[i]))
    is_explained = any(option.recruited or option.code for option in options)
    if common and not is_explained and all(labels[i].isdecimal() for i in common):
        _warn(draft, f"{quote(column.heading)} holds codes that no questionnaire explains")
    _take(draft, column, options, question.leave_out_others)


def _take(draft: Draft, column: Column, options: list[Option], others: str | None = None) -> None:
    worded = (
        x if x.leave_out else replace(x, recruited=x.recruited or _way(x.label)) for x in options
    )
    distinct = tuple({plain(option.label): option for option in worded}.values())
    draft.take("source", column)
    question = Question(column.heading, distinct, leave_out_others=others)
    draft.mapping = draft.mapping.with_question("source", question)


def _is_at_purchase(draft: Draft, label: str, rows: Bools, recency: _Recency | None) -> bool:
    if not wording_of(label).has("at_purchase", "on_site"):
        return recency is not None and recency.stands_out(rows)
    if recency is None or recency.share(rows) >= 0.5:
        return True
    draft.note(
        f"Those who came to the survey by {quote(label)} had mostly not just bought, so they are "
        "read like the others."
    )
    return False


def _find_by_values(draft: Draft, recency: _Recency | None) -> None:
    """Enter a column whose heading leaves it open, but whose values show recruitment.

    "In store" under "Source" may as well say where a customer was won, so it needs the dates' word.
    """
    table, taken = draft.table, [answers.column for answers in draft.answers.values()]
    possible = [
        c
        for c in candidates(table, SOURCE, Strength.HINTED)
        if c not in taken and draft.place(c) not in draft.grids
    ]
    hinted = [c for c in possible if wording_of(c.heading).fits("source name")]
    texts = [c for c in possible if recency and c not in hinted and c.cells.dtype.kind == "O"]
    for column in [*hinted, *texts[: 10 * MOST_CANDIDATES]]:
        if (found := SOURCE.read(table, column).values) is None:
            continue
        codes, labels = found
        named = set(map(_way, filter(None, labels)))
        is_plain = "list" in named or named == {"mailing"}
        if (is_plain or any(map(_shipped_source().option_for, labels))) and column in hinted:
            return _enter(draft, column, None, recency)
        ways = [
            Option(label, recruited="purchase")
            for i, label in enumerate(labels[:MOST_WAYS])
            if label and _is_evident(label, codes == i, recency, column in hinted)
        ]
        if ways:
            others = [Option(label) for label in labels[:MOST_WAYS] if _way(label)]
            return _take(draft, column, others + ways)
    return None


def _is_evident(label: str, rows: Bools, recency: _Recency | None, is_hinted: bool) -> bool:
    if recency is None:
        return wording_of(label).has("at_purchase")
    if recency.share(rows) < 0.9:
        return False
    if recency.stands_out(rows):
        return is_hinted or wording_of(label).has("at_purchase")
    return is_hinted and wording_of(label).has("at_purchase")


def _way(label: str) -> Recruitment | None:
    """Return whether a label names a list that people join or a fair sample, if either."""
    text = label.lower()  # "TikTok" is one word.
    return next((way for way in ("mailing", "list") if mentions(text, way, "recruitment")), None)


def _warn(draft: Draft, cause: str) -> None:
    draft.note(f"{cause}, so any who were recruited while buying are not told apart.")


@cache
def _shipped_source() -> Question:
    """Return every way of coming to the survey that a shipped questionnaire offers."""
    plain = (Option(name, recruited=name) for name in get_args(Recruitment))
    return Question(options=(*shipped_sources(), *plain))
