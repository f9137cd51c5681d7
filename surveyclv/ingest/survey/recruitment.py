"""Who could have answered: everyone who ever bought, current customers, or people as they buy."""

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.answer import Recruitment
from surveyclv.data.customers import Recruited
from surveyclv.ingest.answers.wording import wording_of
from surveyclv.ingest.roles.finding import MOST_HEADINGS
from surveyclv.ingest.survey.asked import ONCE, Asked
from surveyclv.ingest.survey.sources import Source
from surveyclv.ingest.survey.stated_dates import StatedDates
from surveyclv.ingest.text import quote
from surveyclv.options import option
from surveyclv.questionnaire.definition import MAIN_ROLES
from surveyclv.units import MONTH

NEARLY_ALL = 0.9
_LAST = "last_purchase"


@dataclass(frozen=True, eq=False)
class Sample:
    recruited: Floats
    """Each row's value of `Recruited`."""
    last_is_today: bool
    """Whether those who answered as they bought gave that purchase as their last."""
    counts_today: bool
    """Whether those who answered as they bought included that purchase in their count."""
    never_means_first: bool
    """Whether "never", from someone who answered as they bought, means "never before"."""

    @property
    def is_buying(self) -> Bools:
        return self.recruited == Recruited.PURCHASE


def who_answered(asked: Asked, dates: StatedDates, source: Source | None) -> Sample:
    """Return how each respondent was recruited: by a column, the option, or else the wording."""
    table = asked.table
    given = table.options.recruited or asked.questionnaire.recruited
    by_source = source.recruited(table) if source else None
    usual = given or _usual(asked, dates, has_sources=by_source is not None)
    recruited = np.broadcast_to(float(Recruited[usual.upper()]), len(table))
    if by_source is not None:
        recruited = np.where(np.isnan(by_source), recruited, by_source)

    is_buying = (recruited == Recruited.PURCHASE) & table.kept
    is_previous = asked.is_previous(_LAST) or (
        given == "purchase" and not _bought_just_now(dates, is_buying)
    )
    if usual != "purchase" and is_buying.any():
        table.notes.append(
            f"Those who came to the survey from a purchase ({is_buying.sum():,}) are read as "
            "having answered as they bought."
        )
    if _LAST in asked.answers and not is_previous and is_buying.any():
        table.notes.append(
            "For those who answered as they bought, the last purchase is taken to be that one, "
            'which says nothing of their pace. Better ask "Before today, when did you last buy?"'
        )
    has_first_option = any(answers.offers(*ONCE) for answers in asked.among(*MAIN_ROLES))
    is_never_before = is_previous if _LAST in asked.answers else usual == "purchase"
    return Sample(
        recruited,
        last_is_today=not is_previous,
        counts_today=not asked.is_previous("count"),
        never_means_first=is_never_before and not has_first_option,
    )


def _usual(asked: Asked, dates: StatedDates, has_sources: bool) -> Recruitment:
    notes = asked.table.notes
    if not has_sources and (sign := _sign_of_buying(asked, dates)):
        notes.append(
            f"{quote(sign)} shows that people answered as they bought. If they did not, give "
            f"{option('recruited', 'list')} or {option('recruited', 'current')}."
        )
        return "purchase"
    if _LAST in asked.answers:
        return "list"
    if dates.is_list:
        raise asked.table.error(
            "this list has no last purchase, so those who have left look like those who have not. "
            f"Name it with {option('last_column')} or, if all are still customers, give "
            f"{option('recruited', 'current')}."
        )
    notes.append(
        "The last purchase is not asked, so respondents are taken to be current customers. If "
        f"they answered as they bought, give {option('recruited', 'purchase')}."
    )
    return "current"


def _sign_of_buying(asked: Asked, dates: StatedDates) -> str | None:
    """Return any wording that is meant for someone at a purchase, unless the answers belie it."""
    for answers in asked.among(*MAIN_ROLES, "repeat"):
        if asked.says(answers.role, "before_today"):
            return answers.column.heading
    table = asked.table
    if _LAST in asked.answers and not (
        asked.is_previous(_LAST) or _bought_just_now(dates, table.kept)
    ):
        return None
    is_old = np.maximum(dates.first.low, dates.last.low)[asked.said(*ONCE) & table.kept] >= MONTH
    if 3 * is_old.sum() > len(is_old) or dates.is_list:
        return None
    signs = asked.first_purchase_options(*MAIN_ROLES) + [
        column.heading
        for column in table.questions[:MOST_HEADINGS]
        if any(map(wording_of(column.heading).fits, ("is_first first", "this_purchase !name")))
    ]
    return next(iter(signs), None)


def _bought_just_now(dates: StatedDates, rows: Bools) -> bool:
    """Return whether nearly all of the rows that give a last purchase give the latest band."""
    is_latest = dates.last.low[rows & dates.last.is_known] < 1
    return bool(is_latest.sum() >= NEARLY_ALL * len(is_latest))
