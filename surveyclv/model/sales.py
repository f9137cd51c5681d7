"""The sales that a model expects in each block of the books, against those that they show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.data.customers import Customers
from surveyclv.model.arrivals.levels import Levels
from surveyclv.model.grid.traits import Extent, StickyGrid
from surveyclv.model.model import Model
from surveyclv.model.parameters import Params
from surveyclv.model.periods.process import PeriodProcess
from surveyclv.model.records import any_records
from surveyclv.units import WEEK, YEAR

# A month with no new customers is as one with this share of the usual.
_NEXT_TO_NONE = 0.01


@dataclass(frozen=True)
class Match:
    """The books against a model's expected sales. Each array has a row for each draw."""

    residuals: Floats
    """The residuals of the books, in standard deviations."""
    scale: Floats
    """Orders in the books, for each purchase by the average of all who ever bought."""
    customers: Floats | None
    """All who ever bought, where the books or a count show it."""
    expected: Floats
    """The orders in each block."""


class ExpectedSales:
    def __init__(self, model: Model) -> None:
        assert model.books
        assert isinstance(model.arrivals, Levels)
        self._model, self._books, self._arrivals = model, model.books, model.arrivals
        age = self._arrivals.edges[-1]
        self._grids = StickyGrid(Extent(age / WEEK))
        everyone = Customers.of(first_min=0, first_max=age, last_min=0, last_max=[YEAR, np.inf])
        self._buyers = any_records(model.for_records(), everyone)

    def match(self, points: Floats, digits: int) -> Match:
        """Return the books against the sales expected at each point (equation 22)."""
        books, every = self._books, self._model.params(points)
        orders, arrived = self._per_customer(points, digits)
        # Revenue rises with prices, which is neither growth nor loyalty.
        years_ago = np.add(books.recent, books.distant) / (2 * YEAR)
        orders = orders / every.get("books.prices", 1) ** years_ago
        errors, gaps = np.array(books.errors), np.log(books.orders) - np.log(orders)
        latest = books.latest_year
        scale, residuals = _scaled(gaps, errors, every["books.orders"], latest)

        size = None
        if books.customer_count:
            size = np.full((len(points), 1), np.log(books.customer_count))
        elif books.active_customers:
            size = np.log(books.active_customers / self._share_buying(points, digits))
        if books.new_customers:
            seen = np.array(books.new_customers)
            floored = [x + _NEXT_TO_NONE * x.mean(axis=-1, keepdims=True) for x in (seen, arrived)]
            gaps = np.log(floored[0] / floored[1])
            noise = np.hypot(errors, (seen + 1) ** -0.5)
            if size is None:
                size, off = _scaled(gaps, noise, every["books.new_customers"], latest)
            else:
                off = _walk(gaps, size, noise)
            residuals = np.hstack([residuals, off])
        if size is not None and books.level_error:
            residuals = np.hstack([residuals, (scale - size) / books.level_error])
        customers = None if size is None else np.exp(size[:, 0])
        return Match(residuals, np.exp(scale[:, 0]), customers, orders * np.exp(scale))

    def _per_customer(self, points: Floats, digits: int) -> Floats:
        """Return orders and first purchases in each block, for each customer who ever bought."""
        model, books = self._model, self._books
        repeats_by_age = self._repeats_by_age(model.params(points), digits)
        found = np.empty((2, len(points), len(books.orders)))
        for draws in model.alike(points):
            params = model.params(points[draws])
            edges = model.weeks_ago(params, np.array(self._arrivals.edges))
            ends = -model.clock.elapsed(params, -np.array([books.recent, books.distant])) / WEEK
            # How long before each end of each block each stretch of arrivals began.
            lead = np.maximum(edges - ends[..., None], 0)
            ages, places = np.unique(lead, return_inverse=True)
            repeats = repeats_by_age(params, ages)
            so_far = np.stack([repeats + ages, 0 * repeats + ages])[..., places.reshape(lead.shape)]
            by_stretch = np.diff(so_far[:, :, 0] - so_far[:, :, 1], axis=-1)
            rates = np.atleast_2d(np.exp(self._arrivals.log_rates(params)))
            shares = rates / (rates @ np.diff(edges))[:, None]
            found[:, draws] = (by_stretch * shares[:, None]).sum(axis=-1)
        return np.maximum(found, 1e-200)

    def _repeats_by_age(self, every: Params, digits: int) -> Callable[[Params, Floats], Floats]:
        """Return a function of parameters and ages: the repeats so far of one arrival a week."""
        if isinstance(process := self._model.process, PeriodProcess):
            return process.purchases_by_age
        grid = self._grids.serving(process.traits(every), digits)
        return lambda params, ages: grid.purchases_by_age(process.traits(params), ages)

    def _share_buying(self, points: Floats, digits: int) -> Floats:
        """Return the share of all customers who bought in the last 12 months, as a column."""
        recent, everyone = self._buyers.mass(self._model, points, digits).T
        return (recent / everyone)[:, None]


def _scaled(gaps: Floats, errors: Floats, offset: Real, latest: int) -> tuple[Floats, Floats]:
    """Return the log of a series' scale, from its `latest` blocks, and its residuals."""
    off = np.log(offset)
    return gaps[:, :latest].mean(axis=1, keepdims=True) + off, _walk(
        gaps, gaps[:, :1] + off, errors
    )


def _walk(gaps: Floats, scale: Floats, errors: Floats) -> Floats:
    """Return the residuals of a level that wanders from each block to the one before."""
    return np.diff(gaps, axis=1, prepend=scale) / errors
