"""The business that a survey is planned for: described in words, or by an earlier fit."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from surveyclv.data.customers import Customers
from surveyclv.errors import InputError
from surveyclv.files import PathLike
from surveyclv.fitting.entry import load
from surveyclv.fitting.fit import Fit
from surveyclv.model.arrivals.levels import Levels
from surveyclv.model.model import Model
from surveyclv.model.processes.pareto_nbd import ParetoNBD
from surveyclv.model.recall.habit import Habit
from surveyclv.options import option
from surveyclv.simulation import CDNOW
from surveyclv.units import WEEK, describe_roughly, parse_span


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
