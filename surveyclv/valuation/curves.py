"""Figures laid out over time and over answers, as tables to chart."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints
from surveyclv.customers import Customers
from surveyclv.inference.assumptions import MONEY, PURCHASES, Assumptions
from surveyclv.units import MONTH, WEEK, YEAR
from surveyclv.valuation.agreement import Agreement, band_names
from surveyclv.valuation.figures import bounds
from surveyclv.valuation.headline import Headline
from surveyclv.valuation.prospects import Prospects

_MONTHS = np.arange(61)
_ENDS = ("estimate", "low", "high")


def forecast(headline: Headline) -> pd.DataFrame:
    """Purchases by existing customers in each month of five years.

    They are the total's, or the average customer's where the number of customers is unknown.
    """
    customers = 1.0 if headline.scale.customers is None else headline.scale.customers
    by_month = headline.prospects.existing_by(_MONTHS * MONTH / WEEK)
    return _by_month(np.diff(by_month, axis=0).clip(0) * _buying(headline) * customers, _MONTHS[1:])


def retention(headline: Headline) -> pd.DataFrame:
    """The share of new customers still active, month by month."""
    return _by_month(headline.prospects.retention(_MONTHS * MONTH), _MONTHS)


def new_customer_purchases(headline: Headline) -> pd.DataFrame:
    """A new customer's repeat purchases so far, month by month."""
    return _by_month(headline.prospects.new_by(_MONTHS * MONTH / WEEK) * _buying(headline), _MONTHS)


def purchases_by(headline: Headline, years: Floats) -> pd.DataFrame:
    """Undiscounted estimates by any times, from which a value at any discount rate follows.

    `existing` is the average customer's purchases, `new` a new customer's repeat purchases, and
    `existing_spend` the average customer's spend, where any is known.
    """
    prospects = Prospects(headline.fit, headline.assumptions)
    weeks, buying = np.asarray(years, float) * YEAR / WEEK, _buying(headline)[0]
    table = pd.DataFrame({"years": years})
    table["existing"] = prospects.existing_by(weeks)[:, 0] * buying
    table["new"] = prospects.new_by(weeks)[:, 0] * buying
    assumptions, level = _spend_level(headline)
    if (spend := Prospects(headline.fit, assumptions).spend_by(weeks)) is not None:
        table["existing_spend"] = spend * buying * level
    return table


def scores(headline: Headline, customers: Customers) -> pd.DataFrame:
    """`Fit.predict` with the five-year figures added, at the level that the books set."""
    assumptions, level = _spend_level(headline)
    table = headline.fit.score(customers, assumptions, five_years=True)
    for name in table.columns.intersection([*MONEY, *PURCHASES.values()]):
        table[name] *= _buying(headline)[0] * (level if name in MONEY else 1)
    return table


def grid(headline: Headline, agreement: Agreement) -> pd.DataFrame:
    """The scores of anyone who gave each possible pair of answers and said no more."""
    firsts, lasts = (
        list(zip(band_names(edges), pairwise(edges), strict=True))
        for edges in (agreement.first_edges, agreement.last_edges)
    )
    names, times = [], []
    for (first, first_days), (last, last_days) in product(firsts, lasts):
        if last_days[0] < first_days[1]:
            names.append((first, last))
            times.append((*first_days, *last_days))
    first_min, first_max, last_min, last_max = np.array(times).T
    cells = Customers.of(
        first_min=first_min, first_max=first_max, last_min=last_min, last_max=last_max
    )
    answers = pd.DataFrame(names, columns=["first_purchase", "last_purchase"])
    return answers.join(scores(headline, cells).drop(columns=["id", "log_likelihood"]))


def _spend_level(headline: Headline) -> tuple[Assumptions, float]:
    """Assumptions that give each customer a spend if the books do, and the factor to put on it."""
    implied, stated = headline.scale.spend, headline.prospects.spend
    if implied is None:
        return headline.assumptions, 1.0
    if stated and stated["purchases"][0] > 0:
        return headline.assumptions, float(implied[0] / stated["purchases"][0])
    return replace(headline.assumptions, spend=float(implied[0])), 1.0


def _buying(headline: Headline) -> Floats:
    return np.ones(1) if headline.scale.buying is None else headline.scale.buying


def _by_month(draws: Floats, months: Ints) -> pd.DataFrame:
    return pd.DataFrame({"month": months, **dict(zip(_ENDS, bounds(draws), strict=True))})
