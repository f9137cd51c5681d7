"""What only a whole survey shows: how old the business is, and how large a spend is a slip."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from surveyclv.arrays import Bools, Floats
from surveyclv.data.customers import Recruited
from surveyclv.errors import InputError
from surveyclv.ingest.answers.ladder import Bounds
from surveyclv.ingest.apply.survey.respondents import Responses, responses_in
from surveyclv.ingest.apply.survey.samples import brands_of, waves_of
from surveyclv.ingest.mapping.questions import Question
from surveyclv.ingest.mapping.survey import EVERYONE, SurveyMapping
from surveyclv.ingest.slips import slip_limit
from surveyclv.ingest.suggest.survey.draft import thinned
from surveyclv.ingest.table import Table
from surveyclv.ingest.text import quote
from surveyclv.model.priors import THINNING, USUAL_AGE_YEARS
from surveyclv.options import option
from surveyclv.units import YEAR

FEWEST_NEIGHBOURS = 5
OLDEST_BUSINESS = 100 * YEAR
MISTYPED_AGE = 1.5
"""A first purchase a year beyond this many times the age of nearly all is taken for a slip."""


def with_estimates(table: Table, mapping: SurveyMapping) -> SurveyMapping:
    """Return the mapping with any estimate that it lacks and the rows can give."""
    has_peers = bool(mapping.brands) or mapping.has("brand")
    lacks_age = not mapping.presumed_age and (has_peers or not mapping.opened)
    lacks_limit = mapping.has("spend") and not mapping.largest_spend
    if mapping.questions or not (lacks_age or lacks_limit):
        return mapping
    ages: dict[str, float | None] = {}
    limits, table = [], table.draft()
    table.options = mapping.completing(table.options)
    unvetted = replace(mapping, ids="shown")  # No ID leaves this function.
    for sample in (each for wave in waves_of(table, unvetted) for each in brands_of(wave)[0]):
        with suppress(InputError):  # Reading will say what is wrong.
            judged = thinned(sample.table)
            times = len(sample.table) / len(judged)
            found = responses_in(sample._replace(table=judged))
            is_open = np.isinf(found.bought.first.high) & judged.kept
            if lacks_age and not sample.mapping.opened and (is_open.any() or times > 1):
                ages[sample.name or EVERYONE] = _age(found)
            for spend in found.asked.among("spend"):
                low, high = (bound[judged.kept] * (mapping.scale or 1) for bound in spend.bounds())
                limits.append(slip_limit(low[low == high], times) or 0.0)
    years = {name: max(round(float(days) / YEAR, 3), 0.01) for name, days in ages.items() if days}
    if ages and not years:
        heading = quote(mapping.question("first_purchase").text)
        text = (
            f"The answers to {heading} do not say how old the business is. Give {option('opened')}."
        )
        return replace(mapping, questions=(Question(("opened",), text),))
    return replace(
        mapping,
        presumed_age={EVERYONE: max(years.values())} | years if years else mapping.presumed_age,
        largest_spend=mapping.largest_spend or float(np.ceil(max(limits, default=0))) or None,
    )


def _age(found: Responses) -> float | None:
    """Return the business's age in days, or None if first purchases are all too old to show it."""
    asked, bought, kept = found.asked, found.bought, found.asked.table.kept
    listed = kept & (asked.recruited == Recruited.LIST)

    def age(bounds: Bounds, rows: Bools, room: float) -> float | None:
        return oldest_age(Bounds(bounds.low[rows], bounds.high[rows]), found.weight[rows], room)

    days = None
    if "first_purchase" in asked.answers:
        # Among survivors the oldest have thinned out, so they need more room.
        days = age(bought.first, listed, 1.0) or age(bought.first, kept, THINNING)
        if days is None and (bought.first.low[kept] > 0).any():
            return None
    elif (bought.last.low[listed] >= YEAR).any():
        days = age(bought.last, listed, THINNING)
    return days or USUAL_AGE_YEARS * YEAR


def oldest_age(first: Bounds, weight: Floats, room: float) -> float | None:
    """Return where the oldest band ends, if it is `room` times as sparse as the one before it.

    None if no answer is bounded.
    """
    is_closed = np.isfinite(first.high)
    is_oldest = ~is_closed & (first.low > 0)
    if not is_closed.any():
        return None
    if not is_oldest.any():
        nearly_oldest = np.quantile(first.high[is_closed], 0.99, method="lower")
        is_likely = is_closed & (first.low <= MISTYPED_AGE * nearly_oldest + YEAR)
        return min(float(first.high[is_likely].max()), OLDEST_BUSINESS)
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
