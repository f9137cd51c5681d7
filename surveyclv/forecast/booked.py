"""The business's own sales, set against the purchases of its customers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Bools, Floats, Ints
from surveyclv.data.customers import Customers
from surveyclv.data.earlier import followed
from surveyclv.errors import InputError
from surveyclv.forecast.uncertain import ErrorModel, Uncertain
from surveyclv.inference.draws import Draws
from surveyclv.inference.known import Known
from surveyclv.inference.likelihood import ROUGH
from surveyclv.model.books import Books
from surveyclv.model.sales import ExpectedSales
from surveyclv.model.spend.model import net_share
from surveyclv.units import YEAR


@dataclass(frozen=True, eq=False)
class Booked:
    scale: Uncertain
    """Orders in the books, for each purchase by the average customer whom the figures cover."""
    is_revenue: bool
    """Whether `scale` is revenue instead, since nothing turns that into orders."""
    customers: Uncertain | None = None
    """The number of customers whom the figures cover, where the books show it."""
    order_value: float | None = None
    """A spend, other than the forecast's, at which revenue was turned into orders."""
    expected: Floats | None = None
    """The orders that a model expects in each block of its books."""

    @classmethod
    def of_model(cls, draws: Draws, errors: ErrorModel, ever_bought: Uncertain) -> Booked:
        """Return the books against the sales that a model expects."""
        books, sales, points = draws.model.books, ExpectedSales(draws.model), draws.points
        assert books
        matches = [sales.match(points[rows], ROUGH) for rows in draws.batches]
        scale = errors.at_points(np.hstack([match.scale for match in matches])) / ever_bought
        sizes = [match.customers for match in matches if match.customers is not None]
        size = errors.at_points(np.hstack(sizes)) / ever_bought if sizes else None
        return cls(scale, not books.level_error, size, books.order_value, matches[0].expected[0])

    @classmethod
    def of_pace(cls, books: Books, yearly: Uncertain) -> Booked:
        """Return the books against a stated number of purchases a year."""
        days = np.subtract(books.distant, books.recent)[: books.latest_year].sum()
        orders = sum(books.orders[: books.latest_year]) / days * YEAR
        return cls(orders / yearly, not books.level_error, order_value=books.order_value)

    @classmethod
    def of_log(
        cls, customers: Customers, known: Known, errors: ErrorModel, spend: float | None
    ) -> Booked:
        """Return the latest year of the books against a log's own purchases in that time."""
        ledger, own = known.ledger, followed(customers)
        history = own.history
        assert ledger
        assert history
        rows = ledger.latest_year
        recent, distant = ledger.recent[rows, None], ledger.distant[rows, None]

        def is_booked(days_ago: Floats) -> Ints:
            edges = np.hstack([recent, distant]).ravel()
            return np.searchsorted(edges, days_ago, "right") % 2

        is_inside = is_booked(1.0 * history.days_ago) == 1
        if not is_inside.any():
            raise InputError(
                "The log has no order in the latest year of the books. Check the dates."
            )
        purchases = is_inside.sum() / len(own)
        if own.design.is_late:
            # A late log that is shorter than the year lacks the rest of its orders.
            purchases /= is_booked(1.0 * np.arange(history.recorded_days)).sum() / np.sum(
                distant - recent
            )
        orders, revenue = ledger.orders[rows], ledger.revenue[rows]
        price = ledger.order_value or spend or _mean_amount(own, is_inside)
        orders = np.where(np.isnan(orders), revenue / (price or 1), orders)
        size, new = None, np.sum(ledger.new_customers[rows])
        if (
            new > 0
            and not (known.has_size or own.design.is_late)
            and (won := is_booked(own.first_min).mean())
        ):
            size = errors.certain(new / won)
        is_revenue = not price and bool(np.isnan(ledger.orders[rows]).all())
        return cls(errors.certain(orders.sum() / purchases), is_revenue, size)


def _mean_amount(customers: Customers, purchases: Bools) -> float | None:
    """Return the mean amount of some of a log's purchases, less the usual share of refunds."""
    assert customers.history
    amounts = customers.history.amount
    if amounts is None or not np.nansum(amounts[purchases]) > 0:
        return None
    return float(np.nanmean(amounts[purchases])) * net_share(customers)
