"""The shifted beta-geometric: a subscriber pays until they cancel (Fader and Hardie, 2007)."""

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.cycle import Cycle
from surveyclv.model import priors
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.periods.process import PeriodProcess, Periods
from surveyclv.model.processes.process import Published, weak

LONGEST_TERM = 24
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
    "The first chance to cancel loses as many subscribers as this number of ordinary periods.",
    is_robust=True,
)
_WITHIN_TERM = Parameter(
    "within_term",
    priors.WITHIN_TERM,
    "A period within the least term loses as many subscribers as this number of ordinary ones.",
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
    """Whether churn at the first chance to cancel differs from later churn, as after an offer."""
    term: int = 1
    """The periods that nearly everyone pays for, before their first chance to cancel."""

    @property
    def is_sound(self) -> bool:
        return super().is_sound and 1 <= self.term <= LONGEST_TERM

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*_SHAPES, *[_FIRST_PERIOD] * self.first_differs, *[_WITHIN_TERM] * (self.term > 1))

    @property
    def assumes(self) -> tuple[str, ...]:
        period = Cycle(self.months).name
        story = (
            f"The model is the shifted beta-geometric. Each {period}, a subscriber renews with a "
            "chance of their own, and nobody comes back after cancelling."
        )
        term = f"Few cancel in their first {self.term} {period}s, so that is taken as a least term."
        return (story, term) if self.term > 1 else (story,)

    def log_buying(self, params: Params, bought: Periods, missed: Periods) -> Floats:
        return np.where(missed > 0 * bought, -np.inf, 0.0)

    def log_staying(self, params: Params, periods: Periods) -> Floats:
        """Return the log-chance that a subscriber stays for so many periods (equation 15)."""
        return super().log_staying(params, self._as_ordinary(params, periods))

    def chance_of_leaving(self, params: Params, periods: Periods) -> Floats:
        later = super().chance_of_leaving(params, self._as_ordinary(params, periods))
        if not (self.first_differs or self.term > 1):
            return later
        kept = self.log_staying(params, periods + 1) - self.log_staying(params, periods)
        return np.where(periods >= self.term, later, -np.expm1(kept))

    def _as_ordinary(self, params: Params, periods: Periods) -> Periods:
        """Return the number of ordinary periods that lose as many as a subscriber's first few."""
        first, within = (params.get(name, 1) - 1 for name in ("first_period", "within_term"))
        bound = np.minimum(periods, self.term - 1)
        return periods + within * bound + first * (periods > bound)
