"""Where the width of a range comes from, and what would narrow it."""

from collections.abc import Sequence

import pandas as pd

from surveyclv.analysis.analysis import Analysis
from surveyclv.data.customers import Recruited
from surveyclv.forecast.drift import (
    BOOKED_SPEND,
    COHORTS,
    DRIFT,
    NEW_PRICES,
    PRICES,
    SWINGS,
    WINNING,
)
from surveyclv.forecast.uncertain import CHANCE
from surveyclv.inference.draws import LATE_LOG
from surveyclv.model.arrivals.trend import ASSUMED_GROWTH
from surveyclv.model.clocks.unknown import SEASON
from surveyclv.model.recall.habit import STATED_PACE
from surveyclv.model.recall.miscount import MISCOUNT
from surveyclv.model.recall.opening import OPENING
from surveyclv.model.recall.telescoping import TELESCOPING
from surveyclv.model.response.first_timers import FIRST_TIMERS
from surveyclv.model.response.silence import SILENCE
from surveyclv.model.response.till import TILL
from surveyclv.model.response.volunteers import VOLUNTEERS
from surveyclv.report.headline import worth
from surveyclv.report.live import LiveValuation

_SALES = "Monthly sales from the books"
_BOOKS = f"{_SALES}, best with a count of last year's customers"
_AT_THE_TILL = "Asking some customers at the till as well"
_OPENED = "The day that the business opened"
NO_REMEDY = "Nothing: budget for the range"
# For each source: what it means to a reader, and what would narrow it.
_SOURCES = {
    CHANCE: ("A larger sample could give other figures", "More data"),
    SILENCE: ("If they answer less readily than the rest, the figures are too high", _BOOKS),
    VOLUNTEERS: ("People on a mailing list are keener than customers at large", _AT_THE_TILL),
    TELESCOPING: ("People tend to recall a purchase as more recent than it was", _BOOKS),
    MISCOUNT: ("People may recall more purchases than they made, or fewer", _BOOKS),
    STATED_PACE: ("People may buy less often than their stated pace, or more", _BOOKS),
    SEASON: ("The survey may have followed a busy time, or a quiet one", _SALES),
    TILL: (
        "Those asked as they buy are keener than most",
        "Asking how each person came to the survey",
    ),
    FIRST_TIMERS: (
        "New customers may have been commoner than usual while you asked, or rarer",
        "Asking over a longer time, or new customers by month in the books",
    ),
    ASSUMED_GROWTH: (
        "Many recent customers could mean that you are growing, or that few stay",
        "A few years of sales from the books, or the yearly growth",
    ),
    OPENING: ("The data do not say how far back the oldest customers go", _OPENED),
    LATE_LOG: ("Customers who look new in it may have bought before", _OPENED),
    DRIFT: ("Rivals and habits move over the years", NO_REMEDY),
    COHORTS: ("Those you win next may buy more than those before, or less", NO_REMEDY),
    PRICES: ("Money is at today's prices, and the usual order may grow or shrink", NO_REMEDY),
    NEW_PRICES: ("Those you win next may make larger purchases, or smaller", NO_REMEDY),
    WINNING: ("Campaigns and rivals change how many come", "A rate of your own"),
    BOOKED_SPEND: ("Sales tax or poor memory would change the orders", "Orders in the books"),
    SWINGS: ("Sales swing from month to month", "A longer horizon"),
}


def explained(analysis: Analysis, source: str) -> str:
    """Return a source's name and what it means, as sentences."""
    sentences = in_plain_words(analysis, source), _SOURCES.get(source, ("", ""))[0]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def remedy(analysis: Analysis, source: str) -> str:
    """Return what would narrow a source of error, of the things that the analysis lacks."""
    found = _SOURCES.get(source, ("", NO_REMEDY))[1]
    known = analysis.known
    if source == CHANCE or (found == _BOOKS and known.books and known.has_size):
        return "More responses" if analysis.is_survey else "More data"
    # A count of everyone who ever bought would do too, but most businesses have none.
    if found == _AT_THE_TILL:
        has_some = Recruited.PURCHASE in analysis.customers.design.recruited
        books = ", or adding each month's new customers to the books" * (not known.counts_lapsed)
        return ("Asking more customers at the till" if has_some else found) + books
    if found == _BOOKS and known.books:
        return "A count of last year's customers"
    return _SALES if found == _BOOKS and known.has_size else found


def in_plain_words(analysis: Analysis, source: str) -> str:
    """Return the name of a source of error as a reader sees it."""
    if source == CHANCE:
        who = "answered" if analysis.is_survey else "is in the data"
        return f"Chance in who {who}"
    return source[0].upper() + source[1:]


def mean_sources(lives: Sequence[LiveValuation]) -> dict[str, float]:
    """Return what each source of error does to a new customer's figure, the largest first."""
    counted = (live.counted for live in lives)
    each = (v.draws["new_customer"][worth(v)].sources for v in counted)
    means = pd.DataFrame(each).fillna(0).mean().sort_values(ascending=False, kind="stable")
    return {str(source): float(size) for source, size in means.items()}
