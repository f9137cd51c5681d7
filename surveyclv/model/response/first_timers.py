"""The share of first-timers at the till, which a campaign moves from month to month."""

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats, Real, Texts
from surveyclv.model import priors
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.part import Response
from surveyclv.model.terms import FIRST_TIMER

FIRST_TIMERS = "the share of first-timers"


@dataclass(frozen=True)
class FirstTimers(Response):
    kind = "first-timers"

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        meaning = "First-timers among those who answered as they bought, against their usual share."
        return (Parameter("first_timers", priors.FIRST_TIMERS, meaning, source=FIRST_TIMERS),)

    def weight(self, params: Params, label: Texts, last_days: Floats) -> Real:
        return np.where(label == FIRST_TIMER, params["first_timers"], 1.0)
