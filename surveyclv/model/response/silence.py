"""Customers answer less readily, the longer ago they last bought."""

import math
from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats, Real, Texts
from surveyclv.model import priors
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.part import Response
from surveyclv.units import MONTH, YEAR

SILENCE = "lapsed customers who did not answer"
CUTS = (MONTH, 3 * MONTH, 6 * MONTH, YEAR, 2 * YEAR, 3 * YEAR, 5 * YEAR)
TYPICAL = np.array([0.5, 2, 4.5, 9, 18, 30, 48, 84]) * MONTH
FADING = np.log1p(TYPICAL / MONTH / priors.REPLY_MONTHS) / math.log1p(24 / priors.REPLY_MONTHS)
"""How far replies have faded in each stretch between `CUTS`, where 1 is as at two years."""


@dataclass(frozen=True)
class Silence(Response):
    """The chance of answering is a power of 1 + R / 6 months, taken in steps."""

    kind = "silence"
    after: float | None = None
    """For a what-if: the days after which the chance steps to the parameter, from 1."""
    prior: priors.LogNormal = priors.LAPSED_REPLY

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        meaning = (
            "How readily someone answers two years after their last purchase, against at once."
        )
        return (Parameter("lapsed_reply", self.prior, meaning, is_robust=True, source=SILENCE),)

    @property
    def last_cuts(self) -> tuple[float, ...]:
        return CUTS

    def weight(self, params: Params, label: Texts, last_days: Floats) -> Real:
        powers = 1.0 * (self.after < TYPICAL) if self.after else FADING
        return (params["lapsed_reply"] ** powers)[..., np.digitize(last_days, CUTS)]
