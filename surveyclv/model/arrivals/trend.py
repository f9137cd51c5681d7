"""Arrivals behind a log that starts late, whose customers may be new or only look it."""

from dataclasses import dataclass, replace

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.model import priors
from surveyclv.model.ages import Ages
from surveyclv.model.arrivals.observed import Arrivals
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.processes.process import weak
from surveyclv.numerics.log_value import LogValue
from surveyclv.units import WEEK, YEAR

GROWTH = "How many times more new customers arrive each year than the year before."
ASSUMED_GROWTH = "growth in new customers"
_EARLIER = "How fast customers arrived before the log began, as a multiple of that trend."
_YEARS_BEFORE = np.array([0.3, 1, 2, 3.5, 6, 10, 20])


@dataclass(frozen=True)
class Trend(Arrivals):
    """Steady growth, with a level of its own before the log. Known sign-ups are taken as given."""

    kind = "trend"

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        earlier = replace(weak("earlier", priors.EARLIER, _EARLIER), is_size=True)
        return weak("growth", priors.LATE_GROWTH, GROWTH), earlier

    def cuts(self, customers: Customers) -> tuple[float, ...]:
        recorded = customers.counted_days[customers.first_unrecorded == 1].max(initial=0)
        return (*(recorded * np.arange(1, 4) / 4), *(recorded + YEAR * _YEARS_BEFORE))

    def rate(
        self, params: Params, ages: Ages, T: Floats, with_gradient: bool = False
    ) -> LogValue | None:
        """Return the relative rate of arrivals T weeks ago (equation 10), or None for 1."""
        if not ages.is_unrecorded.any():
            return None
        years, step = T * ages.is_unrecorded * (WEEK / YEAR), ages.is_before_records.astype(float)
        value = step * np.log(params["earlier"]) - years * np.log(params["growth"])
        return LogValue(value, {"growth": -years, "earlier": step} if with_gradient else {})
