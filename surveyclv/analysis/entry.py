"""From customers and options to an analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import combinations
from typing import Any

from surveyclv.analysis.analysis import Analysis
from surveyclv.analysis.fitted import FittedAnalysis
from surveyclv.analysis.stated import StatedAnalysis
from surveyclv.arrays import ONE_DAY
from surveyclv.data.customers import Customers, Recruited
from surveyclv.data.panel import brand_peers, require_one_brand
from surveyclv.data.sales import Sales
from surveyclv.data.targets import Targets
from surveyclv.errors import InputError
from surveyclv.fitting.given import Given, customers_in
from surveyclv.forecast.assumptions import Assumptions
from surveyclv.forecast.fitted import ScoredSample
from surveyclv.groups.market import Borrowed, Market
from surveyclv.inference.choice import Choice
from surveyclv.inference.estimation import estimate
from surveyclv.inference.known import HOW_TO_READ, Known, books_beside
from surveyclv.ingest.mapping.questions import Choice as Answer
from surveyclv.ingest.mapping.questions import OpenQuestions, Question
from surveyclv.ingest.numbers import typed_number
from surveyclv.ingest.signs import Amount, may_be_one_currency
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
    new_customers: float | None = None,
    targets: Any = None,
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
        new_customers: How many to win each year. By default, as many as at today's rate.
        targets: The revenue planned for each coming year: a path, a DataFrame, a dict or a list.
        seed: For the posterior draws behind the ranges.
        known: Any of `books`, `growth`, `customer_count`, `active_customers`, `population`,
            `orders_last_year` and `revenue_last_year`. `books_mapping`, `books_columns` and
            `books_settings` say how to read the books.
    """
    customers = customers_in(customers, known, may_be_several_brands=True)
    choice = Choice.of(model, prior, True, seasons, regularity)
    spend = _amount(spend, option("spend"))
    cost = _amount(acquisition_cost, option("acquisition_cost"))
    currency = _currency(
        customers,
        currency,
        spend=spend,
        acquisition_cost=cost,
        revenue_last_year=known.get("revenue_last_year"),
    )
    assumptions = Assumptions.of(
        horizon, discount, spend, margin, cost, target_return, currency, business
    )
    if seed < 0:
        raise InputError(f"{option('seed')} must be 0 or more, not {seed}.")
    _check_rate(customers, new_customers)
    plan = None
    if targets is not None:
        require_one_brand(customers)
        how = {name: known.pop(name, None) for name in HOW_TO_READ}
        known["books"] = books_beside(customers, known.get("books"), **how)
        plan = read_plan(targets, customers, known["books"])
    analyse_one = partial(_analyse_one, assumptions, choice, retention, seed)
    if peers := brand_peers(customers):
        market = Market(peers, analyse_one, known, seed)
        found = replace(market.leading[1], market=market)
    else:
        found = analyse_one(customers, known, Borrowed())
    if plan and plan.currency:
        own = found.assumptions.currency or plan.currency
        if not may_be_one_currency([own, plan.currency]):
            raise InputError(
                f"The targets are in {plan.currency}, but the figures in {own}. Give both in one."
            )
        found = replace(found, assumptions=replace(found.assumptions, currency=own))
    return replace(found, new_customers=new_customers, plan=plan)


def revalue(
    analysis: Analysis,
    *,
    discount: float | str = 0.1,
    margin: float | str | None = None,
    acquisition_cost: float | str | None = None,
    target_return: float | str = 3,
    business: str | None = None,
    new_customers: float | None = None,
) -> Analysis:
    """Return what `analyse` would with these keywords in place of its own, and with no new fit."""
    earlier, cost = analysis.assumptions, _amount(acquisition_cost, option("acquisition_cost"))
    _check_rate(analysis.customers, new_customers)
    currency = _currency(analysis.customers, earlier.currency, spend=None, acquisition_cost=cost)
    terms = Assumptions.of(
        "1y", discount, earlier.spend, margin, cost, target_return, currency, business
    )
    return analysis.with_terms(replace(terms, horizon_days=earlier.horizon_days), new_customers)


def _check_rate(customers: Customers, new_customers: float | None) -> None:
    if new_customers is None:
        return
    require_one_brand(customers)
    if not 0 <= new_customers < 1e12:
        raise InputError(f"{option('new_customers')} must be 0 or more, not {new_customers}.")


def read_plan(targets: Any, customers: Customers, books: Sales | None) -> Targets:
    """Return the targets, from the customers' date and in the books' financial years."""
    from surveyclv.ingest.targets import read_targets

    if books is None:
        return read_targets(targets, customers.as_of)
    as_of = customers.as_of or (books.end[-1] - ONE_DAY).item()
    return read_targets(targets, as_of, (books.mapping or {}).get("year_end"))


def _analyse_one(
    assumptions: Assumptions,
    choice: Choice,
    retention: float | str | None,
    seed: int,
    customers: Customers,
    known: Mapping[str, Any],
    borrowed: Borrowed,
) -> Analysis:
    facts = replace(
        Known.of(customers, **known),
        population_error=borrowed.population_error,
        corrections=borrowed.corrections,
    )
    spend = assumptions.spend
    if facts.books and not assumptions.currency:
        assumptions = replace(assumptions, currency=facts.books.currency)
    if spend and facts.ledger and facts.ledger.order_value:
        raise InputError(
            f"Your orders and revenue already fix the spend, so leave out {option('spend')}."
        )
    if customers.design.shows_leaving and retention is None:
        estimation = borrowed.estimation or estimate(customers, facts, choice, spend)
        customers = estimation.marginal.require_evidence().customers
        sample = ScoredSample(estimation, assumptions, facts, seed)
        return FittedAnalysis(customers, assumptions, facts, choice, seed, sample)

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


def _currency(customers: Customers, stated: str | None, **amounts: float | None) -> str | None:
    """Return the sign for the figures, once all the money is known to be in one currency."""
    typed = {name: each for name, each in amounts.items() if isinstance(each, Amount) and each.sign}
    signs = {name: each.written for name, each in typed.items()} | {"currency": stated or ""}
    for (one, its), (other, theirs) in combinations(signs.items(), 2):
        if not may_be_one_currency([its, theirs]):
            raise InputError(
                f"{option(one)} is in {its}, but {option(other)} is in {theirs}. Give both in one."
            )
    audit = customers.audit
    own = audit.currency if audit else None
    for name, each in typed.items() if audit and own and not stated else ():
        if not may_be_one_currency([own or "", each.written]):
            text = (
                f"{option(name)} is in {each.written}, but the data are in {own}. Give both in "
                "one, unless the data's currency is misread or their amounts go unused."
            )
            answer = Answer(each.written, "currency", each.written, "nothing is converted")
            raise OpenQuestions(audit.source if audit else "", [Question((), text, (answer,))])
    of_spend, of_cost = (
        getattr(amounts[name], "sign", None) for name in ("spend", "acquisition_cost")
    )
    return stated or of_spend or own or of_cost
