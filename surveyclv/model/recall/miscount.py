"""People count more purchases than they made, or fewer."""

from dataclasses import dataclass

from surveyclv.arrays import Real
from surveyclv.model import priors
from surveyclv.model.parameters import Parameter, Params
from surveyclv.model.part import Recall

MISCOUNT = "miscounted purchases"


@dataclass(frozen=True)
class Miscount(Recall):
    kind = "miscount"

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        meaning = "Purchases counted for each one made, apart from the first and the last."
        return (
            Parameter(
                "counted",
                priors.COUNTED,
                meaning,
                is_robust=True,
                source=MISCOUNT,
                moves_records=True,
            ),
        )

    def count_factor(self, params: Params) -> Real:
        return params["counted"]
