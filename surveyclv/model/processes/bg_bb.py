"""BG/BB: in each period a customer may leave, and otherwise may buy (Fader et al., 2010)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln

from surveyclv.arrays import Floats
from surveyclv.data.cycle import Cycle
from surveyclv.model import priors
from surveyclv.model.parameters import Params
from surveyclv.model.periods.process import PeriodProcess, Periods
from surveyclv.model.processes.process import Published, weak


@dataclass(frozen=True)
class BGBB(PeriodProcess):
    kind = "bg-bb"
    published = (Published("bg-bb", "BG/BB", "periods"),)
    scales = ("beta", "delta")
    leaving = ("gamma", "delta")
    is_contract = False

    parameters = (
        weak("alpha", priors.SHAPE, "How alike customers are in how often they buy."),
        weak(
            "beta",
            priors.ODDS_OF_SKIPPING,
            "Active customers buy in alpha / (alpha + beta) of all periods.",
            per="alpha",
        ),
        weak("gamma", priors.SHAPE, "How alike customers are in how soon they leave."),
        weak(
            "delta",
            priors.ODDS_OF_LASTING,
            "Of new customers, gamma / (gamma + delta) leave before the next period.",
            per="gamma",
        ),
    )

    @property
    def assumes(self) -> tuple[str, ...]:
        period = Cycle(self.months).name
        return (
            f"The model is BG/BB. Each {period}, a customer may stop for good, and otherwise buys "
            f"with a chance of their own. All their purchases in one {period} count as one.",
        )

    def log_buying(self, params: Params, bought: Periods, missed: Periods) -> Floats:
        alpha, beta = params["alpha"], params["beta"]
        return np.asarray(betaln(alpha + bought, beta + missed) - betaln(alpha, beta))
