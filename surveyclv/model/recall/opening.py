"""An opening date that was only inferred may be well off."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from surveyclv.arrays import Floats
from surveyclv.data.customers import Customers
from surveyclv.model import priors
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.part import Recall

OPENING = "the opening date"


@dataclass(frozen=True)
class Opening(Recall):
    """A stretch of the time before the oldest day that the data show, in records too."""

    kind = "opening"
    bears_on_records = True
    known: float

    @classmethod
    def inferred_in(cls, customers: Customers) -> Opening | None:
        """Return the part, if these customers' oldest band ends at an inferred date."""
        inferred = customers.first_max_inferred
        if inferred is None or not inferred.any():
            return None
        times = (
            customers.first_min,
            customers.last_min,
            customers.counted_days,
            customers.screened_days,
        )
        oldest = customers.first_max[inferred].max()
        return cls(max(float(days[days < oldest].max(initial=0)) for days in times))

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        meaning = "How far the oldest customers go back, as a multiple of what was assumed."
        return (Parameter("opening", priors.OPENING, meaning, source=OPENING, moves_records=True),)

    def true_days(self, params: Params, days: Floats) -> Floats:
        return np.minimum(days, self.known) + np.maximum(days - self.known, 0) * params["opening"]
