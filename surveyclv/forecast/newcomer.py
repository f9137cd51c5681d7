"""A customer who has only just been won, at an ordinary time of year."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers, effective_weights
from surveyclv.data.earlier import followed
from surveyclv.forecast.drift import UNSEEN
from surveyclv.forecast.scores import digits_for, scores_of
from surveyclv.inference.result import FittedModel
from surveyclv.model.entries import Entries
from surveyclv.model.grid.traits import FURTHEST, Extent, TraitGrid
from surveyclv.model.model import Model
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.processes.process import Span
from surveyclv.model.recent import Level, recent_ratio
from surveyclv.units import WEEK, YEAR

_DIGITS, _STEP = 5, 1e-3
_NEWCOMER = Customers.of_summary(x=0, t_x=0, T=0)


def newcomer_repeats(model: Model, point: Floats, spans: Sequence[Span]) -> Floats:
    """Return a new customer's repeat purchases in each span."""
    if isinstance(process := model.process, PeriodProcess):
        periods, weights = process.counted(spans, is_new=True)
        return process.repeats(model.values(point), periods) @ weights
    plain = Model(process)
    scores = scores_of(plain, model.values(point), _NEWCOMER, spans, digits_for(plain))
    return scores.purchases[:, 0]


def latest_cohorts(fit: FittedModel) -> Level:
    """Return the repeat purchases of a log's latest customers, over those that the fit expects."""
    evidence = fit.require_evidence()
    if not evidence.customers.history or fit.specification.is_named or fit.by_period:
        return UNSEEN
    customers = followed(evidence.customers)
    history, entries = customers.history, Entries.of(customers)
    assert history
    bought = history.count(history.days_ago < entries.days_ago[history.buyer])
    expected = entries.purchases(evidence.model, evidence.values)
    is_new = customers.first_min < history.recorded_days
    if not (bought[is_new].any() and expected[is_new].any()):
        return UNSEEN
    weight = effective_weights(customers.weight[is_new])
    return recent_ratio(1.0 * bought[is_new], expected[is_new], customers.first_min[is_new], weight)


def newcomer_pattern(model: Model, points: Floats, edges: Floats) -> Floats:
    """Return a new customer's repeat purchases between some ages in days, as (periods, points)."""
    if isinstance(model.process, PeriodProcess):
        return np.atleast_2d(model.process.repeats_between(model.params(points), edges)).T
    traits = model.process.traits(model.params(points))
    grid = TraitGrid.of(traits, Extent(FURTHEST), _DIGITS)
    return np.diff(grid.repeats(traits, edges / WEEK)).clip(0).T


def chance_error(fit: FittedModel) -> float:
    """Return the relative standard error of five years' purchases, by the delta method."""
    evidence = fit.require_evidence()
    point, is_chance = evidence.optimum.point, [not each.source for each in evidence.model.free]
    points = np.vstack([point, point + _STEP * np.eye(len(point))[is_chance]])
    (logs,) = np.log1p(newcomer_pattern(evidence.model, points, np.array([0, 5 * YEAR])))
    gradient = (logs[1:] - logs[0]) / _STEP
    covariance = np.linalg.pinv(evidence.optimum.hessian[np.ix_(is_chance, is_chance)])
    return float(np.sqrt(abs(gradient @ covariance @ gradient)))


def retention(model: Model, points: Floats, days: Floats) -> Floats:
    """Return the share of new customers still active at each age, as (ages, points)."""
    if isinstance(model.process, PeriodProcess):
        return np.atleast_2d(model.process.retention(model.params(points), days)).T
    traits = model.process.traits(model.params(points))
    grid = TraitGrid.of(traits, Extent(max(days.max() / WEEK, 1)), _DIGITS)
    return grid.retention(traits, days / WEEK).T


def buying_again(model: Model, points: Floats) -> Floats:
    """Return the share of new customers who buy again within a year, at each point."""
    if isinstance(model.process, PeriodProcess):
        return model.process.buying_again(model.params(points))
    traits = model.process.traits(model.params(points))
    return TraitGrid.of(traits, Extent(YEAR / WEEK, 1), _DIGITS).buying_again(traits, YEAR / WEEK)
