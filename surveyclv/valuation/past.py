"""Past sales, as the books or a log show them, and as the model would have them."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from surveyclv.arrays import Floats, Ints
from surveyclv.data.earlier import followed
from surveyclv.data.history import PurchaseLog
from surveyclv.forecast.intake import months_ago
from surveyclv.model.entries import Entries
from surveyclv.model.spend.model import net_share
from surveyclv.units import MONTH
from surveyclv.valuation.valuation import Valuation

_YEARS_COMPARED = 5


def past_sales(valuation: Valuation, months: int = 24) -> pd.DataFrame:
    """Return up to so many months of "purchases" and of "revenue", where the latest month is -1.

    They are from the books, or else from a log, which may show its "repeats" too.
    """
    ledger, customers = valuation.known.ledger, valuation.forecast.customers
    size, history, spend = valuation.scale.customers, customers.history, valuation.forecast.spend
    columns: dict[str, Floats] = {}
    if ledger:
        middles = (np.arange(months)[:, None] + 0.5) * MONTH
        is_in = (ledger.recent <= middles) & (middles < ledger.distant)
        lengths = np.maximum(np.round((ledger.distant - ledger.recent) / MONTH), 1)
        for name, amounts in (("purchases", ledger.orders), ("revenue", ledger.revenue)):
            monthly = (amounts / lengths)[is_in.argmax(axis=1)]
            columns[name] = np.where(is_in.any(axis=1), monthly, np.nan)
    elif history and size is not None:
        count = min(int((history.recorded_days + 1) / MONTH), months)
        month = (history.days_ago / MONTH).astype(int)
        each = float(size) / history.is_followed.sum()
        length = customers.cycle.months if customers.cycle else 1

        def by_month(months: Ints, amounts: Floats | None = None) -> Floats:
            """Return the sales in each, with those of a longer period spread over it."""
            periods = np.bincount(months // length, amounts, minlength=count)
            return each / length * periods.repeat(length)[:count]

        columns["purchases"] = by_month(month)
        if not customers.design.is_late:
            is_repeat = history.days_ago < customers.first_min[history.buyer]
            columns["repeats"] = by_month(month[is_repeat])
        if spend and not spend.typed and (paid := _amounts(history)) is not None:
            columns["revenue"] = by_month(month, paid * net_share(followed(customers)))
    past = pd.DataFrame(columns).dropna(axis=1, how="all")
    past = past.loc[: past.last_valid_index()] if past.size else pd.DataFrame()
    return past.set_axis(-1 - np.arange(len(past)))[::-1]


def past_revenue(valuation: Valuation, months: int) -> pd.Series:
    """Return `past_sales` in money: as recorded, or else at today's spend, or else at 1 each."""
    past, spend = past_sales(valuation, months), valuation.spend
    if "revenue" in past:
        return past["revenue"]
    return past.get("purchases", pd.Series(dtype=float)) * (float(spend.usual) if spend else 1)


def sales_since(valuation: Valuation, months: float, otherwise: float) -> float:
    """Return the revenue of so many months up to today. One that is unknown sold `otherwise`."""
    ago = np.arange(int(np.ceil(months)))
    monthly = past_revenue(valuation, len(ago)).reindex(-1 - ago).fillna(otherwise)
    return float(monthly.to_numpy() @ (months - ago).clip(max=1))


def against_the_model(valuation: Valuation) -> tuple[str, pd.DataFrame] | None:
    """Return "orders" or "revenue", and how much was `actual` and `expected` in past stretches.

    Each runs from `distant` to `recent` days ago, and the latest is first. Its `noise` is the share
    by which chance alone could part the two, as a standard deviation.
    """
    forecast, ledger = valuation.forecast, valuation.known.ledger
    draws, booked, customers = forecast.draws, forecast.booked, forecast.customers
    if draws and (books := draws.model.books) and booked and booked.expected is not None:
        unit = books.order_value or 1
        sales = np.multiply(books.orders, unit), booked.expected * unit
        what = "orders" if books.level_error and not books.order_value else "revenue"
        noise = 2 / np.sqrt(books.orders) * bool(books.level_error)
        return what, _compared(books.recent, books.distant, *sales, noise)
    if not (draws and customers.history) or customers.cycle:
        return None
    own = followed(customers)
    history, entries = own.history, Entries.of(own)
    assert history
    start = ledger.recent[ledger.latest_year].min() if ledger else 0
    ends = (start + months_ago(customers, 12 * _YEARS_COMPARED)[::12]).round().astype(int)
    if len(ends := ends[ends <= history.recorded_days + 1].clip(max=history.recorded_days)) < 2:
        return None

    def by_year(days_ago: Ints, amounts: Floats | None = None) -> Floats:
        return 1.0 * np.histogram(days_ago, ends - 0.5, weights=amounts)[0]

    model = draws.model.for_records()
    so_far = entries.cumulative_purchases(model, draws.model.values(draws.estimate), ends)
    firsts = history.days_ago[history.days_ago >= entries.days_ago[history.buyer]]
    actual, expected = by_year(history.days_ago), by_year(firsts) - np.diff(so_far)
    # A few keen customers make most purchases, so a total varies with the squares of their counts.
    in_year = ((end <= history.days_ago) & (history.days_ago < far) for end, far in pairwise(ends))
    noise = [np.linalg.norm(history.count(rows)) for rows in in_year] / np.maximum(actual, 1)
    what, each = "orders", float(valuation.scale.customers or len(own)) / len(own)
    if ledger:
        what = "orders" if np.isfinite(ledger.orders).any() else "revenue"
        if what == "revenue" and (amounts := _amounts(history)) is not None:
            expected *= by_year(history.days_ago, amounts) / np.maximum(actual, 1)
        sales = getattr(ledger, what)
        days = np.diff(ends[:, None].clip(ledger.recent, ledger.distant), axis=0) * (sales >= 0)
        covered = days.sum(axis=1) / np.diff(ends)
        actual = days @ np.nan_to_num(sales / (ledger.distant - ledger.recent))
        actual = np.where(covered > 0.95, actual / covered.clip(0.95), np.nan)
        # The books' latest year sets the scale, so only earlier ones can part from it.
        expected, each = expected * actual[0] / max(expected[0], 1e-300), 1.0
    found = _compared(ends[:-1], ends[1:], actual * each, expected * each, noise).dropna()
    return (what, found) if len(found) else None


def _compared(*columns: ArrayLike) -> pd.DataFrame:
    return pd.DataFrame(
        np.array(columns).T, columns=["recent", "distant", "actual", "expected", "noise"]
    )


def _amounts(history: PurchaseLog) -> Floats | None:
    """Return each purchase's amount, with the mean for any that has none."""
    if history.amount is None or np.isnan(history.amount).all():
        return None
    return np.nan_to_num(history.amount, nan=float(np.nanmean(history.amount)))
