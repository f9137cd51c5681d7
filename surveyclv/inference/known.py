"""What a business already knows of itself: its size, its sales and its growth."""

from __future__ import annotations

from dataclasses import dataclass, fields
from datetime import date, timedelta
from typing import Any

import numpy as np

from surveyclv.arrays import ONE_DAY, Bools, Floats
from surveyclv.data.amounts import positive
from surveyclv.data.closures import Closures
from surveyclv.data.corrections import Corrections
from surveyclv.data.customers import Customers
from surveyclv.data.sales import Sales
from surveyclv.errors import InputError
from surveyclv.ingest.holes import Takings
from surveyclv.model import priors
from surveyclv.model.recent import recent_price
from surveyclv.options import option
from surveyclv.units import YEAR, parse_change

_TOTALS = (
    *("customer_count", "active_customers", "population"),
    *("orders_last_year", "revenue_last_year"),
)
HOW_TO_READ = ("books_mapping", "books_columns", "books_settings")


def books_beside(customers: Customers, books: Any, **how: Any) -> Sales | None:
    """Return the books up to the customers' as-of date, unless they are of another time."""
    if books is None or isinstance(books, Sales):
        if idle := [name for name in HOW_TO_READ if how.get(name)]:
            raise InputError(f"{option(idle[0])} says how to read {option('books')}, so give that.")
        return books
    from surveyclv.ingest.books import read_books

    sales = read_books(books, customers.as_of, *map(how.get, HOW_TO_READ))
    if customers.as_of:
        days = min(customers.first_max.max(), priors.BOOK_YEARS * YEAR)
        if sales.end[-1].item() <= (start := customers.as_of - timedelta(days)):
            raise InputError(
                f"{sales.describe()} These books cannot belong to the data, which need sales from "
                f"between {start} and {customers.as_of}. Check their dates, and {option('as_of')}."
            )
    return sales


@dataclass(frozen=True, eq=False)
class Ledger:
    """Sales by period, the latest first, in days before the as-of date. Unknown amounts are NaN."""

    recent: Floats
    distant: Floats
    orders: Floats
    revenue: Floats
    new_customers: Floats

    @property
    def latest_year(self) -> Bools:
        """The periods that end within a year of the latest one with sales."""
        has_sales = np.isfinite(self.orders) | np.isfinite(self.revenue)
        if not has_sales.any():
            raise InputError("The books need orders or revenue, and not only new customers.")
        return has_sales & (self.recent < self.recent[has_sales].min() + YEAR - 5)

    @property
    def order_value(self) -> float | None:
        """Revenue over orders, in the latest year that shows both."""
        has_both = (self.orders > 0) & np.isfinite(self.revenue)
        if not has_both.any():
            return None
        latest = has_both & (self.recent < self.recent[has_both].min() + YEAR - 5)
        return float(self.revenue[latest].sum() / self.orders[latest].sum())

    @property
    def todays_order_value(self) -> float | None:
        """Revenue over orders at the end of the books, on the trend of any inflation."""
        rows = (self.orders > 0) & np.isfinite(self.revenue)
        if not rows.any():
            return None
        orders, days_ago = self.orders[rows], (self.recent + self.distant)[rows] / 2
        each = (self.revenue[rows] / orders).clip(0)
        return recent_price(each, days_ago - self.recent[rows].min(), orders).value


@dataclass(frozen=True, eq=False)
class Known:
    customer_count: float | None = None
    """Everyone who ever bought."""
    active_customers: float | None = None
    """The number who bought in the last 12 months."""
    population: float | None = None
    """Whom a panel represents, buyers or not."""
    orders_last_year: float | None = None
    revenue_last_year: float | None = None
    books: Sales | None = None
    growth: float | None = None
    """The yearly growth in new customers: 0.2 for 20%."""
    as_of: date | None = None
    """The day from which the books count back."""
    closed: Closures | None = None
    """The days on which the books can show no sales."""
    population_error: Floats | None = None
    """Draws of a factor on `population`, where that is itself an estimate."""
    corrections: Corrections | None = None
    """For one of a panel's several brands: what another's books show of the answers."""

    @classmethod
    def of(
        cls, customers: Customers, books: Any = None, growth: Any = None, **totals: Any
    ) -> Known:
        """Return these options as users give them, with the books read."""
        how = {name: totals.pop(name, None) for name in HOW_TO_READ}
        for name in totals.keys() - set(_TOTALS):
            raise TypeError(f"There is no keyword called {name}.")
        books, as_of = books_beside(customers, books, **how), customers.as_of
        if books is not None:
            as_of = as_of or (books.end[-1] - ONE_DAY).item()
        closed, audit = Closures.of(customers.audit), customers.audit
        if books is not None and as_of and not (audit and "gaps" in audit.accepted):
            Takings.of_books(books, as_of, closed.stretches if closed else ()).check(books.source)
        growth = None if growth is None else parse_change(growth, option("growth"))
        return cls(**totals, books=books, growth=growth, as_of=as_of, closed=closed)

    def __post_init__(self) -> None:
        for name in _TOTALS:
            positive(getattr(self, name), option(name))
        if sum(map(bool, (self.customer_count, self.active_customers, self.population))) > 1:
            raise InputError(
                f"Give only one of {option('customer_count')}, {option('active_customers')} and "
                f"{option('population')}. {option('active_customers')} is the safest, since it "
                "does not rely on lapsed customers answering."
            )
        if self.books and (self.orders_last_year or self.revenue_last_year):
            raise InputError(
                f"Give either {option('books')} or last year's totals, which the books hold."
            )
        if (self.active_customers or 0) > (self.orders_last_year or np.inf):
            raise InputError(
                f"{option('active_customers')} cannot be more than {option('orders_last_year')}, "
                "since each of them ordered in that year. Check that the two are not swapped."
            )

    @property
    def has_size(self) -> bool:
        return bool(self.customer_count or self.active_customers or self.population)

    @property
    def counts_lapsed(self) -> bool:
        """Whether the number who ever bought is known, so that figures can cover them all."""
        return bool(self.customer_count or (self.books and np.nansum(self.books.new_customers)))

    @property
    def ledger(self) -> Ledger | None:
        """The books, of which last year's totals are the one-row case."""
        if self.books and self.as_of:
            books, columns = self.books, self.books.days_ago(self.as_of)
            amounts = (books.orders, books.revenue, books.new_customers)
            return Ledger(*(column[::-1] for column in (*columns, *amounts)))
        if self.orders_last_year or self.revenue_last_year:
            row = (0, YEAR, self.orders_last_year, self.revenue_last_year, None)
            return Ledger(*np.array(row, float)[:, None])
        return None

    def leaves_unsized(self, customers: Customers) -> bool:
        """Return whether the customers are a survey's, and nothing says of how many."""
        return customers.design.is_survey and not (self.has_size or self.ledger)

    def is_covered_by(self, customers: Customers) -> bool:
        """Return whether the customers' log holds all their orders in the books' latest year."""
        ledger, history = self.ledger, customers.history
        if not (ledger and history):
            return False
        start = ledger.distant[ledger.latest_year].max()
        has_older = bool((customers.first_max > history.recorded_days).any())
        return start < history.recorded_days + 1 or not has_older

    def as_typed(self) -> dict[str, object]:
        """Return the options that were given, as the command would take them."""
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        del given["as_of"], given["closed"], given["population_error"], given["corrections"]
        if self.books:
            files = {name: path.name for name, path in self.books.paths.items()}
            given |= {"books": "BOOKS", **files, **self.books.options}
        return given | {"growth": None if self.growth is None else f"{100 * self.growth:.12g}%"}
