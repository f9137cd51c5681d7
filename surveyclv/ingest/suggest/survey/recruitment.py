"""Who could have answered: everyone who ever bought, current customers, or people as they buy."""

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Bools
from surveyclv.ingest.apply.survey.asked import ONCE
from surveyclv.ingest.apply.survey.exclusions import never_bought
from surveyclv.ingest.apply.survey.screening import screening_of
from surveyclv.ingest.apply.survey.stated_dates import StatedDates
from surveyclv.ingest.mapping.questions import Choice
from surveyclv.ingest.suggest.roles.finding import MOST_HEADINGS
from surveyclv.ingest.suggest.survey.draft import Draft
from surveyclv.ingest.suggest.wording import says_first, wording_of
from surveyclv.ingest.text import quote
from surveyclv.options import option
from surveyclv.questionnaire import Question
from surveyclv.questionnaire.definition import MAIN_ROLES
from surveyclv.units import MONTH

NEARLY_ALL = 0.9
MOST_STRANGERS = 0.2
"""The share of a business's own list who may say that they never bought. A panel has more."""
_LAST = "last_purchase"


def find_recruitment(draft: Draft, dates: StatedDates) -> None:
    """Enter how respondents were recruited, and which answers leave out today's purchase."""
    given = draft.mapping.recruited or draft.given.recruited
    if given is None:
        _guess(draft, dates)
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


def _guess(draft: Draft, dates: StatedDates) -> None:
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
        is_panel = (
            (never_bought(asked, dates) | failed) & rows
        ).sum() > MOST_STRANGERS * rows.sum()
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
