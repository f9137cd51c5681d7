"""Purchases are remembered as more recent than they were, or as less."""

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.model import priors
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.part import Recall

TELESCOPING = "misremembered dates"


@dataclass(frozen=True)
class Telescoping(Recall):
    kind = "telescoping"
    oldest: float
    """Days since the business opened, which no purchase can have come before."""
    prior: priors.LogNormal = priors.RECALLED

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        meaning = "Times are remembered as this share of what they were."
        return (Parameter("recalled", self.prior, meaning, source=TELESCOPING, moves_records=True),)

    def true_days(self, params: Params, days: Floats) -> Floats:
        inside = np.where(days < self.oldest, days, 0)
        room, shift = self.oldest - inside, inside * (1 / params["recalled"] - 1)
        return days + room * np.tanh(shift / room)
