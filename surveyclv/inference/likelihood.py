"""The log-likelihood of a whole sample and of the books, and the log-posterior built on it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.data.distinct import pooled, pooled_to
from surveyclv.errors import ConvergenceError
from surveyclv.model.exact.records import ExactRecords
from surveyclv.model.grid.records import GridRecords
from surveyclv.model.model import Model
from surveyclv.model.parameters import Prior, log_density, tail_weight
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.records import Block, Route, blocks_of, routes
from surveyclv.model.sales import ExpectedSales

ROUGH, EXACT = 4, 12
"""Correct digits: for the early steps of a search and for posterior draws, and for results."""
ENOUGH = 6
"""Correct digits for an unpublished model, which has no reference values to match."""
_WORTH_POOLING = 700
_STEP = 1e-4
_ONE_SIDED_STEP = 1e-6


class Likelihood:
    """The log-likelihood of distinct records, each weighted by its number of customers."""

    def __init__(self, model: Model, customers: Customers, in_bulk: bool = False) -> None:
        """Values `in_bulk` are for many points, with no gradient and only up to a constant."""
        self.model, self.customers = model, customers
        # Where other parts rule out a gradient, the average over p is better left to the grid.
        self._in_bulk = in_bulk or not (model.is_published or isinstance(model.process, ParetoNBD))
        self.sales = ExpectedSales(model) if model.books else None

    def of(self, customers: Customers) -> Likelihood:
        """Return the same likelihood for other customers."""
        return Likelihood(self.model, customers, self._in_bulk)

    @cached_property
    def blocks(self) -> list[Block]:
        return list(blocks_of(self.model, self.customers, in_bulk=self._in_bulk, are_kept=True))

    @cached_property
    def _routes(self) -> list[Route]:
        return list(routes(self.model, self.customers, self._in_bulk))

    @cached_property
    def is_analytic(self) -> bool:
        """Whether closed forms give the whole gradient."""
        are_closed = all(route.is_published_form for route in self._routes)
        return are_closed and self.model.is_published and not self.sales

    @property
    def is_on_the_grid(self) -> bool:
        return any(route.is_on_the_grid for route in self._routes)

    @property
    def digits(self) -> int:
        """The digits to which a result is worked out."""
        return EXACT if self.is_analytic else ENOUGH

    def pooled(self, spread: float) -> Likelihood:
        """Return a cheaper likelihood of much the same shape, or this one if little is saved."""
        is_banded = self.customers.first_min < self.customers.first_max
        if len(self.customers) * (1 + 5 * (self.is_analytic and is_banded.any())) < _WORTH_POOLING:
            return self
        pools, _ = pooled(self.customers, spread)
        return self.of(pools) if 2 * len(pools) < len(self.customers) else self

    def pooled_to(self, most: int) -> Likelihood:
        pools, _ = pooled_to(self.customers, most)
        return self if pools is self.customers else self.of(pools)

    def by_record(self, points: Floats, digits: int) -> Floats:
        """Return each record's log-likelihood, as (points, records)."""
        values = np.empty((len(points), len(self.customers)))
        for block in self.blocks:
            for draws, each in block.log_likelihood(self.model, points, digits):
                values[draws[:, None], block.rows] = each.log
        return values

    def residuals(self, points: Floats, digits: int) -> Floats:
        """Return the residuals of the books, as (points, residuals)."""
        return self.sales.match(points, digits).residuals if self.sales else points[:, :0]

    def values(self, points: Floats, digits: int) -> Floats:
        values = log_density(self.residuals(points, digits)).sum(axis=1)
        for block in self.blocks:
            weight = self.customers.weight[block.rows]
            for draws, each in block.log_likelihood(self.model, points, digits):
                values[draws] += each.log @ weight
        return values

    def analytic(self, points: Floats, digits: int) -> tuple[Floats, Floats]:
        """Return the values and their gradients, where `is_analytic`."""
        values, gradients = np.zeros(len(points)), np.zeros(points.shape)
        for block in self.blocks:
            assert isinstance(block.records, ExactRecords)
            weight = self.customers.weight[block.rows]
            for draws, each in block.log_likelihood(self.model, points, digits, True):
                values[draws] += each.log @ weight
                for column, name in enumerate(self.model.names):
                    if name in each.gradient:
                        gradients[draws, column] += each.derivative(name) @ weight
        return values, gradients

    def linearised(self, point: Floats, digits: int) -> Linearised:
        """Return every record and residual at a point, with its gradient."""
        if self.is_analytic:
            return self._linearised_exactly(point, digits)
        # One grid serves every point, and so is smooth enough for a short step to one side. What
        # moves records takes such a step anywhere, since each costs its own integrals.
        is_smooth = all(isinstance(block.records, GridRecords) for block in self.blocks)
        is_central = np.array([not (is_smooth or each.moves_records) for each in self.model.free])
        steps = np.diag(np.where(is_central, _STEP, _ONE_SIDED_STEP))
        points = np.vstack([point, point + steps, point - steps[is_central]])
        behind = np.where(is_central, len(point) + is_central.cumsum(), 0)
        widths = (steps.diagonal() * (1 + is_central))[:, None]
        found = []
        for values in (self.by_record(points, digits), self.residuals(points, digits)):
            found += [values[0], (values[1 : 1 + len(point)] - values[behind]) / widths]
        return Linearised(self.customers.weight, *found)

    def _linearised_exactly(self, point: Floats, digits: int) -> Linearised:
        found = np.empty((1 + len(point), len(self.customers)))
        for block in self.blocks:
            ((_, each),) = block.log_likelihood(self.model, point[None], digits, True)
            found[:, block.rows] = [each.log, *map(each.derivative, self.model.names)]
        return Linearised(self.customers.weight, found[0], found[1:], point[:0], found[1:, :0])


