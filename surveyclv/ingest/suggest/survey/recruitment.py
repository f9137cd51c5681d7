"""How respondents came to a survey, which says who could have answered.

That is everyone who ever bought, current customers, or people as they buy. A column may say it for
each respondent.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import get_args

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.data.answer import Recruitment
from surveyclv.ingest.apply.survey.asked import ONCE
from surveyclv.ingest.apply.survey.exclusions import never_bought, screening_of
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.mapping.questions import Choice
from surveyclv.ingest.suggest.roles.catalogue import SOURCE
from surveyclv.ingest.suggest.roles.finding import MOST_CANDIDATES, MOST_HEADINGS, candidates
from surveyclv.ingest.suggest.roles.role import Strength
from surveyclv.ingest.suggest.survey.draft import FEWEST_CHOOSERS, Draft
from surveyclv.ingest.suggest.terms import mentions
from surveyclv.ingest.suggest.wording import says_first, wording_of
from surveyclv.ingest.table import Column
from surveyclv.ingest.text import quote
from surveyclv.options import option
from surveyclv.questionnaire import Option, Question
from surveyclv.questionnaire.definition import MAIN_ROLES, plain
from surveyclv.questionnaire.loading import shipped_sources
from surveyclv.units import MONTH, WEEK

NEARLY_ALL = 0.9
MOST_STRANGERS = 0.2
"""The share of a business's own list who may say that they never bought. A panel has more."""
_LAST = "last_purchase"
MOST_WAYS = 200
"""Distinct ways of coming to the survey that are read, commonest first."""
_FEWEST_IN_A_GROUP = 20


def find_recruitment(draft: Draft, dates: StatedDates) -> None:
    """Enter how respondents were recruited, and which answers leave out today's purchase."""
    given = draft.mapping.recruited or draft.given.recruited
    if given is None:
        _guess_recruitment(draft, dates)
    elif given == "records" and _LAST not in draft.answers and not draft.asks(("columns", _LAST)):
        _ask_for_last(draft)
    elif given != draft.mapping.recruited:
        draft.enter(recruited=given, origins=draft.mapping.origins | {("recruited",): "given"})
    is_buying = draft.asked.is_buying & draft.table.kept
    mark_previous(draft, given == "purchase" and not _bought_just_now(dates, is_buying))


def mark_previous(draft: Draft, are_lasts_earlier: bool = False) -> None:
    """Mark the answers that leave out today's purchase, by their wording or by being too old."""
    for role in draft.answers.keys() & {_LAST, "count"}:
        if is_previous(draft, role) or (role == _LAST and are_lasts_earlier):
            question = replace(draft.mapping.question(role), before_today=True)
            draft.mapping = draft.mapping.with_question(role, question)


def is_previous(draft: Draft, role: str) -> bool:
    """Return whether a question leaves out any purchase at which it is answered."""
    if _says(draft, role, "before_today", "previous"):
        return True
    # If first-timers have an option of their own, or are routed past, the others had bought before.
    if role != _LAST or _first_purchase_options(draft, role):
        return role == _LAST
    repeats = draft.answers.get("repeat")
    if not (repeats and wording_of(repeats.column.heading).fits("is_first first")):
        return False
    skipped = draft.asked.skipped(role)[repeats.said("no")]
    return bool(skipped.sum() > 0.8 * len(skipped))


def _guess_recruitment(draft: Draft, dates: StatedDates) -> None:
    ways = {each.recruited for each in draft.mapping.question("source").options}
    has_sources = not ways.isdisjoint(("current", "purchase"))
    if not has_sources and (sign := _sign_of_buying(draft, dates)):
        draft.enter(recruited="purchase")
        draft.note(
            f"{quote(sign)} shows that people answered as they bought. If they did not, give "
            f"{option('recruited', 'list')} or {option('recruited', 'current')}."
        )
    elif _LAST in draft.answers or draft.asks(("columns", _LAST)):
        return
    elif draft.mapping.is_list:
        _ask_for_last(draft)
    else:
        draft.enter(recruited="current")
        draft.note(
            "The last purchase is not asked, so respondents are taken to be current customers. If "
            f"they answered as they bought, give {option('recruited', 'purchase')}."
        )


