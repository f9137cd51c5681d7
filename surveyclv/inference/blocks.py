"""The books in blocks of time, within which a campaign and the lull after it even out."""

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.closures import open_share
from surveyclv.errors import InputError
from surveyclv.inference.known import Known, Ledger
from surveyclv.model import priors
from surveyclv.model.books import Books
from surveyclv.model.clocks.clock import Clock
from surveyclv.options import option
from surveyclv.units import YEAR


def books_of(ledger: Ledger, known: Known, clock: Clock, spend: float | None) -> Books:
    """Return the books in half-years, or in years where they have few rows.

    On a clock that lacks their closures, they are as if the business had stayed open.
    """
    amounts = ledger.orders
    level_error: float | None = priors.LEVEL_ERROR
    if np.isnan(amounts).all():
        amounts = ledger.revenue / (spend or 1)
        level_error = priors.PRICED_LEVEL_ERROR if spend else None
    elif ledger.order_value:
        amounts = np.where(np.isnan(amounts), ledger.revenue / ledger.order_value, amounts)
    if not (amounts > 0).any():
        raise InputError("The books need orders or revenue, and not only new customers.")

    share = open_share(known.closed, ledger.recent, ledger.distant)
    is_given, days = np.isfinite(amounts) & (share > 0), ledger.distant - ledger.recent
    if not (amounts[is_given] > 0).any():
        raise InputError(f"The books have no sales but on the days of {option('closed')}.")
    length = YEAR / 2 if len(days) > 8 and np.median(days) < YEAR / 2 else YEAR
    number = (ledger.recent - ledger.recent[is_given].min() + 5) // length
    real = replace(clock, closed=known.closed)
    busy = real.elapsed({}, -ledger.recent) - real.elapsed({}, -ledger.distant)
    is_unseasoned = length < YEAR and not clock.has_seasons
    error = _block_error(amounts, days, share, is_unseasoned)
    blocks: list[tuple[float, ...]] = []
    for block in np.unique(number[is_given & (number < priors.BOOK_YEARS * YEAR / length)]):
        rows = is_given & (number == block)
        if (total := amounts[rows].sum()) <= 0:
            continue
        recent, distant = ledger.recent[rows].min(), ledger.distant[rows].max()
        # A missing month is taken to be like the others.
        filled = np.diff(clock.elapsed({}, -np.array([distant, recent])))[0] / busy[rows].sum()
        # Closed days are not missing, but those that remain even out less.
        shown = rows | ((share == 0) & (number == block))
        open_part = np.average(share[shown], weights=days[shown])
        errors = [
            (error if blocks or is_unseasoned else error / 2) / np.sqrt(open_part),
            priors.MISSING_ERROR * max(0.97 - days[shown].sum() / length, 0),
            2 / np.sqrt(total) if level_error else 0,
        ]
        new = ledger.new_customers[rows].sum() * filled
        blocks.append((recent, distant, total * filled, float(np.linalg.norm(errors)), new))
    recents, distants, orders, spreads, news = map(tuple, np.transpose(blocks).tolist())
    return Books(
        recents,
        distants,
        orders,
        spreads,
        news if np.isfinite(news).all() and any(news) else (),
        known.customer_count,
        known.active_customers,
        level_error,
        spend if np.isnan(ledger.orders).all() else None,
    )


def _block_error(amounts: Floats, days: Floats, share: Floats, is_unseasoned: bool) -> float:
    """Return the error of a block, which is smaller than usual where sales run smoothly."""
    least, usual = priors.BLOCK_ERRORS
    usual = priors.UNSEASONED_ERROR if is_unseasoned else usual
    year = 12 if days.max() <= 31 else 4  # rows
    if year == 4 and not ((days > 88) & (days < 93)).all():
        return usual
    amounts, days, share = (each[: 3 * year] for each in (amounts, days, share))
    is_open = share >= priors.LEAST_OPEN
    if is_open.sum() < 2 * year or not (amounts[is_open] > 0).all():
        return usual
    logs = np.log(amounts / np.where(is_open, days * share, np.nan))
    lag = year // 2 if is_unseasoned else year
    swings = np.diff(logs[lag:] - logs[:-lag])
    swings = swings[np.isfinite(swings)]
    # A block of two quarters evens out less than one of six months.
    error = swings.std() / 4 * np.sqrt(12 / year) if len(swings) > 5 else usual
    return float(np.clip(error, least, usual))
