"""The forecast for each customer. Every total, segment and cohort is a sum of these."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from surveyclv.arrays import Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.errors import ConvergenceError
from surveyclv.inference.likelihood import ENOUGH, EXACT
from surveyclv.inference.result import FittedModel
from surveyclv.model.exact.fading import reach_of
from surveyclv.model.exact.records import ExactRecords, Quantity, is_exact
from surveyclv.model.exact.tallies import Tallies
from surveyclv.model.grid.records import GridRecords
from surveyclv.model.grid.traits import TraitGrid
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.periods.records import PeriodRecords
from surveyclv.model.processes.process import Span
from surveyclv.model.records import Block, blocks_of
from surveyclv.numerics.log_value import LogValue, quotient
from surveyclv.threads import single_threaded

# Forecasts build a table for each block of customers, so their blocks are large.
_HISTORIES = 120_000
_ROWS = 500
# Larger counts go in steps of a few percent.
_EVERY_COUNT = 60
_ROUGH, _MOST_DIGITS = 4, 30


@dataclass(frozen=True)
class Scores:
    log_likelihood: Floats
    """Each record's log-likelihood, given that the customer could be in the data."""
    p_alive: Floats
    p_buy: Floats
    """The chance of any purchase in the first span."""
    purchases: Floats
    """The expected purchases, as (spans, customers)."""

    def take(self, rows: Ints) -> Scores:
        return Scores(*(values[..., rows] for values in vars(self).values()))

    def mean(self, weight: Floats) -> Scores:
        """Return the scores of the average customer."""
        return Scores(*(values @ weight / weight.sum() for values in vars(self).values()))

    def calibrated(self, factor: float) -> Scores:
        """Return the scores if each active customer bought `factor` times as often."""
        if factor == 1:
            return self
        purchases, none = self.purchases * factor, 1 - quotient(self.p_buy, self.p_alive)
        p_buy = np.minimum(self.p_alive * (1 - none**factor), purchases[0])
        return replace(self, p_buy=p_buy, purchases=purchases)


@single_threaded
def scores_of(
    model: Model, params: Params, customers: Customers, spans: Sequence[Span], digits: int
) -> Scores:
    """Return each customer's scores, to about `digits` − 3 digits or better."""
    timed = [model.clock.span(params, span) for span in spans]
    spans, factors = [span for span, _ in timed], np.array([factor for _, factor in timed])
    found = _rows(model, params, customers, spans, digits)
    # Only rounding in the last digit can take the share past 1.
    p_alive = np.minimum(found[1], 1)
    purchases = found[3:] * factors[:, None]
    return Scores(found[0], p_alive, found[2].clip(0, np.minimum(p_alive, purchases[0])), purchases)


def fitted_scores(fitted: FittedModel, customers: Customers, spans: Sequence[Span]) -> Scores:
    """Return each customer's scores under a fit, working out each distinct record once."""
    evidence = fitted.evidence
    if evidence and evidence.customers is customers and not fitted.effects:
        kinds, places = evidence.kinds, evidence.places
    else:
        kinds, places = fitted.kinds(customers)
    model, params = fitted.applied_to(kinds)
    return scores_of(model, params, kinds, spans, digits_for(model)).take(places)


def digits_for(model: Model) -> int:
    """Return the digits to score to, which for a published model must match its references."""
    return EXACT if model.is_published else ENOUGH


def chance_of_being_new(model: Model, params: Params, customers: Customers) -> Floats:
    """Return the chance that each first purchase in a log was the first ever (equation 9)."""
    as_new, as_any = (
        _log_mass(model, params, each) for each in (as_if_new(model, customers), customers)
    )
    return np.minimum(np.exp(as_new - as_any), 1) * (customers.first_min < customers.counted_days)


def as_if_new(model: Model, customers: Customers) -> Customers:
    """Return a late log's records, with each first purchase in it as the first ever."""
    period = model.process.days if isinstance(model.process, PeriodProcess) else 0
    newest = customers.first_min + period
    return customers.changed(
        first_max=np.where(customers.first_unrecorded, newest, customers.first_max)
    )