def _ask_for_last(draft: Draft) -> None:
    draft.ask(
        ("recruited",),
        "This list has no last purchase, so those who have left look like those who have not. "
        f"Name it with {option('last_column')}, unless all are still customers.",
        [Choice("current", "recruited", "current", "all are still customers")],
    )


def find_panel(draft: Draft, dates: StatedDates) -> None:
    """Enter that the whole market was asked, if there are several brands or many never bought."""
    asked, mapping = draft.asked, draft.mapping
    if mapping.recruited not in (None, "current") or mapping.is_list:
        return
    rows = draft.table.kept & ~asked.is_buying
    # Brands' screeners are each one's own, so only a survey of one business is screened here.
    if not (is_panel := bool(mapping.brands) or mapping.has("brand")):
        failed = screening_of(replace(asked, table=draft.table.draft()), dates, "").failed
        strangers = (never_bought(asked, dates) | failed) & rows
        is_panel = strangers.sum() > MOST_STRANGERS * rows.sum()
    draft.enter(is_panel=bool(is_panel) or None)


def _sign_of_buying(draft: Draft, dates: StatedDates) -> str | None:
    """Return any wording that is meant for someone at a purchase, unless the answers belie it."""
    asked, table = draft.asked, draft.table
    for answers in asked.among(*MAIN_ROLES, "repeat"):
        if _says(draft, answers.role, "before_today"):
            return answers.column.heading
    if _LAST in asked.answers and not (
        is_previous(draft, _LAST) or _bought_just_now(dates, table.kept)
    ):
        return None
    is_old = np.maximum(dates.first.low, dates.last.low)[asked.said(*ONCE) & table.kept] >= MONTH
    if 3 * is_old.sum() > len(is_old) or draft.mapping.is_list:
        return None
    signs = _first_purchase_options(draft, *MAIN_ROLES) + [
        column.heading
        for column in table.questions[:MOST_HEADINGS]
        if any(map(wording_of(column.heading).fits, ("is_first first", "this_purchase !name")))
    ]
    return next(iter(signs), None)


def _says(draft: Draft, role: str, *cues: str) -> bool:
    """Return whether a question's heading, or the questionnaire's text, has one of the cues."""
    question = draft.given.questions.get(role, Question())
    texts = (draft.answers[role].column.heading, question.text)
    return question.before_today or any(wording_of(text).has(*cues) for text in texts)


def _first_purchase_options(draft: Draft, *roles: str) -> list[str]:
    """Return the options such as "This is my first purchase"."""
    return [
        label.text
        for answers in draft.asked.among(*roles)
        for label in answers.labels
        if label.claim in ONCE and not label.is_rare and says_first(label.text)
    ]


def _bought_just_now(dates: StatedDates, rows: Bools) -> bool:
    """Return whether nearly all of the rows that give a last purchase give the latest band."""
    is_latest = dates.last.low[rows & dates.last.is_known] < 1
    return bool(is_latest.sum() >= NEARLY_ALL * len(is_latest))


def find_source(draft: Draft, dates: StatedDates) -> None:
    """Enter the column on how respondents came, whether it is found by heading or by values."""
    recency, given = _Recency.of(draft, dates), draft.given.questions.get("source")
    if (named := draft.named("source")) is not None:
        columns = named
    else:
        columns = draft.columns_asking("source") or candidates(draft.table, SOURCE, Strength.WORDED)
    if columns:
        _enter_source(draft, columns[0], given, recency)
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


def _enter_source(
    draft: Draft, column: Column, given: Question | None, recency: _Recency | None
) -> None:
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

    "In store" under "Source" may as well say where a customer was won, so the dates must agree.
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
            return _enter_source(draft, column, None, recency)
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
    by_name = (Option(name, recruited=name) for name in get_args(Recruitment))
    return Question(options=(*shipped_sources(), *by_name))
