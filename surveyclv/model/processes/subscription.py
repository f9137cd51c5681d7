"""The shifted beta-geometric: a subscriber pays until they cancel (Fader and Hardie, 2007)."""

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats, Real
from surveyclv.data.cycle import Cycle
from surveyclv.model import priors
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.periods.process import PeriodProcess, Periods
from surveyclv.model.processes.process import Published, weak

_SHAPES = (
    weak("alpha", priors.SHAPE, "How alike subscribers are in how soon they cancel."),
    weak(
        "beta",
        priors.ODDS_OF_LASTING,
        "New subscribers' mean chance of cancelling in a period is alpha / (alpha + beta).",
        per="alpha",
    ),
)
_FIRST_PERIOD = Parameter(
    "first_period",
    priors.FIRST_PERIOD,
    "The first period loses as many subscribers as this number of ordinary ones.",
    is_robust=True,
)


@dataclass(frozen=True)
class Subscription(PeriodProcess):
    kind = "subscription"
    published = (Published("subscription", "shifted beta-geometric", "periods"),)
    scales = (None, "beta")
    leaving = ("alpha", "beta")
    is_contract = True
    first_differs: bool = False
    """As after a trial, or with a least term."""

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*_SHAPES, *[_FIRST_PERIOD] * self.first_differs)

    @property
    def assumes(self) -> tuple[str, ...]:
        return (
            f"The model is the shifted beta-geometric. Each {Cycle(self.months).name}, a "
            "subscriber renews with a chance of their own, and nobody comes back after cancelling.",
        )

    def log_buying(self, params: Params, bought: Periods, missed: Periods) -> Floats:
        return np.where(missed > 0 * bought, -np.inf, 0.0)

    def log_staying(self, params: Params, periods: Periods) -> Floats:
        return super().log_staying(params, periods + self._extra(params) * (periods > 0))

    def chance_of_leaving(self, params: Params, periods: Periods) -> Floats:
        later = super().chance_of_leaving(params, periods + self._extra(params))
        if not self.first_differs:
            return later
        return np.where(periods > 0, later, -np.expm1(self.log_staying(params, 1)))

    def _extra(self, params: Params) -> Real:
        return params["first_period"] - 1 if self.first_differs else 0
