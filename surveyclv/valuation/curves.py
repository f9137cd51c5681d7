"""Figures laid out over time and over answers, as tables to chart."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pandas as pd

from surveyclv.arrays import Floats, Ints
from surveyclv.customers import Customers
from surveyclv.inference.assumptions import MONEY, PURCHASES, Assumptions
from surveyclv.units import MONTH, WEEK
from surveyclv.valuation.agreement import Agreement, band_names
from surveyclv.valuation.figures import bounds, spend_of
from surveyclv.valuation.headline import Headline
from surveyclv.valuation.prospects import Prospects

EARLY_MONTHS = np.array([0.03, 0.06, 0.125, 0.25, 0.5, 0.75, 1.5, 2.5])
"""New customers' buying can fade within weeks, so discounting needs short periods at first."""
_MONTHS = np.arange(61)
_RANGE_MONTHS = np.array([1, 4, 12, 30, 60, 120, 300, 900, 3000])
"""Ranges widen smoothly, so they are worked out at these times and interpolated between."""
_ENDS = ("estimate", "low", "high")


def forecast(headline: Headline) -> pd.DataFrame:
    """Purchases by existing customers in the month that begins so many months from now.

    They are the total's, or the average customer's where the number of customers is unknown.
    """
    customers = 1.0 if headline.scale.customers is None else headline.scale.customers
    by_month = headline.prospects.existing_by(_weeks(np.arange(len(_MONTHS) + 1)))
    return _by_month(np.diff(by_month, axis=0).clip(0) * _buying(headline) * customers)


def retention(headline: Headline) -> pd.DataFrame:
    """The share of new customers still active, month by month."""
    return _by_month(headline.prospects.retention(_MONTHS * MONTH))


def new_customer(headline: Headline) -> pd.DataFrame:
    """A new customer's discounted value so far or, where no spend is known, repeat purchases."""
    months = np.union1d(_MONTHS, EARLY_MONTHS)
    so_far = headline.prospects.new_by(_weeks(months)) * _buying(headline)
    if spend := spend_of(headline.prospects, headline.scale):
        factors = discount_factors(months, headline.assumptions.discount)
        so_far[1:] = np.cumsum(np.diff(so_far, axis=0) * factors[:, None], axis=0)
        so_far = (1 + so_far) * spend["new"] * headline.assumptions.kept
    return _by_month(so_far[np.isin(months, _MONTHS)])


def timeline(headline: Headline, months: Floats) -> pd.DataFrame:
    """Undiscounted purchases between each of `months` and the next, from 0 on.

    A value at any discount rate follows from them. The columns are (who, end), for a "new"
    customer's repeat purchases and the average "existing" customer's purchases. Under "weighted",
    each of the latter counts by its size beside a new customer's. Lows and highs add up to the
    range of the purchases so far.
    """
    assumptions, level = _spend_level(headline)
    estimates, weeks = Prospects(headline.fit, assumptions), _weeks(months)
    so_far = {"new": estimates.new_by(weeks)[:, 0], "existing": estimates.existing_by(weeks)[:, 0]}
    so_far["weighted"] = so_far["existing"]
    spend = spend_of(headline.prospects, headline.scale)
    if spend and spend["new"][0] > 0 and not assumptions.spend:
        so_far["weighted"] = estimates.spend_by(weeks) * level / spend["new"][0]

    spreads = {
        who: bounds(by_time(_weeks(_RANGE_MONTHS)) * _buying(headline) + np.finfo(float).tiny)
        for who, by_time in (
            ("new", headline.prospects.new_by),
            ("existing", headline.prospects.existing_by),
        )
    }
    columns = {}
    for who, estimate in so_far.items():
        spread = spreads.get(who, spreads["existing"])
        for end, values in zip(_ENDS, spread / spread[0], strict=True):
            multiple = np.interp(np.log1p(months), np.log1p(_RANGE_MONTHS), values)
            rising = np.maximum.accumulate(estimate * multiple * _buying(headline)[0])
            columns[who, end] = np.diff(rising)
    return pd.DataFrame(columns)


def discount_factors(months: Floats, rate: float) -> Floats:
    """At the middle of each period between `months`."""
    return (1 + rate) ** -((months[:-1] + months[1:]) / 24)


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


def _weeks(months: Floats | Ints) -> Floats:
    return months * (MONTH / WEEK)


def _by_month(draws: Floats) -> pd.DataFrame:
    return pd.DataFrame({"month": _MONTHS, **dict(zip(_ENDS, bounds(draws), strict=True))})
