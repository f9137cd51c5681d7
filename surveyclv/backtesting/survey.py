"""The answers that a log's customers would have given to a questionnaire, with perfect recall."""

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.backtesting.split import calendar_of
from surveyclv.data.answer import Band
from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.questionnaire import Questionnaire
from surveyclv.units import MONTH, WEEK


def suitable_questionnaire(customers: Customers) -> str:
    """Return the name of the shipped questionnaire that suits a typical repeat buyer's pace."""
    watched, repeats = customers.first_min - customers.last_min, customers.count_min - 1
    gaps = watched[repeats > 0] / repeats[repeats > 0]
    usual_gap = np.median(gaps) if len(gaps) else MONTH
    return "fast" if usual_gap < 3 * WEEK else "slow" if usual_gap > 9 * MONTH else "ordinary"


def answers(customers: Customers, questionnaire: Questionnaire, recent_count: Ints) -> Customers:
    """Return customers with known first purchases, in the questionnaire's bands.

    `recent_count` is their recorded purchases in the period that it asks about. Whatever the
    records cannot tell is left unanswered.
    """
    asked, recorded_days = questionnaire.questions, customers.counted_days
    first_min, first_max = _banded(questionnaire, "first_purchase", customers.first_min)
    last_min, last_max = _banded(questionnaire, "last_purchase", customers.last_min)
    is_dormant = np.isinf(customers.last_max)
    facts = {"repeat": customers.repeat} if "repeat" in asked else {}
    if "count" in asked:
        is_known = questionnaire.count_days <= recorded_days
        fewest, most = _banded(questionnaire, "count", recent_count)
        facts["count_min"] = np.where(is_known, fewest, 0)
        facts["count_max"] = np.where(is_known, most, np.inf)
        facts["counted_days"] = np.where(is_known, questionnaire.count_days, np.inf)
    return Customers.of(
        first_min=first_min,
        first_max=np.minimum(first_max, customers.first_max.max() + 1),
        last_min=np.where(is_dormant, recorded_days, last_min),
        last_max=np.where(is_dormant, np.inf, np.minimum(last_max, recorded_days)),
        screened_days=customers.screened_days,
        audit=calendar_of(customers),
        **facts,  # type: ignore[arg-type]  # mypy takes the keys for named parameters
    )


def _banded(questionnaire: Questionnaire, role: str, facts: Floats | Ints) -> tuple[Floats, Floats]:
    """Return the bounds of the option that holds each fact."""
    question = questionnaire.questions.get(role)
    meanings = [option.meaning for option in question.options] if question else []
    bands = sorted((band.low, band.high) for band in meanings if isinstance(band, Band))
    lows, highs = np.array([(-np.inf, -np.inf), *bands]).T
    chosen = np.searchsorted(lows, facts, side="right") - 1
    low, high = lows[chosen], highs[chosen]
    if (facts > high).any():
        raise InputError(
            f"No option of the question {role} holds {facts[facts > high][0]:,.0f}. "
            "Give each option its meaning, with times as spans ago, and leave no gaps."
        )
    return low, high