@dataclass(frozen=True)
class Linearised:
    weight: Floats
    records: Floats
    scores: Floats
    """Each record's gradient, as (parameters, records)."""
    residuals: Floats
    jacobian: Floats

    @property
    def value(self) -> float:
        return float(self.records @ self.weight + log_density(self.residuals).sum())

    @property
    def gradient(self) -> Floats:
        pull = self.residuals * tail_weight(self.residuals)
        return self.scores @ self.weight - self.jacobian @ pull

    def of_records(self, weight: Floats | None = None) -> Floats:
        """Return the information in the records alone: the outer product of their scores."""
        return self.scores * (self.weight if weight is None else weight) @ self.scores.T

    def information(self, weight: Floats | None = None) -> Floats:
        """Return the information in the records, with the books' Gauss–Newton term."""
        of_books = self.jacobian * tail_weight(self.residuals) @ self.jacobian.T
        return self.of_records(weight) + of_books


@dataclass(frozen=True)
class LogPosterior:
    """What a search maximises. A step that makes a record impossible gives −inf or NaN."""

    likelihood: Likelihood
    prior: Prior
    digits: int

    def values(self, points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.likelihood.values(points, self.digits) + self.prior(points)[0]

    def expand(self, point: Floats) -> tuple[float, Floats, Floats | None]:
        """Return the value, the gradient and, where it comes with them, the information."""
        (prior,), (by_prior,) = self.prior(point[None])
        try:
            with np.errstate(all="ignore"):
                if self.likelihood.is_analytic:
                    (value,), (gradient,) = self.likelihood.analytic(point[None], self.digits)
                    return value + prior, gradient + by_prior, None
                near = self.likelihood.linearised(point, self.digits)
                information = near.information() + self.prior.information(point)
                return near.value + prior, near.gradient + by_prior, information
        except ConvergenceError:
            return -np.inf, by_prior, None

    def hessian(self, point: Floats) -> Floats:
        """Return minus the second derivatives, by differences all taken in one call."""
        size = len(point)
        if self.likelihood.is_analytic:
            points = np.vstack([point, point + _ONE_SIDED_STEP * np.eye(size)])
            with np.errstate(all="ignore"):
                gradients = self.likelihood.analytic(points, self.digits)[1] + self.prior(points)[1]
            hessian = (gradients[0] - gradients[1:]) / _ONE_SIDED_STEP
            return (hessian + hessian.T) / 2
        rows, columns = np.triu_indices(size)
        step = 10 * _STEP
        steps = step * (np.eye(size)[rows] + np.eye(size)[columns])
        values = self.values(np.vstack([point, point + steps, point - steps]))
        along = np.zeros((size, size))
        along[rows, columns] = along[columns, rows] = 2 * values[0] - sum(np.split(values[1:], 2))
        own = np.diag(along) / 4
        return (along - own - own[:, None]) / (2 * step**2)
