"""Where an open-ended first purchase ends: at the opening date, given or inferred."""

import math

import numpy as np

from surveyclv.arrays import ONE_DAY, Bools, Floats
from surveyclv.data.customers import Recruited
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.dates import Days
from surveyclv.ingest.survey.asked import Asked
from surveyclv.ingest.survey.purchases import MANY, Purchases, leave_out_few
from surveyclv.ingest.survey.recruitment import Sample
from surveyclv.model.priors import THINNING, USUAL_AGE_YEARS
from surveyclv.options import option
from surveyclv.questionnaire.definition import MAIN_ROLES, TIME_ROLES
from surveyclv.units import YEAR

FEWEST_NEIGHBOURS = 5
OLDEST_BUSINESS = 100 * YEAR


def close_first(
    asked: Asked, bought: Purchases, sample: Sample, weight: Floats, days: Days | None
) -> tuple[Floats, Bools | None]:
    """Return the first purchase's upper bound, and where it rests on an inferred opening date."""
    table, first = asked.table, bought.first
    if table.options.opened:
        assert days is not None
        age = (days - np.datetime64(table.options.opened)).astype(float)
        is_early = (first.low > age) | ((bought.last.low > age) & np.isinf(first.high))
        reason = f"purchase before the business opened on {table.options.opened}"
        answers = asked.among(*MAIN_ROLES)[0]
        leave_out_few(answers, is_early, reason, f"Give an earlier {option('opened')}.", MANY)
        return np.minimum(first.high, age), None

    is_open = np.isinf(first.high)
    if not (is_open & table.kept).any():
        return np.where(is_open, first.low, first.high), None
    inferred, basis = _inferred_age(asked, bought, sample, weight)
    is_lifelong = "count" in asked.answers and math.isinf(asked.count_days)
    if asked.among(*TIME_ROLES) or is_lifelong or math.isinf(asked.spend_days):
        day = None if days is None else days[table.kept].max() - round(inferred) * ONE_DAY
        when = "" if day is None else f" (about {day})"
        table.notes.append(
            f"The business is taken to have opened {inferred / YEAR:.1f} years ago{when}, {basis}. "
            f"Give the real day with {option('opened')}."
        )
    # Whoever remembers a purchase before that still needs room for it.
    oldest = np.maximum(first.low, bought.last.low)
    limit = np.where(oldest >= inferred, 1.1 * oldest + 1, inferred)
    return np.where(is_open, limit, first.high), is_open


def _inferred_age(
    asked: Asked, bought: Purchases, sample: Sample, weight: Floats
) -> tuple[float, str]:
    """Return the business's age, and the words that say what it rests on."""
    kept = asked.table.kept
    listed = kept & (sample.recruited == Recruited.LIST)

    def age(bounds: Bounds, rows: Bools, room: float) -> float | None:
        return _extended(Bounds(bounds.low[rows], bounds.high[rows]), weight[rows], room)

    if firsts := asked.answers.get("first_purchase"):
        if found := age(bought.first, listed, 1.0):
            return found, "as it would have if it won its oldest customers as fast as the next"
        if found := age(bought.first, kept, THINNING):
            return found, "which leaves ample room for its oldest customers"
        if (bought.first.low[kept] > 0).any():
            raise firsts.error(
                f"the answers do not say how old the business is. Give {option('opened')}."
            )
    elif (bought.last.low[listed] >= YEAR).any() and (found := age(bought.last, listed, THINNING)):
        return found, "which leaves room for the oldest last purchases"
    return USUAL_AGE_YEARS * YEAR, "as nothing in the answers shows its age"


def _extended(first: Bounds, weight: Floats, room: float) -> float | None:
    """Return where the oldest band ends, if it is `room` times as sparse as the one before it.

    None if no answer is bounded.
    """
    is_closed = np.isfinite(first.high)
    is_oldest = ~is_closed & (first.low > 0)
    if not is_closed.any():
        return None
    if not is_oldest.any():
        return float(first.high[is_closed].max())
    edge = float(np.median(first.low[is_oldest]))
    low, high, closed_weight = first.low[is_closed], first.high[is_closed], weight[is_closed]
    if not (low < edge).any():
        return None
    # The neighbouring band, or for dates and narrow bands enough of them to give a rate.
    start = min(low[low < edge].max(), edge - min(YEAR, edge / 4))
    if np.count_nonzero((high > start) & (low < edge)) < FEWEST_NEIGHBOURS:
        start = 0.0
    inside = (np.minimum(high, edge) - np.maximum(low, start)).clip(0)
    share = np.divide(
        inside, high - low, out=1.0 * ((low >= start) & (low < edge)), where=high > low
    )
    rate = closed_weight @ share / (edge - start)
    older = weight[is_oldest].sum() + closed_weight[low >= edge].sum()
    return max(min(edge + room * older / rate, OLDEST_BUSINESS), edge + 1)
