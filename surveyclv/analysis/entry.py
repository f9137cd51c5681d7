"""From customers and options to an analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from surveyclv.analysis.analysis import Analysis
from surveyclv.analysis.fitted import FittedAnalysis
from surveyclv.analysis.stated import StatedAnalysis
from surveyclv.data.customers import Customers, Recruited
from surveyclv.data.panel import brand_peers
from surveyclv.errors import InputError
from surveyclv.fitting.given import Given, customers_in
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.groups.market import Borrowed, Market
from surveyclv.inference.choice import Choice
from surveyclv.inference.estimation import estimate
from surveyclv.inference.known import Known
from surveyclv.ingest.numbers import mixed_currencies, typed_number
from surveyclv.ingest.signs import Amount
from surveyclv.options import option
from surveyclv.units import parse_share


def analyse(
    customers: Given,
    *,
    model: str | None = None,
    prior: str | None = None,
    seasons: str | Sequence[float] | None = None,
    regularity: str | int | None = None,
    horizon: str | timedelta = "12m",
    discount: float | str = 0.1,
    spend: float | str | None = None,
    margin: float | str | None = None,
    retention: float | str | None = None,
    acquisition_cost: float | str | None = None,
    target_return: float | str = 3,
    currency: str | None = None,
    business: str | None = None,
    seed: int = 0,
    **known: Any,
) -> Analysis:
    """Fit the customers and value them, as `surveyclv report` does.

    Args:
        customers: From `read`, or anything that it takes, with its keywords.
        model, prior, seasons, regularity: As for `fit`.
        horizon, discount, spend, margin: As for `Fit.predict`.
        retention: The share of customers kept each year, for a survey that cannot show it.
        acquisition_cost: Of winning one customer. It and `spend` may be text, such as "£25".
        target_return: A new customer's value as a multiple of that cost, such as 3 or "3:1".
        currency: A sign or a code. By default, that of `spend`, the data, cost or books.
        business: Its name, for titles.
        seed: For the posterior draws behind the ranges.
        known: Any of `books`, `growth`, `customer_count`, `active_customers`, `population`,
            `orders_last_year` and `revenue_last_year`.
    """
    customers, choice = (
        customers_in(customers, known, may_be_several_brands=True),
        Choice.of(model, prior, True, seasons, regularity),
    )
    spend, cost = (
        _amount(spend, option("spend")),
        _amount(acquisition_cost, option("acquisition_cost")),
    )
    currency = currency or _currency(customers, spend, cost)
    assumptions = Assumptions.of(
        horizon, discount, spend, margin, cost, target_return, currency, business
    )
    if seed < 0:
        raise InputError(f"{option('seed')} must be 0 or more, not {seed}.")
    analyse_one = partial(_analyse_one, assumptions, choice, retention, seed)
    if peers := brand_peers(customers):
        market = Market(peers, analyse_one, known)
        return replace(market.leading[1], market=market)
    return analyse_one(customers, known, Borrowed())


def _analyse_one(
    assumptions: Assumptions,
    choice: Choice,
    retention: float | str | None,
    seed: int,
    customers: Customers,
    known: Mapping[str, Any],
    borrowed: Borrowed,
) -> Analysis:
    facts = replace(Known.of(customers.as_of, **known), population_error=borrowed.population_error)
    spend = assumptions.spend
    if facts.books and not assumptions.currency:
        assumptions = replace(assumptions, currency=facts.books.currency)
    if spend and facts.ledger and facts.ledger.order_value:
        raise InputError(
            f"Your orders and revenue already fix the spend, so leave out {option('spend')}."
        )
    if customers.design.shows_leaving and retention is None:
        estimation = borrowed.applied_to(estimate(customers, facts, choice, spend))
        customers = estimation.marginal.require_evidence().customers
        return FittedAnalysis(customers, assumptions, facts, choice, seed, estimation)

    is_listed = customers.recruited == Recruited.LIST
    if (
        retention is not None
        and (is_listed & (customers.has_last | customers.has_exact_dates)).any()
    ):
        raise InputError(
            f"These data show how many customers stay, so leave out {option('retention')}."
        )
    if choice != Choice.of() or facts.growth is not None:
        raise InputError(
            f"No model is fitted to a stated pace, so leave out {option('model')}, "
            f"{option('prior')}, {option('seasons')}, {option('regularity')} and "
            f"{option('growth')}."
        )
    kept = None if retention is None else parse_share(retention, option("retention"))
    is_count_unused = bool(facts.customer_count) and not customers.design.is_from_list
    if is_count_unused:
        facts = replace(facts, customer_count=None)
    return StatedAnalysis(customers, assumptions, facts, choice, seed, kept, is_count_unused)


def _amount(amount: float | str | None, option: str) -> float | None:
    if not isinstance(amount, str):
        return amount
    try:
        return Amount.signed(typed_number(amount, may_be_fine=True), amount)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None


def _currency(customers: Customers, spend: float | None, cost: float | None) -> str | None:
    """Return the sign that money was given with. A typed spend replaces the data's."""
    of_spend, of_cost = (getattr(amount, "sign", None) for amount in (spend, cost))
    of_value = of_spend or (customers.audit.currency if customers.audit else None)
    # A$ and $ may well be one currency.
    if (
        of_value
        and of_cost
        and of_value[-1] != of_cost[-1]
        and mixed_currencies([of_value, of_cost])
    ):
        raise InputError(
            f"{option('acquisition_cost')} is in {of_cost}, but spend is in {of_value}. Give both "
            "in one."
        )
    return of_value or of_cost
