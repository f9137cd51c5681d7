"""The business's own sales, as one more thing for a model to explain."""

from __future__ import annotations

from dataclasses import dataclass

from surveyclv.model.parameters import Parameter
from surveyclv.model.part import Part
from surveyclv.model.priors import PRICE_GROWTH, LogNormal
from surveyclv.units import YEAR

_PRICES = Parameter(
    "books.prices", PRICE_GROWTH, "The size of an order, over that a year before.", is_robust=True
)


@dataclass(frozen=True)
class Books(Part):
    """Sales in blocks of time, the latest first. They are never saved with a fit."""

    kind = "books"
    recent: tuple[float, ...]
    distant: tuple[float, ...]
    """Each block runs between these, in days ago."""
    orders: tuple[float, ...]
    """The orders in each block or, where no spend can turn it into orders, the revenue."""
    errors: tuple[float, ...]
    """The standard deviation of each block's log sales about the model's expectation."""
    new_customers: tuple[float, ...] = ()
    customer_count: float | None = None
    active_customers: float | None = None
    level_error: float | None = None
    """The SD of log(orders in the books / purchases in the model). None for revenue."""
    order_value: float | None = None
    """The spend at which revenue was turned into orders, if it was."""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        # The scale itself lies along a narrow, curved ridge. Its offset from the best does not.
        meaning = "The scale of the {} in the books, over the one that fits them best."
        series = ["orders", *["new_customers"] * self.scales_by_new_customers]
        scales = (
            Parameter(f"books.{name}", LogNormal(1, 1), meaning.format(name.replace("_", " ")))
            for name in series
        )
        is_revenue = self.order_value is not None or self.level_error is None
        return (*scales, *[_PRICES] * bool(is_revenue and len(self.orders) > self.latest_year))

    @property
    def scales_by_new_customers(self) -> bool:
        return bool(self.new_customers) and not (self.customer_count or self.active_customers)

    @property
    def latest_year(self) -> int:
        """The number of blocks in the latest year."""
        return sum(recent - self.recent[0] < 0.9 * YEAR for recent in self.recent)

    @property
    def has_parts_of_years(self) -> bool:
        """Whether the sales could show a season."""
        return self.latest_year > 1

    @property
    def has_size(self) -> bool:
        """Whether the number of customers is known, so that sales show how much each buys."""
        is_counted = self.customer_count or self.active_customers or self.new_customers
        return bool(is_counted) and self.level_error is not None
