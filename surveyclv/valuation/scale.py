"""Calibration: the scale that a business's own totals put on one customer's figures."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.data.customers import Customers, Recruited, effective_weights
from surveyclv.data.sales import Sales
from surveyclv.errors import InputError
from surveyclv.forecast.forecast import Forecast
from surveyclv.forecast.uncertain import ErrorModel, Uncertain
from surveyclv.inference.known import Known
from surveyclv.options import option
from surveyclv.valuation.corrections import corrected

# Both are assumed, and far beyond the errors of answers, which seldom reach a factor of three.
_WIDEST_GAP = 30
_MOST_CUSTOMERS = 1e9


@dataclass(frozen=True, eq=False)
class Scale:
    customers: Uncertain | None
    """The number of customers whom the totals cover. None where only revenue is known."""
    buying: Uncertain | None = None
    """Orders in the books for each purchase in the model, where a size is known too."""
    spend: Uncertain | None = None
    """The mean spend on a purchase that the books imply."""
    revenue_per_purchase: Uncertain | None = None
    """With no size and no spend: the base's revenue for each purchase of the average customer."""

    @classmethod
    def of(cls, known: Known, forecast: Forecast, reply_rate: float = 1.0) -> Scale:
        """Return the scale. A `reply_rate` below 1 takes other buyers to have said "never"."""
        booked, ledger, errors = forecast.booked, known.ledger, forecast.errors
        size = (booked and booked.customers) or _size(known, forecast, reply_rate)
        if not (booked and ledger):
            size = size or errors.certain(len(forecast.customers))
            return cls(size, *corrected(forecast, known.corrections))

        scale, spend = booked.scale, None
        if booked.is_revenue:
            own = forecast.customers
            if not size and own.cycle and not own.design.is_survey:  # Such records hold everyone.
                size = errors.certain(len(own))
            return cls(size, spend=scale / size) if size else cls(None, revenue_per_purchase=scale)
        if (price := ledger.todays_order_value) is not None:
            spend = errors.certain(price)
        elif booked.order_value and forecast.spend and float(forecast.spend.usual) > 0:
            # The books were turned into orders at one spend, and the forecast is priced at another.
            scale = scale * booked.order_value / forecast.spend.usual
        return cls(size, scale / size, spend) if size else cls(scale, spend=spend)

    def require_credible(self, books: Sales, sample: int) -> None:
        """Refuse books that put a scale on a sample of customers which no business could have."""
        size, buying = float(self.customers or sample), float(self.buying or 1)
        if not 1 / _WIDEST_GAP < buying < _WIDEST_GAP:
            implied = f"each customer buys {_roughly(buying)} times as much as the data show"
        elif self.buying is None and not sample / _WIDEST_GAP < size < _MOST_CUSTOMERS:
            implied = f"there are {_roughly(size)} customers, and the data hold {sample:,}"
        else:
            return
        raise InputError(
            f"{books.describe()} These books cannot belong to the data: by them, {implied}. "
            f"{books.notes[0]} If that is wrong, give {option('books_columns', 'revenue=NAME')} "
            f"or {option('books_settings', 'revenue_scale=NUMBER')}. Check any count of customers."
        )


def _roughly(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.15g}"


def _size(known: Known, forecast: Forecast, reply_rate: float) -> Uncertain | None:
    if known.customer_count:
        return known.customer_count / forecast.ever_bought
    if known.active_customers:
        if not (forecast.bought_last_year and float(forecast.bought_last_year) > 0):
            raise InputError(
                f"{option('active_customers')} cannot scale these customers: none of them bought "
                f"in the last 12 months. Use {option('customer_count')}."
            )
        return known.active_customers / forecast.bought_last_year
    if not known.population:
        return None
    buyers, others = buyers_and_others(forecast.customers, forecast.errors)
    people = forecast.errors.certain(known.population)
    if known.population_error is not None:
        people = people * forecast.errors.by_chance(
            1, known.population_error[: forecast.errors.draws]
        )
    if not forecast.customers.design.has_lapsed:
        return people * buyers / (buyers + others)
    # A screen hides some buyers, who belong to the population all the same.
    found = (buyers * (1 / reply_rate - 1) / others).clip(high=1) * others
    return people * (buyers + found) / (buyers * forecast.ever_bought + others)


def buyers_and_others(customers: Customers, errors: ErrorModel) -> tuple[Uncertain, Uncertain]:
    """Return how many respondents did and did not buy, in proportion."""
    audit, weight = customers.audit, customers.weight
    if Recruited.PURCHASE in customers.design.recruited:
        raise InputError(
            f"{option('population')} needs a panel, and these people answered as they bought."
        )
    if audit is None or not audit.never_bought:
        raise InputError(
            f"{option('population')} needs the share of people who ever bought, but nobody in this "
            f'file answered "never". Include those responses, or use {option("customer_count")}.'
        )
    # Weights stand for fewer respondents than their number, by the same ratio for everyone.
    respondents = effective_weights(weight).sum() * np.array([1, audit.never_bought / weight.sum()])
    both = errors.by_chance(
        respondents, errors.random(2).gamma(respondents, size=(errors.draws, 2)).T
    )
    return both[0], both[1]
