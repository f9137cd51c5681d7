"""Learning a business's seasons, and each month's own blip, from its monthly sales."""

from __future__ import annotations

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from surveyclv.arrays import ONE_DAY, Floats
from surveyclv.data.closures import Closures, open_share
from surveyclv.data.customers import Customers
from surveyclv.data.earlier import followed
from surveyclv.data.sales import Sales
from surveyclv.model import priors
from surveyclv.model.clocks.seasons import Seasons
from surveyclv.model.entries import Entries
from surveyclv.model.model import Model
from surveyclv.model.monthly import decomposed, free_level
from surveyclv.model.parameters import Params
from surveyclv.model.shrinkage import weight_of_gain
from surveyclv.units import MONTH

_MOST_MONTHS = 120


def from_books(books: Sales, as_of: date, closed: Closures | None = None) -> Seasons | None:
    """Return the seasons in at least a year of monthly books, unless sales are plainly steady."""
    has_orders = np.isfinite(books.orders).any()
    amounts, days = books.orders if has_orders else books.revenue, books.end - books.start
    share = open_share(closed, *books.days_ago(as_of))
    is_month = books.is_month & (amounts >= 0) & (share >= priors.LEAST_OPEN)
    if is_month.sum() < 12 or not amounts[is_month].any():
        return None
    months, amounts = books.start[is_month].astype("M8[M]"), amounts[is_month]
    since = (months - months[0]).astype(float)
    earlier, later = np.minimum.outer(since, since), np.maximum.outer(since, since)
    # Sales grow at a rate of their own, and that rate wanders.
    known = priors.MONTHLY_GROWTH**2 * np.outer(since, since) + np.diag(
        has_orders / (amounts + 0.5)
    )
    trend = earlier**2 * (3 * later - earlier) / 6
    return _learnt(months, amounts, (share * (days / ONE_DAY))[is_month], known, trend, as_of)


def from_log(customers: Customers, model: Model, params: Params) -> Seasons | None:
    """Return the seasons in a log's repeat purchases, against those that a steady fit expects.

    Its months are counted back from its last day, so that none is a part of one.
    """
    customers, as_of = followed(customers), customers.as_of
    history = customers.history
    assert history
    assert as_of
    entries, shift = Entries.of(customers), (as_of + timedelta(1)).day - 1
    today = np.datetime64(as_of) - shift * ONE_DAY
    first = (today - (history.recorded_days - 1) * ONE_DAY).astype("M8[M]")
    months = np.arange(first, today.astype("M8[M]") + 1)
    ends_ago = (today - (months + 1).astype("M8[D]")).astype(int) + 1
    repeats = history.days_ago[history.days_ago < entries.days_ago[history.buyer]]
    actual = np.bincount(np.searchsorted(-ends_ago, -repeats), minlength=len(months)) * 1.0
    expected = np.diff(entries.cumulative_purchases(model, params, ends_ago), prepend=0)
    share = open_share(model.clock.closed, 1.0 * ends_ago, ends_ago + MONTH)
    is_seen = (expected > 0.5) & (share >= priors.LEAST_OPEN)
    if is_seen.sum() < 3 or not actual[is_seen].any():
        return None
    months, actual, expected = months[is_seen], actual[is_seen], expected[is_seen]
    since = (months - months[0]).astype(float)
    trend = np.minimum.outer(since, since)
    seasons = _learnt(months, actual, expected, np.diag(1 / (actual + 0.5)), trend, as_of)
    return seasons and replace(seasons, shift=shift)


def _learnt(
    months: NDArray[np.datetime64],
    actual: Floats,
    expected: Floats,
    known: Floats,
    trend: Floats,
    as_of: date,
) -> Seasons | None:
    """Return the seasons in `actual` over `expected`. The covariances are as `decomposed`'s."""
    since, latest = (months - months[0]).astype(int), slice(-_MOST_MONTHS, None)
    levels = np.log(np.maximum(actual / expected, 0.02 * actual.sum() / expected.sum()))[latest]
    known, months = (known + free_level(since))[latest, latest], months[latest]
    sizes = np.array(priors.TREND_SIZES)
    parts = decomposed(levels, months.astype(int) % 12, known, trend[latest, latest], sizes)
    if not (weight := weight_of_gain(parts.gain, priors.SEASON_GAIN)):
        return None
    past = np.ones(int((months[-1] - months[0]).astype(int)) + 1)
    past[(months - months[0]).astype(int)] = np.exp(weight * parts.blips)
    # The future is as busy as the last year was, blips and all.
    past /= past[-12:].mean()
    seasons = tuple(np.exp(weight * parts.seasons).tolist())
    return Seasons(seasons, as_of.isoformat(), tuple(past.tolist()), str(months[0]))
