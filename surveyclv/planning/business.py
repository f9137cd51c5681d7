"""The business that a survey is planned for, and what it may know besides the answers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from surveyclv.arrays import ONE_DAY
from surveyclv.data.customers import Customers
from surveyclv.data.sales import Sales
from surveyclv.errors import InputError
from surveyclv.files import PathLike
from surveyclv.fitting.entry import load
from surveyclv.fitting.fit import Fit
from surveyclv.inference.known import Known
from surveyclv.inference.likelihood import ROUGH
from surveyclv.model.arrivals.levels import Levels
from surveyclv.model.books import Books
from surveyclv.model.model import Model
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.recall.habit import Habit
from surveyclv.model.sales import ExpectedSales
from surveyclv.options import option
from surveyclv.simulation import CDNOW
from surveyclv.units import MONTH, WEEK, YEAR, describe_roughly, parse_span

NOTHING, ORDERS = "nothing", "last year's orders"
# So many that the books have next to no noise of their own.
CUSTOMERS = 100_000
_MOST_MONTHS = 60


@dataclass(frozen=True)
class TrueBusiness:
    """The parameters that a plan takes for the truth."""

    process: ParetoNBD
    params: Mapping[str, float]
    open_days: float
    growth: float
    """Yearly, in new customers: 0.2 for 20%."""

    @classmethod
    def described(
        cls, buys_every: str | None, stays: str | None, open_days: float, growth: float
    ) -> TrueBusiness:
        """Return a business whose customers differ from one another as CDNOW's do."""
        params = dict(CDNOW["pareto-nbd"])
        if buys_every:
            params["alpha"] = params["r"] * parse_span(buys_every, option("buys_every")) / WEEK
        if stays:
            params["beta"] = parse_span(stays, option("stays")) / WEEK / _half_life(params["s"])
        return cls(ParetoNBD(), params, open_days, growth)

    @classmethod
    def fitted(cls, source: Fit | PathLike, open_days: float, growth: float) -> TrueBusiness:
        """Return a business whose customers buy and leave as a fit's do, with no other part."""
        fit = source if isinstance(source, Fit) else load(source)
        process = fit.specification.composed.process
        if not isinstance(process, ParetoNBD) or fit.limit or fit.cautions:
            raise InputError(
                f"{option('fit')} cannot be planned from. {' '.join(fit.notes)} Fit again with "
                f"{option('prior', 'weak')} and no {option('model')}, or describe the business "
                f"with {option('buys_every')} and {option('stays')}."
            )
        params = {each.name: fit.params[each.name] for each in process.parameters}
        return cls(process, params, open_days, growth)

    @property
    def values(self) -> dict[str, float]:
        """The true parameters. Any other of a model's is at its median, which means no bias."""
        return {**self.params, "growth": 1 + self.growth}

    def model_of(self, answers: Customers) -> Model:
        """Return the model by which these answers truly come about."""
        arrivals = Levels.suiting(answers, self.open_days)
        return Model(self.process, arrivals).with_parts(*[Habit()] * bool(answers.has_pace.any()))

    def in_words(self) -> str:
        r, alpha, s, beta = (self.params[name] for name in ("r", "alpha", "s", "beta"))
        between = describe_roughly(alpha / r * WEEK)
        stays = describe_roughly(beta * _half_life(s) * WEEK)
        once = self.process.traits(self.params).one_time
        who = f"{np.mean(once):.0%} of new ones buy only once, half of the rest" if once else None
        return (
            f"Active customers buy every {between} on average, {who or 'half of new ones'} leave "
            f"within {stays}, and the business has been open {describe_roughly(self.open_days)}."
        )


def _half_life(s: float) -> float:
    """Return the median lifetime, in units of β."""
    return math.expm1(min(math.log(2) / s, 100))


def kinds_of_knowledge(business: TrueBusiness, answers: Customers) -> dict[str, Known]:
    """Return each thing that the business might know, by name. The books are monthly orders."""
    months = int(np.clip(business.open_days / MONTH, 1, _MOST_MONTHS))
    edges, ones = np.round(np.arange(months + 1) * MONTH), (1.0,) * (months + 1)
    periods = Books((0, *edges[:-1]), (YEAR, *edges[1:]), orders=ones, errors=ones)
    model = business.model_of(answers).with_parts(periods)
    match = ExpectedSales(model).match(model.point(business.values)[None], ROUGH)
    last_year, *monthly = CUSTOMERS * match.expected[0] / match.scale

    today, unknown = date.today(), np.full(months, np.nan)
    days = np.datetime64(today) + (1 - edges[::-1].astype(int)) * ONE_DAY
    books = Sales(days[:-1], days[1:], np.array(monthly[::-1]), unknown, unknown)
    return {
        NOTHING: Known(),
        "customer count": Known(customer_count=CUSTOMERS),
        ORDERS: Known(orders_last_year=last_year),
        "books": Known(books=books, as_of=today),
        "books, customer count": Known(customer_count=CUSTOMERS, books=books, as_of=today),
    }