def purchase_ranges(
    model: Model, params: Params, customers: Customers, span: Span, expected: Floats
) -> Floats:
    """Return the ends of the 95% range of each customer's purchases in a span, as two rows."""
    weeks, found = model.clock.span(params, span)[0].weeks, np.empty((2, len(customers)))
    for rows in np.array_split(expected.argsort(), len(customers) // _ROWS + 1):
        own = customers.take(rows)
        most = 20 + 12 * expected[rows].max()
        steps = np.geomspace(_EVERY_COUNT, max(most, _EVERY_COUNT), _EVERY_COUNT)
        counts = np.unique(np.r_[1:_EVERY_COUNT, steps].round()).astype(int)
        if isinstance(model.process, PeriodProcess):
            tails = PeriodRecords(model, own).at_least(params, counts, weeks).T
        else:
            records = GridRecords(model.for_records() if is_exact(own).all() else model, own, weeks)
            records.resolve(min(most, _EVERY_COUNT))
            grid = records.grid_for(params, _ROUGH + 1)
            measure = _tails(grid, counts, weeks)
            tails = records.each_active(grid, params, measure).T / records.mass_on(grid, params)
        found[:, rows] = np.append(0, counts)[[(tails >= 0.975).sum(0), (tails > 0.025).sum(0)]]
    return found


def _log_mass(model: Model, params: Params, customers: Customers) -> Floats:
    found = np.empty(len(customers))
    for block in blocks_of(model, customers, _HISTORIES):
        records = block.without_frames()
        if isinstance(records, PeriodRecords):
            found[block.rows] = LogValue.of(records.mass_at(params)[:, 0]).log
        elif not isinstance(records, GridRecords):
            found[block.rows] = records.total("likelihood", params, 10).log
        else:
            grid = records.grid_for(params, _ROUGH + 1)
            found[block.rows] = LogValue.of(records.mass_on(grid, params)[0]).log
    return found


def _rows(
    model: Model, params: Params, customers: Customers, spans: Sequence[Span], digits: int
) -> Floats:
    """Return the log-likelihood, the two chances and each span's purchases, as rows.

    On the grid, a customer is scored by ever finer rules until two in a row agree.
    """
    found = np.full((3 + len(spans), len(customers)), np.nan)
    ahead = max(reach_of(span, 0) for span in spans)
    waiting, precision = np.arange(len(customers)), digits * 2 // 3
    tolerance = 10.0 ** (0.5 - precision)
    while len(waiting):
        if precision > _MOST_DIGITS:
            raise ConvergenceError
        own = customers if len(waiting) == len(customers) else customers.take(waiting)
        is_settled = np.ones(len(waiting), bool)
        for block in blocks_of(model, own, _HISTORIES, ahead):
            rows = waiting[block.rows]
            if isinstance(block.records, PeriodRecords):
                found[:, rows] = _by_period(block, block.records, params, spans)
                continue
            if not isinstance(block.records, GridRecords):
                found[:, rows] = _in_closed_form(block, block.records, params, spans, digits)
                continue
            before, found[:, rows] = found[:, rows], _on_the_grid(block, params, spans, precision)
            scale = np.vstack([np.ones(len(rows)), found[1:, rows] + 1e-14])
            with np.errstate(invalid="ignore"):
                is_settled[block.rows] = (np.abs(found[:, rows] - before) < tolerance * scale).all(
                    0
                )
        waiting, precision = waiting[~is_settled], precision * 3 // 2
    return found


def _in_closed_form(
    block: Block,
    records: ExactRecords | Tallies,
    params: Params,
    spans: Sequence[Span],
    digits: int,
) -> Floats:
    """Return `_rows` for exact records, each as a ratio to the likelihood (equation 16)."""
    mass = records.total("likelihood", params, digits)
    own = block.without_frames()
    assert isinstance(own, ExactRecords | Tallies)
    quantities: list[Quantity] = ["active", spans[0].weeks, spans]
    joint = np.vstack([own.total(quantity, params, digits).log for quantity in quantities])
    given = np.exp(joint - mass.log[: len(block.rows)])
    given[1] = 1 - given[1]
    return np.vstack([block.given_frames(mass).log, given])


def _by_period(
    block: Block, records: PeriodRecords, params: Params, spans: Sequence[Span]
) -> Floats:
    p_buy = records.at_least(params, np.ones(1, int), spans[0].weeks)
    given = np.vstack([records.p_alive(params).T, p_buy.T, records.purchases(params, spans)])
    likelihood = block.given_frames(LogValue.of(records.mass_at(params)[:, 0]))
    return np.vstack([likelihood.log, given[:, : len(block.rows)]])


def _on_the_grid(block: Block, params: Params, spans: Sequence[Span], digits: int) -> Floats:
    records, size = block.records, len(block.rows)
    assert isinstance(records, GridRecords)
    grid = records.grid_for(params, digits)
    weeks, discounts = np.transpose([(span.weeks, span.discount) for span in spans])
    (any_purchase,) = grid.at_least(np.ones(1, int), spans[0].weeks)

    def measure(active: Floats) -> Floats:
        ahead = np.empty((len(active), len(spans)))
        for discount in np.unique(discounts):
            alike = discounts == discount
            ahead[:, alike] = grid.purchases(active, weeks[alike], discount)
        p_buy = np.tensordot(active, any_purchase, 3)
        return np.column_stack([active.sum(axis=(1, 2, 3)), p_buy, ahead])

    (mass,), joint = records.mass_on(grid, params), records.each_active(grid, params, measure)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.vstack([block.given_frames(LogValue.of(mass)).log, joint[:size].T / mass[:size]])


def _tails(grid: TraitGrid, counts: Ints, weeks: float) -> Callable[[Floats], Floats]:
    """Return a measure of the chance of at least each count, as (customers, counts)."""

    @cache
    def chances(rate: int) -> Floats:
        return grid.at_least(counts, weeks, slice(rate, rate + 1))[:, :, 0].astype(np.float32)

    def measure(active: Floats) -> Floats:
        # A frequent buyer's rate is pinned down to a few of the grid's.
        by_rate, tails = active.sum(axis=(1, 3)), np.zeros((len(active), len(counts)))
        is_held = (by_rate > 1e-14 * by_rate.sum(axis=1, keepdims=True)).any(axis=0)
        for rate in np.flatnonzero(is_held):
            tails += np.tensordot(active[:, :, rate], chances(rate), ([1, 2], [1, 2]))
        return tails

    return measure
