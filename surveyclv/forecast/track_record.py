"""How earlier forecasts would have done, which shows how steady the business is."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.closures import Closures
from surveyclv.data.customers import Customers
from surveyclv.data.distinct import distinct, pooled_to
from surveyclv.data.earlier import days_earlier, followed
from surveyclv.data.sales import Sales
from surveyclv.errors import SurveyCLVError
from surveyclv.forecast.drift import Drift, Miss
from surveyclv.forecast.scores import scores_of
from surveyclv.inference.likelihood import ROUGH
from surveyclv.inference.result import FittedModel
from surveyclv.inference.selection.candidate import Candidate
from surveyclv.inference.selection.seasonality import from_log
from surveyclv.model import priors
from surveyclv.model.arrivals.trend import Trend
from surveyclv.model.clocks.clock import Clock
from surveyclv.model.model import Model
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.processes.process import Span
from surveyclv.units import MONTH, WEEK

_POOLS = 300


def track_record(fit: FittedModel) -> list[Miss]:
    """Return the misses from a few cutoffs in the later half of a log, the latest first."""
    customers = fit.require_evidence().customers
    if not customers.history or fit.by_period:
        return []
    days, customers = customers.history.recorded_days, followed(customers)
    cutoffs, longest_step, longest_horizon = priors.TRACK_RECORD
    step, misses = min(days // (2 * cutoffs), longest_step), []
    for back in range(step, step * cutoffs + 1, step) if step >= 14 else ():
        horizon = min(back, longest_horizon)
        earlier, bought = days_earlier(customers, back, horizon)
        if bought.sum() < priors.FEWEST_FORECAST:
            continue
        try:
            misses.append(
                Miss(horizon, float(np.log(_forecast(fit, earlier, horizon) / bought.sum())))
            )
        except SurveyCLVError:
            continue
    return misses


def booked_drift(books: Sales | None) -> Drift:
    """Return the drift of a business whose only track record is in any books."""
    return replace(Drift.after(booked_record(books)), covers_newcomers=False)


def booked_record(books: Sales | None) -> list[Miss]:
    """Return the misses from a few cutoffs in monthly books, scaled to stand for a log's.

    Each forecast is the same months a year before, grown as much as the latest half-year had.
    """
    sales = _by_month(books) if books else np.empty(0)
    cutoffs, longest_step, _ = priors.TRACK_RECORD
    step, misses = min(len(sales) // (2 * cutoffs), round(longest_step / MONTH)), []
    # Each month beside the same one a year before, where the books show both.
    pairs = np.array([sales[12:], sales[:-12]])
    pairs[:, np.isnan(pairs).any(axis=0)] = 0
    nows = pairs.shape[1] - step * np.arange(1, cutoffs + 1)
    for now in nows[nows >= 6]:
        lately, ahead = pairs[:, now - 6 : now], pairs[:, now : now + 12]
        if lately.any() and ahead.any():
            error = np.log(ahead[1].sum() * lately[0].sum() / lately[1].sum() / ahead[0].sum())
            misses.append(Miss(round(ahead.shape[1] * MONTH), float(error) / priors.BOOKED_MISS))
    return misses


def _by_month(books: Sales) -> Floats:
    """Return each month's orders or, if more have it, revenue. NaN is for a month with none."""
    amounts = max(books.orders, books.revenue, key=lambda each: int(np.isfinite(each).sum()))
    is_month = books.is_month & (amounts > 0)
    months = (books.start.astype("M8[M]") - books.start[0].astype("M8[M]")).astype(int)
    sales = np.full(months[-1] + 1, np.nan)
    sales[months[is_month]] = amounts[is_month]
    return sales


def _forecast(fit: FittedModel, customers: Customers, days: int) -> float:
    """Return the customers' purchases by a rough fit in closed form, which sees nothing later."""
    used, is_late = fit.specification.composed, customers.design.is_late
    model = Model(used.process if used.process.has_closed_form else ParetoNBD())
    model = model.with_parts(Clock(closed=Closures.of(customers.audit)))
    if is_late:
        model = model.with_parts(Trend()).fixing(**fit.specification.held)
    kinds = distinct(fit.specification.readable(customers).changed(weight=1))[0]
    pools = pooled_to(kinds, _POOLS)[0]
    best = Candidate.of(model, pools, None if fit.limit else fit.params)
    if used.clock.has_seasons and (seasons := from_log(customers, model, best.values)):
        best = Candidate.of(model.with_parts(seasons), pools, best.values)
    scores = scores_of(best.model, best.values, pools, [Span(days / WEEK)], ROUGH)
    return float(scores.purchases[0] @ pools.weight)
